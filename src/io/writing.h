#pragma once

#include <cstdio>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "io/guard.h"

// All writing and removing of files. A file is written as a hidden draft beside it, which then takes its place.

namespace lambent {

/// Writes the file whole or not at all, making any missing folder. One that is there keeps its mode and, where the
/// system allows, its owner. Throws SystemError.
void write_file(const Destination& file, std::string_view bytes);

struct NewContent {
  Destination file;
  std::string_view bytes;
};

/// As `write_file`, for all of them or none. An edited file always keeps its owner and its hard links.
void write_files(std::span<const NewContent> contents);

/// Removes the file if it is there, and the folders that this leaves empty.
void remove_file(const std::optional<Destination>& file);

/// Throws DiskFull, or another SystemError.
[[noreturn]] void fail_to_write(const Path& file, const std::error_code& error);

/// The drafts in a folder that are being written, or that a killed program has left.
std::vector<Path> drafts_in(const Path& folder);

/// Removes `draft` if it is one of `file`, or of one beside it whose name is the same up to the extension, such as its
/// AOVs. That does no harm: its writer starts again. Returns whether it did.
bool remove_draft_of(const Path& file, const Path& draft);

using FileLock = std::shared_ptr<std::FILE>;

/// Waits until no other process holds that file, which it makes if its folder is there.
FileLock lock_file(const Path& file);

/// Waits for the write in progress and holds back others, so that the program can end and leave no half-written file.
std::unique_lock<std::mutex> hold_writes();

}  // namespace lambent
