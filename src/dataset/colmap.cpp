#include <glm/gtc/quaternion.hpp>
#include <map>

#include "dataset/layout.h"

// COLMAP's text model has two lines for each image. A pose takes the world to OpenCV's camera axes, and its quaternion
// has w first. The centres of pixels lie at halves, and a mask has its image's whole name and then ".png".
//
// Gaussian splatting takes a PINHOLE for centred, and starts from the points and their colours. nerfstudio finds the
// splits in SPLIT_list.txt, and takes a level of depth for 0.001.
namespace lambent {
namespace {

/// About as many as structure from motion finds on one object.
AnnotationRequest request_colmap_points(const DatasetFacts& /*facts*/, const Shot& /*shot*/) {
  return {.points = 5000};
}

struct PointTrack {
  const SeenPoint* first = nullptr;
  Strings observations;
};

/// The points that two training views see, or the only one. Views that are held out give nothing away.
std::map<std::size_t, PointTrack> find_tracks(const DatasetFacts& facts, std::span<const Shot> shots) {
  std::map<std::size_t, PointTrack> tracks;
  for (const Shot& shot : shots) {
    for (std::size_t k = 0; k < shot.annotations.points.size() && shot.split == train; ++k) {
      const SeenPoint& point = shot.annotations.points[k];
      PointTrack& track = tracks.try_emplace(point.id, PointTrack{&point}).first->second;
      if (track.first->position == point.position) track.observations.push_back(fmt::format("{} {}", shot.view + 1, k));
    }
  }
  std::erase_if(tracks,
                [&](const auto& one) { return std::ssize(one.second.observations) < std::min(facts.views[train], 2); });
  return tracks;
}

std::vector<TextFile> describe_colmap_model(const DatasetFacts& facts, std::span<const Shot> shots) {
  std::string lenses = fmt::format("# depth_scale {}\n# CAMERA_ID MODEL WIDTH HEIGHT FX FY CX CY\n", facts.depth_scale);
  std::string images = "# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, then a line of (X Y POINT3D_ID)\n";
  std::string points = "# POINT3D_ID X Y Z R G B ERROR (IMAGE_ID POINT2D_IDX)\n";
  std::array<std::string, 3> lists;
  const std::map<std::size_t, PointTrack> tracks = find_tracks(facts, shots);
  for (const auto& [id, track] : tracks) {
    points += fmt::format("{} {} {} 0 {}\n", id + 1, fmt::join(track.first->position, " "),
                          fmt::join(track.first->color, " "), fmt::join(track.observations, " "));
  }
  for (const Shot& shot : shots) {
    const Calibration& camera = shot.camera;
    const int id = shot.view + 1;
    const int lens = has_same_lens(camera, shots[0].camera) ? 1 : id;
    if (lens == id) {
      lenses += fmt::format("{} PINHOLE {} {} {} {} {} {}\n", lens, camera.size.x, camera.size.y, camera.focal.x,
                            camera.focal.y, camera.center.x + 0.5, camera.center.y + 0.5);
    }
    Strings seen;
    for (const SeenPoint& point : shot.annotations.points) {
      const auto track = tracks.find(point.id);
      const bool is_in_track =
          shot.split == train && track != tracks.end() && track->second.first->position == point.position;
      seen.push_back(fmt::format("{} {} {}", point.pixel[0] + 0.5F, point.pixel[1] + 0.5F,
                                 is_in_track ? static_cast<long>(point.id) + 1 : -1));
    }
    const glm::dquat q = glm::quat_cast(Mat3{camera.world_to_camera});
    const Vec3 t{camera.world_to_camera[3]};
    const std::string name = view_image(colmap_layout, shot.view).filename();
    images += fmt::format("{} {} {} {} {} {} {} {} {} {}\n{}\n", id, q.w, q.x, q.y, q.z, t.x, t.y, t.z, lens, name,
                          fmt::join(seen, " "));
    lists.at(shot.split) += name + '\n';
  }
  const Path& folder = shots[0].folder;
  std::vector<TextFile> files;
  for (const Split split : all_splits) {
    if (is_split(facts.views))
      files.push_back(
          {folder / fmt::format("{}_list.txt", split_words.at(split)), lists.at(or_stand_in(split, facts.views))});
  }
  files.insert(files.end(), {{folder / "sparse/0/points3D.txt", points},
                             {folder / "sparse/0/cameras.txt", lenses},
                             {folder / "sparse/0/images.txt", images}});
  return files;
}

}  // namespace

const Layout colmap_layout{.word = "colmap",
                           .folder = "{name}",
                           .image = "images/{view:04}.png",
                           .mask = "masks/{view:04}.png.png",
                           .depth_scale = 0.001,
                           .request = request_colmap_points,
                           .describe_model = describe_colmap_model};

}  // namespace lambent
