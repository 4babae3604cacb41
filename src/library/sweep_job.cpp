#include "library/sweep_job.h"

#include <fmt/core.h>

#include <cmath>

#include "compare/metrics.h"
#include "core/limits.h"
#include "core/parallel.h"
#include "io/image/image_file.h"
#include "io/material_library.h"
#include "io/outputs.h"
#include "sweep/axis.h"
#include "sweep/sheet.h"

namespace lambent {
namespace {

struct Cell {
  std::vector<Override> sets;
  std::vector<std::string> caption;
  Placeholders placeholders;
  Scene scene;
  std::optional<Destination> file;
  std::optional<double> rmse;  ///< against the target
};

/// The first axis runs across the sheet, and the second down.
std::vector<Cell> plan_cells(std::span<const Axis> axes) {
  if (axes.size() > 2)
    throw InputError{"a sheet has room for two --vary", "a jobs file for lambent batch takes any number"};
  if (axes.size() == 2 && split_path(axes[0].path) == split_path(axes[1].path))
    throw InputError{"both --vary name the same path"};
  const std::size_t across = axes[0].values.size();
  const std::size_t count = across * (axes.size() == 2 ? axes[1].values.size() : 1);
  if (count > limits::sweep_cells)
    throw InputError{fmt::format("{} cells are past the limit of {}", count, limits::sweep_cells)};
  std::vector<Cell> cells(count);
  for (std::size_t i = 0; i < count; ++i) {
    cells[i].placeholders = {
        {"index", std::to_string(i)}, {"column", std::to_string(i % across)}, {"row", std::to_string(i / across)}};
    for (std::size_t k = 0; k < axes.size(); ++k) {
      const std::string& value = axes[k].values[k == 0 ? i % across : i / across];
      cells[i].sets.emplace_back(axes[k].path + '=' + value, "--vary");
      cells[i].caption.push_back(is_library_name(value) ? value : split_path(axes[k].path).back() + " = " + value);
      cells[i].placeholders[axes[k].path] = for_file_name(value);
    }
  }
  return cells;
}

int column_count(std::span<const Axis> axes, std::optional<int> wanted) {
  constexpr int longest_row = 8;
  const int count = static_cast<int>(axes[0].values.size());
  if (axes.size() == 2 && wanted)
    throw InputError{"--columns is for one --vary; with two, the first gives the columns"};
  return std::min(
      count, wanted.value_or(axes.size() == 2 || count <= longest_row ? count
                                                                      : static_cast<int>(std::ceil(std::sqrt(count)))));
}

void load_cells(std::span<Cell> cells, const OpenScene& scene, Guard& guard, const Monitor& monitor) {
  std::set<Path> inputs;
  for (Cell& cell : cells) {
    LoadedScene loaded = load_scene(with_options(scene, {.sets = cell.sets}), monitor);
    inputs.merge(input_paths(loaded.findings));
    cell.scene = std::move(loaded.scene);
    if (cell.scene.image.transparent != cells[0].scene.image.transparent)
      throw InputError{"image.transparent cannot vary within one sheet"};
  }
  for (const Path& input : inputs) guard.protect(input);
}

void name_cell_files(std::span<Cell> cells, const std::string& pattern, std::optional<int> bits, Guard& guard) {
  std::set<std::string> names;
  for (Cell& cell : cells) {
    const std::string name = fill_placeholders(pattern, cell.placeholders);
    if (!names.insert(name).second) {
      throw InputError{fmt::format("--cells: two pictures would be written to {}", name),
                       "put {index}, or {row} and {column}, in the name"};
    }
    format_for(name, bits, false);
    cell.file = guard.given(name, "--cells");
  }
}

/// Gives each cell its error, also in its caption, and returns the index of the best.
std::size_t measure_cells(std::span<Cell> cells, std::span<const Image> images, const Image& target) {
  parallel_for(cells.size(), [&](std::size_t i) {
    const Pairing pictures = pair_up(images[i], target);
    const double rmse = compare(pictures.reference, pictures.test, {}).rmse;
    cells[i].rmse = rmse;
    cells[i].caption.push_back(fmt::format("RMSE {:.3g}", 255 * rmse));
  });
  const auto best = std::ranges::min_element(cells, {}, &Cell::rmse);
  best->caption.back() += ", the best";
  return static_cast<std::size_t>(best - cells.begin());
}

Json sheet_json(const Path& sheet, const SheetLayout& layout, std::span<const Cell> cells) {
  std::size_t index = 0;
  const auto cell_json = [&](const Cell& cell) {
    const Pixel corner = cell_corner(layout, index++);
    Json json{{"set", list_of(cell.sets, &Override::assignment)},
              {"region", {corner.x, corner.y, cell.scene.image.width, cell.scene.image.height}},
              {"file", cell.file ? Json(cell.file->path().string()) : Json{}}};
    if (cell.rmse) json["rmse"] = *cell.rmse;
    return json;
  };
  return {{"file", sheet.string()}, {"columns", layout.columns}, {"cells", json_list(cells, cell_json)}};
}

}  // namespace

Json sweep_sheet(const OpenScene& scene, const SweepOptions& options, const Monitor& monitor) {
  const std::vector<Axis> axes = list_of(options.axes, parse_axis);
  std::vector<Cell> cells = plan_cells(axes);
  std::future<void> module = load_image_module_in_background();
  Guard guard;
  const std::shared_ptr<const Image> target = options.target ? load_image(*options.target, guard) : nullptr;
  load_cells(cells, target ? at_size_of(*target, scene) : scene, guard, monitor);
  const auto is_free = [&](const Path& name) { return guard.is_free(name); };
  const Path file = options.output ? Path{*options.output}
                                   : first_free_name(scene_stem(scene.document.file) + "-sweep", ".png", is_free);
  const FileFormat format = format_for(file, options.bit_depth, cells[0].scene.image.transparent);
  const Destination sheet = guard.given(file, "-o");
  if (options.cells) name_cell_files(cells, *options.cells, options.bit_depth, guard);

  std::vector<const Scene*> scenes;
  Pixel largest{0};
  for (const Cell& cell : cells) largest = glm::max(largest, whole_image(scenes.emplace_back(&cell.scene)->image).size);
  const SheetLayout layout = lay_out_sheet(largest, cells.size(), column_count(axes, options.columns),
                                           static_cast<int>(axes.size()) + (target ? 1 : 0));
  const std::vector<Image> images = render_cells(scenes, format.pixels, labelled(monitor, "rendered"), monitor.stop);
  std::vector<Image> others;
  const auto images_in = [&](const PixelFormat& pixels) -> const std::vector<Image>& {
    if (pixels == format.pixels) return images;
    return others = render_cells(scenes, pixels, {}, monitor.stop);
  };
  const bool is_transparent = scenes[0]->image.transparent;
  const Alpha alpha = is_transparent ? Alpha::straight : Alpha::none;
  const std::size_t best = target ? measure_cells(cells, images_in({target->format.type, alpha}), *target) : 0;

  module.get();
  const std::string title =
      axes.size() == 1 ? axes[0].path : fmt::format("across: {}    down: {}", axes[0].path, axes[1].path);
  write_image(sheet, make_sheet(layout, title, images, list_of(cells, &Cell::caption)), format,
              scenes[0]->image.encoding);
  if (options.cells) {
    const FileFormat of_cells = format_for(cells[0].file->path(), options.bit_depth, is_transparent);
    const std::vector<Image>& drawn = images_in(of_cells.pixels);
    parallel_for(cells.size(),
                 [&](std::size_t i) { write_image(*cells[i].file, drawn[i], of_cells, scenes[i]->image.encoding); });
  }
  Json json = sheet_json(file, layout, cells);
  if (target) json["best"] = best;
  return json;
}

}  // namespace lambent
