#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "batch/batch_report.h"
#include "core/parallel.h"
#include "core/stopwatch.h"
#include "core/text.h"
#include "io/document/json.h"
#include "io/file_patterns.h"
#include "io/junit.h"
#include "library/compare_job.h"

namespace lambent {
namespace {

/// One test of a suite. A file that is missing has an empty path.
struct SuitePair {
  Path name;  ///< from its folder
  Path reference;
  Path test;
  std::optional<Destination> page;  ///< for its full report, if it fails
  Json result;
  Json thumbnails = Json::object();
};

/// As `parallel_for`, but only a few calls are under way at once, which bounds the memory. They share the threads.
void for_a_few_at_once(std::size_t count, const Monitor& monitor, const std::function<void(std::size_t)>& body) {
  constexpr std::size_t most_at_once = 8;
  const std::size_t lanes = std::min({count, thread_count(), most_at_once});
  std::atomic<std::size_t> next{0};
  parallel_for(lanes, [&, threads = thread_count()](std::size_t lane) {
    with_threads(static_cast<int>((threads + lane) / lanes), [&] {
      for (std::size_t i = next++; i < count && !monitor.stop.stop_requested(); i = next++) body(i);
    });
  });
  if (monitor.stop.stop_requested()) throw Cancelled{};
}

/// The files at any depth, as paths from `folder`, but for hidden ones and those of `other`, which may lie in it.
std::vector<Path> files_below(const Path& folder, const Path& other) {
  std::vector<Path> files;
  std::error_code ignored;
  for (std::filesystem::recursive_directory_iterator entry{folder}; entry != end(entry); ++entry) {
    if (entry->path().filename().native().starts_with('.') || equivalent(*entry, other, ignored))
      entry.disable_recursion_pending();
    else if (!entry->is_directory(ignored))
      files.push_back(entry->path().lexically_relative(folder));
  }
  std::ranges::sort(files);
  return files;
}

/// A scene's file and those that it uses, as far as it can be read. None for other JSON, such as materials and reports.
std::set<Path> files_of_scene(const Path& file, const SceneOptions& options) {
  if (extension_of(file) != ".json") return {};
  Findings findings{.files = {file}};
  try {
    const Node root = read_json_file(file);
    const Value top{root};
    if (top.get_if<Members>() == nullptr || !(top["camera"] || top["objects"]) || top["match"]) return {};
    const OpenScene scene = open_with(file, options);
    read_scene(scene.document, moment_of(scene), scene.caches->assets, true, findings);
  } catch (const InputError&) {  // its pair will fail with that
  }
  return input_paths(findings);
}

/// The references, as paths from their folder. The guard comes to know what the scenes use, which is in no pair.
std::set<Path> find_references(const Path& folder, const Path& tests, const SceneOptions& options,
                               const Monitor& monitor, Guard& guard) {
  const std::vector<Path> names = files_below(folder, tests);
  std::set<Path> references;
  std::mutex turn;
  for_a_few_at_once(names.size(), monitor, [&](std::size_t i) {
    const std::set<Path> files = files_of_scene(folder / names[i], options);
    const std::scoped_lock lock{turn};
    for (const Path& file : files) guard.protect(file);
    if (!files.empty()) references.insert(names[i]);
  });
  for (const Path& name : equivalent(folder, tests) ? std::vector<Path>{} : names) {
    const bool has_scene = references.contains(Path{name}.replace_extension(".json"));
    if (is_picture_file(name) && !has_scene && !guard.input_at(folder / name)) references.insert(name);
  }
  return references;
}

/// A test goes with the reference of its own name, or else with one of its stem.
std::vector<SuitePair> find_pairs(const Path& references, const std::set<Path>& known, const Path& tests,
                                  const Guard& guard) {
  std::map<Path, Path> by_stem;
  for (const Path& name : known) by_stem.emplace(Path{name}.replace_extension(), name);
  std::set<Path> unpaired = known;
  std::vector<SuitePair> pairs;
  for (const Path& name : files_below(tests, references)) {
    if (!is_picture_file(name) || guard.input_at(tests / name)) continue;
    const Path partner = known.contains(name) ? name : by_stem[Path{name}.replace_extension()];
    pairs.push_back({name, partner.empty() ? Path{} : references / partner, tests / name});
    unpaired.erase(partner);
  }
  for (const Path& name : unpaired) pairs.push_back({name, references / name});
  return pairs;
}

/// Fills in the pair's result. With a page, it gets thumbnails too, and the page is written if the pictures differ.
void judge_pair(SuitePair& pair, const SceneOptions& scene, CompareOptions options, const Monitor& monitor) {
  Json& result = pair.result;
  result = {{"name", pair.name}, {"reference", pair.reference}, {"test", pair.test}, {"match", false}};
  const bool is_image = is_picture_file(pair.reference);
  if (is_image) options.match.shift = options.match.shadow_slack = std::nullopt;
  options.match.report = options.junit = std::nullopt;
  options.inspect = [&](const Report& report, const Pairing& pictures, const Comparison& comparison,
                        const StoredImages& stored) {
    if (!pair.page) return;
    pair.thumbnails["test"] = thumbnail_text(*stored.test);
    if (report.match) return;
    if (stored.reference != nullptr) pair.thumbnails["reference"] = thumbnail_text(*stored.reference);
    pair.thumbnails["difference"] = thumbnail_text(heat_map(pictures.reference, comparison));
    write_file(*pair.page, report_page(report, pictures, comparison, stored));
    result["report"] = pair.page->path();
  };
  const Stopwatch watch;
  try {
    if (pair.test.empty()) throw InputError{"the test picture is missing"};
    if (pair.reference.empty()) throw InputError{"the reference is missing, and no scene uses this picture"};
    const auto [json, report] =
        compare_with_reference(pair.reference, is_image ? SceneOptions{} : scene, pair.test, options, monitor);
    result.update(json);
    result["message"] = fmt::format("{} Wrong pixels: {} of {}.", report.verdict, json["pixels_wrong"].get<int>(),
                                    json["pixels"].get<int>());
    if (!report.match) result["details"] = report_text(report);
  } catch (const InputError& error) {
    const std::string details = error.what();
    result.update({{"message", details.substr(0, details.find('\n'))}, {"details", details}});
  }
  result["seconds"] = watch.seconds();
}

}  // namespace

Verdict compare_suite(const Path& references, const SceneOptions& scene_options, const Path& tests,
                      const CompareOptions& options, const Monitor& monitor) {
  if (options.diff) throw InputError{"--diff is for one pair", "--report index.html shows each failure's heat map"};
  const Stopwatch watch;
  Guard guard;
  if (options.match.mask) load_image(*options.match.mask, guard);
  const std::set<Path> known = find_references(references, tests, scene_options, monitor, guard);
  std::vector<SuitePair> pairs = find_pairs(references, known, tests, guard);
  if (pairs.empty()) throw InputError{"there is no scene or picture to compare in " + references.string()};
  for (const SuitePair& pair : pairs) {
    for (const Path& file : {pair.reference, pair.test}) guard.protect(file);
  }
  const std::optional<Destination> index = plan_report(options.match.report, guard);
  const auto junit = options.junit ? std::optional{guard.given(*options.junit, "--junit")} : std::nullopt;
  const bool has_pages = index && extension_of(index->path()) == ".html";
  for (SuitePair& pair : has_pages ? pairs : std::span<SuitePair>{}) {
    const Path folder = Path{index->path()}.replace_extension() += "-failures";
    pair.page = guard.chosen((folder / pair.name) += ".html", "the report");
  }

  std::mutex turn;
  double finished = 0;
  for_a_few_at_once(pairs.size(), monitor, [&](std::size_t i) {
    std::vector<Diagnostic> warnings;
    judge_pair(pairs[i], scene_options, options,
               {.warn = [&](const Diagnostic& warning) { warnings.push_back(warning); }, .stop = monitor.stop});
    pairs[i].result["warnings"] = json_list(warnings, [](const Diagnostic& one) { return describe(one, "warning"); });
    const std::scoped_lock lock{turn};
    warn_of(warnings, monitor);
    monitor.progress(++finished / static_cast<double>(pairs.size()), "compared");
  });

  ReportTable failures{"Failures", {{"pair", "cause"}}};
  for (const SuitePair& pair : pairs) {
    if (pair.result["match"] == false) failures.rows.push_back({pair.name, pair.result["message"]});
    if (!pair.result.contains("report")) remove_file(pair.page);  // that of an earlier run
  }
  const std::size_t failed = failures.rows.size() - 1;
  Json json{{"match", failed == 0}, {"passed", pairs.size() - failed}, {"failed", failed}};
  json.update({{"seconds", watch.seconds()}, {"pairs", json_list(pairs, std::mem_fn(&SuitePair::result))}});
  if (junit) write_file(*junit, junit_text(references.string(), json));
  if (index) {
    const std::string title = fmt::format("{} against {}", tests.string(), references.string());
    const Json thumbnails = json_list(pairs, std::mem_fn(&SuitePair::thumbnails));
    write_file(*index, has_pages ? index_page(title, json, thumbnails, index->path()) : to_text(json));
  }
  Report report{.verdict = fmt::format("{} passed, {} failed.", pairs.size() - failed, failed), .match = failed == 0};
  if (failed > 0) report.tables = {failures};
  return {std::move(json), std::move(report)};
}

}  // namespace lambent
