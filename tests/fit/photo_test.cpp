#include <fmt/format.h>

#include <random>

#include "compare/compared_image.h"
#include "io/bytes.h"
#include "support/program.h"

namespace lambent {
namespace {

const std::string ball_on_a_table = R"({"image": {"width": 200, "height": 150, "encoding": "srgb", "background": 0.1},
  "camera": {"position": [1, 2.5, 6], "fov_y": 35}, "ambient": 0.1,
  "lights": [{"name": "key", "type": "directional", "to_light": [0.5, 0.7, 0.5], "color": 0.8}],
  "materials": {"red": {"diffuse": [0.6, 0.2, 0.1], "specular": 0.4, "shininess": 40}, "table": {"diffuse": 0.5}},
  "objects": [{"shape": "sphere", "material": "red"},
    {"shape": "box", "material": "table", "transform": [{"rotate_y": 30}, {"translate": [1.7, -0.5, 0.5]}]},
    {"shape": "quad", "size": 9, "material": "table", "transform": [{"rotate_x": -90}, {"translate": [0, -1, 0]}]}]})";

double degrees_off(const Json& found, const Vec3& truth) {
  return glm::degrees(std::acos(std::min(glm::dot(glm::normalize(numbers_of(found)), glm::normalize(truth)), 1.0)));
}

class FitOfPictures : public ProgramTest {
 protected:
  FitOfPictures() { folder.write("scene.json", ball_on_a_table); }

  void draw_target(const std::string& name, const Strings& sets, const std::string& scene = "scene.json") const {
    Strings words{"render", scene, "-o", name};
    for (const std::string& set : sets) words.insert(words.end(), {"--set", set});
    ASSERT_EQ(run(words).code, 0);
  }
};

TEST_F(FitOfPictures, LightThatTheSceneLacksDoesNotPullItsLampAndTheFitIsSaved) {
  // A dim lamp without shadows or highlights stands for what the table sends back.
  draw_target("photo.png", {"lights.key.to_light=[0.3, 0.8, 0.6]", "image.samples=4",
                            "lights.1="
                            R"({"type": "directional",
    "to_light": [-0.2, -0.6, 1], "color": 0.12, "specular": 0, "shadows": false})"});
  const Json fit =
      run_json({"fit", "scene.json", "photo.png", "--free", "lights.key.to_light,materials.red.diffuse", "--save"});
  EXPECT_EQ(fit["quality"], "approximate");
  EXPECT_EQ(fit["reproduces"], false);
  EXPECT_LT(degrees_off(fit["values"]["lights.key.to_light"], {0.3, 0.8, 0.6}), 1);
  EXPECT_NE(folder.read("scene.json"), ball_on_a_table);
}

TEST_F(FitOfPictures, AnotherObjectIsAPoorFit) {
  draw_target("photo.png", {R"(objects.0={"shape": "box", "size": 1.6, "material": "red"})"});
  EXPECT_EQ(run_json({"fit", "scene.json", "photo.png", "--material", "red", "--save"}, 1)["quality"], "poor");
  EXPECT_EQ(folder.read("scene.json"), ball_on_a_table);
}

TEST_F(FitOfPictures, FindsAGammaAndSavesIt) {
  draw_target("shot.png", {"image.encoding=1.6", "image.exposure=1.2"});
  const Json fit = run_json({"fit", "scene.json", "shot.png", "--free", "image.encoding,image.exposure", "--save"});
  EXPECT_EQ(fit["quality"], "exact");
  const ImageSettings saved = load_file(folder / "scene.json").scene.image;
  EXPECT_NEAR(saved.encoding.gamma, 1.6, 0.01);
  EXPECT_NEAR(saved.exposure, 1.2, 0.01);
}

TEST_F(FitOfPictures, SrgbStaysIfThePictureHasIt) {
  draw_target("shot.png", {});
  const Outcome fitted = run({"fit", "scene.json", "shot.png", "--free", "image.encoding", "--save"});
  EXPECT_TRUE(contains(fitted.out, "image.encoding stays srgb")) << fitted.out << fitted.err;
  EXPECT_EQ(folder.read("scene.json"), ball_on_a_table);
}

TEST_F(FitOfPictures, AMapCannotBeOneViewsOwn) {
  draw_target("0.png", {});
  folder.write("views.json", R"({"frames": [{"file_path": "0.png", "set": {"materials.red.diffuse_map": null}}]})");
  expect_refusal({"fit", "scene.json", "--views", "views.json", "--set", "materials.red.diffuse_map=0.png", "--free",
                  "diffuse_map"},
                 "materials.red.diffuse_map cannot be fitted for one view");
}

