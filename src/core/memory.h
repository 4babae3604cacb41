#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace lambent {

/// For a large array that is yet to be filled, which otherwise spends most of its time on page faults.
inline void ask_for_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

/// As `reserve`, in huge pages.
template <typename Container>
void reserve_large(Container& container, std::size_t count) {
  container.reserve(count);
  ask_for_huge_pages(container.data(), count * sizeof(typename Container::value_type));
}

}  // namespace lambent
