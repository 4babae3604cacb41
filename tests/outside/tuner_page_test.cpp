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

/// A wall that faces its light, so that its pixels are its diffuse.
const std::string plain_wall = R"({"image": {"width": 320, "height": 200}, "camera": {"position": [0, 0, 8]},
  "lights": [{"type": "directional", "to_light": [0, 0, 1]}],
  "objects": [{"shape": "quad", "size": 99, "material": {"diffuse": [0.8, 0.6, 0.4]}}]})";

class TunerServer : public ProgramTest {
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

class TunerPage : public TunerServer {
 protected:
  void open(const Strings& arguments) {
    start(arguments);
    browser.open(address);
    middle();
  }

  void open_scene_text(const std::string& text) { open({folder.write("s.json", text)}); }

  /// The colour in the middle of the finished picture.
  Json middle() {
    EXPECT_TRUE(browser.wait_for("$('#view').dataset.final"));
    return browser.value_of(
        "[...$('#view').getContext('2d').getImageData($('#view').width / 2, $('#view').height / 2, 1, "
        "1).data].slice(0, 3)");
  }

  bool comes_to_show(const Json& color) {
    return eventually([&] { return middle() == color; });
  }

  static std::string field(const std::string& label) { return "#material .field[aria-label='" + label + "']"; }
  Json typed_in(const std::string& label) { return browser.value_of("$(\"" + field(label) + "\").value"); }

  void enter(const std::string& label, const std::string& text) {
    browser.type(field(label), text);
    browser.press({"Enter"});
  }

  /// As an editor would.
  void edit(const std::string& file, std::string_view from, std::string_view to) {
    write_file(folder / file, replaced(folder.read(file), from, to));
  }

  testing::AssertionResult save_says(const std::string& part) {
    browser.press({"Escape"});
    browser.click("#save");
    return browser.shows("#message", part);
  }

  bool is_unsaved() { return browser.value_of("$('#save').classList.contains('due')"); }

