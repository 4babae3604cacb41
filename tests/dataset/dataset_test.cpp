#include <fmt/format.h>

#include <cstring>
#include <glm/gtc/quaternion.hpp>
#include <random>
#include <sstream>

#include "batch/batch_support.h"
#include "batch/rigid_body.h"
#include "dataset/viewpoints.h"

namespace lambent {
namespace {

/// Far from the origin, and the same under no mirror or turn.
const std::string wedge = "v 10 0 0\nv 14 0 0\nv 10 2 0\nv 10 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

/// How far a point lies outside the wedge once that is normalized: its right-angled corner is then at
/// (-1/2, -1/4, -1/8), and its edges are 1, 1/2 and 1/4 long.
double outside_wedge(const Vec3& point) {
  const Vec3 p = point + Vec3{0.5, 0.25, 0.125};
  return std::max(max_component(-p), (p.x + 2 * p.y + 4 * p.z - 1) / std::sqrt(21));
}

/// A view as a reader of some layout understands it.
struct WrittenView {
  Path image;
  Path depth;
  Path mask;
  double depth_unit;
  /// The world point at a depth behind the pixel with this column and row.
  std::function<Vec3(const Vec2& pixel, double depth)> lift;
};

Mat3 from_rows(const Json& numbers) {
  Mat3 matrix;
  for (std::size_t i = 0; i < 9; ++i) matrix[static_cast<int>(i % 3)][static_cast<int>(i / 3)] = numbers.at(i);
  return matrix;
}

class Datasets : public ProgramTest {
 protected:
  Datasets() { folder.write("models/deep/wedge.obj", wedge); }

