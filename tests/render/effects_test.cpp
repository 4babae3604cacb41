#include <fmt/core.h>

#include "core/parallel.h"
#include "io/bytes.h"
#include "library/fit_job.h"
#include "library/probe_job.h"
#include "render/aovs.h"
#include "support/program.h"
#include "sweep/sheet.h"

namespace lambent {
namespace {

/// A parallel view, 2 units high, down the z axis at some objects, with a white ambient light.
std::string facing(const std::string& objects) {
  return R"({"image": {"width": 9, "height": 9, "background": [0, 0, 0.5]}, "ambient": 1,
    "camera": {"type": "orthographic", "height": 2, "position": [0, 0, 5]}, "objects": [)" +
         objects + "]}";
}

std::string pane(const std::string& material, double z = 0, const std::string& more = "") {
  return R"({"shape": "quad", "size": 2, "material": {)" + material + R"(}, "transform": [{"translate": [0, 0, )" +
         std::to_string(z) + "]}]" + more + "}";
}

const std::string red = R"("diffuse": [1, 0, 0])";
const std::string green = R"("diffuse": [0, 1, 0])";

int count_unlike(const Image& image, const Vec3& expected) {
  return count_pixels(image, [&](const Vec3& color) { return !near(color, expected); });
}

/// Stripes one texel wide, 64 to the unit on a pane of size 2 * `scale`. Level 0 has them whole, and level 1 is grey.
std::string striped_pane(double z, double scale) {
  return fmt::format(R"({{"shape": "quad", "size": {}, "transform": [{{"translate": [0, 0, {}]}}], "material":
    {{"diffuse": 0, "emissive_map": {{"pixels": [[0, 1]], "filter": "trilinear", "scale": 64}}}}}})",
                     2 * scale, z);
}

double contrast_of(const Image& image) {
  double most = 0;
  for (int x = 0; x < image.width; ++x) most = std::max(most, std::abs(color_at(image, x, 4).x - 0.5));
  return most;
}

TEST(Effects, MipmapsFollowTheRaysThroughMirrorsAndGlass) {
  // At the distance 20, a pixel is 2 * 20 * tan(1 degree) / 9 = 0.0776 wide. That is 1.24 texels of a pane of size 8.
  const Strings narrow{R"(camera={"position": [0, 0, 0], "look_at": [0, 0, -1], "fov_y": 2})",
                       "image.pixel_center=0.3"};
  const Image direct = picture(facing(striped_pane(-20, 4)), narrow);
  EXPECT_GT(contrast_of(direct), 0.2);
  EXPECT_LT(contrast_of(direct), 0.5 * (1 - std::log2(1.24)) + 0.001);
  const std::string mirror = pane(R"("diffuse": 0, "mirror": 1)", -8);
  EXPECT_EQ(count_differing(picture(facing(mirror + "," + striped_pane(4, 4)), narrow), direct, 0.002), 0);
  // Behind a flat face of index 2, what lies 24 further on is seen as if it were 12 further.
  const std::string glass = pane(R"("diffuse": 0, "opacity": 0, "ior": 2)", -8);
  EXPECT_EQ(count_differing(picture(facing(glass + "," + striped_pane(-32, 4)), narrow), direct, 0.02), 0);
  // A ball spreads the rays, so it shows nothing but the last level.
  const std::string ball = R"({"shape": "sphere", "radius": 4, "material": {"diffuse": 0, "mirror": 1},
                               "transform": [{"translate": [0, 0, -12]}]})";
  EXPECT_LT(contrast_of(picture(facing(ball + "," + striped_pane(4, 4)), narrow)), 1e-4);
}

TEST(Effects, ASampleIsTheSumThatTheFormatGives) {
  const std::string glass = pane(red + R"(, "opacity": 0.25, "mirror": [0.1, 0.1, 0.2])");
  // All nine pixels of the diagonal lie on the edge between the panes' triangles.
  EXPECT_EQ(count_unlike(picture(facing(glass + "," + pane(green, -1))), {0.25, 0.75, 0.2 * 0.5}), 0);
  EXPECT_EQ(count_unlike(picture(facing(glass)), {0.25, 0, 0.75 * 0.5 + 0.2 * 0.5}), 0);
  EXPECT_EQ(channels_at(
                picture(facing(glass), {"image.transparent=true"}, {ChannelType::float32, Alpha::premultiplied}), 4, 4)
                .w,
            0.25);
}

