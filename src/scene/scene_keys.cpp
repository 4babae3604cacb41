#include "scene/scene_keys.h"

#include <climits>

namespace lambent {
namespace {

const Words mixing_words{"linear", "encoded"};

Key back_faces_key(Field field) {
  return word_key("back_faces", field, {"flip", "keep", "cull"},
                  "Whether a surface seen from behind is lit with -N, lit with N, or hidden.");
}

Key specular_model_key(Field field) { return word_key("specular_model", field, specular_model_words, "The BRDF."); }

Key frequency_key(Field field) {
  return word_key("frequency", field, frequency_words, "Where the lighting equation is evaluated.");
}

}  // namespace

Keys keys_of(Material& material) {
  using enum ParameterKind;
  auto& colors = material.colors;
  const Keys keys{
      {"diffuse", color, colors[kd], "The colour of Lambert's term.", not_negative, Stale::shading},
      {"ambient", color, colors[ka], "The colour under ambient light; by default the diffuse one.", not_negative,
       Stale::shading},
      {"specular", color, colors[ks], "The colour of the highlight.", not_negative, Stale::shading},
      {"emissive", color, colors[ke], "The colour that needs no light.", not_negative, Stale::shading},
      {"shininess", number, material.shininess, "The highlight's exponent.", not_negative, Stale::shading},
      {"mirror", color, material.mirror, "The weight of what it reflects.", not_negative, Stale::hits},
      {"opacity", number, material.opacity, "The share that it does not let through.", zero_to_one, Stale::hits},
      {"ior",
       number,
       material.ior,
       "The index of refraction behind its front; by default 1, or 1.5 in GGX.",
       {0.01, 100},
       Stale::hits},
      specular_model_key(material.specular_model),
      {"alpha_cutoff", number, material.alpha_cutoff, "Where its opacity is below this, it is a hole.", zero_to_one},
      back_faces_key(material.back_faces),
      word_key("vertex_colors", material.vertex_colors, {"diffuse", "emissive"}, "What a mesh's colours multiply."),
      {"vertex_alpha", flag, material.vertex_alpha, "The alpha of vertex colours multiplies the opacity."}};
  return is_ggx(material) ? keys + keys_of(material.pbr) : keys;
}

Keys keys_of(Pbr& pbr) {
  using enum ParameterKind;
  constexpr Stale shading = Stale::shading;
  return {
      {"metallic", number, pbr.metallic, "GGX: 1 for a metal.", zero_to_one, shading},
      {"roughness", number, pbr.roughness, "GGX: below 0.045 it counts as that.", zero_to_one, shading},
      {"specular_color", color, pbr.specular_color, "GGX: tints what a non-metal reflects.", not_negative, shading},
      {"specular_strength", number, pbr.specular_strength, "GGX: scales all of that.", zero_to_one, shading},
      {"transmission", number, pbr.transmission, "GGX: 1 for glass.", zero_to_one, Stale::hits},
      {"thickness", number, pbr.thickness, "GGX: 0 for a thin wall, which bends no ray.", not_negative, Stale::hits},
      {"attenuation_color", color, pbr.attenuation_color, "GGX: what white becomes inside.", not_negative, Stale::hits},
      {"attenuation_distance", number, pbr.attenuation_distance, "GGX: over this length.", positive},
      {"clearcoat", number, pbr.clearcoat, "GGX: the weight of a varnish.", zero_to_one, shading},
      {"clearcoat_roughness", number, pbr.clearcoat_roughness, "GGX: the varnish's.", zero_to_one, shading},
      {"sheen", color, pbr.sheen, "GGX: the colour of a cloth's fuzz.", not_negative, shading},
      {"sheen_roughness", number, pbr.sheen_roughness, "GGX: the fuzz's.", zero_to_one, shading}};
}

Keys keys_of(Skybox& skybox) {
  return {{"intensity", ParameterKind::number, skybox.intensity, "Multiplies the map.", not_negative},
          {"rotation", ParameterKind::number, skybox.rotation, "In degrees about y."}};
}

Keys keys_of(Sampler& sampler, std::size_t kind) {
  using enum ParameterKind;
  Keys keys{other_key("file", "text", "An image, relative to this file."),
            instead_of("file", other_key("pixels", "array", "Rows from the top, of greys or lists of channels.")),
            word_key("filter", sampler.filter, filter_words, "How texels are blended."),
            word_key("min_filter", sampler.min_filter, {"bilinear", "nearest"}, "Within a level, for minified texels."),
            word_key("mag_filter", sampler.mag_filter, {"bilinear", "nearest"}, "For magnified texels."),
            {"anisotropy", integer, sampler.anisotropy, "The most taps of a trilinear filter.", {1, 64}},
            other_key("encoding", "encoding", "Of its integers, in place of the scene's: linear, srgb or a gamma."),
            other_key("wrap", "wrap|wraps", "What lies outside the image; one word, or one each for u and v."),
            {"scale", pair, sampler.scale, "Multiplies uv."},
            {"rotation", number, sampler.rotation, "Turns uv counter-clockwise, in degrees."},
            {"offset", pair, sampler.offset, "Is added to uv."},
            {"flip_v", flag, sampler.flip_v, "Puts v = 0 at the image's top."},
            {"uv_set", integer, sampler.uv_set, "Which of the mesh's sets of uvs it takes.", {0, limits::uv_sets - 1}}};
  if (kind == of_normal || kind == of_clearcoat_normal || kind == of_bump || kind == of_occlusion)
    keys.push_back({"strength", number, sampler.strength, "Scales the map's effect."});
  if (kind == of_normal || kind == of_clearcoat_normal)
    keys.push_back({"flip_green", flag, sampler.flip_green, "For a map made for Direct3D."});
  return keys;
}

Keys keys_of(LookAtCamera& camera) {
  using enum ParameterKind;
  Keys keys{
      required(instead_of("orbit", {"position", vector, camera.position, "The eye.", any_number, Stale::bvh})),
      instead_of("orbit",
                 {"look_at", vector, camera.look_at, "A point in the middle of the view.", any_number, Stale::bvh}),
      other_key("orbit", "orbit", "Places the camera so that it frames the objects."),
      {"up", direction, camera.up, "Points to the top of the picture.", any_number, Stale::hits},
      word_key("handedness", camera.handedness, {"right", "left"}, "Screen right is forward x up, or up x forward.")};
  auto* lens = std::get_if<Perspective>(&camera.lens);
  if (lens != nullptr) {
    const auto [own, other] = lens->axis == ScreenAxis::x ? std::array{"fov_x", "fov_y"} : std::array{"fov_y", "fov_x"};
    keys.push_back({own, number, lens->fov, "The full angle of view.", {0, 180, true}, Stale::hits});
    keys.push_back(instead_of(own, {other, number, {}, "The full angle of view.", {0, 180, true}}));
  } else {
    keys.push_back({"height", number, std::get<Orthographic>(camera.lens).height,
                    "Of the view, in scene units; by default only an orbit has one.", positive, Stale::hits});
  }
  return keys + Keys{{"near", number, camera.near, "The nearest depth in view.",
                      lens != nullptr ? not_negative : any_number, Stale::hits},
                     {"far", number, camera.far, "The farthest depth in view.", any_number, Stale::hits}};
}

Keys keys_of(Fog& fog) {
  using enum ParameterKind;
  const Keys keys{{"color", color, fog.color, "What far surfaces fade to.", not_negative, Stale::shading},
                  word_key("form", fog.form, fog_form_words, "How it thickens with depth."),
                  word_key("mixing", fog.mixing, mixing_words, "Whether it is mixed in before encoding or after.")};
  if (has_density(fog))
    return keys +
           Keys{required({"density", number, fog.density, "For each unit of depth.", not_negative, Stale::shading})};
  return keys +
         Keys{{"near", number, fog.near, "The depth at which it begins.", any_number, Stale::shading},
              required({"far", number, fog.far, "The depth at which it hides all.", any_number, Stale::shading})};
}

Keys keys_of(Ground& ground) {
  using enum ParameterKind;
  return {{"up", direction, ground.up, "Its normal; by default the up of an orbit."},
          {"height", number, ground.height, "Along up; by default that of the lowest visible point."},
          {"opacity", number, ground.opacity, "Of the shadow, where no light arrives.", zero_to_one},
          {"distance", number, ground.distance,
           "Along the ground, over which the shadow fades; by default by the objects' size.", positive}};
}

Keys keys_of(Orbit& orbit) {
  using enum ParameterKind;
  return {{"azimuth", number, orbit.azimuth, "Degrees about up, from +z towards +x.", any_number, Stale::bvh},
          {"elevation", number, orbit.elevation, "Degrees above the horizon.", {-90, 90}, Stale::bvh},
          {"margin", number, orbit.margin, "The share of room to spare.", {-1, limits::magnitude, true}, Stale::bvh},
          {"distance", number, orbit.distance, "From the objects' middle; 0 frames them.", not_negative, Stale::bvh},
          {"tight", flag, orbit.tight, "Frame a still for this azimuth alone, and centre it."},
          other_key("objects", "text[]", "The names of those to frame; by default all that are visible.")};
}

Keys keys_of(ImageSettings& image) {
  using enum ParameterKind;
  return {
      {"width", integer, image.width, "In pixels.", {1, limits::image_side}},
      {"height", integer, image.height, "In pixels.", {1, limits::image_side}},
      {"samples", integer, image.samples, "For each pixel.", {1, limits::samples}},
      {"background", color, image.background, "The colour of samples that hit nothing.", not_negative, Stale::shading},
      other_key("background_map", "text|skybox", "An environment map to show in place of the background."),
      instead_of("background_map",
                 other_key("backdrop", "text|backdrop", "A flat image to show in place of the background.")),
      {"exposure", number, image.exposure, "Multiplies the colour of every surface.", not_negative, Stale::shading},
      {"transparent", flag, image.transparent, "Write coverage as alpha, in place of the background."},
      other_key("encoding", "encoding", "Of integer textures and output: linear, srgb or a gamma."),
      {"pixel_center", pair, image.pixel_center, "Where in a pixel its ray passes.", {-8, 8}},
      word_key("rounding", image.rounding, {"nearest", "truncate"}, "How a value becomes a whole number."),
      {"multisample", flag, image.multisample, "Shade each triangle at the pixel's centre."},
      word_key("sample_y", image.sample_y_up, {"down", "up"}, "Up mirrors the sample positions, as OpenGL does."),
      word_key("tone_map", image.tone_map, tone_map_words, "Compresses bright colours."),
      word_key("blending", image.blending, mixing_words, "Whether samples are averaged before encoding or after.")};
}

Keys keys_of(ShadingSettings& shading) {
  using enum ParameterKind;
  return {
      specular_model_key(shading.specular_model),
      frequency_key(shading.frequency),
      back_faces_key(shading.back_faces),
      {"shadows", flag, shading.shadows, "Cast shadow rays."},
      {"smooth_terminator", flag, shading.smooth_terminator, "Start them from the surface that the normals imply."},
      {"facing", flag, shading.facing, "A light behind a surface makes no highlight."},
      word_key("viewer", shading.viewer, {"local", "infinite", "projection"}, "Whether V points to the eye."),
      {"clamp", flag, shading.clamp, "Clamp each colour to 1; by default for integer files."},
      {"divide_by_pi", flag, shading.divide_by_pi, "Divides every term but the emissive one by pi."},
      {"unit_vertex_normals", flag, shading.unit_vertex_normals, "Normalize normals before they are interpolated."},
      {"modulate", flag, shading.modulate, "The diffuse map multiplies the lit and clamped colour."},
      {"separate_specular", flag, shading.separate_specular, "With modulate, add the highlight after the map."},
      {"three_js_ggx", flag, shading.three_js_ggx, "Makes ggx and normal maps those of three.js."},
      {"max_depth", integer, shading.max_depth, "Rays that may follow a camera ray.", {0, limits::depth}},
      {"tolerance", number, shading.tolerance, "The default of that option of compare and diagnose.", not_negative},
      {"shadow_slack", number, shading.shadow_slack, "Likewise, in pixels.", {0, 100}},
      other_key("ambient_occlusion", "ambient_occlusion", "Multiplies the ambient term by the open share of the sky.")};
}

Keys keys_of(AmbientOcclusion& occlusion) {
  using enum ParameterKind;
  return {{"distance", number, occlusion.distance, "Only what is nearer closes off the sky.", positive},
          {"samples", integer, occlusion.samples, "Rays from each point.", {1, limits::samples}}};
}

Keys keys_of(Object& object) {
  using enum ParameterKind;
  return {other_key("name", "text", "For paths, orbits and messages."),
          other_key("material", "text|material", "A name, or a material written in place."),
          other_key("transform", "step[]", "Steps, applied first to last."),
          other_key("instances", "step[][]", "A further transform for each copy."),
          frequency_key(object.frequency),
          {"visible", flag, object.visible, "To the camera."},
          {"casts_shadows", flag, object.casts_shadows, "It blocks shadow rays."},
          {"receives_shadows", flag, object.receives_shadows, "Shadow rays leave from it."}};
}

Keys keys_of(Scene& scene) {
  using enum ParameterKind;
  return {other_key("version", "version", "The format's version."),
          word_key("convention", {}, convention_words, "Takes the defaults of a graphics API."),
          other_key("animation", "animation", "The rate and the length."),
          other_key("variables", "number{}", "Names for expressions."),
          {"seed", integer, {}, "For random(key) in expressions.", {0, INT_MAX}},
          other_key("image", "image", "The picture's size, samples and encoding."),
          other_key("shading", "shading", "The form of the lighting equation."),
          required(other_key("camera", "camera", "The view.")),
          {"ambient", color, scene.ambient, "The scene's ambient light.", not_negative, Stale::shading},
          other_key("fog", "fog", "Mixes each surface with a colour, by its depth."),
          other_key("ground", "ground", "A plane that shows only the shadow on it."),
          other_key("lights", "light[]", "The lights."),
          other_key("materials", "materials", "Materials or their files, by name. The entry * is for all."),
          other_key("objects", "object[]", "The shapes and models.")};
}

Keys transform_step_keys(Vec3& numbers) {
  using enum ParameterKind;
  return {{"scale", size, numbers, "One factor, or one for each axis.", any_number, Stale::bvh},
          {"translate", vector, numbers, "Is added to each point.", any_number, Stale::bvh},
          {"rotate_x", number, numbers.x, "Degrees; 90 takes +y to +z.", any_number, Stale::bvh},
          {"rotate_y", number, numbers.x, "Degrees; 90 takes +z to +x.", any_number, Stale::bvh},
          {"rotate_z", number, numbers.x, "Degrees; 90 takes +x to +y.", any_number, Stale::bvh},
          other_key("rotate", "rotation", "About any axis."),
          other_key("matrix", "matrix", "Its last row is 0 0 0 1."),
          {"normalize", number, numbers.x, "Centres the object, and scales its longest side to this.", positive},
          {"stand_on", number, numbers.x, "Moves the object up or down until its lowest point has this height."}};
}

Keys rotation_keys(Vec3& axis, double& angle) {
  return {required({"axis", ParameterKind::direction, axis, "Through the origin."}),
          required({"angle", ParameterKind::number, angle, "In degrees.", any_number, Stale::bvh})};
}

}  // namespace lambent
