#include "support/browser.h"

namespace lambent {
namespace {

/// The colour that the report's canvas shows some pixels to the right of its middle.
Json shown_at(Browser& browser, int offset) {
  return browser.value_of("[...$('#view').getContext('2d').getImageData($('#view').width / 2 + " +
                          std::to_string(offset) + ", $('#view').height / 2, 1, 1).data].slice(0, 3)");
}

TEST(Report, ShowsBothImagesAndKeepsNamesAsText) {
  const Scratch folder;
  const std::string name = "</script><img src=x onerror=alert(1)>";
  folder.write(
      "wall.json",
      replaced(R"({"camera": {"position": [0, 0, 5]}, "lights": [{"type": "directional", "to_light": [0, 0.8, 0.6]}],
    "objects": [{"name": "NAME", "shape": "quad", "size": 100, "material": {"diffuse": 1}}]})",
               "NAME", name));
  folder.write("<b>mine.ppm", ppm(8, 8, std::vector(64, glm::ivec3{153, 100, 153})));
  ASSERT_EQ(run_lambent(folder, {"compare", "wall.json", "<b>mine.ppm", "--report", "report.html"}).code, 1);
  Browser browser;
  browser.open("file://" + (folder / "report.html").string());
  ASSERT_TRUE(browser.wait_for("document.body.dataset.ready"));
  EXPECT_EQ(browser.value_of("$('#verdict').textContent"), "The images differ.");
  EXPECT_TRUE(contains(browser.value_of("$('#tables').textContent"), name));
  EXPECT_EQ(browser.value_of("document.querySelectorAll('img, b').length"), 0);
  EXPECT_EQ(browser.value_of("performance.getEntriesByType('resource').length"), 0);

  const Json reference{153, 153, 153};
  const Json test{153, 100, 153};
  EXPECT_EQ(shown_at(browser, -40), reference);
  EXPECT_EQ(shown_at(browser, 40), test);
  browser.drag("#view", {0, 0}, {100, 0});
  EXPECT_EQ(shown_at(browser, 40), reference);
  browser.click("#flicker");
  for (const Json& side : {test, reference, test})
    EXPECT_TRUE(eventually([&] { return shown_at(browser, 0) == side; }));

  browser.point_at("#view", {-10, 10});
  EXPECT_EQ(browser.value_of("$('#where').textContent"), "Pixel 3, 4");
  EXPECT_EQ(browser.value_of("$('#values').rows[3].innerText"), "difference\t0\t-53\t0\t0");
  const std::string zoom = browser.value_of("$('#zoom').textContent");
  browser.click("#out");
  EXPECT_EQ(2 * std::stoi(browser.value_of("$('#zoom').textContent").get<std::string>()), std::stoi(zoom));
}

TEST(Report, OfABatchShowsThumbnailsAndFailures) {
  const Scratch folder;
  folder.write("<b>bad.obj", "f 1 2 3\n");
  folder.write("jobs.json", R"({"jobs": [{"scene": ["library:ruby", "*.obj", "library:jade"], "size": "320x200",
    "output": "<b>{scene}.exr"}]})");
  ASSERT_EQ(run_lambent(folder, {"batch", "jobs.json", "--report", "report.html"}).code, 1);
  Browser browser;
  browser.open("file://" + (folder / "report.html").string());
  ASSERT_TRUE(browser.wait_for("document.images.length == 2 && document.images[1].naturalWidth == 160"));
  EXPECT_TRUE(contains(browser.value_of("$('#failures').textContent"), "<b>bad.obj:1"));
  EXPECT_EQ(browser.value_of("document.querySelectorAll('b').length"), 0);
  browser.screenshot("batch");
}

TEST(Report, OfADiagnosisNamesTheCause) {
  const Scratch folder;
  const Path conformance = source_dir / "tests/conformance";
  run_lambent(folder, {"diagnose", conformance / "cases/pixel-blinn.json", conformance / "faults/15.png", "--report",
                       "report.html"});
  Browser browser;
  browser.open("file://" + (folder / "report.html").string());
  ASSERT_TRUE(browser.wait_for("document.body.dataset.ready"));
  EXPECT_TRUE(contains(browser.value_of("$('#tables').textContent"), "--set shading.specular_model=phong"));
  browser.screenshot("report");
}

}  // namespace
}  // namespace lambent
