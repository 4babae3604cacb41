// The expected values are the formulas of docs/pbr.md, written again in double precision.

#include <fmt/core.h>

#include <random>

#include "render/aovs.h"
#include "support/models.h"
#include "support/program.h"

namespace lambent {
namespace {

struct Surface {
  std::string model;
  double base, metallic, roughness;  ///< Phong has the first as diffuse, the second as specular, and a shininess
};

/// What a light of colour 1 from `l` gives, where the normal is +z.
double reflected_light(const Surface& surface, const Vec3& l, const Vec3& v) {
  const auto& [model, base, metallic, roughness] = surface;
  const Vec3 h = glm::normalize(l + v);
  if (model == "blinn") return base * l.z + metallic * std::pow(h.z, roughness);
  if (model == "phong")
    return base * l.z + metallic * std::pow(std::max(glm::dot(Vec3{-l.x, -l.y, l.z}, v), 0.0), roughness);
  if (model == "blinn_schlick") {
    const double f = std::exp2((-5.55473 * glm::dot(v, h) - 6.98316) * glm::dot(v, h));
    return l.z * (base + std::lerp(metallic, 1, f) * (roughness + 2) / 8 * std::pow(h.z, roughness));
  }
  const double a2 = std::pow(roughness, 4);
  const double w = std::pow(1 - glm::dot(v, h), 5);
  const double fresnel = std::lerp(std::lerp(0.04, base, metallic), 1, w);
  const double d = a2 / std::pow(h.z * h.z * (a2 - 1) + 1, 2);
  if (model == "ggx_schlick") {
    const double k = std::pow(roughness + 1, 2) / 8;
    const double g = l.z / (l.z * (1 - k) + k) * v.z / (v.z * (1 - k) + k);
    return l.z * ((1 - fresnel) * (1 - metallic) * base + fresnel * d * g / (4 * l.z * v.z + 0.0001));
  }
  const double visible =
      0.5 / (l.z * std::sqrt(a2 + (1 - a2) * v.z * v.z) + v.z * std::sqrt(a2 + (1 - a2) * l.z * l.z));
  return l.z * (0.96 * (1 - w) * (1 - metallic) * base + fresnel * d * visible);
}

std::string material_of(const Surface& surface) {
  const bool is_microfacet = surface.model.starts_with("ggx");
  return fmt::format(R"({{"specular_model": "{}", "diffuse": {}, "{}": {}, "{}": {}}})", surface.model, surface.base,
                     is_microfacet ? "metallic" : "specular", surface.metallic,
                     is_microfacet ? "roughness" : "shininess", surface.roughness);
}

Vec3 leaning(double cosine, double turn = 0) {
  return {std::sqrt(1 - cosine * cosine) * Vec2{std::cos(turn), std::sin(turn)}, cosine};
}

/// One pixel of a floor that faces +z, seen from the direction `v`.
std::string floor_scene(const std::string& material, const Vec3& v, const std::string& light) {
  return fmt::format(R"({{"image": {{"width": 1, "height": 1}}, "lights": [{}],
    "camera": {{"type": "orthographic", "height": 0.1, "position": {}}},
    "objects": [{{"shape": "quad", "size": 100, "material": {}}}]}})",
                     light, vector_text(v * 5.0, 17), material);
}

std::string sun_from(const Vec3& l) {
  return fmt::format(R"({{"type": "directional", "to_light": {}}})", vector_text(l, 17));
}

const std::string white_sky = R"({"type": "environment", "map": {"pixels": [[1]]}, "samples": 4096})";

TEST(Ggx, ALightGivesWhatTheFormulasDo) {
  std::mt19937 random{24};
  const auto between = [&](double low, double high) { return std::uniform_real_distribution{low, high}(random); };
  for (int i = 0; i < 200; ++i) {
    const Surface surface{i % 2 == 0 ? "ggx" : "ggx_schlick", between(0, 1), between(0, 1), between(0.1, 1)};
    const Vec3 v = leaning(between(0.05, 1));
    const Vec3 l = leaning(between(0.05, 1), between(0, 2 * pi));
    const double expected = reflected_light(surface, l, v);
    EXPECT_NEAR(middle_color(picture(floor_scene(material_of(surface), v, sun_from(l)))).x, expected,
                1e-4 * (1 + expected))
        << material_of(surface);
  }
}

TEST(Ggx, TheSmoothestHighlightKeepsItsPeak) {
  const Image image = picture(floor_scene(material_of({"ggx", 1, 1, 0}), {0, 0, 1}, sun_from({0, 0, 1})));
  EXPECT_NEAR(middle_color(image).x * 4 * std::pow(0.045, 4), 1, 1e-3);
}

