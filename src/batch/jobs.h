#pragma once

#include "batch/task.h"

namespace lambent {

/// Its own, and those of a task's options.
Keys job_keys();

Json jobs_schema();

/// The tasks of a jobs file: for each job, each scene x frame x combination of `vary` x member of `variants`. Throws
/// InputError, also if two would write one file. What is wrong inside a scene is left for its tasks to find.
Tasks read_jobs(const Path& file);

}  // namespace lambent
