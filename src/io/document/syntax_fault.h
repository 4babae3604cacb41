#pragma once

#include <string>
#include <string_view>

namespace lambent {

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
