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

/// What a process knows before it renders.
struct Outset {
  const Records& records;
  std::set<std::size_t> groups;  ///< those of its own tasks
  std::function<Guard()> guard;  ///< of the files that they read, which takes loading them
  bool dry_run;
};

/// What a batch is to do, from a jobs file or for a data set.
struct BatchPlan {
  Tasks tasks;
  std::string title;
  Path home;              ///< the folder that holds the records, unless the options name another
  std::string command;    ///< the one that makes the same plan on a cluster,
  Strings arguments;      ///< with these
  std::set<Path> inputs;  ///< files besides the tasks' scenes that no report may replace
  /// If set, it is called before this process renders, and returns warnings. It may remove earlier outputs, so if there
  /// are any, a task is tried first.
  std::function<std::vector<Diagnostic>(const Outset&)> prepare;
  GroupHooks groups;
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

/// Loads the first task of each group, until one loads. If none does, it returns that as the result of all.
std::optional<BatchResult> try_out(const Tasks& tasks, RunSettings settings);

/// Loads the first task of each group, and protects what they read.
Guard guard_of_inputs(const Tasks& tasks, const RunSettings& settings);

/// Fails each pending task that would write where one of the `whole` batch reads.
void fail_clashes(const Tasks& tasks, const Tasks& whole, const RunSettings& settings, BatchResult& result);

/// Renders the tasks that are not up to date. In a dry run they stay pending, with their reasons.
/// They are all of the `whole` batch, or a shard of it.
BatchResult run_tasks(const Tasks& tasks, const Tasks& whole, const RunSettings& settings);

}  // namespace lambent
