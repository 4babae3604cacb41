#include "io/writing.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>

#include "core/text.h"

namespace lambent {
namespace {

/// A draft of the file has this name, and then numbers that no other writer has, and ".part".
std::string draft_prefix(const Path& file) { return fmt::format(".{}.", file.filename().string().substr(0, 200)); }

/// One file on its way to its new content.
struct Replacement {
  const NewContent* content;
  Path target;  ///< behind any link, which stays one
  Path draft;
  bool in_place = false;  ///< the target itself is written, since the draft could not stand in for it
  std::optional<std::string> old_bytes;
};

/// Closes the descriptor, which may be that of a failed `open`.
std::error_code write_and_close(int descriptor, std::string_view bytes) {
  if (descriptor < 0) return last_error();
  std::error_code error;
  while (!bytes.empty() && !error) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    if (written < 0 && errno != EINTR) error = last_error();
  }
  return close(descriptor) != 0 && !error ? last_error() : error;
}

int open_to_write(const Path& file) { return open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666); }

/// Even where the target is to be written in place, the draft shows that there is room.
std::error_code write_draft(Replacement& one) {
  std::error_code error;
  std::filesystem::create_directories(one.target.parent_path(), error);
  if (error) return error;
  const int descriptor = open_to_write(one.draft);
  if (struct stat old{}; descriptor >= 0 && stat(one.target.c_str(), &old) == 0) {
    const bool keeps_owner = fchown(descriptor, old.st_uid, old.st_gid) == 0;
    fchmod(descriptor, old.st_mode & 07777U);
    one.in_place = one.content->file.is_edit() && (!keeps_owner || old.st_nlink > 1);
  }
  return write_and_close(descriptor, one.content->bytes);
}

std::error_code put_in_place(Replacement& one) {
  constexpr int most_attempts = 10;  // another batch may take the draft for a leftover, and remove it
  std::error_code error;
  if (one.in_place) {
    remove(one.draft, error);
    return write_and_close(open_to_write(one.target), one.content->bytes);
  }
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    error = attempt > 0 ? write_draft(one) : std::error_code{};
    if (!error) rename(one.draft, one.target, error);
    if (error != std::errc::no_such_file_or_directory) break;
  }
  return error;
}

void put_back(const Replacement& one) {
  std::error_code ignored;
  if (one.old_bytes) ignored = write_and_close(open_to_write(one.target), *one.old_bytes);
  if (!one.old_bytes) remove(one.target, ignored);
}

Replacement plan_replacement(const NewContent& content, bool may_be_undone) {
  static std::atomic<int> drafts{0};
  const Path& file = content.file.path();
  std::error_code error;
  Replacement one{&content, weakly_canonical(absolute(file), error)};
  if (error) fail_to_write(file, error);
  one.draft = one.target.parent_path() / fmt::format("{}{}.{}.part", draft_prefix(one.target), drafts++, getpid());
  if ((may_be_undone || content.file.is_edit()) && exists(one.target, error))
    one.old_bytes = read_file(one.target, SIZE_MAX);
  return one;
}

}  // namespace

void write_file(const Destination& file, std::string_view bytes) {
  std::error_code error;
  if (!is_other(file.path(), error)) return write_files(std::array{NewContent{file, bytes}});
  error = write_and_close(open_to_write(file.path()), bytes);  // a stream, such as /dev/stdout
  if (error) fail_to_write(file.path(), error);
}

void write_files(std::span<const NewContent> contents) {
  std::vector<Replacement> all;
  for (const NewContent& content : contents) all.push_back(plan_replacement(content, &content != &contents.back()));
  const auto give_up = [&](const Replacement& failed, const std::error_code& error, std::size_t done) {
    std::error_code ignored;
    for (const Replacement& one : all) remove(one.draft, ignored);
    for (const Replacement& one : std::span{all}.first(done)) put_back(one);
    fail_to_write(failed.content->file.path(), error);
  };
  const auto lock = hold_writes();
  for (Replacement& one : all) {
    const std::error_code error = write_draft(one);
    if (error && error != std::errc::no_such_file_or_directory) give_up(one, error, 0);
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (const std::error_code error = put_in_place(all[i])) give_up(all[i], error, all[i].in_place ? i + 1 : i);
  }
}

void remove_file(const std::optional<Destination>& file) {
  if (!file || unlink(file->path().c_str()) != 0) return;
  for (Path folder = file->path().parent_path(); rmdir(folder.c_str()) == 0;) folder = folder.parent_path();
}

void fail_to_write(const Path& file, const std::error_code& error) {
  const std::string message = fmt::format("cannot write {}: {}", file.string(), error.message());
  if (error.value() == ENOSPC || error.value() == EDQUOT || error.value() == EFBIG) throw DiskFull{message};
  throw SystemError{message};
}

std::vector<Path> drafts_in(const Path& folder) {
  std::vector<Path> drafts;
  std::error_code ignored;
  for (const Path& entry : std::filesystem::directory_iterator{folder.empty() ? "." : folder, ignored}) {
    const std::string writer = entry.native().ends_with(".part") ? entry.stem().extension().string() : "";
    if (!writer.empty() && parse_number<int>(writer.substr(1))) drafts.push_back(entry);
  }
  return drafts;
}

bool remove_draft_of(const Path& file, const Path& draft) {
  return draft.filename().native().starts_with(draft_prefix(file.stem())) && unlink(draft.c_str()) == 0;
}

FileLock lock_file(const Path& file) {
  std::FILE* stream = std::fopen(file.c_str(), "ae");  // NOLINT(*-owning-memory)
  if (stream == nullptr) return {};
  flock(fileno(stream), LOCK_EX);
  return {stream, std::fclose};
}

std::unique_lock<std::mutex> hold_writes() {
  static std::mutex writing;
  return std::unique_lock{writing};
}

}  // namespace lambent
