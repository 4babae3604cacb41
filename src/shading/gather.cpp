// The light of an environment at a block of points.

#include "shading/albedo_table.h"
#include "shading/lighting.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "shading/gather.cpp"
#include <hwy/foreach_target.h>

#include "shading/gloss-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {
namespace {

/// A way to draw directions at each point: by the cosine, or by the visible normals of a GGX lobe.
struct Strategy {
  int count;
  Floats3 normal;
  Floats alpha;  ///< 0 at a point that has no such lobe
  bool is_cosine;
};

/// The columns that one direction for each point passes through.
struct Sample {
  Floats3 direction;
  Floats visibility;
  Floats3 light;       ///< what arrives, over pi
  Floats map_density;  ///< times the number of the map's samples
};

/// The direction for the point (turn, share) of the unit square. For a lobe it is that of Dupuy and Benyoub, "Sampling
/// Visible GGX Normals with Spherical Caps", 2023. `around` is the cosine and the sine of the turn.
HWY_INLINE Float3 draw(const Strategy& strategy, const Float3& to_eye, const std::array<Float, 2>& around, Float share,
                       std::size_t i) {
  const Float3 n = load(strategy.normal, i);
  // The frame follows the eye, so that a fixed pattern changes smoothly from point to point.
  const Float3 spare = select(hn::Abs(n.x) < all(0.5F), all(Vec3f{1, 0, 0}), all(Vec3f{0, 1, 0}));
  const Float3 aside = cross(n, to_eye);
  const Float3 y = normalize(select(dot(aside, aside) > all(1e-8F), aside, cross(n, spare)));
  const Float3 x = cross(y, n);
  const Float3 outward = x * around[0] + y * around[1];
  if (strategy.is_cosine) return outward * hn::Sqrt(share) + n * hn::Sqrt(all(1.0F) - share);
  const auto stretched = [&](const Float3& v) HWY_ATTR {
    return normalize(n * dot(v, n) + (v - n * dot(v, n)) * load(strategy.alpha, i));
  };
  const Float3 eye = stretched(to_eye);
  const Float height = all(1.0F) - share * (all(1.0F) + dot(eye, n));
  return reflected(stretched(outward * hn::Sqrt(saturate(all(1.0F) - square(height))) + n * height + eye), to_eye);
}

/// How many of the strategy's samples fall into a unit of solid angle about `l`.
HWY_INLINE Float density_of(const Strategy& strategy, const Float3& l, const Float3& to_eye, std::size_t i) {
  const Directions at{load(strategy.normal, i), l, to_eye};
  const Float count = all(strategy.count / pi);
  if (strategy.is_cosine) return count * saturate(dot(at.n, l));
  const Float a2 = square(load(strategy.alpha, i));
  const Float n_dot_v = dot(at.n, at.v);
  return count * ggx_distribution(Ggx::gap(at), a2) * all(0.5F) /
         hn::Max(n_dot_v + smith_root(n_dot_v, a2), all(1e-12F));
}

/// Each part of a surface is lit by the samples of its own strategy and those of the map, by the balance heuristic of
/// Veach and Guibas, "Optimally Combining Sampling Techniques for Monte Carlo Rendering", 1995.
class Gatherer {
 public:
  Gatherer(const Lighting& lighting, const LightConstants& light, const ShadingPoints& points, LightSums& sums)
      : light_{light}, points_{points}, sums_{sums} {
    constexpr int prefiltered_count = 12;
    find_gloss(lighting, points, false, gloss_);
    map_count_ = light.environment->has_peaks() ? light.samples / 2 : 0;
    const int count = light.samples == 0 ? prefiltered_count : std::max((light.samples - map_count_) / 2, 1);
    for (Strategy& strategy : strategies_) strategy.count = count;
    strategies_[0].is_cosine = true;
    for (std::size_t i = 0; i < block_size; i += lane_count) {
      const Mask is_point = has_point(points, i);
      if (any(is_point)) runs_.push_back(i);
      Float alpha = zero();
      for_each_brdf(gloss_, [&](auto brdf) HWY_ATTR {
        alpha = select(has_model(gloss_, i, brdf.model), hn::Max(brdf.alpha(load(gloss_.shape, i)), all(1e-4F)), alpha);
      });
      store(strategies_[0].alpha, i, select(is_point, all(1.0F), zero()));
      store(strategies_[1].alpha, i, alpha);
      if (gloss_.has_clearcoat) store(strategies_[2].alpha, i, square(load(gloss_.clearcoat_roughness, i)));
      store(strategies_[0].normal, i, normalize(load(points.normal, i)));
      store(strategies_[1].normal, i, load(strategies_[0].normal, i));
      store(strategies_[2].normal, i, clearcoat_normal(points, i));
    }
  }

