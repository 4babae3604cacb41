// The maps of a block of points.
#include <algorithm>
#include <utility>

#include "render/maps.h"
#include "render/uv_frames.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/tints.cpp"
#include <hwy/foreach_target.h>

#include "core/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {
namespace {

/// The directions on a surface in which a map's image runs to its right and to its top.
struct ImageAxes {
  Float3 right, top;
};

HWY_INLINE Float sign_of(Float x) { return select(x < zero(), all(-1.0F), all(1.0F)); }
HWY_INLINE Mask is_nonzero(const Float3& v) { return dot(v, v) > zero(); }

/// At unit length, and at right angles to each other and to the normal.
HWY_INLINE ImageAxes tangent_frame(const ImageAxes& axes, const Float3& normal) {
  const Float3 right = normalize(axes.right - normal * dot(normal, axes.right));
  const Float3 across = cross(normal, right);
  return {right, across * sign_of(dot(across, axes.top))};
}

/// The gradients of the image's coordinates, the longer at unit length: Schueler, "Followup: Normal Mapping Without
/// Precomputed Tangents", 2013.
HWY_INLINE ImageAxes cotangent_frame(const ImageAxes& axes, const Float3& normal) {
  const Float3 right = cross(axes.top, normal);
  const Float3 top = cross(normal, axes.right);
  const Float scale = hn::Min(inverse_length(right), inverse_length(top)) * sign_of(dot(right, axes.right));
  return {right * scale, top * scale};
}

/// A block's points, with all that lookups in their maps read.
class MapReader {
 public:
  MapReader(const Stage& stage, const TracedRays& traced, const SurfacePoints& points)
      : stage_{stage}, traced_{traced}, points_{points} {
    for (std::size_t i = 0; i < block_size; i += lane_count) {
      for_each_id(ids_, i, hn::Not(equals(load(ids_, i), no_material)), [&](std::size_t id, Mask) {
        if (std::ranges::count(used_, id) == 0) used_.push_back(id);
      });
    }
    for (const std::size_t id : used_) {
      for (const Coefficient kind : {of_normal, of_bump, of_clearcoat_normal})
        bends_ = bends_ || stage.scene->materials[id].maps[kind].image;
    }
  }

  /// Calls `visit(map, wanted)` for each map of that kind, with the frames of the map's uvs at hand.
  template <typename Visit>
  void for_each_map(Coefficient kind, const Visit& visit) {
    for (const std::size_t id : used_) {
      const Material& material = stage_.scene->materials[id];
      if (!material.maps[kind].image) continue;
      if (const std::size_t set = material.maps[kind].sampler.uv_set; std::exchange(set_, set) != set)
        find_uv_frames(stage_, traced_, points_, set, bends_, frames_);
      if (std::exchange(material_, id) != id) texels_.texture = nullptr;
      Floats wanted;
      for (std::size_t i = 0; i < block_size; i += lane_count)
        store(wanted, i, select(equals(load(ids_, i), static_cast<std::int32_t>(id)), all(1.0F), zero()));
      visit(material.maps[kind], wanted);
    }
  }

  /// White where there is no such map.
  Floats3 texels(Coefficient kind) {
    Floats3 colors;
    for (std::size_t i = 0; i < block_size; i += lane_count) store(colors, i, thrice(all(1.0F)));
    for_each_map(kind, [&](const Texture& map, const Floats& wanted) { look_up_into(colors, map, kind, wanted); });
    return colors;
  }

  /// `normals` under the maps of that kind. The surface's own go with its bump map.
  void bend(Coefficient kind, Floats3& normals) {
    for_each_map(
        kind, [&](const Texture& map, const Floats& wanted) HWY_ATTR { apply_normal_map(map, kind, wanted, normals); });
    if (kind == of_normal)
      for_each_map(of_bump,
                   [&](const Texture& map, const Floats& wanted) HWY_ATTR { apply_bump_map(map, wanted, normals); });
  }

 private:
  void look_up_into(Floats3& colors, const Texture& map, Coefficient kind, const Floats& wanted) {
    look_up_block(map, frames_.uvs, map_encoding(map.sampler, kind, stage_.scene->image.texture_encoding), wanted,
                  colors, texels_);
  }

  /// Replaces each wanted normal with `bent(i, normal, axes)`, unless that is zero. Maps describe the front.
  template <typename Bent>
  void bend_each(const Sampler& sampler, const Floats& wanted, Floats3& normals, const Bent& bent) const {
    const glm::dmat2 exact = uv_matrix(sampler);
    const glm::mat2 m{exact * glm::sign(glm::determinant(exact))};  // so its adjugate is the inverse up to its size
    for (std::size_t i = 0; i < block_size; i += lane_count) {
      const Mask lanes = load(wanted, i) > zero();
      if (!any(lanes)) continue;
      const Float3 u = load(frames_.along_u, i);
      const Float3 v = load(frames_.along_v, i);
      const Float side = sign_of(dot(load(points_.shading.normal, i), load(points_.outward, i)));
      const Float3 normal = normalize(bent(
          i, load(normals, i) * side, ImageAxes{u * all(m[1].y) - v * all(m[0].y), v * all(m[0].x) - u * all(m[1].x)}));
      store(normals, i, select(hn::And(lanes, is_nonzero(normal)), normal * side, load(normals, i)));
    }
  }

