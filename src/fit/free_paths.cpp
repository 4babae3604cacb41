#include "fit/free_paths.h"

#include <fmt/core.h>

#include <set>

#include "core/text.h"

namespace lambent {
namespace {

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

/// Whether a path to its owner frees it.
bool is_in_use(const SceneValue& value, const Node& root) {
  if (!value.parameter || !is_finite(value)) return false;
  if (value.owner == Owner::material) {
    Material plain;
    const Parameters rows = parameters_of(plain);
    const auto row = std::ranges::find(rows, value.key, &Parameter::key);
    const bool is_usual = row - rows.begin() <= ns && row - rows.begin() != ke;
    return is_usual || value_of(*row) != numbers_of(value.value);
  }
  if (value.owner != Owner::camera) return value.is_written || value.key == "color";
  const auto has = [&](const std::string& path) { return find_node(root, split_path(path)) != nullptr; };
  if (value.key == "margin") return !has("camera.orbit.distance") && !has("camera.height");
  if (value.key == "up") return !has("camera.orbit");
  if (value.key == "distance" || value.key == "height") return value.is_written;
  return value.key != "near" && value.key != "far";
}

[[noreturn]] void refuse_path(const std::string& path, const Node& root, std::span<const SceneValue> values) {
  const std::string message = fmt::format("--free: {} has no value that can be fitted", path);
  const PathSteps steps = split_path(path);
  if (steps[0] == "camera" && std::ranges::count(values, Owner::camera, &SceneValue::owner) == 0)
    throw InputError{message, "only a camera with a position or an orbit can be fitted"};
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
    throw InputError{fmt::format("--free: {} is infinite, which is no place to start", value.path), "give it a value"};
  if (other == wanted.end()) return ChosenValue{value};
  const int component = parse_number<int>(*other).value_or(-1);
  const bool has_components = value.value.is_array() && value.parameter->kind != ParameterKind::direction;
  if (other + 1 != wanted.end() || !has_components || component < 0 || component > 2) return std::nullopt;
  return ChosenValue{value, {component == 0, component == 1, component == 2}};
}

Parameters all_rows_of(Scene& scene) {
  Parameters rows = parameters_of(scene);
  const auto add = [&](const Parameters& more) { rows.insert(rows.end(), more.begin(), more.end()); };
  add(parameters_of(scene.image));
  if (scene.fog) add(parameters_of(*scene.fog));
  if (auto* camera = std::get_if<LookAtCamera>(&scene.camera)) add(parameters_of(*camera));
  for (Light& light : scene.lights) add(parameters_of(light));
  for (Material& material : scene.materials) add(parameters_of(material));
  return rows;
}

/// What a row of the scene gets from a free value.
Vec3 row_value(const FreeValue& free, const Vec3& value) {
  if (free.parameter.kind != ParameterKind::direction) return value;
  return unit_or_zero(value) * (free.parameter.key == "to_light" ? -1.0 : 1.0);
}

/// A document as a function of free values. Reading it takes about as long as a render, so most values go straight into
/// the rows of the table that they reach. It is read again only when one of the others changes, such as a transform.
class DocumentScenes {
 public:
  DocumentScenes(std::vector<FreeValue> free, ReadScene read) : free_{std::move(free)}, read_{std::move(read)} {
    for (const FreeValue& value : free_) read_values_.push_back(value.start);
    last_read_ = read_with(read_values_);
    for (std::size_t i = 0; i < free_.size(); ++i) reached_rows_.push_back(find_reached_rows(i));
  }

  Scene operator()(std::span<const Vec3> values) {
    bool is_stale = false;
    for (std::size_t i = 0; i < free_.size(); ++i)
      is_stale = is_stale || (reached_rows_[i].empty() && values[i] != read_values_[i]);
    if (is_stale) {
      last_read_ = read_with(values);
      read_values_.assign(values.begin(), values.end());
    }
    Scene scene = last_read_;
    const Parameters rows = all_rows_of(scene);
    for (std::size_t i = 0; i < free_.size(); ++i) {
      for (const std::size_t row : reached_rows_[i]) set_value(rows[row], row_value(free_[i], values[i]));
    }
    return scene;
  }

