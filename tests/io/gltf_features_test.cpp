#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include "io/scene/write_material.h"
#include "support/models.h"
#include "support/program.h"

namespace lambent {
namespace {

enum ComponentType : std::uint16_t { gl_byte = 5120, gl_ubyte, gl_short, gl_ushort, gl_uint = 5125, gl_float };

const std::string whole_square = "#### #### #### ####";
const std::string lower_left_half = "#... ##.. ###. ####";

/// A white square from (0, 0) to (4, 4), to which a test adds what it needs.
class GltfFeatures : public ModelTest {
 protected:
  GltfFeatures() {
    attribute("POSITION") = add_accessor(corners, gl_float, "VEC3", 4);
    primitive()["indices"] = add_accessor(bytes_of<std::uint8_t>({0, 1, 2, 0, 2, 3}), gl_ubyte, "SCALAR", 6);
  }

  Json& primitive() { return json["meshes"][0]["primitives"][0]; }
  Json& attribute(const std::string& name) { return primitive()["attributes"][name]; }
  void change_material(const std::string& patch) { json["materials"][0].merge_patch(Json::parse(patch)); }

  std::size_t add_view(const std::string& bytes) {
    data.append((4 - data.size() % 4) % 4, '\0');
    json["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", data.size()}, {"byteLength", bytes.size()}});
    data += bytes;
    return json["bufferViews"].size() - 1;
  }

  std::size_t add_accessor(const std::string& bytes, ComponentType component, const std::string& type,
                           std::size_t count, bool normalized = false) {
    const std::size_t view = add_view(bytes);
    json["accessors"].push_back({{"bufferView", view},
                                 {"componentType", component},
                                 {"type", type},
                                 {"count", count},
                                 {"normalized", normalized}});
    return json["accessors"].size() - 1;
  }

  std::size_t add_floats(const std::string& type, std::initializer_list<float> numbers) {
    const std::size_t components = type == "SCALAR" ? 1 : (type == "MAT4" ? 16 : std::stoul(type.substr(3)));
    return add_accessor(bytes_of(numbers), gl_float, type, numbers.size() / components);
  }

  /// A new texture with that image, and uvs that spread it over the square.
  void add_texture(const std::string& image) {
    attribute("TEXCOORD_0") = add_floats("VEC2", {0, 1, 1, 1, 1, 0, 0, 0});
    json["textures"].push_back({{"source", json["images"].size()}, {"sampler", 0}});
    json["images"].push_back({{"uri", image}});
  }

  /// A new animation with keys at 1 and 3 seconds.
  void animate(int node, const std::string& path, const std::string& interpolation, std::size_t values) {
    const Json sampler{{"input", add_floats("SCALAR", {1, 3})}, {"output", values}, {"interpolation", interpolation}};
    const Json channel{{"sampler", 0}, {"target", {{"node", node}, {"path", path}}}};
    json["animations"].push_back({{"name", lower_case(interpolation)},
                                  {"samplers", Json::array({sampler})},
                                  {"channels", Json::array({channel})}});
  }

  std::string text() {
    json["buffers"][0] = {{"uri", "a.bin"}, {"byteLength", data.size()}};
    folder.write("a.bin", data);
    return json.dump();
  }

  Image image(const Strings& sets = {}) { return picture_of("a.gltf", text(), sets); }
  std::string outline() { return outline_of("a.gltf", text()); }
  std::string refusal() { return refusal_of("a.gltf", text()); }

  Bounds bounds_at(double seconds, const Strings& sets = {}) {
    Bounds bounds;
    for (const Object& object : load_file(folder.write("a.gltf", text()), sets, seconds).scene.objects)
      extend(bounds, world_bounds(object));
    return bounds;
  }

  const std::string corners = bytes_of<float>({0, 0, 0, 4, 0, 0, 4, 4, 0, 0, 4, 0});
  std::string data;
  Json json = Json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"material": 0}]}], "samplers": [{"magFilter": 9728}],
    "materials": [{"name": "paint", "pbrMetallicRoughness": {"metallicFactor": 0}}]})");
};

