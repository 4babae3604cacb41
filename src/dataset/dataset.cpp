#include "dataset/dataset.h"

#include <fmt/format.h>

#include <fstream>

#include "batch/jobs.h"
#include "batch/rigid_body.h"
#include "batch/scene_names.h"
#include "core/text.h"
#include "dataset/ledger.h"
#include "dataset/staging.h"
#include "io/bytes.h"
#include "io/outputs.h"
#include "io/scene/read_settings.h"

namespace lambent {
namespace {

constexpr std::array layouts{&nerf_layout, &bop_layout, &colmap_layout, &coco_layout};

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

/// Whether the file is a data set's summary, byte for byte as Lambent writes them.
bool is_own_summary(const Path& summary) {
  const Json json = Json::parse(std::ifstream{summary}, nullptr, false);
  const auto has = [&](const char* key) { return json.contains(key); };
  return std::ranges::all_of(std::array{"layout", "views", "distance", "depth_scale"}, has) &&
         json.size() == (has("models") ? 5 : 4) && digest_of(to_text(json)) == digest_of_file(summary);
}

/// A search may come upon the meshes that an earlier run has written.
std::vector<SceneName> models_of(const DatasetOptions& options) {
  std::vector<SceneName> models = find_models(options.models);
  const std::string own = file_key(Path{options.output} / "models/obj_");
  std::erase_if(models, [&](const SceneName& model) {
    return extension_of(model.file) == ".ply" && file_key(model.file).starts_with(own) && Guard{}.is_free(model.file);
  });
  if (models.empty()) throw InputError{"there is no model but the data set's own meshes"};
  return models;
}

/// Views of many models, as the tasks of a batch and the files that describe them. It never changes.
class Dataset {
 public:
  explicit Dataset(DatasetOptions options) : options_{std::move(options)}, models_{models_of(options_)} {
    for (const Override& set : options_.scene_options.sets) {
      if (set.path[0].key == "camera")
        throw InputError{fmt::format("--set {}: a data set places its own cameras", set.assignment),
                         "use --fov and --distance"};
    }
    format_for(view_image(layout_, 0), options_.image.bit_depth, false);
    shared_ = {.scene_options = as_sets(options_.scene_options), .options = options_.image};
    std::vector<Override>& sets = shared_.scene_options.sets;
    for (const auto& earlier : {default_overrides(scene_, options_.scene.has_value(), sets), add_model_slot(scene_)})
      sets.insert(sets.begin(), earlier.begin(), earlier.end());
    for (const SceneName& model : models_) facts_.models.push_back(model.path);
    facts_.has_view_variable = node_at(scene_, "variables.view") != nullptr;
    take_labels();
    scene_ = with_overrides(std::move(scene_), sets);
    if (options_.scene) survey_template();

    Scope scope{scene_.root, {}};
    const Value value{scene_.root, &scope};
    const ImageSettings image = read_image_settings(value["image"], read_convention(value["convention"]).image);
    if (options_.image.region) parse_region(*options_.image.region, image);
    const Vec2 any_model_fits{distance_for_unit_cube(options_.fov, aspect_of(image))};
    viewpoints_.distances = options_.distance ? parse_distances(*options_.distance) : any_model_fits;
    facts_.depth_scale = options_.image.depth_scale.value_or(
        layout_.depth_scale.value_or(depth_scale_for(viewpoints_.distances.value_or(any_model_fits).y, facts_.reach)));
    shared_.options.usual_depth_scale = facts_.depth_scale;
    shared_.options.is_name_given = false;
    choose_aovs();
  }

  [[nodiscard]] std::size_t model_count() const { return models_.size(); }

  [[nodiscard]] Task task(std::size_t model, int view) const {
    const Shot shot = blank_shot(model, view);
    const Path folder = root_ / shot.folder;
    Task task = shared_;
    task.scene = options_.scene.value_or(models_[model].file);
    task.output = folder / view_image(layout_, view);
    std::vector<Path>& files = task.options.aov_files;
    for (const std::string& aov : task.options.aovs) {
      const bool is_mask = files.size() < facts_.labels.size();
      files.push_back(folder / (is_mask ? view_mask(layout_, view, files.size()) : view_aov(layout_, view, aov)));
    }
    if (layout_.request != nullptr) task.annotation = layout_.request(facts_, shot);
    task.annotation.labels = facts_.labels;
    for (Path& file : task.annotation.silhouettes) file = root_ / file;
    if (task.annotation.mesh) task.annotation.mesh = root_ / *task.annotation.mesh;
    if (options_.scene) task.scene_options.sets.push_back(put_model(models_[model].file));
    std::ranges::move(overrides_for(model, view), std::back_inserter(task.scene_options.sets));
    return task;
  }

