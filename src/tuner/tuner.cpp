#include "tuner/tuner.h"

#include <climits>

#include "core/stopwatch.h"
#include "io/bytes.h"
#include "io/document/numbers.h"
#include "io/material_library.h"
#include "library/fit_job.h"
#include "library/probe_job.h"
#include "tuner/controls.h"

namespace lambent {
namespace {

/// One sample a pixel, and few enough pixels to follow the mouse.
Scene roughened(Scene scene, double most_pixels) {
  ImageSettings& image = scene.image;
  const double shrink = std::min(std::sqrt(most_pixels / image.width / image.height), 1.0);
  image.width = std::max(static_cast<int>(image.width * shrink), 1);
  image.height = std::max(static_cast<int>(image.height * shrink), 1);
  image.samples = 1;
  return scene;
}

/// The scene file that is saved beside a model or a material has the id of that, and so its port and its drafts.
std::string id_of(const SceneDocument& document) {
  const std::string stem = scene_stem(document.file);
  const std::string_view unnumbered = std::string_view{stem}.substr(0, stem.find_last_not_of("-0123456789") + 1);
  Path file = document.file;
  if (is_built_in(document)) {
    file.replace_filename(stem + "-scene.json");
  } else if (unnumbered.ends_with("-scene")) {
    file.replace_filename(std::string{unnumbered} + ".json");
  }
  return digest_of(file_key(file)).substr(0, 16);
}

}  // namespace

Tuner::Tuner(const OpenScene& scene, std::shared_ptr<const Image> target)
    : target_{std::move(target)},
      id_{id_of(scene.document)},
      scene_{target_ ? at_size_of(*target_, scene) : scene},
      controls_{controls_of(files(), files().loaded.scene)} {}

std::unique_lock<std::mutex> Tuner::take_turn() {
  ++waiting_;
  std::unique_lock lock{turn_};
  --waiting_;
  return lock;
}

void Tuner::read_files(const Path& scene_file) {
  scene_.read(scene_file);
  controls_ = controls_of(files(), files().loaded.scene);
}

void Tuner::follow_files() {
  if (scene_.is_outdated()) read_files(files().document.file);
}

Json Tuner::poll(const Value& /*request*/) {
  if (scene_.is_outdated()) {
    const auto turn = take_turn();
    follow_files();
  }
  const FollowedScene::Status status = scene_.status();
  return {{"revision", status.revision}, {"fault", status.fault}, {"progress", fit_progress_.load()}};
}

Json Tuner::snapshot_json() const {
  Json values = Json::array();
  for (const SceneValue& control : controls_) values.push_back(Json::array({control.path, control.value}));
  return {{"id", id_},
          {"revision", scene_.status().revision},
          {"is_animated", is_animated(files())},
          {"owners", owners_json(files().document, controls_)},
          {"values", std::move(values)}};
}

Json Tuner::snapshot(const Value& /*request*/) {
  const auto turn = take_turn();
  follow_files();
  return snapshot_json();
}

Changes Tuner::read_changes(const Value& request) const {
  const int revision = scene_.status().revision;
  if (read_integer(request["revision"], 0, INT_MAX, revision) != revision) throw StaleRequest{};
  std::map<std::string_view, const SceneValue*> by_path;
  for (const SceneValue& control : controls_) by_path[control.path] = &control;
  Changes changes;
  for (const Entry& entry : request["changes"].entries()) {
    const SceneValue* control = by_path[entry.name];
    if (control == nullptr) entry.value.fail("the scene has no such value to tune");
    Json& value = changes[control->path];
    if (control->value.is_string()) value = read_text(entry.value);
    if (control->value.is_string() && std::ranges::count(words_for(*control), value.get<std::string>()) == 0)
      entry.value.fail("that is not one of its choices");
    if (control->value.is_number()) value = read_number(entry.value);
    if (control->value.is_array()) value = json_of(read_vector(entry.value));
  }
  return changes;
}

OpenScene Tuner::at_moment(const Value& request) const {
  const double own = moment_of(files()).seconds;
  const double time = read_number(request["time"], {}, own);
  return with_options(files(), time == own ? SceneOptions{} : SceneOptions{.time = time});
}

OpenScene Tuner::changed_scene(const Value& request) const {
  return with_changes(at_moment(request), read_changes(request), "tune");
}

Json Tuner::state(const Value& request) {
  const auto turn = take_turn();
  const OpenScene open = changed_scene(request);
  const Scene scene = load_scene(open).scene;
  const ImageSettings& image = scene.image;
  const Animation& animation = open.document.animation;
  const auto* camera = std::get_if<LookAtCamera>(&scene.camera);
  return {{"name", open.document.file.filename().string()},
          {"size", {image.width, image.height}},
          {"srgb", image.encoding.is_srgb},
          {"gamma", image.encoding.gamma},
          {"time", moment_of(open).seconds},
          {"fps", animation.fps},
          {"frames", animation.frames},
          {"up", json_of(camera != nullptr ? camera->up : Vec3{0})},
          {"left_handed", camera != nullptr && camera->handedness == Handedness::left},
          {"has_target", target_ != nullptr},
          {"controls", rows_json(controls_of(open, scene))}};
}

std::optional<TunerFrame> Tuner::frame(const Value& request) {
  constexpr double patience = 0.04;  // seconds
  const auto turn = take_turn();
  Scene scene = load_scene(changed_scene(request)).scene;
  const bool quick = read_flag(request["quick"], false);
  RenderSettings settings{.format = {.alpha = scene.image.transparent ? Alpha::straight : Alpha::none}};
  if (request["term"]) {
    const Words words = list_of(std::span{coefficient_keys}.first(color_count), &CoefficientKeys::value);
    const auto term = read_word<Coefficient>(request["term"], words);
    settings.lighting_changes.emplace_back([term](Lighting& lighting) { lighting = only_term(lighting, term); });
  }
  const bool ready = whole_.is_ready_for(scene);
  const Stopwatch watch;
  if (quick && (!ready || reshading_seconds_ > patience)) {
    scene = roughened(std::move(scene), rough_pixels_);
    const bool traces = !rough_.is_ready_for(scene);
    Frame frame = rough_.render(std::move(scene), files().caches->bvhs, settings);
    if (watch.seconds() > patience) rough_pixels_ = std::max(rough_pixels_ / 2, 0x1p14);
    if (watch.seconds() < patience / 3 && traces) rough_pixels_ = std::min(rough_pixels_ * 2, 0x1p18);
    return TunerFrame{std::move(frame.image), false};
  }
  settings.progress = [&](double) {
    if (!quick && waiting_ > 0) throw Cancelled{};  // nobody waits for this frame any more
  };
  try {
    Frame frame = whole_.render(std::move(scene), files().caches->bvhs, settings);
    if (ready) reshading_seconds_ = watch.seconds();
    return TunerFrame{std::move(frame.image), true};
  } catch (const Cancelled&) {
    return std::nullopt;
  }
}

Image Tuner::target() {
  const auto turn = take_turn();
  if (!target_) throw InputError{"there is no target"};
  const Image& stored = *target_;
  const Encoding encoding =
      stored.format.type == ChannelType::float32 ? files().loaded.scene.image.encoding : Encoding::linear;
  return painted_image(stored.width, stored.height, {.alpha = Alpha::straight}, [&](const Pixel& pixel) {
    const Vec4 value = glm::clamp(stored_values(stored, pixel), 0.0, 1.0);
    return Vec4{encode(value, encoding), value.w};
  });
}

Json Tuner::probe(const Value& request) {
  const auto turn = take_turn();
  const Pixel pixel{read_vector(request["pixel"], 2, {0, limits::image_side})};
  const ProbeResult probed = probe_pixel(changed_scene(request), pixel, std::nullopt, {});
  return {{"material", probed.material}, {"text", probed.text}};
}

Json Tuner::fit(const Value& request) {
  const auto turn = take_turn();
  if (!target_) throw InputError{"there is no target"};
  const OpenScene scene = changed_scene(request);
  const std::vector<Material>& materials = files().loaded.scene.materials;
  FitOptions options;
  if (request["material"]) {
    const int index = read_integer(request["material"], 0, static_cast<int>(materials.size()) - 1);
    options.materials = {materials[static_cast<std::size_t>(index)].path};
  }
  for (const Value& path : request["free"].elements()) options.free.push_back(read_text(path));
  fit_progress_ = 0;
  Monitor monitor{.progress = [this](double share, std::string_view) { fit_progress_ = share; }};
  {
    const std::scoped_lock lock{stopping_};
    stop_fit_ = {};
    monitor.stop = stop_fit_.get_token();
  }
  Json answer;
  try {
    fit_scene(scene, target_, options, monitor, [&](const FitResult& result) { answer = result.json; });
  } catch (const Cancelled&) {
    throw InputError{"The fit was stopped, and no value has changed."};
  }
  return answer;
}

Json Tuner::stop(const Value& /*request*/) {
  const std::scoped_lock lock{stopping_};
  stop_fit_.request_stop();
  return Json::object();
}

Json Tuner::save(const Value& request) {
  const auto turn = take_turn();
  if (request["revision"]) follow_files();
  const Changes changes = read_changes(request);
  if (const std::string fault = scene_.status().fault; !fault.empty())
    throw InputError{"Nothing was saved, since the files do not load.\n" + fault};
  load_scene(changed_scene(request));  // what cannot be loaded is not written
  std::set<std::string> written;
  if (read_flag(request["as_scene_file"], false) && is_built_in(files().document)) {
    const Path file = write_built_in_scene(files());
    read_files(file);
    written.insert(file.filename());
  }
  const OpenScene scene = at_moment(request);
  const SaveResult result = save_values({scene, load_scene(scene), files().texts}, {changes});
  if (result.conflicts.empty()) follow_files();
  for (const Path& file : result.written) written.insert(file.filename());
  return {
      {"written", written},
      {"has_conflict", !result.conflicts.empty()},
      {"refused", result.lost},
      {"scene_file", is_built_in(scene.document) ? Json(free_scene_name(scene.document).filename().string()) : Json{}},
      {"snapshot", snapshot_json()}};
}

}  // namespace lambent