TEST_F(GltfFeatures, LinesLoopsAndStripsAreThinAndKeepTheirColours) {
  attribute("POSITION") = add_floats("VEC3", {0.51F, 0.5, 0, 3.51F, 0.5, 0, 3.51F, 3.5, 0, 0.51F, 3.5, 0});
  attribute("COLOR_0") = add_floats("VEC3", {1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1});
  primitive().erase("indices");
  for (const auto& [mode, left, right] : {std::tuple{1, false, false}, {2, true, true}, {3, false, true}}) {
    primitive()["mode"] = mode;
    const Image picture = image();
    EXPECT_EQ(color_at(picture, 0, 1) != Vec3{0}, left) << mode;
    EXPECT_EQ(color_at(picture, 3, 1) != Vec3{0}, right) << mode;
    EXPECT_EQ(color_at(picture, 1, 1), Vec3{0});
    EXPECT_TRUE(near(glm::normalize(color_at(picture, 1, 3)), {1, 0, 0}));
    EXPECT_TRUE(near(glm::normalize(color_at(picture, 1, 0)), {0, 0, 1}));
  }
}

TEST_F(GltfFeatures, ABackFaceShowsOnlyIfTheMaterialIsDoubleSided) {
  const Strings from_behind{"camera.position.2=-9", "lights.0.to_light.2=-1"};
  EXPECT_TRUE(near(middle_color(image(from_behind)), Vec3{0}));
  EXPECT_TRUE(near(middle_color(image({from_behind[0], from_behind[1], "materials.paint.back_faces=flip"})), Vec3{1}));
  json["nodes"][0].merge_patch(Json::parse(R"({"scale": [-1, 1, 1], "translation": [4, 0, 0]})"));
  EXPECT_EQ(outline(), whole_square) << "a mirror keeps the front in front";
  change_material(R"({"doubleSided": true})");
  EXPECT_TRUE(near(middle_color(image({from_behind[0], from_behind[1], "shading.back_faces=cull"})), Vec3{1}));
}

TEST_F(GltfFeatures, StripsAndFansKeepTheirWinding) {
  primitive()["mode"] = 5;
  primitive()["indices"] = add_accessor(bytes_of<std::uint32_t>({0, 1, 3, 2}), gl_uint, "SCALAR", 4);
  EXPECT_EQ(outline(), whole_square);
  primitive()["mode"] = 6;
  primitive().erase("indices");
  EXPECT_EQ(outline(), whole_square);
}

TEST_F(GltfFeatures, ASparseAccessorReplacesRowsOfAnInterleavedOrZeroFilledOne) {
  attribute("POSITION") = add_accessor(bytes_of<float>({0, 0, 0, 7, 1, 0, 0, 7, 0, 1, 0}), gl_float, "VEC3", 3);
  json["bufferViews"].back()["byteStride"] = 16;
  primitive().erase("indices");
  const Json sparse{
      {"count", 2},
      {"indices", {{"bufferView", add_view(bytes_of<std::uint16_t>({1, 2}))}, {"componentType", gl_ushort}}},
      {"values", {{"bufferView", add_view(bytes_of<float>({4.2F, 0, 0, 0, 4.2F, 0}))}}}};
  json["accessors"].back()["sparse"] = sparse;
  EXPECT_EQ(outline(), lower_left_half);
  json["accessors"].back().erase("bufferView");
  EXPECT_EQ(outline(), lower_left_half);
  json["accessors"].back()["sparse"]["indices"]["bufferView"] = add_view(bytes_of<std::uint16_t>({1, 3}));
  EXPECT_TRUE(contains(refusal(), "a sparse index of accessor 2 is past its 3 elements"));
}

