#include <fmt/core.h>

#include "support/models.h"

namespace lambent {
namespace {

using Ply = ModelTest;

const std::string ascii_ell =
    "ply\nformat ascii 1.0\nelement vertex 6\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    "4 2 0\n2 2 0\n2 4 0\n0 4 0\n0 0 0\n4 0 0\n6 0 1 2 3 4 5\n";
const std::string ell_rows = "##.. ##.. #### ####";

/// The same L, with `Number` for every value. Its first byte is a line feed, in an element that means nothing.
template <typename Number>
std::string binary_ell(std::string_view type, std::endian order, std::string_view line_break = "\n") {
  const std::string header = fmt::format(
      "ply\nformat binary_{1}_endian 1.0\nelement camera 1\nproperty uchar a\nelement vertex 6\nproperty {0} x\n"
      "property {0} y\nproperty {0} z\nelement face 1\nproperty list {0} {0} vertex_index\nend_header\n",
      type, order == std::endian::big ? "big" : "little");
  return replaced(header, "\n", line_break) + "\n" +
         bytes_of<Number>({4, 2, 0, 2, 2, 0, 2, 4, 0, 0, 4, 0, 0, 0, 0, 4, 0, 0, 6, 0, 1, 2, 3, 4, 5}, order);
}

TEST_F(Ply, EveryTypeInEitherByteOrder) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    for (const std::string& bytes :
         {binary_ell<std::int8_t>("char", order), binary_ell<std::int8_t>("int8", order),
          binary_ell<std::uint8_t>("uchar", order), binary_ell<std::uint8_t>("uint8", order),
          binary_ell<std::int16_t>("short", order), binary_ell<std::int16_t>("int16", order),
          binary_ell<std::uint16_t>("ushort", order), binary_ell<std::uint16_t>("uint16", order),
          binary_ell<std::int32_t>("int", order), binary_ell<std::int32_t>("int32", order),
          binary_ell<std::uint32_t>("uint", order), binary_ell<std::uint32_t>("uint32", order),
          binary_ell<float>("float", order), binary_ell<float>("float32", order, "\r\n"),
          binary_ell<double>("double", order), binary_ell<double>("float64", order, "\r")}) {
      EXPECT_EQ(outline_of("a.ply", bytes), ell_rows) << bytes.substr(0, 110);
    }
  }
}

TEST_F(Ply, UntidyTextGivesTheCleanOnesPicture) {
  for (const std::string& text :
       {ascii_ell, "\xEF\xBB\xBF" + replaced(ascii_ell, "\n", " \r\n"), ascii_ell + "\n\n",
        ascii_ell.substr(0, ascii_ell.size() - 1), replaced(ascii_ell, " ", "\t"),
        replaced(ascii_ell, "element face", "comment from C:\\\nobj_info a\nelement face"),
        replaced(replaced(ascii_ell, "float z", "float z\nproperty list int int more\nproperty float quality"), " 0\n",
                 " 0 2 7 7 nan\n"),
        replaced(replaced(ascii_ell, "face", "tristrips"), "6 0 1 2 3 4 5", "9 2 3 1 4 -1 4 5 1 0")}) {
    EXPECT_EQ(outline_of("a.PLY", text), ell_rows) << text;
  }
}

TEST_F(Ply, ColoursAsBytesOrFloatsOnVerticesOrFaces) {
  const auto channels = [](std::string_view type) {
    return fmt::format("\nproperty {0} red\nproperty {0} green\nproperty {0} blue", type);
  };
  for (const auto& [type, values] : std::vector<std::array<std::string, 2>>{{"uchar", " 255 51 0\n"},
                                                                            {"ushort", " 65535 13107 0\n"},
                                                                            {"float", " 1 0.2 0\n"},
                                                                            {"float", " 255 51 0\n"}}) {
    const std::string on_vertices =
        replaced(replaced(ascii_ell, "float z", "float z" + channels(type)), " 0\n", " 0" + values);
    const std::string on_faces =
        replaced(replaced(ascii_ell, "indices", "indices" + channels(type)), " 5\n", " 5" + values);
    EXPECT_TRUE(near(color_at(picture_of("a.ply", on_vertices), 0, 0), {0.8, 0.16, 0})) << type;
    EXPECT_TRUE(near(color_at(picture_of("a.ply", on_faces), 0, 0), {0.8, 0.16, 0})) << type;
  }
}

