#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "io/material_draft.h"

namespace lambent {

struct Search {
  std::optional<Path> found;
  std::vector<Path> tried;
};

/// Looks for a file that a model names, as models that have travelled need: in any letter case, and with ever fewer
/// of its leading folders, in each of `folders` and in a folder `textures` there.
Search find_companion(std::string_view written, std::span<const Path> folders);

/// The error for a search that found nothing. `what` is a word such as "texture".
Diagnostic not_found(Place place, std::string_view what, std::string_view written, const Search& search);

/// The map for a texture that a model names. `place` is asked where only if the file is missing.
MapDraft find_map(std::string_view written, std::span<const Path> folders, const std::function<Place()>& place);

}  // namespace lambent
