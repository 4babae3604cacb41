#include <future>

#include "support/models.h"

namespace lambent {
namespace {

using Collada = ModelTest;

/// The L of the other tests, as one polygon that stands upright in a file whose up is z.
const std::string collada_ell =
    R"(<?xml version="1.0"?><COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><up_axis>Z_UP</up_axis></asset>
<library_cameras><camera id="c"><optics><technique_common><perspective><xfov>90</xfov><aspect_ratio>1</aspect_ratio>
  <znear>0.1</znear><zfar>99</zfar></perspective></technique_common></optics></camera></library_cameras>
<library_lights><light id="l"><technique_common><directional><color>1 0.5 0</color></directional></technique_common></light></library_lights>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><phong><diffuse><color>  0.1 0.2 0.3 1 </color></diffuse>
  <specular><color>0.7 0.7 0.7 1</color></specular><shininess><float>12.5</float></shininess></phong></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m" name="paint"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh><source id="p"><float_array id="a" count="18">4 0 2 2 0 2 2 0 4 0 0 4 0 0 0 4 0 0</float_array>
  <technique_common><accessor source="#a" count="6" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
  <param name="Z" type="float"/></accessor></technique_common></source><vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
  <polylist count="1" material="s"><input semantic="VERTEX" source="#v" offset="0"/><vcount>6</vcount><p>0 1 2 3 4 5</p></polylist>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w"><node id="n"><instance_geometry url="#g"><bind_material><technique_common>
  <instance_material symbol="s" target="#m"/></technique_common></bind_material></instance_geometry></node>
  <node id="eye"><translate>2 -2 2</translate><rotate>1 0 0 90</rotate><instance_camera url="#c"/><instance_light url="#l"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#w"/></scene></COLLADA>)";

TEST_F(Collada, AnImageThatNamesNoFileIsPassedOver) {
  for (const std::string source :
       {"<init_from></init_from>", "<init_from/>", "<init_from>\n </init_from>", "<init_from><ref/></init_from>",
        "<init_from><!-- none --></init_from>", "", "<init_from>file://</init_from>"}) {
    const std::string images = R"(<library_images><image id="i">)" + source + "</image></library_images>";
    EXPECT_EQ(outline_of("a.dae", replaced(collada_ell, "<library_effects>", images + "<library_effects>")),
              "##.. ##.. #### ####")
        << source;
  }
}

TEST_F(Collada, PhongValuesCarryOverAndNoneIsMadeUp) {
  EXPECT_EQ(outline_of("a.dae", collada_ell), "##.. ##.. #### ####");
  const Material material = scene_of("a.dae", collada_ell).scene.materials.at(0);
  EXPECT_EQ(material.name, "paint");
  EXPECT_TRUE(near(material.colors[kd], {0.1, 0.2, 0.3}));
  EXPECT_TRUE(near(material.colors[ka], {0.1, 0.2, 0.3}));
  EXPECT_TRUE(near(material.colors[ks], Vec3{0.7}));
  EXPECT_EQ(material.shininess, 12.5);
  EXPECT_TRUE(
      near(scene_of("a.dae", replaced(collada_ell, "phong", "lambert")).scene.materials.at(0).colors[ks], Vec3{0}));
}

TEST_F(Collada, CamerasAndLightsAreUsedOnRequest) {
  const Image image =
      picture_of("a.dae", collada_ell,
                 {R"(camera={"type": "model"})", R"(lights=[{"type": "model"}])", "materials.paint.specular=0"});
  EXPECT_EQ(count_pixels(image, [](const Vec3& color) { return near(color, {0.1, 0.1, 0}); }), 12);
  EXPECT_TRUE(near(color_at(image, 2, 1), Vec3{0}));
}

TEST_F(Collada, ACameraMayGiveOnlyItsHeight) {
  const std::string tall = replaced(collada_ell, "<xfov>90</xfov><aspect_ratio>1</aspect_ratio>", "<yfov>90</yfov>");
  const Image image = picture_of("a.dae", tall, {R"(camera={"type": "model"})", "image.width=8"});
  EXPECT_EQ(count_pixels(image, [](const Vec3& color) { return color != Vec3{0}; }), 12);
}

TEST_F(Collada, ASpotsAngleSpansItsWholeCone) {
  // Of the L's pixels, three are 19.5 degrees off the axis, and the next ones 38.3.
  const std::string spot = replaced(replaced(collada_ell, "</directional>", "<falloff_angle>60</falloff_angle></spot>"),
                                    "<directional>", "<spot>");
  const Image image = picture_of("a.dae", spot, {R"(lights=[{"type": "model"}])"});
  EXPECT_EQ(count_pixels(image, [](const Vec3& color) { return color != Vec3{0}; }), 3);
}

TEST_F(Collada, BadFilesAreRefused) {
  EXPECT_TRUE(contains(refusal_of("a.dae", collada_ell.substr(0, 1200)), "cut off"));
  EXPECT_TRUE(contains(refusal_of("a.dae", replaced(collada_ell, "</optics>", "")), "a.dae:4:"));
  EXPECT_TRUE(contains(refusal_of("a.dae", replaced(collada_ell, "<znear>0.1", "<znear>near")), "a.dae:4:3:"));
  EXPECT_TRUE(
      contains(refusal_of("a.dae", replaced(collada_ell, "#g", "#h")), "the geometry #h, which the file lacks"));
  EXPECT_TRUE(contains(refusal_of("a.dae", replaced(collada_ell, "3 4 5<", "3 4 6<")), "damaged"));
  EXPECT_TRUE(contains(refusal_of("a.dae", replaced(collada_ell, R"(count="18")", R"(count="999999999")")), "error"));
  EXPECT_TRUE(contains(refusal_of("a.dae", std::string{"\xFF\xFE<\0", 4}), "UTF-16"));
}

TEST_F(Collada, ACrashOfAssimpIsAnErrorThatNamesTheFileInAnyThread) {
  const std::string endless =
      replaced(collada_ell, "</instance_geometry>", R"(</instance_geometry><instance_node url="#n"/>)");
  auto refusal = std::async(std::launch::async, [&] { return refusal_of("endless.dae", endless); });
  EXPECT_EQ(outline_of("a.dae", collada_ell), "##.. ##.. #### ####");
  const std::string message = refusal.get();
  EXPECT_TRUE(contains(message, "endless.dae"));
  EXPECT_TRUE(contains(message, "Assimp crashed"));
}

TEST_F(Collada, APositionThatIsNoNumberCostsOnlyItsFaces) {
  const std::string two = replaced(replaced(collada_ell, R"(<polylist count="1")", R"(<polylist count="2")"),
                                   "<vcount>6</vcount><p>0 1 2 3 4 5", "<vcount>4 4</vcount><p>0 1 4 5 1 2 3 4");
  const std::string damaged = replaced(two, ">4 0 2 ", ">nan 0 2 ");
  EXPECT_TRUE(outline_of("a.dae", damaged).starts_with("##.. ##.. "));
  EXPECT_TRUE(contains(warnings_of("a.dae", damaged), "damaged"));
}

TEST_F(Collada, AShininessUpToTwoWashesNothingOut) {
  const auto color_with = [&](const std::string& shininess) {
    return color_at(picture_of("a.dae", replaced(collada_ell, "12.5", shininess)), 0, 0);
  };
  EXPECT_TRUE(near(color_with("0.25"), {0.1, 0.2, 0.3}));
  EXPECT_TRUE(near(color_with("2"), {0.1, 0.2, 0.3}));
  EXPECT_TRUE(near(color_with("3"), {0.8, 0.9, 1}));
}

TEST_F(Collada, AGreyEmissionBrightensATextureAndKeepsItsColour) {
  folder.write("red.ppm", ppm(1, 1, {{255, 0, 0}}));
  const auto color_with = [&](const std::string& emission) {
    std::string text = replaced(collada_ell, "<library_effects>", R"(<library_images><image id="i">
      <init_from>red.ppm</init_from></image></library_images><library_effects>)");
    text = replaced(text, "<color>  0.1 0.2 0.3 1 </color>", R"(<texture texture="i" texcoord="uv"/>)");
    text = replaced(text, "<phong>", "<phong><emission><color>" + emission + " 1</color></emission>");
    return color_at(picture_of("a.dae", text, {"materials.paint.specular=0", "materials.paint.diffuse=0.5"}), 0, 0);
  };
  EXPECT_TRUE(near(color_with("0.25 0.25 0.25"), {0.75, 0, 0}));
  EXPECT_TRUE(near(color_with("0 0.25 0"), {0.5, 0.25, 0}));
}

TEST_F(Collada, AHiddenNodeHidesWhatIsUnderIt) {
  const auto with_copy = [&](const std::string& visibility) {
    return replaced(collada_ell, R"(<node id="eye">)",
                    R"(<node><node><translate>2 0 0</translate><instance_geometry url="#g"/></node><extra>
                       <technique profile="FCOLLADA"><visibility>)" +
                        visibility + R"(</visibility></technique></extra></node><node id="eye">)");
  };
  EXPECT_EQ(outline_of("a.dae", with_copy("1")), "#### #### #### ####");
  EXPECT_EQ(outline_of("a.dae", with_copy("0")), "##.. ##.. #### ####");
}

TEST_F(Collada, InstancesHaveTheirOwnMaterialsWhereASymbolIsAMaterialsId) {
  std::string text =
      replaced(replaced(collada_ell, R"(material="s")", R"(material="m")"), R"(symbol="s")", R"(symbol="m")");
  text = replaced(text, "</library_effects>", R"(<effect id="e2"><profile_COMMON><technique sid="t"><lambert><diffuse>
    <color>1 0 0 1</color></diffuse></lambert></technique></profile_COMMON></effect></library_effects>)");
  text = replaced(text, "</library_materials>",
                  R"(<material id="red"><instance_effect url="#e2"/></material></library_materials>)");
  text = replaced(text, R"(<node id="eye">)",
                  R"(<node><translate>2 1 0</translate><instance_geometry url="#g"><bind_material>
    <technique_common><instance_material symbol="m" target="#red"/></technique_common></bind_material></instance_geometry>
    </node><node id="eye">)");
  const Image image = picture_of("a.dae", text, {"materials.paint.specular=0"});
  EXPECT_TRUE(near(color_at(image, 0, 0), {0.1, 0.2, 0.3}));
  EXPECT_TRUE(near(color_at(image, 3, 0), {1, 0, 0}));
}

TEST_F(Collada, ASkinIsPosedByItsJoints) {
  // The shape is bound 1 to the left, to a joint that stood at 1 and now stands at 3.
  std::string text =
      replaced(collada_ell, "<library_visual_scenes>", R"(<library_controllers><controller id="k"><skin source="#g">
    <bind_shape_matrix>1 0 0 -1 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>
    <source id="j"><Name_array id="ja" count="1">bone</Name_array><technique_common><accessor source="#ja" count="1">
      <param name="JOINT" type="name"/></accessor></technique_common></source>
    <source id="b"><float_array id="ba" count="16">1 0 0 -1 0 1 0 0 0 0 1 0 0 0 0 1</float_array><technique_common>
      <accessor source="#ba" count="1" stride="16"><param name="TRANSFORM" type="float4x4"/></accessor></technique_common></source>
    <source id="x"><float_array id="xa" count="1">1</float_array><technique_common><accessor source="#xa" count="1">
      <param name="WEIGHT" type="float"/></accessor></technique_common></source>
    <joints><input semantic="JOINT" source="#j"/><input semantic="INV_BIND_MATRIX" source="#b"/></joints>
    <vertex_weights count="6"><input semantic="JOINT" source="#j" offset="0"/><input semantic="WEIGHT" source="#x" offset="1"/>
      <vcount>1 1 1 1 1 1</vcount><v>0 0 0 0 0 0 0 0 0 0 0 0</v></vertex_weights></skin></controller></library_controllers>
    <library_visual_scenes>)");
  text = replaced(text, R"(<instance_geometry url="#g">)", R"(<instance_controller url="#k">)");
  text = replaced(
      text, "</instance_geometry></node>",
      R"(</instance_controller></node><node id="top" sid="bone" type="JOINT"><translate>3 0 0</translate></node>)");
  EXPECT_EQ(outline_of("a.dae", text), ".##. .##. .### .###");
}

using ThreeDs = ModelTest;

TEST_F(ThreeDs, AMeshStandsUprightInTheColourOfItsMaterial) {
  const auto chunk = [](std::uint16_t id, const std::string& content) {
    return bytes_of({id}) + bytes_of({static_cast<int>(content.size() + 6)}) + content;
  };
  const std::string name{'a', '\0'};
  const std::string material =
      chunk(0xAFFF, chunk(0xA000, name) + chunk(0xA020, chunk(0x0010, bytes_of({0.5F, 0.25F, 0.F}))));
  const std::string mesh =
      chunk(0x4110, bytes_of<std::uint16_t>({3}) + bytes_of<float>({0, 0, 0, 3.5, 0, 0, 0, 0, 3.5})) +
      chunk(0x4120, bytes_of<std::uint16_t>({1, 0, 1, 2, 0}) + chunk(0x4130, name + bytes_of<std::uint16_t>({1, 0})));
  const std::string bytes = chunk(0x4D4D, chunk(0x3D3D, material + chunk(0x4000, name + chunk(0x4100, mesh))));
  EXPECT_EQ(outline_of("a.3ds", bytes), ".... #... ##.. ###.");
  EXPECT_TRUE(near(color_at(picture_of("a.3ds", bytes), 0, 3), {0.5, 0.25, 0}));
}

}  // namespace
}  // namespace lambent
