#pragma once

#include <functional>
#include <string_view>
#include <vector>

// Lists that are made from others, in order. A function that these take may also be a pointer to a member.
namespace lambent {

using Words = std::vector<std::string_view>;

/// What `convert` makes of each item.
template <typename Items, typename Convert>
auto list_of(const Items& items, const Convert& convert) {
  std::vector<std::decay_t<decltype(std::invoke(convert, *items.begin()))>> list;
  list.reserve(items.size());
  for (const auto& item : items) list.push_back(std::invoke(convert, item));
  return list;
}

/// What `value_at` gives for each index below `count`.
auto tabulated(std::size_t count, const auto& value_at) {
  std::vector<decltype(value_at(count))> list;
  list.reserve(count);
  for (std::size_t i = 0; i < count; ++i) list.push_back(value_at(i));
  return list;
}

/// Those below `count`.
std::vector<std::size_t> indices_where(std::size_t count, const auto& holds) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < count; ++i) {
    if (holds(i)) indices.push_back(i);
  }
  return indices;
}

/// Views of each item's `name`, or of a map's keys.
Words names_of(const auto& items) {
  return list_of(items, [](const auto& item) -> std::string_view {
    if constexpr (requires { item.name; })
      return item.name;
    else
      return item.first;
  });
}

}  // namespace lambent
