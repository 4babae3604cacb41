#include "fit/selection.h"

namespace lambent {
namespace {

/// Two unit vectors at right angles to `direction` and to each other.
std::vector<Vec3> axes_across(const Vec3& direction) {
  const Vec3 along = unit_or_zero(direction);
  const Vec3 first = glm::normalize(glm::cross(along, Mat3{1}[largest_axis(-glm::abs(along))]));
  return {first, glm::cross(along, first)};
}

/// The chosen components of a value, or else every axis that changes a picture. That leaves out the length of a
/// direction, how far away the camera's `look_at` is, and how its `up` leans along the view.
std::vector<Vec3> axes_of_value(const ChosenValue& chosen, const Key& row, const Node& root, const Mat4& camera) {
  std::vector<Vec3> axes;
  for (int c = 0; c < 3; ++c) {
    if (chosen.components.at(static_cast<std::size_t>(c))) axes.push_back(Mat3{1}[c]);
  }
  if (axes.size() < 3) return axes;
  if (const Vec3 color = numbers_of(chosen.value.value); chosen.keeps_hue) return {color / max_component(color)};
  const Node* size = row.kind == ParameterKind::size ? find_node(root, split_path(chosen.value.path)) : nullptr;
  if (row.kind == ParameterKind::number || (size != nullptr && std::holds_alternative<double>(size->value)))
    return {Vec3{1}};
  const bool is_direction = row.kind == ParameterKind::direction;
  if (is_direction && row.stale == Stale::hits) return {Vec3{camera[0]}};  // the camera's up
  if (is_direction) return axes_across(numbers_of(chosen.value.value));
  return row.name == "look_at" ? axes_across(Vec3{camera[2]}) : axes;
}

Keys all_rows_of(Scene& scene) {
  Keys rows = keys_of(scene) + keys_of(scene.image);
  const auto add = [&](auto& owner) { rows = std::move(rows) + keys_of(owner); };
  if (scene.fog) add(*scene.fog);
  if (auto* camera = std::get_if<LookAtCamera>(&scene.camera)) add(*camera);
  std::ranges::for_each(scene.lights, add);
  std::ranges::for_each(scene.materials, add);
  return parameters_among(std::move(rows));
}

/// What a row of the scene gets from a free value.
Vec3 row_value(const Key& free, const Vec3& value) {
  if (free.kind != ParameterKind::direction) return value;
  return unit_or_zero(value) * (free.name == "to_light" ? -1.0 : 1.0);
}

/// The reader holds some numbers against each other, such as a spot's two angles.
bool is_checked_by_reader(const Key& row) {
  return row.kind == ParameterKind::number &&
         (row.stale == Stale::visibility || row.name == "near" || row.name == "far");
}

/// A document as a function of free values. Reading it takes about as long as a render, so most values go straight into
/// the rows of the table that they reach. It is read again only when one of the others changes, such as a transform.
class DocumentScenes {
 public:
  DocumentScenes(const Node& root, Selection chosen, ReadScene read, std::optional<int> view)
      : chosen_{std::move(chosen)}, read_{std::move(read)}, view_{view}, reached_rows_(chosen_.size()) {
    for (const ChosenValue& one : chosen_) free_.push_back({one.value.parameter.value(), numbers_of(one.value.value)});
    read_again(values_at(free_, {}, {}));
    std::vector<std::size_t> all;
    for (std::size_t i = 0; i < free_.size(); ++i) {
      free_[i].axes = axes_of_value(chosen_[i], free_[i].parameter, root, camera_to_world(scene_.camera));
      if (!is_checked_by_reader(free_[i].parameter)) all.push_back(i);
    }
    if (find_reached_rows(all)) return;
    for (const std::size_t& one : all) find_reached_rows({&one, 1});
  }

  [[nodiscard]] const FreeValue& free_value(const std::string& path) const {
    const auto found = std::ranges::find(chosen_, path, [](const ChosenValue& one) { return one.value.path; });
    return free_[static_cast<std::size_t>(found - chosen_.begin())];
  }

