#include <gtest/gtest-spi.h>

#include "batch/batch_report.h"
#include "io/image/image_file.h"
#include "render/random_scenes.h"
#include "support/browser.h"
#include "support/program.h"

namespace lambent {
namespace {

/// The colour that the report's canvas shows some pixels to the right of and below its middle.
Json shown_at(Browser& browser, int offset, int down = 0) {
  return browser.value_of("[...$('#view').getContext('2d').getImageData($('#view').width / 2 + " +
                          std::to_string(offset) + ", $('#view').height / 2 + " + std::to_string(down) +
                          ", 1, 1).data].slice(0, 3)");
}

TEST(Browser, FailsATestWhosePageThrows) {
  EXPECT_NONFATAL_FAILURE(Browser{}.open("data:text/html,<script>reportError(Error('mishap'))</script>"), "mishap");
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

  browser.press({"Escape"});
  browser.point_at("#view", {-10, 10});
  EXPECT_EQ(browser.value_of("$('#where').textContent"), "Pixel 3, 4");
  EXPECT_EQ(browser.value_of("$('#values').rows[3].innerText"), "difference\t0\t-53\t0\t0");
  const std::string zoom = browser.value_of("$('#zoom').textContent");
  browser.click("#out");
  EXPECT_EQ(2 * std::stoi(browser.value_of("$('#zoom').textContent").get<std::string>()), std::stoi(zoom));
}

void open_report(Browser& browser, const Scratch& folder) {
  browser.open("file://" + (folder / "report.html").string());
  EXPECT_TRUE(browser.wait_for("document.body.dataset.ready"));
}

TEST(Report, LeadsToEachOfAFewWrongPixels) {
  const Scratch folder;
  constexpr int width = 1920;
  std::vector pixels(std::size_t{width} * 1080, glm::ivec3{100});
  folder.write("right.ppm", ppm(width, 1080, pixels));
  for (const auto& [x, y, level] :
       {std::array{5, 7, 110}, {1500, 900, 200}, {1501, 901, 120}, {700, 300, 150}, {1919, 8, 105}})
    pixels[pixel_index(width, {x, y})].y = level;
  folder.write("wrong.ppm", ppm(width, 1080, pixels));
  run_lambent(folder, {"compare", "right.ppm", "wrong.ppm", "--report", "report.html"});
  Browser browser;
  browser.resize({1280, 800});
  open_report(browser, folder);
  EXPECT_EQ(browser.text("#cluster"), "cluster 1 of 4, 2 pixels");
  EXPECT_EQ(browser.text("#conditions"), "tolerance 1 of 255");
  const auto held = [&] { return browser.value_of("$('#where').textContent"); };
  browser.point_at("#view", {100, 100});
  EXPECT_EQ(held(), "Pixel 1500, 900, held");
  EXPECT_EQ(shown_at(browser, -6, -6), (Json{100, 200, 100}));
  browser.screenshot("report-cluster");
  browser.press({"n", "Right"});
  EXPECT_EQ(held(), "Pixel 701, 300, held");
  browser.click("#actual");
  browser.press({"+", "+", "Shift+Right"});  // 80 pixels of the screen are 20 of the image
  browser.click("#view", {40, 0});
  EXPECT_EQ(held(), "Pixel 730, 300, held");

  browser.press({"0"});
  const std::string marked =
      "$('#view').getContext('2d').getImageData(0, 0, $('#view').width, $('#view').height).data"
      ".filter((v, i, d) => i % 4 == 0 && v == 255 && d[i + 1] == 64).length";
  EXPECT_GT(browser.value_of(marked), 100);
  browser.screenshot("report-marks");
  browser.press({"m"});
  EXPECT_EQ(browser.value_of(marked), 0);

  browser.press({"1"});
  browser.resize({390, 800}, 2);
  EXPECT_EQ(browser.text("#zoom"), "100%");
  EXPECT_EQ(browser.value_of("$('#view').width / $('#view').clientWidth"), 2);
  EXPECT_EQ(browser.value_of("$('aside').offsetTop >= $('main').offsetTop + $('main').offsetHeight"), true);
  EXPECT_TRUE(browser.fits_its_width());
}

TEST(Report, StatesItsConditionsAndTheFilesOwnValues) {
  const Scratch folder;
  folder.write("wall.json", lit_wall);
  write_png(folder / "half.png", {{0.8, 0.8, 0.8, 0.5}, {0.8, 0.8, 0.8, 0.5}});
  folder.write("mask.ppm", ppm(2, 1, {{0, 0, 0}, {255, 255, 255}}));
  run_lambent(folder, {"compare", "wall.json", "half.png", "--mask", "mask.ppm", "--set", "image.transparent=true",
                       "--report", "report.html"});
  Browser browser;
  open_report(browser, folder);
  EXPECT_TRUE(contains(browser.text("#conditions"), "mask.ppm"));
  EXPECT_TRUE(contains(browser.text("#conditions"), "image.transparent=true"));
  EXPECT_TRUE(contains(browser.text("#values"), "test\t102\t102\t102\t127.5"));
  EXPECT_TRUE(contains(browser.text("#values"), "test as stored\t52428\t52428\t52428\t32768"));

  run_lambent(folder, {"compare", "wall.json", "half.png", "--aov", "depth", "--report", "report.html"});
  open_report(browser, folder);
  EXPECT_TRUE(contains(browser.text("#conditions"), "to 5 (white)"));
}

TEST(Report, OfASuiteShowsFailuresFirstAndLinksToTheirPages) {
  const Scratch folder;
  for (const std::string name : {"a", "z/<b> #1?"}) folder.write("r/" + name + ".json", lit_wall);
  folder.write("t/a.ppm", ppm(8, 8, std::vector(64, glm::ivec3{153})));
  folder.write("t/z/<b> #1?.ppm", ppm(8, 8, std::vector(64, glm::ivec3{100})));
  ASSERT_EQ(run_lambent(folder, {"compare", "r", "t", "--report", "out/index.html"}).code, 1);
  Browser browser;
  browser.open("file://" + (folder / "out/index.html").string());
  ASSERT_TRUE(browser.wait_for("document.images.length == 4 && document.images[2].naturalWidth == 8"));
  EXPECT_EQ(browser.value_of("[...$('#tasks').children].map(pair => pair.className).join()"), "failed,passed");
  EXPECT_TRUE(contains(browser.text(".failed"), "z/<b> #1?.ppm"));
  EXPECT_TRUE(contains(browser.text(".failed"), "Wrong pixels: 64 of 64"));
  EXPECT_EQ(browser.value_of("document.querySelectorAll('b').length"), 0);
  browser.click(".failed img");
  ASSERT_TRUE(browser.wait_for("document.body.dataset.ready"));
  EXPECT_EQ(browser.text("#verdict"), "The images differ.");
}

TEST(Report, ShowsExcusedAndMaskedPixels) {
  const Scratch folder;
  // The edge lies 1/32 pixel from the middle of the second pixel, which may so be lit or not.
  folder.write("edge.json", R"({"camera": {"position": [0, 0, 5], "fov_y": 90}, "image": {"samples": 1},
    "objects": [{"shape": "mesh", "material": {"emissive": 1}, "triangles": [0, 1, 2],
                 "positions": [0.3125, -99, 0, 99, 0, 0, 0.3125, 99, 0]}]})");
  folder.write("mine.ppm", ppm(3, 1, std::vector(3, glm::ivec3{255})));
  folder.write("mask.ppm", ppm(3, 1, {{0, 0, 0}, {255, 255, 255}, {255, 255, 255}}));
  ASSERT_EQ(
      run_lambent(folder, {"compare", "edge.json", "mine.ppm", "--mask", "mask.ppm", "--report", "report.html"}).code,
      0);
  Browser browser;
  open_report(browser, folder);
  browser.click("#view");
  EXPECT_EQ(browser.value_of("$('#where').textContent"), "Pixel 1, 0, held, excused by a shift");
  browser.click("#test");
  EXPECT_GT(shown_at(browser, 0)[1].get<int>(), shown_at(browser, 0)[0].get<int>() + 50);
  browser.click("#veils");
  EXPECT_EQ(shown_at(browser, 0), (Json{255, 255, 255}));
  browser.click("#heat");
  EXPECT_EQ(shown_at(browser, 0), (Json{51, 153, 102}));
  EXPECT_EQ(shown_at(browser, -browser.value_of("Math.floor($('#view').width / 3)").get<int>()), (Json{0, 51, 102}));
}

/// Whether no number in a table is broken over two lines.
bool keeps_numbers_whole(Browser& browser) {
  return browser.value_of(
      R"([...document.querySelectorAll('td')].filter(cell => cell.firstChild).every(({firstChild: text}) =>
    [...text.data.matchAll(/\d[\d.]+\d/g)].every(({index, 0: number}) => {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + number.length);
      return range.getClientRects().length == 1;
    })))");
}

