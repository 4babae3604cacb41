#include <glm/gtc/type_ptr.hpp>
#include <map>

#include "batch/rigid_body.h"
#include "dataset/layout.h"

// The BOP toolkit measures in millimetres, with OpenCV's camera axes and the centres of pixels at whole numbers. An
// object has one mesh, about the middle of its box, and its poses are rigid. A mask's second number is the object's
// place in scene_gt.json. The size of a box is max - min. The evaluation scores what the test targets list.
//
// Each model is one scene. The objects are the models, and then the template's labels.
namespace lambent {
namespace {

using Triple = std::array<double, 3>;

std::size_t bop_object(const DatasetFacts& facts, const Shot& shot, std::size_t label) {
  return label == 0 ? shot.model + 1 : facts.models.size() + label;
}

Path bop_mesh_file(std::size_t object) { return fmt::format("models/obj_{:06}.ply", object); }

AnnotationRequest request_bop_truths(const DatasetFacts& facts, const Shot& shot) {
  AnnotationRequest request;
  for (std::size_t k = 0; k < facts.labels.size(); ++k)
    request.silhouettes.push_back(shot.folder / "mask" / view_mask(bop_layout, shot.view, k).filename());
  if (shot.view == 0) request.mesh = bop_mesh_file(shot.model + 1);
  return request;
}

/// `entry(row, column)` gives the matrix.
Json bop_pose(std::string_view kind, const std::function<double(int, int)>& entry) {
  Json rotation;
  Json translation;
  for (int i = 0; i < 9; ++i) rotation.push_back(entry(i / 3, i % 3) + 0.0);
  for (int i = 0; i < 3; ++i) translation.push_back(entry(i, 3) * millimetres_per_unit);
  return {{fmt::format("cam_R_{}", kind), rotation}, {fmt::format("cam_t_{}", kind), translation}};
}

Json bop_visibility(const Sighting& sighting) {
  const auto box = [&](const Extent& of) {
    if (sighting.visible.count == 0) return std::array{-1, -1, -1, -1};
    return std::array{of.low[0], of.low[1], of.high[0] - of.low[0], of.high[1] - of.low[1]};
  };
  const double all = std::max(static_cast<double>(sighting.whole.count), 1.0);
  return {
      {"bbox_obj", box(sighting.whole)},          {"bbox_visib", box(sighting.visible)},
      {"px_count_all", sighting.whole.count},     {"px_count_valid", sighting.count_in_frame},
      {"px_count_visib", sighting.visible.count}, {"visib_fract", static_cast<double>(sighting.visible.count) / all}};
}

void require_one_size(const DatasetFacts& facts, std::span<const Shot> shots) {
  for (std::size_t k = 0; k < shots[0].annotations.sightings.size(); ++k) {
    const auto size_in = [&](const Shot& shot) { return glm::make_vec3(shot.annotations.sightings[k].size.data()); };
    const Vec3 size = k == 0 ? size_in(shots[0]) : rigid_body(facts.surroundings, facts.labels[k]).size;
    const auto fits = [&](const Shot& shot) { return glm::distance(size_in(shot), size) <= 1e-4 * glm::length(size); };
    if (std::ranges::all_of(shots, fits)) continue;
    throw InputError{fmt::format("the template changes the size of {}, but BOP has one mesh of it", facts.labels[k]),
                     "vary its turn and its place, or --distance"};
  }
}

std::vector<TextFile> describe_bop_scene(const DatasetFacts& facts, std::span<const Shot> shots) {
  require_one_size(facts, shots);
  std::map<Path, Strings, std::greater<>> entries;  // which puts scene_camera.json last
  for (const Shot& shot : shots) {
    const Calibration& camera = shot.camera;
    Json view{{"cam_K", {camera.focal.x, 0, camera.center.x, 0, camera.focal.y, camera.center.y, 0, 0, 1}},
              {"depth_scale", facts.depth_scale * millimetres_per_unit}};
    view.update(bop_pose("w2c", [&](int row, int column) { return camera.world_to_camera[column][row]; }));
    Json truths;
    for (const Sighting& sighting : shot.annotations.sightings) {
      const auto entry = [&](int row, int column) { return sighting.to_camera.at(pixel_index(4, {column, row})); };
      Json truth = bop_pose("m2c", entry);
      truth["obj_id"] = bop_object(facts, shot, truths.size());
      truths.push_back(std::move(truth));
    }
    const auto add = [&](const char* file, const Json& json) {
      entries[shot.folder / file].push_back(fmt::format(R"("{}": {})", shot.view, json.dump()));
    };
    add("scene_camera.json", view);
    add("scene_gt.json", truths);
    add("scene_gt_info.json", json_list(shot.annotations.sightings, bop_visibility));
  }
  std::vector<TextFile> files;
  for (const auto& [name, lines] : entries) files.push_back({name, json_lines("{}", lines)});
  return files;
}

std::string bop_model_info(std::size_t object, const Triple& size, double diameter) {
  Json info{{"diameter", diameter * millimetres_per_unit}};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    info[fmt::format("min_{}", "xyz"[axis])] = size.at(axis) * millimetres_per_unit / -2;
    info[fmt::format("size_{}", "xyz"[axis])] = size.at(axis) * millimetres_per_unit;
  }
  return fmt::format(R"("{}": {})", object, info.dump());
}

std::vector<TextFile> describe_bop_set(const DatasetFacts& facts, std::span<const Shot> shots) {
  std::vector<TextFile> files;
  std::map<std::size_t, std::pair<Triple, double>> objects;  // the size and the diameter
  for (std::size_t k = 1; k < facts.labels.size(); ++k) {
    const Vec3 size = rigid_body(facts.surroundings, facts.labels[k]).size;
    BodyMesh mesh = body_mesh(facts.surroundings, facts.labels[k]);
    objects[facts.models.size() + k] = {{size.x, size.y, size.z}, mesh.diameter};
    files.push_back({bop_mesh_file(facts.models.size() + k), std::move(mesh.ply)});
  }
  Strings targets;
  for (const Shot& shot : shots) {
    for (std::size_t k = 0; k < shot.annotations.sightings.size(); ++k) {
      const Sighting& seen = shot.annotations.sightings[k];
      const std::size_t object = bop_object(facts, shot, k);
      objects.try_emplace(object, seen.size, seen.diameter);
      if (shot.split == test && 10 * seen.visible.count >= std::max<std::size_t>(seen.whole.count, 1)) {
        targets.push_back(fmt::format(R"({{"scene_id": {}, "im_id": {}, "obj_id": {}, "inst_count": 1}})",
                                      shot.model + 1, shot.view, object));
      }
    }
  }
  Strings infos;
  for (const auto& [object, info] : objects) infos.push_back(bop_model_info(object, info.first, info.second));
  const Calibration& camera = shots[0].camera;
  files.push_back({"models/models_info.json", json_lines("{}", infos)});
  if (facts.views[test] > 0) files.push_back({"test_targets_bop19.json", json_lines("[]", targets)});
  files.push_back({"camera.json", to_text({{"cx", camera.center.x},
                                           {"cy", camera.center.y},
                                           {"depth_scale", facts.depth_scale * millimetres_per_unit},
                                           {"fx", camera.focal.x},
                                           {"fy", camera.focal.y},
                                           {"height", camera.size.y},
                                           {"width", camera.size.x}})});
  return files;
}

}  // namespace

const Layout bop_layout{.word = "bop",
                        .folder = "{split}/{number:06}",
                        .image = "rgb/{view:06}.png",
                        .mask = "mask_visib/{view:06}_{index:06}.png",
                        .takes_labels = true,
                        .request = request_bop_truths,
                        .describe_model = describe_bop_scene,
                        .describe_all = describe_bop_set};

}  // namespace lambent
