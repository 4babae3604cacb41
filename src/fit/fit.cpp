#include "fit/fit.h"

#include <fmt/format.h>

#include <utility>

#include "core/text.h"
#include "fit/map_fit.h"
#include "fit/matrix_camera.h"
#include "render/kept_frame.h"

namespace lambent {
namespace {

constexpr std::size_t most_free_numbers = 256;

/// Whether it is a value of a material that only the lighting equation reads.
bool is_coefficient(const ChosenValue& one) {
  const std::optional<Key>& row = one.value.parameter;
  return one.value.owner == Owner::material && !one.view && (!row || row->stale == Stale::shading);
}

/// Gives the default material its changes, which no document can hold.
void change_default_material(const Changes& changes, Material& material) {
  const bool ambient_follows = material.colors[ka] == material.colors[kd];
  const auto change_of = [&](std::string_view key) {
    return changes.find(fmt::format("{}.{}", default_material_path, key));
  };
  for (const Key& key : keys_of(material)) {
    auto change = change_of(key.name);
    if (change == changes.end() && key.name == "ambient" && ambient_follows) change = change_of("diffuse");
    if (change == changes.end()) continue;
    const Json& value = change->second;
    const auto word = std::ranges::find(key.words, value.is_string() ? value.get<std::string>() : "");
    key.field.set(word != key.words.end() ? Vec3{static_cast<double>(word - key.words.begin())} : numbers_of(value));
  }
}

Changes as_written(const FitProblem& problem, Changes changes) {
  std::erase_if(changes, [](const auto& change) { return is_of_default_material(change.first); });
  return with_camera_matrices(problem.root, problem.start, std::move(changes));
}

Scene with_diffuse_maps(Scene scene, const std::map<std::size_t, Texture>& maps) {
  for (const auto& [material, map] : maps) scene.materials[material].maps[kd] = map;
  return scene;
}

Scene changed_scene(const FitProblem& problem, const Changes& changes, std::optional<int> view = {}) {
  Scene scene = with_diffuse_maps(problem.read(as_written(problem, changes), view), problem.diffuse_maps);
  for (Material& material : scene.materials) {
    if (material.path.empty()) change_default_material(changes, material);
  }
  for (const std::size_t index : problem.specular_mirrors) {
    if (!changes.contains(scene.materials[index].path + ".mirror"))
      scene.materials[index].mirror = scene.materials[index].colors[ks];
  }
  return scene;
}

/// `changes`, with the fit's values for that view laid over them.
Changes with_values(Changes changes, const Fit& fit, std::optional<int> view = {}) {
  for (const std::optional<int> owner : {std::optional<int>{}, view}) {
    for (const FittedValue& value : fit.values) {
      if (value.view == owner) changes[value.start.path] = value.value;
    }
  }
  return changes;
}

/// To three digits of its uncertainty, or to six digits if that is unknown, and to at most `decimals`. A component that
/// has not moved stays as it was.
Vec3 without_idle_digits(const SolvedValue& found, const FreeValue& free, double decimals) {
  const double widest = max_component(found.uncertainty);
  const double per_unit =
      std::pow(10, widest < infinity ? std::clamp(2 - std::floor(std::log10(widest)), 0.0, decimals) : decimals);
  Vec3 value = found.value;
  for (int c = 0; c < 3; ++c) {
    if (value[c] == free.start[c]) continue;
    value[c] = std::round(value[c] * per_unit) / per_unit + 0.0;
    if (widest == infinity) value[c] = to_digits(value[c], 6);
  }
  const Range& range = free.parameter.range;
  const bool is_inside = -max_component(-value) > range.low && max_component(value) < range.high;
  return is_inside || !range.open ? glm::clamp(value, range.low, range.high) : found.value;
}

/// A picture tells the direction of `look_at` alone, so it is put back to its starting distance from the eye.
void keep_look_at_distance(const ParametricScene& free, const Selection& numbers, Solution& solution, Fit& fit) {
  std::vector<Vec3> found(solution.values.size());
  std::ranges::transform(solution.values, found.begin(), &SolvedValue::value);
  bool is_kept = false;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (free.values[i].parameter.name != "look_at" || free.values[i].axes.size() != 2) continue;
    const Camera start = free.scene_with(values_at(free.values, {}, {}), numbers[i].view).camera;
    const auto* before = std::get_if<LookAtCamera>(&start);
    if (before == nullptr) continue;
    const auto after = std::get<LookAtCamera>(free.scene_with(found, numbers[i].view).camera);
    solution.values[i].value = after.position + unit_or_zero(after.look_at - after.position) *
                                                    glm::distance(before->position, before->look_at);
    is_kept = true;
  }
  if (is_kept)
    fit.notes.emplace_back("camera.look_at keeps its starting distance from the camera, which no picture can tell");
}

void note_doubts(const Solution& solution, Fit& fit) {
  Words tied;
  Words unseen;
  for (std::size_t i = 0; i < fit.values.size(); ++i) {
    Words& list = solution.values[i].doubt == Doubt::tied ? tied : unseen;
    const std::string& path = fit.values[i].start.path;
    if (solution.values[i].doubt != Doubt::none && std::ranges::count(list, path) == 0) list.emplace_back(path);
  }
  if (!tied.empty()) {
    fit.notes.push_back(
        fmt::format("the pictures cannot tell {} apart, so they keep their starting ratio",
                    tied.size() > 1 ? list_words(tied, "and") : fmt::format("the parts of {}", tied[0])));
  }
  if (!unseen.empty()) {
    fit.notes.push_back(
        fmt::format("the pictures tell too little of {}; each part keeps its start unless that fits worse",
                    list_words(unseen, "and")));
  }
}

std::string_view why_held(const std::string& key, Doubt doubt) {
  if (doubt == Doubt::tied) {
    if (key == "shininess" || key == "roughness")
      return "the highlight is too faint, too wide or too clamped to tell it";
    return key == "emissive" ? "the image cannot tell it from ambient or diffuse"
                             : "the image cannot tell it from the other terms";
  }
  if (key == "ambient") return "there is too little ambient light, or all is clamped";
  if (key == "specular") return "no highlight is in view, or all of it is clamped";
  if (key == "emissive") return "all of it is clamped";
  return key == "shininess" ? "no highlight shows" : "no light shows on it, or all is clamped";
}

/// Such as "the red of specular keeps its starting value: no highlight is in view".
std::string note_on_held(const std::string& key, const SolvedValue& found) {
  Words channels;
  for (int c = 0; c < 3; ++c) {
    if (found.uncertainty[c] == infinity)
      channels.push_back(Words{"red", "green", "blue"}[static_cast<std::size_t>(c)]);
  }
  const Words places{"is only bounded, and its starting value does not fit", "keeps its starting value",
                     "follows the other channels, to keep the starting hue"};
  return fmt::format("{}{} {}: {}", channels.size() < 3 ? fmt::format("the {} of ", list_words(channels, "and")) : "",
                     key, places[static_cast<std::size_t>(found.held)], why_held(key, found.doubt));
}

using Start = std::vector<std::optional<double>>;

/// Dark colours, with which little is clamped, under a wide, a middling and a sharp highlight.
std::vector<Start> starts_for_coefficients(std::span<const FreeValue> free) {
  std::vector<Start> starts;
  for (const auto& [shininess, roughness] : {std::pair{6.0, 0.7}, {50.0, 0.45}, {400.0, 0.25}}) {
    Start start;
    for (const FreeValue& value : free) {
      const std::string_view key = value.parameter.name;
      start.emplace_back(key == "shininess" ? shininess : key.ends_with("roughness") ? roughness : 0.1);
    }
    if (starts.empty() || start != starts.back()) starts.push_back(start);
  }
  return starts;
}

/// A metal and a non-metal are two valleys, so each material tries both.
void add_starts_for_metals(std::span<const FreeValue> free, std::vector<Start>& starts) {
  for (std::size_t i = 0; i < free.size(); ++i) {
    for (const double metallic : {0.0, 1.0}) {
      if (free[i].parameter.name == "metallic") starts.emplace_back(free.size())[i] = metallic;
    }
  }
}

/// Fits the numbers, with other values as they are in `fixed`.
Fit fit_numbers(const FitProblem& problem, std::span<const FitTarget> targets, const Selection& numbers,
                const Changes& fixed, SolverOptions options) {
  const ParametricScene free = free_in_document(problem.root, numbers, [&](Changes changes, std::optional<int> view) {
    changes.insert(fixed.begin(), fixed.end());
    return changed_scene(problem, changes, view);
  });
  std::size_t count = 0;
  for (const FreeValue& value : free.values) count += value.axes.size();
  if (count > most_free_numbers)
    throw InputError{fmt::format("{} free numbers are past the limit of {}", count, most_free_numbers),
                     "fit some of them at a time"};
  if (options.holds_doubtful) options.starts = starts_for_coefficients(free.values);
  add_starts_for_metals(free.values, options.starts);
  FitRendering rendering = problem.rendering;
  rendering.keeps_points = options.holds_doubtful && problem.specular_mirrors.empty() &&
                           std::ranges::all_of(targets, [&](const FitTarget& target) {
                             return shading_keeps_points(free.scene_with(values_at(free.values, {}, {}), target.view));
                           });
  Solution solution = solve_scene(free, targets, rendering, options);
  Fit fit{.misfit = solution.misfit};
  keep_look_at_distance(free, numbers, solution, fit);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const SceneValue& start = numbers[i].value;
    const SolvedValue& found = solution.values[i];
    const Vec3 value = without_idle_digits(found, free.values[i], options.holds_doubtful ? 4 : 100);
    fit.values.push_back({start, json_of(value, free.values[i].parameter.kind), found.uncertainty, numbers[i].view});
    if (options.holds_doubtful && found.doubt != Doubt::none)
      fit.materials[start.index].notes.push_back(note_on_held(start.key, found));
  }
  if (!options.holds_doubtful) note_doubts(solution, fit);
  return fit;
}

