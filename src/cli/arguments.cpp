#include "cli/arguments.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/commands.h"
#include "core/limits.h"
#include "core/parallel.h"
#include "core/text.h"

namespace lambent {
namespace {

/// An option whose value is a decimal number. CLI11's own conversion would take 010 for eight.
template <typename Number, typename Target>
CLI::Option* add_number(CLI::App& command, const std::string& name, Target& target, Number low, Number high,
                        const std::string& help) {
  const auto take = [&target, name, low, high](const std::string& text) {
    const std::optional<Number> number = parse_number<Number>(text);
    if (!number)
      throw InputError{name + " " + text + ": expected a " + (std::is_integral_v<Number> ? "whole number" : "number")};
    if (!(*number >= low && *number <= high))
      throw InputError{fmt::format("{} {}: must be from {} to {}", name, text, low, high)};
    target = *number;
  };
  return command.add_option_function<std::string>(name, take, help)->type_name("N");
}

CLI::Option* add_text(CLI::App& command, const std::string& name, std::optional<std::string>& target,
                      const std::string& help) {
  return command.add_option_function<std::string>(
      name, [&target](const std::string& text) { target = text; }, help);
}

void add_threads_and_json(CLI::App& command, SceneOptions& options) {
  add_number(command, "--threads", options.threads, 0, limits::threads, "Threads to use; by default one a core");
  command.add_flag("--json", options.json, "Print the result as one JSON value");
}

void add_scene_options(CLI::App& command, SceneOptions& options) {
  command.add_option("--set", options.assignments, "Change a value of the scene; may be repeated")
      ->type_name("PATH=VALUE")
      ->allow_extra_args(false);
  add_text(command, "--set-folder", options.set_folder, "What the files in --set are relative to")->type_name("DIR");
  add_text(command, "--size", options.size, "Image size in pixels")->type_name("WxH");
  add_number(command, "--samples", options.samples, 1, limits::samples, "Samples a pixel");
  add_number(command, "--frame", options.frame, 0, limits::frames, "The frame to show, from 0");
  add_number(command, "--time", options.time, -limits::magnitude, limits::magnitude, "The moment to show")
      ->type_name("SECONDS")
      ->excludes("--frame");
  command.add_flag("--allow-missing", options.allow_missing, "Only warn of a missing texture or MTL file");
  command.add_flag("--model-camera", options.model_camera, "Use the first camera of a glTF or Collada model");
  command.add_flag("--model-lights", options.model_lights, "Use the lights of a glTF or Collada model");
  add_threads_and_json(command, options);
}

/// A subcommand, which runs once its options are filled in.
struct Command {
  const CLI::App* parser;
  std::function<ExitCode()> run;
};

/// Adds a subcommand with `Options` of its own, which `describe` declares.
template <typename Options>
Command add_command(CLI::App& app, const char* name, const char* summary, SceneOptions& shared,
                    void (*describe)(CLI::App&, Options&, SceneOptions&),
                    ExitCode (*run)(const Options&, const SceneOptions&)) {
  CLI::App& command = *app.add_subcommand(name, summary);
  const auto options = std::make_shared<Options>();
  describe(command, *options, shared);
  return {&command, [options, run, &shared] { return run(*options, shared); }};
}

void add_file(CLI::App& command, const char* name, std::string& target,
              const char* help = "A scene, model or material file") {
  command.add_option(name, target, help)->required()->type_name("");
}

void add_bit_depth(CLI::App& command, std::optional<int>& bits) {
  add_number(command, "--bit-depth", bits, 8, 32, "Bits a channel: 8, 16 (half floats in an EXR) or 32");
}

void describe_render(CLI::App& command, RenderOptions& options, SceneOptions& shared) {
  add_file(command, "SCENE", options.scene);
  add_text(command, "-o,--output", options.output,
           "A .png, .exr, .tif, .jpg or .ppm; by default the scene's stem with .png")
      ->type_name("FILE");
  add_scene_options(command, shared);
  add_text(command, "--frames", options.frames, "Frames A to B, or all; fills {frame} or {frame:04} in FILE")
      ->type_name("A:B")
      ->excludes("--frame", "--time");
  command
      .add_option("--aov", options.image.aovs, "Further channels, such as depth, normal, object_id, specular or lights")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_text(command, "--region", options.image.region, "Render only this part of the image")->type_name("X,Y,W,H");
  add_bit_depth(command, options.image.bit_depth);
  add_text(command, "--stats", options.stats, "Write seconds and ray counts as JSON")->type_name("FILE");
  command.add_flag("--watch", options.watch, "Render again whenever a file that the scene uses is saved");
  command.footer(R"(Examples:
  lambent render scene.json
  lambent render model.obj -o front.png --size 1920x1080 --set camera.orbit.azimuth=0
  lambent render scene.json -o linear.exr --aov depth,normal --set materials.gold.shininess=64
  lambent render scene.json --frames 0:299 -o 'frames/{frame:04}.png')");
}

void describe_check(CLI::App& command, std::vector<std::string>& scenes, SceneOptions& shared) {
  command.add_option("SCENE", scenes, "Scene, model or material files")->required()->type_name("");
  add_scene_options(command, shared);
  command.footer(R"(Examples:
  lambent check model.obj
  lambent check scenes/*.json --json)");
}

void describe_init(CLI::App& command, InitOptions& options, SceneOptions& /*shared*/) {
  add_text(command, "SCENE", options.scene, "The file to write; by default scene.json")->type_name("");
  add_text(command, "--from", options.model, "Build the scene around this model")->type_name("MODEL");
  command.footer(R"(Examples:
  lambent init
  lambent init teapot.json --from models/teapot.obj)");
}

void describe_probe(CLI::App& command, ProbeOptions& options, SceneOptions& shared) {
  add_file(command, "SCENE", options.scene);
  add_number(command, "X", options.x, 0, limits::image_side, "The pixel's column, from 0 at the left")->required();
  add_number(command, "Y", options.y, 0, limits::image_side, "Its row, from 0 at the top")->required();
  add_number(command, "--sample", options.sample, 0, limits::samples, "The sample to print in full; 0 by default");
  add_scene_options(command, shared);
  command.footer("Example:\n  lambent probe scene.json 400 300");
}

/// A number, or a fraction such as 2/255.
double parse_tolerance(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::optional<double> divisor =
      slash == std::string_view::npos ? 1 : parse_number<double>(text.substr(slash + 1));
  const double tolerance = parse_number<double>(text.substr(0, slash)).value_or(-1) / divisor.value_or(0);
  if (tolerance >= 0 && tolerance < limits::magnitude) return tolerance;
  throw InputError{fmt::format("--tolerance {}: expected a number that is not negative", text),
                   "for example 0.01 or 2/255"};
}

void add_mask(CLI::App& command, std::optional<std::string>& mask) {
  add_text(command, "--mask", mask, "Only the pixels that are white in this image count")->type_name("IMAGE");
}

void add_match_options(CLI::App& command, MatchOptions& options) {
  command
      .add_option_function<std::string>(
          "--tolerance", [&](const std::string& text) { options.tolerance = parse_tolerance(text); },
          "The most that a channel may differ, from 0 to 1; by default 1/255")
      ->type_name("E");
  add_number(command, "--max-pixels", options.max_pixels, std::size_t{0}, SIZE_MAX,
             "How many pixels may be over it; by default 0.5% of those on edges and 3 others");
  add_mask(command, options.mask);
  add_text(command, "--report", options.report, "Write the result as .json, or as an .html page with both images")
      ->type_name("FILE");
}

void describe_compare(CLI::App& command, CompareOptions& options, SceneOptions& shared) {
  add_file(command, "REFERENCE", options.reference, "An image, or a scene to render at TEST's size");
  add_file(command, "TEST", options.test, "An image");
  add_match_options(command, options.match);
  add_text(command, "--diff", options.diff, "Write a heat map of the errors")->type_name("FILE");
  add_text(command, "--encoding", options.encoding, "Of an integer image that faces floats: linear, srgb or a gamma")
      ->type_name("WORD");
  add_scene_options(command, shared);
  command.footer(R"(Exits 0 if they match and 1 if not. Examples:
  lambent compare scene.json mine.png --report report.html
  lambent compare before.exr after.exr --tolerance 0 --max-pixels 0)");
}

void describe_diagnose(CLI::App& command, DiagnoseOptions& options, SceneOptions& shared) {
  add_file(command, "SCENE", options.scene);
  add_file(command, "IMAGE", options.image, "What a rasterizer drew of it");
  add_match_options(command, options.match);
  add_scene_options(command, shared);
  command.footer("Exits 0 if the image is right and 1 if not. Example:\n  lambent diagnose scene.json mine.png");
}

void describe_sweep(CLI::App& command, SweepOptions& options, SceneOptions& shared) {
  add_file(command, "SCENE", options.scene);
  command.add_option("--vary", options.axes, "V1,V2,... or FROM:TO:COUNT[:log]; once for across, and again for down")
      ->type_name("PATH=VALUES")
      ->allow_extra_args(false)
      ->required();
  add_text(command, "-o,--output", options.output, "The sheet; by default STEM-sweep.png")->type_name("FILE");
  add_text(command, "--cells", options.cells, "Also write each cell; fills {index}, {row}, {column} and {PATH}")
      ->type_name("FILE");
  add_number(command, "--columns", options.columns, 1, static_cast<int>(limits::sweep_cells),
             "Cells in a row, with one --vary");
  add_bit_depth(command, options.bit_depth);
  add_scene_options(command, shared);
  command.footer(R"(Example:
  lambent sweep library:gold --vary materials.gold.shininess=4:256:6:log --vary materials.gold.specular=0.2,0.6,1)");
}

void describe_fit(CLI::App& command, FitOptions& options, SceneOptions& shared) {
  add_file(command, "SCENE", options.scene);
  add_file(command, "TARGET", options.target, "An image of the scene");
  command.add_option("--material", options.materials, "The materials to fit")->type_name("NAME")->required();
  command
      .add_option("--free", options.free,
                  "Of emissive, ambient, diffuse, specular, shininess and specular_model; by default the middle four")
      ->type_name("KEY,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_mask(command, options.mask);
  add_text(command, "-o,--output", options.output, "A .json material file, with {material} for several, or an .mtl")
      ->type_name("FILE");
  add_scene_options(command, shared);
  command.footer("Example:\n  lambent fit scene.json frame.png --material red -o red.json");
}

void describe_tune(CLI::App& command, TuneOptions& options, SceneOptions& shared) {
  add_file(command, "SCENE", options.scene);
  add_text(command, "--target", options.target, "An image to compare with and fit to")->type_name("IMAGE");
  add_number(command, "--port", options.port, 0, 65535, "On 127.0.0.1; by default any free one");
  add_scene_options(command, shared);
  command.footer("Example:\n  lambent tune scene.json --target frame.png");
}

void describe_batch(CLI::App& command, BatchOptions& options, SceneOptions& shared) {
  add_file(command, "JOBS", options.jobs, "A jobs file");
  command.add_flag("--force", options.force, "Also render what is up to date");
  command.add_flag("--dry-run", options.dry_run, "List what would be rendered, and why");
  add_number(command, "--task-timeout", options.task_timeout, 0.001, 1e6, "Give up on a task after so long")
      ->type_name("SECONDS");
  command.add_option("--report", options.reports, "Write the result as .json or .html; may be repeated; fills {shard}")
      ->type_name("FILE")
      ->allow_extra_args(false);
  add_text(command, "--records", options.records, "Where to note what was rendered; by default beside JOBS")
      ->type_name("DIR");
  add_number(command, "--cache", options.cache_megabytes, 0, 1 << 30, "Memory for assets that later tasks may use; 256")
      ->type_name("MB");
  add_text(command, "--shard", options.shard, "Run only part I of N, from 0")->type_name("I/N");
  command.add_flag("--print-commands", options.print_commands, "Print a lambent render line for each task instead")
      ->excludes("--dry-run", "--report");
  CLI::Option* slurm = command.add_flag("--slurm", options.slurm, "Submit the shards as a Slurm job array")
                           ->excludes("--shard", "--print-commands");
  slurm->needs(add_number(command, "--shards", options.shards, 1, limits::shards, "How many")->needs(slurm));
  command.add_flag("--wait", options.wait, "Wait for the array, and sum up its reports")->needs(slurm);
  command.add_flag("--print-script", options.print_script, "Print the array's script instead")->needs(slurm);
  command.add_option("SBATCH_OPTION", options.sbatch_options, "After --, options for sbatch")
      ->type_name("")
      ->needs(slurm);
  add_threads_and_json(command, shared);
  command.footer(R"(Exits 1 if some tasks failed. Examples:
  lambent batch jobs.json --report report.html
  lambent batch jobs.json --print-commands | parallel
  lambent batch jobs.json --slurm --shards 20 --wait -- --cpus-per-task=8 --time=2:00:00)");
}

void describe_materials(CLI::App& command, std::optional<std::string>& name, SceneOptions& /*shared*/) {
  add_text(command, "NAME", name, "Print this one's file")->type_name("");
  command.footer("Examples:\n  lambent materials gold > my-gold.json\n  lambent render library:gold");
}

std::vector<Command> add_commands(CLI::App& app, SceneOptions& shared) {
  return {add_command(app, "render", "Render a scene, a model or a material to an image", shared, describe_render,
                      run_render),
          add_command(app, "check", "Load scenes without rendering; list contents, files and warnings", shared,
                      describe_check, run_check),
          add_command(app, "init", "Write a commented scene to start from", shared, describe_init, run_init),
          add_command(app, "probe", "Explain one pixel, from its ray to its bytes", shared, describe_probe, run_probe),
          add_command(app, "compare", "Measure how an image differs from a scene or another image", shared,
                      describe_compare, run_compare),
          add_command(app, "diagnose", "Name the mistakes in a rasterizer's image of a scene", shared,
                      describe_diagnose, run_diagnose),
          add_command(app, "sweep", "Draw a contact sheet over one or two values", shared, describe_sweep, run_sweep),
          add_command(app, "fit", "Find materials' coefficients from a target image", shared, describe_fit, run_fit),
          add_command(app, "tune", "Change materials, lights and the camera live, in a browser", shared, describe_tune,
                      run_tune),
          add_command(app, "batch", "Render the tasks of a jobs file that are not up to date", shared, describe_batch,
                      run_batch),
          add_command(app, "materials", "List the library of materials", shared, describe_materials, run_materials)};
}

/// Names the first argument that nothing took, and what it may have been meant for.
void refuse_leftovers(const CLI::App& app) {
  const std::vector<std::string> left = app.remaining(true);
  const auto stray = std::ranges::find_if(left, [](const std::string& word) { return word != "--"; });
  if (stray == left.end()) return;
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
  std::vector<std::string> names;
  for (const CLI::App* subcommand : command.get_subcommands({})) names.push_back(subcommand->get_name());
  for (const CLI::Option* option : command.get_options()) {
    if (option->nonpositional()) names.push_back(option->get_name());
  }
  const std::vector<std::string_view> known{names.begin(), names.end()};
  const std::string word = stray->substr(0, stray->find('='));
  throw InputError{"unexpected argument " + *stray,
                   likely_meant(word, known) ? suggest(word, known) : "see lambent --help"};
}

}  // namespace

ExitCode run_command_line(int argc, const char* const* argv) {
  CLI::App app{"Lambent: the exact answer to the classic lighting equation, with shadow rays.", "lambent"};
  app.set_version_flag("--version", "lambent " LAMBENT_VERSION);
  app.require_subcommand(0, 1)->allow_extras();
  app.footer(R"(Examples:
  lambent render model.obj                       a framed, lit picture of a model
  lambent init && lambent render scene.json      a scene to start from
  lambent render --help                          the options of a command

Exit codes: 0 done, 1 the answer is no, 2 bad usage or input, 3 the system failed, 130 or 143 interrupted.)");
  SceneOptions shared;
  const std::vector<Command> commands = add_commands(app, shared);
  std::vector<CLI::App*> parsers = app.get_subcommands({});
  parsers.push_back(&app);
  for (CLI::App* parser : parsers)
    parser->add_flag_callback(
        "-q,--quiet", [&] { shared.quiet = true; }, "Print only warnings and errors");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return done;
  } catch (const CLI::ParseError& error) {
    throw InputError{error.what(), "see lambent --help"};
  }
  refuse_leftovers(app);
  if (app.get_subcommands().empty()) {
    print_status(app.help());
    return bad_input;
  }
  ExitCode code = done;
  with_threads(shared.threads,
               [&] { code = std::ranges::find(commands, app.get_subcommands()[0], &Command::parser)->run(); });
  return code;
}

}  // namespace lambent
