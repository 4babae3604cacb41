#pragma once

#include <span>
#include <vector>

#include "io/files.h"

namespace lambent {

/// In plain strings, which take a fraction of the memory of paths.
struct SceneName {
  std::string file;
  std::string path;        ///< for {path}: below the pattern's fixed part, without the extension
  std::size_t source = 0;  ///< which of several patterns found it
};

/// The files that a name or a pattern with *, ?, [...] and ** stands for, sorted. A pattern passes over hidden names
/// and over the jobs file and reports. Without a jobs file, it is relative to the current folder. Throws InputError if
/// there is none.
std::vector<SceneName> match_scenes(const Path& jobs_file, std::string_view pattern);

/// The lines of a text file, but for blank ones and those that start with #. Throws InputError if there is none.
std::vector<SceneName> read_scene_list(const Path& jobs_file, const Path& list);

/// The models that the patterns, files and folders stand for, and those listed in a .txt file. Each has a `path` of its
/// own to name its folder: with its extension, if two differ only in that. They are relative to the jobs file, if there
/// is one. Throws InputError.
std::vector<SceneName> find_models(std::span<const std::string> patterns, const Path& jobs_file = {});

}  // namespace lambent