/// Fits all the values at once. The only words are specular models. Each other one is tried, and taken if it is clearly
/// better.
Fit fit_together(const FitProblem& problem, std::span<const FitTarget> targets, const Selection& chosen, Changes fixed,
                 const SolverOptions& options) {
  Selection numbers;
  Selection words;
  for (const ChosenValue& one : chosen) (one.value.parameter ? numbers : words).push_back(one);
  for (const ChosenValue& one : words) fixed[one.value.path] = one.value.value;
  Fit best = fit_numbers(problem, targets, numbers, fixed, options);
  std::vector<std::size_t> undecided;
  for (const ChosenValue& one : words) {
    bool is_decided = false;
    for (const std::string_view word : models_in_family_of(one.value.value.get<std::string>())) {
      if (word == one.value.value.get<std::string>()) continue;
      Changes other = fixed;
      other[one.value.path] = word;
      Fit trial = fit_numbers(problem, targets, numbers, other, options);
      const double gain = best.misfit.fitted_rmse - trial.misfit.fitted_rmse;
      if (std::abs(gain) <= 0.02 * best.misfit.fitted_rmse) continue;
      is_decided = true;
      if (gain > 0 && trial.misfit.rmse < best.misfit.rmse) std::tie(best, fixed) = std::tie(trial, other);
    }
    if (!is_decided) undecided.push_back(one.value.index);
  }
  for (const ChosenValue& one : words) best.values.push_back({one.value, fixed.at(one.value.path)});
  for (const std::size_t index : materials_among(chosen)) best.materials[index].pixels = best.misfit.fitted_pixels;
  for (const std::size_t index : undecided)
    best.materials[index].notes.emplace_back("specular_model keeps its starting value: the models fit equally well");
  return best;
}

