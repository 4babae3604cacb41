#include "tuner/followed_scene.h"

namespace lambent {

FollowedScene::FollowedScene(const OpenScene& scene)
    : files_{read_scene_files(scene)}, stamps_{stamps_of(files_.loaded.findings.files)} {}

FollowedScene::Status FollowedScene::status() const {
  const std::scoped_lock lock{mutex_};
  return status_;
}

bool FollowedScene::is_outdated() const {
  const std::scoped_lock lock{mutex_};
  return any_changed(stamps_);
}

void FollowedScene::read(Path file) {
  constexpr int most_looks = 20;  // the page is waiting
  // These stamps are taken first, so that a change during the reading is not missed.
  std::map<Path, Stamp> stamps = settled_stamps(files_.loaded.findings.files, most_looks);
  Status next{status().revision};
  Findings found;
  try {
    OpenScene scene = files_;
    const SceneOptions& old = files_.options;
    if (file != scene.document.file)
      scene.options = {.size = old.size, .time = old.time, .frame = old.frame, .allow_missing = old.allow_missing};
    scene.document.file = std::move(file);
    scene = reopened(scene);
    read_scene(scene.document, moment_of(scene), scene.caches->assets, scene.options.allow_missing, found);
    files_ = read_scene_files(scene);
    files_.caches->assets.trim(0);
    ++next.revision;
  } catch (const InputError& error) {
    next.fault = describe(error.diagnostic(), "error");
    found.files.insert(error.diagnostic().place.file);
  }
  stamps.merge(stamps_of(found.files));
  const std::scoped_lock lock{mutex_};
  stamps_ = std::move(stamps);
  status_ = std::move(next);
}

}  // namespace lambent
