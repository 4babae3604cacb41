#include <fmt/format.h>

#include "core/text.h"
#include "diagnose/diagnose.h"
#include "io/files.h"

namespace lambent {
namespace {

Json causes_json(const Causes& causes) {
  return json_list(causes, [](const Cause& cause) {
    Json json{{"id", cause.id},
              {"stage", word_for(cause.stage)},
              {"message", cause.message},
              {"fix", cause.fix},
              {"set", cause.sets}};
    if (!cause.subject.empty()) json["subject"] = cause.subject;
    if (!cause.value.empty()) json["value"] = cause.value.size() == 1 ? Json(cause.value[0]) : Json(cause.value);
    return json;
  });
}

ReportTable cause_table(const Cause& cause, std::string_view prefix) {
  ReportTable table{fmt::format("{}{}", prefix, cause.id),
                    {{"", ""}, {"what", cause.message}, {"fix", std::string{cause.fix}}}};
  const auto words = list_of(cause.sets, [](const std::string& set) { return "--set " + shell_quoted(set); });
  if (!words.empty()) table.rows.push_back({"reproduce", fmt::format("{}", fmt::join(words, " "))});
  return table;
}

std::string ids_text(const Causes& causes) { return list_words(list_of(causes, &Cause::id), "and"); }

std::string messages_of(const Causes& causes) {
  std::string text;
  for (const Cause& cause : causes) text += cause.message + ' ';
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

/// Whether a rendering has checked the stage, and none speaks for another.
bool is_stage_checked(const Diagnosis& diagnosis) {
  return (diagnosis.explained || !diagnosis.causes.empty()) &&
         std::ranges::all_of(diagnosis.alternatives,
                             [&](const Causes& other) { return first_stage_of(other) == diagnosis.stage; });
}

/// What is known comes first, and what is guessed says so.
std::string summary_of(const Diagnosis& diagnosis) {
  if (!diagnosis.stage) return "The image matches the scene.";
  const std::string known = messages_of(diagnosis.causes);
  if (diagnosis.explained) {
    const char* const doubt = diagnosis.alternatives.empty() ? "" : " It is a guess: another mistake looks the same.";
    return fmt::format("{}That accounts for the difference (stage {}: {}).{}", known, word_for(*diagnosis.stage),
                       ids_text(diagnosis.causes), doubt);
  }
  const Clues& clues = diagnosis.clues;
  std::string seen = clues.reason + lighting_text(clues.lighting);
  if (!clues.closest.empty())
    seen = fmt::format("A guess, which leaves {}: {}", clues.closest_over, trimmed(messages_of(clues.closest)));
  return fmt::format("{}No known mistake accounts for the {} wrong pixels. {} The stage is only a guess: {}.", known,
                     clues.wrong_pixels, seen, word_for(clues.stage));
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
  json["coverage"] = {{"missing", clues.missing}, {"extra", clues.extra}};
  json["next"] = probe;
  std::vector<ReportTable>& tables = verdict.report.tables;
  if (!clues.closest.empty())
    json["closest"] = {{"guesses", causes_json(clues.closest)}, {"pixels_over", clues.closest_over}};
  const std::string prefix = fmt::format("Only a guess, which leaves {} pixels wrong: ", clues.closest_over);
  for (const Cause& cause : clues.closest) tables.push_back(cause_table(cause, prefix));
  tables.push_back(
      {"Next, hold your shader's values at a wrong pixel against the right ones", {{"", ""}, {"run", probe}}});
}

}  // namespace

Verdict verdict_of(const Diagnosis& diagnosis, const Criteria& criteria, Report report, const std::string& probe) {
  report.verdict = summary_of(diagnosis);
  if (const std::string type = extension_of(report.test_name);
      (type == ".jpg" || type == ".jpeg") && !diagnosis.explained)
    report.verdict += " A JPEG is lossy, which hides causes: save a PNG.";
  for (const Cause& cause : diagnosis.causes) report.tables.push_back(cause_table(cause, ""));
  for (const Causes& other : diagnosis.alternatives) {
    report.tables.push_back({"It is reproduced as well by " + ids_text(other), {{"", ""}}});
    for (const Cause& cause : other) report.tables.back().rows.push_back({std::string{cause.id}, cause.message});
  }
  Verdict verdict{{{"match", diagnosis.comparison.match},
                   {"explained", diagnosis.explained},
                   {"stage", diagnosis.stage ? Json(word_for(*diagnosis.stage)) : Json{}},
                   {"stage_is_guess", !is_stage_checked(diagnosis)},
                   {"causes", causes_json(diagnosis.causes)},
                   {"alternatives", json_list(diagnosis.alternatives, causes_json)},
                   {"message", report.verdict}},
                  report};
  if (!diagnosis.explained) add_clues_to(verdict, diagnosis.clues, probe);
  add_comparison(diagnosis.pictures, diagnosis.comparison, criteria, verdict);
  if (!diagnosis.explained) add_breakdown(diagnosis.clues.breakdown, verdict);
  return verdict;
}

}  // namespace lambent
