#pragma once

#include <mutex>

#include "batch/records.h"

namespace lambent {

/// Carries out tasks, with the assets that they share. Several threads may call it at once.
class TaskRenderer {
 public:
  TaskRenderer(Records records, std::size_t cache_bytes) : records_{std::move(records)}, cache_bytes_{cache_bytes} {}

  /// Renders and records the task, unless `reason` is empty and its record shows it to be up to date. In a dry run it
  /// writes nothing. Throws what loading and writing throw.
  TaskResult carry_out(const Task& task, const std::string& reason, bool dry_run);

  /// What `input_paths` gives for the task's scene, as far as that can be read.
  std::set<Path> survey(const Task& task);

  /// Throws what loading throws, and InputError if the options do not suit the scene.
  void try_to_load(const Task& task);

 private:
  /// `loading_` must be held.
  SceneDocument open(const Task& task);

  /// Fills the record's inputs and content.
  LoadedScene load(const Task& task, Record& record);
  /// Reads those of the files that are new or have changed. Returns whether there was one.
  bool take_note_of(const std::set<Path>& files);

  Records records_;
  std::size_t cache_bytes_;
  std::mutex large_;    ///< one large image is rendered at a time; small ones run side by side
  std::mutex loading_;  ///< guards the rest
  AssetCache assets_;
  BvhCache bvhs_;
  std::map<Path, FileState> files_;
  std::size_t most_files_known_ = 4000;    ///< grows, so that the files of a few scenes always fit
  std::optional<SceneDocument> document_;  ///< the last one, without overrides
  Stamp document_stamp_;
};

}  // namespace lambent
