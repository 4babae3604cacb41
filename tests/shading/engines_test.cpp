// Other engines' forms of the equation, tone maps and fog. Every expected value is worked out on paper.

#include "library/probe_job.h"
#include "support/support.h"

namespace lambent {
namespace {

/// One pixel that looks down the normal of a quad from a depth of 5.
const std::string facing_quad = R"({"image": {"width": 1, "height": 1}, "camera": {"position": [0, 0, 5]},
  "lights": [{"type": "directional", "to_light": [0, 0, 1]}],
  "materials": {"m": {"diffuse": 1}}, "objects": [{"shape": "quad", "size": 4, "material": "m"}]})";

testing::AssertionResult shows(const Strings& sets, const Vec3& expected, const PixelFormat& format = float_format) {
  return near(middle_color(picture(facing_quad, sets, format)), expected);
}

testing::AssertionResult shows(const Strings& sets, double grey, const PixelFormat& format = float_format) {
  return shows(sets, Vec3{grey}, format);
}

TEST(ThreeJsEquation, HasPiANormalizedHighlightAndFresnel) {
  const std::string three = "convention=three.js";
  EXPECT_TRUE(shows({three, "ambient=1", "materials.m.emissive=0.25"}, 0.25 + 2 / pi));
  // At 60 degrees N.H = V.H = cos 30, so f = 2^-10.21364 = 0.00084215, and N.L (8 + 2) / 8 N.H^8 = 0.19775391.
  const Strings glossy{three, "lights.0.to_light=[0, 1.7320508, 1]",
                       R"(materials.m={"diffuse": 0, "specular": 0.5, "shininess": 8})"};
  EXPECT_TRUE(shows(glossy, 0.19775391 * 0.50042107 / pi));
  EXPECT_TRUE(shows({glossy[0], glossy[1], glossy[2], R"(materials.m.specular_map={"pixels": [[0.5]]})"},
                    0.5 * 0.19775391 * 0.50042107 / pi));
  EXPECT_TRUE(shows({glossy[0], glossy[1], glossy[2], "materials.m.specular=[0.5, 0, 0]"},
                    Vec3{0.50042107, 0.00084215, 0.00084215} * 0.19775391 / pi));
  EXPECT_EQ(middle_color(picture(facing_quad, {glossy[0], glossy[1], glossy[2], "materials.m.specular=0"})), Vec3{0});
}

TEST(ThreeJsEquation, DecayRangeAndCone) {
  const std::string lamp = R"(lights.0={"type": "point", "position": [0, 0, 2]})";
  EXPECT_TRUE(shows({lamp, "lights.0.decay=3"}, 0.125));
  EXPECT_TRUE(shows({lamp, "lights.0.decay=2", "lights.0.position.2=0.05", "lights.0.intensity=0.001"}, 0.1));
  EXPECT_TRUE(shows({lamp, "lights.0.range=4", "lights.0.range_fade=1"}, 15.0 / 16));
  EXPECT_TRUE(shows({lamp, "lights.0.range=4", "convention=three.js"}, 225.0 / 256 / 4 / pi));
  // cos a = 0.6 lies at 0.2 of the way from cos 60 to 1, and its smoothstep is 0.104.
  const std::string spot =
      R"(lights.0={"type": "spot", "position": [0, 0, 2], "direction": [0.8, 0, -0.6], "outer_angle": 60, "inner_angle": 0})";
  EXPECT_TRUE(shows({spot}, 0.2));
  EXPECT_TRUE(shows({spot, "lights.0.smooth_cone=true"}, 0.104));
}

TEST(HemisphereLight, MixesGroundAndSkyByTheNormal) {
  const std::string sky =
      R"(lights.0={"type": "hemisphere", "color": [1, 0, 0], "ground": [0, 0, 1], "intensity": 0.5})";
  EXPECT_TRUE(shows({sky}, {0.25, 0, 0.25}));
  EXPECT_TRUE(shows({sky, "lights.0.up=[0, 4, 3]"}, {0.4, 0, 0.1}));
}

TEST(CameraSpaceLight, FollowsTheCamera) {
  // The camera looks along -(0.6, 0, 0.8), so its right is (0.8, 0, -0.6), or the opposite if it is left-handed.
  const Strings moved{"camera.position=[3, 0, 4]", "lights.0.space=camera"};
  EXPECT_TRUE(shows(moved, 0.8));
  EXPECT_TRUE(shows({moved[0], moved[1], "lights.0.to_light=[-1, 0, 0]"}, 0.6));
  EXPECT_TRUE(shows({moved[0], moved[1], "lights.0.to_light=[1, 0, 0]", "camera.handedness=left"}, 0.6));
  EXPECT_TRUE(
      shows({moved[0], R"(lights.0={"type": "point", "position": [0, 0, -3], "decay": 2, "space": "camera"})"}, 0.2));
}

