#include "library/verdict.h"

#include <fmt/core.h>

#include "compare/flip.h"
#include "io/image/image_file.h"
#include "io/writing.h"

namespace lambent {
namespace {

std::string error_text(double error) { return fmt::format("{:.4g} ({:.3g} of 255)", error, 255 * error); }

std::string tolerance_text(const Criteria& criteria) {
  if (criteria.relative_tolerance == 0) return error_text(criteria.tolerance);
  return fmt::format("{:.4g} and {:.3g}% of the value", criteria.tolerance, 100 * criteria.relative_tolerance);
}

std::string pixels_text(std::size_t count) { return fmt::format("{} pixel{}", count, count == 1 ? "" : "s"); }

/// Each allowance that the verdict used, besides the tolerance.
std::vector<std::string> allowances(const Comparison& comparison, const Criteria& criteria) {
  std::vector<std::string> texts;
  if (const std::size_t count = comparison.errors.size() - comparison.pixels; count > 0)
    texts.push_back(pixels_text(count) + " outside the mask");
  if (const std::size_t count = comparison.excused_by_rounding.size(); count > 0)
    texts.push_back(fmt::format("{} within the rounding of {}floats", pixels_text(count),
                                criteria.rounding >= half_rounding ? "half " : ""));
  if (const std::size_t count = comparison.excused_by_shift.size(); count > 0)
    texts.push_back(fmt::format("{}, where the reference takes that value within a shift of {:.4g} pixels",
                                pixels_text(count), criteria.shift));
  if (const std::size_t count = comparison.excused_by_shadow_slack.size(); count > 0)
    texts.push_back(
        fmt::format("{} within {:.4g} pixels of a shadow's edge", pixels_text(count), criteria.shadow_slack));
  if (const std::size_t count = comparison.over.size(); count > 0 && comparison.match) {
    texts.push_back(criteria.max_pixels ? fmt::format("{} under --max-pixels {}, with up to {} touching",
                                                      pixels_text(count), *criteria.max_pixels, comparison.largest_blob)
                                        : fmt::format("{} as strays: {} on edges and {} elsewhere", pixels_text(count),
                                                      comparison.wrong_on_edges, count - comparison.wrong_on_edges));
  }
  return texts;
}

/// What had to be assumed, and where an option has made the verdict stricter than it looks.
std::vector<std::string> notes_of(const Pairing& pictures, const Comparison& comparison, const Criteria& criteria) {
  std::vector<std::string> notes = pictures.notes;
  if (criteria.max_pixels && comparison.over.size() > *criteria.max_pixels && comparison.only_strays)
    notes.push_back(fmt::format(
        "--max-pixels {} takes the place of the allowance for strays on edges and elsewhere, which these are within",
        *criteria.max_pixels));
  return notes;
}

Json zones_json(const ZoneCounts& counts) {
  Json json;
  for (std::size_t i = 0; i < counts.size(); ++i) json[std::string{zone_words.at(i)}] = counts.at(i);
  return json;
}

Json comparison_json(const Pairing& pictures, const Comparison& comparison, const Criteria& criteria, double flip) {
  const Region over = region_over(comparison, pictures.test.width);
  return {{"match", comparison.match},
          {"max_error", comparison.max_error},
          {"rmse", comparison.rmse},
          {"psnr", comparison.psnr},
          {"flip_mean", flip},
          {"pixels_over", all_over(comparison).size()},
          {"pixels_wrong", comparison.over.size()},
          {"pixels_excused",
           {{"rounding", comparison.excused_by_rounding.size()},
            {"shift", comparison.excused_by_shift.size()},
            {"shadow_slack", comparison.excused_by_shadow_slack.size()}}},
          {"allowances", allowances(comparison, criteria)},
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
          {"notes", notes_of(pictures, comparison, criteria)}};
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
  for (const std::string& allowance : allowances(comparison, criteria)) table.rows.push_back({"allowed", allowance});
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
    table.rows.push_back({"wrong", fmt::format("{} from ({}, {}) to ({}, {}), the worst at ({}, {}); up to {} touching",
                                               pixels_text(comparison.over.size()), over.corner.x, over.corner.y,
                                               last.x, last.y, worst.x, worst.y, comparison.largest_blob)});
  }
  for (const std::string& note : notes_of(pictures, comparison, criteria)) table.rows.push_back({"note", note});
  return table;
}

}  // namespace

PixelMask load_mask(const std::optional<ImageInput>& mask, const Image& masked, Guard& guard) {
  return mask ? mask_of(*load_image(*mask, guard), masked) : PixelMask{};
}

JudgedImage load_judged(const ImageInput& input, Guard& guard, std::string_view aov) {
  JudgedImage judged;
  if (const auto* file = std::get_if<Path>(&input)) {
    guard.protect(*file);
    auto [image, half] = read_any_image(*file, aov);
    judged = {std::make_shared<const Image>(std::move(image)), half ? half_rounding : 0};
  } else {
    judged.pixels = std::get<std::shared_ptr<const Image>>(input);
  }
  if (judged.pixels->format.type == ChannelType::float32) judged.rounding += float_rounding;
  return judged;
}

Criteria criteria_for(const MatchOptions& options, const JudgedImage& image, Guard& guard, double other_rounding) {
  return {.tolerance = options.tolerance.value_or(one_level),
          .max_pixels = options.max_pixels,
          .mask = load_mask(options.mask, *image.pixels, guard),
          .shift = options.shift.value_or(default_shift),
          .shadow_slack = options.shadow_slack.value_or(0),
          .rounding = options.tolerance == 0.0 ? 0 : image.rounding + other_rounding};
}

void check_tolerance(const MatchOptions& options, const Pairing& pictures) {
  const double tolerance = options.tolerance.value_or(0);
  if (tolerance < 1) return;
  std::size_t drawn = 0;
  std::size_t larger = 0;
  for (const Picture* picture : {&pictures.reference, &pictures.test}) {
    for (const Vec4f& pixel : picture->pixels) {
      const double size = max_component(glm::abs(Vec3{pixel}));
      drawn += size > 0 && std::isfinite(size) ? 1U : 0U;
      larger += is_over(size, tolerance) && std::isfinite(size) ? 1U : 0U;
    }
  }
  constexpr std::size_t drawn_for_each = 20;  // so that a highlight is not enough
  if (larger > drawn / drawn_for_each) return;
  throw InputError{fmt::format("a tolerance of {} would let any image pass, since white is 1", tolerance),
                   fmt::format("for {0} levels of 255 write {0}/255", tolerance)};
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
  for (const std::string& allowance : allowances(comparison, criteria))
    verdict.report.conditions.push_back("allowed: " + allowance);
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
