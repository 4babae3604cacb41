#include "io/mesh/companions.h"
#include "support/models.h"

namespace lambent {
namespace {

using Obj = ModelTest;

/// An L, which no fan around its first corner covers rightly.
const std::string ell = "v 4 2 0\nv 2 2 0\nv 2 4 0\nv 0 4 0\nv 0 0 0\nv 4 0 0\nf 1 2 3 4 5 6\n";
const std::string ell_outline = "##.. ##.. #### ####";

TEST_F(Obj, UntidyFilesGiveTheCleanOnesPicture) {
  for (const std::string& text :
       {ell,
        "\xEF\xBB\xBF" + ell,
        replaced(ell, "\n", "\r\n"),
        replaced(ell, "\n", "\r"),
        replaced(ell, " ", "\t "),
        ell.substr(0, ell.size() - 1),
        replaced(ell, "3 4", "3 \\\r\n  4"),
        replaced(ell, "2 4 0", "2 4\\\n0"),
        replaced(ell, "v 0 0 0", "v .0 -.0 +0."),
        replaced(ell, "4 0 0", "0.4E+01 0e0 0"),
        replaced(ell, " 0\n", " 0 1.0\n"),
        replaced(ell, "\n", " # remark\n\n  "),
        "# from C:\\models\\\n" + ell,
        "o a b\ng c\\\n" + ell,
        replaced(ell, "v ", "V "),
        replaced(ell, "f 1 2 3 4 5 6", "f -6 -5 -4 -3 -2 -1\nv 9 9 9"),
        "f 1 2 3 4 5 6\n" + replaced(ell, "f 1 2 3 4 5 6", ""),
        replaced(ell, "f 1 2 3 4 5 6", "f 1 6 5 4 3 2"),
        replaced(ell, "f 1 2 3", "f 1 1 2 2 3"),
        replaced(ell, "f 1 2 3 4 5 6", "vt 0 0\nvn 0 0 3\nf 2 3 4 5\nf 5/1 6/1 1/1\nf 5//1 1//1 2/1/1")}) {
    const Image image = picture_of("model.OBJ", text);
    EXPECT_EQ(outline_of("model.OBJ", text), ell_outline) << text;
    EXPECT_TRUE(near(color_at(image, 3, 3), Vec3{0.8})) << text;
  }
}

TEST_F(Obj, APolygonWithACutToAHoleKeepsTheHole) {
  EXPECT_EQ(
      outline_of("a.obj",
                 "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nv 1 1 0\nv 1 3 0\nv 3 3 0\nv 3 1 0\nf 1 2 3 4 1 5 6 7 8 5\n"),
      "#### #..# #..# ####");
}

TEST_F(Obj, CoordinatesFarFromTheOriginKeepTheirDigits) {
  const std::string far =
      "v 500000004 2 0\nv 500000002 2 0\nv 500000002 4 0\nv 500000000 4 0\nv 500000000 0 0\nv 500000004 0 0\nf 1 2 3 4 "
      "5 6";
  EXPECT_EQ(count_differing(picture_of("far.obj", far, {R"(objects.0.transform=[{"translate": [-5e8, 0, 0]}])"}),
                            picture_of("near.obj", ell)),
            0);
}

TEST_F(Obj, VertexColoursAreSharesOrBytes) {
  for (const std::string color : {" 0 1 0.2 0\n", " 0 255 51 0\n", " 0 1 0.2 0 1\n"}) {
    EXPECT_TRUE(near(color_at(picture_of("a.obj", replaced(ell, " 0\n", color)), 0, 0), {0.8, 0.16, 0})) << color;
  }
}

TEST_F(Obj, SmoothingGroupsJoinOnlyTheirOwnFaces) {
  // A roof whose sides slope at 45 degrees. Smooth, the normal a quarter of the way down is (0.177, 0, 0.927).
  const std::string roof =
      "v 0.01 0 0\nv 2.01 0 2\nv 4.01 0 0\nv 0.01 4 0\nv 2.01 4 2\nv 4.01 4 0\ns 1\nf 1 2 5 4\nGROUP\nf 2 3 6 5\n";
  const auto brightness = [&](std::string_view group, const Strings& sets = {}) {
    return color_at(picture_of("a.obj", replaced(roof, "GROUP", group), sets), 2, 1).x / 0.8;
  };
  EXPECT_NEAR(brightness("s 1"), 0.98229, 1e-5);
  EXPECT_NEAR(brightness("s 2"), 0.70711, 1e-5);
  EXPECT_NEAR(brightness("s off"), 0.70711, 1e-5);
  EXPECT_NEAR(brightness("s off", {"objects.0.smooth=true"}), 0.98229, 1e-5);
  EXPECT_NEAR(brightness("s 1", {"objects.0.smooth=false"}), 0.70711, 1e-5);
  EXPECT_NEAR(brightness("s 1", {"objects.0.smooth=80"}), 0.70711, 1e-5);
}

TEST_F(Obj, BadFilesAreRefusedWithThePlace) {
  EXPECT_TRUE(
      contains(refusal_of("a.obj", replaced(ell, "5 6", "5 7")), "a.obj:7:13: error: this index is past the end"));
  const std::vector<std::array<std::string, 3>> faults{
      {"5 6", "5 0", "no vertex 0"},
      {"5 6", "5 -7", "reaches back"},
      {"5 6", "5 4294967297", "past the end"},
      {"5 6", "5 6.5", "expected a corner"},
      {" 3 4 5 6\n", "", "cut off"},
      {"v 0 4 0", "v 0 none 0", "a.obj:4:5: error: expected a number"},
      {"v 4 2 0", "v 4 1e40 0", "all of it is damaged"},
      {"v 0 4 0", "v 0 4,0 0", "a decimal comma"},
      {"v 0 4 0", "v 0 4", "a number is missing"},
      {"v 0 4 0", "v0 4 0", "not an OBJ statement"},
      {"v 0 4 0", "v\u00A00 4 0", "non-breaking"},
      {"v 0 4 0", std::string{"v\0", 2}, "UTF-16"},
      {"f 1", "curv 1", "no faces, and Lambent does not draw its curves"},
      {"f 1", "l 7", "past the end"}};
  for (const auto& [from, to, message] : faults)
    EXPECT_TRUE(contains(refusal_of("a.obj", replaced(ell, from, to)), message));
}

TEST_F(Obj, LinesAreDrawnInTheirMaterialsUnlessThereAreFaces) {
  folder.write("a.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n");
  const std::string lines =
      "mtllib a.mtl\nv 0 3.5 1\nv 3.51 3.5 1\nv 3.51 1 1\nv 0 0.5 1\nv 2 0.5 1\n"
      "usemtl red\nl -5 -4 -3\nusemtl blue\nl -2/1 -1/1\n";
  EXPECT_EQ(outline_of("a.obj", lines), "#### ...# ...# ##..");
  const Image image = picture_of("a.obj", lines);
  EXPECT_EQ(color_at(image, 0, 0).z + color_at(image, 0, 3).x, 0);
  EXPECT_EQ(outline_of("a.obj", ell + lines), ell_outline);
}

TEST_F(Obj, WhatIsNotDrawnOrCannotBeRightIsNamed) {
  EXPECT_EQ(warnings_of("a.obj", ell + "f 1 1 2\n"), "");
  EXPECT_TRUE(contains(warnings_of("a.obj", ell + "l 1 2\np 1\nl 2 3\n"), "not drawn: lines and points\n"));
  EXPECT_TRUE(contains(warnings_of("a.obj", "usemtl wood\n" + ell), "no MTL file defines the material wood"));
  write_quarters("map.ppm");
  EXPECT_TRUE(contains(warnings_of("a.obj", ell, {"objects.0.material.diffuse_map=" + (folder / "map.ppm").string()}),
                       "no uvs"));

  const std::string with_normal = "v 0 0 0\nv 9 0 0\nv 0 9 0\nvn 0 0 0\nf 1//1 2//1 3//1\n";
  EXPECT_TRUE(contains(warnings_of("a.obj", with_normal), "zero length"));
  EXPECT_TRUE(near(color_at(picture_of("a.obj", with_normal), 1, 1), Vec3{0.8}));
  const std::string against = replaced(with_normal, "vn 0 0 0", "vn 0 0 -1");
  EXPECT_TRUE(contains(warnings_of("a.obj", against), "wound against their normals"));
  EXPECT_TRUE(near(color_at(picture_of("a.obj", against), 1, 1), Vec3{0}));
  EXPECT_TRUE(near(color_at(picture_of("a.obj", against, {"objects.0.fix_winding=true"}), 1, 1), Vec3{0.8}));
}

TEST_F(Obj, DamageLeavesTheRestAsItIsWithOneWarning) {
  const Image clean = picture_of("a.obj", ell);
  for (const std::string bad : {"nan", "-nan(ind)", "NaN", "-inf", "1.#QNAN0", "-1.#IND"}) {
    const std::string text = replaced("v 0 BAD 0\nv 9 9 0\nvn BAD 0 1\nvt BAD 0\nf 1 2 3\n", "BAD", bad) +
                             replaced(ell, "f 1 2 3 4 5 6", "f 3/1/1 4/2/2 5/-9/-9 6/1/1 7 8/99999999999");
    EXPECT_EQ(count_differing(picture_of("a.obj", text), clean), 0) << bad;
    const LoadedScene loaded = scene_of("a.obj", text);
    EXPECT_TRUE(near(world_bounds(loaded.scene.objects.at(0)).high, {4, 4, 0}));
    EXPECT_EQ(loaded.findings.warnings.size(), 1);
    for (const char* kind : {"faces", "normals", "uvs"}) EXPECT_TRUE(contains(text_of(loaded.findings.warnings), kind));
  }
}

TEST_F(Obj, IndicesOfAbsentNormalsLeaveASmoothingGroupItsOwn) {
  const std::string roof = "v 0 0 0\nv 2 0 2\nv 4 0 0\nv 0 4 0\nv 2 4 2\nv 4 4 0\ns 1\nf 1+ 2+ 5+ 4+\nf 2+ 3+ 6+ 5+\n";
  EXPECT_EQ(
      count_differing(picture_of("a.obj", replaced(roof, "+", "//1")), picture_of("a.obj", replaced(roof, "+", ""))),
      0);
}

TEST_F(Obj, VerticesWithoutFacesArePoints) {
  const Image image =
      picture_of("a.obj", "v 0.5 0.5 0 1 0 0\nvn 0 0 1\nv nan 0 0\nvn 0 0 1\nv 3.5 3.5 0 0 1 0\nvn 0 0 1\n",
                 {"objects.0.point_size=1"});
  EXPECT_TRUE(near(color_at(image, 0, 3), {0.8, 0, 0}));
  EXPECT_TRUE(near(color_at(image, 3, 0), {0, 0.8, 0}));
  EXPECT_EQ(count_pixels(image, [](const Vec3& color) { return color == Vec3{0}; }), 14);
}

TEST_F(Obj, FloatColoursAreDecodedOnlyIfTheObjectSaysSo) {
  const auto green = [&](const Strings& sets) {
    return scene_of("a.obj", replaced(ell, " 0\n", " 0 1 0.5 0\n"), sets)
        .scene.objects.at(0)
        .mesh->colors.values.at(1)
        .y;
  };
  EXPECT_EQ(green({"image.encoding=srgb"}), 0.5);
  EXPECT_NEAR(green({"objects.0.byte_colors=srgb"}), 0.21404, 1e-5);
}

class Mtl : public ModelTest {
 protected:
  [[nodiscard]] LoadedScene with_library(const std::string& text, const Strings& sets = {}) const {
    folder.write("my lib.mtl", text);
    return scene_of("a.obj", square, sets);
  }

