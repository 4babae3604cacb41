#pragma once

#include <span>
#include <string>
#include "render/render.h"

namespace lambent {

/// Where the cells of a contact sheet lie: in rows, each over its caption, all under a title.
struct SheetLayout {
  Pixel size;
  Pixel cell;  ///< the room for one
  int columns;
  int line;  ///< the height of a line of text
  int caption_lines;
};

/// Throws InputError if the sheet would be past the limits of an image.
SheetLayout lay_out_sheet(const Pixel& cell, std::size_t count, int columns, int caption_lines);

Pixel cell_corner(const SheetLayout& layout, std::size_t index);

/// What `render` gives for each scene. Those that have the same points are traced once.
std::vector<Image> render_cells(std::span<const Scene* const> scenes, const PixelFormat& format,
                                const Progress& progress = {}, const std::stop_token& stop = {});

/// The cells' pixels are copied as they are, so all have one format. Each cell has the lines of a caption.
Image make_sheet(const SheetLayout& layout, const std::string& title, std::span<const Image> cells,
                 std::span<const std::vector<std::string>> captions);

}  // namespace lambent
