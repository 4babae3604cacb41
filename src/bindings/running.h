#pragma once

#include "bindings/conversion.h"

namespace lambent {

/// Runs a job on a thread of its own, without the GIL, so it must touch no Python object. Meanwhile this thread calls
/// the `progress` argument and looks for Ctrl-C; if either raises, the job is stopped. Its warnings become Python's.
void run_job(const Keywords& keywords, const std::function<void(const Monitor&)>& job);

/// Of the keywords `threads` and `progress`, those in `keys`: each as it is given, or else as the scene was given it.
Keywords with_defaults(const Keywords& keywords, LiveScene& scene, std::initializer_list<const char*> keys);

/// As `run_job`, for a job on a scene under the keywords' options.
void run_job(LiveScene& scene, const Keywords& keywords,
             const std::function<void(const OpenScene&, const Monitor&)>& job);

/// The dict of what --json prints.
inline py::object as_printed(const Json& json) { return py::module_::import("json").attr("loads")(to_text(json)); }

// Each adds the functions of its file to the module.
void bind_scene(py::module_& module);
void bind_matching(py::module_& module);
void bind_fit(py::module_& module);

}  // namespace lambent
