#include <random>

#include "fit/selection.h"
#include "library/fit_job.h"
#include "support/program.h"

namespace lambent {
namespace {

const Path mesa_cases = source_dir / "tests/conformance/cases";

/// Fits one of the conformance cases, after `sets` have put it off.
Json fit_case(const std::string& name, const Strings& sets, const FitOptions& options,
              const std::optional<ImageInput>& target = {}, const Monitor& monitor = {}) {
  SceneOptions changes;
  for (const std::string& set : sets) changes.sets.emplace_back(set);
  Json json;
  fit_scene(open_with(mesa_cases / (name + ".json"), changes), target.value_or(mesa_cases / (name + ".png")), options,
            monitor, [&](const FitResult& result) { json = result.json; });
  return json;
}

Vec3 fitted_value(const Json& fit, const std::string& path) { return numbers_of(fit.at("values").at(path)); }

TEST(Solver, FindsAPoseFromTwentyDegreesOff) {
  const Json fit = fit_case("pixel-blinn", {"camera.position=[-0.9,2.4,6.2]", "camera.fov_y=48"}, {.free = {"camera"}});
  EXPECT_EQ(fit["reproduces"], true);
  EXPECT_TRUE(near(fitted_value(fit, "camera.position"), {1.3, 2.6, 6.1}, 0.02));
  EXPECT_NEAR(fit["values"]["camera.fov_y"], 42, 0.15);
  EXPECT_NEAR(glm::distance(fitted_value(fit, "camera.position"), fitted_value(fit, "camera.look_at")),
              glm::distance(Vec3{-0.9, 2.4, 6.2}, Vec3{0.1, -0.2, 0.1}), 0.002);
  EXPECT_TRUE(contains(fit["notes"][0], "keeps its starting distance"));
}

TEST(Solver, FindsLightsWithAMaterial) {
  const Json fit = fit_case("pixel-blinn",
                            {"lights.0.position=[1,5,3]", "lights.1.to_light=[-2,0.5,0]", "materials.red.diffuse=0.5"},
                            {.materials = {"red"}, .free = {"diffuse", "lights.0.position", "lights.1.to_light"}});
  EXPECT_TRUE(near(fitted_value(fit, "lights.0.position"), {3.1, 4.2, 3.3}, 0.03));
  EXPECT_TRUE(near(glm::normalize(fitted_value(fit, "lights.1.to_light")), glm::normalize(Vec3{-2, 1.5, -0.6}), 0.01));
  EXPECT_TRUE(near(fitted_value(fit, "materials.red.diffuse"), {0.75, 0.2, 0.15}, 0.005));
}

// Each material of a scene is fitted alone, so a read for each value would be paid for each of them.
TEST(Solver, ReadsTheDocumentTwiceForAnyNumberOfCoefficients) {
  const OpenScene open = open_with(mesa_cases / "pixel-blinn.json", {});
  const Scene start = load_scene(open).scene;
  const Selection chosen =
      select_values(open.document.root, start, list_fittable_values(open.document, moment_of(open), start), {}, {});
  int reads = 0;
  const ReadScene read = [&](const Changes& changes, std::optional<int>) {
    ++reads;
    return load_scene(with_changes(open, changes)).scene;
  };
  const ParametricScene free = free_in_document(open.document.root, chosen, read);
  std::vector<Vec3> values;
  Changes changes;
  for (const ChosenValue& one : chosen) {
    values.emplace_back(static_cast<double>(values.size() + 1) / 64);
    changes[one.value.path] = json_of(values.back(), one.value.parameter.value().kind);
  }
  const Scene changed = free.scene_with(values, {});
  EXPECT_GT(chosen.size(), 4);
  EXPECT_EQ(reads, 2);
  EXPECT_TRUE(changed == read(changes, {}));
}

std::shared_ptr<const Image> with_noise(Image image, double levels, std::mt19937& random) {
  std::normal_distribution<> noise{0, levels / 255};
  for (std::size_t i = 0; i < pixel_count(image); ++i) {
    const Pixel pixel = pixel_number(image.width, i);
    const Vec4 noisy = stored_values(image, pixel) + Vec4{noise(random), noise(random), noise(random), 0};
    store_values(image, pixel, glm::clamp(noisy, 0.0, 1.0));
  }
  return std::make_shared<const Image>(std::move(image));
}

// Of 120 independent numbers, 6 are expected outside their uncertainty, and 38 outside half of it.
TEST(Solver, TheTruthIsWithinTheUncertaintyNineteenTimesInTwenty) {
  const std::map<std::string, Vec3> truth{{"materials.red.diffuse", {0.75, 0.2, 0.15}},
                                          {"materials.red.specular", Vec3{0.6}},
                                          {"materials.red.shininess", Vec3{24}},
                                          {"materials.red.ambient", {0.5, 0.2, 0.1}},
                                          {"lights.0.position", {3.1, 4.2, 3.3}}};
  std::vector<double> ratios;
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random{seed};
    const std::string name = seed % 2 == 0 ? "pixel-blinn" : "pixel-phong";
    Strings sets{"materials.red.diffuse=0.5", "materials.red.specular=0.3", "materials.red.shininess=12"};
    FitOptions options{.materials = {"red"}};
    if (seed % 3 == 0) {
      sets.emplace_back("lights.0.position=[2.5,4.5,3]");
      options.free = {"diffuse", "specular", "shininess", "lights.0.position"};
    }
    const Json fit =
        fit_case(name, sets, options, with_noise(read_image(mesa_cases / (name + ".png")), 3 + seed % 4, random));
    EXPECT_EQ(fit["reproduces"], true) << seed;
    for (const auto& item : fit["uncertainty"].items()) {
      const Vec3 ratio = glm::abs(fitted_value(fit, item.key()) - truth.at(item.key())) / numbers_of(item.value());
      for (int c = 0; c < (item.value().is_array() ? 3 : 1); ++c) ratios.push_back(ratio[c]);
    }
  }
  ASSERT_EQ(ratios.size(), 120);
  const auto count_over = [&](double limit) {
    return std::ranges::count_if(ratios, [&](double r) { return r > limit; });
  };
  RecordProperty("outside", static_cast<int>(count_over(1)));
  RecordProperty("outside_half", static_cast<int>(count_over(0.5)));
  EXPECT_LE(count_over(1), 13);
  EXPECT_GE(count_over(0.5), 20);
}

TEST(Solver, NamesWhatElseIsOffAndWidensTheUncertainty) {
  // The light is turned about y by 12.7 degrees, which is 9 degrees as seen from the point looked at.
  const Json fit = fit_case("pixel-blinn", {"lights.0.name=key", "lights.0.position=[2.32,4.2,3.88]"}, {{"red"}});
  EXPECT_EQ(fit["reproduces"], false);
  EXPECT_TRUE(contains(fit["verdict"], "the key light seems to be 9 degrees off; add --free lights.key.position"));
  EXPECT_LT(std::abs(fit["values"]["materials.red.shininess"].get<double>() - 24),
            fit["uncertainty"]["materials.red.shininess"].get<double>());
}

TEST(Solver, JudgesTheFittedPixelsAlone) {
  const Json fit = fit_case("pixel-blinn", {"image.background=1", "materials.red.diffuse=0.5"}, {{"red"}});
  EXPECT_EQ(fit["reproduces"], true);
  EXPECT_LT(fit["rmse_fitted"], 3.0 / 255);
  EXPECT_GT(fit["rmse_after"], 100.0 / 255);
}

TEST(Solver, TakesJpegsLossesForNoMismatch) {
  const std::string jpeg = encode_image(read_image(mesa_cases / "pixel-blinn.png"), {FileType::jpeg}, Encoding::linear);
  const Json fit = fit_case("pixel-blinn", {"materials.red.diffuse=0.5"}, {{"red"}},
                            std::make_shared<const Image>(decode_image(jpeg, "target")));
  EXPECT_EQ(fit["reproduces"], true);
  EXPECT_TRUE(near(fitted_value(fit, "materials.red.diffuse"), {0.75, 0.2, 0.15}, 0.02));
}

TEST(Solver, StopsWhenAsked) {
  std::stop_source source;
  const Monitor monitor{.progress = [&](double, std::string_view) { source.request_stop(); },
                        .stop = source.get_token()};
  EXPECT_THROW(fit_case("pixel-blinn", {}, {.free = {"camera"}}, {}, monitor), Cancelled);
}

const std::string ball_and_box = R"({"image": {"width": 96, "height": 72, "background": 0.1}, "ambient": 0.15,
  "camera": {"position": [1, 2, 5]}, "lights": [{"name": "key", "type": "point", "position": [3, 4, 3]}],
  "materials": {"red": {"diffuse": [0.6, 0.2, 0.1], "specular": 0.3, "shininess": 40}},
  "objects": [{"shape": "sphere", "material": "red", "transform": [{"translate": [-1, 0, 0]}]},
    {"name": "box", "shape": "box", "transform": [{"rotate": {"axis": [0, 1, 0], "angle": 30}}, {"translate": [1.2, 0, 0]}]},
    {"shape": "quad", "size": 8, "transform": [{"rotate_x": -90}, {"translate": [0, -1, 0]}]}]})";

