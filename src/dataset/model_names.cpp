#include "dataset/model_names.h"

#include <fmt/core.h>

#include <unordered_map>

#include "core/text.h"
#include "io/mesh/model.h"

namespace lambent {
namespace {

std::vector<SceneName> models_below(const Path& folder) {
  std::string pattern;
  for (const char c : folder.string())
    pattern += c == '*' || c == '?' || c == '[' ? std::string{'[', c, ']'} : std::string{c};
  return match_scenes({}, (Path{pattern} / "**").string());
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

std::vector<SceneName> find_models(std::span<const std::string> patterns) {
  const auto is_other = [](const SceneName& name) { return !is_model_file(name.file); };
  const std::string fix = "models end in " + list_words(model_extensions(), "or");
  std::vector<SceneName> models;
  for (const std::string& pattern : patterns) {
    std::vector<SceneName> found;
    if (std::error_code ignored; is_directory(Path{pattern}, ignored)) {
      found = models_below(pattern);
    } else if (extension_of(pattern) == ".txt") {
      found = read_scene_list({}, pattern);
      if (const auto other = std::ranges::find_if(found, is_other); other != found.end())
        throw InputError{fmt::format("{} lists {}, which is not a model", pattern, other->file), fix};
    } else {
      found = match_scenes({}, pattern);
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
