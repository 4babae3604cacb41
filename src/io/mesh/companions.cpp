#include "io/mesh/companions.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;

/// The entry of `folder` with that name, or else the only one that has it in another letter case.
std::optional<Path> find_entry(const Path& folder, const Path& name) {
  std::error_code ignored;
  if (fs::exists(folder / name, ignored)) return folder / name;
  std::vector<Path> matches;
  for (const auto& entry : fs::directory_iterator{folder.empty() ? "." : folder, ignored}) {
    const Path other = entry.path().filename();
    if (equal_ignoring_case(other.string(), name.string())) matches.push_back(folder / other);
  }
  return matches.size() == 1 ? std::optional{matches[0]} : std::nullopt;
}

bool try_path(const Path& folder, const Path& relative, Search& search) {
  if (std::ranges::count(search.tried, folder / relative) > 0) return false;
  search.tried.push_back(folder / relative);
  std::optional<Path> reached = folder;
  for (const Path& name : relative) reached = reached ? find_entry(*reached, name) : std::nullopt;
  if (std::error_code ignored; reached && fs::is_regular_file(*reached, ignored)) search.found = reached;
  return search.found.has_value();
}

}  // namespace

Search find_companion(std::string_view written, std::span<const Path> folders) {
  constexpr std::size_t most_kept_folders = 3;
  if (written.size() > 2 && written.starts_with('"') && written.ends_with('"'))
    written = written.substr(1, written.size() - 2);
  const Path path = path_from("", written);
  std::vector<Path> tails;  // the name alone, then with its folder, and so on
  for (Path rest = path; rest.has_filename() && tails.size() <= most_kept_folders; rest = rest.parent_path()) {
    tails.push_back(tails.empty() ? rest.filename() : rest.filename() / tails.back());
  }
  std::vector<Path> candidates{path, path.relative_path()};
  candidates.insert(candidates.end(), tails.rbegin(), tails.rend());
  candidates.push_back("textures" / path.filename());
  Search search;
  for (const Path& candidate : candidates) {
    for (const Path& folder : folders) {
      if (try_path(folder, candidate, search)) return search;
    }
  }
  return search;
}

Diagnostic not_found(Place place, std::string_view what, std::string_view written, const Search& search) {
  std::vector<std::string_view> tried;
  for (const Path& path : search.tried) tried.emplace_back(path.native());
  return {.place = std::move(place),
          .message = fmt::format("cannot find the {} {}; looked for {}", what, written, list_words(tried, "and"))};
}

MapDraft find_map(std::string_view written, std::span<const Path> folders, const std::function<Place()>& place) {
  const Search search = find_companion(written, folders);
  if (search.found) return {.file = *search.found};
  return {.file = written, .missing = not_found(place(), "texture", written, search)};
}

}  // namespace lambent
