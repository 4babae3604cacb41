#include "bench/measure.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <vector>

#include "core/error.h"
#include "core/stopwatch.h"

namespace lambent {

double seconds_of(const std::function<void()>& work) {
  const Stopwatch watch;
  work();
  return watch.seconds();
}

Cost cost_of(const Job& job) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw SystemError{"cannot make a pipe"};
  double seconds = 0;
  const pid_t child = fork();
  if (child == 0) {
    try {
      seconds = job();
    } catch (const std::exception& error) {
      std::cerr << error.what() << '\n';
      _exit(1);
    }
    _exit(write(ends[1], &seconds, sizeof seconds) > 0 ? 0 : 1);
  }
  close(ends[1]);
  const bool answered = read(ends[0], &seconds, sizeof seconds) > 0;
  close(ends[0]);
  rusage usage{};
  if (wait4(child, nullptr, 0, &usage) != child || !answered) throw SystemError{"a benchmark failed"};
  const auto seconds_in = [](const timeval& time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return {seconds, static_cast<double>(usage.ru_maxrss) / 1024,
          seconds_in(usage.ru_utime) + seconds_in(usage.ru_stime)};
}

void compare(std::string_view title, const Job& first, const Job& second, std::size_t round_count) {
  if (is_tiny) round_count = 1;
  std::vector<std::array<Cost, 2>> rounds(round_count);
  for (auto& round : rounds) round = {cost_of(first), cost_of(second)};
  std::ranges::sort(rounds, {}, [](const std::array<Cost, 2>& round) { return round[0].seconds / round[1].seconds; });
  const auto& [a, b] = rounds[round_count / 2];
  std::cout << fmt::format(
                   "{:<54} time {:5.2f}x ({:.3f} s / {:.3f} s)  memory {:5.2f}x ({:.0f} MB / {:.0f} MB)  CPU {:5.2f}x",
                   title, a.seconds / b.seconds, a.seconds, b.seconds, a.megabytes / b.megabytes, a.megabytes,
                   b.megabytes, a.cpu_seconds / b.cpu_seconds)
            << std::endl;
}

}  // namespace lambent
