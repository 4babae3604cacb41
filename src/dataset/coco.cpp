#include <map>

#include "dataset/layout.h"
#include "io/document/json.h"

// pycocotools reads one file for each split, with the images' names as seen from the split's folder. It needs "info",
// and takes the id 0 for no match. A mask is the lengths of its runs, and the size of a box is max - min + 1.
namespace lambent {
namespace {

AnnotationRequest request_coco_masks(const DatasetFacts& /*facts*/, const Shot& /*shot*/) {
  return {.run_lengths = true};
}

std::string coco_instances(const DatasetFacts& facts, std::span<const Shot> shots, Split split) {
  std::map<std::string, std::size_t> ids;  // a label that is named as a model is of that model's category
  Strings categories;
  const auto add_category = [&](const std::string& name) {
    if (ids.emplace(name, ids.size() + 1).second)
      categories.push_back(fmt::format(R"({{"id": {}, "name": {}}})", ids.size(), quote_json(name)));
  };
  std::ranges::for_each(facts.models, add_category);
  std::ranges::for_each(std::span{facts.labels}.subspan(1), add_category);

  Strings images;
  Strings annotations;
  for (const Shot& shot : shots) {
    if (shot.split != split) continue;
    const std::string& model = facts.models[shot.model];
    const Pixel& size = shot.camera.size;
    // Ids differ between the splits, and stay the same if a model fails.
    const auto image_id = static_cast<std::int64_t>(shot.model) * total_of(facts.views) + shot.view + 1;
    images.push_back(fmt::format(R"({{"id": {}, "file_name": {}, "width": {}, "height": {}, "camera": {}}})", image_id,
                                 quote_json((model / view_image(coco_layout, shot.view)).string()), size.x, size.y,
                                 camera_json(shot.camera).dump()));
    for (std::size_t k = 0; k < shot.annotations.sightings.size(); ++k) {
      const Sighting& sighting = shot.annotations.sightings[k];
      const auto& [count, low, high] = sighting.visible;
      if (count == 0) continue;
      const Json annotation{{"id", static_cast<std::size_t>(image_id - 1) * facts.labels.size() + k + 1},
                            {"image_id", image_id},
                            {"category_id", ids.at(k == 0 ? model : facts.labels[k])},
                            {"iscrowd", 0},
                            {"area", count},
                            {"bbox", {low[0], low[1], high[0] - low[0] + 1, high[1] - low[1] + 1}},
                            {"segmentation", {{"size", {size.y, size.x}}, {"counts", sighting.run_lengths}}}};
      annotations.push_back(annotation.dump());
    }
  }
  return json_lines("{}",
                    {fmt::format(R"("info": {{"depth_scale": {}}})", facts.depth_scale),
                     R"("categories": )" + json_lines("[]", categories), R"("images": )" + json_lines("[]", images),
                     R"("annotations": )" + json_lines("[]", annotations)});
}

std::vector<TextFile> describe_coco_set(const DatasetFacts& facts, std::span<const Shot> shots) {
  std::vector<TextFile> files;
  for (const Split split : all_splits) {
    if (facts.views[split] == 0) continue;
    files.push_back(
        {fmt::format("annotations/instances_{}.json", split_words.at(split)), coco_instances(facts, shots, split)});
  }
  return files;
}

}  // namespace

const Layout coco_layout{.word = "coco",
                         .folder = "{split}/{name}",
                         .image = "images/{view:04}.png",
                         .mask = "masks/{view:04}_{index}.png",
                         .takes_labels = true,
                         .request = request_coco_masks,
                         .describe_all = describe_coco_set};

}  // namespace lambent
