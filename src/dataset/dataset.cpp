#include "dataset/dataset.h"

#include <fmt/format.h>

#include "core/text.h"
#include "dataset/model_names.h"
#include "io/bytes.h"
#include "io/document/json.h"
#include "io/scene/read_settings.h"
#include "io/scene/starters.h"

namespace lambent {
namespace {

Override dataset_override(std::string assignment) { return {std::move(assignment), "dataset"}; }

const Node* node_at(const SceneDocument& document, const std::string& path) {
  return find_node(document.root, split_path(path));
}

/// What makes the object "model" one of size 1 at the origin, before any steps that the template gives it.
std::vector<Override> model_overrides(const SceneDocument& scene) {
  std::vector<Override> sets;
  if (node_at(scene, "objects") == nullptr) sets.push_back(dataset_override("objects=[]"));
  if (node_at(scene, "objects.model") == nullptr) {
    sets.push_back(
        dataset_override(fmt::format(R"(objects.{}={{"name": "model", "shape": "mesh", "fix_winding": true}})",
                                     Value{scene.root}["objects"].elements().size())));
  }
  std::vector<std::string> steps{R"({"normalize": 1})"};
  if (const Node* transform = node_at(scene, "objects.model.transform")) {
    for (const Value& step : Value{scene.root}.at(*transform).elements()) steps.push_back(plain_text(step.node()));
  }
  sets.push_back(dataset_override(fmt::format("objects.model.transform=[{}]", fmt::join(steps, ","))));
  return sets;
}

/// The defaults of a data set, for all that the template leaves open.
std::vector<Override> default_overrides(const SceneDocument& scene, bool is_template) {
  const std::array<std::pair<std::string, std::string_view>, 7> defaults{
      {{"image.width", "512"},
       {"image.height", "512"},
       {"image.samples", "8"},
       {"image.encoding", "srgb"},
       {"image.transparent", "true"},
       {"ambient", "0.1"},
       {"lights",
        R"([{"name": "key", "type": "directional", "space": "camera", "to_light": [0, 0, 1], "intensity": 0.9, "shadows": false}])"}}};
  std::vector<Override> sets;
  for (const auto& [path, value] : defaults) {
    const bool follows_convention = path == "image.encoding" && node_at(scene, "convention") != nullptr;
    if (!is_template || (node_at(scene, path) == nullptr && !follows_convention))
      sets.push_back(dataset_override(fmt::format("{}={}", path, value)));
  }
  return sets;
}

std::vector<Override> option_overrides(const DatasetOptions& options) {
  std::vector<Override> sets;
  if (options.up && lower_case(*options.up) != "y" && lower_case(*options.up) != "z")
    throw InputError{fmt::format("--up {}: expected y or z", *options.up)};
  if (options.up) sets.push_back({"objects.model.up=" + quote_json(*options.up), "--up"});
  for (const std::string& assignment : options.sets) {
    if (assignment.substr(0, assignment.find_first_of(".[=")) == "camera")
      throw InputError{fmt::format("--set {}: a data set places its own cameras", assignment),
                       "use --fov and --distance"};
    sets.push_back({assignment});
  }
  if (options.size) std::ranges::copy(size_overrides(*options.size), std::back_inserter(sets));
  if (options.samples) sets.push_back({fmt::format("image.samples={}", *options.samples), "--samples"});
  return sets;
}

/// How far from the origin the template's own objects reach. A template that cannot be read without its model counts
/// as empty: a view whose depths do not fit fails.
double reach_of(const SceneDocument& scene) {
  Bounds bounds;
  try {
    AssetCache assets;
    std::vector sets{dataset_override("camera={\"position\": [0, 0, 1]}")};
    if (node_at(scene, "objects.model") != nullptr) sets.push_back(dataset_override("objects.model=null"));
    for (const Object& object : read_scene(with_overrides(scene, sets), {}, assets, true).scene.objects)
      extend(bounds, world_bounds(object));
  } catch (const InputError&) {
    return 0;
  }
  return is_empty(bounds) ? 0 : glm::length(glm::max(glm::abs(bounds.low), glm::abs(bounds.high)));
}

/// The finest power of ten at which 16 bits reach past the model. For the sake of a floor it is ten times that, but no
/// more, or the model would have only a few levels.
double depth_scale_for(double distance, double reach) {
  constexpr double levels = 65535;
  double scale = 0.0001;
  while (scale * levels < distance + 1) scale = to_digits(scale * 10, 1);
  return scale * levels < distance + reach ? to_digits(scale * 10, 1) : scale;
}

/// From the seed and the model's name alone, so that other models may come and go.
int model_seed(int seed, const std::string& name) {
  return std::stoi(digest_of(fmt::format("{} {}", seed, name)).substr(0, 7), nullptr, 16);
}

}  // namespace

Dataset::Dataset(DatasetOptions options)
    : options_{std::move(options)}, models_{find_models(options_.models)}, aovs_{"depth", std::string{model_mask}} {
  SceneDocument scene = options_.scene ? open_scene(*options_.scene) : parse_scene("", model_scene("model.obj", {}));
  if (options_.scene && is_built_in(scene))
    throw InputError{fmt::format("--scene {}: this is a model or a material, not a scene", *options_.scene)};
  const double reach = options_.scene && !options_.depth_scale ? reach_of(scene) : 0;
  for (const auto& sets :
       {model_overrides(scene), default_overrides(scene, options_.scene.has_value()), option_overrides(options_)})
    sets_.insert(sets_.end(), sets.begin(), sets.end());
  takes_view_ = node_at(scene, "variables.view") != nullptr;

  scene = with_overrides(std::move(scene), sets_);
  Scope scope{scene.root, {}};
  const Value value{scene.root, &scope};
  image_ = read_image_settings(value["image"], read_convention(value["convention"]).image);
  viewpoints_ = {options_.views, options_.upper_half,
                 options_.distance.value_or(distance_for_unit_cube(options_.fov, aspect_of(image_))), options_.fov};
  depth_scale_ = options_.depth_scale.value_or(depth_scale_for(viewpoints_.distance, reach));
  for (const std::string& given : options_.aovs) {
    const std::string name = given.find('.') == std::string::npos ? lower_case(given) : given;
    if (name == "lights") throw InputError{"--aov lights: a data set needs each by its name", "write light.NAME"};
    if (name.find('.') == std::string::npos) resolve_aovs({}, std::array{name});  // the others depend on the scene
    if (name != "mask" && std::ranges::count(aovs_, name) == 0) aovs_.push_back(name);
  }
}

Path Dataset::folder_of(std::size_t model) const {
  return model_folder(options_.layout, models_[model].path, model + 1);
}

std::optional<int> Dataset::seed_of(std::size_t model) const {
  return options_.seed ? std::optional{model_seed(*options_.seed, models_[model].path)} : std::nullopt;
}

Calibration Dataset::planned_camera(int view, std::optional<int> seed) const {
  return calibration_of(viewpoint(viewpoints_, view, seed), image_, whole_image(image_));
}

Task Dataset::task(std::size_t model, int view) const {
  const std::string& file = models_[model].file;
  const Path folder = options_.output / folder_of(model);
  Task task{.scene = options_.scene.value_or(file),
            .output = folder / view_image(options_.layout, view),
            .sets = sets_,
            .allow_missing = options_.allow_missing,
            .options = {.aovs = aovs_,
                        .depth_scale = options_.depth_scale,
                        .usual_depth_scale = depth_scale_,
                        .is_name_given = false}};
  for (const std::string& aov : aovs_) task.options.aov_files.push_back(folder / view_aov(options_.layout, view, aov));

  const auto set = [&](std::string assignment) { task.sets.push_back(dataset_override(std::move(assignment))); };
  // As a bare word, since a file's name may hold bytes that JSON cannot.
  if (options_.scene) set("objects.model.file=" + ("." / Path{file}).string());
  const std::optional<int> seed = seed_of(model);
  if (seed) set(fmt::format("seed={}", *seed));
  if (takes_view_) set(fmt::format("variables.view={}", view));
  const Vec3 eye = viewpoint(viewpoints_, view, seed).position;
  set(fmt::format(R"(camera={{"position": [{}, {}, {}], "fov_y": {}, "handedness": "right"}})", eye.x, eye.y, eye.z,
                  viewpoints_.fov));
  return task;
}

std::vector<TextFile> Dataset::summary_files() const {
  std::vector<TextFile> files;
  Json json{{"layout", layout_words.at(static_cast<std::size_t>(options_.layout))},
            {"views", viewpoints_.count},
            {"distance", viewpoints_.distance},
            {"depth_scale", depth_scale_}};
  if (options_.layout == Layout::bop) {
    json["models"] = json_list(models_, [](const SceneName& model) { return model.file; });
    files.push_back({"camera.json", to_text(bop_sensor_json(planned_camera(0, {}), depth_scale_))});
  }
  files.push_back({"dataset_info.json", to_text(json)});
  return files;
}

std::string Dataset::source_of(std::size_t model) const {
  return file_key(Path{options_.models[models_[model].source]} / "");
}

std::vector<TextFile> Dataset::planned_poses(std::size_t model) const {
  const std::optional<int> seed = seed_of(model);
  std::vector<Calibration> cameras;
  for (int view = 0; view < viewpoints_.count; ++view) cameras.push_back(planned_camera(view, seed));
  return pose_files(options_.layout, model + 1, cameras, depth_scale_);
}

Ledger Dataset::ledger_of(std::size_t model, const Records& records) const {
  return {folder_of(model), models_[model].file, source_of(model),
          options_.layout,  viewpoints_.count,   read_ledger(records, folder_of(model)).value_or(Ledger{}).digests};
}

void Dataset::require_free_folder(std::size_t model, const Records& records) const {
  if (stamp_of(options_.output / folder_of(model)).empty()) return;
  const Ledger ledger = ledger_of(model, records);
  require_free(options_.output, ledger, planned_poses(model));
  if (!ledger.digests.empty()) return;  // the folder is the data set's, and each task guards its own files
  for (int view = 0; view < viewpoints_.count; ++view) {
    const Task wanted = task(model, view);
    Guard guard;
    vouch_for_recorded(guard, read_record(records, wanted.output), wanted.output);
    for (const Path& file : files_of(wanted)) guard.chosen(file, "the data set's");
  }
}

std::vector<Diagnostic> Dataset::prepare(const Records& records) const {
  const Path root = options_.output;
  const Ledger whole = read_ledger(records, {}).value_or(Ledger{});
  require_free(root, whole, summary_files());
  std::map<Path, std::size_t> models;
  std::set<std::string> sources;
  for (std::size_t model = 0; model < models_.size(); ++model) {
    require_free_folder(model, records);
    models[folder_of(model)] = model;
    sources.insert(source_of(model));
  }

  // Where folders are named after their models, each stands alone, and calls for other models may add theirs.
  std::size_t removed = 0;
  std::size_t kept = 0;
  for (const Ledger& old : read_ledgers(records)) {
    if (old.folder.empty()) continue;
    if (const auto model = models.find(old.folder); model != models.end()) {
      if (old.views > viewpoints_.count || old.model != models_[model->second].file)
        clear_folder(records, root, old, std::min(old.views, viewpoints_.count));
    } else if (sources.contains(old.source) || (old.layout == Layout::bop && options_.layout == Layout::bop)) {
      clear_folder(records, root, old, 0);
      ++removed;
    } else {
      kept += exists(root / old.folder) ? 1 : 0;
    }
  }
  write_texts(records, root, whole, summary_files());

  std::vector<Diagnostic> warnings;
  if (removed > 0)
    warnings.push_back(
        {.message = fmt::format("removed {} that this data set no longer has", counted(removed, "model folder"))});
  if (kept > 0) {
    warnings.push_back({.message = fmt::format("{} also holds {} from calls for other models", root.string(),
                                               counted(kept, "model folder")),
                        .fix = "dataset_info.json describes only this call"});
  }
  return warnings;
}

void Dataset::open_model(std::size_t model, const Records& records) const {
  Ledger ledger = ledger_of(model, records);
  enter_texts(ledger, planned_poses(model));
  write_ledger(records, ledger);
  clear_folder(records, options_.output, ledger, ledger.views);
}

void Dataset::write_poses(std::size_t model, const Records& records) const {
  std::vector<Calibration> cameras;
  for (int view = 0; view < viewpoints_.count; ++view) {
    const Task wanted = task(model, view);
    const std::optional<Record> record = read_record(records, wanted.output);
    if (!record || !record->camera || !is_untouched(records, wanted, *record)) return;
    cameras.push_back(*record->camera);
  }
  write_texts(records, options_.output, ledger_of(model, records),
              pose_files(options_.layout, model + 1, cameras, depth_scale_));
}

}  // namespace lambent
