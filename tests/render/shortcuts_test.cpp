#include "render/random_scenes.h"

namespace lambent {
namespace {

/// Adds wires, sheets and specks, some of them level or upright, and copies of a mesh large enough to be an instance.
Scene with_thin_casters(Scene scene, Random& random, const std::shared_ptr<const Mesh>& large) {
  const std::array<std::shared_ptr<const Mesh>, 4> meshes{std::make_shared<const Mesh>(unit_box()),
                                                          std::make_shared<const Mesh>(unit_quad()), nullptr, large};
  for (std::size_t i = 0; i < 40; ++i) {
    const Vec3 size =
        Vec3{random.between(0.3, 3), std::pow(10, random.between(-2.5, -0.5)), std::pow(10, random.between(-5, -1))};
    const Mat4 place = translation(random.vector(-1, 1) * Vec3{4, 1.5, 4} + Vec3{0, 0.6, 0});
    const Mat4 turn = i % 3 == 0 ? rotation({1, 0, 0}, 90) : random.turn();
    scene.objects.push_back(object_of(meshes[i % 4], place * turn * scaling(i % 8 == 3 ? Vec3{size.x / 4} : size), 1));
    scene.objects.back().visible = i % 5 != 0;
  }
  return scene;
}

TEST(Shortcuts, EachLeavesEveryPixelAsItWas) {
  const auto large = std::make_shared<const Mesh>(unit_sphere(100));
  BvhCache cache;
  for (int seed = 0; seed < 60; ++seed) {
    Random random{seed};
    Scene scene = with_thin_casters(random_scene(seed), random, large);
    scene.image.samples = 4;
    if (seed % 4 == 1)
      scene.objects.erase(scene.objects.begin() + 1, scene.objects.end() - 4);  // so that some shafts are clear
    scene.lights.push_back({.type = LightType::directional, .direction = {0, -1, 0}});
    for (Object& object : scene.objects)
      object.frequency = seed % 3 == 0 && random.between(0, 1) < 0.7 ? Frequency::vertex : Frequency::pixel;
    if (seed % 2 == 0) scene = moved(scene, random_similarity(random));
    const Stage stage = build_stage(scene, cache);
    const Image traced = render(stage, {.format = float_format, .shortcuts = no_shortcuts}).image;
    for (const Shortcuts& one :
         {Shortcuts{true, false, false}, Shortcuts{false, true, false}, Shortcuts{false, false, true}}) {
      EXPECT_EQ(count_differing(render(stage, {.format = float_format, .shortcuts = one}).image, traced), 0) << seed;
    }
  }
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