Fit fit_out_of_sight(const Selection& chosen) {
  Fit fit;
  for (const ChosenValue& one : chosen) {
    const SceneValue& value = one.value;
    fit.values.push_back({value, value.value, Vec3{value.parameter ? infinity : 0}});
    fit.materials[value.index].notes = {"it is out of sight or masked, so all its values stay"};
  }
  return fit;
}

/// For each material, the targets that show it, with those pixels alone.
std::vector<std::vector<FitTarget>> targets_by_material(const FitProblem& problem,
                                                        std::span<const std::size_t> materials) {
  std::vector<std::vector<FitTarget>> targets(materials.size());
  for (const FitTarget& target : problem.targets) {
    const Scene seen = fitted_scene(problem, {}, target);
    const Stage stage = build_stage(seen, problem.rendering.bvhs, problem.rendering.stop);
    const std::vector<std::vector<Pixel>> pixels = choose_material_pixels(stage, materials, target);
    for (std::size_t k = 0; k < materials.size(); ++k) {
      if (!pixels[k].empty()) targets[k].push_back({target.image, target.mask, target.camera, target.view, pixels[k]});
    }
  }
  return targets;
}

/// The fitted pixels are those that show one of the materials.
Misfit misfit_of_materials(const FitProblem& problem, const Fit& fit, std::span<const std::size_t> materials) {
  const auto scenes = [&](std::optional<int> view) {
    const Scene scene = changed_scene(problem, with_values({}, fit, view), view);
    Scene nudged = scene;
    for (const std::size_t index : materials) {
      for (Color& color : nudged.materials[index].colors) color += 0.01;
    }
    return std::pair{scene, nudged};
  };
  return measure_misfit(scenes, problem.targets, problem.rendering);
}

