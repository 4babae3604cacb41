#include "diagnose/mistakes/mistake_list.h"

namespace lambent {
namespace {

void add_affine_interpolation(MistakeList& list) {
  list.common("affine-interpolation",
              "Interpolate value / w and 1 / w, and divide at each pixel. In GLSL, remove noperspective.");
  const auto add = [&](const std::string& what, bool others) -> Form& {
    return list.add({what + " are interpolated on the screen, without perspective correction."},
                    [=](Varyings& varyings) {
                      varyings.affine_uvs = true;
                      varyings.affine_others = others;
                    });
  };
  add("All vertex values", true).stage = is_textured(list.scene) ? PipelineStage::texture : PipelineStage::lighting;
  if (is_textured(list.scene)) add("Texture coordinates", false);
}

void add_sampler_states(MistakeList& list) {
  list.common("texture-flipped",
              "Files start with the top row, and v = 0 is the bottom one: flip on loading, or use 1 - v.");
  list.add({"Textures are upside down."}, all_maps, [](Texture& map) { map.sampler.flip_v = !map.sampler.flip_v; });

  list.rare("texture-wrap", "Set GL_TEXTURE_WRAP_S and GL_TEXTURE_WRAP_T. By hand, repeat is uv - floor(uv).");
  for (const Wrap wrap : {Wrap::repeat, Wrap::clamp, Wrap::mirror}) {
    const std::string word{wrap_words.at(static_cast<std::size_t>(wrap))};
    for (const std::string_view axes : {"u and v", "u", "v"}) {
      list.add({fmt::format("Textures have the wrap mode \"{}\" in {}.", word, axes), word}, all_maps,
               [=](Texture& map) {
                 if (axes != "v") map.sampler.wrap_u = wrap;
                 if (axes != "u") map.sampler.wrap_v = wrap;
               });
    }
  }

  constexpr std::string_view fix = "Set the sampler's minification filter, magnification filter and anisotropy.";
  list.common("texture-filter", fix);
  for (std::size_t i = 0; i < filter_words.size(); ++i) {
    const std::string word{filter_words.at(i)};
    const auto filter = static_cast<Filter>(i);
    const char* const note =
        list.evidence.predictor.stage.has_mipmaps && filter != Filter::trilinear ? ", without mipmaps" : "";
    list.add({fmt::format("Textures have the filter \"{}\"{}.", word, note), word}, all_maps, [=](Texture& map) {
      map.sampler.filter = filter;
      map.sampler.min_filter = map.sampler.mag_filter = std::nullopt;
      map.sampler.anisotropy = 1;
    });
  }
  list.rare("texture-filter", fix);
  for (const auto& [which, member] :
       {std::pair{"Minified", &Sampler::min_filter}, {"Magnified", &Sampler::mag_filter}}) {
    for (const Filter filter : {Filter::nearest, Filter::bilinear}) {
      list.add({fmt::format("{} texels are {}blended within a level.", which, filter == Filter::nearest ? "not " : "")},
               all_maps, [filter, member = member](Texture& map) { map.sampler.*member = filter; });
    }
  }
}

/// A sampler that scales the uvs up finds a coarser level. The points' own uvs are scaled down to read the same place.
void add_mipmap_bias(MistakeList& list) {
  list.rare("mipmap-bias", "Leave GL_TEXTURE_LOD_BIAS at 0, and give texture() no third argument.");
  if (!list.evidence.predictor.stage.has_mipmaps) return;
  for (const bool is_isotropic : {false, true}) {
    list.fit({{{-2}, {-1}, {1}, {2}, {3}, {4}}, {1}}, [=](Guess& guess, const FormValues& value) {
      const double bias = std::clamp(std::round(value[0] * 4) / 4, -8.0, 8.0);
      guess.varyings.uv_map = guess.varyings.uv_map.value_or(glm::dmat3x2{1}) / std::exp2(bias);
      bool lost_taps = false;
      change_maps(guess, ~maps_of(of_opacity), [&](Texture& map) {
        if (map.sampler.uv_set == 0) map.sampler.scale *= std::exp2(bias);
        if (is_isotropic && std::exchange(map.sampler.anisotropy, 1) > 1) lost_taps = true;
      });
      const std::string message = fmt::format("The mipmaps' level of detail is biased by about {:+}{}.", bias,
                                              lost_taps ? ", without anisotropy" : "");
      return Cause{.message = message, .value = {bias}, .is_slight = std::abs(bias) < 0.5};
    });
  }
}

/// The texel that is read from RGB bytes, bottom row first, if rows are taken to be aligned to 4 bytes.
Vec4 misaligned_texel(const Image& image, const Pixel& pixel) {
  Vec4 texel{0, 0, 0, 1};
  for (int c = 0; c < 3; ++c) {
    const int byte = (image.height - 1 - pixel.y) * (3 * image.width + image.width % 4) + 3 * pixel.x + c;
    const Pixel source{byte / 3 % image.width, image.height - 1 - byte / 3 / image.width};
    if (source.y >= 0) texel[c] = stored_values(image, source)[byte % 3];
  }
  return texel;
}

void add_texture_uploads(MistakeList& list) {
  list.rare("texture-channels", "Give glTexImage2D the format that your loader gives, and read .rgb in the shader.");
  const auto add = [&](const std::string& message, const char* order) {
    add_other_texels(list, {message, order}, color_maps, std::bind_front(swizzled_texel, order));
  };
  for (const char* order : {"BGR", "GBR", "BRG"})
    add(fmt::format("The channels of textures are in the order {}.", order), order);
  add("Textures are grey: their red channel is used for all three.", "RRR");
  add("Textures have only their red channel.", "R00");

  list.rare("texture-rows", "Call glPixelStorei(GL_UNPACK_ALIGNMENT, 1) before glTexImage2D.");
  add_other_texels(list, {"The tight rows of textures are read as if they were aligned to 4 bytes."}, color_maps,
                   misaligned_texel);
}

void add_texture_decoding(MistakeList& list) {
  list.rare("texture-decoding", "Decode once, before filtering: use the format GL_SRGB8, and no pow() in the shader.");
  const auto add = [&](const std::string& message, Encoding encoding, const MapKinds& kinds) {
    list.add({message}, kinds, [=](Texture& map) { map.sampler.encoding = encoding; });
  };
  for (const auto& [curve, name] :
       {std::pair{Encoding::srgb, "the sRGB curve"}, {Encoding{.gamma = 2.2}, "pow(c, 2.2)"}}) {
    list.add({fmt::format("Textures are decoded by {} after they are filtered.", name)}, [curve = curve](Guess& guess) {
      change_maps(guess, maps_of(kd) | maps_of(ka), [](Texture& map) { map.sampler.encoding = Encoding::linear; });
      steps_of(guess).texel_decoding = curve;
    });
    list.add({fmt::format("Textures are decoded twice: by the sampler, and again by {}.", name)},
             [curve = curve](ShaderSteps& steps) { steps.texel_decoding = curve; });
  }
  add("Textures are decoded by pow(c, 2.2).", {.gamma = 2.2}, color_maps);
  add("Textures are encoded in place of being decoded.", {.gamma = 1 / 2.2}, color_maps);
  add("Diffuse maps are not decoded.", Encoding::linear, maps_of(kd));
  list.rare("texture-decoding", "Only colours are sRGB: give a map of numbers the format GL_RGB8.");
  add("Normal maps are decoded as sRGB.", Encoding::srgb, maps_of(of_normal));
  add("Specular maps are decoded as sRGB.", Encoding::srgb, maps_of(ks));
  add("Maps of numbers, such as roughness, are decoded as sRGB.", Encoding::srgb, ~color_maps ^ maps_of(of_normal));
  add("All maps are decoded as sRGB.", Encoding::srgb, all_maps);
}

void add_missing_texture(MistakeList& list) {
  list.rare("missing-texture",
            "albedo = kd * texture(map, uv).rgb. Bind the texture, and give it mipmaps or a filter that needs none.");
  list.add({"Diffuse maps are not applied."}, [](Material& material) { material.maps[kd] = {}; });
  const auto add = [&](const char* message, double grey) {
    list.add({message}, [grey](Material& material) {
      if (material.maps[kd].image) material.colors[kd] = material.colors[ka] = Color{grey};
    });
  };
  add("Diffuse maps are black, as an unbound or incomplete texture is.", 0);
  add("Diffuse maps replace the material's colour in place of multiplying it.", 1);
}

void add_uvs(MistakeList& list) {
  constexpr std::string_view fix = "texture(map, uv), with uv from the right attribute: check its offset and stride.";
  list.rare("uvs", fix);
  const auto add = [&](const char* message, const glm::dmat3x2& map) {
    list.add({message}, [map](Varyings& varyings) { varyings.uv_map = map; });
  };
  add("u and v are swapped.", {0, 1, 1, 0, 0, 0});
  add("Textures are mirrored: u runs the other way.", {-1, 0, 0, 1, 1, 0});
  add("Both u and v run the other way.", {-1, 0, 0, -1, 1, 1});
  add("u and v are swapped, and both run the other way.", {0, -1, -1, 0, 1, 1});
  add("Textures are turned a quarter: (u, v) is read as (v, 1 - u).", {0, -1, 1, 0, 0, 1});
  add("Textures are turned a quarter: (u, v) is read as (1 - v, u).", {0, 1, -1, 0, 1, 0});
  add("u is used for both coordinates.", {1, 1, 0, 0, 0, 0});
  add("The uvs are (0, 0) everywhere, as those of an attribute that is not enabled.", glm::dmat3x2{0});
  // The place in the image is uv * (size + growth) + shift, in texels.
  const auto by_texels = [&](const char* message, double growth, const Vec2& shift) {
    list.add({.message = message, .fix = "The centre of texel i is at (i + 0.5) / size."}, all_maps, [=](Texture& map) {
      const Vec2 size{map.image->width, map.image->height};
      map.sampler.scale *= 1.0 + growth / size;
      map.sampler.offset = map.sampler.offset * (1.0 + growth / size) + shift / size;
    });
  };
  for (const Vec2& shift : {Vec2{0.5, 0.5}, Vec2{0.5, -0.5}, Vec2{-0.5, -0.5}, Vec2{-0.5, 0.5}})
    by_texels("Textures are read half a texel off.", 0, shift);
  by_texels("uv is multiplied by the texture's size less 1.", -1, Vec2{0.5});

  // Where a texture repeats many times, no fit finds its way to a scale from a hundredth away.
  const auto transform = [](Guess& guess, const FormValues& value) {
    const Vec4 fitted{1 + value[0], 1 + value[1], value[2], value[3]};
    change_maps(guess, all_maps, [&](Texture& map) {
      map.sampler.offset += Vec2{fitted.z, fitted.w} * map.sampler.scale;
      map.sampler.scale *= Vec2{fitted};
    });
    const Vec4 shown = glm::round(fitted * 1000.0) / 1000.0 + 0.0;
    return Cause{.message = fmt::format("The uvs are scaled by ({:g}, {:g}) and offset by ({:g}, {:g}).", shown.x,
                                        shown.y, shown.z, shown.w),
                 .value = {fitted.x, fitted.y, fitted.z, fitted.w}};
  };
  Fitting scales{{{-0.75, -0.75}, {2, 2}, {3, 3}}};
  for (int percent = -50; percent <= 100; percent += percent >= -10 && percent < 10 ? 1 : 5) {
    if (percent != 0) scales.starts.push_back({percent / 100.0, percent / 100.0});
  }
  list.fit(scales, transform);

  list.values("uvs", fix);
  constexpr double step = 0.004;
  Fitting fitting{{}, {step, step, step, step}, true};
  for (const double scale : {1.0, 0.25, 0.5, 2.0, 3.0, 4.0}) fitting.starts.push_back({scale - 1, scale - 1});
  for (const double offset : {0.1, 0.25, 0.5, -0.25, -0.1}) {
    for (const Vec2& axes : {Vec2{1, 0}, Vec2{0, 1}, Vec2{1, 1}})
      fitting.starts.push_back({0, 0, offset * axes.x, offset * axes.y});
  }
  list.fit(fitting, transform);
}

}  // namespace

void list_texture_mistakes(MistakeList& list) {
  list.stage = PipelineStage::texture;
  add_affine_interpolation(list);
  if (!is_textured(list.scene)) return;
  for (const auto add :
       {add_sampler_states, add_texture_uploads, add_texture_decoding, add_missing_texture, add_uvs, add_mipmap_bias})
    add(list);
}

}  // namespace lambent
