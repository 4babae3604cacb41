#pragma once

#include <map>

#include "io/mesh/model.h"
#include "io/mesh/scanner.h"

namespace lambent {

/// The statements for a coefficient and for its map.
struct MtlKeywords {
  Coefficient kind;
  std::string_view value;
  std::string_view map;
  double Pbr::*pbr = nullptr;
};

/// Pr and Pm, or their maps, make a material GGX.
inline constexpr std::array<MtlKeywords, 12> mtl_keywords{
    {{ke, "Ke", "map_Ke"},
     {ka, "Ka", "map_Ka"},
     {kd, "Kd", "map_Kd"},
     {ks, "Ks", "map_Ks"},
     {ns, "Ns", "map_Ns"},
     {of_roughness, "Pr", "map_Pr", &Pbr::roughness},
     {of_metallic, "Pm", "map_Pm", &Pbr::metallic},
     {of_clearcoat, "Pc", "map_Pc", &Pbr::clearcoat},
     {of_clearcoat_roughness, "Pcr", "map_Pcr", &Pbr::clearcoat_roughness},
     {of_opacity, "", "map_d"},
     {of_normal, "", "norm"},
     {of_bump, "", "bump"}}};

struct MtlMaterial {
  MaterialDraft draft;
  MissedPaths missed;
  std::set<std::string> not_drawn;
  std::vector<Diagnostic> warnings;
  std::vector<Diagnostic> notes;
};

using MtlLibrary = std::map<std::string, MtlMaterial, std::less<>>;

/// The materials in `text`, the content of `file`. Their maps are looked for beside that and in `model_folder`.
/// Throws InputError.
MtlLibrary parse_mtl(std::string_view text, const Path& file, const Path& model_folder);

/// Whether a statement names an image, drawn or not.
bool is_map_keyword(std::string_view word);

/// The name of each image in the text, in any material and for any purpose, as parts of it.
std::vector<std::string_view> mtl_image_names(std::string_view text, const Path& file);

/// Gives `model` one material for each of `used`, the names after usemtl, from `libraries`, the text after each
/// mtllib. All are parts of the text that `scanner` reads, which is that of `file`.
void add_obj_materials(Model& model, std::span<const std::string_view> used,
                       std::span<const std::string_view> libraries, const Scanner& scanner, const Path& file);

}  // namespace lambent
