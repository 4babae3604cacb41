#include "bindings/running.h"

#include <atomic>
#include <future>

#include "core/parallel.h"
#include "core/text.h"

namespace lambent {
namespace {

/// Whether the job ends within a moment. The GIL is not taken back in a destructor, because Python ends a daemon thread
/// by unwinding it from there.
bool wait_without_gil(const std::future<void>& job) {
  constexpr std::chrono::milliseconds between_looks{50};
  PyThreadState* state = PyEval_SaveThread();
  const bool is_done = job.wait_for(between_looks) == std::future_status::ready;
  PyEval_RestoreThread(state);
  return is_done;
}

}  // namespace

void run_job(const Keywords& keywords, const std::function<void(const Monitor&)>& job) {
  const int threads = keywords.integer("threads", 0, limits::threads).value_or(0);
  const py::object progress = keywords.object("progress");
  std::stop_source stop;
  std::atomic<double> share{0};
  std::vector<std::string> warnings;
  const Monitor monitor{[&](double done, std::string_view) { share = done; },
                        [&](const Diagnostic& warning) { warnings.push_back(describe(warning, "warning")); },
                        stop.get_token()};
  std::future<void> running = std::async(std::launch::async, [&] { with_threads(threads, [&] { job(monitor); }); });
  try {
    while (!wait_without_gil(running)) {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set{};
      if (!progress.is_none()) progress(share.load());
    }
  } catch (const py::error_already_set&) {
    stop.request_stop();
    while (!wait_without_gil(running)) continue;
    throw;
  }
  running.get();
  if (!progress.is_none()) progress(1.0);
  constexpr int callers_frame = 2;  // the first is a function of the package
  for (const std::string& warning : warnings)
    py::module_::import("warnings")
        .attr("warn")(python_text(trimmed(warning)), py::handle{PyExc_UserWarning}, callers_frame);
}

Keywords with_defaults(const Keywords& keywords, LiveScene& scene, std::initializer_list<const char*> keys) {
  const py::object defaults = py::cast(&scene).attr("defaults");
  const py::dict given;
  for (const char* key : keys)
    given[key] = keywords.object(key).is_none() ? defaults.attr("get")(key) : keywords.object(key);
  return {given, {}};
}

void run_job(LiveScene& scene, const Keywords& keywords,
             const std::function<void(const OpenScene&, const Monitor&)>& job) {
  run_job(with_defaults(keywords, scene, {"threads", "progress"}), [&](const Monitor& monitor) {
    scene.use(keywords.scene_options(), [&](const OpenScene& open) { job(open, monitor); });
  });
}

}  // namespace lambent
