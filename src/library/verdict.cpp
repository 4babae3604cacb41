#include "library/verdict.h"

#include <fmt/core.h>

#include "compare/flip.h"
#include "io/writing.h"

namespace lambent {
namespace {

std::string error_text(double error) { return fmt::format("{:.4g} ({:.3g} of 255)", error, 255 * error); }

std::string tolerance_text(const Criteria& criteria) {
  if (criteria.relative_tolerance == 0) return error_text(criteria.tolerance);
  return fmt::format("{:.4g} and {:.3g}% of the value", criteria.tolerance, 100 * criteria.relative_tolerance);
}

std::string pixels_text(std::size_t count) { return fmt::format("{} pixel{}", count, count == 1 ? "" : "s"); }

std::vector<std::string> excuses(const Comparison& comparison, const Criteria& criteria) {
  std::vector<std::string> texts;
  if (const std::size_t count = comparison.excused_by_shift.size(); count > 0)
    texts.push_back(fmt::format("{}, where the reference takes that value within a shift of {:.4g} pixels",
                                pixels_text(count), criteria.shift));
  if (const std::size_t count = comparison.excused_by_shadow_slack.size(); count > 0)
    texts.push_back(
        fmt::format("{} within {:.4g} pixels of a shadow's edge", pixels_text(count), criteria.shadow_slack));
  return texts;
}

Json zones_json(const ZoneCounts& counts) {
  Json json;
  for (std::size_t i = 0; i < counts.size(); ++i) json[std::string{zone_words.at(i)}] = counts.at(i);
  return json;
}

Json comparison_json(const Pairing& pictures, const Comparison& comparison, const Criteria& criteria, double flip) {
  const Region over = region_over(comparison, pictures.test.width);
  return {
      {"match", comparison.match},
      {"max_error", comparison.max_error},
      {"rmse", comparison.rmse},
      {"psnr", comparison.psnr},
      {"flip_mean", flip},
      {"pixels_over", all_over(comparison).size()},
      {"pixels_wrong", comparison.over.size()},
      {"pixels_excused",
       {{"shift", comparison.excused_by_shift.size()}, {"shadow_slack", comparison.excused_by_shadow_slack.size()}}},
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
      {"notes", pictures.notes}};
}

ReportTable comparison_table(const Pairing& pictures, const Comparison& comparison, const Criteria& criteria,
                             double flip) {
  ReportTable table{
      "Difference",
      {{"measure", "value"},
       {"pixels over", fmt::format("{} of {}; {} of them among the {} on edges", all_over(comparison).size(),
                                   comparison.pixels, comparison.over_on_edges, comparison.edge_pixels)},
       {"tolerance", tolerance_text(criteria)},
       {"max error",
        fmt::format("{} at ({}, {})", error_text(comparison.max_error), comparison.worst.x, comparison.worst.y)},
       {"RMSE", error_text(comparison.rmse)},
       {"bias", error_text(comparison.bias)},
       {"PSNR", fmt::format("{:.2f} dB", comparison.psnr)},
       {"mean FLIP", fmt::format("{:.4f}", flip)}}};
  for (const std::string& excuse : excuses(comparison, criteria)) table.rows.push_back({"excused", excuse});
  if (!comparison.nans.empty()) {
    const Pixel first = pixel_number(pictures.test.width, comparison.nans[0]);
    table.rows.push_back(
        {"NaN", fmt::format("{}, the first at ({}, {})", pixels_text(comparison.nans.size()), first.x, first.y)});
  }
  if (const Region over = region_over(comparison, pictures.test.width); !comparison.over.empty()) {
    const Pixel last = over.corner + over.size - 1;
    const Pixel worst =
        pixel_number(pictures.test.width,
                     std::ranges::max(comparison.over, {}, [&](std::size_t i) { return comparison.errors[i]; }));
    table.rows.push_back({"wrong", fmt::format("{} from ({}, {}) to ({}, {}), the worst at ({}, {})",
                                               pixels_text(comparison.over.size()), over.corner.x, over.corner.y,
                                               last.x, last.y, worst.x, worst.y)});
  }
  for (const std::string& note : pictures.notes) table.rows.push_back({"note", note});
  return table;
}

}  // namespace

PixelMask load_mask(const std::optional<ImageInput>& mask, const Image& masked, Guard& guard) {
  return mask ? mask_of(*load_image(*mask, guard), masked) : PixelMask{};
}

Criteria criteria_for(const MatchOptions& options, const Image& image, Guard& guard, const Monitor& monitor) {
  Criteria criteria{options.tolerance.value_or(one_level), options.max_pixels, load_mask(options.mask, image, guard)};
  criteria.shift = options.shift.value_or(options.max_pixels ? 0 : default_shift);
  criteria.shadow_slack = options.shadow_slack.value_or(0);
  if (criteria.tolerance >= 1 && image.format.type != ChannelType::float32) {
    monitor.warn({.message = "--tolerance is on a scale of 0 to 1, so this one lets any image pass",
                  .fix = fmt::format("for {0} levels write {0}/255", criteria.tolerance)});
  }
  return criteria;
}

std::optional<Destination> plan_report(const std::optional<std::string>& report, Guard& guard) {
  if (!report) return std::nullopt;
  if (extension_of(*report) != ".json" && extension_of(*report) != ".html") {
    throw InputError{fmt::format("cannot tell a report's form from the name {}", *report), "end it in .json or .html"};
  }
  return guard.given(*report, "--report");
}

std::vector<std::string> conditions_of(const MatchOptions& options, const SceneOptions& scene) {
  std::vector<std::string> conditions;
  const auto add = [&](std::string_view flag, const auto& value) {
    if (value) conditions.push_back(fmt::format("{} {}", flag, *value));
  };
  if (options.mask) conditions.push_back("mask: " + name_of(*options.mask));
  add("--max-pixels", options.max_pixels);
  add("--samples", scene.samples);
  add("--frame", scene.frame);
  add("--time", scene.time);
  for (const Override& set : scene.sets) conditions.push_back("--set " + set.assignment);
  return conditions;
}

void add_comparison(const Pairing& pictures, const Comparison& comparison, const Criteria& criteria, Verdict& verdict) {
  const double flip = mean_flip(pictures.reference, pictures.test, criteria.mask);
  verdict.json.update(comparison_json(pictures, comparison, criteria, flip));
  verdict.report.tables.push_back(comparison_table(pictures, comparison, criteria, flip));
  for (const std::string& excuse : excuses(comparison, criteria))
    verdict.report.conditions.push_back("excused: " + excuse);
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

void write_report(const std::optional<Destination>& file, const Verdict& verdict, const Pairing& pictures,
                  const Comparison& comparison, const StoredImages& stored) {
  if (!file) return;
  write_file(*file, extension_of(file->path()) == ".html" ? report_page(verdict.report, pictures, comparison, stored)
                                                          : to_text(verdict.json));
}

}  // namespace lambent
