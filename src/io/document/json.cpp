#include "io/document/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "core/limits.h"
#include "io/document/json_out.h"

namespace lambent {
namespace {

using Parser = nlohmann::json;

/// Just past the token that begins at `start`.
std::size_t token_end(std::string_view text, std::size_t start) {
  std::size_t end = start + 1;
  if (text[start] == '"') {
    while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2U : 1U;
    return std::min(end + 1, text.size());
  }
  if (std::string_view{"{}[]"}.find(text[start]) != std::string_view::npos) return end;
  const auto continues = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '+' || c == '-'; };
  while (end < text.size() && continues(static_cast<unsigned char>(text[end]))) ++end;
  return end;
}

/// Counts the values without building them, since each takes some sixty times the memory of its text.
void refuse_too_many_values(const std::shared_ptr<const Source>& source, std::size_t offset) {
  const std::string_view text = source->text;
  if (text.size() <= 2 * limits::document_values) return;  // each but the first needs a comma, or two brackets
  std::size_t count = 0;
  for (std::size_t at = skip_separators(text, offset), end = 0; at < text.size(); at = skip_separators(text, end)) {
    end = token_end(text, at);
    const std::size_t next = text.find_first_not_of(" \t\r\n", end);
    const bool is_key = next < text.size() && text[next] == ':';
    if (is_key || text[at] == ']' || text[at] == '}' || ++count <= limits::document_values) continue;
    throw InputError{Diagnostic{.place = place_of({source, at}),
                                .message = fmt::format("more than the limit of {} values", limits::document_values),
                                .fix = "keep large meshes in PLY or OBJ files"}};
  }
}

/// Builds nodes from the parser's events. The parser does not say where a token lies, so `cursor_` follows it.
class NodeBuilder {
 public:
  NodeBuilder(std::shared_ptr<const Source> source, std::size_t offset)
      : source_{std::move(source)}, text_{source_->text}, start_{offset}, cursor_{offset} {}

  Node take_root() { return std::move(root_); }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Parser::number_integer_t value) { return add(static_cast<double>(value)); }
  bool number_unsigned(Parser::number_unsigned_t value) { return add(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(std::move(value)); }
  static bool binary(Parser::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(Members{}); }
  bool start_array(std::size_t /*size*/) { return open(List{}); }

  bool key(std::string& key) {
    const Spot spot = next_token();
    std::get<Members>(open_.back()->value).push_back({std::move(key), spot, {nullptr, spot}});
    return true;
  }

  bool end_array() {
    next_token();
    open_.back()->end = cursor_;
    open_.pop_back();
    return true;
  }

  bool end_object() {
    settle_duplicates(std::get<Members>(open_.back()->value));
    return end_array();
  }

  [[noreturn]] bool parse_error(std::size_t position, const std::string& /*token*/, const Parser::exception& error) {
    const std::size_t token = skip_separators(text_, cursor_);
    const SyntaxFault fault = explain_syntax(text_, cursor_, token, start_ + position - 1, error.what());
    fail({source_, fault.offset}, open_.empty() ? root_ : *open_.back(), fault.message, fault.fix);
  }

 private:
  [[noreturn]] void fail(const Spot& spot, const Node& node, std::string message, std::string fix = {}) const {
    throw InputError{Diagnostic{place_of(spot), path_to(root_, node), std::move(message), std::move(fix)}};
  }

  /// Steps over the token that the parser has just accepted, and returns its start.
  Spot next_token() {
    const std::size_t start = skip_separators(text_, cursor_);
    cursor_ = token_end(text_, start);
    return {source_, start};
  }

  Node& place(decltype(Node::value) value) {
    Node node{std::move(value), next_token(), cursor_};
    if (open_.empty()) return root_ = std::move(node);
    if (auto* list = std::get_if<List>(&open_.back()->value)) return list->emplace_back(std::move(node));
    return std::get<Members>(open_.back()->value).back().node = std::move(node);
  }

  bool add(decltype(Node::value) value) {
    place(std::move(value));
    return true;
  }

  bool open(decltype(Node::value) value) {
    open_.push_back(&place(std::move(value)));
    if (open_.size() > limits::nesting) {
      fail(open_.back()->spot, root_, fmt::format("nested deeper than the limit of {}", limits::nesting));
    }
    return true;
  }

  void settle_duplicates(Members& members) const {
    auto sorted = list_of(members, [](const Member& member) { return &member; });
    std::ranges::stable_sort(sorted, {}, &Member::key);
    const auto first = std::ranges::adjacent_find(sorted, {}, &Member::key);
    if (first == sorted.end()) return;
    if (!source_->later_key_counts)
      fail(first[1]->spot, first[1]->node, "duplicate key",
           fmt::format("it is also on line {}; keep one of them", place_of(first[0]->spot).line));
    std::map<std::string, std::size_t> last;
    for (const Member& member : members) last[member.key] = member.spot.offset;
    std::erase_if(members, [&](const Member& member) { return member.spot.offset != last[member.key]; });
  }

  std::shared_ptr<const Source> source_;
  std::string_view text_;
  std::size_t start_;
  std::size_t cursor_;  ///< just past the last token
  Node root_;
  std::vector<Node*> open_;
};

}  // namespace

