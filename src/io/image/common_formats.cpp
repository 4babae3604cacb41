#include <spng.h>
#include <turbojpeg.h>

#include "core/limits.h"
#include "io/image/codec.h"

namespace lambent {
namespace {

std::optional<Image> image_within_limits(std::size_t width, std::size_t height, Alpha alpha) {
  if (std::max(width, height) > limits::image_side || width * height > limits::image_pixels) return std::nullopt;
  return make_image(static_cast<int>(width), static_cast<int>(height), {ChannelType::uint8, alpha});
}

std::optional<Image> decode_png(std::string_view bytes) {
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> context{spng_ctx_new(SPNG_CTX_IGNORE_ADLER32), spng_ctx_free};
  spng_ctx* png = context.get();
  spng_ihdr header{};
  if (spng_set_png_buffer(png, bytes.data(), bytes.size()) != 0 || spng_get_ihdr(png, &header) != 0 ||
      header.bit_depth > 8)
    return std::nullopt;
  spng_trns clear{};
  const bool has_alpha = header.color_type == SPNG_COLOR_TYPE_TRUECOLOR_ALPHA ||
                         header.color_type == SPNG_COLOR_TYPE_GRAYSCALE_ALPHA || spng_get_trns(png, &clear) == 0;
  std::optional<Image> image =
      image_within_limits(header.width, header.height, has_alpha ? Alpha::straight : Alpha::none);
  if (!image || spng_decode_image(png, image->bytes.get(), pixel_data(*image).size(),
                                  has_alpha ? SPNG_FMT_RGBA8 : SPNG_FMT_RGB8, SPNG_DECODE_TRNS) != 0)
    return std::nullopt;
  return image;
}

std::optional<Image> decode_jpeg(std::string_view bytes) {
  const std::unique_ptr<void, int (*)(tjhandle)> decoder{tjInitDecompress(), tjDestroy};
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  int width = 0;
  int height = 0;
  int unused = 0;
  if (tjDecompressHeader3(decoder.get(), data, bytes.size(), &width, &height, &unused, &unused) != 0)
    return std::nullopt;
  std::optional<Image> image =
      image_within_limits(static_cast<std::size_t>(width), static_cast<std::size_t>(height), Alpha::none);
  if (!image || tjDecompress2(decoder.get(), data, bytes.size(), pixel_at<unsigned char>(*image, 0, 0), width, 0,
                              height, TJPF_RGB, TJFLAG_ACCURATEDCT) != 0)
    return std::nullopt;
  return image;
}

}  // namespace

std::optional<Image> decode_common_format(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return decode_png(bytes);
  return bytes.starts_with("\xFF\xD8") ? decode_jpeg(bytes) : std::nullopt;
}

}  // namespace lambent
