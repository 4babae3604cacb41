#include "io/bytes.h"
#include "support/models.h"

namespace lambent {
namespace {

/// A unit square, whose node makes it 4 across. Its v runs downwards.
class Gltf : public ModelTest {
 protected:
  Gltf() {
    folder.write("my data.bin", buffer);
    write_quarters("my map.ppm");
  }

  [[nodiscard]] Material material_with(std::string_view text) const {
    return scene_of("a.gltf", replaced(square, R"("metallicFactor": 0, "roughnessFactor": 1)", text))
        .scene.materials.at(0);
  }

  const std::string buffer = bytes_of<float>({0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 1, 1, 1, 1, 0, 0, 0}) +
                             bytes_of<std::uint16_t>({0, 1, 2, 0, 2, 3});
  const std::string square = R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0, "scale": [4, 4, 4]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}],
    "materials": [{"name": "paint", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0, "roughnessFactor": 1}}],
    "textures": [{"source": 0, "sampler": 0}], "samplers": [{"magFilter": 9728, "wrapS": 33071, "wrapT": 33648}],
    "images": [{"uri": "my%20map.ppm"}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                  {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 4, "type": "VEC2"},
                  {"bufferView": 0, "byteOffset": 80, "componentType": 5123, "count": 6, "type": "SCALAR"}],
    "bufferViews": [{"buffer": 0, "byteLength": 92}], "buffers": [{"uri": "my%20data.bin", "byteLength": 92}]})";

  [[nodiscard]] std::string glb(std::size_t past_whole_words = 0) const {
    std::string json = replaced(replaced(square, R"("uri": "my%20data.bin", "byteLength": 92)", R"("byteLength": 116)"),
                                R"("uri": "my%20map.ppm")", R"("bufferView": 1, "mimeType": "image/png")");
    json = replaced(json, "92}]", R"(92}, {"buffer": 0, "byteOffset": 92, "byteLength": 23}])");
    json.append(4 - json.size() % 4 + past_whole_words, ' ');
    const auto size = static_cast<std::uint32_t>(json.size());
    return "glTF" + bytes_of<std::uint32_t>({2, size + 144, size}) + "JSON" + json +
           bytes_of<std::uint32_t>({116, 0x004E4942}) + buffer + quarters + '\0';
  }
};

TEST_F(Gltf, FilesDataUrisAndGlbGiveOnePicture) {
  const std::string embedded =
      replaced(replaced(square, "my%20data.bin", "data:application/octet-stream;base64," + to_base64(buffer)),
               "my%20map.ppm", "data:image/png;base64," + to_base64(quarters));
  expect_quarters(picture_of("a.gltf", square));
  expect_quarters(picture_of("a.GLTF", "\xEF\xBB\xBF" + square));
  expect_quarters(picture_of("a.gltf", embedded));
  expect_quarters(picture_of("a.glb", glb()));
  expect_quarters(picture_of("a.glb", glb(1)));
  expect_quarters(picture_of("a.vrm", glb()));
  expect_quarters(picture_of("a.gltf", replaced(square, R"("mesh": 0,)", R"("scale": 7, "mesh": 1, "mesh": 0,)")));
  const LoadedScene loaded = scene_of("a.gltf", square);
  EXPECT_TRUE(loaded.findings.files.contains(folder / "my data.bin"));
  EXPECT_EQ(loaded.scene.materials[0].maps[kd].sampler.wrap_u, Wrap::clamp);
  EXPECT_EQ(loaded.scene.materials[0].maps[kd].sampler.wrap_v, Wrap::mirror);
}

TEST(Base64, AnyLengthReadsBackWithOrWithoutItsPadding) {
  EXPECT_EQ(from_base64("TGFtYmVudA=="), "Lambent");
  for (const std::size_t size : {0U, 1U, 2U, 3U, 49151U, 49152U, 49153U, 100000U}) {
    std::string bytes;
    for (std::size_t i = 0; i < size; ++i) bytes += static_cast<char>(i % 251);
    const std::string text = to_base64(bytes);
    EXPECT_TRUE(from_base64(text) == bytes) << size;
    EXPECT_TRUE(from_base64(text.substr(0, text.find('='))) == bytes) << size;
  }
}