  [[nodiscard]] Material material_of(const std::string& lines, const Strings& sets = {}) const {
    return with_library("newmtl Material #25\n" + lines, sets).scene.materials.at(0);
  }

  const std::string square =
      "usemtl Material #25 \nv 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
      "f 1/1 2/2 3/3 4/4\nmtllib my lib.mtl\n";
};

TEST_F(Mtl, PhongValuesCarryOverAsWritten) {
  const Material material =
      material_of("\tKA 0.1 0.2 0.3\r\nkd 0.5\nKs 0.25 0.5 1 # remark\nKe 2 0 0\nNS 96.5\nillum 2");
  EXPECT_EQ(material.name, "Material #25");
  EXPECT_TRUE(near(material.colors[ka], {0.1, 0.2, 0.3}, 0));
  EXPECT_TRUE(near(material.colors[kd], Vec3{0.5}, 0));
  EXPECT_TRUE(near(material.colors[ks], {0.25, 0.5, 1}, 0));
  EXPECT_TRUE(near(material.colors[ke], {2, 0, 0}, 0));
  EXPECT_EQ(material.shininess, 96.5);
}

TEST_F(Mtl, ExportersHabitsAreLeftOutAndNoted) {
  write_quarters("map.ppm");
  EXPECT_TRUE(near(material_of("Ka 1 1 1\nKd 0.5").colors[ka], Vec3{0.5}, 0));
  EXPECT_TRUE(near(material_of("Ka 0 0 0\nKd 0.5").colors[ka], Vec3{0.5}, 0));
  EXPECT_TRUE(near(material_of("Kd 0 0 0\nmap_Kd map.ppm").colors[kd], Vec3{1}, 0));
  EXPECT_TRUE(near(material_of("Kd 0 0 0").colors[kd], Vec3{0}, 0));
  const std::string notes =
      text_of(with_library("newmtl Material #25\nKa 1 1 1\nKd 0 0 0\nmap_Kd map.ppm").findings.notes);
  EXPECT_TRUE(contains(notes, "Ka 1 1 1"));
  EXPECT_TRUE(contains(notes, "Kd 0 0 0"));
  EXPECT_EQ(material_of("Tr 1").opacity, 1);
  EXPECT_TRUE(near(material_of("Ks 0.8\nNs 0").colors[ks], Vec3{0}, 0));
  EXPECT_TRUE(near(material_of("Ks 0.8\nNs 0", {R"(materials["Material #25"].shininess=9)"}).colors[ks], Vec3{0.8}, 0));
}

TEST_F(Mtl, ValuesThatCannotBeMeantAreMendedWithOneNote) {
  for (const std::string lines :
       {"Ks 0.8\nNs -2.5", "Ks 0.8\nNs nan", "Ks 0.8\nNs 30\nillum 1", "illum 0\nKs 1", "Pr 1.5"}) {
    const LoadedScene loaded = with_library("newmtl Material #25\n" + lines, {"shading=null"});
    const Material& material = loaded.scene.materials.at(0);
    EXPECT_TRUE(near(material.colors[ks], Vec3{0}, 0)) << lines;
    EXPECT_GE(material.shininess, 0);
    EXPECT_LE(material.pbr.roughness, 1);
    EXPECT_EQ(loaded.findings.notes.size(), 1) << lines;
  }
}

TEST_F(Mtl, OnlyADiffuseMapThatLooksLikeACutOutHasHoles) {
  const auto left_and_right = [&](double left, double right) {
    write_png(folder / "leaf.png", {{1, 1, 1, left}, {1, 1, 1, right}});
    const Image image = draw(with_library("newmtl Material #25\nmap_Kd -clamp on leaf.png").scene).image;
    return Vec3{color_at(image, 0, 0).x, color_at(image, 3, 0).x, 0};
  };
  EXPECT_TRUE(near(left_and_right(0, 1), {0, 1, 0}));
  EXPECT_TRUE(near(left_and_right(0, 0), {1, 1, 0}));
  EXPECT_TRUE(near(left_and_right(0.3, 0.6), {1, 1, 0}));
}

TEST_F(Mtl, FacesWithoutUsemtlTakeALibrarysOnlyMaterial) {
  const std::string plain = replaced(square, "usemtl Material #25", "");
  folder.write("my lib.mtl", "newmtl red\nKd 1 0 0\n");
  EXPECT_TRUE(near(middle_color(picture_of("a.obj", plain)), {1, 0, 0}));
  folder.write("my lib.mtl", "newmtl red\nKd 1 0 0\nnewmtl green\n");
  EXPECT_TRUE(contains(warnings_of("a.obj", plain), "no face has a usemtl"));
}

TEST_F(Mtl, ABumpMapHoldsNormalsOrHeights) {
  const auto brightness = [&](const std::string& map) {
    const LoadedScene loaded =
        with_library("newmtl Material #25\nKd 1\nmap_Bump " + map, {"lights.0.to_light=[0.6, 0, 0.8]"});
    return middle_color(draw(loaded.scene).image).x;
  };
  write_png(folder / "lean.png", {{0.68, 0.74, 0.9, 1}});  // (0.36, 0.48, 0.8)
  EXPECT_NEAR(brightness("lean.png"), 0.6 * 0.36 + 0.8 * 0.8, 1e-4);
  std::vector<Vec4> ramp(16);
  for (unsigned x = 0; x < 16; ++x) ramp[x] = {Vec3{1 - x / 16.0}, 1};
  write_png(folder / "ramp.png", ramp);
  EXPECT_NEAR(brightness("-bm 75 ramp.png"), 1, 1e-4);  // it falls by 3 in 4, and so faces the light
}

TEST_F(Mtl, OfDoubledFacesTheOneThatFacesTheCameraShows) {
  folder.write("my lib.mtl", "newmtl red\nKd 1 0 0\nnewmtl green\nKd 0 1 0\n");
  const std::string corners = "mtllib my lib.mtl\nv -1 -1 0\nv 5 -1 0\nv 5 5 0\nv -1 5 0\n";
  const std::string front = "usemtl red\nf 1 2 3 4\n";
  const std::string back = "usemtl green\nf 4 3 2 1\n";
  for (const std::string& faces : {front + back, back + front}) {
    const Image above = picture_of("a.obj", corners + faces, {"lights.0.to_light=[0.6, 0, 0.8]"});
    EXPECT_EQ(count_pixels(above, [](const Vec3& color) { return near(color, {0.8, 0, 0}); }), 16);
    const Image below = picture_of("a.obj", corners + faces, {"camera.position.2=-9", "lights.0.to_light.2=-1"});
    EXPECT_EQ(count_pixels(below, [](const Vec3& color) { return near(color, {0, 1, 0}); }), 16);
  }
}

TEST_F(Mtl, AFileThatTurnsUpEarlierInTheSearchChangesTheModel) {
  write_quarters("textures/wood.ppm");
  folder.write("MY LIB.mtl", "newmtl Material #25\nmap_Kd wood.ppm\nbump none.ppm\n");
  const Path file = folder.write("a.obj", square);
  const auto changes_model = [&](const Path& name) {
    const Model model = read_model(file);
    folder.write(name, "");
    return std::ranges::any_of(model.missed,
                               [](const auto& missed) { return has_changed(missed.first, missed.second); });
  };
  EXPECT_FALSE(changes_model("picture.png"));
  EXPECT_TRUE(changes_model("WOOD.ppm"));
  EXPECT_TRUE(changes_model("wood.ppm"));
  EXPECT_FALSE(changes_model("textures/Wood.ppm"));
  EXPECT_TRUE(changes_model("textures/none.ppm"));
  EXPECT_TRUE(changes_model("my lib.mtl"));
}

TEST_F(Mtl, ANameThatIsNotUtf8IsBytes) {
  EXPECT_TRUE(contains(error_of([&] { static_cast<void>(material_of("map_Kd caf\xE9.ppm")); }), "not in UTF-8"));
  write_quarters("caf\xE9.ppm");
  expect_quarters(draw(with_library("newmtl Material #25\nmap_Kd -clamp on caf\xE9.ppm").scene).image);
}

TEST_F(Mtl, MapsAreFoundAsTheirNamesTravel) {
  write_quarters("maps/wood grain.ppm");
  write_quarters("beside.ppm");
  for (const std::string name :
       {"maps/wood grain.ppm", "maps\\wood grain.ppm", "MAPS/Wood Grain.PPM", "\"maps/wood grain.ppm\"",
        "-bm 0.5 -s 1 1 1 -o 0 0 maps/wood grain.ppm ", R"(C:\Users\me\maps\wood grain.ppm)",
        "/home/me/project/beside.ppm", "\\maps\\wood grain.ppm"}) {
    SCOPED_TRACE(name);
    expect_quarters(draw(with_library("newmtl Material #25\nmap_Kd -clamp on " + name).scene).image);
  }
  const Sampler sampler = material_of("map_Kd -s 2 3 1 -o 0.5 beside.ppm").maps[kd].sampler;
  EXPECT_EQ(sampler.scale, (Vec2{2, 3}));
  EXPECT_EQ(sampler.offset, (Vec2{0.5, 0}));
  EXPECT_EQ(sampler.wrap_u, Wrap::repeat);
  EXPECT_TRUE(contains(error_of([&] { static_cast<void>(material_of("map_Kd old/none.png")); }),
                       "my lib.mtl:2:8: error: cannot find the texture"));
}

TEST_F(Mtl, DissolveWinsOverTr) {
  EXPECT_EQ(material_of("d 1\nTr 1").opacity, 1);
  EXPECT_EQ(material_of("Tr 0\nd 0.5").opacity, 0.5);
  EXPECT_EQ(material_of("Tr 0.25").opacity, 0.75);
  EXPECT_TRUE(contains(text_of(with_library("newmtl Material #25\nd 0").findings.warnings), "invisible"));
}

TEST_F(Mtl, IllumTurnsOnMirrorsAndRefraction) {
  const auto effects = [&](const std::string& lines) {
    const Material material = material_of("Ks 0.5\nNi 1.5\n" + lines);
    return std::pair{material.mirror.x, material.ior};
  };
  EXPECT_EQ(effects("illum 2\nd 0.5"), std::pair(0.0, 1.0));
  EXPECT_EQ(effects("illum 3"), std::pair(0.5, 1.0));
  EXPECT_EQ(effects("illum 4"), std::pair(0.0, 1.0));
  EXPECT_EQ(effects("illum 4\nd 0.5"), std::pair(0.5, 1.0));
  EXPECT_EQ(effects("illum 7\nd 0.5"), std::pair(0.5, 1.5));
  EXPECT_EQ(effects("illum 9\nd 0.5"), std::pair(0.0, 1.0));
}

TEST_F(Mtl, SeveralLibrariesGiveEachFaceItsMaterial) {
  folder.write("a.mtl", "newmtl red\nKd 1 0 0\n");
  folder.write("b c.mtl", "\xEF\xBB\xBFnewmtl green\nKd 0 1 0\n");
  folder.write("sub/d.mtl", "newmtl blue\nKd 0 0 1\n");
  const Image image =
      picture_of("a.obj",
                 "mtllib a.mtl b c.mtl\nv 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nv 2 2 0\nf 1 2 5\n"
                 "usemtl red\nf 2 3 5\nusemtl green\nf 3 4 5\nusemtl blue\nf 4 1 5\nmtllib sub\\d.mtl\n");
  EXPECT_TRUE(near(color_at(image, 1, 3), Vec3{0.8}));
  EXPECT_TRUE(near(color_at(image, 3, 1), {1, 0, 0}));
  EXPECT_TRUE(near(color_at(image, 1, 0), {0, 1, 0}));
  EXPECT_TRUE(near(color_at(image, 0, 1), {0, 0, 1}));
}

TEST_F(Mtl, ASceneChangesOneValueAndAnObjectAnother) {
  const std::string lines = "Kd 0.1 0.2 0.3\nKs 0.5\nNs 10";
  const Material material = material_of(
      lines, {R"(materials["Material #25"]={"shininess": 20, "specular": 0.6})",
              R"(objects.0.materials["Material #25"].shininess=30)", R"(materials["Material #25"].diffuse.0=0.9)"});
  EXPECT_TRUE(near(material.colors[kd], {0.9, 0.2, 0.3}, 0));
  EXPECT_TRUE(near(material.colors[ka], {0.9, 0.2, 0.3}, 0));
  EXPECT_TRUE(near(material.colors[ks], Vec3{0.6}, 0));
  EXPECT_EQ(material.shininess, 30);
  for (const std::string set : {"materials.Material#25.shininess=1", "objects.0.materials.Material#25.shininess=1"}) {
    EXPECT_TRUE(
        contains(error_of([&] { static_cast<void>(material_of(lines, {set})); }), "did you mean Material #25?"));
  }
}

TEST_F(Mtl, BadValuesAreRefusedWithThePlace) {
  for (const auto& fault : std::vector<std::array<std::string, 2>>{{"Kd 0,5", "my lib.mtl:2:4: error: a decimal comma"},
                                                                   {"Kd 1 1", "a number is missing"},
                                                                   {"Kd -1", "cannot be negative"},
                                                                   {"Kd spectral a.rfl", "only RGB"}}) {
    EXPECT_TRUE(contains(error_of([&] { static_cast<void>(material_of(fault[0])); }), fault[1]));
  }
}

}  // namespace
}  // namespace lambent
