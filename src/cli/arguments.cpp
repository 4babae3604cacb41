#include "cli/arguments.h"

#include "cli/commands.h"
#include "core/parallel.h"

namespace lambent {
namespace {

/// Returns what runs each, by its name.
std::map<std::string, Run> add_commands(CLI::App& app, CommonOptions& common) {
  std::map<std::string, Run> runs;
  const auto add = [&](const char* name, Run (*describe)(CLI::App&, CommonOptions&), const char* summary) {
    runs[name] = describe(*app.add_subcommand(name, summary), common);
  };
  add("render", describe_render, "Render a scene, a model or a material to an image");
  add("check", describe_check, "Load scenes without rendering; list contents, files and warnings");
  add("init", describe_init, "Write a commented scene to start from");
  add("probe", describe_probe, "Explain one pixel, from its ray to its bytes");
  add("compare", describe_compare, "Measure how an image differs from a scene or another image");
  add("diagnose", describe_diagnose, "Name the mistakes in a rasterizer's image of a scene");
  add("sweep", describe_sweep, "Draw a contact sheet over one or two values");
  add("fit", describe_fit, "Find materials' coefficients from a target image");
  add("tune", describe_tune, "Change materials, lights and the camera live, in a browser");
  add("batch", describe_batch, "Render the tasks of a jobs file that are not up to date");
  add("dataset", describe_dataset, "Render many views of many models, with depth, masks and poses");
  add("materials", describe_materials, "List the library of materials");
  add("schema", describe_schema, "Print the JSON Schema of a kind of file, with every key");
  return runs;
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
  CommonOptions common;
  const std::map<std::string, Run> runs = add_commands(app, common);
  std::vector<CLI::App*> parsers = app.get_subcommands({});
  parsers.push_back(&app);
  for (CLI::App* parser : parsers)
    parser->add_flag_callback(
        "-q,--quiet", [&] { common.quiet = true; }, "Print only warnings and errors");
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
  with_process_threads(common.threads, [&] { code = runs.at(app.get_subcommands()[0]->get_name())(); });
  return code;
}

}  // namespace lambent
