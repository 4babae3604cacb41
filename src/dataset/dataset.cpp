#include "dataset/dataset.h"

#include <fmt/format.h>

#include <fstream>

#include "batch/jobs.h"
#include "batch/scene_names.h"
#include "core/text.h"
#include "dataset/ledger.h"
#include "io/bytes.h"
#include "io/outputs.h"
#include "io/scene/read_settings.h"
#include "io/scene/starters.h"
#include "io/scene/write_camera.h"

namespace lambent {
namespace {

Override dataset_override(std::string assignment) { return {std::move(assignment), "dataset"}; }

const Node* node_at(const SceneDocument& document, const std::string& path) {
  return find_node(document.root, split_path(path));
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
  if (!is_template) sets = {dataset_override("ground=null"), dataset_override("image.tone_map=none")};
  for (const auto& [path, value] : defaults) {
    const bool follows_convention = path == "image.encoding" && node_at(scene, "convention") != nullptr;
    if (!is_template || (node_at(scene, path) == nullptr && !follows_convention))
      sets.push_back(dataset_override(fmt::format("{}={}", path, value)));
  }
  return sets;
}

/// How far from the origin the template's own objects reach. A template that cannot be read without its model counts
/// as empty: a view whose depths do not fit fails.
double reach_of(const SceneDocument& scene) {
  Bounds bounds;
  try {
    AssetCache assets;
    std::vector<Override> sets{dataset_override("camera={\"position\": [0, 0, 1]}")};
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

/// Empty unless the file is a data set's summary, byte for byte as Lambent writes them.
std::optional<double> depth_scale_in(const Path& summary) {
  const Json json = Json::parse(std::ifstream{summary}, nullptr, false);
  const auto has = [&](const char* key) { return json.contains(key); };
  const bool is_own = std::ranges::all_of(std::array{"layout", "views", "distance", "depth_scale"}, has) &&
                      json.size() == (has("models") ? 5 : 4) && json["depth_scale"].is_number() &&
                      digest_of(to_text(json)) == digest_of_file(summary);
  return is_own ? std::optional{json["depth_scale"].get<double>()} : std::nullopt;
}

/// Views of many models, as the tasks of a batch and the files that describe them. It never changes.
class Dataset {
 public:
  explicit Dataset(DatasetOptions options) : options_{std::move(options)}, models_{find_models(options_.models)} {
    SceneDocument scene =
        options_.scene ? open_template(*options_.scene) : parse_scene("", model_scene("model.obj", {}));
    const double reach = options_.scene && !options_.image.depth_scale ? reach_of(scene) : 0;
    for (const Override& set : options_.scene_options.sets) {
      if (set.path[0].key == "camera")
        throw InputError{fmt::format("--set {}: a data set places its own cameras", set.assignment),
                         "use --fov and --distance"};
    }
    format_for(view_image(options_.layout, 0), options_.image.bit_depth, false);
    shared_ = {.scene_options = as_sets(options_.scene_options), .options = options_.image};
    std::vector<Override>& sets = shared_.scene_options.sets;
    for (const auto& earlier : {default_overrides(scene, options_.scene.has_value()), add_model_slot(scene)})
      sets.insert(sets.begin(), earlier.begin(), earlier.end());
    takes_view_ = node_at(scene, "variables.view") != nullptr;

    scene = with_overrides(std::move(scene), sets);
    Scope scope{scene.root, {}};
    const Value value{scene.root, &scope};
    image_ = read_image_settings(value["image"], read_convention(value["convention"]).image);
    region_ = options_.image.region ? parse_region(*options_.image.region, image_) : whole_image(image_);
    viewpoints_ = {options_.views, options_.upper_half,
                   options_.distance.value_or(distance_for_unit_cube(options_.fov, aspect_of(image_))), options_.fov};
    depth_scale_ = options_.image.depth_scale.value_or(depth_scale_for(viewpoints_.distance, reach));
    shared_.options.usual_depth_scale = depth_scale_;
    shared_.options.is_name_given = false;
    Strings& aovs = shared_.options.aovs = {"depth", std::string{model_mask}};
    for (const std::string& given : options_.image.aovs) {
      const std::string name = given.find('.') == std::string::npos ? lower_case(given) : given;
      if (name == "lights") throw InputError{"--aov lights: a data set needs each by its name", "write light.NAME"};
      if (name.find('.') == std::string::npos) resolve_aovs({}, std::array{name});  // the others depend on the scene
      if (name != "mask" && std::ranges::count(aovs, name) == 0) aovs.push_back(name);
    }
  }

  [[nodiscard]] std::size_t model_count() const { return models_.size(); }

  [[nodiscard]] Task task(std::size_t model, int view) const {
    const std::string& file = models_[model].file;
    const Path folder = options_.output / folder_of(model);
    Task task = shared_;
    task.scene = options_.scene.value_or(file);
    task.output = folder / view_image(options_.layout, view);
    for (const std::string& aov : task.options.aovs)
      task.options.aov_files.push_back(folder / view_aov(options_.layout, view, aov));

    const auto set = [&](std::string assignment) {
      task.scene_options.sets.emplace_back(std::move(assignment), "dataset");
    };
    if (options_.scene) task.scene_options.sets.push_back(put_model(file));
    const std::optional<int> seed = seed_of(model);
    if (seed) set(fmt::format("seed={}", *seed));
    if (takes_view_) set(fmt::format("variables.view={}", view));
    const Vec3 eye = viewpoint(viewpoints_, view, seed).position;
    set(fmt::format(R"(camera={{"position": [{}, {}, {}], "fov_y": {}, "handedness": "right"}})", eye.x, eye.y, eye.z,
                    viewpoints_.fov));
    return task;
  }

  /// Removes what earlier runs wrote for models and views that are no more, writes the files that describe the whole,
  /// and returns warnings. First it throws InputError if a file is in the way that it did not write.
  [[nodiscard]] std::vector<Diagnostic> prepare(const Outset& outset) const {
    const Records& records = outset.records;
    const Path root = options_.output;
    Ledger whole = read_ledger(records, {});
    if (whole.digests.empty() && earlier_depth_scale_) {  // its records are lost, or have no ledger
      whole.digests.emplace("dataset_info.json", digest_of_file(root / "dataset_info.json"));
      if (exists(root / "train")) whole.digests.emplace("camera.json", digest_of_file(root / "camera.json"));
    }
    require_free(root, whole, summary_files());
    for (const std::size_t model : outset.groups) require_free_folder(model, records);
    const auto [removed, kept] = clear_leftovers(outset);
    if (!outset.dry_run) write_texts(records, root, whole, summary_files());
    std::vector<Diagnostic> warnings;
    if (removed > 0) {
      warnings.push_back(
          {.message = fmt::format("{} {} that this data set no longer has", outset.dry_run ? "would remove" : "removed",
                                  counted(static_cast<std::size_t>(removed), "view"))});
    }
    if (kept > 0) {
      warnings.push_back({.message = fmt::format("{} also holds {} from calls for other models", root.string(),
                                                 counted(kept, "model folder")),
                          .fix = "dataset_info.json describes only this call"});
    }
    return warnings;
  }

  /// For a model whose views are about to change: removes its poses.
  void open_model(std::size_t model, const Records& records) const {
    Ledger ledger = ledger_of(model, records, read_ledger(records, folder_of(model)));
    enter_texts(ledger, planned_poses(model));
    write_ledger(records, ledger);
    clear_folder({}, records, options_.output, ledger, ledger.views);
  }

  /// Writes a model's poses if the records show all its views to be up to date, whichever process rendered them.
  void write_poses(std::size_t model, const Records& records) const {
    std::vector<Calibration> cameras;
    for (int view = 0; view < viewpoints_.count; ++view) {
      const Task wanted = task(model, view);
      const std::optional<Record> record = read_record(records, wanted.output);
      if (!record || !record->camera || !is_untouched(records, wanted, *record)) return;
      cameras.push_back(*record->camera);
    }
    write_texts(records, options_.output, ledger_of(model, records, read_ledger(records, folder_of(model))),
                pose_files(options_.layout, model + 1, cameras, depth_scale_));
  }

 private:
  /// Returns how many views it has removed, and how many folders of other calls it has kept.
  [[nodiscard]] std::pair<int, std::size_t> clear_leftovers(const Outset& outset) const {
    const Records& records = outset.records;
    const Path root = options_.output;
    std::map<Path, std::size_t> models;
    std::set<std::string> sources;
    for (std::size_t model = 0; model < models_.size(); ++model) {
      models[folder_of(model)] = model;
      sources.insert(source_of(model));
    }

    // Where folders are named after their models, each stands alone, and calls for other models may add theirs.
    int removed = 0;
    std::size_t kept = 0;
    std::optional<Guard> guard;
    const auto clear = [&](const Ledger& old, int first_view) {
      removed += old.views - first_view;
      if (outset.dry_run) return;
      if (!guard) guard = outset.guard();
      clear_folder(*guard, records, root, old, first_view);
    };
    for (const Ledger& old : read_ledgers(records)) {
      if (old.folder.empty()) continue;
      if (const auto model = models.find(old.folder); model != models.end()) {
        const bool differs = old.views > viewpoints_.count || old.model != file_of(model->second);
        if (differs && outset.groups.contains(model->second)) clear(old, std::min(old.views, viewpoints_.count));
      } else if ((sources.contains(old.source) && !find_model(root, old)) ||
                 (old.layout == Layout::bop && options_.layout == Layout::bop)) {
        clear(old, 0);
      } else {
        kept += exists(root / old.folder) ? 1 : 0;
      }
    }
    return {removed, kept};
  }

  /// Within the data set.
  [[nodiscard]] Path folder_of(std::size_t model) const {
    return model_folder(options_.layout, models_[model].path, model + 1);
  }

  [[nodiscard]] std::optional<int> seed_of(std::size_t model) const {
    return options_.seed ? std::optional{model_seed(*options_.seed, models_[model].path)} : std::nullopt;
  }

  /// As a record would give it back, which has no negative zero.
  [[nodiscard]] Calibration planned_camera(int view, std::optional<int> seed) const {
    return calibration_from(camera_json(calibration_of(viewpoint(viewpoints_, view, seed), image_, region_)));
  }

  [[nodiscard]] std::vector<TextFile> summary_files() const {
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

  /// As seen from the data set, so that the two can be moved together.
  [[nodiscard]] std::string file_of(std::size_t model) const { return seen_from(options_.output, models_[model].file); }

  [[nodiscard]] std::string source_of(std::size_t model) const {
    return file_key(Path{options_.models[models_[model].source]} / "");
  }

  /// As they will be, unless the template changes the image from view to view.
  [[nodiscard]] std::vector<TextFile> planned_poses(std::size_t model) const {
    const std::optional<int> seed = seed_of(model);
    std::vector<Calibration> cameras;
    for (int view = 0; view < viewpoints_.count; ++view) cameras.push_back(planned_camera(view, seed));
    return pose_files(options_.layout, model + 1, cameras, depth_scale_);
  }

  /// For this run, with the digests of the earlier ones. Without a ledger, the views' records tell what their poses
  /// were.
  [[nodiscard]] Ledger ledger_of(std::size_t model, const Records& records, const Ledger& old) const {
    Ledger ledger{folder_of(model), file_of(model),  std::filesystem::absolute(models_[model].file),
                  source_of(model), options_.layout, viewpoints_.count,
                  old.digests};
    std::vector<Calibration> cameras;
    for (int view = 0; ledger.digests.empty(); ++view) {
      const auto record = read_record(records, options_.output / ledger.folder / view_image(options_.layout, view));
      if (!record || !record->camera) break;
      cameras.push_back(*record->camera);
    }
    if (!cameras.empty())
      enter_texts(ledger, pose_files(options_.layout, model + 1, cameras, earlier_depth_scale_.value_or(depth_scale_)));
    return ledger;
  }

  void require_free_folder(std::size_t model, const Records& records) const {
    const Path root = options_.output;
    if (stamp_of(root / folder_of(model)).empty()) return;
    const Ledger old = read_ledger(records, folder_of(model));
    const std::optional<Path> other = old.model == file_of(model) ? std::nullopt : find_model(root, old);
    if (options_.layout != Layout::bop && other && digest_of_file(*other) != digest_of_file(models_[model].file)) {
      throw InputError{
          fmt::format("{} holds the views of another model, {}", (root / old.folder).string(), other->string()),
          "give both models in one call, or choose another folder"};
    }
    require_free(root, ledger_of(model, records, old), planned_poses(model));
    // Each task of a view that the data set already has guards its own files.
    for (int view = old.layout == options_.layout ? old.views : 0; view < viewpoints_.count; ++view) {
      const Task wanted = task(model, view);
      Guard guard;
      vouch_for_recorded(guard, read_record(records, wanted.output), wanted.output);
      for (const Path& file : files_of(wanted)) guard.chosen(file, "the data set's");
    }
  }

  DatasetOptions options_;
  std::vector<SceneName> models_;
  Task shared_;              ///< what all tasks have in common
  bool takes_view_ = false;  ///< the template has the variable `view`
  ImageSettings image_;
  Region region_{};
  Viewpoints viewpoints_{};
  double depth_scale_ = 0;
  std::optional<double> earlier_depth_scale_ = depth_scale_in(Path{options_.output} / "dataset_info.json");
};

}  // namespace

Options options_of(DatasetOptions& options) {
  // Its layout decides the AOVs' formats, and the batch has "allow_missing".
  Options of_render = without(options_of(options.scene_options) + options_of(options.image),
                              {"model_camera", "aov_format", "allow_missing"});
  const auto reworded = [&](std::string_view name, std::string_view help) {
    Option option = *std::ranges::find(of_render, name, &Option::name);
    of_render = without(std::move(of_render), {name});
    option.help = help;
    return option;
  };
  const Options own{
      required(
          {"MODELS", options.models, "", "Models, folders of them, patterns in quotes, or a .txt with one a line"}),
      required({"output", options.output, "DIR", "The data set's folder"}),
      {"layout",
       options.layout,
       "NAME",
       "nerf, bop or colmap; nerf",
       {},
       Words{layout_words.begin(), layout_words.end()}},
      {"views", options.views, "N", "Views of each model; 24", {1, 100'000}},
      {"upper_half", options.upper_half, "", "Look from above the horizon only"},
      {"seed", options.seed, "N", "Give each model its own views and random numbers", {0, INT_MAX}},
      reworded("size", "Image size in pixels; 512x512"),
      reworded("samples", "Samples a pixel; 8"),
      {"fov", options.fov, "DEGREES", "The full vertical angle of view; 40", {0.01, 179}},
      {"distance", options.distance, "LENGTH", "From the model's middle; by default any model fits", {0.001, 1e6}},
      reworded("depth_scale", "The length of one step in a depth image; by default the finest that reaches"),
      {"scene", options.scene, "FILE", "A scene as the template for lights, floor and materials"},
      reworded("aov", "Pictures besides depth and mask, such as camera_normal or albedo")};
  return own + of_render;
}

BatchPlan plan_dataset(DatasetOptions options) {
  const auto dataset = std::make_shared<const Dataset>(options);
  const auto views = static_cast<std::size_t>(options.views);
  const auto make = [dataset, views](std::size_t i) { return dataset->task(i / views, static_cast<int>(i % views)); };
  return {.tasks = {dataset->model_count() * views, make, [views](std::size_t i) { return i / views; }},
          .title = options.output,
          .home = options.output,
          .command = "dataset",
          .arguments = arguments_for(options_of(options)),
          .inputs = {options.scene.value_or("")},
          .prepare = std::bind_front(&Dataset::prepare, dataset),
          .groups = {std::bind_front(&Dataset::open_model, dataset), std::bind_front(&Dataset::write_poses, dataset)}};
}

}  // namespace lambent