  /// Removes what earlier runs wrote for models and views that are no more, writes the summary, and returns warnings.
  /// First it throws InputError if a file is in the way that it did not write.
  [[nodiscard]] std::vector<Diagnostic> prepare(const Outset& outset) const {
    const Records& records = outset.records;
    const FileLock lock = outset.dry_run ? FileLock{} : lock_ledgers(records);
    Ledger summary = stored_ledger(records, "/");
    const bool is_own = is_own_summary(root_ / "dataset_info.json");
    if (is_own && summary.digests.empty())
      summary.digests.emplace("dataset_info.json", digest_of_file(root_ / "dataset_info.json"));
    std::vector<Path> unlisted = files_in_the_way(root_, summary, summary_files(), outset.force);

    Guard of_template;
    of_template.protect(options_.scene.value_or(""));
    const auto make_room = [&](const std::string& key, std::size_t model, const std::vector<TextFile>& files) {
      for (const TextFile& file : files) {
        if (of_template.input_at(root_ / file.name))
          throw InputError{fmt::format("the data set would replace its template, {}", *options_.scene),
                           "copy it first"};
      }
      const Path image = root_ / image_of(blank_shot(model, 0));
      // Beside Lambent's own pictures, text files without a ledger have lost it, or are older than ledgers.
      const bool is_beside_own = is_own && exists(image) && (Guard{}.is_free(image) || read_record(records, image));
      if (!is_beside_own || read_ledger(records, key)) {
        std::ranges::move(files_in_the_way(root_, stored_ledger(records, key), files, outset.force),
                          std::back_inserter(unlisted));
        return;
      }
      for (const TextFile& file : files) {
        if (exists(root_ / file.name)) unlisted.push_back(root_ / file.name);
      }
    };
    if (layout_.describe_all != nullptr) make_room(key_of_all(), 0, layout_.describe_all(facts_, blank_shots(0)));
    for (const std::size_t model : outset.groups) {
      const std::vector<Shot> shots = blank_shots(model);
      if (std::ranges::none_of(shots, [&](const Shot& shot) { return exists(root_ / shot.folder); })) continue;
      require_free_views(model, records);
      make_room(key_of(model), model, model_files(shots));
    }
    std::vector<Diagnostic> warnings = clear_leftovers(outset);
    if (!scene_text(scene_, root_)) {
      warnings.push_back({.message = "no scene.json is written, since --set changes one component of a value",
                          .fix = "set the whole colour or vector"});
    }
    if (!unlisted.empty()) {
      warnings.push_back({.message = fmt::format("no record lists {}, such as {}", counted(unlisted.size(), "file"),
                                                 unlisted[0].string()),
                          .fix = "each is kept under a name that ends in .old, unless it comes out the same"});
    }
    if (outset.dry_run) return warnings;
    std::ranges::for_each(unlisted, set_aside);
    write_texts(records, root_, summary, summary_files());
    return warnings;
  }

  /// For a model whose views are about to change: removes the files that describe them.
  void open_model(std::size_t model, const Records& records) const {
    const FileLock lock = lock_ledgers(records);
    write_texts(records, root_, ledger_of(model, records), {});
    if (layout_.describe_all != nullptr) write_texts(records, root_, stored_ledger(records, key_of_all()), {});
  }

  void describe_model(std::size_t model, const Records& records) const {
    const FileLock lock = lock_ledgers(records);
    const std::vector<Shot> shots = rendered_shots(model, records);
    if (!shots.empty()) write_texts(records, root_, ledger_of(model, records), model_files(shots));
  }

  void describe_all(const Records& records) const {
    if (layout_.describe_all == nullptr) return;
    const FileLock lock = lock_ledgers(records);
    std::vector<Shot> shots;
    for (std::size_t model = 0; model < models_.size(); ++model)
      std::ranges::move(rendered_shots(model, records), std::back_inserter(shots));
    write_texts(records, root_, stored_ledger(records, key_of_all()),
                shots.empty() ? std::vector<TextFile>{} : layout_.describe_all(facts_, shots));
  }

 private:
  void take_labels() {
    if (!options_.labels.empty() && !layout_.takes_labels)
      throw InputError{fmt::format("--label: the layout {} has no labels", layout_.word), "choose bop or coco"};
    for (const std::string& label : options_.labels) {
      if (std::ranges::count(facts_.labels, label) == 0) facts_.labels.push_back(label);
    }
  }

