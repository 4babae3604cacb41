#include "io/mesh/mtl.h"

#include <fmt/core.h>

#include <utility>

#include "core/text.h"
#include "io/document/node.h"
#include "io/mesh/companions.h"
#include "io/mesh/scanner.h"

namespace lambent {
namespace {

void add_note(MtlMaterial& material, std::string message) {
  material.notes.push_back({{material.draft.material.mtl}, material.draft.material.name, std::move(message)});
}

/// A statement that sets nothing in the material.
void skip_mtl_statement(const Scanner& scanner, std::string_view keyword, std::string_view word,
                        MtlMaterial& material) {
  static const std::map<std::string_view, std::string_view> undrawn{
      {"disp", "displacement maps"}, {"map_disp", "displacement maps"},
      {"decal", "decals"},           {"map_tr", "transparency maps (map_Tr)"},
      {"refl", "reflection maps"},   {"map_refl", "reflection maps"},
      {"map_ps", "sheen maps"}};
  static const std::set<std::string_view> harmless{"tf", "kt", "km", "sharpness", "map_aat", "ps", "aniso", "anisor"};
  if (const auto found = undrawn.find(keyword); found != undrawn.end()) {
    material.not_drawn.emplace(found->second);
  } else if (!harmless.contains(keyword) && material.warnings.empty()) {
    material.warnings.push_back(scanner.diagnostic(word, fmt::format("unknown statement {:.40}, ignored", word)));
  }
}

double read_not_negative(Scanner& scanner) {
  const std::string_view word = scanner.word();
  const double number = scanner.to_number(word);
  if (number < 0) scanner.fail(word, "this value cannot be negative");
  return number;
}

/// One number for grey, or three and perhaps an alpha.
Color read_color(Scanner& scanner) {
  const std::size_t start = scanner.offset();
  const std::string_view first = scanner.word();
  if (equal_ignoring_case(first, "spectral") || equal_ignoring_case(first, "xyz")) {
    scanner.fail(first, "only RGB colours are supported");
  }
  scanner.rewind(start);
  const double red = read_not_negative(scanner);
  if (!scanner.has_word()) return Color{red};
  return {red, read_not_negative(scanner), read_not_negative(scanner)};
}

/// Up to three numbers, of which the first two are kept. The last word of a line is a file's name.
Vec2 read_option_numbers(Scanner& scanner, Vec2 numbers) {
  numbers.x = scanner.number();
  for (int i = 1; i < 3; ++i) {
    const std::size_t start = scanner.offset();
    const std::string_view word = scanner.word();
    if (!parse_number<double>(word) || !scanner.has_word()) {
      scanner.rewind(start);
      break;
    }
    if (i == 1) numbers.y = scanner.to_number(word);
  }
  return numbers;
}

/// Reads one option of a map, or returns false at its file's name.
bool read_option(Scanner& scanner, Sampler& sampler, MtlMaterial& material) {
  static const std::set<std::string_view> with_one_word{"-blendu", "-blendv",  "-boost", "-cc",
                                                        "-texres", "-imfchan", "-type",  "-colorspace"};
  const std::size_t start = scanner.offset();
  const std::string option = lower_case(scanner.word());
  if (option == "-s") {
    sampler.scale = read_option_numbers(scanner, Vec2{1});
  } else if (option == "-o") {
    sampler.offset = read_option_numbers(scanner, Vec2{0});
  } else if (option == "-bm") {
    sampler.strength = scanner.number();
  } else if (option == "-clamp") {
    sampler.wrap_u = sampler.wrap_v = equal_ignoring_case(scanner.word(), "on") ? Wrap::clamp : Wrap::repeat;
  } else if (option == "-t") {
    if (read_option_numbers(scanner, Vec2{0}) != Vec2{0}) material.not_drawn.insert("texture turbulence (-t)");
  } else if (option == "-mm") {
    if (read_option_numbers(scanner, {0, 1}) != Vec2{0, 1}) material.not_drawn.insert("texture gain (-mm)");
  } else if (with_one_word.contains(option)) {
    scanner.word();
  } else {
    scanner.rewind(start);
    return false;
  }
  return true;
}

std::optional<MapDraft> read_map(Scanner& scanner, std::span<const Path> folders, MtlMaterial& material) {
  Sampler sampler;
  while (read_option(scanner, sampler, material)) continue;
  const std::string_view written = scanner.name();
  if (written.empty() || written == ".") return std::nullopt;  // exporters write either for no texture
  MapDraft map = find_map(written, folders, material.missed, [&] { return scanner.place(written); });
  map.sampler = sampler;
  return map;
}

/// A material while its lines are being read.
struct OpenMaterial {
  MtlMaterial material;
  std::string_view name;
  std::optional<double> dissolve;      ///< d
  std::optional<double> transparency;  ///< Tr
  double density = 1;                  ///< Ni
  double illumination = 2;
};

void read_coefficient(Scanner& scanner, const MtlKeywords& row, bool is_map, std::span<const Path> folders,
                      MtlMaterial& material) {
  MaterialDraft& draft = material.draft;
  if (row.kind == of_metallic || row.kind == of_roughness) draft.material.specular_model = SpecularModel::ggx;
  if (is_map) {
    draft.maps[row.kind] = read_map(scanner, folders, material);
  } else if (row.pbr != nullptr) {
    const double written = scanner.number();
    const double taken = draft.material.pbr.*row.pbr = std::clamp(written, 0.0, 1.0);
    if (taken != written)
      add_note(material, fmt::format("{} {} is outside 0 to 1, and taken as {}", row.value, written, taken));
    draft.given.insert(coefficient_keys[row.kind].value);
  } else if (row.kind == ns) {
    draft.material.shininess = scanner.any_number();
  } else {
    draft.colors[row.kind] = read_color(scanner);
  }
}

void read_statement(Scanner& scanner, std::string_view word, std::span<const Path> folders, OpenMaterial& open) {
  std::string keyword = lower_case(word);
  if (keyword == "map_kn") keyword = "norm";
  if (keyword == "map_bump") keyword = "bump";
  const auto* row = std::ranges::find_if(mtl_keywords, [&](const MtlKeywords& one) {
    return equal_ignoring_case(one.value, keyword) || equal_ignoring_case(one.map, keyword);
  });
  if (row != mtl_keywords.end()) {
    read_coefficient(scanner, *row, is_map_keyword(keyword), folders, open.material);
  } else if (keyword == "ni" || keyword == "illum") {
    double& number = keyword == "ni" ? open.density : open.illumination;
    number = parse_number<double>(scanner.word()).value_or(number);
  } else if (keyword == "d" || keyword == "tr") {
    const std::string_view value = scanner.word();
    (keyword == "d" ? open.dissolve : open.transparency) =
        value == "-halo" ? scanner.number() : scanner.to_number(value);
  } else {
    skip_mtl_statement(scanner, keyword, word, open.material);
  }
}

/// Exporters of GGX materials choose `illum` by what it looks like, and the BRDF already reflects, so that is set
/// aside.
void add_ggx_values(double density, MaterialDraft& draft) {
  Material& material = draft.material;
  draft.phong_mirror_and_ior = {std::exchange(material.mirror, Color{0}), material.ior};
  material.ior = density > 1 && density <= 100 ? density : 1;
  for (const MtlKeywords& one : mtl_keywords) {
    if (one.pbr != nullptr && draft.maps[one.kind]) let_map_show(draft, one.kind);
  }
}

/// The models 0 and 1 have no highlight, 3 to 7 trace a reflection with Ks as its weight, and 6 and 7 refract too.
void add_effects(OpenMaterial& open) {
  MtlMaterial& material = open.material;
  MaterialDraft& draft = material.draft;
  const double opacity = std::clamp(open.dissolve.value_or(1 - open.transparency.value_or(0)), 0.0, 1.0);
  if (opacity < 1) draft.material.opacity = opacity;
  const double model = open.illumination;
  if (model == 4 && opacity == 1 && color_of(draft, ks) != Color{0}) {
    add_note(material, "illum 4 (glass) on an opaque material is taken as an exporter's habit, so it is no mirror");
  } else if (model < 2 && !is_ggx(draft.material) && color_of(draft, ks) != Color{0}) {
    add_note(material, fmt::format("illum {} has no highlight, so Ks is left out", model));
    draft.colors[ks] = Color{0};
  } else if (model >= 3 && model <= 7) {
    draft.material.mirror = draft.colors[ks].value_or(Color{0});
  }
  if ((model == 6 || model == 7) && open.density >= 0.01 && open.density <= 100) draft.material.ior = open.density;
  if (is_ggx(draft.material)) add_ggx_values(open.density, draft);
  if (!is_ggx(draft.material)) draft.material.pbr = {};
  const bool is_invisible = opacity == 0 && draft.material.ior == 1 && draft.material.mirror == Color{0};
  if (is_invisible && !open.dissolve) {
    draft.material.opacity = 1;
    add_note(material, "Tr 1 without a d is taken as an exporter's habit, so it is opaque");
  } else if (is_invisible) {
    material.warnings.push_back(
        {{draft.material.mtl},
         draft.material.name,
         "d 0 makes it invisible, though some exporters mean opaque by it",
         fmt::format("to see it, add --set 'materials{}.opacity=1'", path_step(draft.material.name))});
  }
  for (std::size_t i = 0; i < of_normal; ++i) {
    if (draft.maps[i]) draft.maps[i]->sampler.strength = 1;  // -bm means nothing there
  }
}

/// Many models name a bump map that did not travel with them, and look right without it.
void settle_bump_map(MtlMaterial& material) {
  std::optional<MapDraft>& bumps = material.draft.maps[of_bump];
  if (bumps && bumps->missing) {
    material.warnings.push_back(*bumps->missing);
    material.warnings.back().fix = "it is a bump map, so the model is drawn without it";
    bumps.reset();
  }
  if (bumps) bumps->may_hold_normals = true;
}

void close_material(OpenMaterial open, const Scanner& scanner, const Path& file, MtlLibrary& library) {
  MtlMaterial& material = open.material;
  add_effects(open);
  settle_bump_map(material);
  correct_habits(material.draft, file, material.notes);
  const auto [first, added] = library.try_emplace(std::string{open.name}, std::move(material));
  if (!added && first->second.warnings.empty()) {
    first->second.warnings.push_back(
        scanner.diagnostic(open.name, "this material is defined again; the first one is used"));
  }
}

}  // namespace

bool is_map_keyword(std::string_view word) {
  static const std::set<std::string_view> without_prefix{"bump", "decal", "disp", "norm", "refl"};
  return lower_case(word).starts_with("map_") || without_prefix.contains(lower_case(word));
}

std::vector<std::string_view> mtl_image_names(std::string_view text, const Path& file) {
  std::vector<std::string_view> names;
  Sampler sampler;
  MtlMaterial material;
  for (Scanner scanner{text, file}; scanner.next_line();) {
    if (!is_map_keyword(scanner.word())) continue;
    try {
      while (read_option(scanner, sampler, material)) continue;
      if (const std::string_view name = scanner.name(); !name.empty()) names.push_back(name);
    } catch (const InputError&) {
      continue;  // a statement that is not drawn need not be well formed
    }
  }
  return names;
}

MtlLibrary parse_mtl(std::string_view text, const Path& file, const Path& model_folder) {
  const std::array folders{file.parent_path(), model_folder};
  Scanner scanner{text, file};
  scanner.require_text();
  MtlLibrary library;
  std::optional<OpenMaterial> open;
  while (scanner.next_line()) {
    const std::string_view keyword = scanner.word();
    if (equal_ignoring_case(keyword, "newmtl")) {
      if (open) close_material(std::move(*open), scanner, file, library);
      const std::string_view name = scanner.name();
      open = OpenMaterial{{{{.name = std::string{name}, .mtl = file}}}, name};
    } else if (open) {
      read_statement(scanner, keyword, folders, *open);
    } else {
      scanner.fail(keyword, fmt::format("{:.40} belongs to no material", keyword),
                   "an MTL file starts with newmtl NAME");
    }
  }
  if (open) close_material(std::move(*open), scanner, file, library);
  return library;
}

}  // namespace lambent
