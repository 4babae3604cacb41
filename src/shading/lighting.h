#pragma once

#include <vector>

#include "scene/lights/light_kinds.h"
#include "scene/scene.h"
#include "shading/points.h"

namespace lambent {

struct MaterialConstants {
  std::array<Vec3f, color_count> colors;
  float shininess;
  SpecularModel specular_model;
  Pbr pbr;
  Vec3f reflectance;  ///< of a GGX non-metal at normal incidence, from its index of refraction and its specular colour
};

/// What happens to the colour of a point after the lighting equation, in this order.
struct Finish {
  float exposure = 1;
  ToneMap tone_map = ToneMap::none;
  std::optional<Fog> fog;
  Encoding fog_encoding;    ///< in which the fog is mixed
  Encoding blend_encoding;  ///< in which `shade` gives its colours, and samples are averaged
  bool operator==(const Finish&) const = default;
};

struct Background {
  Vec3f color;    ///< or the factor on an image
  bool is_light;  ///< it is exposed and tone-mapped, as a skybox of floats is
};

/// All that the lighting equation needs to know of a scene besides the shading points.
struct Lighting {
  Vec3f ambient;
  std::array<Background, 2> backgrounds;  ///< as seen directly, and in mirrors
  glm::mat3 to_skybox;
  std::optional<std::size_t> mirrored_light;  ///< the environment light that mirrors show, if there is no skybox
  std::vector<LightConstants> lights;
  std::vector<MaterialConstants> materials;
  bool facing;
  bool clamp;
  bool separate_specular;  ///< the highlight is clamped apart from the other terms
  Finish finish;
  std::optional<Coefficient> only_term;  ///< if set, `shade` takes this term of the equation in place of the sum
};

Lighting lighting_of(const Scene& scene, const RenderSpace& space, bool clamp);

/// Evaluates the lighting equation at each point, finishes the result, and adds it times the point's weight to
/// `colors`.
void shade(const Lighting& lighting, const ShadingPoints& points, Floats3& colors);

/// The lighting under which `shade` gives one term of the equation, neither clamped nor finished.
inline Lighting only_term(Lighting lighting, Coefficient term) {
  lighting.clamp = false;
  lighting.finish = {};
  lighting.only_term = term;
  return lighting;
}

/// The lighting under which the equation gives only what one light adds, neither clamped nor finished.
Lighting only_light(Lighting lighting, std::size_t light);

/// Multiplies each point's `visibility` by the share of the light that comes through from its direction.
using Occlusion = std::function<void(const Floats3& directions, Floats& visibility)>;

/// Sums an environment's light at each point, and gives the share of each point's sky that is open. `turn` and `jitter`
/// are from 0 to 1, and shift the pattern of the samples. `occlusion` may be empty.
void gather_environment(const Lighting& lighting, const LightConstants& light, const ShadingPoints& points,
                        const Floats& turn, const Floats& jitter, const Occlusion& occlusion, LightSums& sums,
                        Floats& openness);

/// The steps by which the equation finds what one light adds at each point.
struct LightFactors {
  Floats3 to_light;
  Floats3 halfway;
  Floats3 reflected;
  Floats n_dot_l;
  Floats attenuation;
  Floats spot;
  Floats highlight;
  Floats fresnel;
};

void find_factors(const Lighting& lighting, std::size_t light, const ShadingPoints& points, LightFactors& factors);

/// Finds `highlight` and `fresnel` again, by each point's own BRDF, for the `to_light` that `factors` has. Each of
/// `gaps` is from 0 to 1, and stands for 1 - cos of the angle to the highlight's peak.
void eval_brdfs(const Lighting& lighting, const ShadingPoints& points, const Floats& gaps, LightFactors& factors);

}  // namespace lambent
