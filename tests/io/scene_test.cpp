#include <fmt/core.h>

#include "io/document/json.h"
#include "io/scene/starters.h"
#include "support/support.h"

namespace lambent {
namespace {

const std::string plain_scene = R"({
  "camera": {"position": [0, 2, 6]},
  "lights": [{"name": "key", "type": "point", "position": [4, 5, 3]}],
  "materials": {"gold": {"diffuse": [0.5, 0.4, 0.1], "shininess": 20}},
  "objects": [{"name": "ball", "shape": "sphere", "material": "gold"}]
})";

std::string scene_error(const Strings& sets) {
  return error_of([&] { load(plain_scene, sets); });
}
std::string edit_error(std::string_view from, std::string_view to) {
  return error_of([&] { load(replaced(plain_scene, from, to)); });
}

/// The value of a number, put where any is allowed.
double number_of(const std::string& json, double seconds = 0, const std::string& variables = "{}") {
  return load(replaced(plain_scene, "\"camera\"", "\"variables\": " + variables + ", \"camera\""),
              {"lights.key.position.0=" + json}, seconds)
      .scene.lights[0]
      .position.x;
}

TEST(SceneErrors, GiveTheFileLineCaretPathAndFix) {
  EXPECT_EQ(edit_error("shininess", "shinyness"),
            "scene.json:4:54: error: materials.gold.shinyness: unknown key\n"
            "    4 |   \"materials\": {\"gold\": {\"diffuse\": [0.5, 0.4, 0.1], \"shinyness\": 20}},\n"
            "      |                                                      ^\n"
            "  shinyness: did you mean shininess?\n");
}

TEST(SceneErrors, NameEachWrongValue) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"version=2", "newer format"},
      {"version== 1", "expected the number 1"},
      {"image.width=1.9", "image.width: must be a whole number"},
      {"image.width=-1", "at least 1"},
      {R"(image={"width": 60000, "height": 60000})", "past the limit"},
      {"image.samples=5000", "at most 4096"},
      {"image.background=#12345", "six hexadecimal digits"},
      {"animation.fps== 30", "not allowed here"},
      {"camera=null", "camera: this key is required"},
      {"camera.position=[0, 5, 0]", "camera.up: up lies along the view"},
      {"camera.position=[0, 0, 0]", "at the point that it looks at"},
      {R"(camera={"position": [0, 0, 1], "fov_x": 30, "fov_y": 30})", "not both"},
      {"camera.fov_y=180", "below 180"},
      {"camera.height=3", "it belongs to the type orthographic"},
      {"camera.orbit={}", "give position or orbit, not both"},
      {R"(camera={"orbit": {"objects": ["bal"]}})", "did you mean ball?"},
      {"lights.key.type=pont", "pont: did you mean point?"},
      {"lights.key.position=[1, 2]", "lights.key.position: expected a list of 3 numbers, found a list of 2"},
      {"lights.key.attenuation=[0, 0, 0]", "all three factors are zero"},
      {R"(lights.0={"type": "directional"})", "exactly one of direction and to_light"},
      {R"(lights.0={"type": "directional", "direction": [0, 0, 0]})", "cannot be zero"},
      {R"(lights.0={"tpye": "point"})", "did you mean type?"},
      {"materials.gold.diffuse=[1, -1, 0]", "materials.gold.diffuse.1: must be at least 0"},
      {"materials.gold.shininess=\"8\"", "without quotes"},
      {"objects.ball.material=glod", "did you mean gold?"},
      {"objects.ball.visible=1", "expected true or false"},
      {R"(objects.ball.transform=[{"scale": 2, "rotate_x": 1}])", "exactly one of"},
      {R"(objects.ball.transform=[{"scale": [1, 0, 1]}])", "squash a sphere flat"},
      {R"(objects.ball.transform=[{"scale": 1e20}, {"scale": 1e20}])", "past the limit"},
      {R"(objects.ball.transform=[{"matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [3, 0, 0, 1]]}])",
       "transposed"},
      {R"(objects.0={"shape": "mesh", "positions": [[0, 0, 0]], "triangles": [[0, 0, 1]]})", "there is no position 1"},
      {R"(objects.0={"shape": "mesh", "positions": [["= t", 0, 0]], "triangles": [[0, 0, 0]]})", "not allowed here"},
      {R"(objects.0={"shape": "mesh", "positions": [[0, 0, 0]], "triangles": [[0, 0, 0]], "uvs": []})",
       "one for each position"},
      {R"(objects.0={"shape": "mesh", "file": "none.obj"})", "objects.0.file: cannot read none.obj"},
  };
  for (const auto& [set, message] : faults) EXPECT_TRUE(contains(scene_error({set}), message)) << set;
}

