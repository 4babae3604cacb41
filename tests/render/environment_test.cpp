#include <fmt/core.h>

#include "core/parallel.h"
#include "support/support.h"

namespace lambent {
namespace {

/// An equirectangular map of 64 x 32 as a scene writes it, from the colour of each texel's direction.
std::string map_of(const std::function<Vec3(const Vec3&)>& radiance) {
  std::string rows;
  for (int y = 0; y < 32; ++y) {
    std::string row;
    for (int x = 0; x < 64; ++x) {
      const double longitude = ((x + 0.5) / 64 - 0.5) * 2 * pi;
      const double down = (y + 0.5) / 32 * pi;
      const Vec3 direction{std::sin(down) * std::cos(longitude), std::cos(down), std::sin(down) * std::sin(longitude)};
      row += (x > 0 ? "," : "") + vector_text(radiance(direction), 6);
    }
    rows += fmt::format("{}[{}]", y > 0 ? "," : "", row);
  }
  return R"({"pixels": [)" + rows + "]}";
}

const std::string gradient = map_of([](const Vec3& direction) { return direction + 1.0; });

/// A ball that fills a parallel view from `eye`, under an environment.
std::string ball_under(const std::string& map, const Vec3& eye = {0, 0.001, 5}, int size = 1) {
  return fmt::format(R"({{"image": {{"width": {0}, "height": {0}}},
    "camera": {{"type": "orthographic", "height": 1.4, "position": {1}}},
    "lights": [{{"name": "sky", "type": "environment", "map": {2}}}],
    "materials": {{"ball": {{"diffuse": 1}}}}, "objects": [{{"shape": "sphere", "material": "ball"}}]}})",
                     size, vector_text(eye, 9), map);
}

const std::string converged = "lights.sky.samples=4096";
const std::string prefiltered = "lights.sky.prefiltered=true";

double mean_difference(const Image& a, const Image& b) {
  double sum = 0;
  for (int i = 0; i < a.width * a.height; ++i)
    sum += glm::dot(glm::abs(color_at(a, i % a.width, i / a.width) - color_at(b, i % a.width, i / a.width)), Vec3{1});
  return sum / (3 * a.width * a.height);
}

// Under the radiance 1 + d, white Lambert has 1 + 2 N / 3.
TEST(Environment, LightsEachSideFromItsPartOfTheMap) {
  for (const Vec3& normal : {Vec3{1, 0, 0}, Vec3{0, 0, 1}, Vec3{0, 0.8, -0.6}}) {
    for (const std::string& way : {converged, prefiltered})
      EXPECT_TRUE(
          near(middle_color(picture(ball_under(gradient, normal * 5.0), {way})), normal * (2.0 / 3) + 1.0, 0.01))
          << way;
  }
  // A quarter turn about y takes the map's +z to +x.
  const Image turned =
      picture(ball_under(gradient, {5, 0, 0}), {converged, "lights.sky.rotation=90", "lights.sky.intensity=3"});
  EXPECT_TRUE(near(middle_color(turned), {3, 3, 5}, 0.03));
}

// A ball of radius 1 whose middle is 2 above a point hides a quarter of its light.
TEST(Environment, CastsShadows) {
  const std::string scene = R"({"image": {"width": 1, "height": 1},
    "camera": {"type": "orthographic", "height": 0.1, "position": [0, -5, 1]},
    "lights": [{"name": "sky", "type": "environment", "map": {"pixels": [[1]]}}],
    "objects": [{"shape": "quad", "size": 9, "material": {"diffuse": 1}},
                {"shape": "sphere", "transform": [{"translate": [0, 0, 2]}]}]})";
  EXPECT_NEAR(middle_color(picture(scene, {converged})).x, 0.75, 0.002);
  EXPECT_NEAR(middle_color(picture(scene, {"lights.sky.shadows=false"})).x, 1, 1e-4);
  EXPECT_NEAR(middle_color(picture(scene, {prefiltered})).x, 1, 1e-4);
}

TEST(Environment, ASmallSunAndASmoothMetalAreCleanAtTheUsualSamples) {
  const Vec3 sun = glm::normalize(Vec3{0.3, 0.5, 0.8});
  const std::string scene = ball_under(
      map_of([&](const Vec3& d) { return Vec3{glm::dot(d, sun) > 0.997 ? 100 : 0.3 + 0.2 * d.y}; }), {0, 0, 5}, 12);
  for (const std::string material :
       {R"({"diffuse": 1})", R"({"specular_model": "ggx", "metallic": 1, "roughness": 0.05})",
        R"({"specular_model": "ggx", "roughness": 0.3})"}) {
    const std::string set = "materials.ball=" + material;
    EXPECT_LT(mean_difference(picture(scene, {set}, bytes_format), picture(scene, {set, converged}, bytes_format)), 5)
        << material;
  }
}

