#include <fmt/core.h>

#include "batch/jobs.h"
#include "io/document/json.h"
#include "io/scene/contents.h"
#include "io/scene/read_materials.h"
#include "support/program.h"

namespace lambent {
namespace {

Path schema_path(const std::string& kind) {
  return Path{LAMBENT_PROGRAM}.parent_path() / "schemas" / (kind + ".schema.json");
}

class Schemas : public ProgramTest {
 protected:
  /// What an outside validator says of each file.
  [[nodiscard]] std::vector<bool> verdicts(const std::string& kind, const std::vector<Path>& files) const {
    Strings command{"/usr/bin/python3", "-m", "jsonschema", "--error-format", "<{file_name}>", schema_path(kind)};
    for (std::size_t i = 0; i < files.size(); ++i)
      command.insert(command.end(), {"-i", folder.write(std::to_string(i), plain_text(read_json_file(files[i])))});
    const Outcome outcome = Process{folder, command}.wait();
    std::vector<bool> valid;
    for (std::size_t i = 0; i < files.size(); ++i)
      valid.push_back(!contains(outcome.err, (folder / std::to_string(i)).string() + '>'));
    EXPECT_EQ(outcome.code == 0, std::ranges::count(valid, false) == 0) << outcome.err;
    return valid;
  }

