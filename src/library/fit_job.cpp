#include "library/fit_job.h"

#include <fmt/core.h>

#include "core/text.h"
#include "io/outputs.h"
#include "io/writing.h"
#include "library/fit_report.h"
#include "library/saving.h"
#include "library/verdict.h"

namespace lambent {
namespace {

/// Many programs clear a framebuffer's alpha to 0 and never write it.
bool has_unused_alpha(const Image& image) {
  for (std::size_t i = 0; i < pixel_count(image); ++i) {
    if (stored_values(image, pixel_number(image.width, i)).w > 0) return false;
  }
  return true;
}

Image without_alpha(const Image& image) {
  Image opaque = make_image(image.width, image.height, {image.format.type});
  for (std::size_t i = 0; i < pixel_count(image); ++i) {
    const Pixel pixel = pixel_number(image.width, i);
    store_values(opaque, pixel, stored_values(image, pixel));
  }
  return opaque;
}

std::vector<FitTarget> load_fit_targets(const std::optional<ImageInput>& target, const FitOptions& options,
                                        Guard& guard, const Monitor& monitor) {
  if (target.has_value() == options.views.has_value()) throw InputError{"give either a target or --views"};
  std::vector<FitTarget> targets =
      target ? std::vector{FitTarget{load_image(*target, guard)}} : load_views(*options.views, guard, monitor);
  for (FitTarget& one : targets) {
    PixelMask mask = load_mask(options.mask, *one.image, guard);
    for (std::size_t i = 0; i < mask.size(); ++i) mask[i] = mask[i] && counts(one.mask, i);
    if (options.mask) one.mask = std::move(mask);
  }
  return targets;
}

/// What --material and --free ask for.
struct FitSelection {
  std::vector<std::size_t> materials;  ///< to which the keys apply
  std::vector<std::string> keys;       ///< of a material
  std::vector<std::string> paths;      ///< all that is free, the keys too
  bool has_only_keys = true;
};

bool is_material_key(const std::string& word) {
  Material material;
  return word == "specular_model" || std::ranges::count(parameters_of(material), word, &Parameter::key) > 0;
}

FitSelection select_for_fit(const Scene& scene, const FitOptions& options) {
  FitSelection selection{find_materials(scene, options.materials)};
  for (const std::string& given : options.free) {
    const std::string entry{trimmed(given)};
    const std::string word = lower_case(entry);
    if (entry.empty()) throw InputError{"--free has an empty entry"};
    // Without --material, ambient is the path of the ambient light.
    if (is_material_key(word) && (word != "ambient" || !options.materials.empty() ||
                                  std::ranges::any_of(options.free, [&](const std::string& other) {
                                    return other != given && is_material_key(other);
                                  }))) {
      selection.keys.push_back(word);
    } else {
      selection.paths.push_back(entry);
    }
  }
  selection.has_only_keys = selection.paths.empty();
  if (selection.keys.empty() && (selection.has_only_keys || !options.materials.empty()))
    selection.keys = {"ambient", "diffuse", "specular", "shininess"};
  for (std::size_t i = 0; i < scene.materials.size() && options.materials.empty() && !selection.keys.empty(); ++i)
    selection.materials.push_back(i);
  for (const std::size_t index : selection.materials) {
    const std::string& path = scene.materials[index].path;
    for (const std::string& key : selection.keys) {
      if (!path.empty()) selection.paths.push_back(fmt::format("{}.{}", path, key));
    }
  }
  return selection;
}

/// The free values, for the general solver. Throws InputError if it cannot fit them.
std::vector<ChosenValue> check_paths(const FitProblem& problem, std::span<const std::string> paths) {
  std::vector<ChosenValue> chosen = choose_values(problem.scene.document, problem.values, paths);
  if (chosen.empty()) throw InputError{"nothing is free to be fitted", "give the objects a material, or give --free"};
  const auto is_cameras = [](const ChosenValue& one) { return one.value.owner == Owner::camera; };
  if (problem.targets[0].camera && std::ranges::any_of(chosen, is_cameras))
    throw InputError{"--free: the camera cannot be fitted with --views, which give each picture its own"};
  return chosen;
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

/// A fit that does not reproduce its target goes into no file that the scene uses, unless it is forced to.
/// Returns whether all was saved.
bool save_fit(const SceneFiles& files, std::vector<MaterialFile> material_files, const FittedScene& fitted,
              const FitOptions& options, const Guard& guard, const Monitor& monitor) {
  bool is_whole = true;
  const bool may_overwrite = reproduces(fitted.misfit) || options.force;
  const auto warn_of_keeping = [&](const std::string& what) {
    is_whole = false;
    monitor.warn({.message = what + ", since the fit is poor", .fix = "--force writes the values all the same"});
  };
  SaveRequest request;
  for (MaterialFile& file : material_files) {
    file.material = fitted.scene.materials[file.index];
    if (may_overwrite || !guard.input_at(file.file)) {
      request.material_files.push_back(std::move(file));
    } else {
      warn_of_keeping(file.file.string() + " is left as it was");
    }
  }
  if (options.save && !may_overwrite) warn_of_keeping("--save has written nothing");
  for (const FittedValue& value : fitted.values) {
    if (options.save && may_overwrite) request.changes[value.start.path] = value.value;
  }
  const SaveResult result = save_values(files, request, guard);
  warn_of_losses(result, monitor);
  return is_whole && result.lost.empty();
}

}  // namespace

bool fit_scene(const OpenScene& scene, const std::optional<ImageInput>& target, const FitOptions& options,
               const Monitor& monitor, const std::function<void(const FitResult&)>& found) {
  Guard guard;
  std::vector<FitTarget> targets = load_fit_targets(target, options, guard, monitor);
  const bool ignores_alpha = std::ranges::all_of(targets, [](const auto& one) { return has_unused_alpha(*one.image); });
  for (FitTarget& one : targets) {
    if (ignores_alpha) one.image = std::make_shared<const Image>(without_alpha(*one.image));
  }
  const OpenScene sized = at_size_of(*targets[0].image, scene);
  const LoadedScene loaded = load_scene(sized, monitor);
  const FitProblem problem{sized, loaded.scene, list_values(sized.document, moment_of(sized), loaded.scene),
                           std::move(targets)};
  const FitSelection selection = select_for_fit(problem.start, options);
  const std::optional<Freedom> freedom =
      selection.has_only_keys && is_linear_in_coefficients(problem) ? freedom_of(selection.keys) : std::nullopt;
  const std::vector<std::size_t> materials =
      freedom ? selection.materials : materials_among(check_paths(problem, selection.paths));

  protect_scene(guard, loaded.findings);
  const std::optional<Destination> report = plan_report(options.report, guard);
  const auto files = options.output || options.save ? std::optional{read_scene_files(sized)} : std::nullopt;
  std::vector<MaterialFile> material_files;
  if (options.output && files) {
    material_files = name_material_files(*options.output, problem.start, materials);
    check_material_files(*files, material_files, guard);
  }

  FittedScene fitted =
      freedom ? fit_coefficients(problem, materials, *freedom, material_files, monitor)
              : fit_paths(problem, selection.paths, {.progress = labelled(monitor, "fitted")}, monitor.stop);
  if (ignores_alpha)
    fitted.notes.emplace_back("the target's alpha is 0 all over, so it is fitted by its colours alone");
  const FitVerdict verdict = judge_fit(problem, selection.paths, fitted, monitor);
  const Json json = fit_json(fitted, verdict);
  found({json, fit_text(fitted)});
  if (!reproduces(fitted.misfit)) monitor.warn({.message = verdict.finding + "; " + verdict.advice});
  if (report) {
    write_file(*report,
               extension_of(report->path()) == ".html" ? fit_page(problem, fitted, verdict, monitor) : to_text(json));
  }
  return !files || save_fit(*files, std::move(material_files), fitted, options, guard, monitor);
}

}  // namespace lambent
