#include "batch/jobs.h"

#include <fmt/format.h>

#include <unordered_map>
#include <utility>

#include "batch/scene_names.h"
#include "core/text.h"
#include "io/document/json.h"
#include "io/material_library.h"
#include "io/outputs.h"
#include "io/scene/schema.h"
#include "sweep/axis.h"

namespace lambent {
namespace {

/// One choice along an axis of a job.
struct Variation {
  std::vector<Override> sets;
  Placeholders placeholders;
};

/// The elements of a list, or else the value alone.
std::vector<Value> one_or_many(const Value& value) {
  return !value || value.get_if<List>() != nullptr ? value.elements() : std::vector{value};
}

Override override_at(const Value& where, std::string_view path, const std::string& value) {
  where.blame([&] { split_path(std::string{path}); });
  return {fmt::format("{}={}", path, value), "set in " + where.source().name, where.source().folder / "."};
}

std::vector<Override> read_sets(const Value& sets) {
  std::vector<Override> overrides;
  for (const Entry& entry : sets.entries())
    overrides.push_back(override_at(entry.value, entry.name, plain_text(entry.value.node())));
  return overrides;
}

/// A list of values, or text as --vary takes it.
std::vector<Variation> read_axis(const Entry& entry) {
  std::vector<std::string> values;
  if (const auto* text = entry.value.get_if<std::string>()) {
    values = entry.value.blame([&] { return parse_axis(fmt::format("{}={}", entry.name, *text)).values; });
  } else {
    for (const Value& value : entry.value.elements()) values.push_back(plain_text(value.node()));
  }
  if (values.empty()) entry.value.fail("there is no value, so the job would render nothing");
  std::vector<Variation> axis;
  axis.reserve(values.size());
  for (const std::string& value : values)
    axis.push_back({{override_at(entry.value, entry.name, value)}, {{std::string{entry.name}, for_file_name(value)}}});
  return axis;
}

std::vector<std::vector<Variation>> read_axes(const Value& job) {
  std::vector<std::vector<Variation>> axes;
  for (const Entry& entry : job["vary"].entries()) axes.push_back(read_axis(entry));
  if (!job["variants"]) return axes;
  std::vector<Variation>& variants = axes.emplace_back();
  for (const Entry& entry : job["variants"].entries())
    variants.push_back({read_sets(entry.value), {{"variant", std::string{entry.name}}}});
  if (variants.empty()) job["variants"].fail("there is none, so the job would render nothing");
  return axes;
}

/// What all of a job's tasks share.
Task read_shared(const Value& job) {
  Task task{.scene_options = {.sets = read_sets(job["set"])}};
  read_options(job, options_of(task));
  task.scene_options = (job["up"] ? job : job["size"]).blame([&] { return as_sets(task.scene_options); });
  if (const Value file = job["template"]) {
    task.scene = read_path(file);
    const std::vector<Override> room = file.blame([&] { return add_model_slot(open_template(task.scene)); });
    task.scene_options.sets.insert(task.scene_options.sets.begin(), room.begin(), room.end());
  }
  job.blame([&] { check_aov_options(task.options); });
  return task;
}

std::vector<SceneName> read_scenes(const Value& job, const Path& jobs_file) {
  std::vector<SceneName> scenes;
  const auto add = [&](std::vector<SceneName> more) {
    if (scenes.empty()) return scenes.swap(more);
    std::ranges::move(more, std::back_inserter(scenes));
  };
  for (const Value& pattern : one_or_many(job["scene"])) {
    const std::string text = read_text(pattern);
    pattern.blame(
        [&] { add(job["template"] ? find_models(std::array{text}, jobs_file) : match_scenes(jobs_file, text)); });
  }
  if (const Value list = job["scene_list"]) list.blame([&] { add(read_scene_list(jobs_file, read_path(list))); });
  if (scenes.empty()) job.fail("the job names no scene", R"(give it a "scene" or a "scene_list")");
  return scenes;
}

/// Only a turntable or a range with an open end needs the scene. One that cannot be opened gets a task that will say
/// so.
Sequence read_frames(const Value& frames, bool turntable, const Task& task) {
  const SceneOptions& options = task.scene_options;
  if (!frames && !turntable) return {{options.frame.value_or(0), options.frame.value_or(0)}};
  if (frames && frames.get_if<std::string>() == nullptr)
    frames.fail("expected a range in quotes", R"(write "0:299", or "frame" for one)");
  const std::string text = lower_case(trimmed(read_text(frames, "")));
  SceneDocument document;
  try {
    if (turntable || text == "all" || text.ends_with(':')) document = open_scene(task.scene, options.sets);
  } catch (const InputError&) {
    return {};
  }
  if (!frames) return plan_sequence(document, {}, true);
  return frames.blame([&] { return plan_sequence(document, text, turntable); });
}

/// The frames of one scene in a job.
struct FrameRun {
  std::size_t first_task;  ///< among those of the batch
  Sequence sequence;
};

/// All that is needed to make a job's tasks.
struct Job {
  Task shared;
  std::vector<SceneName> scenes;
  std::vector<FrameRun> runs;  ///< one for each scene
  std::vector<std::vector<Variation>> axes;
  std::size_t combinations = 1;
  Path folder;
  std::string output;
  bool has_frames = false;
  bool is_one_file = false;  ///< all frames of a scene are one task, which writes an animated file
  std::size_t end_task = 0;
};

/// What the tasks of one of the job's scenes or models share.
Task task_for(const Job& job, const SceneName& scene) {
  Task task = job.shared;
  if (task.scene.empty()) {
    task.scene = scene.file;
  } else {
    task.scene_options.sets.push_back(put_model(scene.file, job.folder));
  }
  return task;
}

Job read_job(const Value& value, const Path& jobs_file, std::size_t first_task) {
  value.expect_keys(names_of(job_keys()));
  Job job{.axes = read_axes(value), .end_task = first_task};
  job.shared = read_shared(value);
  job.scenes = read_scenes(value, jobs_file);
  for (const auto& axis : job.axes) job.combinations = std::min(job.combinations * axis.size(), limits::tasks + 1);
  job.output = path_from("", read_text(value["output"]));
  job.folder = value["output"].source().folder;
  bool turntable = false;
  read_options(value, {turntable_option(turntable)});
  job.has_frames = turntable || value["frames"];
  job.is_one_file = job.has_frames && names_animation(job.output);
  for (const SceneName& scene : job.scenes) {
    job.runs.push_back({job.end_task, read_frames(value["frames"], turntable, task_for(job, scene))});
    const auto [first, last] = job.runs.back().sequence.frames;
    job.end_task += static_cast<std::size_t>(job.is_one_file ? 1 : last - first + 1) * job.combinations;
    if (job.end_task > limits::tasks)
      value.fail(fmt::format("past the limit of {} tasks in a batch", limits::tasks), "split the jobs file");
  }
  return job;
}

const Job& job_at(std::span<const Job> jobs, std::size_t task) {
  return *std::ranges::upper_bound(jobs, task, {}, &Job::end_task);
}

std::size_t scene_at(const Job& job, std::size_t task) {
  return static_cast<std::size_t>(std::ranges::upper_bound(job.runs, task, {}, &FrameRun::first_task) -
                                  job.runs.begin()) -
         1;
}

/// Within a scene the frame changes most slowly, and the last axis fastest.
std::pair<Task, Placeholders> make_task(const Job& job, std::size_t index) {
  const std::size_t scene = scene_at(job, index);
  const std::size_t offset = index - job.runs[scene].first_task;
  const auto& [frames, turn] = job.runs[scene].sequence;
  Task task = task_for(job, job.scenes[scene]);
  const int frame = frames.first + static_cast<int>(offset / job.combinations);
  if (job.has_frames && !job.is_one_file) task.scene_options.frame = frame;
  const Path file = job.scenes[scene].file;
  const std::string extension = file.extension();
  Placeholders placeholders{{"scene", scene_stem(file)},
                            {"path", job.scenes[scene].path},
                            {"ext", extension.substr(extension.empty() ? 0 : 1)},
                            {"frame", std::to_string(frame)}};
  std::size_t stride = job.combinations;
  for (const std::vector<Variation>& axis : job.axes) {
    stride /= axis.size();
    const Variation& variation = axis[offset / stride % axis.size()];
    std::ranges::copy(variation.sets, std::back_inserter(task.scene_options.sets));
    for (const auto& [name, text] : variation.placeholders) placeholders[name] = text;
  }
  // The turn comes last, since it starts from the camera and the lights as the variations leave them.
  const bool is_varied = !turn.empty() && !job.axes.empty();
  const std::string range = fmt::format("{}:{}", frames.first, frames.last);
  std::ranges::copy(is_varied ? plan_sequence(open_scene(task.scene, task.scene_options.sets), range, true).sets : turn,
                    std::back_inserter(task.scene_options.sets));
  if (job.is_one_file) task.frames = range;
  task.output = job.folder / fill_placeholders(job.output, placeholders);
  return {std::move(task), std::move(placeholders)};
}

/// The model that it puts into a template, or else its scene.
std::string subject_of(const Task& task) {
  constexpr std::string_view start = "objects.model.file=";
  for (const Override& set : task.scene_options.sets) {
    if (set.assignment.starts_with(start)) return Path{set.assignment.substr(start.size())}.lexically_normal();
  }
  return task.scene;
}

/// Finds a second task for a file. It keeps only a hash of each file's name.
struct OutputClaims {
  std::unordered_map<std::size_t, std::size_t> tasks;  ///< by that hash
  std::optional<Path> folder;                          ///< of the last file
  Path real_folder;