class FitOfValues : public ProgramTest {
 protected:
  FitOfValues() { folder.write("wall.json", ball_and_box); }

  static Strings with_sets(Strings words, const Strings& sets) {
    for (const std::string& set : sets) words.insert(words.end(), {"--set", set});
    return words;
  }

  /// Renders a target under `truth`, and fits the scene from `truth` with `start` over it.
  [[nodiscard]] Json refit(const Strings& truth, const Strings& start, const Strings& more) const {
    EXPECT_EQ(run(with_sets({"render", "wall.json", "-o", "target.png"}, truth)).code, 0);
    Strings words = with_sets(with_sets({"fit", "wall.json", "target.png"}, truth), start);
    words.insert(words.end(), more.begin(), more.end());
    return run_json(words);
  }
};

TEST_F(FitOfValues, FindsCoefficientsWhereThePictureIsNotLinearInThem) {
  const Strings grey{"materials.red.diffuse=0.5", "materials.red.specular=0", "materials.red.shininess=8"};
  for (const Strings& truth : std::vector<Strings>{{"image.tone_map=aces", "image.encoding=srgb"},
                                                   {"image.tone_map=agx", "image.exposure=2"},
                                                   {R"(fog={"color": 0.4, "near": 2, "far": 12})"},
                                                   {"image.blending=encoded", "image.encoding=srgb", "image.samples=2"},
                                                   {"shading.specular_model=blinn_schlick", "image.exposure=0.4"},
                                                   {"shading.modulate=true"},
                                                   {"image.exposure=0.5"}}) {
    const Json fit = refit(truth, grey, {"--material", "red"});
    EXPECT_TRUE(near(fitted_value(fit, "materials.red.diffuse"), {0.6, 0.2, 0.1}, 0.01)) << truth[0];
    EXPECT_TRUE(near(fitted_value(fit, "materials.red.specular"), Vec3{0.3}, 0.02)) << truth[0];
    EXPECT_NEAR(fit["materials"][0]["shininess"], 40, 2) << truth[0];
  }
}

