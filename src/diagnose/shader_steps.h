#pragma once

#include "render/trace_loop.h"

// A fragment shader as the steps of the lighting equation, each of which can be done wrongly. The defaults are the
// right way. The factors and the BRDFs are those of shading/.
namespace lambent {

/// What may multiply a term. The first five belong to a light and the rest to the material.
enum class Factor : std::uint8_t {
  cosine,
  attenuation,
  spot,
  shadow,
  light_color,
  own_color,  ///< the term's coefficient
  own_map,
  diffuse_color,
  diffuse_map
};

inline constexpr std::size_t factor_count = 9;

inline bool is_of_light(Factor factor) { return factor <= Factor::light_color; }

/// How a term takes a factor x. Inverted is 1 / x for attenuation, and 1 - x otherwise.
enum class FactorUse : std::uint8_t { left_out, once, twice, inverted };

/// For each term and factor.
using FactorUses = std::array<std::array<FactorUse, factor_count>, color_count>;

FactorUses right_factor_uses();

inline FactorUse& use_of(FactorUses& uses, Coefficient term, Factor factor) {
  return uses[term][static_cast<std::size_t>(factor)];
}

/// What is done with a dot product that is below 0.
enum class Clamping : std::uint8_t { at_zero, none, absolute };

/// The distance that goes into a light's attenuation.
enum class LightDistance : std::uint8_t { squared, from_eye, from_origin, of_unit_vector, right };

/// The vector that a highlight's H or R is held against.
enum class PeakAxis : std::uint8_t { right, normal, to_eye };

/// What a GGX shader knows of its material at one point, maps included.
struct GgxPoint {
  Vec3f base;
  float metallic;
  float roughness;
  Vec3f reflectance;  ///< the F0 of a non-metal
  float specular_strength;
  float k;  ///< of Schlick's masking
};

inline float karis_k(float roughness) { return (roughness + 1) * (roughness + 1) / 8; }

struct ShaderSteps {
  std::vector<FactorUses> light_uses;  ///< those on the ambient term apply to the scene's ambient light
  std::array<std::optional<std::size_t>, factor_count> taken_from;  ///< a light whose factor all lights use
  FactorUses material_uses = right_factor_uses();
  bool ambient_per_light = false;
  std::optional<Encoding> texel_decoding;  ///< of the diffuse map, after filtering

  bool unit_l_in_diffuse = true;
  bool unit_l_in_specular = true;
  bool negated_l_in_specular = false;
  bool unit_v = true;
  std::optional<float> h_factor;  ///< H is L + V times this, in place of its unit vector
  float reflection_factor = 2;    ///< R is this times N.L N, less L
  PeakAxis peak = PeakAxis::right;
  Clamping diffuse_clamping = Clamping::at_zero;
  Clamping specular_clamping = Clamping::at_zero;  ///< with none, pow() gives NaN, which is stored as black
  bool exponent_multiplies = false;
  LightDistance distance = LightDistance::right;

  void (*ggx_change)(GgxPoint&, Coefficient term) = nullptr;  ///< the values from which a term is found
  std::function<double(double)> before_tone_map;              ///< applied to each channel of the sum

  double shadow_bias = 0;   ///< in scene units: nearer casters are ignored
  double shadow_floor = 0;  ///< the factor in full shadow

  /// In place of colours, red tells which lights are in shadow, and green whether one grazes the surface.
  bool draws_shadows = false;
};

/// As `shade`, with these steps. `points` are the trace loop's, and not the background's.
void shade_by_steps(const ShaderSteps& steps, const Plan& plan, const SurfacePoints& points, Floats3& colors);

}  // namespace lambent