TEST_F(GltfFeatures, IntegersAreFractionsOnlyIfNormalized) {
  attribute("POSITION") =
      add_accessor(bytes_of<std::int8_t>({-128, -127, 0, 127, 0, 0, 127, 51, 0, 0, 51, 0}), gl_byte, "VEC3", 4, true);
  EXPECT_TRUE(near(bounds_at(0).low, {-1, -1, 0}));
  EXPECT_TRUE(near(bounds_at(0).high, {1, 51.0 / 127, 0}));
  json["accessors"].back()["normalized"] = false;
  EXPECT_TRUE(near(bounds_at(0).low, {-128, -127, 0}));
}

TEST_F(GltfFeatures, EachMapReadsItsOwnSetOfUvs) {
  write_quarters("map.ppm");
  add_texture("map.ppm");
  attribute("TEXCOORD_1") =
      add_accessor(bytes_of<std::uint16_t>({0, 65535, 65535, 65535, 65535, 0, 0, 0}), gl_ushort, "VEC2", 4, true);
  attribute("TEXCOORD_0") = add_floats("VEC2", {0.7F, 0.2F, 0.7F, 0.2F, 0.7F, 0.2F, 0.7F, 0.2F});
  change_material(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "texCoord": 1}}})");
  expect_quarters(image());
  change_material(R"({"emissiveTexture": {"index": 0}, "emissiveFactor": [0.1, 0.1, 0.1],
    "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 5}}})");
  EXPECT_TRUE(near(color_at(image(), 0, 0), {1, 0.5, 0}));
}

TEST_F(GltfFeatures, TangentsOfTheFileTurnTheNormalMap) {
  write_png(folder / "lean.png", {{0.68, 0.74, 0.9, 1}});  // (0.36, 0.48, 0.8)
  add_texture("lean.png");
  change_material(R"({"normalTexture": {"index": 0}})");
  attribute("NORMAL") = add_floats("VEC3", {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1});
  // The tangent is +y, so the bitangent is -x times w.
  for (const float w : {1.0F, -1.0F}) {
    attribute("TANGENT") = add_floats("VEC4", {0, 1, 0, w, 0, 1, 0, w, 0, 1, 0, w, 0, 1, 0, w});
    EXPECT_NEAR(middle_color(image({"lights.0.to_light=[0, 0.6, 0.8]"})).x, 0.64 + 0.6 * 0.36, 1e-4);
    EXPECT_NEAR(middle_color(image({"lights.0.to_light=[0.6, 0, 0.8]"})).x, 0.64 - 0.6 * 0.48 * w, 1e-4);
  }
}

TEST_F(GltfFeatures, VertexColoursGiveAlphaAndTheColourOfAnUnlitMaterial) {
  attribute("COLOR_0") = add_accessor(bytes_of<std::uint32_t>({0x6600FF33, 0x6600FF33, 0x6600FF33, 0x6600FF33}),
                                      gl_ubyte, "VEC4", 4, true);
  EXPECT_TRUE(near(middle_color(image({"objects.0.byte_colors=srgb"})), {0.2, 1, 0})) << "those of glTF are linear";
  change_material(R"({"alphaMode": "BLEND", "extensions": {"KHR_materials_unlit": {}}})");
  EXPECT_TRUE(near(middle_color(image({"lights=[]", "image.background=[0, 0, 1]"})), {0.08, 0.4, 0.6}));
}

TEST_F(GltfFeatures, SpecularGlossinessHasItsOwnAlpha) {
  change_material(R"({"alphaMode": "BLEND", "extensions": {"KHR_materials_pbrSpecularGlossiness":
    {"diffuseFactor": [1, 0, 0, 0.25], "specularFactor": [0, 1, 0], "glossinessFactor": 0.5}}})");
  EXPECT_TRUE(near(middle_color(image({"image.background=[0, 0, 1]"})), {0.25, 0.25, 0.75}));
  EXPECT_EQ(scene_of("a.gltf", text()).scene.materials.at(0).shininess, 30);
}

