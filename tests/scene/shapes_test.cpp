#include "scene/shapes.h"

#include "scene/normals.h"
#include "support/support.h"

namespace lambent {
namespace {

/// Red and green above, blue and white below.
std::string quartered(const Scratch& folder) {
  return R"(objects.0.material={"diffuse": 0, "emissive_map": {"filter": "nearest", "file": ")" +
         folder.write("map.ppm", ppm(2, 2, {{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {255, 255, 255}})).string() + "\"}}";
}

void expect_upright(const Image& image) {
  EXPECT_TRUE(near(color_at(image, 0, 0), {1, 0, 0}));
  EXPECT_TRUE(near(color_at(image, 1, 0), {0, 1, 0}));
  EXPECT_TRUE(near(color_at(image, 0, 1), {0, 0, 1}));
}

const std::string four_pixels = R"({"image": {"width": 2, "height": 2},
  "camera": {"type": "orthographic", "height": 1, "position": [0, 0, 5]}, "objects": [{"shape": "box"}]})";

TEST(Shapes, TexturesReadRightlyFromOutside) {
  const Scratch folder;
  for (const std::string position : {"[0, 0, 5]", "[5, 0, 0]", "[0, 0, -5]", "[-5, 0, 0]"}) {
    expect_upright(picture(four_pixels, {quartered(folder), "camera.position=" + position}));
  }
  expect_upright(picture(four_pixels, {quartered(folder), "objects.0.shape=quad"}));
  expect_upright(picture(four_pixels, {quartered(folder), "objects.0.shape=sphere"}));
  expect_upright(picture(four_pixels, {quartered(folder), "objects.0.shape=sphere", "objects.0.segments=16"}));
}

TEST(Shapes, AMapIsScaledThenOffsetThenFlipped) {
  const Scratch folder;
  const auto top_left = [&](const std::string& set) {
    return color_at(picture(four_pixels, {quartered(folder), "objects.0.material.emissive_map." + set}), 0, 0);
  };
  EXPECT_TRUE(near(top_left("flip_v=true"), {0, 0, 1}));
  EXPECT_TRUE(near(top_left("offset=[0.5, 0]"), {0, 1, 0}));
  EXPECT_TRUE(near(top_left("scale=[3, 0.5]"), {1, 1, 1}));  // (0.25, 0.75) becomes (0.75, 0.375)
}

TEST(Shapes, EachFaceOfABoxIsSplitFromItsLowestCornerToItsHighest) {
  const Mesh box = unit_box();
  for (const Triangle& triangle : box.triangles) {
    const Vec3f diagonal = box.positions[triangle.x] - box.positions[triangle.y];
    Bounds bounds;
    for (int i = 0; i < 3; ++i) extend(bounds, Vec3{box.positions[triangle[i]]});
    int ends = 0;
    for (int i = 0; i < 3; ++i)
      ends += Vec3{box.positions[triangle[i]]} == bounds.low || Vec3{box.positions[triangle[i]]} == bounds.high ? 1 : 0;
    EXPECT_EQ(ends, 2);
    EXPECT_GT(glm::dot(glm::cross(diagonal, box.positions[triangle.x] - box.positions[triangle.z]),
                       box.positions[triangle.x]),
              0);
  }
}

TEST(Normals, AreWeightedByAngleAndStopAtACrease) {
  // At a box's corner each face has one triangle or two, but always 90 degrees.
  const Mesh box = unit_box();
  const Attribute<Vec3f> round = smooth_normals(box, 180);
  const Attribute<Vec3f> creased = smooth_normals(box, 89);
  for (std::size_t t = 0; t < box.triangles.size(); ++t) {
    for (int i = 0; i < 3; ++i) {
      EXPECT_TRUE(near(round.values[round.indices[t][i]], glm::normalize(box.positions[box.triangles[t][i]])));
      EXPECT_EQ(max_component(glm::abs(creased.values[creased.indices[t][i]])), 1);
    }
  }
}

}  // namespace
}  // namespace lambent
