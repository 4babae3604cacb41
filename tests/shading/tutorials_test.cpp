// What the usual OpenGL tutorials do, beyond the plain equation.

#include "support/program.h"

namespace lambent {
namespace {

double wall_under(const Strings& sets) { return middle_color(picture(lit_wall, sets)).x; }

TEST(Tutorials, TheExponentialToneMapFollowsTheExposure) {
  EXPECT_NEAR(wall_under({"image.tone_map=exponential", "image.exposure=2"}), 1 - std::exp(-1.2), 1e-5);
}

TEST(Tutorials, AFloorThatIsWoundAgainstItsNormalsDoesNotShadowItself) {
  const Strings clockwise{"shading.back_faces=keep", R"(objects.0={"shape": "mesh", "material": {"diffuse": 1},
    "positions": [[-9, -9, 0], [0, 9, 0], [9, -9, 0]], "normals": [[0, 0, 1], [0, 0, 1], [0, 0, 1]], "triangles": [0, 1, 2]})"};
  EXPECT_NEAR(wall_under(clockwise), 0.6, 1e-5);
}

TEST(Tutorials, ShadowsMayFallAnotherWayThanTheLight) {
  const std::string blocker =
      R"(objects.1={"shape": "sphere", "visible": false, "transform": [{"translate": [3, 0, 3]}]})";
  EXPECT_NEAR(wall_under({blocker}), 0.6, 1e-5);
  EXPECT_EQ(wall_under({blocker, "lights.0.shadow_direction=[-1, 0, -1]"}), 0);
  EXPECT_EQ(
      wall_under({blocker, R"(lights.0={"type": "point", "position": [0, 0, 1], "shadow_direction": [-1, 0, -1]})"}),
      0);
}

TEST(Tutorials, AFlashlightsAmbientTermMayReachOutsideItsCone) {
  const Strings torch{"image.width=1", "image.height=1", R"(lights.0={"type": "spot", "position": [0, 0, 2],
    "direction": [1, 0, 0], "outer_angle": 10, "ambient": 0.5, "attenuation": [0, 1, 0]})"};
  EXPECT_EQ(wall_under(torch), 0);
  EXPECT_NEAR(wall_under({torch[0], torch[1], torch[2], "lights.0.ambient_outside=true"}), 0.25, 1e-5);
}

using TutorialFiles = ProgramTest;

TEST_F(TutorialFiles, AMapsOwnEncodingIsUndoneBeforeItIsFiltered) {
  folder.write("a.ppm", ppm(2, 1, {{128, 128, 128}, {0, 0, 0}}));
  const auto shown = [&](const std::string& encoding) {
    const Strings sets{R"(objects.0.material.diffuse_map={"scale": 0, "file": ")" + (folder / "a.ppm").string() +
                       R"(", "encoding": )" + encoding + "}"};
    return wall_under(sets) / 0.6;
  };
  EXPECT_NEAR(shown(R"("srgb")"), 0.21586 / 2, 1e-5);
  EXPECT_NEAR(shown("2"), 128.0 / 255 * 128 / 255 / 2, 1e-5);
}

TEST_F(TutorialFiles, AJpegTextureMayBeOffByThreeLevels) {
  folder.write("a.ppm", ppm(8, 8, std::vector(64, glm::ivec3{100})));
  ASSERT_EQ(
      run({"render", "wall.json", "-o", "a.jpg", "--set", "objects=[]", "--set", "image.background== 100/255"}).code,
      0);
  const auto passes = [&](const std::string& texture, int level) {
    folder.write("mine.ppm", ppm(8, 6, std::vector(48, glm::ivec3{level})));
    return run({"compare", "wall.json", "mine.ppm", "--set",
                R"(objects.0.material={"diffuse": 0, "emissive_map": ")" + texture + "\"}"})
               .code == 0;
  };
  EXPECT_TRUE(passes("a.jpg", 104));
  EXPECT_FALSE(passes("a.jpg", 105));
  EXPECT_FALSE(passes("a.ppm", 102));
}

TEST(Tutorials, Direct3d9HasALocalViewer) {
  EXPECT_EQ(load(lit_wall, {"convention=direct3d9"}).scene.shading.viewer, Viewer::local);
}

TEST_F(TutorialFiles, ASceneHoldsItsToleranceUnlessOneIsGiven) {
  folder.write("mine.ppm", ppm(8, 6, std::vector(48, glm::ivec3{156})));
  for (const char* command : {"compare", "diagnose"}) {
    const Strings lenient{command, "wall.json", "mine.ppm", "--set", "shading.tolerance== 3/255"};
    EXPECT_EQ(run(lenient).code, 0) << command;
    EXPECT_EQ(run({command, "wall.json", "mine.ppm", "--set", lenient[4], "--tolerance", "2/255"}).code, 1) << command;
  }
  EXPECT_EQ(run_json({"compare", "wall.json", "mine.ppm", "--set", "shading.shadow_slack=3"}, 1)["shadow_slack"], 3);
}

}  // namespace
}  // namespace lambent