/// Fits each material alone, on the pixels that show it, so that there may be any number of them. Further rounds serve
/// those that share pixels, at edges or through mirrors and glass.
Fit fit_each_material(const FitProblem& problem, const Selection& chosen, SolverOptions options) {
  const std::vector<std::size_t> materials = materials_among(chosen);
  const std::vector<std::vector<FitTarget>> targets = targets_by_material(problem, materials);
  const bool is_entangled = materials.size() > 1 && has_bounces(problem.start);
  const bool shares_edges = materials.size() > 1 && problem.start.image.samples > 1;
  const std::size_t turns = materials.size() * (is_entangled ? 8 : 1 + (shares_edges ? 1 : 0));
  const Progress progress = std::exchange(options.progress, {});
  Fit all;
  Changes changes;
  for (std::size_t turn = 0; turn < turns; ++turn) {
    if (progress) progress(static_cast<double>(turn) / static_cast<double>(turns));
    const std::size_t k = turn % materials.size();
    Selection own;
    for (const SceneValue& value : problem.values) {  // in the order of the table, in which the lesser come last
      if (value.owner != Owner::material || value.index != materials[k]) continue;
      std::ranges::copy_if(chosen, std::back_inserter(own),
                           [&](const ChosenValue& one) { return one.value.path == value.path; });
    }
    Fit fit = targets[k].empty() ? fit_out_of_sight(own) : fit_together(problem, targets[k], own, changes, options);
    changes = with_values(std::move(changes), fit);
    if (turn + materials.size() < turns) continue;
    if (is_entangled && !targets[k].empty())
      fit.materials[materials[k]].notes.emplace_back(
          "where mirrors or glass mix it with another fitted material, one may stand in for the other, and the "
          "uncertainty leaves that out");
    all.values.insert(all.values.end(), fit.values.begin(), fit.values.end());
    all.materials.merge(fit.materials);
  }
  all.misfit = misfit_of_materials(problem, all, materials);
  return all;
}

/// A tint in a light and one in the materials look alike. So the lights keep their hues at first, and each is let go
/// only if that fits clearly better.
Fit fit_keeping_hues(const FitProblem& problem, Selection chosen, const SolverOptions& options) {
  Words lights;
  Words surfaces;
  const auto is_color = [](const SceneValue& value) {
    return value.parameter && value.parameter->kind == ParameterKind::color;
  };
  for (const ChosenValue& one : chosen) {
    if (one.value.owner == Owner::material && one.value.key == "diffuse" && !one.view)
      surfaces.emplace_back(one.value.path);
  }
  for (ChosenValue& one : chosen) {
    one.keeps_hue = !surfaces.empty() && is_color(one.value) &&
                    (one.value.owner == Owner::light || one.value.path == "ambient") &&
                    one.components == ChosenValue{}.components && numbers_of(one.value.value) != Vec3{0};
    if (one.keeps_hue && std::ranges::count(lights, one.value.path) == 0) lights.emplace_back(one.value.path);
  }
  Fit best = fit_together(problem, problem.targets, chosen, {}, options);
  const auto keep = [&](std::string_view path, bool keeps_hue) {
    for (ChosenValue& one : chosen) one.keeps_hue = one.value.path == path ? keeps_hue : one.keeps_hue;
  };
  std::erase_if(lights, [&](std::string_view path) {
    if (reproduces(best.misfit)) return false;
    keep(path, false);
    Fit trial = fit_together(problem, problem.targets, chosen, {}, options);
    const bool is_better = reproduces(trial.misfit) || trial.misfit.fitted_rmse < 0.8 * best.misfit.fitted_rmse;
    if (is_better) best = std::move(trial);
    keep(path, !is_better);
    return is_better;
  });
  if (!lights.empty()) {
    best.notes.push_back(fmt::format("a tint in {} would look like one in {}, so the light keeps its hue",
                                     list_words(lights, "or"), list_words(surfaces, "and")));
  }
  return best;
}

/// The fitted pixels are those that the fit's values bear on.
Misfit misfit_of_start(const FitProblem& problem, const Fit& fit) {
  const auto scenes = [&](std::optional<int> view) {
    return std::pair{changed_scene(problem, {}, view), changed_scene(problem, with_values({}, fit, view), view)};
  };
  return measure_misfit(scenes, problem.targets, problem.rendering);
}

