#include "library/saving.h"

#include <fmt/core.h>
#include <unistd.h>

#include "io/bytes.h"
#include "io/material_library.h"
#include "io/outputs.h"
#include "io/scene/starters.h"
#include "io/writing.h"

namespace lambent {
namespace {

Changes values_by_path(const OpenScene& scene) {
  Changes values;
  for (const SceneValue& value : list_values(scene.document, moment_of(scene), load_scene(scene).scene))
    values[value.path] = value.value;
  return values;
}

void edit_in_place(const SceneFiles& files, const Changes& changes, Texts& texts, SaveResult& result) {
  ValueEditor editor{files, texts};
  for (const SceneValue& value : list_values(files.scene.document, moment_of(files.scene), files.loaded.scene)) {
    const auto change = changes.find(value.path);
    if (change == changes.end() || change->second == value.value) continue;
    try {
      editor.write(value, change->second);
    } catch (const InputError& error) {
      result.lost[value.path] = error.diagnostic().message;
    }
  }
}

/// The texts that differ from those that were read.
Texts edited(Texts texts, const Texts& as_read) {
  std::erase_if(
      texts, [&](const auto& file) { return as_read.contains(file.first) && as_read.at(file.first) == file.second; });
  return texts;
}

void write_texts(const Texts& texts, SaveResult& result) {
  Guard guard;
  std::vector<NewContent> contents;
  for (const auto& [file, text] : texts) contents.push_back({guard.edited(file), text});
  write_files(contents);
  for (const auto& [file, text] : texts) {
    if (std::ranges::count(result.written, file) == 0) result.written.push_back(file);
  }
}

/// A value that was left alone may have followed one that was written, as an ambient follows its diffuse and an MTL's
/// mirror its specular. Those are written too, to hold them where they were meant to be.
/// `on_disk` is what the files gave before they were written; it lacks what a program has set since.
void read_back(const SceneFiles& files, Changes accepted, const Changes& wanted, const Changes& on_disk,
               SaveResult& result) {
  const SceneFiles saved = read_scene_files(reopened(files.scene));
  const auto has_moved = [&](const Changes& now, const std::string& path) {
    return now.contains(path) && !is_same_value(now.at(path), wanted.at(path));
  };
  Changes after = values_by_path(saved.scene);
  Changes followers;
  for (const auto& [path, value] : wanted) {
    if (on_disk.contains(path) && on_disk.at(path) == value && has_moved(after, path)) followers[path] = value;
  }
  if (!followers.empty()) {
    Texts texts = saved.texts;
    edit_in_place(saved, followers, texts, result);
    write_texts(edited(texts, saved.texts), result);
    after = values_by_path(reopened(files.scene));
  }
  accepted.merge(followers);
  for (const auto& [path, value] : accepted) {
    if (has_moved(after, path))
      result.lost.try_emplace(
          path, fmt::format("it reads back as {}: something lies over it, such as --set", value_text(after.at(path))));
  }
}

}  // namespace

SaveResult save_values(const SceneFiles& files, const SaveRequest& request) {
  SaveResult result;
  Texts texts = files.texts;
  edit_in_place(files, request.changes, texts, result);
  for (const MaterialFile& file : request.material_files) result.lost.merge(put_material(files, file, texts));
  texts = edited(std::move(texts), files.texts);
  for (const auto& [file, text] : texts) {
    if (files.texts.contains(file) && digest_of_file(file) != digest_of(files.texts.at(file)))
      result.conflicts[file] = text;
  }
  if (!result.conflicts.empty()) return result;

  Changes accepted = request.changes;
  std::erase_if(accepted, [&](const auto& change) { return result.lost.contains(change.first); });
  const Changes wanted = accepted.empty() ? Changes{} : values_by_path(with_changes(files.scene, accepted));
  const Changes on_disk = accepted.empty() ? Changes{} : values_by_path(reopened(files.scene));
  write_texts(texts, result);
  if (!accepted.empty()) read_back(files, accepted, wanted, on_disk, result);
  return result;
}

void warn_of_losses(const SaveResult& result, const Monitor& monitor) {
  if (!result.conflicts.empty())
    throw InputError{fmt::format("{} has changed since it was read, so nothing was saved",
                                 result.conflicts.begin()->first.string())};
  for (const auto& [path, reason] : result.lost) monitor.warn({.key = path, .message = "not saved, since " + reason});
}

Path free_scene_name(const SceneDocument& built_in) {
  return first_free_name(built_in.file.parent_path() / (scene_stem(built_in.file) + "-scene"), ".json",
                         [](const Path& name) { return Guard{}.is_free(name); });
}

Path write_built_in_scene(const SceneDocument& built_in) {
  const Path subject = built_in.file.filename();
  Path file = free_scene_name(built_in);
  write_file(Guard{}.chosen(file, "the scene"),
             is_model_file(subject) ? model_scene(subject, {}) : material_scene(subject));
  return file;
}

OpenScene with_changes(const OpenScene& scene, const Changes& changes, const std::string& origin) {
  SceneOptions options;
  for (const auto& [path, value] : changes) options.sets.push_back({path + '=' + value_text(value), origin});
  return with_options(scene, options);
}

}  // namespace lambent
