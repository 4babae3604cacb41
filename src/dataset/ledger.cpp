#include "dataset/ledger.h"

#include <fstream>

#include "io/bytes.h"
#include "io/writing.h"

namespace lambent {
namespace {

/// It is CBOR, since a file's name need not be UTF-8.
Path ledger_file(const Records& records, const Path& folder) {
  return records.folder / "folders" / (digest_of(folder.string()).substr(0, 32) + ".cbor");
}

Ledger read_ledger_file(const Path& file) {
  try {
    const Json json = Json::from_cbor(std::ifstream{file, std::ios::binary});
    return {json.at("folder").get<std::string>(),
            json.at("model"),
            json.at("source"),
            json.at("layout"),
            json.at("views"),
            json.at("digests")};
  } catch (const Json::exception&) {
    return {};
  }
}

Guard guard_of(const Path& root, const Ledger& ledger) {
  Guard guard;
  for (const auto& [name, digest] : ledger.digests) guard.vouch_for(root / ledger.folder / name, digest);
  return guard;
}

void remove_texts(const Path& root, const Ledger& ledger, std::span<const TextFile> kept = {}) {
  for (const auto& [name, digest] : ledger.digests) {
    const Path file = root / ledger.folder / name;
    Guard guard = guard_of(root, ledger);
    if (std::ranges::count(kept, Path{name}, &TextFile::name) == 0 && exists(file) && guard.is_free(file))
      remove_file(guard.chosen(file, "the data set's"));
  }
}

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
  Json::to_cbor({{"folder", ledger.folder.string()},
                 {"model", ledger.model},
                 {"source", ledger.source},
                 {"layout", ledger.layout},
                 {"views", ledger.views},
                 {"digests", ledger.digests}},
                bytes);
  const Path file = ledger_file(records, ledger.folder);
  if (digest_of_file(file) != digest_of(bytes)) write_file(Guard{}.given(file, "the record"), bytes);
}

void enter_texts(Ledger& ledger, std::span<const TextFile> files) {
  for (const auto& [name, text] : files) ledger.digests.emplace(name, digest_of(text));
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
  remove_texts(root, ledger, files);
}

void clear_folder(const Records& records, const Path& root, const Ledger& ledger, int first_view) {
  remove_texts(root, ledger);
  for (int view = first_view; view < ledger.views; ++view) {
    const Path image = root / ledger.folder / view_image(ledger.layout, view);
    const std::optional<Record> record = read_record(records, image);
    if (!record) continue;
    remove_recorded(*record, image);
    remove_file(Guard{}.given(record_file(records, image), "the record"));
  }
  if (first_view == 0) remove_file(Guard{}.given(ledger_file(records, ledger.folder), "the record"));
}

}  // namespace lambent