  /// Without labels, one that cannot be read without its model counts as empty: a view whose depths do not fit fails.
  void survey_template() {
    const std::span labels = std::span{facts_.labels}.subspan(1);
    try {
      facts_.surroundings = read_surroundings(scene_, moment_of(options_.scene_options, scene_.animation));
    } catch (const InputError&) {
      if (!labels.empty()) throw;
    }
    for (const std::string& label : labels) rigid_body(facts_.surroundings, label);
    Bounds bounds{Vec3{0}, Vec3{0}};
    for (const Object& object : facts_.surroundings.scene.objects) extend(bounds, world_bounds(object));
    facts_.reach = glm::length(glm::max(-bounds.low, bounds.high));
  }

  /// The labels' masks come first.
  void choose_aovs() {
    Strings& aovs = shared_.options.aovs = {};
    for (const std::string& label : facts_.labels) aovs.push_back("mask." + label);
    aovs.emplace_back("depth");
    for (const std::string& given : options_.image.aovs) {
      const std::string name = given.find('.') == std::string::npos ? lower_case(given) : given;
      if (name == "lights") throw InputError{"--aov lights: a data set needs each by its name", "write light.NAME"};
      if (name.find('.') == std::string::npos) resolve_aovs({}, std::array{name});  // the others depend on the scene
      if (name != "mask" && std::ranges::count(aovs, name) == 0) aovs.push_back(name);
    }
  }

  [[nodiscard]] std::vector<Override> overrides_for(std::size_t model, int view) const {
    const auto seed = options_.seed ? std::optional{model_seed(*options_.seed, models_[model].path)} : std::nullopt;
    std::vector<Override> sets{dataset_override("camera=" + view_camera(viewpoints_, view, seed))};
    if (seed) sets.push_back(dataset_override(fmt::format("seed={}", *seed)));
    if (facts_.has_view_variable) sets.push_back(dataset_override(fmt::format("variables.view={}", view)));
    return sets;
  }

  [[nodiscard]] Path folder_of(std::size_t model, Split split) const {
    return fmt::format(fmt::runtime(layout_.folder), fmt::arg("name", models_[model].path),
                       fmt::arg("number", model + 1), fmt::arg("split", split_words.at(split)));
  }

  [[nodiscard]] Shot blank_shot(std::size_t model, int view) const {
    const auto way = static_cast<std::size_t>(model_seed(options_.seed.value_or(0), models_[model].path));
    const Split split = splits_[way % splits_.size()][static_cast<std::size_t>(view)];
    return {model, view, split, folder_of(model, split)};
  }

  [[nodiscard]] std::vector<Shot> blank_shots(std::size_t model) const {
    std::vector<Shot> shots;
    for (int view = 0; view < viewpoints_.count; ++view) shots.push_back(blank_shot(model, view));
    return shots;
  }

  /// None unless the records show all to be up to date, whichever process rendered them.
  [[nodiscard]] std::vector<Shot> rendered_shots(std::size_t model, const Records& records) const {
    std::vector<Shot> shots = blank_shots(model);
    for (Shot& shot : shots) {
      const Task wanted = task(model, shot.view);
      std::optional<Record> record = read_record(records, wanted.output);
      if (!record || !record->camera || !is_untouched(records, wanted, *record)) return {};
      shot.camera = *record->camera;
      shot.annotations = std::move(record->annotations);
    }
    return shots;
  }

  [[nodiscard]] Path image_of(const Shot& shot) const { return shot.folder / view_image(layout_, shot.view); }

  /// The scene that drew the shots, with the first one's camera, and then the layout's own files.
  [[nodiscard]] std::vector<TextFile> model_files(std::span<const Shot> shots) const {
    const std::size_t model = shots[0].model;
    const Path folder = std::ranges::min_element(shots, {}, &Shot::split)->folder;
    std::vector<Override> sets = overrides_for(model, 0);
    sets.push_back(put_model(models_[model].file));
    std::vector<TextFile> files;
    if (const auto text = scene_text(with_overrides(scene_, sets), root_ / folder))
      files.push_back({folder / "scene.json", *text});
    if (layout_.describe_model != nullptr)
      std::ranges::move(layout_.describe_model(facts_, shots), std::back_inserter(files));
    return files;
  }