TEST_F(FitOfValues, FindsTheOtherKindsOfValue) {
  const Json glass = refit({"materials.red.opacity=0.4", "materials.red.ior=1.3", "materials.red.mirror=0.2"},
                           {"materials.red.opacity=0.6", "materials.red.ior=1.2", "materials.red.mirror=0"},
                           {"--material", "red", "--free", "opacity,ior,mirror"});
  EXPECT_NEAR(glass["values"]["materials.red.opacity"], 0.4, 0.01);
  EXPECT_NEAR(glass["values"]["materials.red.ior"], 1.3, 0.01);
  EXPECT_TRUE(near(fitted_value(glass, "materials.red.mirror"), Vec3{0.2}, 0.01));

  const Json air =
      refit({R"(fog={"color": 0.4, "near": 2, "far": 12})"}, {"fog.far=20", "image.exposure=1.4", "ambient=0"},
            {"--free", "fog.far,image.exposure,ambient"});
  EXPECT_NEAR(air["values"]["fog.far"], 12, 0.2);
  EXPECT_NEAR(air["values"]["image.exposure"], 1, 0.02);
  EXPECT_TRUE(near(fitted_value(air, "ambient"), Vec3{0.15}, 0.01));

  const Json pose = refit({}, {"objects.box.transform.0.rotate.angle=18", "objects.box.transform.1.translate.0=1.4"},
                          {"--free", "objects.1.transform.0,objects.box.transform.1.translate.0"});
  EXPECT_NEAR(pose["values"]["objects.box.transform.0.rotate.angle"], 30, 0.5);
  EXPECT_TRUE(near(fitted_value(pose, "objects.box.transform.1.translate"), {1.2, 0, 0}, 0.01));

  const Json orbit = refit({R"(camera={"orbit": {"azimuth": 20}})"}, {"camera.orbit.azimuth=35"}, {"--free", "camera"});
  EXPECT_NEAR(orbit["values"]["camera.orbit.azimuth"], 20, 0.3);
}