TEST_F(Ply, ColoursAreDecodedAsTheSceneOrItsConventionHasIt) {
  const auto colored = [](std::string_view type, const std::string& values) {
    const std::string channels = fmt::format("float z\nproperty {0} red\nproperty {0} green\nproperty {0} blue", type);
    return replaced(replaced(ascii_ell, "float z", channels), " 0\n", " 0 " + values + "\n");
  };
  const Strings srgb{"objects.0.byte_colors=srgb", "objects.0.material.diffuse=1"};
  EXPECT_TRUE(near(color_at(picture_of("a.ply", colored("float", "1 0.5 0"), srgb), 0, 0), {1, 0.21404, 0}));
  EXPECT_TRUE(near(color_at(picture_of("a.ply", colored("uchar", "255 128 0"), srgb), 0, 0), {1, 0.21586, 0}));
  EXPECT_TRUE(near(load_file(folder / "a.ply").scene.objects.at(0).mesh->colors.values.at(0), {1, 0.21586, 0}));
  const auto green = [&](const Strings& sets) {
    return scene_of("a.ply", colored("uchar", "255 128 0"), sets).scene.objects.at(0).mesh->colors.values.at(0).y;
  };
  EXPECT_NEAR(green({}), 128 / 255.0, 1e-5);
  EXPECT_NEAR(green({"image.encoding=srgb"}), 0.21586, 1e-5);
  EXPECT_NEAR(green({"image.encoding=2"}), 0.25196, 1e-5);
  EXPECT_NEAR(green({"image.encoding=srgb", "objects.0.byte_colors=linear"}), 128 / 255.0, 1e-5);
  EXPECT_NEAR(green({"image.encoding=srgb", "convention=opengl"}), 128 / 255.0, 1e-5);
  EXPECT_NEAR(green({"convention=three.js"}), 0.21586, 1e-5);
}

TEST_F(Ply, PointsCloseUpAtTheirNaturalSize) {
  std::string cloud = "ply\nformat ascii 1.0\nelement vertex 1681\n";
  for (const char* name : {"x", "y", "z", "nx", "ny", "nz", "red", "green", "blue"})
    cloud += fmt::format("property float {}\n", name);
  cloud += "end_header\n";
  for (int row = 0; row <= 40; ++row) {
    for (int column = 0; column <= 40; ++column)
      cloud += fmt::format("{} {} 0 0 0 1 1 0.5 0\n", column / 10.0, row / 10.0);
  }
  const auto covered_share = [&](Strings sets) {
    sets.insert(sets.end(), {"image.width=97", "image.height=97", "shading.shadows=false"});
    return count_pixels(picture_of("a.ply", cloud, sets),
                        [](const Vec3& color) {
                          return near(color, {0.8, 0.4, 0});
                        }) /
           (97.0 * 97);
  };
  EXPECT_EQ(covered_share({}), 1);
  EXPECT_NEAR(covered_share({"objects.0.point_size=0.1"}), 0.5, 0.02);  // a diamond in each square
}

TEST_F(Ply, SplatsHaveTheirColoursAndNoNormalsToMiss) {
  std::string cloud = "ply\nformat binary_little_endian 1.0\nelement vertex 2\n";
  for (const char* name : {"x", "y", "z", "nx", "ny", "nz", "f_dc_0", "f_dc_1", "f_dc_2"})
    cloud += fmt::format("property float {}\n", name);
  cloud += "end_header\n" + bytes_of<float>({0, 0, 0, 0, 0, 0, 1, -9, 9, 1, 0, 0, 0, 0, 0, 0, 0, 0});
  const LoadedScene loaded = scene_of("a.ply", cloud);
  EXPECT_TRUE(near(loaded.scene.objects.at(0).mesh->colors.values.at(0), {0.782095, 0, 1}));
  EXPECT_EQ(text_of(loaded.findings.warnings), "");
}

