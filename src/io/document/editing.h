#pragma once

#include <map>
#include <span>
#include <string>

#include "io/document/json_out.h"
#include "io/document/node.h"

namespace lambent {

/// Collects changes to the text of a JSON file, which leave its other bytes as they are.
class JsonEditor {
 public:
  JsonEditor(const Path& file, const std::string& text);

  /// The text as it was before any change.
  [[nodiscard]] const Node& root() const { return *root_; }

  /// Gives a key of the object at `steps` a new value, once. Objects on the way are made if they are missing, and a
  /// path there becomes their "base". Three equal numbers are written as one if `may_be_grey`, unless the file has a
  /// list there. Of a list, only the elements that differ are replaced; `before` gives the values of those that are
  /// expressions. Throws InputError, and changes nothing, where that would lose an expression or keys.
  void set(std::span<const std::string> steps, const std::string& key, const Json& value, const Json& before,
           bool may_be_grey);

  [[nodiscard]] std::string text() const;

 private:
  /// Bytes that take the place of those from `start` to `end`.
  struct Splice {
    std::size_t start;
    std::size_t end;
    std::string bytes;
  };

  static std::vector<Splice> splices_to_add(const Node& object, const Json& members);

  std::string byte_order_mark_;
  std::shared_ptr<const Node> root_;
  std::vector<Splice> replacements_;
  std::map<const Node*, Json> additions_;  ///< the new members of each object, with their values as texts
};

}  // namespace lambent