void write_floats(const Path& file, const Pixel& size, const std::function<Vec3(const Pixel&)>& color) {
  const Image image = painted_image(size.x, size.y, {ChannelType::float32}, [&](const Pixel& pixel) {
    return Vec4{color(pixel), 1};
  });
  write_image(anywhere(file), image, format_for(file, {}, false), Encoding::linear);
}

TEST(Report, ShowsDepthsWithTheDigitsThatTellThemApart) {
  const Scratch folder;
  const auto depth = [](const Pixel& pixel) { return pixel.x == 0 ? 0.5 : 0.999 + pixel.x * 1e-5; };
  write_floats(folder / "a.exr", {33, 33}, [&](const Pixel& pixel) { return Vec3{depth(pixel)}; });
  write_floats(folder / "b.exr", {33, 33}, [&](const Pixel& pixel) { return Vec3{depth(pixel) + 3e-6}; });
  const Outcome compared =
      run_lambent(folder, {"compare", "a.exr", "b.exr", "--tolerance", "1e-6", "--report", "report.html"});
  EXPECT_FALSE(contains(compared.out, "of 255"));
  Browser browser;
  browser.resize({900, 500});
  open_report(browser, folder);
  browser.press({"Down", "Down"});
  EXPECT_TRUE(browser.wait_for("$('aside').scrollTop > 0"));
  browser.click("#reference");
  browser.click("#view");
  EXPECT_TRUE(contains(browser.text("#values"), "reference\t0.99916\ntest\t0.999163\n"));
  browser.press({"Escape"});
  EXPECT_NEAR(shown_at(browser, 0)[0], 128, 8);  // the median, which a linear scale would leave white
  EXPECT_TRUE(keeps_numbers_whole(browser));
}

