#include "io/document/value.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "io/document/json.h"
#include "io/document/scope.h"

namespace lambent {
namespace {

bool is_remark(std::string_view key) { return key == "$schema" || key == "description"; }

std::string describe_content(const Node& node) {
  if (const auto* flag = std::get_if<bool>(&node.value)) return *flag ? "true" : "false";
  if (const auto* number = std::get_if<double>(&node.value)) return fmt::format("the number {}", *number);
  if (const auto* text = std::get_if<std::string>(&node.value)) return fmt::format("the text \"{:.60}\"", *text);
  if (const auto* list = std::get_if<List>(&node.value)) return fmt::format("a list of {}", list->size());
  if (const auto* array = std::get_if<SharedArray>(&node.value)) return "an array of the shape " + shape_text(**array);
  if (std::holds_alternative<ComponentEdit>(node.value)) return "an index into it";
  return std::holds_alternative<Members>(node.value) ? "an object" : "null";
}

}  // namespace

Value Value::operator[](std::string_view key) const {
  if (missing_key_) {
    Value inner = *this;
    inner.inner_key_ = key;
    return inner;
  }
  if (get_if<Members>() == nullptr) fail_expecting("an object in { }");
  if (const Node* member = find_member(*node_, key)) return at(*member);
  Value missing = *this;
  missing.missing_key_ = key;
  return missing;
}

std::vector<Value> Value::elements() const {
  if (missing_key_) return {};
  return list_of(get<List>("a list in [ ]"), [this](const Node& element) { return at(element); });
}

std::vector<Entry> Value::entries() const {
  std::vector<Entry> values;
  if (missing_key_) return values;
  for (const Member& member : get<Members>("an object in { }")) {
    if (!is_remark(member.key)) values.push_back({member.key, at(member.node), member.spot.source->is_override});
  }
  return values;
}

void Value::expect_keys(const Words& known) const {
  if (missing_key_) return;
  for (const Member& member : get<Members>("an object in { }")) {
    if (is_remark(member.key) || std::ranges::find(known, member.key) != known.end()) continue;
    Diagnostic unknown = at(member.node).diagnostic("unknown key", suggest(member.key, known));
    unknown.place = place_of(member.spot);
    throw InputError{std::move(unknown)};
  }
}

Value Value::at(const Node& descendant) const {
  Value value = *this;
  value.node_ = &descendant;
  return value;
}

Value Value::without_scope() const {
  Value value = *this;
  value.scope_ = nullptr;
  return value;
}

Diagnostic Value::diagnostic(std::string message, std::string fix) const {
  std::string key = path_to(*root_, *node_);
  if (missing_key_) key += key.empty() ? std::string{*missing_key_} : path_step(*missing_key_);
  return {place_of(node_->spot), std::move(key), std::move(message), std::move(fix)};
}

void Value::fail(std::string message, std::string fix) const {
  throw InputError{diagnostic(std::move(message), std::move(fix))};
}

void Value::fail_expecting(std::string_view expected) const {
  if (missing_key_) fail("this key is required", fmt::format("add \"{}\", with {}", *missing_key_, expected));
  fail(fmt::format("expected {}, found {}", expected, describe_content(*node_)));
}

void Value::record(const Recorded& content) const {
  if (scope_ == nullptr || scope_->records() == nullptr) return;
  std::vector keys{std::string{missing_key_.value_or("")}, std::string{inner_key_}};
  std::erase(keys, "");
  const auto as_json = [](const auto& value) -> Json {
    if constexpr (requires { value.x; })
      return json_of(value);
    else
      return value;
  };
  scope_->records()->insert({node_, {keys, std::visit(as_json, content)}});
}

Path read_path(const Value& value) {
  const auto& written = value.get<std::string>("the path of a file");
  if (written.empty() || written.find('\0') != std::string::npos) value.fail_expecting("the path of a file");
  const Path literal = value.source().folder / written;
  const Path slashed = path_from(value.source().folder, written);
  std::error_code ignored;
  return literal != slashed && std::filesystem::exists(literal, ignored) ? literal : slashed;
}

bool is_utf8(std::string_view text) {
  constexpr std::string_view replacement_character = "\xEF\xBF\xBD";
  return quote_json(text).find(replacement_character) == std::string::npos ||
         text.find(replacement_character) != std::string_view::npos;
}

std::size_t read_word_index(const Value& value, const Words& words) {
  const auto* word = value.get_if<std::string>();
  if (word == nullptr) value.fail_expecting("one of " + list_words(words, "or"));
  const auto found =
      std::ranges::find_if(words, [&](std::string_view known) { return equal_ignoring_case(known, *word); });
  if (found == words.end()) value.fail(fmt::format("unknown word \"{}\"", *word), suggest(*word, words));
  return static_cast<std::size_t>(found - words.begin());
}

}  // namespace lambent
