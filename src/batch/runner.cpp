#include "batch/runner.h"

#include <fmt/core.h>

#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "core/parallel.h"
#include "core/stopwatch.h"
#include "io/writing.h"

namespace lambent {
namespace {

constexpr double seconds_between_stop_checks = 0.1;

/// What can be told without loading the scene. A pending task without a reason needs a look at its content.
TaskResult check_stamps(const Task& task, const RunSettings& settings) {
  if (settings.options.force) return {.reason = "forced"};
  if (stamp_of(task.output).empty()) return {.reason = "the output is missing"};
  const std::optional<Record> record = read_record(settings.worker.records, task.output);
  if (!record) return {.reason = "there is no record of the output"};
  if (!is_untouched(settings.worker.records, task, *record)) return {};
  return {.status = Status::skipped, .warnings = record->warnings, .camera = record->camera};
}

/// Keeps a worker busy. When one is lost with several tasks under way, any may be at fault, so each is tried again
/// alone.
class WorkerSupervisor {
 public:
  /// It takes on those tasks of the `result` that are pending and need a worker, and calls the hooks of groups.
  WorkerSupervisor(const Tasks& tasks, const RunSettings& settings, BatchResult& result)
      : tasks_{tasks}, settings_{settings}, result_{result} {
    const bool writes = settings.worker.errand == Errand::render;
    for (std::size_t i = 0; i < tasks.size() && writes && settings.groups.completed; ++i)
      ++left_in_group_[tasks.group_of(i)];
    for (std::size_t i = 0; i < tasks.size() && !settings.stop.stop_requested(); ++i) {
      const TaskResult& glance = result.tasks[i];
      if (glance.status == Status::pending && (writes || glance.reason.empty())) queue_.push_back(i);
      count_in_group(i);
    }
    total_ = queue_.size();
    if (writes && total_ > 0) Guard{}.given(record_file(settings.worker.records, tasks[0].output), "the record");
  }

  /// Returns whether a worker was ended in the middle of a task.
  bool run() {
    while (done_ < total_ && !result_.disk_full && !settings_.stop.stop_requested()) {
      hand_out();
      if (!worker_->await(std::min(seconds_left(), seconds_between_stop_checks))) {
        if (seconds_left() <= 0)
          lose_worker(
              failure(fmt::format("timed out after {} s", *settings_.options.task_timeout), "raise --task-timeout"));
      } else if (const std::optional<Answer> answer = worker_->take()) {
        take(*answer);
      } else {
        lose_worker(worker_->cause_of_death());
      }
    }
    worker_.reset();
    return has_lost_ || !running_.empty();
  }

 private:
  void count_in_group(std::size_t task) {
    if (!left_in_group_.empty() && left_an_image(result_.tasks[task]) && --left_in_group_[tasks_.group_of(task)] == 0)
      settings_.groups.completed(tasks_.group_of(task), settings_.worker.records);
  }

  void hand_out() {
    if (!worker_) worker_.emplace(settings_.worker);
    while (!queue_.empty() && running_.size() < (suspects_ > 0 ? 1 : lane_count_for(settings_.worker.threads))) {
      const std::size_t task = queue_.front();
      queue_.pop_front();
      running_[task] = {};
      if (!left_in_group_.empty() && opened_groups_.insert(tasks_.group_of(task)).second)
        settings_.groups.opened(tasks_.group_of(task), settings_.worker.records);
      worker_->give(task, tasks_[task], result_.tasks[task].reason);
      since_news_.lap();
    }
  }

  /// Tasks in one worker wait for each other, so the timeout counts from the last task given or finished. No task
  /// gets more than one timeout for each lane, though.
  [[nodiscard]] double seconds_left() const {
    const double timeout = settings_.options.task_timeout.value_or(infinity);
    double left = timeout - since_news_.seconds();
    for (const auto& [task, watch] : running_)
      left = std::min(left, timeout * static_cast<double>(lane_count_for(settings_.worker.threads)) - watch.seconds());
    return left;
  }

  void take(const Answer& answer) {
    since_news_.lap();
    if (answer.trouble == Trouble::out_of_memory) return lose_worker(answer.result);
    result_.disk_full = answer.trouble == Trouble::disk_full;
    has_worked_ = true;
    finish(answer.number, answer.result);
  }

