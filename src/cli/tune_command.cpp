#include "cli/commands.h"
#include "tuner/server.h"

namespace lambent {
namespace {

struct TuneArguments {
  std::string scene;
  std::optional<Path> target;
  int port = 0;
};

ExitCode run_tune_command(const TuneArguments& arguments, const CommonOptions& common) {
  Console console{common.quiet};
  Guard guard;
  Tuner tuner{open_with(arguments.scene, scene_options(common)),
              arguments.target ? load_image(*arguments.target, guard) : nullptr};
  warn_of(tuner.warnings(), console.monitor());
  serve(tuner, arguments.port, [&](const std::string& address) {
    console.print(common.json ? to_text({{"address", address}}) : address + '\n');
    if (!common.quiet) console.status("open that address in a browser; Ctrl-C ends the tuner");
  });
  return done;
}

}  // namespace

Run describe_tune(CLI::App& command, CommonOptions& common) {
  const auto arguments = std::make_shared<TuneArguments>();
  add_file(command, "SCENE", arguments->scene);
  add_text(command, "--target", arguments->target, "An image to compare with and fit to")->type_name("IMAGE");
  add_number(command, "--port", arguments->port, 0, 65535, "On 127.0.0.1; by default a free one");
  add_scene_options(command, common);
  command.footer("Example:\n  lambent tune scene.json --target frame.png");
  return [arguments, &common] { return run_tune_command(*arguments, common); };
}

}  // namespace lambent