TEST_F(FitOfPictures, ALightKeepsItsHueUnlessThePictureDemandsAnother) {
  const auto fitted = [&](const char* free) { return run_json({"fit", "scene.json", "shot.png", "--free", free}); };
  draw_target("shot.png", {"materials.red.diffuse=[0.2, 0.3, 0.7]", "materials.table.diffuse=[0.3, 0.4, 0.6]"});
  const Json white = fitted("lights.key.color,materials.red,materials.table");
  EXPECT_LT(degrees_off(white["values"]["lights.key.color"], Vec3{1}), 0.01);
  EXPECT_LT(degrees_off(white["values"]["materials.red.diffuse"], {0.2, 0.3, 0.7}), 0.5);
  EXPECT_TRUE(contains(white["notes"].dump(), "a tint in lights.key.color"));
  draw_target("shot.png", {"lights.key.color=[0.9, 0.6, 0.3]"});
  EXPECT_TRUE(
      near(numbers_of(fitted("lights.key.color,materials.red")["values"]["lights.key.color"]), {0.9, 0.6, 0.3}, 0.01));
}

TEST_F(FitOfPictures, EachViewHasTheValuesThatItSets) {
  const std::array truths{Vec3{0.2, 0.9, 0.5}, Vec3{-0.4, 0.5, 0.8}, Vec3{0.5, 0.7, 0.5}};
  for (std::size_t i = 0; i < truths.size(); ++i)
    draw_target(fmt::format("{}.png", i),
                {"lights.key.to_light=" + json_of(truths.at(i)).dump(), i == 1 ? "ambient=0.2" : "ambient=0.1"});
  folder.write("views.json", R"({"frames": [{"file_path": "0.png", "set": {"lights.key.to_light": [0.3, 0.8, 0.6]}},
    {"file_path": "1.png", "set": {"lights.0.to_light": [-0.2, 0.5, 0.8], "ambient": 0.2}}, {"file_path": "2.png"}]})");
  const Json fit = run_json({"fit", "scene.json", "--views", "views.json", "--free",
                             "lights.key.to_light,materials.red.diffuse", "--set", "materials.red.diffuse=0.5"});
  EXPECT_EQ(fit["quality"], "exact");
  for (std::size_t i = 0; i < truths.size(); ++i)
    EXPECT_LT(degrees_off((i < 2 ? fit["views"][i] : fit)["values"]["lights.key.to_light"], truths.at(i)), 0.3);
  EXPECT_TRUE(fit["views"][2]["values"].empty());
  EXPECT_TRUE(near(numbers_of(fit["values"]["materials.red.diffuse"]), {0.6, 0.2, 0.1}, 0.005));
}

TEST_F(FitOfPictures, ACameraOfMatricesIsFoundAndSavedAsOne) {
  // 6 from the origin and 1 above it; the focal length is 2, and the window is off its centre.
  const auto scene_with = [](const std::string& camera) {
    return replaced(ball_on_a_table, R"({"position": [1, 2.5, 6], "fov_y": 35})", camera);
  };
  const std::string gl = R"({{"type": "matrices", "view": [1,0,0,0, 0,1,0,0, 0,0,1,0, {},-1,-6,1],
    "projection": [[{},0,0.1,0], [0,{},-0.2,0], [0,0,-1.002,-0.2002], [0,0,-1,0]]}})";
  const std::string cv = R"({{"type": "opencv", "fx": {1}, "fy": {1}, "cx": 89.5, "cy": 59.5,
    "world_to_camera": [[1,0,0,{0}], [0,-1,0,1], [0,0,-1,6]]}})";
  folder.write("truth.json", scene_with(fmt::format(fmt::runtime(gl), 0, 1.5, 2)));
  draw_target("shot.png", {}, "truth.json");
  for (const std::string& start :
       {fmt::format(fmt::runtime(gl), 0.3, 1.65, 2.2), fmt::format(fmt::runtime(cv), 0.3, 165)}) {
    folder.write("scene.json", scene_with(start));
    const Json fit = run_json({"fit", "scene.json", "shot.png", "--free", "camera", "--save"});
    EXPECT_FALSE(fit["values"].contains("camera.position"));
    const Scene saved = load_file(folder / "scene.json").scene;
    EXPECT_TRUE(near(Vec3{camera_to_world(saved.camera)[3]}, {0, 1, 6}, 0.1));
    EXPECT_NEAR(std::get<MatrixCamera>(saved.camera).projection[1][1], 2, 0.04);
  }
}

