#pragma once

// Embree 3 and 4 behind one set of names. Only this folder includes it.

#if LAMBENT_EMBREE_VERSION >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <memory>
#include <type_traits>

namespace lambent::embree {

template <auto release>
struct Releaser {
  void operator()(auto* handle) const { release(handle); }
};
using Device = std::unique_ptr<std::remove_pointer_t<RTCDevice>, Releaser<rtcReleaseDevice>>;
using Scene = std::unique_ptr<std::remove_pointer_t<RTCScene>, Releaser<rtcReleaseScene>>;
using Geometry = std::unique_ptr<std::remove_pointer_t<RTCGeometry>, Releaser<rtcReleaseGeometry>>;

#if LAMBENT_EMBREE_VERSION >= 4
using Context = RTCRayQueryContext;
inline constexpr RTCSceneFlags allow_query_filter = RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS;
#else
using Context = RTCIntersectContext;
inline constexpr RTCSceneFlags allow_query_filter = RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION;
#endif

/// The settings of a run of queries. Callbacks are given the address of `context`, which is that of the whole.
struct Query {
  Context context;
  const void* owner;  ///< for callbacks
  bool coherent;
  RTCFilterFunctionN filter;  ///< may be null
};

inline const Query& query_of(const Context* context) { return *reinterpret_cast<const Query*>(context); }

#if LAMBENT_EMBREE_VERSION >= 4

inline Query make_query(const void* owner, bool coherent, RTCFilterFunctionN filter) {
  Query query{{}, owner, coherent, filter};
  rtcInitRayQueryContext(&query.context);
  return query;
}

/// Calls one of the rtcIntersectN and rtcOccludedN.
template <typename Packet, typename Arguments>
void trace(void (*function)(const int*, RTCScene, Packet*, Arguments*), const int* valid, RTCScene scene,
           Packet& packet, Query& query) {
  Arguments arguments{};
  arguments.flags = static_cast<RTCRayQueryFlags>((query.coherent ? RTC_RAY_QUERY_FLAG_COHERENT : 0) |
                                                  (query.filter ? RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER : 0));
  arguments.feature_mask = RTC_FEATURE_FLAG_ALL;
  arguments.context = &query.context;
  arguments.filter = query.filter;
  function(valid, scene, &packet, &arguments);
}

#else

inline Query make_query(const void* owner, bool coherent, RTCFilterFunctionN filter) {
  Query query{{}, owner, coherent, filter};
  rtcInitIntersectContext(&query.context);
  query.context.flags = coherent ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT : RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT;
  query.context.filter = filter;
  return query;
}

/// Calls one of the rtcIntersectN and rtcOccludedN.
template <typename Packet>
void trace(void (*function)(const int*, RTCScene, Context*, Packet*), const int* valid, RTCScene scene, Packet& packet,
           Query& query) {
  function(valid, scene, &query.context, &packet);
}

#endif

/// The origin and direction of one ray of a packet that a callback was given.
template <typename Vector>
std::pair<Vector, Vector> ray_in(RTCRayN* rays, unsigned width, unsigned i) {
  return {{RTCRayN_org_x(rays, width, i), RTCRayN_org_y(rays, width, i), RTCRayN_org_z(rays, width, i)},
          {RTCRayN_dir_x(rays, width, i), RTCRayN_dir_y(rays, width, i), RTCRayN_dir_z(rays, width, i)}};
}

}  // namespace lambent::embree
