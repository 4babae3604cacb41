#include "core/parallel.h"
#include "render/random_scenes.h"
#include "trace/trace.h"

namespace lambent {
namespace {

/// Adds wires, sheets and specks, some of them level or upright, and copies of a mesh large enough to be an instance.
Scene with_thin_casters(Scene scene, Random& random, const std::shared_ptr<const Mesh>& large) {
  // A flattened copy is no instance. Those of the large mesh have too many triangles for shafts, so few scenes get
  // them.
  const auto flattened = random.between(0, 1) < 0.1 ? large : std::make_shared<const Mesh>(unit_sphere(8));
  const std::array<std::shared_ptr<const Mesh>, 4> meshes{
      std::make_shared<const Mesh>(unit_box()), std::make_shared<const Mesh>(unit_quad()), nullptr, flattened};
  for (std::size_t i = 0; i < 40; ++i) {
    const Vec3 size =
        Vec3{random.between(0.3, 3), std::pow(10, random.between(-2.5, -0.5)), std::pow(10, random.between(-5, -1))};
    const Mat4 place = translation(random.vector(-1, 1) * Vec3{4, 1.5, 4} + Vec3{0, 0.6, 0});
    const Mat4 turn = i % 3 == 0 ? rotation({1, 0, 0}, 90) : random.turn();
    scene.objects.push_back(i % 8 == 3 ? object_of(large, place * turn * scaling(Vec3{size.x / 4}), 1)
                                       : object_of(meshes[i % 4], place * turn * scaling(size), 1));
    scene.objects.back().visible = i % 5 != 0;
  }
  return scene;
}

/// A ball with hills and hollows, a few holes, and slivers that stick out of it and hang over it.
Mesh rough_ball(Random& random) {
  Mesh mesh = unit_sphere(14);
  const Vec3f waves{random.vector(2, 7)};
  for (Vec3f& p : mesh.positions) p *= 0.7F + 0.25F * std::sin(glm::dot(p, waves)) * std::cos(p.y * waves.x);
  const auto any_vertex = [&] {
    return static_cast<unsigned>(random.between(0, static_cast<double>(mesh.positions.size())));
  };
  for (std::size_t i = 0; i < mesh.triangles.size(); i += 60) {
    const unsigned root = any_vertex();
    mesh.triangles[i] = {root, any_vertex(), root / 2};
  }
  return mesh;
}

/// Adds a copy of some objects in another material, in their very place or a hair from it.
Scene with_coincident_objects(Scene scene, Random& random) {
  const std::size_t count = scene.objects.size();
  for (std::size_t i = 0; i < count; ++i) {
    if (random.between(0, 1) > 0.2) continue;
    Object copy = scene.objects[i];
    const double gap = i % 2 == 0 ? 0 : std::pow(10, random.between(-8, -4));
    copy.placements[0] = translation(random.vector(-1, 1) * gap) * copy.placements[0];
    copy.materials = {2};
    scene.objects.push_back(copy);
  }
  return scene;
}

/// From afar, parallel, or from among the objects; some clip.
LookAtCamera random_camera(Random& random, int kind) {
  LookAtCamera camera{.position = {1, 5, 9}};
  if (kind == 1) camera.lens = Orthographic{random.between(3, 12)};
  if (kind == 2) camera = {.position = random.vector(-0.9, 2), .lens = Perspective{random.between(40, 150)}};
  if (kind == 3) camera = {.position = Vec3{1, 5, 9} * 300.0, .lens = Perspective{0.1}};
  if (kind == 4) camera = {.position = {0, -1, 9}, .look_at = {0, -1, 0}};  // in the floor's plane
  if (random.between(0, 1) < 0.3) {
    camera.near = glm::length(camera.position) * random.between(0.5, 0.999);
    camera.far = glm::length(camera.position) + 2;
  }
  return camera;
}

Scene scene_for_shortcuts(int seed, const std::shared_ptr<const Mesh>& large) {
  Random random{seed};
  Scene scene = with_thin_casters(random_scene(seed), random, large);
  scene.objects.push_back(object_of(std::make_shared<const Mesh>(rough_ball(random)), scaling({-2, 1, 1.5}), 3));
  if (seed % 4 != 0) std::erase_if(scene.objects, [](const Object& object) { return !object.mesh; });
  if (seed % 8 == 1) scene.objects.erase(scene.objects.begin() + 1, scene.objects.end() - 4);  // for clear shafts
  if (seed % 3 != 0) scene = with_coincident_objects(scene, random);
  scene.camera = random_camera(random, seed % 5);
  scene.image.width = 210;
  scene.image.height = 150;
  scene.image.samples = 4;
  scene.image.multisample = seed % 7 < 2;
  scene.shading.back_faces = static_cast<BackFaces>(seed / 2 % 3);
  scene.shading.facing = seed % 11 != 1;
  scene.lights.push_back({.type = LightType::directional, .direction = {0, -1, 0}});
  for (Object& object : scene.objects)
    object.frequency = seed % 3 == 0 && random.between(0, 1) < 0.7 ? Frequency::vertex : Frequency::pixel;
  return seed % 2 == 0 ? moved(scene, random_similarity(random)) : scene;
}

TEST(Shortcuts, EachLeavesEveryPixelAsItWas) {
  constexpr int scenes = 60;
  const auto large = std::make_shared<const Mesh>(unit_sphere(70));
  BvhCache cache;
  int with_lists = 0;
  int with_casters = 0;
  for (int seed = 0; seed < scenes; ++seed) {
    const Scene scene = scene_for_shortcuts(seed, large);
    const Stage stage = build_stage(scene, cache);
    Plan plan = plan_for(stage, {});
    prepare_shortcuts(plan, whole_image(scene.image), tile_samples(scene.image));
    with_lists += plan.tile_lists ? 1 : 0;
    with_casters += plan.casters ? 1 : 0;
    const Image traced = render(stage, {.format = float_format, .shortcuts = no_shortcuts}).image;
    for (bool Shortcuts::*which :
         {&Shortcuts::tile_lists, &Shortcuts::shafts, &Shortcuts::hulls, &Shortcuts::repeats}) {
      Shortcuts one = no_shortcuts;
      one.*which = true;
      EXPECT_EQ(count_differing(render(stage, {.format = float_format, .shortcuts = one}).image, traced), 0)
          << "seed " << seed << ": " << one.tile_lists << one.shafts << one.hulls << one.repeats;
    }
  }
  EXPECT_GT(std::min(with_lists, with_casters), scenes * 3 / 4);
}

/// The edges of one triangle, and of the shadow of the other, run through pixels' centres. There rounding alone
/// decides.
TEST(Shortcuts, RaysThatGrazeAnEdgeGetEmbreesAnswer) {
  const Scene upright = load(R"({"image": {"width": 128, "height": 128},
    "camera": {"position": [0.5, 0.5, 50], "look_at": [0.5, 0.5, 0], "type": "orthographic", "height": 128},
    "lights": [{"type": "directional", "to_light": [0, 0, 1]}],
    "objects": [{"shape": "quad", "size": 200, "material": {"diffuse": 0.5}},
                {"shape": "mesh", "positions": [1, -60, 9, 61, 0, 9, 1, 60, 9], "triangles": [0, 1, 2], "material": {"diffuse": 1}},
                {"shape": "mesh", "positions": [-61, -60, 1, -1, 0, 1, -61, 60, 1], "triangles": [0, 1, 2], "visible": false}]})")
                            .scene;
  BvhCache cache;
  for (int seed = 0; seed < 20; ++seed) {
    Random random{seed};
    const Scene scene = moved(upright, random_similarity(random));
    const Stage stage = build_stage(scene, cache);
    EXPECT_EQ(count_differing(render(stage, {.format = float_format}).image,
                              render(stage, {.format = float_format, .shortcuts = no_shortcuts}).image),
              0)
        << seed;
  }
}

TEST(Shortcuts, ShadingATriangleOnceInAPixelLeavesThePixelAsItWas) {
  const auto large = std::make_shared<const Mesh>(unit_sphere(70));
  BvhCache cache;
  for (int seed = 0; seed < 24; ++seed) {
    Scene scene = scene_for_shortcuts(seed, large);
    scene.image.multisample = true;
    scene.image.samples = (seed < 12 ? std::array{2, 4, 7} : std::array{6, 16, 32})[static_cast<std::size_t>(seed % 3)];
    scene.shading.shadows = false;
    const Stage stage = build_stage(scene, cache);
    EXPECT_EQ(count_differing(render(stage, {.format = float_format}).image,
                              render(stage, {.format = float_format, .shortcuts = no_shortcuts}).image),
              0)
        << seed;
  }
}

/// The middle row's centres lie on the horizon, so their rays never meet the floor, and half of its samples do.
TEST(Shortcuts, AFragmentWhoseCentreMissesItsPlaneIsShadedAtASample) {
  const Scene scene = load(R"({"image": {"width": 64, "height": 33, "samples": 4, "multisample": true},
    "shading": {"shadows": false}, "camera": {"position": [0, 1, 0], "look_at": [0, 1, -1]},
    "lights": [{"type": "directional", "direction": [0, -1, 0]}],
    "objects": [{"shape": "mesh", "positions": [-4096, 0, 1, 4096, 0, 1, 0, 0, -4096], "triangles": [0, 1, 2],
                 "material": {"diffuse": 0.5}}]})")
                          .scene;
  const Image image = draw(scene).image;
  for (int x = 0; x < 64; ++x) EXPECT_NEAR(stored_values(image, {x, 16}).x, 0.25, 1e-6) << x;
}

