#include "support/models.h"

namespace lambent {
namespace {

using Stl = ModelTest;

const std::string ascii_stl =
    "solid a\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 4.2 0 0\nvertex 0 4.2 "
    "0\nendloop\nendfacet\nendsolid a\n";

std::string binary_stl() {
  return std::string{"solid, as some binary files begin"}.append(47, '\0') + bytes_of<std::uint32_t>({1}) +
         bytes_of<float>({0, 0, 0, 0, 0, 0, 4.2F, 0, 0, 0, 4.2F, 0}) + bytes_of<std::uint16_t>({0});
}

TEST_F(Stl, TextAndBinaryGiveOnePicture) {
  for (const std::string& bytes : {ascii_stl, "\xEF\xBB\xBF" + replaced(ascii_stl, "\n", "\r\n"),
                                   replaced(ascii_stl, "vertex", "VERTEX"), binary_stl(), binary_stl() + "\n"}) {
    EXPECT_EQ(outline_of("a.STL", bytes), "#... ##.. ###. ####");
    EXPECT_TRUE(near(color_at(picture_of("a.stl", bytes), 0, 3), Vec3{0.8}));
    EXPECT_EQ(warnings_of("a.stl", bytes), "");
  }
}

TEST_F(Stl, BothConventionsOfColourAreRead) {
  const auto color_of_file = [&](const std::string& title, std::uint16_t word) {
    const std::string bytes = binary_stl().replace(0, title.size(), title).replace(132, 2, bytes_of({word}));
    return color_at(picture_of("a.stl", bytes), 0, 3) / 0.8;
  };
  const std::string materialise = "COLOR=\x33\xFF\x66\xFF";
  EXPECT_TRUE(near(color_of_file("VisCAM", 0x801F), {0, 0, 1}));
  EXPECT_TRUE(near(color_of_file("junk without the top bit", 0x2020), Vec3{1}));
  EXPECT_TRUE(near(color_of_file(materialise, 0x001F), {1, 0, 0}));
  EXPECT_TRUE(near(color_of_file(materialise, 0x801F), {0.2, 1, 0.4}));
}

TEST_F(Stl, UpZTurnsAModelUpright) {
  const std::string standing = replaced(ascii_stl, "0 4.2 0", "0 0 4.2");
  EXPECT_EQ(count_differing(picture_of("a.stl", standing, {"objects.0.up=z"}), picture_of("b.stl", ascii_stl)), 0);
}

TEST_F(Stl, AMaterialWithoutANameHasThePathThatCheckPrints) {
  folder.write("a.stl", ascii_stl);
  EXPECT_TRUE(contains(run_lambent(folder, {"check", "a.stl"}).out, R"(materials[""]: diffuse 0.8)"));
  EXPECT_TRUE(near(color_at(picture_of("a.stl", ascii_stl, {R"(materials[""].diffuse=0.5)"}), 0, 3), Vec3{0.5}));
}

TEST_F(Stl, AFacetThatIsNotFiniteIsLeftOut) {
  const std::string binary =
      binary_stl().replace(80, 1, "\2") + bytes_of<float>({0, 0, 0, 9, 0, 0, 0, 9, 0, NAN, 9, 0}) + "  ";
  for (const std::string& bytes : {binary, replaced(ascii_stl, "4.2 0 0", "inf 0 0") + ascii_stl}) {
    EXPECT_EQ(outline_of("a.stl", bytes), "#... ##.. ###. ####");
    EXPECT_TRUE(contains(warnings_of("a.stl", bytes), "damaged"));
  }
}

TEST_F(Stl, BadFilesAreRefused) {
  EXPECT_TRUE(contains(refusal_of("a.stl", replaced(ascii_stl, "endsolid a\n", "")), "cut off"));
  EXPECT_TRUE(contains(refusal_of("a.stl", binary_stl().substr(0, 120)), "cut off"));
  EXPECT_TRUE(contains(refusal_of("a.stl", binary_stl().replace(80, 4, "\xFF\xFF\xFF\x7F")), "its count is wrong"));
  EXPECT_TRUE(contains(refusal_of("a.stl", replaced(ascii_stl, "4.2 0 0", "nan 0 0")), "not a finite number"));
}

}  // namespace
}  // namespace lambent