TEST_F(Gltf, ATextureTransformCountsVFromTheTop) {
  const Image image = picture_of(
      "a.gltf",
      replaced(square, R"({"index": 0})",
               R"({"index": 0, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0], "scale": [0.5, 0.5]}}})")
          .replace(0, 1, R"({"extensionsUsed": ["KHR_texture_transform"], )"));
  EXPECT_EQ(count_pixels(image, [](const Vec3& color) { return near(color, {0, 1, 0}); }), 16);
}

TEST_F(Gltf, ATextureTransformRotatesAboutTheTopLeftCorner) {
  // (u, v) becomes (v, 1 - u), so the square's top left shows the image's bottom left.
  const Image image = picture_of(
      "a.gltf",
      replaced(square, R"({"index": 0})",
               R"({"index": 0, "extensions": {"KHR_texture_transform": {"offset": [0, 1], "rotation": 1.57079633}}})"));
  EXPECT_TRUE(near(color_at(image, 0, 0), {0, 0, 1}));
  EXPECT_TRUE(near(color_at(image, 3, 0), {1, 0, 0}));
  EXPECT_TRUE(near(color_at(image, 3, 3), {0, 1, 0}));
}

TEST_F(Gltf, AWebpImageComesBeforeItsFallback) {
  const std::string both =
      replaced(replaced(square, R"("images": [)", R"("images": [{"uri": "none.png"}, )"), R"("source": 0,)",
               R"("source": 0, "extensions": {"EXT_texture_webp": {"source": 1}},)");
  expect_quarters(picture_of("a.gltf", both));
}

TEST_F(Gltf, AKtx2ImageNeedsAFallback) {
  folder.write("a.ktx2", "\xABKTX 20\xBB\r\n\x1A\n" + std::string(80, '\0'));
  std::string both =
      replaced(square, R"(ppm"}])", R"(ppm"}, {"uri": "a.ktx2"}], "extensionsRequired": ["KHR_texture_basisu"])");
  both = replaced(both, R"("source": 0,)", R"("source": 0, "extensions": {"KHR_texture_basisu": {"source": 1}},)");
  expect_quarters(picture_of("a.gltf", both));
  EXPECT_TRUE(contains(refusal_of("a.gltf", replaced(both, R"("source": 0,)", "")), "gltf-transform ktxdecompress"));
}

TEST_F(Gltf, AMipmapFilterAveragesWhatIsFarAndKeepsWhatIsNear) {
  for (const std::string filters : {R"(9728, "minFilter": 9984)", R"(9729, "minFilter": 9987)"}) {
    const std::string text = replaced(square, "9728", filters);
    const Image far = picture_of("a.gltf", text, {"materials.paint.diffuse_map.scale=9"});
    EXPECT_EQ(count_pixels(far, [](const Vec3& color) { return near(color, Vec3{0.5}); }), 16);
    EXPECT_NEAR(color_at(picture_of("a.gltf", text), 1, 0).y, filters.starts_with("9728") ? 0 : 0.255, 1e-4);
  }
}

TEST_F(Gltf, ANameIsAnyBytes) {
  for (const std::string name : {"caf\xE9.gltf", "a\\b.gltf"}) {
    AssetCache assets;
    EXPECT_EQ(read_scene(open_scene(folder.write(name, square)), {}, assets).scene.objects.size(), 1) << name;
  }
}

