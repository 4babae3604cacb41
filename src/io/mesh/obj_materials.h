#pragma once

#include "io/mesh/model.h"
#include "io/mesh/scanner.h"

namespace lambent {

/// Gives `model` one material for each of `used`, the names after usemtl, from `libraries`, the text after each
/// mtllib. All are parts of the text that `scanner` reads, which is that of `file`.
void add_obj_materials(Model& model, std::span<const std::string_view> used,
                       std::span<const std::string_view> libraries, const Scanner& scanner, const Path& file);

}  // namespace lambent
