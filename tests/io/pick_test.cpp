#include "support/program.h"

namespace lambent {
namespace {

const Vec3 first_photo{255, 0, 0};
const Vec3 second_photo{0, 255, 0};
const Vec3 third_photo{0, 0, 255};

/// Three photos of one colour each, among files that are none, in a folder whose name looks like a pattern.
class Pick : public ProgramTest {
 protected:
  Pick() {
    put("a.ppm", first_photo);
    put("b/c.PPM", second_photo);
    put("d.ppm", third_photo);
    for (const char* other : {".DS_Store", "._a.ppm", ".cache/e.ppm", "README", "Thumbs.db", "e.png/notes.txt"})
      folder.write(Path{"set [1]/photos"} / other, "no image");
    folder.write(scene, R"({"image": {"width": 4, "height": 6, "backdrop": {"file": "photos", "pick": 0}},
      "animation": {"frames": 3}, "camera": {"position": [0, 0, 5]}})");
  }

  void put(const Path& name, const Vec3& color) const {
    folder.write("set [1]/photos" / name, ppm(2, 1, {glm::ivec3{color}, glm::ivec3{color}}));
  }

  [[nodiscard]] Image shown(const Strings& sets) const {
    return draw(load_file(folder / scene, sets).scene, bytes_format).image;
  }

  [[nodiscard]] Vec3 picked(const std::string& pick) const {
    return middle_color(shown({"image.backdrop.pick=" + pick}));
  }

  [[nodiscard]] std::string at(const Path& name) const { return folder / "set [1]" / name; }

  std::string scene = "set [1]/scene.json";
};

TEST_F(Pick, AShareOrAnIndexTakesOneImageInSortedOrder) {
  for (const char* pick : {"0", "0.33", "3"}) EXPECT_EQ(picked(pick), first_photo) << pick;
  for (const char* pick : {"0.34", "0.66", "1", "4"}) EXPECT_EQ(picked(pick), second_photo) << pick;
  for (const char* pick : {"0.67", "0.9999999999999999", "2"}) EXPECT_EQ(picked(pick), third_photo) << pick;
  EXPECT_EQ(count_pixels(shown({}), [](const Vec3& color) { return color == first_photo; }), 4 * 6);
}

TEST_F(Pick, APatternNarrowsTheChoice) {
  const auto second_of = [&](const Path& pattern) {
    return middle_color(shown({"image.backdrop.file=" + at(pattern), "image.backdrop.pick=1"}));
  };
  EXPECT_EQ(second_of("photos/*.ppm"), third_photo);
  EXPECT_EQ(second_of("ph*/**/[cx].ppm"), second_photo);
  EXPECT_EQ(second_of("photos/a.ppm"), first_photo);
}

TEST_F(Pick, ServesSkyboxesLightsAndMaps) {
  const std::string image = R"({"file": ")" + at("photos") + R"(", "pick": 2})";
  const std::string wall = R"(objects=[{"shape": "quad", "size": 100, "material": {"diffuse": 1}}])";
  const std::string light = R"(lights=[{"type": "environment", "prefiltered": true, "map": )" + image + "}]";
  EXPECT_EQ(middle_color(shown({"image.backdrop=null", "image.background_map=" + image})), third_photo);
  EXPECT_TRUE(near(middle_color(shown({wall, light})), third_photo, 1));
  EXPECT_EQ(middle_color(shown({wall, "objects.0.material.emissive_map=" + image})), third_photo);
  EXPECT_EQ(middle_color(shown({"image.backdrop=" + at("photos"), "image.backdrop.pick=2"})), third_photo);
}

TEST_F(Pick, SaysWhatIsWrong) {
  folder.write("set [1]/none/README", "no image");
  const auto error = [&](const std::string& set) { return error_of([&] { load_file(folder / scene, {set}); }); };
  EXPECT_TRUE(contains(error("image.backdrop.file=" + at("none")), "there is no image to pick in"));
  EXPECT_TRUE(contains(error("image.backdrop.file=" + at("photos/*.jpg")), "there is no image to pick in"));
  EXPECT_TRUE(contains(error("image.backdrop.pick=1.5"), "a share below 1, or a whole number"));
  EXPECT_TRUE(contains(error("image.backdrop.pick=-1"), "image.backdrop.pick"));
  EXPECT_TRUE(contains(error("image.backdrop.pick=null"), "is a folder"));
  EXPECT_TRUE(contains(error("image.backdrop.file=null"), "this key is required"));
}

TEST_F(Pick, NoOutputReplacesOrJoinsTheImages) {
  for (const char* output : {"photos/d.ppm", "photos/new/x.png"})
    expect_refusal({"render", scene, "-o", at(output)}, "which this command looks for");
  EXPECT_EQ(middle_color(read_image(at("photos/d.ppm"))), third_photo);
  EXPECT_EQ(run({"render", scene, "-o", at("photos/x.png"), "--set", "image.backdrop.file=set [1]/photos/*.ppm"}).code,
            0);
}

TEST_F(Pick, ABatchRendersOnlyTheTasksWhosePicksHaveChanged) {
  folder.write("set [1]/jobs.json", R"({"jobs": [{"scene": "scene.json", "vary": {"image.backdrop.pick": [0, 1, 2]},
    "output": "out/{image.backdrop.pick}.png"}]})");
  const auto rendered_count = [&] { return run_json({"batch", "set [1]/jobs.json"})["rendered"]; };
  EXPECT_EQ(rendered_count(), 3);
  put("z.ppm", Vec3{9});
  EXPECT_EQ(rendered_count(), 0);
  put("b/d.ppm", Vec3{7});
  EXPECT_EQ(rendered_count(), 1);
  EXPECT_EQ(middle_color(read_image(at("out/2.png"))), Vec3{7});
  std::filesystem::remove(at("photos/b/c.PPM"));
  EXPECT_EQ(rendered_count(), 2);
  put("a.ppm", Vec3{5});
  EXPECT_EQ(rendered_count(), 1);
}

TEST_F(Pick, TheCacheListsAFolderAgainOnlyIfItHasChanged) {
  AssetCache assets;
  EXPECT_TRUE(assets.picture_files(at("later/*"))->files.empty());
  folder.write("set [1]/later/a.png", "");
  assets.refresh();
  const auto found = assets.picture_files(at("later/*"));
  EXPECT_EQ(found->files, Strings{"a.png"});
  assets.refresh();
  EXPECT_EQ(assets.picture_files(at("later/*")), found);
}

}  // namespace
}  // namespace lambent
