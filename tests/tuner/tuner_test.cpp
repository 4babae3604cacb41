#include "tuner/tuner.h"
#include <fmt/core.h>

#include "io/document/json.h"
#include "io/material_library.h"
#include "support/program.h"

namespace lambent {
namespace {

const std::string tuned_scene =
    "\xEF\xBB\xBF{ // caf\xC3\xA9\r\n" + replaced(R"(  "image": {"width": 40, "height": 30, "samples": 4},
  "camera": {"position": [0, "= 1 + t", 5]},
  "lights": [{"name": "key", "type": "point", "position": [3, 4, 3], "intensity": "= 2 / 2"}],
  "materials": {
    "red": {
      "diffuse": [0.70, 0.1, 1e-1],
      "specular": 0.5 // bright
    },
    "file": "m/one.json", "twin": "m/two.json", "other twin": "m/two.json", "gold": "library:gold"
  },
  "objects": [{"shape": "sphere", "material": "red"}, {"shape": "mesh", "file": "m/t.obj"},
              {"shape": "box", "material": "file"}, {"shape": "box", "material": "twin"},
              {"shape": "box", "material": "other twin"}, {"shape": "box", "material": "gold"}]
})",
                                                  "\n", "\r\n");

class Tuning : public testing::Test {
 protected:
  Tuning() {
    for (const auto& [name, text] : files) folder.write(name, text);
    tuner.emplace(open_with(folder / "scene.json", {}));
  }

  Json save(const std::string& changes) {
    return tuner->save(Value{parse_json_text({}, R"({"changes": {)" + changes + "}}")});
  }

  /// All other bytes of all files are as they were.
  void expect_edit(const std::string& file, std::string_view from, std::string_view to) {
    files[file] = replaced(files[file], from, to);
    for (const auto& [name, text] : files) EXPECT_EQ(folder.read(name), text);
  }

  Scratch folder;
  std::map<std::string, std::string> files{
      {"scene.json", tuned_scene},
      {"m/one.json", R"({"base": "base.json", /* mine */ "diffuse": 0.3})"},
      {"m/base.json", R"({"shininess": 9})"},
      {"m/two.json", R"({"diffuse": 0.4})"},
      {"m/t.obj", "mtllib t.mtl\nv -3 -1 -2\nv 3 -1 -2\nv 0 3 -2\nusemtl Armor.001\nf 1 2 3\n"},
      {"m/t.mtl", "newmtl Armor.001\n  Kd 0.1 0.2 0.3 # dark\n\nnewmtl next\nNs 5\n"}};
  std::optional<Tuner> tuner;
};

TEST_F(Tuning, FramesAreThoseOfRenderWhateverCameBefore) {
  for (const auto& [path, value] :
       std::vector<std::pair<std::string, std::string>>{{"materials.red.shininess", "3"},
                                                        {"lights.key.intensity", "0"},
                                                        {"lights.key.intensity", "2"},
                                                        {"ambient", "[0.1, 0.2, 0.3]"},
                                                        {"camera.position", "[2, 2, 4]"},
                                                        {"materials.red.specular_model", "\"phong\""}}) {
    const auto frame =
        tuner->frame(Value{parse_json_text({}, fmt::format(R"({{"changes": {{"{}": {}}}}})", path, value))});
    const Scene scene = load_file(folder / "scene.json", {fmt::format("{}={}", path, value)}).scene;
    EXPECT_EQ(count_differing(frame->image, draw(scene, bytes_format).image), 0) << path;
  }
}