  std::string real_name(const Path& file) {
    if (std::exchange(folder, file.parent_path()) != file.parent_path())
      real_folder = Path{file_key(file)}.parent_path();
    return real_folder / file.filename();
  }

  void add(const Tasks& all, std::size_t index, const Task& task, const Placeholders& placeholders) {
    for (const Path& file : files_of(task)) {
      const std::string name = real_name(file);
      const std::size_t first = tasks.try_emplace(std::hash<std::string>{}(name), index).first->second;
      const auto is_same = [&](const Path& theirs) { return real_name(theirs) == name; };
      if (first == index || std::ranges::none_of(files_of(all[first]), is_same)) continue;
      Strings names;
      for (const auto& entry : placeholders) names.push_back('{' + entry.first + '}');
      throw InputError{fmt::format("two tasks would write {}: one of {} and one of {}", file.string(),
                                   subject_of(all[first]), subject_of(task)),
                       fmt::format("tell them apart in the name, with {}", fmt::join(names, ", "))};
    }
  }
};

Keys jobs_file_keys() {
  return {other_key("version", "version", "The format's version."),
          required(other_key("jobs", "jobs", "Each has a task for each scene, frame and variation."))};
}

}  // namespace

Keys job_keys() {
  Keys keys{
      required(other_key("output", "text", "Fills {scene}, {path}, {ext}, {frame}, {variant} and each path of vary.")),
      other_key("scene", "text|text[]", "Files or patterns with *, ? and **."),
      other_key("scene_list", "text", "A text file with one path a line."),
      other_key("template", "text", "A scene into which each model of scene or scene_list is put."),
      other_key("set", "set", "Values by their paths."),
      other_key("vary", "values{}", "For each path, a list of values or FROM:TO:COUNT."),
      other_key("variants", "set{}", "Named sets."),
      other_key("frames", "text", "FIRST:LAST, or all.")};
  Task task;
  bool turntable = false;
  std::ranges::transform(options_of(task) + Options{turntable_option(turntable)}, std::back_inserter(keys), key_of);
  return keys;
}

Json jobs_schema() {
  Json job = object_schema(job_keys());
  job["anyOf"] = Json::parse(R"([{"required": ["scene"]}, {"required": ["scene_list"]}])");
  job["properties"]["variants"]["minProperties"] = 1;
  job["properties"]["bit_depth"]["enum"] = {8, 16, 32};
  Json definitions = Json::parse(R"({
    "version": {"const": 1},
    "jobs": {"type": "array", "minItems": 1},
    "number": {"type": "integer", "minimum": 0},
    "set": {"type": "object"},
    "values": {"type": ["string", "array"], "minItems": 1},
    "whole": {"type": ["string", "array"], "items": {"type": "integer", "minimum": 0}},
    "WxH": {"allOf": [{"$ref": "#/definitions/whole"}], "pattern": "^[0-9]+[xX][0-9]+$", "minItems": 2, "maxItems": 2},
    "X,Y,W,H": {"allOf": [{"$ref": "#/definitions/whole"}], "minItems": 4, "maxItems": 4},
    "expression": false,
    "keyed": false})");
  definitions["jobs"]["items"] = job;
  return schema_file("Lambent jobs", object_schema(jobs_file_keys()), definitions);
}

