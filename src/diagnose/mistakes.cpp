#include "diagnose/mistakes.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace lambent {
namespace {

using Forms = std::vector<Form>;
using Sets = std::vector<std::string>;

/// A form with no value to fit.
Form plain(Finding finding, std::function<void(Guess&)> change) {
  return {[finding = std::move(finding), change = std::move(change)](Guess& guess, const Vec2&) {
    change(guess);
    return finding;
  }};
}

double to_three_digits(double value) { return std::stod(fmt::format("{:.3g}", value)); }

/// For each map of the scene, `key=value(sampler)`.
Sets map_sets(const Scene& scene, std::string_view key, const std::function<std::string(const Sampler&)>& value) {
  Sets sets;
  for (const Material& material : scene.materials) {
    for (std::size_t i = 0; i < map_count; ++i) {
      if (!material.maps[i].image) continue;
      sets.push_back(
          fmt::format("{}.{}.{}={}", material.path, parameter_keys[i].map, key, value(material.maps[i].sampler)));
    }
  }
  return sets;
}

void for_each_map(Scene& scene, const std::function<void(Texture&, std::size_t parameter)>& change) {
  for (Material& material : scene.materials) {
    for (std::size_t i = 0; i < map_count; ++i) {
      if (material.maps[i].image) change(material.maps[i], i);
    }
  }
}

bool is_textured(const Scene& scene) { return std::ranges::any_of(scene.materials, has_maps); }

/// Assignments that scale what each light gives to the diffuse term, and to nothing else.
Sets diffuse_sets(const Scene& scene, double factor) {
  Sets sets;
  for (const Light& light : scene.lights) {
    sets.push_back(fmt::format("{}.specular={}", light.path, vector_text(light.specular, 6)));
    sets.push_back(fmt::format("{}.color={}", light.path, vector_text(light.color * factor, 6)));
  }
  return sets;
}

// The image.

Forms flipped_y(const Guess& /*faithful*/) {
  return {plain({"The image is upside down."}, [](Guess& guess) { guess.flipped.y = true; })};
}

Forms flipped_x(const Guess& faithful) {
  Finding finding{"The image is mirrored left to right."};
  if (const auto* camera = std::get_if<LookAtCamera>(&faithful.scene.camera)) {
    finding.sets = {camera->handedness == Handedness::right ? "camera.handedness=left" : "camera.handedness=right"};
  }
  return {plain(finding, [](Guess& guess) { guess.flipped.x = true; })};
}

Forms channel_order(const Guess& /*faithful*/) {
  Forms forms;
  for (const std::string order : {"BGR", "GRB", "RBG", "GBR", "BRG"}) {
    forms.push_back(plain({.message = fmt::format("The channels are in the order {}.", order), .subject = order},
                          [order](Guess& guess) {
                            for (int c = 0; c < 3; ++c)
                              guess.channels[c] = static_cast<int>(std::string_view{"RGB"}.find(order.c_str()[c]));
                          }));
  }
  return forms;
}

/// The output goes through a power curve, in place of the scene's or on top of it.
Form power_curve(bool on_top, bool rounded_first, bool textures_too) {
  const auto make = [=](Guess& guess, const Vec2& value) {
    const Encoding curve{.gamma = to_three_digits(2.2 * std::exp2(value.x))};
    if (!on_top) guess.encodings.clear();
    guess.encodings.push_back(curve);
    guess.rounded_before_encoding = rounded_first;
    if (textures_too) guess.scene.image.texture_encoding = curve;
    return Finding{
        fmt::format("A gamma of {} is applied to the {}{}.", curve.gamma,
                    rounded_first ? "finished 8-bit image" : "output", on_top ? ", which is encoded already" : ""),
        {fmt::format("image.encoding={}", curve.gamma)},
        "added",
        {curve.gamma}};
  };
  return {make, {{Vec2{0}, Vec2{-2 * std::log2(2.2), 0}}, {0.25, 0}}};
}

/// The output or the textures, or both, have another encoding than the scene's.
Form other_encoding(std::string message, Encoding other, bool output, bool textures) {
  return plain({std::move(message),
                {other.is_srgb ? "image.encoding=srgb" : "image.encoding=linear"},
                other.is_srgb ? "added" : "missing"},
               [=](Guess& guess) {
                 if (output) guess.encodings = {other};
                 if (textures) guess.scene.image.texture_encoding = other;
               });
}

Forms gamma(const Guess& faithful) {
  const bool encoded = !faithful.encodings.empty() && faithful.encodings[0] != Encoding::linear;
  const Encoding other = encoded ? Encoding::linear : Encoding::srgb;
  const std::string output =
      encoded ? "The output is left linear, without the scene's gamma" : "The output is encoded as sRGB";
  Forms forms{other_encoding(output + ".", other, true, false), power_curve(false, false, false),
              power_curve(false, true, false)};
  if (encoded) {
    forms.push_back(power_curve(true, false, false));
    forms.push_back(plain({.message = "The output is encoded twice.", .subject = "added"},
                          [](Guess& guess) { guess.encodings.push_back(Encoding::srgb); }));
  }
  if (!is_textured(faithful.scene)) return forms;
  const std::string textures = encoded ? "textures are not decoded." : "textures are decoded from sRGB.";
  forms.push_back(other_encoding(output + ", and " + textures, other, true, true));
  forms.push_back(other_encoding("The output is right, but " + textures, other, false, true));
  forms.push_back(power_curve(false, false, true));
  return forms;
}

// The camera.

Forms pixel_offset(const Guess& /*faithful*/) {
  const auto make = [](Guess& guess, const Vec2& offset) {
    const Vec2 center = guess.scene.image.pixel_center += offset;
    return Finding{
        .message = fmt::format("Each pixel is sampled {} {} and {} {} from where it should be.", std::abs(offset.x),
                               offset.x < 0 ? "left" : "right", std::abs(offset.y), offset.y < 0 ? "up" : "down"),
        .sets = {fmt::format("image.pixel_center=[{},{}]", center.x, center.y)},
        .value = {offset.x, offset.y}};
  };
  return {{make, {{{-0.5, -0.5}, {0.5, -0.5}, {-0.5, 0.5}, {0.5, 0.5}}, Vec2{0.5}}}};
}

Forms fov_axis(const Guess& faithful) {
  const auto message = [](bool across) {
    return across ? "The field of view is taken across the image, not from top to bottom."
                  : "The field of view is taken from top to bottom, not across the image.";
  };
  if (const auto* camera = std::get_if<LookAtCamera>(&faithful.scene.camera)) {
    const auto* lens = std::get_if<Perspective>(&camera->lens);
    if (lens == nullptr) return {};
    const bool across = lens->axis == ScreenAxis::y;
    const Perspective wrong{lens->fov, across ? ScreenAxis::x : ScreenAxis::y};
    Sets sets{fmt::format("camera.fov_{}={}", across ? 'x' : 'y', lens->fov),
              across ? "camera.fov_y=null" : "camera.fov_x=null"};
    return {plain({message(across), sets},
                  [wrong](Guess& guess) { std::get<LookAtCamera>(guess.scene.camera).lens = wrong; })};
  }
  Forms forms;
  for (const bool across : {true, false}) {
    forms.push_back(plain({message(across)}, [across](Guess& guess) {
      const double zoom = std::pow(aspect_of(guess.scene.image), across ? 1 : -1);
      Mat4& projection = std::get<MatrixCamera>(guess.scene.camera).projection;
      projection = scaling({zoom, zoom, 1}) * projection;
    }));
  }
  return forms;
}

// Another convention.

Forms specular_model(const Guess& /*faithful*/) {
  Forms forms;
  for (const SpecularModel model : {SpecularModel::blinn, SpecularModel::phong}) {
    forms.push_back({[model](Guess& guess, const Vec2&) {
      Finding finding{model == SpecularModel::phong ? "Highlights are Phong's R.V, not Blinn's N.H."
                                                    : "Highlights are Blinn's N.H, not Phong's R.V.",
                      {fmt::format("shading.specular_model={}", word_for(model))},
                      std::string{word_for(model)}};
      for (Material& material : guess.scene.materials) {
        if (material.specular_model)
          finding.sets.push_back(fmt::format("{}.specular_model={}", material.path, word_for(model)));
        material.specular_model = model;
      }
      return finding;
    }});
  }
  return forms;
}

Forms shininess(const Guess& /*faithful*/) {
  const auto make = [](Guess& guess, const Vec2& value) {
    const double factor = to_three_digits(std::exp2(value.x));
    Finding finding{.message = fmt::format("Every shininess is {} times the scene's.", factor), .value = {factor}};
    for (Material& material : guess.scene.materials) {
      material.shininess *= factor;
      if (material.colors[ks] != Color{0})
        finding.sets.push_back(fmt::format("{}.shininess={:.6g}", material.path, material.shininess));
    }
    return finding;
  };
  return {{make, {{{-5, 0}, {-2, 0}, {-0.5, 0}, {0.5, 0}, {2, 0}, {5, 0}}, {1, 0}}}};
}

Forms frequency(const Guess& /*faithful*/) {
  constexpr std::array phrases{"at each pixel", "at each vertex, and interpolated", "with each triangle's own normal",
                               "once a triangle, at its first vertex", "once a triangle, at its last vertex"};
  Forms forms;
  for (std::size_t i = 0; i < phrases.size(); ++i) {
    const std::string word{frequency_words.at(i)};
    forms.push_back(plain({fmt::format("Lighting is computed {}.", phrases.at(i)), {"shading.frequency=" + word}, word},
                          [i](Guess& guess) {
                            for (Object& object : guess.scene.objects) object.frequency = static_cast<Frequency>(i);
                          }));
  }
  return forms;
}

Forms viewer(const Guess& faithful) {
  const bool infinite = faithful.scene.shading.viewer == Viewer::local;
  return {
      plain({infinite ? "V is the camera's axis everywhere, not the direction from each point to the eye."
                      : "V points from each point to the eye, where the scene has the camera's axis.",
             {infinite ? "shading.viewer=infinite" : "shading.viewer=local"}},
            [infinite](Guess& guess) { guess.scene.shading.viewer = infinite ? Viewer::infinite : Viewer::local; })};
}

Forms shadows(const Guess& faithful) {
  const bool on = !faithful.scene.shading.shadows;
  return {plain({on ? "The image has shadows, and the scene has them off." : "The image has no shadows.",
                 {fmt::format("shading.shadows={}", on)}},
                [on](Guess& guess) { guess.scene.shading.shadows = on; })};
}

Forms texture_filter(const Guess& faithful) {
  if (!is_textured(faithful.scene)) return {};
  Scene mipmapped = faithful.scene;
  for_each_map(mipmapped, [&](Texture& map, std::size_t parameter) {
    if (map.mipmaps) return;
    map.mipmaps = std::make_shared<const Mipmaps>(
        make_mipmaps(*map.image, map_encoding(parameter, mipmapped.image.texture_encoding)));
  });
  Forms forms;
  for (std::size_t i = 0; i < filter_words.size(); ++i) {
    const std::string word{filter_words.at(i)};
    const Sets sets = map_sets(mipmapped, "filter", [&](const Sampler&) { return std::string{filter_words.at(i)}; });
    forms.push_back(plain({fmt::format("Textures have the filter \"{}\".", word), sets, word},
                          [i, materials = mipmapped.materials](Guess& guess) {
                            for (std::size_t k = 0; k < materials.size(); ++k)
                              guess.scene.materials[k].maps = materials[k].maps;
                            for_each_map(guess.scene, [i](Texture& map, std::size_t) {
                              map.sampler.filter = static_cast<Filter>(i);
                            });
                          }));
  }
  return forms;
}

// The equation.

Sets sets_without(const Scene& scene, Parameter term) {
  if (term == kd) return diffuse_sets(scene, 0);
  Sets sets = term == ka ? Sets{"ambient=0"} : Sets{};
  for (const Light& light : scene.lights) {
    if (term == ks || (term == ka && light.ambient != Color{0}))
      sets.push_back(fmt::format("{}.{}=0", light.path, parameter_keys[term].value));
  }
  for (const Material& material : scene.materials) {
    if (term == ke && material.colors[ke] != Color{0}) sets.push_back(material.path + ".emissive=0");
  }
  return sets;
}

Forms missing_term(const Guess& faithful) {
  Forms forms;
  for (const Parameter term : {ke, ka, kd, ks}) {
    const std::string word{parameter_keys[term].value};
    forms.push_back(plain({fmt::format("The {} term is missing.", word), sets_without(faithful.scene, term), word},
                          [term](Guess& guess) {
                            for (Material& material : guess.scene.materials) material.colors[term] = Color{0};
                          }));
  }
  return forms;
}

Forms missing_light(const Guess& faithful) {
  const std::vector<Light>& lights = faithful.scene.lights;
  Forms forms;
  const auto add = [&](std::string message, std::size_t first, std::size_t end) {
    Finding finding{.message = std::move(message), .subject = label_of(lights[first], first)};
    for (std::size_t i = first; i < end; ++i) finding.sets.push_back(lights[i].path + ".intensity=0");
    forms.push_back(plain(finding, [first, end](Guess& guess) {
      for (std::size_t i = first; i < end; ++i) guess.scene.lights[i].intensity = 0;
    }));
  };
  for (std::size_t i = 0; i < lights.size(); ++i)
    add(fmt::format("Light {} is missing.", label_of(lights[i], i)), i, i + 1);
  for (const std::size_t kept : {1U, 8U}) {  // one light, or the eight of a fixed pipeline
    if (lights.size() > kept + 1)
      add(fmt::format("All lights after the first {} are missing.", kept), kept, lights.size());
  }
  return forms;
}

/// L becomes -L: a homogeneous position and its negative are the same place.
void reverse_light(Guess& guess, std::size_t index) {
  Light& light = guess.scene.lights[index];
  light.direction = -light.direction;
  if (light.type == LightType::directional) return;
  light.shadows = false;
  guess.lighting_changes.emplace_back([index](Lighting& lighting) {
    lighting.lights[index].position *= -1;
    lighting.lights[index].w *= -1;
  });
}

Forms light_reversed(const Guess& faithful) {
  const std::vector<Light>& lights = faithful.scene.lights;
  Forms forms;
  const auto add = [&](const std::string& which, std::string subject, const std::vector<std::size_t>& indices) {
    Finding finding{.message = fmt::format("L points away from {}, not towards it.", which),
                    .subject = std::move(subject)};
    for (const std::size_t i : indices) {
      finding.sets.push_back(fmt::format("{}.to_light={}", lights[i].path, vector_text(lights[i].direction, 6)));
      finding.sets.push_back(lights[i].path + ".direction=null");
    }
    forms.push_back(plain(finding, [indices](Guess& guess) {
      for (const std::size_t i : indices) reverse_light(guess, i);
    }));
  };
  std::vector<std::size_t> all;
  std::array<std::vector<std::size_t>, 2> by_kind;
  for (std::size_t i = 0; i < lights.size(); ++i) {
    add("light " + label_of(lights[i], i), label_of(lights[i], i), {i});
    all.push_back(i);
    by_kind.at(lights[i].type == LightType::directional ? 0 : 1).push_back(i);
  }
  if (all.size() > 1) add("each light", "all", all);
  if (by_kind[0].size() > 1 && by_kind[0] != all) add("each directional light", "directional", by_kind[0]);
  if (by_kind[1].size() > 1 && by_kind[1] != all) add("each point or spot light", "positional", by_kind[1]);
  return forms;
}

Forms diffuse_over_pi(const Guess& faithful) {
  return {plain({"The diffuse term is divided by pi.", diffuse_sets(faithful.scene, 1 / pi)}, [](Guess& guess) {
    for (Light& light : guess.scene.lights) light.color /= pi;
  })};
}

Forms missing_facing(const Guess& /*faithful*/) {
  return {plain({"A light behind a surface still makes a highlight on it.", {"shading.facing=false"}},
                [](Guess& guess) { guess.scene.shading.facing = false; })};
}

// Interpolation.

Forms unnormalized_normals(const Guess& /*faithful*/) {
  const auto form = [](std::string message, bool at_vertices) {
    return plain({std::move(message)}, [at_vertices](Guess& guess) {
      guess.varyings.normals_unit_at_pixels = false;
      guess.varyings.normals_unit_at_vertices = at_vertices;
    });
  };
  return {form("Normals are not normalized again after interpolation.", true),
          form("Normals are not normalized after their transform, nor after interpolation.", false)};
}

Forms normal_matrix(const Guess& /*faithful*/) {
  Forms forms;
  for (const bool at_vertices : {false, true}) {
    forms.push_back(
        plain({"Normals go through the model matrix, not its inverse transpose."}, [at_vertices](Guess& guess) {
          guess.varyings.normals_by_model_matrix = true;
          guess.varyings.normals_unit_at_vertices = at_vertices;
        }));
  }
  return forms;
}

Forms affine_interpolation(const Guess& faithful) {
  const auto form = [](std::string_view what, bool others) {
    return plain({fmt::format("{} interpolated on the screen, without perspective correction.", what)},
                 [others](Guess& guess) {
                   guess.varyings.affine_uvs = true;
                   guess.varyings.affine_others = others;
                 });
  };
  Forms forms{form("All vertex values are", true)};
  if (is_textured(faithful.scene)) forms.push_back(form("Texture coordinates are", false));
  return forms;
}

Forms texture_flipped(const Guess& faithful) {
  if (!is_textured(faithful.scene)) return {};
  const Sets sets =
      map_sets(faithful.scene, "flip_v", [](const Sampler& sampler) { return sampler.flip_v ? "false" : "true"; });
  return {plain({"Textures are upside down.", sets}, [](Guess& guess) {
    for_each_map(guess.scene, [](Texture& map, std::size_t) { map.sampler.flip_v = !map.sampler.flip_v; });
  })};
}

}  // namespace