TEST_F(Gltf, NodesNestAndShareTheirMesh) {
  const std::string nested =
      replaced(square, R"({"mesh": 0, "scale": [4, 4, 4]})", R"({"translation": [1, 0, 0], "children": [1, 2]},
    {"mesh": 0, "scale": [3, 1, 1]}, {"mesh": 0, "rotation": [0, 0, 0.70710678, 0.70710678], "translation": [0, 2, 0], "scale": [2, 1, 1]})");
  EXPECT_EQ(outline_of("a.gltf", nested), "#... #... .... .###");
  EXPECT_EQ(scene_of("a.gltf", nested).scene.objects.at(0).placements.size(), 2);
}

TEST_F(Gltf, MetallicRoughnessFollowsTheStatedRule) {
  const std::string base = R"("baseColorFactor": [0.8, 0.4, 0.2, 1], "roughnessFactor": 0.5, "metallicFactor": )";
  const Material paint = material_with(base + "0");
  EXPECT_TRUE(near(paint.colors[kd], {0.8, 0.4, 0.2}, 0));
  EXPECT_TRUE(near(paint.colors[ks], Vec3{0.25}));
  EXPECT_EQ(paint.shininess, 30);
  const Material metal = material_with(base + "1");
  EXPECT_TRUE(near(metal.colors[kd], {0.5, 0.25, 0.125}));
  EXPECT_TRUE(near(metal.colors[ks], {0.4, 0.2, 0.1}));
}

TEST_F(Gltf, AMaterialIsGgxUnlessTheSceneAsksForPhong) {
  const auto is_ggx_with = [&](const std::string& set) {
    return is_ggx(scene_of("a.gltf", square, {"shading=null", set}).scene.materials.at(0));
  };
  EXPECT_TRUE(is_ggx_with("ambient=0"));
  EXPECT_TRUE(is_ggx_with("convention=three.js"));
  EXPECT_TRUE(is_ggx_with("materials.paint.roughness=0.2"));
  for (const char* set : {"shading.specular_model=phong", "convention=opengl-fixed", "materials.paint.shininess=9",
                          "materials.*.specular=0.1", "materials.paint.specular_model=blinn"})
    EXPECT_FALSE(is_ggx_with(set)) << set;
  EXPECT_FALSE(is_ggx(
      scene_of("a.gltf", square, {"shading.specular_model=ggx", "materials.paint.shininess=9"}).scene.materials.at(0)));
  // Head-on at roughness 1, D V N.L is 1/4 and F is 0.04.
  const Image image = picture_of("a.gltf", square, {"shading=null"});
  EXPECT_TRUE(near(color_at(image, 0, 0), {0.96 + 0.01, 0.01, 0.01}));
}

TEST_F(Gltf, TheExtensionsGiveTheirValues) {
  const std::string layered = replaced(square, R"("name": "paint",)", R"("name": "paint", "extensions": {
    "KHR_materials_transmission": {"transmissionFactor": 0.75}, "KHR_materials_ior": {"ior": 1.25},
    "KHR_materials_volume": {"thicknessFactor": 2, "attenuationDistance": 3, "attenuationColor": [1, 0.5, 0]},
    "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [2, 1, 0]},
    "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.25},
    "KHR_materials_sheen": {"sheenColorFactor": [0, 1, 0], "sheenRoughnessFactor": 0.125}},)");
  const Material material = scene_of("a.gltf", layered, {"shading=null"}).scene.materials.at(0);
  EXPECT_EQ(material.ior, 1.25);
  EXPECT_EQ(material.pbr, (Pbr{0, 1, {2, 1, 0}, 0.5, 0.75, 2, {1, 0.5, 0}, 3, 1, 0.25, {0, 1, 0}, 0.125}));
}

TEST_F(Gltf, ARequiredExtensionThatOnlyChangesTheLookIsAWarning) {
  const std::string text =
      replaced(square, R"("scene": 0,)", R"("scene": 0, "extensionsRequired": ["KHR_materials_iridescence"],)");
  EXPECT_TRUE(contains(warnings_of("a.gltf", text), "KHR_materials_iridescence"));
}

