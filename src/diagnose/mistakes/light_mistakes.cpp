#include "diagnose/mistakes/mistake_list.h"

namespace lambent {
namespace {

void add_shadow_bias(MistakeList& list) {
  list.rare("shadow-bias", "Make the bias smaller. A bias of 1 spans the light's near and far planes.");
  if (lights_to_try(list.scene, Factor::shadow).empty()) return;
  const double depth = list.evidence.typical_depth;
  list.fit({{{-6}, {-5}, {-4}, {-3}, {-2}, {-1}}, {0.5}}, [depth](Guess& guess, const FormValues& value) {
    const double bias = steps_of(guess).shadow_bias = depth * std::exp2(value[0]);
    return Cause{fmt::format("Shadows part from what casts them: the bias is about {:.2g} units.", bias), "", {bias}};
  });
}

void add_shadow_reach(MistakeList& list) {
  list.rare("shadow-reach", "A shadow is 0 or 1, and multiplies only its own light's diffuse and specular terms.");
  const auto add = [&](std::size_t light, std::string_view what, bool ambient, bool other_lights) {
    const std::string label = label_of(list.scene.lights[light], light);
    list.fit({{{0}, {0.25}, {0.5}}, {0.1}}, [=](Guess& guess, const FormValues& value) {
      ShaderSteps& steps = steps_of(guess);
      const double floor = steps.shadow_floor = std::clamp(std::round(value[0] * 200) / 200, 0.0, 1.0);
      if (ambient) use_of(steps.light_uses[light], ka, Factor::shadow) = FactorUse::once;
      if (other_lights) steps.taken_from[static_cast<std::size_t>(Factor::shadow)] = light;
      const std::string message = fmt::format("The shadow of light {} darkens {}{}.", label, what,
                                              floor > 0 ? fmt::format(" to {} of it", floor) : "");
      return Cause{message, label, {floor}, floor > 0.95 || (!ambient && floor < 0.02)};
    });
  };
  for (const std::size_t light : lights_to_try(list.scene, Factor::shadow)) {
    add(light, "its own light", false, false);
    add(light, "the ambient light as well as its own", true, false);
    if (list.scene.lights.size() > 1)
      add(light, "the whole colour (the ambient light and the other lights too)", true, true);
  }
}

void add_light_space(MistakeList& list) {
  list.rare("light-space",
            "Have P, N, the eye and the lights in one space. Positions are transformed with w = 1, and directions "
            "with w = 0.");
  const Mat4 frame = camera_to_world(list.scene.camera);
  const auto add = [&](const std::string& message, const Mat4& for_positions, const Mat4& for_directions) {
    list.add({message}, [=](Light& light) {
      light.position = transform_point(for_positions, light.position);
      light.direction = -unit_or_zero(transform_point(for_directions, -light.direction));
    });
  };
  const Mat4 same{1};
  for (const auto& [matrix, how] :
       {std::pair{frame, "left in world space while the lighting is done in view space"},
        {glm::inverse(frame), "where the view matrix would put them, while the lighting is done in world space"}}) {
    const Mat4 turn{Mat3{matrix}};
    add(fmt::format("The lights are {}.", how), matrix, turn);
    add(fmt::format("The lights' positions are {}.", how), matrix, same);
    add(fmt::format("The lights' directions are {}.", how), same, turn);
  }
  add("The lights' positions go through the view matrix with w = 0.", translation(frame[3]), same);
  add("The lights' directions go through the view matrix with w = 1.", same, translation(-frame[3]));
  add("The lights' positions are (0, 0, 0), as a uniform that is not set.", scaling(Vec3{0}), same);

  list.rare("light-kind", "L = normalize(light_position - P) for a point light, and a constant for a directional one.");
  list.add({"A light's position is used as its direction: L = normalize(light_position)."}, [](Light& light) {
    if (!has_position(light)) return;
    light.type = LightType::directional;
    light.direction = -unit_or_zero(light.position);
  });
  list.add({"A directional light's vector is used as its position."}, [](Light& light) {
    if (light.type != LightType::directional) return;
    light.type = LightType::point;
    light.position = -light.direction;
  });
}

void add_attenuation(MistakeList& list) {
  list.rare("attenuation",
            "d = length(light_position - P); attenuation = 1.0 / (constant + linear * d + quadratic * d * d).");
  const auto add = [&](const char* message, Vec3 (*wrong)(const Vec3&)) {
    list.add({message}, [wrong](Light& light) {
      if (const Vec3 factors = wrong(light.attenuation); factors != Vec3{0}) light.attenuation = factors;
    });
  };
  add("Linear and quadratic attenuation are swapped.", [](const Vec3& a) { return Vec3{a.x, a.z, a.y}; });
  add("Constant and quadratic attenuation are swapped.", [](const Vec3& a) { return Vec3{a.z, a.y, a.x}; });
  add("Constant and linear attenuation are swapped.", [](const Vec3& a) { return Vec3{a.y, a.x, a.z}; });
  add("Attenuation lacks its constant part.", [](const Vec3& a) { return Vec3{0, a.y, a.z}; });
  add("Attenuation lacks its linear part.", [](const Vec3& a) { return Vec3{a.x, 0, a.z}; });
  add("Attenuation lacks its quadratic part.", [](const Vec3& a) { return Vec3{a.x, a.y, 0}; });
  add("The quadratic attenuation is multiplied by d, not d * d.", [](const Vec3& a) {
    return Vec3{a.x, a.y + a.z, 0};
  });
  for (const int power : {1, 2}) {
    list.add({fmt::format("Lights fade as 1 / {}.", power == 1 ? "d" : "(d * d)")}, [=](Light& light) {
      light.attenuation = Mat3{1}[power];
      light.decay = 0;
    });
  }
  const auto add_distance = list.setter(&ShaderSteps::distance);
  add_distance("Attenuation is given the square of the distance.", LightDistance::squared);
  add_distance("Attenuation is given the distance to the eye.", LightDistance::from_eye);
  add_distance("Attenuation is given the light's distance from the origin.", LightDistance::from_origin);
  add_distance("Attenuation is given the length of L after it is normalized.", LightDistance::of_unit_vector);
}

/// Each spot's angles, in degrees, become what `wrong` makes of them. If the inner one is then the wider, the usual
/// ramp between their cosines turns the cone inside out.
void add_spot_angles(MistakeList& list, const char* message, double (*wrong)(double)) {
  list.add({message}, [=](Guess& guess) {
    for (std::size_t i = 0; i < guess.scene.lights.size(); ++i) {
      Light& light = guess.scene.lights[i];
      if (light.type != LightType::spot) continue;
      light.inner_angle = std::min(wrong(light.inner_angle), 180.0);
      light.outer_angle = std::min(wrong(light.outer_angle), 180.0);
      if (light.inner_angle > light.outer_angle) {
        std::swap(light.inner_angle, light.outer_angle);
        for (const Coefficient term : {kd, ks})
          use_of(steps_of(guess).light_uses[i], term, Factor::spot) = FactorUse::inverted;
      }
    }
  });
}

void add_spot(MistakeList& list) {
  list.rare("spot",
            "spot = clamp((dot(-L, direction) - cos(radians(outer))) / (cos(radians(inner)) - cos(radians(outer))), "
            "0.0, 1.0)");
  if (std::ranges::count(list.scene.lights, LightType::spot, &Light::type) == 0) return;
  add_spot_angles(list, "cos() is given the spot's angles in degrees.",
                  [](double angle) { return degrees_of_cosine(std::cos(angle)); });
  add_spot_angles(list, "The spot's cosine is held against its angles in radians, without cos().",
                  [](double angle) { return degrees_of_cosine(glm::radians(angle)); });
  add_spot_angles(list, "The spot's angles are halved, as if they spanned the whole cone.",
                  [](double angle) { return angle / 2; });
  add_spot_angles(list, "The spot's angles are doubled.", [](double angle) { return angle * 2; });
  list.add({"The spot has a hard edge at its outer angle."},
           [](Light& light) { light.inner_angle = light.outer_angle; });
  list.add({"The spot has a hard edge at its inner angle."},
           [](Light& light) { light.outer_angle = light.inner_angle; });
  list.add({"The spot fades by smoothstep()."}, [](Light& light) { light.smooth_cone = true; });
  list.add({"The spot fades linearly in the cosine."}, [](Light& light) { light.smooth_cone = false; });
  list.add({"The spot points backwards: L is held against its direction, not the negative of it."},
           [](Light& light) { light.direction *= has_position(light) ? -1 : 1; });
}

/// The offsets that negate some of a vector's components, or swap y and z.
std::vector<FormValues> mirrored_starts(const Vec3& v) {
  std::vector<FormValues> starts;
  for (const Vec3& other : {v, Vec3{-v.x, v.y, v.z}, Vec3{v.x, -v.y, v.z}, Vec3{v.x, v.y, -v.z}, Vec3{-v.x, v.y, -v.z},
                            Vec3{v.x, v.z, v.y}})
    starts.push_back({other.x - v.x, other.y - v.y, other.z - v.z});
  return starts;
}

void add_light_values(MistakeList& list) {
  list.values("light-value", "Hold the light's uniforms against the scene's values.");
  const double depth = list.evidence.typical_depth;
  const double length = depth / 100;
  for (const std::size_t i : lights_to_try(list.scene)) {
    const Light& light = list.scene.lights[i];
    const double shade_step = std::max(max_component(light.color), 0.1) / 50;
    const auto keys_in = [i](Scene& scene) { return keys_of(scene.lights[i]); };
    const auto add = [&](const Words& names, const Fitting& fitting) {
      fit_keys(list, "light", label_of(light, i), keys_in, names, fitting);
    };
    add({"color"}, {.step = {shade_step, shade_step, shade_step}});
    if (light.type != LightType::point) add({"direction"}, {mirrored_starts(light.direction), {0.01, 0.01, 0.01}});
    if (!has_position(light)) continue;
    add({"position"}, {mirrored_starts(light.position), {length, length, length}});
    add({"attenuation"}, {.step = {0.02, 0.02 / depth, 0.02 / (depth * depth)}});
    if (light.type == LightType::spot) add({"inner_angle", "outer_angle"}, {.step = {0.5, 0.5}});
  }

  list.values("ambient-value", "Hold the ambient uniform against the scene's value.");
  fit_keys(list, "scene", "", [](Scene& scene) { return keys_of(scene); }, {"ambient"},
           {.step = {0.005, 0.005, 0.005}});
}

void add_brightness(MistakeList& list) {
  constexpr std::string_view fix = "Look for a stray constant, such as pi, 255 or the number of lights.";
  list.values("brightness", fix);
  Fitting fitting{{{0}, {std::log(pi)}, {-std::log(pi)}, {std::log(255)}, {-std::log(255)}}, {0.02}};
  const auto add = [&](std::string_view what, bool diffuse, bool specular, bool ambient) {
    list.fit(fitting, [=](Guess& guess, const FormValues& value) {
      const double factor = std::exp(std::clamp(value[0], -12.0, 12.0));
      for (Light& light : guess.scene.lights) {
        if (diffuse) light.color *= factor;
        if (specular) light.specular *= factor;
        if (ambient) light.ambient *= factor;
      }
      if (ambient) guess.scene.ambient *= factor;
      return Cause{fmt::format("{} multiplied by {:.3g}.", what, factor), "", {factor}, std::abs(factor - 1) < 0.01};
    });
  };
  add("All light, the ambient too, is", true, true, true);
  add("Every light's colour is", true, true, false);
  add("The diffuse term is", true, false, false);
  add("The specular term is", false, true, false);
  if (list.scene.image.tone_map == ToneMap::none) return;
  list.rare("brightness", fix);  // to be tried beside a wrong exposure, which may look the same
  fitting.step = {0.4};
  add("All light, the ambient too, is", true, true, true);
}

}  // namespace

void list_light_mistakes(MistakeList& list) {
  list.stage = PipelineStage::shadows;
  for (const auto add : {add_shadow_bias, add_shadow_reach}) add(list);
  list.stage = PipelineStage::lighting;
  for (const auto add : {add_light_space, add_attenuation, add_spot, add_light_values, add_brightness}) add(list);
}

}  // namespace lambent
