#include "fit/selection.h"

#include <fmt/core.h>

#include <numeric>
#include <set>

#include "core/text.h"
#include "fit/matrix_camera.h"
#include "io/scene/read_settings.h"

namespace lambent {
namespace {

/// The keys of a material that are free unless others are named.
const Words usual_keys{"ambient", "diffuse", "specular", "shininess", "metallic", "roughness"};

using PathSteps = std::vector<std::string>;

/// The steps of a path with each list's element by its index, so that two ways to write one path are equal.
PathSteps indexed_steps(const Node& root, const std::string& path) {
  PathSteps steps = split_path(path);
  const Node* node = &root;
  for (std::string& step : steps) {
    const Node* child = find_node(*node, {&step, 1});
    if (child == nullptr) break;
    if (const auto* list = std::get_if<List>(&node->value)) step = std::to_string(child - list->data());
    node = child;
  }
  return steps;
}

bool is_finite(const SceneValue& value) { return max_component(glm::abs(numbers_of(value.value))) < infinity; }

/// In GGX it is the base colour, as glTF has it, unless the scene parts the two.
bool is_idle_ambient(const SceneValue& value) { return value.is_of_ggx && value.key == "ambient" && !value.is_written; }

/// Whether a path to its owner frees it.
bool is_in_use(const SceneValue& value, const Node& root) {
  if (!value.parameter || !is_finite(value) || is_idle_ambient(value)) return false;
  if (value.owner == Owner::material) {
    Material plain{.specular_model = SpecularModel::ggx};  // which has every row
    if (value.is_of_ggx) plain.ior = usual_ggx_ior;
    const Keys rows = parameters_of(plain);
    return std::ranges::count(usual_keys, value.key) > 0 ||
           value_of(*std::ranges::find(rows, value.key, &Key::name)) != numbers_of(value.value);
  }
  if (value.owner != Owner::camera) return value.is_written || value.key == "color";
  const auto has = [&](const std::string& path) { return find_node(root, split_path(path)) != nullptr; };
  if (value.key == "margin") return !has("camera.orbit.distance") && !has("camera.height");
  if (value.key == "up") return !has("camera.orbit");
  if (value.key == "distance" || value.key == "height") return value.is_written;
  return value.key != "near" && value.key != "far";
}

[[noreturn]] void refuse_path(const std::string& path, const Node& root, std::span<const SceneValue> values) {
  const std::string message = fmt::format("{} has no value that can be fitted", path);
  const PathSteps steps = split_path(path);
  if (steps[0] == "camera" && std::ranges::count(values, Owner::camera, &SceneValue::owner) == 0)
    throw InputError{message, "a model's camera cannot be fitted"};
  if (steps.back() == "diffuse_map") throw InputError{message, "give the material a map of the size that you want"};
  if (steps[0] == "objects" && steps.size() > 1 && find_node(root, std::span{steps}.first(2)) != nullptr &&
      (steps.size() == 2 || steps.back() == "transform"))
    throw InputError{message, R"(give the object a transform such as [{"rotate_y": 0}, {"translate": [0, 0, 0]}])"};
  std::set<std::string> known;
  for (const SceneValue& value : values) {
    known.insert(value.path);
    for (std::size_t dot = value.path.find('.'); dot != std::string::npos; dot = value.path.find('.', dot + 1))
      known.insert(value.path.substr(0, dot));
    if (value.owner == Owner::material) known.insert(value.key);
  }
  const auto meant = likely_meant(path, Words{known.begin(), known.end()});
  throw InputError{message, meant ? fmt::format("did you mean {}?", *meant)
                                  : "give a path such as camera, lights.0.position or materials.red.diffuse"};
}

/// What `wanted` makes of one value, if it reaches it.
std::optional<ChosenValue> match_value(const PathSteps& wanted, const SceneValue& value, const Node& root) {
  PathSteps steps = indexed_steps(root, value.path);
  if (value.owner == Owner::material && wanted.size() + 1 >= steps.size()) {
    // A name stands for all materials that have it.
    std::string& entry = steps[steps.size() - 2];
    const std::string& name = wanted[steps.size() - 2];
    if (entry.starts_with(name + '@') || entry.starts_with(name + '#')) entry = name;
  }
  const auto [own, other] = std::ranges::mismatch(steps, wanted);
  if (own != steps.end()) {
    if (other == wanted.end() && is_in_use(value, root)) return ChosenValue{value};
    return std::nullopt;
  }
  if (value.parameter && !is_finite(value))
    throw InputError{fmt::format("{} is infinite, which is no place to start", value.path), "give it a value"};
  if (other == wanted.end()) return ChosenValue{value};
  const int component = parse_number<int>(*other).value_or(-1);
  const bool has_components = value.value.is_array() && value.parameter->kind != ParameterKind::direction;
  if (other + 1 != wanted.end() || !has_components || component < 0 || component > 2) return std::nullopt;
  return ChosenValue{value, {component == 0, component == 1, component == 2}};
}

void add_chosen(const ChosenValue& added, Selection& chosen) {
  const auto same = std::ranges::find(chosen, added.value.path, [](const ChosenValue& one) { return one.value.path; });
  if (same == chosen.end()) return chosen.push_back(added);
  std::ranges::transform(same->components, added.components, same->components.begin(), std::logical_or{});
}

/// The materials that have one of these names or paths, or are all of an object with the name. No name stands for all.
std::vector<std::size_t> find_materials(const Scene& scene, std::span<const std::string> names) {
  std::vector<std::size_t> found(names.empty() ? scene.materials.size() : 0);
  std::iota(found.begin(), found.end(), 0);
  for (const std::string& name : names) {
    std::set<std::size_t> named;
    Words known;
    for (std::size_t i = 0; i < scene.materials.size(); ++i) {
      if (!label_of(scene.materials[i]).empty()) known.emplace_back(label_of(scene.materials[i]));
      if (scene.materials[i].name == name || scene.materials[i].path == name) named.insert(i);
    }
    const bool of_materials = !named.empty();
    for (const Object& object : scene.objects) {
      if (!of_materials && object.name == name) named.insert(object.materials.begin(), object.materials.end());
    }
    if (named.empty())
      throw InputError{fmt::format("no material or object in use is named {}", name), suggest(name, known)};
    std::ranges::copy_if(named, std::back_inserter(found),
                         [&](std::size_t i) { return std::ranges::count(found, i) == 0; });
  }
  return found;
}

bool is_material_key(const std::string& word) {
  Material material{.specular_model = SpecularModel::ggx};
  return word == "specular_model" || word == "diffuse_map" ||
         std::ranges::count(parameters_of(material), word, &Key::name) > 0;
}

}  // namespace

std::vector<SceneValue> list_fittable_values(const SceneDocument& document, const Moment& moment, Scene scene) {
  for (Material& material : scene.materials) {
    if (material.path.empty()) material.path = default_material_path;
  }
  std::vector<SceneValue> values = list_values(document, moment, scene);
  std::erase_if(values, [](const SceneValue& value) { return value.key == "map"; });
  for (SceneValue& value : values) {  // a base colour is an albedo
    if (value.is_of_ggx && value.key == "diffuse")
      value.parameter->range.high = std::max(max_component(numbers_of(value.value)), 1.0);
  }
  std::ranges::move(stand_in_camera_values(document.root, scene), std::back_inserter(values));
  const Encoding& encoding = scene.image.encoding;
  values.push_back({Owner::scene, 0, encoding.is_srgb ? "srgb" : "", "image.encoding", "encoding",
                    encoding.is_srgb ? 2.2 : encoding.gamma,
                    Key{"encoding", ParameterKind::number, {}, "", gamma_range, Stale::shading}});
  for (std::size_t i = 0; i < scene.materials.size(); ++i) {
    const Material& material = scene.materials[i];
    if (material.maps[kd].image)
      values.push_back({Owner::material, i, "", material.path + ".diffuse_map", "diffuse_map"});
  }
  return values;
}

bool paths_overlap(const Node& root, const std::string& a, const std::string& b) {
  const PathSteps first = indexed_steps(root, a);
  const PathSteps second = indexed_steps(root, b);
  const auto [in_first, in_second] = std::ranges::mismatch(first, second);
  return in_first == first.end() || in_second == second.end();
}

void select_path(const Node& root, std::span<const SceneValue> values, const std::string& path, Selection& chosen) {
  const bool is_pose = path == "camera.view" || path == "camera.world_to_camera";
  if ((is_pose || path == "camera.projection") && std::ranges::count(values, Owner::camera, &SceneValue::owner) > 0) {
    for (const SceneValue& value : values) {
      if (value.owner == Owner::camera && value.value.is_array() == is_pose && is_in_use(value, root))
        add_chosen({value}, chosen);
    }
    return;
  }
  const PathSteps wanted = indexed_steps(root, path == "scene.ambient" ? "ambient" : path);
  bool is_found = false;
  for (const SceneValue& value : values) {
    const std::optional<ChosenValue> match = match_value(wanted, value, root);
    if (match) add_chosen(*match, chosen);
    is_found = is_found || match;
  }
  if (!is_found) refuse_path(path, root, values);
}

Selection select_values(const Node& root, const Scene& scene, std::span<const SceneValue> values,
                        std::span<const std::string> materials, std::span<const std::string> free) {
  const std::vector<std::size_t> named = find_materials(scene, materials);
  // Alone, ambient is the path of the ambient light.
  const bool has_keys = !materials.empty() || std::ranges::any_of(free, [](const std::string& entry) {
    return entry != "ambient" && is_material_key(entry);
  });
  Selection chosen;
  std::vector<std::string> keys;
  for (const std::string& given : free) {
    const std::string entry{trimmed(given)};
    const std::string word = lower_case(entry);
    if (entry.empty()) throw InputError{"--free has an empty entry"};
    if (is_material_key(word) && (word != "ambient" || has_keys)) {
      keys.push_back(word);
    } else {
      select_path(root, values, entry, chosen);
    }
  }
  const bool takes_usual = keys.empty() && (free.empty() || !materials.empty());
  if (takes_usual) keys.assign(usual_keys.begin(), usual_keys.end());
  for (const std::size_t index : named) {
    for (const SceneValue& value : values) {
      if (value.owner == Owner::material && value.index == index && std::ranges::count(keys, value.key) > 0 &&
          !(takes_usual && is_idle_ambient(value)))
        add_chosen({value}, chosen);
    }
  }
  if (chosen.empty() && keys == std::vector<std::string>{"diffuse_map"}) refuse_path(keys[0], root, values);
  if (chosen.empty() && !takes_usual && !named.empty())
    throw InputError{"nothing is free to be fitted",
                     "a GGX material has metallic and roughness, and any other specular and shininess"};
  if (chosen.empty()) throw InputError{"nothing is free to be fitted", "give the objects a material, or give --free"};
  return chosen;
}

std::vector<std::size_t> materials_among(const Selection& chosen) {
  std::vector<std::size_t> materials;
  for (const ChosenValue& one : chosen) {
    if (one.value.owner == Owner::material && std::ranges::count(materials, one.value.index) == 0)
      materials.push_back(one.value.index);
  }
  return materials;
}

}  // namespace lambent
