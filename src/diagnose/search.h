#pragma once

#include "diagnose/choices.h"

namespace lambent {

struct SearchResult {
  std::vector<Choices> matching;  ///< the smallest sets that reproduce the image, the best first
  Choices closest;                ///< if there is none: the set that leaves the fewest wrong pixels
  std::size_t closest_over = 0;
};

/// Tries mistakes on a sample of the pixels, and the best of them on all: each alone, then wrong values, and then
/// mixtures. If none is enough alone, `goes_on` is given the one that comes nearest, if any, and may end the search.
SearchResult search_mistakes(const Evidence& evidence, std::span<const Mistake> mistakes, const Progress& progress,
                             const std::function<bool(const Choices& nearest)>& goes_on);

}  // namespace lambent
