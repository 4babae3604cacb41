#include "diagnose/framing.h"

#include <fmt/core.h>

#include <random>

namespace lambent {
namespace {

/// The mean difference between a picture and another that lies `rows` lower, on a part of their pixels.
double mean_difference(const ComparedImage& a, const ComparedImage& b, std::size_t rows) {
  const std::size_t offset = rows * static_cast<std::size_t>(a.width);
  double sum = 0;
  double count = 1e-9;
  for (std::size_t i = 0; i + offset < a.pixels.size(); i += a.pixels.size() / 50'000 * 2 + 1) {
    sum += error_between(a.pixels[i], b.pixels[i + offset]);
    ++count;
  }
  return sum / count;
}

/// How the RGB bytes of a file were laid out by what wrote them.
struct RowLayout {
  int pixel_length;
  int padding;  ///< at the end of each row; negative if the file's reader skipped bytes instead
  bool bottom_up;
};

std::string layout_text(const RowLayout& layout) {
  if (layout.pixel_length == 4) return "Pixels of 4 bytes were saved as if they had 3, so the row stride is wrong.";
  return layout.padding > 0
             ? fmt::format("Rows are padded by {} bytes, and were saved as if they were tight.", layout.padding)
             : fmt::format("Rows are tight, and were saved as if they were padded by {} bytes.", -layout.padding);
}

Reframing with_rows_restored(const Image& image, const RowLayout& layout) {
  Reframing result{make_image(image.width, image.height, image.format), PixelMask(pixel_count(image), true),
                   cause_of("row-padding", PipelineStage::image, layout_text(layout),
                            "Call glPixelStorei(GL_PACK_ALIGNMENT, 1) before glReadPixels, or give the row stride and "
                            "the number of channels to what saves the image.")};
  const std::int64_t tight = std::int64_t{3} * image.width;
  const std::int64_t written = std::int64_t{layout.pixel_length} * image.width + layout.padding;
  const auto row_of = [&](std::int64_t y) { return static_cast<int>(layout.bottom_up ? image.height - 1 - y : y); };
  for (std::size_t i = 0; i < pixel_count(image); ++i) {
    const Pixel pixel = pixel_number(image.width, i);
    auto* channels = pixel_at<std::uint8_t>(result.picture, pixel.x, pixel.y);
    std::fill_n(channels, channel_count(image.format), 255);
    for (int c = 0; c < 3; ++c) {
      const std::int64_t byte = row_of(pixel.y) * written + std::int64_t{layout.pixel_length} * pixel.x + c;
      // Skipped bytes are the first of the next row, so that row has lost them.
      const std::int64_t read = layout.padding < 0 ? row_of(pixel.y) * tight + std::int64_t{3} * pixel.x + c : byte;
      const std::int64_t stride = layout.padding < 0 ? tight - layout.padding : tight;
      if (read / stride >= image.height || read % stride >= tight) {
        result.mask[i] = false;
        continue;
      }
      channels[c] = pixel_at<std::uint8_t>(image, 0, row_of(read / stride))[static_cast<std::size_t>(
          read % stride / 3 * static_cast<std::int64_t>(channel_count(image.format)) + read % stride % 3)];
    }
  }
  return result;
}

float step_at(const ComparedImage& picture, std::size_t i) {
  const Pixel pixel = pixel_number(picture.width, i);
  if (pixel.x + 1 >= picture.width || pixel.y + 1 >= picture.height) return 0;
  return std::max(error_between(picture.pixels[i], picture.pixels[i + 1]),
                  error_between(picture.pixels[i], picture.pixels[i + static_cast<std::size_t>(picture.width)]));
}

/// A pixel at which a picture clearly has an edge, or clearly has none.
struct Landmark {
  Pixel pixel;
  bool is_edge;
};

std::vector<Landmark> landmarks_of(const ComparedImage& picture) {
  constexpr std::ptrdiff_t most = 200;
  constexpr std::size_t fewest = 16;
  std::vector<std::pair<float, std::size_t>> edges;
  std::vector<std::size_t> flat;
  for (std::size_t i = 0; i < picture.pixels.size(); ++i) {
    const Pixel pixel = pixel_number(picture.width, i);
    if (pixel.x + 1 == picture.width || pixel.y + 1 == picture.height) continue;
    const float step = step_at(picture, i);
    if (step > 16 * one_level) edges.emplace_back(-step, i);
    if (step < 2.5 * one_level) flat.push_back(i);
  }
  if (edges.size() < fewest) return {};
  std::ranges::sort(edges);
  edges.resize(std::max<std::size_t>(edges.size() / 2, std::min<std::size_t>(edges.size(), most)));
  std::mt19937 random;
  std::vector<Landmark> landmarks;
  std::ranges::shuffle(edges, random);
  std::ranges::shuffle(flat, random);
  for (std::size_t k = 0; k < std::min<std::size_t>(edges.size(), most); ++k) {
    landmarks.push_back({pixel_number(picture.width, edges[k].second), true});
    if (k < flat.size()) landmarks.push_back({pixel_number(picture.width, flat[k]), false});
  }
  return landmarks;
}

struct Placement {
  Pixel offset{0};
  double share_missed = 1;
};

/// Where `part` lies in `whole`, if it misses no more than `most` of its landmarks there.
Placement place_within(const ComparedImage& part, const ComparedImage& whole, double most) {
  const std::vector<Landmark> landmarks = landmarks_of(part);
  std::vector<std::uint8_t> has_edge(whole.pixels.size());
  for (std::size_t i = 0; i < has_edge.size(); ++i) has_edge[i] = step_at(whole, i) > 6 * one_level ? 1 : 0;
  const auto count = static_cast<double>(landmarks.size());
  Placement best;
  double to_beat = most * count;
  for (Pixel offset{0}; offset.y + part.height <= whole.height; ++offset.y) {
    for (offset.x = 0; offset.x + part.width <= whole.width; ++offset.x) {
      double missed = 0;
      for (auto mark = landmarks.begin(); mark != landmarks.end() && missed < to_beat; ++mark)
        missed += (has_edge[pixel_index(whole.width, mark->pixel + offset)] == 1) != mark->is_edge ? 1 : 0;
      if (missed >= to_beat) continue;
      to_beat = missed;
      best = {offset, missed / count};
    }
  }
  return best;
}

}  // namespace

std::optional<Reframing> undo_row_padding(const Image& image, const Pairing& pictures, const PixelMask& mask) {
  if (image.format.type != ChannelType::uint8 || !mask.empty()) return std::nullopt;
  // Such rows slide against each other, so putting them back makes the picture much smoother from top to bottom.
  const double roughness = mean_difference(pictures.test, pictures.test, 1);
  if (roughness < 1.2 * mean_difference(pictures.reference, pictures.reference, 1)) return std::nullopt;
  std::vector<RowLayout> layouts{{4, 0}, {3, 3}, {3, -3}};
  for (const int alignment : {4, 8, 256}) {
    const int padding = (alignment - 3 * image.width % alignment) % alignment;
    if (padding != 0) layouts.insert(layouts.end(), {{3, padding}, {3, -padding}});
  }
  std::optional<Reframing> best;
  double least = mean_difference(pictures.reference, pictures.test, 0);
  for (RowLayout layout : layouts) {
    for (const bool bottom_up : {false, true}) {
      layout.bottom_up = bottom_up;
      Reframing tried = with_rows_restored(image, layout);
      ComparedImage picture = as_compared(tried.picture, false);
      for (std::size_t i = 0; i < picture.pixels.size(); ++i) {
        if (!tried.mask[i]) picture.pixels[i] = pictures.reference.pixels[i];
      }
      const double error = mean_difference(pictures.reference, picture, 0);
      if (error >= least || mean_difference(picture, picture, 1) > 0.85 * roughness) continue;
      const bool is_much_smoother = mean_difference(picture, picture, 1) < roughness / 3;
      if (!is_much_smoother && error > one_level) continue;
      least = error;
      best = std::move(tried);
    }
  }
  return best;
}

std::optional<Reframing> find_in_screenshot(const ComparedImage& wanted, const Image& image, const Pairing& pictures,
                                            const PixelMask& mask) {
  constexpr double most_missed = 0.08;
  const Pixel margin{image.width - wanted.width, image.height - wanted.height};
  const bool is_inside = margin.x >= 0 && margin.y >= 0;
  const Placement found =
      is_inside ? place_within(wanted, pictures.test, most_missed) : place_within(pictures.test, wanted, most_missed);
  if (found.share_missed > most_missed ||
      place_within(pictures.reference, pictures.test, 1).share_missed <= 2 * found.share_missed + 0.02)
    return std::nullopt;
  const Pixel offset = is_inside ? found.offset : -found.offset;
  const std::string message =
      is_inside ? fmt::format(
                      "The picture of {} x {} lies at ({}, {}) in a screenshot of {} x {}, inside a border such "
                      "as a window's.",
                      wanted.width, wanted.height, offset.x, offset.y, image.width, image.height)
                : fmt::format("The image is a crop, from ({}, {}), of the picture of {} x {}.", -offset.x, -offset.y,
                              wanted.width, wanted.height);
  PixelMask held;
  Image picture = painted_image(wanted.width, wanted.height, image.format, [&](const Pixel& pixel) {
    const Pixel source = glm::clamp(pixel + offset, Pixel{0}, Pixel{image.width, image.height} - 1);
    held.push_back(source == pixel + offset && counts(mask, pixel_index(image.width, source)));
    return stored_values(image, source);
  });
  if (std::ranges::count(held, true) == 0) return std::nullopt;
  Reframing result{std::move(picture), held,
                   cause_of(is_inside ? "border" : "cropped", PipelineStage::image, message,
                            "Save the framebuffer itself, with glReadPixels, in place of a screenshot.")};
  result.cause.value = {static_cast<double>(found.offset.x), static_cast<double>(found.offset.y)};
  return result;
}

}  // namespace lambent
