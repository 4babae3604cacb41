#include "io/mesh/gltf/accessors.h"

#include <cstring>
#include <numeric>

#include "core/limits.h"

namespace lambent {
namespace {

GltfComponent component_type_of(const Value& object) {
  return static_cast<GltfComponent>(read_integer(object["componentType"], static_cast<int>(GltfComponent::int8),
                                                 static_cast<int>(GltfComponent::float32)));
}

/// Calls `visit` with a zero of the C++ type that glTF means by `type`.
template <typename Visit>
void visit_component_type(GltfComponent type, const Visit& visit) {
  switch (type) {
    case GltfComponent::int8: return visit(std::int8_t{});
    case GltfComponent::uint8: return visit(std::uint8_t{});
    case GltfComponent::int16: return visit(std::int16_t{});
    case GltfComponent::uint16: return visit(std::uint16_t{});
    case GltfComponent::int32: return visit(std::int32_t{});
    case GltfComponent::uint32: return visit(std::uint32_t{});
    case GltfComponent::float32: return visit(float{});
  }
}

/// `count` elements of `size` bytes at the `bufferView` and `byteOffset` of `where`: an accessor, or a part of one.
StridedBytes strided_bytes(const GltfFile& file, const Accessor& accessor, const Value& where, std::size_t count,
                           std::size_t size) {
  constexpr int widest = 252;
  const Value view = where["bufferView"];
  const std::string_view bytes = view_bytes(file, view);
  const std::size_t offset = whole_number_of(where["byteOffset"], 0);
  const Value written = element_of(file.root["bufferViews"], view, "buffer view")["byteStride"];
  auto stride = static_cast<std::size_t>(read_integer(written, 0, widest, 0));
  if (stride % 4 != 0) written.fail_expecting("a multiple of 4");
  if (stride == 0) stride = size;
  if (stride < size)
    written.fail(fmt::format("the elements of accessor {} have {} bytes, and its stride is only {}", accessor.index,
                             size, stride));
  if (offset + (count == 0 ? 0 : (count - 1) * stride + size) > bytes.size()) {
    where.fail(fmt::format("the {} elements of accessor {} from byte {} do not fit in the {} bytes of buffer view {}",
                           count, accessor.index, offset, bytes.size(), whole_number_of(view)));
  }
  return {bytes.substr(offset), stride};
}

template <typename Component>
Component component_at(const StridedBytes& elements, std::size_t row, std::size_t component) {
  Component value{};
  std::memcpy(&value, &elements.bytes[row * elements.stride + component * sizeof value], sizeof value);
  return value;
}

/// The rows that a sparse accessor replaces.
std::vector<double> sparse_rows(GltfFile& file, const Accessor& accessor) {
  const Value indices = accessor.json["sparse"]["indices"];
  const std::size_t count = whole_number_of(accessor.json["sparse"]["count"]);
  std::vector<double> rows;
  visit_component_type(component_type_of(indices), [&]<typename Component>(Component) {
    const StridedBytes elements = strided_bytes(file, accessor, indices, count, sizeof(Component));
    spend(file, count, sizeof(double));
    for (std::size_t i = 0; i < count; ++i) rows.push_back(component_at<Component>(elements, i, 0));
  });
  if (!std::ranges::all_of(rows, [&](double row) { return row >= 0 && row < static_cast<double>(accessor.count); }))
    indices.fail(fmt::format("a sparse index of accessor {} is past its {} elements", accessor.index, accessor.count));
  return rows;
}

/// Calls `store(i, component, value)` for what the accessor holds at each `rows[i]`. What it never gives is 0.
template <typename Store>
void read_accessor(GltfFile& file, const Accessor& accessor, std::span<const std::uint32_t> rows, const Store& store) {
  visit_component_type(accessor.type, [&]<typename Component>(Component) {
    const bool is_fraction = read_flag(accessor.json["normalized"], false) && std::is_integral_v<Component>;
    const auto copy = [&](const StridedBytes& elements, std::size_t row, std::size_t i) {
      for (std::size_t c = 0; c < accessor.components; ++c) {
        const double value = component_at<Component>(elements, row, c);
        store(i, static_cast<int>(c),
              is_fraction ? std::max(value / std::numeric_limits<Component>::max(), -1.0) : value);
      }
    };
    for (std::size_t i = 0; accessor.elements && i < rows.size(); ++i) copy(*accessor.elements, rows[i], i);
    if (!accessor.json["sparse"]) return;
    const std::vector<double> replaced = sparse_rows(file, accessor);
    const StridedBytes elements = strided_bytes(file, accessor, accessor.json["sparse"]["values"], replaced.size(),
                                                accessor.components * sizeof(Component));
    for (std::size_t k = 0; k < replaced.size(); ++k) {
      const auto found = std::ranges::lower_bound(rows, static_cast<std::uint32_t>(replaced[k]));
      if (found != rows.end() && *found == replaced[k])
        copy(elements, k, static_cast<std::size_t>(found - rows.begin()));
    }
  });
}

void check_components(const Accessor& accessor, const AccessorUse& use) {
  if (accessor.components < use.fewest_components || accessor.components > use.most_components)
    accessor.json.fail(fmt::format("accessor {} has {} components, which is wrong for {}", accessor.index,
                                   accessor.components, use.name));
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
  Accessor accessor = declared_accessor(file, index);
  if (!accessor.json["bufferView"]) return accessor;
  visit_component_type(accessor.type, [&](auto zero) {
    accessor.elements = strided_bytes(file, accessor, accessor.json, accessor.count, accessor.components * sizeof zero);
  });
  return accessor;
}

std::vector<std::uint32_t> all_rows(GltfFile& file, std::size_t count) {
  spend(file, count, sizeof(std::uint32_t));
  std::vector<std::uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

std::vector<Vec4f> read_vectors(GltfFile& file, const Accessor& accessor, const AccessorUse& use,
                                std::span<const std::uint32_t> rows) {
  check_components(accessor, use);
  Vec4f blank = use.defaults;
  std::fill_n(&blank.x, accessor.components, 0.0F);
  spend(file, rows.size(), sizeof(Vec4f));
  std::vector<Vec4f> vectors(rows.size(), blank);
  read_accessor(file, accessor, rows, [&](std::size_t i, int component, double value) {
    vectors[i][component] = static_cast<float>(finite_value(accessor, use, value));
  });
  return vectors;
}

std::vector<Vec4f> read_vectors(GltfFile& file, const Accessor& accessor, const AccessorUse& use) {
  return read_vectors(file, accessor, use, all_rows(file, accessor.count));
}

std::vector<Mat4> read_matrices(GltfFile& file, const Accessor& accessor) {
  const AccessorUse use{"inverseBindMatrices", 16, 16};
  check_components(accessor, use);
  spend(file, accessor.count, sizeof(Mat4));
  std::vector<Mat4> matrices(accessor.count, Mat4{0});
  read_accessor(file, accessor, all_rows(file, accessor.count), [&](std::size_t i, int component, double value) {
    matrices[i][component / 4][component % 4] = finite_value(accessor, use, value);
  });
  return matrices;
}

std::vector<std::uint32_t> read_indices(GltfFile& file, const Accessor& accessor) {
  check_components(accessor, {"indices", 1, 1});
  spend(file, accessor.count, sizeof(std::uint32_t));
  std::vector<std::uint32_t> indices(accessor.count);
  read_accessor(file, accessor, all_rows(file, accessor.count), [&](std::size_t i, int /*component*/, double value) {
    if (!(value >= 0 && value <= UINT32_MAX) || value != static_cast<std::uint32_t>(value))
      accessor.json.fail(fmt::format("accessor {} holds {}, which is no index", accessor.index, value));
    indices[i] = static_cast<std::uint32_t>(value);
  });
  return indices;
}

}  // namespace lambent
