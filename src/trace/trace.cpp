#include "trace/trace.h"

#include <algorithm>
#include <cstring>

#include "trace/bvh_data.h"

namespace lambent {
namespace {

/// Drops hits on a triangle's back. Inside an instance the ray is in the mesh's own space, where no mirror applies.
void drop_back_faces(const RTCFilterFunctionNArguments* arguments) {
  const auto& bvh = *static_cast<const Bvh*>(embree::query_of(arguments->context).owner);
  const unsigned width = arguments->N;
  RTCHitN* hits = arguments->hit;
  for (unsigned i = 0; i < width; ++i) {
    if (arguments->valid[i] == 0) continue;
    const Vec3 normal{RTCHitN_Ng_x(hits, width, i), RTCHitN_Ng_y(hits, width, i), RTCHitN_Ng_z(hits, width, i)};
    const bool from_behind = glm::dot(normal, embree::ray_in<Vec3>(arguments->ray, width, i).second) > 0;
    const bool mirrored = RTCHitN_instID(hits, width, i, 0) == RTC_INVALID_GEOMETRY_ID &&
                          is_mirrored(bvh.shapes[RTCHitN_geomID(hits, width, i)]);
    if (from_behind != mirrored) arguments->valid[i] = 0;
  }
}

template <typename Packet>
inline constexpr std::size_t width_of = sizeof(Packet::tfar) / sizeof(float);

/// Which rays of a packet exist: -1 or 0 each.
struct alignas(64) Valid : std::array<int, 16> {};

/// Copies the rays that start at `first` into a packet. Returns false, and copies nothing, if none of them exists.
template <typename Packet>
bool pack(const Rays& rays, std::size_t first, Packet& packet, Valid& valid) {
  int some = 0;
  for (std::size_t i = 0; i < width_of<Packet>; ++i) some |= valid[i] = rays.far[first + i] >= 0 ? -1 : 0;
  if (some == 0) return false;
  const auto copy = [first](auto& field, const Floats& column) { std::memcpy(field, &column[first], sizeof field); };
  copy(packet.org_x, rays.origin.x);
  copy(packet.org_y, rays.origin.y);
  copy(packet.org_z, rays.origin.z);
  copy(packet.dir_x, rays.direction.x);
  copy(packet.dir_y, rays.direction.y);
  copy(packet.dir_z, rays.direction.z);
  copy(packet.tnear, rays.near);
  copy(packet.tfar, rays.far);
  return true;
}

template <typename Packet>
void find_nearest_in_packets(auto intersect, RTCScene scene, embree::Query query, const Rays& rays, Hits& hits) {
  constexpr std::size_t width = width_of<decltype(Packet::ray)>;
  Packet packet{};
  std::ranges::fill(packet.ray.mask, ~0U);
  Valid valid{};
  for (std::size_t first = 0; first < block_size; first += width) {
    auto& hit = packet.hit;
    std::ranges::fill(hit.geomID, RTC_INVALID_GEOMETRY_ID);
    std::ranges::fill(hit.instID[0], RTC_INVALID_GEOMETRY_ID);
    if (pack(rays, first, packet.ray, valid)) embree::trace(intersect, valid.data(), scene, packet, query);
    for (std::size_t i = 0; i < width; ++i) {
      const bool in_instance = hit.instID[0][i] != RTC_INVALID_GEOMETRY_ID;
      hits.shape[first + i] = static_cast<std::int32_t>(in_instance ? hit.instID[0][i] : hit.geomID[i]);
    }
    const auto copy = [first](auto& column, const auto& field) { std::memcpy(&column[first], field, sizeof field); };
    copy(hits.t, packet.ray.tfar);
    copy(hits.triangle, hit.primID);
    copy(hits.u, hit.u);
    copy(hits.v, hit.v);
    copy(hits.on_sphere.x, hit.Ng_x);
    copy(hits.on_sphere.y, hit.Ng_y);
    copy(hits.on_sphere.z, hit.Ng_z);
  }
}

template <typename Packet>
void find_blocked_in_packets(auto occluded, RTCScene scene, embree::Query query, const Rays& rays, Floats& visibility) {
  Packet packet{};
  std::ranges::fill(packet.mask, ~0U);
  Valid valid{};
  for (std::size_t first = 0; first < block_size; first += width_of<Packet>) {
    if (!pack(rays, first, packet, valid)) continue;
    embree::trace(occluded, valid.data(), scene, packet, query);
    for (std::size_t i = 0; i < width_of<Packet>; ++i) {
      const bool blocked = valid[i] != 0 && packet.tfar[i] < 0;
      visibility[first + i] = blocked ? 0 : visibility[first + i];
    }
  }
}

/// Rays that enter many small instances soon part ways, and then gain nothing from being traced as a bundle.
bool is_coherent(const Bvh& bvh) { return bvh.instance_count <= 64; }

}  // namespace

void find_nearest(const Bvh& bvh, const Rays& rays, Targets targets, Hits& hits) {
  RTCScene scene = (targets == Targets::casters ? bvh.casters : bvh.visible).get();
  const embree::Query query =
      embree::make_query(&bvh, is_coherent(bvh), targets == Targets::visible_fronts ? drop_back_faces : nullptr);
  if (bvh.has_wide_packets && is_coherent(bvh)) {
    find_nearest_in_packets<RTCRayHit16>(rtcIntersect16, scene, query, rays, hits);
  } else {
    find_nearest_in_packets<RTCRayHit8>(rtcIntersect8, scene, query, rays, hits);
  }
}

void find_blocked(const Bvh& bvh, const Rays& rays, Floats& visibility) {
  const embree::Query query = embree::make_query(&bvh, is_coherent(bvh), nullptr);
  if (bvh.has_wide_packets && bvh.instance_count == 0) {
    find_blocked_in_packets<RTCRay16>(rtcOccluded16, bvh.casters.get(), query, rays, visibility);
  } else {
    find_blocked_in_packets<RTCRay8>(rtcOccluded8, bvh.casters.get(), query, rays, visibility);
  }
}

}  // namespace lambent
