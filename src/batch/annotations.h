#pragma once

#include "io/image/frame_files.h"

// What a worker measures of a picture for a data set. It goes into the task's record, so that the files which describe
// many pictures can be written without loading a model or reading an image.
namespace lambent {

/// It needs the AOVs depth, and mask.NAME for each label.
struct AnnotationRequest {
  Strings labels;                 ///< the names of the objects to measure
  std::vector<Path> silhouettes;  ///< if not empty, a PNG for each label, with its mask as if nothing hid it
  std::optional<Path> mesh;       ///< a PLY file of the first label
  bool run_lengths = false;
  int points = 0;  ///< so many points on the model, and as many on all else, are looked for
};

/// Some pixels: how many, and the least and greatest column and row.
struct Extent {
  std::size_t count = 0;
  std::array<int, 2> low{};
  std::array<int, 2> high{};
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Extent, count, low, high)

/// A label in one picture.
struct Sighting {
  Extent visible;
  std::vector<std::uint32_t> run_lengths;  ///< of that mask, down the columns, from a run of misses on

  // These come with a silhouette.
  Extent whole;  ///< as if nothing hid it, and the picture went on for its own size to each side
  std::size_t count_in_frame = 0;
  std::array<double, 12> to_camera{};  ///< the rows of its rigid pose
  std::array<double, 3> size{};
  double diameter = 0;  ///< comes with a mesh
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sighting, visible, run_lengths, whole, count_in_frame, to_camera, size, diameter)

struct SeenPoint {
  std::size_t id;  ///< the same in all pictures of one scene
  std::array<float, 3> position;
  std::array<float, 2> pixel;
  std::array<int, 3> color;  ///< the picture's, from 0 to 255
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SeenPoint, id, position, pixel, color)

struct Annotations {
  std::vector<Sighting> sightings;  ///< one for each label
  std::vector<SeenPoint> points;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Annotations, sightings, points)

/// The silhouettes, and then the mesh.
std::vector<Path> files_of(const AnnotationRequest& request);

/// The annotations, and the bytes of each of the request's files.
std::pair<Annotations, Strings> annotate(const AnnotationRequest& request, const LoadedScene& loaded,
                                         const Calibration& camera, const RenderedFrame& frame,
                                         const std::function<Stage(const Scene&)>& build);

}  // namespace lambent
