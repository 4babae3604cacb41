#include "sweep/sheet.h"

#include <fmt/core.h>
#include <algorithm>
#include <cstring>
#include "core/error.h"
#include "core/limits.h"
#include "core/parallel.h"
#include "core/text.h"
#include "io/image/image_file.h"
#include "render/kept_frame.h"

namespace lambent {
namespace {

int gap_of(const SheetLayout& layout) { return layout.line / 3; }

Pixel pitch_of(const SheetLayout& layout) {
  return layout.cell + gap_of(layout) + Pixel{0, layout.caption_lines * layout.line};
}

/// White text on black paper looks the same under every encoding.
void write_line(Image& sheet, const std::string& text, const Region& room) {
  constexpr int least_height = 12;
  Image line = draw_text(printable(text), room.size.y);
  if (line.width > room.size.x)
    line = draw_text(printable(text), std::max(room.size.y * room.size.x / line.width, least_height));
  const int hidden = std::max(line.width - room.size.x, 0);  // the end of a caption says the most
  for (int y = 0; y < line.height; ++y) {
    for (int x = hidden; x < line.width; ++x)
      store_values(sheet, room.corner + Pixel{x - hidden, y}, stored_values(line, {x, y}));
  }
}

void copy_rows(const Image& source, Image& target, const Pixel& corner) {
  for (int y = 0; y < source.height; ++y) {
    std::memcpy(&target.bytes[byte_offset(target, corner.x, corner.y + y)], &source.bytes[byte_offset(source, 0, y)],
                byte_offset(source, 0, 1));
  }
}

Image black_sheet(const Pixel& size, const PixelFormat& format) {
  Image row = make_image(size.x, 1, format);
  for (int x = 0; x < size.x; ++x) store_values(row, {x, 0}, {0, 0, 0, 1});
  Image sheet = make_image(size.x, size.y, format);
  parallel_for(static_cast<std::size_t>(size.y), [&](std::size_t y) { copy_rows(row, sheet, {0, y}); });
  return sheet;
}

}  // namespace

SheetLayout lay_out_sheet(const Pixel& cell, std::size_t count, int columns, int caption_lines) {
  SheetLayout layout{
      .cell = cell, .columns = columns, .line = std::clamp(cell.x / 9, 18, 96), .caption_lines = caption_lines};
  const int rows = (static_cast<int>(count) + columns - 1) / columns;
  layout.size = pitch_of(layout) * Pixel{columns, rows} + gap_of(layout) + Pixel{0, layout.line};
  if (std::max(layout.size.x, layout.size.y) > limits::image_side ||
      pixel_index(layout.size.x, {0, layout.size.y}) > limits::image_pixels) {
    throw InputError{fmt::format("a sheet of {} x {} is past the limit of {} pixels a side and {} in all",
                                 layout.size.x, layout.size.y, limits::image_side, limits::image_pixels),
                     "make the cells smaller with --size"};
  }
  return layout;
}

Pixel cell_corner(const SheetLayout& layout, std::size_t index) {
  const Pixel place{static_cast<int>(index) % layout.columns, static_cast<int>(index) / layout.columns};
  return place * pitch_of(layout) + gap_of(layout) + Pixel{0, layout.line};
}

std::vector<Image> render_cells(std::span<const Scene* const> scenes, const PixelFormat& format,
                                const Progress& progress, const std::stop_token& stop) {
  std::vector<Image> images(scenes.size());
  BvhCache bvhs;
  std::size_t done = 0;
  for (std::size_t first = 0; first < scenes.size(); ++first) {
    if (images[first].bytes) continue;
    std::vector<std::size_t> places;
    std::vector<Variant> alike;
    for (std::size_t i = first; i < scenes.size(); ++i) {
      if (images[i].bytes || !has_same_points(*scenes[first], *scenes[i])) continue;
      places.push_back(i);
      alike.push_back({scenes[i], format});
    }
    const auto report = [&](double share) {
      const double cells = static_cast<double>(done) + share * static_cast<double>(alike.size());
      if (progress) progress(cells / static_cast<double>(scenes.size()));
    };
    std::vector<Image> drawn =
        render_variants(build_stage(*scenes[first], bvhs, stop), alike, {.progress = report}).images;
    for (std::size_t k = 0; k < places.size(); ++k) images[places[k]] = std::move(drawn[k]);
    done += places.size();
  }
  return images;
}

Image make_sheet(const SheetLayout& layout, const std::string& title, std::span<const Image> cells,
                 std::span<const std::vector<std::string>> captions) {
  Image sheet = black_sheet(layout.size, cells[0].format);
  const int gap = gap_of(layout);
  write_line(sheet, title, {{gap, gap / 2}, {layout.size.x - 2 * gap, layout.line}});
  for (std::size_t i = 0; i < cells.size(); ++i) {
    Pixel corner = cell_corner(layout, i);
    copy_rows(cells[i], sheet, corner);
    corner.y += layout.cell.y;
    for (const std::string& text : captions[i]) {
      write_line(sheet, text, {corner, {layout.cell.x, layout.line}});
      corner.y += layout.line;
    }
  }
  return sheet;
}

}  // namespace lambent
