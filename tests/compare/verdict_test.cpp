// The verdict against a scene: what is excused, and buffers that hold an AOV. Expected values are from paper.

#include "library/compare_job.h"
#include "support/program.h"

namespace lambent {
namespace {

/// One unit a pixel. A wall at depth 9 and lit at N.L = 0.6 covers x < 20.47, so columns 0 to 19, and just misses 20.
/// u = (x + 79.53) / 100 and v = (y + 30) / 100, with y from the bottom.
const std::string wall_with_edge = R"({"image": {"width": 40, "height": 40},
  "camera": {"type": "orthographic", "height": 40, "position": [20, 20, 9], "look_at": [20, 20, 0], "near": 1, "far": 21},
  "lights": [{"type": "directional", "to_light": [0, 0.8, 0.6]}],
  "objects": [{"shape": "quad", "size": 100, "material": {"diffuse": 1}, "transform": [{"translate": [-29.53, 20, 0]}]}]})";

class SceneVerdict : public ProgramTest {
 protected:
  using Painter = std::function<Vec3(int x, int y)>;

  SceneVerdict() { folder.write("edge.json", wall_with_edge); }

  /// `paint` gives the stored values, from 0 to 1 in an image of integers.
  [[nodiscard]] Json judge(const Painter& paint, const CompareOptions& options = {},
                           ChannelType type = ChannelType::uint8, const Strings& sets = {}) const {
    Image image = make_image(40, 40, {type});
    for (int i = 0; i < 40 * 40; ++i) store_values(image, {i % 40, i / 40}, {paint(i % 40, i / 40), 1});
    SceneOptions scene;
    for (const std::string& set : sets) scene.sets.emplace_back(set);
    return compare_with_reference(folder / "edge.json", scene, std::make_shared<const Image>(std::move(image)), options,
                                  {})
        .json;
  }

  static Painter wall_up_to(int last, const Vec3& inside = Vec3{0.6}, const Vec3& outside = Vec3{0}) {
    return [=](int x, int) { return x <= last ? inside : outside; };
  }

  [[nodiscard]] bool matches_aov(const std::string& aov, const Painter& paint,
                                 ChannelType type = ChannelType::float32) const {
    return judge(paint, {.aov = aov}, type)["match"];
  }
};

TEST_F(SceneVerdict, AnEdgeMayMoveByASixteenthOfAPixel) {
  EXPECT_EQ(judge(wall_up_to(19))["pixels_over"], 0);
  const Json snapped = judge(wall_up_to(20));  // the edge is 0.03 further right
  EXPECT_EQ(snapped["match"], true);
  EXPECT_EQ(snapped["pixels_over"], 40);
  EXPECT_EQ(snapped["pixels_excused"]["shift"], 40);
  EXPECT_EQ(snapped["pixels_over_on_edges"], snapped["zones"]["silhouette"]);
  EXPECT_EQ(snapped["edge_pixels"], 80);
  EXPECT_EQ(judge(wall_up_to(18))["pixels_wrong"], 40);
  EXPECT_EQ(judge(wall_up_to(20), {.match = {.shift = 0.02}})["match"], false);
  EXPECT_EQ(judge(wall_up_to(18), {.match = {.shift = 1}})["match"], true);
  EXPECT_EQ(judge([](int x, int) { return Vec3{x < 20 ? 0.6 : x == 20 ? 0.7 : 0}; })["match"], false);
}

TEST_F(SceneVerdict, MaxPixelsCountsWhatIsNotExcused) {
  EXPECT_EQ(judge(wall_up_to(20), {.match = {.max_pixels = 0}})["match"], true);
  EXPECT_EQ(judge(wall_up_to(20), {.match = {.max_pixels = 39, .shift = 0}})["match"], false);
  EXPECT_EQ(judge(wall_up_to(18), {.match = {.max_pixels = 39}})["match"], false);
  const Json allowed = judge(wall_up_to(18), {.match = {.max_pixels = 40}});
  EXPECT_EQ(allowed["match"], true);
  EXPECT_EQ(allowed["allowances"], Json::array({"40 pixels under --max-pixels 40, with up to 40 touching"}));
}