TEST(SceneErrors, NameEachSlipOfTyping) {
  EXPECT_TRUE(contains(edit_error("20}", "20,}"), "4:69: error: materials.gold: a trailing comma"));
  EXPECT_TRUE(contains(edit_error("6]", "6,]"), "a trailing comma"));
  EXPECT_TRUE(contains(edit_error("20}", "20,5}"), "a decimal comma"));
  EXPECT_TRUE(contains(edit_error("0.4", "0,4"), "decimal comma"));
  EXPECT_TRUE(contains(edit_error("\"point\"", "“point”"), "a curly quote"));
  EXPECT_TRUE(contains(edit_error("\"point\"", "'point'"), "a single quote"));
  EXPECT_TRUE(contains(edit_error("\"point\"", "point"), "without quotes"));
  EXPECT_TRUE(contains(edit_error(": 20", ":\u00A020"), "non-breaking"));
  EXPECT_TRUE(contains(edit_error("20", "NaN"), "not finite"));
  EXPECT_TRUE(contains(edit_error("20", "1e999"), "overflow"));
  EXPECT_TRUE(contains(edit_error("ball", "b\xE4ll"), "not UTF-8"));
  EXPECT_TRUE(contains(edit_error("ball", "models\\cube"), "backslash"));
  EXPECT_TRUE(contains(edit_error("6]},", "6]}"), "is a comma missing"));
  EXPECT_TRUE(contains(edit_error("20}", "20, \"shininess\": 3}"), "materials.gold.shininess: duplicate key"));
  EXPECT_TRUE(contains(error_of([] { load(plain_scene.substr(0, 36)); }), "cut off"));
  EXPECT_TRUE(contains(error_of([] { load(""); }), "it is empty"));
  EXPECT_TRUE(contains(error_of([] { load(std::string{"\xFF\xFE{\0}\0", 6}); }), "UTF-16"));
  EXPECT_TRUE(contains(error_of([] { load(std::string(100000, '[')); }), "nested deeper"));
}

TEST(SceneErrors, GroupsThatMultiplyPastTheLimitAreRefusedBeforeTheyAreMade) {
  std::string copies = "[]";
  for (int i = 1; i < 1000; ++i) copies += ", []";
  std::string object = R"({"shape": "box"})";
  for (int depth = 0; depth < 6; ++depth)
    object = fmt::format(R"({{"shape": "group", "objects": [{}], "instances": [{}]}})", object, copies);
  EXPECT_TRUE(contains(scene_error({"objects.0=" + object}), "1000000000 copies"));
}

TEST(SceneFiles, AsEditorsSaveThemGiveTheSamePicture) {
  const Strings small{"image.width=16", "image.height=12"};
  const Image expected = picture(plain_scene, small);
  for (const std::string& text :
       {"\xEF\xBB\xBF" + plain_scene, replaced(plain_scene, "\n", "\r\n\r\n"), replaced(plain_scene, " ", "\t"),
        "// a \"remark\"\n" + replaced(plain_scene, ",", " /* , */ ,") + "// no last newline",
        replaced(replaced(plain_scene, "point", "Point"), "sphere", "SPHERE"),
        replaced(plain_scene, "{\"", R"({"description": "any \" text", "$schema": 1, ")")}) {
    EXPECT_EQ(count_differing(picture(text, small), expected), 0) << text;
  }
}

TEST(Expressions, HaveTheirOperatorsAndFunctions) {
  const std::vector<std::pair<std::string, double>> values{{"1 + 2 * 3 - 4 / 8", 6.5},
                                                           {"-2^2", -4},
                                                           {"2^3^2", 512},
                                                           {"frame + t", 62},
                                                           {"t >= 2 && t != 3 ? 5 : 6", 5},
                                                           {"(0.5 && 1) + (0 || 0.5) + (t == 2)", 3},
                                                           {"sin (pi / 6) + cos(0) + tan(pi / 4)", 2.5},
                                                           {"degrees(asin(1) + acos(0) + atan(1) + atan2(1, -1))", 360},
                                                           {"radians(180) / pi", 1},
                                                           {"sqrt(9) + log(exp(2))", 5},
                                                           {"abs(-2) + floor(-0.5)", 1},
                                                           {"mod(-1, 3)", 2},
                                                           {"min(3, 1, 2) + max(3, 4)", 5},
                                                           {"clamp(5, 0, 1) + mix(2, 4, 0.25)", 3.5}};
  for (const auto& [expression, value] : values)
    EXPECT_NEAR(number_of("= " + expression, 2), value, 1e-12) << expression;
  EXPECT_EQ(number_of("= a + b", 2, R"({"a": "= 2 * b", "b": "= t + 1"})"), 9);
}

