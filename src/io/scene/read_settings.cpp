#include "io/scene/read_settings.h"

#include <fmt/core.h>

#include "io/document/numbers.h"
#include "io/scene/read_materials.h"
#include "io/scene/read_objects.h"

namespace lambent {
namespace {

Mixing read_mixing(const Value& value, Mixing fallback) {
  return read_word<Mixing>(value, {"linear", "encoded"}, fallback);
}

}  // namespace

Convention read_convention(const Value& value) {
  if (!value) return {.byte_colors = std::nullopt};
  // docs/rasterizers.md lists these.
  static const std::array<Convention, 6> conventions{{
      {.image = {.sample_y_up = true},
       .shading = {.frequency = Frequency::vertex,
                   .viewer = Viewer::infinite,
                   .back_faces = BackFaces::keep,
                   .modulate = true}},
      {.image = {.sample_y_up = true}, .shading = {.back_faces = BackFaces::keep}},
      {.shading = {.back_faces = BackFaces::keep}, .clip_depth_from_zero = true, .clip_y_down = true},
      {.image = {.pixel_center = Vec2{0}},
       .shading =
           {.frequency = Frequency::vertex, .back_faces = BackFaces::cull, .modulate = true, .separate_specular = true},
       .handedness = Handedness::left,
       .clip_depth_from_zero = true},
      {.shading = {.back_faces = BackFaces::cull}, .handedness = Handedness::left, .clip_depth_from_zero = true},
      {.image = {.encoding = Encoding::srgb, .multisample = true, .sample_y_up = true, .blending = Mixing::encoded},
       .shading = {.specular_model = SpecularModel::blinn_schlick,
                   .back_faces = BackFaces::cull,
                   .divide_by_pi = true,
                   .unit_vertex_normals = true},
       .light = {.decay = 2, .range_fade = 2, .smooth_cone = true},
       .fog = {.form = FogForm::smoothstep, .mixing = Mixing::encoded},
       .fog_by_density = FogForm::exp2,
       .byte_colors = Encoding::srgb},
  }};
  Convention convention = conventions.at(
      read_word_index(value, {"opengl-fixed", "opengl", "vulkan", "direct3d9", "direct3d11", "three.js"}));
  convention.shading.shadows = false;
  return convention;
}

Encoding read_encoding(const Value& value, Encoding fallback) {
  const auto* word = value.get_if<std::string>();
  if (value && (word == nullptr || word->starts_with('='))) return {.gamma = read_number(value, {0.1, 10})};
  return {.is_srgb = read_word<bool>(value, {"linear", "srgb"}, fallback.is_srgb)};
}

ImageSettings read_image_settings(const Value& value, ImageSettings image) {
  value.expect_keys({"width", "height", "samples", "background", "transparent", "encoding", "pixel_center", "rounding",
                     "multisample", "sample_y", "exposure", "tone_map", "blending"});
  image.width = read_integer(value["width"], 1, limits::image_side, image.width);
  image.height = read_integer(value["height"], 1, limits::image_side, image.height);
  if (static_cast<std::size_t>(image.width) * static_cast<std::size_t>(image.height) > limits::image_pixels) {
    value["height"].fail(
        fmt::format("{} x {} is past the limit of {} pixels", image.width, image.height, limits::image_pixels));
  }
  image.samples = read_integer(value["samples"], 1, limits::samples, image.samples);
  image.encoding = read_encoding(value["encoding"], image.encoding);
  image.texture_encoding = image.encoding;
  read_parameters(value, parameters_of(image), image.encoding);
  image.transparent = read_flag(value["transparent"], image.transparent);
  image.pixel_center = read_size(value["pixel_center"], 2, {-8, 8}, Vec3{image.pixel_center, 0});
  image.rounding = read_word<Rounding>(value["rounding"], {"nearest", "truncate"}, image.rounding);
  image.multisample = read_flag(value["multisample"], image.multisample);
  image.sample_y_up = read_word<bool>(value["sample_y"], {"down", "up"}, image.sample_y_up);
  image.tone_map =
      read_word<ToneMap>(value["tone_map"], {tone_map_words.begin(), tone_map_words.end()}, image.tone_map);
  image.blending = read_mixing(value["blending"], image.blending);
  return image;
}

ShadingSettings read_shading_settings(const Value& value, ShadingSettings shading) {
  value.expect_keys({"specular_model", "frequency", "shadows", "smooth_terminator", "facing", "viewer", "back_faces",
                     "clamp", "max_depth", "ambient_occlusion", "divide_by_pi", "unit_vertex_normals", "modulate",
                     "separate_specular"});
  shading.specular_model = read_specular_model(value["specular_model"], shading.specular_model);
  shading.frequency = read_frequency(value["frequency"], shading.frequency);
  shading.shadows = read_flag(value["shadows"], shading.shadows);
  shading.smooth_terminator = read_flag(value["smooth_terminator"], shading.smooth_terminator);
  shading.facing = read_flag(value["facing"], shading.facing);
  shading.viewer = read_word<Viewer>(value["viewer"], {"local", "infinite", "projection"}, shading.viewer);
  shading.back_faces = read_word<BackFaces>(value["back_faces"], {"flip", "keep", "cull"}, shading.back_faces);
  if (value["clamp"]) shading.clamp = read_flag(value["clamp"], true);
  shading.divide_by_pi = read_flag(value["divide_by_pi"], shading.divide_by_pi);
  shading.unit_vertex_normals = read_flag(value["unit_vertex_normals"], shading.unit_vertex_normals);
  shading.modulate = read_flag(value["modulate"], shading.modulate);
  shading.separate_specular = read_flag(value["separate_specular"], shading.separate_specular);
  shading.max_depth = read_integer(value["max_depth"], 0, limits::depth, shading.max_depth);
  if (const Value occlusion = value["ambient_occlusion"]) {
    occlusion.expect_keys({"distance", "samples"});
    shading.ambient_occlusion = {read_number(occlusion["distance"], positive, AmbientOcclusion{}.distance),
                                 read_integer(occlusion["samples"], 1, limits::samples, AmbientOcclusion{}.samples)};
  }
  return shading;
}

std::optional<Fog> read_fog(const Value& value, const Convention& convention, Encoding encoding) {
  if (!value) return std::nullopt;
  value.expect_keys({"color", "near", "far", "density", "form", "mixing"});
  Fog fog = convention.fog;
  fog.form = read_word<FogForm>(value["form"], {"linear", "smoothstep", "exp", "exp2"},
                                value["density"] ? convention.fog_by_density : fog.form);
  for (const std::string_view key : has_density(fog) ? Words{"near", "far"} : Words{"density"}) {
    if (value[key])
      value[key].fail("this form of fog does not have this key",
                      "linear and smoothstep fog have near and far; exp and exp2 fog have density");
  }
  fog.mixing = read_mixing(value["mixing"], fog.mixing);
  read_parameters(value, parameters_of(fog), encoding);
  if (fog.far <= fog.near) value["far"].fail(fmt::format("must be above {}, not {}", fog.near, fog.far));
  return fog;
}

}  // namespace lambent