  Browser browser;
};

TEST_F(TunerPage, PicksSlidesAndSavesThatValueAlone) {
  open_scene_text(two_balls);
  EXPECT_EQ(middle()[0], 204);
  EXPECT_EQ(browser.value_of("$('#materials').selectedOptions[0].text"), "<b>left");
  EXPECT_EQ(browser.value_of("$('#timeline').hidden"), true);
  browser.click("#view");
  ASSERT_TRUE(browser.wait_for("$('#materials').selectedOptions[0].text == 'middle'"));
  EXPECT_TRUE(browser.shows("#probe", "N.L"));

  browser.drag("[data-path='materials.middle.diffuse'] [type=range]", {0, 0}, {-60, 0});
  const std::string typed = typed_in("diffuse r");
  EXPECT_LT(std::stod(typed), 0.4);
  EXPECT_NEAR(middle()[0], 255 * std::stod(typed), 0.51);
  browser.click("#undo");
  EXPECT_EQ(middle()[0], 204);
  browser.click("#redo");
  ASSERT_TRUE(save_says("Saved s.json."));
  EXPECT_EQ(folder.read("s.json"), replaced(two_balls, "0.8", typed));
  browser.click("#message .close");
  EXPECT_EQ(browser.text("#message"), "");
  browser.click("#undo");
  EXPECT_EQ(middle()[0], 204);

  browser.click("#terms [value=specular]");
  EXPECT_EQ(middle()[0], 0);
  EXPECT_EQ(browser.value_of("document.querySelectorAll('b').length"), 0);
}

TEST_F(TunerPage, MergesByComponentAndAsksWhereBothSidesChangedOne) {
  open_scene_text(plain_wall);
  enter("diffuse r", "0.2");
  edit("s.json", "0.6", "1");
  ASSERT_TRUE(save_says("Saved"));
  EXPECT_TRUE(contains(folder.read("s.json"), "[0.2, 1, 0.4]"));

  for (const auto& [answer, from, to, result] :
       {std::array{"mine", "0.4", "0.3", "[0.5, 1, 0.7]"}, {"theirs", "0.7", "0.1", "[0.6, 1, 0.1]"}}) {
    const bool keeps_mine = answer == std::string{"mine"};
    enter("diffuse r", keeps_mine ? "0.5" : "0.6");
    enter("diffuse b", keeps_mine ? "0.7" : "0.9");
    edit("s.json", from, to);
    const std::string theirs = folder.read("s.json");
    ASSERT_TRUE(save_says("Answer the questions"));
    EXPECT_EQ(folder.read("s.json"), theirs);
    browser.screenshot("tuner-question");
    browser.click(std::string{"#questions [name="} + answer + ']');
    ASSERT_TRUE(save_says("Saved"));
    EXPECT_TRUE(contains(folder.read("s.json"), result));
  }
}

TEST_F(TunerPage, MergesWithWhatAnotherTabSaves) {
  open_scene_text(plain_wall);
  enter("diffuse r", "0.2");
  const std::size_t query = address.find('?');
  httplib::Client{address.substr(0, query - 1)}.Post(
      "/save" + address.substr(query), R"({"revision": 0, "changes": {"objects.0.material.diffuse": [0.8, 0.6, 1]}})",
      "text/plain");
  ASSERT_TRUE(save_says("Saved"));
  EXPECT_TRUE(contains(folder.read("s.json"), "[0.2, 0.6, 1]"));
}

TEST_F(TunerPage, FollowsAMaterialThatMovesOrIsRenamed) {
  open_scene_text(plain_wall);
  enter("diffuse r", "0.2");
  const std::string ball = R"({"shape": "sphere", "radius": 0.001, "material": {"diffuse": [0.8, 0.6, 0.4]}}, )";
  edit("s.json", R"({"shape")", ball + R"({"shape")");
  const std::string expected =
      replaced(folder.read("s.json"), R"(99, "material": {"diffuse": [0.8)", R"(99, "material": {"diffuse": [0.2)");
  ASSERT_TRUE(save_says("Saved"));
  EXPECT_EQ(folder.read("s.json"), expected);

  write_file(folder / "s.json", two_balls);
  ASSERT_TRUE(browser.wait_for("$('#materials').value.includes('left')"));
  enter("shininess", "7");
  edit("s.json", "<b>left", "first");
  ASSERT_TRUE(browser.wait_for("$('#materials').value == 'materials.first'"));
  EXPECT_EQ(typed_in("shininess"), "7");

  write_file(folder / "s.json", replaced(replaced(two_balls, "<b>left", "other"), "0.4", "0.3"));
  ASSERT_TRUE(browser.shows("#questions", "materials.first.shininess"));
  browser.click("#questions [name=move]");
  ASSERT_TRUE(save_says("Saved"));
  EXPECT_TRUE(contains(folder.read("s.json"), R"("other": {"diffuse": 0.3, "shininess": 7})"));
}

TEST_F(TunerPage, SavesWhatIsTypedAndRefusesWhatIsNoNumber) {
  open_scene_text(plain_wall);
  browser.type(field("diffuse r"), "0,5");
  browser.press({"Control+s"});
  ASSERT_TRUE(browser.shows("#message", "Saved"));
  const std::string saved = replaced(plain_wall, "0.8", "0.5");
  EXPECT_EQ(folder.read("s.json"), saved);

  enter("diffuse b", "0");
  for (const auto& [text, problem] :
       {std::pair{"red", "not a number"}, {"", "is empty"}, {"1,000", "1.000 or 1000"}, {"-1", "at least 0"}}) {
    browser.type(field("diffuse g"), text);
    browser.press({"Control+s"});
    EXPECT_TRUE(browser.shows("#message", problem));
  }
  EXPECT_EQ(folder.read("s.json"), saved);
  browser.press({"Escape", "Up", "Up", "Up", "Shift+Up"});
  EXPECT_EQ(typed_in("diffuse g"), "0.73");
  browser.press({"Control+z"});
  EXPECT_EQ(typed_in("diffuse g"), "0.6");
  EXPECT_EQ(typed_in("diffuse b"), "0");
}

TEST_F(TunerPage, KeepsTheViewOutOfTheSceneUntilAsked) {
  open_scene_text(two_balls);
  const Json lit = middle();
  browser.drag("#view", {0, 0}, {-300, 0});
  EXPECT_EQ(middle()[0], 0);  // the unlit side
  EXPECT_FALSE(is_unsaved());
  enter("diffuse r", "0.1");
  enter("shininess", "5");
  enter("opacity", "0.5");
  browser.click("#material [data-path$=opacity] .reset");
  EXPECT_EQ(typed_in("diffuse r"), "0.1");
  ASSERT_TRUE(save_says("Saved"));
  EXPECT_EQ(folder.read("s.json"), replaced(two_balls, "0.4}", R"([0.1, 0.4, 0.4], "shininess": 5})"));
  browser.click("#scene-view");
  EXPECT_EQ(middle(), lit);

  enter("shininess", "9");
  browser.click("#reset-material");
  EXPECT_FALSE(is_unsaved());
  browser.drag("#view", {0, 0}, {-225, 0});  // a quarter turn
  browser.click("#keep-view");
  ASSERT_TRUE(save_says("Saved"));
  EXPECT_TRUE(contains(folder.read("s.json"), R"("position": [8, 0, 0])"));
}

TEST_F(TunerPage, DragsTheWipeAndFitsFromTheScenesCamera) {
  folder.write("balls.json", two_balls);
  ASSERT_EQ(run({"render", "balls.json", "-o", "target.png", "--set", "materials.middle.diffuse=0.2"}).code, 0);
  open({"balls.json", "--target", "target.png"});
  browser.click("#view");
  ASSERT_TRUE(browser.wait_for("$('#materials').selectedOptions[0].text == 'middle'"));
  browser.click("#modes [value=wipe]");
  EXPECT_EQ(middle()[0], 51);
  browser.drag("#view", {0, 0}, {100, 0});
  EXPECT_EQ(middle()[0], 204);
  EXPECT_EQ(browser.value_of("$('#scene-view').disabled"), true);

  browser.click("#modes [value=difference]");
  EXPECT_EQ(middle()[0], 255);
  browser.drag("#view", {0, 0}, {-100, 0});
  browser.click("#fit");
  ASSERT_TRUE(browser.shows("#message .good", "RMSE"));
  EXPECT_NEAR(std::stod(typed_in("diffuse r").get<std::string>()), 0.2, 0.005);
  EXPECT_EQ(middle()[0], 0);
}

TEST_F(TunerPage, ShowsWhatWasFittedEvenIfTheFileHasIt) {
  folder.write("s.json", replaced(plain_wall, "[0.8, 0.6, 0.4]", "[0.8, 0.6, 0]"));
  ASSERT_EQ(run({"render", "s.json", "-o", "target.png", "--size", "32x20"}).code, 0);
  open({"s.json", "--target", "target.png"});
  enter("diffuse b", "0.9");
  browser.click("#fit");
  ASSERT_TRUE(browser.shows("#message .good", "reproduces"));
  EXPECT_EQ(typed_in("diffuse b"), "0");
  EXPECT_EQ(middle(), (Json{204, 153, 0}));
  browser.click("#terms [value=diffuse]");
  EXPECT_EQ(browser.text("#message"), "");
}

TEST_F(TunerPage, UndoTakesBackTypingFirst) {
  open_scene_text(plain_wall);
  enter("diffuse r", "0.2");
  browser.type(field("diffuse g"), "0.123");
  browser.press({"Control+z"});
  EXPECT_EQ(typed_in("diffuse g"), "0.6");
  EXPECT_EQ(typed_in("diffuse r"), "0.2");
  browser.press({"Control+z"});
  EXPECT_EQ(typed_in("diffuse r"), "0.8");
}

TEST_F(TunerPage, ResetAllClearsAFieldThatIsRefused) {
  open_scene_text(plain_wall);
  enter("opacity", "7");
  browser.click("#reset");
  EXPECT_EQ(typed_in("opacity"), "1");
}

TEST_F(TunerPage, KeepsThePictureAndTheMessagesInSightInANarrowWindow) {
  open_scene_text(plain_wall);
  enter("diffuse r", "red");
  for (const int width : {800, 390}) {
    browser.resize({width, 700});
    browser.value_of("[...document.querySelectorAll('aside [type=range]')].at(-1).scrollIntoView()");
    for (const std::string part : {"#view", "#message"}) {
      const Json box = browser.value_of("$('" + part + "').getBoundingClientRect().toJSON()");
      EXPECT_TRUE(box["top"] >= 0 && box["bottom"] <= 700.5 && box["height"] > 40) << part << box;
    }
    EXPECT_TRUE(browser.fits_its_width());
    browser.screenshot("tuner-" + std::to_string(width));
  }
}

TEST_F(TunerPage, DrawsTheOtherChangesWhileOneIsRefused) {
  open_scene_text(replaced(plain_wall, R"("objects")", R"("fog": {"near": 50, "far": 99}, "objects")"));
  enter("diffuse r", "0.2");
  browser.type(".field[aria-label='fog near']", "200");
  browser.press({"Enter"});
  ASSERT_TRUE(browser.shows("#refused", "without your fog.near"));
  EXPECT_EQ(middle()[0], 51);
  browser.click("#material [data-path$=diffuse] .reset");
  EXPECT_EQ(middle()[0], 204);
  browser.type(".field[aria-label='fog far']", "300");
  browser.press({"Enter"});
  EXPECT_TRUE(browser.wait_for("$('#refused').textContent == ''"));
}

TEST_F(TunerPage, TheCamerasFieldsFollowTheView) {
  open_scene_text(two_balls);
  const auto position_x = [&] { return browser.value_of("$(\"[aria-label='position x']\").value"); };
  browser.drag("#view", {0, 0}, {-225, 0});  // a quarter turn
  EXPECT_EQ(position_x(), "8");
  browser.type(".field[aria-label='fov y']", "30");
  browser.press({"Enter"});
  EXPECT_EQ(position_x(), "8");
  browser.click("#scene-view");
  EXPECT_EQ(position_x(), "0");
}

TEST_F(TunerPage, TunesAGltfModelAndItsEnvironment) {
  folder.write("jars.glb", read_file(source_dir / "scenes/jars.glb", 1U << 20U));
  open({"jars.glb", "--size", "96x64"});
  enter("roughness", "0.5");
  enter("metallic", "0.25");
  ASSERT_TRUE(save_says("Saved jars.glb."));
  const Json studio = middle();
  browser.value_of("$('#lights').value = 'lights.sky', $('#lights').onchange()");
  browser.click("#light [value='library:daylight']");
  const Json daylight = middle();
  EXPECT_NE(daylight, studio);
  browser.type(".field[aria-label=rotation]", "120");
  browser.press({"Enter"});
  EXPECT_NE(middle(), daylight);
  browser.click("#save");
  ASSERT_TRUE(browser.shows("#message .question", "a scene file beside it can"));
  EXPECT_FALSE(contains(browser.text("#message"), "--"));
  browser.screenshot("tuner-gltf");
  browser.click("#message [name=scene-file]");
  ASSERT_TRUE(browser.shows("#message .good", "Saved jars-scene.json."));
  EXPECT_TRUE(contains(folder.read("jars-scene.json"), R"("map": "library:daylight")"));
  const Scene saved = load_file(folder / "jars-scene.json").scene;
  EXPECT_EQ(saved.lights.back().rotation, 120);
  EXPECT_EQ(saved.materials[0].pbr.metallic, 0.25);
}

TEST_F(TunerPage, KeepsItsValuesAfterAPoorFitAndFreesTheLights) {
  folder.write("balls.json", two_balls);
  ASSERT_EQ(
      run({"render", "balls.json", "-o", "target.png", "--size", "96x60", "--set", "lights.0.to_light=[0.3,0,1]"}).code,
      0);
  open({"balls.json", "--target", "target.png"});
  browser.click("#view");
  ASSERT_TRUE(browser.wait_for("$('#materials').selectedOptions[0].text == 'middle'"));
  browser.click("#fit");
  ASSERT_TRUE(browser.shows("#message .problem", "does not reproduce"));
  EXPECT_FALSE(is_unsaved());
  EXPECT_FALSE(contains(browser.text("#message"), "--"));
  browser.screenshot("tuner-fit");
  browser.click("#message [name=free]");
  ASSERT_TRUE(browser.shows("#message .good", "RMSE"));
  ASSERT_TRUE(save_says("Saved"));
  EXPECT_TRUE(near(load_file(folder / "balls.json").scene.lights[0].direction, -glm::normalize(Vec3{0.3, 0, 1}), 0.01));
  EXPECT_EQ(run({"compare", "balls.json", "target.png"}).code, 0);
}

TEST_F(TunerPage, FitsTheCamera) {
  folder.write("balls.json", two_balls);
  ASSERT_EQ(
      run({"render", "balls.json", "-o", "target.png", "--size", "96x60", "--set", "camera.position=[0.5,0.3,8]"}).code,
      0);
  open({"balls.json", "--target", "target.png"});
  browser.click("#free-material");
  browser.click("#free-camera");
  browser.click("#fit");
  ASSERT_TRUE(browser.shows("#message .good", "RMSE"));
  ASSERT_TRUE(save_says("Saved"));
  EXPECT_LT(run_json({"compare", "balls.json", "target.png", "--max-pixels", "9999"})["rmse"], 0.01);
}

TEST_F(TunerPage, StopsAFitAndKeepsItsValues) {
  folder.write("balls.json", two_balls);
  ASSERT_EQ(run({"render", "balls.json", "-o", "target.png", "--set", "camera.position=[2,1,8]"}).code, 0);
  start({"balls.json", "--target", "target.png", "--samples", "4096"});  // so that the fit would take minutes
  browser.open(address);
  ASSERT_TRUE(browser.wait_for("!$('#fitting').hidden"));
  browser.click("#free-camera");
  browser.click("#fit");
  ASSERT_TRUE(eventually([&] { return browser.value_of("$('#stop').click() || $('#running').hidden") == true; }));
  EXPECT_TRUE(browser.shows("#message", "The fit was stopped"));
  EXPECT_FALSE(is_unsaved());
}

TEST_F(TunerPage, OffersUnsavedChangesAfterARestart) {
  open_scene_text(plain_wall);
  enter("diffuse r", "0.2");
  tuner.reset();
  EXPECT_TRUE(browser.shows("#fault", "kept in this browser"));
  edit("s.json", "0.6", "1");
  open({"s.json"});
  browser.click("#drafts [name=restore]");
  ASSERT_TRUE(save_says("Saved"));
  EXPECT_TRUE(contains(folder.read("s.json"), "[0.2, 1, 0.4]"));
  EXPECT_EQ(browser.value_of("localStorage.length"), 0);
}

TEST_F(TunerPage, FollowsTheFilesAndOutlivesAnError) {
  folder.write("m.json", R"({"diffuse": 0.2})");
  open_scene_text(replaced(plain_wall, R"("diffuse": [0.8, 0.6, 0.4])", R"("base": "m.json")"));
  edit("m.json", "0.2", "0.4");
  EXPECT_TRUE(comes_to_show({102, 102, 102}));
  edit("s.json", "m.json", "later.json");
  EXPECT_TRUE(browser.shows("#fault", "later.json"));
  folder.write("later.json", R"({"diffuse": "= 0.6 + t"})");
  EXPECT_TRUE(comes_to_show({153, 153, 153}));
  EXPECT_EQ(browser.text("#fault"), "");
  EXPECT_EQ(browser.value_of("$('#timeline').hidden"), false);
  edit("s.json", "320", "100");
  EXPECT_TRUE(browser.wait_for("$('#view').width == 100"));
}

TEST_F(TunerPage, WritesNoFileIfOneFailsAndCanSaveAgain) {
  folder.write("a.json", R"({"diffuse": 0.2})");
  open_scene_text(replaced(plain_wall, R"("diffuse": [0.8, 0.6, 0.4])", R"("base": "a.json", "shininess": 3)"));
  enter("diffuse r", "0.5");
  enter("shininess", "9");
  folder.write(".s.json.1." + std::to_string(tuner->id()) + ".part/in the way", "");  // of the second draft
  ASSERT_TRUE(save_says("cannot write"));
  EXPECT_EQ(folder.read("a.json"), R"({"diffuse": 0.2})");
  ASSERT_TRUE(save_says("Saved a.json, s.json."));
  EXPECT_TRUE(contains(folder.read("s.json"), R"("shininess": 9)"));
  EXPECT_FALSE(is_unsaved());
}

TEST_F(TunerPage, LeavesTheDraftOfAnotherOpenTab) {
  open_scene_text(plain_wall);
  enter("diffuse r", "0.2");
  browser.value_of("void (window.second = window.open(location.href))");
  const std::string discard = "second.document.querySelector('#drafts [name=discard]')";
  ASSERT_TRUE(browser.wait_for(discard));
  browser.value_of(discard + ".click()");
  browser.value_of("second.navigator.locks.query().then(() => new Promise(done => setTimeout(done, 200)))");
  EXPECT_EQ(browser.value_of("localStorage.length"), 1);
  browser.value_of("second.close()");

  open({"s.json"});
  browser.click("#drafts [name=discard]");
  EXPECT_TRUE(browser.wait_for("localStorage.length == 0"));
}

TEST_F(TunerPage, UndoBringsBackTheValueThatAConflictGaveUp) {
  open_scene_text(plain_wall);
  for (const auto& [button, from, to] :
       {std::array{"#questions [name=theirs]", "0.8", "0.7"}, {"#reset", "0.7", "0.9"}}) {
    enter("diffuse r", "0.2");
    edit("s.json", from, to);
    ASSERT_TRUE(browser.shows("#questions", "has changed here and in the file"));
    browser.click(button);
    EXPECT_EQ(typed_in("diffuse r"), to);
    browser.click("#undo");
    EXPECT_EQ(typed_in("diffuse r"), "0.2");
  }
}

TEST_F(TunerPage, OffersDraftsThatWereMadeAfterSavingASceneFile) {
  folder.write("t.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  open({"t.obj", "--size", "64x64"});
  enter("shininess", "5");
  ASSERT_TRUE(save_says("Not saved"));
  browser.click("#message [name=scene-file]");
  ASSERT_TRUE(browser.shows("#message", "Saved t-scene.json."));
  enter("shininess", "6");
  open({"t-scene.json"});
  browser.click("#drafts [name=restore]");
  EXPECT_EQ(typed_in("shininess"), "6");
}

TEST_F(TunerPage, SavesASceneFileThatShowsThePictureOfItsOptions) {
  folder.write("in/t.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}],
    "nodes": [{"mesh": 0}, {"camera": 0, "translation": [0.2, 0.2, 2]}],
    "cameras": [{"type": "perspective", "perspective": {"yfov": 0.8, "znear": 0.1}}],
    "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]})");
  folder.write("red.json", R"({"diffuse": [1, 0, 0]})");
  Strings words{"in/t.gltf", "--size",
                "48x32",     "--samples",
                "2",         "--up",
                "z",         "--model-camera",
                "--set",     "materials.*=red.json",
                "--set",     "image.background.1=0.5"};
  open(words);
  enter("emissive b", "0.5");
  ASSERT_TRUE(save_says("Not saved"));
  browser.click("#message [name=scene-file]");
  ASSERT_TRUE(browser.shows("#message .good", "Saved t-scene.json."));
  words.insert(words.begin(), "render");
  words.insert(words.end(), {"--set", R"(materials[""].emissive=[0,0,0.5])", "-o", "tuned.ppm"});
  ASSERT_EQ(run(words).code, 0);
  ASSERT_EQ(run({"render", "in/t-scene.json", "-o", "saved.ppm"}).code, 0);
  EXPECT_EQ(folder.read("saved.ppm"), folder.read("tuned.ppm"));
}

TEST_F(TunerPage, SavesToAnMtlAndOffersASceneFileForTheRest) {
  folder.write("t.obj", "mtllib t.mtl\nusemtl glaze\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  folder.write("t.mtl", "newmtl glaze\nKd 0.5\nKa 0 0.3 0\n");
  open({"t.obj", "--size", "64x64"});
  enter("ambient g", "0");
  ASSERT_TRUE(save_says("Saved t.mtl."));
  EXPECT_FALSE(is_unsaved());
  browser.click("#material [value=blinn_schlick]");
  ASSERT_TRUE(save_says("Not saved: materials.glaze.specular_model"));
  browser.click("#message [name=scene-file]");
  ASSERT_TRUE(browser.shows("#message", "Saved t-scene.json."));
  EXPECT_EQ(browser.text("#name"), "t-scene.json");
  EXPECT_EQ(load_file(folder / "t-scene.json").scene.materials[0].specular_model, SpecularModel::blinn_schlick);
}

TEST_F(TunerPage, TunesASkyFogAndExposure) {
  const std::string scene = replaced(plain_wall, R"([{"type": "directional", "to_light": [0, 0, 1]}])",
                                     R"([{"type": "hemisphere", "up": [0, 0, -1]}], "fog": {"near": 50, "far": 99})");
  open_scene_text(scene);
  browser.type("[aria-label='ground r']", "0.5");
  browser.type(".field[aria-label=exposure]", "0.5");
  browser.type(".field[aria-label='fog far']", "80");
  browser.press({"Control+s"});
  ASSERT_TRUE(browser.shows("#message .good", "Saved"));
  EXPECT_EQ(middle()[0], 51);  // 0.8 x 0.5 x 0.5
  const Scene saved = load_file(folder / "s.json").scene;
  EXPECT_EQ(saved.lights[0].ground.x, 0.5);
  EXPECT_EQ(saved.image.exposure, 0.5);
  EXPECT_EQ(saved.fog->far, 80);
}

TEST_F(TunerPage, ShowsAShippedScene) {
  browser.resize({1280, 800});
  open({source_dir / "scenes/still-life.json"});
  browser.value_of("$('#view').focus()");
  browser.press({"Shift+Left", "Up", "Enter"});
  EXPECT_TRUE(browser.shows("#probe", "pixel (470, 269)"));
  EXPECT_EQ(browser.value_of("$('#mark').hidden"), false);
  EXPECT_LE(browser.value_of("$('#probe').getBoundingClientRect().bottom"), 800);
  EXPECT_TRUE(browser.fits_its_width());
  browser.screenshot("tuner");
  browser.resize({390, 800});
  EXPECT_TRUE(browser.fits_its_width());
  browser.screenshot("tuner-narrow");
}

TEST_F(TunerServer, TakesAnotherPortIfItsUsualOneIsInUse) {
  start({"wall.json"});
  const Process second{folder, {LAMBENT_PROGRAM, "tune", "wall.json"}};
  ASSERT_TRUE(eventually([&] { return second.out().ends_with('\n'); })) << second.err();
  EXPECT_FALSE(second.out().starts_with(address.substr(0, address.find('?'))));
}

TEST_F(TunerServer, RefusesStrangersAndLargeRequests) {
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
  EXPECT_EQ(status(state, {}, R"({"revision": 7})"), 409);
  expect_refusal({"tune", "wall.json", "--port", origin.substr(origin.rfind(':') + 1)}, "cannot listen on port", 3);
}

}  // namespace
}  // namespace lambent
