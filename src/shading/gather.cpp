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

/// What all of a strategy's directions at each point have in common.
struct LobeFrames {
  Floats3 x, y;  ///< at right angles to the normal
  Floats3 eye;   ///< towards it, in the space where the lobe is a hemisphere
};

HWY_INLINE Float3 stretched(const Strategy& strategy, const Float3& v, std::size_t i) {
  const Float3 n = load(strategy.normal, i);
  return normalize(n * dot(v, n) + (v - n * dot(v, n)) * load(strategy.alpha, i));
}

/// A frame follows the eye, so that a fixed pattern changes smoothly from point to point.
HWY_INLINE void find_frames(const Strategy& strategy, const Float3& to_eye, Float turn, std::size_t i,
                            LobeFrames& frames) {
  const Float3 n = load(strategy.normal, i);
  const Float3 spare = select(hn::Abs(n.x) < all(0.5F), all(Vec3f{1, 0, 0}), all(Vec3f{0, 1, 0}));
  const Float3 aside = cross(n, to_eye);
  const Float3 y = normalize(select(dot(aside, aside) > all(1e-8F), aside, cross(n, spare)));
  const auto [cosine, sine] = on_circle(turn);
  store(frames.x, i, cross(y, n) * cosine + y * sine);
  store(frames.y, i, y * cosine - cross(y, n) * sine);
  store(frames.eye, i, stretched(strategy, to_eye, i));
}

