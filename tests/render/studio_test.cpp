// The ground, the backdrop and tight framing: what the built-in scene is made of.

#include <fmt/core.h>

#include <random>

#include "render/kept_frame.h"
#include "support/support.h"

namespace lambent {
namespace {

/// An unseen disk of radius 1, 1 above the ground, from above. A unit is 25 pixels.
const std::string disk_over_ground = R"({"image": {"width": 301, "height": 301, "background": 1}, "ambient": 1,
  "camera": {"type": "orthographic", "height": 12.04, "position": [0, 9, 0], "up": [0, 0, -1]},
  "ground": {"height": 0, "opacity": 1, "distance": 4},
  "objects": [{"shape": "disk", "segments": 48, "visible": false,
               "transform": [{"rotate_x": -90}, {"translate": [0, 1, 0]}]}]})";

double darkness_at(const Image& image, double x, double z) {
  return 1 - color_at(image, 150 + static_cast<int>(25 * x), 150 + static_cast<int>(25 * z)).x;
}

TEST(Ground, ItsShadowIsTheShareOfTheSkyThatIsBlockedNearby) {
  // The disk covers the squared sines from 0 to 1/2, and lies the tangent to the side.
  double expected = 0;
  for (int i = 0; i < 100; ++i) expected += std::pow(1 - std::sqrt((i + 0.5) / (199.5 - i)) / 4, 2) / 200;
  const Image image = picture(disk_over_ground);
  EXPECT_NEAR(darkness_at(image, 0, 0), expected, 0.02);
  EXPECT_NEAR(darkness_at(image, 1, 0), darkness_at(image, 0, -1), 0.02);
  EXPECT_EQ(darkness_at(image, 5.8, 0), 0);
  EXPECT_NEAR(darkness_at(picture(disk_over_ground, {"ground.opacity=0.5"}), 0, 0), expected / 2, 0.01);
  EXPECT_NEAR(darkness_at(picture(disk_over_ground, {R"(objects.0.material={"opacity": 0.5})"}), 0, 0), expected / 2,
              0.01);
}

TEST(Ground, ALampCastsItsShareOfTheShadowAwayFromItself) {
  for (const std::string lamp :
       {R"({"type": "directional", "to_light": [-2, 1, 0]})", R"({"type": "point", "position": [-200, 100, 0]})"}) {
    const Image image = picture(disk_over_ground, {"ambient=0", "lights=[" + lamp + "]"});
    EXPECT_NEAR(darkness_at(image, 2, 0), std::pow(1 - 2.0 / 4, 2), 0.02) << lamp;
    EXPECT_EQ(darkness_at(image, -2, 0), 0) << lamp;
  }
}

TEST(Ground, IsNotSeenFromBelowOrWithoutShadows) {
  for (const char* change : {"camera.position=[0, -9, 0]", "shading.shadows=false", "objects.0.casts_shadows=false"})
    EXPECT_EQ(darkness_at(picture(disk_over_ground, {change}), 0, 0), 0) << change;
}

TEST(Ground, ATransparentPictureHasTheShadowInItsAlpha) {
  const Image clear = picture(disk_over_ground, {"image.transparent=true"}, {ChannelType::float32, Alpha::straight});
  const Vec4 middle = channels_at(clear, 150, 150);
  EXPECT_TRUE(near(middle, Vec3{0}));
  EXPECT_NEAR(middle.w, darkness_at(picture(disk_over_ground), 0, 0), 1e-5);
  EXPECT_EQ(channels_at(clear, 0, 0).w, 0);
}

TEST(Ground, LiesUnderTheLowestPointAtTimeZero) {
  const std::string bouncing = R"({"camera": {"orbit": {}}, "ground": {},
    "objects": [{"shape": "sphere", "transform": [{"translate": [0, "= 5 + t", 2]}]}]})";
  EXPECT_DOUBLE_EQ(load(bouncing, {}, 3).scene.ground.value_or(Ground{}).height, 4);
  EXPECT_DOUBLE_EQ(load(bouncing, {"camera.up=[0, 0, 1]"}).scene.ground.value_or(Ground{}).height, 1);
  const Scene stood = load(bouncing, {R"(objects.0.transform=[{"scale": [1, 3, 1]}, {"stand_on": 0.5}])"}).scene;
  EXPECT_TRUE(near(world_bounds(stood.objects[0]).low, {-1, 0.5, -1}));
  const Scene z_up =
      load(bouncing,
           {R"(camera={"position": [0, -9, 3], "up": [0, 0, 1]})", R"(objects.0.transform=[{"stand_on": 2}])"}, 1)
          .scene;
  EXPECT_TRUE(near(world_bounds(z_up.objects[0]).low, {-1, -1, 2}));
  EXPECT_NEAR(z_up.ground.value_or(Ground{}).height, 2, 1e-12);
}

