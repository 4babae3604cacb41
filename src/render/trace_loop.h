#pragma once

#include <functional>

#include "render/bounces.h"
#include "render/samples.h"
#include "render/shadows.h"
#include "render/tile_triangles.h"

namespace lambent {

/// What happened on the way to a picture.
struct Tally {
  std::uint64_t camera_rays = 0;
  bool hit = false;      ///< some sample hit a surface
  bool colored = false;  ///< some surface came out other than black
  std::vector<LightTally> lights;
};

/// Changes a layer of points before their maps and shadows are found.
using PointChange = std::function<void(const Stage&, const TracedRays&, int layer, SurfacePoints&)>;

/// Changes what the camera rays met, before anything is made of it.
using HitChange = std::function<void(const Stage&, TracedRays&)>;

/// What the trace loop reads for every block of a frame.
struct Plan {
  const Stage& stage;
  Lighting lighting;
  Shortcuts shortcuts;
  std::vector<PointChange> point_changes;
  HitChange hit_change;

  // What the short cuts need, where they pay.
  std::optional<TileLists> tile_lists;
  std::optional<Casters> casters;
  bool merges_samples = false;  ///< then point i of a block is for fragment i, not for sample i
};

/// Readies the plan's short cuts for whole tiles of a region. `blocks` are the samples of a tile.
void prepare_shortcuts(Plan& plan, const Region& region, std::span<const SampleBlock> blocks);

/// One thread's working space for the trace loop.
struct Workspace {
  explicit Workspace(const Scene& scene);

  TileTriangles tile;  ///< of the tile that is being traced, if its triangles are listed
  TracedRays traced{};
  Floats coverage{};  ///< the share of each sample that does not see straight or through glass to the background
  std::vector<Branch> branches;  ///< yet to be traced
  int depth = 0;                 ///< of the rays in `traced`
  Floats first_fog_depth{};      ///< of the surfaces that the camera rays met
  SurfacePoints points{};
  Rays shadow_rays{};
  Tally tally;

  // Under multisampling `traced` is moved to the pixels' centres, and these stay at the samples.
  TracedRays sample_traced{};
  SurfacePoints sample_points{};
  Fragments fragments{};
};

/// The camera rays through a block of samples, whose positions count from `corner`, and their nearest hits.
/// They go into `work.traced`.
void trace_camera_rays(const Stage& stage, const Pixel& corner, const SampleBlock& samples, Workspace& work);

/// The trace loop: from a block of samples to their shading points. `read` is called for each layer, when `work`
/// holds its points, ready to be shaded.
void trace_block(const Plan& plan, const Pixel& corner, const SampleBlock& samples, Workspace& work,
                 const std::function<void(int layer)>& read);

}  // namespace lambent
