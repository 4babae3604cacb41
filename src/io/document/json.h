#pragma once

#include "io/document/node.h"

namespace lambent {

/// The JSON value, with comments, that fills `source` from `offset` to its end. Throws InputError.
Node parse_json(const std::shared_ptr<const Source>& source, std::size_t offset = 0);

/// As above, for text that came from `file`.
Node parse_json_text(const Path& file, std::string text, bool later_key_counts = false);

Node read_json_file(const Path& file);

/// The node on one line, without comments. It is the same for all ways to write one value.
std::string plain_text(const Node& node);

/// `text` as a JSON string. A byte that is not UTF-8 becomes the replacement character.
std::string quote_json(std::string_view text);

// For the parser.

struct SyntaxFault {
  std::size_t offset;
  std::string message;
  std::string fix;
};

/// The first offset from `offset` on that is not white space, a comment, a comma or a colon.
std::size_t skip_separators(std::string_view text, std::size_t offset);

/// Names the slip behind a JSON parser's complaint. The last good token ended at `last_end`, the next one starts at
/// `token`, and the parser gave up at `stop`.
SyntaxFault explain_syntax(std::string_view text, std::size_t last_end, std::size_t token, std::size_t stop,
                           std::string_view complaint);

}  // namespace lambent
