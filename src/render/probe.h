#pragma once

#include "render/facts.h"

namespace lambent {

/// The four terms, each at the `Coefficient` of its colour.
using TermColors = std::array<Color, color_count>;

inline Color sum_of(const TermColors& terms) { return terms[ke] + terms[ka] + terms[kd] + terms[ks]; }

/// What one light does at one point.
struct ProbedLight {
  Vec3 to_light;
  Vec3 halfway_or_reflected;  ///< H for Blinn, R for Phong
  double n_dot_l;
  double attenuation;
  double spot;
  double highlight;
  double visibility;                   ///< 0 also where the light faces away or is out of reach
  std::optional<std::size_t> blocker;  ///< the object nearest along the shadow ray
  TermColors terms;
  double fresnel;  ///< how far a model with a Fresnel factor turns the specular colour white
};

/// One evaluation of the lighting equation.
struct ProbedPoint {
  std::optional<std::size_t> object;  ///< empty for the background in a mirror
  int depth;                          ///< 0 on the camera ray
  bool in_mirror;
  double openness;            ///< what ambient occlusion leaves; it is in the ambient coefficient
  std::optional<int> corner;  ///< of the triangle, if it is shaded at corners
  Color weight;
  Vec3 position;
  Vec3 normal;
  Vec3 to_eye;
  TermColors coefficients;  ///< with maps and vertex colours applied
  double shininess;
  SpecularModel specular_model;
  double metallic;
  double roughness;  ///< before it is raised to the least
  std::vector<ProbedLight> lights;
  TermColors terms;  ///< not weighted
  Color color;       ///< their sum after exposure, tone map and fog; linear and not clamped
  std::optional<double> fog_depth;
};

struct ProbedSample {
  Vec2 at;  ///< in pixels from the image's top left corner
  Vec3 origin;
  Vec3 direction;  ///< unit length
  std::optional<HitFacts> hit;
  double coverage;
  std::vector<ProbedPoint> points;
};

/// One pixel explained, in the scene's own space.
struct Probe {
  std::vector<ProbedSample> samples;
  TermColors terms;  ///< means over the samples, unclamped; the background counts as emissive
  glm::ivec4 bytes;  ///< as an 8-bit PNG stores them; the fourth is alpha
};

/// Traces the pixel among the same neighbours as `render` does, and reads the same numbers. Throws InputError for a
/// pixel outside the image.
Probe probe(const Stage& stage, const Pixel& pixel);

}  // namespace lambent