class FitOfMaps : public FitOfPictures, public testing::WithParamInterface<const char*> {};

/// One view of a quad, whose right half is hidden. The map is stripes of random colours.
TEST_P(FitOfMaps, FindsTheTexelsInViewAndFillsTheOthersFromThem) {
  std::mt19937 random{1};  // NOLINT(cert-*): the test is to repeat
  std::vector<glm::ivec3> texels;
  for (int row = 0; row < 8; ++row)
    texels.insert(texels.end(), 16, glm::ivec3{60 + random() % 140, 60 + random() % 140, 60 + random() % 140});
  folder.write("truth.ppm", ppm(16, 8, texels));
  const std::string grey = ppm(16, 8, std::vector(128, glm::ivec3{128}));
  folder.write("grey.ppm", grey);
  folder.write("scene.json", R"({"image": {"width": 64, "height": 64, "encoding": "srgb"}, "ambient": 0.2,
    "camera": {"type": "orthographic", "height": 2, "position": [0, 0, 5]},
    "lights": [{"type": "directional", "to_light": [0.3, 0.2, 1], "color": 0.7, "shadows": false}],
    "materials": {"paint": {"diffuse_map": {"file": "grey.ppm", "wrap": "clamp"}, "specular": 0.1}},
    "objects": [{"shape": "quad", "size": 2, "material": "paint"},
                {"shape": "quad", "size": [1, 2], "transform": [{"translate": [0.5, 0, 1]}]}]})");
  draw_target("shot.png", {GetParam(), "materials.paint.diffuse_map.file=truth.ppm"});
  const Json fit = run_json({"fit", "scene.json", "shot.png", "--set", GetParam(), "--free",
                             "materials.paint.diffuse_map", "-o", "out/paint.json"});
  EXPECT_EQ(fit["quality"], "exact");
  EXPECT_TRUE(fit["values"].empty());
  EXPECT_EQ(folder.read("grey.ppm"), grey);
  const Json written = Json::parse(folder.read("out/paint.json"))["diffuse_map"];
  const Image map = read_image(folder / "out" / written["file"].get<std::string>());
  ASSERT_EQ(pixel_count(map), 128);
  for (int row = 0; row < 8; ++row) {
    EXPECT_TRUE(near(color_at(map, 3, row), Vec3{texels.at(pixel_index(16, {3, row}))}, 3)) << row;
    EXPECT_TRUE(near(color_at(map, 15, row), Vec3{130}, 70)) << row;
  }
}

INSTANTIATE_TEST_SUITE_P(Scenes, FitOfMaps,
                         testing::Values("image.samples=4", "image.tone_map=neutral",
                                         "materials.paint.specular_model=ggx"));

TEST(Taps, AddUpToTheLookup) {
  std::mt19937 random{2};  // NOLINT(cert-*): the test is to repeat
  std::uniform_real_distribution<double> any{-1, 2};
  const auto image = std::make_shared<const Image>(
      painted_image(12, 7, {ChannelType::float32}, [&](const Pixel&) { return Vec4{any(random)}; }));
  const auto levels = std::make_shared<const Mipmaps>(make_mipmaps(*image, Encoding::linear));
  std::vector<Tap> taps;
  for (int i = 0; i < 300; ++i) {
    const Sampler sampler{
        .filter = static_cast<Filter>(i % 3), .wrap_u = static_cast<Wrap>(i / 3 % 3), .anisotropy = 1 + i / 9 % 3};
    const Texture map{image, sampler, sampler.filter == Filter::trilinear ? levels : nullptr};
    const Vec2f uv{any(random), any(random)};
    const UvSlopes slopes{Vec2{any(random), any(random)} / 4.0, Vec2{any(random), any(random)} / 20.0};
    find_taps(map, uv, slopes, taps);
    double sum = 0;
    for (const auto& [level, texel, weight] : taps) sum += weight * stored_values(level_of(map, level), texel).x;
    EXPECT_NEAR(sum, look_up(map, uv, Encoding::linear, slopes).x, 1e-5) << i;
  }
}

class FitOfGltf : public FitOfPictures {
 protected:
  /// An octahedron, whose normals are its corners.
  static std::string octahedron_bytes() {
    const std::array<float, 18> corners{1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1};
    const std::array<std::uint8_t, 24> faces{0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4, 2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5};
    return std::string{reinterpret_cast<const char*>(corners.data()), sizeof corners} +
           std::string{faces.begin(), faces.end()};
  }

