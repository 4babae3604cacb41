#pragma once

#include "batch/records.h"
#include "dataset/layout.h"

namespace lambent {

/// What a data set has written for one model, or for the whole, so that a later run can tell that from the user's
/// files. The views' own files are in the records of their tasks. Its paths are within the data set.
struct Ledger {
  std::string key;
  std::string model;   ///< its file; empty for the whole
  std::string place;   ///< the whole path of that, in case the data set has moved alone
  std::string source;  ///< the argument that stood for it
  std::string layout;
  std::set<std::string> images;
  std::set<std::pair<std::string, std::string>> digests;  ///< the name and a digest of each text file
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ledger, key, model, place, source, layout, images, digests)

/// Empty if there is none, or it is damaged.
std::optional<Ledger> read_ledger(const Records& records, const std::string& key);

std::vector<Ledger> read_ledgers(const Records& records);

/// Shards hold this while they change ledgers and text files.
FileLock lock_ledgers(const Records& records);

// In these, `root` is the data set's folder.

/// The ledger's model, unless its file is gone.
std::optional<Path> find_model(const Path& root, const Ledger& ledger);

/// What has the name of one of these, and is neither in the ledger nor the same. Unless those may be moved, it throws
/// InputError for the first.
std::vector<Path> files_in_the_way(const Path& root, Ledger ledger, std::span<const TextFile> files, bool may_move);

/// Renames it to NAME.old, which `write_texts` removes if it writes the same, or else to NAME-2.old and so on.
void set_aside(const Path& file);

/// Stores the ledger with the files in it, writes them, and removes the others that it had. Those that are the same
/// keep their dates.
void write_texts(const Records& records, const Path& root, Ledger ledger, std::span<const TextFile> files);

/// Removes the ledger's text files, and its views but for the `kept` images, as far as they are still as they were
/// written. If none is kept, the ledger goes too.
void clear_ledger(const Guard& guard, const Records& records, const Path& root, const Ledger& ledger,
                  const std::set<std::string>& kept);

}  // namespace lambent