TEST(Ground, AnObjectOutOfViewDoesNotChangeTheShadow) {
  const Strings seen{"ground={\"height\": 0}", "objects.0.visible=true", "camera={\"position\": [0, 4, 9]}"};
  const Image alone = picture(disk_over_ground, seen);
  const Image image = picture(
      disk_over_ground,
      {seen[0], seen[1], seen[2], R"(objects.1={"shape": "box", "transform": [{"translate": [300, 1, -300]}]})"});
  EXPECT_GT(darkness_at(alone, 0, 0), 0.03);
  EXPECT_NEAR(darkness_at(image, 0, 0), darkness_at(alone, 0, 0), 0.01);
}

TEST(Ground, UnderATightOrbitItsShadowEndsBeforeTheBorder) {
  const Image image = picture(R"({"image": {"width": 60, "height": 90, "background": 1}, "ambient": 1, "ground": {},
    "camera": {"orbit": {"tight": true}}, "objects": [{"shape": "sphere", "material": {"diffuse": 1}}]})");
  for (int y = 0; y < image.height; ++y) EXPECT_NEAR(color_at(image, 0, y).x, 1, 0.002) << y;
  EXPECT_GT(count_pixels(image, [](const Vec3& color) { return color.x < 0.9; }), 50);
}

TEST(Ground, ALightsBrightnessChangesThePointsThatAreKept) {
  const Strings lamp{R"(lights=[{"type": "directional", "to_light": [-2, 1, 0]}])"};
  Scene scene = load(disk_over_ground, lamp).scene;
  const Scene before = scene;
  scene.materials[0].shininess = 3;
  EXPECT_TRUE(has_same_points(before, scene));
  scene.lights[0].intensity = 3;
  EXPECT_FALSE(has_same_points(before, scene));
}

TEST(Backdrop, CoversTheFrameAndShowsThroughColouredSurfaces) {
  const Scratch folder;
  folder.write("photo.ppm", ppm(4, 1, {{255, 0, 0}, {10, 200, 30}, {40, 50, 160}, {255, 255, 0}}));
  const auto shown = [&](const Strings& sets) {
    const std::string scene = R"({"camera": {"position": [0, 0, 5]}, "image":
      {"width": 4, "height": 1, "samples": 4, "encoding": "srgb", "tone_map": "aces", "backdrop": "photo.ppm"}})";
    return draw(load(scene, sets, 0, folder.path()).scene, bytes_format).image;
  };
  EXPECT_TRUE(near(color_at(shown({}), 1, 0), {10, 200, 30}));
  EXPECT_TRUE(near(color_at(shown({"image.width=2"}), 1, 0), {40, 50, 160}));
  const std::string wall = R"(objects=[{"shape": "quad", "size": 99, "material": {"diffuse": 0, )";
  EXPECT_TRUE(near(color_at(shown({wall + R"("opacity": 0.5}}])"}), 0, 0), {188, 0, 0}));
  EXPECT_TRUE(near(color_at(shown({wall + R"("mirror": 1}}])", "image.background=[0, 0, 1]"}), 0, 0), {0, 0, 255}));
  EXPECT_TRUE(contains(error_of([&] { shown({"image.background_map=library:studio"}); }), "not both"));
}

TEST(Backdrop, ABallOfGlassTurnsItRound) {
  const Scratch folder;
  folder.write("photo.ppm", ppm(2, 1, {{255, 0, 0}, {0, 0, 255}}));
  const std::string scene = R"({"camera": {"type": "orthographic", "height": 20, "position": [0, 0, 5]},
    "image": {"width": 200, "height": 100, "backdrop": "photo.ppm"},
    "objects": [{"shape": "sphere", "material": {"diffuse": 0, "opacity": 0, "ior": 1.5}}]})";
  const Vec3 left = color_at(draw(load(scene, {}, 0, folder.path()).scene).image, 97, 50);
  EXPECT_GT(left.z, left.x);
}

