#include "cli/arguments.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/commands.h"
#include "core/limits.h"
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

void add_scene_options(CLI::App& command, SceneOptions& options) {
  command.add_option("--set", options.assignments, "Change a value of the scene; may be repeated")
      ->type_name("PATH=VALUE")
      ->allow_extra_args(false);
  add_text(command, "--size", options.size, "Image size in pixels")->type_name("WxH");
  add_number(command, "--samples", options.samples, 1, limits::samples, "Samples a pixel");
  add_number(command, "--frame", options.frame, 0, limits::frames, "The frame to show, from 0");
  add_number(command, "--time", options.time, -limits::magnitude, limits::magnitude, "The moment to show")
      ->type_name("SECONDS")
      ->excludes("--frame");
  add_number(command, "--threads", options.threads, 0, limits::threads, "Threads to use; by default one a core");
  command.add_flag("--allow-missing", options.allow_missing, "Only warn of a missing texture or MTL file");
  command.add_flag("--model-camera", options.model_camera, "Use the first camera of a glTF or Collada model");
  command.add_flag("--model-lights", options.model_lights, "Use the lights of a glTF or Collada model");
  command.add_flag("--json", options.json, "Print the result as one JSON value");
}

CLI::App* add_render(CLI::App& app, RenderOptions& options, SceneOptions& scene_options) {
  CLI::App& command = *app.add_subcommand("render", "Render a scene, a model or a material to an image");
  command.add_option("SCENE", options.scene, "A scene, model or material file")->required()->type_name("");
  add_text(command, "-o,--output", options.output,
           "A .png, .exr, .tif, .jpg or .ppm; by default the scene's stem with .png")
      ->type_name("FILE");
  add_scene_options(command, scene_options);
  add_text(command, "--frames", options.frames, "Frames A to B, or all; fills {frame} or {frame:04} in FILE")
      ->type_name("A:B")
      ->excludes("--frame", "--time");
  add_number(command, "--bit-depth", options.bit_depth, 8, 32, "Bits a channel: 8, 16 (half floats in an EXR) or 32");
  add_text(command, "--stats", options.stats, "Write seconds and ray counts as JSON")->type_name("FILE");
  return command.footer(R"(Examples:
  lambent render scene.json
  lambent render model.obj -o front.png --size 1920x1080 --set camera.orbit.azimuth=0
  lambent render scene.json -o linear.exr --samples 16 --set materials.gold.shininess=64
  lambent render scene.json --frames 0:299 -o 'frames/{frame:04}.png')");
}

CLI::App* add_check(CLI::App& app, std::vector<std::string>& scenes, SceneOptions& options) {
  CLI::App& command = *app.add_subcommand("check", "Load scenes without rendering; list contents, files and warnings");
  command.add_option("SCENE", scenes, "Scene, model or material files")->required()->type_name("");
  add_scene_options(command, options);
  return command.footer(R"(Examples:
  lambent check model.obj
  lambent check scenes/*.json --json)");
}

void add_init(CLI::App& app, InitOptions& options) {
  CLI::App& command = *app.add_subcommand("init", "Write a commented scene to start from");
  add_text(command, "SCENE", options.scene, "The file to write; by default scene.json")->type_name("");
  add_text(command, "--from", options.model, "Build the scene around this model")->type_name("MODEL");
  command.footer(R"(Examples:
  lambent init
  lambent init teapot.json --from models/teapot.obj)");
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

Exit codes: 0 done, 2 bad usage or input, 3 the system failed, 130 or 143 interrupted.)");
  SceneOptions scene_options;
  RenderOptions render_options;
  InitOptions init_options;
  std::vector<std::string> checked;
  const CLI::App* render = add_render(app, render_options, scene_options);
  const CLI::App* check = add_check(app, checked, scene_options);
  add_init(app, init_options);
  bool quiet = false;
  std::vector<CLI::App*> commands = app.get_subcommands({});
  commands.push_back(&app);
  for (CLI::App* command : commands)
    command->add_flag_callback(
        "-q,--quiet", [&] { quiet = true; }, "Print only warnings and errors");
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
  if (*render) return run_render(render_options, scene_options, quiet);
  return *check ? run_check(checked, scene_options, quiet) : run_init(init_options, quiet);
}

}  // namespace lambent
