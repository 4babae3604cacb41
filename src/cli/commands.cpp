#include "cli/commands.h"

#include "batch/jobs.h"
#include "core/text.h"
#include "io/material_library.h"
#include "io/scene/schema.h"
#include "library/init_job.h"
#include "library/probe_job.h"
#include "tuner/server.h"

namespace lambent {
namespace {

/// This program's own file, even if that has been replaced since it started.
const Path this_program = "/proc/self/exe";

SceneOptions scene_options(const Arguments& given) {
  SceneOptions options = given.scene;
  for (const std::string& text : given.assignments)
    options.sets.emplace_back(text, "--set", given.set_folder.value_or(""));
  return options;
}

OpenScene scene_of(const Arguments& given) { return open_with(given.file, scene_options(given)); }

ExitCode render_scene(const Arguments& given, Console& /*console*/) {
  const OpenScene unread{{given.file}, scene_options(given)};
  const auto render_once = [&](std::set<Path>& inputs) {
    Console console{given.quiet, given.json};
    inputs.insert(given.file);
    const auto print_name = [&](const Path& file) {
      if (!given.quiet && !given.json) console.print(printable(file.string()) + '\n');
    };
    const Json stats = render_files(reopened(unread), given.render, console.monitor(), print_name, inputs);
    console.print_result(stats, "");
    if (!given.quiet)
      console.status(fmt::format("rendered {} in {:.2f} s", counted(stats["frames"], "frame"),
                                 stats["seconds"]["total"].get<double>()));
  };
  if (given.watch) {
    require_file(given.file);
    watch(render_once, given.quiet);
  }
  std::set<Path> inputs;
  render_once(inputs);
  return done;
}

ExitCode check_scenes(const Arguments& given, Console& console) {
  Json reports = Json::array();
  ExitCode code = done;
  for (const std::string& file : given.files) {
    try {
      const CheckResult result = check_scene(open_with(file, scene_options(given)));
      reports.push_back(result.json);
      if (!given.json && !given.quiet) console.print(result.text);
      warn_of(result.warnings, Console{given.quiet, given.json}.monitor());
    } catch (const InputError& error) {
      code = bad_input;
      print_diagnostic(error.diagnostic());
      reports.push_back({{"scene", file}, {"ok", false}, {"error", json_of(error.diagnostic())}});
    }
  }
  console.print_result({{"ok", code == done}, {"scenes", reports}}, "");
  return code;
}

/// It lies near the program, when that is installed and where it was built.
std::optional<Path> find_schema() {
  for (const char* folder : {"schemas", "../share/lambent/schemas"}) {
    Path schema = (read_symlink(this_program).parent_path() / folder / "scene.schema.json").lexically_normal();
    if (exists(schema)) return schema;
  }
  return std::nullopt;
}

ExitCode init_scene(const Arguments& given, Console& console) {
  const std::string scene = given.name.value_or("scene.json");
  write_starter(scene, given.model, find_schema(), console.monitor());
  console.print_result({}, printable(scene) + '\n');
  return done;
}

ExitCode probe_scene(const Arguments& given, Console& console) {
  const ProbeResult result = probe_pixel(scene_of(given), given.pixel, given.sample.value_or(0), console.monitor());
  console.print_result(result.json, result.text, true);
  return done;
}

ExitCode print_verdict(const Verdict& verdict, Console& console) {
  console.print_result(verdict.json, report_text(verdict.report));
  return verdict.report.match ? done : answered_no;
}

ExitCode compare_images(const Arguments& given, Console& console) {
  const Path reference = given.file;
  if (!given.image && !is_directory(reference)) throw InputError{"TEST is required, unless REFERENCE is a folder"};
  const ImageInput test = given.image.value_or(reference);
  return print_verdict(compare_with_reference(reference, scene_options(given), test, given.compare, console.monitor()),
                       console);
}

ExitCode diagnose_scene(const Arguments& given, Console& console) {
  return print_verdict(diagnose_image(scene_of(given), *given.image, given.compare.match, console.monitor()), console);
}

/// Each cell's error, if there is a target, and then the sheet's name.
std::string sweep_text(const Json& sheet) {
  std::vector<std::vector<std::string>> rows{{"RMSE in levels", "", ""}};
  for (const Json& cell : sheet["cells"]) {
    if (!cell.contains("rmse")) continue;
    std::string sets;
    for (const Json& set : cell["set"]) sets += printable(set.get<std::string>()) + ' ';
    const bool is_best = sheet["best"] == rows.size() - 1;
    rows.push_back({fmt::format("{:.3g}", 255 * cell["rmse"].get<double>()), sets, is_best ? "best" : ""});
  }
  return (rows.size() > 1 ? table_text(rows) : "") + printable(sheet["file"].get<std::string>()) + '\n';
}

ExitCode sweep_scene(const Arguments& given, Console& console) {
  const Json sheet = sweep_sheet(scene_of(given), given.sweep, console.monitor());
  console.print_result(sheet, sweep_text(sheet));
  return done;
}

ExitCode fit_values(const Arguments& given, Console& console) {
  const auto print = [&](const FitResult& result) { console.print_result(result.json, result.text); };
  return fit_scene(scene_of(given), given.image, given.fit, console.monitor(), print) ? done : answered_no;
}

ExitCode tune_scene(const Arguments& given, Console& console) {
  Guard guard;
  Tuner tuner{scene_of(given), given.image ? load_image(*given.image, guard) : nullptr};
  warn_of(tuner.warnings(), console.monitor());
  serve(tuner, given.port, [&](const std::string& address) {
    console.print_result({{"address", address}}, address + '\n', true);
    if (!given.quiet) console.status("open that address in a browser; Ctrl-C ends the tuner");
  });
  return done;
}

std::string batch_summary(const FinishedBatch& batch, bool dry_run) {
  const auto& [title, tasks, result, seconds] = batch;
  std::map<std::string_view, std::size_t> unlisted;  // tasks, by their error
  for (const TaskResult& one : result.tasks) ++unlisted[one.error];
  std::string text;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const TaskResult& one = result.tasks[i];
    if (one.status != Status::failed && !dry_run) continue;
    const Task task = tasks[i];
    const std::string what = fmt::format("{} from {}", task.output.string(), task.scene.string());
    if (const std::size_t alike = std::exchange(unlisted[one.error], 0); one.status == Status::failed && alike > 0) {
      const std::string others = alike > 1 ? fmt::format(", and {} more", alike - 1) : "";
      text += fmt::format("failed: {}\n", printable(what + others + ": " + one.error.substr(0, one.error.find('\n'))));
    }
    if (one.status == Status::pending && dry_run)
      text += fmt::format("would render {}\n", printable(what + ": " + one.reason));
  }
  const std::size_t pending = count_of(result, Status::pending);
  return text + fmt::format("{} {}, {} skipped, {} failed{} in {:.2f} s\n",
                            dry_run ? pending : count_of(result, Status::rendered), dry_run ? "to render" : "rendered",
                            count_of(result, Status::skipped), count_of(result, Status::failed),
                            pending > 0 && !dry_run ? fmt::format(", {} not done", pending) : "", seconds);
}

/// The error of a task and its warnings, unless they have been shown. Warnings have a limit.
std::string task_news(const TaskResult& result, std::set<std::string>& warned, std::set<std::string>& errors) {
  constexpr std::size_t most_warnings = 20;
  std::string text;
  for (const std::string& warning : result.warnings) {
    if (result.status == Status::skipped || warned.size() == most_warnings || !warned.insert(warning).second) continue;
    text += warned.size() < most_warnings ? warning : warning + "further warnings are in the --report alone\n";
  }
  return errors.insert(result.error).second ? text + result.error : text;
}

/// Runs the plan, prints what happens, and writes the reports, after an interrupt too.
ExitCode run_plan(const BatchPlan& plan, BatchOptions options, const Arguments& given, Console& console) {
  options.program = this_program;
  options.threads = given.threads;
  const bool submits = options.slurm && !options.print_script && !options.dry_run;
  if (options.wait && submits && !given.quiet)
    console.status("waiting for " + counted(static_cast<std::size_t>(options.shards), "shard"));
  std::set<std::string> warned;
  std::set<std::string> errors;
  Monitor monitor = console.monitor();
  if (!options.slurm && !options.print_commands) monitor.stop = defer_interrupt();
  const BatchOutcome outcome = run_batch(plan, options, monitor, [&](const Task& task, const TaskResult& result) {
    const std::string news = task_news(result, warned, errors);
    if (!news.empty()) console.status(fmt::format("for {}:\n{}", printable(task.output.string()), trimmed(news)));
  });
  if (const auto* notice = std::get_if<BatchNotice>(&outcome)) {
    console.print_result(notice->json, notice->text, !submits);
    return done;
  }
  const auto& batch = std::get<FinishedBatch>(outcome);
  if (given.json) console.print(to_text(batch_json(batch)));
  if (!given.json && (!given.quiet || options.dry_run)) console.print(batch_summary(batch, options.dry_run));
  write_batch_reports(options, batch);
  return count_of(batch.result, Status::failed) > 0 ? answered_no : done;
}

ExitCode run_jobs(const Arguments& given, Console& console) {
  return run_plan(plan_jobs(given.file), given.batch, given, console);
}

ExitCode make_dataset(const Arguments& given, Console& console) {
  DatasetOptions dataset = given.dataset;
  BatchOptions batch = given.batch;
  // All plain arguments have gone to MODELS, and those for sbatch begin with the first that looks like an option.
  if (batch.slurm) {
    const auto first =
        std::ranges::find_if(dataset.models, [](const std::string& word) { return word.starts_with('-'); });
    batch.sbatch_options.insert(batch.sbatch_options.begin(), first, dataset.models.end());
    dataset.models.erase(first, dataset.models.end());
  }
  dataset.scene_options.allow_missing = batch.allow_missing;
  return run_plan(plan_dataset(dataset), batch, given, console);
}

std::string library_listing() {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [stem, text] : library_materials()) {
    constexpr std::size_t comment_mark = 3;  // each starts with a line that describes it
    rows.push_back({fmt::format("{}{}", library_prefix, stem),
                    std::string{text.substr(comment_mark, text.find('\n') - comment_mark)}});
  }
  return table_text(rows);
}

