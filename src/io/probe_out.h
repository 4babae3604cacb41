#pragma once

#include "io/document/json_out.h"
#include "render/probe.h"

namespace lambent {

/// docs/rasterizers.md lists the fields.
Json probe_json(const Scene& scene, const Pixel& pixel, const Probe& probe);

/// Lines for a reader: one for each sample, and all of the one at `detailed`.
std::string probe_text(const Scene& scene, const Pixel& pixel, const Probe& probe, std::size_t detailed);

}  // namespace lambent
