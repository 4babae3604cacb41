#pragma once

#include "batch/records.h"
#include "io/child.h"

namespace lambent {

// Tasks run in a second process, so that one which crashes, hangs or runs out of memory ends no more than that.

/// The program's only argument when it is to be a worker.
inline constexpr std::string_view worker_argument = "--batch-worker";

/// What a worker does with a task. A dry run tells whether it is up to date, and a survey which paths it reads.
/// A trial only fails if its scene or options are wrong.
enum class Errand : std::uint8_t { render, dry_run, survey, trial };

struct WorkerSettings {
  Records records;
  std::size_t threads;
  std::size_t cache_bytes;
  Errand errand;
  Path program;  ///< the lambent that is started as the worker
};

/// How many tasks a worker takes at once: one more than it has threads, so that loading and writing overlap rendering.
inline std::size_t lane_count_for(std::size_t threads) {
  return threads == 1 ? 1 : std::min<std::size_t>(threads + 1, 16);
}

enum class Trouble : std::uint8_t { none, out_of_memory, disk_full };

struct Answer {
  std::size_t number;  ///< as the task was given
  TaskResult result;
  Trouble trouble;
};

/// A worker process, as the batch sees it. It ends with this object.
class Worker {
 public:
  explicit Worker(WorkerSettings settings);

  /// `reason` is as for a `TaskRunner`.
  void give(std::size_t number, const Task& task, const std::string& reason) const;

  /// Whether it answers or dies within that time.
  [[nodiscard]] bool await(double seconds) const { return await_message(process_.socket(), seconds); }

  /// Empty if it has died.
  [[nodiscard]] std::optional<Answer> take() const;

  /// Of one that has died, how.
  TaskResult cause_of_death();

 private:
  Child process_;
};

/// Does the errand for a task, which is up to date only if `reason` is empty and its record shows it to be. Throws what
/// loading and writing throw. Several threads may call it at once.
using TaskRunner = std::function<TaskResult(const Task& task, const std::string& reason)>;

/// Its tasks share their assets.
TaskRunner task_runner(const WorkerSettings& settings);

/// The other side: answers what comes on standard input, and ends the process when that closes or the batch dies.
[[noreturn]] void work_for_batch();

}  // namespace lambent