TEST(Effects, MaxDepthCountsTheRaysAfterTheCameras) {
  const std::string mirror = R"("diffuse": 0.125, "mirror": 0.5)";
  const std::string hall = facing(pane(mirror) + "," + pane(mirror, 6));
  EXPECT_TRUE(near(middle_color(picture(hall, {"shading.max_depth=0"})), Vec3{0.125}));
  EXPECT_TRUE(near(middle_color(picture(hall, {"shading.max_depth=2"})), Vec3{0.125 * 1.75}));
  EXPECT_TRUE(near(middle_color(picture(hall)), Vec3{0.25 * (1 - 0x1p-9)}));
  EXPECT_TRUE(contains(error_of([&] {
                         load(hall, {"shading.max_depth=17", "objects.0.material.opacity=0.5"});
                       }),
                       "the limit is 16"));
}

TEST(Effects, AMirrorShowsWhatIsHiddenFromTheCamera) {
  const std::string scene =
      facing(pane(R"("diffuse": 0, "mirror": 1)") + "," + pane(green, 2, R"(, "visible": false)"));
  EXPECT_EQ(count_unlike(picture(scene), {0, 1, 0}), 0);
}

TEST(Effects, TheSumIsClampedAndNotItsParts) {
  const std::string scene = facing(pane(R"("diffuse": [3, 8, 0], "opacity": 0.25)"));
  EXPECT_EQ(middle_color(picture(scene, {"image.samples=2"}, bytes_format)), (Vec3{191, 255, 96}));
  EXPECT_EQ(middle_color(picture(scene, {"shading.frequency=vertex"}, bytes_format)), (Vec3{64, 64, 96}));
}

/// Where the middle ray meets `wall`.
Vec3 landing(const std::string& objects, const std::string& wall) {
  const Scene scene = load(facing(objects + "," + wall)).scene;
  BvhCache bvhs;
  return numbers_of(probe(build_stage(scene, bvhs), {4, 4})["samples"][0]["points"].back()["P"]);
}

TEST(Effects, RefractionFollowsSnellsLaw) {
  // At 45 degrees into glass of index root 2, a ray goes on at 30, and a slab shifts it by sin 15 / cos 30.
  const std::string slab = R"({"shape": "box", "size": [4, 4, 1], "material": {"opacity": 0, "ior": 1.41421356},
    "transform": [{"rotate_y": 45}]})";
  EXPECT_TRUE(near(landing(slab, pane(green, -4)), {-std::sin(pi / 12) / std::cos(pi / 6), 0, -4}));
}

TEST(Effects, APrismReflectsTotallyPastTheCriticalAngle) {
  const std::string prism =
      R"({"shape": "mesh", "positions": [[-1, -1, 1], [1, -1, 1], [1, -1, -1], [-1, 2, 1], [1, 2, 1], [1, 2, -1]],
    "triangles": [[0, 1, 4], [0, 4, 3], [1, 2, 5], [1, 5, 4], [2, 0, 3], [2, 3, 5]], "material": {"opacity": 0, "ior": 1.42}})";
  const std::string tile_renderer = R"({"shape": "box", "size": 12})";
  EXPECT_TRUE(near(landing(prism, tile_renderer), {6, 0, 0}, 1e-4));
  EXPECT_NEAR(landing(replaced(prism, "1.42", "1.41"), tile_renderer).z, -6, 1e-4);
}

/// A white floor at z = 0, lit along z, under objects that the camera does not see.
std::string under(const std::string& light, const std::string& objects) {
  return replaced(
      facing(pane(R"("diffuse": 1)") + R"(, {"shape": "group", "visible": false, "objects": [)" + objects + "]}"),
      R"("ambient": 1)", R"("lights": [{)" + light + "}]");
}

const std::string overhead = R"("type": "directional", "to_light": [0, 0, 1])";

TEST(Effects, AShadowKeepsWhatEachSurfaceLetsThrough) {
  EXPECT_EQ(count_unlike(
                picture(under(overhead, pane(R"("opacity": 0.25)", 1) + "," + pane(R"("opacity": 0.5, "ior": 2)", 2))),
                Vec3{0.375}),
            0);
  EXPECT_EQ(count_unlike(picture(under(overhead, pane(R"("opacity": 0.25)", 1) + "," + pane(red, 2))), Vec3{0}), 0);
}

