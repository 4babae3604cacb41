#include <fmt/core.h>

#include "core/limits.h"
#include "core/text.h"
#include "io/mesh/companions.h"
#include "io/mesh/mtl.h"

namespace lambent {
namespace {

/// An mtllib may name several files, and names may hold spaces, so a name ends where .mtl does.
std::vector<std::string_view> split_libraries(std::string_view line) {
  const std::string lower = lower_case(line);
  std::vector<std::string_view> names;
  for (std::size_t start = 0; start < line.size();) {
    std::size_t end = start;
    const auto ends_name = [&] {
      const std::string_view name = std::string_view{lower}.substr(start, end - start);
      return is_blank(line[end]) && (name.ends_with(".mtl") || name.ends_with(".mtl\""));
    };
    while (end < line.size() && !ends_name()) ++end;
    names.push_back(line.substr(start, end - start));
    start = line.find_first_not_of(" \t", end);
  }
  return names;
}

MtlLibrary read_libraries(Model& model, std::span<const std::string_view> lines, const Scanner& scanner,
                          const Path& file) {
  const std::array folders{file.parent_path()};
  MtlLibrary library;
  std::set<std::string_view> seen;
  for (const std::string_view line : lines) {
    for (const std::string_view name : split_libraries(line)) {
      if (!seen.insert(name).second) continue;
      if (const Search search = find_companion(name, folders, &model.missed); search.found) {
        model.files.push_back(*search.found);
        const std::string text = read_file(*search.found, limits::document_bytes);
        library.merge(parse_mtl(text, *search.found, folders[0]));
        for (const std::string_view image : mtl_image_names(text, *search.found))
          note_image(image, std::array{search.found->parent_path(), folders[0]}, model);
      } else {
        model.missing.push_back(not_found(scanner.place(name), "material library", name, search));
      }
    }
  }
  return library;
}

}  // namespace

void add_obj_materials(Model& model, std::span<const std::string_view> used,
                       std::span<const std::string_view> libraries, const Scanner& scanner, const Path& file) {
  constexpr std::size_t most_placed = 16;  // finding a line number reads the file up to it
  const MtlLibrary library = read_libraries(model, libraries, scanner, file);
  const bool has_no_usemtl = used.size() == 1 && used[0].empty() && !library.contains("");
  if (has_no_usemtl && library.size() == 1) {
    model.notes.push_back(
        {{file.string()}, library.begin()->first, "no face has a usemtl, so all take the library's only material"});
  } else if (has_no_usemtl && !library.empty()) {
    model.warnings.push_back({{file.string()}, "", "no face has a usemtl, so none of the library's materials is used"});
  }
  std::size_t undefined = 0;
  for (const std::string_view name : used) {
    ModelMaterial& material = model.materials.emplace_back(ModelMaterial{{{std::string{name}}}});
    const auto found = has_no_usemtl && library.size() == 1 ? library.begin() : library.find(name);
    if (found != library.end()) {
      const MtlMaterial& defined = found->second;
      material.draft = defined.draft;
      model.missed.insert(defined.missed.begin(), defined.missed.end());
      model.not_drawn.insert(defined.not_drawn.begin(), defined.not_drawn.end());
      model.warnings.insert(model.warnings.end(), defined.warnings.begin(), defined.warnings.end());
      model.notes.insert(model.notes.end(), defined.notes.begin(), defined.notes.end());
    } else if (!name.empty() && model.missing.empty()) {
      const std::string message =
          fmt::format("no MTL file defines the material {}, so it has the default values", name);
      material.undefined = ++undefined <= most_placed
                               ? scanner.diagnostic(name, message, suggest(name, names_of(library)))
                               : Diagnostic{.place = {file.string()}, .message = message};
    }
  }
}

}  // namespace lambent
