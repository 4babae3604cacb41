// Every expected value here is worked out on paper.

#include <fmt/core.h>

#include "support/support.h"

namespace lambent {
namespace {

/// One pixel that looks down the normal of a white quad at the origin.
const std::string one_point = R"({
  "image": {"width": 1, "height": 1},
  "camera": {"position": [0, 0, 5]},
  "lights": [{"type": "directional", "to_light": [0, 0.8, 0.6]}],
  "materials": {"m": {"diffuse": 1}},
  "objects": [{"shape": "quad", "size": 4, "material": "m"}]})";

Vec3 color_with(const Strings& sets, const PixelFormat& format = float_format) {
  return middle_color(picture(one_point, sets, format));
}

const std::string light_at_60_degrees = R"x(lights.0.to_light=[0, "= sqrt(3)", 1])x";
const std::string shiny = R"(materials.m={"diffuse": 0, "specular": 1, "shininess": 8})";

TEST(Equation, DiffuseIsTheCosine) {
  EXPECT_TRUE(near(color_with({}), Vec3{0.6}, 1e-7));
  EXPECT_TRUE(near(color_with({}, bytes_format), Vec3{153}, 0));
  EXPECT_TRUE(near(color_with({"image.encoding=srgb"}, bytes_format), Vec3{203}, 0));
  EXPECT_TRUE(near(color_with({}, {ChannelType::uint16}), Vec3{39321}, 0));
}

TEST(Equation, BlinnAndPhongHighlights) {
  EXPECT_TRUE(near(color_with({light_at_60_degrees, shiny}), Vec3{0.31640625}, 1e-6));  // cos(30)^8
  EXPECT_TRUE(near(color_with({light_at_60_degrees, shiny, "shading.specular_model=phong"}), Vec3{0.00390625}, 1e-7));
  EXPECT_TRUE(
      near(color_with({light_at_60_degrees, shiny, "materials.m.specular_model=Phong"}), Vec3{0.00390625}, 1e-7));
}

TEST(Equation, AHugeShininessKeepsItsDigits) {
  // H is 0.001 radians off N, and cos(0.001)^1000000 = exp(-0.5).
  EXPECT_TRUE(near(color_with({shiny, "materials.m.shininess=1e6", R"x(lights.0.to_light=[0, "= tan(0.002)", 1])x"}),
                   Vec3{0.6065306}));
}

TEST(Equation, ZeroToTheZeroIsOneWhereTheLightFaces) {
  const Strings flat{shiny, "materials.m.shininess=0", "shading.specular_model=phong", "camera.position=[0, 5, 1]"};
  EXPECT_TRUE(near(color_with(flat), Vec3{1}, 0));  // R.V < 0
  EXPECT_TRUE(near(color_with({flat[0], flat[1], "lights.0.to_light=[0, 1, -1]"}), Vec3{0}, 0));
}

TEST(Equation, WithoutFacingALightBehindMakesAHighlight) {
  // L is 120 degrees from N and V, so H is at 60.
  EXPECT_TRUE(near(color_with({shiny, R"x(lights.0.to_light=[0, "= sqrt(3)", -1])x", "shading.facing=false",
                               "shading.shadows=false"}),
                   Vec3{0.00390625}, 1e-7));
}

TEST(Equation, TheFourTermsAddUp) {
  // 0.1 + 0.5 * 0.2 + 2 * (0.5 * 0.3 + 0.4 * color * 0.5 + 0.25 * 0.8 * 0.31640625)
  EXPECT_TRUE(near(
      color_with({R"(materials.m={"emissive": 0.1, "ambient": 0.5, "diffuse": 0.4, "specular": 0.25, "shininess": 8})",
                  "ambient=0.2", light_at_60_degrees, "lights.0.color=[1, 0.5, 0]", "lights.0.specular=0.8",
                  "lights.0.ambient=0.3", "lights.0.intensity=2"}),
      {1.0265625, 0.8265625, 0.6265625}));
}

TEST(Equation, AttenuationAndRange) {
  const std::string lamp = R"(lights.0={"type": "point", "position": [0, 0, 2], "attenuation": [1, 0.5, 0.5]})";
  EXPECT_TRUE(near(color_with({lamp}), Vec3{0.25}));
  EXPECT_TRUE(near(color_with({lamp, "lights.0.range=2.01"}), Vec3{0.25}));
  EXPECT_TRUE(near(color_with({lamp, "lights.0.range=1.99", "lights.0.ambient=1"}), Vec3{0}, 0));
  EXPECT_TRUE(near(color_with({lamp, "lights.0.position.2=1e15", "lights.0.attenuation=[0, 0, 2e-30]"}), Vec3{0.5}));
}

TEST(Equation, SpotCone) {
  // The point is at cos a = 0.8 from the axis.
  const std::string spot =
      R"(lights.0={"type": "spot", "position": [0, 0, 2], "direction": [0.6, 0, -0.8], "outer_angle": 60})";
  EXPECT_TRUE(near(color_with({spot}), Vec3{1}));
  EXPECT_TRUE(near(color_with({spot, "lights.0.outer_angle=36"}), Vec3{0}, 0));
  EXPECT_TRUE(near(color_with({spot, "lights.0.exponent=2"}), Vec3{0.64}));
  EXPECT_TRUE(near(color_with({spot, "lights.0.inner_angle=0", "lights.0.falloff=2"}), Vec3{0.36}));  // (0.3 / 0.5)^2
}