 private:
  [[nodiscard]] Scene read_with(std::span<const Vec3> values) const {
    std::vector<Override> sets;
    for (std::size_t i = 0; i < free_.size(); ++i)
      sets.push_back({free_[i].path + '=' + value_text(json_of(values[i], free_[i].parameter.kind)), "--free"});
    return read_(sets);
  }

  /// Changes one value and sees which rows take it over. There are none if anything else changes too.
  std::vector<std::size_t> find_reached_rows(std::size_t index) {
    const FreeValue& free = free_[index];
    const bool is_number = free.parameter.kind == ParameterKind::number;
    // The reader holds numbers such as a spot's two angles against each other.
    if (is_number &&
        (free.parameter.stale == Stale::visibility || free.parameter.key == "near" || free.parameter.key == "far"))
      return {};
    std::vector<Vec3> values = read_values_;
    const Vec3 nudge = (is_number ? Vec3{1} : Vec3{1, 2, 3}) * (max_component(glm::abs(free.start)) + 1) / 1024.0;
    values[index] += max_component(free.start + nudge) < free.parameter.range.high ? nudge : -nudge;
    Scene changed = read_with(values);
    const Parameters before = all_rows_of(last_read_);
    const Parameters after = all_rows_of(changed);
    std::vector<std::size_t> reached;
    for (std::size_t row = 0; row < before.size(); ++row) {
      if (value_of(after[row]) != row_value(free, values[index])) continue;
      reached.push_back(row);
      set_value(after[row], value_of(before[row]));
    }
    return changed == last_read_ ? reached : std::vector<std::size_t>{};
  }

  std::vector<FreeValue> free_;
  ReadScene read_;
  std::vector<Vec3> read_values_;
  Scene last_read_;
  std::vector<std::vector<std::size_t>> reached_rows_;
};

}  // namespace

std::vector<ChosenValue> choose_values(const SceneDocument& document, std::span<const SceneValue> values,
                                       std::span<const std::string> paths) {
  std::vector<ChosenValue> chosen;
  for (const std::string& path : paths) {
    const PathSteps wanted = indexed_steps(document.root, path == "scene.ambient" ? "ambient" : path);
    bool is_found = false;
    for (const SceneValue& value : values) {
      const std::optional<ChosenValue> match = match_value(wanted, value, document.root);
      if (!match) continue;
      is_found = true;
      const auto same = std::ranges::find(chosen, value.path, [](const ChosenValue& one) { return one.value.path; });
      if (same == chosen.end()) {
        chosen.push_back(*match);
      } else {
        for (std::size_t c = 0; c < 3; ++c) same->components.at(c) = same->components.at(c) || match->components.at(c);
      }
    }
    if (!is_found) refuse_path(path, document.root, values);
  }
  return chosen;
}

FreeScene free_in_document(const SceneDocument& document, std::span<const ChosenValue> chosen, const ReadScene& read) {
  const Camera camera = read({}).camera;
  std::vector<FreeValue> values;
  for (const auto& [value, components] : chosen) {
    FreeValue& free = values.emplace_back(free_value(value.path, *value.parameter, numbers_of(value.value), camera));
    const Node* written = find_node(document.root, split_path(value.path));
    if (std::ranges::count(components, false) > 0) {
      free.axes.clear();
      for (int c = 0; c < 3; ++c) {
        if (components.at(static_cast<std::size_t>(c))) free.axes.push_back(Mat3{1}[c]);
      }
    } else if (free.parameter.kind == ParameterKind::size && written != nullptr &&
               std::holds_alternative<double>(written->value)) {
      free.axes = {Vec3{1}};
    }
  }
  return {values, DocumentScenes{values, read}};
}

Json json_of(const Vec3& value, ParameterKind kind) {
  return kind == ParameterKind::number ? Json(value.x) : json_of(value);
}

}  // namespace lambent