  [[nodiscard]] static Strings command(const Strings& more) {
    Strings words{"dataset", "models/**/*.obj", "--views", "5", "--size", "40x30", "--samples", "1", "-o", "out"};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  void make(const Strings& more, int rendered = 5) const { EXPECT_EQ(run_json(command(more))["rendered"], rendered); }

  [[nodiscard]] Json json_in(const Path& file) const { return Json::parse(folder.read(file)); }

  [[nodiscard]] std::vector<WrittenView> read_nerf(const Path& model = "out/deep/wedge") const {
    const Json json = json_in(model / "transforms.json");
    const Vec2 focal{json["fl_x"].get<double>(), json["fl_y"].get<double>()};
    const Vec2 center{json["cx"].get<double>(), json["cy"].get<double>()};
    std::vector<WrittenView> views;
    for (const Json& frame : json["frames"]) {
      const auto lift = [=, rows = frame["transform_matrix"]](const Vec2& pixel, double depth) {
        const Vec2 slope = (pixel + 0.5 - center) / focal;
        const Vec3 seen = Vec3{slope.x, -slope.y, -1} * depth;
        const auto row = [&](std::size_t i) { return glm::dot(numbers_of(rows[i]), seen) + rows[i][3].get<double>(); };
        return Vec3{row(0), row(1), row(2)};
      };
      EXPECT_FALSE(frame.contains("mask_path"));  // nerfstudio would learn nothing of the empty space
      const auto file = [&](const char* key) { return model / frame[key].get<std::string>(); };
      views.push_back({file("file_path"), file("depth_file_path"), file("model_mask_path"), 0.001, lift});
    }
    return views;
  }

  [[nodiscard]] std::vector<WrittenView> read_bop() const {
    const Path scene = "out/train/000001";
    const Json cameras = json_in(scene / "scene_camera.json");
    std::vector<WrittenView> views;
    for (const auto& entry : cameras.items()) {
      const Json& camera = entry.value();
      const auto lift = [camera](const Vec2& pixel, double metres) {
        const Vec3 seen = glm::inverse(from_rows(camera["cam_K"])) * Vec3{pixel, 1} * (1000 * metres);
        return glm::transpose(from_rows(camera["cam_R_w2c"])) * (seen - numbers_of(camera["cam_t_w2c"])) / 1000.0;
      };
      const std::string id = "00000" + entry.key();
      views.push_back({scene / "rgb" / (id + ".png"), scene / "depth" / (id + ".png"),
                       scene / "mask_visib" / (id + "_000000.png"), camera["depth_scale"].get<double>() / 1000, lift});
    }
    return views;
  }

  [[nodiscard]] std::vector<WrittenView> read_colmap() const {
    const Path model = "out/deep/wedge";
    const std::string lenses = folder.read(model / "sparse/0/cameras.txt");
    const double depth_unit = std::stod(lenses.substr(lenses.find("depth_scale ") + 12));
    Vec2 focal;
    Vec2 center;
    std::istringstream{lenses.substr(lenses.find("\n1 PINHOLE 40 30 ") + 17)} >> focal.x >> focal.y >> center.x >>
        center.y;
    std::vector<WrittenView> views;
    std::istringstream lines{folder.read(model / "sparse/0/images.txt")};
    for (std::string line; std::getline(lines, line);) {
      if (!line.ends_with(".png")) continue;
      int id = 0;
      glm::dquat q;
      Vec3 t;
      std::string name;
      std::istringstream{line} >> id >> q.w >> q.x >> q.y >> q.z >> t.x >> t.y >> t.z >> id >> name;
      const auto lift = [=](const Vec2& pixel, double depth) {
        return glm::conjugate(q) * (Vec3{(pixel + 0.5 - center) / focal, 1} * depth - t);
      };
      views.push_back(
          {model / "images" / name, model / "depth" / name, model / "masks" / (name + ".png"), depth_unit, lift});
    }
    return views;
  }

  /// Each pixel in the mask lies on the wedge, to within half a step of depth. Returns the others that have a depth.
  [[nodiscard]] std::vector<Vec3> lift_pixels(const WrittenView& view) const {
    constexpr double float_rounding = 2e-6;
    const Image image = read_image(folder / view.image);
    const Image depths = read_image(folder / view.depth);
    const Image mask = read_image(folder / view.mask);
    std::vector<Vec3> others;
    for (int i = 0; i < 40 * 30; ++i) {
      const Pixel pixel{i % 40, i / 40};
      const double level = color_at(depths, pixel.x, pixel.y).x;
      const Vec3 point = view.lift(pixel, level * view.depth_unit);
      EXPECT_EQ(channels_at(image, pixel.x, pixel.y).w, level > 0 ? 255 : 0);
      if (color_at(mask, pixel.x, pixel.y).x == 255) {
        const double half_step = glm::distance(point, view.lift(pixel, (level + 0.5) * view.depth_unit));
        EXPECT_NEAR(outside_wedge(point), 0, half_step + float_rounding) << view.depth;
      } else if (level > 0) {
        others.push_back(point);
      }
    }
    EXPECT_GT(count_pixels(mask, [](const Vec3& color) { return color.x == 255; }), 10);
    return others;
  }

  void expect_the_wedge_alone(const std::vector<WrittenView>& views) const {
    EXPECT_EQ(views.size(), 5);
    for (const WrittenView& view : views) EXPECT_TRUE(lift_pixels(view).empty());
  }
};

TEST_F(Datasets, NerfDepthsLieOnTheSurface) {
  make({"--seed", "1"});
  expect_the_wedge_alone(read_nerf());
  const Json json = json_in("out/deep/wedge/transforms.json");
  EXPECT_EQ(json["w"], 40);
  EXPECT_NEAR(json["cy"], 15, 1e-9);
  EXPECT_NEAR(json["camera_angle_x"], 2 * std::atan(std::tan(glm::radians(20.0)) * 4 / 3), 1e-9);
}

TEST_F(Datasets, BopDepthsLieOnTheSurface) {
  make({"--layout", "bop", "--set", "image.pixel_center=0"});
  expect_the_wedge_alone(read_bop());
  const Json truth = json_in("out/train/000001/scene_gt.json")["3"][0];
  EXPECT_EQ(truth["obj_id"], 1);
  EXPECT_EQ(truth["cam_R_m2c"], json_in("out/train/000001/scene_camera.json")["3"]["cam_R_w2c"]);
  const Json info = json_in("out/models/models_info.json")["1"];
  EXPECT_NEAR(info["diameter"], 1000 * std::hypot(1, 0.5), 1e-3);
  EXPECT_NEAR(info["min_z"], -125, 1e-3);
  EXPECT_EQ(json_in("out/dataset_info.json")["models"], Json{"models/deep/wedge.obj"});
  EXPECT_NEAR(json_in("out/camera.json")["cx"], 20, 1e-9);
}

TEST_F(Datasets, ColmapDepthsLieOnTheSurface) {
  make({});
  make({"--layout", "colmap", "--seed", "2", "--fov", "12", "--distance", "7"});
  expect_the_wedge_alone(read_colmap());
  EXPECT_FALSE(exists(folder / "out/deep/wedge/transforms.json"));  // its images have been replaced

  std::istringstream lines{folder.read("out/deep/wedge/sparse/0/points3D.txt")};
  int count = 0;
  for (std::string line; std::getline(lines, line);) {
    Vec3 point;
    int id = 0;
    if (!(std::istringstream{line} >> id >> point.x >> point.y >> point.z)) continue;
    ++count;
    EXPECT_NEAR(outside_wedge(point), 0, 1e-5);
  }
  EXPECT_GT(count, 100);
}

TEST_F(Datasets, BopPosesTakeTheMeshToWhereTheTemplatePutsIt) {
  folder.write("turn.json", R"({"variables": {"view": 0}, "objects": [{"name": "model", "shape": "mesh",
    "transform": [{"scale": [-0.5, 0.5, 0.5]}, {"rotate_y": "= 90 * view"}, {"translate": [0.1, 0.2, 0]}]}]})");
  make({"--layout", "bop", "--scene", "turn.json"});
  const Json camera = json_in("out/train/000001/scene_camera.json")["1"];
  const Json truth = json_in("out/train/000001/scene_gt.json")["1"][0];
  const std::string ply = folder.read("out/models/obj_000001.ply");
  Vec3f first;
  std::memcpy(&first, &ply[ply.find("end_header\n") + 11], sizeof first);
  const Vec3 seen = from_rows(truth["cam_R_m2c"]) * Vec3{first} + numbers_of(truth["cam_t_m2c"]);
  const Vec3 world = glm::transpose(from_rows(camera["cam_R_w2c"])) * (seen - numbers_of(camera["cam_t_w2c"]));
  // The right-angled corner is scaled to (250, -125, -62.5), and the turn takes x to -z.
  EXPECT_TRUE(near(world, Vec3{-62.5 + 100, -125 + 200, -250}, 1e-3));