TEST(Report, OfNoiseAt1080pIsUnder10MbAndKeepsItsWorstPixelExact) {
  const Scratch folder;
  Random random{1};
  for (const double worst : {0.25, 123.456}) {
    write_floats(folder / (worst < 1 ? "a.exr" : "b.exr"), {1920, 1080}, [&](const Pixel& pixel) {
      return pixel == Pixel{700, 300} ? Vec3{worst} : random.vector(0, 1);
    });
  }
  run_lambent(folder, {"compare", "a.exr", "b.exr", "--report", "report.html"});
  EXPECT_LT(file_size(folder / "report.html"), 10'000'000);
  Browser browser;
  open_report(browser, folder);
  EXPECT_EQ(browser.value_of("$('#where').textContent"), "Pixel 700, 300, held");
  EXPECT_TRUE(contains(browser.text("#values"), "reference\t0.25\t0.25\t0.25\t1\ntest\t123.46\t"));
  browser.click("#view", {100, 100});
  EXPECT_TRUE(contains(browser.value_of("$('#where').textContent"), "values rounded"));
}

TEST(Report, OfAScreenshotShowsThePicturesLinedUp) {
  const Scratch folder;
  const Path scene = source_dir / "tests/conformance/cases/pixel-blinn.json";
  ASSERT_EQ(run_lambent(folder, {"render", scene, "-o", "own.png"}).code, 0);
  const Image own = read_image(folder / "own.png");
  folder.write("shot.png", encode_png(painted_image(own.width + 4, own.height + 32, {},
                                                    [&](const Pixel& pixel) {
                                                      const Pixel inside = pixel - Pixel{2, 30};
                                                      return contains(Region{.size = {own.width, own.height}}, inside)
                                                                 ? stored_values(own, inside)
                                                                 : Vec4{0.8, 0.8, 0.8, 1};
                                                    }),
                                      Encoding::linear));
  run_lambent(folder, {"diagnose", scene, "shot.png", "--report", "report.html"});
  Browser browser;
  open_report(browser, folder);
  EXPECT_TRUE(contains(browser.text("#verdict"), "lies at (2, 30)"));
  EXPECT_EQ(browser.value_of("$('#clusters').hidden"), true);
  EXPECT_TRUE(contains(browser.text("#values"), "difference\t0\t0\t0\t0"));
}

TEST(Report, OfAFitNamesItsFilesAndWhatWasFitted) {
  const Scratch folder;
  const Path scene = source_dir / "scenes/still-life.json";
  ASSERT_EQ(run_lambent(folder, {"render", scene, "-o", "<b>shot.png", "--size", "96x54", "--set",
                                 "materials.red.diffuse.1=0.3"})
                .code,
            0);
  ASSERT_EQ(run_lambent(folder, {"fit", scene, "<b>shot.png", "--material", "red", "--report", "fit.html"}).code, 0);
  Browser browser;
  browser.resize({360, 800});
  browser.open("file://" + (folder / "fit.html").string());
  EXPECT_TRUE(browser.shows("#title", "still-life.json fitted to <b>shot.png"));
  EXPECT_TRUE(contains(browser.text("h1"), "the material red reproduces"));
  EXPECT_TRUE(browser.fits_its_width());
  EXPECT_TRUE(keeps_numbers_whole(browser));
  browser.screenshot("fit-narrow");
}

