#include <fmt/format.h>

#include "core/text.h"
#include "fit/fit.h"

namespace lambent {
namespace {

bool places_light(const SceneValue& value) {
  return value.owner == Owner::light && (value.key == "position" || value.parameter->kind == ParameterKind::direction);
}

bool was_free(const Fit& fit, const std::string& path) {
  return std::ranges::count(fit.values, path, [](const FittedValue& one) { return one.start.path; }) > 0;
}

/// Paths to free together.
using Suspect = std::vector<std::string>;

/// What is not free yet and may be to blame, the likeliest first.
std::vector<Suspect> list_suspects(const FitProblem& problem, const Fit& fitted) {
  constexpr std::size_t most_of_a_kind = 4;
  std::vector<Suspect> suspects;
  const auto add = [&](const auto& is_suspect, const auto& path_of) {
    const std::size_t before = suspects.size();
    for (const SceneValue& value : problem.values) {
      if (suspects.size() == before + most_of_a_kind || !is_suspect(value) || was_free(fitted, value.path)) continue;
      const Suspect suspect{path_of(value)};
      if (std::ranges::count(suspects, suspect) == 0 && !is_of_default_material(value.path))
        suspects.push_back(suspect);
    }
  };
  const auto own_path = std::mem_fn(&SceneValue::path);
  const auto owner_path = [](const SceneValue& value) { return value.path.substr(0, value.path.rfind('.')); };
  const auto with_key = [](Owner owner, std::string_view key) {
    return [=](const SceneValue& value) { return value.owner == owner && value.key == key; };
  };
  add(places_light, own_path);
  const auto moves_camera = [&](const SceneValue& value) {
    return value.owner == Owner::camera && !problem.targets[0].camera && value.key != "near" && value.key != "far" &&
           (value.is_written || value.key == "azimuth" || value.key.starts_with("fov"));
  };
  add(moves_camera, [](const SceneValue&) { return "camera"; });
  Suspect all_placements;
  for (const Suspect& suspect : suspects) all_placements.push_back(suspect[0]);
  if (all_placements.size() > 1) suspects.push_back(all_placements);
  add(
      [&](const SceneValue& value) {
        return with_key(Owner::material, "specular_model")(value) && fitted.materials.contains(value.index);
      },
      own_path);
  add(with_key(Owner::material, "diffuse"), owner_path);
  add(with_key(Owner::material, "specular"), owner_path);
  add(with_key(Owner::light, "color"), own_path);
  add(with_key(Owner::scene, "ambient"), [](const SceneValue&) { return "scene.ambient"; });
  add(with_key(Owner::scene, "background"), own_path);
  add(with_key(Owner::scene, "encoding"), own_path);
  add([](const SceneValue& value) { return value.owner == Owner::transform; },
      [](const SceneValue& value) { return value.path.substr(0, value.path.rfind(".transform.")) + ".transform"; });
  return suspects;
}

double degrees_between(const Vec3& a, const Vec3& b) {
  return glm::degrees(std::acos(std::clamp(glm::dot(unit_or_zero(a), unit_or_zero(b)), -1.0, 1.0)));
}

/// The point that the camera looks at, or else the middle of the objects.
Vec3 focus_of(const Scene& scene) {
  if (const auto* camera = std::get_if<LookAtCamera>(&scene.camera)) return camera->look_at;
  Bounds bounds;
  for (const Object& object : scene.objects) extend(bounds, loose_bounds(object));
  return center(bounds);
}

/// By how many degrees the trial has turned the camera or the light that has `value`; 0 for anything else.
double degrees_turned(const SceneValue& value, const Scene& before, const Scene& after) {
  const Vec3 focus = focus_of(before);
  if (value.owner == Owner::camera) {
    const Mat4 from = camera_to_world(before.camera);
    const Mat4 to = camera_to_world(after.camera);
    return std::max(degrees_between(from[2], to[2]), degrees_between(from[0], to[0]));
  }
  if (!places_light(value)) return 0;
  const Light from = in_world(before.lights[value.index], before.camera);
  const Light to = in_world(after.lights[value.index], after.camera);
  if (value.key == "position") return degrees_between(from.position - focus, to.position - focus);
  return std::max(degrees_between(from.direction, to.direction), degrees_between(from.up, to.up));
}

/// By how many of its uncertainties a trial has changed a value.
double sureness_of_change(const FittedValue& value) {
  if (!value.start.parameter) return value.value == value.start.value ? 0 : infinity;
  return max_component(glm::abs(numbers_of(value.value) - numbers_of(value.start.value)) / (value.uncertainty + 1e-9));
}

/// Tells of the value at or below `path` that the trial has changed most surely. Empty if it has changed none clearly.
std::string describe_change(const Fit& fitted, const Fit& trial, const std::string& path) {
  const auto sureness = [&](const FittedValue& value) {
    const bool is_below = (value.start.path + '.').starts_with(path + '.') || path == "scene." + value.start.path;
    // A look_at also moves along the view, to keep its distance.
    if (value.start.key == "look_at" && degrees_turned(value.start, fitted.scene, trial.scene) < 0.05) return 0.0;
    return is_below && !was_free(fitted, value.start.path) ? sureness_of_change(value) : 0;
  };
  const FittedValue changed = std::ranges::max(trial.values, {}, sureness);
  if (sureness(changed) < 3) return {};
  const double degrees = degrees_turned(changed.start, fitted.scene, trial.scene);
  if (degrees < 0.5) {
    return fmt::format("{} seems to be {}, not {}", changed.start.path, value_text(changed.value),
                       value_text(changed.start.value));
  }
  const std::string& label = changed.start.label;
  const std::string light = parse_number<int>(label) ? "light " + label : fmt::format("the {} light", label);
  return fmt::format("{} seems to be {} off", changed.start.owner == Owner::camera ? "the camera" : light,
                     counted(static_cast<std::size_t>(std::lround(degrees)), "degree"));
}

/// Its finding lacks the opening words. It suggests those of the suspect's paths that the trial has changed.
FitVerdict verdict_of_trial(const Fit& fitted, const Fit& trial, const Suspect& suspect) {
  std::vector<std::string> changes;
  Suspect changed;
  for (const std::string& path : suspect) {
    const std::string change = describe_change(fitted, trial, path);
    if (change.empty()) continue;
    changes.push_back(change);
    changed.push_back(path);
  }
  return {fmt::format("{}{}", fmt::join(changes, ", and "), reproduces(trial.misfit) ? "" : ", though that is not all"),
          changed};
}

/// An error with structure pulls the values in a way that no statistic can tell, so the factor is a rule of thumb.
/// Where a trial fits better, the truth may also be where that has it.
void widen_uncertainties(Fit& fit, const Fit& trial) {
  constexpr double factor = 3;
  for (FittedValue& value : fit.values) {
    value.uncertainty *= factor;
    const auto other = std::ranges::find_if(trial.values, [&](const FittedValue& one) {
      return one.start.path == value.start.path && one.view == value.view;
    });
    if (other == trial.values.end() || value.uncertainty == Vec3{0}) continue;
    const Vec3 distance = glm::abs(numbers_of(other->value) - numbers_of(value.value));
    value.uncertainty = glm::max(value.uncertainty, 1.25 * distance + other->uncertainty);
  }
  for (auto& [index, material] : fit.materials) {
    // A note's reason, after its colon, takes the scene to be right.
    for (std::string& note : material.notes) note = note.substr(0, note.find(": "));
  }
}

/// Returns the trial that helps most, if any does, and leaves what it has found in the fit's verdict.
std::optional<Fit> try_suspects(const FitProblem& problem, const Selection& chosen, const Progress& progress,
                                Fit& fit) {
  constexpr std::size_t most_views = 4;
  FitProblem smaller = problem;
  smaller.targets.resize(std::min(problem.targets.size(), most_views));
  for (std::size_t i = 0; i < smaller.targets.size(); ++i)
    smaller.targets[i] = problem.targets[i * problem.targets.size() / smaller.targets.size()];
  smaller.diffuse_maps = fit.diffuse_maps;
  Selection numbers = chosen;
  std::erase_if(numbers, [&](const ChosenValue& one) {
    return is_map(one) || (one.view && std::ranges::count(smaller.targets, one.view, &FitTarget::view) == 0);
  });
  const std::vector<Suspect> suspects = chosen.empty() ? std::vector<Suspect>{} : list_suspects(problem, fit);
  std::optional<Fit> best;
  fit.verdict = {"freeing more values does not mend it; a light or an object may be missing"};
  for (std::size_t i = 0; i < suspects.size() && !(best && reproduces(best->misfit)); ++i) {
    const auto report = [&](double share) {
      progress((1 + (static_cast<double>(i) + share) / static_cast<double>(suspects.size())) / 2);
    };
    Fit trial;
    try {
      Selection more = numbers;
      for (const std::string& path : suspects[i]) select_path(problem.root, problem.values, path, more);
      trial = fit_values(smaller, more, {.most_renders = 300, .most_pixels = 20'000, .progress = report});
    } catch (const InputError&) {
      continue;  // too many values
    }
    const bool helps = trial.misfit.structure < (best ? best->misfit.structure / 1.5 : fit.misfit.structure / 3);
    if (!helps && !reproduces(trial.misfit)) continue;
    const FitVerdict named = verdict_of_trial(fit, trial, suspects[i]);
    if (named.suggested.empty()) continue;
    fit.verdict = named;
    best = std::move(trial);
  }
  return best;
}

/// What the verdict holds for: the free materials, if all else was held.
std::string subject_of(const FitProblem& problem, const Selection& chosen) {
  const std::vector<std::size_t> materials = materials_among(chosen);
  const auto is_of_material = [](const ChosenValue& one) { return one.value.owner == Owner::material; };
  if (chosen.empty() || !std::ranges::all_of(chosen, is_of_material) ||
      materials.size() == problem.start.materials.size())
    return "the scene";
  const Strings labels = list_of(materials, [&](std::size_t i) { return label_of(problem.start.materials[i]); });
  return "the part with " +
         (labels.size() == 1 ? "the material " + labels[0] : counted(labels.size(), "free material"));
}

}  // namespace

std::string sentence_of(const FitVerdict& verdict) {
  if (verdict.suggested.empty()) return verdict.finding;
  return fmt::format("{}; add --free {}", verdict.finding, fmt::join(verdict.suggested, ","));
}

void judge_fit(const FitProblem& problem, const Selection& chosen, const Progress& progress, Fit& fit) {
  const std::string targets = problem.targets.size() > 1 ? "the targets" : "the target";
  const std::string subject = subject_of(problem, chosen);
  fit.verdict = {subject + " reproduces " + targets, {}, Quality::exact};
  if (reproduces(fit.misfit)) return;

  const std::optional<Fit> best = try_suspects(problem, chosen, progress, fit);
  const Likeness likeness = measure_likeness(problem, fit);
  // Made-up and real photographs that fit had up to 0.13 and 0.28, and those with a wrong scene from 0.29 or 0.42.
  const bool is_alike = likeness.unmatched_edges <= 0.2 && likeness.error_share <= 0.32;
  const bool is_mended = best && reproduces(best->misfit) && best->misfit.fitted_rmse < 0.8 * fit.misfit.fitted_rmse;
  if (is_alike && !is_mended) {
    fit.verdict.quality = Quality::approximate;
    fit.verdict.finding = fmt::format("{} approximates {}: {}", subject, targets,
                                      best ? fit.verdict.finding : "what is left is what its equation cannot draw");
  } else if (chosen.empty()) {
    fit.verdict = {"these materials cannot come close to " + targets};
  } else {
    fit.verdict.finding = fmt::format("the scene does not reproduce {}: {}", targets, fit.verdict.finding);
  }
  widen_uncertainties(fit, best.value_or(Fit{}));
}

}  // namespace lambent
