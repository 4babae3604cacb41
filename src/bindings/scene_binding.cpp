#include "bindings/running.h"
#include "io/document/numbers.h"
#include "io/scene/write_camera.h"
#include "library/lookup.h"
#include "library/memory_frame.h"
#include "library/probe_job.h"

namespace lambent {
namespace {

std::unique_ptr<LiveScene> open_live(const py::handle source, const py::dict& arguments) {
  const Keywords keywords{arguments, {}};
  Node root = node_of(source, "", program_spot("scene"));
  std::unique_ptr<LiveScene> scene;
  run_job(keywords, [&](const Monitor& monitor) {
    if (const auto* file = std::get_if<std::string>(&root.value)) {
      scene = std::make_unique<LiveScene>(Path{*file}, keywords.scene_options(), monitor);
    } else {
      scene = std::make_unique<LiveScene>(std::move(root), keywords.scene_options(), monitor);
    }
  });
  return scene;
}

void assign(LiveScene& scene, const py::handle values) {
  const std::vector<Override> sets = overrides_of(values);
  run_job(with_defaults({{}, {}}, scene, {"threads"}), [&](const Monitor& monitor) { scene.set(sets, monitor); });
}

py::object look_up_path(LiveScene& scene, const py::handle path) {
  const Node text = node_of(path, "", program_spot("path"));
  std::variant<Json, SharedArray> value;
  run_job(with_defaults({{}, {}}, scene, {"threads"}), [&](const Monitor&) {
    scene.use({}, [&](const OpenScene& open) { value = look_up_value(open, read_text(Value{text})); });
  });
  const auto* array = std::get_if<SharedArray>(&value);
  if (array == nullptr) return python_value(std::get<Json>(value));
  const auto view = [&](const auto& numbers) { return numpy_view(*array, numbers.data(), (*array)->shape); };
  const py::object copy = std::visit(view, (*array)->numbers).attr("copy")();
  return (*array)->is_integer && std::holds_alternative<std::vector<double>>((*array)->numbers)
             ? copy.attr("astype")("int64")
             : copy;
}

std::shared_ptr<MemoryFrame> render_frame(LiveScene& scene, const py::dict& arguments) {
  const Keywords keywords{arguments, {"aov", "region", "bit_depth"}};
  const OutputOptions options{keywords.integer("bit_depth", 8, 16), keywords.words("aov"),
                              keywords.joined("region", ",")};
  auto frame = std::make_shared<MemoryFrame>();
  run_job(scene, keywords,
          [&](const OpenScene& open, const Monitor& monitor) { *frame = render_to_memory(open, options, monitor); });
  return frame;
}

py::object probe_at(LiveScene& scene, const py::dict& arguments) {
  const Keywords keywords{arguments, {"x", "y", "sample"}};
  const Pixel pixel{keywords.integer("x", 0, limits::image_side).value_or(-1),
                    keywords.integer("y", 0, limits::image_side).value_or(-1)};
  const std::optional<int> sample = keywords.integer("sample", 0, limits::samples);
  Json json;
  run_job(scene, keywords, [&](const OpenScene& open, const Monitor& monitor) {
    json = probe_pixel(open, pixel, sample, monitor).json;
  });
  return as_printed(json);
}

std::vector<std::size_t> rows_and_columns(const Image& image) {
  return {static_cast<std::size_t>(image.height), static_cast<std::size_t>(image.width)};
}

py::object view_of_image(const std::shared_ptr<MemoryFrame>& frame, const Image& image) {
  std::vector<std::size_t> shape = rows_and_columns(image);
  shape.push_back(channel_count(image.format));
  return visit_channel_type(image.format.type, [&]<typename Channel>(Channel) {
    return numpy_view(frame, pixel_at<Channel>(image, 0, 0), shape);
  });
}

py::dict planes_by_aov(const std::shared_ptr<MemoryFrame>& frame) {
  py::dict aovs;
  for (const Aov& aov : frame->aovs) {
    py::list planes;
    for (const Plane& plane : aov.planes)
      planes.append(numpy_view(frame, plane.values.data(), rows_and_columns(frame->pixels)));
    aovs[python_text(aov.name)] = planes;
  }
  return aovs;
}

void save_to(const MemoryFrame& frame, const py::handle file, const py::dict& arguments) {
  const Node name = node_of(file, "", program_spot("file"));
  const Keywords keywords{arguments, {"aov_format", "depth_scale"}};
  OutputOptions options{.aovs_as_png = is_png_format(keywords.text("aov_format").value_or("exr"))};
  if (keywords["depth_scale"]) options.depth_scale = read_number(keywords["depth_scale"], positive);
  run_job(keywords, [&](const Monitor& monitor) { save_frame(frame, read_text(Value{name}), options, monitor); });
}

}  // namespace

void bind_scene(py::module_& module) {
  using Shared = std::shared_ptr<MemoryFrame>;
  py::class_<MemoryFrame, Shared>{module, "Frame"}
      .def("pixels", [](const Shared& frame) { return view_of_image(frame, frame->pixels); })
      .def("linear", [](const Shared& frame) { return view_of_image(frame, frame->linear); })
      .def("camera", [](const MemoryFrame& frame) { return as_printed(camera_json(frame.camera)); })
      .def("planes", planes_by_aov)
      .def("save", save_to);
  py::class_<LiveScene>{module, "Scene", py::dynamic_attr{}}
      .def(py::init(&open_live))
      .def("assign", assign)
      .def("look_up", look_up_path)
      .def("render", render_frame)
      .def("probe", probe_at);
}

}  // namespace lambent
