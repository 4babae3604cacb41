#pragma once

#include "batch/annotations.h"
#include "io/scene/scene_options.h"

namespace lambent {

/// One image of a batch: what one call of `lambent render` would be given.
struct Task {
  Path scene;
  Path output;
  SceneOptions scene_options;  ///< as `as_sets` gives them
  OutputOptions options;
  std::optional<std::string> frames;  ///< FIRST:LAST, if the image is an animated file
  AnnotationRequest annotation;
};

/// Those that a job and `lambent render` both have, but for "set".
inline Options options_of(Task& task) {
  return without(options_of(task.scene_options), {"set"}) + options_of(task.options);
}

/// A list whose tasks are made when they are asked for, since millions of them would fill the memory. Any thread may
/// ask.
struct Tasks {
  std::size_t count = 0;
  std::function<Task(std::size_t)> make;
  std::function<std::size_t(std::size_t)> group_of;  ///< the same number for the tasks of one scene or model

  [[nodiscard]] std::size_t size() const { return count; }
  Task operator[](std::size_t index) const { return make(index); }
};

/// Those at the given indices.
Tasks select_tasks(const Tasks& all, std::vector<std::size_t> indices);

/// The first task of each `kind`.
Tasks first_of_each(const Tasks& all, const std::function<std::size_t(std::size_t task)>& kind);

/// For each shard, the indices of its tasks in rising order. A scene's tasks stay together unless that would put a
/// shard more than a tenth over its share. It depends on the order of the tasks and on which share a scene, and nothing
/// else.
std::vector<std::vector<std::size_t>> split_into_shards(const Tasks& tasks, std::size_t count);

/// The image, the files of those AOVs that the options name one by one, and those of the annotations.
std::vector<Path> files_of(const Task& task);

enum class Status : std::uint8_t { pending, rendered, skipped, failed };
NLOHMANN_JSON_SERIALIZE_ENUM(Status, {{Status::pending, "pending"},
                                      {Status::rendered, "rendered"},
                                      {Status::skipped, "skipped"},
                                      {Status::failed, "failed"}})

struct TaskResult {
  Status status = Status::pending;
  std::string reason;  ///< why it was not up to date
  std::string error;   ///< as a user reads it
  std::vector<std::string> warnings;
  double seconds = 0;
  std::optional<Calibration> camera;  ///< if it was rendered or skipped
  std::vector<std::string> inputs;    ///< of a survey
};

inline bool left_an_image(const TaskResult& result) {
  return result.status == Status::rendered || result.status == Status::skipped;
}

inline TaskResult failure(std::string message, std::string fix = {}) {
  return {.status = Status::failed, .error = describe({.message = std::move(message), .fix = std::move(fix)}, "error")};
}

// All of a task or a result, and back.
Json task_json(Task task);
Task task_from(const Json& json);
Json result_json(const TaskResult& result);
TaskResult result_from(const Json& json);

/// One line for a POSIX shell that renders a task of a jobs file from any folder.
std::string render_command(const Path& program, Task task);

}  // namespace lambent
