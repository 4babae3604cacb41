#include "cli/options.h"

namespace lambent {
namespace {

/// An option that takes a number from 0 to `most`, or a fraction such as 2/255.
CLI::Option* add_fraction(CLI::App& command, const std::string& flag, std::optional<double>& target, double most,
                          const char* help) {
  const auto parse = [&target, flag, most](const std::string& text) {
    const std::size_t slash = text.find('/');
    const std::optional<double> divisor = slash == std::string::npos ? 1 : parse_number<double>(text.substr(slash + 1));
    const double number = parse_number<double>(text.substr(0, slash)).value_or(-1) / divisor.value_or(0);
    if (!(number >= 0 && number <= most)) {
      throw InputError{
          fmt::format("{} {}: expected a number {}", flag, text,
                      most < limits::magnitude ? fmt::format("from 0 to {}", most) : "that is not negative"),
          "for example 0.01 or 2/255"};
    }
    target = number;
  };
  return command.add_option_function<std::string>(flag, parse, help);
}

}  // namespace

SceneOptions scene_options(const CommonOptions& common) {
  SceneOptions options = common.scene;
  for (const std::string& assignment : common.assignments)
    options.sets.push_back({assignment, "--set", common.set_folder.value_or("")});
  return options;
}

void print_result(Console& console, const CommonOptions& common, const Json& json, const std::string& text) {
  if (common.json || !common.quiet) console.print(common.json ? to_text(json) : text);
}

void add_threads_and_json(CLI::App& command, CommonOptions& common) {
  add_number(command, "--threads", common.threads, 0, limits::threads, "Threads to use; by default one a core");
  command.add_flag("--json", common.json, "Print the result as one JSON value");
}

void add_scene_options(CLI::App& command, CommonOptions& common) {
  SceneOptions& options = common.scene;
  command.add_option("--set", common.assignments, "Change a value of the scene; may be repeated")
      ->type_name("PATH=VALUE")
      ->allow_extra_args(false);
  add_text(command, "--set-folder", common.set_folder, "What the files in --set are relative to")->type_name("DIR");
  add_text(command, "--size", options.size, "Image size in pixels")->type_name("WxH");
  add_number(command, "--samples", options.samples, 1, limits::samples, "Samples a pixel");
  add_number(command, "--frame", options.frame, 0, limits::frames, "The frame to show, from 0");
  add_number(command, "--time", options.time, -limits::magnitude, limits::magnitude, "The moment to show")
      ->type_name("SECONDS")
      ->excludes("--frame");
  command.add_flag("--allow-missing", options.allow_missing, "Only warn of a missing texture or MTL file");
  command.add_flag("--model-camera", options.model_camera, "Use the first camera of a glTF or Collada model");
  command.add_flag("--model-lights", options.model_lights, "Use the lights of a glTF or Collada model");
  add_text(command, "--up", options.up, "Which axis of a model is up: y or z")->type_name("AXIS");
  add_text(command, "--animation", options.animation, "Which of a glTF model's animations plays")->type_name("NAME");
  add_threads_and_json(command, common);
}

void add_file(CLI::App& command, const char* name, std::string& target, const char* help) {
  command.add_option(name, target, help)->required()->type_name("");
}

void add_bit_depth(CLI::App& command, std::optional<int>& bits) {
  add_number(command, "--bit-depth", bits, 8, 32, "Bits a channel: 8, 16 (half floats in an EXR) or 32");
}

void add_mask(CLI::App& command, std::optional<ImageInput>& mask) {
  add_text(command, "--mask", mask, "Only the pixels that are white in this image count")->type_name("IMAGE");
}

void add_match_options(CLI::App& command, MatchOptions& options) {
  add_fraction(command, "--tolerance", options.tolerance, limits::magnitude,
               "The most that a channel may differ, where white is 1; by default 1/255")
      ->type_name("E");
  add_number(command, "--max-pixels", options.max_pixels, std::size_t{0}, SIZE_MAX,
             "How many pixels may be wrong, in any shape; by default a few stray ones");
  add_fraction(command, "--shift", options.shift, 1,
               "Excuse a pixel whose value the scene takes this near; by default 1/16")
      ->type_name("PIXELS");
  add_fraction(command, "--shadow-slack", options.shadow_slack, 100,
               "Excuse a band this wide on each side of shadows' edges")
      ->type_name("PIXELS");
  add_mask(command, options.mask);
  add_text(command, "--report", options.report, "Write the result as .json, or as an .html page with both images")
      ->type_name("FILE");
}

}  // namespace lambent
