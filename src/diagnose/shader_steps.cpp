#include "diagnose/shader_steps.h"

#include "render/contacts.h"

namespace lambent {
namespace {

/// A shadow map cannot tell lit from shadowed where N.L is nearer to 0 than this.
constexpr float grazing_cosine = 0.2F;

/// What the steps need of one light, for a block of points.
struct LightColumns {
  LightFactors factors;
  Floats shadow;
};

bool casts_shadows_in(const Scene& scene, std::size_t light) {
  return scene.shading.shadows && scene.lights[light].shadows && scene.lights[light].type != LightType::hemisphere;
}

/// Unlike the points' own visibility, it is also known where the light would add nothing.
Floats shadow_factors(const ShaderSteps& steps, const Plan& plan, std::size_t light, const SurfacePoints& points) {
  Floats shadow;
  std::ranges::transform(points.shading.material, shadow.begin(),
                         [](std::int32_t material) { return material == no_material ? 0.0F : 1.0F; });
  if (!casts_shadows_in(*plan.stage.scene, light)) return shadow;
  if (plan.lighting.lights[light].radius > 0) return points.shading.visibility[light];
  Rays rays;
  make_shadow_rays(plan.lighting.lights[light], points, shadow, rays);
  for (std::size_t i = 0; i < block_size && steps.shadow_bias > 0; ++i) {
    if (rays.far[i] < 0) continue;
    rays.near[i] = static_cast<float>(steps.shadow_bias * plan.stage.space.scale) / glm::length(get(rays.direction, i));
    if (rays.near[i] >= rays.far[i]) rays.far[i] = -1;
  }
  find_transmittance(plan.stage, rays, {}, shadow);
  for (float& factor : shadow) factor = glm::mix(static_cast<float>(steps.shadow_floor), 1.0F, factor);
  return shadow;
}

float clamped_by(Clamping clamping, float cosine) {
  if (clamping == Clamping::none) return cosine;
  return clamping == Clamping::absolute ? std::abs(cosine) : std::max(cosine, 0.0F);
}

/// The product of the factors from `first` to `last` as a term uses them.
template <typename ValueOf>
Vec3f product_of(const FactorUses& uses, Coefficient term, Factor first, Factor last, const ValueOf& value_of_factor) {
  Vec3f product{1};
  for (auto k = static_cast<std::size_t>(first); k <= static_cast<std::size_t>(last); ++k) {
    const FactorUse use = uses[term][k];
    if (use == FactorUse::left_out) continue;
    const auto factor = static_cast<Factor>(k);
    const Vec3f value = value_of_factor(factor);
    if (use == FactorUse::inverted) {
      product *= factor == Factor::attenuation ? 1.0F / glm::max(value, 1e-6F) : 1.0F - value;
    } else {
      product *= use == FactorUse::twice ? value * value : value;
    }
  }
  return product;
}

/// Runs the steps at point `i` of a block.
class PointShader {
 public:
  PointShader(const ShaderSteps& steps, const Plan& plan, const ShadingPoints& points,
              std::span<const LightColumns> columns, std::size_t i)
      : steps_{steps},
        plan_{plan},
        points_{points},
        columns_{columns},
        i_{i},
        material_{plan.lighting.materials[static_cast<std::size_t>(points.material[i])]},
        normal_{get(points.normal, i)} {}

  [[nodiscard]] Vec3f color() const {
    const Lighting& lighting = plan_.lighting;
    Vec3f ambient_share{steps_.ambient_per_light ? 0.0F : 1.0F};
    Vec3f own_ambient{0};
    Vec3f diffuse{0};
    Vec3f specular{0};
    for (std::size_t k = 0; k < lighting.lights.size(); ++k) {
      const LightConstants& light = lighting.lights[k];
      const LightFactors& factors = columns_[k].factors;
      own_ambient += light.ambient * (factors.attenuation[i_] * factors.spot[i_]);
      if (light.hemisphere) {
        own_ambient += light.ambient_slope * factors.n_dot_l[i_];
        continue;
      }
      ambient_share = steps_.ambient_per_light ? ambient_share + of_light(k, ka) : ambient_share * of_light(k, ka);
      diffuse += of_light(k, kd);
      if (!lighting.facing || factors.n_dot_l[i_] > 0) specular += of_light(k, ks) * highlight(k);
    }
    const Vec3f sum = of_material(ke) + of_material(ka) * (lighting.ambient * ambient_share + own_ambient) +
                      of_material(kd) * diffuse + specular;
    return std::isnan(sum.x + sum.y + sum.z) ? Vec3f{0} : glm::clamp(sum, 0.0F, 1e9F);
  }