  /// Schema and loader both take `good`, and both refuse it after each edit.
  void expect_agreement(const std::string& kind, const std::string& good,
                        const std::vector<std::pair<std::string, std::string>>& edits,
                        const std::function<void(const Path&)>& read) const {
    std::vector files{folder.write("good.json", good)};
    for (const auto& [from, to] : edits)
      files.push_back(folder.write(std::to_string(files.size()) + ".json", replaced(good, from, to)));
    const std::vector<bool> valid = verdicts(kind, files);
    EXPECT_TRUE(valid[0]);
    EXPECT_NO_THROW(read(files[0]));
    for (std::size_t i = 1; i < files.size(); ++i) {
      EXPECT_FALSE(valid[i]) << edits[i - 1].second;
      EXPECT_THROW(read(files[i]), InputError) << edits[i - 1].second;
    }
  }
};

std::vector<Path> json_files_in(std::initializer_list<const char*> folders) {
  std::vector<Path> files;
  for (const char* name : folders) {
    for (const Path& file : std::filesystem::directory_iterator{source_dir / name}) {
      if (file.extension() == ".json" && file.stem() != "index") files.push_back(file);
    }
  }
  return files;
}

TEST_F(Schemas, TakeEveryShippedFile) {
  std::vector<Path> scenes = json_files_in({"scenes", "tests/conformance/cases"});
  EXPECT_EQ(run({"init", "starter.json"}).code +
                run({"init", "ball.json", "--from", source_dir / "materials/jade.json"}).code,
            0);
  scenes.insert(scenes.end(), {folder / "starter.json", folder / "ball.json"});
  const std::vector<Path> materials = json_files_in({"materials", "tests/conformance/cases/materials"});
  EXPECT_EQ(verdicts("scene", scenes), std::vector(scenes.size(), true));
  EXPECT_EQ(verdicts("material", materials), std::vector(materials.size(), true));
  for (const auto& files : {scenes, materials}) {
    for (const Path& file : files) EXPECT_NO_THROW(load_file(file)) << file;
  }
}

TEST_F(Schemas, AgreeWithTheLoaderOnScenes) {
  folder.write("t.ppm", ppm(1, 1, {{1, 2, 3}}));
  const std::string scene =
      R"({"$schema": "x", "version": 1, "convention": "OpenGL", "animation": {"fps": 24, "frames": 9}, "variables": {"r": 2},
    "image": {"width": 8, "height": "= 4 * r", "samples": 4, "background": "#102030", "transparent": true, "encoding": 2.2,
              "pixel_center": [0, 0.5], "rounding": "truncate", "multisample": true, "sample_y": "up", "exposure": 2, "tone_map": "AgX",
              "blending": "encoded"},
    "fog": {"color": 0.5, "density": 0.1, "form": "exp2", "mixing": "linear"},
    "shading": {"specular_model": "Phong", "frequency": "last-vertex", "shadows": true, "smooth_terminator": true, "facing": false,
                "divide_by_pi": true, "unit_vertex_normals": true, "modulate": true, "separate_specular": true,
                "viewer": "infinite", "back_faces": "cull", "clamp": false, "max_depth": 3, "ambient_occlusion": {"distance": 1, "samples": 2}},
    "camera": {"position": {"keys": [[0, [0, 0, 5]]], "interpolation": "step"}, "fov_x": 40, "handedness": "left", "near": 1, "far": 9},
    "lights": [{"type": "directional", "to_light": [0, 1, 0], "angle": 2, "samples": 3, "description": "sun"},
               {"type": "hemisphere", "ground": 0.2, "up": [0, 0, 1], "space": "camera"},
               {"type": "spot", "position": [0, 1, 0], "direction": [0, -1, 0], "outer_angle": 30, "inner_angle": 9, "exponent": 1,
                "decay": 2, "range_fade": 1, "smooth_cone": true,
                "falloff": 2, "range": 9, "radius": 0.5, "attenuation": [1, 0, 0], "ambient": 0.1, "specular": 0, "intensity": 2}],
    "materials": {"m": {"base": "library:gold", "mirror": 0.5, "opacity": 0.5, "ior": 1.5, "alpha_cutoff": 0.1, "opacity_map": "t.ppm",
                        "back_faces": "keep", "vertex_colors": "emissive", "vertex_alpha": true,
                        "bump_map": {"file": "t.ppm", "strength": 2, "rotation": 30, "uv_set": 1, "wrap": ["repeat", "mirror"]},
                        "metallic_roughness_map": {"file": "t.ppm", "base_color": 0.5, "metallic": 0.25, "roughness": 1},
                        "glossiness_map": {"file": "t.ppm", "glossiness": 0.5}, "occlusion_map": "t.ppm",
                        "normal_map": {"file": "t.ppm", "strength": 2, "flip_green": true, "wrap": "clamp", "scale": [1, 2]}}},
    "objects": [{"shape": "torus", "tube_radius": 0.1, "segments": 8, "material": "m", "instances": [[{"scale": 2}]]},
                {"shape": "group", "visible": false, "objects": [{"shape": "cone", "height": 1, "caps": false}, {"shape": "disk"}],
                 "transform": [{"normalize": 1}, {"rotate": {"axis": [1, 0, 0], "angle": 5}}]}]})";
  expect_agreement("scene", scene,
                   {{"\"version\": 1", "\"version\": 2"},
                    {"\"width\": 8", "\"width\": 0"},
                    {"\"width\": 8", "\"width\": 8.5"},
                    {"= 4 * r", "4 * r"},
                    {"AgX", "filmic"},
                    {"\"density\"", R"("near": 1, "density")"},
                    {"\"ground\"", "\"specular\""},
                    {"\"decay\": 2", "\"decay\": -2"},
                    {"\"normalize\": 1", "\"normalize\": 0"},
                    {"#102030", "#1020"},
                    {"\"Phong\"", "\"ward\""},
                    {"\"facing\": false", "\"facing\": 0"},
                    {"\"max_depth\": 3", "\"max_depth\": 99"},
                    {"\"fov_x\": 40", R"("fov_x": 40, "fov_y": 30)"},
                    {"\"fov_x\": 40", "\"fov_x\": 180"},
                    {"\"near\"", R"("orbit": {}, "near")"},
                    {"\"angle\": 2", "\"radius\": 2"},
                    {"\"to_light\": [0, 1, 0]", "\"to_light\": [0, 1]"},
                    {"\"outer_angle\": 30, ", ""},
                    {"\"mirror\": 0.5", "\"mirror\": -1"},
                    {"\"opacity\": 0.5", "\"opacity\": 2"},
                    {"normal_map", "diffuse_map"},
                    {"bump_map", "ambient_map"},
                    {"\"uv_set\": 1", "\"uv_set\": 32"},
                    {"\"metallic\": 0.25", "\"metallic\": 2"},
                    {"\"repeat\", ", ""},
                    {"\"torus\"", "\"sphere\""},
                    {"{\"scale\": 2}", R"({"scale": 2, "rotate_x": 1})"},
                    {"\"disk\"", "\"disc\""},
                    {"\"caps\"", "\"cap\""},
                    {"\"step\"", "\"cubic\""}},
                   [](const Path& file) { load_file(file); });
}

