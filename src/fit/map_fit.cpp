#include "fit/map_fit.h"

#include "core/parallel.h"
#include "fit/least_squares.h"
#include "fit/texel_system.h"
#include "render/maps.h"
#include "render/planes.h"

// A pixel is linear in the texels that its samples read, but for the clamp and the tone map. So each round renders the
// views once, which gives the residuals and their slopes, and then solves a linear system.
namespace lambent {
namespace {

/// A slope is found by scaling the colour, so no texel may be black. This one rounds to level 0.
constexpr float darkest_texel = 1e-4F;

Texture with_image(Texture map, Image image, Encoding encoding) {
  if (map.mipmaps) map.mipmaps = std::make_shared<const Mipmaps>(make_mipmaps(image, encoding));
  return {std::make_shared<const Image>(std::move(image)), map.sampler, map.mipmaps, {}, true};
}

Image float_image(const Pixel& size, const std::function<Vec3f(std::size_t)>& texel) {
  return painted_image(size.x, size.y, {ChannelType::float32}, [&](const Pixel& pixel) {
    return Vec4{texel(pixel_index(size.x, pixel)), 1};
  });
}

/// The equations of one picture, a tile at a time.
class TexelTracer {
 public:
  TexelTracer(const Stage& stage, std::size_t material, const FitTarget& target, const Pyramid& pyramid)
      : stage_{stage}, material_{material}, target_{target}, pyramid_{pyramid} {
    prepare_shortcuts(plan_, whole_image(image_), blocks_);
    plan_.merges_samples = false;
    unclamped_.clamp = false;
    unclamped_.finish.blend_encoding = Encoding::linear;
    // A tone map mixes the channels, so then each is scaled alone.
    for (int c = 0; c < (image_.tone_map == ToneMap::none ? 1 : 3); ++c) {
      const Vec3f channels = image_.tone_map == ToneMap::none ? Vec3f{1} : glm::mat3{1}[c];
      auto& colors = scaled_.emplace_back(channels, unclamped_).second.materials[material].colors;
      colors[kd] *= 1.0F + nudge * channels;
      if (!stage.scene->materials[material].maps[ka].image) colors[ka] *= 1.0F + nudge * channels;
    }
  }

  TexelEquations trace(const Pixel& corner, TileRenderer& renderer) const {
    thread_local std::array<std::vector<TexelSlope>, block_size> slopes;
    for (std::vector<TexelSlope>& own : slopes) own.clear();
    Shader shader = shading_by({&plan_.lighting, 1});
    shader.readers.emplace_back([&](const ShadingPoints&, Floats3&) { add_slopes(renderer, slopes); });
    render_samples(plan_, corner, blocks_, renderer, shader);
    TexelEquations equations;
    if (std::ranges::all_of(slopes, &std::vector<TexelSlope>::empty)) return equations;
    Image tile = make_image(tile_side, tile_side, {ChannelType::float32});
    write_pixels(renderer.pictures[0], image_, plan_.lighting, Pixel{0}, tile);
    for (std::size_t i = 0; i < block_size; ++i) {
      const Pixel pixel = corner + pixel_in_tile(i);
      const bool may_count = !slopes.at(i).empty() && contains(whole_image(image_), pixel);
      const std::optional<Vec3f> wanted = may_count ? wanted_at(target_, image_, pixel) : std::nullopt;
      if (!wanted) continue;
      std::ranges::copy(slopes.at(i), std::back_inserter(equations.slopes));
      equations.pixels.push_back(equation_for(*wanted, stored_values(tile, pixel_in_tile(i)), equations.slopes.size()));
    }
    equations.slopes.shrink_to_fit();
    return equations;
  }

 private:
  [[nodiscard]] TexelEquation equation_for(const Vec3f& wanted, const Vec3f& predicted, std::size_t end) const {
    constexpr float darkest_level = 8;  // a plain gamma is endlessly steep at 0
    const bool clamps = target_.image->format.type != ChannelType::float32;
    TexelEquation equation{end};
    for (int c = 0; c < 3; ++c) {
      const auto linear = [&](float level) {
        return static_cast<float>(decode(level / 255.0, clamps ? image_.encoding : Encoding::linear));
      };
      const float value = linear(wanted[c]);
      equation.residual[c] = value - predicted[c];
      // Up to a constant, the slope of a power is its value over its argument.
      equation.weight[c] = wanted[c] > darkest_level ? wanted[c] / value : darkest_level / linear(darkest_level);
      if (clamps && wanted[c] > 254.5F && predicted[c] > 0.99F) equation.weight[c] = 0;
    }
    return equation;
  }

