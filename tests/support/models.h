#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "support/support.h"

namespace lambent {

/// A folder in which to write a model and look at it.
class ModelTest : public testing::Test {
 protected:
  /// Straight down on the square from (0, 0) to (4, 4), one pixel a unit, under a light along the view. Every
  /// material is Phong, so white is lit to 1.
  [[nodiscard]] LoadedScene scene_of(const std::string& name, std::string_view bytes, Strings sets = {}) const {
    folder.write(name, bytes);
    sets.insert(sets.begin(), "objects.0.file=" + (folder / name).string());
    return load(R"({"image": {"width": 4, "height": 4}, "shading": {"specular_model": "blinn"},
      "camera": {"type": "orthographic", "height": 4, "position": [2.01, 2, 9], "look_at": [2.01, 2, 0]},
      "lights": [{"type": "directional", "to_light": [0, 0, 1]}], "objects": [{"shape": "mesh"}]})",
                sets);
  }

  [[nodiscard]] Image picture_of(const std::string& name, std::string_view bytes, const Strings& sets = {}) const {
    return draw(scene_of(name, bytes, sets).scene).image;
  }

  /// The picture as rows of # and ., from the top.
  [[nodiscard]] std::string outline_of(const std::string& name, std::string_view bytes) const {
    const Image image = picture_of(name, bytes);
    std::string rows;
    for (int i = 0; i < 16; ++i)
      rows += std::string{i > 0 && i % 4 == 0 ? " " : ""} + (color_at(image, i % 4, i / 4) == Vec3{0} ? '.' : '#');
    return rows;
  }

  [[nodiscard]] std::string refusal_of(const std::string& name, std::string_view bytes) const {
    return error_of([&] { static_cast<void>(scene_of(name, bytes)); });
  }

  [[nodiscard]] std::string warnings_of(const std::string& name, std::string_view bytes,
                                        const Strings& sets = {}) const {
    return text_of(scene_of(name, bytes, sets).findings.warnings);
  }

  /// Red and green above, blue and white below.
  void write_quarters(const Path& name) const { folder.write(name, quarters); }

  static void expect_quarters(const Image& image, double brightness = 1) {
    EXPECT_TRUE(near(color_at(image, 0, 0), {brightness, 0, 0}));
    EXPECT_TRUE(near(color_at(image, 3, 0), {0, brightness, 0}));
    EXPECT_TRUE(near(color_at(image, 0, 3), {0, 0, brightness}));
  }

  const std::string quarters = ppm(2, 2, {{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {255, 255, 255}});
  Scratch folder;
};

/// The numbers as a binary file holds them.
template <typename Number>
std::string bytes_of(std::initializer_list<Number> numbers, std::endian order = std::endian::little) {
  std::string bytes;
  for (const Number number : numbers) {
    auto raw = std::bit_cast<std::array<char, sizeof(Number)>>(number);
    if (order != std::endian::native) std::ranges::reverse(raw);
    bytes.append(raw.data(), raw.size());
  }
  return bytes;
}

}  // namespace lambent