  /// The meshes' own tangents in render space, and the sign of the top; zero where there are none.
  void find_vertex_tangents(const Floats& wanted, Floats3& rights, Floats& signs) const {
    const Hits& hits = traced_.hits;
    for (std::size_t i = 0; i < block_size; ++i) {
      if (wanted[i] == 0) continue;
      const Surface& surface = surface_at(stage_, hits.shape[i]);
      const Mesh* mesh = object_of(stage_, surface).mesh.get();
      if (mesh == nullptr || mesh->tangents.values.empty()) continue;
      const Triangle& corner = indices_of(mesh->tangents, *mesh)[static_cast<std::size_t>(hits.triangle[i])];
      const std::vector<Vec4f>& values = mesh->tangents.values;
      const Vec4f tangent =
          values[corner.x] * (1 - hits.u[i] - hits.v[i]) + values[corner.y] * hits.u[i] + values[corner.z] * hits.v[i];
      put(rights, i, surface.linear * Vec3f{tangent});
      signs[i] = glm::determinant(surface.linear) < 0 ? -tangent.w : tangent.w;
    }
  }

  /// Red leans towards the right of the image and green towards its top.
  void apply_normal_map(const Texture& map, Coefficient kind, const Floats& wanted, Floats3& normals) {
    const Vec3f factors{map.sampler.strength, map.sampler.flip_green ? -map.sampler.strength : map.sampler.strength, 1};
    Floats3 colors{};
    Floats3 rights{};
    Floats signs{};
    look_up_into(colors, map, kind, wanted);
    find_vertex_tangents(wanted, rights, signs);
    bend_each(map.sampler, wanted, normals, [&](std::size_t i, const Float3& normal, const ImageAxes& axes) HWY_ATTR {
      const ImageAxes own = tangent_frame({load(rights, i), cross(normal, load(rights, i)) * load(signs, i)}, normal);
      const ImageAxes of_uvs =
          stage_.scene->shading.three_js_ggx ? cotangent_frame(axes, normal) : tangent_frame(axes, normal);
      const Mask has_own = is_nonzero(cross(normal, load(rights, i)) * load(signs, i));
      const Float3 lean = (load(colors, i) * all(2.0F) - thrice(all(1.0F))) * all(factors);
      return select(has_own, own.right, of_uvs.right) * lean.x + select(has_own, own.top, of_uvs.top) * lean.y +
             normal * lean.z;
    });
  }

  void apply_bump_map(const Texture& map, const Floats& wanted, Floats3& normals) const {
    constexpr double white_height = 0.01;  // as a share of the image's width on the surface
    Floats3 rises{};
    for (std::size_t i = 0; i < block_size; ++i) {
      if (wanted[i] > 0)
        put(rises, i,
            {gradient_at(map, {frames_.uvs.u[i], frames_.uvs.v[i]}) * (white_height * map.sampler.strength), 0});
    }
    bend_each(map.sampler, wanted, normals, [&](std::size_t i, const Float3& normal, const ImageAxes& axes) HWY_ATTR {
      const ImageAxes frame = tangent_frame(axes, normal);
      const Float aspect = inverse_length(axes.top) / inverse_length(axes.right);
      const Float3 bent = normal - frame.right * load(rises.x, i) - frame.top * (load(rises.y, i) * aspect);
      return select(is_nonzero(axes.top), bent, normal);
    });
  }

