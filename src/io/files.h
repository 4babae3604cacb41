#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace lambent {

using Path = std::filesystem::path;

/// The path that a file means by `written`, in which a backslash counts as a slash.
Path path_from(const Path& folder, std::string_view written);

/// In lower case, with its dot.
std::string extension_of(const Path& file);

/// Throws InputError, naming a file with a similar name if there is one, unless `file` is an ordinary file.
void require_file(const Path& file);

/// Throws InputError if the file cannot be read or has more than `most_bytes`.
std::string read_file(const Path& file, std::size_t most_bytes);

/// Changes whenever a file is written or replaced, or comes or goes. It is empty for one that is missing.
using Stamp = std::string;

Stamp stamp_of(const Path& file);

/// The same for all spellings of one path.
std::string file_key(const Path& file);

/// `file` as a file in `folder` names it.
Path seen_from(const Path& folder, const Path& file);

/// 3 if `text` starts with the UTF-8 byte order mark that some editors write, else 0.
inline std::size_t byte_order_mark_size(std::string_view text) { return text.starts_with("\xEF\xBB\xBF") ? 3 : 0; }

/// Throws InputError if `text`, the content of `file`, holds a zero byte from `offset` on.
void require_text(const std::string& file, std::string_view text, std::size_t offset = 0);

/// That of the last call of the system.
std::error_code last_error();

}  // namespace lambent
