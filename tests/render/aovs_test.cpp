#include "render/aovs.h"

#include "library/probe_job.h"
#include "render/random_scenes.h"

namespace lambent {
namespace {

/// The rays through the centres of the 3 x 3 pixels meet z = 0 at x and y of -4, 0 and 4. The wall ends at x = 1, and a
/// ball lies between its middle and the light "key".
const std::string wall_scene = R"({"image": {"width": 3, "height": 3, "background": 0.25},
  "camera": {"position": [0, 0, 6], "fov_y": 90, "near": 2, "far": 10}, "ambient": 0.5,
  "lights": [{"name": "key", "type": "point", "position": [3, 0, 4], "attenuation": [0, 0.4, 0]},
             {"type": "directional", "to_light": [0, 0.866025404, 0.5]}],
  "objects": [{"name": "ball", "shape": "sphere", "radius": 0.1, "transform": [{"translate": [1.5, 0, 2]}]},
              {"name": "wall", "shape": "quad", "size": 10, "transform": [{"translate": [-4, 0, 0]}],
               "material": {"diffuse": 0.4, "ambient": 0.2, "specular": 1, "shininess": 8, "emissive": 0.01}}]})";

std::vector<Aov> aovs_of(const Scene& scene, const Strings& names) {
  BvhCache bvhs;
  return render_aovs(build_stage(scene, bvhs), resolve_aovs(scene, names), whole_image(scene.image));
}

Json probe_of(const Scene& scene, const Pixel& pixel) {
  BvhCache bvhs;
  return probe(build_stage(scene, bvhs), pixel);
}

TEST(Aovs, HaveTheirValuesFromPaperWhateverTheSamples) {
  // At the top left pixel: the name, its value, and its value where nothing is hit.
  const std::vector<std::tuple<std::string, Vec3, double>> expected{{"depth", {6, 0, 0}, infinity},
                                                                    {"distance", {std::sqrt(68), 0, 0}, infinity},
                                                                    {"window_depth", {5.0 / 6, 0, 0}, 1},
                                                                    {"position", {-4, 4, 0}, 0},
                                                                    {"normal", {0, 0, 1}, 0},
                                                                    {"geometric_normal", {0, 0, 1}, 0},
                                                                    {"uv", {0.5, 0.9, 0}, 0},
                                                                    {"barycentric", {0.1, 0.5, 0.4}, 0},
                                                                    {"mask", {1, 0, 0}, 0},
                                                                    {"mask.wall", {1, 0, 0}, 0},
                                                                    {"mask.ball", {0, 0, 0}, 0},
                                                                    {"object_id", {1, 0, 0}, -1},
                                                                    {"triangle_id", {1, 0, 0}, -1},
                                                                    {"material_id", {1, 0, 0}, -1}};
  for (const std::string set : {"image.samples=1", "image.samples=16", "shading.frequency=vertex"}) {
    for (const auto& [name, at_hit, at_miss] : expected) {
      const Aov aov = aovs_of(load(wall_scene, {set}).scene, {name})[0];
      EXPECT_TRUE(near(aov_value(aov, 0), at_hit)) << name << set;
      EXPECT_EQ(aov_value(aov, 2).x, at_miss) << name << set;
    }
  }
}

TEST(Aovs, CameraNormalAndAlbedoIgnoreTheWorldAndTheLights) {
  const Scratch folder;
  folder.write("t.ppm", ppm(1, 1, {{255, 51, 0}}));
  const Scene scene = load(wall_scene, {"camera.position=[-3, 0, 4]", "camera.up=[0, -1, 0]",
                                        "objects.wall.material.diffuse_map=" + (folder / "t.ppm").string()})
                          .scene;
  const std::vector<Aov> aovs = aovs_of(scene, {"camera_normal", "albedo"});
  EXPECT_TRUE(near(aov_value(aovs[0], 4), {-0.6, 0, 0.8}));
  EXPECT_TRUE(near(aov_value(aovs[1], 4), {0.4, 0.08, 0}));
}