TEST(Expressions, HaveNothingElse) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"t = 1", "cannot assign"},      {"1,5", "a comma outside a call"}, {"sinh(1)", "did you mean sin?"},
      {"fram", "did you mean frame?"}, {"_pi", "unknown variable"},       {"1 / t", "not finite"},
      {"sqrt(-1)", "not finite"},      {"1 +", "faulty expression"},      {"", "faulty expression"},
      {"\"a\"", "faulty expression"}};
  for (const auto& fault : faults)
    EXPECT_TRUE(contains(error_of([&] { number_of("= " + fault.first); }), fault.second));
  EXPECT_TRUE(contains(error_of([] { number_of("1", 0, R"({"a": "= b", "b": "= a"})"); }), "defined by itself"));
  EXPECT_TRUE(contains(error_of([] { number_of("1", 0, R"({"t": 1})"); }), "cannot be the name"));
}

TEST(Keys, InterpolateAndHold) {
  const auto at = [](std::string_view interpolation, double seconds) {
    return number_of(
        fmt::format(R"({{"keys": [[1, 0], [2, 10], [3, 20], [4, 20]], "interpolation": "{}"}})", interpolation),
        seconds);
  };
  EXPECT_EQ(at("linear", 0), 0);
  EXPECT_EQ(at("linear", 1.25), 2.5);
  EXPECT_EQ(at("linear", 9), 20);
  EXPECT_EQ(at("step", 1.99), 0);
  EXPECT_EQ(at("step", 2), 10);
  EXPECT_EQ(at("smooth", 1.5), 3.75);  // Hermite with slopes 0 and 10: 5 - 10 / 8
  EXPECT_EQ(at("smooth", 2), 10);
  EXPECT_EQ(at("smooth", 3.5), 20);
  EXPECT_TRUE(contains(error_of([] { number_of(R"({"keys": [[1, 0], [1, 2]]})"); }), "must rise"));
}

TEST(Overrides, ReachEveryKindOfValue) {
  const Scene scene =
      load(replaced(plain_scene, "gold", "Armor.001"),
           {R"(materials["Armor.001"].shininess=64)", "lights.key.color=[1,0.9,0.8]", "lights.0.specular.2=0.25",
            "camera.position.1=3", "camera.look_at.0=1", "shading.viewer=infinite", "image.encoding=srgb",
            "image.background=#ff8000", "image.background.2=0.5"})
          .scene;
  EXPECT_EQ(scene.materials[0].shininess, 64);
  EXPECT_TRUE(near(scene.lights[0].specular, {1, 0.9, 0.25}));
  EXPECT_TRUE(near(std::get<LookAtCamera>(scene.camera).position, {0, 3, 6}));
  EXPECT_TRUE(near(std::get<LookAtCamera>(scene.camera).look_at, {1, 0, 0}));
  EXPECT_EQ(scene.shading.viewer, Viewer::infinite);
  EXPECT_TRUE(near(scene.image.background, {1, 0.21586, 0.5}));
  EXPECT_TRUE(load(plain_scene, {"lights.key=null"}).scene.lights.empty());
}

TEST(Overrides, AMisspelledNameIsNeverSilent) {
  EXPECT_TRUE(contains(scene_error({"materials.glod.shininess=1"}), "did you mean gold?"));
  EXPECT_TRUE(contains(scene_error({"lights.kye.color=1"}), "did you mean key?"));
  EXPECT_TRUE(contains(scene_error({"shading.shadow=false"}), "--set:1:9: error: shading.shadow: unknown key"));
  EXPECT_TRUE(contains(scene_error({"variables.speed=2"}), "no expression uses this variable"));
  EXPECT_TRUE(contains(scene_error({"lights.5.color=1"}), "has 1 elements"));
  EXPECT_TRUE(contains(scene_error({"ambient.3=1"}), "no component 3"));
  EXPECT_TRUE(contains(scene_error({"objects.ball.material.diffuse=1"}), "set materials.gold.diffuse"));
  EXPECT_TRUE(contains(scene_error({"ambient"}), "PATH=VALUE"));
  EXPECT_TRUE(contains(scene_error({"ambient=[1,1"}), "ends too early"));
}