std::span<const Mistake> mistakes() {
  static constexpr auto table = std::to_array<Mistake>({
      {"flipped-y", flipped_y,
       "glReadPixels gives the bottom row first: reverse the rows when you save. In Vulkan, negate the projection's "
       "y."},
      {"flipped-x", flipped_x,
       "Check the order of the cross product for the camera's right vector, and the handedness of the projection."},
      {"channel-order", channel_order,
       "Swizzle when you save, or read back as RGBA. Swap chains, BMP, TGA and OpenCV are BGR."},
      {"gamma", gamma,
       "Encode once or not at all, as image.encoding says: look for an sRGB framebuffer or texture format and for "
       "pow(c, 1.0 / 2.2)."},
      {"pixel-offset", pixel_offset, "Sample at (x + 0.5, y + 0.5), and map clip space to 0..width, not 0..width - 1."},
      {"fov-axis", fov_axis, "glm::perspective takes the vertical angle: tan(fov_x / 2) = aspect * tan(fov_y / 2)."},
      {"specular-model", specular_model, "Blinn is dot(N, normalize(L + V)); Phong is dot(reflect(-L, N), V)."},
      {"shininess", shininess,
       "Pass the exponent to pow() unchanged. A Blinn exponent is often written as 4 times a Phong one, and some "
       "loaders rescale Ns."},
      {"frequency", frequency,
       "For per-pixel lighting, pass position and normal to the fragment shader, without the qualifier flat."},
      {"viewer", viewer, "V = normalize(eye - P). In fixed OpenGL, GL_LIGHT_MODEL_LOCAL_VIEWER chooses."},
      {"shadows", shadows,
       "If your rasterizer draws no shadows, give the scene a \"convention\", which turns them off."},
      {"texture-filter", texture_filter, "Set both the minification and the magnification filter of the sampler."},
      {"missing-term", missing_term,
       "The colour is emissive + ambient + diffuse + specular. Check the sum, and that the uniforms are set.", true},
      {"missing-light", missing_light,
       "Check the bounds of the loop over lights, that it adds with +=, and that the light's uniforms are set.", true},
      {"light-reversed", light_reversed,
       "L = normalize(light_position - P), or the negative of the way a directional light travels."},
      {"diffuse-over-pi", diffuse_over_pi,
       "The classic equation has no 1 / pi. Leave it out, or multiply the lights by pi."},
      {"missing-facing", missing_facing, "Add the specular term only where dot(N, L) > 0."},
      {"normal-matrix", normal_matrix, "Transform normals by transpose(inverse(mat3(model)))."},
      {"unnormalized-normals", unnormalized_normals, "Write N = normalize(normal) in the fragment shader."},
      {"affine-interpolation", affine_interpolation,
       "Interpolate value / w and 1 / w, and divide at each pixel. In GLSL, remove noperspective."},
      {"texture-flipped", texture_flipped,
       "Image files start with the top row, and v = 0 is the bottom one: flip the image on loading, or use 1 - v."},
  });
  return table;
}

}  // namespace lambent
