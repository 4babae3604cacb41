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

}  // namespace
}  // namespace lambent