TEST(ToneMaps, ComeAfterExposureAndBeforeClamping) {
  EXPECT_TRUE(shows({"image.exposure=0.25", "lights.0.intensity=2.4"}, 153, bytes_format));
  EXPECT_TRUE(shows({"image.exposure=4", "image.tone_map=reinhard"}, 204, bytes_format));
  EXPECT_TRUE(shows({"image.exposure=0.5", "image.tone_map=neutral"}, 0.46));
  EXPECT_TRUE(shows({"image.tone_map=neutral"}, 1 - 0.0576 / 0.44));
  EXPECT_TRUE(near(middle_color(picture(facing_quad, {"image.exposure=0.6", "image.tone_map=aces"})),
                   Vec3{1.024488063 / 1.654761}, 1e-4));
  EXPECT_TRUE(shows({"image.tone_map=reinhard", "image.background=0.5", "objects.0.visible=false"}, 0.5));
  EXPECT_TRUE(
      shows({"image.tone_map=reinhard", "image.background=0.5", R"(materials.m={"diffuse": 0, "mirror": 1})"}, 0.5));
}

TEST(Fog, HasFourFormsOfTheViewDepth) {
  const std::string ranged = R"(fog={"near": 4, "far": 8})";
  const std::string dense = R"(fog={"density": 0.1})";
  EXPECT_TRUE(shows({ranged, "fog.color=[0, 1, 2]"}, {0.75, 1, 1.25}));
  EXPECT_TRUE(shows({ranged, "fog.form=smoothstep"}, 0.84375));
  EXPECT_TRUE(shows({dense}, 0.60653066));
  EXPECT_TRUE(shows({dense, "fog.form=exp2"}, 0.77880078));
  EXPECT_TRUE(shows({ranged, "fog.mixing=encoded", "image.encoding=2"}, 0.5625));
  EXPECT_TRUE(shows({ranged, "image.background=0.5", "objects.0.visible=false"}, 0.5));
  // Tilted, the corners lie at other depths than the hit.
  EXPECT_TRUE(
      shows({dense, "shading.frequency=vertex", R"(objects.0.transform=[{"rotate_y": 60}])"}, 0.5 * 0.60653066));
  EXPECT_TRUE(
      shows({ranged, "fog.color=0.4", "image.background=1", R"(materials.m={"diffuse": 0, "mirror": 1})"}, 0.85));
  EXPECT_TRUE(contains(error_of([&] { load(facing_quad, {ranged, "fog.density=1"}); }), "fog.near"));
  EXPECT_TRUE(contains(error_of([&] { load(facing_quad, {ranged, "fog.far=4"}); }), "must be above 4"));
}

TEST(EncodedBlending, MixesWhatIsStored) {
  const Strings glass{"image.encoding=srgb", "materials.m.opacity=0.4"};
  EXPECT_TRUE(shows(glass, 170, bytes_format));
  EXPECT_TRUE(shows({glass[0], glass[1], "image.blending=encoded"}, 102, bytes_format));
  EXPECT_TRUE(shows({glass[0], glass[1], "image.blending=encoded"}, 0.13286832));
}

TEST(Modulate, ClampsBeforeTheTexel) {
  const Strings bright{R"(materials.m={"diffuse": 2, "specular": 0.2, "diffuse_map": {"pixels": [[0.4]]}})",
                       "convention=opengl-fixed"};
  EXPECT_TRUE(shows({bright[0]}, 255, bytes_format));
  EXPECT_TRUE(shows(bright, 102, bytes_format));
  EXPECT_TRUE(shows({bright[0], bright[1], "shading.separate_specular=true"}, 153, bytes_format));
  EXPECT_TRUE(shows({bright[0], bright[1], "materials.m.diffuse=0", "materials.m.emissive=0.3"}, 51, bytes_format));
}

// The view passes through x = 1, where V = (-1, 0, 1) / sqrt(2), and N.H = cos 22.5.
TEST(LocalViewer, HoldsInAnOrthographicViewIfAskedFor) {
  const Strings shiny{R"(camera={"type": "orthographic", "height": 1, "position": [0, 0, 1]})",
                      "image.pixel_center=[1.5, 0.5]", R"(materials.m={"diffuse": 0, "specular": 1, "shininess": 1})"};
  EXPECT_TRUE(shows(shiny, 1));
  EXPECT_TRUE(shows({shiny[0], shiny[1], shiny[2], "shading.viewer=local"}, 0.92387953));
}

TEST(ProbedColor, IsFinishedAndItsTermsAreNot) {
  const Scene scene = load(facing_quad, {R"(fog={"near": 4, "far": 8})", "image.tone_map=reinhard"}).scene;
  BvhCache bvhs;
  const Json point = probe(build_stage(scene, bvhs), {0, 0})["samples"].at(0)["points"].at(0);
  EXPECT_TRUE(near(numbers_of(point["sum"]), Vec3{1}));
  EXPECT_TRUE(near(numbers_of(point["color"]), Vec3{0.375}));
}

}  // namespace
}  // namespace lambent