  [[nodiscard]] std::vector<TextFile> summary_files() const {
    const std::optional<Vec2>& distances = viewpoints_.distances;
    Json json{{"layout", layout_.word},
              {"views", viewpoints_.count},
              {"distance", distances && distances->x == distances->y ? Json(distances->x) : Json(*options_.distance)},
              {"depth_scale", facts_.depth_scale}};
    if (numbers_models(layout_)) {
      json["models"] = json_list(models_, [](const SceneName& model) { return model.file; });
      for (const std::string& label : std::span{facts_.labels}.subspan(1)) json["models"].push_back(label);
    }
    return {{"dataset_info.json", to_text(json)}};
  }

  [[nodiscard]] std::string key_of(std::size_t model) const { return folder_of(model, train); }
  [[nodiscard]] std::string key_of_all() const { return fmt::format("/{}", layout_.word); }

  static Ledger stored_ledger(const Records& records, const std::string& key) {
    return read_ledger(records, key).value_or(Ledger{key});
  }

  /// For this run, with the digests of the earlier ones.
  [[nodiscard]] Ledger ledger_of(std::size_t model, const Records& records) const {
    const std::string& file = models_[model].file;
    Ledger ledger{key_of(model), seen_from(root_, file), std::filesystem::absolute(file), source_of(model),
                  std::string{layout_.word}};
    for (const Shot& shot : blank_shots(model)) ledger.images.insert(image_of(shot));
    ledger.digests = stored_ledger(records, ledger.key).digests;
    return ledger;
  }

  [[nodiscard]] std::string source_of(std::size_t model) const {
    return file_key(Path{options_.models[models_[model].source]} / "");
  }

  void require_free_views(std::size_t model, const Records& records) const {
    const std::string& file = models_[model].file;
    const Ledger old = stored_ledger(records, key_of(model));
    const std::optional<Path> other = old.model == seen_from(root_, file) ? std::nullopt : find_model(root_, old);
    if (!numbers_models(layout_) && other && digest_of_file(*other) != digest_of_file(file)) {
      throw InputError{
          fmt::format("{} holds the views of another model, {}", (root_ / old.key).string(), other->string()),
          "give both models in one call, or choose another folder"};
    }
    for (const Shot& shot : blank_shots(model)) {
      if (old.layout == layout_.word && old.images.contains(image_of(shot))) continue;  // its task guards its files
      const Task wanted = task(model, shot.view);
      Guard guard;
      vouch_for_recorded(guard, read_record(records, wanted.output), wanted.output);
      for (const Path& output : files_of(wanted)) guard.chosen(output, "the data set's");
    }
  }

  [[nodiscard]] bool has_views(const Ledger& ledger) const { return exists(root_ / *ledger.images.begin()); }

  /// For a model of another call. One file that describes all models cannot serve two calls.
  void require_no_orphans(const Ledger& old) const {
    if (old.layout != layout_.word || layout_.describe_model != nullptr || !has_views(old)) return;
    throw InputError{fmt::format("{} holds views of {}, which would lose their annotations", root_.string(), old.place),
                     "give all models in one call, or choose another folder"};
  }

  /// Where folders are named after their models, each stands alone, and calls for other models may add theirs.
  [[nodiscard]] std::vector<Diagnostic> clear_leftovers(const Outset& outset) const {
    std::map<std::string, std::size_t> models;
    std::set<std::string> sources;
    for (std::size_t model = 0; model < models_.size(); ++model) {
      models[key_of(model)] = model;
      sources.insert(source_of(model));
    }
    std::size_t removed = 0;
    std::size_t kept = 0;
    std::optional<Guard> guard;
    const auto clear = [&](const Ledger& old, const Ledger& now) {
      const std::size_t before = removed;
      removed += static_cast<std::size_t>(
          std::ranges::count_if(old.images, [&](const std::string& image) { return !now.images.contains(image); }));
      if (outset.dry_run || (removed == before && old.model == now.model)) return;
      if (!guard) guard = outset.guard();
      clear_ledger(*guard, outset.records, root_, old, now.images);
    };
    const std::vector<Ledger> ledgers = read_ledgers(outset.records);
    for (const Ledger& old : ledgers) {
      if (!models.contains(old.key) && !sources.contains(old.source)) require_no_orphans(old);
    }
    for (const Ledger& old : ledgers) {
      const auto model = models.find(old.key);
      if (old.images.empty() || (model != models.end() && !outset.groups.contains(model->second))) continue;
      if (model != models.end()) {
        clear(old, successor_of(old, ledger_of(model->second, outset.records)));
      } else if (is_gone(old, sources)) {
        clear(old, {});
      } else if (has_views(old)) {
        ++kept;
      }
    }
    return warnings_on_leftovers(removed, kept, outset.dry_run);
  }