  const Scene& scene_with(std::span<const Vec3> values) {
    for (std::size_t i = 0; i < free_.size(); ++i) {
      if (reached_rows_[i].empty() && values[i] != read_values_[i]) read_again(values);
    }
    for (std::size_t i = 0; i < free_.size(); ++i) {
      for (const std::size_t row : reached_rows_[i]) rows_[row].field.set(row_value(free_[i].parameter, values[i]));
    }
    return scene_;
  }

 private:
  [[nodiscard]] Scene read_with(std::span<const Vec3> values) const {
    Changes changes;
    for (std::size_t i = 0; i < free_.size(); ++i)
      changes[chosen_[i].value.path] = json_of(values[i], free_[i].parameter.kind);
    return read_(changes, view_);
  }

  void read_again(std::span<const Vec3> values) {
    scene_ = read_with(values);
    rows_ = all_rows_of(scene_);
    read_values_.assign(values.begin(), values.end());
  }

  /// Changes some values, each by its own amount, and notes which rows take them over. It fails if anything else
  /// changes too.
  bool find_reached_rows(std::span<const std::size_t> indices) {
    std::vector<Vec3> values = read_values_;
    for (const std::size_t i : indices) {
      const double length = (max_component(glm::abs(values[i])) + 1) / static_cast<double>(1024 + i);
      const Vec3 nudge = (free_[i].parameter.kind == ParameterKind::number ? Vec3{1} : Vec3{1, 2, 3}) * length;
      values[i] += max_component(values[i] + nudge) < free_[i].parameter.range.high ? nudge : -nudge;
    }
    Scene changed = read_with(values);
    const Keys after = all_rows_of(changed);
    std::vector<std::vector<std::size_t>> reached = reached_rows_;
    for (const std::size_t i : indices) {
      for (std::size_t row = 0; row < rows_.size(); ++row) {
        if (value_of(after[row]) != row_value(free_[i].parameter, values[i])) continue;
        reached[i].push_back(row);
        after[row].field.set(value_of(rows_[row]));
      }
    }
    if (changed != scene_) return false;
    reached_rows_ = std::move(reached);
    return true;
  }

  std::vector<FreeValue> free_;
  Selection chosen_;
  ReadScene read_;
  std::optional<int> view_;
  std::vector<Vec3> read_values_;
  Scene scene_;
  Keys rows_;  ///< of `scene_`
  std::vector<std::vector<std::size_t>> reached_rows_;
};

/// Of a list with an entry for each chosen value, those that hold in a view: its own, and the shared ones that it
/// lacks.
template <typename Entry>
std::vector<Entry> held_in_view(std::span<const Entry> entries, const Selection& chosen, std::optional<int> view) {
  std::vector<Entry> held;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const auto replaces_it = [&](const ChosenValue& one) {
      return one.view == view && one.value.path == chosen[i].value.path;
    };
    if (chosen[i].view == view || (!chosen[i].view && std::ranges::none_of(chosen, replaces_it)))
      held.push_back(entries[i]);
  }
  return held;
}

}  // namespace

ParametricScene free_in_document(const Node& root, const Selection& chosen, const ReadScene& read) {
  const auto by_view = std::make_shared<std::map<std::optional<int>, DocumentScenes>>();
  const auto scenes_of = [by_view, &root, chosen, read](std::optional<int> view) -> DocumentScenes& {
    if (!by_view->contains(view))
      by_view->try_emplace(view, root, held_in_view<ChosenValue>(chosen, chosen, view), read, view);
    return by_view->at(view);
  };
  std::vector<FreeValue> free;
  for (const ChosenValue& one : chosen) free.push_back(scenes_of(one.view).free_value(one.value.path));
  return {std::move(free), [scenes_of, chosen](std::span<const Vec3> values, std::optional<int> view) -> const Scene& {
            return scenes_of(view).scene_with(held_in_view(values, chosen, view));
          }};
}

}  // namespace lambent