/// Takes a fit back, and widens its uncertainties to reach what it had found.
void keep_start(const FitProblem& problem, Fit& fit) {
  fit.misfit = misfit_of_start(problem, fit);
  fit.scene = changed_scene(problem, {});
  for (FittedValue& value : fit.values) {
    if (value.start.parameter) value.uncertainty += glm::abs(numbers_of(value.value) - numbers_of(value.start.value));
    value.value = value.start.value;
  }
  for (auto& [index, material] : fit.materials)
    material.notes.emplace_back("all its values stay, since none that were found fit the whole image better");
}

Fit fit_plain_values(const FitProblem& problem, const Selection& chosen, SolverOptions options) {
  options.holds_doubtful = std::ranges::all_of(chosen, is_coefficient);
  Fit fit =
      options.holds_doubtful ? fit_each_material(problem, chosen, options) : fit_keeping_hues(problem, chosen, options);
  const Changes changes = with_values({}, fit);
  fit.scene = changed_scene(problem, changes);
  fit.rmse_before = misfit_of_start(problem, {}).rmse;
  if (fit.misfit.rmse > fit.rmse_before) keep_start(problem, fit);
  for (const SceneValue& value : problem.values) {
    if (value.owner != Owner::material || value.key != "mirror" || changes.contains(value.path)) continue;
    const Color& mirror = fit.scene.materials[value.index].mirror;
    if (mirror == numbers_of(value.value) || !fit.materials.contains(value.index)) continue;
    fit.values.push_back({value, json_of(mirror)});
    fit.materials[value.index].notes.emplace_back("its mirror follows its specular, as in any MTL file");
  }
  fit.changes = as_written(problem, with_values({}, fit));
  return fit;
}

/// sRGB is no plain gamma, so a scene that has it keeps it unless one fits clearly better.
Fit fit_without_maps(const FitProblem& problem, Selection chosen, const SolverOptions& options) {
  Fit fit = fit_plain_values(problem, chosen, options);
  const auto is_gamma = [](const ChosenValue& one) { return one.value.path == "image.encoding"; };
  if (!problem.start.image.encoding.is_srgb || std::erase_if(chosen, is_gamma) == 0) return fit;
  Fit in_srgb = fit_plain_values(problem, chosen, options);
  in_srgb.notes.emplace_back("image.encoding stays srgb, since no plain gamma fits better");
  return fit.misfit.rmse < 0.98 * in_srgb.misfit.rmse ? fit : in_srgb;
}

}  // namespace

Scene fitted_scene(const FitProblem& problem, const Fit& fit, const FitTarget& target) {
  return as_seen_in(
      with_diffuse_maps(changed_scene(problem, with_values({}, fit, target.view), target.view), fit.diffuse_maps),
      target);
}

Fit fit_values(const FitProblem& problem, const Selection& chosen, const SolverOptions& options) {
  Selection maps;
  Selection others;
  for (const ChosenValue& one : chosen) (is_map(one) ? maps : others).push_back(one);
  if (maps.empty()) return fit_without_maps(problem, others, options);

  // The texels and the other values take turns.
  FitProblem mapped = problem;
  Fit fit;
  std::map<std::size_t, double> seen;
  for (int turn = 0; turn < (others.empty() ? 1 : 4); ++turn) {
    if (turn > 0) fit = fit_without_maps(mapped, others, options);
    for (const std::size_t material : materials_among(maps)) {
      const auto scene_of = [&](const FitTarget& target) { return fitted_scene(mapped, fit, target); };
      const FittedMap found = fit_diffuse_map(material, scene_of, problem.targets, problem.rendering, options.progress);
      mapped.diffuse_maps[material] = found.map;
      seen[material] = found.seen_share;
    }
  }
  fit.diffuse_maps = mapped.diffuse_maps;
  fit.scene = changed_scene(mapped, with_values({}, fit));
  fit.rmse_before = misfit_of_start(problem, {}).rmse;
  fit.misfit = misfit_of_materials(mapped, fit, materials_among(chosen));
  for (const auto& [material, share] : seen) {
    fit.materials[material].pixels = fit.misfit.fitted_pixels;
    fit.materials[material].notes.push_back(
        share == 0
            ? "no picture shows its diffuse_map, which stays"
            : fmt::format(
                  "the pictures show {:.0f}% of the texels of its diffuse_map, and their neighbours fill the others",
                  100 * share));
  }
  return fit;
}

}  // namespace lambent