Tasks read_jobs(const Path& file) {
  const Node root = read_json_file(file);
  const Value value{root};
  check_version(value["version"]);
  if (value["camera"] || value["objects"]) value.fail("this is a scene, not a jobs file", "lambent render takes it");
  value.expect_keys(names_of(jobs_file_keys()));
  if (value["jobs"].get<List>("a list of jobs").empty()) value["jobs"].fail("there is no job");
  const std::vector<Value> values = value["jobs"].elements();
  const auto jobs = std::make_shared<std::vector<Job>>();
  for (const Value& job : values) jobs->push_back(read_job(job, file, jobs->empty() ? 0 : jobs->back().end_task));

  const auto scene_hash = [jobs](std::size_t i) {
    const Job& job = job_at(*jobs, i);
    return std::hash<std::string>{}(Path{job.scenes[scene_at(job, i)].file}.lexically_normal());
  };
  Tasks tasks{jobs->back().end_task, [jobs](std::size_t i) { return make_task(job_at(*jobs, i), i).first; },
              scene_hash};
  OutputClaims claims;
  for (std::size_t k = 0, i = 0; k < jobs->size(); ++k) {
    values[k]["output"].blame([&] {
      for (; i < (*jobs)[k].end_task; ++i) {
        const auto [task, placeholders] = make_task((*jobs)[k], i);
        format_for(task.output, task.options.bit_depth, false);
        claims.add(tasks, i, task, placeholders);
      }
    });
  }
  return tasks;
}

}  // namespace lambent
