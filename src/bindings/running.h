#pragma once

#include "bindings/conversion.h"

namespace lambent {

/// The keyword arguments that every call takes.
struct Keywords {
  SceneOptions scene;
  std::optional<int> threads;
  py::object progress = py::none{};
};

/// Also fills in the call's `own` options, but for "mask" and "views", which may hold arrays. None stands for one left
/// out.
Keywords read_keywords(const py::dict& arguments, const Options& own = {});

/// Runs a job on a thread of its own, without the GIL, so it must touch no Python object. Meanwhile this thread calls
/// the `progress` argument and looks for Ctrl-C; if either raises, the job is stopped. Its warnings become Python's.
void run_job(const Keywords& keywords, const std::function<void(const Monitor&)>& job);

/// The keywords `threads` and `progress` that the scene was given.
inline Keywords defaults_of(OpenScene& scene) { return read_keywords(py::cast(&scene).attr("defaults")); }

/// As `run_job`, for a job on a scene under the keywords' options and the scene's defaults.
void run_job(OpenScene& scene, Keywords keywords, const std::function<void(const OpenScene&, const Monitor&)>& job);

}  // namespace lambent
