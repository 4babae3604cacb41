#pragma once

#include "batch/batch_report.h"
#include "library/monitor.h"

namespace lambent {

/// docs/batches.md describes them.
struct BatchOptions {
  Path program;     ///< the lambent that renders, here or on a cluster
  int threads = 0;  ///< of each shard on a cluster; 0 for as many as it is allotted
  std::optional<std::string> shard;
  std::optional<std::string> records;
  std::vector<std::string> reports;
  std::optional<double> task_timeout;
  int cache_megabytes = 256;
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
  Path home;                         ///< the folder that holds the records, unless the options name another
  std::vector<std::string> command;  ///< the arguments with which lambent makes the same plan on a cluster
  std::set<Path> inputs;             ///< files besides the tasks' scenes that no report may replace
  std::function<void(const Records&, const Monitor&)> prepare;  ///< if set, it is called before this process renders
  GroupHooks groups;
};

/// Throws InputError.
BatchPlan plan_jobs(const Path& jobs_file);

/// A file's name that a command line cannot take for an option.
inline std::string file_argument(const std::string& file) { return file.starts_with('-') ? "./" + file : file; }

struct FinishedBatch {
  std::string title;
  Tasks tasks;
  BatchResult result;
  double seconds;
};

/// A line for a POSIX shell for each task.
struct BatchCommands {
  std::vector<std::string> lines;
};

struct SlurmScript {
  std::string text;
};

struct SlurmJob {
  std::string id;
};

using BatchOutcome = std::variant<FinishedBatch, BatchCommands, SlurmScript, SlurmJob>;

/// Runs the batch, or submits or spells it out if the options say so. `finished` is told of each task that runs here.
/// If the monitor stops it, it returns with the remaining tasks pending.
BatchOutcome run_batch(const BatchPlan& plan, const BatchOptions& options, const Monitor& monitor,
                       const std::function<void(const Task&, const TaskResult&)>& finished);

/// Writes the reports that the options ask for. Throws SystemError, also if the batch stopped at a full disk.
void write_batch_reports(const BatchOptions& options, const FinishedBatch& batch);

}  // namespace lambent
