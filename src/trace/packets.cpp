#include "trace/packets.h"

#include <algorithm>
#include <cstring>

namespace lambent {
namespace {

/// In a mesh's own tree the ray is in its own space, where no mirror applies.
void drop_filtered(const RTCFilterFunctionNArguments* arguments) {
  const auto& batch = *static_cast<const Batch*>(embree::query_of(arguments->context).owner);
  const auto& [is_culled, is_hole] = *batch.filter;
  const unsigned width = arguments->N;
  RTCHitN* hits = arguments->hit;
  for (unsigned i = 0; i < width; ++i) {
    if (arguments->valid[i] == 0) continue;
    const std::size_t shape = batch.is_own_tree ? batch.instance : RTCHitN_geomID(hits, width, i);
    const std::size_t triangle = RTCHitN_primID(hits, width, i);
    const auto meets_back = [&] {
      const Vec3 normal{RTCHitN_Ng_x(hits, width, i), RTCHitN_Ng_y(hits, width, i), RTCHitN_Ng_z(hits, width, i)};
      const bool from_behind = glm::dot(normal, embree::ray_in<Vec3>(arguments->ray, width, i).second) > 0;
      return from_behind != (!batch.is_own_tree && is_mirrored(batch.bvh.shapes[shape]));
    };
    if ((is_culled && meets_back() && is_culled(shape, triangle)) ||
        (is_hole && is_hole(shape, triangle, {RTCHitN_u(hits, width, i), RTCHitN_v(hits, width, i)})))
      arguments->valid[i] = 0;
  }
}

embree::Query query_for(const Batch& batch) {
  const bool filters = batch.filter->is_culled || batch.filter->is_hole;
  return embree::make_query(&batch, batch.coherent, filters ? drop_filtered : nullptr);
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

/// `Hits::facing` for a packet that has been traced.
template <typename Packet>
auto facing_of(const Batch& batch, const Packet& packet) {
  const auto& [ray, hit] = packet;
  std::array<float, width_of<decltype(Packet::ray)>> facing;
  for (std::size_t i = 0; i < facing.size(); ++i)
    facing[i] = hit.Ng_x[i] * ray.dir_x[i] + hit.Ng_y[i] * ray.dir_y[i] + hit.Ng_z[i] * ray.dir_z[i];
  if (batch.is_own_tree || !batch.bvh.has_mirrored) return facing;
  for (std::size_t i = 0; i < facing.size(); ++i) {
    if (hit.geomID[i] != RTC_INVALID_GEOMETRY_ID && is_mirrored(batch.bvh.shapes[hit.geomID[i]])) facing[i] *= -1;
  }
  return facing;
}

template <typename Packet>
void intersect_packets(auto intersect, const Batch& batch, embree::Query query, const Rays& rays, Hits& hits) {
  Packet packet{};
  std::ranges::fill(packet.ray.mask, ~0U);
  Valid valid{};
  for (std::size_t first = 0; first < batch.count; first += width_of<decltype(Packet::ray)>) {
    auto& hit = packet.hit;
    std::ranges::fill(hit.geomID, RTC_INVALID_GEOMETRY_ID);
    const bool is_traced = pack(rays, first, packet.ray, valid);
    if (is_traced) embree::trace(intersect, valid.data(), batch.scene, packet, query);
    const auto copy = [first](auto& column, const auto& field) { std::memcpy(&column[first], field, sizeof field); };
    static_assert(static_cast<unsigned>(no_shape) == RTC_INVALID_GEOMETRY_ID);
    copy(hits.shape, hit.geomID);
    if (!is_traced) continue;
    copy(hits.t, packet.ray.tfar);
    copy(hits.triangle, hit.primID);
    copy(hits.u, hit.u);
    copy(hits.v, hit.v);
    std::ranges::copy(facing_of(batch, packet), &hits.facing[first]);
    if (batch.is_own_tree || batch.bvh.ellipsoids.empty()) continue;
    copy(hits.on_sphere.x, hit.Ng_x);
    copy(hits.on_sphere.y, hit.Ng_y);
    copy(hits.on_sphere.z, hit.Ng_z);
  }
}

#if LAMBENT_EMBREE_VERSION >= 4
template <typename Packet>
void occlude_packets(auto occluded, const Batch& batch, embree::Query query, Rays& rays) {
  Packet packet{};
  std::ranges::fill(packet.mask, ~0U);
  Valid valid{};
  for (std::size_t first = 0; first < batch.count; first += width_of<Packet>) {
    if (!pack(rays, first, packet, valid)) continue;
    embree::trace(occluded, valid.data(), batch.scene, packet, query);
    std::memcpy(&rays.far[first], packet.tfar, sizeof packet.tfar);
  }
}
#endif

}  // namespace

void intersect_batch(const Batch& batch, const Rays& rays, Hits& hits) {
  const embree::Query query = query_for(batch);
  if (batch.bvh.has_wide_packets) return intersect_packets<RTCRayHit16>(rtcIntersect16, batch, query, rays, hits);
  intersect_packets<RTCRayHit8>(rtcIntersect8, batch, query, rays, hits);
}

void occlude_batch(const Batch& batch, Rays& rays) {
  embree::Query query = query_for(batch);
#if LAMBENT_EMBREE_VERSION >= 4
  if (batch.bvh.has_wide_packets) return occlude_packets<RTCRay16>(rtcOccluded16, batch, query, rays);
  occlude_packets<RTCRay8>(rtcOccluded8, batch, query, rays);
#else
  // Embree 3 also takes whole streams, which are a tenth quicker than packets.
  const RTCRayNp stream{.org_x = rays.origin.x.data(),
                        .org_y = rays.origin.y.data(),
                        .org_z = rays.origin.z.data(),
                        .tnear = rays.near.data(),
                        .dir_x = rays.direction.x.data(),
                        .dir_y = rays.direction.y.data(),
                        .dir_z = rays.direction.z.data(),
                        .tfar = rays.far.data()};
  rtcOccludedNp(batch.scene, &query.context, &stream, static_cast<unsigned>(batch.count));
#endif
}

}  // namespace lambent
