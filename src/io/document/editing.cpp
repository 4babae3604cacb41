#include "io/document/editing.h"

#include <fmt/format.h>
#include <algorithm>
#include "io/document/json.h"
#include "io/document/override.h"

namespace lambent {
namespace {

/// The bytes that a node was parsed from.
std::string_view text_of(const Node& node) {
  return std::string_view{node.spot.source->text}.substr(node.spot.offset, node.end - node.spot.offset);
}

void require_plain(const Node& node) {
  const auto* text = std::get_if<std::string>(&node.value);
  if (text != nullptr && text->starts_with('='))
    throw InputError{fmt::format("it is the expression {}, which stays", text_of(node))};
  if (std::holds_alternative<Members>(node.value)) throw InputError{"it has keys, which stay"};
  if (const auto* list = std::get_if<List>(&node.value)) std::ranges::for_each(*list, require_plain);
}

std::string members_text(const Json& members, std::string_view separator) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : members.items()) {
    parts.push_back(quote_json(key) + ": " +
                    (value.is_object() ? '{' + members_text(value, ", ") + '}' : value.get<std::string>()));
  }
  return fmt::format("{}", fmt::join(parts, separator));
}

}  // namespace

JsonEditor::JsonEditor(const Path& file, const std::string& text)
    : byte_order_mark_{text.substr(0, byte_order_mark_size(text))},
      root_{std::make_shared<const Node>(parse_json_text(file, text))} {}

void JsonEditor::set(std::span<const std::string> steps, const std::string& key, const Json& value, const Json& before,
                     bool may_be_grey) {
  const Node& object = follow(*root_, steps);
  const Node* old = steps.empty() ? find_member(object, key) : nullptr;
  const List* elements = steps.empty() ? member_if<List>(object, key) : nullptr;
  const bool is_triple = value.is_array() && value.size() == 3;
  const bool is_grey = may_be_grey && is_triple && elements == nullptr && value[0] == value[1] && value[0] == value[2];
  const Json& written = is_grey ? value[0] : value;
  if (old == nullptr) {
    if (!std::holds_alternative<Members>(object.value) && !std::holds_alternative<std::string>(object.value))
      throw InputError{"the file has no place for it"};
    Json* place = &additions_[&object];
    for (const std::string& step : steps) place = &(*place)[step];
    (*place)[key] = value_text(written);
    return;
  }
  std::vector<Splice> splices;
  const auto replace = [&](const Node& node, const Json& by) {
    require_plain(node);
    splices.push_back({node.spot.offset, node.end, value_text(by)});
  };
  if (!value.is_array() || elements == nullptr || elements->size() != value.size()) {
    replace(*old, written);
  } else {
    for (std::size_t i = 0; i < value.size(); ++i) {
      const double* number = std::get_if<double>(&(*elements)[i].value);
      const bool is_same =
          number != nullptr ? value[i] == *number : before.size() == value.size() && value[i] == before[i];
      if (!is_same) replace((*elements)[i], value[i]);
    }
  }
  replacements_.insert(replacements_.end(), splices.begin(), splices.end());
}

/// They go at the end, laid out like the member before them.
std::vector<JsonEditor::Splice> JsonEditor::splices_to_add(const Node& object, const Json& members) {
  const std::size_t start = object.spot.offset;
  const std::string in_a_line = members_text(members, ", ");
  const auto* old = std::get_if<Members>(&object.value);
  if (old == nullptr) return {{start, object.end, fmt::format(R"({{"base": {}, {}}})", text_of(object), in_a_line)}};
  if (old->empty()) return {{start + 1, start + 1, in_a_line}};
  const std::string_view source = object.spot.source->text;
  const std::size_t last_key = old->back().spot.offset;
  const std::size_t last_end = old->back().node.end;
  const std::size_t before = source.find_last_not_of(" \t", last_key - 1);
  if (source[before] != '\n') return {{last_end, last_end, ", " + in_a_line}};
  // The members have a line each. A comment after the last one stays on its line.
  const std::size_t line_break = source[before - 1] == '\r' ? before - 1 : before;
  const std::size_t next = source.find_first_not_of(" \t", last_end);
  const std::size_t place = source.substr(next).starts_with("//") ? source.find_first_of("\r\n", next) : last_end;
  const std::string new_line{source.substr(line_break, last_key - line_break)};
  return {{last_end, last_end, ","}, {place, place, new_line + members_text(members, ',' + new_line)}};
}

std::string JsonEditor::text() const {
  std::vector<Splice> splices = replacements_;
  for (const auto& [object, members] : additions_)
    std::ranges::copy(splices_to_add(*object, members), std::back_inserter(splices));
  std::ranges::stable_sort(splices, {}, &Splice::start);
  const std::string& source = root_->spot.source->text;
  std::string text = byte_order_mark_;
  std::size_t copied = 0;
  for (const Splice& splice : splices) {
    text.append(source, copied, splice.start - copied).append(splice.bytes);
    copied = splice.end;
  }
  return text + source.substr(copied);
}

}  // namespace lambent
