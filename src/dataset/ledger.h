#pragma once

#include "batch/records.h"
#include "dataset/layouts.h"

namespace lambent {

/// What a data set has put into one folder, so that a later run can tell that from the user's files. The views' own
/// files are in the records of their tasks.
struct Ledger {
  Path folder;         ///< within the data set; empty for the data set's own
  std::string model;   ///< its file, as seen from the data set
  std::string place;   ///< the whole path of that, in case the data set has moved alone
  std::string source;  ///< the argument that stood for it
  Layout layout = Layout::nerf;
  int views = 0;
  std::set<std::pair<std::string, std::string>> digests;  ///< the name and a digest of each text file
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ledger, folder, model, place, source, layout, views, digests)

/// A blank one if there is none, or it is damaged.
Ledger read_ledger(const Records& records, const Path& folder);

std::vector<Ledger> read_ledgers(const Records& records);

void write_ledger(const Records& records, const Ledger& ledger);

/// Adds their digests. The old ones stay, so that a run which is killed before it writes leaves no unknown file.
void enter_texts(Ledger& ledger, std::span<const TextFile> files);

// In these, `root` is the data set's folder.

/// The ledger's model, unless its file is gone.
std::optional<Path> find_model(const Path& root, const Ledger& ledger);

/// Throws InputError if a file is in the way of one of these that is neither in the ledger nor the same.
void require_free(const Path& root, Ledger ledger, std::span<const TextFile> files);

/// Enters the files in the ledger, writes them, and removes the others that it has. Those that are the same keep their
/// dates.
void write_texts(const Records& records, const Path& root, Ledger ledger, std::span<const TextFile> files);

/// Removes the ledger's text files, and its views from `first_view` on, as far as they are still as they were written.
/// The ledger goes with view 0.
void clear_folder(const Guard& guard, const Records& records, const Path& root, const Ledger& ledger, int first_view);

}  // namespace lambent