TEST(Effects, SoftShadowsGiveTheShareOfTheLightInSight) {
  // A disk of radius 1 at height 1 hides a cone of 45 degrees from one of 60.
  const std::string disk = R"({"shape": "disk", "transform": [{"translate": [0, 0, 1]}]})";
  const double share = 1 - (1 - std::cos(pi / 4)) / (1 - std::cos(pi / 3));
  for (const std::string& light :
       {overhead + R"(, "angle": 60)", std::string{R"("type": "point", "position": [0, 0, 20], "radius": 17.320508)"}})
    EXPECT_NEAR(middle_color(picture(under(light + R"(, "samples": 1024)", disk))).x, share, 0.002);
  const std::string edge = R"({"shape": "quad", "size": 20, "transform": [{"translate": [10, 0, 2]}]})";
  const Image image = picture(under(overhead + R"(, "angle": 10, "samples": 1024)", edge));
  EXPECT_NEAR(middle_color(image).x, 0.5, 0.005);
  EXPECT_EQ(color_at(image, 2, 4).x, 1);
  EXPECT_EQ(color_at(image, 6, 4).x, 0);
}

TEST(Effects, AmbientOcclusionIsTheOpenShareOfTheSkyByCosine) {
  // A disk that fills a cone of angle a hides sin^2 a.
  const std::string scene =
      under(overhead + R"(, "color": 0)", R"({"shape": "disk", "radius": 2, "transform": [{"translate": [0, 0, 1]}]})");
  const Strings sets{"ambient=1", "shading.ambient_occlusion.samples=1024", "shading.ambient_occlusion.distance=2"};
  EXPECT_NEAR(middle_color(picture(scene, {sets[0], sets[1]})).x, 0.2, 0.002);
  EXPECT_NEAR(middle_color(picture(scene, sets)).x, 0.25, 0.002);
  const Image ball =
      picture(facing(R"({"shape": "sphere", "segments": 8, "radius": 2, "material": {"diffuse": 1}})"), sets);
  EXPECT_EQ(count_unlike(ball, Vec3{1}), 0);
}

class Maps : public testing::Test {
 protected:
  [[nodiscard]] Scene scene_of(const std::string& text, const Strings& sets = {}) const {
    return load(text, sets, 0, folder.path()).scene;
  }

  static Vec3 aov_at(const Scene& scene, const std::string& name, const Pixel& pixel) {
    BvhCache bvhs;
    return aov_value(render_aovs(build_stage(scene, bvhs), {&name, 1}, {pixel, Pixel{1}})[0], 0);
  }

  Scratch folder;
};

TEST_F(Maps, ACutOutIsAHoleForEveryRay) {
  write_png(folder / "leaf.png", {{1, 0, 0, 0.4}, {1, 0, 0, 0.6}});
  const std::string leaf =
      pane(R"("diffuse_map": {"file": "leaf.png", "filter": "nearest"}, "alpha_cutoff": 0.5, "mirror": 1)", 1);
  const Scene scene = scene_of(facing(leaf + "," + pane(green)), {"shading.max_depth=0"});
  EXPECT_EQ(color_at(draw(scene).image, 1, 4), (Vec3{0, 1, 0}));
  EXPECT_EQ(color_at(draw(scene).image, 7, 4), (Vec3{1, 0, 0}));
  EXPECT_EQ(aov_at(scene, "depth", {1, 4}).x, 5);
  const Image shadow = draw(scene_of(under(overhead, leaf))).image;
  EXPECT_EQ(color_at(shadow, 1, 4).x, 1);
  EXPECT_EQ(color_at(shadow, 7, 4).x, 0);
}

TEST_F(Maps, ARayPassesAnyNumberOfHoles) {
  write_png(folder / "leaf.png", {{1, 0, 0, 0}, {1, 0, 0, 1}});
  std::string leaves = pane(green);
  for (int i = 0; i < 300; ++i)
    leaves +=
        "," + pane(R"("diffuse_map": {"file": "leaf.png", "filter": "nearest"}, "alpha_cutoff": 0.5)", 1 + i / 200.0);
  EXPECT_EQ(color_at(draw(scene_of(facing(leaves))).image, 1, 4), (Vec3{0, 1, 0}));
}

