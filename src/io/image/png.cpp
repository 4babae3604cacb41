#include <zlib.h>

#include "core/parallel.h"
#include "io/image/image_file.h"

namespace lambent {
namespace {

enum PngColors : std::uint8_t { png_grey = 0, png_rgb = 2, png_rgba = 6 };

std::string big_endian(std::uint64_t number) {
  return {static_cast<char>(number >> 24U), static_cast<char>(number >> 16U), static_cast<char>(number >> 8U),
          static_cast<char>(number)};
}

std::string png_chunk(std::string_view type, std::string_view content) {
  std::string chunk = big_endian(content.size()).append(type).append(content);
  return chunk += big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(&chunk[4]), chunk.size() - 4));
}

/// Some rows, deflated apart from the others, so that a picture can be packed on all cores.
struct PngStrip {
  std::string chunk;
  uLong checksum;
  std::size_t length;
};

/// The Up filter makes smooth shading into long runs, so looking for runs alone packs it about as well as any.
PngStrip packed_rows(std::string_view pixels, std::size_t row_bytes, bool swaps_bytes, std::size_t first,
                     std::size_t count) {
  constexpr Bytef up = 2;
  std::vector<Bytef> rows(count * (row_bytes + 1), up);
  const std::string above_the_top(row_bytes, '\0');
  for (std::size_t y = first; y < first + count; ++y) {
    const char* own = &pixels[y * row_bytes];
    Bytef* row = &rows[(y - first) * (row_bytes + 1) + 1];
    const char* above = y > 0 ? own - row_bytes : above_the_top.data();
    for (std::size_t i = 0; i < row_bytes; ++i) row[i] = static_cast<Bytef>(own[i] - above[i]);
    for (std::size_t i = 0; i < row_bytes && swaps_bytes; i += 2) std::swap(row[i], row[i + 1]);
  }
  z_stream stream{.next_in = rows.data(), .avail_in = static_cast<uInt>(rows.size())};
  std::string packed(rows.size() + rows.size() / 4 + 64, '\0');
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  constexpr int small_hash_table = 6;  // runs do not use it
  if (deflateInit2(&stream, 1, Z_DEFLATED, -MAX_WBITS, small_hash_table, Z_RLE) != Z_OK) throw std::bad_alloc{};
  deflate(&stream, (first + count) * row_bytes == pixels.size() ? Z_FINISH : Z_SYNC_FLUSH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return {png_chunk("IDAT", packed), adler32_z(1, rows.data(), rows.size()), rows.size()};
}

/// `pixels` are in the machine's byte order. Without an encoding the file has no colour tag.
std::string png_bytes(const glm::uvec2& size, int bits, PngColors colors, std::string_view pixels,
                      std::optional<Encoding> encoding) {
  const std::string layout{static_cast<char>(bits), static_cast<char>(colors), 0, 0, 0};
  std::string file = "\x89PNG\r\n\x1A\n" + png_chunk("IHDR", big_endian(size.x) + big_endian(size.y) + layout);
  file += png_chunk("laMB", own_mark);  // the last capital tells a program that edits the picture to drop it
  if (encoding) {
    constexpr double near_srgb = 2.2;  // for viewers that know only gamma
    file += png_chunk("gAMA", big_endian(static_cast<std::uint32_t>(
                                  std::lround(100'000 / (encoding->is_srgb ? near_srgb : encoding->gamma)))));
    if (encoding->is_srgb) file += png_chunk("sRGB", std::string(1, '\0'));
  }
  const std::size_t row_bytes = pixels.size() / size.y;
  const std::size_t height = 1 + (1U << 18U) / row_bytes;
  std::vector<PngStrip> strips((size.y + height - 1) / height);
  parallel_for(strips.size(), [&](std::size_t k) {
    strips[k] = packed_rows(pixels, row_bytes, bits == 16, k * height, std::min(height, size.y - k * height));
  });
  file += png_chunk("IDAT", "\x78\x01");  // zlib's header
  uLong checksum = 1;
  for (const PngStrip& strip : strips) {
    file += strip.chunk;
    checksum = adler32_combine(checksum, strip.checksum, static_cast<z_off_t>(strip.length));
  }
  return file += png_chunk("IDAT", big_endian(checksum)) + png_chunk("IEND", "");
}

}  // namespace

std::string encode_png(const Image& image, Encoding encoding) {
  const bool has_alpha = image.format.alpha != Alpha::none;
  return png_bytes({image.width, image.height}, image.format.type == ChannelType::uint8 ? 8 : 16,
                   has_alpha ? png_rgba : png_rgb, pixel_data(image), encoding);
}

std::string encode_grey_png(const Pixel& size, int bits, std::span<const std::uint16_t> levels) {
  const auto grey = [&](std::string_view bytes) { return png_bytes(size, bits, png_grey, bytes, {}); };
  if (bits == 8) return grey(std::string{levels.begin(), levels.end()});
  return grey({reinterpret_cast<const char*>(levels.data()), levels.size_bytes()});
}

}  // namespace lambent
