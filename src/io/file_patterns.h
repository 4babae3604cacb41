#pragma once

#include <map>

#include "io/files.h"

namespace lambent {

// A pattern is a path with *, ?, [...], and ** for any depth of folders. It matches in any letter case, and passes
// over hidden names.

bool is_pattern(const Path& path);

struct Matches {
  Path root;                       ///< the pattern's fixed part
  std::vector<std::string> files;  ///< below the root, sorted folder by folder
  std::map<Path, Stamp> folders;   ///< those that were searched
};

/// A leading folder that exists stands for itself, whatever is in its name. Throws InputError.
Matches match_files(const Path& pattern);

/// Whether the pattern would find a file of that name, if there were one.
bool would_match(const Path& pattern, const Path& file);

/// By its extension.
bool is_picture_file(const Path& file);

}  // namespace lambent
