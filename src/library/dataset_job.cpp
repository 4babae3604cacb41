#include "library/dataset_job.h"

#include <fmt/core.h>

namespace lambent {
namespace {

std::vector<std::string> dataset_command(const DatasetOptions& options) {
  std::vector<std::string> words{"dataset"};
  std::ranges::transform(options.models, std::back_inserter(words), file_argument);
  const auto add = [&](std::string_view option, const auto& value) {
    words.push_back(fmt::format("{}={}", option, value));
  };
  const auto add_if_given = [&](std::string_view option, const auto& value) {
    if (value) add(option, *value);
  };
  add("--output", options.output);
  add("--layout", layout_words.at(static_cast<std::size_t>(options.layout)));
  add("--views", options.views);
  add("--fov", options.fov);
  if (options.upper_half) words.emplace_back("--upper-half");
  add_if_given("--distance", options.distance);
  add_if_given("--depth-scale", options.depth_scale);
  add_if_given("--seed", options.seed);
  add_if_given("--scene", options.scene);
  add_if_given("--size", options.size);
  add_if_given("--samples", options.samples);
  add_if_given("--up", options.up);
  for (const std::string& set : options.sets) add("--set", set);
  for (const std::string& aov : options.aovs) add("--aov", aov);
  return words;
}

}  // namespace

BatchPlan plan_dataset(const DatasetOptions& options) {
  const auto dataset = std::make_shared<const Dataset>(options);
  const auto views = static_cast<std::size_t>(options.views);
  const Tasks tasks{dataset->model_count() * views,
                    [dataset, views](std::size_t i) { return dataset->task(i / views, static_cast<int>(i % views)); },
                    [views](std::size_t i) { return i / views; }};
  return {.tasks = tasks,
          .title = options.output,
          .home = options.output,
          .command = dataset_command(options),
          .inputs = {options.scene.value_or("")},
          .prepare = [dataset](const Records& records,
                               const Monitor& monitor) { warn_of(dataset->prepare(records), monitor); },
          .groups = {std::bind_front(&Dataset::open_model, dataset), std::bind_front(&Dataset::write_poses, dataset)}};
}

}  // namespace lambent
