#include "dataset/ledger.h"

#include <fstream>

#include "io/bytes.h"
#include "io/outputs.h"

namespace lambent {
namespace {

/// Data sets may share their records, so each has a folder among them. It is CBOR, since a file's name need not be
/// UTF-8.
Path ledger_file(const Records& records, const std::string& key) {
  const Path root =
      records.jobs_folder.lexically_relative(std::filesystem::absolute(records.folder).lexically_normal());
  return records.folder / ("folders-" + digest_of(root.string()).substr(0, 8)) /
         (digest_of(key).substr(0, 32) + ".cbor");
}

std::optional<Ledger> read_ledger_file(const Path& file) {
  try {
    return nlohmann::json::from_cbor(std::ifstream{file, std::ios::binary}).get<Ledger>();
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

/// Adds the files' digests. The old ones stay, so that a run which is killed before it writes leaves no unknown file.
Guard enter_texts(const Path& root, Ledger& ledger, std::span<const TextFile> files) {
  for (const auto& [name, text] : files) ledger.digests.emplace(name, digest_of(text));
  Guard guard;
  for (const auto& [name, digest] : ledger.digests) guard.vouch_for(root / name, digest);
  return guard;
}

void remove_texts(const Guard& guard, const Path& root, const Ledger& ledger, std::span<const TextFile> kept = {}) {
  for (const auto& [name, digest] : ledger.digests) {
    if (std::ranges::count(kept, Path{name}, &TextFile::name) == 0) remove_file(guard.removable(root / name, digest));
  }
}

void remove_as_it_is(const Path& file) { remove_file(Guard{}.removable(file, digest_of_file(file))); }

Path aside(Path file) { return file += ".old"; }

}  // namespace

std::optional<Ledger> read_ledger(const Records& records, const std::string& key) {
  return read_ledger_file(ledger_file(records, key));
}

std::vector<Ledger> read_ledgers(const Records& records) {
  std::vector<Ledger> ledgers;
  std::error_code ignored;
  for (const Path& file : std::filesystem::directory_iterator{ledger_file(records, {}).parent_path(), ignored}) {
    if (auto ledger = file.extension() == ".cbor" ? read_ledger_file(file) : std::nullopt) ledgers.push_back(*ledger);
  }
  return ledgers;
}

FileLock lock_ledgers(const Records& records) { return lock_file(records.folder / "lock"); }

std::optional<Path> find_model(const Path& root, const Ledger& ledger) {
  for (const Path& file : {root / ledger.model, Path{ledger.place}}) {
    if (std::error_code ignored; is_regular_file(file, ignored)) return file.lexically_normal();
  }
  return std::nullopt;
}

std::vector<Path> files_in_the_way(const Path& root, Ledger ledger, std::span<const TextFile> files, bool may_move) {
  Guard guard = enter_texts(root, ledger, files);
  std::vector<Path> found;
  for (const TextFile& file : files) {
    if (may_move && is_regular_file(root / file.name) && !guard.is_free(root / file.name)) {
      found.push_back(root / file.name);
    } else {
      guard.chosen(root / file.name, "the data set's");
    }
  }
  return found;
}

void set_aside(const Path& file) {
  Guard guard;
  const auto is_free = [&](const Path& name) {
    guard.vouch_for(name, digest_of_file(file));
    return guard.is_free(name);
  };
  write_file(guard.chosen(first_free_name(file, ".old", is_free), "the earlier"), read_file(file, SIZE_MAX));
  remove_as_it_is(file);
}

void write_texts(const Records& records, const Path& root, Ledger ledger, std::span<const TextFile> files) {
  Guard guard = enter_texts(root, ledger, files);
  std::string bytes;
  nlohmann::json::to_cbor(ledger, bytes);
  if (const Path file = ledger_file(records, ledger.key); digest_of_file(file) != digest_of(bytes))
    write_file(guard.given(file, "the record"), bytes);
  for (const auto& [name, text] : files) {
    const std::string digest = digest_of(text);
    if (digest_of_file(root / name) == digest) continue;
    write_file(guard.chosen(root / name, "the data set's"), text);
    remove_file(guard.removable(aside(root / name), digest));
  }
  remove_texts(guard, root, ledger, files);
}

void clear_ledger(const Guard& guard, const Records& records, const Path& root, const Ledger& ledger,
                  const std::set<std::string>& kept) {
  remove_texts(guard, root, ledger);
  for (const std::string& image : ledger.images) {
    const std::optional<Record> record = kept.contains(image) ? std::nullopt : read_record(records, root / image);
    if (!record) continue;
    remove_recorded(guard, *record, root / image);
    remove_as_it_is(record_file(records, root / image));
  }
  if (kept.empty()) remove_as_it_is(ledger_file(records, ledger.key));
}

}  // namespace lambent
