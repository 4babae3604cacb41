#include "io/scene/read_settings.h"

#include <fmt/core.h>

#include "io/document/numbers.h"

namespace lambent {

Convention read_convention(const Value& value) {
  if (!value) return {.byte_colors = std::nullopt};
  // docs/rasterizers.md lists these.
  static const std::array<Convention, convention_words.size()> conventions{{
      {.image = {.sample_y_up = true},
       .shading = {.frequency = Frequency::vertex,
                   .viewer = Viewer::infinite,
                   .back_faces = BackFaces::keep,
                   .modulate = true}},
      {.image = {.sample_y_up = true}, .shading = {.back_faces = BackFaces::keep}},
      {.shading = {.back_faces = BackFaces::keep}, .clip_depth_from_zero = true, .clip_y_down = true},
      {.image = {.pixel_center = Vec2{0}},
       .shading = {.frequency = Frequency::vertex,
                   .viewer = Viewer::local,
                   .back_faces = BackFaces::cull,
                   .modulate = true,
                   .separate_specular = true},
       .handedness = Handedness::left,
       .clip_depth_from_zero = true},
      {.shading = {.back_faces = BackFaces::cull}, .handedness = Handedness::left, .clip_depth_from_zero = true},
      {.image = {.encoding = Encoding::srgb, .multisample = true, .sample_y_up = true, .blending = Mixing::encoded},
       .shading = {.specular_model = SpecularModel::blinn_schlick,
                   .back_faces = BackFaces::cull,
                   .divide_by_pi = true,
                   .unit_vertex_normals = true,
                   .three_js_ggx = true},
       .light = {.decay = 2, .range_fade = 2, .smooth_cone = true},
       .fog = {.form = FogForm::smoothstep, .mixing = Mixing::encoded},
       .fog_by_density = FogForm::exp2,
       .byte_colors = Encoding::srgb},
  }};
  Convention convention = conventions.at(read_word_index(value, {convention_words.begin(), convention_words.end()}));
  convention.shading.shadows = false;
  return convention;
}

Encoding read_encoding(const Value& value, Encoding fallback) {
  const auto* word = value.get_if<std::string>();
  if (value && (word == nullptr || word->starts_with('='))) return {.gamma = read_number(value, gamma_range)};
  return {.is_srgb = read_word<bool>(value, {"linear", "srgb"}, fallback.is_srgb)};
}

ImageSettings read_image_settings(const Value& value, ImageSettings image) {
  image.encoding = image.texture_encoding = read_encoding(value["encoding"], image.encoding);
  read_object(value, keys_of(image), image.encoding);
  if (static_cast<std::size_t>(image.width) * static_cast<std::size_t>(image.height) > limits::image_pixels) {
    value["height"].fail(
        fmt::format("{} x {} is past the limit of {} pixels", image.width, image.height, limits::image_pixels));
  }
  return image;
}

ShadingSettings read_shading_settings(const Value& value, ShadingSettings shading) {
  read_object(value, keys_of(shading));
  if (const Value occlusion = value["ambient_occlusion"])
    read_object(occlusion, keys_of(shading.ambient_occlusion.emplace()));
  return shading;
}

std::optional<Fog> read_fog(const Value& value, const Convention& convention, Encoding encoding) {
  if (!value) return std::nullopt;
  Fog fog = convention.fog;
  fog.form = read_word<FogForm>(value["form"], {fog_form_words.begin(), fog_form_words.end()},
                                value["density"] ? convention.fog_by_density : fog.form);
  for (const std::string_view key : has_density(fog) ? Words{"near", "far"} : Words{"density"}) {
    if (value[key])
      value[key].fail("this form of fog does not have this key",
                      "linear and smoothstep fog have near and far; exp and exp2 fog have density");
  }
  read_object(value, keys_of(fog), encoding);
  if (fog.far <= fog.near) value["far"].fail(fmt::format("must be above {}, not {}", fog.near, fog.far));
  return fog;
}

}  // namespace lambent
