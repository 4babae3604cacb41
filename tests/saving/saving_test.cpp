#include "saving/saving.h"

#include <unistd.h>

#include "io/mesh/mtl.h"
#include "io/open_scene.h"
#include "support/program.h"

namespace lambent {
namespace {

class Saving : public ProgramTest {
 protected:
  Saving() {
    folder.write("model/m.obj", "mtllib m.mtl\nv -99 -99 0\nv 99 -99 0\nv 0 99 0\nvt 0 0\nusemtl b\nf 1/1 2/1 3/1\n");
    folder.write("model/maps/a b.ppm", ppm(1, 1, {{255, 128, 0}}));
    folder.write("other.ppm", ppm(1, 1, {{0, 128, 255}}));
    folder.write("model.json", replaced(lit_wall, R"("shape": "quad", "size": 100, "material": {"diffuse": 1})",
                                        R"("shape": "mesh", "file": "model/m.obj")"));
  }

  [[nodiscard]] SceneFiles open(const std::string& scene, const Strings& sets = {}) const {
    SceneOptions options;
    for (const std::string& set : sets) options.sets.emplace_back(set, "--set", folder.path());
    return read_scene_files(open_with(folder / scene, options));
  }

  /// Saves the first material with a specular of 0.25, and returns the keys that are lost.
  Strings save_as(const SceneFiles& files, const std::string& name) const {  // NOLINT(modernize-use-nodiscard)
    std::vector<MaterialFile> wanted{{folder / name, 0, files.loaded.scene.materials[0]}};
    wanted[0].material.colors[ks] = Color{0.25};
    check_material_files(files, wanted, {});
    Strings lost;
    for (const auto& [path, why] : save_values(files, {{}, wanted}).lost) lost.push_back(split_path(path).back());
    return lost;
  }
};

TEST_F(Saving, RefusesTheFileOfAnotherMaterialOrOneThatIsShared) {
  folder.write("base.json", "{}");
  folder.write("red.json", R"({"base": "base.json", "diffuse": [1, 0, 0]})");
  folder.write("green.json", R"({"base": "base.json"})");
  create_symlink(folder / "green.json", folder / "link.json");
  const SceneFiles files = open("wall.json", {R"(objects=[{"shape": "box", "material": {"base": "red.json"}},
                                                          {"shape": "box", "material": {"base": "green.json"}}])"});
  for (const char* name : {"green.json", "link.json", "base.json"})
    EXPECT_TRUE(contains(error_of([&] { save_as(files, name); }), "would change the material objects.1.material"));
  EXPECT_EQ(save_as(files, "red.json"), Strings{});
  EXPECT_EQ(folder.read("red.json"), R"({"base": "base.json", "diffuse": [1, 0, 0], "specular": 0.25})");
}

TEST_F(Saving, CopiesAnMtlWithItsMapsRebasedAndItsHighlightOn) {
  folder.write("model/m.mtl",
               "newmtl a\nbump -bm 2 maps\\a b.ppm\nnewmtl b\nillum 1\nmap_Kd -s 2 2 maps/a b.ppm # mine\n");
  EXPECT_EQ(save_as(open("model.json", {"materials.b.emissive_map=other.ppm"}), "out/new.mtl"), Strings{});
  EXPECT_EQ(
      folder.read("out/new.mtl"),
      "newmtl a\nbump -bm 2 ../model/maps/a b.ppm\nnewmtl b\nillum 2\nmap_Kd -s 2 2 ../model/maps/a b.ppm # mine\n"
      "Ks 0.25 0.25 0.25\nKe 1 1 1\nmap_Ke ../other.ppm\n");
}

TEST_F(Saving, SaysWhatStaysOutsideAFileThatIsEditedInPlace) {
  folder.write("model/m.mtl", "newmtl b\n");
  EXPECT_EQ(
      save_as(open("model.json", {"materials.b.diffuse=0.8", "materials.b.diffuse_map=other.ppm"}), "model/m.mtl"),
      Strings{"diffuse_map"});
  EXPECT_EQ(folder.read("model/m.mtl"), "newmtl b\nKs 0.25 0.25 0.25\n");
}

TEST_F(Saving, WritesAnyMaterialAsMtlAndNamesWhatThatCannotHold) {
  const SceneFiles files = open(
      "wall.json",
      {R"(objects.0.material={"diffuse": [0.5, 0.25, 0], "opacity": 0.5, "mirror": 0.7, "specular_model": "phong"})"});
  EXPECT_EQ(save_as(files, "new.mtl"), (Strings{"mirror", "specular_model"}));
  EXPECT_EQ(
      folder.read("new.mtl"),
      "newmtl objects.0.material\nillum 2\nKe 0 0 0\nKa 0.5 0.25 0\nKd 0.5 0.25 0\nKs 0.25 0.25 0.25\nNs 32\nd 0.5\n");
  EXPECT_EQ(save_as(files, "new.json"), Strings{});
}

TEST_F(Saving, WritesAMapThatHasNoFileBesideTheMaterial) {
  const SceneFiles files =
      open("wall.json", {R"(objects.0.material.diffuse_map={"pixels": [[[0.5, 1, 0]]], "wrap": "clamp"})"});
  EXPECT_EQ(save_as(files, "out/new.json"), Strings{});
  EXPECT_TRUE(
      near(middle_color(rendered("a.exr", {"--set", R"(objects.0.material={"base": "out/new.json", "specular": 0})"})),
           {0.3, 0.6, 0}));
}

TEST_F(Saving, HoldsAMirrorThatWouldFollowKs) {
  folder.write("model/m.mtl", "newmtl b\nKs 0.5\nillum 3\n");
  EXPECT_TRUE(save_values(open("model.json"), {{{"materials.b.specular", {0.1, 0.1, 0.1}}}}).lost.empty());
  const Material saved = load_file(folder / "model.json").scene.materials[0];
  EXPECT_EQ(saved.colors[ks], Color{0.1});
  EXPECT_EQ(saved.mirror, Color{0.5});
  const std::string mtl = folder.read("model/m.mtl");
  SaveResult result = save_values(open("model/m.obj"), {{{"materials.b.specular", {0.2, 0.2, 0.2}}}});
  EXPECT_TRUE(contains(result.lost["materials.b.specular"], "materials.b.mirror would change"));
  EXPECT_EQ(folder.read("model/m.mtl"), mtl);
}

TEST_F(Saving, WritesOverTheEntryForAllMaterialsAndLeavesIt) {
  folder.write("model/m.mtl", "newmtl b\nKd 0.1\nNs 5\n");
  const std::string scene =
      replaced(folder.read("model.json"), R"("objects")", R"("materials": {"*": {"shininess": 9}}, "objects")");
  folder.write("model.json", scene);
  const Changes changes{{"materials.b.shininess", 20},
                        {"materials.b.diffuse", {0.5, 0.5, 0.5}},
                        {"materials.b.ambient", {0.2, 0.2, 0.2}}};
  EXPECT_TRUE(save_values(open("model.json"), {changes}).lost.empty());
  EXPECT_EQ(folder.read("model.json"), replaced(scene, "9}", R"(9}, "b": {"shininess": 20})"));
  EXPECT_EQ(folder.read("model/m.mtl"), "newmtl b\nKd 0.5 0.5 0.5\nNs 5\nKa 0.2 0.2 0.2\n");
}

TEST_F(Saving, GivesEachMaterialOfOneNameItsOwnPath) {
  folder.write("model/m.mtl", "newmtl b\nKd 0.1\n");
  folder.write("n.obj", folder.read("model/m.obj"));
  folder.write("m.mtl", "newmtl b\nKd 0.2\n");
  folder.write("s.json", R"({"camera": {"orbit": {}}, "materials": {"b": {"shininess": 7}},
                             "objects": [{"shape": "mesh", "file": "model/m.obj"},
                             {"shape": "mesh", "file": "n.obj"}, {"shape": "box", "material": "b"}]})");
  EXPECT_EQ(distinct_labels(open("s.json").loaded.scene.materials), (Strings{"b@model/m.obj", "b@n.obj", "b@scene"}));
  const Changes changes{{R"(materials["b@n.obj"].diffuse)", {0.5, 0.5, 0.5}}, {"materials.b@scene.shininess", 9}};
  EXPECT_TRUE(save_values(open("s.json"), {changes}).lost.empty());
  EXPECT_EQ(folder.read("model/m.mtl"), "newmtl b\nKd 0.1\n");
  EXPECT_EQ(folder.read("m.mtl"), "newmtl b\nKd 0.5 0.5 0.5\n");
  const std::vector<Material> saved = open("s.json", {"materials.b.specular=0.3"}).loaded.scene.materials;
  for (std::size_t i = 0; i < 3; ++i) {
    EXPECT_EQ(saved[i].shininess, i == 2 ? 9 : 7);
    EXPECT_EQ(saved[i].colors[ks], Color{0.3});
  }
  EXPECT_EQ(open("s.json", {"materials.b.shininess=3"}).loaded.scene.materials[2].shininess, 3);
}

TEST_F(Saving, TellsApartTwinsInOneModelAndMaterialsWithoutAName) {
  folder.write("twins.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "materials": [{"name": "b"}, {"name": "b"}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0},
                               {"attributes": {"POSITION": 0}, "material": 1}, {"attributes": {"POSITION": 0}}]}]})");
  folder.write("bare.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  folder.write("s.json", R"({"camera": {"orbit": {}}, "shading": {"specular_model": "blinn"},
                             "objects": [{"shape": "mesh", "file": "twins.gltf"}, {"shape": "mesh", "file": "bare.obj"},
                             {"shape": "mesh", "file": "./twins.gltf", "materials": {"b": {"shininess": 1}}}]})");
  std::vector<Material> before = open("s.json").loaded.scene.materials;
  ASSERT_EQ(before.size(), 7);
  for (Material& one : before) {
    one.shininess = 123;
    EXPECT_TRUE(save_values(open("s.json"), {{{one.path + ".shininess", 123}}}).lost.empty()) << one.path;
    EXPECT_TRUE(open("s.json").loaded.scene.materials == before) << one.path;
  }
}