TEST_F(GltfFeatures, TheMetallicRoughnessMapAppliesTheRuleToEachTexelAndOcclusionDarkensAmbient) {
  write_png(folder / "orm.png", {{0.2, 1, 0, 1}, {1, 1, 1, 1}});
  add_texture("orm.png");
  change_material(R"({"occlusionTexture": {"index": 0, "strength": 0.5}, "pbrMetallicRoughness": {"metallicFactor": 1,
    "baseColorFactor": [0.8, 0.4, 0.2, 1], "roughnessFactor": 0.5, "metallicRoughnessTexture": {"index": 0}}})");
  const Vec3 base{0.8, 0.4, 0.2};
  const double highlight = std::pow(0.98, 15);  // N.L is 0.96, so N.H squared is 0.98; the shininess is 30
  const Image lit = image({"lights.0.to_light=[0.28, 0, 0.96]"});
  EXPECT_TRUE(near(color_at(lit, 0, 0), base * 0.96 + 0.25 * highlight, 1e-4));
  EXPECT_TRUE(near(color_at(lit, 3, 0), base * (0.625 * 0.96 + 0.5 * highlight), 1e-4));
  const Image ambient = image({"lights=[]", "ambient=1"});
  EXPECT_TRUE(near(color_at(ambient, 0, 0), base * 0.6));
  EXPECT_TRUE(near(color_at(ambient, 3, 0), base * 0.625));
}

TEST_F(GltfFeatures, AMaterialWrittenAsJsonReadsBackTheSame) {
  write_png(folder / "map.png", {{0.2, 1, 0, 0.5}, {1, 1, 1, 1}});
  add_texture("map.png");
  attribute("COLOR_0") = add_floats("VEC4", {1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1});
  json["samplers"][0]["wrapT"] = 33071;
  for (const std::string patch : {R"({"alphaMode": "MASK", "normalTexture": {"index": 0, "scale": 2},
         "occlusionTexture": {"index": 0, "texCoord": 1, "strength": 0.5}, "pbrMetallicRoughness": {"roughnessFactor": 0.5,
         "baseColorFactor": [1, 0.5, 0, 1], "metallicRoughnessTexture": {"index": 0},
         "baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"rotation": 1}}}}})",
                                  R"({"doubleSided": true, "extensions": {"KHR_materials_pbrSpecularGlossiness":
         {"glossinessFactor": 0.5, "specularGlossinessTexture": {"index": 0}}}})",
                                  R"({"extensions": {"KHR_materials_unlit": {}}})"}) {
    change_material(patch);
    for (const std::string shading : {"shading=null", "shading.specular_model=blinn"}) {
      const Material original = scene_of("a.gltf", text(), {shading}).scene.materials.at(0);
      // A map that loading has made has no file.
      const Json written = material_json(original, [&](const Texture&) { return (folder / "map.png").string(); });
      Material copy =
          scene_of("a.gltf", text(), {shading, "objects.0.material=" + written.dump()}).scene.materials.at(0);
      copy.name = original.name;
      copy.path = original.path;
      for (std::size_t i = 0; i < map_count; ++i) {
        if (!copy.maps[i].image || !original.maps[i].image) continue;
        copy.maps[i].image = original.maps[i].image;
        copy.maps[i].file = original.maps[i].file;
        copy.maps[i].from_pixels = original.maps[i].from_pixels;
      }
      EXPECT_TRUE(copy == original) << written;
    }
  }
}

TEST_F(GltfFeatures, InstancesApplyBeforeTheirNodeAndBoundsLeaveOutThoseOfScaleZero) {
  json["nodes"][0]["scale"] = {0.25, 0.25, 0.25};
  json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = {
      {"TRANSLATION", add_floats("VEC3", {0, 0, 0, 16, 8, 0, 500, 0, 0})},
      {"ROTATION", add_floats("VEC4", {0, 0, 0, 1, 0, 0, 0.70710678F, 0.70710678F, 0, 0, 0, 1})},
      {"SCALE", add_floats("VEC3", {1, 1, 1, 2, 1, 1, 0, 0, 0})}};
  EXPECT_EQ(outline(), "...# ...# .... #...");
  EXPECT_TRUE(near(bounds_at(0).high, {4, 4, 0}));
}