ExitCode print_materials(const Arguments& given, Console& console) {
  console.print(given.name ? std::string{library_text(*given.name)} : library_listing());
  return done;
}

ExitCode print_schema(const Arguments& given, Console& console) {
  console.print(to_text(std::array{scene_schema, material_schema, jobs_schema}.at(given.schema)()));
  return done;
}

}  // namespace

std::vector<Command> commands_for(Arguments& given) {
  const Options general{threads_option(given.threads), {"json", given.json, "", "Print the result as one JSON value"}};
  Options of_scene = options_of(given.scene) + general;
  of_scene.front().member = given.assignments;  // they are parsed once their folder is known
  of_scene.insert(of_scene.begin() + 1,
                  {"set_folder", given.set_folder, "DIR", "What the files in --set are relative to"});
  const Option scene = required({"SCENE", given.file, "", "A scene, model or material file"});

  const Option stats{"stats", given.render.stats, "FILE", "Write seconds and ray counts as JSON"};
  const Option watching{"watch", given.watch, "", "Render again whenever a file that the scene uses is saved"};
  const Option reference = required({"REFERENCE", given.file, "", "An image, a scene, or a folder of them"});
  const Option drawn = required({"IMAGE", given.image, "", "What a rasterizer drew of it"});
  const Option target{"target", given.image, "IMAGE", "An image to compare with and fit to"};
  const Option port{"port", given.port, "N", "On 127.0.0.1; by default a free one", {0, 65535}};
  const Option print_commands = excluding(
      {"dry_run", "report", "slurm"},
      {"print_commands", given.batch.print_commands, "", "Print a lambent render line for each task instead"});
  return {
      {"render", "Render a scene, a model or a material to an image", render_scene,
       Options{scene} + file_options(given.render) + of_scene + options_of(given.render.image) +
           Options{stats, watching},
       R"(Examples:
  lambent render scene.json
  lambent render model.obj -o front.png --size 1920x1080 --set camera.orbit.azimuth=0
  lambent render scene.json -o linear.exr --aov depth,normal --set materials.gold.shininess=64
  lambent render chair.glb --turntable -o chair.gif
  lambent render scene.json --frames 0:299 -o 'frames/{frame:04}.png')"},
      {"check", "Load scenes without rendering; list contents, files and warnings", check_scenes,
       Options{required({"SCENE", given.files, "", "Scene, model or material files"})} + of_scene,
       "Examples:\n  lambent check model.obj\n  lambent check scenes/*.json --json"},
      {"init", "Write a commented scene to start from", init_scene,
       Options{{"SCENE", given.name, "", "The file to write; by default scene.json"},
               {"from", given.model, "MODEL", "Build the scene around this model"}},
       "Examples:\n  lambent init\n  lambent init teapot.json --from models/teapot.obj"},
      {"probe", "Explain one pixel, from its ray to its bytes", probe_scene,
       Options{scene} + probe_options(given.pixel, given.sample) + of_scene,
       "Example:\n  lambent probe scene.json 400 300"},
      {"compare", "Measure how an image differs from a scene or another image", compare_images,
       Options{reference, {"TEST", given.image, "", "An image or a folder"}} + options_of(given.compare) + of_scene,
       R"(Exits 0 if they match and 1 if not. Examples:
  lambent compare scene.json mine.png --report report.html
  lambent compare scenes/ pictures/ --report index.html --junit results.xml
  lambent compare scene.json depth.exr --aov window_depth
  lambent compare before.exr after.exr --tolerance 0 --max-pixels 0)"},
      {"diagnose", "Name the mistakes in a rasterizer's image of a scene", diagnose_scene,
       Options{scene, drawn} + options_of(given.compare.match) + of_scene,
       "Exits 0 if the image is right and 1 if not. Example:\n  lambent diagnose scene.json mine.png"},
      {"sweep", "Draw a contact sheet over one or two values", sweep_scene,
       Options{scene} + options_of(given.sweep) + of_scene, R"(Example:
  lambent sweep library:gold --vary materials.gold.shininess=4:256:6:log --vary materials.gold.specular=0.2,0.6,1)"},
      {"fit", "Find materials, lights or the camera from pictures", fit_values,
       Options{scene, {"TARGET", given.image, "", "An image of the scene; without any, Phong imitates a glTF model"}} +
           options_of(given.fit) + of_scene,
       R"(Examples:
  lambent fit scene.json frame.png --material red -o red.json
  lambent fit scene.json frame.png --free camera,lights.key.position --save
  lambent fit scene.json --views transforms.json --free materials.globe.diffuse_map -o globe.json
  lambent fit chair.glb -o chair.mtl)"},
      {"tune", "Change materials, lights and the camera live, in a browser", tune_scene,
       Options{scene, target, port} + of_scene, "Example:\n  lambent tune scene.json --target frame.png"},
      {"batch", "Render the tasks of a jobs file that are not up to date", run_jobs,
       Options{required({"JOBS", given.file, "", "A jobs file"})} + options_of(given.batch) + general +
           Options{print_commands},
       R"(Exits 1 if some tasks failed. Examples:
  lambent batch jobs.json --report report.html
  lambent batch jobs.json --print-commands | parallel
  lambent batch jobs.json --slurm --shards 20 --wait -- --cpus-per-task=8 --time=2:00:00)"},
      {"dataset", "Render many views of many models, with depth, masks and poses", make_dataset,
       options_of(given.dataset) + options_of(given.batch) + general, R"(Exits 1 if some views failed. Examples:
  lambent dataset 'models/**/*.glb' --views 24 --size 256x256 --split 8:1:1 --distance fit -o out
  lambent dataset models --scene studio.json --upper-half --layout coco -o out --report report.html
  lambent dataset models -o out --slurm --shards 20 -- --cpus-per-task=8)"},
      {"materials", "List the library of materials", print_materials,
       Options{{"NAME", given.name, "", "Print this one's file"}},
       "Examples:\n  lambent materials gold > my-gold.json\n  lambent render library:gold"},
      {"schema", "Print the JSON Schema of a kind of file, with every key", print_schema,
       Options{required({"KIND", given.schema, "", "scene, material or jobs", {}, {"scene", "material", "jobs"}})},
       "Example:\n  lambent schema scene > scene.schema.json"}};
}

}  // namespace lambent
