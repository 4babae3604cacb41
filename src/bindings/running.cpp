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

Keywords read_keywords(const py::dict& arguments, const Options& own) {
  Keywords keywords{.progress = arguments.attr("get")("progress")};
  const Options options = own + options_of(keywords.scene) + Options{threads_option(keywords.threads)};
  Strings names{"progress"};
  for (const Option& option : options) names.push_back(lower_case(option.name));
  py::dict plain;
  for (const auto& [name, value] : arguments) {
    const auto key = name.cast<std::string>();
    if (std::ranges::count(names, key) == 0)
      throw py::type_error{
          fmt::format("unexpected keyword argument '{}'; {}", key, suggest(key, Words{names.begin(), names.end()}))};
    if (value.is_none()) continue;
    if (key == "set") keywords.scene.sets = overrides_of(value);
    if (key != "set" && key != "mask" && key != "views" && key != "progress") plain[name] = value;
  }
  const Node values = node_of(plain, "", program_spot("argument"));
  read_options(Value{values}, options);
  return keywords;
}

void run_job(const Keywords& keywords, const std::function<void(const Monitor&)>& job) {
  const int threads = keywords.threads.value_or(0);
  const py::object& progress = keywords.progress;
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

void run_job(OpenScene& scene, Keywords keywords, const std::function<void(const OpenScene&, const Monitor&)>& job) {
  const Keywords defaults = defaults_of(scene);
  if (!keywords.threads) keywords.threads = defaults.threads;
  if (keywords.progress.is_none()) keywords.progress = defaults.progress;
  run_job(keywords, [&](const Monitor& monitor) {
    use_live(scene, keywords.scene, [&](const OpenScene& open) { job(open, monitor); });
  });
}

}  // namespace lambent
