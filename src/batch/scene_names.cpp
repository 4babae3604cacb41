#include "batch/scene_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <unordered_map>

#include "batch/batch_report.h"
#include "core/limits.h"
#include "core/text.h"
#include "io/file_patterns.h"
#include "io/material_library.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;

/// Without what would lead out of the folder that it is put into.
std::string path_placeholder(Path path) {
  Path inside;
  for (const Path& step : path.replace_extension().lexically_normal().relative_path()) {
    if (step != "..") inside /= step;
  }
  return inside.string();
}

void tell_apart(std::vector<SceneName>& models) {
  std::unordered_map<std::string, std::size_t> uses;
  for (const SceneName& model : models) ++uses[model.path];
  for (SceneName& model : models) {
    if (uses[model.path] > 1) model.path += Path{model.file}.extension();
  }
  uses.clear();
  for (std::size_t i = 0; i < models.size(); ++i) {
    const auto [first, is_new] = uses.emplace(models[i].path, i);
    if (is_new) continue;
    throw InputError{fmt::format("{} and {} would share one folder", models[first->second].file, models[i].file),
                     "name each model once, or give one pattern in quotes, such as 'models/**/*.obj'"};
  }
}

}  // namespace

std::vector<SceneName> match_scenes(const Path& jobs_file, std::string_view pattern) {
  if (is_library_name(pattern)) {
    library_text(pattern);
    return {{std::string{pattern}, scene_stem(pattern)}};
  }
  const Path written = path_from("", pattern);
  const Path whole = jobs_file.parent_path() / written;
  if (!is_pattern(written) || fs::exists(whole)) {
    require_file(whole);
    return {{whole, written.stem().string()}};
  }
  const auto [root, found, folders] = match_files(whole);

  std::vector<SceneName> names;
  names.reserve(found.size());
  for (const std::string& below : found) {
    std::error_code ignored;
    if (!fs::equivalent(root / below, jobs_file, ignored) && !is_batch_report(root / below))
      names.push_back({root / below, path_placeholder(below)});
  }
  if (names.empty())
    throw InputError{fmt::format("no file matches {}", whole.string()),
                     fmt::format("{}** stands for any number of folders",
                                 jobs_file.empty() ? "" : "paths are relative to the jobs file, and ")};
  return names;
}

std::vector<SceneName> read_scene_list(const Path& jobs_file, const Path& list) {
  std::string text = read_file(list, limits::document_bytes);
  require_text(list.string(), text);
  std::ranges::replace(text, '\r', '\n');
  std::istringstream lines{text};
  std::vector<SceneName> names;
  for (std::string line; std::getline(lines, line);) {
    std::string_view name = trimmed(std::string_view{line}.substr(byte_order_mark_size(line)));
    if (name.empty() || name.starts_with('#')) continue;
    if (name.size() > 2 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
    if (is_library_name(name)) {
      names.push_back({std::string{name}, scene_stem(name)});
      continue;
    }
    const Path beside_list = path_from(list.parent_path(), name);
    const Path beside_jobs = path_from(jobs_file.parent_path(), name);
    std::error_code ignored;
    const bool of_jobs = !fs::exists(beside_list, ignored) && fs::exists(beside_jobs, ignored);
    names.push_back({of_jobs ? beside_jobs : beside_list, path_placeholder(path_from("", name))});
  }
  if (names.empty()) throw InputError{fmt::format("{} lists no scene", list.string())};
  return names;
}

std::vector<SceneName> find_models(std::span<const std::string> patterns, const Path& jobs_file) {
  const auto is_other = [](const SceneName& name) { return !is_model_file(name.file); };
  const std::string fix = "models end in " + list_words(model_extensions(), "or");
  std::vector<SceneName> models;
  for (const std::string& pattern : patterns) {
    std::vector<SceneName> found;
    if (std::error_code ignored; is_directory(jobs_file.parent_path() / pattern, ignored)) {
      found = match_scenes(jobs_file, (Path{pattern} / "**").string());
    } else if (extension_of(pattern) == ".txt") {
      found = read_scene_list(jobs_file, jobs_file.parent_path() / pattern);
      if (const auto other = std::ranges::find_if(found, is_other); other != found.end())
        throw InputError{fmt::format("{} lists {}, which is not a model", pattern, other->file), fix};
    } else {
      found = match_scenes(jobs_file, pattern);
    }
    std::erase_if(found, is_other);
    if (found.empty()) throw InputError{fmt::format("{} names no model", pattern), fix};
    for (SceneName& model : found) model.source = static_cast<std::size_t>(&pattern - patterns.data());
    std::ranges::move(found, std::back_inserter(models));
  }
  tell_apart(models);
  return models;
}

}  // namespace lambent