TEST_F(SceneVerdict, StatesEachAllowanceInEveryForm) {
  std::vector<glm::ivec3> pixels;
  std::vector<glm::ivec3> mask;
  for (int i = 0; i < 40 * 40; ++i) {
    pixels.emplace_back(i % 40 <= 20 && i != 205 ? 153 : 0);
    mask.emplace_back(i < 40 ? 0 : 255);
  }
  folder.write("mine.ppm", ppm(40, 40, pixels));
  folder.write("mask.ppm", ppm(40, 40, mask));
  const Strings expected{"40 pixels outside the mask",
                         "39 pixels, where the reference takes that value within a shift of 0.0625 pixels",
                         "1 pixel as strays: 0 on edges and 1 elsewhere"};
  for (const std::string command : {"compare", "diagnose"}) {
    const Strings words{command, "edge.json", "mine.ppm", "--mask", "mask.ppm", "--report", "report.html"};
    EXPECT_EQ(run_json(words)["allowances"], Json(expected));
    const std::string text = run(words).out;
    for (const std::string& allowance : expected) {
      EXPECT_TRUE(contains(text, allowance));
      EXPECT_TRUE(contains(folder.read("report.html"), "allowed: " + allowance));
    }
    EXPECT_TRUE(contains(run({command, "edge.json", "mine.ppm", "--max-pixels", "0"}).out, "takes the place of"));
  }
}

TEST_F(SceneVerdict, RefusesAToleranceThatPassesAnything) {
  for (const std::string file : {"a.png", "a.exr"}) {
    ASSERT_EQ(run({"render", "edge.json", "-o", file, "--aov", "depth,normal"}).code, 0);
    expect_refusal({"compare", "edge.json", file, "--tolerance", "1"}, "write 1/255");
    expect_refusal({"diagnose", "edge.json", file, "--tolerance", "2"}, "write 2/255");
    expect_refusal({"compare", "a.png", file, "--tolerance", "2"}, "write 2/255");
    expect_refusal({"compare", file, "a.png", "--tolerance", "2"}, "write 2/255");
  }
  expect_refusal({"compare", "edge.json", "a.exr", "--aov", "normal", "--tolerance", "2"}, "any image");
  EXPECT_EQ(run({"compare", "edge.json", "a.exr", "--aov", "depth", "--tolerance", "2"}).code, 0);  // of 9
}

TEST_F(SceneVerdict, HalfFloatsMatchAtAnyBrightness) {
  const auto glow = [](double level) { return "objects.0.material.emissive=" + std::to_string(level); };
  for (const double level : {20.017, 3000.3, 100000.0}) {
    ASSERT_EQ(run({"render", "edge.json", "-o", "half.exr", "--bit-depth", "16", "--set", glow(level)}).code, 0);
    ASSERT_EQ(run({"render", "edge.json", "-o", "full.exr", "--set", glow(level)}).code, 0);
    for (const std::string command : {"compare", "diagnose"}) {
      EXPECT_EQ(run_json({command, "edge.json", "half.exr", "--set", glow(level)})["allowances"],
                Json::array({"800 pixels within the rounding of half floats"}));
    }
    EXPECT_EQ(run({"compare", "half.exr", "full.exr"}).code, 0);
    EXPECT_EQ(run({"compare", "full.exr", "half.exr"}).code, 0);
    EXPECT_EQ(run({"compare", "full.exr", "half.exr", "--tolerance", "0", "--max-pixels", "0"}).code, 1);
    EXPECT_EQ(run({"compare", "edge.json", "half.exr", "--set", glow(std::min(level, 60000.0) * 0.998)}).code, 1);
    EXPECT_EQ(run({"compare", "edge.json", "full.exr", "--set", glow(level * 1.0003)}).code, 1);
  }
}

TEST_F(SceneVerdict, OwnAovsMatchInEveryFile) {
  folder.write("ball.json", R"({"image": {"width": 24, "height": 24, "encoding": "srgb"},
    "camera": {"position": [0, 0, 4], "near": 1, "far": 9},
    "lights": [{"name": "normal", "type": "directional", "to_light": [1, 1, 1]}],
    "objects": [{"name": "ball_id", "shape": "sphere"},
                {"shape": "mesh", "positions": [-2, -2, 0, 2, -2, 0, 2, 2, 0], "uvs": [-1, -1, 3, -1, 3, 3], "triangles": [0, 1, 2]}]})");
  const Strings aovs{"depth",       "window_depth", "normal", "uv",     "object_id",
                     "triangle_id", "mask.ball_id", "alpha",  "albedo", "light.normal"};
  Strings words{"render", "ball.json"};
  for (const std::string& aov : aovs) words.insert(words.end(), {"--aov", aov});
  for (Strings more : {Strings{"-o", "all.exr", "--bit-depth", "16"}, Strings{"-o", "a.png"},
                       Strings{"-o", "a.png", "--aov-format", "png"}}) {
    more.insert(more.begin(), words.begin(), words.end());
    ASSERT_EQ(run(more).code, 0);
  }
  for (const std::string& aov : aovs) {
    for (const std::string& file : Strings{"all.exr", "a." + aov + ".exr", "a." + aov + ".png"})
      EXPECT_EQ(run({"compare", "ball.json", file, "--aov", aov, "--max-pixels", "0", "--shift", "0"}).code, 0)
          << aov << " in " << file;
  }
  EXPECT_EQ(run({"compare", "ball.json", "all.exr", "--aov", "depth", "--set", "camera.position.2=4.1"}).code, 1);
  expect_refusal({"compare", "ball.json", "all.exr", "--aov", "diffuse"}, "none is the AOV diffuse");
  ASSERT_EQ(run({"render", "ball.json", "-o", "colors.exr"}).code, 0);
  expect_refusal({"compare", "ball.json", "colors.exr", "--aov", "normal"}, "none is the AOV normal");
}