// The wall shows 0.6 * intensity * diffuse, and 110 levels are 0.6 * 1.2 * 0.6.
TEST_F(FitOfValues, KeepsTheRatioOfValuesThatAreTied) {
  folder.write("wall.json", replaced(lit_wall, R"("diffuse": 1)", R"("diffuse": 0.5)"));
  folder.write("target.ppm", ppm(16, 16, std::vector(256, glm::ivec3{110})));
  const Json fit =
      run_json({"fit", "wall.json", "target.ppm", "--free", "lights.0.intensity,diffuse,objects.0.material.ior"});
  EXPECT_NEAR(fit["values"]["lights.0.intensity"], 1.2, 0.005);
  EXPECT_TRUE(near(fitted_value(fit, "objects.0.material.diffuse"), Vec3{0.6}, 0.003));
  EXPECT_EQ(fit["values"]["objects.0.material.ior"], 1);
  EXPECT_EQ(fit["uncertainty"]["lights.0.intensity"], nullptr);
  EXPECT_TRUE(contains(fit["notes"][0], "keep their starting ratio"));
  EXPECT_TRUE(contains(fit["notes"][1], "too little of objects.0.material.ior"));
}

TEST_F(FitOfValues, ItsValuesGiveItsPictureThroughSet) {
  for (const char* free : {"diffuse", "materials.red.diffuse,lights.key.color"}) {
    const Json fit = refit({}, {"materials.red.diffuse=0.5"}, {"--material", "red", "--free", free});
    Strings sets;
    for (const auto& item : fit["values"].items()) sets.push_back(item.key() + '=' + item.value().dump());
    const Json compared = run_json(with_sets({"compare", "wall.json", "target.png", "--tolerance", "0.9"}, sets));
    EXPECT_NEAR(compared["rmse"], fit["rmse_after"], 0.05 / 255) << free;
  }
}

TEST_F(FitOfValues, SavesOnlyAGoodFitUnlessForced) {
  std::ignore = rendered("target.png", {"--set", "lights.key.position=[1,4,4]"});
  const Strings poor{"fit", "wall.json", "target.png", "--free", "materials.red.diffuse", "--save"};
  const Outcome kept = run(poor);
  EXPECT_EQ(kept.code, 1);
  EXPECT_TRUE(contains(kept.err, "--save has written nothing"));
  EXPECT_EQ(folder.read("wall.json"), ball_and_box);

  EXPECT_EQ(run({"fit", "wall.json", "target.png", "--free", "lights.key.position", "--save", "-q"}).err, "");
  EXPECT_TRUE(near(load_file(folder / "wall.json").scene.lights[0].position, {1, 4, 4}, 0.05));

  folder.write("red.json", R"({"diffuse": 0.5})");
  const Strings onto_own{"fit",
                         "wall.json",
                         "target.png",
                         "--material",
                         "red",
                         "-o",
                         "red.json",
                         "--set",
                         "materials.red=red.json",
                         "--set",
                         "lights.key.position=[4,2,1]"};
  EXPECT_TRUE(contains(run(onto_own).err, "red.json is left as it was"));
  EXPECT_EQ(folder.read("red.json"), R"({"diffuse": 0.5})");
  Strings forced = onto_own;
  forced.emplace_back("--force");
  EXPECT_EQ(run(forced).code, 0);
  EXPECT_NE(folder.read("red.json"), R"({"diffuse": 0.5})");
}