  /// Returns the open share of each point's sky.
  Floats gather(const Floats& turn, const Floats& jitter, const Occlusion& occlusion) {
    Floats openness{};
    for (int k = 0; k < map_count_; ++k) {
      for_each_point([&](std::size_t i) {
        const Vec3f direction = light_.environment->sample(
            {fraction(golden(k) + turn[i]), (static_cast<float>(k) + jitter[i]) / static_cast<float>(map_count_)});
        put(sample_.direction, i, direction * light_.to_map);
      });
      add_sample(nullptr, occlusion);
    }
    std::array<Floats, 2> around{};
    for_each_point([&](std::size_t i) { std::tie(around[0][i], around[1][i]) = cosine_and_sine(turn[i]); });
    for (const Strategy& strategy : strategies_) {
      const bool is_used = std::ranges::any_of(strategy.alpha, [](float alpha) { return alpha > 0; });
      for (int k = 0; k < strategy.count && is_used; ++k) {
        const auto [cosine, sine] = cosine_and_sine(golden(k));
        for (const std::size_t i : runs_) {
          const Float x = load(around[0], i);
          const Float y = load(around[1], i);
          const Float share = (all(1.0 * k) + load(jitter, i)) / all(1.0 * strategy.count);
          store(sample_.direction, i,
                draw(strategy, load(points_.to_eye, i),
                     {x * all(cosine) - y * all(sine), x * all(sine) + y * all(cosine)}, share, i));
        }
        add_sample(&strategy, occlusion);
        if (strategy.is_cosine)
          for_each_point(
              [&](std::size_t i) { openness[i] += sample_.visibility[i] / static_cast<float>(strategy.count); });
      }
    }
    return openness;
  }

  /// Turns the sums under a white sky into those under the prefiltered map: Karis's split sum.
  void multiply_by_prefiltered() {
    const Environment& map = *light_.environment;
    for_each_point([&](std::size_t i) {
      const auto scale = [&](Floats3& sum, const Vec3f& light) { put(sum, i, get(sum, i) * light); };
      const auto mirrored = [&](const Strategy& lobe) {
        // A rough lobe leans from the mirror direction towards the normal.
        const Vec3f n = get(lobe.normal, i);
        const Vec3f axis =
            unit_or_zero(glm::mix(glm::reflect(-get(points_.to_eye, i), n), n, lobe.alpha[i] * lobe.alpha[i]));
        return map.blurred(light_.to_map * axis, std::sqrt(lobe.alpha[i]));
      };
      const auto albedos = [&](const Strategy& lobe) {
        return albedos_at(std::sqrt(lobe.alpha[i]), glm::dot(get(lobe.normal, i), get(points_.to_eye, i)));
      };
      // Where there is a table, it is more exact than the few samples.
      const auto model = static_cast<SpecularModel>(gloss_.model[i]);
      if (model == SpecularModel::ggx) {
        const Albedos own = albedos(strategies_[1]);
        put(sums_.specular, i, Vec3f{own.scale + own.bias});
        put(sums_.grazing, i, Vec3f{own.bias});
      }
      const Vec3f diffuse = map.diffuse(light_.to_map * get(strategies_[0].normal, i));
      for (Floats3* sum : {&sums_.diffuse, &sums_.diffuse_grazing, &sums_.sheen}) scale(*sum, diffuse);
      const Vec3f highlight = strategies_[1].alpha[i] > 0 ? mirrored(strategies_[1]) : Vec3f{0};
      for (Floats3* sum : {&sums_.specular, &sums_.grazing}) scale(*sum, highlight);
      if (strategies_[2].alpha[i] > 0) scale(sums_.clearcoat, mirrored(strategies_[2]));
      if (model != SpecularModel::ggx_three_js) return;
      // three.js treats it as it does ambient light.
      for (Floats3* sum : {&sums_.diffuse, &sums_.diffuse_grazing, &sums_.specular, &sums_.grazing}) scale(*sum, {});
      put(sums_.ambient, i, diffuse);
      put(sums_.mirrored, i, highlight);
    });
  }

