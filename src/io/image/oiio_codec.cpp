#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imagebufalgo.h>
#include <OpenImageIO/imageio.h>
#include <OpenImageIO/tiffutils.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <webp/decode.h>
#include <webp/mux.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <fstream>
#include <map>
#include <regex>
#include <set>
#include <stdexcept>
#include <vector>

#include "core/limits.h"
#include "io/guard.h"
#include "io/image/codec.h"

namespace lambent {
namespace {

/// A file that exists only in memory. Through an IOProxy, OpenImageIO 2.4 spoils a TIFF that it writes and
/// looks on the disk for a PNG that it reads.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes = {}) {
    if (!std::ofstream{path(), std::ios::binary}.write(bytes.data(), std::ssize(bytes)).flush()) throw std::bad_alloc{};
  }
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  [[nodiscard]] std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

  /// A limit on the size of files holds for this one too, and not every writer notices.
  void require_room() const {
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && OIIO::Filesystem::file_size(path()) >= limit.rlim_cur)
      throw std::system_error{std::make_error_code(std::errc::file_too_large)};
  }

  [[nodiscard]] std::string content() const {
    std::string bytes(OIIO::Filesystem::file_size(path()), '\0');
    if (OIIO::Filesystem::read_bytes(path(), bytes.data(), bytes.size()) != bytes.size()) throw std::bad_alloc{};
    return bytes;
  }

 private:
  int descriptor_ = memfd_create("image", MFD_CLOEXEC);
};

/// A forked child would wait for ever on the threads of OpenImageIO's and OpenEXR's pools, which it does not inherit.
/// So the pools are emptied before a fork, and filled again by the next image that needs them.
std::atomic<bool> pools_are_empty{false};

void empty_pools() {
  OIIO::attribute("threads", 1);
  OIIO::attribute("exr_threads", -1);
  OIIO::ImageOutput::create("openexr");  // which passes the number on to OpenEXR
  pools_are_empty = true;
}

void fill_pools() {
  [[maybe_unused]] static const int registered = pthread_atfork(empty_pools, nullptr, nullptr);
  if (!pools_are_empty.exchange(false)) return;
  OIIO::attribute("threads", 0);  // one for each core
  OIIO::attribute("exr_threads", 0);
}

OIIO::TypeDesc type_of(ChannelType type) {
  if (type == ChannelType::float32) return OIIO::TypeDesc::FLOAT;
  return type == ChannelType::uint8 ? OIIO::TypeDesc::UINT8 : OIIO::TypeDesc::UINT16;
}

ChannelType channel_type_of(const OIIO::TypeDesc& type) {
  if (type.is_floating_point()) return ChannelType::float32;
  return type.size() == 1 ? ChannelType::uint8 : ChannelType::uint16;
}

Image blank(Image image) {
  std::fill_n(image.bytes.get(), pixel_data(image).size(), std::byte{0});
  return image;
}

/// The same pixels, for OpenImageIO's algorithms to work on.
OIIO::ImageBuf buffer_of(Image& image) {
  const int channels = static_cast<int>(channel_count(image.format));
  return OIIO::ImageBuf{OIIO::ImageSpec{image.width, image.height, channels, type_of(image.format.type)},
                        image.bytes.get()};
}

/// The first line of its error, without the name of the `MemoryFile`.
std::runtime_error read_error(const OIIO::ImageInput& input) {
  const std::string error = input.geterror();
  const std::regex name{R"re( \(?"/proc/[^"]*"\)?)re"};
  return std::runtime_error{error.empty() ? "it is damaged or cut short"
                                          : std::regex_replace(error.substr(0, error.find('\n')), name, "")};
}

/// Goes by the content, since a texture's extension is often wrong. Targa has no signature, so it comes last.
std::unique_ptr<OIIO::ImageInput> open_input(const MemoryFile& file) {
  OIIO::ImageSpec wishes;
  wishes.attribute("oiio:UnassociatedAlpha", 1);
  for (const char* plugin :
       {"png", "jpeg", "tiff", "openexr", "bmp", "gif", "hdr", "pnm", "webp", "dds", "psd", "targa"}) {
    auto input = OIIO::ImageInput::create(plugin);
    if (!input || !input->valid_file(file.path())) continue;
    if (OIIO::ImageSpec spec; !input->open(file.path(), spec, wishes)) throw read_error(*input);
    return input;
  }
  throw std::runtime_error{
      "it is damaged, or not a PNG, JPEG, TIFF, EXR, BMP, GIF, HDR, PPM, WebP, DDS, PSD or TGA file"};
}

void check_size(int width, int height) {
  if (width < 1 || height < 1) throw std::runtime_error{"it has no pixels"};
  if (std::max(width, height) > limits::image_side ||
      static_cast<std::size_t>(width) * static_cast<std::size_t>(height) > limits::image_pixels) {
    throw std::runtime_error{fmt::format("its {} x {} pixels are past the limit of {} a side and {} in all", width,
                                         height, limits::image_side, limits::image_pixels)};
  }
}

