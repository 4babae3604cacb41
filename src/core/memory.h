#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace lambent {

/// As `reserve`, and asks for huge pages. Filling a large array otherwise spends most of its time on page faults.
template <typename Container>
void reserve_large(Container& container, std::size_t count) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  container.reserve(count);
  void* start = container.data();
  std::size_t bytes = count * sizeof(typename Container::value_type);
  if (std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

}  // namespace lambent
