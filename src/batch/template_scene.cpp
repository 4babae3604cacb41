#include <fmt/format.h>

#include "batch/jobs.h"
#include "io/document/json.h"

namespace lambent {

SceneDocument open_template(const Path& file) {
  SceneDocument scene = open_scene(file);
  if (is_built_in(scene)) throw InputError{fmt::format("{} is a model or a material, not a scene", file.string())};
  return scene;
}

std::vector<Override> add_model_slot(const SceneDocument& scene) {
  std::vector<Override> sets;
  const Value root{scene.root};
  const Node* model = find_node(scene.root, Strings{"objects", "model"});
  if (!root["objects"]) sets.emplace_back("objects=[]", "template");
  if (model == nullptr) {
    sets.emplace_back(fmt::format(R"(objects.{}={{"name": "model", "shape": "mesh", "fix_winding": true}})",
                                  root["objects"].elements().size()),
                      "template");
  }
  Strings steps{R"({"normalize": 1})"};
  for (const Value& step : model != nullptr ? root.at(*model)["transform"].elements() : std::vector<Value>{})
    steps.push_back(plain_text(step.node()));
  sets.emplace_back(fmt::format("objects.model.transform=[{}]", fmt::join(steps, ",")), "template");
  return sets;
}

// As a bare word, since a file's name may hold bytes that JSON cannot.
Override put_model(std::string_view file, const Path& folder) {
  const std::string start = folder / "";
  if (file.starts_with(start)) file.remove_prefix(start.size());
  return {"objects.model.file=" + ("." / Path{file}).string(), "template", folder};
}

}  // namespace lambent
