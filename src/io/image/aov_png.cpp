#include <fmt/core.h>

#include "core/text.h"
#include "io/image/frame_files.h"

namespace lambent {
namespace {

constexpr double top_of_16_bits = 65535;

/// Levels from 1 up stand for hits, and level 0 for a miss alone.
std::string encode_counts(const Aov& aov, const Pixel& size, const OutputOptions& options,
                          std::vector<Diagnostic>& warnings) {
  const double step = options.depth_scale.value_or(options.usual_depth_scale);
  const bool lengths = is_length(aov.name);
  std::vector<std::uint16_t> levels;
  levels.reserve(aov.planes[0].values.size());
  double least = infinity;
  double most = -infinity;
  std::size_t misfits = 0;
  for (const double value : aov.planes[0].values) {
    const bool is_miss = lengths ? std::isinf(value) : value < 0;
    const double level = lengths ? std::round(value / step) : value + 1;
    levels.push_back(is_miss ? 0 : static_cast<std::uint16_t>(std::clamp(level, 1.0, top_of_16_bits)));
    if (is_miss) continue;
    misfits += level == levels.back() ? 0 : 1;
    least = std::min(least, value);
    most = std::max(most, value);
  }
  if (misfits > 0) {
    Diagnostic misfit{
        .message = fmt::format("{} does not fit a 16-bit PNG: it runs from {:.4g} to {:.4g}", aov.name, least, most),
        .fix = lengths ? fmt::format("--depth-scale {} holds {:.4g} to {:.4g}; give another, or write EXR", step, step,
                                     step * top_of_16_bits)
                       : "write EXR"};
    if (!lengths || !options.depth_scale) throw InputError{misfit};
    misfit.message += ", so the nearest level is written for " + counted(misfits, "pixel");
    warnings.push_back(misfit);
  }
  return encode_grey_png(size, 16, levels);
}

std::string encode_shares(const Aov& aov, const Pixel& size) {
  const bool fine = aov.planes[0].exact;
  const float top = fine ? top_of_16_bits : 255;
  const auto level = [top](float share) {
    return static_cast<std::uint16_t>(std::lround(std::clamp(share, 0.0F, 1.0F) * top));
  };
  return encode_grey_png(size, fine ? 16 : 8, list_of(aov.planes[0].values, level));
}

std::string encode_vectors(const Aov& aov, const Pixel& size, Encoding encoding) {
  const bool is_light = aov.name.starts_with("light.");
  const bool is_normal = !is_light && aov.name.ends_with("normal");
  if (is_normal || aov.name == "uv" || aov.name == "barycentric") encoding = Encoding::linear;
  Image image = make_image(size.x, size.y, {aov.planes[0].exact ? ChannelType::uint16 : ChannelType::uint8});
  for (int i = 0; i < size.x * size.y; ++i) {
    Vec3 value = aov_value(aov, static_cast<std::size_t>(i));
    if (is_normal && value != Vec3{0}) value = (value + 1.0) / 2.0;
    // A uv outside the unit square names the texel of a repeating map. One just outside is rounding.
    if (aov.name == "uv")
      value = glm::mix(value, glm::fract(value), glm::greaterThan(glm::abs(value - 0.5), Vec3{0.50001}));
    store_values(image, {i % size.x, i / size.x}, {encode(glm::clamp(value, 0.0, 1.0), encoding), 1});
  }
  return encode_png(image, encoding);
}

}  // namespace

std::string encode_aov_png(const Aov& aov, const Output& output, std::vector<Diagnostic>& warnings) {
  const Pixel size = output.region.size;
  if (aov.planes.size() > 1) return encode_vectors(aov, size, output.image.encoding);
  const bool counts = is_length(aov.name) || (aov.name.ends_with("_id") && !aov.name.starts_with("mask."));
  return counts ? encode_counts(aov, size, output.options, warnings) : encode_shares(aov, size);
}

}  // namespace lambent