  const Outcome growing = run(command(
      {"--layout", "bop", "--scene", "turn.json", "--set", R"(objects.model.transform.1.scale="= 0.5 + view / 10")"}));
  EXPECT_TRUE(contains(growing.err, "changes the size of model"));
  EXPECT_FALSE(exists(folder / "out/models/models_info.json"));
}

/// From (0, 0, 2), a pixel is 0.1 wide in the plane z = 0. There the model covers the columns 15 to 24 and the rows 10
/// to 19, and a card just before it the columns from 20 to 49.
class Annotated : public Datasets {
 protected:
  void make_layout(const char* layout) const {
    folder.write("models/deep/wedge.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
    folder.write("card.json", R"({"objects": [
      {"name": "card", "shape": "quad", "size": [3, 0.4], "transform": [{"translate": [1.5, 0, 0.001]}]},
      {"name": "hidden", "shape": "sphere", "radius": 0.1, "transform": [{"translate": [0, 0, -1]}]}]})");
    const std::string fov = fmt::to_string(2 * glm::degrees(std::atan(0.75)));
    EXPECT_EQ(run({"dataset", "models",      "--views",  "1",          "--split", "0:0:1",   "--size",
                   "40x30",   "--fov",       fov,        "--distance", "2",       "--scene", "card.json",
                   "--label", "card,hidden", "--layout", layout,       "-o",      "out"})
                  .code,
              0);
  }
};

