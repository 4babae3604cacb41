#pragma once

#include <deque>
#include <optional>

#include "trace/bvh.h"
#include "trace/embree.h"
#include "trace/hulls.h"
#include "trace/sphere.h"

namespace lambent {

/// A set of shapes. Each is either an instance of its mesh's own tree, or has been moved into render space.
struct ShapeSet {
  embree::Scene moved;                 ///< a shape's index is its geometry's id
  std::optional<BoxTree> moved_hulls;  ///< empty if there are too many to pay
  BoxTree instances;
};

/// Private to this folder.
struct Bvh {
  std::vector<Shape> shapes;
  std::vector<std::shared_ptr<const embree::Scene>> own_trees;  ///< for each shape; null unless it is an instance
  std::vector<std::vector<Vec3f>>
      moved_positions;               ///< for each shape that is a moved mesh; Embree holds their addresses
  std::vector<Hull> hulls;           ///< for each shape
  std::deque<Ellipsoid> ellipsoids;  ///< Embree holds their addresses
  std::shared_ptr<const ShapeSet> visible;
  std::shared_ptr<const ShapeSet> casters;
  std::shared_ptr<const ShapeSet> in_mirrors;
  bool has_mirrored = false;      ///< some shape is
  bool has_wide_packets = false;  ///< the CPU traces 16 rays at once
};

}  // namespace lambent
