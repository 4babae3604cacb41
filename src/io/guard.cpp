#include "io/guard.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "core/text.h"
#include "io/bytes.h"
#include "io/file_patterns.h"
#include "io/writing.h"

namespace lambent {
namespace {

/// Where a write to that name ends up.
Path real_path(const Path& file) {
  std::error_code error;
  Path real = std::filesystem::weakly_canonical(std::filesystem::absolute(file), error);
  return error ? std::filesystem::absolute(file) : real;
}

std::optional<std::pair<std::uintmax_t, std::uintmax_t>> node_of_file(const Path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return std::nullopt;
  return std::pair{status.st_dev, status.st_ino};
}

bool has_own_mark(const Path& file) {
  std::string header(1024, '\0');
  std::ifstream{file, std::ios::binary}.read(header.data(), std::ssize(header));
  const bool is_exr = header.starts_with("v/1\x01");
  return header.find(own_mark) != std::string::npos || (is_exr && header.find(own_date) != std::string::npos);
}

void require_writable(const Path& file) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(file, ignored);
  if (is_other(status)) return;
  Path folder = real_path(file).parent_path();
  while (!exists(folder, ignored) && folder.has_relative_path()) folder = folder.parent_path();
  if (is_directory(status)) fail_to_write(file, std::make_error_code(std::errc::is_a_directory));
  if (!is_directory(folder, ignored)) fail_to_write(file, std::make_error_code(std::errc::not_a_directory));
  // A file is written by replacing it, which its own permissions would not prevent.
  if (access(folder.c_str(), W_OK) != 0 || (exists(status) && access(file.c_str(), W_OK) != 0))
    fail_to_write(file, last_error());
}

}  // namespace

void Guard::protect(const Path& input) {
  if (input.empty()) return;
  const Path whole = std::filesystem::absolute(input);  // the current folder may change before a frame is saved
  by_name_.emplace(lower_case(input.filename().native()), whole);
  const auto node = node_of_file(whole);
  if (node) by_node_.emplace(*node, whole);
  // Brackets in a folder's name make no pattern, or each model in such a folder would add some.
  if (!node && (is_pattern(input.filename()) || input.native().find('*') != std::string::npos)) patterns_.insert(whole);
}

void Guard::vouch_for(const Path& file, std::string digest) { digests_.emplace(real_path(file), std::move(digest)); }

std::optional<Path> Guard::input_at(const Path& file) const {
  std::error_code ignored;
  if (const auto node = node_of_file(file)) {
    const auto same = by_node_.find(*node);
    if (same != by_node_.end() && equivalent(same->second, file, ignored)) return same->second;
  }
  for (auto [input, end] = by_name_.equal_range(lower_case(file.filename().native())); input != end; ++input) {
    if (equal_ignoring_case(file_key(input->second), file_key(file))) return input->second;
  }
  for (const Path& pattern : patterns_) {
    if (is_picture_file(file) && would_match(pattern, file)) return pattern;
  }
  return std::nullopt;
}

bool Guard::is_free(const Path& file) const {
  std::error_code ignored;
  if (input_at(file)) return false;
  if (!exists(file, ignored)) return true;
  if (!is_regular_file(file, ignored)) return false;
  const auto [first, end] = digests_.equal_range(real_path(file));
  return has_own_mark(file) ||
         std::any_of(first, end, [&](const auto& known) { return known.second == digest_of_file(file); });
}

Destination Guard::given(const Path& file, std::string_view option) {
  if (const std::optional<Path> input = input_at(file)) {
    std::error_code ignored;
    const std::string name = input->lexically_proximate(std::filesystem::current_path()).lexically_normal();
    throw InputError{
        equivalent(*input, real_path(file), ignored)
            ? fmt::format("{} {} would overwrite {}, which this command uses", option, file.string(), name)
            : fmt::format("{} {} would be taken for {}, which this command looks for", option, file.string(), name),
        "choose another name"};
  }
  claim(file, option);
  return {file, false};
}

Destination Guard::chosen(const Path& file, std::string_view what) {
  Destination destination = given(file, what);
  if (is_free(file)) return destination;
  throw InputError{fmt::format("{} {} would overwrite a file that Lambent did not write, or that has been changed",
                               what, file.string()),
                   "move that file away, or choose another name for the output"};
}

std::optional<Destination> Guard::removable(const Path& file, const std::string& digest) const {
  if (input_at(file) || digest_of_file(file) != digest) return std::nullopt;
  return Destination{file, false};
}

Destination Guard::edited(const Path& file) {
  claim(file, "the saved file");
  return {file, true};
}

void Guard::claim(const Path& file, std::string_view what) {
  require_writable(file);
  if (std::error_code ignored; is_other(file, ignored)) return;  // such as /dev/null, which takes any number
  const auto [other, is_new] = outputs_.emplace(real_path(file), what);
  if (!is_new) {
    throw InputError{fmt::format("{} {} would overwrite {} of that name", what, file.string(), other->second),
                     "give each output a name of its own"};
  }
}

}  // namespace lambent
