#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "core/error.h"
#include "image/array.h"
#include "io/files.h"

namespace lambent {

/// Text that values were read from: a file, or an argument of the command line.
struct Source {
  std::string name;
  Path folder;  ///< what its paths are relative to
  std::string text;
  bool is_override = false;
  bool later_key_counts = false;  ///< a key that is given twice is no fault, and its last value counts
};

/// A byte of a source.
struct Spot {
  std::shared_ptr<const Source> source;
  std::size_t offset = std::string::npos;  ///< none for a value that a program handed over
};

inline Place place_of(const Spot& spot) {
  if (spot.offset == std::string::npos) return {spot.source->name};
  return place_in(spot.source->name, spot.source->text, spot.offset);
}

struct Node;
struct Member;
using List = std::vector<Node>;
using Members = std::vector<Member>;  ///< in the order written, each key once

/// One component changed in a vector or colour that is not written as a list: one left out, keyed, grey or in hex.
struct ComponentEdit {
  std::size_t index;
  List values;  ///< the component, then the whole as it was, unless that was left out
};

/// Stands for a long list of numbers, or of lists of them. Copies of a document share it.
using SharedArray = std::shared_ptr<const Array>;

/// A JSON value that knows where it was written.
struct Node {
  std::variant<std::nullptr_t, bool, double, std::string, List, Members, ComponentEdit, SharedArray> value;
  Spot spot;
  std::size_t end = 0;  ///< just past its last byte in the source
};

struct Member {
  std::string key;
  Spot spot;  ///< of the key
  Node node;
};

/// The array as nested lists, or as one number if it has no dimension.
Node as_lists(const Array& array, const Spot& spot);

/// Null if `node` is not an object or lacks the key.
const Node* find_member(const Node& node, std::string_view key);

/// The content of that member, or null if there is none or it is no `T`.
template <typename T>
const T* member_if(const Node& node, std::string_view key) {
  const Node* member = find_member(node, key);
  return member != nullptr ? std::get_if<T>(&member->value) : nullptr;
}

/// The step of a path that leads to `key`: `.gold`, or `["Armor.001"]` for a name that needs it.
std::string path_step(std::string_view key);

/// The step that leads to an element: its name if no other has it, else its index.
std::string element_step(const List& list, std::size_t index);

/// The path from `root` to `target` as --set would take it.
std::string path_to(const Node& root, const Node& target);

}  // namespace lambent
