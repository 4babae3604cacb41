#include <zlib.h>

#include "compare/compared_image.h"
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

TEST(Png, HoldsItsPixelsAcrossItsStrips) {
  for (const PixelFormat format : {PixelFormat{}, {ChannelType::uint16, Alpha::straight}}) {
    const Image image = painted_image(301, 700, format, [](const Pixel& pixel) {
      return glm::fract(Vec4{pixel.x * pixel.y, pixel.x, pixel.y, pixel.x + pixel.y} * 0.0137);
    });
    const std::string bytes = encode_png(image, Encoding::srgb);
    EXPECT_TRUE(pixel_data(decode_image(bytes, "a.png")) == pixel_data(image));
    // The decoder passes over zlib's checksum, which other readers test.
    std::string stream;
    for (std::size_t at = 8, length = 0; at < bytes.size(); at += length + 12) {
      length = 0;
      for (const char byte : bytes.substr(at, 4)) length = length * 256 + static_cast<std::uint8_t>(byte);
      if (bytes.substr(at + 4, 4) == "IDAT") stream += bytes.substr(at + 8, length);
    }
    std::vector<Bytef> rows(pixel_data(image).size() + 700);
    uLongf size = rows.size();
    EXPECT_EQ(uncompress(rows.data(), &size, reinterpret_cast<const Bytef*>(stream.data()), stream.size()), Z_OK);
  }
}

TEST(Textures, AFloatImageIsLinearUnderAnyEncoding) {
  const Scratch folder;
  Image image = make_image(1, 1, {ChannelType::float32, Alpha::premultiplied});
  std::ranges::copy(std::array{0.125F, 0.25F, 2.0F, 0.5F}, pixel_at<float>(image, 0, 0));
  write_image(anywhere(folder / "map.exr"), image, format_for("map.exr", {}, true), Encoding::linear);
  EXPECT_TRUE(near(texel_of(folder.read("map.exr"), Encoding::srgb), {0.25, 0.5, 4}));
}

TEST(Textures, AWebpIsUndarkenedByAlpha) {
  using namespace std::string_literals;
  // One pixel of (200, 100, 50) with an alpha of 16, without loss.
  const std::string webp = "RIFF\x1E\0\0\0WEBPVP8L\x11\0\0\0/\0\0\0\x10\x07P\xB2\"W\xA6\x10\x81\x88\xE8\x7F\0\0"s;
  EXPECT_EQ(channels_at(decode_image(webp, "map.webp"), 0, 0), (Vec4{200, 100, 50, 16}));
}

/// Each pixel's first channel as a digit, row by row from the top.
std::string digits_of(const std::string& bytes) {
  const Image image = decode_image(bytes, "an image");
  std::string rows;
  for (int y = 0; y < image.height; ++y) {
    if (y > 0) rows += ' ';
    for (int x = 0; x < image.width; ++x) rows += static_cast<char>('0' + color_at(image, x, y).x);
  }
  return rows;
}

TEST(Textures, ATiffIsTurnedByItsOrientation) {
  const auto tiff = [](std::uint16_t orientation) {
    std::string bytes = "II" + bytes_of<std::uint16_t>({42, 14, 0}) + "\1\2\3\4\5\6" + bytes_of<std::uint16_t>({7});
    // The width, height, bits, kind of colour, place of the pixels, orientation and number of bytes.
    for (const auto& [tag, value] : std::vector<std::array<std::uint16_t, 2>>{
             {256, 3}, {257, 2}, {258, 8}, {262, 1}, {273, 8}, {274, orientation}, {279, 6}})
      bytes += bytes_of<std::uint16_t>({tag, 3, 1, 0, value, 0});
    return bytes + bytes_of<std::uint32_t>({0});
  };
  std::uint16_t orientation = 0;
  for (const char* rows : {"123 456", "321 654", "654 321", "456 123", "14 25 36", "41 52 63", "63 52 41", "36 25 14"})
    EXPECT_EQ(digits_of(tiff(++orientation)), rows);
}

/// An EXR of two pixels by two, each of whose channels holds 1 to 4.
std::string exr_with(const Strings& channels) {
  const Scratch folder;
  std::vector<Plane> planes;
  for (const std::string& name : channels) planes.push_back({name, true, {1, 2, 3, 4}});
  write_image(anywhere(folder / "a.exr"), {2, 2}, {FileType::exr}, Encoding::linear, planes);
  return folder.read("a.exr");
}

