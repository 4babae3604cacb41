#include "io/mesh/gltf/compression.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
#include <meshoptimizer.h>

#include <cstring>

namespace lambent {
namespace {

tinygltf::BufferView add_buffer(GltfFile& file, std::string bytes) {
  tinygltf::BufferView view;
  view.buffer = static_cast<int>(file.buffers.size());
  view.byteLength = bytes.size();
  file.buffers.push_back(std::move(bytes));
  return view;
}

/// The settings of one compressed view.
struct MeshoptView {
  std::string mode;
  std::string filter;
  std::size_t count;
  std::size_t stride;
};

/// meshoptimizer asserts these rules of the extension rather than checking them.
bool is_valid(const MeshoptView& view) {
  constexpr std::size_t widest = 256;
  const bool is_plain = view.filter.empty() || view.filter == "NONE";
  if (view.mode == "TRIANGLES" || view.mode == "INDICES")
    return is_plain && (view.stride == 2 || view.stride == 4) && (view.mode == "INDICES" || view.count % 3 == 0);
  if (view.mode != "ATTRIBUTES" || view.stride == 0 || view.stride % 4 != 0 || view.stride > widest) return false;
  return is_plain || view.filter == "EXPONENTIAL" || (view.filter == "OCTAHEDRAL" && view.stride <= 8) ||
         (view.filter == "QUATERNION" && view.stride == 8);
}

/// Empty if the data is damaged.
std::optional<std::string> decode_meshopt(const MeshoptView& view, std::string_view packed) {
  int (*decoder)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t) = meshopt_decodeVertexBuffer;
  if (view.mode == "TRIANGLES") decoder = meshopt_decodeIndexBuffer;
  if (view.mode == "INDICES") decoder = meshopt_decodeIndexSequence;
  std::string bytes(view.count * view.stride, '\0');
  if (decoder(bytes.data(), view.count, view.stride, reinterpret_cast<const unsigned char*>(packed.data()),
              packed.size()) != 0)
    return std::nullopt;
  if (view.filter == "OCTAHEDRAL") meshopt_decodeFilterOct(bytes.data(), view.count, view.stride);
  if (view.filter == "QUATERNION") meshopt_decodeFilterQuat(bytes.data(), view.count, view.stride);
  if (view.filter == "EXPONENTIAL") meshopt_decodeFilterExp(bytes.data(), view.count, view.stride);
  return bytes;
}

/// Adds an accessor like `accessor` that has these bytes, and returns its index.
int add_accessor(GltfFile& file, tinygltf::Accessor accessor, std::size_t count, std::string bytes) {
  accessor.bufferView = static_cast<int>(file.json.bufferViews.size());
  accessor.byteOffset = 0;
  accessor.count = count;
  file.json.bufferViews.push_back(add_buffer(file, std::move(bytes)));
  file.json.accessors.push_back(std::move(accessor));
  return static_cast<int>(file.json.accessors.size() - 1);
}

int add_draco_attribute(GltfFile& file, const draco::Mesh& mesh, int id, tinygltf::Accessor accessor) {
  static const std::map<draco::DataType, int> types{
      {draco::DT_INT8, TINYGLTF_COMPONENT_TYPE_BYTE},    {draco::DT_UINT8, TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE},
      {draco::DT_INT16, TINYGLTF_COMPONENT_TYPE_SHORT},  {draco::DT_UINT16, TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT},
      {draco::DT_INT32, TINYGLTF_COMPONENT_TYPE_INT},    {draco::DT_UINT32, TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT},
      {draco::DT_FLOAT32, TINYGLTF_COMPONENT_TYPE_FLOAT}};
  const draco::PointAttribute* attribute = mesh.GetAttributeByUniqueId(static_cast<std::uint32_t>(id));
  if (attribute == nullptr || !types.contains(attribute->data_type()) ||
      attribute->num_components() != tinygltf::GetNumComponentsInType(static_cast<std::uint32_t>(accessor.type)))
    fail_in(file.path, fmt::format("the Draco data has no attribute {} of the kind that its accessor has", id));
  accessor.componentType = types.at(attribute->data_type());
  const auto size = static_cast<std::size_t>(attribute->byte_stride());
  spend(file, mesh.num_points(), size);
  std::string bytes(mesh.num_points() * size, '\0');
  for (std::uint32_t i = 0; i < mesh.num_points(); ++i) {
    const draco::AttributeValueIndex value = attribute->mapped_index(draco::PointIndex{i});
    if (value.value() >= attribute->size()) fail_in(file.path, "the Draco data is damaged: a point has no value");
    attribute->GetValue(value, &bytes[i * size]);
  }
  return add_accessor(file, std::move(accessor), mesh.num_points(), std::move(bytes));
}

/// Draco sets memory aside for as many faces and vertices as its header claims, so those are held to the limit first.
/// A header that cannot be read is left for Draco to report.
void check_draco_counts(GltfFile& file, draco::DecoderBuffer buffer) {
  constexpr std::size_t working_bytes = 32;  // for each face and each vertex, while it decodes
  draco::DracoHeader header{};
  if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok()) return;
  if (std::pair<int, int>{header.version_major, header.version_minor} != std::pair{2, 2}) return;  // glTF's version
  buffer.set_bitstream_version(draco::kDracoMeshBitstreamVersion);
  if (draco::GeometryMetadata skipped; (header.flags & METADATA_FLAG_MASK) != 0)
    draco::MetadataDecoder{}.DecodeGeometryMetadata(&buffer, &skipped);
  if (std::uint8_t traversal = 0; header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING) buffer.Decode(&traversal);
  std::array<std::uint32_t, 2> counts{};
  for (std::uint32_t& count : counts) draco::DecodeVarint(&count, &buffer);
  const std::size_t before = file.bytes_left;
  spend(file, std::size_t{counts[0]} + counts[1], working_bytes);
  file.bytes_left = before;
}