  [[nodiscard]] Vec3f shadow_marks() const {
    Vec3f marks{0, 0, 1};
    float weight = 1;
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      if (!casts_shadows_in(*plan_.stage.scene, k)) continue;
      weight *= 0.6F;
      marks.x += weight * columns_[k].shadow[i_] / 2;
      if (std::abs(columns_[k].factors.n_dot_l[i_]) < grazing_cosine) marks.y = 1;
    }
    return marks;
  }

 private:
  [[nodiscard]] float distance_to(const Vec3& place) const {
    return static_cast<float>(glm::distance(place, Vec3{get(points_.position, i_)}) / plan_.stage.space.scale);
  }

  /// 1 for a directional light.
  [[nodiscard]] float light_distance(std::size_t k) const {
    const LightConstants& light = plan_.lighting.lights[k];
    return light.w == 0 ? 1 : distance_to(Vec3{light.position / light.w});
  }

  [[nodiscard]] float attenuation_of(std::size_t k) const {
    const LightConstants& light = plan_.lighting.lights[k];
    if (steps_.distance == LightDistance::right || !light.fades) return columns_[k].factors.attenuation[i_];
    float distance = 1;
    if (steps_.distance == LightDistance::squared) distance = light_distance(k) * light_distance(k);
    if (steps_.distance == LightDistance::from_eye) distance = distance_to(plan_.stage.eye);
    if (steps_.distance == LightDistance::from_origin)
      distance = static_cast<float>(glm::length(to_world(plan_.stage, Vec3{light.position / light.w})));
    return 1 / (glm::dot(light.attenuation, Vec3f{1, distance, distance * distance}) * std::pow(distance, light.decay));
  }

  [[nodiscard]] Vec3f of_light(std::size_t own, Coefficient term) const {
    const LightSteps& steps = steps_.lights[own];
    return product_of(steps.uses, term, Factor::cosine, Factor::light_color, [&](Factor factor) {
      const std::size_t k = steps.taken_from[static_cast<std::size_t>(factor)].value_or(own);
      const LightFactors& factors = columns_[k].factors;
      switch (factor) {
        case Factor::cosine:
          return Vec3f{clamped_by(steps_.diffuse_clamping,
                                  factors.n_dot_l[i_] * (steps_.unit_l_in_diffuse ? 1 : light_distance(k)))};
        case Factor::attenuation: return Vec3f{attenuation_of(k)};
        case Factor::spot: return Vec3f{factors.spot[i_]};
        case Factor::shadow: return Vec3f{columns_[k].shadow[i_]};
        default: return term == ks ? plan_.lighting.lights[k].specular : plan_.lighting.lights[k].diffuse;
      }
    });
  }

  [[nodiscard]] Vec3f texel_for(Coefficient term) const {
    if (!points_.tinted) return Vec3f{1};
    const std::array tints{&points_.diffuse_tint, &points_.ambient_tint, &points_.specular_tint,
                           &points_.emissive_tint};
    Vec3f texel = get(*tints.at(term), i_);
    for (int c = 0; c < 3 && steps_.texel_decoding && term <= ka; ++c)
      texel[c] = static_cast<float>(decode(texel[c], *steps_.texel_decoding));
    return texel;
  }

  [[nodiscard]] Vec3f of_material(Coefficient term) const {
    return product_of(steps_.material_uses, term, Factor::own_color, Factor::diffuse_map, [&](Factor factor) {
      const Coefficient whose = factor == Factor::own_color || factor == Factor::own_map ? term : kd;
      return factor == Factor::own_color || factor == Factor::diffuse_color ? material_.colors[whose]
                                                                            : texel_for(whose);
    });
  }

