#include "support/program.h"

namespace lambent {
namespace {

using AovFiles = ProgramTest;

TEST_F(AovFiles, PngsHoldWholeNumbers) {
  // The wall, 5 away, covers the left half.
  const Json json = run_json({"render", "wall.json", "-o", "a.exr", "--aov", "depth,mask,normal,object_id,albedo",
                              "--aov-format", "png", "--set", R"(objects.0.transform=[{"translate": [-50, 0, 0]}])",
                              "--set", "objects.0.material.diffuse=[0.2, 0.4, 1]"});
  EXPECT_EQ(json["depth_scale"], 0.001);
  EXPECT_EQ(json["camera"]["cx"], 3.5);
  const std::vector<std::pair<std::string, Vec3>> expected{{"depth", Vec3{5000}},
                                                           {"mask", Vec3{255}},
                                                           {"normal", {128, 128, 255}},
                                                           {"object_id", Vec3{1}},
                                                           {"albedo", {51, 102, 255}}};
  for (const auto& [name, level] : expected) {
    const Image image = read_image(folder / ("a." + name + ".png"));
    EXPECT_TRUE(near(color_at(image, 1, 1), level, 0)) << name;
    EXPECT_TRUE(near(color_at(image, 6, 1), Vec3{0}, 0)) << name;
  }
  // The header's bit depth and colour type, 0 for grey.
  EXPECT_EQ(folder.read("a.depth.png").substr(24, 2), (std::string{16, 0}));
  EXPECT_EQ(folder.read("a.mask.png").substr(24, 2), (std::string{8, 0}));
}

TEST_F(AovFiles, AUvOutsideTheUnitSquareWrapsAround) {
  const std::string mesh = R"(objects.0={"shape": "mesh", "positions": [[-50, -50, 0], [50, -50, 0], [0, 50, 0]],
    "triangles": [[0, 1, 2]], "uvs": [[2.25, -0.25], [2.25, -0.25], [2.25, -0.25]]})";
  ASSERT_EQ(run({"render", "wall.json", "--aov", "uv", "--aov-format", "png", "--set", mesh}).code, 0);
  EXPECT_TRUE(near(middle_color(read_image(folder / "wall.uv.png")), Vec3{0.25, 0.75, 0} * 65535.0, 1));
}

TEST_F(AovFiles, ADepthThatDoesNotFitIsNeverAMiss) {
  expect_refusal({"render", "wall.json", "--aov", "mask,depth", "--aov-format", "png", "--set", "camera.position.2=70"},
                 "depth does not fit");
  EXPECT_EQ(folder.list(), Strings{"wall.json"});
  for (const auto& [scale, level] : {std::pair{"0.00005", 65535}, {"100", 1}}) {
    const Outcome outcome =
        run({"render", "wall.json", "--aov", "depth", "--aov-format", "png", "--depth-scale", scale});
    EXPECT_EQ(outcome.code, 0);
    EXPECT_TRUE(contains(outcome.err, "the nearest level is written for 48 pixels"));
    EXPECT_TRUE(near(middle_color(read_image(folder / "wall.depth.png")), Vec3{1.0 * level}, 0));
  }
  expect_refusal({"render", "wall.json", "--aov", "Position", "--aov-format", "png"}, "cannot hold");
  expect_refusal({"render", "wall.json", "--aov", "depth", "--depth-scale", "1"}, "add --aov-format png");
}

}  // namespace
}  // namespace lambent
