#pragma once

#include "batch/batch_report.h"
#include "core/monitor.h"

namespace lambent {

Options options_of(BatchOptions& options);

/// Throws InputError.
BatchPlan plan_jobs(Path jobs_file);

/// Runs the batch, or submits or spells it out if the options say so. `finished` is told of each task that runs here.
/// If the monitor stops it, it returns with the remaining tasks pending.
BatchOutcome run_batch(const BatchPlan& plan, const BatchOptions& options, const Monitor& monitor,
                       const std::function<void(const Task&, const TaskResult&)>& finished);

/// Writes the reports that the options ask for. Throws SystemError, also if the batch stopped at a full disk.
void write_batch_reports(const BatchOptions& options, const FinishedBatch& batch);

}  // namespace lambent