TEST(Ggx, AWhiteFurnaceGivesEachBrdfsIntegral) {
  for (const Surface& surface : std::vector<Surface>{{"blinn", 1, 0, 1},
                                                     {"blinn", 0.3, 0.7, 40},
                                                     {"phong", 0.3, 0.7, 15},
                                                     {"blinn_schlick", 0.3, 0.5, 30},
                                                     {"ggx", 1, 0, 0.4},
                                                     {"ggx", 1, 1, 0.3},
                                                     {"ggx", 1, 1, 1},
                                                     {"ggx_schlick", 1, 0, 0.6},
                                                     {"ggx_schlick", 0.8, 1, 0.35}}) {
    for (const double cosine : {1.0, 0.6, 0.25}) {
      constexpr int steps = 600;
      double integral = 0;
      for (int ring = 0; ring < steps; ++ring) {
        const double angle = (ring + 0.5) * pi / 2 / steps;
        for (int spoke = 0; spoke < steps; ++spoke) {
          integral += reflected_light(surface, leaning(std::cos(angle), (spoke + 0.5) * pi / steps), leaning(cosine)) *
                      std::sin(angle) * pi / (steps * steps);
        }
      }
      EXPECT_NEAR(middle_color(picture(floor_scene(material_of(surface), leaning(cosine), white_sky))).x, integral,
                  0.003)
          << material_of(surface) << " at " << cosine;
    }
  }
}

TEST(Ggx, AClearCoatAndASheenMakeNoLight) {
  for (const std::string layer : {R"("clearcoat": 1, "clearcoat_roughness": 0.2)", R"("sheen": 1)"}) {
    const std::string material =
        R"({"specular_model": "ggx", "diffuse": 1, "metallic": 1, "roughness": 0.1, )" + layer + "}";
    for (const double cosine : {1.0, 0.6, 0.3})
      EXPECT_NEAR(middle_color(picture(floor_scene(material, leaning(cosine), white_sky))).x, 0.99, 0.03)
          << layer << cosine;
  }
}

TEST(Ggx, AClearCoatTakesItsFresnelFactorFromWhatLiesBelow) {
  const Vec3 l = leaning(0.8);
  const std::string material = material_of({"ggx", 0.5, 0, 0.7});
  const Image image = picture(floor_scene(material, {0, 0, 1}, sun_from(l)),
                              {"objects.0.material.clearcoat=1", "objects.0.material.clearcoat_roughness=0.5"});
  EXPECT_NEAR(middle_color(image).x,
              0.96 * reflected_light({"ggx", 0.5, 0, 0.7}, l, {0, 0, 1}) +
                  0.04 * reflected_light({"ggx", 1, 1, 0.5}, l, {0, 0, 1}),
              1e-5);
}

/// A slab one unit thick, head-on before a white background.
Vec3 through_slab(const Strings& sets) {
  return middle_color(picture(R"({"image": {"width": 1, "height": 1},
    "camera": {"type": "orthographic", "height": 0.1, "position": [0.1, 0.2, 5], "look_at": [0.1, 0.2, 0]},
    "materials": {"glass": {"specular_model": "ggx", "diffuse": 1, "roughness": 0, "transmission": 1, "thickness": 1}},
    "objects": [{"shape": "box", "size": [9, 9, 1], "material": "glass"},
                {"shape": "quad", "size": 9, "material": {"diffuse": 0, "emissive": 1}, "transform": [{"translate": [0, 0, -2]}]}]})",
                              sets));
}

TEST(Ggx, GlassLosesWhatItReflectsAndDarkensByItsThickness) {
  EXPECT_TRUE(near(through_slab({}), Vec3{0.96}));
  EXPECT_TRUE(near(through_slab({"materials.glass.ior=3"}), Vec3{0.75}));
  EXPECT_TRUE(
      near(through_slab({"materials.glass.attenuation_color=[1,0.5,0.1]", "materials.glass.attenuation_distance=0.5"}),
           Vec3{1, 0.25, 0.01} * (0.96), 1e-4));
  EXPECT_TRUE(near(through_slab({"materials.glass.metallic=1"}), Vec3{0}));
  const Strings grey{"materials.glass.attenuation_color=0.25", "materials.glass.attenuation_distance=1"};
  EXPECT_TRUE(near(through_slab({grey[0], grey[1], "shading.back_faces=cull"}), Vec3{0.96 * 0.25}, 1e-4));
  // What lies in the middle of the slab is seen through half of it.
  EXPECT_TRUE(near(through_slab({grey[0], grey[1], "objects.1.transform=[]"}), Vec3{0.96 * 0.5}, 1e-4));
  // A lamp shines through it on a wall, which is seen through it again.
  EXPECT_NEAR(through_slab({grey[0], grey[1], R"(objects.1.material={"diffuse": 1})",
                            "materials.glass.specular_strength=0", "lights=[" + sun_from({0, 0, 1}) + "]"})
                  .x,
              0.25 * 0.25, 1e-4);
}

