#pragma once

#include <mutex>

#include "saving/saving.h"

namespace lambent {

/// A scene that is read again when its files change. While they do not load, it stays the last scene that did.
/// Any thread may call `status` and `is_outdated`; all other calls must take turns.
class FollowedScene {
 public:
  struct Status {
    int revision = 0;   ///< the number of times that the files have been read
    std::string fault;  ///< why they do not load now, as a user reads it
  };

  /// Throws InputError.
  explicit FollowedScene(const OpenScene& scene);

  [[nodiscard]] const SceneFiles& files() const { return files_; }
  [[nodiscard]] Status status() const;

  /// Whether a file has changed since the last attempt to read them.
  [[nodiscard]] bool is_outdated() const;

  /// Reads the scene's file again, or one that takes its place and holds what the options have changed.
  void read(Path file);

 private:
  SceneFiles files_;
  mutable std::mutex mutex_;  ///< guards the two below
  std::map<Path, Stamp> stamps_;
  Status status_;
};

}  // namespace lambent
