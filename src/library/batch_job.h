#pragma once

#include "batch/batch_report.h"
#include "library/monitor.h"

namespace lambent {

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

Options options_of(BatchOptions& options);

/// Throws InputError.
BatchPlan plan_jobs(Path jobs_file);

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

/// Runs the batch, or submits or spells it out if the options say so. `finished` is told of each task that runs here.
/// If the monitor stops it, it returns with the remaining tasks pending.
BatchOutcome run_batch(const BatchPlan& plan, const BatchOptions& options, const Monitor& monitor,
                       const std::function<void(const Task&, const TaskResult&)>& finished);

/// Writes the reports that the options ask for. Throws SystemError, also if the batch stopped at a full disk.
void write_batch_reports(const BatchOptions& options, const FinishedBatch& batch);

}  // namespace lambent
