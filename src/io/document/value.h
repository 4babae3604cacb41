#pragma once

#include <optional>

#include "io/document/node.h"
#include "scene/table.h"

namespace lambent {

class Scope;
struct Entry;

/// What a reader made of a value.
using Recorded = std::variant<bool, int, double, Vec2, Vec3, std::string_view>;

/// A cursor into a document: a node, or a key that was left out. Every failure is an InputError with the place and
/// the key's path. The document, the scope and the text of a key must outlive it.
class Value {
 public:
  /// Without a scope, numbers must be plain: neither expressions nor keyed.
  explicit Value(const Node& root, Scope* scope = nullptr) : root_{&root}, node_{&root}, scope_{scope} {}

  /// Whether it was written.
  explicit operator bool() const { return !missing_key_; }

  /// A member of an object. Those of an object that was left out are left out too.
  Value operator[](std::string_view key) const;

  /// The elements of a list; none for one that was left out.
  [[nodiscard]] std::vector<Value> elements() const;

  /// The members of an object whose keys are the user's names; none for one that was left out.
  [[nodiscard]] std::vector<Entry> entries() const;

  /// Fails if the object has any other key than these, `$schema` and `description`.
  void expect_keys(const Words& known) const;

  /// The content if it was written and is a `T`, else null.
  template <typename T>
  [[nodiscard]] const T* get_if() const {
    return missing_key_ ? nullptr : std::get_if<T>(&node_->value);
  }

  /// The content, which must be a `T`. `expected` describes it for the message: "a number".
  template <typename T>
  [[nodiscard]] const T& get(std::string_view expected) const {
    if (const T* content = get_if<T>()) return *content;
    fail_expecting(expected);
  }

  /// The cursor at a node below this one.
  [[nodiscard]] Value at(const Node& descendant) const;
  [[nodiscard]] Value without_scope() const;
  /// It must have been written.
  [[nodiscard]] const Node& node() const { return *node_; }
  [[nodiscard]] Scope* scope() const { return scope_; }
  [[nodiscard]] const Source& source() const { return *node_->spot.source; }

  /// Tells the scope what was read here or taken as the default, if it keeps a record.
  void record(const Recorded& content) const;

  [[nodiscard]] Diagnostic diagnostic(std::string message, std::string fix = {}) const;
  [[noreturn]] void fail(std::string message, std::string fix = {}) const;
  [[noreturn]] void fail_expecting(std::string_view expected) const;

  /// Runs `work`, and gives this place to an InputError of its that has none.
  template <typename Work>
  decltype(auto) blame(const Work& work) const {  // NOLINT(modernize-use-nodiscard): it may return nothing
    try {
      return work();
    } catch (const InputError& error) {
      if (!error.diagnostic().place.file.empty()) throw;
      fail(error.diagnostic().message, error.diagnostic().fix);
    }
  }

 private:
  const Node* root_;
  const Node* node_;  ///< for a key that was left out, the nearest object around it
  Scope* scope_;
  std::optional<std::string_view> missing_key_;
  std::string_view inner_key_;  ///< a key of the object that was left out
};

struct Entry {
  std::string_view name;
  Value value;
  bool added_by_override;  ///< the name is not in the file
};

inline const std::string& read_text(const Value& value) { return value.get<std::string>("text in quotes"); }
inline std::string read_text(const Value& value, const std::string& fallback) {
  return value ? read_text(value) : fallback;
}
inline bool read_flag(const Value& value, bool fallback) {
  const bool flag = value ? value.get<bool>("true or false") : fallback;
  value.record(flag);
  return flag;
}

/// A file, named relative to the one that holds `value`. A backslash counts as a slash, unless a file has just that
/// name.
Path read_path(const Value& value);

/// Whether JSON can hold it.
bool is_utf8(std::string_view text);

/// The index of the word, in any letter case.
std::size_t read_word_index(const Value& value, const Words& words);

/// One of a fixed set of words, given in the order of `Enum`.
template <typename Enum>
Enum read_word(const Value& value, const Words& words, std::optional<Enum> fallback = std::nullopt) {
  const Enum word = !value && fallback ? *fallback : static_cast<Enum>(read_word_index(value, words));
  value.record(words[static_cast<std::size_t>(word)]);
  return word;
}

}  // namespace lambent