/// The horizon lies between the middle row's centres and its lower samples.
TEST(Shortcuts, ACulledFaceStaysHiddenAtItsHorizon) {
  const Scene scene = load(R"({"image": {"width": 64, "height": 33, "samples": 4, "multisample": true, "background": 0},
    "shading": {"shadows": false, "back_faces": "cull"}, "camera": {"position": [0, 1, 0], "look_at": [0, 1.001, -1]},
    "objects": [{"shape": "mesh", "positions": [-4096, 0, -80, 4096, 0, -80, 0, 0, -4096], "triangles": [0, 2, 1],
                 "material": {"emissive": 1}}]})")
                          .scene;
  const Image image = draw(scene).image;
  for (int x = 0; x < 64; ++x) EXPECT_EQ(stored_values(image, {x, 16}).x, 0) << x;
}

TEST(Shortcuts, IdleLanesDoNotDecideBetweenCoincidentInstances) {
  const auto large = std::make_shared<const Mesh>(unit_sphere(100));
  Scene scene = load(R"({"camera": {"position": [6, 0, 20]}})").scene;
  scene.materials.resize(1);
  for (int i = 0; i < 15; ++i) scene.objects.push_back(object_of(large, translation({3 * (i % 5), 0, 0})));
  BvhCache cache;
  const Stage stage = build_stage(scene, cache);
  const auto shapes_met = [&](float idle_x) {
    Rays rays{};
    for (std::size_t i = 0; i < block_size; ++i) {
      const bool is_idle = i % 2 == 0;
      put(rays.origin, i, Vec3f{stage.eye});
      put(rays.direction, i, is_idle ? Vec3f{idle_x, 0, 0} : Vec3f{3.0 * static_cast<double>(i % 5) - 6, 0.1, -20});
      rays.far[i] = is_idle ? -1 : 1e9;
    }
    Hits hits;
    find_nearest(*stage.bvh, rays, Targets::visible, hits);
    return hits.shape;
  };
  EXPECT_EQ(std::ranges::count(shapes_met(1), no_shape), block_size / 2);
  EXPECT_EQ(shapes_met(1), shapes_met(-1));
}

