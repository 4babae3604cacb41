#include "diagnose/mistakes/mistake_list.h"

namespace lambent {

std::vector<Mistake> mistakes_for(const Evidence& evidence) {
  MistakeList list{evidence};
  for (const auto list_some :
       {list_image_mistakes, list_camera_mistakes, list_coverage_mistakes, list_common_shading_mistakes,
        list_texture_mistakes, list_light_mistakes, list_material_mistakes, list_vector_mistakes, list_factor_mistakes})
    list_some(list);
  return std::move(list.mistakes);
}

Form& MistakeList::fit(Fitting fitting, std::function<Cause(Guess&, const FormValues&)> make) {
  return mistakes.back().forms.emplace_back(Form{std::move(make), std::move(fitting)});
}

Form& MistakeList::add(std::function<Cause(Guess&)> make) {
  return fit({}, [make = std::move(make)](Guess& guess, const FormValues&) { return make(guess); });
}

Form& MistakeList::add(Cause cause, std::function<void(Guess&)> change) {
  return add([cause = std::move(cause), change = std::move(change)](Guess& guess) {
    change(guess);
    return cause;
  });
}

Form& MistakeList::add(Cause cause, std::function<void(ShaderSteps&)> change) {
  return add(std::move(cause), [change = std::move(change)](Guess& guess) { change(steps_of(guess)); });
}

Form& MistakeList::add(Cause cause, std::function<void(Varyings&)> change) {
  return add(std::move(cause), [change = std::move(change)](Guess& guess) { change(guess.varyings); });
}

Form& MistakeList::add(Cause cause, std::function<void(Material&)> change) {
  return add(std::move(cause),
             [change = std::move(change)](Guess& guess) { std::ranges::for_each(guess.scene.materials, change); });
}

Form& MistakeList::add(Cause cause, std::function<void(Texture&)> change) {
  return add(std::move(cause), [change = std::move(change)](Guess& guess) {
    for_each_map(guess.scene, [&](Texture& map, std::size_t) { change(map); });
  });
}

std::vector<std::size_t> lights_to_try(const Scene& scene, Factor factor) {
  constexpr std::size_t most = 8;  // as in a fixed pipeline; more would only slow the search
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < scene.lights.size() && indices.size() < most; ++i) {
    if (has_one_direction(scene.lights[i])) indices.push_back(i);
  }
  std::erase_if(indices, [&](std::size_t i) {
    const Light& light = scene.lights[i];
    if (factor == Factor::attenuation)
      return !has_position(light) ||
             (light.attenuation == Vec3{1, 0, 0} && light.decay == 0 && light.range == infinity);
    if (factor == Factor::spot) return light.type != LightType::spot;
    return factor == Factor::shadow && !(scene.shading.shadows && light.shadows);
  });
  return indices;
}

Sets map_sets(const Scene& scene, std::string_view key, const std::function<std::string_view(const Sampler&)>& value) {
  Sets sets;
  for (const Material& material : scene.materials) {
    for (std::size_t i = 0; i < map_count; ++i) {
      if (const Texture& map = material.maps[i]; map.image)
        sets.push_back(fmt::format("{}.{}.{}={}", material.path, coefficient_keys[i].map, key, value(map.sampler)));
    }
  }
  return sets;
}

void for_each_map(Scene& scene, const std::function<void(Texture&, std::size_t)>& visit) {
  for (Material& material : scene.materials) {
    for (std::size_t i = 0; i < map_count; ++i) {
      if (material.maps[i].image) visit(material.maps[i], i);
    }
  }
}

void add_normal_rule(MistakeList& list, std::string_view how, const MatrixRule& rule) {
  for (const bool at_vertices : {false, true}) {
    list.add({fmt::format("Normals {}.", how)}, [=](Varyings& varyings) {
      varyings.normal_matrix = rule;
      varyings.normals_unit_at_vertices = at_vertices;
    });
  }
}

}  // namespace lambent
