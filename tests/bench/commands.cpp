#include "bench/commands.h"

#include <fmt/core.h>

#include <iostream>

#include "bench/measure.h"
#include "bench/workloads.h"
#include "support/browser.h"

namespace lambent {
namespace {

/// In the shell's text, $L is the program.
Job shell_job(const std::string& text) {
  return [text] {
    return seconds_of([&] {
      if (std::system(fmt::format("L={}; set -e; ({}) >/dev/null", shell_quoted(LAMBENT_PROGRAM), text).c_str()) != 0)
        throw SystemError{"failed: " + text};
    });
  };
}

Job batch_job(const std::string& name, const std::string& job, const char* options = "--force") {
  write_file(name + ".json", fmt::format(R"({{"jobs": [{{{}}}]}})", job));
  return shell_job(fmt::format("$L batch -q {}.json {}", name, options));
}

std::string frames_job(const char* size, int count, const char* folder) {
  return fmt::format(R"("scene": "scene.json", "size": "{}", "frames": "1:{}", "output": "{}/{{frame}}.png")", size,
                     sized(count), folder);
}

}  // namespace

void bench_sweep() {
  write_file("scene.json", scene_text({}));
  for (const std::string& size : {size_text(320, 180), size_text(1920, 1080)}) {
    compare(fmt::format("36 renders / a 6 x 6 sweep, cells of {}", size),
            shell_job(fmt::format(
                "for a in 4 8 16 32 64 128; do for b in 0 0.2 0.4 0.6 0.8 1; do $L render -q scene.json --size {} "
                "--set objects.0.material.shininess=$a --set objects.0.material.specular=$b; done; done",
                size)),
            shell_job(fmt::format("$L sweep -q scene.json --size {} --vary objects.0.material.shininess=4:128:6:log "
                                  "--vary objects.0.material.specular=0:1:6",
                                  size)),
            3);
  }
}

void bench_fit() {
  write_file("scene.json", scene_text({}));
  const std::string render = "$L render -q scene.json --size " + (is_tiny ? "80x60" : size_text(320, 240));
  shell_job(render + " -o target.png")();
  const Job sequence = shell_job(fmt::format("{} --frames 0:{} -o 'frames/{{frame}}.png'", render, sized(400) - 1));
  // A fit that does not reproduce its target fails the benchmark.
  const auto fit_job = [](const std::string& arguments) {
    return shell_job("$L fit -q scene.json target.png --json " + arguments + R"( | grep -q '"reproduces": true')");
  };
  compare("a pose from 20 degrees off / 400 frames of 320 x 240",
          fit_job("--free camera --set 'camera.position=[3.52,6,8.28]' --set camera.fov_y=45"), sequence, 3);
  compare("a material's coefficients / 400 frames of 320 x 240",
          fit_job("--material objects.0.material --set objects.0.material.shininess=10"), sequence, 3);
}

/// The map is a picture of the usual scene. The data set only supplies the cameras.
void bench_map_fit() {
  write_file("scene.json", scene_text({}));
  write_file("globe.json", R"({"image": {"samples": 1, "transparent": false}, "ambient": 0.2,
    "lights": [{"type": "directional", "to_light": [1, 1, 1], "color": 0.6}, {"type": "directional", "to_light": [-1, -1, -1], "color": 0.5}],
    "materials": {"globe": {"diffuse_map": "map.png", "specular": 0.2}},
    "objects": [{"name": "model", "shape": "mesh", "visible": false, "casts_shadows": false}, {"shape": "sphere", "radius": 0.8, "material": "globe"}]})");
  write_file("speck.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  const std::string size = size_text(512, 512);
  const std::string map = "$L render -q scene.json --size " + size_text(1024, 1024);
  shell_job(map + " -o map.png && " + map +
            " --set 'objects=[]' --set 'camera={\"position\": [0, 0, 1]}' -o blank.png 2>&1")();
  shell_job("$L dataset -q speck.obj --scene globe.json -o views 2>&1 --size " + size)();
  compare("a map of 1024 x 1024 / its 24 views of 512 x 512",
          shell_job(
              "$L fit -q views/speck/scene.json --views views/speck/transforms.json --free materials.globe.diffuse_map "
              "--set materials.globe.diffuse_map=blank.png --json | grep -q '\"reproduces\": true'"),
          shell_job("$L render -q views/speck/scene.json --frames 0:23 -o 'frames/{frame}.png'"), 3);
}

void bench_tune() {
  for (const auto& [scene, path] : {std::pair{"still-life.json", "materials.red.specular"},
                                    {"jars.glb", "materials.porcelain.roughness"},
                                    {"jars.glb", "lights.key.intensity"}}) {
    const Scratch folder;
    const Process tuner{folder,
                        {LAMBENT_PROGRAM, "tune", source_dir / "scenes" / scene, "--size", size_text(960, 540)}};
    eventually([&] { return tuner.out().ends_with('\n'); });
    Browser browser;
    browser.open(std::string{trimmed(tuner.out())});
    browser.wait_for("$('#view').dataset.final");
    // The moves have pauses of up to half a second, so some come while the last is being refined.
    std::array<double, 41> times{};
    for (double& time : times) {
      time = browser.value_of(fmt::format(R"(new Promise(resolve => setTimeout(() => {{
        const slider = $('[data-path="{}"] [type=range]'), start = performance.now();
        const stop = () => resolve(performance.now() - start);
        new MutationObserver(() => requestAnimationFrame(stop)).observe($('#status'), {{childList: true}});
        slider.value = Math.random();
        slider.dispatchEvent(new Event('input'));
      }}, {} * Math.random())))",
                                          path, is_tiny ? 0 : 500));
    }
    std::ranges::sort(times);
    std::cout << fmt::format("slider to screen, 960 x 540, {}: median {:.0f} ms, 9 in 10 within {:.0f} ms", path,
                             times[20], times[36])
              << std::endl;
  }
}

void bench_batch() {
  write_file("scene.json", scene_text({}));
  compare("1,000 images of 256 x 256: separate calls / a batch",
          shell_job(fmt::format(
              "for i in $(seq {}); do $L render -q scene.json --size 256x256 --frame $i -o calls/$i.png; done",
              sized(1000))),
          batch_job("small", frames_job("256x256", 1000, "small")), 1);

  const std::string many = frames_job("16x16", 10'000, "many");
  const Job rerun = batch_job("many", many, "");
  compare("10,000 tasks of 16 x 16: rendering / a rerun", batch_job("many", many), rerun, 1);

  std::filesystem::create_directory("models");
  cost_of([] {
    for (int i = 0; i < sized(500); ++i) write_ball(fmt::format("models/{:03}.ply", i), 20'000 + 20 * i);
    return 0;
  });
  const auto views_of = [](const std::string& name, const char* pattern) {
    return batch_job(
        name,
        fmt::format(
            R"("scene": "models/{}.ply", "size": "64x64", "output": "views/{{scene}}-{{camera.orbit.azimuth}}.png",
      "vary": {{"camera.orbit.azimuth": "0:324:10"}})",
            pattern));
  };
  compare("5,000 tasks on 500 models / 1,000 on 100", views_of("all", "*"), views_of("some", "0*"), 1);
}

}  // namespace lambent
