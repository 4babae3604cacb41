#include "bench/diagnosis.h"

#include <fmt/core.h>

#include "bench/measure.h"
#include "bench/workloads.h"
#include "library/compare_job.h"
#include "support/support.h"

namespace lambent {
namespace {

/// The seconds of one frame, with what a sequence keeps between frames.
double frame_in_sequence() {
  const int frames = sized(200);
  const OpenScene open = open_with("scene.json", {.size = size_text(320, 240)});
  const auto draw_frame = [&](int frame) {
    const Scene scene = load_scene(with_options(open, {.frame = frame})).scene;
    render(build_stage(scene, open, {}), {});
  };
  draw_frame(0);
  return seconds_of([&] {
           for (int frame = 1; frame <= frames; ++frame) draw_frame(frame);
         }) /
         frames;
}

Job diagnosis_job(const std::string& size, const std::vector<Override>& mistakes) {
  return [=] {
    const OpenScene right = open_with("scene.json", {.size = size});
    const Scene wrong = load_scene(with_options(right, {.sets = mistakes})).scene;
    const auto image = std::make_shared<const Image>(render(build_stage(wrong, right, {}), {}).image);
    return seconds_of([&] { diagnose_image(right, image, {}, {}); });
  };
}

}  // namespace

void bench_diagnose() {
  write_file("scene.json", scene_text({}));
  const std::array<std::pair<std::string_view, std::vector<Override>>, 3> cases{
      {{"an operation", {{"shading.specular_model=phong"}}},
       {"a value", {{"camera.position=[0.3,6.2,9]"}}},
       {"unexplained",
        {{"lights.0.color=[1,0.3,0.6]"}, {"lights.1.position=[-9,4,3]"}, {"lights.2.color=[0.2,1,1]"}}}}};
  for (const auto& [name, mistakes] : cases) {
    compare(fmt::format("diagnosing {}: 320 x 240 / a render", name), diagnosis_job(size_text(320, 240), mistakes),
            frame_in_sequence, 3);
    compare(fmt::format("diagnosing {}: 1080p / 320 x 240", name), diagnosis_job(size_text(1920, 1080), mistakes),
            diagnosis_job(size_text(320, 240), mistakes), 3);
  }
}

}  // namespace lambent
