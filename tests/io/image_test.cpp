#include <zlib.h>

#include "io/image/image_file.h"
#include "support/models.h"

namespace lambent {
namespace {

std::string png_chunk(const std::string& type, const std::string& content) {
  const std::string body = type + content;
  const auto sum = crc32(0, reinterpret_cast<const Bytef*>(body.data()), static_cast<uInt>(body.size()));
  return bytes_of({static_cast<std::uint32_t>(content.size())}, std::endian::big) + body +
         bytes_of({static_cast<std::uint32_t>(sum)}, std::endian::big);
}

enum PngColors : std::uint8_t { grey = 0, rgb = 2, palette = 3, grey_alpha = 4, rgba = 6 };

/// A PNG file that claims to be `side` pixels square and holds one.
std::string png(std::uint8_t bits, PngColors colors, const std::string& pixel, const std::string& more_chunks = "",
                std::uint32_t side = 1) {
  const std::string row = '\0' + pixel;
  uLongf size = compressBound(row.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(row.data()), row.size());
  return "\x89PNG\r\n\x1A\n" +
         png_chunk("IHDR", bytes_of({side, side}, std::endian::big) + bytes_of<std::uint8_t>({bits, colors, 0, 0, 0})) +
         more_chunks + png_chunk("IDAT", packed.substr(0, size)) + png_chunk("IEND", "");
}

Vec3 texel_of(const std::string& bytes, Encoding encoding = Encoding::linear) {
  return look_up({std::make_shared<const Image>(decode_image(bytes, "map.png"))}, {0.5, 0.5}, encoding);
}

TEST(Textures, EveryKindOfPngGivesItsColourUndarkenedByAlpha) {
  EXPECT_TRUE(near(texel_of(png(8, grey, "\x33")), Vec3{0.2}));
  EXPECT_TRUE(near(texel_of(png(1, grey, "\x80")), Vec3{1}));
  EXPECT_TRUE(near(texel_of(png(16, grey, "\x12\x34")), Vec3{4660.0 / 65535}, 1e-7));
  EXPECT_TRUE(near(texel_of(png(8, grey_alpha, "\x33\x10")), Vec3{0.2}));
  EXPECT_TRUE(near(texel_of(png(8, rgb, "\x33\x66\xFF")), {0.2, 0.4, 1}));
  EXPECT_TRUE(near(texel_of(png(8, rgba, std::string{"\x33\x66\xFF\0", 4})), {0.2, 0.4, 1}));
  EXPECT_TRUE(near(texel_of(png(16, rgba, "\x33\x33\x66\x66\xFF\xFF\x10\x10")), {0.2, 0.4, 1}));
  const std::string two_colors = png_chunk("PLTE", "abc\x33\x66\xFF");
  EXPECT_TRUE(near(texel_of(png(8, palette, "\1", two_colors)), {0.2, 0.4, 1}));
  EXPECT_TRUE(near(texel_of(png(8, palette, "\1", two_colors + png_chunk("tRNS", "\xFF\x20"))), {0.2, 0.4, 1}));
  EXPECT_TRUE(near(texel_of(png(8, grey, "\x80"), Encoding::srgb), Vec3{0.21586}));
  EXPECT_TRUE(near(texel_of(png(16, grey, "\x80\x80"), Encoding::srgb), Vec3{0.21586}));
}

TEST(Textures, AFloatImageIsLinearUnderAnyEncoding) {
  const Scratch folder;
  Image image = make_image(1, 1, {ChannelType::float32, Alpha::premultiplied});
  std::ranges::copy(std::array{0.125F, 0.25F, 2.0F, 0.5F}, pixel_at<float>(image, 0, 0));
  write_image(folder / "map.exr", image, format_for("map.exr", {}, true), Encoding::linear);
  EXPECT_TRUE(near(texel_of(folder.read("map.exr"), Encoding::srgb), {0.25, 0.5, 4}));
}

TEST(Textures, BadImagesAreRefused) {
  const auto refusal = [](const std::string& bytes) { return error_of([&] { decode_image(bytes, "map.png"); }); };
  EXPECT_TRUE(contains(refusal(png(8, rgb, "abc", "", 60000)), "past the limit"));
  EXPECT_TRUE(contains(refusal(png(8, rgb, "abc", "", 2)), "cannot read the image map.png"));
  EXPECT_TRUE(contains(refusal(png(8, rgb, "abc").substr(0, 45)), "cannot read the image map.png"));
  EXPECT_TRUE(contains(refusal("version https://git-lfs"), "not a PNG"));
  EXPECT_TRUE(contains(refusal(""), "it is empty"));
}

TEST(Textures, NoFormatCutOffIsTakenForWhole) {
  const Scratch folder;
  const Image image =
      draw(load_file(source_dir / "scenes/rotunda.json", {"image.width=64", "image.height=64"}).scene, bytes_format)
          .image;
  for (const char* name : {"a.png", "a.jpg", "a.tif", "a.ppm"}) {
    write_image(folder / name, image, format_for(name, {}, false), Encoding::srgb);
    const std::string bytes = folder.read(name);
    EXPECT_TRUE(
        contains(error_of([&] { decode_image(bytes.substr(0, bytes.size() * 3 / 4), name); }), "cannot read the image"))
        << name;
  }
}

}  // namespace
}  // namespace lambent
