#include "library/batch_job.h"

#include <fmt/ranges.h>

#include "batch/jobs.h"
#include "core/parallel.h"
#include "core/stopwatch.h"
#include "core/text.h"
#include "io/outputs.h"
#include "io/writing.h"

namespace lambent {
namespace {

struct Shard {
  int index = 0;
  int count = 1;
};

Shard shard_of(const BatchOptions& options) {
  const std::string text = options.shard.value_or("0/1");
  const std::size_t slash = text.find('/');
  const Shard shard{parse_number<int>(text.substr(0, slash)).value_or(-1),
                    parse_number<int>(text.substr(slash + 1)).value_or(0)};
  if (shard.index >= 0 && shard.index < shard.count && shard.count <= limits::shards) return shard;
  throw InputError{fmt::format("--shard {}: expected I/N with 0 <= I < N <= {}", text, limits::shards),
                   "I counts from 0, so the shards of four are 0/4 to 3/4"};
}

/// Those that this call is to deal with.
Tasks own_tasks(Tasks tasks, const BatchOptions& options, const Shard& shard) {
  const int parts = options.slurm ? options.shards : shard.count;
  if (tasks.size() > limits::tasks * static_cast<std::size_t>(parts)) {
    throw InputError{fmt::format("{} tasks are past the limit of {} in one process", tasks.size(), limits::tasks),
                     "spread them with --shard or --slurm"};
  }
  if (options.allow_missing) {
    tasks.make = [make = tasks.make](std::size_t i) {
      Task task = make(i);
      task.scene_options.allow_missing = true;
      return task;
    };
  }
  if (shard.count == 1) return tasks;
  auto shards = split_into_shards(tasks, static_cast<std::size_t>(shard.count));
  return select_tasks(tasks, std::move(shards[static_cast<std::size_t>(shard.index)]));
}

bool is_for_each_shard(const std::string& report) { return fill_shard(report, 0) != report; }

void check_reports(const BatchPlan& plan, const BatchOptions& options, const Shard& shard) {
  Guard guard;
  for (const Path& input : plan.inputs) guard.protect(input);
  for (std::size_t i = 0; i < plan.tasks.size() && !options.reports.empty(); ++i) {
    if (i > 0 && plan.tasks.group_of(i) == plan.tasks.group_of(i - 1)) continue;
    if (const Path scene = plan.tasks[i].scene; !is_model_file(scene)) guard.protect(scene);
  }
  for (const std::string& report : options.reports) {
    if (extension_of(report) != ".json" && extension_of(report) != ".html")
      throw InputError{fmt::format("--report {}: cannot tell the form from the name", report),
                       "end it in .json or .html"};
    if (options.slurm && !options.wait && !is_for_each_shard(report))
      throw InputError{fmt::format("--report {}: every shard would write it", report),
                       "put {shard} in the name, or add --wait"};
    const Path file = fill_shard(report, shard.index);
    guard.given(file, "--report");
    if (extension_of(file) == ".json" && is_regular_file(file) && file_size(file) > 0 && !is_batch_report(file))
      throw InputError{fmt::format("--report {} would overwrite a file that is not a report", file.string()),
                       "choose another name"};
  }
}

/// What each shard of an array runs, but for its --shard.
Strings shard_command(const BatchPlan& plan, BatchOptions options) {
  std::erase_if(options.reports, std::not_fn(is_for_each_shard));
  const Words of_the_array{"dry_run", "slurm", "shards", "wait", "print_script", "SBATCH_OPTION"};
  Strings words = arguments_for(without(options_of(options), of_the_array));
  words.insert(words.begin(), plan.arguments.begin(), plan.arguments.end());
  words.insert(words.begin(), {canonical(options.program).string(), plan.command});
  if (options.threads != 0) words.insert(words.end(), {"--threads", std::to_string(options.threads)});
  return words;
}

BatchNotice spell_out(const BatchPlan& plan, const Tasks& tasks, RunSettings settings) {
  BatchResult result{std::vector<TaskResult>(tasks.size())};
  settings.finished = [&](std::size_t task, const TaskResult&, std::size_t, std::size_t) {
    throw InputError{fmt::format("the task for {} would write a file that another task uses or looks for",
                                 tasks[task].output.string()),
                     "choose another name, such as one in a folder of its own"};
  };
  fail_clashes(tasks, plan.tasks, settings, result);
  Strings lines;
  const Path program = canonical(settings.worker.program);
  for (std::size_t i = 0; i < tasks.size(); ++i) lines.push_back(render_command(program, tasks[i]));
  return {{{"commands", lines}}, fmt::format("{}{}", fmt::join(lines, "\n"), lines.empty() ? "" : "\n")};
}

}  // namespace

Options options_of(BatchOptions& options) {
  const Option slurm = excluding({"shard"}, {"slurm", options.slurm, "", "Submit the shards as a Slurm job array"});
  return {{"force", options.force, "", "Also render what is up to date; a data set keeps edited files as .old"},
          {"allow_missing", options.allow_missing, "", "Only warn of a missing texture or MTL file"},
          {"dry_run", options.dry_run, "", "List what would be rendered, and why"},
          {"task_timeout", options.task_timeout, "SECONDS", "Give up on a task after so long", {0.001, 1e6}},
          {"report", options.reports, "FILE", "Write the result as .json or .html; may be repeated; fills {shard}"},
          {"records", options.records, "DIR", "Where to note what was rendered"},
          {"cache", options.cache_megabytes, "MB", "Memory for assets that later tasks may use; 256", {0, 1 << 30}},
          {"shard", options.shard, "I/N", "Run only part I of N, from 0"},
          needing("shards", slurm),
          needing("slurm", {"shards", options.shards, "N", "How many", {1, limits::shards}}),
          needing("slurm", {"wait", options.wait, "", "Wait for the array, and sum up its reports"}),
          needing("slurm", {"print_script", options.print_script, "", "Print the array's script instead"}),
          needing("slurm", {"SBATCH_OPTION", options.sbatch_options, "", "After --, options for sbatch"})};
}

BatchPlan plan_jobs(Path jobs_file) {
  const Strings arguments = arguments_for({{"JOBS", jobs_file}});
  return {read_jobs(jobs_file), jobs_file, jobs_file.parent_path(), "batch", arguments, {jobs_file}};
}

BatchOutcome run_batch(const BatchPlan& plan, const BatchOptions& options, const Monitor& monitor,
                       const std::function<void(const Task&, const TaskResult&)>& finished) {
  const Stopwatch watch;
  const Shard shard = shard_of(options);
  const Tasks tasks = own_tasks(plan.tasks, options, shard);
  check_reports(plan, options, shard);
  const Records records = records_for(plan.home, options.records, options.program);
  if (options.slurm && !options.print_commands)
    return run_on_slurm(plan, records, options, shard_command(plan, options));
  const auto report = [&](std::size_t task, const TaskResult& result, std::size_t done, std::size_t total) {
    finished(tasks[task], result);
    monitor.progress(static_cast<double>(done) / static_cast<double>(total), fmt::format("task {} of {}", done, total));
  };
  const WorkerSettings worker{records, thread_count(),
                              static_cast<std::size_t>(options.cache_megabytes.value_or(256)) << 20U,
                              options.dry_run ? Errand::dry_run : Errand::render, options.program};
  const RunSettings settings{options, worker, report, monitor.stop, plan.groups};
  if (options.print_commands) return spell_out(plan, tasks, settings);
  if (plan.prepare) {
    const auto guard = [&] { return guard_of_inputs(first_of_each(tasks, tasks.group_of), settings); };
    Outset outset{.records = records, .guard = guard, .dry_run = options.dry_run, .force = options.force};
    for (std::size_t i = 0; i < tasks.size(); ++i) outset.groups.insert(tasks.group_of(i));
    if (auto failed = exists(records.folder) ? try_out(tasks, settings) : std::nullopt) {
      for (std::size_t i = 0; i < tasks.size(); ++i) finished(tasks[i], failed->tasks[i]);
      return FinishedBatch{plan.title, tasks, std::move(*failed), watch.seconds()};
    }
    warn_of(plan.prepare(outset), monitor);
  }
  BatchResult result = run_tasks(tasks, plan.tasks, settings);
  if (plan.finish && !options.dry_run && !result.disk_full && !monitor.stop.stop_requested()) plan.finish(records);
  return FinishedBatch{plan.title, tasks, std::move(result), watch.seconds()};
}

void write_batch_reports(const BatchOptions& options, const FinishedBatch& batch) {
  for (const std::string& report : options.reports) {
    if (options.slurm && is_for_each_shard(report)) continue;
    const Path file = fill_shard(report, shard_of(options).index);
    write_file(Guard{}.given(file, "--report"),
               extension_of(file) == ".json" ? to_text(batch_json(batch)) : batch_page(batch, file));
  }
  if (batch.result.disk_full) throw SystemError{"the disk is full; make room and run the batch again"};
}

}  // namespace lambent
