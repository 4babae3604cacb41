#pragma once

#include "io/document/value.h"

namespace lambent {

struct Kind {
  std::string_view word;
  Keys keys;  ///< bound to defaults
};

/// A family of objects, such as lights, in which one key says which of the other keys apply.
struct Kinds {
  std::string_view key;
  std::vector<Kind> kinds;
  bool first_is_default = false;
};

/// The index of the object's kind. Fails for a key that is unknown or belongs to another kind.
std::size_t read_kind_index(const Value& object, const Kinds& family);

}  // namespace lambent
