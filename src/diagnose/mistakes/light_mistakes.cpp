#include "diagnose/mistakes/mistake_list.h"

namespace lambent {
namespace {

void add_shadow_bias(MistakeList& list) {
  list.rare(
      "shadow-bias",
      "Make the bias smaller. It is in the shadow map's depth, whose 0..1 spans the light's near and far planes.");
  if (lights_to_try(list.scene, Factor::shadow).empty()) return;
  const double depth = list.evidence.typical_depth;
  list.fit({{{-6}, {-5}, {-4}, {-3}, {-2}, {-1}}, {0.5}}, [depth](Guess& guess, const FormValues& value) {
    const double bias = steps_of(guess).shadow_bias = depth * std::exp2(value[0]);
    return Cause{
        .message = fmt::format("The shadow bias is about {:.2g} units, so shadows part from what casts them.", bias),
        .value = {bias}};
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
      return Cause{message, {}, label, {floor}, floor > 0.95 || (!ambient && floor < 0.02)};
    });
  };
  for (const std::size_t light : lights_to_try(list.scene, Factor::shadow)) {
    add(light, "its own light", false, false);
    add(light, "the ambient light as well as its own", true, false);
    if (list.scene.lights.size() > 1)
      add(light, "the whole colour (the ambient light and the other lights too)", true, true);
  }
}

/// Adds the assignments that give a light these values. They hold only those that differ from `before`.
void add_light_sets(const Light& before, const Light& after, Sets& sets) {
  const auto add = [&](std::string_view key, const std::string& text) {
    sets.push_back(fmt::format("{}.{}={}", after.path, key, text));
  };
  if (after.position != before.position && has_position(after)) add("position", vector_text(after.position, 6));
  if (after.direction != before.direction && after.type != LightType::point) {
    add("direction", vector_text(after.direction, 6));
    if (after.type == LightType::directional) add("to_light", "null");
  }
  if (after.color != before.color || after.specular != before.specular) {
    add("color", vector_text(after.color, 6));
    add("specular", vector_text(after.specular, 6));
  }
  if (after.attenuation != before.attenuation) add("attenuation", vector_text(after.attenuation, 6));
  if (after.decay != before.decay) add("decay", fmt::format("{:.6g}", after.decay));
  if (after.outer_angle != before.outer_angle || after.inner_angle != before.inner_angle) {
    add("outer_angle", fmt::format("{:.6g}", after.outer_angle));
    add("inner_angle", fmt::format("{:.6g}", after.inner_angle));
  }
}

/// A form that changes each light but hemispheres, once that is in world space.
void for_all_lights(MistakeList& list, const std::string& message, const std::function<void(Light&)>& change) {
  list.add([=](Guess& guess) {
    Cause cause{message};
    for (Light& light : guess.scene.lights) {
      if (!has_one_direction(light)) continue;
      const Light before = std::exchange(light, in_world(light, guess.scene.camera));
      change(light);
      add_light_sets(before, light, cause.sets);
    }
    return cause;
  });
}

void for_positional_lights(MistakeList& list, const std::string& message, const std::function<void(Light&)>& change) {
  for_all_lights(list, message, [change](Light& light) {
    if (has_position(light)) change(light);
  });
}

void add_light_space(MistakeList& list) {
  list.rare("light-space",
            "Have P, N, the eye and the lights in one space. Positions are transformed with w = 1, and directions "
            "with w = 0.");
  const Mat4 frame = camera_to_world(list.scene.camera);
  const auto add = [&](const std::string& message, const Mat4& for_positions, const Mat4& for_directions) {
    for_all_lights(list, message, [=](Light& light) {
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
}

void add_light_kind(MistakeList& list) {
  list.rare("light-kind", "L = normalize(light_position - P) for a point light, and a constant for a directional one.");
  for_all_lights(list, "A light's position is used as its direction: L = normalize(light_position).", [](Light& light) {
    if (!has_position(light)) return;
    light.type = LightType::directional;
    light.direction = -unit_or_zero(light.position);
  });
  for_all_lights(list, "A directional light's vector is used as a position: P is subtracted from it.",
                 [](Light& light) {
                   if (light.type != LightType::directional) return;
                   light.type = LightType::point;
                   light.position = -light.direction;
                 });
}

void add_attenuation(MistakeList& list) {
  list.rare("attenuation",
            "d = length(light_position - P); attenuation = 1.0 / (constant + linear * d + quadratic * d * d).");
  const auto add = [&](const char* message, Vec3 (*wrong)(const Vec3&)) {
    for_positional_lights(list, message, [wrong](Light& light) {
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
    for_positional_lights(list, fmt::format("Lights fall off as 1 / {}.", power == 1 ? "d" : "(d * d)"),
                          [=](Light& light) {
                            light.attenuation = Mat3{1}[power];
                            light.decay = 0;
                          });
  }
  const auto add_distance = [&](LightDistance distance, std::string_view what) {
    list.add({fmt::format("Attenuation is given {}.", what)}, [=](ShaderSteps& steps) { steps.distance = distance; });
  };
  add_distance(LightDistance::squared, "the square of the distance");
  add_distance(LightDistance::from_eye, "the distance to the eye");
  add_distance(LightDistance::from_origin, "the light's distance from the origin");
  add_distance(LightDistance::of_unit_vector, "the length of L after it is normalized, which is 1");
}

/// Each spot's angles, in degrees, become what `wrong` makes of them. If the inner one is then the wider, the usual
/// ramp between their cosines turns the cone inside out.
void add_spot_angles(MistakeList& list, const char* message, double (*wrong)(double)) {
  list.add([=](Guess& guess) {
    Cause cause{message};
    for (std::size_t i = 0; i < guess.scene.lights.size(); ++i) {
      Light& light = guess.scene.lights[i];
      if (light.type != LightType::spot) continue;
      const Light before = light;
      light.inner_angle = std::min(wrong(light.inner_angle), 180.0);
      light.outer_angle = std::min(wrong(light.outer_angle), 180.0);
      if (light.inner_angle > light.outer_angle) {
        std::swap(light.inner_angle, light.outer_angle);
        for (const Coefficient term : {kd, ks})
          use_of(steps_of(guess).light_uses[i], term, Factor::spot) = FactorUse::inverted;
      }
      add_light_sets(before, light, cause.sets);
    }
    return cause;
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
  for_all_lights(list, "The spot has a hard edge at its outer angle.",
                 [](Light& light) { light.inner_angle = light.outer_angle; });
  for_all_lights(list, "The spot has a hard edge at its inner angle.",
                 [](Light& light) { light.outer_angle = light.inner_angle; });
  for_all_lights(list, "The spot fades by smoothstep().", [](Light& light) { light.smooth_cone = true; });
  for_all_lights(list, "The spot fades linearly in the cosine.", [](Light& light) { light.smooth_cone = false; });
  for_positional_lights(list, "The spot points backwards: L is held against its direction, not the negative of it.",
                        [](Light& light) { light.direction = -light.direction; });
}

/// The offsets that negate some of a vector's components, or swap y and z.
std::vector<FormValues> mirrored_starts(const Vec3& v) {
  std::vector<FormValues> starts;
  for (const Vec3& other : {v, Vec3{-v.x, v.y, v.z}, Vec3{v.x, -v.y, v.z}, Vec3{v.x, v.y, -v.z}, Vec3{-v.x, v.y, -v.z},
                            Vec3{v.x, v.z, v.y}})
    starts.push_back({other.x - v.x, other.y - v.y, other.z - v.z});
  return starts;
}

Cause move_light(Light& light, const FormValues& value) {
  const Vec3 right = std::exchange(light.position, light.position + triple_at(value, 0));
  return {.message = fmt::format("{}, not {}", fitted_text(light.position, glm::distance(light.position, right)),
                                 vector_text(right)),
          .value = numbers_in(light.position)};
}

Cause aim_light(Light& light, const FormValues& value) {
  const Vec3 right = std::exchange(light.direction, unit_or_zero(light.direction + triple_at(value, 0)));
  const double degrees = degrees_of_cosine(glm::dot(right, light.direction));
  return {.message = fmt::format("{}, {:.0f} degrees from the scene's", fitted_text(light.direction, 1), degrees),
          .value = numbers_in(light.direction)};
}

Cause tint_light(Light& light, const FormValues& value) {
  const Color right = std::exchange(light.color, glm::max(light.color + triple_at(value, 0), 0.0));
  if (light.specular == right) light.specular = light.color;
  const Vec3 ratio = light.color / glm::max(right, 1e-9);
  const bool is_scaled = is_about_one(ratio.x / ratio.y) && is_about_one(ratio.z / ratio.y);
  return {.message = is_scaled ? fmt::format("{:.3g} times the scene's", ratio.y)
                               : fmt::format("{}, not {}", vector_text(light.color, 2), vector_text(right, 2)),
          .value = numbers_in(light.color),
          .is_slight = is_scaled && std::abs(ratio.y - 1) < 0.01};
}

Cause fade_light(Light& light, const FormValues& value) {
  const Vec3 right = std::exchange(light.attenuation, glm::max(light.attenuation + triple_at(value, 0), 0.0));
  return {.message = fmt::format("about {}, not {}", vector_text(light.attenuation, 2), vector_text(right)),
          .value = numbers_in(light.attenuation)};
}

Cause widen_spot(Light& light, const FormValues& value) {
  const Vec2 right{light.inner_angle, light.outer_angle};
  light.outer_angle = std::clamp(right.y + value[0], 0.0, 180.0);
  light.inner_angle = std::clamp(right.x + value[0] + value[1], 0.0, light.outer_angle);
  return {.message = fmt::format("{:.1f} to {:.1f} degrees, not {:.4g} to {:.4g}", light.inner_angle, light.outer_angle,
                                 right.x, right.y),
          .value = {light.inner_angle, light.outer_angle}};
}

/// `change` returns what is then true of the light's `key`.
void fit_light(MistakeList& list, std::size_t index, std::string_view key, const Fitting& fitting,
               Cause (*change)(Light&, const FormValues&)) {
  list.fit(fitting, [=](Guess& guess, const FormValues& value) {
    Light& light = guess.scene.lights[index];
    const Light before = light;
    Cause cause = change(light, value);
    cause.subject = label_of(light, index);
    cause.message = fmt::format("The {} of light {} is {}.", key, cause.subject, cause.message);
    add_light_sets(before, light, cause.sets);
    return cause;
  });
}

void add_light_values(MistakeList& list) {
  list.values("light-value", "Hold the light's uniforms against the scene's values.");
  const double depth = list.evidence.typical_depth;
  const double length = depth / 100;
  for (const std::size_t i : lights_to_try(list.scene)) {
    const Light& light = list.scene.lights[i];
    const double shade_step = std::max(max_component(light.color), 0.1) / 50;
    fit_light(list, i, "colour", {.step = {shade_step, shade_step, shade_step}}, tint_light);
    if (light.type != LightType::point)
      fit_light(list, i, "direction", {mirrored_starts(light.direction), {0.01, 0.01, 0.01}}, aim_light);
    if (!has_position(light)) continue;
    fit_light(list, i, "position", {mirrored_starts(light.position), {length, length, length}}, move_light);
    fit_light(list, i, "attenuation", {.step = {0.02, 0.02 / depth, 0.02 / (depth * depth)}}, fade_light);
    if (light.type == LightType::spot) fit_light(list, i, "cone", {.step = {0.5, 0.5}}, widen_spot);
  }

  list.values("ambient-value", "Hold the ambient uniform against the scene's value.");
  list.fit({.step = {0.005, 0.005, 0.005}}, [](Guess& guess, const FormValues& value) {
    Color& ambient = guess.scene.ambient;
    const Color right = std::exchange(ambient, glm::max(ambient + triple_at(value, 0), 0.0));
    const std::string message =
        fmt::format("The ambient light is {}, not {}.", vector_text(ambient, 2), vector_text(right, 3));
    return Cause{message, {"ambient=" + vector_text(ambient, 6)}, "", numbers_in(ambient)};
  });
}

void add_brightness(MistakeList& list) {
  list.values("brightness", "Look for a stray constant, such as pi, 255 or the number of lights.");
  const Fitting fitting{{{0}, {std::log(pi)}, {-std::log(pi)}, {std::log(255)}, {-std::log(255)}}, {0.02}};
  const auto add = [&](std::string_view what, bool diffuse, bool specular, bool ambient) {
    list.fit(fitting, [=](Guess& guess, const FormValues& value) {
      const double factor = std::exp(std::clamp(value[0], -12.0, 12.0));
      Cause cause{fmt::format("{} multiplied by {:.3g}.", what, factor), {}, "", {factor}, std::abs(factor - 1) < 0.01};
      for (Light& light : guess.scene.lights) {
        const Light before = light;
        if (diffuse) light.color *= factor;
        if (specular) light.specular *= factor;
        add_light_sets(before, light, cause.sets);
      }
      if (ambient) cause.sets.push_back("ambient=" + vector_text(guess.scene.ambient *= factor, 6));
      return cause;
    });
  };
  add("All light, the ambient too, is", true, true, true);
  add("Every light's colour is", true, true, false);
  add("The diffuse term is", true, false, false);
  add("The specular term is", false, true, false);
}

}  // namespace

void list_light_mistakes(MistakeList& list) {
  list.stage = PipelineStage::shadows;
  for (const auto add : {add_shadow_bias, add_shadow_reach}) add(list);
  list.stage = PipelineStage::lighting;
  for (const auto add : {add_light_space, add_light_kind, add_attenuation, add_spot, add_light_values, add_brightness})
    add(list);
}

}  // namespace lambent