TEST(MaterialFiles, BasesAndPathsAreRelativeToTheFileThatNamesThem) {
  const Scratch folder;
  folder.write("lib/maps/a.ppm", ppm(1, 1, {{1, 2, 3}}));
  folder.write(
      "lib/metal.json",
      R"({"version": 1, "name": "Metal", "diffuse": [0.1, 0.2, 0.3], "shininess": 5, "specular_map": "maps\\a.ppm"})");
  folder.write("lib/worn/tin.json", R"({"base": "../metal.json", "shininess": 7})");
  const std::string scene =
      replaced(plain_scene, R"({"diffuse": [0.5, 0.4, 0.1], "shininess": 20})", R"("lib/worn/tin.json")");
  const LoadedScene loaded =
      load(scene, {"materials.gold.diffuse.1=0.9", "materials.gold.specular_map.wrap=clamp"}, 0, folder.path());
  const Material& material = loaded.scene.materials[0];
  EXPECT_EQ(material.shininess, 7);
  EXPECT_TRUE(near(material.colors[kd], {0.1, 0.9, 0.3}));
  EXPECT_TRUE(near(material.colors[ka], {0.1, 0.9, 0.3}));
  EXPECT_TRUE(near(material.colors[ks], Vec3{1}));
  EXPECT_EQ(material.maps[ks].sampler.wrap_u, Wrap::clamp);
  EXPECT_EQ(loaded.findings.files.size(), 4);

  folder.write("lib/metal.json", R"({"base": "worn/../worn/tin.json"})");
  EXPECT_TRUE(contains(error_of([&] { load(scene, {}, 0, folder.path()); }), "metal.json:1:10: error: base: a cycle"));
}

/// The box around the objects in that list.
Bounds bounds_of_objects(const std::string& objects) {
  Bounds bounds;
  for (const Object& object :
       load(R"({"camera": {"position": [0, 0, 5]}, "objects": [)" + objects + "]}").scene.objects)
    extend(bounds, world_bounds(object));
  return bounds;
}

TEST(Transforms, NormalizeCentresTheTightBoxThatTheEarlierStepsLeave) {
  // Turned by 45 degrees, the triangle is twice as wide as high. The box around its turned box would be square.
  const std::string triangle =
      R"({"shape": "mesh", "positions": [[9, 9, 9], [13, 9, 9], [9, 13, 9]], "triangles": [[0, 1, 2]],
    "transform": [{"rotate_z": 45}, {"normalize": 2}, {"translate": [0, 0, 3]}]})";
  EXPECT_TRUE(near(bounds_of_objects(triangle).low, {-1, -0.5, 3}));
  EXPECT_TRUE(near(bounds_of_objects(triangle).high, {1, 0.5, 3}));
  const std::string group = R"({"shape": "group", "transform": [{"normalize": 1}],
    "objects": [{"shape": "sphere"}, {"shape": "box", "size": 2, "transform": [{"translate": [8, 0, 0]}]}]})";
  EXPECT_TRUE(near(bounds_of_objects(group).low, {-0.5, -0.1, -0.1}));
  EXPECT_TRUE(near(bounds_of_objects(group).high, {0.5, 0.1, 0.1}));
  EXPECT_TRUE(contains(error_of([&] { bounds_of_objects(replaced(group, R"("normalize": 1)", R"("normalize": 0)")); }),
                       "normalize"));
}

TEST(Assets, ObjectsAndFramesShareTheirMeshes) {
  const Scratch folder;
  folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  const SceneDocument document = parse_scene(folder / "scene.json", R"({"camera": {"orbit": {}}, "objects": [
    {"shape": "mesh", "file": "a.obj", "smooth": 30}, {"shape": "mesh", "file": "./a.obj", "smooth": 30},
    {"shape": "mesh", "positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "triangles": [[0, 1, 2]]}]})");
  AssetCache assets;
  const Scene first = read_scene(document, {}, assets).scene;
  const Scene later = read_scene(document, {1, 30}, assets).scene;
  EXPECT_EQ(first.objects[0].mesh, later.objects[1].mesh);
  EXPECT_EQ(first.objects[2].mesh, later.objects[2].mesh);
}

TEST(Assets, WrittenMeshesThatDifferOnlyInSizeAreNotShared) {
  const Bounds bounds = bounds_of_objects(R"(
    {"shape": "mesh", "positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "triangles": [[0, 1, 2]]},
    {"shape": "mesh", "positions": [[0, 0, 0], [4, 0, 0], [0, 4, 0]], "triangles": [[0, 1, 2]]})");
  EXPECT_TRUE(near(bounds.high, {4, 4, 0}));
}

TEST(Starters, NamesFromAModelStayText) {
  const Strings names{R"(a"}, "objects": 1)", "line\nbreak */", "caf\xE9"};
  const Node root = parse_json_text("scene.json", model_scene("odd \"name\".obj", names));
  EXPECT_TRUE(Value{root}["materials"].entries().empty());
  EXPECT_EQ(read_text(Value{root}["objects"].elements()[0]["file"]), "odd \"name\".obj");
}

}  // namespace
}  // namespace lambent
