#pragma once

#include <pybind11/pybind11.h>

#include "library/live_scene.h"

// Python's values to the library's, and back. Arrays pass through the buffer protocol, so that the module works with
// any version of NumPy. All of these need the GIL, and throw InputError for what they cannot convert.
namespace lambent {

namespace py = pybind11;

/// Dicts, sequences, arrays, numbers, text and paths. `path` leads to the value, for messages.
Node node_of(py::handle value, const std::string& path, const Spot& spot);

/// A path, or an array of pixels.
ImageInput image_input_of(py::handle image, const std::string& name);

/// From a dict of values by their paths, or from one or several PATH=VALUE.
std::vector<Override> overrides_of(py::handle sets);

/// Bytes that are not UTF-8 are kept, as in os.fsdecode.
py::str python_text(std::string_view text);

py::object python_value(const Json& json);

/// What `numpy_view` hands to NumPy.
struct Buffer {
  std::shared_ptr<const void> owner;
  const void* first;
  py::ssize_t item_size;
  std::string format;
  py::ssize_t count;
};

/// A NumPy array that is a view of these numbers, and keeps `owner` alive.
template <typename Number>
py::object numpy_view(std::shared_ptr<const void> owner, const Number* first, const std::vector<std::size_t>& shape) {
  Buffer buffer{std::move(owner), first, sizeof(Number), py::format_descriptor<Number>::format(), 1};
  py::list sides;
  for (const std::size_t side : shape) {
    buffer.count *= static_cast<py::ssize_t>(side);
    sides.append(side);
  }
  return py::module_::import("numpy").attr("asarray")(std::move(buffer)).attr("reshape")(sides);
}

}  // namespace lambent
