#include <map>

#include "support/program.h"

namespace lambent {
namespace {

/// The wall is at 153 levels.
std::string flat_picture(int level) { return ppm(5, 4, std::vector(20, glm::ivec3{level})); }

using Verdicts = std::map<std::string, bool>;

Verdicts verdicts_in(const Json& suite) {
  Verdicts verdicts;
  for (const Json& pair : suite["pairs"]) verdicts[pair["name"]] = pair["match"];
  return verdicts;
}

std::string message_for(const Json& suite, const std::string& name) {
  for (const Json& pair : suite["pairs"]) {
    if (pair["name"] == name) return pair["message"];
  }
  return {};
}

using Suite = ProgramTest;

TEST_F(Suite, PairsScenesAndImagesByPathAndStem) {
  folder.write("r[1]/a/wall.json", lit_wall);
  folder.write("r[1]/a/wall.ppm", flat_picture(0));  // the scene comes first
  folder.write("r[1]/b/wall.json", lit_wall);
  folder.write("r[1]/lenient.json", replaced(lit_wall, R"({"image")", R"({"shading": {"tolerance": 0.1}, "image")"));
  static_cast<void>(rendered("r[1]/image.png", {"--size", "5x4"}));
  folder.write("t/a/wall.ppm", flat_picture(153));
  folder.write("t/b/wall.ppm", flat_picture(140));
  folder.write("t/lenient.ppm", flat_picture(140));
  folder.write("t/image.ppm", flat_picture(153));
  folder.write("t/.hidden/x.ppm", flat_picture(0));
  const Json suite = run_json({"compare", "r[1]/", "t", "--samples", "1", "--shift", "0"}, 1);
  EXPECT_EQ(verdicts_in(suite),
            (Verdicts{{"a/wall.ppm", true}, {"b/wall.ppm", false}, {"image.ppm", true}, {"lenient.ppm", true}}));
  EXPECT_EQ(suite["passed"], 3);
  EXPECT_EQ(suite["pairs"][1]["pixels_wrong"], 20);
  EXPECT_TRUE(contains(run({"compare", "r[1]", "t"}).out, "3 passed, 1 failed."));
  EXPECT_EQ(run({"compare", "r[1]", "t", "--tolerance", "13/255"}).code, 0);
}

TEST_F(Suite, NamesTheCauseOfEachBrokenPairAndGoesOn) {
  for (const std::string name : {"good", "damaged", "undrawn"}) folder.write("r/" + name + ".json", lit_wall);
  folder.write("r/broken.json", "{\"camera\": ");
  folder.write("r/sizes.ppm", ppm(1, 1, {{0, 0, 0}}));
  folder.write("r/lone.ppm", flat_picture(0));
  for (const std::string name : {"good", "broken", "sizes", "new"})
    folder.write("t/" + name + ".ppm", flat_picture(153));
  folder.write("t/damaged.png", "no picture");
  const Json suite = run_json({"compare", "r", "t"}, 1);
  EXPECT_EQ(suite["passed"], 1);
  EXPECT_EQ(suite["failed"], 6);
  EXPECT_TRUE(contains(message_for(suite, "broken.ppm"), "r/broken.json:1"));
  EXPECT_TRUE(contains(message_for(suite, "damaged.png"), "cannot read the image t/damaged.png"));
  EXPECT_TRUE(contains(message_for(suite, "sizes.ppm"), "the sizes differ"));
  EXPECT_TRUE(contains(message_for(suite, "new.ppm"), "the reference is missing"));
  EXPECT_TRUE(contains(message_for(suite, "undrawn.json"), "the test picture is missing"));
  EXPECT_TRUE(contains(message_for(suite, "lone.ppm"), "the test picture is missing"));
}

TEST_F(Suite, TakesNoTextureMaterialOrReportForATest) {
  folder.write("s/white.ppm", flat_picture(255));
  folder.write("s/white.json", R"({"diffuse": 1, "diffuse_map": "white.ppm"})");
  folder.write("s/wall.json", replaced(lit_wall, R"({"diffuse": 1})", R"({"base": "white.json"})"));
  folder.write("s/list.json", "[1, 2]");
  folder.write("s/out/wall.ppm", flat_picture(153));
  ASSERT_EQ(run({"compare", "s/wall.json", "s/out/wall.ppm", "--report", "s/one.json"}).code, 0);
  const Verdicts only_the_wall{{"wall.ppm", true}};
  EXPECT_EQ(verdicts_in(run_json({"compare", "s", "s/out", "--report", "s/all.json"})), only_the_wall);
  EXPECT_EQ(verdicts_in(Json::parse(folder.read("s/all.json"))), only_the_wall);
  rename(folder / "s/out/wall.ppm", folder / "s/wall.ppm");
  EXPECT_EQ(verdicts_in(run_json({"compare", "s"})), only_the_wall);
  expect_refusal({"compare", "s", "--junit", "s/white.ppm"}, "would overwrite s/white.ppm");
  expect_refusal({"compare", "s", "--junit", "s/wall.ppm"}, "would overwrite s/wall.ppm");
  expect_refusal({"compare", "s", "--report", "s/white.json"}, "would overwrite s/white.json");
}

TEST_F(Suite, RefusesWhatIsNoSuite) {
  folder.write("empty/notes.txt", "");
  folder.write("wall.ppm", flat_picture(153));
  expect_refusal({"compare", "empty"}, "no scene or picture");
  expect_refusal({"compare", "empty", "wall.ppm"}, "empty is a folder, and wall.ppm is not");
  expect_refusal({"compare", "wall.json"}, "TEST is required");
  expect_refusal({"compare", ".", "--diff", "diff.png"}, "--diff is for one pair");
  expect_refusal({"compare", "wall.json", "wall.ppm", "--junit", "a.xml"}, "--junit is for folders");
}

TEST_F(Suite, ReplacesAndRemovesOnlyItsOwnPages) {
  const Strings command{"compare", ".", "--report", "index.html"};
  folder.write("wall.ppm", flat_picture(0));
  for (int again = 0; again < 2; ++again) EXPECT_EQ(run(command).code, 1);
  EXPECT_EQ(folder.list(), (Strings{"index-failures/wall.ppm.html", "index.html", "wall.json", "wall.ppm"}));
  folder.write("wall.ppm", flat_picture(153));
  EXPECT_EQ(run(command).code, 0);
  EXPECT_EQ(folder.list(), (Strings{"index.html", "wall.json", "wall.ppm"}));
  folder.write("index-failures/wall.ppm.html", "my notes");
  expect_refusal(command, "a file that Lambent did not write");
  EXPECT_EQ(folder.read("index-failures/wall.ppm.html"), "my notes");
}

TEST_F(Suite, WritesJUnitInWhichNamesStayText) {
  folder.write("wall.ppm", flat_picture(153));
  folder.write("<a>&\"\x01\xFF\xEF\xBF\xBF\xC3\xA9.ppm", flat_picture(0));
  EXPECT_EQ(run({"compare", ".", "--junit", "results.xml"}).code, 1);
  const std::string xml = folder.read("results.xml");
  EXPECT_TRUE(contains(xml, R"(<testsuite name="." tests="2" failures="1" errors="0">)"));
  EXPECT_TRUE(contains(xml, R"(<testcase classname="." name="wall.ppm" time=")"));
  EXPECT_TRUE(contains(xml, "name=\"&lt;a>&amp;&quot; \xEF\xBF\xBD \xC3\xA9.ppm\""));
  EXPECT_TRUE(contains(xml, "<failure message=\"lambent: error: the reference is missing"));
}

}  // namespace
}  // namespace lambent
