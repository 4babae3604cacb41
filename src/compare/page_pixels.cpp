#include "compare/page_pixels.h"

#include <bit>

#include "core/parallel.h"
#include "io/bytes.h"

namespace lambent {
namespace {

using Codes = std::vector<glm::uvec4>;

/// The number of which all values are whole shares: that of 8 bits, of those times an alpha, or of 16. Else it is 0.
std::uint32_t common_white(const std::vector<Vec4f>& pixels) {
  for (const std::uint32_t white : {255U, 255U * 255U, 65535U}) {
    const auto is_whole = [&](const Vec4f& pixel) {
      const Vec4 level = glm::round(Vec4{pixel} * static_cast<double>(white));
      return glm::all(glm::lessThanEqual(
          glm::abs(glm::clamp(level / static_cast<double>(white), 0.0, 1.0) - Vec4{pixel}), Vec4{pixel} * 0x1p-22));
    };
    if (std::ranges::all_of(pixels, is_whole)) return white;
  }
  return 0;
}

int precision_for(std::uint32_t white) { return white == 0 ? 23 : static_cast<int>(std::bit_width(white)); }

/// Levels, or the bits of floats. Each `run` of pixels shares the first one's.
Codes codes_of(const std::vector<Vec4f>& pixels, std::uint32_t white, int bits, std::size_t run,
               const PixelMask& exact) {
  const std::uint32_t kept = ~0U << static_cast<unsigned>(std::max(precision_for(white) - bits, 0));
  return tabulated(pixels.size(), [&](std::size_t i) {
    const Vec4f& pixel = pixels[exact[i] ? i : i - i % run];
    const glm::uvec4 code = white == 0 ? glm::uvec4{glm::floatBitsToUint(pixel)}
                                       : glm::uvec4{glm::round(Vec4{pixel} * static_cast<double>(white))};
    return exact[i] ? code : code & glm::uvec4{kept, kept, kept, ~0U};
  });
}

/// What is left of each code once those of `base`, its green and the pixel before are taken off, with the sign in the
/// lowest bit. That is mostly small, so each byte of each channel has a plane of its own.
std::string packed_codes(const Codes& codes, const Codes* base) {
  std::vector<std::byte> planes(codes.size() * sizeof(codes[0]));
  glm::uvec4 before{0};
  for (std::size_t i = 0; i < codes.size(); ++i) {
    glm::uvec4 code = codes[i] - (base != nullptr ? (*base)[i] : glm::uvec4{0});
    code -= glm::uvec4{code.y, 0, code.y, 0};
    const glm::uvec4 step = code - std::exchange(before, code);
    for (unsigned plane = 0; plane < 16; ++plane) {
      const std::uint32_t own = step[static_cast<int>(plane / 4)];
      const std::uint32_t folded = own >> 31U == 0 ? own << 1U : -own << 1U | 1U;
      planes[plane * codes.size() + i] = static_cast<std::byte>(folded >> (plane % 4 * 8));
    }
  }
  return pack_for_page(planes);
}

}  // namespace

Json pack_pictures(std::span<const std::vector<Vec4f>* const> pictures, const PixelMask& exact,
                   std::size_t most_bytes) {
  const std::vector<std::uint32_t> whites = list_of(pictures, [](const auto* pixels) { return common_white(*pixels); });
  const int all_bits = std::ranges::max(list_of(whites, precision_for));
  const auto follows = [&](std::size_t k) { return k > 0 && whites[k] == whites[k - 1]; };
  constexpr int fewest_bits = 4;
  std::size_t run = 1;
  for (int bits = all_bits;;) {
    const auto codes =
        tabulated(pictures.size(), [&](std::size_t k) { return codes_of(*pictures[k], whites[k], bits, run, exact); });
    std::vector<std::string> texts(codes.size());
    parallel_for(codes.size(),
                 [&](std::size_t k) { texts[k] = packed_codes(codes[k], follows(k) ? &codes[k - 1] : nullptr); });
    std::size_t size = 0;
    for (const std::string& text : texts) size += text.size();
    if (size <= most_bytes || run > exact.size()) {
      const auto layer = [&](std::size_t k) {
        return Json{{"white", whites[k]}, {"follows", follows(k)}, {"codes", texts[k]}};
      };
      return {{"layers", tabulated(texts.size(), layer)}, {"is_rounded", bits < all_bits}};
    }
    if (bits == fewest_bits) run *= 2 + size / most_bytes;
    // A character holds 6 bits, and each bit less saves about one for each of a pixel's three colours.
    bits = std::max(bits - 1 - static_cast<int>((size - most_bytes) * 2 / (exact.size() * codes.size())), fewest_bits);
  }
}

}  // namespace lambent
