// Each case is a scene and the image that Mesa, POV-Ray, three.js or a tracer in doubles drew of it; cases/index.json
// says which.

#include <hwy/targets.h>

#include <algorithm>

#include "io/document/json.h"
#include "io/image/image_file.h"
#include "support/support.h"

namespace lambent {
namespace {

const Path cases = source_dir / "tests/conformance/cases";

/// Whether the 3 x 3 pixels around one span more than 6 levels.
bool is_on_edge(const Image& image, int x, int y) {
  Bounds span;
  for (int i = 0; i < 9; ++i) {
    extend(span, color_at(image, std::clamp(x + i % 3 - 1, 0, image.width - 1),
                          std::clamp(y + i / 3 - 1, 0, image.height - 1)));
  }
  return max_component(span.high - span.low) > 6;
}

/// A rasterizer snaps corners to 1/256 pixel, so a few samples on edges fall the other way. Truncating in place of
/// rounding would give a bias of 0.5.
testing::AssertionResult conforms(const Image& actual, const Image& expected) {
  if (actual.width != expected.width || actual.height != expected.height) return testing::AssertionFailure() << "size";
  int edges = 0;
  int wrong_on_edges = 0;
  int wrong_elsewhere = 0;
  double error_sum = 0;
  for (int y = 0; y < expected.height; ++y) {
    for (int x = 0; x < expected.width; ++x) {
      const Vec3 error = color_at(actual, x, y) - color_at(expected, x, y);
      const bool edge = is_on_edge(expected, x, y);
      edges += edge ? 1 : 0;
      if (max_component(glm::abs(error)) > 1) {
        ++(edge ? wrong_on_edges : wrong_elsewhere);
      } else {
        error_sum += (error.x + error.y + error.z) / 3;
      }
    }
  }
  const double bias = error_sum / (expected.width * expected.height - wrong_on_edges - wrong_elsewhere);
  const bool good = wrong_on_edges <= 0.005 * edges && wrong_elsewhere <= 3 && std::abs(bias) <= 0.1;
  return testing::AssertionResult{good} << wrong_on_edges << " of " << edges << " edge pixels and " << wrong_elsewhere
                                        << " others are wrong; bias " << bias;
}

Strings case_names() {
  const Node index = read_json_file(cases / "index.json");
  Strings names;
  for (const Entry& entry : Value{index}.entries()) names.emplace_back(entry.name);
  return names;
}

/// The only arguments that a case has are --time and its value.
double time_of(const std::string& name) {
  const Node index = read_json_file(cases / "index.json");
  const std::vector<Value> arguments = Value{index}[name]["arguments"].elements();
  return arguments.empty() ? 0 : std::stod(read_text(arguments.at(1)));
}

class Conformance : public testing::TestWithParam<std::string> {};

TEST_P(Conformance, MatchesTheOutsideRendererOnEveryInstructionSet) {
  const Scene scene = load_file(cases / (GetParam() + ".json"), {}, time_of(GetParam())).scene;
  const Image expected = read_image(cases / (GetParam() + ".png"));
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_TRUE(conforms(draw(scene, bytes_format).image, expected)) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

INSTANTIATE_TEST_SUITE_P(Cases, Conformance, testing::ValuesIn(case_names()), [](const auto& coefficient) {
  std::string name = coefficient.param;
  std::ranges::replace(name, '-', '_');
  return name;
});

TEST(ConformanceJudge, FailsFivePercentOnAShininess) {
  const Scene scene = load_file(cases / "pixel-blinn.json", {"materials.red.shininess=25.2"}).scene;
  EXPECT_FALSE(conforms(draw(scene, bytes_format).image, read_image(cases / "pixel-blinn.png")));
}

TEST(ShippedScenes, TheFirstTwoMatchTheirCases) {
  const Strings small{"image.width=320", "image.height=240"};
  const Scene cube = load_file(source_dir / "scenes/lambert-cube.json", small, 0.45).scene;
  EXPECT_TRUE(conforms(draw(cube, bytes_format).image, read_image(cases / "lambert-cube.png")));
  const Scene cubes =
      load_file(source_dir / "scenes/vertex-lit-cubes.json", {small[0], small[1], "objects.marker.visible=false"}, 7.1)
          .scene;
  EXPECT_TRUE(conforms(draw(cubes, bytes_format).image, read_image(cases / "vertex-lit-cubes-front.png")));
}

// The face towards the camera has N = -z: grey gives 0.5 / sqrt(3) = 0.2887, and red 0.5 more. Times 255: 73.6 and
// 201.1.
TEST(ShippedScenes, TheTurningCubeHasItsValueFromPaper) {
  for (const std::string shadows : {"false", "true"}) {
    const Scene scene = load_file(source_dir / "scenes/lambert-cube.json", {"shading.shadows=" + shadows}).scene;
    EXPECT_TRUE(near(color_at(draw(scene, bytes_format).image, 400, 392), {201, 74, 74}, 0));
  }
}

TEST(ShippedScenes, EachSceneAndMaterialIsLitAndRaisesNoWarning) {
  for (const char* folder : {"scenes", "materials"}) {
    for (const auto& entry : std::filesystem::directory_iterator{source_dir / folder}) {
      if (entry.path().extension() == ".mtl" || entry.path().extension() == ".py") continue;
      const LoadedScene loaded =
          load_file(entry.path(), {"image.width=64", "image.height=48", "shading.shadows=true"}, 7);
      EXPECT_EQ(text_of(loaded.findings.warnings), "");
      EXPECT_TRUE(std::ranges::any_of(draw(loaded.scene).tally.lights, &LightTally::seen)) << entry.path();
    }
  }
}

}  // namespace
}  // namespace lambent
