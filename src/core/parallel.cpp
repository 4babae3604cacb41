#include "core/parallel.h"

#include <pthread.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace lambent {
namespace {

std::mutex scheduler_turn;
tbb::task_scheduler_handle scheduler;

/// oneTBB would end its threads with the last thread that used them, and Python starts such a thread for each job.
void keep_threads() {
  const std::scoped_lock lock{scheduler_turn};
  if (!scheduler) scheduler = tbb::task_scheduler_handle{tbb::attach{}};
}

/// A forked child inherits none of oneTBB's threads, but would inherit the locks that they hold. So they are ended
/// before a fork, and parent and child each start new ones when they need them.
void end_threads() {
  keep_threads();
  const std::scoped_lock lock{scheduler_turn};
  tbb::finalize(scheduler, std::nothrow);
}

/// How many of `wanted` threads, the caller among them, the system has room for. oneTBB ends the process if one of its
/// own cannot start, so they are tried first. Each try takes twice what a stack and a heap of malloc's do, which leaves
/// half of the memory for the work.
int threads_with_room(int wanted) {
  constexpr std::size_t room = std::size_t{2} * (4 + 64) << 20U;
  static std::mutex turn;
  static int known = 1;  // so many have had room
  const std::scoped_lock lock{turn};
  if (wanted <= known) return wanted;
  static std::mutex held;
  std::unique_lock hold{held};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, room);
  std::vector<pthread_t> started;
  const auto wait = [](void*) -> void* {
    const std::scoped_lock released{held};
    return nullptr;
  };
  for (pthread_t one{}; known + std::ssize(started) < wanted && pthread_create(&one, &attributes, wait, nullptr) == 0;)
    started.push_back(one);
  hold.unlock();
  for (const pthread_t one : started) pthread_join(one, nullptr);
  pthread_attr_destroy(&attributes);
  known += static_cast<int>(started.size());
  return known;
}

}  // namespace

void with_threads(int threads, const std::function<void()>& work) {
  [[maybe_unused]] static const int registered = pthread_atfork(end_threads, nullptr, nullptr);
  keep_threads();
  const auto most = static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
  tbb::task_arena{threads_with_room(threads == 0 ? most : std::min(threads, most))}.execute(work);
}

void with_process_threads(int threads, const std::function<void()>& work) {
  threads = threads_with_room(threads == 0 ? tbb::info::default_concurrency() : threads);
  const tbb::global_control limit{tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(threads)};
  tbb::task_arena{threads}.execute(work);
}

std::size_t thread_count() { return static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()); }

void start_threads() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds{10};
  std::atomic<std::size_t> awaited{thread_count()};
  parallel_for(thread_count(), [&](std::size_t) {
    --awaited;
    while (awaited > 0 && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  });
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  std::vector<std::exception_ptr> failures(count);
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) {
    try {
      body(index);
    } catch (...) {
      failures[index] = std::current_exception();
    }
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void call_once_isolated(std::once_flag& flag, const std::function<void()>& work) {
  std::call_once(flag, [&] { tbb::this_task_arena::isolate(work); });
}

}  // namespace lambent