Node parse_json(const std::shared_ptr<const Source>& source, std::size_t offset) {
  const std::string_view text = std::string_view{source->text}.substr(offset);
  require_text(source->name, source->text, offset);  // the parser would stop at a zero byte
  refuse_too_many_values(source, offset);
  NodeBuilder builder{source, offset};
  Parser::sax_parse(text.begin(), text.end(), &builder, Parser::input_format_t::json, true, true);
  return builder.take_root();
}

Node parse_json_text(const Path& file, std::string text, bool later_key_counts) {
  text.erase(0, byte_order_mark_size(text));
  return parse_json(std::make_shared<const Source>(
      Source{file.string(), file.parent_path(), std::move(text), false, later_key_counts}));
}

Node read_json_file(const Path& file) { return parse_json_text(file, read_file(file, limits::document_bytes)); }

std::string plain_text(const Node& node) {
  const auto member_text = [](const Member& member) { return quote_json(member.key) + ':' + plain_text(member.node); };
  if (const auto* members = std::get_if<Members>(&node.value))
    return fmt::format("{{{}}}", fmt::join(list_of(*members, member_text), ","));
  if (const auto* list = std::get_if<List>(&node.value))
    return fmt::format("[{}]", fmt::join(list_of(*list, plain_text), ","));
  if (const auto* edit = std::get_if<ComponentEdit>(&node.value))
    return fmt::format(R"({{"component {}":{}}})", edit->index, plain_text({edit->values}));
  if (const auto* array = std::get_if<SharedArray>(&node.value)) return plain_text(as_lists(**array, node.spot));
  if (const auto* text = std::get_if<std::string>(&node.value)) return quote_json(*text);
  if (const auto* number = std::get_if<double>(&node.value)) return fmt::format("{}", *number);
  const auto* flag = std::get_if<bool>(&node.value);
  return flag != nullptr ? fmt::format("{}", *flag) : "null";
}

std::string value_text(const Json& value) {
  if (value.is_number()) return fmt::format("{}", value.get<double>());
  if (!value.is_structured()) return value.is_string() ? quote_json(value.get<std::string>()) : value.dump();
  std::vector<std::string> parts;
  for (const auto& item : value.items())
    parts.push_back((value.is_object() ? quote_json(item.key()) + ": " : "") + value_text(item.value()));
  return value.is_object() ? fmt::format("{{{}}}", fmt::join(parts, ", "))
                           : fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string quote_json(std::string_view text) {
  return Parser(text).dump(-1, ' ', false, Parser::error_handler_t::replace);
}

}  // namespace lambent
