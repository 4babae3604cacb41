#pragma once

#include <map>

#include "batch/task.h"

namespace lambent {

/// A digest for each part of what an image is made from, by a name that fits "... changed". No path of a folder is in
/// it, and nothing that a picture cannot show: comments, layout, and materials that are not in use.
using Content = std::map<std::string, std::string>;

struct FileState {
  Stamp stamp;
  std::string digest;
};
using FileStates = std::map<Path, FileState>;

/// `files` holds all that the scene names.
Content content_of(const Task& task, const SceneDocument& document, const LoadedScene& loaded, const FileStates& files,
                   const std::string& renderer);

}  // namespace lambent
