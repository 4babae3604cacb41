#include <bit>

#include "dataset/layout.h"

// nerfstudio reads transforms.json. It takes a level of depth for 0.001, whatever the file says, and sends no ray
// through the black of a `mask_path`, so the masks have another key. A lens at the top overrules those of the frames.
//
// Gaussian splatting and other readers of NeRF's Blender scenes open transforms_SPLIT.json. They add ".png" to each
// name, and know only `camera_angle_x`.
//
// instant-ngp reads either. It shrinks the world to 0.33, and learns only what lies in a cube of side `aabb_scale`.
//
// For all of them, a pose takes OpenGL's camera axes to the world, and the centres of pixels lie at halves.
namespace lambent {
namespace {

Json nerf_lens(const Calibration& camera) {
  return {{"w", camera.size.x},
          {"h", camera.size.y},
          {"fl_x", camera.focal.x},
          {"fl_y", camera.focal.y},
          {"cx", camera.center.x + 0.5},
          {"cy", camera.center.y + 0.5},
          {"camera_angle_x", 2 * std::atan(camera.size.x / (2 * camera.focal.x))}};
}

std::vector<TextFile> describe_nerf_model(const DatasetFacts& facts, std::span<const Shot> shots) {
  const bool has_one_lens = std::ranges::all_of(shots, std::bind_front(has_same_lens, shots[0].camera), &Shot::camera);
  Json all = has_one_lens ? nerf_lens(shots[0].camera) : Json::object();
  all["aabb_scale"] = std::bit_ceil(static_cast<unsigned>(std::min(std::ceil(2 * 0.33 * facts.reach), 128.0)));
  all["depth_unit_scale_factor"] = facts.depth_scale;
  all["frames"] = Json::array();
  std::array splits{all, all, all};
  for (const Shot& shot : shots) {
    const Mat4 to_world{glm::dmat4x3{glm::inverse(shot.camera.world_to_camera) * flip_y_and_z}};
    Json frame{{"file_path", view_image(nerf_layout, shot.view)},
               {"depth_file_path", view_aov(nerf_layout, shot.view, "depth")},
               {"model_mask_path", view_mask(nerf_layout, shot.view, 0)},
               {"transform_matrix", rows_json(to_world)}};
    if (facts.has_view_variable) frame["view"] = shot.view;
    if (!has_one_lens) frame.update(nerf_lens(shot.camera));
    all["frames"].push_back(frame);
    frame["file_path"] = view_image(nerf_layout, shot.view).replace_extension();
    splits.at(shot.split)["frames"].push_back(frame);
  }
  std::vector<TextFile> files;
  for (const Split split : all_splits) {
    const std::string_view word = split_words.at(split);
    files.push_back({shots[0].folder / fmt::format("transforms_{}.json", word), to_text(splits.at(split))});
    for (const Shot& shot : shots) {
      if (is_split(facts.views) && shot.split == or_stand_in(split, facts.views))
        all[fmt::format("{}_filenames", word)].push_back(view_image(nerf_layout, shot.view));
    }
  }
  files.push_back({shots[0].folder / "transforms.json", to_text(all)});
  return files;
}

}  // namespace

const Layout nerf_layout{.word = "nerf",
                         .folder = "{name}",
                         .image = "images/{view:04}.png",
                         .mask = "masks/{view:04}.png",
                         .depth_scale = 0.001,
                         .describe_model = describe_nerf_model};

}  // namespace lambent
