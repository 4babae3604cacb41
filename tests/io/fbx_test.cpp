#include <fmt/format.h>
#include <zlib.h>

#include <variant>

#include "support/models.h"

namespace lambent {
namespace {

using Fbx = ModelTest;

TEST_F(Fbx, AFileWhoseUpIsZStandsUpright) {
  const std::string text = R"(; FBX 7.4.0 project file
FBXHeaderExtension: {
  FBXVersion: 7400
}
GlobalSettings: {
  Properties70: {
    P: "UpAxis", "int", "Integer", "",2
  }
}
Objects: {
  Geometry: 1, "Geometry::", "Mesh" {
    Vertices: *18 {
      a: 3,0,2,1,0,2,1,0,4,-1,0,4,-1,0,0,3,0,0
    }
    PolygonVertexIndex: *6 {
      a: 0,1,2,3,4,-6
    }
    Layer: 0 {
    }
  }
  Model: 2, "Model::ell", "Mesh" {
    Properties70: {
      P: "Lcl Translation", "Lcl Translation", "", "A",1,0,0
    }
  }
}
Connections: {
  C: "OO",2,0
  C: "OO",1,2
}
)";
  EXPECT_EQ(outline_of("a.fbx", text), "##.. ##.. #### ####");
  EXPECT_TRUE(contains(refusal_of("a.fbx", text.substr(0, 260)), "cut off"));
}

TEST_F(Fbx, Version6HasItsMeshInItsModelAndATextureForEachFace) {
  const std::string text = R"(; FBX 6.1.0 project file
Objects: {
  Model: "Model::two", "Mesh" {
    Properties60: {
      Property: "Lcl Translation", "Lcl Translation", "A+",0,2,0
    }
    Vertices: 0,0,0,2,0,0,4,0,0
      ,0,2,0,2,2,0,4,2,0
    PolygonVertexIndex: 0,1,4,-4,1,2,5,-5
    LayerElementUV: 0 {
      MappingInformationType: "AllSame"
      UV: 0.5,0.5
    }
    LayerElementTexture: 0 {
      MappingInformationType: "ByPolygon"
      TextureId: -1,0
    }
  }
  Material: "Material::paint", "" {
    Properties60: {
      Property: "DiffuseColor", "ColorRGB", "",0,0,1
      Property: "DiffuseFactor", "double", "",0.5
    }
  }
  Texture: "Texture::red", "TextureVideoClip" {
    RelativeFilename: "red.ppm"
  }
}
Connections: {
  Connect: "OO", "Model::two", "Model::Scene"
  Connect: "OO", "Material::paint", "Model::two"
  Connect: "OO", "Texture::red", "Model::two"
})";
  folder.write("red.ppm", ppm(1, 1, {{255, 0, 0}}));
  EXPECT_EQ(outline_of("a.fbx", text), "#### #### .... ....");
  EXPECT_TRUE(near(color_at(picture_of("a.fbx", text), 0, 0), {0, 0, 0.5}));
  EXPECT_TRUE(near(color_at(picture_of("a.fbx", text), 3, 0), {1, 0, 0}));
  EXPECT_TRUE(contains(refusal_of("a.fbx", replaced(text, "5,-5", "6,-5")), "damaged"));
}

TEST_F(Fbx, LinesLooseEdgesAndStraightCurvesAreDrawnUnlessThereAreFaces) {
  const auto with = [](const std::string& geometry, const std::string& more = "") {
    return R"(Objects: { Model: "Model::a" { )" + geometry + " } " + more + " }\n";
  };
  const std::string points = "0,3.5,0, 3.51,3.5,0, 3.51,1,0 ";
  const std::string line = "Points: " + points + "PointsIndex: 0,1,-3";
  EXPECT_EQ(outline_of("a.fbx", with(line)), "#### ...# ...# ....");
  EXPECT_EQ(outline_of("a.fbx", with("Vertices: " + points + "PolygonVertexIndex: 0,-2,2,-2")), "#### ...# ...# ....");
  const std::string curve = "Points: 0,3.5,0,1, 3.51,3.5,0,1, 3.51,1,0,1 Order: ";
  EXPECT_EQ(outline_of("a.fbx", with(curve + "2")), "#### ...# ...# ....");
  EXPECT_TRUE(contains(refusal_of("a.fbx", with(curve + "3")), "does not draw its curves"));
  const std::string both =
      with(line, R"(Model: "Model::b" { Vertices: 0,0,0,1.5,0,0,0,1.5,0 PolygonVertexIndex: 0,1,-3 })");
  EXPECT_EQ(outline_of("a.fbx", both), ".... .... .... #...");
  EXPECT_TRUE(contains(warnings_of("a.fbx", both), "not drawn: curves"));
}