TEST_F(Annotated, BopCountsWhatIsHiddenAndWhatIsPastTheFrame) {
  make_layout("bop");
  const Json infos = json_in("out/test/000001/scene_gt_info.json")["0"];
  EXPECT_EQ(infos[0], Json::parse(R"({"bbox_obj": [15, 10, 9, 9], "bbox_visib": [15, 10, 9, 9], "px_count_all": 100,
    "px_count_valid": 100, "px_count_visib": 80, "visib_fract": 0.8})"));
  EXPECT_EQ(infos[1]["bbox_obj"], (Json{20, 13, 29, 3}));
  EXPECT_EQ(infos[1]["bbox_visib"], (Json{20, 13, 19, 3}));
  EXPECT_EQ(infos[2]["bbox_obj"], (Json{-1, -1, -1, -1}));
  const Image whole = read_image(folder / "out/test/000001/mask/000000_000000.png");
  EXPECT_EQ(count_pixels(whole, [](const Vec3& color) { return color.x == 255; }), 100);
  EXPECT_EQ(json_list(json_in("out/test_targets_bop19.json"), [](const Json& target) { return target["obj_id"]; }),
            (Json{1, 2}));
  EXPECT_NEAR(json_in("out/models/models_info.json")["3"]["diameter"], 200, 1e-3);
}

TEST_F(Annotated, CocoHasTheBoxAndTheRunsOfWhatShows) {
  make_layout("coco");
  const Json json = json_in("out/annotations/instances_test.json");
  EXPECT_TRUE(exists(folder / "out/test" / json["images"][0]["file_name"].get<std::string>()));
  ASSERT_EQ(json["annotations"].size(), 2);
  const Json& card = json["annotations"][1];
  EXPECT_EQ(json["categories"][card["category_id"].get<std::size_t>() - 1]["name"], "card");
  EXPECT_EQ(card["bbox"], (Json{20, 13, 20, 4}));
  EXPECT_EQ(card["area"], 80);
  std::vector runs{20 * 30 + 13};
  for (int column = 20; column < 40; ++column) runs.insert(runs.end(), {4, column < 39 ? 26 : 13});
  EXPECT_EQ(card["segmentation"], (Json{{"size", {30, 40}}, {"counts", runs}}));
}

TEST_F(Datasets, TheFilesOfTheWholeListOnlyModelsWithAllViews) {
  const auto image_count = [&] { return json_in("out/annotations/instances_train.json")["images"].size(); };
  folder.write("models/second.obj", wedge);
  make({"--layout", "coco", "--shard", "0/2"});
  EXPECT_EQ(image_count(), 5);
  make({"--layout", "coco", "--shard", "1/2"});
  const std::string whole = folder.read("out/annotations/instances_train.json");
  EXPECT_EQ(image_count(), 10);
  folder.write("models/second.obj", wedge);
  make({"--layout", "coco"}, 0);
  EXPECT_EQ(folder.read("out/annotations/instances_train.json"), whole);
  folder.write("models/second.obj", "f 1 2 9");
  EXPECT_EQ(run_json(command({"--layout", "coco"}), 1)["failed"], 5);
  EXPECT_EQ(image_count(), 5);
}

TEST_F(Datasets, ASplitServesBothKindsOfNerfReader) {
  make({"--split", "4:0:1"});
  const Json all = json_in("out/deep/wedge/transforms.json");
  const Json held_out = json_in("out/deep/wedge/transforms_test.json")["frames"];
  ASSERT_EQ(held_out.size(), 1);
  EXPECT_EQ(all["test_filenames"], Json{held_out[0]["file_path"].get<std::string>() + ".png"});
  EXPECT_EQ(all["val_filenames"], all["test_filenames"]);
  EXPECT_EQ(all["train_filenames"].size(), 4);
  make({}, 0);
  EXPECT_EQ(json_in("out/deep/wedge/transforms_train.json")["frames"].size(), 5);
}

