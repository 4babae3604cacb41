#include <fmt/core.h>

#include "support/program.h"

namespace lambent {
namespace {

// POV-Ray is left-handed, so each scene here is too. With a finish of ambient 1 its terms are ours: `phong` is Phong's
// highlight, `reflection` is the mirror, and `transmit` is 1 - opacity. Its highlights do not fade with `transmit`, so
// what lets light through has none.

struct Body {
  Vec3 center;
  double size;
  bool is_box;
  Color diffuse;
  double specular;
  double mirror;
  double opacity;
  double ior;
};

std::string json_vector(const Vec3& v) { return vector_text(v, 9); }
std::string pov_vector(const Vec3& v) { return fmt::format("<{}, {}, {}>", v.x, v.y, v.z); }

class PovRay : public testing::Test {
 protected:
  /// Over a floor of coloured bars, which show where rays go.
  void expect_alike(std::vector<Body> bodies, int depth) {
    for (int i = 0; i < 25; ++i) {
      const Vec3 center{2 * (i % 5) - 4, -2.01, 2 * (i / 5) - 3};
      bodies.push_back({center, 1.9, true, {0.2 + 0.15 * (i % 5), 0.8 - 0.6 * (i % 2), 0.2 + 0.03 * i}, 0, 0, 1, 1});
    }
    std::string objects;
    std::string pov = fmt::format(R"(#version 3.7;
      global_settings {{ assumed_gamma 1 max_trace_level {} adc_bailout 0 ambient_light 0.2 }} background {{ rgb <0.1, 0.2, 0.4> }}
      camera {{ location <1, 3, -6> up y right x * 4 / 3 angle 55 look_at <0, -0.3, 0> }} light_source {{ <-4, 7, -3> rgb 0.8 }}
    )",
                                  depth + 1);
    for (const Body& body : bodies) {
      objects += fmt::format(R"({}{{"shape": {}, "transform": [{{"scale": {}}}, {{"translate": {}}}], "material":
        {{"diffuse": {}, "specular": {}, "shininess": 30, "mirror": {}, "opacity": {}, "ior": {}}}}})",
                             objects.empty() ? "" : ",", body.is_box ? R"("box")" : R"("sphere", "radius": 0.5)",
                             body.size, json_vector(body.center), json_vector(body.diffuse), body.specular, body.mirror,
                             body.opacity, body.ior);
      pov += fmt::format(
          "{} scale {} translate {} pigment {{ rgb {} transmit {} }} interior {{ ior {} }}\n"
          "finish {{ ambient 1 diffuse 1 phong {} phong_size 30 reflection {} }} }}\n",
          body.is_box ? "box { -0.5, 0.5" : "sphere { 0, 0.5", body.size, pov_vector(body.center),
          pov_vector(body.diffuse), 1 - body.opacity, body.ior, body.specular, body.mirror);
    }
    folder.write("scene.pov", pov);
    const Outcome outcome =
        Process{folder, {"povray", "scene.pov", "+W320", "+H240", "+FN16", "File_Gamma=1.0", "-A", "-D"}}.wait();
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    const Image ours = picture(
        fmt::format(R"({{"image": {{"width": 320, "height": 240, "background": [0.1, 0.2, 0.4]}}, "ambient": 0.2,
      "shading": {{"specular_model": "phong", "max_depth": {}}}, "lights": [{{"type": "point", "position": [-4, 7, -3], "color": 0.8}}],
      "camera": {{"position": [1, 3, -6], "look_at": [0, -0.3, 0], "fov_x": 55, "handedness": "left"}}, "objects": [{}]}})",
                    depth, objects),
        {}, {ChannelType::uint16});
    // To one 8-bit level, but for one pixel in a thousand on edges.
    const int differing = count_differing(ours, read_image(folder / "scene.png"), 257);
    RecordProperty("pixels_over", differing);
    EXPECT_LE(differing, 320 * 240 / 1000);
  }

  Scratch folder;
};

TEST_F(PovRay, MirrorsAgree) {
  const std::vector<Body> bodies{{{-1.1, 0, 0}, 2, false, {0.3, 0.1, 0.1}, 0.6, 0.7, 1, 1},
                                 {{1.2, 0, 1}, 1.8, true, {0.1, 0.2, 0.1}, 0.3, 0.6, 1, 1},
                                 {{0.6, -0.5, -1.3}, 0.9, false, {0.8, 0.7, 0.1}, 0.5, 0, 1, 1}};
  for (const int depth : {1, 8}) expect_alike(bodies, depth);
}

TEST_F(PovRay, RefractionAndItsShadowsAgree) {
  expect_alike({{{-1.3, 0, 0}, 2, false, {0.9, 0.9, 1}, 0, 0, 0.1, 1.5},
                {{1.3, 0, 0}, 1.8, false, {1, 0.5, 0.2}, 0, 0.15, 0.3, 1.1}},
               8);
}

TEST_F(PovRay, TotalInternalReflectionAgrees) { expect_alike({{{0, 0, 0}, 2, true, Color{1}, 0, 0, 0, 1.5}}, 12); }

}  // namespace
}  // namespace lambent