/// OpenImageIO puts an EXR's plain R or Y first. Without one, which of several layers is the picture is anyone's guess.
void refuse_only_layers(const OIIO::ImageSpec& spec) {
  if (spec.channelnames[0] == "R" || spec.channelnames[0] == "Y") return;
  std::set<std::string> layers;
  for (const std::string& channel : spec.channelnames) {
    if (const std::size_t dot = channel.rfind('.'); dot != std::string::npos) layers.insert(channel.substr(0, dot));
  }
  const bool is_one_picture = layers.size() == 1 && spec.channelnames[0].ends_with(".R");
  if (layers.empty() || is_one_picture || spec.nchannels == 1) return;
  throw std::runtime_error{fmt::format(
      "it has no plain R, G and B, only the layers {}; copy one out with oiiotool --ch R=LAYER.R,G=LAYER.G,B=LAYER.B",
      fmt::join(layers, ", "))};
}

/// An image of that size whose pixel `at` is the one at `source(at)` in `image`, or zero if that lies outside.
template <typename Source>
Image rearranged(const Image& image, const Pixel& size, const Source& source) {
  check_size(size.x, size.y);
  Image result = blank(make_image(size.x, size.y, image.format));
  const std::size_t bytes = pixel_bytes(image.format);
  for (int y = 0; y < size.y; ++y) {
    for (int x = 0; x < size.x; ++x) {
      const Pixel from = source(Pixel{x, y});
      if (contains({{0, 0}, {image.width, image.height}}, from))
        std::copy_n(&image.bytes[byte_offset(image, from.x, from.y)], bytes, &result.bytes[byte_offset(result, x, y)]);
    }
  }
  return result;
}

/// An EXR's pixels may cover more or less than the picture, which is its display window.
Image in_display_window(Image image, const OIIO::ImageSpec& spec) {
  if (spec.roi() == spec.roi_full()) return image;
  const Pixel shift{spec.full_x - spec.x, spec.full_y - spec.y};
  return rearranged(image, {spec.full_width, spec.full_height}, [&](const Pixel& at) { return at + shift; });
}

/// TIFF's and Exif's orientations 2 to 4 reverse the stored columns, both or the rows. 5 to 8 exchange the two as well.
/// OpenImageIO 2.4's own `reorient` takes 5 for 7.
Image upright(Image image, int orientation) {
  if (orientation < 2 || orientation > 8) return image;
  const bool transposed = orientation > 4;
  const bool reversed_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool reversed_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  return rearranged(
      image, transposed ? Pixel{image.height, image.width} : Pixel{image.width, image.height}, [&](const Pixel& at) {
        const Pixel from = transposed ? Pixel{at.y, at.x} : at;
        return Pixel{reversed_x ? image.width - 1 - from.x : from.x, reversed_y ? image.height - 1 - from.y : from.y};
      });
}

/// OpenImageIO 2.4 does not find a WebP's Exif chunk.
int webp_orientation(const WebPData& file) {
  const std::unique_ptr<WebPMux, void (*)(WebPMux*)> chunks{WebPMuxCreate(&file, 0), WebPMuxDelete};
  OIIO::ImageSpec tags;
  if (WebPData exif{}; WebPMuxGetChunk(chunks.get(), "EXIF", &exif) == WEBP_MUX_OK && exif.size > 16)
    OIIO::decode_exif(OIIO::string_view{reinterpret_cast<const char*>(exif.bytes), exif.size}, tags);
  return tags.get_int_attribute("Orientation", 1);
}

/// Marks an EXR whose R, G and B are a picture, since those of an AOV's own file have the same names.
constexpr const char* colors_mark = "lambent:colors";

/// The channels of an EXR that are named for the AOV. Empty if the file is a single buffer, which may hold anything.
std::vector<int> aov_channels(const OIIO::ImageSpec& spec, const std::string& aov) {
  for (const std::string& name : {aov, aov == "depth" ? "Z" : aov == "alpha" ? "A" : aov}) {
    if (spec.channelindex(name) >= 0) return {spec.channelindex(name)};
  }
  for (const std::string_view letters : {"RGB", "XYZ", "UV"}) {
    std::vector<int> channels;
    for (const char letter : letters) channels.push_back(spec.channelindex(aov + '.' + letter));
    std::erase(channels, -1);
    if (!channels.empty()) return channels;
  }
  const auto is_plain = [](const std::string& name) {
    return name == "R" || name == "G" || name == "B" || name == "A";
  };
  const bool has_layers = spec.channelindex("R") >= 0 && !std::ranges::all_of(spec.channelnames, is_plain);
  if (!has_layers && spec.get_int_attribute(colors_mark) == 0) return {};
  throw std::runtime_error{
      fmt::format("it is a picture with the channels {}, and none is the AOV {}; write that with render --aov {}",
                  fmt::join(spec.channelnames, ", "), aov, aov)};
}

