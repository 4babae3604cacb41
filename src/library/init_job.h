#pragma once

#include <optional>

#include "core/monitor.h"
#include "io/files.h"

namespace lambent {

/// Writes a commented scene to start from, around a model or material file if there is one. If there is a `schema`,
/// the scene points editors at it. It overwrites nothing.
void write_starter(const Path& scene, const std::optional<Path>& model, const std::optional<Path>& schema,
                   const Monitor& monitor);

}  // namespace lambent