TEST_F(GltfFeatures, EachInterpolationGivesItsValueAndHoldsPastTheEnds) {
  const std::size_t two_places = add_floats("VEC3", {2, 0, 0, 10, 0, 0});
  animate(0, "translation", "LINEAR", two_places);
  animate(0, "translation", "STEP", two_places);
  animate(0, "translation", "CUBICSPLINE",
          add_floats("VEC3", {9, 0, 0, 2, 0, 0, 4, 0, 0, -8, 0, 0, 10, 0, 0, 9, 0, 0}));
  const auto x_at = [&](double seconds, const std::string& name) {
    return bounds_at(seconds, {"objects.0.animation=" + name}).low.x;
  };
  EXPECT_NEAR(x_at(1.5, "linear"), 4, 1e-6);
  EXPECT_NEAR(x_at(2.9, "step"), 2, 1e-6);
  EXPECT_NEAR(x_at(3, "1"), 10, 1e-6);
  // At a quarter of the way, Hermite's four weights are 54, 9, 10 and -3 sixty-fourths. Slopes count for 2 seconds.
  EXPECT_NEAR(x_at(1.5, "cubicspline"), (54 * 2 + 9 * 8 + 10 * 10 - 3 * -16) / 64.0, 1e-6);
  EXPECT_NEAR(x_at(0, "cubicspline"), 2, 1e-6);
  EXPECT_NEAR(x_at(9, "cubicspline"), 10, 1e-6);
  EXPECT_NEAR(x_at(2, "false"), 0, 1e-6);
  EXPECT_TRUE(contains(error_of([&] { x_at(0, "stpe"); }), "did you mean step?"));
  EXPECT_TRUE(contains(text_of(load_file(folder / "a.gltf", {}, 2).findings.warnings), "linear, step or cubicspline"));
}

TEST_F(GltfFeatures, ARotationTakesTheShortWayAtAnEvenPace) {
  animate(0, "rotation", "LINEAR", add_floats("VEC4", {0, 0, 0, 1, 0, 0, -0.8660254F, -0.5}));  // 120 degrees
  EXPECT_TRUE(near(bounds_at(1.5).high, {2 * std::sqrt(3), 2 + 2 * std::sqrt(3), 0}));
}

TEST_F(GltfFeatures, MorphWeightsComeFromTheMeshTheNodeOrAnAnimation) {
  primitive()["targets"][0]["POSITION"] = add_floats("VEC3", {0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 0, 0});
  primitive()["targets"][1]["POSITION"] = add_floats("VEC3", {0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0});
  EXPECT_TRUE(near(bounds_at(0).high, {4, 4, 0}));
  json["meshes"][0]["weights"] = {0.5, 0};
  EXPECT_TRUE(near(bounds_at(0).high, {8, 4, 0}));
  json["nodes"][0]["weights"] = {0.25, 1};
  EXPECT_TRUE(near(bounds_at(0).high, {6, 4, 2}));
  animate(0, "weights", "LINEAR", add_floats("SCALAR", {0, 1, 1, 0}));
  EXPECT_TRUE(near(bounds_at(2.5).high, {10, 4, 0.5}));
}