TEST_F(Saving, WritesNoValueThatItCallsNotSaved) {
  folder.write("model/m.mtl", "newmtl b\nKd 0.1\nNs 5\n");
  const std::string scene = folder.read("wall.json");
  const Changes changes{{"objects.0.material.diffuse", {0.5, 0.5, 0.5}}, {"objects.0.material.shininess", 9}};
  const SaveResult result = save_values(open("wall.json", {"objects.0.material.diffuse=0.3"}), {changes});
  EXPECT_TRUE(result.lost.contains("objects.0.material.diffuse"));
  EXPECT_EQ(folder.read("wall.json"), replaced(scene, R"("diffuse": 1)", R"("diffuse": 1, "shininess": 9)"));

  folder.write("model.json", replaced(folder.read("model.json"), R"("objects")",
                                      R"("materials": {"b": {"specular": 1}}, "objects")"));
  EXPECT_EQ(save_as(open("model.json"), "model/m.mtl"), Strings{"specular"});
  EXPECT_EQ(folder.read("model/m.mtl"), "newmtl b\nKd 0.1\nNs 5\n");
}

TEST_F(Saving, WritesAGgxMaterialThatReadsBack) {
  const SceneFiles files =
      open("wall.json", {R"(objects.0.material={"specular_model": "ggx", "metallic": 0.75, "roughness": 0.25})"});
  for (const std::string name : {"new.json", "new.mtl"}) {
    EXPECT_EQ(save_as(files, name), Strings{}) << name;
  }
  EXPECT_EQ(open("new.json").loaded.scene.materials.at(0).pbr, (Pbr{.metallic = 0.75, .roughness = 0.25}));
  EXPECT_TRUE(contains(folder.read("new.mtl"), "Pr 0.25"));
  EXPECT_TRUE(contains(folder.read("new.mtl"), "Pm 0.75"));
}

