#include "batch/task.h"

#include <fmt/format.h>

#include "core/text.h"
#include "io/material_library.h"
#include "io/outputs.h"
#include "io/scene/write_camera.h"

namespace lambent {
namespace {

template <typename Content>
Json json_or_null(const std::optional<Content>& content) {
  return content ? Json(*content) : Json{};
}

template <typename Content>
std::optional<Content> unless_null(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional{json.get<Content>()};
}

/// As `shell_quoted`, but a line break is written as an escape, since programs such as parallel run each line.
std::string quoted_on_one_line(const std::string& word) {
  if (word.find('\n') == std::string::npos) return shell_quoted(word);
  std::string escaped;
  for (const char c : word) {
    if (c == '\n' || c == '\\') escaped += '\\';
    escaped += c == '\n' ? 'n' : c;
  }
  return fmt::format(R"sh("$(printf %b {})")sh", shell_quoted(escaped));
}

}  // namespace

Tasks select_tasks(const Tasks& all, std::vector<std::size_t> indices) {
  const auto chosen = std::make_shared<const std::vector<std::size_t>>(std::move(indices));
  return {chosen->size(), [all, chosen](std::size_t i) { return all[(*chosen)[i]]; },
          [all, chosen](std::size_t i) { return all.group_of((*chosen)[i]); }};
}

std::vector<Path> files_of(const Task& task) {
  std::vector<Path> files = aov_files_for(task.output, task.options);
  files.insert(files.begin(), task.output);
  return files;
}

Json task_json(const Task& task) {
  const auto set_json = [](const Override& set) {
    return Json::array({set.assignment, set.origin, set.folder.string()});
  };
  return Json::array({task.scene.string(), task.output.string(), json_list(task.sets, set_json), task.frame,
                      json_or_null(task.time), task.allow_missing, json_or_null(task.options.bit_depth),
                      task.options.aovs, json_or_null(task.options.region), task.options.aovs_as_png,
                      json_or_null(task.options.depth_scale),
                      json_list(task.options.aov_files, [](const Path& file) { return file.string(); }),
                      task.options.usual_depth_scale, task.options.is_name_given});
}

Task task_from(const Json& json) {
  Task task{json[0].get<std::string>(),
            json[1].get<std::string>(),
            {},
            json[3],
            unless_null<double>(json[4]),
            json[5],
            {unless_null<int>(json[6]),
             json[7],
             unless_null<std::string>(json[8]),
             json[9],
             unless_null<double>(json[10]),
             {},
             json[12],
             json[13]}};
  for (const Json& file : json[11]) task.options.aov_files.emplace_back(file.get<std::string>());
  for (const Json& set : json[2]) task.sets.push_back({set[0], set[1], set[2].get<std::string>()});
  return task;
}

Json result_json(const TaskResult& result) {
  return {{"status", result.status},     {"seconds", result.seconds},
          {"reason", result.reason},     {"error", result.error},
          {"warnings", result.warnings}, {"camera", result.camera ? camera_json(*result.camera) : Json{}}};
}

TaskResult result_from(const Json& json) {
  TaskResult result{json.at("status"), json.at("reason"), json.at("error"), json.at("warnings"), json.at("seconds")};
  if (json.contains("camera") && !json["camera"].is_null()) result.camera = calibration_from(json["camera"]);
  return result;
}

std::string render_command(const Path& program, const Task& task) {
  const auto whole = [](const Path& file) { return std::filesystem::absolute(file).string(); };
  std::vector<std::string> words{program.string(), "render",
                                 is_library_name(task.scene.string()) ? task.scene.string() : whole(task.scene)};
  const auto add = [&](const char* option, const std::string& value) { words.insert(words.end(), {option, value}); };
  add("-o", pattern_for(whole(task.output)));
  if (task.time) add("--time", fmt::format("{}", *task.time));
  if (task.frame != 0 && !task.time) add("--frame", std::to_string(task.frame));
  for (const Override& set : task.sets) add("--set", set.assignment);
  const auto with_text = std::ranges::find_if(task.sets, [](const Override& set) {
    return !set.folder.empty() && set.assignment.find('"') != std::string::npos;
  });
  if (with_text != task.sets.end()) add("--set-folder", whole(with_text->folder));
  if (task.options.bit_depth) add("--bit-depth", std::to_string(*task.options.bit_depth));
  for (const std::string& aov : task.options.aovs) add("--aov", aov);
  if (task.options.aovs_as_png) add("--aov-format", "png");
  if (task.options.depth_scale) add("--depth-scale", fmt::format("{}", *task.options.depth_scale));
  if (task.options.region) add("--region", *task.options.region);
  if (task.allow_missing) words.emplace_back("--allow-missing");
  std::ranges::transform(words, words.begin(), quoted_on_one_line);
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace lambent