TEST_F(Maps, AnOpacityMapIsItsAlphaOrElseItsGrey) {
  write_png(folder / "alpha.png", {{1, 1, 1, 0.4}});
  write_png(folder / "grey.png", {{0.4, 0.4, 0.4, 1}});
  for (const std::string file : {"alpha.png", "grey.png"}) {
    const Scene scene =
        scene_of(facing(pane(replaced(R"("diffuse": 1, "opacity": 0.5, "opacity_map": "FILE")", "FILE", file))),
                 {"image.encoding=srgb"});
    EXPECT_NEAR(middle_color(draw(scene).image).x, 0.2, 1e-5) << file;
  }
}

TEST_F(Maps, ANormalMapLeansRightAndUpAsInGltf) {
  const Vec3 lean{0.36, 0.48, 0.8};
  write_png(folder / "n.png", {Vec4{lean / 2.0 + 0.5, 1}});
  const auto normal = [&](const Strings& sets) {
    return aov_at(scene_of(facing(pane(R"("normal_map": "n.png")")), sets), "normal", {4, 4});
  };
  EXPECT_TRUE(near(normal({"image.encoding=srgb"}), lean, 1e-4));
  EXPECT_TRUE(near(normal({"objects.0.material.normal_map.flip_green=true"}), {0.36, -0.48, 0.8}, 1e-4));
  EXPECT_TRUE(near(normal({"objects.0.material.normal_map.strength=0"}), {0, 0, 1}, 1e-4));
  EXPECT_TRUE(near(normal({R"(objects.0.transform=[{"rotate_z": 90}])"}), {-0.48, 0.36, 0.8}, 1e-4));
  EXPECT_TRUE(near(normal({R"(objects.0.transform=[{"scale": [-1, 3, 1]}])"}), {-0.36, 0.48, 0.8}, 1e-4));
  EXPECT_TRUE(near(normal({R"(objects.0.transform=[{"rotate_y": 180}])"}), {0.36, -0.48, 0.8}, 1e-4));
  EXPECT_TRUE(near(normal({"objects.0.size=null", "objects.0.shape=sphere"}), lean, 1e-4));
  const Scene lit = scene_of(under(R"("type": "directional", "to_light": [0, 0.6, 0.8])", ""),
                             {"objects.0.material.normal_map=" + (folder / "n.png").string()});
  EXPECT_NEAR(middle_color(draw(lit).image).x, 0.6 * 0.48 + 0.8 * 0.8, 1e-4);
}

TEST_F(Maps, InACotangentFrameTheLeanShrinksAlongAStretch) {
  const Scene scene = scene_of(facing(pane(R"("normal_map": {"pixels": [[[0.68, 0.74, 0.9]]]})")),
                               {"shading.three_js_ggx=true", R"(objects.0.transform=[{"scale": [-1, 3, 1]}])"});
  EXPECT_TRUE(near(aov_at(scene, "normal", {4, 4}), glm::normalize(Vec3{-0.36, 0.48 / 3, 0.8}), 1e-4));
}

TEST_F(Maps, AFileMayBeADataUri) {
  const auto with_map = [&](const std::string& uri) {
    return scene_of(facing(pane(replaced(R"("diffuse": 0, "emissive_map": "URI")", "URI", uri))));
  };
  const std::string one_texel = "data:image/x-portable-pixmap;base64," + to_base64("P6 1 1 255\n\x33\x66\xcc");
  EXPECT_TRUE(near(middle_color(draw(with_map(one_texel)).image), {0.2, 0.4, 0.8}, 1e-5));
  for (const char* uri : {"data:", "data:;base64,", "data:;base64,AAAA"})
    EXPECT_THROW(with_map(uri), InputError) << uri;
}

