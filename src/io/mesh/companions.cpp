#include "io/mesh/companions.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <unordered_map>

#include "core/text.h"
#include "io/document/value.h"

namespace lambent {
namespace {

/// A folder's names, by their spelling in lower case.
using FolderListing = std::unordered_multimap<std::string, std::string>;

/// Thousands of models in one folder must not each list it, and its stamp is no guide while pictures are written into
/// it. So the listing of a large folder is kept for fifty times as long as it took to make.
std::shared_ptr<const FolderListing> listing_of(const Path& folder) {
  using Clock = std::chrono::steady_clock;
  constexpr std::size_t fewest_kept = 64;
  constexpr int life_per_making = 50;
  struct Kept {
    std::shared_ptr<const FolderListing> listing;
    Clock::time_point end;
  };
  thread_local std::map<Path, Kept> kept;
  std::erase_if(kept, [now = Clock::now()](const auto& entry) { return entry.second.end < now; });
  if (const auto found = kept.find(folder); found != kept.end()) return found->second.listing;

  const Clock::time_point start = Clock::now();
  auto listing = std::make_shared<FolderListing>();
  std::error_code ignored;
  for (const Path& entry : std::filesystem::directory_iterator{folder, ignored})
    listing->emplace(lower_case(entry.filename().native()), entry.filename());
  if (listing->size() >= fewest_kept) kept[folder] = {listing, start + life_per_making * (Clock::now() - start)};
  return listing;
}

std::optional<Path> entry_in_any_case(const Path& folder, const Path& name) {
  std::error_code ignored;
  if (std::filesystem::exists(folder / name, ignored)) return folder / name;
  const std::shared_ptr<const FolderListing> listing = listing_of(std::filesystem::absolute(folder / ".", ignored));
  const std::string key = lower_case(name.native());
  return listing->count(key) == 1 ? std::optional{folder / listing->find(key)->second} : std::nullopt;
}

/// The ordinary file at `path`, or else the only one that has this path in another letter case. In a large folder, a
/// name in another case may go unseen for a moment after it appears.
std::optional<Path> find_in_any_case(const Path& path) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored)) return path;
  Path reached;
  for (const Path& name : path) {
    const std::optional<Path> entry = entry_in_any_case(reached, name);
    if (!entry) return std::nullopt;
    reached = *entry;
  }
  return std::filesystem::is_regular_file(reached, ignored) ? std::optional{reached} : std::nullopt;
}

constexpr std::string_view missed_mark = "missed ";

Stamp missed_stamp(const std::optional<Path>& in_other_case) {
  return std::string{missed_mark} + (in_other_case ? stamp_of(*in_other_case) : "");
}

}  // namespace

Search find_companion(std::string_view written, std::span<const Path> folders, MissedPaths* missed) {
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
  for (const char* usual : {"textures", "../textures", "../materials/textures", "../../materials/textures"})
    candidates.push_back(usual / path.filename());
  // Gazebo's model://NAME/ and ROS's package://NAME/ are folders beside the one that holds the model's meshes/.
  if (const std::size_t scheme = written.find("://"); scheme != std::string_view::npos)
    candidates.push_back("../.." / path_from("", written.substr(scheme + 3)).relative_path());
  if (path != written) candidates.emplace_back(written);  // the backslash may be a part of the name
  Search search;
  for (const Path& candidate : candidates) {
    for (const Path& folder : folders) {
      if (std::ranges::count(search.tried, folder / candidate) > 0) continue;
      search.found = find_in_any_case(search.tried.emplace_back(folder / candidate));
      if (missed != nullptr && search.found != search.tried.back())
        missed->emplace(search.tried.back(), missed_stamp(search.found));
      if (search.found) return search;
    }
  }
  return search;
}

bool has_changed(const Path& path, const Stamp& stamp) {
  return stamp != (stamp.starts_with(missed_mark) ? missed_stamp(find_in_any_case(path)) : stamp_of(path));
}

Diagnostic not_found(Place place, std::string_view what, std::string_view written, const Search& search) {
  const Words tried = list_of(search.tried, [](const Path& path) { return std::string_view{path.native()}; });
  return {.place = std::move(place),
          .message = fmt::format("cannot find the {} {}; looked for {}", what, written, list_words(tried, "and")),
          .fix = is_utf8(written) ? ""
                                  : "the name is not in UTF-8, so it may be spelled otherwise on disk: convert the "
                                    "file that names it, as with iconv."};
}

std::string percent_decoded(std::string_view uri) {
  std::string text;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    const std::string_view digits = uri.substr(i + 1, 2);
    unsigned char byte = 0;
    const bool escape = uri[i] == '%' && digits.size() == 2 &&
                        std::from_chars(digits.data(), digits.data() + 2, byte, 16).ptr == digits.data() + 2;
    text += escape ? static_cast<char>(byte) : uri[i];
    if (escape) i += 2;
  }
  return text;
}

void note_image(std::string_view written, std::span<const Path> folders, Model& model) {
  for (const std::string& name : std::set{std::string{written}, percent_decoded(written)}) {
    const std::vector<Path> tried = find_companion(name, folders).tried;
    model.image_paths.insert(tried.begin(), tried.end());
  }
}

Search find_uri(std::string_view uri, const Path& model, MissedPaths& missed) {
  const std::array folders{model.parent_path()};
  const std::string decoded = percent_decoded(uri);
  Search search = find_companion(decoded, folders, &missed);
  if (search.found || decoded == uri) return search;
  Search literal = find_companion(uri, folders, &missed);
  return literal.found ? literal : search;
}

MapDraft find_uri_map(std::string_view uri, const Path& model, MissedPaths& missed) {
  const Search search = find_uri(uri, model, missed);
  if (search.found) return {.file = *search.found};
  return {.file = uri, .missing = not_found({model.string()}, "texture", uri, search)};
}

MapDraft find_map(std::string_view written, std::span<const Path> folders, MissedPaths& missed,
                  const std::function<Place()>& place) {
  const Search search = find_companion(written, folders, &missed);
  if (search.found) return {.file = *search.found};
  return {.file = written, .missing = not_found(place(), "texture", written, search)};
}

}  // namespace lambent