TEST_F(Saving, LeavesNoFolderOrMapIfItIsRefused) {
  const SceneFiles files = open("wall.json", {R"(objects.0.material.diffuse_map={"pixels": [[[0.5, 1, 0]]]})"});
  folder.write("wall.json", lit_wall + std::string{"// changed"});
  const SaveRequest request{{{"objects.0.material.shininess", 9}},
                            {{folder / "out/new.json", 0, files.loaded.scene.materials[0]}}};
  EXPECT_EQ(save_values(files, request).conflicts.size(), 1);
  EXPECT_FALSE(exists(folder / "out"));
}

TEST_F(Saving, KeepsWhatElseAnMtlFileHolds) {
  folder.write("model/m.mtl", "newmtl b\nKd 0.5\n");
  const std::string others = "# mine\r\nnewmtl a\r\nKd 1 0 0 # red\r\n";
  folder.write("old.mtl", others + "newmtl b\r\nKd 0.5\r\nKs 1\r\nnewmtl c");
  EXPECT_EQ(save_as(open("model.json"), "old.mtl"), Strings{});
  EXPECT_EQ(folder.read("old.mtl"), others + "newmtl b\r\nKd 0.5\r\nKs 0.25 0.25 0.25\r\nnewmtl c");
  folder.write("old.mtl", others);
  EXPECT_EQ(save_as(open("model.json"), "old.mtl"), Strings{});
  EXPECT_TRUE(folder.read("old.mtl").starts_with(others + "\r\nnewmtl b\r\n"));
}

