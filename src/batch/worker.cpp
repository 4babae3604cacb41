#include "batch/worker.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>

#include "core/parallel.h"
#include "core/stopwatch.h"

namespace lambent {
namespace {

/// What a worker is told first.
Options members_of(WorkerSettings& settings) {
  auto& [folder, jobs_folder, current_folder, renderer] = settings.records;
  return {{"folder", folder},         {"jobs_folder", jobs_folder},  {"current_folder", current_folder},
          {"renderer", renderer},     {"threads", settings.threads}, {"cache_bytes", settings.cache_bytes},
          {"errand", settings.errand}};
}

Json answer_to(const Json& request, const TaskRunner& run) {
  const Stopwatch watch;
  TaskResult result;
  Trouble trouble = Trouble::none;
  try {
    result = run(task_from(request["task"]), request["reason"]);
  } catch (const InputError& error) {
    result = {.status = Status::failed, .error = error.what()};
  } catch (const std::bad_alloc&) {
    result = failure("out of memory");
    trouble = Trouble::out_of_memory;
  } catch (const DiskFull& error) {
    result = failure(error.what());
    trouble = Trouble::disk_full;
  } catch (const std::exception& error) {
    result = failure(error.what());
  }
  result.seconds = watch.seconds();
  return {
      {"number", request["number"]}, {"result", result_json(result)}, {"inputs", result.inputs}, {"trouble", trouble}};
}

[[noreturn]] void serve_requests(const TaskRunner& run) {
  static std::mutex receiving;
  static std::mutex sending;
  for (;;) {
    std::unique_lock lock{receiving};
    const std::optional<Json> request = receive_message(STDIN_FILENO);
    if (!request) std::_Exit(0);
    lock.unlock();
    const Json answer = answer_to(*request, run);
    lock = std::unique_lock{sending};
    send_message(STDIN_FILENO, answer);
  }
}

}  // namespace

Worker::Worker(WorkerSettings settings) : process_{{settings.program.string(), std::string{worker_argument}}} {
  send_message(process_.socket(), options_json(members_of(settings)));
}

void Worker::give(std::size_t number, const Task& task, const std::string& reason) const {
  send_message(process_.socket(), {{"number", number}, {"task", task_json(task)}, {"reason", reason}});
}

std::optional<Answer> Worker::take() const {
  const std::optional<Json> message = receive_message(process_.socket());
  if (!message) return std::nullopt;
  Answer answer{message->at("number"), result_from(message->at("result")), message->at("trouble")};
  message->at("inputs").get_to(answer.result.inputs);
  return answer;
}

TaskResult Worker::cause_of_death() {
  const int code = process_.wait();
  if (code == -SIGKILL) return failure("the worker was killed, most likely for want of memory");
  if (code < 0) return failure(fmt::format("the worker crashed: {} (signal {})", strsignal(-code), -code));
  return failure(fmt::format("the worker ended with code {}", code));
}

void work_for_batch() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "lambent-worker");
  std::ofstream{"/proc/self/oom_score_adj"} << 1000;  // the kernel is to end this, not the batch
  dup2(STDERR_FILENO, STDOUT_FILENO);                 // what a library prints must not get into an answer
  const std::optional<Json> first = receive_message(STDIN_FILENO);
  if (!first) throw InputError{"only lambent batch starts a worker"};
  WorkerSettings settings{};
  take_json(*first, members_of(settings));

  with_process_threads(static_cast<int>(settings.threads), [&] {
    const TaskRunner run = task_runner(settings);
    for (std::size_t lane = 1; lane < lane_count_for(settings.threads); ++lane)
      std::thread{serve_requests, run}.detach();
    serve_requests(run);
  });
  std::_Exit(0);
}

}  // namespace lambent
