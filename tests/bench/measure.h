#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>

namespace lambent {

/// Set by --tiny, which only shows that each benchmark still runs.
inline bool is_tiny = false;

/// A count of triangles, instances, frames or tasks.
inline int sized(int count) { return is_tiny ? std::max(count / 1000, 2) : count; }

/// An image's width or height.
inline int side(int pixels) { return is_tiny ? pixels / 20 : pixels; }

inline std::string size_text(int width, int height) {
  return std::to_string(side(width)) + 'x' + std::to_string(side(height));
}

struct Cost {
  double seconds;
  double megabytes;    ///< at the peak, of the largest process
  double cpu_seconds;  ///< of the whole job, with all its threads and processes
};

/// Returns the seconds of the part that counts.
using Job = std::function<double()>;

double seconds_of(const std::function<void()>& work);

/// Runs a job in a process of its own, so that its memory is its own and it finds nothing warm.
Cost cost_of(const Job& job);

/// Prints the ratios of two jobs' costs: the median of some rounds, in each of which they run in turn.
void compare(std::string_view title, const Job& first, const Job& second, std::size_t round_count = 9);

}  // namespace lambent
