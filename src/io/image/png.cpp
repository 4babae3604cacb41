#include <spng.h>
#include <zlib.h>

#include "io/image/image_file.h"

namespace lambent {
namespace {

/// `pixels` are in the machine's byte order. Without an encoding the file has no colour tag.
std::string png_bytes(const glm::uvec2& size, int bits, spng_color_type colors, std::string_view pixels,
                      std::optional<Encoding> encoding) {
  const auto check = [](int error) {
    if (error != 0) throw SystemError{std::string{"cannot make a PNG file: "} + spng_strerror(error)};
  };
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> context{spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free};
  spng_ctx* png = context.get();
  check(spng_set_option(png, SPNG_ENCODE_TO_BUFFER, 1));
  // The Up filter makes smooth shading into long runs, so looking for runs alone packs it about as well as any.
  check(spng_set_option(png, SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_UP));
  check(spng_set_option(png, SPNG_IMG_COMPRESSION_LEVEL, 1));
  check(spng_set_option(png, SPNG_IMG_COMPRESSION_STRATEGY, Z_RLE));
  check(spng_set_option(png, SPNG_IMG_MEM_LEVEL, 6));  // zlib keeps up a hash table that runs do not use

  spng_ihdr header{size.x, size.y, static_cast<std::uint8_t>(bits), static_cast<std::uint8_t>(colors)};
  check(spng_set_ihdr(png, &header));
  if (encoding) {
    constexpr double near_srgb = 2.2;  // for viewers that know only gamma
    const double gamma = encoding->is_srgb ? near_srgb : encoding->gamma;
    check(spng_set_gama_int(png, static_cast<std::uint32_t>(std::lround(100'000 / gamma))));
    if (encoding->is_srgb) check(spng_set_srgb(png, 0));
  }

  // The capital at the end of the chunk's name tells a program that edits the picture to drop it.
  std::string mark{own_mark};
  spng_unknown_chunk chunk{{'l', 'a', 'M', 'B'}, mark.size(), mark.data(), SPNG_AFTER_IHDR};
  check(spng_set_unknown_chunks(png, &chunk, 1));

  check(spng_encode_image(png, pixels.data(), pixels.size(), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE));
  std::size_t length = 0;
  int error = 0;
  const std::unique_ptr<void, void (*)(void*)> bytes{spng_get_png_buffer(png, &length, &error), std::free};
  check(error);
  return {static_cast<const char*>(bytes.get()), length};
}

}  // namespace

std::string encode_png(const Image& image, Encoding encoding) {
  const bool has_alpha = image.format.alpha != Alpha::none;
  return png_bytes({image.width, image.height}, image.format.type == ChannelType::uint8 ? 8 : 16,
                   has_alpha ? SPNG_COLOR_TYPE_TRUECOLOR_ALPHA : SPNG_COLOR_TYPE_TRUECOLOR, pixel_data(image),
                   encoding);
}

std::string encode_grey_png(const Pixel& size, int bits, std::span<const std::uint16_t> levels) {
  const auto grey = [&](std::string_view bytes) { return png_bytes(size, bits, SPNG_COLOR_TYPE_GRAYSCALE, bytes, {}); };
  if (bits == 8) return grey(std::string{levels.begin(), levels.end()});
  return grey({reinterpret_cast<const char*>(levels.data()), levels.size_bytes()});
}

}  // namespace lambent
