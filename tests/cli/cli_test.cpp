#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "io/document/json.h"
#include "io/document/numbers.h"
#include "io/image/image_file.h"
#include "support/program.h"

namespace lambent {
namespace {

using Cli = ProgramTest;

TEST_F(Cli, EachFormatStoresTheValueFromPaper) {
  EXPECT_TRUE(near(middle_color(rendered("a.png")), Vec3{153}, 0));
  EXPECT_TRUE(near(middle_color(rendered("b.png", {"--set", "image.encoding=srgb"})), Vec3{203}, 0));
  EXPECT_TRUE(near(middle_color(rendered("c.PNG", {"--bit-depth", "16"})), Vec3{39321}, 0));
  EXPECT_TRUE(near(middle_color(rendered("a.exr", {"--set", "image.encoding=srgb"})), Vec3{0.6}, 1e-7));
  EXPECT_TRUE(near(middle_color(rendered("b.exr", {"--bit-depth", "16"})), Vec3{1229.0 / 2048}, 0));
  EXPECT_TRUE(near(middle_color(rendered("a.tif")), Vec3{153}, 0));
  EXPECT_TRUE(near(middle_color(rendered("b.tiff", {"--bit-depth", "32"})), Vec3{0.6}, 1e-7));
  EXPECT_TRUE(near(middle_color(rendered("a.jpg")), Vec3{153}, 0));
  EXPECT_TRUE(near(middle_color(rendered("new/folder/a.ppm")), Vec3{153}, 0));
  EXPECT_TRUE(near(middle_color(rendered("c.tif", {"--bit-depth", "16"})), Vec3{39321}, 0));
  EXPECT_TRUE(contains(folder.read("a.png"), std::string_view{"gAMA\0\1\x86\xA0", 8}));  // 100000, a gamma of 1
  EXPECT_FALSE(contains(folder.read("a.png"), "sRGB"));
  EXPECT_TRUE(contains(folder.read("b.png"), "sRGB"));
}

TEST_F(Cli, HalfCoverageIsStraightInAPngAndPremultipliedInAnExr) {
  const Strings half{"--size",    "1x1",
                     "--samples", "4",
                     "--set",     "image.transparent=true",
                     "--set",     "image.background=[0,1,0]",
                     "--set",     "lights.0.to_light=[0,0,1]",
                     "--set",     R"(objects.0.transform=[{"translate": [50, 0, 0]}])"};
  EXPECT_EQ(channels_at(rendered("a.png", half), 0, 0), (Vec4{255, 255, 255, 128}));
  EXPECT_EQ(channels_at(rendered("a.tif", half), 0, 0), (Vec4{255, 255, 255, 128}));
  EXPECT_EQ(channels_at(rendered("a.exr", half), 0, 0), (Vec4{1, 1, 1, 0.5}));  // 0.5 in the file; reading divides it
  EXPECT_EQ(channels_at(rendered("a.ppm", half), 0, 0), (Vec4{128, 255, 128, 0}));
}

TEST_F(Cli, EveryFormatHasTheSameBytesASecondLaterOnOtherThreads) {
  const std::string scene = source_dir / "scenes/rotunda.json";
  const Strings extensions{".png", ".exr", ".tif", ".jpg"};
  for (const std::string threads : {"1", "3"}) {
    for (const std::string& extension : extensions) {
      ASSERT_EQ(run({"render", scene, "--size", "70x50", "--threads", threads, "-o", threads + extension}).code, 0);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{550});
  }
  for (const std::string& extension : extensions)
    EXPECT_TRUE(folder.read("1" + extension) == folder.read("3" + extension)) << extension;
}

TEST_F(Cli, AFrameOfASequenceEqualsThatFrameAlone) {
  const std::string scene = source_dir / "scenes/lambert-cube.json";
  const Outcome outcome =
      run({"render", scene, "--size", "64x48", "--frames", "8:10", "-o", "f/{frame:04}.exr", "--stats", "stats.json"});
  EXPECT_EQ(outcome.out, "f/0008.exr\nf/0009.exr\nf/0010.exr\n");
  ASSERT_EQ(run({"render", scene, "--size", "64x48", "--frame", "010", "-o", "{frame}.exr"}).code, 0);
  EXPECT_TRUE(folder.read("f/0010.exr") == folder.read("10.exr"));
  EXPECT_FALSE(folder.read("f/0009.exr") == folder.read("10.exr"));
  const Node stats = read_json_file(folder / "stats.json");
  EXPECT_EQ(read_number(Value{stats}["rays"]["camera"]), 3 * 64 * 48);
  EXPECT_EQ(read_number(Value{stats}["rays"]["shadow"]), 0);
  for (const char* phase : {"load", "build", "render", "write", "total"})
    EXPECT_GT(read_number(Value{stats}["seconds"][phase]), 0);
}

TEST_F(Cli, QuietPrintsNothingAndJsonOneValue) {
  const Outcome quiet = run({"render", "--set", "ambient=0", "wall.json", "--quiet"});
  EXPECT_EQ(quiet.out + quiet.err, "");
  EXPECT_EQ(folder.list(), (Strings{"wall.json", "wall.png"}));
  const Node result = parse_json_text("out", run({"render", "wall.json", "--json"}).out);
  EXPECT_EQ(read_text(Value{result}["files"].elements().at(0)), "wall.png");
}

TEST_F(Cli, HelpHasExamples) {
  for (const Strings& arguments : {Strings{"--help"}, {"render", "--help"}, {"check", "-h"}, {"init", "--help"}}) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.code, 0);
    EXPECT_TRUE(contains(outcome.out, "Examples:"));
  }
  EXPECT_TRUE(run({"--version"}).out.starts_with("lambent 0."));
}