  /// A task takes the blame only if it was the first and only one of a worker, or has run out of time alone.
  void lose_worker(TaskResult cause) {
    const bool is_proven = running_.size() == 1 && ((suspects_ > 0 && !has_worked_) || seconds_left() <= 0);
    worker_.reset();
    has_worked_ = false;
    has_lost_ = true;
    if (is_proven) {
      cause.seconds = running_.begin()->second.seconds();
      return finish(running_.begin()->first, cause);
    }
    suspects_ = std::max(suspects_, running_.size());
    for (; !running_.empty(); running_.erase(std::prev(running_.end()))) queue_.push_front(running_.rbegin()->first);
  }

  void finish(std::size_t task, const TaskResult& result) {
    running_.erase(task);
    suspects_ -= suspects_ > 0 ? 1 : 0;
    result_.tasks[task] = result;
    count_in_group(task);
    settings_.finished(task, result, ++done_, total_);
  }

  const Tasks& tasks_;
  const RunSettings& settings_;
  BatchResult& result_;
  std::unordered_map<std::size_t, std::size_t> left_in_group_;  ///< empty if no hooks are to be called
  std::unordered_set<std::size_t> opened_groups_;
  std::deque<std::size_t> queue_;
  std::size_t total_ = 0;
  std::size_t done_ = 0;
  std::size_t suspects_ = 0;  ///< so many tasks, from the one under way, run alone
  std::map<std::size_t, Stopwatch> running_;
  Stopwatch since_news_;
  std::optional<Worker> worker_;
  bool has_worked_ = false;  ///< the worker holds what earlier tasks left
  bool has_lost_ = false;
};

/// Lists each folder once.
void remove_drafts_of(const Tasks& tasks, const RunSettings& settings) {
  std::unordered_map<std::string, std::vector<Path>> drafts;
  const auto remove_drafts = [&](const Path& file) {
    const auto [folder, is_new] = drafts.try_emplace(file.parent_path());
    if (is_new) folder->second = drafts_in(file.parent_path());
    std::erase_if(folder->second, [&](const Path& draft) { return remove_draft_of(file, draft); });
  };
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const Task task = tasks[i];
    std::ranges::for_each(files_of(task), remove_drafts);
    remove_drafts(record_file(settings.worker.records, task.output));
  }
}

}  // namespace

std::optional<BatchResult> try_out(const Tasks& tasks, RunSettings settings) {
  std::stop_source enough;
  const std::stop_callback passed_on{settings.stop, [&] { enough.request_stop(); }};
  const Tasks firsts = first_of_each(tasks, tasks.group_of);
  std::map<std::size_t, TaskResult> failures;
  bool has_passed = false;
  settings.stop = enough.get_token();
  settings.worker.errand = Errand::trial;
  settings.finished = [&](std::size_t task, const TaskResult& one, std::size_t, std::size_t) {
    failures[firsts.group_of(task)] = one;
    has_passed = has_passed || one.status != Status::failed;
    if (has_passed) enough.request_stop();
  };
  BatchResult result{std::vector<TaskResult>(firsts.size())};
  WorkerSupervisor{firsts, settings, result}.run();
  if (has_passed) return std::nullopt;
  result.tasks.clear();
  for (std::size_t i = 0; i < tasks.size(); ++i) result.tasks.push_back(failures[tasks.group_of(i)]);
  return result;
}

Guard guard_of_inputs(const Tasks& tasks, RunSettings settings, std::set<std::string> inputs) {
  BatchResult result{std::vector<TaskResult>(tasks.size())};
  settings.worker.errand = Errand::survey;
  settings.finished = [&](std::size_t task, const TaskResult& one, std::size_t, std::size_t) {
    inputs.insert(one.inputs.begin(), one.inputs.end());
    result.tasks[task] = {};
  };
  WorkerSupervisor{tasks, settings, result}.run();
  Guard guard;
  for (const std::string& input : inputs) guard.protect(input);
  return guard;
}

BatchResult run_tasks(const Tasks& tasks, const Tasks& whole, const RunSettings& settings) {
  BatchResult result{std::vector<TaskResult>(tasks.size())};
  const bool writes = settings.worker.errand == Errand::render;
  if (writes) remove_drafts_of(tasks, settings);  // they may be what fills the disk
  parallel_for(tasks.size(), [&](std::size_t i) {
    if (!settings.stop.stop_requested()) result.tasks[i] = check_stamps(tasks[i], settings);
  });
  if (!settings.stop.stop_requested()) fail_clashes(tasks, whole, settings, result);
  if (WorkerSupervisor{tasks, settings, result}.run() && writes) remove_drafts_of(tasks, settings);
  return result;
}

}  // namespace lambent
