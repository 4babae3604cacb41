#include <fmt/core.h>

#include <cstring>

#include "core/parallel.h"
#include "core/text.h"
#include "io/document/json.h"
#include "library/compare_job.h"
#include "library/live_scene.h"
#include "library/render_job.h"

// Last, since it brings names such as Scene into the namespace lambent a second time. Below, a plain name is the
// public one, and lambent::Name the library's own.
#include <lambent/lambent.h>

namespace lambent::api {

struct Frame::State {
  MemoryFrame frame;
};

struct Scene::State : OpenScene {};

namespace {

/// Runs a job of the library under the caller's control, and throws the public kinds of exception.
void run_job(const Control& control, const std::function<void(const Monitor&)>& job) {
  Monitor monitor{.stop = control.stop};
  if (control.progress) monitor.progress = [&](double share, std::string_view) { control.progress(share); };
  if (control.warn)
    monitor.warn = [&](const Diagnostic& warning) { control.warn(std::string{trimmed(describe(warning, "warning"))}); };
  try {
    if (control.threads < 0) throw lambent::InputError{"threads cannot be negative"};
    with_threads(control.threads, [&] { job(monitor); });
  } catch (const lambent::InputError& error) {
    throw InputError{std::string{trimmed(error.what())}};
  } catch (const lambent::Cancelled& error) {
    throw Cancelled{error.what()};
  }
}

ImageView view_of_image(const Image& image) {
  const auto data = [&]<typename Channel>(Channel) { return PixelData{pixel_at<Channel>(image, 0, 0)}; };
  return {visit_channel_type(image.format.type, data), image.width, image.height,
          static_cast<int>(channel_count(image.format))};
}

template <typename Channel>
Array array_of(const Channel* first, const ImageView& view) {
  if (first == nullptr || view.width < 1 || view.height < 1 || view.channels < 1 || view.channels > 4)
    throw lambent::InputError{"an ImageView needs pixels, a width, a height and 1 to 4 channels"};
  const glm::vec<3, std::size_t> shape{view.height, view.width, view.channels};
  const std::size_t row_bytes = shape.y * shape.z * sizeof(Channel);
  const std::size_t stride = view.row_stride == 0 ? row_bytes : view.row_stride;
  if (shape.x * shape.y > limits::image_pixels)
    throw lambent::InputError{fmt::format("an ImageView is past the limit of {} pixels", limits::image_pixels)};
  if (stride < row_bytes || view.data.bytes < row_bytes || (view.data.bytes - row_bytes) / stride < shape.x - 1) {
    throw lambent::InputError{
        fmt::format("an ImageView's data or row_stride is too small for {} rows of {} bytes", shape.x, row_bytes)};
  }
  std::vector<Channel> channels(shape.x * shape.y * shape.z);
  for (std::size_t y = 0; y < shape.x; ++y) {
    const std::size_t row = view.bottom_up ? shape.x - 1 - y : y;
    std::memcpy(&channels[y * shape.y * shape.z], reinterpret_cast<const std::byte*>(first) + row * stride, row_bytes);
  }
  for (std::size_t i = 0; view.bgr && shape.z >= 3 && i < channels.size(); i += shape.z)
    std::swap(channels[i], channels[i + 2]);
  if constexpr (std::is_integral_v<Channel>) {
    return {{shape.x, shape.y, shape.z}, std::move(channels)};
  } else {
    return {{shape.x, shape.y, shape.z}, std::vector<double>{channels.begin(), channels.end()}};
  }
}

ImageInput image_of(const ImageView& view) {
  return image_input(std::visit([&](const auto* first) { return array_of(first, view); }, view.data.first));
}

CompareOptions checked(const MatchOptions& given) {
  const auto text = [](std::string value) { return value.empty() ? std::nullopt : std::optional{std::move(value)}; };
  const auto mask = given.mask ? std::optional{image_of(*given.mask)} : std::nullopt;
  CompareOptions options{{given.tolerance, given.max_pixels, mask, text(given.report), given.shift, given.shadow_slack},
                         text(given.diff),
                         text(given.encoding),
                         text(given.aov),
                         given.depth_scale};
  for (const Option& option : without(options_of(options), {"mask"})) {
    for (const std::string& value : option.member.get()) take_text(option, value);
  }
  return options;
}

Verdict diagnose_colors(const OpenScene& scene, const ImageInput& image, const CompareOptions& options,
                        const Monitor& monitor) {
  if (options.diff || options.encoding || options.aov || options.depth_scale)
    throw lambent::InputError{"diff, encoding, aov and depth_scale are for compare alone"};
  return diagnose_image(scene, image, options.match, monitor);
}

Comparison hold_against(const OpenScene& scene, const ImageView& view, const MatchOptions& options,
                        const Control& control, decltype(compare_with_scene)* judge) {
  Verdict verdict;
  run_job(control, [&](const Monitor& monitor) {
    use_live(scene, {},
             [&](const OpenScene& open) { verdict = judge(open, image_of(view), checked(options), monitor); });
  });
  return {verdict.report.match, report_text(verdict.report), to_text(verdict.json)};
}

template <typename Number>
void set_numbers(OpenScene& scene, std::string_view path, std::span<const Number> numbers) {
  run_job({}, [&](const Monitor& monitor) {
    Array array{{numbers.size()}, std::vector<double>{numbers.begin(), numbers.end()}, std::is_integral_v<Number>};
    if (numbers.size() == 1) array.shape.clear();
    const std::string text{path};
    change_live(scene, {Override{text, array_node(std::move(array), split_path(text).back(), program_spot("set"))}},
                monitor);
  });
}

}  // namespace

ImageView Frame::pixels() const { return view_of_image(state_->frame.pixels); }
ImageView Frame::linear() const { return view_of_image(state_->frame.linear); }

void Frame::save(const std::filesystem::path& file) const {
  run_job({}, [&](const Monitor& monitor) { save_frame(state_->frame, file, {}, monitor); });
}

Scene::Scene(std::unique_ptr<State> state) : state_{std::move(state)} {}
Scene::Scene(Scene&& other) noexcept = default;
Scene& Scene::operator=(Scene&& other) noexcept = default;
Scene::~Scene() = default;

Scene Scene::open(const std::filesystem::path& file) {
  auto state = std::make_unique<State>();
  run_job({}, [&](const Monitor& monitor) { *state = {open_live({file.string()}, {}, monitor)}; });
  return Scene{std::move(state)};
}

Scene Scene::parse(std::string_view json) {
  auto state = std::make_unique<State>();
  run_job({}, [&](const Monitor& monitor) {
    Node root =
        parse_json(std::make_shared<const Source>(Source{"scene", std::filesystem::current_path(), std::string{json}}));
    check_version(Value{root}["version"]);  // which also refuses text, lest it be taken for a file's name
    *state = {open_live(std::move(root), {}, monitor)};
  });
  return Scene{std::move(state)};
}

void Scene::set(std::string_view path, std::string_view json) {
  run_job({}, [&](const Monitor& monitor) {
    change_live(*state_, {Override{fmt::format("{}={}", path, json), "--set", std::filesystem::current_path()}},
                monitor);
  });
}

void Scene::set(std::string_view path, std::span<const double> numbers) { set_numbers(*state_, path, numbers); }
void Scene::set(std::string_view path, std::span<const float> numbers) { set_numbers(*state_, path, numbers); }
void Scene::set(std::string_view path, std::span<const std::int32_t> numbers) { set_numbers(*state_, path, numbers); }
void Scene::set(std::string_view path, std::span<const std::uint32_t> numbers) { set_numbers(*state_, path, numbers); }
void Scene::set(std::string_view path, std::span<const std::uint16_t> numbers) { set_numbers(*state_, path, numbers); }

Frame Scene::render(const Control& control) const {
  const auto frame = std::make_shared<Frame::State>();
  run_job(control, [&](const Monitor& monitor) {
    use_live(*state_, {}, [&](const OpenScene& open) { frame->frame = render_to_memory(open, {}, monitor); });
  });
  return Frame{frame};
}

Comparison compare(const Scene& scene, const ImageView& image, const MatchOptions& options, const Control& control) {
  return hold_against(*scene.state_, image, options, control, compare_with_scene);
}

Comparison diagnose(const Scene& scene, const ImageView& image, const MatchOptions& options, const Control& control) {
  return hold_against(*scene.state_, image, options, control, diagnose_colors);
}

}  // namespace lambent::api
