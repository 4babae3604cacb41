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

std::vector<FitTarget> load_fit_targets(const std::optional<ImageInput>& target, const FitOptions& options,
                                        bool takes_view, Guard& guard, const Monitor& monitor) {
  if (target.has_value() == options.views.has_value()) throw InputError{"give either a target or --views"};
  std::vector<FitTarget> targets = target ? std::vector{FitTarget{load_image(*target, guard)}}
                                          : load_views(*options.views, takes_view, guard, monitor);
  for (FitTarget& one : targets) {
    PixelMask mask = load_mask(options.mask, *one.image, guard);
    for (std::size_t i = 0; i < mask.size(); ++i) mask[i] = mask[i] && counts(one.mask, i);
    if (options.mask) one.mask = std::move(mask);
  }
  return targets;
}

/// Each view's scene may have files of its own, which the guard then protects, but no materials of its own.
void check_views(const OpenScene& scene, const FitProblem& problem, Guard& guard) {
  for (const FitTarget& target : problem.targets) {
    if (!target.view) continue;
    const LoadedScene seen = load_scene(with_changes(scene, in_view({}, target.view), "--views"));
    protect_scene(guard, seen.findings);
    if (!std::ranges::equal(seen.scene.materials, problem.start.materials, {}, &Material::path, &Material::path))
      throw InputError{fmt::format("--views: the scene has other materials where its view is {}", *target.view)};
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

/// A fit that does not reproduce its target goes into no file that the scene uses, unless it is forced to.
/// Returns whether all was saved.
bool save_fit(const SceneFiles& files, std::vector<MaterialFile> material_files, const Fit& fitted,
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
    if (options.save && may_overwrite && !is_of_default_material(value.start.path))
      request.changes[value.start.path] = value.value;
  }
  const SaveResult result = save_values(files, request, guard);
  if (!result.conflicts.empty())
    throw InputError{result.conflicts[0].string() + " has changed since it was read, so nothing was saved"};
  for (const auto& [path, reason] : result.lost) monitor.warn({.key = path, .message = "not saved, since " + reason});
  return is_whole && result.lost.empty();
}

}  // namespace

bool fit_scene(const OpenScene& scene, const std::optional<ImageInput>& target, const FitOptions& options,
               const Monitor& monitor, const std::function<void(const FitResult&)>& found) {
  Guard guard;
  const bool takes_view = find_node(scene.document.root, split_path("variables.view")) != nullptr;
  std::vector<FitTarget> targets = load_fit_targets(target, options, takes_view, guard, monitor);
  const bool ignores_alpha = drop_unused_alpha(targets);
  const OpenScene sized = at_size_of(*targets[0].image, scene);
  const LoadedScene loaded = load_scene(sized, monitor);
  FitProblem problem{sized.document.root,
                     [&](const Changes& changes) { return load_scene(with_changes(sized, changes, "--free")).scene; },
                     loaded.scene,
                     list_fittable_values(sized.document, moment_of(sized), loaded.scene),
                     std::move(targets),
                     {sized.caches->bvhs, monitor.stop}};
  const Selection chosen = select_values(problem.root, problem.start, problem.values, options.materials, options.free);
  const auto is_cameras = [](const ChosenValue& one) { return one.value.owner == Owner::camera; };
  if (options.views && std::ranges::any_of(chosen, is_cameras))
    throw InputError{"--free: the camera cannot be fitted with --views, which give each picture its own"};

  protect_scene(guard, loaded.findings);
  check_views(sized, problem, guard);
  const std::optional<Destination> report = plan_report(options.report, guard);
  const auto files = options.output || options.save ? std::optional{read_scene_files(sized)} : std::nullopt;
  std::vector<MaterialFile> material_files;
  if (options.output && files) {
    material_files = name_material_files(*options.output, problem.start, materials_among(chosen));
    check_material_files(*files, material_files, guard);
  }
  for (const auto& [file, index, material] : material_files) {
    if (is_mtl_file(file) && material.mirror != Color{0} && material.mirror == material.colors[ks])
      problem.specular_mirrors.push_back(index);
  }

  Fit fit = fit_values(problem, chosen, {.progress = labelled(monitor, "fitted")});
  if (ignores_alpha) fit.notes.emplace_back("the target's alpha is 0 all over, so it is fitted by its colours alone");
  judge_fit(problem, chosen, labelled(monitor, "searched for what else is off"), fit);
  const Json json = fit_json(fit);
  found({json, fit_text(fit)});
  if (!reproduces(fit.misfit)) monitor.warn({.message = fit.verdict.sentence});
  if (report) write_file(*report, extension_of(report->path()) == ".html" ? fit_page(problem, fit) : to_text(json));
  return !files || save_fit(*files, std::move(material_files), fit, options, guard, monitor);
}

}  // namespace lambent