TEST(Mirrors, ShowAnEnvironmentLightInPlaceOfAFlatBackground) {
  const Scratch folder;
  folder.write("sky.ppm", ppm(2, 1, {{255, 0, 255}, {255, 0, 255}}));
  const std::string scene = R"({"camera": {"position": [0, 0, 5]}, "image": {"width": 3, "height": 3, "background": 1},
    "lights": [{"type": "environment", "map": "sky.ppm", "intensity": 0.5}],
    "objects": [{"shape": "quad", "size": 99, "material": {"diffuse": 0, "mirror": 0.5}}]})";
  EXPECT_TRUE(near(middle_color(draw(load(scene, {}, 0, folder.path()).scene).image), {0.25, 0, 0.25}, 1e-4));
}

/// The box around the white pixels.
Bounds drawn_part(const Image& image) {
  Bounds box;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      if (color_at(image, x, y).x > 0) extend(box, Vec3{x, y, 0});
    }
  }
  return box;
}

const std::string tightly_framed = R"({"image": {"width": 160, "height": 120, "samples": 4}, "ambient": 1,
  "camera": {"orbit": {"tight": true, "margin": 0.25}}, "objects": [{"shape": "box"}]})";

TEST(Framing, AnyShapeFillsATightFrameButForTheMargin) {
  std::mt19937 random{5};
  std::uniform_real_distribution<double> share;
  for (int trial = 0; trial < 20; ++trial) {
    const std::array sides{0.2 + 5 * share(random), 0.2 + 5 * share(random), 0.2 + 5 * share(random)};
    const Bounds box =
        drawn_part(picture(tightly_framed, {fmt::format("objects.0.size=[{}, {}, {}]", sides[0], sides[1], sides[2]),
                                            fmt::format("camera.orbit.azimuth={}", 360 * share(random)),
                                            trial % 2 == 0 ? "camera.type=perspective" : "camera.type=orthographic"}));
    const Vec2 first = Vec2{box.low} - Vec2{16, 12};
    const Vec2 last = Vec2{143, 107} - Vec2{box.high};
    EXPECT_GE(std::min({first.x, first.y, last.x, last.y}), -1) << trial;
    EXPECT_LE(std::min(first.x + last.x, first.y + last.y), 4) << trial;
  }
}

TEST(Framing, ATurntableKeepsOneFraming) {
  const auto eye = [](const Strings& sets, double seconds) {
    return std::get<LookAtCamera>(load(tightly_framed, sets, seconds).scene.camera).position;
  };
  const Strings orbiting{"objects.0.size=[5, 1, 1]", "camera.orbit.azimuth== 90 * t"};
  EXPECT_TRUE(near(eye(orbiting, 2), Mat3{rotation({0, 1, 0}, 90)} * eye(orbiting, 1)));
  const Strings spinning{"objects.0.size=[1, 1, 5]", R"(objects.0.transform=[{"rotate_y": "= 90 * t"}])"};
  for (const double seconds : {0.1, 0.7, 1.3}) {
    const Bounds box = drawn_part(draw(load(tightly_framed, spinning, seconds).scene).image);
    EXPECT_GE(std::min(box.low.x, 159 - box.high.x), 15) << seconds;
  }
}

TEST(Framing, FacesWithoutAreaAndStrayPointsDoNotCount) {
  const Scratch folder;
  const auto top_of = [&](const Path& file, const std::string& text) {
    return world_bounds(load_file(folder.write(file, text)).scene.objects.at(0), false).high.y;
  };
  const std::string corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 900 0\nf 1 2 3\n";
  EXPECT_EQ(top_of("line.obj", corners + "f 1 3 4\nf 4 4 4\n"), 1);
  EXPECT_EQ(top_of("spire.obj", corners + "f 1 2 4\n"), 900);

  const auto cloud = [](int more, const std::function<Vec3(int)>& place) {
    std::string text = fmt::format(
        "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\nend_header\n",
        1000 + more);
    for (int i = 0; i < 1000; ++i) text += fmt::format("{} {} {}\n", i % 10, i / 10 % 10, i / 100);
    for (int i = 0; i < more; ++i) text += fmt::format("{} {} {}\n", place(i).x, place(i).y, place(i).z);
    return text;
  };
  EXPECT_LT(top_of("strays.ply", cloud(30, [](int i) { return Vec3{i * i % 17, 20 + 7 * i, i}; })), 12);
  EXPECT_GT(world_bounds(load_file(folder.path() / "strays.ply").scene.objects.at(0)).high.y, 220);
  EXPECT_GT(top_of("moon.ply", cloud(30, [](int i) { return Vec3{0.01 * i, 30, 0}; })), 30);
}

}  // namespace
}  // namespace lambent