TEST_F(Fbx, NeitherBlocksNorArraysGrowPastTheLimits) {
  std::string text = "A: { B: }";
  for (int i = 0; i < 300'000; ++i) text += "{B:}";  // each block would lie in the one before
  EXPECT_TRUE(contains(refusal_of("a.fbx", text), "no objects"));
  const std::string array = std::string{"Kaydara FBX Binary  \0\x1A\0", 23} + bytes_of({7400, 54, 1, 13}) + "\1Ad" +
                            bytes_of({1'000'000'000, 1, 0});
  EXPECT_TRUE(contains(refusal_of("a.fbx", array), "unpacks to more than the limit"));
}

using FbxValue = std::variant<int, std::int64_t, double, std::string, std::vector<int>, std::vector<double>>;

struct FbxElement {
  std::string name;
  std::vector<FbxValue> values;
  std::vector<FbxElement> children;
};

std::string fbx_as_text(const FbxElement& element) {
  std::vector<std::string> words;
  for (const FbxValue& value : element.values) {
    std::visit(
        [&]<typename Value>(const Value& one) {
          if constexpr (std::is_arithmetic_v<Value>) {
            words.push_back(fmt::format("{}", one));
          } else if constexpr (std::is_same_v<Value, std::string>) {
            words.push_back('"' + one + '"');
          } else {
            words.push_back(fmt::format("*{} {{\na: {}\n}}", one.size(), fmt::join(one, ",")));
          }
        },
        value);
  }
  std::string inside;
  for (const FbxElement& child : element.children) inside += fbx_as_text(child);
  return fmt::format("{}: {}{}\n", element.name, fmt::join(words, ", "), inside.empty() ? "" : " {\n" + inside + "}");
}

std::string fbx_deflated(const std::string& plain) {
  uLongf size = compressBound(plain.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(plain.data()), plain.size());
  return packed.substr(0, size);
}

std::string fbx_value_as_bytes(const FbxValue& value) {
  std::string bytes(1, "ILDSid"[value.index()]);
  std::visit(
      [&]<typename Value>(const Value& one) {
        if constexpr (std::is_arithmetic_v<Value>) {
          bytes += bytes_of({one});
        } else if constexpr (std::is_same_v<Value, std::string>) {
          const std::size_t at = one.find("::");
          const std::string name =
              at == std::string::npos ? one : one.substr(at + 2) + std::string{'\0', '\1'} + one.substr(0, at);
          bytes += bytes_of({static_cast<int>(name.size())}) + name;
        } else {
          std::string stored;
          for (const auto number : one) stored += bytes_of({number});
          const int is_deflated = std::is_same_v<Value, std::vector<int>> ? 1 : 0;
          if (is_deflated == 1) stored = fbx_deflated(stored);
          bytes += bytes_of({static_cast<int>(one.size()), is_deflated, static_cast<int>(stored.size())}) + stored;
        }
      },
      value);
  return bytes;
}

/// `width` is that of the numbers before its name.
void append_fbx_bytes(const FbxElement& element, std::size_t width, std::string& bytes) {
  const auto number = [&](std::size_t value) { return bytes_of({value}).substr(0, width); };
  std::string values;
  for (const FbxValue& value : element.values) values += fbx_value_as_bytes(value);
  const std::size_t start = bytes.size();
  bytes += number(0) + number(element.values.size()) + number(values.size()) + static_cast<char>(element.name.size()) +
           element.name + values;
  for (const FbxElement& child : element.children) append_fbx_bytes(child, width, bytes);
  if (!element.children.empty()) bytes.append(3 * width + 1, '\0');
  bytes.replace(start, width, number(bytes.size()));
}

/// Its parameter is the version of a binary file, or 0 for text. Geometry 1 is a column that is 1 wide and 4 high.
class FbxScene : public ModelTest, public testing::WithParamInterface<int> {
 protected:
  FbxScene() {
    const auto layer = [](const std::string& kind) {
      return FbxElement{"LayerElement", {}, {{"Type", {kind}}, {"TypedIndex", {0}}}};
    };
    add(1, "Geometry", "Mesh",
        {{"Vertices", {std::vector<double>{0, 0, 0, 1, 0, 0, 1, 4, 0, 0, 4, 0}}},
         {"PolygonVertexIndex", {std::vector{0, 1, 2, -4}}},
         {"LayerElementUV",
          {0},
          {{"MappingInformationType", {"ByPolygonVertex"}},
           {"ReferenceInformationType", {"Direct"}},
           {"UV", {std::vector<double>{0.25, 0, 0.25, 0, 0.25, 1, 0.25, 1}}}}},
         {"LayerElementMaterial",
          {0},
          {{"MappingInformationType", {"AllSame"}},
           {"ReferenceInformationType", {"IndexToDirect"}},
           {"Materials", {std::vector{0}}}}},
         {"Layer", {0}, {layer("LayerElementUV"), layer("LayerElementMaterial")}}});
  }

  void add(std::int64_t id, const std::string& kind, const std::string& type, std::vector<FbxElement> children,
           const std::string& name = "") {
    objects_.push_back({kind, {id, kind + "::" + name, type}, std::move(children)});
  }

  void connect(std::int64_t from, std::int64_t to) { connections_.push_back({"C", {"OO", from, to}}); }

  static FbxElement triple(const std::string& name, const std::string& type, const Vec3& value) {
    return {"P", {name, type, "", "A", value.x, value.y, value.z}};
  }

  /// All models have the same name.
  void add_model(std::int64_t id, std::int64_t parent, double x, bool has_column,
                 std::vector<FbxElement> properties = {}) {
    properties.push_back(triple("Lcl Translation", "Lcl Translation", {x, 0, 0}));
    add(id, "Model", has_column ? "Mesh" : "LimbNode", {{"Properties70", {}, properties}}, "same");
    connect(id, parent);
    if (has_column) connect(1, id);
  }

  void add_material(std::int64_t id, std::int64_t model, const Color& color) {
    add(id, "Material", "",
        {{"ShadingModel", {"lambert"}}, {"Properties70", {}, {triple("DiffuseColor", "Color", color)}}},
        "m" + std::to_string(id));
    connect(id, model);
  }

  void add_texture(std::int64_t id, std::int64_t material, const std::string& property, const std::string& file) {
    add(id, "Texture", "", {{"RelativeFilename", {file}}});
    connections_.push_back({"C", {"OP", id, material, property}});
  }

  [[nodiscard]] std::string file() const {
    const int version = GetParam();
    const std::size_t width = version >= 7500 ? 8 : 4;
    std::string bytes =
        version == 0 ? "; FBX\n" : std::string{"Kaydara FBX Binary  \0\x1A\0", 23} + bytes_of({version});
    for (const FbxElement& element : std::vector<FbxElement>{{"FBXHeaderExtension", {}, {{"FBXVersion", {7400}}}},
                                                             {"Objects", {}, objects_},
                                                             {"Connections", {}, connections_}}) {
      if (version == 0) bytes += fbx_as_text(element);
      if (version != 0) append_fbx_bytes(element, width, bytes);
    }
    return version == 0 ? bytes : bytes + std::string(3 * width + 1, '\0');
  }

 private:
  std::vector<FbxElement> objects_;
  std::vector<FbxElement> connections_;
};

INSTANTIATE_TEST_SUITE_P(TextAndBinary, FbxScene, testing::Values(0, 7400, 7500));

TEST_P(FbxScene, AHiddenModelHidesThoseThatInheritFromIt) {
  add_model(10, 0, 0, true, {{"P", {"Visibility", "Visibility", "", "A", 0.0}}});
  add_model(11, 10, 1, true);
  EXPECT_TRUE(contains(refusal_of("a.fbx", file()), "hidden meshes"));
  add_model(12, 10, 2, true, {{"P", {"Visibility Inheritance", "Visibility Inheritance", "", "", 0}}});
  add_model(13, 0, 3, true, {{"P", {"Visibility", "Visibility", "", "A", 1.0}}});
  EXPECT_EQ(outline_of("a.fbx", file()), "..## ..## ..## ..##");
}

TEST_P(FbxScene, AModelTurnsAboutItsPivot) {
  // A quarter turn about (2, 2) lays the column, at x from 0 to 1, along the bottom.
  add_model(10, 0, 0, true,
            {triple("RotationPivot", "Vector3D", {2, 2, 0}), triple("PreRotation", "Vector3D", {0, 0, 30}),
             triple("Lcl Rotation", "Lcl Rotation", {0, 0, 80}), triple("PostRotation", "Vector3D", {0, 0, 20})});
  EXPECT_EQ(outline_of("a.fbx", file()), ".... .... .... ####");
}

TEST_P(FbxScene, AFileThatIsCutOffOrHasALoopIsRefused) {
  add_model(10, 11, 0, true);
  add_model(11, 10, 0, false);
  const std::string bytes = file();
  EXPECT_TRUE(contains(refusal_of("a.fbx", bytes), "nested deeper"));
  for (std::size_t size = 0; size < bytes.size(); size += 37)
    EXPECT_TRUE(contains(refusal_of("a.fbx", bytes.substr(0, size)), "a.fbx")) << size;
}

TEST_P(FbxScene, InstancesHaveTheirOwnMaterials) {
  for (int i = 0; i < 3; ++i) {
    add_model(10 + i, 0, i, true);
    add_material(20 + i, 10 + i, Mat3{1}[i]);
  }
  const Image image = picture_of("a.fbx", file());
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(near(color_at(image, i, 0), Mat3{1}[i]));
}

TEST_P(FbxScene, ASkinIsPosedByItsOwnBones) {
  // The column stood at 1 + 1 when it was bound to a bone at 5. That bone has moved to 6.
  add_model(10, 0, 1, true, {triple("GeometricTranslation", "Vector3D", {1, 0, 0})});
  add_model(11, 0, -7, false);
  add_model(12, 0, 6, false);
  const auto moved = [](double x) { return std::vector<double>{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1}; };
  add(20, "Deformer", "Skin", {{"Version", {101}}});
  add(21, "Deformer", "Cluster",
      {{"Indexes", {std::vector{0, 1, 2, 3}}},
       {"Weights", {std::vector(4, 1.0)}},
       {"Transform", {moved(-4)}},
       {"TransformLink", {moved(5)}}});
  connect(20, 1);
  connect(21, 20);
  connect(12, 21);
  EXPECT_EQ(outline_of("a.fbx", file()), "...# ...# ...# ...#");
}

TEST_P(FbxScene, ATextureTakesThePlaceOfItsColourAndAnotherCutsHoles) {
  write_quarters("colors.ppm");
  folder.write("holes.ppm", ppm(1, 2, {{255, 255, 255}, {0, 0, 0}}));
  add_model(10, 0, 0, true);
  add_material(20, 10, Color{0.25});
  add_texture(30, 20, "DiffuseColor", "colors.ppm");
  add_texture(31, 20, "TransparentColor", "holes.ppm");
  const Image image = picture_of(
      "a.fbx", file(), {"materials.m20.diffuse_map.filter=nearest", "materials.m20.opacity_map.filter=nearest"});
  EXPECT_TRUE(near(color_at(image, 0, 0), {1, 0, 0}));
  EXPECT_TRUE(near(color_at(image, 0, 3), Vec3{0}));
}

TEST_P(FbxScene, ATextureIsFoundInGazebosFolders) {
  add_model(10, 0, 0, true);
  add_material(20, 10, Color{1});
  add_texture(30, 20, "DiffuseColor", "own.ppm");
  add_texture(31, 20, "SpecularColor", "model://other/materials/textures/shared.ppm");
  write_quarters("robot/materials/textures/own.ppm");
  write_quarters("other/materials/textures/shared.ppm");
  const Material material = scene_of("robot/meshes/a.fbx", file()).scene.materials.at(0);
  EXPECT_NE(material.maps[kd].image, nullptr);
  EXPECT_NE(material.maps[ks].image, nullptr);
}

}  // namespace
}  // namespace lambent
