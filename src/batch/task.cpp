#include "batch/task.h"

#include <fmt/format.h>

#include <queue>
#include <unordered_map>
#include <unordered_set>

#include "core/text.h"
#include "io/material_library.h"
#include "io/outputs.h"
#include "io/scene/write_camera.h"

namespace lambent {
namespace {

/// With what no user sets.
Options all_members_of(Task& task) {
  return options_of(task) + Options{{"scene", task.scene},
                                    {"output", task.output},
                                    {"frames", task.frames},
                                    {"aov_files", task.options.aov_files},
                                    {"usual_depth_scale", task.options.usual_depth_scale},
                                    {"is_name_given", task.options.is_name_given},
                                    {"labels", task.annotation.labels},
                                    {"silhouettes", task.annotation.silhouettes},
                                    {"mesh", task.annotation.mesh},
                                    {"run_lengths", task.annotation.run_lengths},
                                    {"points", task.annotation.points}};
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

Tasks first_of_each(const Tasks& all, const std::function<std::size_t(std::size_t task)>& kind) {
  std::unordered_set<std::size_t> seen;
  std::vector<std::size_t> firsts;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (seen.insert(kind(i)).second) firsts.push_back(i);
  }
  return select_tasks(all, std::move(firsts));
}

std::vector<std::vector<std::size_t>> split_into_shards(const Tasks& tasks, std::size_t count) {
  std::vector<std::vector<std::size_t>> scenes;
  std::unordered_map<std::size_t, std::size_t> places;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const auto [place, is_new] = places.emplace(tasks.group_of(i), scenes.size());
    (is_new ? scenes.emplace_back() : scenes[place->second]).push_back(i);
  }
  std::ranges::stable_sort(scenes, std::greater{}, [](const auto& scene) { return scene.size(); });

  // The largest scenes go first, each to the shard with the most room. Of equals, that is the lowest.
  const std::size_t share = tasks.size() / count;
  std::priority_queue<std::pair<std::size_t, std::size_t>> rooms;
  for (std::size_t i = 0; i < count; ++i) rooms.emplace(share + (i < tasks.size() % count ? 1 : 0), count - i);
  std::vector<std::vector<std::size_t>> shards(count);
  for (std::span<const std::size_t> rest : scenes) {
    while (!rest.empty()) {
      const auto [room, rank] = rooms.top();
      const std::size_t taken = rest.size() <= room + share / 10 ? rest.size() : room;
      std::ranges::copy(rest.first(taken), std::back_inserter(shards[count - rank]));
      rest = rest.subspan(taken);
      rooms.pop();
      rooms.emplace(room - std::min(taken, room), rank);
    }
  }
  for (std::vector<std::size_t>& shard : shards) std::ranges::sort(shard);
  return shards;
}

std::vector<Path> files_of(const Task& task) {
  std::vector<Path> files = aov_files_for(task.output, task.options);
  files.insert(files.begin(), task.output);
  std::ranges::move(files_of(task.annotation), std::back_inserter(files));
  return files;
}

Json task_json(Task task) {
  const auto set_json = [](const Override& set) {
    return Strings{set.assignment, set.source().name, set.source().folder};
  };
  return {{"sets", json_list(task.scene_options.sets, set_json)}, {"options", options_json(all_members_of(task))}};
}

Task task_from(const Json& json) {
  Task task;
  take_json(json["options"], all_members_of(task));
  for (const auto& [text, origin, folder] : json["sets"].get<std::vector<std::array<std::string, 3>>>())
    task.scene_options.sets.emplace_back(text, origin, folder);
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

std::string render_command(const Path& program, Task task) {
  const auto whole = [](const Path& file) { return std::filesystem::absolute(file).string(); };
  std::optional<std::string> set_folder;
  for (const Override& set : task.scene_options.sets) {
    const Path& folder = set.source().folder;
    if (!folder.empty() && set.assignment.find('"') != std::string::npos) set_folder = whole(folder);
    if (!set_folder && set.path.back().key == "file") set_folder = whole(folder / ".");  // a template's model
  }
  Strings words =
      arguments_for(options_of(task.scene_options) + Options{{"set_folder", set_folder}, {"frames", task.frames}} +
                    options_of(task.options));
  const std::string scene = is_library_name(task.scene.string()) ? task.scene.string() : whole(task.scene);
  words.insert(words.begin(), {program.string(), "render", scene, "-o", pattern_for(whole(task.output))});
  std::ranges::transform(words, words.begin(), quoted_on_one_line);
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace lambent
