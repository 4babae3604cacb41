#pragma once

#include "batch/task.h"

namespace lambent {

/// Its own, and those of a task's options.
Keys job_keys();

Json jobs_schema();

/// The tasks of a jobs file: for each job, each scene x frame x combination of `vary` x member of `variants`. Throws
/// InputError, also if two would write one file. What is wrong inside a scene is left for its tasks to find.
Tasks read_jobs(const Path& file);

// A template is a scene into which a job or a data set puts each of its models in turn, as the object "model".

/// Throws InputError, also for a model or a material.
SceneDocument open_template(const Path& file);

/// Adds that object if the template lacks it, and gives it a size of 1 at the origin before its own transform.
std::vector<Override> add_model_slot(const SceneDocument& scene);

/// Names the object's file as seen from `folder`, so that the two can be moved together.
Override put_model(std::string_view file, const Path& folder = {});

}  // namespace lambent