TEST_F(GltfFeatures, JointsAlonePlaceASkinnedMesh) {
  json["nodes"] = Json::parse(R"([{"mesh": 0, "skin": 0, "translation": [50, 0, 0]},
    {"translation": [1, 0, 0], "children": [2]}, {"translation": [0, 4, 0]}])");
  json["scenes"][0]["nodes"] = {0, 1};
  json["skins"][0]["joints"] = {1, 2};
  attribute("JOINTS_0") = add_accessor(bytes_of<std::uint32_t>({0, 0, 0x100, 0x100}), gl_ubyte, "VEC4", 4);
  attribute("WEIGHTS_0") = add_floats("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 0.25, 0.75, 0, 0, 0.25, 0.75, 0, 0});
  EXPECT_TRUE(near(bounds_at(0).high, {5, 7, 0}));
  json["skins"][0]["inverseBindMatrices"] = add_floats(
      "MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, -4, 0, 1});
  EXPECT_EQ(outline(), whole_square);
  animate(2, "scale", "LINEAR", add_floats("VEC3", {1, 1, 1, 5, 1, 1}));
  EXPECT_TRUE(near(bounds_at(2).high, {0.25 * 4 + 0.75 * (1 + 3 * 3), 4, 0}));
  json["skins"][0]["joints"] = Json::array({1});
  EXPECT_TRUE(contains(refusal(), "a vertex has joint 1, and its skin has 1"));
}

TEST_F(GltfFeatures, TheProgramRendersAllFramesOfTheChosenAnimationAndTurnsAModelUpright) {
  animate(0, "translation", "STEP", add_floats("VEC3", {0, 0, 0, 0, 0, 0}));
  animate(0, "translation", "LINEAR", add_floats("VEC3", {0, 0, 0, 2, 0, 0}));
  folder.write("a.gltf", text());
  const Outcome rendered = run_lambent(folder, {"render", "a.gltf", "--animation", "linear", "--frames", "all", "--set",
                                                "animation.fps=1", "--size", "16x16", "-o", "{frame}.png"});
  ASSERT_EQ(rendered.code, 0) << rendered.err;
  EXPECT_EQ(folder.list().size(), 2 + 4);
  EXPECT_EQ(folder.read("0.png"), folder.read("1.png"));
  EXPECT_NE(folder.read("1.png"), folder.read("2.png"));
  const Outcome checked =
      run_lambent(folder, {"check", "a.gltf", "--animation", "linear", "--time", "2", "--up", "z", "--json"});
  EXPECT_TRUE(near(numbers_of(Json::parse(checked.out)["scenes"][0]["bounds"][0]), {1, 0, -4}));
}

TEST_F(GltfFeatures, APrimitiveWithoutAMaterialIsARoughWhiteMetal) {
  primitive().erase("material");
  EXPECT_TRUE(near(middle_color(image({"shading=null"})), Vec3{0.25}));  // head-on at roughness 1, D V N.L is 1/4
}

TEST_F(GltfFeatures, AHiddenNodeHidesAllBelowItButCameras) {
  json["cameras"] = Json::parse(R"([{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}])");
  json["nodes"] = Json::parse(R"([{"mesh": 0, "children": [1]},
    {"mesh": 0, "children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}},
    {"mesh": 0, "camera": 0, "extensions": {"KHR_node_visibility": {"visible": true}}}])");
  const Model model = read_model(folder.write("a.gltf", text()));
  EXPECT_EQ(model.parts.at(0).placements.size(), 1);
  EXPECT_EQ(model.cameras.size(), 1);
}

TEST_F(GltfFeatures, PointsHaveTheirNodesPlaceAndTheObjectsSize) {
  primitive()["mode"] = 0;
  primitive().erase("indices");
  json["nodes"][0].merge_patch(Json::parse(R"({"scale": [0.75, 0.75, 0.75], "translation": [0.5, 0.5, 0]})"));
  const Image points = image({"objects.0.point_size=1"});
  EXPECT_EQ(count_pixels(points, [](const Vec3& color) { return color.x > 0.9; }), 4);
  EXPECT_TRUE(near(bounds_at(0, {"objects.model.point_size=1"}).high, {4, 4, 0.5}));
}

TEST_F(GltfFeatures, DamagedVerticesAreLeftOutOfEveryPose) {
  attribute("POSITION") = add_floats("VEC3", {0, 0, 0, 4, 0, 0, 4, 4, 0, NAN, 9, 0});
  attribute("NORMAL") = add_floats("VEC3", {0, 0, 1, NAN, 0, 0});
  primitive()["targets"][0]["POSITION"] = add_floats("VEC3", {0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0});
  animate(0, "weights", "LINEAR", add_floats("SCALAR", {0, 1}));
  EXPECT_TRUE(near(color_at(image(), 3, 3), Vec3{1}));
  EXPECT_TRUE(near(bounds_at(0).high, {4, 4, 0}));
  EXPECT_TRUE(near(bounds_at(2).high, {5, 4, 0}));
  EXPECT_EQ(scene_of("a.gltf", text()).findings.warnings.size(), 1);
}

TEST_F(GltfFeatures, BlendedLayersDoNotCountTowardsTheDepth) {
  change_material(R"({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 0.01]}})");
  for (int i = 1; i < 100; ++i) {
    json["nodes"].push_back({{"mesh", 0}, {"translation", {0, 0, -0.1 * i}}});
    json["scenes"][0]["nodes"].push_back(i);
  }
  EXPECT_TRUE(near(middle_color(image({"image.background=1", "lights=[]"})), Vec3{std::pow(0.99, 100)}, 1e-4));
}

TEST_F(GltfFeatures, VariantsAreListedAndChosen) {
  json["extensions"]["KHR_materials_variants"] =
      Json::parse(R"({"variants": [{"name": "plain"}, {"name": "ruby"}, {"name": "lost"}]})");
  json["materials"].push_back(
      Json::parse(R"({"name": "red", "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}})"));
  json["materials"].push_back(Json::parse(R"({"normalTexture": {"index": 0}})"));
  add_texture("none.png");
  primitive()["extensions"]["KHR_materials_variants"] =
      Json::parse(R"({"mappings": [{"material": 1, "variants": [1]}, {"material": 2, "variants": [2]}]})");
  EXPECT_TRUE(near(middle_color(image()), Vec3{1}));
  EXPECT_TRUE(near(middle_color(image({"objects.0.variant=plain"})), Vec3{1}));
  EXPECT_TRUE(near(middle_color(image({"objects.0.variant=1"})), {1, 0, 0}));
  const Json report =
      Json::parse(run_lambent(folder, {"check", "a.gltf", "--variant", "ruby", "--json"}).out)["scenes"][0];
  EXPECT_EQ(report["model_variants"], Json::parse(R"(["plain", "ruby", "lost"])"));
  EXPECT_EQ(report["materials"].size(), 1);
  EXPECT_EQ(report["materials"][0]["name"], "red");
  EXPECT_TRUE(contains(run_lambent(folder, {"check", "a.gltf"}).out, "ruby (see --variant)"));
  EXPECT_TRUE(contains(run_lambent(folder, {"check", "a.gltf", "--variant", "gold"}).err, "plain, ruby and lost"));
}

