#pragma once

#include "io/document/node.h"

namespace lambent {

/// The JSON value, with comments, that fills `source` from `offset` to its end. Throws InputError.
Node parse_json(const std::shared_ptr<const Source>& source, std::size_t offset = 0);

/// As above, for text that came from `file`.
Node parse_json_text(const Path& file, std::string text);

Node read_json_file(const Path& file);

/// The node on one line, without comments. It is the same for all ways to write one value.
std::string plain_text(const Node& node);

/// `text` as a JSON string. A byte that is not UTF-8 becomes the replacement character.
std::string quote_json(std::string_view text);

}  // namespace lambent
