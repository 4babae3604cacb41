#include "io/material_library.h"

#include <fmt/core.h>
#include "core/text.h"

namespace lambent {

const std::map<std::string_view, std::string_view>& library_materials() {
  static const std::map<std::string_view, std::string_view> materials{
#include "materials.inc"
  };
  return materials;
}

std::string_view library_text(std::string_view name) {
  if (is_library_name(name)) name.remove_prefix(library_prefix.size());
  if (library_materials().contains(name)) return library_materials().at(name);
  const Words names = names_of(library_materials());
  throw InputError{fmt::format("the library has no material named {}", name),
                   likely_meant(name, names) ? suggest(name, names) : "lambent materials lists them"};
}

}  // namespace lambent
