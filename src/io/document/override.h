#pragma once

#include <optional>
#include <span>

#include "io/document/node.h"

namespace lambent {

/// The keys and indices of a path, as --set would take them.
std::vector<std::string> split_path(const std::string& path);

/// The last node that is written along a path that has been split. `steps` are left holding the rest of the way.
const Node& follow(const Node& node, std::span<const std::string>& steps);

/// The node at such a path, or null if it is not written.
inline const Node* find_node(const Node& root, std::span<const std::string> steps) {
  const Node& last = follow(root, steps);
  return steps.empty() ? &last : nullptr;
}

/// A key, a name or an index on the way to a value.
struct Step {
  std::string key;
  Spot spot;
  std::optional<std::size_t> index;  ///< if the key is digits, not in quotes
};

/// A new value for a path. A value of null removes the key.
struct Override {
  /// From PATH=VALUE. Messages call it `origin`, and a file that it names is relative to `folder`. Throws InputError.
  Override(std::string text, std::string origin = "--set", Path folder = {});

  /// For a value that a program hands over. Throws InputError.
  Override(std::string path_text, Node new_value);

  [[nodiscard]] const Source& source() const { return *path.front().spot.source; }
  [[nodiscard]] bool is_handed_over() const { return value.spot.source != path.front().spot.source; }

  std::string assignment;  ///< as reports show it; only the PATH if the value was handed over
  std::vector<Step> path;
  Node value;
};

/// Whether the new value makes sense is left to whoever reads the document.
void apply_override(Node& root, const Override& change);

}  // namespace lambent
