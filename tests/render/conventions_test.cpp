#include "support/support.h"

namespace lambent {
namespace {

/// One unit a pixel, from (0, 0) at the bottom left to (4, 4), lit at N.L = 0.6.
const std::string grid_scene = R"({"image": {"width": 4, "height": 4},
  "camera": {"type": "orthographic", "height": 4, "position": [2, 2, 9], "look_at": [2, 2, 0]},
  "lights": [{"type": "directional", "to_light": [0, 0.8, 0.6]}],
  "objects": [{"shape": "quad", "size": 20, "material": {"diffuse": 1}}]})";

TEST(Conventions, ChangeOnlyDefaults) {
  const Scene fixed = load(grid_scene, {"convention=OpenGL-fixed"}).scene;
  EXPECT_EQ(fixed.objects[0].frequency, Frequency::vertex);
  EXPECT_EQ(fixed.shading.viewer, Viewer::infinite);
  EXPECT_EQ(fixed.shading.back_faces, BackFaces::keep);
  EXPECT_FALSE(fixed.shading.shadows);
  const Scene own = load(grid_scene, {"convention=direct3d9", "shading.shadows=true", "camera.handedness=right"}).scene;
  EXPECT_TRUE(own.shading.shadows);
  EXPECT_EQ(std::get<LookAtCamera>(own.camera).handedness, Handedness::right);
  EXPECT_EQ(own.image.pixel_center, Vec2{0});
  EXPECT_TRUE(contains(error_of([] { load(grid_scene, {"convention=vulcan"}); }), "did you mean vulkan?"));
}

TEST(Conventions, VulkanReadsMatricesInItsOwnClipSpace) {
  const std::string identity = "[1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1]";
  const Camera camera = load(grid_scene, {"convention=vulkan", R"(camera={"type": "matrices"})",
                                          "camera.view=" + identity, "camera.projection=" + identity})
                            .scene.camera;
  EXPECT_TRUE(std::get<MatrixCamera>(camera).clip_y_down);
  EXPECT_EQ(std::get<MatrixCamera>(camera).least_clip_depth, 0);
}

// The quad's top left corner is at (1.25, 2.75), which is (1.25, 1.25) in pixels.
TEST(Conventions, APixelCenterOfZeroSamplesTheTopLeftCorner) {
  Strings sets{R"(objects.0.transform=[{"translate": [11.25, -7.25, 0]}])"};
  const auto lit = [](const Vec3& color) { return color.x > 0; };
  EXPECT_EQ(count_pixels(picture(grid_scene, sets), lit), 9);
  sets.emplace_back("image.pixel_center=0");
  const Image shifted = picture(grid_scene, sets);
  EXPECT_EQ(count_pixels(shifted, lit), 4);
  EXPECT_TRUE(lit(color_at(shifted, 2, 2)));
}

TEST(Conventions, TruncationAndAPlainGammaHaveTheirValuesFromPaper) {
  const auto level = [](const Strings& sets) { return middle_color(picture(grid_scene, sets, bytes_format)).x; };
  EXPECT_EQ(level({"objects.0.material.diffuse=0.9"}), 138);  // 137.7
  EXPECT_EQ(level({"objects.0.material.diffuse=0.9", "image.rounding=truncate"}), 137);
  EXPECT_EQ(level({"image.rounding=truncate"}), 153);                                // exactly
  EXPECT_EQ(level({"image.encoding=2.2"}), 202);                                     // 255 * 0.6^(1 / 2.2) = 202.2
  EXPECT_EQ(level({"image.encoding=2", "objects.0.material.diffuse=#808080"}), 99);  // 128 * sqrt(0.6) = 99.1
  EXPECT_EQ(level({"image.encoding=10", "objects.0.material.diffuse=0"}), 0);
}

// Red is x / 4. The triangle ends at x = 1.4, so of pixel 1 it covers the samples at 0.125 and 0.375.
TEST(Conventions, MultisamplingShadesAtTheCentreEvenOffTheTriangle) {
  Strings sets{"image.samples=4", "ambient=1", "lights=[]", R"(objects.0={"shape": "mesh", "material": {"diffuse": 1},
    "positions": [[0, 2, 0], [1.4, -90, 0], [1.4, 90, 0]], "triangles": [[0, 1, 2]], "colors": [[0, 0, 0], [0.35, 0, 0], [0.35, 0, 0]]})"};
  EXPECT_NEAR(color_at(picture(grid_scene, sets), 1, 1).x, (1.125 + 1.375) / 4 / 4, 1e-5);
  sets.emplace_back("image.multisample=true");
  EXPECT_NEAR(color_at(picture(grid_scene, sets), 1, 1).x, (1.5 + 1.5) / 4 / 4, 1e-5);
}

TEST(Conventions, MultisamplingCastsNoFalseShadowIntoACorner) {
  const std::string tile_renderer = R"({"image": {"width": 40, "height": 30, "samples": 8, "multisample": true},
    "camera": {"position": [0.3, 0.2, 0.4], "look_at": [-1, -1, -1], "fov_y": 80},
    "lights": [{"type": "point", "position": [0, 0.1, 0.2]}], "objects": [{"shape": "box", "size": 2}]})";
  EXPECT_EQ(count_differing(picture(tile_renderer), picture(tile_renderer, {"shading.shadows=false"})), 0);
}

