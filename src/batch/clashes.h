#pragma once

#include "batch/records.h"

namespace lambent {

/// Loads the tasks' scenes, and returns the paths that they read or look for.
using Survey = std::function<std::set<std::string>(const Tasks&)>;

/// A failure for each of the `pending` ones of `own` that would write where a task of the `whole` batch reads. Other
/// tasks' scenes are loaded only if a file is at stake and no record tells what they read.
std::map<std::size_t, TaskResult> find_clashes(const Tasks& whole, const Tasks& own,
                                               std::span<const std::size_t> pending, const Records& records,
                                               const Survey& survey);

}  // namespace lambent