TEST_F(Tuning, SavesEachValueToTheFileThatItCameFrom) {
  save(R"("materials.red.diffuse": [0.7, 0.25, 0.1])");
  expect_edit("scene.json", "[0.70, 0.1, 1e-1]", "[0.70, 0.25, 1e-1]");
  save(R"("materials.red.shininess": 80)");
  expect_edit("scene.json", "0.5 // bright", "0.5, // bright\r\n      \"shininess\": 80");
  save(R"("materials.file.diffuse": [0.6, 0.6, 0.6])");
  expect_edit("m/one.json", "0.3", "0.6");
  save(R"("materials.file.shininess": 12)");
  expect_edit("m/base.json", "9", "12");
  save(R"("materials[\"Armor.001\"].diffuse": [0.1, 0.5, 0.3], "materials[\"Armor.001\"].shininess": 7)");
  expect_edit("m/t.mtl", "0.2 0.3 # dark", "0.5 0.3 # dark\n  Ns 7");
  save(R"("camera.position": [2, 1, 5])");
  expect_edit("scene.json", "[0, \"=", "[2, \"=");
}

TEST_F(Tuning, LeavesSharedFilesAndTheLibraryAlone) {
  save(R"("materials.twin.diffuse": [1, 0, 0])");
  expect_edit("scene.json", R"(, "twin": "m/two.json")", R"(, "twin": {"base": "m/two.json", "diffuse": [1, 0, 0]})");
  save(R"("materials.gold.shininess": 5)");
  expect_edit("scene.json", R"("library:gold")", R"({"base": "library:gold", "shininess": 5})");
}

TEST_F(Tuning, KeepsExpressionsAndSaysSo) {
  const Json answer = save(R"("lights.key.intensity": 3, "materials.red.specular": [1, 1, 1])");
  EXPECT_TRUE(contains(answer["refused"]["lights.key.intensity"], "= 2 / 2"));
  expect_edit("scene.json", "0.5 //", "1 //");
}

TEST_F(Tuning, LosesNeitherVersionOfAFileThatChangedOnDisk) {
  folder.write("m/one.json", replaced(files["m/one.json"], "mine", "theirs"));
  const std::string changes = R"("materials.file.diffuse": [1, 1, 1], "materials.red.shininess": 3)";
  EXPECT_EQ(save(changes)["has_conflict"], true);
  expect_edit("m/one.json", "mine", "theirs");
  tuner->poll(Value{parse_json_text({}, "{}")});
  EXPECT_EQ(save(changes)["written"].size(), 2);
  EXPECT_EQ(folder.read("m/one.json"), replaced(files["m/one.json"], "0.3", "1"));
}

TEST_F(Tuning, TakesOnlyItsOwnControlsAndValidValues) {
  for (const char* change : {R"("materials.red.base": "/etc/x.json")", R"("materials.red.shininess": "a.png")",
                             R"("materials.red.shininess": -1)"})
    EXPECT_THROW(save(change), InputError) << change;
  EXPECT_EQ(folder.read("scene.json"), tuned_scene);
}

using Library = ProgramTest;

TEST_F(Library, IsBuiltInAndEachMaterialLoads) {
  EXPECT_EQ(library_materials().size(), 36);
  for (const auto& [name, text] : library_materials()) {
    EXPECT_EQ(text, read_file(source_dir / "materials" / (std::string{name} + ".json"), 1000));
    EXPECT_EQ(text_of(load_file("library:" + std::string{name}).findings.warnings), "");
  }
  EXPECT_EQ(run({"materials", "gold"}).out, library_text("gold"));
  EXPECT_TRUE(near(middle_color(rendered("a.exr", {"--set", "objects.0.material=library:gold"})),
                   Vec3{0.55, 0.33, 0.05} * 0.6, 0.02));
  expect_refusal({"render", "library:glod"}, "did you mean gold?");
}

using Watch = ProgramTest;

TEST_F(Watch, RendersAgainOnEachSaveAndOutlivesAnError) {
  folder.write("m.json", R"({"diffuse": 1})");
  const Process watching{folder,
                         {LAMBENT_PROGRAM, "render", "wall.json", "--watch", "-o", "a.ppm", "--set",
                          "objects.0.material.diffuse=null", "--set", "objects.0.material.base=m.json"}};
  const auto shows = [&](double level) {
    return eventually(
        [&] { return exists(folder / "a.ppm") && middle_color(read_image(folder / "a.ppm")).x == level; });
  };
  ASSERT_TRUE(shows(153));
  std::filesystem::rename(folder.write("m.tmp", R"({"diffuse": 0.2})"), folder / "m.json");
  ASSERT_TRUE(shows(31));
  folder.write("m.json", R"({"difuse": 0.5})");
  ASSERT_TRUE(eventually([&] { return contains(watching.err(), "did you mean diffuse?"); }));
  folder.write("m.json", R"({"diffuse": 0.4})");
  ASSERT_TRUE(shows(61));
  folder.write("wall.json", replaced(lit_wall, "0.8, 0.6", "0, 1"));
  EXPECT_TRUE(shows(102));
}

}  // namespace
}  // namespace lambent
