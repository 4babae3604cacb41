#include <gif_lib.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <unordered_map>

#include "core/lists.h"
#include "io/image/codec.h"

namespace lambent {
namespace {

/// When a frame begins, in whole ticks, so that rounding does not add up.
int start_of(std::size_t frame, double fps, double ticks_a_second) {
  return static_cast<int>(std::min(std::round(static_cast<double>(frame) * ticks_a_second / fps), 1e9));
}

std::string encode_webp(std::span<const Image> frames, double fps) {
  const auto check = [](int succeeded) {
    if (succeeded == 0) throw std::runtime_error{"libwebp cannot encode it"};
  };
  WebPConfig config;
  check(WebPConfigInit(&config));
  check(WebPConfigLosslessPreset(&config, 2));  // its lossy coding leaves bands in smooth shading
  const std::unique_ptr<WebPAnimEncoder, void (*)(WebPAnimEncoder*)> encoder{
      WebPAnimEncoderNew(frames[0].width, frames[0].height, nullptr), WebPAnimEncoderDelete};
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const Image& frame = frames[i];
    const auto import_pixels = frame.format.alpha == Alpha::none ? WebPPictureImportRGB : WebPPictureImportRGBA;
    WebPPicture picture{.use_argb = 1, .width = frame.width, .height = frame.height};
    const std::unique_ptr<WebPPicture, void (*)(WebPPicture*)> owner{&picture, WebPPictureFree};
    check(import_pixels(&picture, pixel_at<std::uint8_t>(frame, 0, 0), static_cast<int>(byte_offset(frame, 0, 1))));
    check(WebPAnimEncoderAdd(encoder.get(), &picture, start_of(i, fps, 1000), &config));
  }
  check(WebPAnimEncoderAdd(encoder.get(), nullptr, start_of(frames.size(), fps, 1000), nullptr));
  WebPData data{};
  const std::unique_ptr<WebPData, void (*)(WebPData*)> owner{&data, WebPDataClear};
  check(WebPAnimEncoderAssemble(encoder.get(), &data));
  return {reinterpret_cast<const char*>(data.bytes), data.size};
}

/// One colour of the frames, and the two entries of the palette whose mixture stands for it.
struct HistogramBin {
  Vec3 color;
  double pixels = 0;
  std::array<GifByteType, 2> entries{};
  double share = 0;  ///< of the second
};

struct Cluster {
  std::span<HistogramBin> bins;
  Vec3 mean{0};
  Vec3 squared_error{0};
};

Cluster cluster_of(std::span<HistogramBin> bins) {
  Vec4 sum{0};
  for (const HistogramBin& bin : bins) sum += Vec4{bin.color, 1} * bin.pixels;
  Cluster cluster{bins, Vec3{sum} / std::max(sum.w, 1.0)};
  for (const HistogramBin& bin : bins)
    cluster.squared_error += (bin.color - cluster.mean) * (bin.color - cluster.mean) * bin.pixels;
  return cluster;
}

/// Cuts the cluster with the largest error in two, across that error's axis, until there are `most`.
std::vector<Vec3> palette_for(std::vector<HistogramBin> bins, std::size_t most) {
  std::vector clusters{cluster_of(bins)};
  const auto error_of = [](const Cluster& cluster) { return max_component(cluster.squared_error); };
  while (clusters.size() < std::min(most, bins.size())) {
    Cluster& worst = *std::ranges::max_element(clusters, {}, error_of);
    const int axis = largest_axis(worst.squared_error);
    const auto is_lower = [&](const HistogramBin& bin) { return bin.color[axis] < worst.mean[axis]; };
    const std::span upper{std::partition(worst.bins.begin(), worst.bins.end(), is_lower), worst.bins.end()};
    worst = cluster_of(worst.bins.first(worst.bins.size() - upper.size()));
    clusters.push_back(cluster_of(upper));
  }
  return list_of(clusters, [](const Cluster& cluster) { return glm::round(cluster.mean); });
}

/// The nearest entry, and the one that best makes up for its error without adding much noise.
void choose_entries(HistogramBin& bin, std::span<const Vec3> palette) {
  constexpr double cost_of_noise = 0.12;
  const auto square = [](const Vec3& vector) { return glm::dot(vector, vector); };
  const auto nearest =
      std::ranges::min_element(palette, {}, [&](const Vec3& entry) { return square(bin.color - entry); });
  const Vec3 error = bin.color - *nearest;
  double least = infinity;
  for (std::size_t i = 0; i < palette.size(); ++i) {
    const Vec3 step = palette[i] - *nearest;
    const double share = std::max(glm::dot(error, step), 0.0) / std::max(square(step), 1.0);
    const double cost = square(error - share * step) + cost_of_noise * share * (1 - share) * square(step);
    if (cost >= least) continue;
    least = cost;
    bin.entries = {static_cast<GifByteType>(nearest - palette.begin()), static_cast<GifByteType>(i)};
    bin.share = share;
  }
}

/// Calls `visit` with each pixel's colour as one number, or -1 where it is clear, and its threshold in Bayer's dither.
/// That pattern stands still from frame to frame, where error diffusion would crawl.
template <typename Visit>
void for_each_dithered(const Image& frame, const Visit& visit) {
  constexpr std::array bayer{0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5};
  for (int y = 0; y < frame.height; ++y) {
    for (int x = 0; x < frame.width; ++x) {
      const auto* pixel = pixel_at<std::uint8_t>(frame, x, y);
      const double threshold = (bayer[pixel_index(4, {x % 4, y % 4})] + 0.5) / 16;
      const bool is_clear = frame.format.alpha != Alpha::none && pixel[3] < 255 * threshold;
      visit(is_clear ? -1 : (pixel[0] * 256 + pixel[1]) * 256 + pixel[2], threshold);
    }
  }
}

/// All frames share one palette, so that no colour flickers.
std::string encode_gif(std::span<const Image> frames, double fps) {
  constexpr GifByteType clear_entry = 255;
  std::unordered_map<int, HistogramBin> bins;
  for (const Image& frame : frames) for_each_dithered(frame, [&](int key, double) { ++bins[key].pixels; });
  std::vector<HistogramBin> visible;
  for (auto& [key, bin] : bins) {
    bin = {Vec3{key / 65536, key / 256 % 256, key % 256}, bin.pixels, {clear_entry}};
    if (key >= 0) visible.push_back(bin);
  }
  const std::vector<Vec3> palette = palette_for(std::move(visible), clear_entry);
  for (auto& [key, bin] : bins) {
    if (key >= 0) choose_entries(bin, palette);
  }
  std::array<GifColorType, 256> colors{};
  std::ranges::transform(palette, colors.begin(), [](const glm::u8vec3& c) { return GifColorType{c.x, c.y, c.z}; });
  const ColorMapObject color_map{colors.size(), 8, false, colors.data()};

  std::string bytes;
  const auto append = [](GifFileType* gif, const GifByteType* more, int count) {
    static_cast<std::string*>(gif->UserData)->append(more, more + count);
    return count;
  };
  const auto finish = [](GifFileType* gif) { EGifCloseFile(gif, nullptr); };
  std::unique_ptr<GifFileType, decltype(finish)> gif{EGifOpen(&bytes, append, nullptr)};
  if (!gif) throw std::bad_alloc{};
  const auto check = [&](int result) {
    if (result != GIF_OK) throw std::runtime_error{"giflib cannot encode it"};
  };
  EGifSetGifVersion(gif.get(), true);
  check(EGifPutScreenDesc(gif.get(), frames[0].width, frames[0].height, 8, clear_entry, &color_map));
  bytes.append("!\xFF\x0BNETSCAPE2.0\3\1\0\0\0", 19);  // it loops for ever
  check(EGifPutComment(gif.get(), std::string{own_mark}.c_str()));
  for (std::size_t i = 0, next = 1; i < frames.size(); i = next++) {
    // Browsers stretch a delay of less than two hundredths of a second to ten, so such frames are left out.
    const auto delay = [&] { return start_of(next, fps, 100) - start_of(i, fps, 100); };
    while (delay() < 2 && next < frames.size()) ++next;
    GraphicsControlBlock control{DISPOSE_DO_NOT, false, std::clamp(delay(), 2, 65535), NO_TRANSPARENT_COLOR};
    if (bins.contains(-1)) control = {DISPOSE_BACKGROUND, false, control.DelayTime, clear_entry};
    std::array<GifByteType, 4> extension{};
    EGifGCBToExtension(&control, extension.data());
    check(EGifPutExtension(gif.get(), GRAPHICS_EXT_FUNC_CODE, extension.size(), extension.data()));
    check(EGifPutImageDesc(gif.get(), 0, 0, frames[i].width, frames[i].height, false, nullptr));
    std::vector<GifByteType> entries;
    for_each_dithered(frames[i], [&](int key, double threshold) {
      const HistogramBin& bin = bins.at(key);
      entries.push_back(bin.entries[bin.share > threshold ? 1 : 0]);
    });
    check(EGifPutLine(gif.get(), entries.data(), static_cast<int>(entries.size())));
  }
  gif.reset();
  return bytes;
}

}  // namespace

std::string encode_animation(std::span<const Image> frames, FileType type, double fps) {
  return type == FileType::gif ? encode_gif(frames, fps) : encode_webp(frames, fps);
}

}  // namespace lambent
