#include "io/file_patterns.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/limits.h"

namespace lambent {
namespace {

using PatternSteps = std::span<const std::string>;

bool fits_step(const std::string& step, const std::string& name) {
  return step == name || fnmatch(step.c_str(), name.c_str(), FNM_PERIOD | FNM_CASEFOLD) == 0;
}

bool fits_steps(PatternSteps steps, PatternSteps names) {
  if (steps.empty() || names.empty()) return steps.empty() && names.empty();
  const bool fits = fits_step(steps[0], names[0]);
  if (steps[0] == "**" && (fits_steps(steps.subspan(1), names) || (fits && fits_steps(steps, names.subspan(1)))))
    return true;
  return fits && fits_steps(steps.subspan(1), names.subspan(1));
}

void add_matches(const Path& below, PatternSteps steps, Matches& found) {
  const Path here = (found.root.empty() ? "." : found.root) / below;
  if (steps.empty() && !is_directory(here) && exists(symlink_status(here))) found.files.push_back(below);
  if (steps.empty() || !is_directory(here)) return;
  found.folders.emplace(here, stamp_of(here));
  const std::string& step = steps.front();
  if (!is_pattern(step)) return add_matches(below / step, steps.subspan(1), found);

  const bool any_depth = step == "**";
  if (any_depth) add_matches(below, steps.subspan(1), found);
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator{here, error}) {
    const Path name = entry.path().filename();
    if (fits_step(step, name) && (!any_depth || !entry.is_symlink()))
      add_matches(below / name, steps.subspan(any_depth ? 0 : 1), found);
  }
  if (error) throw InputError{fmt::format("cannot list {}: {}", here.string(), error.message())};
  if (found.files.size() > limits::tasks) throw InputError{fmt::format("past the limit of {} files", limits::tasks)};
}

}  // namespace

bool is_pattern(const Path& path) { return path.string().find_first_of("*?[") != std::string::npos; }

Matches match_files(const Path& pattern) {
  Matches found;
  std::vector<std::string> steps;
  for (const Path& step : pattern.parent_path()) {
    if (steps.empty() && (!is_pattern(step) || !stamp_of(found.root / step).empty())) {
      found.root /= step;
    } else {
      steps.push_back(step);
    }
  }
  if (steps.emplace_back(pattern.filename()) == "**") steps.emplace_back("*");
  if (stamp_of(found.root / ".").empty()) found.folders[found.root] = {};  // it may yet come
  add_matches("", steps, found);
  const auto rank = [](char c) { return c == '/' ? 0 : static_cast<unsigned char>(c); };
  std::ranges::sort(found.files, [&](const std::string& a, const std::string& b) {
    return std::ranges::lexicographical_compare(a, b, {}, rank, rank);
  });
  found.files.erase(std::unique(found.files.begin(), found.files.end()), found.files.end());
  return found;
}

bool would_match(const Path& pattern, const Path& file) {
  const auto steps_of = [](const Path& whole) { return std::vector<std::string>(whole.begin(), whole.end()); };
  return fits_steps(steps_of(file_key(pattern)), steps_of(file_key(file)));
}

bool is_picture_file(const Path& file) {
  constexpr std::array extensions{".png", ".exr", ".tif", ".tiff", ".jpg", ".jpeg", ".webp", ".gif",
                                  ".bmp", ".tga", ".hdr", ".ppm",  ".pgm", ".pfm",  ".dds",  ".psd"};
  return std::ranges::count(extensions, extension_of(file)) > 0;
}

}  // namespace lambent