 private:
  static float fraction(float x) { return x - std::floor(x); }
  static float golden(int k) { return static_cast<float>(glm::fract(std::numbers::phi * k)); }

  static std::pair<float, float> cosine_and_sine(float turns) {
    const float angle = 2 * std::numbers::pi_v<float> * turns;
    return {std::cos(angle), std::sin(angle)};
  }

  template <typename Visit>
  void for_each_point(const Visit& visit) const {
    for (std::size_t i = 0; i < block_size; ++i) {
      if (points_.material[i] != no_material) visit(i);
    }
  }

  /// Adds the light from `sample_.direction`, which was drawn by a strategy, or else from the map.
  void add_sample(const Strategy* drawn, const Occlusion& occlusion) {
    const Strategy& lobe = drawn != nullptr ? *drawn : strategies_[0];
    for (std::size_t i = 0; i < block_size; i += lane_count) {
      const auto is_above = [&](const Strategy& one)
                                HWY_ATTR { return dot(load(one.normal, i), load(sample_.direction, i)) > zero(); };
      const Mask faces = drawn != nullptr ? is_above(lobe) : hn::Or(is_above(lobe), is_above(strategies_[2]));
      store(sample_.visibility, i, select(hn::And(faces, load(lobe.alpha, i) > zero()), all(1.0F), zero()));
    }
    if (occlusion) occlusion(sample_.direction, sample_.visibility);
    for (std::size_t i = 0; i < block_size; ++i) {
      const bool reads_map = sample_.visibility[i] > 0 && light_.samples > 0;
      const Vec3f direction = light_.to_map * get(sample_.direction, i);
      put(sample_.light, i,
          (reads_map ? light_.environment->radiance(direction) : Vec3f{1}) *
              (sample_.visibility[i] * std::numbers::inv_pi_v<float>));
      sample_.map_density[i] =
          reads_map && map_count_ > 0 ? static_cast<float>(map_count_) * light_.environment->density(direction) : 0;
    }
    const auto arriving = [&](Part part, std::size_t i) HWY_ATTR {
      const Strategy& own = strategies_[part == Part::highlight ? 1 : part == Part::clearcoat ? 2 : 0];
      if (drawn != nullptr && drawn != &own) return thrice(zero());
      const Float density =
          load(sample_.map_density, i) + density_of(own, load(sample_.direction, i), load(points_.to_eye, i), i);
      const Mask counts =
          hn::And(hn::And(density > all(1e-12F), load(own.alpha, i) > zero()), load(sample_.visibility, i) > zero());
      return load(sample_.light, i) * select(counts, all(1.0F) / density, zero());
    };
    for (const std::size_t i : runs_)
      add(sums_.diffuse, i,
          arriving(Part::diffuse, i) * saturate(dot(load(points_.normal, i), load(sample_.direction, i))));
    add_lobes(points_, gloss_, sample_.direction, runs_, arriving, sums_);
  }

  const LightConstants& light_;
  const ShadingPoints& points_;
  LightSums& sums_;
  Gloss gloss_;
  std::array<Strategy, 3> strategies_{};  ///< for the diffuse layer and the sheen, the highlight, and the clear coat
  int map_count_;
  std::vector<std::size_t> runs_;  ///< the first samples of the vectors that have points
  Sample sample_{};
};

}  // namespace

void gather_environment_lanes(const Lighting& lighting, const LightConstants& light, const ShadingPoints& points,
                              const Floats& turn, const Floats& jitter, const Occlusion& occlusion, LightSums& sums,
                              Floats& openness) {
  sums = {};
  Gatherer gatherer{lighting, light, points, sums};
  if (light.samples > 0) {
    openness = gatherer.gather(turn, jitter, occlusion);
    return;
  }
  Floats middle;
  middle.fill(0.5F);
  openness = gatherer.gather(middle, middle, {});
  gatherer.multiply_by_prefiltered();
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(gather_environment_lanes);

void gather_environment(const Lighting& lighting, const LightConstants& light, const ShadingPoints& points,
                        const Floats& turn, const Floats& jitter, const Occlusion& occlusion, LightSums& sums,
                        Floats& openness) {
  HWY_DYNAMIC_DISPATCH(gather_environment_lanes)(lighting, light, points, turn, jitter, occlusion, sums, openness);
}

}  // namespace lambent
#endif
