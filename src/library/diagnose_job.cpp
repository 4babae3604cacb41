#include "library/diagnose_job.h"

#include <fmt/format.h>

#include "core/text.h"
#include "diagnose/diagnose.h"
#include "image/array.h"

namespace lambent {
namespace {

Json causes_json(const Causes& causes) {
  return json_list(causes, [](const Cause& cause) {
    const Finding& finding = cause.finding;
    Json json{{"id", cause.id},
              {"stage", word_for(cause.stage)},
              {"message", finding.message},
              {"fix", finding.fix},
              {"set", finding.sets}};
    if (!finding.subject.empty()) json["subject"] = finding.subject;
    if (!finding.value.empty())
      json["value"] = finding.value.size() == 1 ? Json(finding.value[0]) : Json(finding.value);
    return json;
  });
}

ReportTable cause_table(const Cause& cause, std::string_view prefix) {
  ReportTable table{fmt::format("{}{}", prefix, cause.id),
                    {{"", ""}, {"what", cause.finding.message}, {"fix", cause.finding.fix}}};
  std::vector<std::string> words;
  for (const std::string& set : cause.finding.sets) words.push_back("--set " + shell_quoted(set));
  if (!words.empty()) table.rows.push_back({"reproduce", fmt::format("{}", fmt::join(words, " "))});
  return table;
}

std::string ids_text(const Causes& causes) {
  std::vector<std::string_view> ids;
  for (const Cause& cause : causes) ids.push_back(cause.id);
  return list_words(ids, "and");
}

std::string messages_of(const Causes& causes) {
  std::string text;
  for (const Cause& cause : causes) text += cause.finding.message + ' ';
  return text;
}

std::string lighting_text(const LightingClues& clues) {
  std::string text;
  if (const std::optional<TermBlame>& blame = clues.term) {
    const std::string_view word = coefficient_keys[blame->term].value;
    text = blame->factor ? fmt::format(" The {} term looks multiplied by {}.", word, vector_text(*blame->factor, 3))
                         : fmt::format(" {:.0f}% of the difference follows the {} term.", 100 * blame->share, word);
  }
  if (clues.light) text += fmt::format(" It goes with light {}.", *clues.light);
  if (clues.varies_with) text += fmt::format(" It varies with {}.", *clues.varies_with);
  return text;
}

/// The best finding comes first.
std::string verdict_of(const Diagnosis& diagnosis) {
  if (!diagnosis.stage) return "The image matches the scene.";
  const std::string_view stage = word_for(*diagnosis.stage);
  const std::string known = messages_of(diagnosis.causes);
  if (diagnosis.explained) {
    return fmt::format("{}That accounts for the difference (stage {}: {}).{}", known, stage, ids_text(diagnosis.causes),
                       diagnosis.alternatives.empty() ? "" : " In this scene another mistake looks the same.");
  }
  const Clues& clues = diagnosis.clues;
  if (!clues.closest.empty()) {
    return fmt::format("{}A likely cause, which puts {}% of the wrong pixels right but not all (stage {}): {}", known,
                       100 * (clues.wrong_pixels - clues.closest_over) / clues.wrong_pixels, stage,
                       trimmed(messages_of(clues.closest)));
  }
  const std::string opening = known.empty()
                                  ? fmt::format("The first stage that goes wrong is {}, for no known cause.", stage)
                                  : known + "The picture itself differs too, for no known cause.";
  return fmt::format("{} {}{}", opening, clues.reason, lighting_text(clues.lighting));
}

std::string message_for(const Diagnosis& diagnosis, const ImageInput& image) {
  const auto* file = std::get_if<Path>(&image);
  const bool is_jpeg = file != nullptr && (extension_of(*file) == ".jpg" || extension_of(*file) == ".jpeg");
  return verdict_of(diagnosis) +
         (is_jpeg && !diagnosis.explained ? " A JPEG is lossy, which hides causes: save a PNG." : "");
}

/// With the options that make it look at the same scene.
std::string probe_command(const OpenScene& scene, const Clues& clues) {
  SceneOptions options = scene.options;
  options.size = fmt::format("{}x{}", clues.size.x, clues.size.y);
  std::erase_if(options.sets, std::mem_fn(&Override::is_handed_over));
  std::string text =
      fmt::format("lambent probe {} {} {}", shell_quoted(scene.document.file.string()), clues.probe.x, clues.probe.y);
  for (const std::string& word : arguments_for(options_of(options))) text += ' ' + shell_quoted(word);
  return text;
}

void add_clues_to(Verdict& verdict, const Clues& clues, const std::string& probe) {
  Json& json = verdict.json;
  const auto& [blame, light, varies_with] = clues.lighting;
  json["term"] = blame ? Json{{"name", coefficient_keys[blame->term].value},
                              {"share", blame->share},
                              {"factor", blame->factor ? json_of(*blame->factor) : Json{}}}
                       : Json{};
  json["light"] = light ? Json(*light) : Json{};
  json["varies_with"] = varies_with ? Json(*varies_with) : Json{};
  json["coverage"] = {{"missing", clues.coverage.missing}, {"extra", clues.coverage.extra}};
  json["next"] = probe;
  std::vector<ReportTable>& tables = verdict.report.tables;
  if (!clues.closest.empty())
    json["closest"] = {{"guesses", causes_json(clues.closest)}, {"pixels_over", clues.closest_over}};
  const std::string prefix = fmt::format("Only a guess, which leaves {} pixels wrong: ", clues.closest_over);
  for (const Cause& cause : clues.closest) tables.push_back(cause_table(cause, prefix));
  tables.push_back(
      {"Next, hold your shader's values at a wrong pixel against the right ones", {{"", ""}, {"run", probe}}});
}

/// The search needs finite numbers. Infinity in half floats stands for whatever is too bright for them.
std::shared_ptr<const Image> finite_pixels(const JudgedImage& image, const std::string& name) {
  std::shared_ptr<const Image> pixels = image.pixels;
  if (image.rounding >= half_rounding) {
    Image capped = make_image(pixels->width, pixels->height, pixels->format);
    const auto* first = pixel_at<float>(*pixels, 0, 0);
    std::transform(first, first + pixel_count(capped) * channel_count(capped.format), pixel_at<float>(capped, 0, 0),
                   [](float value) { return std::isinf(value) ? std::copysign(largest_half, value) : value; });
    pixels = std::make_shared<const Image>(std::move(capped));
  }
  require_finite(*pixels, name);
  return pixels;
}

}  // namespace

Verdict diagnose_image(const OpenScene& scene, const ImageInput& image, const MatchOptions& options,
                       const Monitor& monitor) {
  Guard guard;
  const JudgedImage judged = load_judged(image, guard);
  const std::shared_ptr<const Image> pixels = finite_pixels(judged, name_of(image));
  const Criteria criteria = criteria_for(options, judged, guard);
  const OpenScene sized = with_options(scene, {.size = fmt::format("{}x{}", pixels->width, pixels->height)});
  const LoadedScene loaded = load_scene(sized, monitor);
  protect_scene(guard, loaded.findings);
  const std::optional<Destination> report = plan_report(options.report, guard);

  const auto with_sets = [&](std::span<const std::string> assignments) {
    SceneOptions more;
    for (const std::string& assignment : assignments) more.sets.push_back({assignment});
    return load_scene(with_options(sized, more)).scene;
  };
  const ImageSettings own = load_scene(scene).scene.image;
  const Diagnosis diagnosis = diagnose(loaded.scene, *pixels,
                                       {criteria, with_sets, Pixel{own.width, own.height},
                                        scene.options.size.has_value(), labelled(monitor, "searched"), monitor.stop});
  check_tolerance(options, diagnosis.pictures);
  const Comparison& comparison = diagnosis.comparison;
  const std::string message = message_for(diagnosis, image);
  Verdict verdict{{{"match", comparison.match},
                   {"explained", diagnosis.explained},
                   {"stage", diagnosis.stage ? Json(word_for(*diagnosis.stage)) : Json{}},
                   {"causes", causes_json(diagnosis.causes)},
                   {"alternatives", json_list(diagnosis.alternatives, causes_json)},
                   {"message", message}},
                  {scene.document.file.string(), name_of(image), comparison.match, message, criteria.tolerance}};
  verdict.report.conditions = conditions_of(options, scene.options);
  std::vector<ReportTable>& tables = verdict.report.tables;
  for (const Cause& cause : diagnosis.causes) tables.push_back(cause_table(cause, ""));
  for (const Causes& other : diagnosis.alternatives) {
    tables.push_back({"It is reproduced as well by " + ids_text(other), {{"", ""}}});
    for (const Cause& cause : other) tables.back().rows.push_back({std::string{cause.id}, cause.finding.message});
  }
  if (!diagnosis.explained) add_clues_to(verdict, diagnosis.clues, probe_command(scene, diagnosis.clues));
  add_comparison(diagnosis.pictures, comparison, criteria, verdict);
  if (!diagnosis.explained) add_breakdown(diagnosis.clues.breakdown, verdict);
  write_report(report, verdict, diagnosis.pictures, comparison);
  return verdict;
}

}  // namespace lambent
