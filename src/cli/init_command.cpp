#include "cli/commands.h"
#include "library/init_job.h"

namespace lambent {
namespace {

struct InitArguments {
  std::optional<Path> scene;
  std::optional<Path> model;
};

/// It lies near the program, when that is installed and where it was built.
std::optional<Path> find_schema() {
  for (const char* folder : {"schemas", "../share/lambent/schemas"}) {
    Path schema = (read_symlink(this_program).parent_path() / folder / "scene.schema.json").lexically_normal();
    if (exists(schema)) return schema;
  }
  return std::nullopt;
}

ExitCode run_init_command(const InitArguments& arguments, const CommonOptions& common) {
  Console console{common.quiet};
  const Path scene = arguments.scene.value_or("scene.json");
  write_starter(scene, arguments.model, find_schema(), console.monitor());
  if (!common.quiet) console.print(printable(scene.string()) + '\n');
  return done;
}

}  // namespace

Run describe_init(CLI::App& command, CommonOptions& common) {
  const auto arguments = std::make_shared<InitArguments>();
  add_text(command, "SCENE", arguments->scene, "The file to write; by default scene.json")->type_name("");
  add_text(command, "--from", arguments->model, "Build the scene around this model")->type_name("MODEL");
  command.footer(R"(Examples:
  lambent init
  lambent init teapot.json --from models/teapot.obj)");
  return [arguments, &common] { return run_init_command(*arguments, common); };
}

}  // namespace lambent
