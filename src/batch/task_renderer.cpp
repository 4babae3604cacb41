#include "batch/worker.h"
#include "io/bytes.h"
#include "io/document/json.h"
#include "io/outputs.h"
#include "io/scene/write_material.h"

namespace lambent {
namespace {

bool is_large(const Scene& scene) {
  return 1.0 * scene.image.width * scene.image.height * scene.image.samples > 1 << 21;
}

/// A map inside a model has no digest of its own, since the model's covers it.
std::string material_content(const Material& material, const std::map<Path, FileState>& files) {
  const auto digest = [&](const Texture& map) -> std::string {
    if (!map.from_pixels) return map.file.empty() ? "embedded" : "file " + files.at(map.file).digest;
    return fmt::format("{} {} {}", map.image->width, map.image->height, digest_of(pixel_data(*map.image)));
  };
  return material.path + material_json(material, digest).dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// `files` holds all that the scene names.
Content content_of(Task task, const SceneDocument& document, const LoadedScene& loaded,
                   const std::map<Path, FileState>& files, const std::string& renderer) {
  std::string scene;
  for (const Member& member : std::get<Members>(document.root.value)) {
    if (member.key != "materials" || task.frames) scene += member.key + plain_text(member.node);
  }
  for (const Path& file : loaded.findings.environments) scene += files.at(file).digest;
  // The materials' values below are those of one moment, so for an animated file all files count. So does each
  // change to a folder, from which a later frame may pick.
  for (const Path& file : task.frames ? loaded.findings.files : std::set<Path>{}) {
    const auto& [stamp, digest] = files.at(file);
    scene += (digest.empty() ? stamp : digest) + *task.frames;
  }
  std::string materials;
  for (const Material& material : loaded.scene.materials) materials += material_content(material, files);
  std::string models;
  for (const auto& [file, model] : loaded.findings.models) {
    models += files.at(file).digest;
    for (const Path& companion : model->files)
      models += extension_of(companion) == ".mtl" ? "" : files.at(companion).digest;
  }
  const auto& [labels, silhouettes, mesh, run_lengths, points] = task.annotation;
  const Json annotation{labels, silhouettes.size(), mesh.has_value(), run_lengths, points};
  return {{"Lambent", renderer},
          {"the options", digest_of(to_text({options_json(options_of(task)), annotation}))},
          {"the scene", digest_of(scene)},
          {"a material", digest_of(materials)},
          {"a model", digest_of(models)}};
}

void add_warnings(std::span<const Diagnostic> warnings, Record& record) {
  for (const Diagnostic& warning : warnings) record.warnings.push_back(describe(warning, "warning"));
}

Moment first_moment(const Task& task, const Animation& animation) {
  return task.frames ? moment_of_frame(animation, parse_frame_range(*task.frames, animation).first)
                     : moment_of(task.scene_options, animation);
}

class TaskRenderer {
 public:
  explicit TaskRenderer(WorkerSettings settings) : settings_{std::move(settings)} {}

  TaskResult run(const Task& task, const std::string& reason) {
    if (settings_.errand == Errand::survey || settings_.errand == Errand::trial) return look_at(task);
    return carry_out(task, reason);
  }

 private:
  /// Reads those of the files that are new or have changed. Returns whether there was one.
  bool take_note_of(const std::set<Path>& files) {
    bool any = false;
    for (const Path& file : files) {
      const Stamp stamp = stamp_of(file);
      const auto [known, is_new] = files_.try_emplace(file);
      if (!is_new && known->second.stamp == stamp) continue;
      known->second = {stamp, digest_of_file(file)};
      any = true;
    }
    return any;
  }

  /// `loading_` must be held.
  SceneDocument open(const Task& task) {
    assets_.refresh();
    if (const Stamp stamp = stamp_of(task.scene);
        !document_ || document_->file != task.scene || stamp != document_stamp_) {
      document_ = open_scene(task.scene);
      document_stamp_ = stamp;
    }
    return with_overrides(*document_, task.scene_options.sets);
  }

  /// A trial throws if the scene or the options are wrong. A survey lists the inputs as far as they can be read.
  TaskResult look_at(const Task& task) {
    const std::scoped_lock lock{loading_};
    const bool is_trial = settings_.errand == Errand::trial;
    assets_.trim(settings_.cache_bytes);
    Findings findings{.files = {task.scene}};
    try {
      const SceneDocument document = open(task);
      const Scene scene = read_scene(document, first_moment(task, document.animation), assets_,
                                     !is_trial || task.scene_options.allow_missing, findings);
      plan_output(scene, task.options);
    } catch (const InputError&) {
      if (is_trial) throw;  // after a survey, the task itself will tell what is wrong
    }
    const std::set<Path> inputs = input_paths(findings);
    return {.inputs = Strings(inputs.begin(), inputs.end())};
  }

  /// Fills the record's inputs and content.
  LoadedScene load(const Task& task, Record& record) {
    const std::scoped_lock lock{loading_};
    if (files_.size() > most_files_known_) files_.clear();

    // A file may be saved at any moment, so a load counts only if the stamps were the same before it and after.
    for (int attempt = 0; attempt < 10; ++attempt) {
      const SceneDocument document = open(task);
      LoadedScene loaded =
          read_scene(document, first_moment(task, document.animation), assets_, task.scene_options.allow_missing);
      assets_.trim(settings_.cache_bytes);
      const Findings& findings = loaded.findings;
      most_files_known_ = std::max(most_files_known_, 4 * findings.files.size());
      if (take_note_of(findings.files)) continue;

      record.content = content_of(task, document, loaded, files_, records_.renderer);
      for (const Path& file : findings.files) record.inputs[records_.current_folder / file] = files_.at(file).stamp;
      for (const auto& [file, model] : findings.models) {
        for (const auto& [path, stamp] : model->missed) record.inputs.emplace(records_.current_folder / path, stamp);
      }
      for (const Path& path : input_paths(findings))
        record.inputs.emplace(records_.current_folder / path, stamp_of(path));
      return loaded;
    }
    throw InputError{"the scene's files keep changing"};
  }

  Stage build(const Scene& scene) {
    const std::scoped_lock lock{loading_};
    return build_stage(scene, bvhs_);
  }

  RenderedFrame render_frame(const Scene& scene, const Output& output) {
    const std::unique_lock alone = is_large(scene) ? std::unique_lock{large_} : std::unique_lock<std::mutex>{};
    return render_output(build(scene), output);
  }

  void render_still(const Task& task, const LoadedScene& loaded, const Output& output, Guard& guard, Record& record) {
    std::vector<Destination> files;
    for (const Path& file : files_of(task.annotation)) files.push_back(guard.chosen(file, "the data set's"));
    RenderedFrame rendered = render_frame(loaded.scene, output);
    Strings bytes;
    std::tie(record.annotations, bytes) =
        annotate(task.annotation, loaded, output.camera, rendered, std::bind_front(&TaskRenderer::build, this));
    if (const auto& seen = record.annotations.sightings; !seen.empty() && seen[0].visible.count == 0)
      rendered.warnings.push_back(
          {.message = "the model is out of sight", .fix = "try --upper-half, or another --distance"});
    add_warnings(rendered.warnings, record);
    add_warnings(write_frame(output, rendered.frames.images[0], std::move(rendered.aovs)), record);
    for (std::size_t i = 0; i < files.size(); ++i) write_file(files[i], bytes[i]);
  }

  void render_animation(const Task& task, const Output& output, Record& record) {
    std::unique_lock lock{loading_};
    const SceneDocument document = open(task);
    lock.unlock();
    const auto [first, last] = parse_frame_range(task.frames.value_or("all"), document.animation);
    std::vector<Image> frames;
    for (int frame = first; frame <= last; ++frame) {
      lock.lock();
      const Moment moment = moment_of_frame(document.animation, frame);
      const Scene scene = read_scene(document, moment, assets_, task.scene_options.allow_missing).scene;
      assets_.trim(settings_.cache_bytes);
      lock.unlock();
      RenderedFrame rendered = render_frame(scene, plan_later_frame(scene, output));
      if (frame == first) add_warnings(rendered.warnings, record);
      frames.push_back(std::move(rendered.frames.images[0]));
    }
    write_animation(output.files[0], frames, output.format.type, document.animation.fps);
  }

  TaskResult carry_out(const Task& task, const std::string& reason) {
    Record record{.task = task_digest(records_, task)};
    const LoadedScene loaded = load(task, record);
    const std::optional<Record> old = read_record(records_, task.output);
    Guard guard;
    protect_scene(guard, loaded.findings);
    vouch_for_recorded(guard, old, task.output);
    Output output = plan_output(loaded.scene, task.options);
    name_files(output, task.output, guard);
    const std::vector<Path> files =
        files_of(Task{.output = task.output, .options = output.options, .annotation = task.annotation});
    record.camera = output.camera;
    if (const FrameRange range = parse_frame_range(task.frames.value_or("0"), {}); task.frames)
      check_animation(output, range.last - range.first + 1);

    TaskResult result{.reason = reason};
    if (old && reason.empty()) {
      result.reason = why_outdated(*old, record.content, files);
      if (result.reason.empty()) {
        record.warnings = old->warnings;
        record.annotations = old->annotations;
        result = {.status = Status::skipped, .warnings = old->warnings, .camera = record.camera};
      }
    }
    if (settings_.errand == Errand::dry_run) return result;

    if (result.status == Status::pending) {
      add_warnings(loaded.findings.warnings, record);
      if (task.frames) {
        render_animation(task, output, record);
      } else {
        render_still(task, loaded, output, guard, record);
      }
      result = {
          .status = Status::rendered, .reason = result.reason, .warnings = record.warnings, .camera = record.camera};
    }
    for (const Path& file : files)
      record.outputs.emplace_back(records_.current_folder / file, FileState{stamp_of(file), digest_of_file(file)});
    if (old) remove_recorded(guard, *old, task.output, files);  // AOVs that would show an earlier picture
    write_record(records_, task.output, record);
    return result;
  }

  WorkerSettings settings_;
  const Records& records_ = settings_.records;
  std::mutex large_;    ///< one large image is rendered at a time; small ones run side by side
  std::mutex loading_;  ///< guards the rest
  AssetCache assets_;
  BvhCache bvhs_;
  std::map<Path, FileState> files_;
  std::size_t most_files_known_ = 4000;    ///< grows, so that the files of a few scenes always fit
  std::optional<SceneDocument> document_;  ///< the last one, without overrides
  Stamp document_stamp_;
};

}  // namespace

TaskRunner task_runner(const WorkerSettings& settings) {
  return std::bind_front(&TaskRenderer::run, std::make_shared<TaskRenderer>(settings));
}

}  // namespace lambent
