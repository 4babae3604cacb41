#pragma once

#include <stop_token>

#include "batch/worker.h"

namespace lambent {

/// For files that describe a whole group of tasks. Both may be empty, and neither is called in a dry run.
struct GroupHooks {
  /// Called before the first task of the group is begun.
  std::function<void(std::size_t group, const Records&)> opened;
  /// Called once this process has rendered or skipped all the tasks that it has of the group.
  std::function<void(std::size_t group, const Records&)> completed;
};

struct RunSettings {
  WorkerSettings worker;
  bool force = false;
  std::optional<double> task_timeout;
  /// Told of each task that a worker has finished, and how many of those that it was to look at are.
  std::function<void(std::size_t task, const TaskResult& result, std::size_t done, std::size_t total)> finished;
  std::stop_token stop;  ///< ends the worker, and leaves the remaining tasks pending
  GroupHooks groups;
};

struct BatchResult {
  std::vector<TaskResult> tasks;
  bool disk_full = false;  ///< it stopped there, and the remaining tasks are pending
};

/// Renders the tasks that are not up to date. In a dry run they stay pending, with their reasons.
/// They are all of the `whole` batch, or a shard of it.
BatchResult run_tasks(const Tasks& tasks, const Tasks& whole, const RunSettings& settings);

}  // namespace lambent
