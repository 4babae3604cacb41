#pragma once

#include "cli/console.h"
#include "dataset/dataset.h"
#include "library/batch_job.h"
#include "library/compare_job.h"
#include "library/fit_job.h"
#include "library/render_job.h"
#include "library/sweep_job.h"

namespace lambent {

/// All that a command line can say. Each command fills and reads its own part.
struct Arguments {
  std::string file;  ///< the command's first argument
  Strings files;
  std::optional<std::string> name;
  std::optional<ImageInput> image;
  std::optional<Path> model;
  SceneOptions scene;  ///< without its sets, which are in the next two
  Strings assignments;
  std::optional<std::string> set_folder;
  RenderOptions render;
  CompareOptions compare;
  SweepOptions sweep;
  FitOptions fit;
  BatchOptions batch;
  DatasetOptions dataset;
  Pixel pixel{0};
  std::optional<int> sample;
  std::size_t schema = 0;
  int port = 0;
  int threads = 0;
  bool watch = false;
  bool json = false;
  bool quiet = false;
};

struct Command {
  std::string name;
  const char* summary;
  ExitCode (*run)(const Arguments&, Console&);  ///< throws InputError or SystemError where it cannot go on
  Options options;
  const char* footer;
};

/// Their options fill in `given`.
std::vector<Command> commands_for(Arguments& given);

}  // namespace lambent
