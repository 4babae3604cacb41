#include <zlib.h>

#include "support/models.h"

namespace lambent {
namespace {

using Off = ModelTest;

const std::string off_ell = "OFF\n6 1 0\n4 2 0\n2 2 0\n2 4 0\n0 4 0\n0 0 0\n4 0 0\n6 0 1 2 3 4 5\n";

TEST_F(Off, AConcaveFaceHasTheDefaultMaterial) {
  EXPECT_EQ(outline_of("a.off", off_ell), "##.. ##.. #### ####");
  EXPECT_TRUE(near(color_at(picture_of("a.off", off_ell), 0, 0), Vec3{0.8}));
}

/// A ZIP archive of uncompressed files.
std::string zip_of(const std::vector<std::pair<std::string, std::string>>& files) {
  const auto shorts = [](std::initializer_list<std::size_t> numbers) {
    std::string bytes;
    for (const std::size_t number : numbers) bytes += bytes_of({static_cast<std::uint16_t>(number)});
    return bytes;
  };
  const auto word = [](std::size_t number) { return bytes_of({static_cast<std::uint32_t>(number)}); };
  std::string body;
  std::string directory;
  for (const auto& [name, content] : files) {
    const std::string head = shorts({20, 0, 0, 0, 33}) +
                             word(crc32_z(0, reinterpret_cast<const Bytef*>(content.data()), content.size())) +
                             word(content.size()) + word(content.size()) + shorts({name.size(), 0});
    directory.append("PK\1\2" + shorts({20}))
        .append(head)
        .append(shorts({0, 0, 0, 0, 0}) + word(body.size()))
        .append(name);
    body.append("PK\3\4").append(head).append(name).append(content);
  }
  return body + directory + "PK\5\6" + shorts({0, 0, files.size(), files.size()}) + word(directory.size()) +
         word(body.size()) + shorts({0});
}

std::string model_part(const std::string& resources, const std::string& items) {
  return R"(<?xml version="1.0"?><model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"><resources>)" +
         resources + "</resources><build>" + items + "</build></model>";
}

std::string package_of(const std::string& resources, const std::string& items,
                       std::vector<std::pair<std::string, std::string>> files = {}) {
  files.emplace_back("3D/3dmodel.model", model_part(resources, items));
  files.emplace_back("_rels/.rels",
                     R"(<?xml version="1.0"?><Relationships><Relationship Target="/3D/3dmodel.model" Id="r"
    Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>)");
  return zip_of(files);
}

/// Object 5 is an upright square of side 2. These are further attributes of it and of its lower and upper triangle.
std::string square_object(const std::string& own, const std::string& lower = "", const std::string& upper = "") {
  return R"(<object id="5" )" + own + R"(><mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="2" y="0" z="0"/>
    <vertex x="2" y="0" z="2"/><vertex x="0" y="0" z="2"/></vertices><triangles><triangle v1="0" v2="1" v3="2" )" +
         lower + R"(/><triangle v1="0" v2="2" v3="3" )" + upper + "/></triangles></mesh></object>";
}

const std::string base_materials = R"(<basematerials id="1"><base name="green" displaycolor="#00FF00"/>
  <base name="orange" displaycolor="#FF8000"/></basematerials>)";

using ThreeMf = ModelTest;

TEST_F(ThreeMf, ItemsStandUprightInTheirPlacesAndSrgbColours) {
  const std::string package =
      package_of(base_materials + square_object(R"(pid="1" pindex="1")"),
                 R"(<item objectid="5"/><item objectid="5" transform="1 0 0 0 1 0 0 0 1 2 0 2"/>)");
  EXPECT_EQ(outline_of("a.3mf", package), "..## ..## ##.. ##..");
  EXPECT_TRUE(near(color_at(picture_of("a.3mf", package), 3, 0), {1, 0.2158605, 0}));
}