TEST_F(Ply, ANormalThatIsNotFiniteGivesWayToTheFacesOwn) {
  const std::string text =
      replaced(replaced(ascii_ell, "float z", "float z\nproperty float nx\nproperty float ny\nproperty float nz"),
               " 0\n", " 0 1 nan 0\n");
  EXPECT_EQ(count_differing(picture_of("a.ply", text), picture_of("a.ply", ascii_ell)), 0);
  EXPECT_TRUE(contains(warnings_of("a.ply", text), "normals"));
}

TEST_F(Ply, UvsByTheirUsualNamesAndMeshLabsTexture) {
  write_quarters("map.ppm");
  const Strings nearest{"materials.map.diffuse_map.filter=nearest"};
  const std::string start =
      "ply\nformat ascii 1.0\ncomment TextureFile map.ppm\nelement vertex 4\nproperty int x\nproperty int y\nproperty "
      "int z\n";
  const std::string faces = "element face 1\nproperty list uchar int vertex_indices\n";
  for (const auto& [first, second] :
       std::vector<std::array<std::string, 2>>{{"u", "v"}, {"s", "t"}, {"texture_u", "texture_v"}}) {
    expect_quarters(picture_of("a.ply",
                               fmt::format("{}property float {}\nproperty float {}\n{}end_header\n0 0 0 0 0\n4 0 0 1 "
                                           "0\n4 4 0 1 1\n0 4 0 0 1\n4 0 1 2 3\n",
                                           start, first, second, faces),
                               nearest));
  }
  expect_quarters(picture_of(
      "a.ply",
      start + faces +
          "property list uchar float texcoord\nend_header\n0 0 0\n4 0 0\n4 4 0\n0 4 0\n4 0 1 2 3 8 0 0 1 0 1 1 0 1\n",
      nearest));
}

TEST_F(Ply, BadFilesAreRefusedWithThePlace) {
  const std::vector<std::array<std::string, 3>> faults{
      {"vertex 6", "vertex 4000000000", "a.ply:3:16: error: the file is too short"},
      {"vertex 6", "vertex -1", "expected the number"},
      {"vertex 6", "vertex 7", "more values than the header declares"},
      {"face 1", "face 0", "more lines than the header declares"},
      {"4 5\n", "4 6\n", "a.ply:16:13: error: there is no vertex 6"},
      {"4 5\n", "4 -1\n", "there is no vertex -1"},
      {"4 2 0", "4 inf 0", "not a finite number"},
      {"4 5\n", "4 nan\n", "there is no vertex nan"},
      {"float y", "flaot y", "did you mean float?"},
      {"float y", "float w", "need the properties x, y and z"},
      {"vertex_indices", "corners", "need the list"},
      {"ply\n", "", "not a PLY file"},
      {"6 0 1", "2000000000 0 1", "a number is missing"}};
  for (const auto& [from, to, message] : faults)
    EXPECT_TRUE(contains(refusal_of("a.ply", replaced(ascii_ell, from, to)), message));

  const std::string binary = binary_ell<float>("float", std::endian::little);
  EXPECT_TRUE(contains(refusal_of("a.ply", binary + "more"), "4 bytes follow the last element"));
  EXPECT_TRUE(
      contains(refusal_of("a.ply", replaced(binary, bytes_of({2.0F}), bytes_of({std::nanf("")}))), "face 0, byte"));
}

TEST_F(Ply, AFileCutOffAnywhereIsRefused) {
  for (const std::string& whole :
       {ascii_ell.substr(0, ascii_ell.size() - 1), binary_ell<float>("float", std::endian::big)}) {
    for (std::size_t size = 0; size < whole.size(); ++size)
      EXPECT_TRUE(contains(refusal_of("a.ply", whole.substr(0, size)), "error: ")) << size;
  }
}

}  // namespace
}  // namespace lambent