TEST_F(SceneVerdict, IntegersMayHoldClampedUvs) {
  const Painter clamped = [](int x, int) { return x < 20 ? Vec3{1, 0.25, 0} : Vec3{0}; };
  const Strings mesh{R"(objects.0={"shape": "mesh", "positions": [20, -99, 0, 20, 99, 0, -999, 0, 0],
    "uvs": [1.5, 0.25, 1.5, 0.25, 1.5, 0.25], "triangles": [0, 1, 2]})"};
  EXPECT_EQ(judge(clamped, {.aov = "uv"}, ChannelType::uint8, mesh)["match"], true);
}

TEST_F(SceneVerdict, ATextureBuysNoErrors) {
  const Strings stripes{R"(objects.0.material.diffuse_map={"pixels": [[0.5, 1]], "filter": "nearest", "scale": 50})"};
  const auto with_holes = [&](int count) {
    const Painter paint = [=](int x, int y) {
      return Vec3{x > 19 || (x == 5 && y % 9 == 0 && y / 9 < count) ? 0 : x % 2 == 0 ? 0.3 : 0.6};
    };
    return judge(paint, {}, ChannelType::uint8, stripes);
  };
  EXPECT_EQ(with_holes(0)["pixels_over"], 0);
  EXPECT_EQ(with_holes(3)["match"], true);
  EXPECT_EQ(with_holes(4)["match"], false);
}

TEST(StrayPixels, MayNotFormABlobEvenOnEdges) {
  const ComparedImage reference{100, 100, false, std::vector(10000, Vec4f{0})};
  const Leeway all_edges{
      [](const Vec2&, std::span<const Pixel> pixels) { return std::vector(pixels.size(), Vec4f{0}); },
      PixelMask(10000, true)};
  const auto matches = [&](std::size_t count, std::size_t step) {
    ComparedImage test = reference;
    for (std::size_t i = 0; i < count; ++i) test.pixels[i * step] = Vec4f{1};
    return compare(reference, test, {.shift = default_shift}, all_edges).match;
  };
  EXPECT_TRUE(matches(28, 2));
  EXPECT_FALSE(matches(29, 2));
  EXPECT_TRUE(matches(5, 101));
  EXPECT_FALSE(matches(6, 101));
}

// The hidden quad's shadow covers the columns 0 to 9.
TEST_F(SceneVerdict, ShadowSlackExcusesABand) {
  const Strings caster{
      R"(objects.1={"shape": "quad", "size": 100, "visible": false, "transform": [{"translate": [-40, 20, 1]}]})"};
  const auto matches = [&](int last_shadowed, double slack) {
    const Painter paint = [=](int x, int) { return Vec3{x > last_shadowed && x < 20 ? 0.6 : 0}; };
    return judge(paint, {.match = {.shadow_slack = slack}}, ChannelType::uint8, caster)["match"].get<bool>();
  };
  EXPECT_TRUE(matches(9, 0));
  EXPECT_FALSE(matches(10, 0));
  EXPECT_TRUE(matches(11, 2));
  EXPECT_TRUE(matches(7, 2));
  EXPECT_FALSE(matches(12, 2));
  EXPECT_FALSE(matches(6, 2));
}

