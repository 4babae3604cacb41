#include "dataset/ledger.h"

#include <fstream>

#include "io/bytes.h"
#include "io/writing.h"

namespace lambent {
namespace {

/// Data sets may share their records, so each has a folder among them. It is CBOR, since a file's name need not be
/// UTF-8.
Path ledger_file(const Records& records, const Path& folder) {
  const Path root =
      records.jobs_folder.lexically_relative(std::filesystem::absolute(records.folder).lexically_normal());
  return records.folder / ("folders-" + digest_of(root.string()).substr(0, 8)) /
         (digest_of(folder.string()).substr(0, 32) + ".cbor");
}

Ledger read_ledger_file(const Path& file) {
  try {
    return nlohmann::json::from_cbor(std::ifstream{file, std::ios::binary});
  } catch (const Json::exception&) {
    return {};
  }
}

Guard guard_of(const Path& root, const Ledger& ledger) {
  Guard guard;
  for (const auto& [name, digest] : ledger.digests) guard.vouch_for(root / ledger.folder / name, digest);
  return guard;
}

void remove_texts(const Guard& guard, const Path& root, const Ledger& ledger, std::span<const TextFile> kept = {}) {
  for (const auto& [name, digest] : ledger.digests) {
    if (std::ranges::count(kept, Path{name}, &TextFile::name) == 0)
      remove_file(guard.removable(root / ledger.folder / name, digest));
  }
}

void remove_record(const Path& file) { remove_file(Guard{}.removable(file, digest_of_file(file))); }

}  // namespace

Ledger read_ledger(const Records& records, const Path& folder) {
  return read_ledger_file(ledger_file(records, folder));
}

std::vector<Ledger> read_ledgers(const Records& records) {
  std::vector<Ledger> ledgers;
  std::error_code ignored;
  for (const Path& file : std::filesystem::directory_iterator{ledger_file(records, {}).parent_path(), ignored}) {
    if (file.extension() == ".cbor") ledgers.push_back(read_ledger_file(file));
  }
  return ledgers;
}

void write_ledger(const Records& records, const Ledger& ledger) {
  std::string bytes;
  nlohmann::json::to_cbor(ledger, bytes);
  const Path file = ledger_file(records, ledger.folder);
  if (digest_of_file(file) != digest_of(bytes)) write_file(Guard{}.given(file, "the record"), bytes);
}

void enter_texts(Ledger& ledger, std::span<const TextFile> files) {
  for (const auto& [name, text] : files) ledger.digests.emplace(name, digest_of(text));
}

std::optional<Path> find_model(const Path& root, const Ledger& ledger) {
  for (const Path& file : {root / ledger.model, Path{ledger.place}}) {
    if (std::error_code ignored; is_regular_file(file, ignored)) return file.lexically_normal();
  }
  return std::nullopt;
}

void require_free(const Path& root, Ledger ledger, std::span<const TextFile> files) {
  enter_texts(ledger, files);
  Guard guard = guard_of(root, ledger);
  for (const TextFile& file : files) guard.chosen(root / ledger.folder / file.name, "the data set's");
}

void write_texts(const Records& records, const Path& root, Ledger ledger, std::span<const TextFile> files) {
  enter_texts(ledger, files);
  write_ledger(records, ledger);
  Guard guard = guard_of(root, ledger);
  for (const auto& [name, text] : files) {
    const Path file = root / ledger.folder / name;
    if (digest_of_file(file) != digest_of(text)) write_file(guard.chosen(file, "the data set's"), text);
  }
  remove_texts(guard, root, ledger, files);
}

void clear_folder(const Guard& guard, const Records& records, const Path& root, const Ledger& ledger, int first_view) {
  remove_texts(guard, root, ledger);
  for (int view = first_view; view < ledger.views; ++view) {
    const Path image = root / ledger.folder / view_image(ledger.layout, view);
    const std::optional<Record> record = read_record(records, image);
    if (!record) continue;
    remove_recorded(guard, *record, image);
    remove_record(record_file(records, image));
  }
  if (first_view == 0) remove_record(ledger_file(records, ledger.folder));
}

}  // namespace lambent
