#include "io/scene/scene_values.h"

#include <fmt/format.h>

#include "io/document/numbers.h"
#include "io/material_library.h"

namespace lambent {
namespace {

/// Adds the values of one owner. `place` has the path of the object that holds them, and `written` is that object.
void add_values(const SceneValue& place, const Value& written, const Keys& parameters,
                std::vector<SceneValue>& values) {
  for (Key parameter : parameters) {
    const bool is_object = written.get_if<Members>() != nullptr;
    if (parameter.name == "direction" && is_object && written["to_light"]) parameter.name = "to_light";
    SceneValue& value = values.emplace_back(place);
    value.key = parameter.name;
    value.path += (value.path.empty() ? "" : ".") + value.key;
    value.is_written = is_object && written[parameter.name];
    const bool is_normalized = parameter.kind == ParameterKind::direction && value.is_written;
    value.value = is_normalized ? json_of(read_vector(written[parameter.name])) : json_of(parameter);
    parameter.field = parameter.follows = {};
    value.parameter = parameter;
  }
}

void add_camera_values(const Value& written, LookAtCamera& camera, std::vector<SceneValue>& values) {
  Keys parameters = parameters_of(camera);
  if (written["orbit"]) {
    Orbit orbit;
    read_keys(written["orbit"], keys_of(orbit));
    add_values({Owner::camera, 0, "", "camera.orbit"}, written["orbit"], parameters_of(orbit), values);
    parameters.erase(parameters.begin(), parameters.begin() + 2);
  } else if (!written["position"]) {
    return;  // it is a model's
  }
  add_values({Owner::camera, 0, "", "camera"}, written, parameters, values);
}

void add_transform_values(const Value& objects, const std::string& path, std::vector<SceneValue>& values) {
  const std::vector<Value> elements = objects.elements();
  for (std::size_t i = 0; i < elements.size(); ++i) {
    const Value& object = elements[i];
    if (!object["transform"] && !object["objects"]) continue;
    const std::string own = path + element_step(*objects.get_if<List>(), i);
    std::size_t number = 0;
    for (const Value& step : object["transform"].elements()) {
      const SceneValue place{Owner::transform, 0, "", fmt::format("{}.transform.{}", own, number++)};
      Vec3 numbers{step["scale"] ? 1.0 : 0.0};
      Keys keys = transform_step_keys(numbers);
      std::erase_if(keys, [&](const Key& key) { return !step[key.name]; });
      read_keys(step, keys);
      add_values(place, step, parameters_among(keys), values);
      if (!step["rotate"]) continue;
      double angle = 0;
      keys = rotation_keys(numbers, angle);
      read_keys(step["rotate"], keys);
      add_values({Owner::transform, 0, "", place.path + ".rotate"}, step["rotate"], parameters_among(keys), values);
    }
    add_transform_values(object["objects"], own + ".objects", values);
  }
}

}  // namespace

std::vector<std::string> distinct_labels(std::span<const Material> materials) {
  std::map<std::string, int> counts;
  for (const Material& material : materials) ++counts[label_of(material)];
  return list_of(materials, [&](const Material& material) {
    if (counts[label_of(material)] == 1) return label_of(material);
    return material.path.starts_with("materials") ? split_path(material.path).back() : material.path;
  });
}

std::vector<SceneValue> list_values(const SceneDocument& document, const Moment& moment, Scene scene) {
  Scope scope{document.root, moment};
  const Value root{document.root, &scope};
  const Node nothing{nullptr, document.root.spot};
  const auto at = [&](const std::string& path) {
    const Node* node = find_node(document.root, split_path(path));
    return root.at(node != nullptr ? *node : nothing);
  };
  std::vector<SceneValue> values;
  const std::vector<std::string> labels = distinct_labels(scene.materials);
  for (std::size_t i = 0; i < scene.materials.size(); ++i) {
    Material& material = scene.materials[i];
    if (material.path.empty()) continue;
    Keys parameters = parameters_of(material);
    std::erase_if(parameters, [&](const Key& one) {
      return is_ggx(material) && (one.name == "specular" || one.name == "shininess");
    });
    add_values({.owner = Owner::material,
                .index = i,
                .label = labels[i],
                .path = material.path,
                .is_of_ggx = is_ggx(material)},
               at(material.path), parameters, values);
    values.push_back({Owner::material, i, labels[i], material.path + ".specular_model", "specular_model",
                      word_for(material.specular_model.value_or(scene.shading.specular_model))});
  }
  for (std::size_t i = 0; i < scene.lights.size(); ++i) {
    Light& light = scene.lights[i];
    if (light.path.empty()) continue;
    const auto* map = at(light.path + ".map").get_if<std::string>();
    if (map != nullptr && is_library_name(*map))
      values.push_back({Owner::light, i, label_of(light, i), light.path + ".map", "map", *map, {}, true});
    add_values({Owner::light, i, label_of(light, i), light.path}, at(light.path), parameters_of(light), values);
  }
  add_values({Owner::scene}, root, parameters_of(scene), values);
  add_values({Owner::scene, 0, "", "image"}, root["image"], parameters_of(scene.image), values);
  if (scene.fog) add_values({Owner::scene, 0, "", "fog"}, root["fog"], parameters_of(*scene.fog), values);
  if (auto* camera = std::get_if<LookAtCamera>(&scene.camera)) add_camera_values(root["camera"], *camera, values);
  add_transform_values(root["objects"], "objects", values);
  return values;
}

}  // namespace lambent