TEST_F(Datasets, TheDistanceFitsTheModel) {
  make({"--distance", "fit"});
  expect_the_wedge_alone(read_nerf());
  for (const WrittenView& view : read_nerf()) {
    const Image mask = read_image(folder / view.mask);
    Bounds seen;
    for (int i = 0; i < 40 * 30; ++i) {
      if (color_at(mask, i % 40, i / 40).x > 0) extend(seen, Vec3{(i % 40) / 39.0, std::floor(i / 40.0) / 29, 0});
    }
    EXPECT_GT(max_component(seen.high - seen.low), 0.7) << view.mask;
    EXPECT_TRUE(seen.low.x > 0 && seen.low.y > 0 && seen.high.x < 1 && seen.high.y < 1) << view.mask;
  }
}

TEST_F(Datasets, AModelsSceneDrawsItsFirstView) {
  folder.write("rooms/paint.json", R"({"diffuse": [0.8, 0.2, 0.1]})");
  folder.write("rooms/photos/blue.ppm", ppm(1, 1, {{0, 0, 200}}));
  folder.write("rooms/room.json", R"j({"image": {"backdrop": {"file": "photos", "pick": "= random(2)"}},
    "objects": [{"name": "model", "shape": "mesh", "material": "paint"}],
    "materials": {"paint": "paint.json"}, "ambient": "= random(1)"})j");
  for (const Strings& more : {Strings{}, Strings{"--scene", "rooms/room.json", "--seed", "4"}}) {
    make(more);
    ASSERT_EQ(run({"render", "out/deep/wedge/scene.json", "-o", "again.png"}).code, 0);
    EXPECT_TRUE(folder.read("again.png") == folder.read("out/deep/wedge/images/0000.png"));
  }
  EXPECT_TRUE(near(color_at(read_image(folder / "again.png"), 0, 0), Vec3{0, 0, 200}));
  expect_refusal(command({"--scene", "out/deep/wedge/scene.json"}), "would replace its template");
}

TEST_F(Datasets, NumberedAndAnnotatedModelsBelongToOneCall) {
  const Strings tiny{"--views", "1", "--size", "8x8", "--samples", "1"};
  const auto call = [&](const char* models, const char* layout) {
    Strings words{"dataset", models, "--layout", layout, "-o", layout};
    words.insert(words.end(), tiny.begin(), tiny.end());
    return words;
  };
  for (int i = 0; i < 2; ++i) EXPECT_EQ(run_json(call(".", "bop"))["tasks"].size(), 1);  // not its own mesh too
  folder.write("broken.obj", "f 1 2 9");
  EXPECT_EQ(run(call(".", "bop")).code, 1);
  EXPECT_FALSE(exists(folder / "bop/models/obj_000001.ply"));
  EXPECT_TRUE(exists(folder / "bop/models/obj_000002.ply"));

  folder.write("other.obj", wedge);
  EXPECT_EQ(run(call("models", "coco")).code, 0);
  expect_refusal(call("other.obj", "coco"), "would lose their annotations");
}

TEST_F(Datasets, ATemplateNeedsNoObjects) {
  folder.write("flat.json", R"({"ambient": 1, "lights": [], "materials": {"*": {"diffuse": 1}}})");
  make({"--scene", "flat.json"});
  EXPECT_TRUE(near(middle_color(read_image(folder / read_nerf().at(0).image)), Vec3{255}));
}