  const Stage& stage_;
  const TracedRays& traced_;
  const SurfacePoints& points_;
  const Ints& ids_ = points_.shading.material;
  std::vector<std::size_t> used_;  ///< the materials of the points
  bool bends_ = false;
  std::size_t set_ = SIZE_MAX;  ///< of the uvs in `frames_`
  UvFrames frames_;
  std::size_t material_ = SIZE_MAX;  ///< of the points in `texels_`
  TexelBlock texels_;
};

/// Each number is in the channel that glTF has it in, which a grey image has too.
void put_pbr_tints(MapReader& maps, const Floats3& plain_normals, PbrTints& tints) {
  const auto take_share = [&](Floats& tint, Coefficient kind, Floats Floats3::*channel,
                              const Floats* factor = nullptr) HWY_ATTR {
    const Floats3 texels = maps.texels(kind);
    for (std::size_t i = 0; i < block_size; i += lane_count)
      store(tint, i, saturate(load(texels.*channel, i)) * (factor != nullptr ? saturate(load(*factor, i)) : all(1.0F)));
  };
  const Floats3 both = maps.texels(of_metallic_roughness);
  take_share(tints.metallic, of_metallic, &Floats3::z, &both.z);
  take_share(tints.roughness, of_roughness, &Floats3::y, &both.y);
  take_share(tints.specular_strength, of_specular_strength, &Floats3::x);
  take_share(tints.transmission, of_transmission, &Floats3::x);
  take_share(tints.clearcoat, of_clearcoat, &Floats3::x);
  take_share(tints.clearcoat_roughness, of_clearcoat_roughness, &Floats3::y);
  take_share(tints.sheen_roughness, of_sheen_roughness, &Floats3::x);
  for (const auto& [tint, kind] : {std::pair{&tints.specular_color, of_specular_color}, {&tints.sheen, of_sheen}}) {
    const Floats3 texels = maps.texels(kind);
    for (std::size_t i = 0; i < block_size; i += lane_count) store(*tint, i, max(load(texels, i), thrice(zero())));
  }
  tints.clearcoat_normal = plain_normals;
  maps.bend(of_clearcoat_normal, tints.clearcoat_normal);
}

/// The factors on the materials' coefficients.
void put_tints(const Stage& stage, const Hits& hits, MapReader& maps, SurfacePoints& points) {
  const ShadingSettings& settings = stage.scene->shading;
  ShadingPoints& shading = points.shading;
  const std::array texels{maps.texels(kd), maps.texels(ka), maps.texels(ks), maps.texels(ke), maps.texels(ns)};
  const Floats3 occlusion = maps.texels(of_occlusion);
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Mask has_point = hn::Not(equals(load(shading.material, i), no_material));
    if (!any(has_point)) continue;
    const Float3 white = thrice(all(1.0F));
    const Float3 diffuse = load(texels[kd], i);
    const Float3 modulation = settings.modulate ? diffuse : white;  // min(lit, 1) texel is min(lit texel, texel)
    Float3 on_diffuse = white;
    Float3 on_emissive = white;
    Float3 ambient = diffuse;
    Float strength = zero();
    for_each_id(shading.material, i, has_point, [&](std::size_t id, Mask these) HWY_ATTR {
      const Material& material = stage.scene->materials[id];
      Float3& tinted = material.vertex_colors == VertexColors::diffuse ? on_diffuse : on_emissive;
      tinted = select(these, load(shading.diffuse_tint, i), tinted);
      if (material.maps[ka].image) ambient = select(these, load(texels[ka], i) * modulation, ambient);
      strength = select(these, all(static_cast<float>(material.maps[of_occlusion].sampler.strength)), strength);
    });
    const Float openness = hn::Max(all(1.0F) + strength * (load(occlusion.x, i) - all(1.0F)), zero());
    store(points.mapped_openness, i, openness);
    store(shading.emissive_tint, i, load(texels[ke], i) * on_emissive * modulation);
    store(shading.ambient_tint, i, ambient * on_diffuse * openness);
    store(shading.diffuse_tint, i, diffuse * on_diffuse);
    store(shading.specular_tint, i, load(texels[ks], i) * (settings.separate_specular ? white : modulation));
    store(shading.shininess_tint, i, hn::Max(load(texels[ns].x, i), zero()));

    // Where several surfaces add up to a sample, clamping waits for their sum. A corner is always clamped,
    // and so is a colour that a map modulates.
    store(shading.ceiling, i, modulation);
    if (!stage.has_bounces || settings.modulate) continue;
    for_each_id(hits.shape, i, has_point, [&](std::size_t shape, Mask these) HWY_ATTR {
      if (is_shaded_at_corners(object_of(stage, (*stage.surfaces)[shape]))) return;
      store(shading.ceiling, i,
            select(these, thrice(all(std::numeric_limits<float>::infinity())), load(shading.ceiling, i)));
    });
  }
}

}  // namespace

HWY_FLATTEN void apply_maps_lanes(const Stage& stage, const TracedRays& traced, SurfacePoints& points,
                                  bool only_bends) {
  MapReader maps{stage, traced, points};
  ShadingPoints& shading = points.shading;
  if (!only_bends) put_tints(stage, traced.hits, maps, points);
  if (!only_bends && !shading.pbr_tints.empty()) put_pbr_tints(maps, shading.normal, shading.pbr_tints[0]);
  Floats3 normals = shading.normal;
  maps.bend(of_normal, normals);
  shading.normal = normals;
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(apply_maps_lanes);

void apply_maps(const Stage& stage, const TracedRays& traced, SurfacePoints& points) {
  HWY_DYNAMIC_DISPATCH(apply_maps_lanes)(stage, traced, points, false);
}

void bend_normals(const Stage& stage, const TracedRays& traced, SurfacePoints& points) {
  HWY_DYNAMIC_DISPATCH(apply_maps_lanes)(stage, traced, points, true);
}

}  // namespace lambent
#endif
