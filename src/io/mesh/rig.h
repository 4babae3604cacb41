#pragma once

#include <map>

#include "io/mesh/model.h"

namespace lambent {

// A model as a tree of nodes that animations move, with skins and morph targets. It follows glTF. The reader has
// checked every index and count in it, but for the joints of vertices.

/// Values for each vertex, under glTF's names for attributes: POSITION, TEXCOORD_0 and so on.
using VertexAttributes = std::map<std::string, std::vector<Vec4f>>;

struct RigPrimitive {
  ModelPart rigid;                              ///< as it was written, with one material and no placements
  VertexAttributes attributes;                  ///< empty unless it has joints or morph targets
  std::vector<VertexAttributes> morph_targets;  ///< what each adds to `attributes` at a weight of 1
};

struct Skin {
  std::vector<std::size_t> joints;  ///< nodes
  std::vector<Mat4> inverse_binds;  ///< for each joint
};

/// What an animation can change in a node.
struct NodeState {
  Vec3 translation{0};
  Vec4 rotation{0, 0, 0, 1};  ///< a quaternion, with its real part last
  Vec3 scale{1};
  std::optional<Mat4> matrix;   ///< in place of those three
  std::vector<double> weights;  ///< of its mesh's morph targets; those left out are 0
};

struct RigNode {
  NodeState rest;
  std::optional<std::size_t> parent;
  std::optional<std::size_t> mesh;
  std::optional<std::size_t> skin;
  std::vector<Mat4> instances{Mat4{1}};  ///< the copies of its mesh, in its own space
  std::optional<ModelCamera> camera;
  std::optional<Light> light;
};

enum class AnimatedProperty : std::uint8_t { translation, rotation, scale, weights };
enum class TrackInterpolation : std::uint8_t { linear, step, cubic_spline };

/// One property of one node over time.
struct Track {
  std::size_t node;
  AnimatedProperty property;
  TrackInterpolation interpolation;
  std::vector<float> times;  ///< at least one, in order
  /// Equally many for each time: one, or one for each morph target. A spline has three such runs for each time:
  /// the slopes before it, the values, and the slopes after it.
  std::vector<Vec4f> values;
};

struct Rig {
  Path file;
  std::vector<RigNode> nodes;
  std::vector<std::size_t> order;  ///< of all nodes, with parents before their children
  std::vector<std::vector<RigPrimitive>> meshes;
  std::vector<Skin> skins;
  std::vector<std::vector<Track>> animations;
};

/// From a node's space to its parent's.
Mat4 local_transform(const NodeState& state);

/// The mesh that has these vertices. glTF's v runs downwards, and the mesh's upwards.
Mesh mesh_of_attributes(const VertexAttributes& attributes, std::vector<Triangle> triangles);

/// Moves each vertex by its blend, the weighted sum of its joints' matrices. One that has no weights takes
/// `unweighted`.
void apply_skin(VertexAttributes& attributes, std::span<const Mat4> blends, const Mat4& unweighted = Mat4{1});

/// `model` with the parts, cameras and lights of the rig at a moment of an animation. Without tracks it is at rest.
/// Throws InputError if a transform is past the limits, or a vertex has a joint that its skin lacks.
Model posed(const Rig& rig, std::span<const Track> tracks, double seconds, Model model = {});

}  // namespace lambent
