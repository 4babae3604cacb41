// 3MF, with its extensions for materials, further parts and beam lattices.

#include <fmt/core.h>
#include <minizip/unzip.h>

#include <cstring>
#include <pugixml.hpp>
#include <sstream>

#include "core/text.h"
#include "core/transform.h"
#include "io/mesh/companions.h"
#include "io/mesh/formats.h"
#include "io/mesh/polygons.h"

namespace lambent {
namespace {

/// An XML file of the package, without the prefixes of its namespaces.
struct PackagePart {
  pugi::xml_document document;
  std::map<std::string_view, std::vector<pugi::xml_node>> resources;  ///< by id: each, and then its children
};

struct ThreeMfPackage : PackedFile {
  std::unique_ptr<void, int (*)(void*)> zip{unzOpen64(path.c_str()), unzClose};
  std::map<std::string, std::pair<ZPOS64_T, std::size_t>> entries;  ///< by name in lower case: its place and its size
  Model model{.has_byte_colors = true};
  std::map<std::string, PackagePart> parts;
  std::map<pugi::xml_node, std::size_t> meshes;     ///< as the model's parts
  std::map<pugi::xml_node, std::size_t> materials;  ///< by a base material, a group, or none
  std::size_t copies = 0;
};

void list_zip_entries(ThreeMfPackage& package) {
  void* zip = package.zip.get();
  for (int status = unzGoToFirstFile(zip); status == UNZ_OK; status = unzGoToNextFile(zip)) {
    std::array<char, 1024> name{};
    std::array<unz_file_info64, 2> info{};  // minizip-ng, which conda loads under the same name, writes a longer one
    unzGetCurrentFileInfo64(zip, info.data(), name.data(), name.size() - 1, nullptr, 0, nullptr, 0);
    package.entries[lower_case(name.data())] = {unzGetOffset64(zip), info[0].uncompressed_size};
  }
}

std::string unzipped(ThreeMfPackage& package, std::string_view uri) {
  void* zip = package.zip.get();
  const std::string_view name = uri.substr(uri.starts_with('/') ? 1 : 0);
  const auto found = package.entries.find(lower_case(name));
  if (found == package.entries.end())
    fail_in(package.path, fmt::format("it is cut off, or no 3MF file: it lacks the part {}", name));
  const auto [place, size] = found->second;
  spend(package, size, 1);
  check_count(size, INT32_MAX, "bytes in one part", package.path);
  std::string bytes(size, '\0');
  if (unzSetOffset64(zip, place) != UNZ_OK || unzOpenCurrentFile(zip) != UNZ_OK ||
      unzReadCurrentFile(zip, bytes.data(), static_cast<unsigned>(bytes.size())) != std::ssize(bytes) ||
      unzCloseCurrentFile(zip) != UNZ_OK)
    fail_in(package.path, fmt::format("its part {} is damaged", name));
  return bytes;
}

PackagePart& package_part(ThreeMfPackage& package, const std::string& name) {
  const auto [entry, is_new] = package.parts.try_emplace(name);
  PackagePart& part = entry->second;
  if (!is_new) return part;
  const std::string text = unzipped(package, name);
  const auto items = std::ranges::count(text, '<') + std::ranges::count(text, '=');
  spend(package, static_cast<std::size_t>(items), 64);  // what a tag or an attribute takes once it is parsed
  if (const pugi::xml_parse_result parsed = part.document.load_buffer(text.data(), text.size()); !parsed)
    fail_in(package.path, fmt::format("its part {} is damaged ({})", name, parsed.description()));
  part.document.find_node([](pugi::xml_node tag) {
    if (const char* colon = std::strchr(tag.name(), ':')) tag.set_name(std::string{colon + 1}.c_str());
    return false;
  });
  for (const auto& [query, kind] :
       {std::pair{"//slicestack", "slices (the meshes that stand in for them may be mere boxes)"},
        {"//beamlattice[@clippingmesh]", "the clipping of beam lattices"},
        {"//ball", "the balls of beam lattices"},
        {"//*[@displaypropertiesid]", "metallic and translucent display properties"}}) {
    if (!part.document.select_node(query).node().empty()) package.model.not_drawn.insert(kind);
  }
  for (const pugi::xml_node resource : part.document.child("model").child("resources")) {
    std::vector<pugi::xml_node>& tags = part.resources[resource.attribute("id").value()] = {resource};
    tags.insert(tags.end(), resource.begin(), resource.end());
  }
  return part;
}

/// As #RRGGBB, perhaps with an alpha.
Vec4 color_in_3mf(const pugi::xml_attribute& written) {
  const std::string digits = (std::string{written.as_string("#")} + "FFFFFFFFF").substr(1, 8);
  const std::uint64_t bits = std::strtoul(digits.c_str(), nullptr, 16);
  return Vec4{bits >> 24U & 255U, bits >> 16U & 255U, bits >> 8U & 255U, bits & 255U} / 255.0;
}

/// `source` is a base material, a group of colours or of uvs, or empty.
MaterialDraft material_in_3mf(ThreeMfPackage& package, PackagePart& part, pugi::xml_node source) {
  if (source.empty()) return {};
  spend(package, 1, sizeof(ModelMaterial));
  const Vec4 color = color_in_3mf(source.attribute("displaycolor"));
  MaterialDraft draft{{.name = source.attribute("name").value()}, {decode(color, Encoding::srgb)}};
  if (draft.material.name.empty()) draft.material.name = fmt::format("material_{}", package.model.materials.size());
  if (color.w > 0) draft.material.opacity = color.w;
  if (const auto found = part.resources.find(source.attribute("texid").as_string("-")); found != part.resources.end()) {
    const auto word = [&](const char* name) {
      return std::string_view{found->second[0].attribute(name).as_string("wrap")};
    };
    const auto wrap = [&](const char* name) {
      return word(name) == "wrap" ? Wrap::repeat : word(name) == "mirror" ? Wrap::mirror : Wrap::clamp;
    };
    draft.maps[kd] = embedded_map(package.path, fmt::format("embedded-{}", package.materials.size()),
                                  unzipped(package, word("path")));
    draft.maps[kd]->sampler = {.wrap_u = wrap("tilestyleu"), .wrap_v = wrap("tilestylev")};
  }
  return draft;
}

/// A member of a group of properties; empty if there is none. Of several layers it is the lowest.
pugi::xml_node property_in_3mf(ThreeMfPackage& package, const PackagePart& part, std::string_view id,
                               std::size_t index) {
  const auto member = [&](std::string_view group, std::size_t i) {
    const auto found = part.resources.find(group.substr(0, group.find(' ')));
    return found != part.resources.end() && i < found->second.size() - 1 ? found->second[i + 1] : pugi::xml_node{};
  };
  const pugi::xml_node found = member(id, index);
  if (found.attribute("pindices").empty()) return found;
  package.model.not_drawn.insert("layers of materials above the first");
  return member(found.parent().attribute("pids").value(), found.attribute("pindices").as_uint());
}

/// Corners that get no value have the `neutral` one.
template <typename Value>
void set_last_corner(const Mesh& mesh, int corner, Attribute<Value>& attribute, const Value& value, float neutral) {
  if (attribute.values.empty()) attribute.values.emplace_back(neutral);
  attribute.indices.resize(mesh.triangles.size(), Triangle{0});
  attribute.indices.back()[corner] = static_cast<std::uint32_t>(attribute.values.size());
  attribute.values.push_back(value);
}

double number_in_3mf(pugi::xml_node tag, const char* name, double fallback = 0) {
  const pugi::xml_attribute written = tag.attribute(name);
  return written.empty() ? fallback : parse_number<double>(trimmed(written.value())).value_or(NAN);
}

ModelPart mesh_in_3mf(ThreeMfPackage& package, PackagePart& part, pugi::xml_node object) {
  std::vector<Vec3> positions;
  for (const pugi::xml_node tag : object.child("mesh").child("vertices"))
    positions.emplace_back(number_in_3mf(tag, "x"), number_in_3mf(tag, "y"), number_in_3mf(tag, "z"));
  const auto vertex = [&, count = positions.size()](pugi::xml_node tag, const char* name) {
    const unsigned index = tag.attribute(name).as_uint(UINT32_MAX);
    if (index >= count) fail_in(package.path, "a face or a beam has an index past the end of its vertices");
    return index;
  };
  const auto property = [&, group = object.attribute("pid").value(), usual = object.attribute("pindex").as_uint()](
                            pugi::xml_node tag, const char* name) {
    const unsigned index = tag.attribute(name).as_uint(tag.attribute("p1").as_uint(usual));
    return property_in_3mf(package, part, tag.attribute("pid").as_string(group), index);
  };
  Mesh mesh;
  ModelPart result{.placements = {}};
  std::map<pugi::xml_node, std::int32_t> slots;
  const auto assign_material = [&](pugi::xml_node source) {
    if (source.attribute("displaycolor").empty()) source = source.parent();
    if (package.materials.try_emplace(source, package.materials.size()).second)
      package.model.materials.push_back({material_in_3mf(package, part, source)});
    if (slots.try_emplace(source, slots.size()).second) result.materials.push_back(package.materials[source]);
    mesh.material_slots.resize(mesh.triangles.size(), slots[source]);
  };
  for (const pugi::xml_node tag : object.child("mesh").child("triangles")) {
    mesh.triangles.emplace_back(vertex(tag, "v1"), vertex(tag, "v2"), vertex(tag, "v3"));
    for (int i = 0; const pugi::xml_node source : {property(tag, "p1"), property(tag, "p2"), property(tag, "p3")}) {
      if (!source.attribute("color").empty())
        set_last_corner(mesh, i, mesh.colors, Vec3f{color_in_3mf(source.attribute("color"))}, 1);
      if (!source.attribute("u").empty())
        set_last_corner(mesh, i, mesh.uvs, Vec2f{number_in_3mf(source, "u"), number_in_3mf(source, "v")}, 0);
      ++i;
    }
    assign_material(property(tag, "p1"));
  }
  const pugi::xml_node lattice = object.child("mesh").child("beamlattice");
  for (const double usual = number_in_3mf(lattice, "radius"); const pugi::xml_node tag : lattice.child("beams")) {
    spend(package, 1, prism_bytes);
    const double radius = number_in_3mf(tag, "r1", usual);
    add_prism(mesh, positions, Vec3{positions[vertex(tag, "v1")]}, Vec3{positions[vertex(tag, "v2")]},
              {radius, number_in_3mf(tag, "r2", radius)}, 8);
    assign_material(property(tag, "p1"));
  }
  check_count(mesh.triangles.size(), limits::triangles, "triangles", package.path);
  for (std::vector<Triangle>* list : corner_lists(mesh))
    list->resize(list->empty() ? 0 : mesh.triangles.size(), Triangle{0});
  if (slots.size() == 1) mesh.material_slots = {};
  store_positions(mesh, positions);
  result.mesh = std::make_shared<const Mesh>(std::move(mesh));
  return result;
}

/// `use` is an item of the build or a component of an object, in the part of that name.
void place_3mf_object(ThreeMfPackage& package, std::string name, pugi::xml_node use, Mat4 transform,
                      std::size_t depth) {
  for (const pugi::xml_attribute attribute : use.attributes()) {
    if (std::string_view{attribute.name()}.ends_with(":path")) name = attribute.value();
  }
  glm::dmat4x3 own{1};
  std::istringstream numbers{use.attribute("transform").as_string("1 0 0 0 1 0 0 0 1 0 0 0")};
  for (int i = 0; i < 12; ++i) numbers >> own[i / 3][i % 3];
  transform *= Mat4{own};
  PackagePart& part = package_part(package, name);
  const auto found = part.resources.find(use.attribute("objectid").value());
  if (found == part.resources.end() || !numbers || !is_within_limits(transform) || depth > limits::model_nesting)
    fail_in(package.path, fmt::format("the object {} is missing, holds itself or has a damaged transform",
                                      use.attribute("objectid").value()));
  check_count(++package.copies, limits::placements, "copies of meshes", package.path);
  const pugi::xml_node object = found->second[0];
  for (const pugi::xml_node component : object.child("components"))
    place_3mf_object(package, name, component, transform, depth + 1);
  if (package.meshes.try_emplace(object, package.meshes.size()).second)
    package.model.parts.push_back(mesh_in_3mf(package, part, object));
  package.model.parts[package.meshes[object]].placements.push_back(transform);
}

}  // namespace

Model parse_3mf(std::string_view bytes, const Path& file) {
  ThreeMfPackage package{{file, unpacking_limit(bytes.size())}};
  list_zip_entries(package);
  const std::string name = package_part(package, "_rels/.rels")
                               .document.select_node("//*[contains(@Type, '/3dmodel')]")
                               .node()
                               .attribute("Target")
                               .as_string("3D/3dmodel.model");
  for (const pugi::xml_node item : package_part(package, name).document.child("model").child("build"))
    place_3mf_object(package, name, item, rotation({1, 0, 0}, -90), 0);  // its up is z
  return std::move(package.model);
}

}  // namespace lambent