TEST(Equation, NormalsGoThroughTheInverseTranspose) {
  const std::string slanted = R"(objects.0={"shape": "mesh", "material": "m", "transform": [{"scale": [2, 1, 1]}],
    "positions": [[-1, -1, 0], [1, -1, 0], [0, 1, 0]], "triangles": [[0, 1, 2]], "normals": [[1, 1, 0], [1, 1, 0], [1, 1, 0]]})";
  EXPECT_TRUE(near(color_with({slanted, "lights.0.to_light=[0, 1, 0]"}), Vec3{0.8944272}));
  EXPECT_TRUE(near(color_with({slanted, "objects.0.frequency=flat"}), Vec3{0.6}));
}

TEST(Equation, PerVertexShadingInterpolatesTheCorners) {
  // The middle lies on the diagonal. From both of its ends the light is at cos = 1 / 3.
  const std::string lamp = R"(lights.0={"type": "point", "position": [0, 0, 1]})";
  EXPECT_TRUE(near(color_with({lamp, "shading.frequency=vertex"}), Vec3{1.0 / 3}));
  // Above the lowest corner, the diagonal's ends get 1 and 1 / sqrt(33).
  EXPECT_TRUE(near(color_with({lamp, "shading.frequency=vertex", "lights.0.position=[-2, -2, 1]"}), Vec3{0.5870388}));
  EXPECT_TRUE(near(color_with({lamp, "shading.frequency=vertex", "lights.0.position=[-2, -2, 1]",
                               "lights.0.intensity=2", "shading.clamp=true"}),
                   Vec3{0.6740777}));
}

TEST(Equation, BackFaces) {
  const std::string behind = "camera.position=[0, 0, -5]";
  EXPECT_TRUE(near(color_with({behind}), Vec3{0}, 0));
  EXPECT_TRUE(near(color_with({behind, "lights.0.to_light.2=-0.6"}), Vec3{0.6}));
  EXPECT_TRUE(near(color_with({behind, "shading.back_faces=keep"}), Vec3{0.6}));
  EXPECT_TRUE(near(color_with({behind, "shading.back_faces=cull", "image.background=0.25"}), Vec3{0.25}));
}

TEST(Equation, AMirroredMeshKeepsItsOutsideWhateverItsSize) {
  for (const int segments : {8, 600}) {  // moved into render space, and an instance
    EXPECT_TRUE(
        near(color_with({fmt::format(R"(objects.0={{"shape": "sphere", "segments": {}, "material": "m"}})", segments),
                         R"(objects.0.transform=[{"scale": [-1, 1, 1]}])", "shading.back_faces=cull",
                         "shading.smooth_terminator=true", "camera.position=[1e-4, 2e-4, 5]"}),
             Vec3{0.6}, 1e-3));
  }
}

TEST(Equation, ClampFollowsTheOutputAndComesBeforeAveraging) {
  const Strings half{"lights=[]", R"(materials.m={"emissive": 4})", "image.samples=4", R"(objects.0.size=100)",
                     R"(objects.0.transform=[{"translate": [50, 0, 0]}])"};
  EXPECT_TRUE(near(color_with(half), Vec3{2}, 0));
  EXPECT_TRUE(near(color_with(half, bytes_format), Vec3{128}, 0));
  Strings unclamped = half;
  unclamped.emplace_back("shading.clamp=false");
  EXPECT_TRUE(near(color_with(unclamped, bytes_format), Vec3{255}, 0));
}

TEST(Equation, TiesOnPaperRoundUpInEveryPixel) {
  const Image image = picture(one_point,
                              {"lights=[]", R"(materials.m={"emissive": [0.1, 0.5, 0.7]})", "image.width=40",
                               "image.height=40", "image.samples=7", "objects.0.size=9", "shading.frequency=vertex"},
                              bytes_format);
  EXPECT_EQ(count_pixels(image, [](const Vec3& color) { return color == Vec3{26, 128, 179}; }), 1600);
}

TEST(Equation, EachMapMultipliesItsParameter) {
  const Scratch folder;
  const std::string map = folder.write("map.ppm", ppm(1, 1, {{51, 102, 255}}));
  const Vec3 texel{0.2, 0.4, 1};
  EXPECT_TRUE(near(color_with({"materials.m={}", "materials.m.diffuse_map=" + map, "ambient=0.1"}), texel * 0.7));
  EXPECT_TRUE(near(color_with({"materials.m.ambient_map=" + map, "ambient=0.1"}), texel * 0.1 + 0.6));
  EXPECT_TRUE(near(color_with({"materials.m.diffuse=0", "materials.m.emissive_map=" + map}), texel));
  EXPECT_TRUE(near(color_with({light_at_60_degrees, shiny, "materials.m.specular_map=" + map}), texel * 0.31640625));
  EXPECT_TRUE(near(color_with({light_at_60_degrees, shiny, "materials.m.shininess=40",
                               "materials.m.shininess_map=" + map, "image.encoding=srgb"}),
                   Vec3{0.31640625}));
}

}  // namespace
}  // namespace lambent