TEST(Aovs, AreTheSameFromThePicturesOwnRays) {
  for (const std::string set : {"image.samples=1", "image.samples=4", "objects.wall.material.mirror=0.5",
                                "shading.frequency=vertex", "shading.frequency=first-vertex"}) {
    const Scene scene = load(wall_scene, {set, "image.width=40", "image.height=20"}).scene;
    const Strings names{"depth", "alpha", "object_id", "position", "normal"};
    BvhCache bvhs;
    const auto [frames, aovs] =
        render_with_aovs(build_stage(scene, bvhs), std::array{Variant{&scene, float_format}}, names, {});
    EXPECT_EQ(count_differing(frames.images[0], draw(scene).image), 0);
    for (std::size_t k = 0; k < names.size(); ++k)
      EXPECT_EQ(aovs[k].planes[0].values, aovs_of(scene, names)[k].planes[0].values) << set;
  }
}

TEST(Aovs, ShadowIsTheShareOfLightsBlocked) {
  const std::vector<Aov> aovs = aovs_of(load(wall_scene).scene, {"shadow", "lights", "alpha"});
  EXPECT_EQ(aovs[0].planes[0].values, (std::vector<float>{0, 0, 0, 0, 0.5, 0, 0, 0, 0}));
  EXPECT_EQ(aovs[1].name, "light.key");
  EXPECT_TRUE(near(aov_value(aovs[1], 4), Vec3{0}));
  EXPECT_TRUE(near(aov_value(aovs[2], 4), Vec3{0.2 + 0.316406}));
  EXPECT_EQ(aovs[3].planes[0].values, (std::vector<float>{1, 1, 0, 1, 1, 0, 1, 1, 0}));
}

TEST(Aovs, ReversedDepthIsClearedToZero) {
  const Scene scene = load(wall_scene, {R"(camera={"type": "matrices", "clip_depth": "0..1",
    "view": [[1,0,0,0], [0,1,0,0], [0,0,1,-6], [0,0,0,1]], "projection": [[1,0,0,0], [0,1,0,0], [0,0,0,1.5], [0,0,-1,0]]})"})
                          .scene;
  const Aov depths = aovs_of(scene, {"window_depth"})[0];
  EXPECT_NEAR(aov_value(depths, 0).x, 1.5 / 6, 1e-6);
  EXPECT_EQ(aov_value(depths, 2).x, 0);
}

TEST(Aovs, RefuseWhatTheyCannotGive) {
  EXPECT_TRUE(contains(error_of([] { aovs_of(load(wall_scene).scene, {"normals"}); }), "did you mean normal?"));
  EXPECT_TRUE(
      contains(error_of([] { aovs_of(load(wall_scene, {"camera.near=0"}).scene, {"window_depth"}); }), "camera.near"));
  EXPECT_EQ(resolve_aovs(load(wall_scene, {"lights.0.name=../x"}).scene, Strings{"lights", "light.1"}),
            (Strings{"light.0", "light.1"}));
}

/// A random scene with each way of sampling and shading in turn.
Scene varied_scene(int seed) {
  Scene scene = random_scene(seed);
  scene.image.samples = std::array{1, 4, 7}.at(static_cast<std::size_t>(seed % 3));
  scene.image.multisample = seed >= 3;
  scene.image.background = {0.1, 0.2, 1.5};
  scene.ambient = Color{0.3};
  scene.lights[1].intensity = 6;
  for (std::size_t i = 0; i < scene.objects.size(); ++i) scene.objects[i].frequency = static_cast<Frequency>(i % 5);
  return scene;
}

TEST(Aovs, TheTermsAndTheLightsAddUpToTheUnclampedImage) {
  for (int seed = 0; seed < 6; ++seed) {
    const Scene scene = varied_scene(seed);
    const Image image = draw(scene).image;
    const std::vector<Aov> aovs = aovs_of(scene, {"emissive", "ambient", "diffuse", "specular", "lights"});
    for (int i = 0; i < image.width * image.height; ++i) {
      const auto value = [&](std::size_t k) { return aov_value(aovs[k], static_cast<std::size_t>(i)); };
      ASSERT_TRUE(near(value(0) + value(1) + value(2) + value(3), color_at(image, i % image.width, i / image.width)));
      ASSERT_TRUE(near(value(4) + value(5) + value(6), value(2) + value(3)));
    }
  }
}