TEST_F(Cli, BadUsageOrInputExits2AndLeavesTheEarlierOutput) {
  folder.write("wall.png", "earlier");
  expect_refusal({}, "Usage");
  expect_refusal({"rendr", "wall.json"}, "did you mean render?");
  expect_refusal({"render"}, "SCENE is required");
  expect_refusal({"render", "wal.json"}, "did you mean wall.json?");
  expect_refusal({"render", "."}, "it is a folder");
  expect_refusal({"render", "wall.png"}, "neither a JSON scene");
  expect_refusal({"render", "wall.json", "--sampels", "4"}, "did you mean --samples?");
  expect_refusal({"render", "wall.json", "--samples", "0"}, "must be from 1");
  expect_refusal({"render", "wall.json", "--size", "640"}, "WIDTHxHEIGHT");
  expect_refusal({"render", "wall.json", "--time", "nan"}, "--time");
  expect_refusal({"render", "wall.json", "--time", "1", "--frame", "2"}, "excludes");
  expect_refusal({"render", "wall.json", "--frames", "3:1"}, "FIRST:LAST");
  expect_refusal({"render", "wall.json", "--frames", "0:1", "-o", "wall.png"}, "put {frame}");
  expect_refusal({"render", "wall.json", "-o", "{frme}.png"}, "unknown placeholder");
  expect_refusal({"render", "wall.json", "-o", "wall.avi"}, "end it in .png");
  expect_refusal({"render", "wall.json", "--bit-depth", "32"}, "8 or 16");
  expect_refusal({"render", "wall.json", "--set", "ambient=-1"}, "ambient: must be at least 0");
  expect_refusal({"render", "wall.json", "--stats", "wall.json"}, "would overwrite");
  expect_refusal({"render", "wall.json", "-o", "wall.png", "--stats", "wall.png"}, "would overwrite");
  EXPECT_EQ(folder.list(), (Strings{"wall.json", "wall.png"}));
  EXPECT_EQ(folder.read("wall.png"), "earlier");
  EXPECT_EQ(folder.read("wall.json"), lit_wall);
}

TEST_F(Cli, AFailedWriteExits3AndLeavesTheEarlierOutput) {
  expect_refusal({"render", "wall.json", "-o", "wall.json/a.png"}, "cannot write", 3);
  folder.write("wall.ppm", "earlier");
  const Outcome outcome =
      run_lambent(folder, {"render", "wall.json", "-o", "wall.ppm", "--size", "400x400"}, [](int process) {
        const rlimit small_files{4096, 4096};
        prlimit(process, RLIMIT_FSIZE, &small_files, nullptr);
      });
  EXPECT_EQ(outcome.code, 3);
  EXPECT_EQ(folder.read("wall.ppm"), "earlier");
  EXPECT_EQ(folder.list(), (Strings{"wall.json", "wall.ppm"}));
}