TEST_F(FitOfValues, FitsATargetWithoutAlphaByItsColours) {
  folder.write("wall.json", lit_wall);
  write_png(folder / "target.png", std::vector(8, Vec4{0.3, 0.3, 0.3, 0}));
  const Json fit = run_json({"fit", "wall.json", "target.png", "--free", "diffuse", "--report", "fit.html"});
  EXPECT_TRUE(near(fitted_value(fit, "objects.0.material.diffuse"), Vec3{0.5}, 0.002));
  EXPECT_TRUE(contains(fit["notes"][0], "alpha is 0 all over"));
  EXPECT_TRUE(contains(folder.read("fit.html"), R"("What is left": "data:image/png;base64,)"));
}

// The second view is from +x, and is the part of a larger picture from (16, 4) on, so that its centre is off the
// middle.
TEST_F(FitOfValues, TakesViewsInNerfsLayout) {
  const Strings clear{"image.transparent=true", "camera.fov_y=90"};
  std::ignore = rendered("front.png", with_sets({"--set", "camera.position=[0,0,3]"}, clear));
  std::ignore = rendered("side.png", with_sets({"--set", "camera.position=[4,0,0]", "--region", "16,4,64,48"}, clear));
  const std::string views = R"({"camera_angle_x": 1.8545904, "frames": [
    {"file_path": "./front", "transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 3], [0, 0, 0, 1]]},
    {"file_path": "side.png", "fl_x": 36, "cx": 32, "cy": 32,
     "transform_matrix": [[0, 0, 1, 4], [0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 0, 1]]}]})";
  folder.write("transforms.json", views);
  const Strings command{"fit", "wall.json", "--views", "transforms.json", "--free", "lights.key.position"};
  const Json fit = run_json(with_sets(command, {"image.transparent=true", "lights.key.position=[2,5,2]"}));
  EXPECT_TRUE(near(fitted_value(fit, "lights.key.position"), {3, 4, 3}, 0.05));
  EXPECT_LT(fit["rmse_after"], 1.0 / 255);

  expect_refusal({"fit", "wall.json", "--views", "transforms.json", "--free", "camera"}, "give each picture its own");
  for (const auto& [from, to, message] : {std::tuple{"1.8545904", "106", "it is in radians"},
                                          {R"("fl_x")", R"("k1": 0.1, "fl_x")", "undistort"},
                                          {R"("fl_x")", R"("w": 64, "h": 64, "fl_x")", "has not the shape"},
                                          {"camera_angle_x", "fov", "no focal length"},
                                          {"./front", "back", "back.png"}}) {
    folder.write("transforms.json", replaced(views, from, to));
    expect_refusal(command, message);
  }
}

/// A file of views whose one frame looks at the origin from (0, 0, 3). Each argument is keys that end in a comma.
std::string view_from_front(const std::string& top, const std::string& frame,
                            const std::string& pose = "transform_matrix") {
  return "{" + top + R"("frames": [{)" + frame + R"("file_path": "front", ")" + pose +
         R"(": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 3], [0, 0, 0, 1]]}]})";
}

// At 96 x 72 pixels, 90 degrees down are a focal length of 36, and 106.2602 degrees across.
TEST_F(FitOfValues, TakesEachWayToGiveAPinhole) {
  std::ignore = rendered("front.png", {"--set", "camera.position=[0,0,3]", "--set", "camera.fov_y=90"});
  for (const std::string& views :
       {view_from_front(R"("y_fov": 90,)", ""), view_from_front(R"("x_fov": 106.2602, "fl_x": 50,)", ""),
        view_from_front(R"("x_fov": 20,)", R"("camera_angle_x": 1.8545904,)"),
        view_from_front(R"("fl_y": 72, "camera_angle_y": 1, "w": 192, "h": 144,)", "", "transform_matrix_start"),
        view_from_front(R"("fl_x": 36, "camera_model": "OPENCV", "k1": 0, "is_fisheye": false, "p1": null,)",
                        R"("distortion_params": [0, 0, 0, 0, 0, 0], "view": "front",)")}) {
    folder.write("views.json", views);
    EXPECT_LT(run_json({"fit", "wall.json", "--views", "views.json", "--free", "diffuse"})["rmse_before"], 0.2 / 255)
        << views;
  }
}

