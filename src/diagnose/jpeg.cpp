#include <algorithm>
#include <random>
#include <set>

#include "diagnose/clues.h"

// JPEG (ITU-T T.81) rounds the cosine transform of each 8 x 8 block of luma, with one step for each frequency. So a
// picture is a JPEG of another if there are steps that turn the other's coefficients into its own.
namespace lambent {
namespace {

constexpr int jpeg_side = 8;
constexpr std::size_t jpeg_frequencies = 64;

using BlockCoefficients = std::array<double, jpeg_frequencies>;

/// Orthonormal, so the coefficients have the sum of squares of the pixels.
BlockCoefficients luma_transform(const ComparedImage& picture, const Pixel& corner) {
  const auto basis = [](int place, int frequency) {
    return std::cos((2 * place + 1) * frequency * pi / 16) * (frequency == 0 ? std::sqrt(0.125) : 0.5);
  };
  BlockCoefficients coefficients{};
  for (std::size_t i = 0; i < jpeg_frequencies; ++i) {
    const Pixel place = pixel_number(jpeg_side, i);
    const double luma = 255 * luma_chroma(picture.pixels[pixel_index(picture.width, corner + place)]).x - 128;
    for (std::size_t k = 0; k < jpeg_frequencies; ++k) {
      const Pixel frequency = pixel_number(jpeg_side, k);
      coefficients[k] += luma * basis(place.x, frequency.x) * basis(place.y, frequency.y);
    }
  }
  return coefficients;
}

/// The sum of squares that is left of one frequency, after rounding the original's with `step`.
double left_after_step(std::span<const BlockCoefficients> before, std::span<const BlockCoefficients> after,
                       std::size_t frequency, int step) {
  double sum = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const double value = before[i][frequency];
    const double rounded = std::round(value / step) * step;
    // A value that is a hair from the middle between two steps may have gone either way.
    const double other = std::abs(std::abs(value - rounded) - step / 2.0) < 1 && step > 2
                             ? rounded + std::copysign(step, value - rounded)
                             : rounded;
    const double error = std::min(std::abs(after[i][frequency] - rounded), std::abs(after[i][frequency] - other));
    sum += error * error;
  }
  return sum;
}

}  // namespace

std::optional<Cause> jpeg_pattern(const ComparedImage& original, const ComparedImage& image,
                                  const Comparison& comparison) {
  constexpr std::ptrdiff_t most_blocks = 200;
  constexpr std::size_t fewest_blocks = 6;
  std::set<std::size_t> wrong_corners;
  for (const std::size_t i : comparison.over) {
    const Pixel corner = pixel_number(image.width, i) / jpeg_side * jpeg_side;
    if (corner.x + jpeg_side <= image.width && corner.y + jpeg_side <= image.height)
      wrong_corners.insert(pixel_index(image.width, corner));
  }
  if (image.is_float || wrong_corners.size() < fewest_blocks) return std::nullopt;
  std::vector<std::size_t> corners;
  std::ranges::sample(wrong_corners, std::back_inserter(corners), most_blocks, std::mt19937{});

  std::vector<BlockCoefficients> before;
  std::vector<BlockCoefficients> after;
  Vec3 squares{0};
  Vec3 squares_of_means{0};
  for (const std::size_t first : corners) {
    const Pixel corner = pixel_number(image.width, first);
    before.push_back(luma_transform(original, corner));
    after.push_back(luma_transform(image, corner));
    Vec3 sum{0};
    for (std::size_t k = 0; k < jpeg_frequencies; ++k) {
      const std::size_t i = pixel_index(image.width, corner + pixel_number(jpeg_side, k));
      const Vec3 error = 255.0 * luma_chroma(Vec3{image.pixels[i]} - Vec3{original.pixels[i]});
      squares += error * error;
      sum += error;
    }
    squares_of_means += sum * sum / static_cast<double>(jpeg_frequencies);
  }
  double left = 0;
  for (std::size_t frequency = 0; frequency < jpeg_frequencies; ++frequency) {
    double least = infinity;
    for (int step = 1; step < 256; ++step) least = std::min(least, left_after_step(before, after, frequency, step));
    left += least;
  }
  const auto count = static_cast<double>(corners.size() * jpeg_frequencies);
  const Vec3 rms = glm::sqrt(squares / count);
  const double chroma_rms = std::hypot(rms.y, rms.z);
  // Chroma is blurred and rounded, which moves it about but hardly changes its mean in a block.
  const bool keeps_chroma = std::sqrt((squares_of_means.y + squares_of_means.z) / count) < 0.5 + 0.55 * chroma_rms;
  // Decoding clamps and rounds the pixels, which leaves some error. At the highest qualities only chroma suffers.
  const bool luma_is_rounded = std::sqrt(left / count) < 0.55 * rms.x;
  const bool only_chroma_differs = rms.x < 1.2 && chroma_rms > 2.5 * rms.x;
  if (!keeps_chroma || !(luma_is_rounded || only_chroma_differs)) return std::nullopt;
  return cause_of("jpeg", PipelineStage::image, "The image has been saved as a JPEG, which is lossy.",
                  "Save it as a PNG.");
}

}  // namespace lambent