TEST_F(Datasets, ATemplateGivesAFloorThatIsNotInTheMask) {
  folder.write("rooms/studio.json",
               R"({"convention": "direct3d11", "shading": {"back_faces": "flip"}, "variables": {"view": 0},
    "ambient": 1, "lights": [], "materials": {"*": {"diffuse": "= view / 5"}},
    "objects": [{"shape": "quad", "size": 2, "transform": [{"rotate_x": -90}, {"translate": [0, -0.5, 0]}]}]})");
  make({"--scene", "rooms/studio.json", "--upper-half", "--aov", "albedo"});
  const std::vector<WrittenView> views = read_nerf();
  for (const WrittenView& view : views) {
    const std::vector<Vec3> floor = lift_pixels(view);
    EXPECT_GT(floor.size(), 50);
    for (const Vec3& point : floor) EXPECT_NEAR(point.y, -0.5, view.depth_unit);
  }
  EXPECT_TRUE(near(middle_color(read_image(folder / views.at(2).image)), Vec3{102}));
  EXPECT_TRUE(near(middle_color(read_image(folder / "out/deep/wedge/albedo/0001.png")), Vec3{51}));
}

TEST_F(Datasets, WarnOfAViewInWhichTheModelIsHidden) {
  folder.write(
      "floor.json",
      R"({"objects": [{"shape": "disk", "radius": 9, "transform": [{"rotate_x": -90}, {"translate": [0, -0.5, 0]}]}]})");
  EXPECT_TRUE(contains(run(command({"--scene", "floor.json"})).err, "the model is out of sight"));
  EXPECT_FALSE(contains(run(command({"--scene", "floor.json", "--upper-half"})).err, "out of sight"));
}

TEST_F(Datasets, PosesAppearOnlyWithAllViews) {
  const Path poses = folder / "out/deep/wedge/transforms.json";
  make({"--seed", "1"});
  const auto whole = files_in(poses.parent_path());
  make({"--seed", "2", "--shard", "0/2"}, 3);
  EXPECT_FALSE(exists(poses));
  make({"--seed", "2", "--shard", "1/2"}, 2);
  expect_the_wedge_alone(read_nerf());
  EXPECT_NE(read_file(poses, 1U << 20U), whole.at("transforms.json"));

  folder.write("models/broken.obj", "v 0 0 0\nf 1 2 9\n");
  EXPECT_EQ(run_json(command({"--seed", "1"}), 1)["failed"], 5);
  EXPECT_FALSE(exists(folder / "out/broken/transforms.json"));
  EXPECT_TRUE(files_in(poses.parent_path()) == whole);
  remove(poses);
  remove(folder / "models/broken.obj");
  make({"--seed", "1"}, 0);
  EXPECT_TRUE(files_in(poses.parent_path()) == whole);
}

TEST_F(Datasets, TakeTheOptionsOfRender) {
  make({"--layout", "bop", "--region", "4,2,20,10", "--bit-depth", "16"});
  const Image image = read_image(folder / "out/train/000001/rgb/000000.png");
  EXPECT_EQ(image.width, 20);
  EXPECT_EQ(image.format.type, ChannelType::uint16);
  EXPECT_EQ(Json::parse(folder.read("out/camera.json"))["cx"], 15.5);  // the middle of 40 pixels, less 4
}

TEST_F(Datasets, TheScriptForSlurmMakesTheSameFiles) {
  folder.write("a b.json", R"j({"ambient": "= random(1)", "objects": []})j");
  Strings words =
      command({"--scene", "a b.json", "--seed", "3", "--upper-half", "--layout", "colmap", "--up", "z", "--fov", "50",
               "--distance", "3", "--depth-scale", "0.002", "--set", "image.exposure=2", "--aov", "normal"});
  EXPECT_EQ(run(words).code, 0);
  const auto expected = files_in(folder / "out/deep");
  remove_all(folder / "out");
  words.insert(words.end(), {"--slurm", "--shards", "2", "--print-script", "--", "--time", "5"});
  folder.write("script", run(words).out);
  for (const char* shard : {"SLURM_ARRAY_TASK_ID=1", "SLURM_ARRAY_TASK_ID=0"})
    EXPECT_EQ((Process{folder, {"env", shard, "sh", "script"}}.wait().code), 0);
  EXPECT_TRUE(files_in(folder / "out/deep") == expected);
}

