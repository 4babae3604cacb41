#pragma once

#include <atomic>
#include <mutex>
#include "render/kept_frame.h"
#include "tuner/saving.h"

namespace lambent {

struct TunerSettings {
  Path scene;
  std::vector<Override> overrides;
  double seconds = 0;
  bool allow_missing = false;
  std::optional<Image> target;  ///< the overrides give the scene its size
};

struct TunerFrame {
  Image image;
  bool is_final;  ///< it is what `render` gives
};

/// Answers the tuner's page. Each request is a JSON object with all of the page's `changes` and its `time`, so no
/// answer depends on an earlier one. Any thread may call it. A bad request throws InputError.
class Tuner {
 public:
  explicit Tuner(TunerSettings settings);

  [[nodiscard]] const std::vector<Diagnostic>& warnings() const { return open_.loaded.findings.warnings; }

  /// The controls with their values, and facts about the scene.
  Json state(const Value& request);

  /// With `quick`, it may be a rough one. Without, it is empty if another request came meanwhile. `term` picks one.
  std::optional<TunerFrame> frame(const Value& request);

  /// In 8 bits, encoded as the frames are.
  Image target();

  /// The material at `pixel`, and the text that `lambent probe` prints.
  Json probe(const Value& request);

  /// Fits the `material` with that index to the target.
  Json fit(const Value& request);

  /// Writes the changes to their files, or none if one of those has changed since it was read.
  Json save(const Value& request);

  /// Reads the files again.
  Json reload(const Value& request);

 private:
  struct Reading {
    SceneDocument document;
    Moment moment;
    Scene scene;
  };

  std::unique_lock<std::mutex> take_turn();
  OpenScene open(double seconds);
  Reading read(const Value& request);

  TunerSettings settings_;
  std::mutex turn_;
  std::atomic<int> waiting_{0};
  AssetCache assets_;
  BvhCache bvhs_;
  OpenScene open_;
  KeptFrame whole_{std::size_t{1} << 30U};
  KeptFrame rough_{std::size_t{1} << 28U};
  double reshading_seconds_ = 0;
};

}  // namespace lambent
