#include "io/files.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <vector>

#include "core/memory.h"
#include "core/text.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;

std::string fix_for_missing(const Path& file) {
  constexpr std::size_t most_neighbours = 1000;  // a batch may miss thousands of files in one large folder
  const std::string name = file.filename().string();
  if (printable(file.string()) != file.string())
    return "in JSON a backslash starts an escape such as \\n: write / in paths";
  std::vector<std::string> neighbours;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator{file.has_parent_path() ? file.parent_path() : ".", ignored}) {
    neighbours.push_back(entry.path().filename().string());
    if (neighbours.size() > most_neighbours) return {};
  }
  std::ranges::sort(neighbours);
  const std::vector<std::string_view> known{neighbours.begin(), neighbours.end()};
  return likely_meant(name, known) && !fs::is_symlink(file, ignored) ? suggest(name, known) : "";
}

}  // namespace

Path path_from(const Path& folder, std::string_view written) {
  std::string slashed{written};
  std::ranges::replace(slashed, '\\', '/');
  return folder / slashed;
}

std::string extension_of(const Path& file) { return lower_case(file.extension().string()); }

void require_file(const Path& file) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (error) throw InputError{fmt::format("cannot read {}: {}", file.string(), error.message()), fix_for_missing(file)};
  if (!fs::is_regular_file(status)) {
    throw InputError{fmt::format("cannot read {}: it is {}", file.string(),
                                 fs::is_directory(status) ? "a folder" : "not an ordinary file")};
  }
}

std::string read_file(const Path& file, std::size_t most_bytes) {
  require_file(file);
  const std::uintmax_t size = fs::file_size(file);
  if (size > most_bytes) {
    throw InputError{fmt::format("{} is larger than the limit of {} MiB", file.string(), most_bytes >> 20U)};
  }
  std::string bytes;
  reserve_large(bytes, size);
  bytes.resize(size);
  errno = 0;
  if (!std::ifstream{file, std::ios::binary}.read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw InputError{fmt::format("cannot read {}: {}", file.string(), last_error().message())};
  }
  return bytes;
}

Stamp stamp_of(const Path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return {};
  return fmt::format("{} {} {}.{} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::string file_key(const Path& file) {
  // The name itself is not resolved: two links to one model may have different materials beside them.
  std::error_code error;
  const Path folder = std::filesystem::weakly_canonical(std::filesystem::absolute(file).parent_path(), error);
  return error ? file : folder / file.filename();
}

Path seen_from(const Path& folder, const Path& file) {
  return (fs::relative(fs::absolute(file).parent_path(), folder) / file.filename()).lexically_normal();
}

void require_text(const std::string& file, std::string_view text, std::size_t offset) {
  const std::size_t zero = text.find('\0', offset);
  if (zero == std::string_view::npos) return;
  throw InputError{
      Diagnostic{.place = place_in(file, text, zero),
                 .message = "this is not UTF-8 text: it holds a zero byte, as UTF-16, binary and damaged files do",
                 .fix = "save it with the encoding UTF-8"}};
}

std::error_code last_error() { return {errno == 0 ? EIO : errno, std::generic_category()}; }

}  // namespace lambent
