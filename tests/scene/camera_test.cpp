#include <fmt/core.h>

#include "support/support.h"

namespace lambent {
namespace {

const std::string shapes = R"({"image": {"width": 80, "height": 60}, "camera": {"position": [0, 0, 8]},
  "lights": [{"type": "directional", "to_light": [1, 2, 3]}], "ambient": 0.2,
  "objects": [{"name": "ball", "shape": "sphere", "material": {"specular": 1}, "transform": [{"translate": [1.1, 0.3, 0]}]},
              {"name": "plank", "shape": "box", "size": [4, 0.3, 1], "transform": [{"rotate": {"axis": [1, 2, 3], "angle": 40}}]}]})";

/// The columns and rows of the pixels that are not black.
Bounds covered_pixels(const Image& image) {
  Bounds covered;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      if (color_at(image, x, y) != Vec3{0}) extend(covered, Vec3{x, y, 0});
    }
  }
  return covered;
}

TEST(Camera, OrthographicMatricesMatchTheLookAtCamera) {
  const Image expected = picture(
      shapes, {R"(camera={"type": "orthographic", "height": 6, "position": [0, 0, 8], "near": 7.5, "far": 12})"});
  const auto from_depth_row = [](std::string_view row, std::string_view clip_depth) {
    return picture(shapes, {fmt::format(R"(camera={{"type": "matrices", "clip_depth": "{}",
      "view": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -8, 1], "projection": [[0.25, 0, 0, 0], [0, "= 1/3", 0, 0], {}, [0, 0, 0, 1]]}})",
                                        clip_depth, row)});
  };
  EXPECT_GT(count_pixels(expected, [](const Vec3& color) { return color.x > 0; }), 300);
  EXPECT_EQ(count_differing(from_depth_row(R"([0, 0, "= -2/4.5", "= -19.5/4.5"])", "-1..1"), expected, 1e-4), 0);
  EXPECT_EQ(count_differing(from_depth_row(R"([0, 0, "= -1/4.5", "= -7.5/4.5"])", "0..1"), expected, 1e-4), 0);
  EXPECT_EQ(count_differing(from_depth_row(R"([0, 0, "= 1/4.5", "= 12/4.5"])", "0..1"), expected, 1e-4),
            0);  // reversed
}

TEST(Camera, AParallelViewSeesBehindItsEyeWithANegativeNear) {
  const std::string parallel = R"(camera={"type": "orthographic", "height": 6, "position": [0, 0, 8]})";
  EXPECT_EQ(
      count_differing(picture(shapes, {parallel, "camera.position.2=-5", "camera.look_at.2=-6", "camera.near=-1e6"}),
                      picture(shapes, {parallel}), 1e-4),
      0);
}

TEST(Camera, AVeryLongLensGivesTheParallelPicture) {
  EXPECT_EQ(count_differing(picture(shapes, {"camera.position.2=1e8", "camera.fov_y== 2 * degrees(atan(3e-8))"}),
                            picture(shapes, {R"(camera={"type": "orthographic", "height": 6, "position": [0, 0, 8]})"}),
                            1e-3),
            0);
}

TEST(Camera, AnOrbitKeepsAllInViewAndFillsIt) {
  for (const std::string type : {"perspective", "orthographic"}) {
    for (const int elevation : {-90, 0, 20, 90}) {
      double fullest = 0;
      for (int azimuth = 0; azimuth < 360; azimuth += 30) {
        const Bounds covered = covered_pixels(picture(
            shapes,
            {fmt::format(R"(camera={{"type": "{}", "orbit": {{"azimuth": {}, "elevation": {}, "margin": 0.1}}}})", type,
                         azimuth, elevation)}));
        const Vec3 reach =
            glm::max(Vec3{39.5, 29.5, 0} - covered.low, covered.high - Vec3{39.5, 29.5, 0}) / Vec3{40, 30, 1};
        fullest = std::max(fullest, max_component(reach));
      }
      EXPECT_LE(fullest, 1 / 1.1) << type << elevation;
      EXPECT_GT(fullest, 0.85) << type << elevation;
    }
  }
}

TEST(Camera, AnOrbitTurnsFromZAndFramesTimeZero) {
  const auto camera_with = [](const Strings& sets, double seconds = 0) {
    return std::get<LookAtCamera>(
        load(R"({"camera": {"fov_y": 60, "orbit": {"azimuth": 0, "elevation": 0, "margin": 0, "objects": ["ball"]}},
      "objects": [{"name": "ball", "shape": "sphere", "transform": [{"translate": ["= 9 * t", 0, 0]}]}, {"shape": "box", "size": 50}]})",
             sets, seconds)
            .scene.camera);
  };
  EXPECT_TRUE(near(camera_with({}).position, {0, 0, 2}));  // 1 / sin(30)
  EXPECT_TRUE(near(camera_with({}, 1).position, {0, 0, 2}));
  EXPECT_TRUE(near(camera_with({"camera.orbit.azimuth=90"}).position, {2, 0, 0}));
  EXPECT_TRUE(near(camera_with({"camera.orbit.elevation=30"}).position, {0, 1, std::sqrt(3)}));
  EXPECT_TRUE(near(camera_with({"camera.up=[0, 0, 1]"}).position, {0, -2, 0}));
  EXPECT_TRUE(near(camera_with({"camera.up=[0, 0, 1]", "camera.orbit.azimuth=90"}).position, {2, 0, 0}));
}

}  // namespace
}  // namespace lambent
