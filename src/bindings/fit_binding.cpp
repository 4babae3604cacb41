#include "bindings/running.h"
#include "library/fit_job.h"

namespace lambent {
namespace {

std::optional<ImageInput> optional_image(const py::handle image, const std::string& name) {
  return image.is_none() ? std::nullopt : std::optional{image_input_of(image, name)};
}

/// `pictures` has an image and a mask for each frame of a list of views; either may be None.
std::optional<ViewsInput> views_of(const Value& views, const py::list& pictures) {
  if (!views) return std::nullopt;
  if (const auto* file = views.get_if<std::string>()) return Path{*file};
  Views given{views.node()};
  for (const py::handle pair : pictures) {
    given.images.push_back(optional_image(pair.cast<py::tuple>()[0], "a view's image"));
    given.masks.push_back(optional_image(pair.cast<py::tuple>()[1], "a view's mask"));
  }
  return given;
}

py::object fit_to(LiveScene& scene, const py::handle image, const py::list& pictures, const py::dict& arguments) {
  const Keywords keywords{arguments, {"material", "free", "mask", "output", "views", "report", "save", "force"}};
  const auto* one_name = keywords["material"].get_if<std::string>();  // which may hold a comma
  const FitOptions options{one_name != nullptr ? std::vector{*one_name} : keywords.words("material"),
                           keywords.words("free"),
                           keywords.image("mask"),
                           keywords.text("output"),
                           views_of(keywords["views"], pictures),
                           keywords.text("report"),
                           read_flag(keywords["save"], false),
                           read_flag(keywords["force"], false)};
  const std::optional<ImageInput> target = optional_image(image, "image");
  Json json;
  run_job(scene, keywords, [&](const OpenScene& open, const Monitor& monitor) {
    const bool is_saved =
        fit_scene(open, target, options, monitor, [&](const FitResult& result) { json = result.json; });
    if (options.save || options.output) json["saved"] = is_saved;
  });
  return as_printed(json);
}

}  // namespace

void bind_fit(py::module_& module) { module.def("fit", fit_to); }

}  // namespace lambent
