#include "fit/solver.h"

namespace lambent {
namespace {

/// Structure is judged in blocks of 8 x 8 pixels, whose means JPEG keeps best.
constexpr std::size_t judged_block = 64;

Vec3 levels_at(const Levels& levels, std::size_t pixel) {
  return {levels[3 * pixel], levels[3 * pixel + 1], levels[3 * pixel + 2]};
}

/// Chroma counts a quarter, since JPEG keeps it far less well than luma.
Vec3 luma_and_chroma(const Vec3& color) { return luma_chroma(color) / Vec3{1, 4, 4}; }

/// Sums over some colours, in luma and chroma.
struct Moments {
  double count = 0;
  Vec3 sum{0};
  Vec3 squares{0};

  void add(const Vec3& color) { *this = {count + 1, sum + color, squares + color * color}; }
  [[nodiscard]] Vec3 mean() const { return sum / count; }
  [[nodiscard]] Vec3 deviation() const { return glm::sqrt(glm::max(squares / count - mean() * mean(), 0.0)); }
};

/// Of the fitted pixels of one block.
struct BlockSums {
  Moments error;
  Moments predicted;
  Moments product;
  Vec3 bleeding{0};  ///< how far JPEG may have moved the mean
};

/// The levels of a block's error that noise does not account for: a mean that stands out of the scatter, or most of
/// the predicted detail missing from the target, as when a texture lies elsewhere.
double excess_of(const BlockSums& block, const Vec3& usual_scatter) {
  constexpr double rounding = 0.6;
  const Vec3 scatter = glm::max(block.error.deviation(), usual_scatter);
  const Vec3 chance = scatter * (3 / std::sqrt(block.error.count));
  const Vec3 offset = glm::abs(block.error.mean()) - glm::max(scatter / 2.0, chance) - block.bleeding;
  const Vec3 detail = block.predicted.deviation();
  const Vec3 missing = (block.error.mean() * block.predicted.mean() - block.product.mean()) / glm::max(detail, 1e-3);
  return std::max(std::max(max_component(offset), missing.x - 0.7 * detail.x - chance.x) - rounding, 0.0);
}

double structure_of(std::span<const BlockSums> blocks) {
  if (blocks.empty()) return 0;
  Vec3 usual_scatter;
  for (int c = 0; c < 3; ++c) {
    std::vector<double> scatters;
    for (const BlockSums& block : blocks) scatters.push_back(block.error.deviation()[c]);
    const auto median = scatters.begin() + std::ssize(scatters) / 2;
    std::ranges::nth_element(scatters, median);
    usual_scatter[c] = *median;
  }
  double squares = 0;
  double count = 0;
  for (const BlockSums& block : blocks) {
    squares += block.error.count * std::pow(excess_of(block, usual_scatter), 2);
    count += block.error.count;
  }
  return std::sqrt(squares / count);
}

/// Sums over some pixels of all targets.
struct ErrorSums {
  double squares = 0;
  std::size_t pixels = 0;
  std::vector<BlockSums> blocks;
};

double root_mean_square(const ErrorSums& sums) {
  return std::sqrt(sums.squares / static_cast<double>(3 * std::max<std::size_t>(sums.pixels, 1))) / 255;
}

/// JPEG keeps chroma in tiles of 16 x 16 pixels, and lets it bleed by a share of how much it varies within one.
Vec3 bleeding_in_tile(const PixelGrid& grid, std::size_t first) {
  Moments wanted;
  for (std::size_t i = first; i < first + block_size; ++i) {
    if (grid.counts[i] != 0) wanted.add(luma_and_chroma(levels_at(grid.wanted, i)));
  }
  return wanted.deviation() * Vec3{0, 0.3, 0.3};
}

template <typename Chosen>
void add_errors(const PixelGrid& grid, const Levels& predicted, const Chosen& is_chosen, ErrorSums& sums) {
  for (std::size_t first = 0; first < grid.pixels.size(); first += judged_block) {
    BlockSums block;
    for (std::size_t i = first; i < first + judged_block; ++i) {
      if (grid.counts[i] == 0 || !is_chosen(i)) continue;
      const Vec3 error = levels_at(grid.wanted, i) - levels_at(predicted, i);
      sums.squares += glm::dot(error, error);
      ++sums.pixels;
      const Vec3 shown = luma_and_chroma(levels_at(predicted, i));
      block.error.add(luma_and_chroma(error));
      block.predicted.add(shown);
      block.product.add(luma_and_chroma(error) * shown);
    }
    if (block.error.count == 0) continue;
    block.bleeding = bleeding_in_tile(grid, first - first % block_size);
    sums.blocks.push_back(block);
  }
}

/// As a render stores them, on the scale of `PixelGrid::wanted`.
Levels rounded_to_bytes(Levels levels, Rounding rounding) {
  for (float& level : levels)
    level =
        rounding == Rounding::nearest ? std::floor(level + 0.5001F) : std::min(std::floor(level + 1e-4F) + 0.5F, 255.F);
  return levels;
}

}  // namespace

bool reproduces(const Misfit& misfit) { return misfit.structure < 0.5 / 255; }

Misfit measure_misfit(const NudgedScenes& scenes_of, std::span<const FitTarget> targets,
                      const FitRendering& rendering) {
  ErrorSums all;
  ErrorSums covered;
  ErrorSums changed;
  for (const FitTarget& target : targets) {
    const auto [scene, nudged] = scenes_of(target.view);
    const bool has_moved = scene.camera != nudged.camera || scene.objects != nudged.objects;
    std::vector scenes{scene};
    if (!has_moved && nudged != scene) scenes.push_back(nudged);
    const PixelGrid grid = make_pixel_grid(target, scene.image, 1);
    const std::vector<Prediction> predictions = predict(grid, target, scenes, rendering);
    const Levels& exact = predictions[0].levels;
    const Levels stored =
        target.image->format.type == ChannelType::uint8 ? rounded_to_bytes(exact, scene.image.rounding) : exact;
    for (std::size_t i = 0; i < stored.size(); ++i) {
      const double error = grid.counts[i / 3] == 0 ? 0 : grid.wanted[i] - stored[i];
      all.squares += error * error;
    }
    all.pixels += static_cast<std::size_t>(std::ranges::count(grid.counts, 1));
    const auto differs = [&](std::size_t i) {
      return max_component(glm::abs(levels_at(exact, i) - levels_at(predictions.back().levels, i))) > 1e-3;
    };
    if (scenes.size() > 1) add_errors(grid, stored, differs, changed);
    const auto is_covered = [&](std::size_t i) { return predictions[0].coverage[i] > 0; };
    if (changed.pixels == 0) add_errors(grid, stored, is_covered, covered);
  }
  const ErrorSums& fitted = changed.pixels > 0 ? changed : covered;
  const double rmse = root_mean_square(all);
  // A scene that is out of sight leaves the whole picture unexplained.
  if (fitted.pixels == 0) return {rmse, rmse, 0, rmse};
  return {rmse, root_mean_square(fitted), fitted.pixels, structure_of(fitted.blocks) / 255};
}

}  // namespace lambent