TEST(Textures, AnExrIsItsDisplayWindow) {
  const auto with_window = [](std::initializer_list<std::int32_t> corners) {
    std::string bytes = exr_with({"R", "G", "B"});
    return bytes.replace(bytes.find("box2i", bytes.find("displayWindow")) + 10, 16, bytes_of(corners));
  };
  EXPECT_EQ(digits_of(with_window({-1, 0, 1, 2})), "012 034 000");
  EXPECT_EQ(digits_of(with_window({1, 0, 1, 1})), "2 4");
}

TEST(Textures, TwoChannelsWithoutAlphaAreRedAndGreen) {
  EXPECT_EQ(channels_at(decode_image(exr_with({"R", "G"}), "uv.exr"), 1, 0), (Vec4{2, 2, 0, 0}));
}

TEST(Textures, OnlyReadAnyImageLetsNanThrough) {
  const Scratch folder;
  write_image(anywhere(folder / "a.exr"), {2, 1}, {FileType::exr}, Encoding::linear,
              std::vector<Plane>{{"Y", true, {1, std::nanf("")}}});
  EXPECT_TRUE(std::isnan(color_at(read_any_image(folder / "a.exr").image, 1, 0).x));
  EXPECT_TRUE(contains(error_of([&] { read_image(folder / "a.exr"); }), "NaN"));
}

TEST(Textures, AGreyPngHoldsItsLevels) {
  const Scratch folder;
  write_file(folder / "8.png", encode_grey_png({2, 2}, 8, std::vector<std::uint16_t>{1, 2, 3, 4}));
  EXPECT_EQ(digits_of(folder.read("8.png")), "12 34");
  write_file(folder / "16.png", encode_grey_png({2, 1}, 16, std::vector<std::uint16_t>{0, 0x1234}));
  EXPECT_EQ(color_at(read_image(folder / "16.png"), 1, 0), Vec3{0x1234});
  EXPECT_EQ(folder.read("16.png").substr(24, 2), bytes_of<std::uint8_t>({16, grey}));
}

TEST(Textures, AnExrWithOnlyLayersIsRefusedWithTheirNames) {
  const std::string bytes = exr_with({"View.AO.R", "View.AO.G", "View.AO.B", "View.Combined.R"});
  EXPECT_TRUE(contains(error_of([&] { digits_of(bytes); }), "only the layers View.AO, View.Combined"));
}

TEST(Textures, BadImagesAreRefused) {
  const auto refusal = [](const std::string& bytes) { return error_of([&] { decode_image(bytes, "map.png"); }); };
  EXPECT_TRUE(contains(refusal(png(8, rgb, "abc", "", 60000)), "past the limit"));
  EXPECT_TRUE(contains(refusal(png(8, rgb, "abc", "", 2)), "cannot read the image map.png"));
  EXPECT_TRUE(contains(refusal(png(8, rgb, "abc").substr(0, 45)), "cannot read the image map.png"));
  EXPECT_TRUE(contains(refusal("version https://git-lfs"), "not a PNG"));
  EXPECT_TRUE(contains(refusal("\xABKTX 20"), "ktx extract"));
  EXPECT_TRUE(contains(refusal(""), "it is empty"));
}

TEST(Textures, NoFormatCutOffIsTakenForWhole) {
  const Scratch folder;
  const Image image =
      draw(load_file(source_dir / "scenes/rotunda.json", {"image.width=64", "image.height=64"}).scene, bytes_format)
          .image;
  for (const char* name : {"a.png", "a.jpg", "a.tif", "a.ppm"}) {
    write_image(anywhere(folder / name), image, format_for(name, {}, false), Encoding::srgb);
    const std::string bytes = folder.read(name);
    const std::string error = error_of([&] { decode_image(bytes.substr(0, bytes.size() * 3 / 4), name); });
    EXPECT_TRUE(contains(error, "cannot read the image")) << name;
    EXPECT_FALSE(contains(error, "/proc") || error.ends_with(": ")) << error;
  }
}

}  // namespace
}  // namespace lambent
