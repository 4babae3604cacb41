#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "io/mesh/model.h"

namespace lambent {

struct Search {
  std::optional<Path> found;
  std::vector<Path> tried;
};

/// Looks for a file that a model names, as models that have travelled need: in any letter case, and with ever fewer
/// of its leading folders, in each of `folders` and in the usual folders of textures around them. The paths that it
/// misses go to `missed`, unless that is null.
Search find_companion(std::string_view written, std::span<const Path> folders, MissedPaths* missed = nullptr);

/// Whether a file has another stamp by now, or a search would no longer find the same at a missed path.
bool has_changed(const Path& path, const Stamp& stamp);

/// The error for a search that found nothing. `what` is a word such as "texture".
Diagnostic not_found(Place place, std::string_view what, std::string_view written, const Search& search);

/// A URI's %20 and the like as the characters that they stand for.
std::string percent_decoded(std::string_view uri);

/// Adds the paths that a search for the image tries to the model's `image_paths`.
void note_image(std::string_view written, std::span<const Path> folders, Model& model);

/// The map for an image inside `model`. A file's own name is no folder, so the map's cannot be that of another file.
inline MapDraft embedded_map(const Path& model, const std::string& name, std::string bytes) {
  return {.file = model / name, .embedded = std::make_shared<const std::string>(std::move(bytes))};
}

// These add the paths that they miss to `missed`.

/// As `find_companion`, beside `model`, for a relative URI. Some exporters do not escape theirs.
Search find_uri(std::string_view uri, const Path& model, MissedPaths& missed);

/// The map for a texture that `model` names by a relative URI.
MapDraft find_uri_map(std::string_view uri, const Path& model, MissedPaths& missed);

/// The map for a texture that a model names. `place` is asked where only if the file is missing.
MapDraft find_map(std::string_view written, std::span<const Path> folders, MissedPaths& missed,
                  const std::function<Place()>& place);

}  // namespace lambent
