#include <fmt/format.h>

#include "batch/batch_report.h"
#include "core/stopwatch.h"
#include "core/text.h"
#include "io/bytes.h"
#include "io/outputs.h"

namespace lambent {
namespace {

/// Each task of the array runs `command` with its own --shard, in the current folder.
std::string slurm_script(std::span<const std::string> command, int shards, bool threads_as_allotted) {
  std::vector<std::string> words;
  std::ranges::transform(command, std::back_inserter(words), shell_quoted);
  return fmt::format(R"(#!/bin/sh
#SBATCH --job-name=lambent
#SBATCH --array=0-{}
cd {} || exit
exec {} --shard "$SLURM_ARRAY_TASK_ID/{}"{}
)",
                     shards - 1, shell_quoted(std::filesystem::current_path().string()), fmt::join(words, " "), shards,
                     threads_as_allotted ? R"( --threads "${SLURM_CPUS_ON_NODE:-0}")" : "");
}

/// Throws InputError if the cluster's MaxArraySize, or else Slurm's default for it, does not allow so many.
void check_array_size(int shards) {
  std::string configuration;
  try {
    configuration = Child{{"scontrol", "show", "config"}}.converse("");
  } catch (const SystemError&) {
    // A script may be printed where there is no Slurm.
  }
  const std::size_t equals = configuration.find('=', configuration.find("MaxArraySize"));
  const std::string rest = equals == std::string::npos ? "" : configuration.substr(equals + 1);
  const int most = parse_number<int>(trimmed(rest.substr(0, rest.find('\n')))).value_or(1001);
  if (shards > most)
    throw InputError{fmt::format("--shards {}: Slurm's MaxArraySize allows {}", shards, most),
                     "each shard can render many tasks"};
}

/// Returns the job's id; with `wait`, once the job has ended. Throws SystemError if sbatch does not take it.
std::string submit_to_slurm(const std::string& script, std::span<const std::string> options, bool wait) {
  std::vector<std::string> words{"sbatch", "--parsable"};
  if (wait) words.emplace_back("--wait");
  const auto hides_the_id = [](const std::string& word) {
    return word == "-Q" || (word.starts_with("--qui") && std::string_view{"--quiet"}.starts_with(word));
  };
  std::ranges::remove_copy_if(options, std::back_inserter(words), hides_the_id);
  Child sbatch{words};
  const std::string printed = sbatch.converse(script);
  const int code = sbatch.wait();
  // It prints ID or ID;CLUSTER. With --wait its exit code is that of the job.
  std::string id{trimmed(std::string_view{printed}.substr(0, printed.find(';')))};
  if (id.empty() || (code != 0 && !wait))
    throw SystemError{fmt::format("sbatch did not submit the job (exit code {})", code)};
  return id;
}

/// The name of the `reports` has {shard}. Tasks that a shard did not get to have failed, unless its disk was full.
BatchResult gather_shard_reports(const Tasks& tasks, int shards, const std::string& reports) {
  BatchResult whole{std::vector<TaskResult>(tasks.size())};
  int shard = 0;
  for (const std::vector<std::size_t>& own : split_into_shards(tasks, static_cast<std::size_t>(shards))) {
    BatchResult part = read_batch_report(fill_shard(reports, shard));
    if (part.tasks.size() != own.size()) {
      part.tasks.assign(own.size(),
                        failure(fmt::format("shard {} left no report on its tasks", shard),
                                "it was cancelled, ran out of time or could not start; see its slurm-*.out"));
    }
    const TaskResult not_reached = failure(fmt::format("shard {} was stopped before this task was done", shard),
                                           "it was cancelled or ran out of time");
    for (std::size_t i = 0; i < own.size(); ++i)
      whole.tasks[own[i]] = part.tasks[i].status == Status::pending && !part.disk_full ? not_reached : part.tasks[i];
    whole.disk_full = whole.disk_full || part.disk_full;
    ++shard;
  }
  return whole;
}

}  // namespace

BatchOutcome run_on_slurm(const BatchPlan& plan, const Records& records, const BatchOptions& options, Strings command) {
  const Stopwatch watch;
  check_array_size(options.shards);
  const bool only_print = options.print_script || options.dry_run;
  const Path folder = std::filesystem::absolute(records.folder / ("slurm-" + random_token()));
  const std::string reports = pattern_for(folder.string()) + "/{shard}.json";
  if (options.wait && !only_print) command.insert(command.end(), {"--report", reports});
  const std::string script = slurm_script(command, options.shards, options.threads == 0);
  if (only_print) return BatchNotice{{{"script", script}}, script};
  const std::string id = submit_to_slurm(script, options.sbatch_options, options.wait);
  if (!options.wait)
    return BatchNotice{{{"job_id", id}, {"shards", options.shards}}, "submitted job " + printable(id) + '\n'};
  BatchResult result = gather_shard_reports(plan.tasks, options.shards, reports);
  for (int shard = 0; shard < options.shards; ++shard)
    remove_file(Guard{}.given(fill_shard(reports, shard), "--report"));
  return FinishedBatch{plan.title, plan.tasks, std::move(result), watch.seconds()};
}

}  // namespace lambent
