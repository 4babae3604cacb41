#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <deque>

#include "batch/batch_support.h"

namespace lambent {
namespace {

class Guarding : public ProgramTest {
 protected:
  /// NAME.obj, and NAME.mtl with the statements.
  void write_model(const std::string& name, const std::string& statements) const {
    folder.write(name + ".obj",
                 fmt::format("mtllib {}.mtl\nusemtl a\n{}", Path{name}.filename().string(), one_triangle));
    folder.write(name + ".mtl", "newmtl a\n" + statements + '\n');
  }

  [[nodiscard]] std::string default_name(Strings more = {}) const {
    more.insert(more.begin(), {"render", "cup.obj", "--size", "8x8"});
    return std::string{trimmed(run(more).out)};
  }

  [[nodiscard]] Outcome dataset(Strings more) const {
    more.insert(more.begin(), "dataset");
    more.insert(more.end(), {"--size", "8x8", "--samples", "1", "-o", "out"});
    return run(more);
  }

  /// Those that a reader of the data set sees.
  [[nodiscard]] std::string files_of_set(const Path& root = "out") const {
    std::string names;
    for (const auto& file : files_in(folder / root)) names += file.first.starts_with('.') ? "" : file.first + ' ';
    return names;
  }

  const std::string photo = ppm(1, 1, {{1, 2, 3}});
};

TEST_F(Guarding, ADefaultNameReplacesOnlyLambentsOwnPictures) {
  write_model("cup", "");
  EXPECT_EQ(default_name({"--aov", "depth"}), "cup.png");
  EXPECT_EQ(default_name({"--aov", "depth"}), "cup.png");
  folder.write("cup.depth.exr", photo);
  EXPECT_EQ(default_name({"--aov", "depth"}), "cup-render.png");
  expect_refusal({"render", "cup.obj", "-o", "cup.png", "--aov", "depth"}, "that Lambent did not write");
  for (const char* name : {"cup.png", "cup-render.png", "cup-sweep.png"}) folder.write(name, photo);
  EXPECT_EQ(default_name(), "cup-render-2.png");
  EXPECT_EQ(run_json({"sweep", "cup.obj", "--size", "8x8", "--vary", "ambient=0,1"})["file"], "cup-sweep-2.png");
  for (const char* name : {"cup.png", "cup-render.png", "cup-sweep.png", "cup.depth.exr"})
    EXPECT_EQ(folder.read(name), photo);
}

TEST_F(Guarding, NoOutputTakesANameThatAModelLooksFor) {
  folder.write("textures/cup.png", photo);
  for (const char* statement :
       {"map_Kd cup.png", "map_Kd C:\\art\\CUP.PNG", "disp -mm 0 1 cup.png", "newmtl b\nmap_Ks cup.png"}) {
    write_model("cup", statement);
    EXPECT_EQ(default_name(), "cup-render.png") << statement;
    expect_refusal({"render", "cup.obj", "-o", "Cup.png"}, "which this command looks for");
    expect_refusal({"render", "cup.obj", "-o", "textures/cup.png"}, "would overwrite");
  }
  create_hard_link(folder / "textures/cup.png", folder / "hard.png");
  create_symlink("textures/cup.png", folder / "soft.png");
  for (const char* link : {"hard.png", "soft.png"})
    expect_refusal({"render", "cup.obj", "-o", link}, "would overwrite");
  EXPECT_EQ(folder.read("textures/cup.png"), photo);
}

TEST_F(Guarding, NoTaskWritesWhereAnotherReads) {
  write_model("a", "map_Kd b.png");
  write_model("b", "");
  folder.write("jobs.json", R"({"jobs": [{"scene": "*.obj", "size": "8x8", "output": "{scene}.png"}]})");
  for (const char* texture : {"textures/b.png", "b.png"}) {
    folder.write(texture, photo);
    const Json result = run_json({"batch", "jobs.json", "--force"}, 1);
    EXPECT_EQ(result["rendered"], 1);
    EXPECT_TRUE(contains(result["tasks"][1]["error"], "a task of this batch uses"));
    EXPECT_EQ(run({"batch", "jobs.json", "--shard", "1/2"}).code, 1);
    expect_refusal({"batch", "jobs.json", "--print-commands"}, "another task uses");
    EXPECT_EQ(folder.read(texture), photo);
    EXPECT_EQ(exists(folder / "b.png"), texture == std::string{"b.png"});
  }
}

TEST_F(Guarding, ADataSetLeavesWhatItDidNotWrite) {
  write_model("cup", "");
  for (const char* name : {"out/cup/transforms.json", "out/cup/masks/0001.png", "out/dataset_info.json"}) {
    folder.write(name, photo);
    EXPECT_TRUE(contains(dataset({"cup.obj", "--views", "2"}).err, "that Lambent did not write")) << name;
    EXPECT_EQ(files_of_set(), Path{name}.lexically_relative("out").string() + ' ');
    remove_all(folder / "out");
  }
  for (const char* name : {"out/cup/sparse/0/images.txt", "out/cup/images/0007.png"}) folder.write(name, photo);
  ASSERT_EQ(dataset({"cup.obj", "--views", "2"}).code, 0);
  folder.write("out/cup/images/0001.png", photo);
  ASSERT_EQ(dataset({"cup.obj", "--views", "1"}).code, 0);
  EXPECT_EQ(files_of_set("out/cup"),
            "depth/0000.png images/0000.png images/0001.png images/0007.png masks/0000.png scene.json "
            "sparse/0/images.txt transforms.json transforms_test.json transforms_train.json transforms_val.json ");
}

TEST_F(Guarding, ADataSetRemovesWhatItWroteForOtherCamerasAndModels) {
  for (const char* name : {"m/a", "m/b", "other"}) write_model(name, "");
  ASSERT_EQ(dataset({"m", "--views", "2", "--aov", "normal", "--layout", "colmap"}).code, 0);
  copy(folder / "out", folder / "copy", std::filesystem::copy_options::recursive);
  rename(folder / "out", folder / "first");
  rename(folder / "copy", folder / "out");
  const std::string first = files_of_set("first");
  ASSERT_EQ(dataset({"other.obj", "--views", "1"}).code, 0);
  remove(folder / "m/a.obj");
  ASSERT_EQ(dataset({"m", "--views", "1", "--seed", "1"}).code, 0);
  EXPECT_FALSE(exists(folder / "out/a"));
  for (const char* kept : {"out/b", "out/other"}) {
    EXPECT_EQ(files_of_set(kept),
              "depth/0000.png images/0000.png masks/0000.png scene.json transforms.json transforms_test.json "
              "transforms_train.json transforms_val.json ");
  }
  EXPECT_EQ(files_of_set("first"), first);

  remove_all(folder / "out");
  ASSERT_EQ(dataset({"m", "other.obj", "--views", "1", "--layout", "bop"}).code, 0);
  ASSERT_EQ(dataset({"other.obj", "--views", "1", "--layout", "bop"}).code, 0);
  EXPECT_FALSE(exists(folder / "out/train/000002"));
}

TEST_F(Guarding, ARerunThatCannotRenderOrIsDryRemovesNothing) {
  write_model("cup", "");
  ASSERT_EQ(dataset({"cup.obj", "--views", "3"}).code, 0);
  const std::string before = files_of_set();
  EXPECT_TRUE(contains(dataset({"cup.obj", "--views", "1", "--set", "materials.a.shinyness=9"}).err, "shininess"));
  EXPECT_TRUE(contains(dataset({"cup.obj", "--views", "1", "--dry-run"}).err, "would remove 2 views"));
  folder.write("out/cup/masks/0003.png", photo);
  EXPECT_EQ(dataset({"cup.obj", "--views", "4"}).code, 2);
  remove(folder / "out/cup/masks/0003.png");
  EXPECT_EQ(files_of_set(), before);
}

TEST_F(Guarding, ADataSetKeepsTheViewsOfOtherModelsAndWhatItReads) {
  for (const char* name : {"chairs/model", "tables/model", "cup"}) write_model(name, "");
  folder.write("tables/model.obj", one_triangle);
  ASSERT_EQ(dataset({"chairs/model.obj", "--views", "2"}).code, 0);
  for (const char* model : {"tables/model.obj", "cup.obj"}) {
    folder.write("list.txt", model);
    ASSERT_EQ(dataset({"list.txt", "--views", "2"}).code, 0);
  }
  EXPECT_TRUE(contains(dataset({"tables/model.obj", "--views", "2"}).err, "another model, chairs/model.obj"));
  EXPECT_TRUE(exists(folder / "out/model/transforms.json"));
  EXPECT_TRUE(exists(folder / "out/tables/model/transforms.json"));
  ASSERT_EQ(dataset({"cup.obj", "--views", "1", "--set", "materials.a.diffuse_map=out/cup/images/0001.png"}).code, 0);
  EXPECT_TRUE(exists(folder / "out/cup/images/0001.png"));
  EXPECT_FALSE(exists(folder / "out/cup/masks/0001.png"));
}

TEST_F(Guarding, ADataSetThatHasMovedKnowsItsModelsAndAnEmptyShardRemovesNothing) {
  for (const char* name : {"a", "b"}) write_model(name, "");
  folder.write("list.txt", "a.obj");
  ASSERT_EQ(run({"dataset", "list.txt", "--views", "1", "--size", "8x8", "-o", "deep/er"}).code, 0);
  rename(folder / "deep/er", folder / "out");
  folder.write("list.txt", "b.obj");
  ASSERT_EQ(dataset({"list.txt", "--views", "1"}).code, 0);
  const std::string both = files_of_set();
  EXPECT_TRUE(contains(both, "a/transforms.json"));
  remove(folder / "a.obj");
  ASSERT_EQ(dataset({"list.txt", "--views", "1", "--shard", "1/2"}).code, 0);
  EXPECT_EQ(files_of_set(), both);
}

TEST_F(Guarding, ShardsThatStartTogetherClearTheSameFolders) {
  for (int i = 0; i < 12; ++i) write_model(fmt::format("m/{}", i), "");
  ASSERT_EQ(dataset({"m", "--views", "4"}).code, 0);
  for (int i = 4; i < 12; ++i) remove(folder / fmt::format("m/{}.obj", i));
  std::deque<Process> shards;
  for (const char* shard : {"0/3", "1/3", "2/3"}) {
    shards.emplace_back(folder, Strings{LAMBENT_PROGRAM, "dataset", "m", "--views", "2", "--size", "8x8", "--samples",
                                        "1", "-o", "out", "--shard", shard});
  }
  for (Process& shard : shards) EXPECT_EQ(shard.wait().code, 0) << shard.err();
  EXPECT_EQ(std::ranges::count(files_of_set(), ' '), 4 * (2 * 3 + 5) + 1);
}

TEST_F(Guarding, ADataSetGoesOnWithoutItsRecords) {
  write_model("cup", "");
  for (const char* layout : {"nerf", "colmap", "bop", "coco"}) {
    remove_all(folder / "out");
    ASSERT_EQ(dataset({"cup.obj", "--views", "3", "--seed", "5", "--layout", layout}).code, 0);
    remove_all(folder / "out/.lambent-records");
    const Outcome again = dataset({"cup.obj", "--views", "3", "--seed", "5", "--layout", layout});
    EXPECT_EQ(again.code, 0) << again.err;
    EXPECT_FALSE(contains(files_of_set(), ".old")) << layout;
  }
}

TEST_F(Guarding, ADataSetWithRecordsButNoLedgersTakesOtherOptions) {
  write_model("cup", "");
  for (const char* layout : {"nerf", "colmap", "bop", "coco"}) {
    remove_all(folder / "out");
    ASSERT_EQ(dataset({"cup.obj", "--views", "2", "--layout", layout}).code, 0);
    for (const auto& entry : std::filesystem::directory_iterator{folder / "out/.lambent-records"}) {
      if (entry.is_directory()) remove_all(entry);
    }
    const Outcome again = dataset({"cup.obj", "--views", "3", "--depth-scale", "0.01", "--layout", layout});
    EXPECT_EQ(again.code, 0) << again.err;
    EXPECT_TRUE(contains(files_of_set(), ".old")) << layout;  // nothing proves that the user had not edited it
  }
}

TEST_F(Guarding, AForcedDataSetKeepsEachEditedFileAside) {
  write_model("cup", "");
  ASSERT_EQ(dataset({"cup.obj", "--views", "2"}).code, 0);
  const std::string poses = folder.read("out/cup/transforms.json");
  for (const std::string edit : {"first", "second"}) {
    folder.write("out/cup/transforms.json", edit);
    EXPECT_EQ(dataset({"cup.obj", "--views", "2"}).code, 2);
    EXPECT_EQ(dataset({"cup.obj", "--views", "2", "--force"}).code, 0);
    EXPECT_EQ(folder.read("out/cup/transforms.json"), poses);
  }
  EXPECT_EQ(folder.read("out/cup/transforms.json.old"), "first");
  EXPECT_EQ(folder.read("out/cup/transforms.json-2.old"), "second");
}

TEST_F(Guarding, AnExrIsKnownByItsDateAlone) {
  write_model("cup", "");
  const Strings words{"render", "cup.obj", "--size", "8x8", "-o", "cup.png", "--aov", "depth"};
  ASSERT_EQ(run(words).code, 0);
  const std::string unmarked = replaced(folder.read("cup.depth.exr"), "Lambent", "Unknown");
  folder.write("cup.depth.exr", unmarked);
  EXPECT_EQ(run(words).code, 0);
  folder.write("cup.depth.exr", replaced(unmarked, "2000:01", "2024:01"));
  EXPECT_EQ(run(words).code, 2);
}

TEST_F(Guarding, ADataSetsDepthScaleReachesItsFloorOrTheViewFails) {
  write_model("cup", "");
  for (const auto& [radius, code] : {std::pair{20, 0}, {2000, 1}}) {
    folder.write("studio.json",
                 fmt::format(R"({{"camera": {{"orbit": {{}}}}, "objects": [{{"shape": "disk", "radius": {},
      "transform": [{{"rotate_x": -90}}, {{"translate": [0, -0.5, 0]}}]}}]}})",
                             radius));
    const Outcome outcome = run({"dataset", "cup.obj", "--scene", "studio.json", "--size", "4x200", "--samples", "1",
                                 "--distance", "3", "--views", "4", "--upper-half", "-o", "out"});
    EXPECT_EQ(outcome.code, code) << outcome.err;
    EXPECT_EQ(Json::parse(folder.read("out/dataset_info.json"))["depth_scale"], 0.001);
    EXPECT_EQ(exists(folder / "out/cup/transforms.json"), code == 0);
  }
}