TEST_F(SceneVerdict, DepthsAsFloatsAndIntegers) {
  EXPECT_TRUE(matches_aov("depth", wall_up_to(19, Vec3{9}, Vec3{infinity})));
  EXPECT_TRUE(matches_aov("depth", wall_up_to(20, Vec3{9.005}, Vec3{21})));
  EXPECT_FALSE(matches_aov("depth", wall_up_to(19, Vec3{9.02}, Vec3{infinity})));
  EXPECT_FALSE(matches_aov("depth", wall_up_to(39, Vec3{9})));
  EXPECT_TRUE(matches_aov("depth", wall_up_to(19, Vec3{9000.0 / 65535}), ChannelType::uint16));
  EXPECT_EQ(
      judge(wall_up_to(19, Vec3{900.0 / 65535}), {.aov = "depth", .depth_scale = 0.01}, ChannelType::uint16)["match"],
      true);
  EXPECT_TRUE(matches_aov("window_depth", wall_up_to(19, Vec3{0.4}, Vec3{1})));  // (9 - 1) / (21 - 1)
  EXPECT_TRUE(matches_aov("window_depth", wall_up_to(19, Vec3{0.4}, Vec3{1}), ChannelType::uint8));
  EXPECT_FALSE(matches_aov("window_depth", wall_up_to(19, Vec3{0.40001}, Vec3{1})));
}

TEST_F(SceneVerdict, NormalsAndUvs) {
  EXPECT_TRUE(matches_aov("normal", wall_up_to(19, {0, 0, 1})));
  EXPECT_TRUE(matches_aov("normal", wall_up_to(19, {0.5, 0.5, 1})));
  EXPECT_TRUE(matches_aov("normal", wall_up_to(19, {0.5, 0.5, 1}), ChannelType::uint8));
  EXPECT_FALSE(matches_aov("normal", wall_up_to(19, {0.5, 0.5, 0}), ChannelType::uint8));
  EXPECT_FALSE(matches_aov("normal", wall_up_to(19, {0, 0.01, 1})));
  const auto uvs = [](double v_offset) {
    return [=](int x, int y) { return x < 20 ? Vec3{(x + 80.03) / 100, (69.5 - y) / 100 + v_offset, 0.3} : Vec3{0}; };
  };
  EXPECT_TRUE(matches_aov("uv", uvs(0)));
  EXPECT_TRUE(matches_aov("uv", uvs(0), ChannelType::uint8));
  EXPECT_FALSE(matches_aov("uv", uvs(0.003)));
}

TEST_F(SceneVerdict, NanIsADifferenceWithAPosition) {
  const Painter paint = [](int x, int y) {
    return x == 3 && y == 2 ? Vec3{0.6, std::nan(""), 0.6} : wall_up_to(19)(x, y);
  };
  const Json verdict = judge(paint, {.match = {.max_pixels = 9}}, ChannelType::float32);
  EXPECT_EQ(verdict["match"], false);
  EXPECT_EQ(verdict["pixels_nan"], 1);
  EXPECT_EQ(verdict["worst_pixel"], Json({3, 2}));
  EXPECT_LT(verdict["rmse"], 1e-6);
}

TEST_F(SceneVerdict, FilesOfAovsKeepInfinityAndBothChannels) {
  ASSERT_EQ(run({"render", "edge.json", "-o", "a.png", "--aov", "depth,uv"}).code, 0);
  ASSERT_EQ(
      run({"render", "edge.json", "-o", "b.png", "--aov", "uv", "--set", "objects.0.transform.0.translate.1=25"}).code,
      0);
  EXPECT_EQ(run({"compare", "a.depth.exr", "a.depth.exr"}).code, 0);
  EXPECT_EQ(run({"compare", "edge.json", "a.uv.exr", "--aov", "uv"}).code, 0);
  EXPECT_EQ(run({"compare", "a.uv.exr", "b.uv.exr"}).code, 1);
  expect_refusal({"compare", "a.png", "a.png", "--aov", "depth"}, "need a scene");
  expect_refusal({"compare", "edge.json", "a.png", "--aov", "position"}, "save the buffer as floats");
  expect_refusal({"compare", "edge.json", "a.png", "--shift", "2"}, "from 0 to 1");
}

TEST_F(SceneVerdict, TwoImagesOfIdsOrDepthsDifferThoughAllTheirValuesAreDark) {
  const auto write = [&](const std::string& name, const std::string& set) {
    ASSERT_EQ(run({"render", "edge.json", "-o", name + ".png", "--aov", "object_id,depth", "--aov-format", "png",
                   "--set", set})
                  .code,
              0);
  };
  write("a", "ambient=0");
  write("b", R"(objects.1={"shape": "quad", "size": 20, "transform": [{"translate": [10, 20, 0.1]}]})");
  for (const std::string aov : {"object_id", "depth"}) {
    EXPECT_EQ(run({"compare", "a." + aov + ".png", "b." + aov + ".png"}).code, 1) << aov;
    EXPECT_EQ(run({"compare", "a." + aov + ".png", "a." + aov + ".png"}).code, 0) << aov;
  }
}

}  // namespace
}  // namespace lambent