TEST_F(Datasets, GiveEachModelItsOwnFolderOrRefuse) {
  folder.write("models/deep/wedge.stl", "");
  folder.write("models/notes.md", "");
  folder.write("models/wedge.obj", wedge);
  const Json tasks = run_json({"dataset", "models", "--views", "1", "-o", "out", "--dry-run"})["tasks"];
  EXPECT_EQ(
      json_list(tasks, [](const Json& task) { return task["output"]; }),
      (Json{"out/deep/wedge.obj/images/0000.png", "out/deep/wedge.stl/images/0000.png", "out/wedge/images/0000.png"}));
  EXPECT_FALSE(exists(folder / "out"));
  expect_refusal({"dataset", "models/wedge.obj", "models/deep/wedge.obj", "-o", "out"}, "would share one folder");
  expect_refusal({"dataset", "wall.json", "-o", "out"}, "names no model");
  expect_refusal(command({"--aov", "albeda"}), "did you mean albedo?");
  expect_refusal(command({"--layout", "nerv"}), "did you mean nerf?");
  expect_refusal(command({"--set", "camera.fov_y=30"}), "places its own cameras");
  expect_refusal(command({"--split", "80:20"}), "for example 8:1:1");
  expect_refusal(command({"--split", "98:1:1"}), "leaves no view for test");
  expect_refusal(command({"--distance", "4:2"}), "NEAR:FAR");
  expect_refusal(command({"--scene", "wall.json", "--label", "wall"}), "choose bop or coco");
  expect_refusal(command({"--scene", "wall.json", "--label", "vase", "--layout", "coco"}), "is named vase");
}

TEST(Viewpoints, CoverTheSphereOrItsUpperHalfEvenly) {
  for (const bool upper_half : {false, true}) {
    std::array<int, 8> in_octant{};
    for (int i = 0; i < 400; ++i) {
      const Vec3 eye = view_direction({400, upper_half}, i, 7);
      EXPECT_NEAR(glm::length(eye), 1, 1e-12);
      ++in_octant.at((eye.x < 0 ? 1U : 0U) + (eye.z < 0 ? 2U : 0U) + (eye.y < 0 ? 4U : 0U));
    }
    for (std::size_t k = 0; k < (upper_half ? 4U : 8U); ++k) EXPECT_NEAR(in_octant.at(k), upper_half ? 100 : 50, 3);
  }
  EXPECT_NEAR(distance_for_unit_cube(60, 2), std::sqrt(3), 1e-12);
  EXPECT_NEAR(distance_for_unit_cube(90, 1 / std::sqrt(3)), std::sqrt(3), 1e-12);
}

TEST(Viewpoints, EachSplitSurroundsTheModel) {
  for (int views = 40; views <= 120; ++views) {
    const ViewCounts counts = share_views(views, "8:1:1");
    const std::vector<Split> splits = assign_splits(counts, views);
    std::array<Vec3, 3> sums{};
    for (int i = 0; i < views; ++i) sums.at(splits.at(static_cast<std::size_t>(i))) += view_direction({views}, i, 3);
    for (const Split split : all_splits) {
      EXPECT_EQ(std::ranges::count(splits, split), counts.at(split));
      EXPECT_NEAR(counts.at(split), views * (split == train ? 0.8 : 0.1), 1);
      EXPECT_LT(glm::length(sums.at(split)) / counts.at(split), 0.3) << views;  // views from one side would give 1
    }
  }
}

TEST(RigidBodies, TheDiameterIsTheLongestOfAllDistances) {
  std::mt19937 random{1};  // NOLINT(cert-*): the test is to repeat
  std::normal_distribution<double> normal;
  for (const std::size_t count : {1U, 2U, 17U, 300U, 900U}) {
    std::vector<Vec3> points(count);
    for (Vec3& point : points) point = glm::normalize(Vec3{normal(random), normal(random), normal(random)});
    double longest = 0;
    for (const Vec3& a : points) {
      for (const Vec3& b : points) longest = std::max(longest, glm::distance(a, b));
    }
    EXPECT_EQ(diameter_of(points), longest);
  }
}

}  // namespace
}  // namespace lambent