  /// For the layer of points that the renderer holds. The slopes are by the tile's pixels.
  void add_slopes(const TileRenderer& renderer, std::span<std::vector<TexelSlope>> slopes) const {
    const Workspace& work = renderer.work;
    const ShadingPoints& points = work.points.shading;
    const auto id = static_cast<std::int32_t>(material_);
    if (points.is_background || std::ranges::count(points.material, id) == 0) return;
    Floats3 plain{};
    Floats3 rise{};
    shade(unclamped_, points, plain);
    for (const auto& [channels, lighting] : scaled_) {
      Floats3 scaled{};
      shade(lighting, points, scaled);
      for (std::size_t i = 0; i < block_size; ++i)
        put(rise, i, get(rise, i) + (get(scaled, i) - get(plain, i)) * channels);
    }
    const Texture& map = stage_.scene->materials[material_].maps[kd];
    std::vector<Tap> taps;
    for (std::size_t i = 0; i < block_size; ++i) {
      if (points.material[i] != id) continue;
      const Vec2f uv = uv_for(map, stage_, work.traced.hits, work.points, i);
      const UvSlopes steps =
          needs_slopes(map.sampler) ? uv_slopes(stage_, work.traced, i, map.sampler.uv_set) : UvSlopes{};
      find_taps(map, uv, steps, taps);
      Vec3f color{0};
      for (const auto& [level, texel, weight] : taps)
        color += weight * Vec3f{stored_values(level_of(map, level), texel)};
      const Vec3f gain = glm::max(get(rise, i), 0.0F) / (color * (nudge * static_cast<float>(image_.samples)));
      std::vector<TexelSlope>& own = slopes[blocks_[renderer.block].pixel[i]];
      for (const auto& [level, texel, weight] : taps) {
        const auto index =
            static_cast<std::uint32_t>(pyramid_.starts[level] + pixel_index(pyramid_.sizes[level].x, texel));
        const auto same = std::ranges::find(own, index, &TexelSlope::texel);
        (same != own.end() ? *same : own.emplace_back(TexelSlope{index, Vec3f{0}})).slope += gain * weight;
      }
    }
  }

