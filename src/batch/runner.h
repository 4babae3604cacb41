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
  bool force;
};

struct BatchOptions {
  Path program;     ///< the lambent that renders, here or on a cluster
  int threads = 0;  ///< of each shard on a cluster; 0 for as many as it is allotted
  std::optional<std::string> shard;
  std::optional<std::string> records;
  std::vector<std::string> reports;
  std::optional<double> task_timeout;
  std::optional<int> cache_megabytes;
  bool force = false;
  bool allow_missing = false;
  bool dry_run = false;
  bool print_commands = false;
  bool slurm = false;
  int shards = 1;
  bool wait = false;
  bool print_script = false;
  std::vector<std::string> sbatch_options;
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
  std::function<void(const Records&)> finish;  ///< if set, called when this process has done all its tasks
};

struct RunSettings {
  const BatchOptions& options;
  WorkerSettings worker;
  /// Told of each task that a worker has finished, and how many of those that it was to look at are.
  std::function<void(std::size_t task, const TaskResult& result, std::size_t done, std::size_t total)> finished;
  std::stop_token stop;  ///< ends the worker, and leaves the remaining tasks pending
  GroupHooks groups;
};

struct BatchResult {
  std::vector<TaskResult> tasks;
  bool disk_full = false;  ///< it stopped there, and the remaining tasks are pending
};

struct FinishedBatch {
  std::string title;
  Tasks tasks;
  BatchResult result;
  double seconds;
};

/// In place of results: the tasks' commands, the script for Slurm, or the id of the job that was submitted.
struct BatchNotice {
  Json json;
  std::string text;
};

using BatchOutcome = std::variant<FinishedBatch, BatchNotice>;

/// Submits the plan as a job array, or only gives its script. `command` is what each shard runs, but for its --shard.
BatchOutcome run_on_slurm(const BatchPlan& plan, const Records& records, const BatchOptions& options, Strings command);

/// Loads the first task of each group, until one loads. If none does, it returns that as the result of all.
std::optional<BatchResult> try_out(const Tasks& tasks, RunSettings settings);

/// Protects these `inputs`, and what the tasks read or look for. A worker loads their scenes, since one may crash it.
Guard guard_of_inputs(const Tasks& tasks, RunSettings settings, std::set<std::string> inputs = {});

/// Fails each pending task that would write where one of the `whole` batch reads. Other tasks' scenes are loaded only
/// if a file is at stake and no record tells what they read.
void fail_clashes(const Tasks& own, const Tasks& whole, const RunSettings& settings, BatchResult& result);

/// Renders the tasks that are not up to date. In a dry run they stay pending, with their reasons.
/// They are all of the `whole` batch, or a shard of it.
BatchResult run_tasks(const Tasks& tasks, const Tasks& whole, const RunSettings& settings);

}  // namespace lambent
