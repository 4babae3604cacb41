#pragma once

#include <cstddef>
#include <functional>
#include <mutex>

namespace lambent {

/// Runs `work` so that the parallel loops in it, Embree's too, use `threads` threads; 0 means one for each core.
/// It takes fewer if the system has no room for them.
/// Other threads of the process are not affected, and the process may fork once no such work is running.
void with_threads(int threads, const std::function<void()>& work);

/// As `with_threads`, for a program that owns its process: it may have more threads than there are cores, and loops
/// that other threads start keep to the number too.
void with_process_threads(int threads, const std::function<void()>& work);

/// How many threads a parallel loop started here may use.
std::size_t thread_count();

/// Has the threads of parallel loops started by the time it returns. None can start while a library is being loaded.
void start_threads();

/// Calls `body` for each index below `count`, on any thread. If some calls throw, the rest still run and the
/// exception of the lowest index is passed on, so that an error does not depend on timing.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

/// `std::call_once` for work with parallel loops. While it waits for them, its thread takes up no other work, which
/// might wait for the same flag.
void call_once_isolated(std::once_flag& flag, const std::function<void()>& work);

}  // namespace lambent
