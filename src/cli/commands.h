#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/console.h"
#include "io/image/frame_files.h"

namespace lambent {

/// The options of every command that takes a scene.
struct SceneOptions {
  std::vector<std::string> assignments;
  std::optional<std::string> set_folder;
  std::optional<std::string> size;
  std::optional<int> samples;
  std::optional<double> time;
  std::optional<int> frame;
  int threads = 0;
  bool allow_missing = false;
  bool model_camera = false;
  bool model_lights = false;
  bool json = false;
  bool quiet = false;
};

struct RenderOptions {
  std::string scene;
  std::optional<std::string> output;
  std::optional<std::string> frames;
  std::optional<std::string> stats;
  OutputOptions image;
  bool watch = false;
};

struct ProbeOptions {
  std::string scene;
  int x = 0;
  int y = 0;
  int sample = 0;
};

/// The options of the commands that hold an image against a reference.
struct MatchOptions {
  std::optional<double> tolerance;
  std::optional<std::size_t> max_pixels;
  std::optional<std::string> mask;
  std::optional<std::string> report;
};

struct CompareOptions {
  std::string reference;
  std::string test;
  MatchOptions match;
  std::optional<std::string> diff;
  std::optional<std::string> encoding;
};

struct DiagnoseOptions {
  std::string scene;
  std::string image;
  MatchOptions match;
};

struct SweepOptions {
  std::string scene;
  std::vector<std::string> axes;
  std::optional<std::string> output;
  std::optional<std::string> cells;
  std::optional<int> columns;
  std::optional<int> bit_depth;
};

struct FitOptions {
  std::string scene;
  std::string target;
  std::vector<std::string> materials;
  std::vector<std::string> free;
  std::optional<std::string> mask;
  std::optional<std::string> output;
};

struct TuneOptions {
  std::string scene;
  std::optional<std::string> target;
  int port = 0;
};

struct BatchOptions {
  std::string jobs;
  std::optional<std::string> shard;
  std::optional<std::string> records;
  std::vector<std::string> reports;
  std::optional<double> task_timeout;
  int cache_megabytes = 256;
  bool force = false;
  bool dry_run = false;
  bool print_commands = false;
  bool slurm = false;
  int shards = 1;
  bool wait = false;
  bool print_script = false;
  std::vector<std::string> sbatch_options;
};

struct InitOptions {
  std::optional<std::string> scene;
  std::optional<std::string> model;
};

// Each throws InputError or SystemError where it cannot go on.
ExitCode run_render(const RenderOptions& options, const SceneOptions& scene_options);
ExitCode run_check(const std::vector<std::string>& scenes, const SceneOptions& options);
ExitCode run_init(const InitOptions& options, const SceneOptions& scene_options);
ExitCode run_probe(const ProbeOptions& options, const SceneOptions& scene_options);
ExitCode run_compare(const CompareOptions& options, const SceneOptions& scene_options);
ExitCode run_diagnose(const DiagnoseOptions& options, const SceneOptions& scene_options);
ExitCode run_sweep(const SweepOptions& options, const SceneOptions& scene_options);
ExitCode run_fit(const FitOptions& options, const SceneOptions& scene_options);
ExitCode run_tune(const TuneOptions& options, const SceneOptions& scene_options);
ExitCode run_batch(const BatchOptions& options, const SceneOptions& scene_options);
ExitCode run_materials(const std::optional<std::string>& name, const SceneOptions& options);

}  // namespace lambent