TEST_F(Maps, RoundShapesHaveTheirSizesNormalsAndUvs) {
  struct Expected {
    const char* shape;
    Vec3 position;
    Vec3 normal;
    Vec2 uv;
  };
  // The pixel looks down at x = 4/9, y = 2/9.
  const double x = 4.0 / 9;
  const double y = 2.0 / 9;
  const auto turned = [&](const char* shape, double radius, const Vec2& normal, double v) {
    const Vec3 outward = Vec3{x, 0, std::sqrt(radius * radius - x * x)} / radius;
    return Expected{shape,
                    outward * radius + Vec3{0, y, 0},
                    outward * normal.x + Vec3{0, normal.y, 0},
                    {0.5 + std::asin(x / radius) / (2 * pi), v}};
  };
  const double tube_angle = std::asin(y / 0.5);
  for (const Expected& expected :
       {turned(R"("cylinder", "radius": 2, "height": 4)", 2, {1, 0}, 0.5 + y / 4),
        turned(R"("cone", "radius": 3, "height": 4)", 1.5 - 0.75 * y, {0.8, 0.6}, 0.5 + y / 4),
        turned(R"("torus", "radius": 2, "tube_radius": 0.5)", 2 + 0.5 * std::cos(tube_angle),
               {std::cos(tube_angle), y / 0.5}, 0.5 + tube_angle / (2 * pi)),
        Expected{R"("disk", "radius": 2)", {x, y, 0}, {0, 0, 1}, {0.5 + x / 4, 0.5 + y / 4}},
        Expected{R"("cylinder", "transform": [{"rotate_x": 90}])", {x, y, 1}, {0, 0, 1}, {0.5 + x / 2, 0.5 + y / 2}},
        Expected{R"("cone", "transform": [{"rotate_x": -90}])", {x, y, 1}, {0, 0, 1}, {0.5 + x / 2, 0.5 + y / 2}}}) {
    const Scene scene =
        scene_of(facing(std::string{R"({"shape": )"} + expected.shape + "}"), {"shading.back_faces=cull"});
    EXPECT_TRUE(near(aov_at(scene, "position", {6, 3}), expected.position, 1e-3)) << expected.shape;
    EXPECT_TRUE(near(aov_at(scene, "normal", {6, 3}), expected.normal, 1e-3)) << expected.shape;
    EXPECT_TRUE(near(aov_at(scene, "uv", {6, 3}), {expected.uv, 0}, 1e-3)) << expected.shape;
  }
}

Scene all_effects(Strings sets = {}) {
  sets.insert(sets.begin(), {"image.width=96", "image.height=54", "image.samples=2"});
  return load_file(source_dir / "scenes/effects.json", sets).scene;
}

TEST(Effects, GiveTheSameBytesOnAnyThreadsInARegionAndWithoutShortcuts) {
  const Scene scene = all_effects();
  BvhCache bvhs;
  const Stage stage = build_stage(scene, bvhs);
  const Image whole = draw(scene).image;
  with_threads(1, [&] {
    EXPECT_EQ(count_differing(whole, render(stage, {.format = float_format, .shortcuts = no_shortcuts}).image), 0);
  });
  const Image part = render(stage, {float_format, Region{{37, 21}, {20, 20}}}).image;
  for (int i = 0; i < 400; ++i) ASSERT_EQ(color_at(part, i % 20, i / 20), color_at(whole, 37 + i % 20, 21 + i / 20));
}

TEST(Effects, TheProbeAndTheTermsAddUpToThePicture) {
  const Scene scene = all_effects();
  BvhCache bvhs;
  const Stage stage = build_stage(scene, bvhs);
  const Image image = draw(scene).image;
  const auto terms =
      render_aovs(stage, Strings{"emissive", "ambient", "diffuse", "specular"}, whole_image(scene.image));
  for (int i = 0; i < 96 * 54; i += 61) {
    const Pixel pixel{i % 96, i / 96};
    Vec3 sum{0};
    for (const Aov& term : terms) sum += aov_value(term, static_cast<std::size_t>(i));
    EXPECT_TRUE(near(sum, color_at(image, pixel.x, pixel.y)));
    EXPECT_TRUE(near(numbers_of(probe(stage, pixel)["sum"]), color_at(image, pixel.x, pixel.y)));
  }
}

TEST(Effects, SweepAndFitAgreeWithRender) {
  const std::array scenes{all_effects(), all_effects({"materials.red.diffuse=[0.1, 0.3, 0.5]"}),
                          all_effects({"image.background=0.9"}), all_effects({"materials.glass.ior=1.1"})};
  std::array<const Scene*, 4> pointers{};
  std::ranges::transform(scenes, pointers.begin(), [](const Scene& scene) { return &scene; });
  std::vector<Image> cells = render_cells(pointers, bytes_format);
  for (std::size_t i = 0; i < scenes.size(); ++i)
    EXPECT_EQ(count_differing(cells[i], draw(scenes.at(i), bytes_format).image), 0) << i;

  Json fit;
  fit_scene(open_with(source_dir / "scenes/effects.json", {.samples = 2}),
            std::make_shared<const Image>(std::move(cells[1])), {.materials = {"red"}}, {},
            [&](const FitResult& result) { fit = result.json; });
  EXPECT_TRUE(near(numbers_of(fit["materials"][0]["diffuse"]), {0.1, 0.3, 0.5}, 0.01));
}

}  // namespace
}  // namespace lambent