/// Embree builds such a mesh's tree in another way than a coarse one's. Each triangle is there twice, in two colours,
/// so the picture shows the order in which the tree holds them.
TEST(Shortcuts, TheQuickTreeOfAFineMeshIsTheSameOnAnyNumberOfThreads) {
  Mesh mesh = unit_sphere(240);
  const auto count = static_cast<unsigned>(mesh.positions.size());
  const Mesh first = mesh;
  mesh.normals = {};
  mesh.uvs = {};
  mesh.positions.insert(mesh.positions.end(), first.positions.begin(), first.positions.end());
  for (const Triangle& triangle : first.triangles) mesh.triangles.push_back(triangle + count);
  mesh.colors.values.assign(count, Vec3f{1, 0, 0});
  mesh.colors.values.resize(mesh.positions.size(), Vec3f{0, 1, 0});
  Scene scene = random_scene(0);
  scene.objects = {object_of(std::make_shared<const Mesh>(std::move(mesh)), scaling(Vec3{3}))};
  const Image expected = draw(scene).image;
  EXPECT_GT(count_pixels(expected, [](const Vec3& color) { return color.x != color.y; }), 1000);
  for (const int threads : {1, 2, 3, 7, 16})
    with_process_threads(threads, [&] { EXPECT_EQ(count_differing(draw(scene).image, expected), 0) << threads; });
}

/// The tree over instances is the project's own, so it is held against meshes that Embree alone traces.
TEST(Shortcuts, ManyInstancesCastTheShadowsOfMovedMeshes) {
  const auto coarse = std::make_shared<const Mesh>(unit_sphere(6));
  Mesh padded = *coarse;  // the same surface, too large to be moved
  padded.triangles.resize(70000, Triangle{padded.triangles[0].x});
  const auto large = std::make_shared<const Mesh>(std::move(padded));
  Random random{7};
  std::array<Scene, 2> scenes{random_scene(7), random_scene(7)};
  for (int i = 0; i < 700; ++i) {
    const Mat4 place = translation(random.vector(-1, 1) * Vec3{5, 1, 5});
    const Mat4 turn = random.turn();
    const Mat4 transform = place * turn * scaling(random.vector(0.02, 0.2));
    scenes[0].objects.push_back(object_of(coarse, transform));
    scenes[1].objects.push_back(object_of(large, transform));
  }
  const Image expected = draw(scenes[0]).image;
  EXPECT_LE(count_differing(draw(scenes[1]).image, expected, 1e-3), 3);
  for (Object& object : std::span{scenes[1].objects}.subspan(10)) object.casts_shadows = false;
  EXPECT_GT(count_differing(draw(scenes[1]).image, expected, 1e-3), 1000);
}

}  // namespace
}  // namespace lambent
