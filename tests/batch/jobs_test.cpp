#include <random>

#include "batch/batch_support.h"
#include "batch/jobs.h"

namespace lambent {
namespace {

class Jobs : public testing::Test {
 protected:
  Jobs() {
    for (const char* name : {"m/a.obj", "m/B.OBJ", "m/deep/er/a.obj", "m/._a.obj", "m/.old/c.obj"})
      folder.write(name, one_triangle);
    folder.write("box.json", spinning_box);
  }

  [[nodiscard]] Tasks tasks(const std::string& job) const {
    return read_jobs(folder.write("jobs.json", R"({"jobs": [{)" + job + "}]}"));
  }

  [[nodiscard]] Strings outputs(const std::string& job) const {
    Strings names;
    const Tasks all = tasks(job);
    for (std::size_t i = 0; i < all.size(); ++i)
      names.push_back(all[i].output.lexically_relative(folder.path()).string());
    return names;
  }

  void expect_refused(const std::string& job, std::string_view message) const {
    EXPECT_TRUE(contains(error_of([&] { static_cast<void>(tasks(job)); }), message));
  }

  Scratch folder;
};

TEST_F(Jobs, PatternsReachAnyDepthAndPassOverHiddenFilesAndTheJobsFile) {
  EXPECT_EQ(outputs(R"("scene": "m/**/*.obj", "output": "{path}.png")"), (Strings{"B.png", "a.png", "deep/er/a.png"}));
  EXPECT_EQ(outputs(R"("scene": ["*.json", "m\\a.obj", "library:jade"], "output": "o\\{scene}.png")"),
            (Strings{"o/box.png", "o/a.png", "o/jade.png"}));
}

TEST_F(Jobs, TheExtensionTellsModelsApart) {
  folder.write("m/a.ply", "");
  EXPECT_EQ(outputs(R"("scene": "m/a.*", "output": "{scene}-{ext}-{{}x}.png")"),
            (Strings{"a-obj-{x}.png", "a-ply-{x}.png"}));
}

TEST_F(Jobs, AListMayBeSavedByAnyEditor) {
  folder.write("list.txt", "\xEF\xBB\xBFm/a.obj\r\n\r\n# old\r\n  \"m\\deep\\er\\a.obj\" \r\nbox.json");
  EXPECT_EQ(outputs(R"("scene_list": "list.txt", "output": "{path}.png")"),
            (Strings{"m/a.png", "m/deep/er/a.png", "box.png"}));
}

TEST_F(Jobs, MultiplyFramesValuesAndVariants) {
  const std::string job =
      R"("scene": "box.json", "frames": "1:", "set": {"ambient": 1}, "vary": {"a.b": "0:1:2", "c": [[1, 2]]},
    "variants": {"x": {"d": "word"}}, "output": "{frame:03}-{a.b}-{c}-{variant}.png")";
  EXPECT_EQ(outputs(job), (Strings{"001-0-1_2-x.png", "001-1-1_2-x.png", "002-0-1_2-x.png", "002-1-1_2-x.png"}));
  EXPECT_EQ(json_list(tasks(job)[3].scene_options.sets, [](const Override& set) { return set.assignment; }),
            (Json{"ambient=1", "a.b=1", "c=[1,2]", "d=\"word\""}));
}

TEST_F(Jobs, NameAnAnimationOrGiveItsIndex) {
  const auto chosen = [&](const std::string& animation) {
    return tasks(R"("scene": "m/a.obj", "output": "a.png", "animation": )" + animation)[0]
        .scene_options.sets.at(0)
        .assignment;
  };
  EXPECT_EQ(chosen("1"), "objects.model.animation=1");
  EXPECT_EQ(chosen(R"("true")"), R"(objects.model.animation="true")");
}

TEST_F(Jobs, RefuseWhatWouldLoseImages) {
  expect_refused(R"("scene": "m/**/*.obj", "output": "{scene}.png")", "two tasks would write");
  expect_refused(R"("scene": "box.json", "frames": "all", "output": "a.png")", "{frame}");
  expect_refused(R"("scene": "box.json", "output": "a.png"}, {"scene": "m/a.obj", "output": "m/../a.png")",
                 "two tasks");
  expect_refused(
      R"("scene": "box.json", "aov": ["depth"], "output": "a.png"}, {"scene": "m/a.obj", "output": "a.depth.exr")",
      "two tasks");
  expect_refused(R"("scene": "box.json", "output": "{frme}.png")", "did you mean frame?");
  expect_refused(R"("scene": "box.json", "output": "{variant}.png")", "unknown placeholder {variant}");
  expect_refused(R"("scene": "m/*.glb", "output": "{scene}.png")", "no file matches");
  expect_refused(R"("scene": "bx.json", "output": "a.png")", "did you mean box.json?");
  expect_refused(R"("scene": "box.json", "output": "a.avi")", "jobs.json:1:");
  expect_refused(R"("scene": "box.json", "vary": {"ambient": []}, "output": "a.png")", "would render nothing");
  expect_refused(R"("scene": "box.json", "frames": 300, "output": "a.png")", "expected a range");
  expect_refused(R"("scene": "box.json", "frames": "0:9999999", "output": "{frame}.png")", "past the limit");
  // The tasks of all jobs are counted before the first is looked at.
  expect_refused(R"("scene": "box.json", "frames": "0:1499999", "output": "a.png"},
                    {"scene": "box.json", "frames": "0:1499999", "output": "b.png")",
                 "past the limit");
  expect_refused(R"("scene": "box.json", "ouput": "a.png")", "did you mean output?");
}

Tasks tasks_of_scenes(const std::vector<std::size_t>& sizes) {
  std::vector<std::size_t> scenes;
  for (std::size_t i = 0; i < sizes.size(); ++i) scenes.insert(scenes.end(), sizes[i], i);
  return {.count = scenes.size(), .group_of = [scenes](std::size_t task) { return scenes[task]; }};
}

TEST(Shards, KeepScenesTogetherWhereThatIsEven) {
  using Split = std::vector<std::vector<std::size_t>>;
  EXPECT_EQ(split_into_shards(tasks_of_scenes({3, 3, 1, 1}), 2), (Split{{0, 1, 2, 6}, {3, 4, 5, 7}}));
  EXPECT_EQ(split_into_shards(tasks_of_scenes({7}), 3), (Split{{0, 1, 2}, {3, 4}, {5, 6}}));
  EXPECT_EQ(split_into_shards(tasks_of_scenes({1}), 2), (Split{{0}, {}}));
}

TEST(Shards, HoldEachTaskOnceAndAreEven) {
  std::mt19937 random{7};
  for (int round = 0; round < 200; ++round) {
    std::vector<std::size_t> sizes(1 + random() % 12);
    for (std::size_t& size : sizes) size = 1 + random() % 60;
    const Tasks tasks = tasks_of_scenes(sizes);
    const std::size_t count = 1 + random() % 9;
    std::vector<int> uses(tasks.size());
    for (const auto& shard : split_into_shards(tasks, count)) {
      EXPECT_LE(shard.size(), 1 + tasks.size() * 11 / (10 * count));
      for (const std::size_t task : shard) ++uses.at(task);
    }
    EXPECT_EQ(uses, std::vector(tasks.size(), 1));
  }
}

}  // namespace
}  // namespace lambent