/// One channel becomes grey.
DecodedImage read_channels(OIIO::ImageInput& input, std::vector<int> channels) {
  const OIIO::ImageSpec spec = input.spec();
  if (channels.size() == 1) channels = {channels[0], channels[0], channels[0]};
  Image image = blank(make_image(spec.width, spec.height, {ChannelType::float32}));
  for (std::size_t k = 0; k < channels.size(); ++k) {
    if (!input.read_image(0, 0, channels[k], channels[k] + 1, OIIO::TypeDesc::FLOAT, pixel_at<float>(image, 0, 0) + k,
                          static_cast<OIIO::stride_t>(pixel_bytes(image.format)))) {
      throw read_error(input);
    }
  }
  return {in_display_window(std::move(image), spec), spec.channelformat(channels[0]) == OIIO::TypeDesc::HALF};
}

/// `bytes` are those of the input.
DecodedImage read_colors(OIIO::ImageInput& input, std::string_view bytes, bool is_texture) {
  const OIIO::ImageSpec spec = input.spec();
  const std::string_view type = input.format_name();
  const bool is_pair = spec.nchannels == 2 && spec.alpha_channel < 0 && spec.channelnames[1] == "G";  // such as uvs
  const bool grey = !is_pair && (spec.nchannels < 3 || (type == "openexr" && spec.channelnames[0] == "Y"));
  const int colors = grey ? 1 : std::min(spec.nchannels, 3);
  const bool has_alpha = spec.nchannels > colors && (type != "openexr" || spec.channel_name(colors) == "A");
  Image image =
      make_image(spec.width, spec.height, {channel_type_of(spec.format), has_alpha ? Alpha::straight : Alpha::none});
  if (is_pair) image = blank(std::move(image));
  if (spec.depth > 1) throw std::runtime_error{"it is a volume"};
  if (!input.read_image(0, 0, 0, colors + (has_alpha ? 1 : 0), type_of(image.format.type), image.bytes.get(),
                        static_cast<OIIO::stride_t>(pixel_bytes(image.format))) ||
      input.has_error()) {
    throw read_error(input);
  }
  const bool premultiplied = has_alpha && spec.alpha_channel == colors && (type == "openexr" || type == "tiff") &&
                             spec.get_int_attribute("oiio:UnassociatedAlpha") == 0;
  OIIO::ImageBuf buffer = buffer_of(image);
  if (grey) buffer.copy_pixels(OIIO::ImageBufAlgo::channels(buffer, buffer.nchannels(), {0, 0, 0, 1}));
  if (premultiplied) OIIO::ImageBufAlgo::unpremult(buffer, buffer);
  // OpenImageIO 2.4 multiplies a WebP's colours by its alpha whatever it is told, which loses them where alpha is low.
  const WebPData webp{reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
  if (type == "webp" && has_alpha)
    WebPDecodeRGBAInto(webp.bytes, webp.size, pixel_at<std::uint8_t>(image, 0, 0), 4 * pixel_count(image),
                       4 * image.width);
  const bool half = spec.channelformat(0) == OIIO::TypeDesc::HALF;
  const int further = spec.nchannels - colors - (has_alpha ? 1 : 0);
  if (type == "openexr") return {in_display_window(std::move(image), spec), half, further};
  if (is_texture && type != "tiff") return {std::move(image), half};  // a TIFF's tag is part of its layout
  return {upright(std::move(image), type == "webp" ? webp_orientation(webp) : spec.get_int_attribute("Orientation", 1)),
          half};
}

DecodedImage decode_bytes(std::string_view bytes, std::string_view aov, bool is_texture) {
  if (bytes.starts_with("\xABKTX"))
    throw std::runtime_error{
        "it is a KTX texture; convert it with ktx extract, or a whole glTF model with gltf-transform ktxdecompress"};
  fill_pools();
  const MemoryFile file{bytes};
  const auto input = open_input(file);
  const OIIO::ImageSpec spec = input->spec();
  check_size(spec.width, spec.nchannels < 1 ? 0 : spec.height);
  // An EXR may have any further channels, such as depth.
  if (std::string_view{input->format_name()} == "openexr") {
    const std::vector<int> channels = aov.empty() ? std::vector<int>{} : aov_channels(spec, std::string{aov});
    if (!channels.empty()) return read_channels(*input, channels);
    refuse_only_layers(spec);
  }
  return read_colors(*input, bytes, is_texture);
}

OIIO::ImageSpec spec_for(const Image& image, const FileFormat& format, Encoding encoding) {
  OIIO::ImageSpec spec{image.width, image.height, static_cast<int>(channel_count(image.format)),
                       format.half ? OIIO::TypeDesc::HALF : type_of(image.format.type)};
  if (image.format.type == ChannelType::float32) encoding = Encoding::linear;
  const bool srgb = encoding.is_srgb;
  spec.attribute("oiio:ColorSpace", srgb ? "sRGB" : "Linear");
  if (encoding.gamma != 1) {
    spec.attribute("oiio:ColorSpace", fmt::format("Gamma{}", encoding.gamma));
    spec.attribute("oiio:Gamma", static_cast<float>(encoding.gamma));
  }
  spec.attribute("oiio:UnassociatedAlpha", image.format.alpha == Alpha::straight ? 1 : 0);
  if (format.type == FileType::exr || format.type == FileType::tiff) {
    spec.attribute("DateTime", std::string{own_date});
  }
  if (format.type == FileType::jpeg || format.type == FileType::tiff) {
    spec.attribute("Exif:ColorSpace", srgb ? 1 : 0xFFFF);  // sRGB, or uncalibrated
  }
  if (format.type == FileType::jpeg) {
    spec.attribute("compression", "jpeg:95");
    spec.attribute("jpeg:subsampling", "4:4:4");
  }
  if (format.type == FileType::exr) {
    spec.attribute("compression", "zip:1");  // a fifth faster than the default, and hardly larger
    spec.attribute("Software", std::string{own_mark});
    if (image.bytes) spec.attribute(colors_mark, 1);
  }
  return spec;
}

/// Adds the planes to the channels of `spec`, and returns all the floats pixel by pixel.
std::vector<float> interleave(const Image& image, std::span<const Plane> planes, bool half, OIIO::ImageSpec& spec) {
  const std::size_t own = image.bytes ? channel_count(image.format) : 0;
  const OIIO::TypeDesc usual = half ? OIIO::TypeDesc::HALF : OIIO::TypeDesc::FLOAT;
  spec.channelnames.resize(own);
  spec.channelformats.assign(own, usual);
  for (const Plane& plane : planes) {
    spec.channelnames.push_back(plane.name);
    spec.channelformats.push_back(plane.exact ? OIIO::TypeDesc::FLOAT : usual);
  }
  spec.format = OIIO::TypeDesc::FLOAT;
  spec.nchannels = static_cast<int>(spec.channelnames.size());
  const std::size_t channels = spec.channelnames.size();
  std::vector<float> values(pixel_count(image) * channels);
  const auto spread = [&](const float* from, std::size_t stride, std::size_t channel) {
    for (std::size_t i = 0; i < pixel_count(image); ++i) values[i * channels + channel] = from[i * stride];
  };
  for (std::size_t c = 0; c < own; ++c) spread(pixel_at<float>(image, 0, 0) + c, own, c);
  for (std::size_t k = 0; k < planes.size(); ++k) spread(planes[k].values.data(), 1, own + k);
  return values;
}

std::string encode_bytes(const Image& image, const FileFormat& format, Encoding encoding,
                         std::span<const Plane> planes) {
  const std::map<FileType, std::string> plugins{
      {FileType::exr, "openexr"}, {FileType::tiff, "tiff"}, {FileType::jpeg, "jpeg"}, {FileType::ppm, "pnm"}};
  fill_pools();
  const MemoryFile file;
  const auto output = OIIO::ImageOutput::create(plugins.at(format.type));
  if (!output) throw std::runtime_error{OIIO::geterror()};
  OIIO::ImageSpec spec = spec_for(image, format, encoding);
  const std::vector<float> interleaved =
      planes.empty() ? std::vector<float>{} : interleave(image, planes, format.half, spec);
  const bool written = output->open(file.path(), spec) &&
                       (planes.empty() ? output->write_image(type_of(image.format.type), image.bytes.get())
                                       : output->write_image(OIIO::TypeDesc::FLOAT, interleaved.data())) &&
                       output->close();
  file.require_room();
  if (!written) throw std::runtime_error{output->geterror()};
  return file.content();
}

Image draw_line(const std::string& text, int height) {
  const int size = height * 2 / 3;
  const OIIO::ROI extent = OIIO::ImageBufAlgo::text_size(text, size, LAMBENT_FONT);
  Image image = blank(make_image(extent.defined() ? std::max(extent.xend + 1, 1) : 1, height, {}));
  OIIO::ImageBuf canvas = buffer_of(image);
  if (!OIIO::ImageBufAlgo::render_text(canvas, 0, height * 3 / 4, text, size, LAMBENT_FONT))
    throw std::runtime_error{canvas.geterror()};
  return image;
}

}  // namespace
}  // namespace lambent

const lambent::Codec lambent_codec{lambent::decode_bytes, lambent::encode_bytes, lambent::encode_animation,
                                   lambent::draw_line};
