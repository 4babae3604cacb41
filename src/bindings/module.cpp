#include "bindings/running.h"
#include "core/text.h"
#include "io/scene/scene_values.h"
#include "io/scene/write_camera.h"
#include "library/compare_job.h"
#include "library/fit_job.h"
#include "library/probe_job.h"
#include "library/render_job.h"

namespace lambent {
namespace {

OpenScene open_source(const py::handle source, const py::dict& arguments) {
  const Keywords keywords = read_keywords(arguments);
  Node root = node_of(source, "", program_spot("scene"));
  OpenScene scene;
  run_job(keywords, [&](const Monitor& monitor) { scene = open_live(std::move(root), keywords.scene, monitor); });
  return scene;
}

void assign(OpenScene& scene, const py::handle values) {
  const std::vector<Override> sets = overrides_of(values);
  run_job({.threads = defaults_of(scene).threads}, [&](const Monitor& monitor) { change_live(scene, sets, monitor); });
}

py::object look_up_path(OpenScene& scene, const py::handle path) {
  const Node text = node_of(path, "", program_spot("path"));
  std::variant<Json, SharedArray> value;
  run_job({.threads = defaults_of(scene).threads}, [&](const Monitor&) {
    use_live(scene, {}, [&](const OpenScene& open) {
      value = look_up_value(open.document, open.options, open.caches->assets, read_text(Value{text}));
    });
  });
  const auto* array = std::get_if<SharedArray>(&value);
  if (array == nullptr) return python_value(std::get<Json>(value));
  const auto view = [&](const auto& numbers) { return numpy_view(*array, numbers.data(), (*array)->shape); };
  const py::object copy = std::visit(view, (*array)->numbers).attr("copy")();
  return (*array)->is_integer && std::holds_alternative<std::vector<double>>((*array)->numbers)
             ? copy.attr("astype")("int64")
             : copy;
}

std::shared_ptr<MemoryFrame> render_frame(OpenScene& scene, const py::dict& arguments) {
  OutputOptions options;
  const Keywords keywords = read_keywords(arguments, options_of(options));
  auto frame = std::make_shared<MemoryFrame>();
  run_job(scene, keywords,
          [&](const OpenScene& open, const Monitor& monitor) { *frame = render_to_memory(open, options, monitor); });
  return frame;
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
  OutputOptions options = frame.output.options;
  const Keywords keywords = read_keywords(arguments, options_of(options));
  run_job(keywords, [&](const Monitor& monitor) { save_frame(frame, read_text(Value{name}), options, monitor); });
}

/// The dict of what --json prints.
py::object as_printed(const Json& json) { return py::module_::import("json").attr("loads")(to_text(json)); }

py::object json_job(OpenScene& scene, const Keywords& keywords,
                    const std::function<Json(const OpenScene&, const Monitor&)>& job) {
  Json json;
  run_job(scene, keywords, [&](const OpenScene& open, const Monitor& monitor) { json = job(open, monitor); });
  return as_printed(json);
}

py::object render_to_files(OpenScene& scene, const py::dict& arguments) {
  RenderOptions options;
  const Keywords keywords = read_keywords(arguments, file_options(options) + options_of(options.image));
  std::set<Path> inputs;
  return json_job(scene, keywords, [&](const auto& open, const auto& monitor) {
    return render_files(
        open, options, monitor, [](const Path&) {}, inputs);
  });
}

py::object probe_at(OpenScene& scene, const py::dict& arguments) {
  Pixel pixel{-1};
  std::optional<int> sample;
  return json_job(
      scene, read_keywords(arguments, probe_options(pixel, sample)),
      [&](const auto& open, const auto& monitor) { return probe_pixel(open, pixel, sample, monitor).json; });
}

std::optional<ImageInput> optional_image(const py::handle image, const std::string& name) {
  return image.is_none() ? std::nullopt : std::optional{image_input_of(image, name)};
}

py::object compare_with(const py::handle reference, const py::handle image, const py::dict& arguments) {
  CompareOptions options{{.mask = optional_image(arguments["mask"], "mask")}};
  const Keywords keywords = read_keywords(arguments, options_of(options));
  const ImageInput test = image_input_of(image, "image");
  if (py::isinstance<OpenScene>(reference)) {
    return json_job(reference.cast<OpenScene&>(), keywords, [&](const auto& open, const auto& monitor) {
      return compare_with_scene(open, test, options, monitor).json;
    });
  }
  const ImageInput other = image_input_of(reference, "reference");
  Json json;
  run_job(keywords, [&](const Monitor& monitor) {
    json = compare_with_reference(other, keywords.scene, test, options, monitor).json;
  });
  return as_printed(json);
}

py::object diagnose_with(OpenScene& scene, const py::handle image, const py::dict& arguments) {
  MatchOptions options{.mask = optional_image(arguments["mask"], "mask")};
  const ImageInput test = image_input_of(image, "image");
  return json_job(scene, read_keywords(arguments, options_of(options)), [&](const auto& open, const auto& monitor) {
    return diagnose_image(open, test, options, monitor).json;
  });
}

/// `pictures` has an image and a mask for each frame of a list of views; either may be None.
std::optional<ViewsInput> views_of(const py::handle views, const py::list& pictures) {
  if (views.is_none()) return std::nullopt;
  Views given{node_of(views, "views", program_spot("argument"))};
  if (const auto* file = std::get_if<std::string>(&given.layout.value)) return Path{*file};
  for (const py::handle pair : pictures) {
    given.images.push_back(optional_image(pair.cast<py::tuple>()[0], "a view's image"));
    given.masks.push_back(optional_image(pair.cast<py::tuple>()[1], "a view's mask"));
  }
  return given;
}

py::object fit_to(OpenScene& scene, const py::handle image, const py::list& pictures, const py::dict& arguments) {
  FitOptions options{.mask = optional_image(arguments["mask"], "mask"),
                     .views = views_of(arguments["views"], pictures)};
  const std::optional<ImageInput> target = optional_image(image, "image");
  return json_job(scene, read_keywords(arguments, options_of(options)), [&](const auto& open, const auto& monitor) {
    Json json;
    const bool is_saved =
        fit_scene(open, target, options, monitor, [&](const FitResult& result) { json = result.json; });
    if (options.save || options.output) json["saved"] = is_saved;
    return json;
  });
}

void raise_python_error(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const InputError& error) {
    const py::object type = py::module_::import("lambent._core").attr("InputError");
    PyErr_SetObject(type.ptr(), python_text(trimmed(error.what())).ptr());
  } catch (const SystemError& error) {
    PyErr_SetObject(PyExc_OSError, python_text(error.what()).ptr());
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming, misc-const-correctness)
PYBIND11_MODULE(_core, module) {
  module.attr("version") = LAMBENT_VERSION;
  module.attr("InputError") = py::reinterpret_steal<py::object>(PyErr_NewExceptionWithDoc(
      "lambent.InputError", "The input is at fault. The message is the one that the command line prints.",
      PyExc_ValueError, nullptr));
  py::register_local_exception_translator(raise_python_error);
  py::class_<Buffer>{module, "Buffer", py::buffer_protocol{}}.def_buffer([](const Buffer& buffer) {
    return py::buffer_info{const_cast<void*>(buffer.first), buffer.item_size, buffer.format, buffer.count};
  });
  using Shared = std::shared_ptr<MemoryFrame>;
  py::class_<MemoryFrame, Shared>{module, "Frame"}
      .def("pixels", [](const Shared& frame) { return view_of_image(frame, frame->pixels); })
      .def("linear", [](const Shared& frame) { return view_of_image(frame, frame->linear); })
      .def("camera", [](const MemoryFrame& frame) { return as_printed(camera_json(frame.output.camera)); })
      .def("planes", planes_by_aov)
      .def("save", save_to);
  py::class_<OpenScene>{module, "Scene", py::dynamic_attr{}}
      .def(py::init(&open_source))
      .def("assign", assign)
      .def("look_up", look_up_path)
      .def("render", render_frame)
      .def("animate", render_to_files)
      .def("probe", probe_at);
  module.def("compare", compare_with).def("diagnose", diagnose_with).def("fit", fit_to);
}

}  // namespace lambent
