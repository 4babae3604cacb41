#include "saving/saving.h"

#include <fmt/core.h>

#include "io/bytes.h"
#include "io/document/json.h"
#include "io/material_library.h"
#include "io/outputs.h"
#include "io/scene/scene_values.h"
#include "io/scene/starters.h"
#include "io/writing.h"

namespace lambent {
namespace {

Changes by_path(const std::vector<SceneValue>& values) {
  Changes found;
  for (const SceneValue& value : values) found[value.path] = value.value;
  return found;
}

/// What the files would hold with some values written, and what they would then give.
struct Trial {
  Texts texts;
  Losses lost;
  Changes values;
};

bool has_moved(const Trial& trial, const std::string& path, const Json& meant) {
  return trial.values.contains(path) && !is_same_value(trial.values.at(path), meant);
}

Trial try_writing(const SceneFiles& files, std::span<const SceneValue> values, const Changes& written) {
  Trial trial;
  ValueEditor editor{files};
  for (const SceneValue& value : values) {
    try {
      if (written.contains(value.path)) editor.write(value, written.at(value.path));
    } catch (const InputError& error) {
      trial.lost[value.path] = error.diagnostic().message;
    }
  }
  trial.texts = editor.edits();
  trial.values = by_path(values_with_edits(files, trial.texts));
  for (const auto& [path, value] : written) {
    if (!has_moved(trial, path, value)) continue;
    trial.lost.try_emplace(
        path, fmt::format("it would read back as {}: another value lies over it", value_text(trial.values.at(path))));
  }
  return trial;
}

/// The changes that are given up for a trial's losses. A follower that cannot be held takes the changes of its own
/// material or light with it, or else all.
Losses blame_changes(const Losses& lost, const Changes& changes) {
  Losses blamed = lost;
  std::erase_if(blamed, [&](const auto& loss) { return !changes.contains(loss.first); });
  if (!blamed.empty()) return blamed;
  const auto blame_below = [&](const std::string& prefix, const auto& loss) {
    for (auto one = changes.lower_bound(prefix); one != changes.end() && one->first.starts_with(prefix); ++one)
      blamed.try_emplace(one->first, fmt::format("{} would change with it, and {}", loss.first, loss.second));
  };
  for (const auto& loss : lost) blame_below(loss.first.substr(0, loss.first.rfind('.') + 1), loss);
  if (blamed.empty()) blame_below("", *lost.begin());
  return blamed;
}

/// A value that is left alone may follow one that is written, as an MTL's mirror follows its specular. Those followers
/// are written too, to hold them where they are meant to be.
SavePlan plan_changes(const SceneFiles& files, Changes changes) {
  SavePlan plan;
  if (changes.empty()) return plan;
  std::vector<SceneValue> values = list_values(files.document, moment_of(files), files.loaded.scene);
  for (const auto& [path, value] : changes) {  // what only a fit changes, such as a camera's matrix
    if (std::ranges::count(values, path, &SceneValue::path) == 0)
      values.push_back({Owner::scene, 0, "", path, split_path(path).back()});
  }
  const Changes on_disk = by_path(values_with_edits(files, {}));  // without what a program has set since
  const auto is_on_disk = [&](const auto& one) {
    return on_disk.contains(one.first) && on_disk.at(one.first) == one.second;
  };
  while (!changes.empty()) {
    Changes written = changes;
    std::erase_if(written, is_on_disk);
    const Changes meant = by_path(values_of(with_changes(files, changes)));
    Trial trial;
    for (bool has_grown = true; has_grown && trial.lost.empty();) {
      trial = try_writing(files, values, written);
      has_grown = false;
      for (const auto& one : meant) {
        if (is_on_disk(one) && has_moved(trial, one.first, one.second)) has_grown |= written.insert(one).second;
      }
    }
    if (trial.lost.empty()) return {std::move(trial.texts), {}, std::move(plan.lost)};
    plan.lost.merge(blame_changes(trial.lost, changes));
    std::erase_if(changes, [&](const auto& change) { return plan.lost.contains(change.first); });
  }
  return plan;
}

/// A part of the built-in scene as a file beside its model must write it.
Json written_out(const SceneFiles& scene, const Node& node) {
  if (const auto* list = std::get_if<List>(&node.value))
    return json_list(*list, [&](const Node& element) { return written_out(scene, element); });
  if (const auto* members = std::get_if<Members>(&node.value)) {
    Json object = Json::object();
    for (const Member& member : *members) object[member.key] = written_out(scene, member.node);
    return object;
  }
  if (std::holds_alternative<ComponentEdit>(node.value))
    return std::get<Json>(
        look_up_value(scene.document, scene.options, scene.caches->assets, path_to(scene.document.root, node)));
  if (const auto* text = std::get_if<std::string>(&node.value); text != nullptr && node.spot.source->is_override) {
    const Path file = node.spot.source->folder / *text;
    if (std::error_code ignored; file.has_extension() && is_regular_file(file, ignored))
      return seen_from(absolute(scene.document.file).parent_path(), file).generic_string();
  }
  return Json::parse(plain_text(node));
}

}  // namespace

SaveResult save_values(const SceneFiles& files, const SaveRequest& request, Guard guard) {
  protect_scene(guard, files.loaded.findings);
  SavePlan plan = plan_changes(files, request.changes);
  plan_material_files(files, request.material_files, guard, plan);
  SaveResult result{.lost = plan.lost};
  std::vector<NewContent> contents;
  for (const auto& [file, bytes] : plan.maps) {
    if (digest_of_file(file) != digest_of(bytes)) contents.push_back({guard.chosen(file, "the map"), bytes});
  }
  for (const auto& [file, text] : plan.texts) {
    const auto as_read = files.texts.find(file);
    if (as_read != files.texts.end()) {
      if (as_read->second == text) continue;
      if (digest_of_file(file) != digest_of(as_read->second)) result.conflicts.push_back(file);
    }
    contents.push_back({guard.edited(file), text});
  }
  if (!result.conflicts.empty()) return result;
  write_files(contents);
  for (const NewContent& content : contents) result.written.push_back(content.file.path());
  return result;
}

Path free_scene_name(const SceneDocument& built_in) {
  return first_free_name(built_in.file.parent_path() / (scene_stem(built_in.file) + "-scene"), ".json",
                         [](const Path& name) { return Guard{}.is_free(name); });
}

Path write_built_in_scene(const SceneFiles& built_in) {
  const SceneDocument& document = built_in.document;
  const Path subject = document.file.filename();
  std::string text = is_model_file(subject) ? model_scene(subject, {}) : material_scene(subject);
  const Animation& animation = document.animation;
  if (animation.frames > 1 || plain_text(parse_json_text({}, text)) != plain_text(document.root)) {
    Json json = written_out(built_in, document.root);
    if (animation.frames > 1) json["animation"]["frames"] = animation.frames;
    text = to_text(json);
  }
  Path file = free_scene_name(document);
  write_file(Guard{}.chosen(file, "the scene"), text);
  return file;
}

}  // namespace lambent