TEST_F(Cli, ASignalEndsItWithWholeFilesOnly) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const Scratch frames;
    const Outcome outcome =
        run_lambent(frames, {"render", folder / "wall.json", "--frames", "0:999999"}, [&](int process) {
          for (int wait = 0; wait < 6000 && !std::filesystem::exists(frames / "wall-0002.png"); ++wait) {
            std::this_thread::sleep_for(std::chrono::milliseconds{5});
          }
          kill(process, signal);
        });
    EXPECT_EQ(outcome.code, 128 + signal);
    for (const std::string& name : frames.list())
      EXPECT_TRUE(name.ends_with(".png") && read_image(frames / name).width == 8) << name;
  }
}

TEST_F(Cli, ABlackPictureIsExplainedOnce) {
  const Outcome outcome = run({"render", "wall.json", "--set", "lights=[]", "--frames", "0:2", "-q"});
  EXPECT_EQ(outcome.code, 0);
  EXPECT_TRUE(contains(outcome.err, "warning: every surface is black: the scene has no light"));
  EXPECT_EQ(outcome.err.find("warning"), outcome.err.rfind("warning"));
}

class CliWithModel : public Cli {
 protected:
  CliWithModel() {
    folder.write("tile.obj",
                 "mtllib tile.mtl\nusemtl Glaze.001\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1 4/1\n");
    folder.write("tile.mtl", "newmtl Glaze.001\nKa 1 1 1\nmap_Kd tile.png\n");
    folder.write("tile.png", ppm(1, 1, {{255, 0, 0}}));
  }
};

TEST_F(CliWithModel, AModelAloneIsFramedAndLitAndItsTextureIsSafe) {
  EXPECT_EQ(run({"render", "tile.obj", "--size", "40x30"}).out, "tile-render.png\n");
  const Vec3 middle = middle_color(read_image(folder / "tile-render.png"));
  EXPECT_GT(middle.x, 180);
  EXPECT_EQ(middle.y, 0);
  expect_refusal({"render", "tile.obj", "-o", "./tile.png"}, "would overwrite");
  expect_refusal({"render", "tile.obj", "-o", "new/../tile.png", "--set", "objects.model.material={}"},
                 "would overwrite");
  EXPECT_EQ(folder.read("tile.png"), ppm(1, 1, {{255, 0, 0}}));
}

TEST_F(CliWithModel, InitWritesTheBuiltInSceneAndOverwritesNothing) {
  ASSERT_EQ(run({"init", "scenes/tile.json", "--from", "tile.obj"}).code, 0);
  EXPECT_TRUE(contains(folder.read("scenes/tile.json"), "// \"Glaze.001\""));
  const Strings small{"image.width=40", "image.height=30"};
  EXPECT_EQ(count_differing(draw(load_file(folder / "scenes/tile.json", small).scene).image,
                            draw(load_file(folder / "tile.obj", small).scene).image),
            0);
  expect_refusal({"init", "wall.json"}, "overwrites nothing");
  EXPECT_EQ(folder.read("wall.json"), lit_wall);
  ASSERT_EQ(run({"init"}).code, 0);
  EXPECT_EQ(run({"render", "scene.json", "--size", "40x30", "-q"}).err, "");
}

TEST_F(CliWithModel, CheckListsContentsAndGoesOnPastAFault) {
  const Outcome text = run({"check", "tile.obj"});
  EXPECT_EQ(text.code, 0);
  for (const char* part : {"triangles 2", "Glaze.001", "tile.mtl", "tile.png", "Ka 1 1 1"})
    EXPECT_TRUE(contains(text.out, part));
  const Outcome json = run({"check", "none.json", "tile.obj", "--json"});
  EXPECT_EQ(json.code, 2);
  const Node report = parse_json_text("out", json.out);
  const std::vector<Value> scenes = Value{report}["scenes"].elements();
  EXPECT_TRUE(contains(read_text(scenes.at(0)["error"]["message"]), "cannot read none.json"));
  EXPECT_EQ(read_text(scenes.at(1)["materials"].elements().at(0)["name"]), "Glaze.001");
  EXPECT_EQ(folder.list().size(), 4);
}

TEST_F(CliWithModel, WhatIsMissingIsAnErrorUnlessAllowed) {
  for (const std::string name : {"tile.png", "tile.mtl"}) {
    std::filesystem::remove(folder / name);
    expect_refusal({"render", "tile.obj", "-o", "out.png"}, "looked for " + name);
    const Outcome allowed = run({"render", "tile.obj", "-o", "out.png", "--size", "8x6", "--allow-missing"});
    EXPECT_EQ(allowed.code, 0);
    EXPECT_TRUE(contains(allowed.err, "warning: cannot find"));
  }
}

}  // namespace
}  // namespace lambent
