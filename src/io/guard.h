#pragma once

#include <map>
#include <optional>
#include <set>

#include "io/files.h"

namespace lambent {

/// Stands in the header of each PNG, EXR and GIF that Lambent writes, so that it knows them again.
inline constexpr std::string_view own_mark = "Lambent's own picture";

/// The date in its EXR and TIFF files, by which an EXR is told too. With the true one, no two runs give the same bytes.
inline constexpr std::string_view own_date = "2000:01:01 00:00:00";

/// Leave to write or remove one file. Only a Guard gives it, and io/writing.h takes nothing else.
class Destination {
 public:
  [[nodiscard]] const Path& path() const { return path_; }
  /// Whether it is a user's file that is being edited, rather than a result.
  [[nodiscard]] bool is_edit() const { return is_edit_; }

 private:
  friend class Guard;
  Destination(Path path, bool is_edit) : path_{std::move(path)}, is_edit_{is_edit} {}

  Path path_;
  bool is_edit_;
};

/// Decides which files a job may write. Ask it before the work, so that none is wasted: it throws InputError for a
/// file that must stay, and SystemError for one that plainly cannot be written.
class Guard {
 public:
  /// For a file that the job reads or names, or a path at which it looks for one. It holds for the name in any letter
  /// case, since searches go by that, and for all links to the file. A pattern stands for all pictures that it would
  /// find.
  void protect(const Path& input);

  /// Notes that Lambent once wrote bytes with this digest there.
  void vouch_for(const Path& file, std::string digest);

  /// The input that writing `file` would replace, or hide from a search.
  [[nodiscard]] std::optional<Path> input_at(const Path& file) const;

  /// Whether no input is there, and no file but one that Lambent wrote.
  [[nodiscard]] bool is_free(const Path& file) const;

  /// For a name that the user gave with `option`. It must be no input, and no other output of the job.
  Destination given(const Path& file, std::string_view option);

  /// For a name that Lambent made up, which must also be free. `what` says what the file is for.
  Destination chosen(const Path& file, std::string_view what);

  /// For a file that Lambent wrote with this digest, unless it has changed since or is an input. It never throws, since
  /// another process may be removing the same files.
  [[nodiscard]] std::optional<Destination> removable(const Path& file, const std::string& digest) const;

  /// For a file that the user has asked to have values saved in. It may be an input.
  Destination edited(const Path& file);

 private:
  void claim(const Path& file, std::string_view what);

  std::multimap<std::string, Path> by_name_;                           ///< the inputs, by their names in lower case
  std::map<std::pair<std::uintmax_t, std::uintmax_t>, Path> by_node_;  ///< those that exist, by device and inode
  std::set<Path> patterns_;
  std::multimap<Path, std::string> digests_;
  std::map<Path, std::string> outputs_;  ///< what each is for
};

}  // namespace lambent
