#pragma once

#include <string>
#include "io/document/node.h"

namespace lambent {

// Changes to the text of a JSON file that leave its other bytes as they are. Each node is one parsed from `text`, and
// is of no use after the change.

/// `text` with `written` in place of the node.
std::string with_replaced(std::string text, const Node& node, std::string_view written);

/// `text` with a further member at the end of an object, laid out like the one before it.
std::string with_member(std::string text, const Node& object, std::string_view key, std::string_view written);

/// `text` with a new value for a member of an object. If `written` is a list and so is the member, only the elements
/// that differ are replaced; `before` gives the values of those that are expressions. Throws InputError where that
/// would lose an expression or keys.
std::string with_value(std::string text, const Node& object, std::string_view key, const Node& written,
                       const Node* before = nullptr);

/// The bytes that a node was parsed from.
std::string_view text_of(const Node& node);

}  // namespace lambent
