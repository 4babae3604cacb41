#include <map>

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
  list.common(
      "texture-flipped",
      "Image files start with the top row, and v = 0 is the bottom one: flip the image on loading, or use 1 - v.");
  const Sets flips = map_sets(list.scene, "flip_v", [](const Sampler& own) { return own.flip_v ? "false" : "true"; });
  list.add({"Textures are upside down.", flips}, [](Texture& map) { map.sampler.flip_v = !map.sampler.flip_v; });

  list.rare("texture-wrap", "Set GL_TEXTURE_WRAP_S and GL_TEXTURE_WRAP_T. By hand, repeat is uv - floor(uv).");
  for (const Wrap wrap : {Wrap::repeat, Wrap::clamp, Wrap::mirror}) {
    const std::string word{wrap_words.at(static_cast<std::size_t>(wrap))};
    const Sets sets = map_sets(list.scene, "wrap", [&](const Sampler&) { return std::string_view{word}; });
    for (const std::string_view axes : {"u and v", "u", "v"}) {
      list.add({fmt::format("Textures have the wrap mode \"{}\" in {}.", word, axes), sets, word}, [=](Texture& map) {
        if (axes != "v") map.sampler.wrap_u = wrap;
        if (axes != "u") map.sampler.wrap_v = wrap;
      });
    }
  }
}

/// Each colour map has the texels that `texel_at` reads from the right image. The form holds a copy of each, so a scene
/// with many texels goes without.
void add_other_texels(MistakeList& list, const Cause& cause,
                      const std::function<Vec4(const Image&, const Pixel&)>& texel_at) {
  Scene scene = list.scene;
  std::size_t texels = 0;
  for_each_map(scene, [&](const Texture& map, std::size_t) { texels += pixel_count(*map.image); });
  if (texels > 1U << 22U) return;
  std::map<const Image*, Texture> replacements;
  for_each_map(scene, [&](const Texture& map, std::size_t coefficient) {
    if (coefficient >= color_count || replacements.contains(map.image.get())) return;
    Image image = painted_image(map.image->width, map.image->height, map.image->format,
                                std::bind_front(texel_at, std::cref(*map.image)));
    Texture& replacement = replacements[map.image.get()];
    if (map.mipmaps)
      replacement.mipmaps = std::make_shared<const Mipmaps>(
          make_mipmaps(image, map_encoding(map.sampler, coefficient, scene.image.texture_encoding)));
    replacement.image = std::make_shared<const Image>(std::move(image));
  });
  list.add(cause, [replacements](Texture& map) {
    const auto found = replacements.find(map.image.get());
    if (found == replacements.end()) return;
    map.image = found->second.image;
    if (found->second.mipmaps) map.mipmaps = found->second.mipmaps;
  });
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
  const auto add = [&](const std::string& message, const std::string& order, const Vec3& kept) {
    const glm::ivec3 from = channels_named(order);
    add_other_texels(list, {message, {}, order}, [&](const Image& image, const Pixel& pixel) {
      const Vec4 texel = stored_values(image, pixel);
      return Vec4{Vec3{texel[from.x], texel[from.y], texel[from.z]} * kept, texel.w};
    });
  };
  for (const char* order : {"BGR", "GBR", "BRG"})
    add(fmt::format("The channels of textures are in the order {}.", order), order, Vec3{1});
  add("Textures are grey: their red channel is used for all three.", "RRR", Vec3{1});
  add("Textures have only their red channel.", "RRR", {1, 0, 0});

  list.rare("texture-rows", "Call glPixelStorei(GL_UNPACK_ALIGNMENT, 1) before glTexImage2D.");
  add_other_texels(list, {"The tight rows of textures are read as if they were aligned to 4 bytes."}, misaligned_texel);
}

void add_texture_decoding(MistakeList& list) {
  list.rare("texture-decoding", "Decode once, before filtering: use the format GL_SRGB8, and no pow() in the shader.");
  const Encoding right = list.scene.image.texture_encoding;
  const auto add = [&](const std::string& message, Encoding by_sampler, std::optional<Encoding> by_shader) {
    list.add({message}, [=](Guess& guess) {
      guess.scene.image.texture_encoding = by_sampler;
      if (by_shader) steps_of(guess).texel_decoding = by_shader;
    });
  };
  for (const auto& [curve, name] :
       {std::pair{Encoding::srgb, "the sRGB curve"}, {Encoding{.gamma = 2.2}, "pow(c, 2.2)"}}) {
    add(fmt::format("Textures are decoded by {} after they are filtered.", name), Encoding::linear, curve);
    if (right != Encoding::linear)
      add(fmt::format("Textures are decoded twice: by the sampler, and again by {}.", name), right, curve);
  }
  add("Textures are decoded by pow(c, 2.2).", {.gamma = 2.2}, std::nullopt);
  add("Textures are encoded in place of being decoded.", {.gamma = 1 / 2.2}, std::nullopt);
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
    list.add({.message = message, .fix = "The centre of texel i is at (i + 0.5) / size."}, [=](Texture& map) {
      const Vec2 size{map.image->width, map.image->height};
      map.sampler.scale *= 1.0 + growth / size;
      map.sampler.offset = map.sampler.offset * (1.0 + growth / size) + shift / size;
    });
  };
  for (const Vec2& shift : {Vec2{0.5, 0.5}, Vec2{0.5, -0.5}, Vec2{-0.5, -0.5}, Vec2{-0.5, 0.5}})
    by_texels("Textures are read half a texel off.", 0, shift);
  by_texels("uv is multiplied by the texture's size less 1.", -1, Vec2{0.5});

  list.values("uvs", fix);
  constexpr double step = 0.004;
  Fitting fitting{{}, {step, step, step, step}, true};
  for (const double scale : {1.0, 0.25, 0.5, 2.0, 3.0, 4.0}) fitting.starts.push_back({scale - 1, scale - 1});
  for (const double offset : {0.1, 0.25, 0.5, -0.25, -0.1}) {
    for (const Vec2& axes : {Vec2{1, 0}, Vec2{0, 1}, Vec2{1, 1}})
      fitting.starts.push_back({0, 0, offset * axes.x, offset * axes.y});
  }
  list.fit(fitting, [](Guess& guess, const FormValues& value) {
    const Vec4 fitted{1 + value[0], 1 + value[1], value[2], value[3]};
    guess.varyings.uv_map = {fitted.x, 0, 0, fitted.y, fitted.z, fitted.w};
    const Vec4 shown = glm::round(fitted * 1000.0) / 1000.0 + 0.0;
    return Cause{.message = fmt::format("The uvs are scaled by ({:g}, {:g}) and offset by ({:g}, {:g}).", shown.x,
                                        shown.y, shown.z, shown.w),
                 .value = {fitted.x, fitted.y, fitted.z, fitted.w}};
  });
}

}  // namespace

void list_texture_mistakes(MistakeList& list) {
  list.stage = PipelineStage::texture;
  add_affine_interpolation(list);
  if (!is_textured(list.scene)) return;
  for (const auto add : {add_sampler_states, add_texture_uploads, add_texture_decoding, add_missing_texture, add_uvs})
    add(list);
}

}  // namespace lambent
