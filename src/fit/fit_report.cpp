#include <fmt/core.h>

#include "compare/metrics.h"
#include "core/text.h"
#include "fit/fit.h"
#include "io/bytes.h"
#include "io/image/image_file.h"

namespace lambent {
namespace {

Json uncertainty_json(const FittedValue& value) { return json_of(value.uncertainty, value.start.parameter->kind); }

Json fitted_material_json(const Fit& fit, std::size_t index) {
  Material material = fit.scene.materials[index];
  Json json{{"name", label_of(material)}, {"path", material.path}, {"pixels", fit.materials.at(index).pixels}};
  for (const Key& row : parameters_of(material)) {
    if (row.stale == Stale::shading) json[std::string{row.name}] = json_of(row);
  }
  if (material.specular_model) json["specular_model"] = word_for(*material.specular_model);
  Json uncertainty = Json::object();
  Json undetermined = Json::array();
  for (const FittedValue& value : fit.values) {
    const SceneValue& start = value.start;
    if (start.owner != Owner::material || start.index != index || !json.contains(start.key)) continue;
    if (value.uncertainty != Vec3{0}) uncertainty[start.key] = uncertainty_json(value);
    if (max_component(value.uncertainty) == infinity) undetermined.push_back(start.key);
  }
  json.update({{"uncertainty", uncertainty}, {"undetermined", undetermined}, {"notes", fit.materials.at(index).notes}});
  return json;
}

std::vector<std::string> all_fit_notes(const Fit& fit) {
  std::vector<std::string> notes = fit.notes;
  for (const auto& [index, material] : fit.materials) {
    for (const std::string& note : material.notes) notes.push_back(label_of(fit.scene.materials[index]) + ": " + note);
  }
  return notes;
}

/// A number that has been through single precision, as those of a glTF file have, is shown as it was meant.
std::string shown_value(Json value) {
  for (Json& number : value) {
    if (number.is_number_float()) number = to_digits(number.get<double>(), 7) + 0.0;
  }
  return value_text(value);
}

std::vector<std::vector<std::string>> fitted_rows(const Fit& fit) {
  std::vector<std::vector<std::string>> rows{{"", "fitted", "within", "was"}};
  for (const FittedValue& value : fit.values) {
    const double off = max_component(value.uncertainty);
    const std::string within = off < infinity ? fmt::format("{:.2g}", off) : "cannot tell";
    std::string name = is_of_default_material(value.start.path) ? value.start.key : printable(value.start.path);
    if (value.view) name += fmt::format(" in view {}", *value.view);
    const bool was_srgb = value.start.key == "encoding" && !value.start.label.empty();
    rows.push_back({name, shown_value(value.value), off > 0 ? within : "",
                    was_srgb ? value.start.label : shown_value(value.start.value)});
  }
  return rows;
}

std::vector<std::string> error_lines(const Fit& fit) {
  return {fmt::format("RMSE of the whole image: {:.3g} levels of 255 before, {:.3g} after", 255 * fit.rmse_before,
                      255 * fit.misfit.rmse),
          fmt::format("RMSE of the {}: {:.3g} levels", counted(fit.misfit.fitted_pixels, "fitted pixel"),
                      255 * fit.misfit.fitted_rmse)};
}

/// A PNG for a page. Floats are shown as sRGB.
std::string picture_address(const ComparedImage& picture) {
  const Image image = painted_image(picture.width, picture.height, {}, [&](const Pixel& pixel) {
    Vec4 value = glm::clamp(Vec4{picture.pixels[pixel_index(picture.width, pixel)]}, 0.0, 1.0);
    for (int c = 0; c < 3 && picture.is_float; ++c) value[c] = encode(value[c], Encoding::srgb);
    return value;
  });
  return "data:image/png;base64," + to_base64(encode_image(image, {}, Encoding::srgb));
}

Json view_pictures(const FitProblem& problem, const Fit& fit, const FitTarget& target) {
  const auto paired = [&](const Fit& values) {
    const Scene seen = fitted_scene(problem, values, target);
    const bool has_alpha = seen.image.transparent && target.image->format.alpha != Alpha::none;
    const PixelFormat format{target.image->format.type, has_alpha ? Alpha::straight : Alpha::none};
    const Stage stage = build_stage(seen, problem.rendering.bvhs, problem.rendering.stop);
    return pair_up(render(stage, {format}).image, *target.image);
  };
  const Pairing result = paired(fit);
  const Image left = heat_map(result.reference, compare(result.reference, result.test, {.mask = target.mask}));
  return {{"Target", picture_address(result.test)},
          {"Start", picture_address(paired({}).reference)},
          {"Result", picture_address(result.reference)},
          {"What is left", picture_address(as_compared(left, false))}};
}

}  // namespace

Json fit_json(const Fit& fit, std::size_t view_count) {
  const Json blank{{"values", Json::object()}, {"uncertainty", Json::object()}};
  Json shared = blank;
  std::vector views(view_count, blank);
  for (const FittedValue& value : fit.values) {
    if (!value.view && !fit.changes.contains(value.start.path)) continue;
    Json& own = value.view ? views.at(static_cast<std::size_t>(*value.view)) : shared;
    own["values"][value.start.path] = value.value;
    if (value.uncertainty != Vec3{0}) own["uncertainty"][value.start.path] = uncertainty_json(value);
  }
  shared["values"].update(Json(fit.changes));
  return {
      {"quality", quality_words.at(static_cast<std::size_t>(fit.verdict.quality))},
      {"reproduces", reproduces(fit.misfit)},
      {"verdict", sentence_of(fit.verdict)},
      {"finding", fit.verdict.finding},
      {"suggested_free", fit.verdict.suggested},
      {"values", shared["values"]},
      {"uncertainty", shared["uncertainty"]},
      {"views", views},
      {"notes", all_fit_notes(fit)},
      {"rmse_before", fit.rmse_before},
      {"rmse_after", fit.misfit.rmse},
      {"rmse_fitted", fit.misfit.fitted_rmse},
      {"pixels", fit.misfit.fitted_pixels},
      {"materials", json_list(fit.materials, [&](const auto& one) { return fitted_material_json(fit, one.first); })}};
}

std::string fit_text(const Fit& fit) {
  std::string text = fit.values.empty() ? "" : table_text(fitted_rows(fit));
  for (const auto& [path, value] : fit.changes) {
    if (std::ranges::count(fit.values, path, [](const FittedValue& one) { return one.start.path; }) == 0)
      text += fmt::format("  so {} is {}\n", path, value_text(value));
  }
  for (const std::string& note : all_fit_notes(fit)) text += fmt::format("  note: {}\n", printable(note));
  for (const std::string& line : error_lines(fit)) text += line + '\n';
  // A poor fit's verdict is a warning.
  return fmt::format("{}the fit is {}{}\n", text, quality_words.at(static_cast<std::size_t>(fit.verdict.quality)),
                     fit.verdict.quality == Quality::approximate ? "; " + sentence_of(fit.verdict) : "");
}

std::string fit_page(const FitProblem& problem, const Fit& fit, const std::string& title) {
  constexpr std::size_t most_views = 8;
  std::vector<std::string> lines = error_lines(fit);
  std::ranges::copy(all_fit_notes(fit), std::back_inserter(lines));
  if (problem.targets.size() > most_views)
    lines.push_back(fmt::format("The first {} of {} views are shown.", most_views, problem.targets.size()));
  const Json views = json_list(std::span{problem.targets}.first(std::min(problem.targets.size(), most_views)),
                               [&](const FitTarget& target) { return view_pictures(problem, fit, target); });
  return fill_page(
#include "fit.html.inc"
      , to_text({{"quality", quality_words.at(static_cast<std::size_t>(fit.verdict.quality))},
                 {"title", title},
                 {"verdict", sentence_of(fit.verdict)},
                 {"rows", fitted_rows(fit)},
                 {"lines", lines},
                 {"views", views}}));
}

}  // namespace lambent