TEST_F(Schemas, AgreeWithTheLoaderOnMaterials) {
  expect_agreement("material", R"({"version": 1, "name": "m", "diffuse": [1, "= t", 0], "shininess": 5})",
                   {{"5", "-5"}, {"shininess", "shinyness"}, {", 0]", "]"}, {"\"m\"", "3"}},
                   [](const Path& file) { load_file(file); });
}

/// Values of the key's kind, each with whether its row allows it.
std::vector<std::pair<Json, bool>> samples_of(const Key& key) {
  if (key.kind == ParameterKind::other) return {{nullptr, false}};
  if (key.kind == ParameterKind::flag) return {{true, true}, {1, false}};
  std::vector<std::pair<Json, bool>> samples{{"no such word", false}};
  for (const std::string_view word : key.words) samples.emplace_back(word, true);
  if (key.kind == ParameterKind::word) return samples;
  const auto add = [&](double number, bool is_allowed) {
    const bool is_single = key.kind == ParameterKind::number || key.kind == ParameterKind::integer;
    samples.emplace_back(
        is_single ? Json(number) : Json(std::vector(key.kind == ParameterKind::pair ? 2U : 3U, number)), is_allowed);
  };
  add(std::clamp(1.0, key.range.low, key.range.high), true);
  if (key.range.low > -limits::magnitude) add(key.range.low - (key.range.open ? 0 : 1), false);
  if (key.range.high < limits::magnitude) add(key.range.high + (key.range.open ? 0 : 1), false);
  if (key.kind == ParameterKind::integer) add(key.range.low + 0.5, false);
  return samples;
}

/// A scene that has `object` at the pointer, unless that is empty, and the value for its key there.
Json scene_with_key(const std::string& pointer, const std::string& object, const Key& key, const Json& value) {
  Json scene = Json::parse(R"({"camera": {"orbit": {}}, "objects": [{"shape": "box", "transform": [{"scale": 1}]}]})");
  Json& place = scene[Json::json_pointer{pointer}];
  if (!object.empty()) place = Json::parse(object);
  place.erase(std::string{key.excludes});
  place[std::string{key.name}] = value;
  if (key.name == "point_size") place["file"] = "m.ply";
  if (key.name == "orbit" || key.name == "fov_y") place.erase(key.name == "orbit" ? "position" : "fov_x");
  return scene;
}

