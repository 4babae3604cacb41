#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
#include <meshoptimizer.h>

#include <cstring>

#include "io/mesh/gltf/accessors.h"

namespace lambent {
namespace {

/// meshoptimizer asserts these rules of the extension rather than checking them.
bool is_valid_meshopt(std::string_view mode, std::string_view filter, std::size_t count, std::size_t stride) {
  constexpr std::size_t widest = 256;
  const bool is_plain = filter.empty() || filter == "NONE";
  if (mode == "TRIANGLES" || mode == "INDICES")
    return is_plain && (stride == 2 || stride == 4) && (mode == "INDICES" || count % 3 == 0);
  if (mode != "ATTRIBUTES" || stride == 0 || stride % 4 != 0 || stride > widest) return false;
  return is_plain || filter == "EXPONENTIAL" || (filter == "OCTAHEDRAL" && stride <= 8) ||
         (filter == "QUATERNION" && stride == 8);
}

/// The bytes of the buffer view that has this extension and index.
std::string decode_meshopt(GltfFile& file, const Value& extension, std::size_t view) {
  const char* const older = "Lambent reads what EXT_meshopt_compression allows: version 0, without the COLOR filter";
  const std::string& mode = read_text(extension["mode"]);
  const std::string filter = read_text(extension["filter"], "NONE");
  const std::size_t count = whole_number_of(extension["count"]);
  const std::size_t stride = whole_number_of(extension["byteStride"]);
  if (!is_valid_meshopt(mode, filter, count, stride))
    extension.fail(
        fmt::format("the mode, filter, count and stride of compressed buffer view {} do not go together", view), older);
  spend(file, count, stride);
  int (*decoder)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t) = meshopt_decodeVertexBuffer;
  if (mode == "TRIANGLES") decoder = meshopt_decodeIndexBuffer;
  if (mode == "INDICES") decoder = meshopt_decodeIndexSequence;
  const std::string_view packed = buffer_bytes(file, extension);
  std::string bytes(count * stride, '\0');
  if (decoder(bytes.data(), count, stride, reinterpret_cast<const unsigned char*>(packed.data()), packed.size()) != 0)
    extension.fail(fmt::format("the compressed data of buffer view {} is damaged or too new", view), older);
  if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(bytes.data(), count, stride);
  if (filter == "QUATERNION") meshopt_decodeFilterQuat(bytes.data(), count, stride);
  if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(bytes.data(), count, stride);
  return bytes;
}

/// Gives `accessor` the elements of the attribute that has the `id`.
Accessor draco_attribute(GltfFile& file, const draco::Mesh& mesh, const Value& id, Accessor accessor) {
  const draco::PointAttribute* attribute = mesh.GetAttributeByUniqueId(static_cast<std::uint32_t>(whole_number_of(id)));
  if (attribute == nullptr || attribute->data_type() < draco::DT_INT8 || attribute->data_type() > draco::DT_FLOAT64 ||
      std::cmp_not_equal(attribute->num_components(), accessor.components))
    id.fail(fmt::format("the Draco data has no attribute {} of the kind that its accessor has", whole_number_of(id)));
  const auto size = static_cast<std::size_t>(attribute->byte_stride());
  spend(file, mesh.num_points(), size);
  std::string& bytes = file.buffers.emplace_back(mesh.num_points() * size, '\0');
  for (std::uint32_t i = 0; i < mesh.num_points(); ++i) {
    const draco::AttributeValueIndex value = attribute->mapped_index(draco::PointIndex{i});
    if (value.value() >= attribute->size()) id.fail("the Draco data is damaged: a point has no value");
    attribute->GetValue(value, &bytes[i * size]);
  }
  accessor.type = static_cast<NumberType>(attribute->data_type() - draco::DT_INT8);
  accessor.count = mesh.num_points();
  accessor.elements = {bytes, size};
  return accessor;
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

Accessor draco_indices(GltfFile& file, const draco::Mesh& mesh, const Value& extension) {
  spend(file, mesh.num_faces(), sizeof(Triangle));
  std::string& bytes = file.buffers.emplace_back(mesh.num_faces() * sizeof(Triangle), '\0');
  for (std::uint32_t i = 0; i < mesh.num_faces(); ++i) {
    const draco::Mesh::Face& face = mesh.face(draco::FaceIndex{i});
    const Triangle triangle{face[0].value(), face[1].value(), face[2].value()};
    std::memcpy(&bytes[i * sizeof triangle], &triangle, sizeof triangle);
  }
  return {extension, 0, NumberType::uint32, 1, std::size_t{3} * mesh.num_faces(), {{bytes, sizeof(std::uint32_t)}}};
}

}  // namespace

void unpack_meshopt_views(GltfFile& file) {
  const std::vector<Value> views = file.root["bufferViews"].elements();
  for (std::size_t i = 0; i < views.size(); ++i) {
    try {
      if (const Value extension = meshopt_of(views[i])) file.unpacked_views[i] = decode_meshopt(file, extension, i);
    } catch (const InputError&) {
      if (file.buffers[index_into(file.root["buffers"], views[i]["buffer"], "buffer")].empty()) throw;
    }
  }
}

NamedAccessors unpack_draco(GltfFile& file, const Value& primitive) {
  const Value extension = primitive["extensions"]["KHR_draco_mesh_compression"];
  if (!extension) return {};
  const std::string_view packed = view_bytes(file, extension["bufferView"]);
  draco::DecoderBuffer buffer;
  buffer.Init(packed.data(), packed.size());
  check_draco_counts(file, buffer);
  auto decoded = draco::Decoder{}.DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok()) extension.fail(fmt::format("the Draco data is damaged ({})", decoded.status().error_msg()));
  const std::unique_ptr<draco::Mesh> mesh = std::move(decoded).value();
  NamedAccessors unpacked{{"indices", draco_indices(file, *mesh, extension)}};
  for (const Entry& attribute : primitive["attributes"].entries()) {
    if (const Value id = extension["attributes"][attribute.name])
      unpacked.emplace(attribute.name, draco_attribute(file, *mesh, id, declared_accessor(file, attribute.value)));
  }
  return unpacked;
}

}  // namespace lambent
