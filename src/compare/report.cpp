#include "compare/report.h"

#include <fmt/core.h>

#include "core/text.h"

namespace lambent {
namespace {

/// Floats have no levels.
std::string error_text(double error, bool is_float) {
  return fmt::format("{:.4g}{}", error, is_float ? "" : fmt::format(" ({:.3g} of 255)", 255 * error));
}

std::string tolerance_text(const Criteria& criteria, bool is_float) {
  if (criteria.relative_tolerance == 0) return error_text(criteria.tolerance, is_float);
  const std::string share = fmt::format("{:.3g}% of the value", 100 * criteria.relative_tolerance);
  return criteria.tolerance == 0 ? share : fmt::format("{:.4g} and {}", criteria.tolerance, share);
}

/// Each allowance that the verdict used, besides the tolerance.
std::vector<std::string> allowances(const Comparison& comparison, const Criteria& criteria) {
  std::vector<std::string> texts;
  const auto allow = [&](std::size_t count, const std::string& reason) {
    if (count > 0) texts.push_back(counted(count, "pixel") + reason);
  };
  allow(comparison.errors.size() - comparison.pixels, " outside the mask");
  allow(comparison.excused_by_rounding.size(),
        fmt::format(" within the rounding of {}floats", criteria.rounding >= half_rounding ? "half " : ""));
  allow(comparison.excused_by_shift.size(),
        fmt::format(", where the reference takes that value within a shift of {:.4g} pixels", criteria.shift));
  allow(comparison.excused_by_mipmaps.size(), " within what right drivers make of textures");
  allow(comparison.excused_by_shadow_slack.size(),
        fmt::format(" within {:.4g} pixels of a shadow's edge", criteria.shadow_slack));
  const std::size_t left = comparison.match ? comparison.over.size() : 0;
  allow(left, criteria.max_pixels ? fmt::format(" under --max-pixels {}, with up to {} touching", *criteria.max_pixels,
                                                comparison.largest_blob)
                                  : fmt::format(" as strays: {} on edges and {} elsewhere", comparison.wrong_on_edges,
                                                left - comparison.wrong_on_edges));
  return texts;
}

Json zones_json(const ZoneCounts& counts) {
  Json json;
  for (std::size_t i = 0; i < counts.size(); ++i) json[std::string{zone_words.at(i)}] = counts.at(i);
  return json;
}

}  // namespace

void add_comparison(const Pairing& pictures, const Comparison& comparison, const Criteria& criteria, Verdict& verdict) {
  verdict.report.match = comparison.match;
  verdict.report.tolerance = criteria.tolerance;
  verdict.report.mask = criteria.mask;
  const double flip = mean_flip(pictures.reference, pictures.test, criteria.mask);
  const Region over = region_over(comparison, pictures.test.width);
  const std::vector<std::string> allowed = allowances(comparison, criteria);
  std::vector<std::string> notes = pictures.notes;
  if (criteria.max_pixels && comparison.over.size() > *criteria.max_pixels && comparison.only_strays)
    notes.push_back(fmt::format(
        "--max-pixels {} takes the place of the allowance for strays on edges and elsewhere, which these are within",
        *criteria.max_pixels));
  verdict.json.update(
      Json{{"match", comparison.match},
           {"max_error", comparison.max_error},
           {"rmse", comparison.rmse},
           {"psnr", comparison.psnr},
           {"flip_mean", flip},
           {"pixels_over", all_over(comparison).size()},
           {"pixels_wrong", comparison.over.size()},
           {"pixels_excused",
            {{"rounding", comparison.excused_by_rounding.size()},
             {"shift", comparison.excused_by_shift.size()},
             {"mipmaps", comparison.excused_by_mipmaps.size()},
             {"shadow_slack", comparison.excused_by_shadow_slack.size()}}},
           {"allowances", allowed},
           {"largest_blob", comparison.largest_blob},
           {"pixels_nan", comparison.nans.size()},
           {"pixels_over_on_edges", comparison.over_on_edges},
           {"pixels", comparison.pixels},
           {"edge_pixels", comparison.edge_pixels},
           {"bias", comparison.bias},
           {"tolerance", criteria.tolerance},
           {"relative_tolerance", criteria.relative_tolerance},
           {"shift", criteria.shift},
           {"shadow_slack", criteria.shadow_slack},
           {"width", pictures.test.width},
           {"height", pictures.test.height},
           {"worst_pixel", json_of(comparison.worst)},
           {"region", comparison.over.empty() ? Json{} : Json{over.corner.x, over.corner.y, over.size.x, over.size.y}},
           {"notes", notes}});

  const bool is_float = pictures.test.is_float;
  verdict.report.tolerance_text =
      is_float ? tolerance_text(criteria, true) : fmt::format("{:.4g} of 255", 255 * criteria.tolerance);
  ReportTable table{
      "Difference",
      {{"measure", "value"},
       {"pixels over", fmt::format("{} of {}; {} of them among the {} on edges", all_over(comparison).size(),
                                   comparison.pixels, comparison.over_on_edges, comparison.edge_pixels)},
       {"tolerance", tolerance_text(criteria, is_float)},
       {"max error", fmt::format("{} at ({}, {})", error_text(comparison.max_error, is_float), comparison.worst.x,
                                 comparison.worst.y)},
       {"RMSE", error_text(comparison.rmse, is_float)},
       {"bias", error_text(comparison.bias, is_float)}}};
  if (!is_float || !is_grey(pictures.reference)) {  // these mean nothing for depths
    table.rows.push_back({"PSNR", fmt::format("{:.2f} dB", comparison.psnr)});
    table.rows.push_back({"mean FLIP", fmt::format("{:.4f}", flip)});
  }
  for (const std::string& allowance : allowed) {
    table.rows.push_back({"allowed", allowance});
    verdict.report.conditions.push_back("allowed: " + allowance);
  }
  if (!comparison.nans.empty()) {
    const Pixel first = pixel_number(pictures.test.width, comparison.nans[0]);
    table.rows.push_back(
        {"NaN", fmt::format("{}, the first at ({}, {})", counted(comparison.nans.size(), "pixel"), first.x, first.y)});
  }
  if (!comparison.over.empty()) {
    const Pixel last = over.corner + over.size - 1;
    const Pixel worst =
        pixel_number(pictures.test.width,
                     std::ranges::max(comparison.over, {}, [&](std::size_t i) { return comparison.errors[i]; }));
    table.rows.push_back({"wrong", fmt::format("{} from ({}, {}) to ({}, {}), the worst at ({}, {}); up to {} touching",
                                               counted(comparison.over.size(), "pixel"), over.corner.x, over.corner.y,
                                               last.x, last.y, worst.x, worst.y, comparison.largest_blob)});
  }
  for (const std::string& note : notes) table.rows.push_back({"note", note});
  verdict.report.tables.push_back(std::move(table));
}

void add_breakdown(const Breakdown& breakdown, Verdict& verdict) {
  verdict.json["zones"] = zones_json(breakdown.zones);
  verdict.json["objects"] = json_list(breakdown.objects, [](const ObjectDifference& object) {
    return Json{{"name", object.name},
                {"pixels_over", object.pixels_over},
                {"zones", zones_json(object.zones)},
                {"max_error", object.max_error}};
  });

  constexpr std::size_t most_objects = 20;
  if (breakdown.zones == ZoneCounts{}) return;
  ReportTable table{"Pixels over, by object", {{"object", "silhouette", "shadow edge", "interior", "background"}}};
  const auto add_row = [&](std::string name, const ZoneCounts& counts) {
    table.rows.push_back({std::move(name)});
    for (const std::size_t count : counts) table.rows.back().push_back(std::to_string(count));
  };
  add_row("(all)", breakdown.zones);
  for (const ObjectDifference& object :
       std::span{breakdown.objects}.first(std::min(breakdown.objects.size(), most_objects))) {
    add_row(object.name, object.zones);
  }
  if (breakdown.objects.size() > most_objects)
    table.rows.push_back({fmt::format("({} more)", breakdown.objects.size() - most_objects)});
  verdict.report.tables.push_back(std::move(table));
}

}  // namespace lambent