TEST_F(ThreeMf, EachTriangleHasItsOwnMaterialColoursOrTexture) {
  const std::string groups = base_materials + R"(<m:colorgroup id="2"><m:color color="#0000FF"/></m:colorgroup>
    <m:texture2d id="3" path="/3D/red.ppm"/><m:texture2dgroup id="4" texid="3"><m:tex2coord u="0.5" v="0.5"/></m:texture2dgroup>)";
  for (const auto& [group, color] : {std::pair{"1", Color{0, 1, 0}}, {"2", {0, 0, 1}}, {"4", {1, 0, 0}}}) {
    const std::string object = square_object(R"(pid="1" pindex="1")", std::string{R"(p1="0" pid=")"} + group + '"');
    const Image image = picture_of(
        "a.3mf", package_of(groups + object, R"(<item objectid="5"/>)", {{"3D/red.ppm", ppm(1, 1, {{255, 0, 0}})}}));
    EXPECT_TRUE(near(color_at(image, 1, 3), color)) << group;
    EXPECT_TRUE(near(color_at(image, 0, 2), {1, 0.2158605, 0})) << group;
  }
}

TEST_F(ThreeMf, BeamsHaveTheirRadiiAndTheObjectsMaterial) {
  const auto with_beam = [](const std::string& beam) {
    return package_of(base_materials + R"(<object id="5" pid="1" pindex="0"><mesh><vertices><vertex x="0" y="0" z="2"/>
      <vertex x="4" y="0" z="2"/></vertices><b:beamlattice radius="0.75"><b:beams><b:beam v1="0" )" +
                          beam + "/></b:beams></b:beamlattice></mesh></object>",
                      R"(<item objectid="5"/>)");
  };
  EXPECT_EQ(outline_of("a.3mf", with_beam(R"(v2="1")")), ".... #### #### ....");
  EXPECT_EQ(outline_of("a.3mf", with_beam(R"(v2="1" r1="2" r2="0")")), "#... ###. ###. #...");
  EXPECT_TRUE(near(glm::normalize(color_at(picture_of("a.3mf", with_beam(R"(v2="1")")), 1, 1)), {0, 1, 0}));
  EXPECT_TRUE(contains(refusal_of("a.3mf", with_beam(R"(v2="2")")), "past the end"));
}

TEST_F(ThreeMf, AMeshThatStandsInForSlicesIsNamedAsSuch) {
  const std::string package =
      package_of(R"(<s:slicestack id="1"/>)" + square_object(R"(s:slicestackid="1")"), R"(<item objectid="5"/>)");
  EXPECT_TRUE(contains(warnings_of("a.3mf", package), "not drawn: slices (the meshes that stand in for them"));
}

TEST_F(ThreeMf, APartPastTheLimitIsRefusedBeforeItIsUnpacked) {
  std::string package = package_of(square_object(""), R"(<item objectid="5"/>)");
  package.replace(package.find("PK\1\2") + 24, 4, bytes_of({1'000'000'000}));  // the size in the directory
  EXPECT_TRUE(contains(refusal_of("a.3mf", package), "unpacks to more than the limit"));
}

TEST_F(ThreeMf, AComponentMayLieInAnotherPart) {
  const auto with_path = [](const std::string& path) {
    return package_of(
        R"(<object id="5"><components><component objectid="5" transform="1 0 0 0 1 0 0 0 1 1 0 0" p:path=")" + path +
            R"("/></components></object>)",
        R"(<item objectid="5" transform="2 0 0 0 1 0 0 0 1 0 0 0"/>)",
        {{"3D/other.model", model_part(square_object(""), "")}});
  };
  EXPECT_EQ(outline_of("a.3mf", with_path("/3D/other.model")), ".... .... ..## ..##");
  EXPECT_TRUE(contains(refusal_of("a.3mf", with_path("/3D/none.model")), "lacks the part 3D/none.model"));
  EXPECT_TRUE(contains(refusal_of("a.3mf", with_path("/3D/3dmodel.model")), "holds itself"));
  EXPECT_TRUE(contains(refusal_of("a.3mf", with_path("/3D/other.model").substr(0, 300)), "cut off"));
}

}  // namespace
}  // namespace lambent
