#pragma once

#include <map>

#include "io/mesh/model.h"
#include "io/mesh/scanner.h"

namespace lambent {

/// By `Coefficient`. A map's keyword has map_ before it.
inline constexpr std::array<std::string_view, coefficient_count> mtl_keywords{"Kd", "Ka", "Ks", "Ke", "Ns"};

struct MtlPbrKeyword {
  std::string_view keyword;
  Coefficient map;
  double Pbr::*value;
};

/// The first two, or their maps, make a material GGX.
inline constexpr std::array<MtlPbrKeyword, 4> mtl_pbr_keywords{
    {{"Pr", of_roughness, &Pbr::roughness},
     {"Pm", of_metallic, &Pbr::metallic},
     {"Pc", of_clearcoat, &Pbr::clearcoat},
     {"Pcr", of_clearcoat_roughness, &Pbr::clearcoat_roughness}}};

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

/// Calls `note_image` for each image that the text names, in any material and for any purpose.
void note_mtl_images(std::string_view text, const Path& file, const Path& model_folder, Model& model);

/// Moves the scanner from a map's keyword past its options, to its file's name.
void skip_map_options(Scanner& scanner);

}  // namespace lambent
