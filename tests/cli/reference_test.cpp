#include "io/document/json.h"
#include "io/image/image_file.h"
#include "support/program.h"

namespace lambent {
namespace {

using References = ProgramTest;

TEST_F(References, AovsGoIntoAnExrOrBesideAnotherFormat) {
  ASSERT_EQ(run({"render", "wall.json", "-o", "out/a.png", "--aov", "depth,Diffuse", "--aov", "lights"}).code, 0);
  EXPECT_EQ(folder.list(),
            (Strings{"out/a.depth.exr", "out/a.diffuse.exr", "out/a.light.0.exr", "out/a.png", "wall.json"}));
  EXPECT_TRUE(near(middle_color(read_image(folder / "out/a.depth.exr")), Vec3{5}));
  EXPECT_TRUE(near(middle_color(read_image(folder / "out/a.diffuse.exr")), Vec3{0.6}));

  const Image image = rendered("b.exr", {"--aov", "depth,object_id,normal,alpha", "--bit-depth", "16"});
  EXPECT_EQ(image.format.alpha, Alpha::none);
  EXPECT_TRUE(near(middle_color(image), Vec3{1229.0 / 2048}, 0));
  // In the header, each channel's name is followed by its type: 1 for half floats and 2 for floats.
  using namespace std::string_view_literals;
  for (const auto channel : {"Z\0\2\0\0\0"sv, "object_id\0\2\0\0\0"sv, "normal.R\0\1\0\0\0"sv, "R\0\1\0\0\0"sv}) {
    EXPECT_TRUE(contains(folder.read("b.exr"), channel));
  }
  expect_refusal({"render", "wall.json", "--aov", "depht"}, "did you mean depth?");
}

TEST_F(References, APlainGammaIsTaggedInAPng) {
  EXPECT_TRUE(near(middle_color(rendered("a.png", {"--set", "image.encoding=2"})), Vec3{198}, 0));  // 255 sqrt(0.6)
  EXPECT_TRUE(contains(folder.read("a.png"), std::string_view{"gAMA\0\0\xC3\x50", 8}));             // 50000
}

TEST_F(References, ARegionHasItsOwnSize) {
  EXPECT_EQ(pixel_count(rendered("a.png", {"--region", "5,1,3,2"})), 6U);
  expect_refusal({"render", "wall.json", "--region", "6,0,3,2"}, "inside the image of 8 x 6");
  expect_refusal({"render", "wall.json", "--region", "1,2,3"}, "expected X,Y,WIDTH,HEIGHT");
}

TEST_F(References, ProbePrintsTextOrJson) {
  EXPECT_TRUE(contains(run({"probe", "wall.json", "3", "2"}).out, "stored bytes      153 153 153"));
  const Json json = run_json({"probe", "wall.json", "3", "2"});
  EXPECT_NEAR(json["samples"][0]["points"][0]["lights"][0]["n_dot_l"], 0.6, 1e-6);
  expect_refusal({"probe", "wall.json", "8", "0"}, "outside the image of 8 x 6");
}

TEST_F(References, CompareAnswersWithItsExitCode) {
  folder.write("right.ppm", ppm(5, 4, std::vector(20, glm::ivec3{154})));
  folder.write("wrong.ppm", ppm(5, 4, std::vector(20, glm::ivec3{102})));
  EXPECT_EQ(run({"compare", "wall.json", "right.ppm"}).code, 0);
  EXPECT_EQ(run({"compare", "wall.json", "wrong.ppm", "--diff", "diff.png", "--report", "report.json"}).code, 1);
  const Json json = Json::parse(folder.read("report.json"));
  EXPECT_EQ(json["match"], false);
  EXPECT_NEAR(json["max_error"], 0.2, 1e-6);
  EXPECT_EQ(json["objects"][0]["zones"]["interior"], 20);
  EXPECT_GT(middle_color(read_image(folder / "diff.png")).x, 200);
  EXPECT_EQ(run({"compare", "right.ppm", "wrong.ppm", "--tolerance", "52/255"}).code, 0);
  EXPECT_EQ(run({"compare", "right.ppm", "wrong.ppm", "--max-pixels", "20"}).code, 0);

  folder.write("small.ppm", ppm(2, 1, {{0, 0, 0}, {0, 0, 0}}));
  folder.write("black.ppm", ppm(5, 4, std::vector(20, glm::ivec3{0})));
  expect_refusal({"compare", "right.ppm", "small.ppm"}, "the reference is 5x4 and the test image 2x1");
  expect_refusal({"compare", "right.ppm", "wrong.ppm", "--mask", "black.ppm"}, "the mask leaves no pixel");
  expect_refusal({"compare", "right.ppm", "wrong.ppm", "--diff", "wrong.ppm"}, "would overwrite");
  expect_refusal({"compare", "right.ppm", "wrong.ppm", "--report", "report.txt"}, ".json or .html");
  expect_refusal({"compare", "right.ppm", "wrong.ppm", "--set", "ambient=1"}, "is an image");
}

TEST_F(References, DiagnoseGivesTheSetThatReproducesAMistake) {
  folder.write("mine.ppm", ppm(5, 4, std::vector(20, glm::ivec3{49})));  // 153 / pi
  const Json json = run_json({"diagnose", "wall.json", "mine.ppm"}, 1);
  EXPECT_EQ(json["explained"], true);
  ASSERT_EQ(json["causes"].size(), 1U);
  EXPECT_EQ(json["causes"][0]["id"], "diffuse-over-pi");
  Strings arguments{"diagnose", "wall.json", "mine.ppm"};
  for (const Json& set : json["causes"][0]["set"]) arguments.insert(arguments.end(), {"--set", set.get<std::string>()});
  EXPECT_EQ(run_json(arguments)["causes"], Json::array());
}

}  // namespace
}  // namespace lambent
