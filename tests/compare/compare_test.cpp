#include <fstream>
#include <random>

#include "compare/metrics.h"
#include "compare/zones.h"
#include "io/image/image_file.h"
#include "support/support.h"

namespace lambent {
namespace {

/// 10 x 10 pixels of one stored value.
Image uniform(const PixelFormat& format, const Vec4& stored) {
  Image image = make_image(10, 10, format);
  visit_channel_type(format.type, [&]<typename Channel>(Channel) {
    for (std::size_t i = 0; i < 100 * channel_count(format); ++i) {
      pixel_at<Channel>(image, 0, 0)[i] = static_cast<Channel>(stored[static_cast<int>(i % channel_count(format))]);
    }
  });
  return image;
}

Comparison compare_images(const Image& reference, const Image& test, const Criteria& criteria = {}) {
  const Pairing pictures = pair_up(reference, test);
  return compare(pictures.reference, pictures.test, criteria);
}

TEST(Compare, GivesTheMetricsFromPaper) {
  const Image grey = uniform(bytes_format, Vec4{100});
  Image test = uniform(bytes_format, Vec4{100});
  for (int x = 2; x < 6; ++x) pixel_at<std::uint8_t>(test, x, 3)[1] = x == 4 ? 151 : 102;
  const Comparison comparison = compare_images(grey, test);
  EXPECT_FALSE(comparison.match);
  EXPECT_EQ(comparison.over.size(), 4U);
  EXPECT_NEAR(comparison.max_error, 0.2, 1e-7);
  EXPECT_EQ(comparison.worst, (Pixel{4, 3}));
  EXPECT_NEAR(comparison.rmse, 0.0115736, 1e-7);  // sqrt((51^2 + 3 * 2^2) / 300) / 255
  EXPECT_NEAR(comparison.psnr, 38.7306, 1e-3);
  EXPECT_EQ(region_over(comparison, 10).size, (Pixel{4, 1}));
  EXPECT_TRUE(compare_images(grey, test, {.max_pixels = 4}).match);
  EXPECT_EQ(compare_images(grey, test, {2 * one_level}).over.size(), 1U);
  PixelMask mask(100, true);
  mask[34] = false;
  EXPECT_TRUE(compare_images(grey, test, {.mask = mask}).match);
}

TEST(Compare, OneLevelIsNeverOverAndTwoAlwaysAre) {
  for (int level = 0; level < 254; ++level) {
    const Image base = uniform(bytes_format, Vec4{1.0 * level});
    EXPECT_TRUE(compare_images(base, uniform(bytes_format, Vec4{level + 1.0})).match) << level;
    EXPECT_FALSE(compare_images(base, uniform(bytes_format, Vec4{level + 2.0})).match) << level;
  }
}

TEST(Compare, BringsDepthsAndEncodingsToOneScale) {
  const Image floats = uniform(float_format, {0.6, 0.6, 7, 1});
  EXPECT_EQ(compare_images(uniform(bytes_format, Vec4{153}), uniform({ChannelType::uint16}, Vec4{39321})).max_error, 0);
  EXPECT_TRUE(compare_images(floats, uniform(bytes_format, {153, 153, 255, 0})).match);
  EXPECT_TRUE(compare_images(uniform(bytes_format, {203, 203, 255, 0}), floats).match);
  EXPECT_FALSE(compare_images(floats, uniform(bytes_format, {180, 180, 255, 0})).match);
  EXPECT_NEAR(compare_images(floats, uniform(float_format, {0.6, 0.6, 5, 1})).max_error, 2, 1e-6);
  const Pairing forced = pair_up(floats, uniform(bytes_format, {203, 203, 255, 0}), Encoding::linear);
  EXPECT_FALSE(compare(forced.reference, forced.test, {}).match);
}

TEST(Compare, HeedsAlphaWhereBothHaveIt) {
  const PixelFormat rgba{ChannelType::uint8, Alpha::straight};
  EXPECT_TRUE(compare_images(uniform(rgba, {9, 9, 9, 0}), uniform(rgba, {200, 0, 0, 0})).match);
  EXPECT_FALSE(compare_images(uniform(rgba, {0, 0, 0, 0}), uniform(rgba, {0, 0, 0, 255})).match);
  EXPECT_TRUE(compare_images(uniform(rgba, {255, 255, 255, 128}),
                             uniform({ChannelType::float32, Alpha::premultiplied}, Vec4{0.5}))
                  .match);
  EXPECT_TRUE(compare_images(uniform(bytes_format, Vec4{40}), uniform(rgba, {40, 40, 40, 0})).match);
  EXPECT_TRUE(compare_images(uniform(bytes_format, Vec4{128}), uniform(rgba, {255, 255, 255, 128})).match);
  EXPECT_FALSE(compare_images(uniform(bytes_format, Vec4{90}), uniform(rgba, {255, 255, 255, 128})).match);
}

/// 96 x 96 pixels in random blocks of 3 x 3, so that most lie on edges. No channel is over a half.
Image busy(unsigned seed, const PixelFormat& format) {
  Image image = make_image(96, 96, format);
  std::mt19937 random{seed};
  for (int block = 0; block < 32 * 32; ++block) {
    const Vec4 color = Vec4{random() % 128, random() % 128, random() % 128, 255} / 255.0;
    for (int i = 0; i < 9; ++i) store_values(image, Pixel{block % 32, block / 32} * 3 + Pixel{i % 3, i / 3}, color);
  }
  return image;
}

TEST(Compare, NeverPassesAConnectedFlawInABusyPicture) {
  const Image clean = busy(1, bytes_format);
  const auto matches = [&](const Pixel& step, int columns) {
    Image flawed = busy(1, bytes_format);
    for (int i = 0; i < 6; ++i) store_values(flawed, Pixel{30 + i % columns, 30} + step * (i / columns), Vec4{1});
    return compare_images(clean, flawed).match || compare_images(flawed, clean).match;
  };
  for (const Pixel& step : {Pixel{1, 0}, Pixel{0, 1}, Pixel{1, 1}, Pixel{-1, 1}}) EXPECT_FALSE(matches(step, 1));
  EXPECT_FALSE(matches({0, 1}, 3));
  EXPECT_TRUE(matches({6, 3}, 1));
}

TEST(Compare, ATinyPictureIsNotAllStrays) {
  EXPECT_FALSE(compare({2, 1, false, {Vec4f{0}, Vec4f{0}}}, {2, 1, false, {Vec4f{1}, Vec4f{1}}}, {}).match);
}

TEST(Compare, DoesNotDependOnTheOrder) {
  std::mt19937 random{7};
  const auto any_format = [&] {
    return PixelFormat{static_cast<ChannelType>(random() % 3), static_cast<Alpha>(random() % 3)};
  };
  int matches = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::array images{busy(seed, any_format()), busy(seed, any_format())};
    for (auto flaws = random() % 60; flaws > 0; --flaws) {
      const Pixel at{random() % 96, random() % 96};
      store_values(images.at(random() % 2), at, Vec4{random() % 256, 0, 0, random() % 256} / 255.0);
    }
    const Criteria criteria{.rounding = seed % 2 * half_rounding};
    const Comparison forth = compare_images(images[0], images[1], criteria);
    const Comparison back = compare_images(images[1], images[0], criteria);
    EXPECT_EQ(std::tie(forth.match, forth.over, forth.edge_pixels, forth.wrong_on_edges),
              std::tie(back.match, back.over, back.edge_pixels, back.wrong_on_edges))
        << seed;
    matches += forth.match ? 1 : 0;
  }
  EXPECT_GT(matches, 5);
  EXPECT_LT(matches, 35);
}

TEST(Flip, AgreesWithTheAuthorsOwnProgram) {
  const Path folder = source_dir / "tests/conformance";
  std::ifstream list{folder / "flip-means.txt"};
  list.ignore(1000, '\n');
  int pairs = 0;
  for (std::string reference, test, mean; list >> reference >> test >> mean; ++pairs) {
    const Pairing pictures = pair_up(read_image(folder / reference), read_image(folder / test));
    EXPECT_NEAR(mean_flip(pictures.reference, pictures.test), std::stod(mean), 1e-5) << test;
    EXPECT_EQ(mean_flip(pictures.test, pictures.test), 0);
  }
  EXPECT_EQ(pairs, 6);
}

// Columns 0 to 11 are the wall, with a shadow on 0 to 3 from a quad that the camera does not see.
TEST(Zones, SeparateSilhouettesAndShadowEdgesFromTheRest) {
  const Scene scene = load(R"({"image": {"width": 16, "height": 1},
    "camera": {"type": "orthographic", "height": 1, "position": [8, 0, 9], "look_at": [8, 0, 0]},
    "lights": [{"type": "directional", "to_light": [0, 0, 1]}],
    "objects": [{"name": "wall", "shape": "quad", "size": 24},
                {"shape": "quad", "size": 8, "visible": false, "transform": [{"translate": [0, 0, 1]}]}]})")
                          .scene;
  BvhCache bvhs;
  const ZoneMap map = map_zones(build_stage(scene, bvhs));
  std::string letters;
  for (const Zone zone : map.zones) letters += std::string_view{"|/#."}.at(static_cast<std::size_t>(zone));
  EXPECT_EQ(letters, "###//######||...");
  const Breakdown breakdown =
      break_down(scene, map, {.over = {0, 1, 3, 12, 15}, .errors = std::vector<float>(16, 0.5)});
  EXPECT_EQ(breakdown.zones, (ZoneCounts{1, 1, 2, 1}));
  EXPECT_EQ(breakdown.objects.at(0).name, "wall");
  EXPECT_EQ(breakdown.objects.at(0).pixels_over, 4U);
}

}  // namespace
}  // namespace lambent
