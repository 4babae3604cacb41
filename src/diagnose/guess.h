#pragma once

#include <bitset>

#include "compare/metrics.h"
#include "diagnose/shader_steps.h"
#include "render/render.h"

namespace lambent {

/// The faces that are not drawn. `by_winding` culls backs, but fronts where a transform mirrors the object.
enum class CulledFaces : std::uint8_t { as_in_scene, none, back, front, by_winding };

/// Which of a sample's fragments is left in the end. Objects, and their triangles, are drawn in the scene's order.
enum class Winner : std::uint8_t { nearest, second_nearest, farthest, first_drawn, last_drawn };

/// How a rasterizer chooses among the surfaces that cover a sample. The defaults are the right way.
struct FragmentTests {
  CulledFaces culled = CulledFaces::as_in_scene;
  Winner winner = Winner::nearest;
  int depth_bits = 0;  ///< of a depth buffer in which the first drawn wins a tie; 0 for an exact one
  std::pair<std::size_t, std::size_t> cleared;  ///< depths are cleared between any two objects of this range

  bool operator==(const FragmentTests&) const = default;
};

/// Replaces the hits of camera rays with those that pass the tests.
void choose_fragments(const FragmentTests& tests, const Stage& stage, TracedRays& traced);

/// A matrix that is made from an object's model matrix.
using MatrixRule = std::function<Mat4(const Mat4& model)>;

/// The normal that a shader makes of a normal map's texel. The columns of `tbn` are where red, green and blue lean.
using NormalBend = Vec3 (*)(const Mat3& tbn, const Vec3& texel);

inline Vec3 right_bend(const Mat3& tbn, const Vec3& texel) { return tbn * (texel * 2.0 - 1.0); }

/// How a rasterizer carries values from its vertices to its pixels. The defaults are the right way.
struct Varyings {
  bool affine_uvs = false;
  bool affine_others = false;          ///< positions, normals and colours
  glm::ivec3 weight_order{0, 1, 2};    ///< the corner whose barycentric weight each corner gets
  bool from_true_meshes = false;       ///< the triangles were moved on the screen, and their values were not
  std::optional<glm::dmat3x2> uv_map;  ///< applied to (u, v, 1)

  MatrixRule normal_matrix;               ///< applied to (normal, 1), in object space
  bool normals_unit_at_vertices = false;  ///< after their transform
  bool normals_unit_at_pixels = true;
  NormalBend bend = nullptr;  ///< if set, `reinterpolate` applies the normal maps
  MatrixRule tangent_matrix;  ///< for that; applied in object space

  MatrixRule position_matrix;   ///< applied to the position that is lit, in world space
  std::optional<Vec3> eye;      ///< in world space
  std::optional<Vec3> fixed_v;  ///< the same V for every point
  bool negated_v = false;
};

/// Makes a layer of points again, as such a rasterizer would have them.
void reinterpolate(const Varyings& varyings, const Stage& stage, const TracedRays& traced, int layer,
                   SurfacePoints& points);

/// Changes to a projection that hold for any kind of camera.
struct LensChange {
  Vec2 zoom{1};
  std::optional<double> near;
  std::optional<double> far;
};

/// The part of the image that the picture is fitted into, in pixels from the top left.
struct Viewport {
  Vec2 corner;
  Vec2 size;
  bool black_outside = false;  ///< or else the clear colour
};

/// The mipmaps that guesses need and the scene has not, each made once.
struct MipmapCache;

/// What a rasterizer may have drawn. The members follow its pipeline, from the scene to the file.
struct Guess {
  Scene scene;  ///< without placements, which stay the true scene's but for `shape_changes`
  std::vector<std::function<void(Object&, std::size_t index)>> shape_changes;  ///< applied to each object
  LensChange lens;
  std::optional<Viewport> viewport;
  FragmentTests fragment_tests;
  Varyings varyings;
  std::vector<std::function<void(Lighting&)>> lighting_changes;
  std::optional<glm::mat3> mirror_turn;  ///< applied to the direction in which a mirror reads the skybox
  std::optional<ShaderSteps> steps;      ///< if empty, the lighting equation itself
  bool rounded_before_encoding = false;  ///< to 8 bits, as when a gamma is applied to the finished framebuffer
  std::vector<Encoding> encodings;       ///< applied to the output in turn
  bool bytes_wrap = false;
  glm::bvec2 flipped{false};
  glm::ivec3 channels{0, 1, 2};
  std::shared_ptr<MipmapCache> mipmaps;
};

/// The guess that nothing is wrong with an image in `format`.
Guess faithful_guess(Scene scene, const PixelFormat& format);

/// The guess's shader steps, which are the right ones if it had none.
ShaderSteps& steps_of(Guess& guess);

/// Guesses do not hold several copies of more texels than this.
inline constexpr std::size_t most_copied_texels = 1U << 22U;

/// By `Coefficient`.
using MapKinds = std::bitset<map_count>;

inline constexpr MapKinds all_maps{~0ULL};
inline constexpr MapKinds color_maps{((1U << color_count) - 1) | 1U << of_specular_color | 1U << of_sheen};

inline MapKinds maps_of(Coefficient kind) { return MapKinds{}.set(kind); }

/// Changes each such map, and gives it the mipmaps that it then needs.
void change_maps(Guess& guess, const MapKinds& kinds, const std::function<void(Texture&)>& change);

/// Draws guesses about one scene. Those with shape changes build a BVH, so they must be drawn one at a time and outside
/// any parallel loop.
struct Predictor {
  Stage stage;  ///< of the true scene
  BvhCache& bvhs;
  ChannelType type;  ///< of the image
};

/// The guessed image at some of its pixels, as a ComparedImage would hold them, but rounded only on request.
std::vector<Vec4f> predict_pixels(const Predictor& predictor, const Guess& guess, std::span<const Pixel> pixels,
                                  bool rounded = false);

/// The whole guessed image, rounded as in its file.
ComparedImage predict_picture(const Predictor& predictor, const Guess& guess);

}  // namespace lambent
