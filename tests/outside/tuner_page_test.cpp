#include <httplib.h>

#include "support/browser.h"
#include "support/program.h"

namespace lambent {
namespace {

const std::string two_balls = R"({"image": {"width": 320, "height": 200}, "camera": {"position": [0, 0, 8]},
  "lights": [{"type": "directional", "to_light": [0, 0, 1]}],
  "materials": {"<b>left": {"diffuse": 0.4}, // first
                "middle": {"diffuse": 0.8, "shininess": "= 2 * 8"}},
  "objects": [{"shape": "sphere", "material": "<b>left", "transform": [{"translate": [-3, 0, 0]}]},
              {"shape": "sphere", "radius": 1.5, "material": "middle"}]})";

class TunerPage : public ProgramTest {
 protected:
  void start(Strings arguments) {
    arguments.insert(arguments.begin(), {LAMBENT_PROGRAM, "tune"});
    tuner.emplace(folder, arguments);
    ASSERT_TRUE(eventually([&] { return tuner->out().ends_with('\n'); })) << tuner->err();
    address = trimmed(tuner->out());
  }

  std::optional<Process> tuner;
  std::string address;
};

int middle_level(Browser& browser) {
  EXPECT_TRUE(browser.wait_for("$('#view').dataset.final"));
  return browser.value_of("$('#view').getContext('2d').getImageData(160, 100, 1, 1).data[0]");
}

TEST_F(TunerPage, PicksSlidesAndSavesThatValueAlone) {
  start({folder.write("balls.json", two_balls)});
  Browser browser;
  browser.open(address);
  EXPECT_EQ(middle_level(browser), 204);
  EXPECT_EQ(browser.value_of("$('#materials').selectedOptions[0].text"), "<b>left");
  browser.click("#view");
  ASSERT_TRUE(browser.wait_for("$('#materials').selectedOptions[0].text == 'middle'"));
  EXPECT_TRUE(contains(browser.value_of("$('#probe').textContent"), "N.L"));

  const std::string row = "[data-path='materials.middle.diffuse']";
  browser.drag(row + " [type=range]", {0, 0}, {-60, 0});
  const std::string typed = browser.value_of("$(\"" + row + " [type=number]\").value");
  EXPECT_LT(std::stod(typed), 0.4);
  EXPECT_NEAR(middle_level(browser), 255 * std::stod(typed), 0.51);
  browser.click("#undo");
  EXPECT_EQ(middle_level(browser), 204);
  browser.click("#redo");
  browser.click("#save");
  ASSERT_TRUE(browser.wait_for("$('#message').textContent == 'Saved balls.json.'"));
  EXPECT_EQ(folder.read("balls.json"), replaced(two_balls, "0.8", typed));

  browser.click("#terms [value=specular]");
  EXPECT_EQ(middle_level(browser), 0);
  browser.click("#terms [value='']");
  browser.drag("#view", {0, 0}, {-300, 0});  // to the unlit side
  EXPECT_EQ(middle_level(browser), 0);
  EXPECT_EQ(browser.value_of("document.querySelectorAll('b').length"), 0);
}

TEST_F(TunerPage, FitsToATarget) {
  folder.write("balls.json", two_balls);
  ASSERT_EQ(run({"render", "balls.json", "-o", "target.png", "--set", "materials.middle.diffuse=0.2"}).code, 0);
  start({"balls.json", "--target", "target.png"});
  Browser browser;
  browser.open(address);
  EXPECT_EQ(middle_level(browser), 204);
  browser.click("#modes [value=difference]");
  EXPECT_EQ(middle_level(browser), 255);
  browser.click("#view");
  ASSERT_TRUE(browser.wait_for("$('#materials').selectedOptions[0].text == 'middle'"));
  browser.click("#fit");
  ASSERT_TRUE(browser.wait_for("$('#message').textContent.includes('RMSE')"));
  EXPECT_EQ(middle_level(browser), 0);
}

TEST_F(TunerPage, ShowsAShippedScene) {
  start({source_dir / "scenes/still-life.json"});
  Browser browser;
  browser.open(address);
  middle_level(browser);
  browser.click("#view");
  EXPECT_TRUE(browser.wait_for("$('#probe').textContent.includes('N.L')"));
  browser.screenshot("tuner");
}

TEST_F(TunerPage, RefusesStrangersAndLargeRequests) {
  start({"wall.json"});
  ASSERT_TRUE(address.starts_with("http://127.0.0.1:"));
  const std::string origin = address.substr(0, address.find("/?"));
  const std::string state = "/state" + address.substr(address.find('?'));
  const auto status = [&](const std::string& path, const httplib::Headers& headers, const std::string& body = "{}") {
    const httplib::Result result = httplib::Client{origin}.Post(path, headers, body, "text/plain");
    return result ? result->status : 0;
  };
  EXPECT_EQ(status(state, {{"Origin", origin}}), 200);
  EXPECT_EQ(status("/state", {}), 403);
  EXPECT_EQ(status(state + "0", {}), 403);
  EXPECT_EQ(status(state, {{"Origin", "http://example.org"}}), 403);
  EXPECT_EQ(status(state, {{"Host", "example.org"}}), 403);
  EXPECT_EQ(status(state, {{"Content-Length", "99999999"}}), 413);
  EXPECT_EQ(status(state, {}, "[1, "), 400);
  expect_refusal({"tune", "wall.json", "--port", origin.substr(origin.rfind(':') + 1)}, "cannot listen on port", 3);
}

}  // namespace
}  // namespace lambent