TEST_F(Saving, AFitLeavesNoOldMapOnTheMaterialThatItReplaces) {
  folder.write("model/m.mtl", "newmtl b\nKd 0.5\n");
  ASSERT_EQ(run({"render", "model.json", "-o", "target.png"}).code, 0);
  const std::string others = "newmtl a\r\nmap_Kd other.ppm\r\n";
  for (const char* map :
       {"map_Kd other.ppm", "map_Kd gone.png # lost", "MAP_KS -s 2 2 \\\r\nother.ppm", "map_d other.ppm",
        "map_Kn other.ppm", "bump gone.png", "map_Bump other.ppm\r\nbump other.ppm"}) {
    folder.write("old.mtl", others + "newmtl b\r\nKd 0.1\r\n  " + map + "\r\nrefl sky.png\r\n");
    EXPECT_EQ(run({"fit", "model.json", "target.png", "--free", "diffuse", "-o", "old.mtl"}).code, 0) << map;
    const std::string saved = folder.read("old.mtl");
    const MaterialDraft draft = parse_mtl(saved, folder / "old.mtl", folder.path()).at("b").draft;
    EXPECT_TRUE(near(color_of(draft, kd), Color{0.5}, 0.02)) << saved;
    EXPECT_FALSE(contains(saved.substr(others.size()), "other.ppm") || contains(saved, "gone.png")) << saved;
    EXPECT_TRUE(saved.starts_with(others) && contains(saved, "\r\nrefl sky.png\r\n")) << saved;
  }
}

TEST_F(Saving, ReplacesAMissingMapWhoseNameEndsInThatOfTheNewOne) {
  folder.write("model/m.mtl", "newmtl b\nKd 0.5\nmap_Kd ../other.ppm\n");
  folder.write("old.mtl", "newmtl b\nKd 0.5\nmap_Kd another.ppm\n");
  EXPECT_EQ(save_as(open("model.json"), "old.mtl"), Strings{});
  EXPECT_EQ(folder.read("old.mtl"), "newmtl b\nKd 0.5\nKs 0.25 0.25 0.25\nmap_Kd other.ppm\n");
}

TEST_F(Saving, WritesAboveALibraryMaterialThatHidesTheMtlFile) {
  folder.write("model/m.mtl", "newmtl b\nNs 5\n");
  folder.write("mine.json", R"({"base": "library:gold"})");
  const std::string scene =
      replaced(folder.read("model.json"), R"("objects")", R"("materials": {"b": "mine.json"}, "objects")");
  folder.write("model.json", scene);
  EXPECT_TRUE(save_values(open("model.json"), {{{"materials.b.shininess", 9}}}).lost.empty());
  EXPECT_EQ(folder.read("model.json"), replaced(scene, R"("mine.json")", R"({"base": "mine.json", "shininess": 9})"));
  EXPECT_EQ(folder.read("model/m.mtl"), "newmtl b\nNs 5\n");
}