TEST_F(GltfFeatures, AnAnimationLoopsInWholeRepeatsOnATurntable) {
  animate(0, "translation", "LINEAR", add_floats("VEC3", {0, 0, 0, 2, 0, 0}));  // from 1 s to 3 s
  folder.write("a.gltf", text());
  const Outcome checked =
      run_lambent(folder, {"check", "a.gltf", "--set", "objects.model.loop=true", "--time", "5", "--json"});
  EXPECT_TRUE(near(numbers_of(Json::parse(checked.out)["scenes"][0]["bounds"][0]), {1, 0, 0}));
  const Outcome turned =
      run_lambent(folder, {"render", "a.gltf", "--turntable", "--set", "animation.fps=2", "--size", "8x8", "--json"});
  EXPECT_EQ(Json::parse(turned.out)["frames"], 2 * 3 * 2);
}

TEST_F(GltfFeatures, MeshoptViewsAreUnpacked) {
  const auto compress = [&](std::size_t view, const std::string& mode, int count, int stride, const auto& encode) {
    std::string packed(4096, '\0');
    packed.resize(encode(reinterpret_cast<unsigned char*>(packed.data()), packed.size()));
    const std::size_t added = add_view(packed);
    Json extension = json["bufferViews"][added];
    extension.update({{"mode", mode}, {"count", count}, {"byteStride", stride}});
    json["bufferViews"][view] = {
        {"buffer", 1}, {"byteLength", count * stride}, {"extensions", {{"EXT_meshopt_compression", extension}}}};
  };
  compress(0, "ATTRIBUTES", 4, 12, [&](unsigned char* to, std::size_t room) {
    return meshopt_encodeVertexBuffer(to, room, corners.data(), 4, 12);
  });
  compress(1, "TRIANGLES", 6, 2, [](unsigned char* to, std::size_t room) {
    const std::array<unsigned, 6> indices{0, 1, 2, 0, 2, 3};
    return meshopt_encodeIndexBuffer(to, room, indices.data(), indices.size());
  });
  json["accessors"][1]["componentType"] = gl_ushort;
  json["buffers"][1] =
      Json::parse(R"({"byteLength": 48, "extensions": {"EXT_meshopt_compression": {"fallback": true}}})");
  EXPECT_EQ(outline(), whole_square);
  json["extensionsRequired"] = {"EXT_meshopt_compression"};
  json = Json::parse(replaced(json.dump(), "EXT_", "KHR_"));
  EXPECT_EQ(outline(), whole_square);
  Json& extension = json["bufferViews"][0]["extensions"]["KHR_meshopt_compression"];
  extension["byteLength"] = 9;
  EXPECT_TRUE(contains(refusal(), "the compressed data of buffer view 0 is damaged"));
  extension["byteStride"] = 10;
  EXPECT_TRUE(contains(refusal(), "do not go together"));
  json["buffers"][1]["uri"] = folder.write("fallback.bin", corners).filename();
  EXPECT_EQ(outline(), whole_square);
}