TEST_F(FitOfValues, NamesEachLensThatItCannotDraw) {
  write_png(folder / "front.png", std::vector(8, Vec4{1}));
  for (const auto& [key, value] : {std::pair<std::string, std::string>{"k1", "0.1"},
                                   {"k6", "-1e-3"},
                                   {"p2", "0.1"},
                                   {"s3", "0.1"},
                                   {"distortion_params", "[0, 0, 0, 0, 0, 0.1]"},
                                   {"is_fisheye", "true"},
                                   {"ftheta_p1", "0.002"},
                                   {"sk_x", "2"},
                                   {"latlong", "true"},
                                   {"equirectangular", "1"},
                                   {"orthographic", "true"},
                                   {"rolling_shutter", "[0, 0, 1]"},
                                   {"from_mitsuba", "true"},
                                   {"camera_model", R"("VR180_L")"},
                                   {"camera_model", R"("FOV")"},
                                   {"camera_type", R"("fisheye")"},
                                   {"x_fov", "180"}}) {
    const std::string given = Json(key).dump().append(":").append(value).append(",");
    for (const std::string& views :
         {view_from_front(given, R"("fl_y": 36,)"), view_from_front(R"("fl_y": 36,)", given)}) {
      folder.write("views.json", views);
      expect_refusal({"fit", "wall.json", "--views", "views.json"}, key);
    }
  }
  // nerfstudio lets the top overrule the frame.
  folder.write("views.json", view_from_front(R"("fl_x": 36, "k1": 0.1,)", R"("k1": 0,)"));
  expect_refusal({"fit", "wall.json", "--views", "views.json"}, "k1");
}

TEST_F(FitOfValues, GivesEachFrameItsView) {
  const Strings scene{R"(variables={"view": 0})",
                      R"(lights.key.position=["= 3 - 3 * view", 4, 3])",
                      "image.background== 0.2 * view",
                      "image.transparent=true",
                      "image.samples=4",
                      "camera.position=[0,0,3]",
                      "camera.fov_y=90"};
  Json views = Json::parse(view_from_front(R"("fl_x": 36,)", ""));
  for (const int view : {1, 2}) {
    const std::string name = std::to_string(view);
    std::ignore = rendered(name + ".png", with_sets(with_sets({}, scene), {"variables.view=" + name}));
    Json frame = views["frames"][0];
    frame.update({{"file_path", name}, {"view", view}});
    views["frames"][static_cast<std::size_t>(view - 1)] = frame;
  }
  folder.write("views.json", views.dump());
  const Strings command = with_sets({"fit", "wall.json", "--views", "views.json", "--report", "fit.html"}, scene);
  for (const char* free : {"materials.red.diffuse", "materials.red.diffuse,image.exposure"}) {
    Strings words = with_sets(command, {"materials.red.diffuse=0.5"});
    words.insert(words.end(), {"--free", free});
    const Json fit = run_json(words);
    EXPECT_TRUE(near(fitted_value(fit, "materials.red.diffuse"), {0.6, 0.2, 0.1}, 0.005)) << free;
    EXPECT_LT(fit["rmse_after"], 0.5 / 255) << free;
  }
  views["frames"][0]["view"] = 0.5;
  folder.write("views.json", views.dump());
  expect_refusal(command, "frames.0.view");
}

// Only rounding to 8 bits is left, of the colour and of alpha.
TEST_F(FitOfValues, LaysHalfCoveredPixelsOverTheBackgroundAsTheRendererDoes) {
  for (const std::string blending : {"linear", "encoded"}) {
    const Strings scene =
        with_sets({}, {"image.transparent=true", "image.samples=4", "image.encoding=srgb", "image.background=0.9",
                       "image.blending=" + blending, "image.width=24", "image.height=18"});
    for (const std::string file : {"edges.png", "edges.exr"}) {
      std::ignore = rendered(file, scene);
      Strings words{"fit", "wall.json", file, "--free", "diffuse"};
      words.insert(words.end(), scene.begin(), scene.end());
      EXPECT_LT(run_json(words)["rmse_before"], 0.5 / 255) << blending << ' ' << file;
    }
  }
}

TEST_F(FitOfValues, RefusesWhatCannotBeFitted) {
  std::ignore = rendered("target.png");
  for (const auto& [free, message] : {std::pair{"lights.key.positon", "did you mean lights.key.position?"},
                                      {"lights.key.range", "is infinite"},
                                      {"image.width", "has no value that can be fitted"}})
    expect_refusal({"fit", "wall.json", "target.png", "--free", free}, message);
  expect_refusal({"fit", "wall.json", "--free", "camera"}, "either a target or --views");
  expect_refusal({"fit", "wall.json", "target.png", "--free", "camera", "-o", "m.json"}, "--save writes any value");
  expect_refusal({"fit", "wall.json", "target.png", "--report", "wall.json"}, "would overwrite");
}

}  // namespace
}  // namespace lambent
