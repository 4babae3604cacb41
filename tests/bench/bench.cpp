// lambent_bench [--tiny] [NAME...]: benchmarks on scenes that it writes to a temporary folder.
// Each figure is a ratio of two things measured in turn, the median of nine rounds unless it takes minutes.

#include <fmt/core.h>
#include <unistd.h>

#include <assimp/Importer.hpp>
#include <fstream>
#include <functional>
#include <iostream>

#include "bench/commands.h"
#include "bench/diagnosis.h"
#include "bench/many_models.h"
#include "bench/measure.h"
#include "bench/workloads.h"
#include "compare/compared_image.h"
#include "core/parallel.h"
#include "io/image/image_file.h"
#include "io/scene/read_scene.h"
#include "render/render.h"

namespace lambent {
namespace {

/// The name of a model in the current folder, written if it is not there yet.
std::string ball(int triangles, std::string_view extension = ".ply") {
  std::string name = fmt::format("ball-{}{}", triangles, extension);
  if (!std::filesystem::exists(name)) cost_of([&] { return seconds_of([&] { write_ball(name, triangles); }); });
  return name;
}

std::string tree() {
  write_tree("tree.obj", 20'000);
  return "tree.obj";
}

/// The overrides for an image of that size, and one more.
std::vector<Override> at_size(int width, int height, const std::string& more = "image.samples=1") {
  return {{fmt::format("image.width={}", side(width))}, {fmt::format("image.height={}", side(height))}, {more}};
}

struct Run {
  Workload workload;
  std::vector<Override> sets;
  bool whole = false;  ///< count loading and building too
  int frames = 1;
  bool keep_caches = true;
  int threads = 0;
  Shortcuts shortcuts;
};

double run_frames(const Run& run, const std::string& text) {
  double rendering = 0;
  const double whole = seconds_of([&] {
    const SceneDocument document = parse_scene("scene.json", text, run.sets);
    auto caches = std::make_unique<std::pair<AssetCache, BvhCache>>();
    for (int frame = 0; frame < run.frames; ++frame) {
      if (!run.keep_caches) caches = std::make_unique<std::pair<AssetCache, BvhCache>>();
      const Scene scene = read_scene(document, moment_of_frame(document.animation, frame), caches->first).scene;
      const Stage stage = build_stage(scene, caches->second);
      rendering += seconds_of([&] { render(stage, {.shortcuts = run.shortcuts}); });
    }
  });
  return run.whole ? whole : rendering;
}

Job job_of(const Run& run) {
  return [run] {
    double seconds = 0;
    with_process_threads(run.threads, [&] { seconds = run_frames(run, scene_text(run.workload)); });
    return seconds;
  };
}

constexpr int million = 1'000'000;

void loading() {
  const auto own = [](const std::string& file) { return [file] { return seconds_of([&] { read_model(file); }); }; };
  for (const char* extension : {".ply", ".obj"}) {
    const std::string file = ball(million, extension);
    const Job assimp = [&] {
      Assimp::Importer importer;
      return seconds_of([&] {
        if (importer.ReadFile(file, 0) == nullptr) throw SystemError{importer.GetErrorString()};
      });
    };
    compare(fmt::format("1M triangles, {}: Assimp / Lambent", extension), assimp, own(file));
    compare(fmt::format("loading {}: 10M triangles / 1M", extension), own(ball(10 * million, extension)), own(file));
  }
}

void shading() {
  const Override no_shadows{"shading.shadows=false"};
  compare("coarse meshes: per vertex / per pixel", job_of({.sets = {{"shading.frequency=vertex"}}}), job_of({}));
  compare("per vertex: without shared rays / with",
          job_of({.sets = {{"shading.frequency=vertex"}}, .shortcuts = {.repeats = false}}),
          job_of({.sets = {{"shading.frequency=vertex"}}}));
  const std::vector<Override> multisampled{no_shadows, {"image.samples=4"}, {"image.multisample=true"}};
  compare("4 multisamples, no shadows: each sample shaded / each fragment",
          job_of({.sets = multisampled, .shortcuts = {.repeats = false}}), job_of({.sets = multisampled}));
  const std::vector<Override> occluded =
      at_size(640, 360, R"(shading.ambient_occlusion={"distance": 1, "samples": 16})");
  compare("ambient occlusion: no hulls / all", job_of({.sets = occluded, .shortcuts = {.hulls = false}}),
          job_of({.sets = occluded}));
  compare("per vertex / per pixel, without shadows", job_of({.sets = {no_shadows, {"shading.frequency=vertex"}}}),
          job_of({.sets = {no_shadows}}));
  compare("without shadows: highlights / none", job_of({.sets = {no_shadows}}),
          job_of({.sets = {no_shadows, {"objects.0.material.specular=0"}}}));
}

void frames() {
  const std::array<std::pair<std::string_view, Workload>, 5> workloads{
      {{"small", {}},
       {"1M triangles", {ball(million)}},
       {"10,000 instances", {ball(2000), 10'000}},
       {"interior", {.model = ball(70'000), .instances = 9, .indoors = true}},
       {"foliage", {tree(), 400}}}};
  const std::array<std::pair<std::string_view, Shortcuts>, 4> choices{{{"short cuts", no_shortcuts},
                                                                       {"tile lists", {.tile_lists = false}},
                                                                       {"shafts", {.shafts = false}},
                                                                       {"hulls", {.hulls = false}}}};
  for (const auto& [name, workload] : workloads) {
    for (const auto& [lacking, shortcuts] : choices) {
      compare(fmt::format("{}: no {} / all", name, lacking), job_of({.workload = workload, .shortcuts = shortcuts}),
              job_of({workload}));
    }
    compare(fmt::format("{}: one thread / two", name), job_of({.workload = workload, .threads = 1}),
            job_of({.workload = workload, .threads = 2}));
  }
}

void maps() {
  const auto write_map = [](const char* file, const auto& texel) {
    const int size = side(2048);
    const Image image = painted_image(size, size, {ChannelType::uint8, Alpha::straight},
                                      [&](const Pixel& pixel) { return texel(glm::sin(Vec2{pixel} * (50.0 / size))); });
    std::ofstream{file, std::ios::binary} << encode_png(image, Encoding::linear);
  };
  write_map("paint.png", [](const Vec2& wave) { return Vec4{0.5 + 0.4 * wave, 0.5, 1}; });
  write_map("bumps.png", [](const Vec2& wave) { return Vec4{0.5 + 0.5 * glm::normalize(Vec3{0.3 * wave, 1}), 1}; });
  write_map("leaf.png", [](const Vec2& wave) { return Vec4{0.2, 0.6, 0.1, wave.x * wave.y > 0 ? 1 : 0}; });
  const auto with_material = [](const std::string& keys) {
    return Override{fmt::format(R"(objects.0.material={{"specular": 0.3, {}}})", keys)};
  };
  compare("textured: three trilinear maps / none", job_of({.sets = {with_material(R"(
      "diffuse_map": {"file": "paint.png", "filter": "trilinear"}, "specular_map": {"file": "paint.png", "filter": "trilinear"},
      "normal_map": {"file": "bumps.png", "filter": "trilinear"})")}}),
          job_of({}));
  const Workload forest{tree(), 400};
  compare("cut-out: foliage with holes / solid",
          job_of({forest, {with_material(R"("diffuse_map": "leaf.png", "alpha_cutoff": 0.5)")}}), job_of({forest}));
  for (const std::string keys : {R"("prefiltered": true)", R"("samples": 16)"}) {
    const Override ggx = with_material(R"("specular_model": "ggx")");
    const Override sky{fmt::format(R"(lights=[{{"type": "environment", "map": "library:daylight", {}}}])", keys)};
    compare(fmt::format("environment, {}: GGX under it / under three lamps", keys), job_of({.sets = {ggx, sky}}),
            job_of({.sets = {ggx}}));
  }
}

void animation() {
  const Run kept{.workload = {ball(million)}, .sets = at_size(640, 360), .whole = true, .frames = 10};
  Run anew = kept;
  anew.keep_caches = false;
  compare("10 frames of 1M triangles: each anew / in a sequence", job_of(anew), job_of(kept));
}

void scale() {
  const auto whole = [](const Workload& workload, const std::vector<Override>& sets = {}, int frame_count = 1) {
    return job_of({.workload = workload, .sets = sets, .whole = true, .frames = frame_count});
  };
  compare("10M triangles / 1M", whole({ball(10 * million)}), whole({ball(million)}));
  compare("100,000 instances / 10,000", whole({ball(2000), 100'000}), whole({ball(2000), 10'000}));
  compare("64 lights / 6", whole({.lights = 64}), whole({.lights = 6}));
  compare("8K / 1080p (16 times the pixels)", whole({}, at_size(7680, 4320)), whole({}));
  compare("1000 samples / 100", whole({}, at_size(320, 180, "image.samples=1000")),
          whole({}, at_size(320, 180, "image.samples=100")));
  compare("200 frames / 20", whole({}, at_size(320, 180), 200), whole({}, at_size(320, 180), 20));
}

void run_benchmarks(std::vector<std::string_view> chosen) {
  is_tiny = std::erase(chosen, "--tiny") > 0;
  const std::vector<std::pair<std::string_view, void (*)()>> benchmarks{
      {"loading", loading},   {"shading", shading},          {"frames", frames},           {"animation", animation},
      {"scale", scale},       {"sweep", bench_sweep},        {"fit", bench_fit},           {"tune", bench_tune},
      {"batch", bench_batch}, {"models", bench_many_models}, {"diagnose", bench_diagnose}, {"texels", bench_map_fit},
      {"maps", maps}};
  for (const std::string_view name : chosen) {
    if (std::ranges::count(benchmarks, name, &decltype(benchmarks)::value_type::first) == 0) {
      throw SystemError{fmt::format("no benchmark is named {}", name)};
    }
  }
  std::string folder = std::filesystem::temp_directory_path() / "lambent-bench-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw SystemError{"cannot make a temporary folder"};
  std::filesystem::current_path(folder);
  for (const auto& [name, benchmark] : benchmarks) {
    if (chosen.empty() || std::ranges::count(chosen, name) > 0) benchmark();
  }
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace lambent

int main(int argc, char** argv) {
  try {
    lambent::run_benchmarks({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