  static constexpr float nudge = 0.25;
  const Stage& stage_;
  std::size_t material_;
  const FitTarget& target_;
  const Pyramid& pyramid_;
  const ImageSettings& image_ = stage_.scene->image;
  std::vector<SampleBlock> blocks_ = tile_samples(image_);
  Plan plan_ = plan_for(stage_, {});
  Lighting unclamped_ = plan_.lighting;
  std::vector<std::pair<Vec3f, Lighting>> scaled_;  ///< with the material's colours scaled in these channels
};

/// Gives outliers less weight, and returns the deviation of the others in levels.
float weigh_robustly(std::span<TexelEquations> equations) {
  Levels sizes{0};
  for (const TexelEquations& some : equations) {
    for (std::size_t i = 0; i < some.pixels.size(); i += 16)
      sizes.push_back(glm::length(some.pixels[i].residual * some.pixels[i].weight) / std::numbers::sqrt3_v<float>);
  }
  const float noise = std::max(robust_deviation(std::move(sizes)), 0.5F);
  for (TexelEquations& some : equations) {
    for (TexelEquation& pixel : some.pixels)
      pixel.weight *= std::sqrt(robust_weight(Loss::huber, glm::length(pixel.residual * pixel.weight) / (3 * noise)));
  }
  return noise;
}

/// Gives each texel that is not seen the mean of the nearest that are: Gortler and others' push and pull, 1996.
void fill_unseen(const Pixel& size, const Sampler& sampler, const std::vector<bool>& seen, Texels& texels) {
  const auto levels_of = [&](const auto& texel) {
    std::vector<Texture> levels;
    for (Image& level : make_mipmaps(float_image(size, texel), Encoding::linear))
      levels.push_back(
          {std::make_shared<const Image>(std::move(level)), {Filter::bilinear, sampler.wrap_u, sampler.wrap_v}});
    return levels;
  };
  const std::vector<Texture> sums = levels_of([&](std::size_t i) { return seen[i] ? texels[i] : Vec3f{0}; });
  const std::vector<Texture> shares = levels_of([&](std::size_t i) { return Vec3f{seen[i] ? 1.0F : 0.0F}; });
  parallel_for(texels.size(), [&](std::size_t i) {
    const Vec2f at = (Vec2f{pixel_number(size.x, i)} + 0.5F) / Vec2f{size};
    Vec3f color{0};
    float left = 1;
    for (std::size_t level = 0; level < sums.size() && !seen[i] && left > 0; ++level) {
      const float share = look_up(shares[level], {at.x, 1 - at.y}, Encoding::linear).x;
      if (share <= 0) continue;
      const float taken = level + 1 < sums.size() ? left * std::min(4 * share, 1.0F) : left;
      color += look_up(sums[level], {at.x, 1 - at.y}, Encoding::linear) * (taken / share);
      left -= taken;
    }
    if (left < 1) texels[i] = color;
  });
}

}  // namespace

FittedMap fit_diffuse_map(std::size_t material, const std::function<Scene(const FitTarget&)>& scene_of,
                          std::span<const FitTarget> targets, const FitRendering& rendering, const Progress& progress) {
  constexpr float usual_step = 0.08F;  // between neighbouring texels
  const Scene first = scene_of(targets[0]);
  const Texture& start = first.materials[material].maps[kd];
  const PixelFormat& format = start.image->format;
  const Encoding encoding = format.type == ChannelType::float32
                                ? Encoding::linear
                                : map_encoding(start.sampler, kd, first.image.texture_encoding);
  const float brightest = format.type == ChannelType::float32 ? 1e6F : 1;
  const Pyramid pyramid = pyramid_of(start);
  const Pixel size = pyramid.sizes[0];
  Texels texels(pyramid.starts[1], Vec3f{0.2F});  // a start of its own would leave its pattern where little is seen
  std::vector<bool> seen(texels.size());
  const int rounds = first.image.tone_map == ToneMap::none && !has_bounces(first) ? 2 : 4;
  for (int round = 0; round < rounds; ++round) {
    const Texture map =
        with_image(start, float_image(size, [&](std::size_t i) { return texels[i]; }), Encoding::linear);
    std::vector<TexelEquations> equations;
    for (const FitTarget& target : targets) {
      if (progress)
        progress((round + static_cast<double>(&target - targets.data()) / static_cast<double>(targets.size())) /
                 rounds);
      Scene scene = scene_of(target);
      scene.materials[material].maps[kd] = map;
      const Stage stage = build_stage(scene, rendering.bvhs, rendering.stop);
      const TexelTracer tracer{stage, material, target, pyramid};
      const Region tiles = tiles_under(whole_image(scene.image));
      const std::size_t before = equations.size();
      equations.resize(before + pixel_count(tiles));
      for_each_tile(scene, whole_image(scene.image), 2, {}, [&](const Pixel& corner, TileRenderer& renderer) {
        equations[before + pixel_index(tiles.size.x, corner / tile_side)] = tracer.trace(corner, renderer);
      });
    }
    // The first round is stiff, so that what the pictures leave open is smooth from then on.
    const float smoothing = (round == 0 ? 8 : weigh_robustly(equations)) / usual_step;
    const Texels support = solve_texels(equations, pyramid, smoothing, texels);
    for (std::size_t i = 0; i < texels.size(); ++i) {
      texels[i] = glm::clamp(texels[i], darkest_texel, brightest);
      seen[i] = max_component(support[i]) > 0.01 * smoothing * smoothing;
    }
    if (round == 0 || round + 1 == rounds) fill_unseen(size, start.sampler, seen, texels);
  }
  const auto seen_count = std::ranges::count(seen, true);
  Image image = painted_image(size.x, size.y, format, [&](const Pixel& pixel) {
    const Vec3f& color = texels[pixel_index(size.x, pixel)];
    return Vec4{encode(color.r, encoding), encode(color.g, encoding), encode(color.b, encoding),
                stored_values(*start.image, pixel).w};
  });
  return {seen_count == 0 ? start : with_image(start, std::move(image), encoding),
          static_cast<double>(seen_count) / static_cast<double>(seen.size())};
}

}  // namespace lambent