TEST(Environment, ThePrefilteredOneIsNearTheIntegral) {
  const std::string scene = ball_under(R"("library:studio")", {1, 2, 5}, 16);
  for (const double roughness : {0.1, 0.4, 0.9}) {
    for (const double metallic : {0, 1}) {
      const std::string set =
          fmt::format(R"(materials.ball={{"specular_model": "ggx", "diffuse": 0.7, "metallic": {}, "roughness": {}}})",
                      metallic, roughness);
      const double levels = mean_difference(picture(scene, {set, prefiltered}, bytes_format),
                                            picture(scene, {set, "lights.sky.samples=1024"}, bytes_format));
      RecordProperty(fmt::format("levels_at_{}_{}", metallic, roughness), fmt::format("{:.1f}", levels));
      EXPECT_LT(levels, metallic > 0 ? 20 : 5) << set;
    }
  }
}

TEST(Environment, NegativeTexelsAreBlackAtAnySize) {
  for (const int width : {128, 130}) {
    const auto image =
        std::make_shared<const Image>(painted_image(width, width / 2, {ChannelType::float32}, [&](const Pixel& pixel) {
          return Vec4{pixel.x < width / 2 ? 1.0 : -5.0};
        }));
    const Environment map{std::array{image}, Encoding::linear};
    EXPECT_NEAR(look_up(map.prefiltered().diffuse, {0.5, 0.5}, Encoding::linear).x, 0.5, 0.02) << width;
  }
}

TEST(Environment, GivesTheSameBytesOnAnyNumberOfThreads) {
  std::vector<Image> images;
  for (const int threads : {1, 3})
    with_threads(threads, [&] { images.push_back(picture(ball_under(R"("library:daylight")", {1, 2, 5}, 40))); });
  EXPECT_EQ(count_differing(images[0], images[1]), 0);
}

TEST(Environment, EachMultisampleHasItsOwnRaysWithOrWithoutShadows) {
  const std::string quad = R"(objects.0={"shape": "quad", "size": 9})";
  const std::string scene = ball_under(gradient, {0, 0, 5}, 8);
  EXPECT_EQ(count_differing(
                picture(scene, {quad, "image.samples=4", "image.multisample=true"}),
                picture(scene, {quad, "image.samples=4", "image.multisample=true", "shading.shadows=false"}), 1e-5),
            0);
}

Vec3 sky_towards(const Vec3& direction, const Strings& sets, const Path& folder = {}) {
  const std::string scene = fmt::format(R"({{"image": {{"width": 1, "height": 1}},
    "camera": {{"position": [0, 0, 0], "look_at": {}}}}})",
                                        vector_text(direction, 9));
  return middle_color(draw(load(scene, sets, 0, folder).scene).image);
}

TEST(Skybox, ShowsTheMapToTheCameraAndInMirrors) {
  const std::string set = "image.background_map=" + gradient;
  EXPECT_TRUE(near(sky_towards({0.6, 0, 0.8}, {set}), {1.6, 1, 1.8}, 0.01));
  EXPECT_TRUE(near(sky_towards({1, 0, 0}, {set, "image.background_map.rotation=90"}), {1, 1, 2}, 0.01));
  const std::string mirror = R"(objects=[{"shape": "quad", "size": 9, "material": {"diffuse": 0, "mirror": 0.5},
                                          "transform": [{"translate": [0, 0, -1]}]}])";
  EXPECT_TRUE(near(sky_towards({0.6, 0, -0.8}, {set, mirror}), {0.8, 0.5, 0.9}, 0.01));
}

// By OpenGL's table, the first texel of each face lies towards these corners of the cube.
TEST(Skybox, ACubeMapHasOpenGlsLayout) {
  const std::array<Vec3, 6> firsts{
      {{1, 0.9, 0.9}, {-1, 0.9, -0.9}, {-0.9, 1, -0.9}, {-0.9, -1, 0.9}, {-0.9, 0.9, 1}, {0.9, 0.9, -1}}};
  const Scratch folder;
  std::string faces;
  for (int face = 0; face < 6; ++face) {
    const Path file = folder.write(fmt::format("{}.ppm", face), ppm(2, 2, {{51 * face, 255, 0}, {}, {}, {}}));
    faces += fmt::format("{}\"{}\"", face > 0 ? "," : "", file.string());
  }
  const std::string set = R"(image.background_map={"faces": [)" + faces + "]}";
  for (std::size_t face = 0; face < 6; ++face)
    EXPECT_TRUE(near(sky_towards(firsts.at(face), {set}), {0.2 * static_cast<double>(face), 1, 0})) << face;
  EXPECT_TRUE(contains(error_of([&] {
                         sky_towards({1, 0, 0}, {set, "image.background_map.faces.5=null"});
                       }),
                       "six images"));
}

}  // namespace
}  // namespace lambent