/// The direction for a point of the unit disk, which lies towards `around` and encloses a `share` of it. For a lobe it
/// is that of Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023.
HWY_INLINE Float3 draw(const Strategy& strategy, const LobeFrames& frames, const Float3& to_eye, const Vec2f& around,
                       Float share, std::size_t i) {
  const Float3 n = load(strategy.normal, i);
  const Float3 outward = load(frames.x, i) * all(around.x) + load(frames.y, i) * all(around.y);
  if (strategy.is_cosine) return outward * hn::Sqrt(share) + n * hn::Sqrt(all(1.0F) - share);
  const Float3 eye = load(frames.eye, i);
  const Float height = all(1.0F) - share * (all(1.0F) + dot(eye, n));
  const Float3 halfway = outward * hn::Sqrt(saturate(all(1.0F) - square(height))) + n * height + eye;
  return reflected(stretched(strategy, halfway, i), to_eye);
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
    map_count_ = light.samples > 0 && light.environment->has_peaks() ? light.samples / 2 : 0;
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
    for (const Strategy& strategy : strategies_) {
      if (!needs_samples(strategy)) continue;
      LobeFrames frames;
      for (const std::size_t i : runs_) find_frames(strategy, load(points_.to_eye, i), load(turn, i), i, frames);
      for (int k = 0; k < strategy.count; ++k) {
        const float angle = 2 * std::numbers::pi_v<float> * golden(k);
        const Vec2f around{std::cos(angle), std::sin(angle)};
        for (const std::size_t i : runs_) {
          const Float share = (all(1.0 * k) + load(jitter, i)) / all(1.0 * strategy.count);
          store(sample_.direction, i, draw(strategy, frames, load(points_.to_eye, i), around, share, i));
        }
        add_sample(&strategy, occlusion);
        if (!strategy.is_cosine) continue;
        for (const std::size_t i : runs_)
          store(openness, i, load(openness, i) + load(sample_.visibility, i) / all(1.0 * strategy.count));
      }
    }
    return openness;
  }

  /// Turns the sums under a white sky into those under the prefiltered map: Karis's split sum. Where there is a table,
  /// it is more exact than the few samples.
  void multiply_by_prefiltered(Floats& openness) {
    const Floats& all_points = strategies_[0].alpha;
    openness = all_points;
    UvBlock at;
    Floats3 albedos{};
    for (const std::size_t i : runs_) {
      store(at.u, i, hn::Sqrt(load(strategies_[1].alpha, i)));
      store(at.v, i, dot(load(strategies_[1].normal, i), load(points_.to_eye, i)));
    }
    if (gloss_.has_ggx) look_up_block(ggx_table(), at, Encoding::linear, all_points, albedos);
    Floats3 diffuse{};
    find_in_map(strategies_[0].normal, at);
    look_up_block(light_.environment->prefiltered().diffuse, at, Encoding::linear, all_points, diffuse);
    const Floats3 highlight = mirrored(strategies_[1]);
    const Floats3 coat = gloss_.has_clearcoat ? mirrored(strategies_[2]) : Floats3{};
    for (const std::size_t i : runs_) {
      const Mask has_table = has_model(gloss_, i, SpecularModel::ggx);
      const Mask is_three_js = has_model(gloss_, i, SpecularModel::ggx_three_js);  // it treats it as ambient light
      const Float3 none = thrice(zero());
      const Float3 around = select(is_three_js, none, load(diffuse, i));
      const Float3 shine = select(is_three_js, none, load(highlight, i));
      const Float3 own = load(albedos, i);
      store(sums_.diffuse, i, around);
      store(sums_.diffuse_grazing, i, around * own.z);
      store(sums_.specular, i, select(has_table, thrice(own.x + own.y), load(sums_.specular, i)) * shine);
      store(sums_.grazing, i, select(has_table, thrice(own.y), load(sums_.grazing, i)) * shine);
      store(sums_.sheen, i, load(sums_.sheen, i) * load(diffuse, i));
      store(sums_.clearcoat, i, load(sums_.clearcoat, i) * load(coat, i));
      store(sums_.ambient, i, load(diffuse, i) - around);
      store(sums_.mirrored, i, load(highlight, i) - shine);
    }
  }

 private:
  /// Under a prefiltered map, tables serve Lambert's term and GGX's.
  [[nodiscard]] bool needs_samples(const Strategy& strategy) const {
    if (light_.samples == 0 && strategy.is_cosine) return gloss_.has_sheen;
    auto models = gloss_.is_used;
    for (const SpecularModel model : {SpecularModel::ggx, SpecularModel::ggx_three_js})
      models[static_cast<std::size_t>(model)] = false;
    if (light_.samples == 0 && &strategy == &strategies_[1]) return std::ranges::count(models, true) > 0;
    return std::ranges::any_of(runs_, [&](std::size_t i) HWY_ATTR { return any(load(strategy.alpha, i) > zero()); });
  }

  /// Returns the directions as the map has them.
  Floats3 find_in_map(const Floats3& directions, UvBlock& uvs) const {
    Floats3 turned;
    for (std::size_t i = 0; i < block_size; i += lane_count) store(turned, i, light_.to_map * load(directions, i));
    find_uvs_towards(turned, uvs);
    return turned;
  }

  /// The mean radiance in each point's lobe, from the two levels around its roughness.
  [[nodiscard]] Floats3 mirrored(const Strategy& lobe) const {
    const std::vector<Texture>& levels = light_.environment->prefiltered().levels;
    Floats3 axes{};
    Floats places{};
    for (const std::size_t i : runs_) {
      // A rough lobe leans from the mirror direction towards the normal.
      const Float3 n = load(lobe.normal, i);
      const Float3 ideal = reflected(n, load(points_.to_eye, i));
      const Float alpha = load(lobe.alpha, i);
      store(axes, i, normalize(ideal + (n - ideal) * square(alpha)));
      store(places, i,
            select(alpha > zero(), saturate(hn::Sqrt(alpha)) * all(static_cast<float>(levels.size())), all(-1.0F)));
    }
    UvBlock uvs;
    const Floats3 directions = find_in_map(axes, uvs);
    Floats3 sums{};
    Floats3 light{};
    for (std::size_t level = 0; level <= levels.size(); ++level) {
      Floats shares{};
      for (const std::size_t i : runs_)
        store(shares, i, hn::Max(all(1.0F) - hn::Abs(load(places, i) - all(static_cast<float>(level))), zero()));
      if (std::ranges::none_of(runs_, [&](std::size_t i) HWY_ATTR { return any(load(shares, i) > zero()); })) continue;
      if (level == 0) light_.environment->find_radiance(directions, uvs, shares, light);
      if (level > 0) look_up_block(levels[level - 1], uvs, Encoding::linear, shares, light);
      for (const std::size_t i : runs_) add(sums, i, max(load(light, i), thrice(zero())) * load(shares, i));
    }
    return sums;
  }

  /// Fills in what arrives from `sample_.direction`. A prefiltered map counts as white.
  void read_map() {
    for (const std::size_t i : runs_) store(sample_.light, i, thrice(all(1.0F)));
    if (light_.samples > 0) {
      UvBlock uvs;
      light_.environment->find_radiance(find_in_map(sample_.direction, uvs), uvs, sample_.visibility, sample_.light);
      for (std::size_t i = 0; i < block_size && map_count_ > 0; ++i) {
        sample_.map_density[i] = sample_.visibility[i] > 0 ? static_cast<float>(map_count_) *
                                                                 light_.environment->density({uvs.u[i], uvs.v[i]})
                                                           : 0;
      }
    }
    for (const std::size_t i : runs_)
      store(sample_.light, i,
            max(load(sample_.light, i), thrice(zero())) * (load(sample_.visibility, i) * all(std::numbers::inv_pi)));
  }

  static float fraction(float x) { return x - std::floor(x); }
  static float golden(int k) { return static_cast<float>(glm::fract(std::numbers::phi * k)); }

  template <typename Visit>
  void for_each_point(const Visit& visit) const {
    for (std::size_t i = 0; i < block_size; ++i) {
      if (points_.material[i] != no_material) visit(i);
    }
  }

  /// Adds the light from `sample_.direction`, which was drawn by a strategy, or else from the map.
  HWY_FLATTEN void add_sample(const Strategy* drawn, const Occlusion& occlusion) {
    const Strategy& lobe = drawn != nullptr ? *drawn : strategies_[0];
    for (const std::size_t i : runs_) {
      const auto is_above = [&](const Strategy& one)
                                HWY_ATTR { return dot(load(one.normal, i), load(sample_.direction, i)) > zero(); };
      const Mask faces = drawn != nullptr ? is_above(lobe) : hn::Or(is_above(lobe), is_above(strategies_[2]));
      store(sample_.visibility, i, select(hn::And(faces, load(lobe.alpha, i) > zero()), all(1.0F), zero()));
    }
    if (occlusion) occlusion(sample_.direction, sample_.visibility);
    read_map();
    const auto arriving = [&](Part part, std::size_t i) HWY_ATTR {
      const Strategy& own = strategies_[part == Part::highlight ? 1 : part == Part::clearcoat ? 2 : 0];
      if (drawn != nullptr && drawn != &own) return thrice(zero());
      const Float density =
          load(sample_.map_density, i) + density_of(own, load(sample_.direction, i), load(points_.to_eye, i), i);
      const Mask counts =
          hn::And(hn::And(density > all(1e-12F), load(own.alpha, i) > zero()), load(sample_.visibility, i) > zero());
      return load(sample_.light, i) * select(counts, all(1.0F) / density, zero());
    };
    add_lobes(points_, gloss_, sample_.direction, runs_, arriving, sums_);
    if (!lobe.is_cosine) return;
    for (const std::size_t i : runs_)
      add(sums_.diffuse, i,
          arriving(Part::diffuse, i) * saturate(dot(load(points_.normal, i), load(sample_.direction, i))));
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
  gatherer.gather(middle, middle, {});
  gatherer.multiply_by_prefiltered(openness);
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