TEST_F(Guarding, SeveralFilesAreWrittenAllOrNoneAndKeepTheirModesAndLinks) {
  const Path a = folder.write("a", "old a");
  const Path b = folder.write("b", "old b");
  create_hard_link(b, folder / "link");
  ASSERT_EQ(chmod(a.c_str(), 0640), 0);
  const uid_t owner = geteuid() == 0 ? 1234 : geteuid();
  ASSERT_EQ(chown(a.c_str(), owner, getegid()), 0);
  Guard guard;
  const std::array contents{NewContent{guard.edited(a), "new a"}, NewContent{guard.edited(b), "new b"},
                            NewContent{guard.given(folder / "c", "-o"), "c"}};
  create_directories(folder / "c/in the way");
  EXPECT_THROW(write_files(contents), SystemError);
  EXPECT_EQ(folder.read("a") + folder.read("b"), "old aold b");
  EXPECT_EQ(folder.list(), (Strings{"a", "b", "link", "wall.json"}));
  remove_all(folder / "c");
  write_files(contents);
  EXPECT_EQ(folder.read("a") + folder.read("link") + folder.read("c"), "new anew bc");
  struct stat status {};
  ASSERT_EQ(stat(a.c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & 0777U, 0640);
  EXPECT_EQ(status.st_uid, owner);
}

#ifndef __SANITIZE_ADDRESS__  // which needs terabytes of addresses
TEST_F(Guarding, FewerThreadsStartWhereMemoryIsShort) {
  const std::string line = fmt::format("ulimit -v 600000; exec {} render wall.json --size 800x600 --threads 200 --json",
                                       shell_quoted(LAMBENT_PROGRAM));
  const Outcome outcome = Process{folder, {"sh", "-c", line}}.wait();
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_LT(Json::parse(outcome.out)["threads"], 10);
}
#endif

}  // namespace
}  // namespace lambent