TEST_F(Gltf, TheAlphaModeDecidesWhatAlphaDoes) {
  write_png(folder / "veil.png", {{1, 1, 1, 0.4}, {1, 1, 1, 1}});
  const auto left_and_right = [&](const std::string& keys) {
    const std::string veil = replaced(replaced(square, "my%20map.ppm", "veil.png"), R"("pbrMetallicRoughness": {)",
                                      keys + R"("pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.8], )");
    const Image image = picture_of("a.gltf", veil);
    return Vec3{color_at(image, 0, 0).x, color_at(image, 3, 0).x, 0};
  };
  EXPECT_TRUE(near(left_and_right(""), {1, 1, 0}));
  EXPECT_TRUE(near(left_and_right(R"("alphaMode": "BLEND", )"), {0.32, 0.8, 0}));
  EXPECT_TRUE(near(left_and_right(R"("alphaMode": "MASK", )"), {0, 1, 0}));
  EXPECT_TRUE(near(left_and_right(R"("alphaMode": "MASK", "alphaCutoff": 0.3, )"), {1, 1, 0}));
  EXPECT_TRUE(near(left_and_right(R"("alphaMode": "MASK", "alphaCutoff": 0.9, )"), {0, 0, 0}));
}

TEST_F(Gltf, ANormalTextureLeansTowardsTheImagesTop) {
  write_png(folder / "lean.png", {{0.68, 0.74, 0.9, 1}});  // (0.36, 0.48, 0.8)
  const auto lit_from = [&](const std::string& to_light, const std::string& scale) {
    const std::string leaning =
        replaced(replaced(replaced(square, "my%20map.ppm", "lean.png"), R"("baseColorTexture": {"index": 0}, )", ""),
                 R"("name": "paint",)", R"("normalTexture": {"index": 0, "scale": )" + scale + "},");
    return middle_color(picture_of("a.gltf", leaning, {"lights.0.to_light=" + to_light})).x;
  };
  EXPECT_NEAR(lit_from("[0, 0.6, 0.8]", "1"), 0.6 * 0.48 + 0.8 * 0.8, 1e-4);
  EXPECT_NEAR(lit_from("[0.6, 0, 0.8]", "1"), 0.6 * 0.36 + 0.8 * 0.8, 1e-4);
  EXPECT_NEAR(lit_from("[0, 0.6, 0.8]", "0"), 0.8, 1e-4);
}

TEST_F(Gltf, VertexColoursMultiplyTheDiffuse) {
  const std::string colored =
      replaced(replaced(square, R"("TEXCOORD_0": 1)", R"("COLOR_0": 0)"), R"("baseColorTexture": {"index": 0}, )", "");
  EXPECT_TRUE(near(color_at(picture_of("a.gltf", colored), 2, 0), {2.51 / 4, 3.5 / 4, 0}));
}

TEST_F(Gltf, CamerasAndLightsAreUsedOnRequest) {
  std::string staged =
      replaced(square, "[4, 4, 4]}", R"([4, 4, 4]}, {"name": "above", "camera": 0, "translation": [2, 2, 2]},
    {"translation": [2, 2, 2], "extensions": {"KHR_lights_punctual": {"light": 0}}})");
  staged = replaced(staged, R"("nodes": [0]}],)", R"("nodes": [0, 1, 2]}], "extensionsUsed": ["KHR_lights_punctual"],
    "cameras": [{"type": "perspective", "perspective": {"yfov": 1.57079633, "aspectRatio": 2, "znear": 0.1}}],
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 31.4159265}]}},)");
  const Strings own{R"(camera={"type": "model", "name": "above"})", R"(lights=[{"type": "model"}])",
                    R"(objects.0.transform=[{"scale": 3}, {"rotate_x": 40}])"};
  // A corner pixel is at d^2 = 8.5 from the light: 10 / 8.5 * 2 / sqrt(8.5).
  expect_quarters(picture_of("a.gltf", staged, own), 0.8070528);
  EXPECT_TRUE(contains(error_of([&] { static_cast<void>(scene_of("a.gltf", square, {own[0]})); }),
                       "no model here has a camera"));
}