  /// A number that has passed to another model keeps no view.
  [[nodiscard]] Ledger successor_of(const Ledger& old, const Ledger& now) const {
    return numbers_models(layout_) && old.model != now.model && old.place != now.place ? Ledger{} : now;
  }

  /// For a model that this call lacks: whether it has left one of these `sources`, or holds a number of this layout.
  [[nodiscard]] bool is_gone(const Ledger& old, const std::set<std::string>& sources) const {
    return (sources.contains(old.source) && !find_model(root_, old)) ||
           (old.layout == layout_.word && numbers_models(layout_));
  }

  [[nodiscard]] std::vector<Diagnostic> warnings_on_leftovers(std::size_t removed, std::size_t kept,
                                                              bool dry_run) const {
    std::vector<Diagnostic> warnings;
    if (removed > 0) {
      warnings.push_back({.message = fmt::format("{} {} that this data set no longer has",
                                                 dry_run ? "would remove" : "removed", counted(removed, "view"))});
    }
    if (kept > 0) {
      warnings.push_back({.message = fmt::format("{} also holds {} from calls for other models", root_.string(),
                                                 counted(kept, "model folder")),
                          .fix = "the files that describe the whole are of this call alone"});
    }
    return warnings;
  }

  DatasetOptions options_;
  std::vector<SceneName> models_;
  const Layout& layout_ = *layouts.at(options_.layout);
  Path root_ = options_.output;
  SceneDocument scene_ = options_.scene ? open_template(*options_.scene) : built_in_stage();
  Task shared_;  ///< what all tasks have in common
  Viewpoints viewpoints_{options_.views, options_.upper_half, {}, options_.fov};
  DatasetFacts facts_{.labels = {"model"}, .views = share_views(options_.views, options_.split)};
  /// Models differ in which views they hold out, or a split of one view would see all from the same height.
  std::vector<std::vector<Split>> splits_ =
      tabulated(16, [&](std::size_t way) { return assign_splits(facts_.views, static_cast<double>(way) * pi / 8); });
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
  Words layout_words;
  for (const Layout* layout : layouts) layout_words.push_back(layout->word);
  const Options own{
      required(
          {"MODELS", options.models, "", "Models, folders of them, patterns in quotes, or a .txt with one a line"}),
      required({"output", options.output, "DIR", "The data set's folder"}),
      {"layout", options.layout, "NAME", "nerf, colmap, bop or coco; nerf", {}, layout_words},
      {"views", options.views, "N", "Views of each model; 24", {1, 100'000}},
      {"split", options.split, "A:B:C", "Share each model's views among train, val and test, such as 8:1:1"},
      {"upper_half", options.upper_half, "", "Look from above the horizon only"},
      {"seed", options.seed, "N", "Give each model its own views and random numbers", {0, INT_MAX}},
      reworded("size", "Image size in pixels; 512x512"),
      reworded("samples", "Samples a pixel; 8"),
      {"fov", options.fov, "DEGREES", "The full vertical angle of view; 40", {0.01, 179}},
      {"distance", options.distance, "LENGTH", "From the model's middle, NEAR:FAR, or fit; by default any model fits"},
      reworded("depth_scale",
               "The length of one step in a depth image; 0.001 for nerf and colmap, else the finest that reaches"),
      {"scene", options.scene, "FILE", "A scene as the template for lights, floor and materials"},
      needing("scene",
              {"label", options.labels, "NAME,...", "Objects of the template to annotate too, for bop and coco"}),
      reworded("aov", "Pictures besides depth and mask, such as camera_normal or albedo")};
  return own + of_render;
}

BatchPlan plan_dataset(DatasetOptions options) {
  const auto dataset = std::make_shared<const Dataset>(options);
  const auto views = static_cast<std::size_t>(options.views);
  const auto make = [dataset, views](std::size_t i) { return dataset->task(i / views, static_cast<int>(i % views)); };
  return {
      .tasks = {dataset->model_count() * views, make, [views](std::size_t i) { return i / views; }},
      .title = options.output,
      .home = options.output,
      .command = "dataset",
      .arguments = arguments_for(options_of(options)),
      .inputs = {options.scene.value_or("")},
      .prepare = std::bind_front(&Dataset::prepare, dataset),
      .groups = {std::bind_front(&Dataset::open_model, dataset), std::bind_front(&Dataset::describe_model, dataset)},
      .finish = std::bind_front(&Dataset::describe_all, dataset)};
}

}  // namespace lambent