TEST_F(Schemas, AgreeWithTheLoaderOnEveryRowOfTheTable) {
  folder.write("t.ppm", ppm(1, 1, {{1, 2, 3}}));
  folder.write("m.ply",
               "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float "
               "z\nend_header\n0 0 0\n");
  folder.write("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  std::vector<Path> files;
  std::vector<bool> expected;
  Strings labels;
  const auto try_keys = [&](const std::string& pointer, const std::string& object, const Keys& keys) {
    for (const Key& key : keys) {
      for (const auto& [value, is_allowed] : samples_of(key)) {
        if (key.name == "form" && is_allowed) continue;  // it decides which other keys the fog has
        files.push_back(
            folder.write(std::to_string(files.size()) + ".json", scene_with_key(pointer, object, key, value).dump()));
        expected.push_back(is_allowed);
        labels.push_back(fmt::format("{} {} {}={}", pointer, object, key.name, value.dump()));
      }
    }
  };
  const auto try_owner = [&](const std::string& pointer, const std::string& object, auto owner) {
    try_keys(pointer, object, keys_of(owner));
  };
  const auto try_kinds = [&](const std::string& pointer, const Kinds& family, const Strings& needed) {
    for (std::size_t i = 0; i < needed.size(); ++i)
      try_keys(pointer, fmt::format(R"({{"{}": "{}"{}}})", family.key, family.kinds[i].word, needed[i]),
               family.kinds[i].keys);
  };
  try_owner("", "", Scene{});
  try_owner("/animation", "{}", Animation{});
  try_owner("/image", "{}", ImageSettings{});
  try_owner("/shading", "{}", ShadingSettings{});
  try_owner("/shading/ambient_occlusion", "{}", AmbientOcclusion{});
  try_owner("/fog", R"({"far": 9})", Fog{});
  try_owner("/fog", R"({"density": 1})", Fog{FogForm::exp});
  try_owner("/image/background_map", R"({"file": "t.ppm"})", Skybox{});
  try_owner("/camera/orbit", "{}", Orbit{});
  try_keys("/objects/0/material", "{}", material_keys());
  for (std::size_t i = 0; i < map_count; ++i) {
    MapDraft map;
    try_keys(fmt::format("/objects/0/material/{}", coefficient_keys[i].map), R"({"file": "t.ppm"})", keys_of(map, i));
  }
  Vec3 numbers{0};
  try_keys("/objects/0/transform/0", "{}", transform_step_keys(numbers));
  const std::string eye = R"(, "position": [0, 0, 5])";
  const std::string identity = "[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]";
  try_kinds("/camera", camera_kinds(),
            {eye, eye + R"(, "height": 1)", R"(, "view": )" + identity + R"(, "projection": )" + identity,
             R"(, "fx": 9, "fy": 9, "cx": 1, "cy": 1, "width": 4, "height": 4, "near": 0.5)"});
  try_kinds("/lights/0", light_kinds(),
            {R"(, "direction": [0, 0, 1])", eye, eye + R"(, "direction": [0, 0, 1], "outer_angle": 9)", "",
             R"(, "map": "t.ppm")"});
  try_kinds("/objects/0", shape_kinds(), {"", "", "", "", "", "", "", R"(, "file": "m.obj")", R"(, "objects": [])"});

  EXPECT_GT(files.size(), 700);
  const std::vector<bool> valid = verdicts("scene", files);
  for (std::size_t i = 0; i < files.size(); ++i) {
    EXPECT_EQ(valid[i], expected[i]) << labels[i];
    if (expected[i]) {
      EXPECT_NO_THROW(load_file(files[i])) << labels[i];
    } else {
      EXPECT_THROW(load_file(files[i]), InputError) << labels[i];
    }
  }
}

TEST_F(Schemas, AgreeWithTheLoaderOnJobs) {
  expect_agreement("jobs",
                   R"({"version": 1, "jobs": [{"scene": ["wall.json"], "frames": "0:1", "size": "8x8", "aov": "depth",
      "vary": {"ambient": [0]}, "variants": {"a": {}}, "region": [0, 0, 1, 1], "bit_depth": 16, "output": "{frame}.png"}]})",
                   {{"\"0:1\"", "1"},
                    {"8x8", "8"},
                    {"[0]", "[]"},
                    {"{\"a\": {}}", "{\"a\": 1}"},
                    {"16", "12"},
                    {"\"aov\"", "\"aovs\""},
                    {R"("scene": ["wall.json"], )", ""}},
                   [](const Path& file) { read_jobs(file); });
}

TEST_F(Schemas, AgreeWithTheLoaderOnEveryRowOfAJob) {
  const Json right{{"output", "a.png"},
                   {"scene", "wall.json"},
                   {"scene_list", "list.txt"},
                   {"template", "wall.json"},
                   {"set", {{"ambient", 1}}},
                   {"vary", {{"ambient", "1"}}},
                   {"variants", {{"a", Json::object()}}},
                   {"frames", "0:0"},
                   {"size", {8, 8}},
                   {"region", "0,0,1,1"},
                   {"aov", {"depth", "uv"}},
                   {"up", "z"},
                   {"animation", "walk"},
                   {"variant", "red"}};
  folder.write("list.txt", "library:gold");
  folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  std::vector<Path> files;
  std::vector<bool> expected;
  for (const Key& key : job_keys()) {
    std::vector<std::pair<Json, bool>> samples = samples_of(key);
    if (key.kind == ParameterKind::other) samples.emplace_back(right.at(std::string{key.name}), true);
    for (const auto& [value, is_allowed] : samples) {
      Json job{{key.name == "scene_list" ? "scene_list" : "scene", key.name == "template" ? "a.obj" : "wall.json"},
               {"output", "{frame}.png"},
               {"aov_format", "png"}};
      job[std::string{key.name}] = value;
      files.push_back(
          folder.write(fmt::format("{}-{}.json", key.name, files.size()), Json{{"jobs", Json::array({job})}}.dump()));
      expected.push_back(is_allowed);
    }
  }
  EXPECT_GT(files.size(), 50);
  const std::vector<bool> valid = verdicts("jobs", files);
  for (std::size_t i = 0; i < files.size(); ++i) {
    EXPECT_EQ(valid[i], expected[i]) << folder.read(files[i].filename());
    EXPECT_EQ(run({"batch", files[i], "--print-commands"}).code, expected[i] ? 0 : 2)
        << folder.read(files[i].filename());
  }
}

}  // namespace
}  // namespace lambent