TEST_F(Gltf, WhatIsNotDrawnIsNamedInOneWarning) {
  std::string more = replaced(square, R"("material": 0})", R"("material": 0}, {"attributes": {}})");
  more = replaced(more, R"("scene": 0,)", R"("scene": 0, "extensionsUsed": ["EXT_example"], "own": {"count": "any"},)");
  EXPECT_EQ(warnings_of("a.gltf", more),
            (folder / "a.gltf").string() +
                ": warning: not drawn: primitives without positions and the extension EXT_example\n");
}

TEST_F(Gltf, BadFilesAreRefused) {
  const std::vector<std::array<std::string, 3>> faults{
      {R"("scene": 0,)", R"("extensionsRequired": ["EXT_example"],)", "wrong without EXT_example"},
      {R"("count": 6)", R"("count": 60000000)", "the 60000000 elements of accessor 2 from byte 80 do not fit"},
      {R"("count": 6)", R"("count": -6)", "a.gltf:9:"},
      {R"("byteOffset": 48)", R"("byteOffset": 64)", "do not fit in the 92 bytes"},
      {R"("buffer": 0,)", R"("buffer": 0, "byteOffset": 4,)", "runs past the end of buffer 0"},
      {R"("buffer": 0,)", R"("buffer": 0, "byteStride": 4,)", "its stride is only 4"},
      {R"({"bufferView": 0, "byteOffset": 80, "componentType": 5123, "count": 6,)",
       R"({"componentType": 5123, "count": 500000001,)", "unpacks to more than the limit"},
      {R"("POSITION": 0)", R"("POSITION": 7)", "there is no accessor 7"},
      {R"("POSITION": 0)", R"("POSITION": 1)", "2 components, which is wrong for POSITION"},
      {R"("nodes": [0])", R"("nodes": [1])", "there is no node 1"},
      {"[4, 4, 4]}", R"([4, 4, 4]}, {"children": [2]}, {"children": [1]})", "its own ancestor"},
      {"[4, 4, 4]", "[4, 4]", "a list of 3 numbers"},
      {R"("metallicFactor": 0)", R"("metallicFactor": "0")", "materials.paint.pbrMetallicRoughness.metallicFactor"},
      {R"("name": "paint",)", R"("alphaMode": "CUT",)", "OPAQUE"},
      {R"("componentType": 5123)", R"("componentType": 5130)", "accessors.2.componentType"},
      {R"("count": 6, )", "", "this key is required"},
      {R"("buffer": 0,)", R"("buffer": 0, "byteStride": 14,)", "a multiple of 4"},
      {"my%20data.bin", "data:;base64,?", "not in base 64"},
      {R"("source": 0)", R"("source": 3)", "there is no image 3"},
      {R"("count": 4)", R"("count": 3)", "index past the end"},
      {R"("count": 6)", R"("count": 5)", "no multiple of 3"},
      {R"("mesh": 0,)", R"("mesh": 0, "children": [0],)", "its own ancestor"},
      {R"("material": 0)", R"("material": 1)", "there is no material 1"},
      {"my%20data", "other", "cannot find the file other.bin"},
      {"my%20map", "other", "cannot find the texture other.ppm"},
      {R"("2.0")", R"("3.0")", "reads glTF 1 and 2"}};
  for (const auto& [from, to, message] : faults)
    EXPECT_TRUE(contains(refusal_of("a.gltf", replaced(square, from, to)), message));
  EXPECT_TRUE(contains(refusal_of("a.glb", glb().substr(0, glb().size() - 30)), "cut off"));
  folder.write("my data.bin", buffer.substr(0, 50));
  EXPECT_TRUE(contains(refusal_of("a.gltf", square), "cut off"));
  folder.write("my data.bin", bytes_of({std::nanf("")}) + buffer.substr(4));
  EXPECT_TRUE(contains(refusal_of("a.gltf", square), "not a finite number"));
}

}  // namespace
}  // namespace lambent
