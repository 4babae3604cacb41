#include "io/mesh/gltf/accessors.h"

namespace lambent {
namespace {

NumberType component_type_of(const Value& object) {
  constexpr int gl_byte = 5120;
  constexpr int gl_float = 5126;
  const int type = read_integer(object["componentType"], gl_byte, gl_float);
  return type == gl_float ? NumberType::float32 : static_cast<NumberType>(type - gl_byte);
}

/// `accessor` with the elements at its `bufferView` and `byteOffset`.
Accessor with_elements(const GltfFile& file, Accessor accessor) {
  constexpr int widest = 252;
  const std::size_t size = accessor.components * size_of(accessor.type);
  const std::size_t count = accessor.count;
  const Value view = accessor.json["bufferView"];
  const std::string_view bytes = view_bytes(file, view);
  const std::size_t offset = whole_number_of(accessor.json["byteOffset"], 0);
  const Value written = element_of(file.root["bufferViews"], view, "buffer view")["byteStride"];
  auto stride = static_cast<std::size_t>(read_integer(written, 0, widest, 0));
  if (stride % 4 != 0) written.fail_expecting("a multiple of 4");
  if (stride == 0) stride = size;
  if (stride < size)
    written.fail(fmt::format("the elements of accessor {} have {} bytes, and its stride is only {}", accessor.index,
                             size, stride));
  if (offset + (count == 0 ? 0 : (count - 1) * stride + size) > bytes.size()) {
    accessor.json.fail(
        fmt::format("the {} elements of accessor {} from byte {} do not fit in the {} bytes of buffer view {}", count,
                    accessor.index, offset, bytes.size(), whole_number_of(view)));
  }
  accessor.elements = {bytes.substr(offset), stride};
  return accessor;
}

/// Calls `store(element, component, value)` for what the accessor holds at each of `rows`, or at all. What it never
/// gives stays `blank`.
template <typename Element, typename Store>
std::vector<Element> read_accessor(GltfFile& file, const Accessor& accessor, const AccessorUse& use,
                                   const Element& blank, std::optional<std::span<const std::uint32_t>> rows,
                                   const Store& store) {
  if (accessor.components < use.fewest_components || accessor.components > use.most_components)
    accessor.json.fail(fmt::format("accessor {} has {} components, which is wrong for {}", accessor.index,
                                   accessor.components, use.name));
  spend(file, rows ? rows->size() : accessor.count, sizeof(Element));
  std::vector<Element> elements(rows ? rows->size() : accessor.count, blank);
  constexpr std::array<double, 6> largest{INT8_MAX, UINT8_MAX, INT16_MAX, UINT16_MAX, INT32_MAX, UINT32_MAX};
  const bool is_fraction = read_flag(accessor.json["normalized"], false) && accessor.type <= NumberType::uint32;
  const auto copy = [&](const StridedBytes& from, std::size_t row, Element& element) {
    for (std::size_t c = 0; c < accessor.components; ++c) {
      const double value = number_at(&from.bytes[row * from.stride + c * size_of(accessor.type)], accessor.type);
      store(element, static_cast<int>(c),
            is_fraction ? std::max(value / largest[static_cast<std::size_t>(accessor.type)], -1.0) : value);
    }
  };
  for (std::size_t i = 0; accessor.elements && i < elements.size(); ++i)
    copy(*accessor.elements, rows ? (*rows)[i] : i, elements[i]);
  const Value sparse = accessor.json["sparse"];
  if (!sparse) return elements;
  const std::size_t count = whole_number_of(sparse["count"]);
  const Accessor values =
      with_elements(file, {sparse["values"], accessor.index, accessor.type, accessor.components, count});
  const Accessor indices{sparse["indices"], accessor.index, component_type_of(sparse["indices"]), 1, count};
  for (std::size_t k = 0; const std::uint32_t row : read_indices(file, with_elements(file, indices))) {
    if (row >= accessor.count)
      indices.json.fail(
          fmt::format("a sparse index of accessor {} is past its {} elements", accessor.index, accessor.count));
    const auto i = rows ? static_cast<std::size_t>(std::ranges::lower_bound(*rows, row) - rows->begin()) : row;
    if (i < elements.size() && (!rows || (*rows)[i] == row)) copy(*values.elements, k, elements[i]);
    ++k;
  }
  return elements;
}

double finite_value(const Accessor& accessor, const AccessorUse& use, double value) {
  if (std::abs(value) <= limits::magnitude) return value;
  if (use.may_be_damaged) return NAN;
  accessor.json.fail(fmt::format("accessor {} ({}) holds a value that is not a finite number up to {}", accessor.index,
                                 use.name, limits::magnitude));
}

}  // namespace

Accessor declared_accessor(const GltfFile& file, const Value& index) {
  static const Words types{"SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"};
  constexpr std::array<std::size_t, 7> components{1, 2, 3, 4, 4, 9, 16};
  const Value json = element_of(file.root["accessors"], index, "accessor");
  return {json, whole_number_of(index), component_type_of(json), components[read_word_index(json["type"], types)],
          whole_number_of(json["count"])};
}

Accessor find_accessor(const GltfFile& file, const Value& index) {
  const Accessor accessor = declared_accessor(file, index);
  return accessor.json["bufferView"] ? with_elements(file, accessor) : accessor;
}

std::vector<Vec4f> read_vectors(GltfFile& file, const Accessor& accessor, const AccessorUse& use,
                                std::optional<std::span<const std::uint32_t>> rows) {
  Vec4f blank = use.defaults;
  std::fill_n(&blank.x, std::min<std::size_t>(accessor.components, 4), 0.0F);
  return read_accessor(file, accessor, use, blank, rows, [&](Vec4f& vector, int component, double value) {
    vector[component] = static_cast<float>(finite_value(accessor, use, value));
  });
}

std::vector<Mat4> read_matrices(GltfFile& file, const Accessor& accessor) {
  const AccessorUse use{"inverseBindMatrices", 16, 16};
  return read_accessor(file, accessor, use, Mat4{0}, {}, [&](Mat4& matrix, int component, double value) {
    matrix[component / 4][component % 4] = finite_value(accessor, use, value);
  });
}

std::vector<std::uint32_t> read_indices(GltfFile& file, const Accessor& accessor) {
  return read_accessor(file, accessor, {"indices", 1, 1}, 0U, {}, [&](std::uint32_t& index, int, double value) {
    if (!(value >= 0 && value <= UINT32_MAX) || value != static_cast<std::uint32_t>(value))
      accessor.json.fail(fmt::format("accessor {} holds {}, which is no index", accessor.index, value));
    index = static_cast<std::uint32_t>(value);
  });
}

}  // namespace lambent
