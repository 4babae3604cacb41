#include "cli/commands.h"
#include "library/fit_job.h"

namespace lambent {
namespace {

struct FitArguments {
  std::string scene;
  std::optional<ImageInput> target;
  FitOptions options;
};

ExitCode run_fit_command(const FitArguments& arguments, const CommonOptions& common) {
  Console console{common.quiet};
  const bool is_saved = fit_scene(
      open_with(arguments.scene, scene_options(common)), arguments.target, arguments.options, console.monitor(),
      [&](const FitResult& result) { print_result(console, common, result.json, result.text); });
  return is_saved ? done : answered_no;
}

}  // namespace

Run describe_fit(CLI::App& command, CommonOptions& common) {
  const auto arguments = std::make_shared<FitArguments>();
  auto& options = arguments->options;
  add_file(command, "SCENE", arguments->scene);
  add_text(command, "TARGET", arguments->target, "An image of the scene")->type_name("");
  add_text(command, "--views", options.views, "Several images with their cameras: a NeRF transforms.json")
      ->type_name("FILE");
  command
      .add_option("--free", options.free,
                  "Paths such as camera or lights.key.position, or keys of a material; by default ambient, diffuse, "
                  "specular and shininess")
      ->type_name("PATH,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--material", options.materials, "The materials whose keys are free; by default all")
      ->type_name("NAME");
  add_mask(command, options.mask);
  command.add_flag("--save", options.save, "Write the values into the files that they came from");
  add_text(command, "-o,--output", options.output, "A .json material file, with {material} for several, or an .mtl")
      ->type_name("FILE");
  command.add_flag("--force", options.force, "Overwrite the scene's files even if the fit is poor");
  add_text(command, "--report", options.report, "An .html page with the pictures, or a .json file")->type_name("FILE");
  add_scene_options(command, common);
  command.footer(R"(Examples:
  lambent fit scene.json frame.png --material red -o red.json
  lambent fit scene.json frame.png --free camera,lights.key.position --save)");
  return [arguments, &common] { return run_fit_command(*arguments, common); };
}

}  // namespace lambent
