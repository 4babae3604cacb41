#include "library/fit_job.h"

#include <fmt/core.h>

#include "fit/fit.h"
#include "io/outputs.h"
#include "io/writing.h"
#include "library/verdict.h"
#include "saving/saving.h"

namespace lambent {
namespace {

/// Many programs clear a framebuffer's alpha to 0 and never write it. If all targets are so, they lose their alpha.
bool drop_unused_alpha(std::span<FitTarget> targets) {
  const auto is_clear = [](const Vec4& stored) { return stored.w <= 0; };
  if (!std::ranges::all_of(targets, [&](const FitTarget& one) { return all_pixels(*one.image, is_clear); }))
    return false;
  for (FitTarget& one : targets) {
    const Image& image = *one.image;
    one.image = std::make_shared<const Image>(painted_image(image.width, image.height, {image.format.type},
                                                            std::bind_front(stored_values, std::cref(image))));
  }
  return true;
}

FitTargets load_fit_targets(const std::optional<ImageInput>& target, const FitOptions& options, const Node& root,
                            Guard& guard, const Monitor& monitor) {
  if (target.has_value() == options.views.has_value()) throw InputError{"give either a target or --views"};
  const bool takes_view = find_node(root, split_path("variables.view")) != nullptr;
  FitTargets targets = target ? FitTargets{{FitTarget{load_image(*target, guard)}}}
                              : load_views(*options.views, takes_view, guard, monitor);
  for (FitTarget& one : targets.pictures) {
    PixelMask mask = load_mask(options.mask, *one.image, guard);
    for (std::size_t i = 0; i < mask.size(); ++i) mask[i] = mask[i] && counts(one.mask, i);
    if (options.mask) one.mask = std::move(mask);
  }
  return targets;
}

std::string name_targets(const std::optional<ImageInput>& target, const FitOptions& options) {
  if (!options.views) return target ? name_of(*target) : "its own GGX look";
  const auto* file = std::get_if<Path>(&*options.views);
  return file != nullptr ? file->string() : "its views";
}

/// Throws InputError if the view sets a value that cannot be fitted for it alone.
bool is_set_by_view(const Node& root, const ChosenValue& one, int view, std::span<const Override> sets,
                    const Scene& seen) {
  const bool is_matrix = one.value.owner == Owner::camera && std::holds_alternative<MatrixCamera>(seen.camera);
  const auto sets_it = [&](const Override& set) {
    return set.is_handed_over() && paths_overlap(root, set.assignment, is_matrix ? "camera" : one.value.path);
  };
  if (std::ranges::none_of(sets, sets_it)) return false;
  if (is_matrix || is_map(one))
    throw InputError{fmt::format("--free: {} cannot be fitted for one view, and frame {} sets it",
                                 is_matrix ? "a camera of matrices" : one.value.path, view)};
  return true;
}

/// A chosen value that a view sets becomes that view's own. A view's scene may have files of its own, which the guard
/// then protects, but no materials of its own.
Selection split_by_view(const OpenScene& scene, const FitProblem& problem, const FitTargets& targets, Selection chosen,
                        Guard& guard) {
  Selection own;
  for (const auto& [view, sets] : targets.sets) {
    const OpenScene open = with_options(scene, {.sets = sets});
    const LoadedScene seen = load_scene(open);
    protect_scene(guard, seen.findings);
    if (!std::ranges::equal(seen.scene.materials, problem.start.materials, {}, &Material::path, &Material::path))
      throw InputError{fmt::format("--views: the scene has other materials in frame {}", view)};
    const std::vector<SceneValue> values = list_fittable_values(open.document, moment_of(open), seen.scene);
    for (const ChosenValue& one : chosen) {
      if (!is_set_by_view(problem.root, one, view, sets, seen.scene)) continue;
      const auto value = std::ranges::find(values, one.value.path, &SceneValue::path);
      if (one.value.parameter && value != values.end()) own.push_back({*value, one.components, view});
    }
  }
  std::erase_if(chosen, [&](const ChosenValue& one) {
    return std::ranges::count(own, one.value.path, [](const ChosenValue& other) { return other.value.path; }) ==
           std::ssize(problem.targets);
  });
  chosen.insert(chosen.end(), own.begin(), own.end());
  return chosen;
}

void check_choice(const FitProblem& problem, const Selection& chosen, const FitOptions& options) {
  for (const ChosenValue& one : chosen) {
    if (one.value.owner == Owner::camera &&
        std::ranges::any_of(problem.targets, [](auto& target) { return target.camera.has_value(); }))
      throw InputError{"--free: the camera cannot be fitted with --views, which give each picture its own"};
    if (is_map(one) && options.save && !options.output)
      throw InputError{"--save cannot hold a fitted map", "give -o FILE.json or FILE.mtl, beside which it is written"};
  }
}

std::vector<MaterialFile> name_material_files(const std::string& pattern, const Scene& scene,
                                              std::span<const std::size_t> materials) {
  if (materials.empty()) throw InputError{"-o writes materials, and none is free", "--save writes any value"};
  const std::vector<std::string> labels = distinct_labels(scene.materials);
  std::vector<MaterialFile> files;
  for (const std::size_t index : materials) {
    std::string name = labels[index];
    std::ranges::replace(name, '/', '_');
    files.push_back({fill_placeholders(pattern, {{"material", name}}), index, scene.materials[index]});
  }
  return files;
}

/// Engines misread an exponent below 1.
void bound_exponents(std::span<SceneValue> values) {
  for (SceneValue& value : values) {
    if (value.key == "shininess") value.parameter->range.low = std::min(value.value.get<double>(), 1.0);
  }
}

/// The materials that go into an MTL file, where Ks is the mirror's colour too.
std::vector<std::size_t> find_specular_mirrors(std::span<const MaterialFile> material_files) {
  std::vector<std::size_t> mirrors;
  for (const auto& [file, index, material] : material_files) {
    if (is_mtl_file(file) && material.mirror != Color{0} && material.mirror == material.colors[ks])
      mirrors.push_back(index);
  }
  return mirrors;
}

void take_materials(const Fit& fit, bool imitates, std::span<MaterialFile> material_files) {
  for (auto& [file, index, material] : material_files)
    material = imitates ? for_a_phong_engine(fit.scene.materials[index]) : fit.scene.materials[index];
}

void note_unused_maps(std::span<const MaterialFile> material_files, const FitOptions& options, const Guard& guard,
                      Fit& fit) {
  const auto is_read = [&](const MaterialFile& one) { return static_cast<bool>(guard.input_at(one.file)); };
  if (!fit.diffuse_maps.empty() && std::ranges::none_of(material_files, is_read))
    fit.notes.emplace_back(options.output ? "the scene keeps its map until it uses the file of -o"
                                          : "only -o writes a fitted map");
}

/// A poor fit goes into no file that the scene uses, unless it is forced to.
/// Returns whether all was saved.
bool save_fit(const SceneFiles& files, std::vector<MaterialFile> material_files, const Fit& fitted,
              const FitOptions& options, const Guard& guard, const Monitor& monitor) {
  bool is_whole = true;
  const bool may_overwrite = fitted.verdict.quality != Quality::poor || options.force;
  const auto warn_of_keeping = [&](const std::string& what) {
    is_whole = false;
    monitor.warn({.message = what + ", since the fit is poor", .fix = "--force writes the values all the same"});
  };
  SaveRequest request;
  for (MaterialFile& file : material_files) {
    if (may_overwrite || !guard.input_at(file.file)) {
      request.material_files.push_back(std::move(file));
    } else {
      warn_of_keeping(file.file.string() + " is left as it was");
    }
  }
  if (options.save && !may_overwrite) warn_of_keeping("--save has written nothing");
  if (options.save && may_overwrite) request.changes = fitted.changes;
  const auto is_left_out = [&](const FittedValue& one) {
    return one.view && (options.save || one.start.owner == Owner::material);
  };
  if (std::ranges::any_of(fitted.values, is_left_out)) {
    is_whole = false;
    monitor.warn({.message = "the values of single views are not saved", .fix = "--json has them"});
  }
  const SaveResult result = save_values(files, request, guard);
  if (!result.conflicts.empty())
    throw InputError{result.conflicts[0].string() + " has changed since it was read, so nothing was saved"};
  const char* fix = is_built_in(files.document) ? "lambent init --from writes the built-in scene as a file" : "";
  for (const auto& [path, reason] : result.lost)
    monitor.warn({.key = path, .message = "not saved, since " + reason, .fix = fix});
  return is_whole && result.lost.empty();
}

}  // namespace

bool fit_scene(const OpenScene& scene, const std::optional<ImageInput>& target, const FitOptions& options,
               const Monitor& monitor, const std::function<void(const FitResult&)>& found) {
  Guard guard;
  const bool imitates = !target && !options.views;
  OpenScene sized = scene;
  FitTargets targets;
  if (imitates) std::tie(sized, targets.pictures) = plan_imitation(scene, monitor);
  if (imitates && options.save) throw InputError{"--save cannot turn a model into Phong", "give -o FILE.mtl"};
  if (!imitates) targets = load_fit_targets(target, options, scene.document.root, guard, monitor);
  const bool ignores_alpha = drop_unused_alpha(targets.pictures);
  sized = at_size_of(*targets.pictures[0].image, sized);
  const LoadedScene loaded = load_scene(sized, monitor);
  const ReadScene read = [&](const Changes& changes, std::optional<int> view) {
    const OpenScene seen = view ? with_options(sized, {.sets = targets.sets.at(*view)}) : sized;
    if (changes.contains("image.encoding")) sized.caches->assets.trim(1U << 28U);  // each gamma has its own mipmaps
    return load_scene(with_changes(seen, changes, "--free")).scene;
  };
  FitProblem problem{sized.document.root, read,
                     loaded.scene,        list_fittable_values(sized.document, moment_of(sized), loaded.scene),
                     targets.pictures,    {sized.caches->bvhs, monitor.stop}};
  protect_scene(guard, loaded.findings);
  if (imitates) bound_exponents(problem.values);
  const Strings free = imitates && options.free.empty() ? Strings{"diffuse", "specular", "shininess"} : options.free;
  const Selection chosen =
      split_by_view(sized, problem, targets,
                    select_values(problem.root, problem.start, problem.values, options.materials, free), guard);
  check_choice(problem, chosen, options);
  const std::optional<Destination> report = plan_report(options.report, guard);
  const auto files = options.output || options.save ? std::optional{read_scene_files(sized)} : std::nullopt;
  std::vector<MaterialFile> material_files;
  if (options.output && files) {
    material_files = name_material_files(*options.output, problem.start, materials_among(chosen));
    check_material_files(*files, material_files, guard);
  }
  problem.specular_mirrors = find_specular_mirrors(material_files);

  SolverOptions solving{.progress = labelled(monitor, "fitted"), .allows_for_bounces = true};
  if (imitates) solving.most_pixels = 8000;  // its targets have no noise to average out
  Fit fit = fit_values(problem, chosen, solving);
  if (ignores_alpha) fit.notes.emplace_back("the target's alpha is 0 all over, so it is fitted by its colours alone");
  note_unused_maps(material_files, options, guard, fit);
  judge_fit(problem, imitates ? Selection{} : chosen, labelled(monitor, "searched for what else is off"), fit);
  const Json json = fit_json(fit, options.views ? problem.targets.size() : 0);
  found({json, fit_text(fit)});
  if (fit.verdict.quality == Quality::poor) monitor.warn({.message = sentence_of(fit.verdict)});
  take_materials(fit, imitates, material_files);
  const std::string title = fmt::format("{} fitted to {}", scene.document.file.string(), name_targets(target, options));
  if (report)
    write_file(*report, extension_of(report->path()) == ".html" ? fit_page(problem, fit, title) : to_text(json));
  return !files || save_fit(*files, std::move(material_files), fit, options, guard, monitor);
}

}  // namespace lambent