TEST(Regions, HaveThePixelsOfTheWhole) {
  for (int seed = 0; seed < 6; ++seed) {
    const Scene scene = varied_scene(seed);
    BvhCache bvhs;
    const Stage stage = build_stage(scene, bvhs);
    const Region region{{7 * seed + 1, 5 * seed}, {37, 21}};
    const Image whole = render(stage, {float_format}).image;
    const Image part = render(stage, {float_format, region}).image;
    const Aov depths = render_aovs(stage, Strings{"depth"}, whole_image(scene.image))[0];
    const Aov part_depths = render_aovs(stage, Strings{"depth"}, region)[0];
    for (int i = 0; i < 37 * 21; ++i) {
      const Pixel pixel{i % 37, i / 37};
      ASSERT_EQ(stored_values(part, pixel), stored_values(whole, region.corner + pixel));
      ASSERT_EQ(aov_value(part_depths, pixel_index(37, pixel)),
                aov_value(depths, pixel_index(whole.width, region.corner + pixel)));
    }
  }
}

TEST(Probes, GiveEachStepFromPaper) {
  const Json probed = probe_of(load(wall_scene).scene, {1, 1});
  const Json& sample = probed.at("samples").at(0);
  EXPECT_TRUE(near(numbers_of(sample["ray"]["origin"]), {0, 0, 6}));
  EXPECT_TRUE(near(numbers_of(sample["ray"]["direction"]), {0, 0, -1}));
  EXPECT_EQ(sample["hit"]["object_id"], 1);
  const Json& key = sample["points"].at(0)["lights"].at(0);
  EXPECT_TRUE(near(numbers_of(key["L"]), {0.6, 0, 0.8}));
  EXPECT_TRUE(near(numbers_of({key["n_dot_l"], key["attenuation"], key["visible"]}), {0.8, 0.5, 0}));
  EXPECT_EQ(key["blocked_by"], "ball");
  const Json& sun = sample["points"].at(0)["lights"].at(1);
  EXPECT_TRUE(near(numbers_of(sun["H"]), {0, 0.5, 0.866025}));
  EXPECT_NEAR(sun["highlight"], 0.316406, 1e-5);
  EXPECT_TRUE(sun["blocked_by"].is_null());
  const Json& terms = probed["terms"];
  EXPECT_TRUE(near(numbers_of({terms["emissive"][0], terms["ambient"][0], terms["diffuse"][0]}), {0.01, 0.1, 0.2}));
  EXPECT_EQ(probed["bytes"], (Json{160, 160, 160}));  // 255 * 0.626406
}

TEST(Probes, UnderVertexShadingGiveTheThreeCorners) {
  const Json points = probe_of(load(wall_scene, {"shading.frequency=vertex"}).scene, {0, 0})["samples"][0]["points"];
  ASSERT_EQ(points.size(), 3U);
  EXPECT_TRUE(
      near(numbers_of({points[0]["weight"][0], points[1]["weight"][0], points[2]["weight"][0]}), {0.1, 0.5, 0.4}));
  EXPECT_TRUE(near(numbers_of(points[1]["P"]), {1, 5, 0}));
}

TEST(Probes, AgreeWithTheImage) {
  for (int seed = 0; seed < 6; ++seed) {
    const Scene scene = varied_scene(seed);
    const Image floats = draw(scene).image;
    const Image bytes = draw(scene, bytes_format).image;
    Random random{seed};
    for (int i = 0; i < 10; ++i) {
      const Pixel pixel{random.vector(0, 1) * Vec3{96, 72, 0}};
      const Json probed = probe_of(scene, pixel);
      EXPECT_TRUE(near(numbers_of(probed["sum"]), color_at(floats, pixel.x, pixel.y)));
      EXPECT_TRUE(near(numbers_of(probed["bytes"]), color_at(bytes, pixel.x, pixel.y), 0));
    }
  }
}

}  // namespace
}  // namespace lambent
