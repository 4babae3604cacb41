#include "io/document/node.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/text.h"

namespace lambent {
namespace {

std::optional<std::string> steps_to(const Node& node, const Node& target) {
  if (&node == &target) return "";
  if (const auto* members = std::get_if<Members>(&node.value)) {
    for (const Member& member : *members) {
      if (const auto rest = steps_to(member.node, target)) return path_step(member.key) + *rest;
    }
  } else if (const auto* list = std::get_if<List>(&node.value)) {
    for (std::size_t i = 0; i < list->size(); ++i) {
      if (const auto rest = steps_to((*list)[i], target)) return element_step(*list, i) + *rest;
    }
  } else if (const auto* edit = std::get_if<ComponentEdit>(&node.value)) {
    if (const auto rest = steps_to(edit->values.front(), target)) return fmt::format(".{}{}", edit->index, *rest);
    return steps_to(edit->values.back(), target);
  }
  return std::nullopt;
}

/// The part of the array that has the given `shape` and starts at `next`, which is moved past it.
Node take_lists(const Array& array, std::span<const std::size_t> shape, const Spot& spot, std::size_t& next) {
  if (shape.empty()) return {number_at(array, next++), spot};
  return {tabulated(shape[0], [&](std::size_t) { return take_lists(array, shape.subspan(1), spot, next); }), spot};
}

}  // namespace

Node as_lists(const Array& array, const Spot& spot) {
  std::size_t next = 0;
  return size_of(array) == 0 ? Node{List{}, spot} : take_lists(array, array.shape, spot, next);
}

const Node* find_member(const Node& node, std::string_view key) {
  const auto* members = std::get_if<Members>(&node.value);
  if (members == nullptr) return nullptr;
  const auto found = std::ranges::find(*members, key, &Member::key);
  return found == members->end() ? nullptr : &found->node;
}

std::string path_step(std::string_view key) {
  const bool plain = !key.empty() && key.find_first_of(".[]=\" ") == std::string_view::npos &&
                     !parse_number<std::size_t>(key).has_value();
  return plain ? fmt::format(".{}", key) : fmt::format("[\"{}\"]", key);
}

std::string element_step(const List& list, std::size_t index) {
  const auto name_of = [](const Node& element) {
    const auto* text = member_if<std::string>(element, "name");
    return text != nullptr ? std::string_view{*text} : std::string_view{};
  };
  const std::string_view name = name_of(list[index]);
  return !name.empty() && std::ranges::count(list, name, name_of) == 1 ? path_step(name) : fmt::format(".{}", index);
}

std::string path_to(const Node& root, const Node& target) {
  const std::string steps = steps_to(root, target).value_or("");
  return steps.starts_with('.') ? steps.substr(1) : steps;
}

}  // namespace lambent
