#include <algorithm>

#include "core/transform.h"
#include "io/mesh/model.h"

namespace lambent {
namespace {

/// Calls `visit(values, stand_in, name)` for each list of a mesh's vertex data. One without a name is not missed.
template <typename AnyMesh, typename Visit>
void visit_vertex_data(AnyMesh& mesh, const Visit& visit) {
  visit(mesh.positions, Vec3f{NAN}, "faces or points at a position that is not a finite number");
  visit(mesh.normals.values, Vec3f{0}, mesh.is_cloud ? "" : damaged_normals);
  visit(mesh.uvs.values, Vec2f{0}, "uvs that are missing or not finite");
  visit(mesh.colors.values, Vec3f{1}, "colours that are missing or not finite");
  visit(mesh.tangents.values, Vec4f{0}, "");
  for (auto& uvs : mesh.further_uvs) visit(uvs.values, Vec2f{0}, "");
}

void drop_damaged_triangles(Mesh& mesh) {
  const auto positions =
      list_of(mesh.positions, [&](const Vec3f& stored) { return transform_point(mesh.from_stored, stored); });
  const auto kept = indices_where(mesh.triangles.size(), [&](std::size_t i) {
    const Triangle& corners = mesh.triangles[i];
    return is_sound(positions[corners.x]) && is_sound(positions[corners.y]) && is_sound(positions[corners.z]);
  });
  const auto keep = [&](auto& list) {
    if (!list.empty()) list = list_of(kept, [&](std::size_t i) { return list[i]; });
  };
  for (std::vector<Triangle>* list : corner_lists(mesh)) keep(*list);
  keep(mesh.material_slots);
  store_positions(mesh, positions);
}

}  // namespace

std::set<std::string_view> mend_damage(Model& model) {
  const auto is_damaged = [](const auto& value) { return !is_sound(value); };
  std::set<std::string_view> kinds;
  for (ModelPart& part : model.parts) {
    std::set<std::string_view> own;
    visit_vertex_data(*part.mesh, [&](const auto& values, const auto& /*stand_in*/, std::string_view name) {
      if (std::ranges::any_of(values, is_damaged)) own.insert(name);
    });
    if (own.empty()) continue;
    Mesh mesh = *part.mesh;
    visit_vertex_data(mesh, [&](auto& values, const auto& stand_in, std::string_view /*name*/) {
      std::ranges::replace_if(values, is_damaged, stand_in);
    });
    drop_damaged_triangles(mesh);
    part.mesh = std::make_shared<const Mesh>(std::move(mesh));
    kinds.merge(own);
  }
  std::erase_if(model.parts,
                [](const ModelPart& part) { return part.mesh->triangles.empty() || part.placements.empty(); });
  kinds.erase("");
  return kinds;
}

}  // namespace lambent
