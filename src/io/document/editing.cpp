#include "io/document/editing.h"

#include <fmt/core.h>
#include <algorithm>
#include "io/document/json.h"

namespace lambent {
namespace {

void require_plain(const Node& node) {
  const auto* text = std::get_if<std::string>(&node.value);
  if (text != nullptr && text->starts_with('='))
    throw InputError{fmt::format("it is the expression {}, which stays", text_of(node))};
  if (std::holds_alternative<Members>(node.value)) throw InputError{"it has keys, which stay"};
  if (const auto* list = std::get_if<List>(&node.value)) std::ranges::for_each(*list, require_plain);
}

const List* list_of(const Node* node, std::size_t size) {
  const List* list = node != nullptr ? std::get_if<List>(&node->value) : nullptr;
  return list != nullptr && list->size() == size ? list : nullptr;
}

}  // namespace

std::string_view text_of(const Node& node) {
  return std::string_view{node.spot.source->text}.substr(node.spot.offset, node.end - node.spot.offset);
}

std::string with_replaced(std::string text, const Node& node, std::string_view written) {
  const std::size_t start = byte_order_mark_size(text) + node.spot.offset;
  return std::move(text.replace(start, text_of(node).size(), written));
}

std::string with_member(std::string text, const Node& object, std::string_view key, std::string_view written) {
  const std::string_view source = object.spot.source->text;
  const auto& members = std::get<Members>(object.value);
  const std::size_t mark = byte_order_mark_size(text);
  const std::string member = fmt::format("{}: {}", quote_json(key), written);
  if (members.empty()) return std::move(text.insert(mark + object.spot.offset + 1, member));
  const std::size_t last_key = members.back().spot.offset;
  const std::size_t last_end = members.back().node.end;
  const std::size_t before = source.find_last_not_of(" \t", last_key - 1);
  if (source[before] != '\n') return std::move(text.insert(mark + last_end, ", " + member));
  // The members have a line each. A comment after the last one stays on its line.
  const std::size_t line_break = source[before - 1] == '\r' ? before - 1 : before;
  const std::size_t next = source.find_first_not_of(" \t", last_end);
  const std::size_t place = source.substr(next).starts_with("//") ? source.find_first_of("\r\n", next) : last_end;
  text.insert(mark + place, std::string{source.substr(line_break, last_key - line_break)} + member);
  return std::move(text.insert(mark + last_end, ","));
}

std::string with_value(std::string text, const Node& object, std::string_view key, const Node& written,
                       const Node* before) {
  const Node* old = find_member(object, key);
  if (old == nullptr) return with_member(std::move(text), object, key, text_of(written));
  const List* elements = list_of(old, 3);
  const List* replacements = list_of(&written, 3);
  if (elements == nullptr || replacements == nullptr) {
    require_plain(*old);
    return with_replaced(std::move(text), *old, text_of(written));
  }
  const List* earlier = list_of(before, 3);
  for (const std::size_t i : {2U, 1U, 0U}) {
    const Node& present =
        std::holds_alternative<double>((*elements)[i].value) || earlier == nullptr ? (*elements)[i] : (*earlier)[i];
    const double* number = std::get_if<double>(&present.value);
    if (number != nullptr && *number == std::get<double>((*replacements)[i].value)) continue;
    require_plain((*elements)[i]);
    text = with_replaced(std::move(text), (*elements)[i], text_of((*replacements)[i]));
  }
  return text;
}

}  // namespace lambent