int add_draco_indices(GltfFile& file, const draco::Mesh& mesh) {
  spend(file, mesh.num_faces(), sizeof(Triangle));
  std::string bytes(mesh.num_faces() * sizeof(Triangle), '\0');
  for (std::uint32_t i = 0; i < mesh.num_faces(); ++i) {
    const draco::Mesh::Face& face = mesh.face(draco::FaceIndex{i});
    const Triangle triangle{face[0].value(), face[1].value(), face[2].value()};
    std::memcpy(&bytes[i * sizeof triangle], &triangle, sizeof triangle);
  }
  tinygltf::Accessor accessor{};
  accessor.sparse = {};  // its constructor leaves most of this unset
  accessor.type = TINYGLTF_TYPE_SCALAR;
  accessor.componentType = TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
  return add_accessor(file, std::move(accessor), std::size_t{3} * mesh.num_faces(), std::move(bytes));
}

}  // namespace

void unpack_meshopt_views(GltfFile& file) {
  for (std::size_t i = 0; i < file.json.bufferViews.size(); ++i) {
    tinygltf::BufferView& view = file.json.bufferViews[i];
    const tinygltf::Value& extension = extension_in(view.extensions, "EXT_meshopt_compression");
    if (!is_written(extension)) continue;
    const auto size = [&](const std::string& key) { return static_cast<std::size_t>(integer_of(extension, key, 0)); };
    const MeshoptView settings{member_of(extension, "mode").Get<std::string>(),
                               member_of(extension, "filter").Get<std::string>(), size("count"), size("byteStride")};
    if (!is_valid(settings))
      fail_in(file.path,
              fmt::format("the mode, filter, count and stride of compressed buffer view {} do not go together", i));
    spend(file, settings.count, settings.stride);
    std::optional<std::string> bytes = decode_meshopt(
        settings, buffer_bytes(file, integer_of(extension, "buffer"), size("byteOffset"), size("byteLength")));
    if (!bytes) fail_in(file.path, fmt::format("the compressed data of buffer view {} is damaged", i));
    const std::size_t stride = view.byteStride;
    view = add_buffer(file, std::move(*bytes));
    view.byteStride = stride;
  }
}

void unpack_draco(GltfFile& file, tinygltf::Primitive& primitive) {
  const tinygltf::Value& extension = extension_in(primitive.extensions, "KHR_draco_mesh_compression");
  if (!is_written(extension)) return;
  const std::string_view packed = view_bytes(file, integer_of(extension, "bufferView"));
  draco::DecoderBuffer buffer;
  buffer.Init(packed.data(), packed.size());
  check_draco_counts(file, buffer);
  auto decoded = draco::Decoder{}.DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok()) fail_in(file.path, fmt::format("the Draco data is damaged ({})", decoded.status().error_msg()));
  const std::unique_ptr<draco::Mesh> mesh = std::move(decoded).value();
  for (auto& [name, accessor] : primitive.attributes) {
    const int id = integer_of(member_of(extension, "attributes"), name);
    if (id >= 0)
      accessor = add_draco_attribute(file, *mesh, id, element_of(file, file.json.accessors, accessor, "accessor"));
  }
  primitive.indices = add_draco_indices(file, *mesh);
  primitive.mode = TINYGLTF_MODE_TRIANGLES;
}

}  // namespace lambent