/// Columns of 1, 0, 0, 0.
Texture striped(const Sampler& sampler) {
  Image stripes = make_image(4, 4, float_format);
  for (int i = 0; i < 48; ++i) pixel_at<float>(stripes, 0, 0)[i] = i / 3 % 4 == 0 ? 1 : 0;
  Texture texture{.sampler = sampler,
                  .mipmaps = std::make_shared<const Mipmaps>(make_mipmaps(stripes, Encoding::linear))};
  texture.image = std::make_shared<const Image>(std::move(stripes));
  return texture;
}

TEST(Mipmaps, TrilinearBlendsTheLevelsAroundThePixelsSize) {
  const Texture texture = striped({Filter::trilinear});
  const auto at_size = [&](double texels) {
    return look_up(texture, {0.125, 0.5}, Encoding::linear, {{0, 0.01}, {texels / 4, 0}}).x;
  };
  EXPECT_FLOAT_EQ(at_size(0.5), 1);
  EXPECT_FLOAT_EQ(at_size(2), 0.375);  // a quarter of the way from 0.5 to 0
  EXPECT_FLOAT_EQ(at_size(std::numbers::sqrt2), (1 + 0.375F) / 2);
  EXPECT_FLOAT_EQ(at_size(100), 0.25);
}

TEST(Mipmaps, EachFilterServesItsOwnSideOfOneTexelAPixel) {
  const auto at_size = [](const Sampler& sampler, double texels) {
    return look_up(striped(sampler), {0.1875, 0.5}, Encoding::linear, {{0, 0.01}, {texels / 4, 0}}).x;
  };
  EXPECT_FLOAT_EQ(at_size({.filter = Filter::trilinear, .min_filter = Filter::nearest}, 0.5), 0.75);
  EXPECT_FLOAT_EQ(at_size({.filter = Filter::trilinear, .min_filter = Filter::nearest}, 2), 0.5);
  EXPECT_FLOAT_EQ(at_size({.filter = Filter::trilinear, .mag_filter = Filter::nearest}, 0.5), 1);
  EXPECT_FLOAT_EQ(at_size({.min_filter = Filter::nearest}, 2), 1);
}

TEST(Mipmaps, AnisotropyKeepsDetailAcrossThePixelsLongSide) {
  const auto seen = [](int anisotropy, const UvSlopes& slopes) {
    return look_up(striped({.filter = Filter::trilinear, .anisotropy = anisotropy}), {0.125, 0.5}, {}, slopes).x;
  };
  const UvSlopes along_stripes{{0.25, 0}, {0, 1}};
  EXPECT_FLOAT_EQ(seen(1, along_stripes), 0.25);
  EXPECT_FLOAT_EQ(seen(2, along_stripes), 0.375);
  EXPECT_FLOAT_EQ(seen(16, along_stripes), 1);
  EXPECT_FLOAT_EQ(seen(16, {{1, 0}, {0, 0.25}}), 0.25);
}

TEST(Mipmaps, ADriversBoundsSpanHalfALevelEachWay) {
  const auto bound = [](float sign, double texels) {
    const Texture texture = striped({.filter = Filter::trilinear, .bound = Vec3f{sign}});
    return look_up(texture, {0.125, 0.5}, Encoding::linear, {{0, 0.01}, {texels / 4, 0}}).x;
  };
  EXPECT_FLOAT_EQ(bound(1, 2), (1 + 0.375F) / 2);
  EXPECT_FLOAT_EQ(bound(-1, 2), (0.375F + 0.25F) / 2);
  EXPECT_FLOAT_EQ(bound(-1, 0.7), 1);
}

TEST(Mipmaps, AnOddSideKeepsItsMeanInLinearLight) {
  Image row = make_image(5, 1, bytes_format);
  for (int i = 0; i < 15; ++i) pixel_at<std::uint8_t>(row, 0, 0)[i] = i / 3 == 2 ? 128 : 0;
  const Mipmaps levels = make_mipmaps(row, Encoding::srgb);
  ASSERT_EQ(levels.size(), 2U);
  EXPECT_TRUE(near(color_at(levels[0], 1, 0), Vec3{0.21586 / 5}));
  EXPECT_TRUE(near(color_at(levels[1], 0, 0), Vec3{0.21586 / 5}));
}

TEST(Mipmaps, ADistantSphereShowsItsTexturesMean) {
  const Scratch folder;
  std::vector<glm::ivec3> checks(std::size_t{256} * 256);
  for (std::size_t i = 0; i < checks.size(); ++i) checks[i] = glm::ivec3{(i + i / 256) % 2 == 0 ? 0 : 255};
  folder.write("checks.ppm", ppm(256, 256, checks));
  const Scene scene = load(R"({"image": {"width": 9, "height": 9}, "camera": {"position": [0, 0, -2]}, "ambient": 1,
    "objects": [{"shape": "sphere", "material": {"diffuse_map": {"file": "checks.ppm", "filter": "trilinear"}}}]})",
                           {}, 0, folder.path())
                          .scene;
  EXPECT_EQ(
      count_pixels(draw(scene).image, [](const Vec3& color) { return color.x > 0 && std::abs(color.x - 0.5) > 1e-4; }),
      0);
  EXPECT_TRUE(near(middle_color(draw(scene).image), Vec3{0.5}));
}

}  // namespace
}  // namespace lambent
