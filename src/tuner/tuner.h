#pragma once

#include <atomic>
#include <mutex>

#include "render/kept_frame.h"
#include "tuner/followed_scene.h"

namespace lambent {

struct TunerFrame {
  Image image;
  bool is_final;  ///< it is what `render` gives
};

/// A request was made for an earlier revision of the files, in which its paths may have meant something else.
class StaleRequest : public std::runtime_error {
 public:
  StaleRequest() : std::runtime_error{"the files have changed"} {}
};

/// Answers the tuner's page. Each request is a JSON object with all of the page's `changes`, its `time` and the
/// `revision` of the files that it knows, so no answer depends on an earlier one. Any thread may call it. A bad request
/// throws InputError.
class Tuner {
 public:
  /// With a target, the scene takes its size.
  explicit Tuner(const OpenScene& scene, std::shared_ptr<const Image> target = nullptr);

  [[nodiscard]] const std::vector<Diagnostic>& warnings() const { return files().loaded.findings.warnings; }

  /// The same for each tuner of this scene file.
  [[nodiscard]] const std::string& id() const { return id_; }

  /// Reads the files again if they have changed. Returns their `revision`, their `fault` if they do not load, and the
  /// `progress` of a fit. It interrupts no frame unless they have changed.
  Json poll(const Value& request);

  /// The `revision`, the `owners` of values, and all `values` as the files have them.
  Json snapshot(const Value& request);

  /// The controls with their values, and facts about the scene.
  Json state(const Value& request);

  /// With `quick`, it may be a rough one. Without, it is empty if another request came meanwhile. `term` picks one.
  std::optional<TunerFrame> frame(const Value& request);

  /// In 8 bits, encoded as the frames are.
  Image target();

  /// The material at `pixel`, and the text that `lambent probe` prints.
  Json probe(const Value& request);

  /// Fits the `material` with that index, and the paths in the list `free`, to the target.
  Json fit(const Value& request);

  /// Ends the fit that is under way.
  Json stop(const Value& request);

  /// Writes the changes to their files, or none if one of those has changed since it was read. With `as_scene_file`,
  /// the built-in scene is first written as a file, and is tuned there from then on.
  Json save(const Value& request);

 private:
  std::unique_lock<std::mutex> take_turn();
  [[nodiscard]] const SceneFiles& files() const { return scene_.files(); }
  [[nodiscard]] Json snapshot_json() const;
  [[nodiscard]] Changes read_changes(const Value& request) const;
  /// The scene at the request's moment, without its changes.
  [[nodiscard]] OpenScene at_moment(const Value& request) const;
  [[nodiscard]] OpenScene changed_scene(const Value& request) const;
  void read_files(const Path& scene_file);
  void follow_files();

  std::shared_ptr<const Image> target_;
  std::mutex turn_;
  std::atomic<int> waiting_{0};
  std::string id_;
  FollowedScene scene_;
  std::vector<SceneValue> controls_;
  std::mutex stopping_;  ///< guards the source below
  std::stop_source stop_fit_;
  std::atomic<double> fit_progress_{0};
  KeptFrame whole_{std::size_t{1} << 30U};
  KeptFrame rough_{std::size_t{1} << 28U};
  double reshading_seconds_ = 0;
  double rough_pixels_ = 0x1p17;  ///< it follows the time that a rough frame takes
};

}  // namespace lambent