TEST(Ggx, ABallOfClearGlassIsNotSeenInAWhiteFurnace) {
  const Scene scene = load(R"({"image": {"width": 9, "height": 9, "background": 1},
    "camera": {"type": "orthographic", "height": 2, "position": [0, 0, 5]}, "objects": [{"shape": "sphere", "material":
    {"specular_model": "ggx", "diffuse": 1, "roughness": 0, "transmission": 1, "thickness": 1}}]})")
                          .scene;
  EXPECT_EQ(count_pixels(draw(scene).image, [](const Vec3& color) { return !near(color, Vec3{1}, 1e-4); }), 0);
}

TEST(Ggx, RaysThatGlassTrapsPastTheDepthShowTheBackground) {
  const Image image = picture(R"({"image": {"width": 32, "height": 32, "background": 1}, "camera": {"orbit": {}},
    "shading": {"max_depth": 2}, "objects": [{"shape": "box", "material":
    {"specular_model": "ggx", "diffuse": 1, "roughness": 0, "transmission": 1, "thickness": 1}}]})");
  EXPECT_EQ(count_pixels(image, [](const Vec3& color) { return !near(color, Vec3{1}, 1e-4); }), 0);
}

TEST(Ggx, MapsMultiplyTheValuesAndTheAovsShowThem) {
  const Vec3 l = leaning(0.7);
  const std::string mapped = R"({"specular_model": "ggx", "diffuse": 0.5, "metallic": 0.5, "roughness": 0.8,
                                 "metallic_roughness_map": {"pixels": [[[1, 0.5, 0.25]]]}})";
  const Scene scene = load(floor_scene(mapped, {0, 0, 1}, sun_from(l))).scene;
  EXPECT_NEAR(middle_color(draw(scene).image).x, reflected_light({"ggx", 0.5, 0.125, 0.4}, l, {0, 0, 1}), 1e-5);
  BvhCache cache;
  const std::vector<Aov> aovs =
      render_aovs(build_stage(scene, cache), Strings{"metallic", "roughness"}, whole_image(scene.image));
  EXPECT_NEAR(aovs.at(0).planes.at(0).values.at(0), 0.125, 1e-6);
  EXPECT_NEAR(aovs.at(1).planes.at(0).values.at(0), 0.4, 1e-6);
}

TEST(Ggx, ItsValuesInAPhongMaterialAreAWarning) {
  const LoadedScene loaded = load(floor_scene(R"({"metallic": 1})", {0, 0, 1}, white_sky));
  EXPECT_TRUE(contains(text_of(loaded.findings.warnings), R"("specular_model": "ggx")"));
}

using PbrMtl = ModelTest;

TEST_F(PbrMtl, RoughnessAndMetallicSelectGgx) {
  folder.write("a.mtl",
               "newmtl steel\nKd 0.5 0.5 0.5\nKs 0.5 0.5 0.5\nNs 250\nillum 3\nPr 0.25\nPm 1\nnewmtl clay\nKd 1 0 0\n");
  const std::string model = "mtllib a.mtl\nv 0 0 0\nv 4 0 0\nv 0 4 0\nusemtl steel\nf 1 2 3\nusemtl clay\nf 1 3 2\n";
  const Scene scene = scene_of("a.obj", model, {"shading=null"}).scene;
  EXPECT_TRUE(is_ggx(scene.materials.at(0)));
  EXPECT_EQ(scene.materials[0].pbr, (Pbr{.metallic = 1, .roughness = 0.25}));
  EXPECT_EQ(scene.materials[0].mirror, Color{0});
  EXPECT_FALSE(is_ggx(scene.materials.at(1)));
  const Material phong = scene_of("a.obj", model).scene.materials.at(0);
  EXPECT_EQ(phong.shininess, 250);
  EXPECT_EQ(phong.mirror, Color{0.5});
}

}  // namespace
}  // namespace lambent
