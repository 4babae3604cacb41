#include "render/samples.h"

#include <set>

#include "support/support.h"

namespace lambent {
namespace {

TEST(Samples, AnyCountHasOneSampleInEachRowAndColumn) {
  for (const int count : {1, 2, 3, 4, 5, 6, 8, 16, 17, 100, 4096}) {
    std::set<int> rows;
    std::set<int> columns;
    for (const Vec2& position : sample_positions(count)) {
      columns.insert(static_cast<int>(position.x * count));
      rows.insert(static_cast<int>(position.y * count));
    }
    EXPECT_EQ(rows.size(), count);
    EXPECT_EQ(columns.size(), count);
    EXPECT_EQ(*rows.rbegin(), count - 1);
  }
}

TEST(Samples, APixelIsTheMeanOfItsOwnSamplesAcrossBlocks) {
  // The quad covers pixel columns 0 to 17 and a fifth of column 18.
  for (const std::string samples : {"5", "300"}) {
    const Image image = picture(
        R"({"image": {"width": 20, "height": 19}, "camera": {"type": "orthographic", "height": 19, "position": [0, 0, 1]},
      "objects": [{"shape": "quad", "size": 100, "material": {"emissive": 1}, "transform": [{"translate": [-41.8, 0, 0]}]}]})",
        {"image.samples=" + samples});
    for (int y = 0; y < 19; ++y) {
      EXPECT_TRUE(near({color_at(image, 17, y).x, color_at(image, 18, y).x, color_at(image, 19, y).x}, {1, 0.2, 0}));
    }
  }
}

}  // namespace
}  // namespace lambent
