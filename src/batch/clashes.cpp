#include <fmt/core.h>

#include <unordered_set>

#include "batch/runner.h"
#include "core/text.h"

namespace lambent {
namespace {

/// What is at stake if the pending tasks write their files.
enum class Stake : std::uint8_t { nothing, earlier_outputs, anything };

/// Whether a model that misses a texture may look for it there.
bool is_searched(const Path& folder) {
  std::error_code ignored;
  const auto is_model = [](const Path& file) { return is_model_file(file) || extension_of(file) == ".mtl"; };
  return std::ranges::any_of(std::filesystem::directory_iterator{folder / ".", ignored}, is_model) ||
         equal_ignoring_case(folder.filename().native(), "textures");
}

Stake stake_of(const Tasks& tasks, std::span<const std::size_t> pending, const Records& records) {
  std::unordered_set<std::string> folders;
  Stake stake = Stake::nothing;
  for (const std::size_t i : pending) {
    const Task task = tasks[i];
    for (const Path& file : files_of(task)) {
      if (stamp_of(file).empty()) {
        if (folders.insert(file.parent_path()).second && is_searched(file.parent_path())) return Stake::anything;
      } else if (stamp_of(record_file(records, task.output)).empty()) {
        return Stake::anything;
      } else {
        stake = Stake::earlier_outputs;
      }
    }
  }
  return stake;
}

bool holds_only_numbers(const Node& node) {
  if (const auto* list = std::get_if<List>(&node.value))
    return !list->empty() && std::ranges::all_of(*list, holds_only_numbers);
  const auto* members = std::get_if<Members>(&node.value);
  if (members == nullptr) return std::holds_alternative<double>(node.value);
  return !members->empty() && std::ranges::all_of(*members, holds_only_numbers, &Member::node);
}

/// One task for each set of files that the tasks may read. Overrides that hold only numbers name none.
Tasks distinct_readers(const Tasks& tasks) {
  return first_of_each(tasks, [&](std::size_t i) {
    const Task task = tasks[i];
    std::string key = task.scene;
    for (const Override& set : task.scene_options.sets) {
      if (set.path[0].key != "camera" && !holds_only_numbers(set.value)) key += set.assignment;
    }
    return std::hash<std::string>{}(key);
  });
}

}  // namespace

void fail_clashes(const Tasks& own, const Tasks& whole, const RunSettings& settings, BatchResult& result) {
  const Records& records = settings.worker.records;
  std::vector<std::size_t> pending;
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (result.tasks[i].status == Status::pending) pending.push_back(i);
  }
  const Stake stake = stake_of(own, pending, records);
  const Tasks readers = stake == Stake::nothing ? Tasks{} : distinct_readers(whole);
  if (readers.size() < 2) return;  // each task guards what it reads itself

  // For the sake of its own earlier pictures, a shard does not load the models of all others.
  const bool trusts_any_record = stake == Stake::earlier_outputs && own.size() < whole.size();
  std::set<std::string> inputs;
  std::vector<std::size_t> unknown;
  for (std::size_t i = 0; i < readers.size(); ++i) {
    const Task task = readers[i];
    const std::optional<Record> record = read_record(records, task.output);
    if (record && (trusts_any_record || record->task == task_digest(records, task)) && !any_changed(record->inputs)) {
      for (const auto& input : record->inputs) inputs.insert(input.first);
    } else {
      unknown.push_back(i);
    }
  }
  const Guard guard = guard_of_inputs(select_tasks(readers, std::move(unknown)), settings, std::move(inputs));
  for (const std::size_t i : pending) {
    const Task task = own[i];
    std::vector<Path> files = files_of(task);
    // It removes the earlier outputs that it no longer has.
    for (const auto& earlier : recorded_files(read_record(records, task.output).value_or(Record{}), task.output))
      files.push_back(earlier.first);
    const auto clash = std::ranges::find_if(files, [&](const Path& file) { return guard.input_at(file).has_value(); });
    if (clash == files.end()) continue;
    result.tasks[i] =
        failure(fmt::format("the output {} is a file that a task of this batch uses or looks for", clash->string()),
                "choose another name, such as one in a folder of its own");
    settings.finished(i, result.tasks[i], 0, pending.size());
  }
}

}  // namespace lambent