TEST_F(Saving, AFitReplacesNoJsonFileButAMaterial) {
  ASSERT_EQ(run({"render", "wall.json", "-o", "target.png"}).code, 0);
  folder.write("package.json", R"({"name": "mine", "private": true})");
  expect_refusal({"fit", "wall.json", "target.png", "-o", "package.json"}, "not a material file");
  expect_refusal({"fit", "wall.json", "target.png", "-o", "r.json", "--report", "r.json"}, "would overwrite --report");
  folder.write("picture.json", folder.read("target.png"));
  expect_refusal({"fit", "wall.json", "picture.json", "-o", "picture.json"}, "which this command uses");
  folder.write("old.json", R"({"diffuse": 0.1})");
  EXPECT_EQ(run({"fit", "wall.json", "target.png", "-o", "old.json"}).code, 0);
  EXPECT_EQ(
      run({"fit", "wall.json", "target.png", "--set", "objects.0.material.diffuse=0.3", "--free", "diffuse", "--save"})
          .code,
      1);
}

/// Root may write any file, so it becomes the user nobody for as long as this lasts.
class OrdinaryUser {
 public:
  OrdinaryUser() { EXPECT_TRUE(!was_root_ || setresuid(nobody, nobody, 0) == 0); }
  ~OrdinaryUser() { EXPECT_TRUE(!was_root_ || setresuid(0, 0, 0) == 0); }
  OrdinaryUser(const OrdinaryUser&) = delete;
  OrdinaryUser& operator=(const OrdinaryUser&) = delete;

 private:
  static constexpr uid_t nobody = 65534;
  bool was_root_ = geteuid() == 0;
};

TEST(SavingAsAUser, WritesNothingWhileOneFileIsReadOnly) {
  const OrdinaryUser user;
  const Scratch folder;
  const std::string scene = replaced(lit_wall, R"("diffuse": 1)", R"("base": "z.json", "diffuse": 1)");
  folder.write("scene.json", scene);
  permissions(folder.write("z.json", R"({"shininess": 3})"), std::filesystem::perms::owner_read);
  const SceneFiles files = read_scene_files(open_with(folder / "scene.json", {}));
  const SaveRequest request{{{"objects.0.material.diffuse", {0.5, 0.5, 0.5}}, {"objects.0.material.shininess", 9}}};
  EXPECT_THROW(save_values(files, request), SystemError);
  EXPECT_EQ(folder.read("scene.json"), scene);
  EXPECT_EQ(folder.read("z.json"), R"({"shininess": 3})");
  permissions(folder / "z.json", std::filesystem::perms::owner_all);
  EXPECT_EQ(save_values(files, request).written.size(), 2);
  EXPECT_EQ(folder.read("z.json"), R"({"shininess": 9})");
}

TEST_F(Saving, AFitToAnMtlMovesItsMirrorWithItsSpecular) {
  const Strings sets{"--set", "image.background=0.5", "--set", "lights.0.to_light=[0,0.2,1]", "--size", "48x48"};
  const auto with_sets = [&](Strings words) {
    words.insert(words.end(), sets.begin(), sets.end());
    return run_json(words);
  };
  folder.write("model/m.mtl", "newmtl b\nKd 0.2\nKs 0.4\nillum 3\n");
  with_sets({"render", "model.json", "-o", "target.png"});
  folder.write("model/m.mtl", "newmtl b\nKd 0.2\nKs 0.1\nillum 3\n");
  EXPECT_LT(with_sets({"fit", "model.json", "target.png", "--material", "b", "-o", "model/m.mtl"})["rmse_after"],
            0.002);
  EXPECT_TRUE(with_sets({"compare", "model.json", "target.png"})["match"]);
  EXPECT_TRUE(near(load_file(folder / "model.json").scene.materials[0].mirror, Color{0.4}, 0.01));
}

}  // namespace
}  // namespace lambent
