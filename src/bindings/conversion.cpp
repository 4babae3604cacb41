#include "bindings/conversion.h"

#include <fmt/format.h>

namespace lambent {
namespace {

[[noreturn]] void refuse(const std::string& path, std::string message) {
  throw InputError{Diagnostic{.key = path, .message = std::move(message)}};
}

bool is_text(py::handle value) {
  return py::isinstance<py::str>(value) || py::isinstance<py::bytes>(value) || py::hasattr(value, "__fspath__");
}

std::string bytes_of(py::handle text, const std::string& path) {
  if (!is_text(text)) refuse(path, fmt::format("expected text, found {}", Py_TYPE(text.ptr())->tp_name));
  auto bytes = py::module_::import("os").attr("fsencode")(text).cast<std::string>();
  if (bytes.find('\0') != std::string::npos) refuse(path, "text cannot hold a zero byte");
  return bytes;
}

template <typename Number>
std::vector<Number> copy_numbers(const py::object& array, const char* dtype) {
  const py::buffer packed = py::module_::import("numpy").attr("ascontiguousarray")(array, dtype);
  const py::buffer_info info = packed.request();
  std::vector<Number> numbers(static_cast<std::size_t>(info.size));
  std::copy_n(static_cast<const std::byte*>(info.ptr), numbers.size() * sizeof(Number),
              reinterpret_cast<std::byte*>(numbers.data()));
  return numbers;
}

Array array_of(py::handle value, const std::string& path, std::size_t most_numbers) {
  py::object array;
  try {
    array = py::module_::import("numpy").attr("asarray")(value);
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_Exception)) throw;
    refuse(path, "NumPy makes no array of this: " + py::str(error.value()).cast<std::string>());
  }
  const auto kind = array.attr("dtype").attr("kind").cast<std::string>();
  if (kind != "f" && kind != "i" && kind != "u" && kind != "b") {
    refuse(path, fmt::format("expected real numbers, found {} with the dtype {}", Py_TYPE(value.ptr())->tp_name,
                             py::str(array.attr("dtype")).cast<std::string>()));
  }
  if (array.attr("size").cast<std::size_t>() > most_numbers)
    refuse(path, fmt::format("more than the limit of {} numbers", most_numbers));
  Array copy{.is_integer = kind != "f"};
  for (const py::handle side : array.attr("shape")) copy.shape.push_back(side.cast<std::size_t>());
  const int unsigned_bytes = kind == "u" ? array.attr("itemsize").cast<int>() : 0;
  if (unsigned_bytes == 1) {
    copy.numbers = copy_numbers<std::uint8_t>(array, "uint8");
  } else if (unsigned_bytes == 2) {
    copy.numbers = copy_numbers<std::uint16_t>(array, "uint16");
  } else {
    copy.numbers = copy_numbers<double>(array, "float64");
  }
  return copy;
}

constexpr std::size_t most_array_numbers = 4 * limits::image_pixels;

/// Converts one value and all that it holds, within the limits of a document.
class NodeMaker {
 public:
  explicit NodeMaker(const Spot& spot) : spot_{spot} {}

  Node make(py::handle value, const std::string& path, std::string_view key, std::size_t depth) {
    if (depth > limits::nesting)
      refuse(path.substr(0, 80), fmt::format("nested deeper than the limit of {}", limits::nesting));
    if (++count_ > limits::document_values)
      refuse(path, fmt::format("more than the limit of {} values", limits::document_values));
    if (value.is_none()) return {nullptr, spot_};
    if (py::isinstance<py::float_>(value)) return {value.cast<double>(), spot_};
    if (py::isinstance<py::bool_>(value) || py::isinstance(value, numpy_bool_)) return {value.cast<bool>(), spot_};
    if (py::isinstance<py::int_>(value)) return {number_of_integer(value), spot_};
    if (py::isinstance<py::list>(value) || py::isinstance<py::tuple>(value)) {
      List list;
      for (const py::handle element : value)
        list.push_back(make(element, fmt::format("{}.{}", path, list.size()), "", depth + 1));
      return {std::move(list), spot_};
    }
    if (is_text(value)) return {bytes_of(value, path), spot_};
    if (py::isinstance(value, mapping_)) return {members_of(value, path, depth), spot_};
    Array array = array_of(value, path, keeps_array(key) ? most_array_numbers : limits::document_values - count_);
    if (!keeps_array(key)) count_ += size_of(array);
    return array_node(std::move(array), key, spot_);
  }

 private:
  /// One that no double holds becomes infinite, which readers refuse.
  static double number_of_integer(py::handle integer) {
    const double number = PyLong_AsDouble(integer.ptr());
    if (PyErr_Occurred() == nullptr) return number;
    PyErr_Clear();
    return infinity;
  }

  Members members_of(py::handle mapping, const std::string& path, std::size_t depth) {
    Members members;
    for (const py::handle name : mapping) {
      const std::string key = bytes_of(name, path);
      members.push_back({key, spot_, make(mapping[name], path.empty() ? key : path + path_step(key), key, depth + 1)});
    }
    return members;
  }

  const Spot& spot_;
  std::size_t count_ = 0;
  py::object mapping_ = py::module_::import("collections.abc").attr("Mapping");
  py::object numpy_bool_ = py::module_::import("numpy").attr("bool_");
};

}  // namespace

Node node_of(py::handle value, const std::string& path, const Spot& spot) {
  return NodeMaker{spot}.make(value, path, path.empty() ? "" : split_path(path).back(), 0);
}

ImageInput image_input_of(py::handle image, const std::string& name) {
  if (is_text(image)) return Path{bytes_of(image, name)};
  const Array pixels = array_of(image, name, most_array_numbers);
  try {
    return image_input(pixels);
  } catch (const InputError& error) {
    throw InputError{Diagnostic{{}, name, error.diagnostic().message, error.diagnostic().fix}};
  }
}

std::vector<Override> overrides_of(py::handle sets) {
  const Spot spot = program_spot("set");
  std::vector<Override> overrides;
  for (const py::handle entry :
       is_text(sets) ? py::object{py::make_tuple(sets)} : py::reinterpret_borrow<py::object>(sets)) {
    const std::string text = bytes_of(entry, "set");
    overrides.push_back(py::hasattr(sets, "keys") ? Override{text, node_of(sets[entry], text, spot)}
                                                  : Override{text, "--set", spot.source->folder});
  }
  return overrides;
}

py::str python_text(std::string_view text) {
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape"));
}

py::object python_value(const Json& json) {
  if (json.is_boolean()) return py::bool_{json.get<bool>()};
  if (json.is_number_integer()) return py::int_{json.get<std::int64_t>()};
  if (json.is_number()) return py::float_{json.get<double>()};
  if (json.is_string()) return python_text(json.get<std::string>());
  if (json.is_null()) return py::none{};
  py::dict members;
  for (const auto& item : json.items()) members[python_text(item.key())] = python_value(item.value());
  return json.is_object() ? py::object{members} : py::list{members.attr("values")()};
}

}  // namespace lambent