  /// With the material's specular colour, since Fresnel's factor changes that for each light.
  [[nodiscard]] Vec3f highlight(std::size_t k) const {
    const Vec3f l = get(columns_[k].factors.to_light, i_) * (steps_.unit_l_in_specular ? 1 : light_distance(k)) *
                    (steps_.negated_l_in_specular ? -1.0F : 1.0F);
    const Vec3f v = get(points_.to_eye, i_) * (steps_.unit_v ? 1 : distance_to(plan_.stage.eye));
    const Vec3f h = steps_.h_factor ? (l + v) * static_cast<float>(*steps_.h_factor) : Vec3f{unit_or_zero(l + v)};
    const Vec3f r = normal_ * (glm::dot(normal_, l) * static_cast<float>(steps_.reflection_factor)) - l;
    const bool is_phong = material_.specular_model == SpecularModel::phong;
    const std::array axes{is_phong ? v : normal_, normal_, v};
    const float cosine = clamped_by(
        steps_.specular_clamping, glm::dot(is_phong ? r : h, axes.at(static_cast<std::size_t>(steps_.highlight_axis))));
    if (cosine < 0) return Vec3f{std::numeric_limits<float>::quiet_NaN()};
    const float shininess = material_.shininess * (points_.tinted ? points_.shininess_tint[i_] : 1);
    const float strength =
        std::min(steps_.exponent_multiplies ? cosine * shininess : std::pow(cosine, shininess), 1e20F);
    if (material_.specular_model != SpecularModel::blinn_schlick || material_.colors[ks] == Vec3f{0})
      return of_material(ks) * strength;
    const float v_dot_h = glm::clamp(glm::dot(v, h), 0.0F, 1.0F);
    const float whitening = std::exp2((-5.55473F * v_dot_h - 6.98316F) * v_dot_h);
    return glm::mix(of_material(ks), texel_for(ks), whitening) *
           (strength * std::max(glm::dot(normal_, l), 0.0F) * (shininess + 2) / 8);
  }

  const ShaderSteps& steps_;
  const Plan& plan_;
  const ShadingPoints& points_;
  std::span<const LightColumns> columns_;
  std::size_t i_;
  const MaterialConstants& material_;
  Vec3f normal_;
};

/// The lighting under which `shade` only clamps and finishes each point's emissive tint.
Lighting glow_only(Lighting lighting) {
  lighting.lights.clear();
  for (MaterialConstants& material : lighting.materials) material.colors = {Vec3f{0}, Vec3f{0}, Vec3f{0}, Vec3f{1}};
  return lighting;
}

}  // namespace

FactorUses right_factor_uses() {
  using enum Factor;
  FactorUses uses{};
  for (const Coefficient term : all_terms)
    use_of(uses, term, own_color) = use_of(uses, term, own_map) = FactorUse::once;
  for (const Factor factor : {attenuation, spot, shadow, light_color})
    use_of(uses, kd, factor) = use_of(uses, ks, factor) = FactorUse::once;
  use_of(uses, kd, cosine) = FactorUse::once;
  return uses;
}

void shade_by_steps(const ShaderSteps& steps, const Plan& plan, const SurfacePoints& points, Floats3& colors) {
  if (points.shading.is_background) return shade(plan.lighting, points.shading, colors);
  std::vector<LightColumns> columns(plan.lighting.lights.size());
  for (std::size_t k = 0; k < columns.size(); ++k) {
    find_factors(plan.lighting, k, points.shading, columns[k].factors);
    columns[k].shadow = shadow_factors(steps, plan, k, points);
  }
  ShadingPoints glowing = points.shading;
  glowing.tinted = true;
  for (std::size_t i = 0; i < block_size; ++i) {
    if (glowing.material[i] == no_material) continue;
    const PointShader shader{steps, plan, points.shading, columns, i};
    put(glowing.emissive_tint, i, steps.draws_shadows ? shader.shadow_marks() : shader.color());
    if (!points.shading.tinted || steps.draws_shadows) put(glowing.ceiling, i, Vec3f{1});
  }
  Lighting finishing = glow_only(plan.lighting);
  if (steps.draws_shadows) finishing.finish = {};
  shade(finishing, glowing, colors);
}

}  // namespace lambent