TEST(Report, OfADatasetListsAModelThatFailsOnce) {
  const Scratch folder;
  folder.write("models/bad.obj", "f 1 2 3\n");
  folder.write("models/good.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  const Outcome made = run_lambent(
      folder, {"dataset", "models", "--views", "6", "--size", "16x16", "-o", "out", "--report", "report.html"});
  EXPECT_EQ(made.err.find("error:"), made.err.rfind("error:")) << made.err;
  Browser browser;
  browser.open("file://" + (folder / "report.html").string());
  EXPECT_TRUE(browser.shows(".failed", "and 5 more"));
  EXPECT_LT(browser.text(".rendered").size(), 200);
  EXPECT_TRUE(contains(made.out, "bad.obj, and 5 more: "));
  EXPECT_EQ(browser.value_of("$('#tasks').children.length"), 7);
}

TEST(Report, OfABatchKeepsItsFilterOnTheWayBackAndKnowsWhenItWasMoved) {
  const Scratch folder;
  folder.write("jobs.json",
               R"({"jobs": [{"scene": ["library:ruby", "library:jade"], "size": "24x16", "output": "{scene}.png"}]})");
  ASSERT_EQ(run_lambent(folder, {"batch", "jobs.json", "--report", "report.html"}).code, 0);
  Browser browser;
  browser.open("file://" + (folder / "report.html").string());
  browser.type("#name", "jade");
  browser.click("img");
  ASSERT_TRUE(browser.wait_for("document.contentType == 'image/png'"));
  browser.value_of("history.back()");
  EXPECT_TRUE(browser.wait_for("$('#count')?.textContent == '1 of 2 tasks' && $('#name').value == 'jade'"));
  remove(folder / "ruby.png");
  browser.open("file://" + folder.write("beside.html", folder.read("report.html")).string());
  browser.click("a[href$='jade.png'] img");
  EXPECT_TRUE(browser.wait_for("document.contentType == 'image/png'"));
  browser.open("file://" + folder.write("elsewhere/report.html", folder.read("report.html")).string());
  EXPECT_TRUE(browser.shows("#links", "have been moved"));
  EXPECT_EQ(browser.value_of("document.links.length"), 0);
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
  EXPECT_TRUE(contains(browser.text(".failed"), "<b>bad.obj:1"));
  EXPECT_TRUE(contains(browser.text(".rendered"), "from library:"));
  EXPECT_EQ(browser.value_of("document.querySelectorAll('b').length"), 0);
  browser.screenshot("batch");
  browser.resize({390, 800});
  EXPECT_TRUE(browser.fits_its_width());
  browser.screenshot("batch-narrow");
  browser.type("#name", "JADE");
  EXPECT_EQ(browser.text("#count"), "1 of 3 tasks");
  browser.type("#name", "");
  browser.value_of("$('#status').focus()");
  browser.press({"f"});
  EXPECT_EQ(browser.value_of("[...$('#tasks').children].map(task => task.className).join()"), "failed");
}

TEST(Report, OfABatchListsADryRunAndLinksToTheImages) {
  const Scratch folder;
  folder.write("jobs.json", R"({"jobs": [{"scene": "library:ruby", "size": "24x16", "output": "out/a #1?.png"}]})");
  Browser browser;
  ASSERT_EQ(run_lambent(folder, {"batch", "jobs.json", "--dry-run", "--report", "dry.html"}).code, 0);
  browser.open("file://" + (folder / "dry.html").string());
  EXPECT_TRUE(browser.shows(".pending", "from library:ruby"));
  ASSERT_EQ(run_lambent(folder, {"batch", "jobs.json", "--report", "report.html"}).code, 0);
  browser.open("file://" + (folder / "report.html").string());
  browser.click("img");
  EXPECT_TRUE(browser.wait_for("document.contentType == 'image/png' && document.images[0].naturalWidth == 24"));
}

TEST(Report, OfALargeBatchSamplesEveryVariant) {
  const Tasks tasks{6001, [](std::size_t i) -> Task {
                      if (i == 6000) return {.scene = "0", .scene_options = {.sets = {{"side=rare"}}}};
                      return {.scene = std::to_string(i / 2),
                              .scene_options = {.sets = {{i % 2 == 0 ? "side=front" : "side=back"}}}};
                    }};
  const BatchResult result{std::vector(tasks.size(), TaskResult{.status = Status::rendered})};
  std::map<std::string, int> counts;
  for (const std::size_t i : sample_of_tasks(tasks, result, 2000)) ++counts[tasks[i].scene_options.sets[0].assignment];
  EXPECT_NEAR(counts["side=front"], 1000, 100);
  EXPECT_NEAR(counts["side=back"], 1000, 100);
  EXPECT_EQ(counts["side=rare"], 1);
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
  browser.resize({1280, 720});
  browser.click("#fit");
  EXPECT_TRUE(browser.fits_its_width());
  browser.screenshot("report");
  browser.resize({390, 1000});
  browser.click("#fit");
  EXPECT_TRUE(browser.fits_its_width());
  browser.screenshot("report-narrow");
}

}  // namespace
}  // namespace lambent