  static std::string gltf_json(const std::string& uri) {
    return R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 0}, "indices": 1, "material": 1}]}],
      "materials": [{"name": "unused"}, {"name": "paint", "pbrMetallicRoughness":
        {"baseColorFactor": [0.6000000238418579, 0.2, 0.1, 1.0], "metallicFactor": 0}}],
      "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3"},
                    {"bufferView": 1, "componentType": 5121, "count": 24, "type": "SCALAR"}],
      "bufferViews": [{"buffer": 0, "byteLength": 72}, {"buffer": 0, "byteOffset": 72, "byteLength": 24}],
      "buffers": [{"byteLength": 96)" +
           uri + "}]}";
  }

  static std::string word(std::size_t number) { return {reinterpret_cast<const char*>(&number), 4}; }

  FitOfGltf() {
    folder.write("gem.gltf",
                 gltf_json(R"(, "uri": "data:application/octet-stream;base64,)" + to_base64(octahedron_bytes()) + '"'));
    std::string json = gltf_json("");
    json.resize((json.size() + 3) / 4 * 4, ' ');
    folder.write("gem.glb", "glTF" + word(2) + word(28 + json.size() + 96) + word(json.size()) + "JSON" + json +
                                word(96) + std::string{"BIN\0", 4} + octahedron_bytes());
  }

  const Strings small{"image.width=48", "image.height=48", "image.samples=1", "ground=null"};
};

TEST_F(FitOfGltf, ValuesGoHomeAndNothingElseChanges) {
  for (const std::string model : {"gem.gltf", "gem.glb"}) {
    const std::string before = folder.read(model);
    Strings truth = small;
    truth.insert(truth.end(), {"materials.paint.diffuse=[0.7, 0.5, 0.2]", "materials.paint.metallic=1",
                               "materials.paint.roughness=0.45"});
    draw_target("shot.png", truth, model);
    const Outcome fitted = run({"fit", model, "shot.png", "--set", "ground=null", "--samples", "1", "--save"});
    ASSERT_EQ(fitted.code, 0) << fitted.err;
    EXPECT_TRUE(contains(fitted.out, "[0.6, 0.2, 0.1]"));
    const Material saved = load_file(folder / model).scene.materials.at(0);
    EXPECT_TRUE(near(saved.colors[kd], {0.7, 0.5, 0.2}, 0.02));
    EXPECT_NEAR(saved.pbr.metallic, 1, 0.03);
    EXPECT_NEAR(saved.pbr.roughness, 0.45, 0.02);
    const std::string after = folder.read(model);
    const auto around_material = [](const std::string& text) {
      const std::size_t rest = text.find("\"accessors\"");
      const std::size_t start = text.find("{\"asset\"");
      return text.substr(start, text.find("\"baseColorFactor") - start) +
             text.substr(rest, text.find("}]}", rest) - rest);
    };
    EXPECT_EQ(around_material(after), around_material(before));
    EXPECT_TRUE(contains(after, ", 1.0]"));
    if (model == "gem.gltf") continue;
    EXPECT_EQ(after.substr(8, 4), word(after.size()));
    EXPECT_EQ(after.size() % 4, 0);
    EXPECT_TRUE(after.ends_with(before.substr(before.size() - 104)));
  }
}

TEST_F(FitOfGltf, WithoutATargetPhongImitatesTheModel) {
  const Json fit =
      run_json({"fit", "gem.glb", "--size", "32x32", "--set", "materials.paint.roughness=0.4", "-o", "gem.mtl"});
  EXPECT_NE(fit["quality"], "poor");
  EXPECT_LT(fit["rmse_after"], fit["rmse_before"]);
  // A dielectric reflects 4% at its surface, and Blinn's lobe has the width of GGX's at 2 / roughness^4 - 2.
  EXPECT_NEAR(fit["materials"][0]["diffuse"][0], 0.96 * 0.6, 0.03);
  EXPECT_NEAR(std::log2(fit["materials"][0]["shininess"].get<double>() / (2 / std::pow(0.4, 4) - 2)), 0, 1);
  const std::string mtl = folder.read("gem.mtl");
  for (const char* line : {"newmtl paint\n", "\nKd ", "\nKs ", "\nNs "}) EXPECT_TRUE(contains(mtl, line)) << mtl;
  EXPECT_FALSE(contains(mtl, "\nPr "));
  expect_refusal({"fit", "gem.glb", "--size", "8x8", "--save"}, "give -o FILE.mtl");
}

}  // namespace
}  // namespace lambent
