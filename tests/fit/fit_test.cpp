#include <random>

#include "library/fit_job.h"
#include "support/program.h"

namespace lambent {
namespace {

const Path fit_cases = source_dir / "tests/conformance/cases";
const Strings grey_start{"materials.red.ambient=0.5", "materials.red.diffuse=0.5", "materials.red.specular=0.5",
                         "materials.red.shininess=10"};

ImageInput in_memory(Image image) { return std::make_shared<const Image>(std::move(image)); }

/// The JSON of the material, with that of the whole fit under "fit".
Json fit_red(const std::string& name, const ImageInput& target, const Strings& sets, FitOptions options = {}) {
  SceneOptions changes;
  for (const std::string& set : sets) changes.sets.emplace_back(set);
  options.materials = {"red"};
  Json fit;
  fit_scene(open_with(fit_cases / (name + ".json"), changes), target, options, {},
            [&](const FitResult& result) { fit = result.json; });
  Json red = fit["materials"][0];
  red["fit"] = fit;
  return red;
}

Material red_of(const Scene& scene) { return *std::ranges::find(scene.materials, "red", &Material::name); }

void expect_recovered(const Json& found, const Material& truth) {
  EXPECT_TRUE(near(numbers_of(found["diffuse"]), truth.colors[kd], 0.01));
  EXPECT_TRUE(near(numbers_of(found["specular"]), truth.colors[ks], 0.015));
  EXPECT_TRUE(near(numbers_of(found["ambient"]), truth.colors[ka], 0.025));
  EXPECT_NEAR(found["shininess"].get<double>() / truth.shininess, 1, 0.03);
  EXPECT_EQ(numbers_of(found["emissive"]), truth.colors[ke]);
  EXPECT_LT(found["fit"]["rmse_after"], found["fit"]["rmse_before"]);
}

TEST(Fit, RecoversAGgxMaterialFromAnotherRenderersPicture) {
  const Json found =
      fit_red("ggx-schlick", fit_cases / "ggx-schlick.png",
              {R"(materials={"red": {"specular_model": "ggx_schlick", "metallic": 0.3, "roughness": 0.8}})",
               "objects.0.material=red"});
  EXPECT_TRUE(near(numbers_of(found["diffuse"]), {0.85, 0.65, 0.25}, 0.02));
  EXPECT_NEAR(found["metallic"].get<double>(), 1, 0.03);
  EXPECT_NEAR(found["roughness"].get<double>(), 0.35, 0.01);
}

TEST(Fit, FindsTheWidthOfAHighlightUnderAnEnvironmentAlone) {
  const Strings sky{R"(lights=[{"type": "environment", "map": "library:studio", "prefiltered": true}])",
                    "objects.0.material=red",
                    R"(materials={"red": {"specular_model": "ggx", "metallic": 1, "roughness": 0.3}})"};
  Strings truth = sky;
  truth.emplace_back("materials.red.roughness=0.55");
  const ImageInput target = in_memory(draw(load_file(fit_cases / "ggx-schlick.json", truth).scene).image);
  EXPECT_NEAR(fit_red("ggx-schlick", target, sky, {.free = {"roughness"}})["roughness"].get<double>(), 0.55, 0.01);
}

class FitCase : public testing::TestWithParam<const char*> {
 protected:
  std::string name = GetParam();
};

TEST_P(FitCase, RecoversRedFromAnotherRenderersPicture) {
  expect_recovered(fit_red(name, fit_cases / (name + ".png"), grey_start),
                   red_of(load_file(fit_cases / (name + ".json")).scene));
}

TEST_P(FitCase, RecoversRandomValues) {
  std::mt19937 random{static_cast<unsigned>(name.size())};
  const auto color = [&](double low, double high) {
    std::uniform_real_distribution<> any{low, high};
    return vector_text({any(random), any(random), any(random)});
  };
  for (const char* shininess : {"7", "90"}) {
    const Scene truth =
        load_file(fit_cases / (name + ".json"),
                  {"materials.red.ambient=" + color(0, 1), "materials.red.diffuse=" + color(0, 0.4),
                   "materials.red.specular=" + color(0.2, 0.9), std::string{"materials.red.shininess="} + shininess})
            .scene;
    expect_recovered(fit_red(name, in_memory(draw(truth, bytes_format).image), grey_start), red_of(truth));
  }
}

INSTANTIATE_TEST_SUITE_P(Cases, FitCase,
                         testing::Values("pixel-blinn", "pixel-phong", "shadows-blinn", "samples-4", "samples-16-srgb",
                                         "vertex-blinn"));

TEST(Fit, IsNotPulledByOutliersOrWhatIsMasked) {
  Image target = read_image(fit_cases / "pixel-blinn.png");
  Image mask = make_image(target.width, target.height, bytes_format);
  for (int i = 0; i < target.width * target.height; ++i) {
    const Pixel pixel{i % target.width, i / target.width};
    const bool covered = pixel.y % 4 < 2;
    store_values(mask, pixel, Vec4{covered ? 0.0 : 1.0});
    if (covered || i % 37 == 0) store_values(target, pixel, {0, 1, 1, 1});
  }
  expect_recovered(
      fit_red("pixel-blinn", in_memory(std::move(target)), grey_start, {.mask = in_memory(std::move(mask))}),
      red_of(load_file(fit_cases / "pixel-blinn.json").scene));
}

TEST(Fit, FindsTheSpecularModel) {
  const Json found = fit_red("pixel-blinn", fit_cases / "pixel-phong.png", grey_start,
                             {.free = {"ambient", "diffuse", "specular", "shininess", "specular_model"}});
  EXPECT_EQ(found["specular_model"], "phong");
  expect_recovered(found, red_of(load_file(fit_cases / "pixel-phong.json").scene));
}

TEST(Fit, FindsAMaterialFromAnyStart) {
  const Path target = fit_cases / "pixel-blinn.png";
  for (const char* start : {R"({"diffuse": 0, "shininess": 0)", R"({"diffuse": 30, "specular": 9, "shininess": 1)",
                            R"({"diffuse": 1, "specular": 0, "shininess": 5000)"}) {
    SCOPED_TRACE(start);
    const std::string set = std::string{"materials.red="} + start + R"(, "emissive": [0.03, 0.01, 0.02]})";
    expect_recovered(fit_red("pixel-blinn", target, {set}), red_of(load_file(fit_cases / "pixel-blinn.json").scene));
  }
}

TEST(Fit, KeepsWhatTheImageCannotTell) {
  const ImageInput matte = in_memory(
      draw(load_file(fit_cases / "pixel-blinn.json", {"materials.red.specular=0"}).scene, bytes_format).image);
  const Json without_highlight = fit_red("pixel-blinn", matte, grey_start);
  EXPECT_EQ(without_highlight["notes"], Json(Strings{"shininess keeps its starting value: no highlight shows"}));
  EXPECT_EQ(without_highlight["uncertainty"]["shininess"], infinity);
  EXPECT_EQ(without_highlight["shininess"], 10);
  EXPECT_NEAR(without_highlight["specular"][0], 0, 0.01);

  const Path target = fit_cases / "pixel-blinn.png";
  const Json alike =
      fit_red("pixel-blinn", target, {"materials.red.diffuse=0.5"}, {.free = {"emissive", "ambient", "diffuse"}});
  EXPECT_EQ(alike["notes"].size(), 1);
  EXPECT_EQ(numbers_of(alike["uncertainty"]["emissive"]), Vec3{infinity});
  EXPECT_EQ(numbers_of(alike["emissive"]), (Color{0.03, 0.01, 0.02}));

  const Json unseen = fit_red("pixel-blinn", target, {"camera.look_at=[0,9,20]"});
  EXPECT_TRUE(contains(unseen["notes"].at(0), "out of sight"));
  EXPECT_EQ(unseen["shininess"], 24);
}

// Without the highlight the red is already within a level of the clamp.
TEST(Fit, AClampedChannelKeepsTheStartingHue) {
  const Strings glowing{"materials.red.emissive=[0.9975,0,0]", "materials.red.ambient=0",
                        "materials.red.diffuse=[0,0.2,0.2]", "materials.red.specular=[0.6,0.3,0.3]"};
  const ImageInput target =
      in_memory(draw(load_file(fit_cases / "pixel-blinn.json", glowing).scene, bytes_format).image);
  Strings start = glowing;
  start.back() = "materials.red.specular=[0.2,0.1,0.1]";
  const Json found = fit_red("pixel-blinn", target, start, {.free = {"specular"}});
  EXPECT_TRUE(near(numbers_of(found["specular"]), {0.6, 0.3, 0.3}, 0.01));
  EXPECT_TRUE(contains(found["notes"].at(0), "the red of specular follows the other channels"));
}

/// The wall shows 0.6 of its diffuse colour, so 51, 102 and 153 levels stand for 1/3, 2/3 and 1.
class FitCommand : public ProgramTest {
 protected:
  FitCommand() { folder.write("target.ppm", ppm(16, 16, std::vector(256, glm::ivec3{51, 102, 153}))); }
  Color thirds{1.0 / 3, 2.0 / 3, 1};
};

TEST_F(FitCommand, WritesAMaterialFile) {
  folder.write("wall.json", replaced(lit_wall, R"("shape")", R"("name": "wall", "shape")"));
  const Json fit =
      run_json({"fit", "wall.json", "target.ppm", "--material", "wall", "--free", "diffuse", "-o", "m.json"});
  EXPECT_LT(fit["rmse_after"], 0.001);
  EXPECT_TRUE(near(load_file(folder / "m.json").scene.materials[0].colors[kd], thirds, 0.002));
  expect_refusal({"fit", "wall.json", "target.ppm", "--material", "wall", "-o", "wall.json"}, "would overwrite");
  expect_refusal({"fit", "wall.json", "target.ppm", "--material", "wall", "--free", "difuse"}, "did you mean diffuse?");
  expect_refusal({"fit", "wall.json", "target.ppm", "--material", "none"},
                 "no material or object in use is named none");
}

// With an ambient light of 0.15, a material whose ambient follows its diffuse shows 0.75 of that.
TEST_F(FitCommand, AnAmbientThatIsLeftOutFollowsItsDiffuse) {
  for (const char* material : {R"(, "material": {"diffuse": 0.5})", ""}) {  // the second is the default material
    const std::string wall = std::string{R"(objects.0={"shape": "quad", "size": 99)"} + material + '}';
    const Json fit =
        run_json({"fit", "wall.json", "target.ppm", "--set", wall, "--set", "ambient=0.15", "--free", "diffuse"});
    EXPECT_TRUE(near(numbers_of(fit["materials"][0]["diffuse"]), thirds * 0.8, 0.002));
    EXPECT_EQ(fit["materials"][0]["ambient"], fit["materials"][0]["diffuse"]);
  }
}

TEST_F(FitCommand, ChangesOnlyTheValuesOfAnMtlFile) {
  folder.write("m.obj", "mtllib m.mtl\nv -99 -99 0\nv 99 -99 0\nv 0 99 0\nusemtl b\nf 1 2 3\n");
  const std::string mtl =
      "# mine\r\nnewmtl a\r\nKd 1 1 1\r\nnewmtl b\r\n\tKa 0.5 0.5 0.5\r\n\tkd 0.5 # grey\r\nNi 1\r\n";
  folder.write("m.mtl", mtl);
  const std::string model = R"(objects.0={"shape": "mesh", "file": "m.obj"})";
  EXPECT_EQ(
      run({"fit", "wall.json", "target.ppm", "--set", model, "--material", "b", "--free", "diffuse", "-o", "new.mtl"})
          .code,
      0);
  EXPECT_EQ(folder.read("new.mtl"), replaced(mtl, "kd 0.5", "kd 0.3333 0.6667 1"));
  EXPECT_EQ(folder.read("m.mtl"), mtl);
}

}  // namespace
}  // namespace lambent