TEST_F(GltfFeatures, DracoPrimitivesAreUnpacked) {
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(1);
  const int id = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  const std::array<Vec3f, 3> triangle{{{0, 0, 0}, {4.2, 0, 0}, {0, 4.2, 0}}};
  builder.SetAttributeValuesForFace(id, draco::FaceIndex{0}, triangle.data(), &triangle[1], &triangle[2]);
  draco::EncoderBuffer packed;
  ASSERT_TRUE(draco::Encoder{}.EncodeMeshToBuffer(*builder.Finalize(), &packed).ok());
  const std::size_t view = add_view({packed.data(), packed.size()});
  primitive()["extensions"]["KHR_draco_mesh_compression"] = {{"bufferView", view}, {"attributes", {{"POSITION", id}}}};
  for (Json& accessor : json["accessors"]) accessor.erase("bufferView");
  EXPECT_EQ(outline(), lower_left_half);
  json["bufferViews"][view]["byteLength"] = 12;
  EXPECT_TRUE(contains(refusal(), "the Draco data is damaged"));
  json["bufferViews"][view]["byteLength"] = 16;
  data.replace(data.find("DRACO") + 12, 4, "\xFF\xFF\xFF\x7F");  // the number of vertices
  EXPECT_TRUE(contains(refusal(), "a count in it is wrong"));
}

TEST_F(GltfFeatures, AModelThatShowsNothingIsToldWhy) {
  const auto advice = [&](const std::string& set) {
    folder.write("a.gltf", text());
    return run_lambent(folder, {"render", "a.gltf", "--size", "16x16", "--set", set}).err;
  };
  EXPECT_TRUE(contains(advice("camera.orbit.azimuth=180"), "materials.paint.back_faces=flip"));
  EXPECT_TRUE(contains(advice("materials.paint.opacity=0"), "wholly transparent"));
}

}  // namespace
}  // namespace lambent
