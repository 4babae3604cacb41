#include <gtest/gtest.h>
#include <lambent/lambent.h>

#include <array>
#include <cmath>
#include <future>
#include <vector>

namespace {

/// At 4 x 2 pixels, the upper row is a white wall at N.L = 0.6, or 153 levels, and the lower row is black.
lambent::Scene half_wall() {
  return lambent::Scene::parse(R"({"image": {"width": 4, "height": 2}, "camera": {"position": [0, 0, 5]},
    "lights": [{"type": "directional", "to_light": [0, 0.8, 0.6]}],
    "objects": [{"name": "wall", "shape": "mesh", "material": {"diffuse": 1},
                 "positions": [-99, 0, 0, 99, 0, 0, 0, 99, 0], "triangles": [0, 1, 2]}]})");
}

int first_level(const lambent::Frame& frame) { return *std::get<const std::uint8_t*>(frame.pixels().data.first); }

TEST(Api, TakesPaddedAndBottomUpRows) {
  const lambent::Scene scene = half_wall();
  const std::array<std::uint8_t, 12> rows{0, 0, 0, 0, 77, 77, 153, 153, 153, 153, 77, 77};
  EXPECT_TRUE(compare(scene, {rows, 4, 2, 1, 6, true}).match);
  const lambent::Comparison flipped = diagnose(scene, {rows.data(), 4, 2, 1, 6}, {.max_pixels = 0});
  EXPECT_FALSE(flipped.match);
  EXPECT_NE(flipped.message.find("upside down"), std::string::npos) << flipped.message;
  EXPECT_TRUE(compare(scene, {std::vector{0.6F, 0.6F, 0.6F, 0.6F, 0.0F, 0.0F, 0.0F, 0.0F}, 4, 2, 1}).match);
}

TEST(Api, TakesBgrAndBgra) {
  lambent::Scene scene = half_wall();
  scene.set("objects.wall.material.diffuse", "[1, 0, 0]");
  const std::vector<std::uint8_t> bgr{0, 0, 153, 0, 0, 153, 0, 0, 0, 0, 0, 0};
  const std::vector<float> bgra{0, 0, 0.6F, 1, 0, 0, 0, 1};
  EXPECT_TRUE(compare(scene, {.data = bgr, .width = 2, .height = 2, .bgr = true}).match);
  EXPECT_FALSE(compare(scene, {bgr, 2, 2}).match);
  EXPECT_TRUE(compare(scene, {.data = bgra, .width = 1, .height = 2, .channels = 4, .bgr = true}).match);
}

TEST(Api, TakesTheOptionsOfCompare) {
  const lambent::Scene scene = half_wall();
  const std::vector<std::uint8_t> rows{153, 153, 153, 153, 99, 99, 99, 99};
  const std::vector<std::uint8_t> upper_row{255, 255, 255, 255, 0, 0, 0, 0};
  const lambent::ImageView image{rows, 4, 2, 1};
  const lambent::ImageView mask{upper_row, 4, 2, 1};
  EXPECT_FALSE(compare(scene, image, {.max_pixels = 0}).match);
  EXPECT_TRUE(compare(scene, image, {.max_pixels = SIZE_MAX}).match);
  EXPECT_TRUE(diagnose(scene, image, {.max_pixels = 0, .mask = mask}).match);
  EXPECT_TRUE(compare(scene, {std::vector<std::uint16_t>(8, 500), 4, 2, 1},
                      {.max_pixels = 0, .mask = mask, .aov = "depth", .depth_scale = 0.01})
                  .match);
  EXPECT_THROW(compare(scene, image, {.shift = std::nan("")}), lambent::InputError);
  EXPECT_THROW(compare(scene, image, {.shadow_slack = -1}), lambent::InputError);
  EXPECT_THROW(diagnose(scene, image, {.aov = "depth"}), lambent::InputError);
  EXPECT_THROW(lambent::Scene::parse(R"("library:gold")"), lambent::InputError);
}

TEST(Api, RefusesAViewThatIsLargerThanItsData) {
  const std::vector<std::uint8_t> rows(23);
  EXPECT_THROW(compare(half_wall(), {rows, 4, 2, 3}), lambent::InputError);
  EXPECT_THROW(compare(half_wall(), {rows, 4, 2, 1, 3}), lambent::InputError);
  EXPECT_THROW(compare(half_wall(), {}), lambent::InputError);
}

TEST(Api, SetsNumbersAndKeepsTheSceneIfThatFails) {
  lambent::Scene scene = half_wall();
  scene.set("objects.wall.material.diffuse", std::vector{0.2F, 1.0F, 1.0F});
  scene.set("lights.0.intensity", std::vector{2.0});
  EXPECT_THROW(scene.set("objects.wall.triangles", std::vector{0U, 1U, 3U}), lambent::InputError);
  EXPECT_THROW(scene.set("lights.0.intensity", std::vector{std::nan("")}), lambent::InputError);
  EXPECT_THROW(scene.set("lights.0.intensty", "1"), lambent::InputError);
  EXPECT_EQ(first_level(scene.render()), 61);  // 0.2 * 2 * 0.6 * 255
}

TEST(Api, ReportsProgressAndWarningsAndStops) {
  lambent::Scene scene = half_wall();
  scene.set("image", R"({"width": 640, "height": 640})");
  std::stop_source stop;
  double reached = 0;
  const auto stop_at_once = [&](double share) {
    reached = share;
    stop.request_stop();
  };
  EXPECT_THROW(static_cast<void>(scene.render({.threads = 1, .progress = stop_at_once, .stop = stop.get_token()})),
               lambent::Cancelled);
  EXPECT_TRUE(reached > 0 && reached < 0.1) << reached;

  std::string warnings;
  scene.set("lights", "[]");
  EXPECT_EQ(first_level(scene.render({.warn = [&](const std::string& warning) { warnings += warning; }})), 0);
  EXPECT_NE(warnings.find("the scene has no light"), std::string::npos);
}

TEST(Api, TwoThreadsRenderTwoScenes) {
  const auto render_many = [](int step) {
    lambent::Scene scene = half_wall();
    scene.set("image", R"({"width": 64, "height": 64})");
    for (int i = 1; i <= 20; ++i) {
      scene.set("objects.wall.positions", std::vector{-99, 0, 0, 99, 0, 0, 0, 99 + i, 0});
      scene.set("lights.0.intensity", "\"= " + std::to_string(i * step) + " / 153\"");
      EXPECT_EQ(first_level(scene.render({.threads = 1})), i * step);
    }
  };
  std::future<void> other = std::async(std::launch::async, render_many, 7);
  render_many(3);
  other.get();
}

}  // namespace
