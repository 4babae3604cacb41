#include "fit/pixel_grid.h"

#include <atomic>
#include <map>
#include <numeric>
#include <random>
#include <utility>

#include "core/parallel.h"
#include "render/kept_frame.h"

namespace lambent {
namespace {

bool holds_integers(const FitTarget& target) { return target.image->format.type != ChannelType::float32; }

/// Turns linear values into a target's levels.
class LevelEncoder {
 public:
  LevelEncoder(const FitTarget& target, Encoding encoding) : clamps_{holds_integers(target)} {
    for (std::size_t i = 0; i <= intervals + 1 && clamps_ && encoding != Encoding::linear; ++i)
      table_.push_back(static_cast<float>(255 * encode(std::pow(static_cast<double>(i) / intervals, 2), encoding)));
  }

  float operator()(float linear) const {
    const float value = linear > 0 ? std::min(linear, clamps_ ? 1 : brightest) : 0;
    if (table_.empty()) return 255 * value;
    const float place = std::sqrt(value) * intervals;
    const auto below = static_cast<std::size_t>(place);
    return table_[below] + (table_[below + 1] - table_[below]) * (place - static_cast<float>(below));
  }

  static constexpr float brightest = 1e6;  ///< of floats, so that sums of squares stay finite

 private:
  static constexpr std::size_t intervals = 1024;
  bool clamps_;
  std::vector<float> table_;  ///< by the square root of the linear value, in which encodings are almost straight
};

/// Renders scenes that have the same points.
std::vector<Prediction> predict_together(const PixelGrid& grid, const FitTarget& target, std::span<const Scene> scenes,
                                         const FitRendering& rendering, std::span<const Palette> palettes = {}) {
  const std::size_t count = scenes.size() + palettes.size();
  std::vector predictions(count, Prediction{Levels(grid.wanted.size()), Levels(grid.pixels.size())});
  const Stage stage = build_stage(scenes[0], rendering.bvhs, rendering.stop);
  std::vector<Lighting> lightings;
  for (const Scene& scene : scenes) lightings.push_back(lighting_of(scene, stage.space, scene.shading.clamp == true));
  const Plan plan{stage, lightings[0]};
  for (const Palette& palette : palettes) lightings.emplace_back(plan.lighting).materials = palette;
  const Shader shader = shading_by(lightings);
  const LevelEncoder to_level{target, scenes[0].image.encoding};
  std::atomic<std::size_t> next{0};
  parallel_for(std::min(thread_count(), grid.pixels.size() / block_size), [&](std::size_t) {
    const FlushDenormals flush;
    const auto renderer = std::make_unique<TileRenderer>(*stage.scene, count);
    Image tile = make_image(tile_side, tile_side, {ChannelType::float32});
    for (std::size_t first = next.fetch_add(block_size); first < grid.pixels.size();
         first = next.fetch_add(block_size)) {
      TilePixels pixels;
      std::copy_n(&grid.pixels[first], block_size, pixels.begin());
      render_samples(plan, Pixel{0}, sample_blocks(stage.scene->image, pixels), *renderer, shader);
      for (std::size_t k = 0; k < count; ++k) {
        SampleColors& means = renderer->pictures[k];
        std::ranges::copy(means.coverage, &predictions[k].coverage[first]);
        write_pixels(means, scenes[k < scenes.size() ? k : 0].image, lightings[k], Pixel{0}, tile);
        for (std::size_t i = 0; i < block_size; ++i) {
          if (grid.counts[first + i] == 0) continue;
          const float* linear = pixel_at<float>(tile, pixel_in_tile(i).x, pixel_in_tile(i).y);
          std::transform(linear, linear + 3, &predictions[k].levels[3 * (first + i)], std::cref(to_level));
        }
      }
    }
  });
  return predictions;
}

}  // namespace

std::optional<Vec3f> wanted_at(const FitTarget& target, const ImageSettings& image, const Pixel& pixel) {
  const PixelFormat& format = target.image->format;
  const Vec4 stored = stored_values(*target.image, pixel);
  Vec3 color{stored};
  if (!counts(target.mask, pixel_index(target.image->width, pixel)) || (stored.w < 1 && !image.transparent) ||
      !(std::abs(stored.x + stored.y + stored.z + stored.w) < LevelEncoder::brightest))
    return std::nullopt;
  const bool integers = holds_integers(target);
  if (integers && image.rounding == Rounding::truncate) color = glm::min(color + 0.5 / top_level(format.type), 1.0);
  const Encoding encoding = integers ? image.encoding : Encoding::linear;
  const Encoding blending = image.blending == Mixing::encoded ? image.encoding : Encoding::linear;
  for (int c = 0; c < 3 && stored.w < 1; ++c) {
    const double share = format.alpha == Alpha::premultiplied ? stored.w : 1;  // of the colour that is stored
    const double own = share > 0 ? encode(decode(color[c], encoding) / share, blending) * stored.w : color[c];
    const double behind = encode(integers ? std::min(image.background[c], 1.0) : image.background[c], blending);
    color[c] = encode(decode(own + behind * (1 - stored.w), blending), encoding);
  }
  return Vec3f{color * 255.0};
}

Scene as_seen_in(Scene scene, const FitTarget& target) {
  scene.image.width = target.image->width;
  scene.image.height = target.image->height;
  scene.shading.clamp = scene.shading.clamp.value_or(holds_integers(target));
  if (target.camera) scene.camera = *target.camera;
  return scene;
}

PixelGrid make_pixel_grid(const FitTarget& target, const ImageSettings& image, int stride) {
  const Pixel whole{target.image->width, target.image->height};
  PixelGrid grid{.size = (whole + (stride - 1)) / stride};
  const auto add = [&](const Pixel& square, const Pixel& pixel) {
    const std::optional<Vec3f> wanted =
        contains(Region{.size = whole}, pixel) ? wanted_at(target, image, pixel) : std::nullopt;
    grid.squares.push_back(square);
    grid.pixels.push_back(pixel);
    grid.counts.push_back(wanted ? 1 : 0);
    for (int c = 0; c < 3; ++c) grid.wanted.push_back(wanted ? (*wanted)[c] : 0);
  };
  const Pixel tiles = tiles_under({.size = grid.size}).size;
  std::minstd_rand random;  // on a regular grid, a level edge could move far before it met a pixel
  const auto jitter = [&] { return static_cast<int>(random() / 16 % static_cast<unsigned>(stride)); };
  for (std::size_t i = 0; i < target.pixels.size(); i += static_cast<std::size_t>(stride * stride)) {
    const std::size_t place = i + pixel_index(stride, {jitter(), jitter()});
    add({}, target.pixels[std::min(place, target.pixels.size() - 1)]);
  }
  while (grid.pixels.size() % block_size != 0) add({}, whole);
  for (int tile = 0; tile < tiles.x * tiles.y && target.pixels.empty(); ++tile) {
    for (std::size_t i = 0; i < block_size; ++i) {
      const Pixel square = Pixel{tile % tiles.x, tile / tiles.x} * tile_side + pixel_in_tile(i);
      add(square, square * stride + Pixel{jitter(), jitter()});
    }
  }
  return grid;
}

Levels edge_heights(const PixelGrid& grid, const FitTarget& target, const ImageSettings& image) {
  const Pixel last{target.image->width - 1, target.image->height - 1};
  Levels heights(grid.wanted.size());
  for (std::size_t i = 0; i < grid.pixels.size() && target.pixels.empty(); ++i) {
    if (grid.counts[i] == 0) continue;
    const Vec3f own{grid.wanted[3 * i], grid.wanted[3 * i + 1], grid.wanted[3 * i + 2]};
    const auto rise = [&](const Pixel& offset) {
      return wanted_at(target, image, glm::clamp(grid.pixels[i] + offset, Pixel{0}, last)).value_or(own) - own;
    };
    const Vec3f height = glm::max(glm::abs(rise({1, 0}) + rise({-1, 0})), glm::abs(rise({0, 1}) + rise({0, -1})));
    std::copy_n(&height.x, 3, &heights[3 * i]);
  }
  return heights;
}

std::vector<Prediction> predict(const PixelGrid& grid, const FitTarget& target, std::vector<Scene> scenes,
                                const FitRendering& rendering, std::span<const Palette> palettes) {
  std::vector<Scene> sharing;
  std::map<std::size_t, Prediction> others;
  for (std::size_t k = 0; k < scenes.size(); ++k) {
    Scene seen = as_seen_in(std::move(scenes[k]), target);
    if (k == 0 || rendering.keeps_points || has_same_points(sharing[0], seen)) {
      sharing.push_back(std::move(seen));
    } else {
      others[k] = std::move(predict_together(grid, target, {&seen, 1}, rendering)[0]);
    }
  }
  std::vector<Prediction> predictions = predict_together(grid, target, sharing, rendering, palettes);
  for (auto& [k, other] : others) predictions.insert(predictions.begin() + static_cast<int>(k), std::move(other));
  return predictions;
}

Levels gaussian(float deviation) {
  Levels kernel;
  for (int i = -static_cast<int>(3 * deviation); i <= static_cast<int>(3 * deviation); ++i)
    kernel.push_back(std::exp(static_cast<float>(-i * i) / (2 * deviation * deviation)));
  const float sum = std::reduce(kernel.begin(), kernel.end());
  for (float& weight : kernel) weight /= sum;
  return kernel;
}

Levels blurred(Levels levels, int width, std::span<const float> kernel) {
  const std::ptrdiff_t row = std::ptrdiff_t{3} * width;
  for (const auto& [apart, length] : {std::pair{std::ptrdiff_t{3}, row}, {row, std::ssize(levels)}}) {
    const Levels sharp = std::exchange(levels, Levels(levels.size()));
    for (std::ptrdiff_t first = 0; first < std::ssize(levels); first += length) {
      std::ptrdiff_t offset = -(std::ssize(kernel) / 2) * apart;
      for (const float weight : kernel) {
        for (std::ptrdiff_t i = first - std::min(offset, 0L); i < first + length - std::max(offset, 0L); ++i)
          levels.begin()[i] += weight * sharp.begin()[i + offset];
        offset += apart;
      }
    }
  }
  return levels;
}

Levels blurred_blocks(const PixelGrid& grid, const Levels& levels, int side) {
  const Pixel size = blocks_size(grid, side);
  Levels blocks(3 * pixel_index(size.x, {0, size.y}));
  const float share = 1.0F / static_cast<float>(side * side);
  for (std::size_t i = 0; i < grid.squares.size(); ++i) {
    if (grid.counts[i] == 0) continue;
    const std::size_t block = pixel_index(size.x, grid.squares[i] / side + 1);
    for (std::size_t c = 0; c < 3; ++c) blocks[3 * block + c] += share * levels[3 * i + c];
  }
  return blurred(std::move(blocks), size.x, std::array{0.25F, 0.5F, 0.25F});
}

}  // namespace lambent
