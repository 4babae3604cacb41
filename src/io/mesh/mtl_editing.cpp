#include "io/mesh/mtl_editing.h"

#include <fmt/format.h>

#include "core/text.h"
#include "io/mesh/companions.h"
#include "io/mesh/mtl.h"

namespace lambent {
namespace {

struct Statement {
  std::string_view arguments;  ///< of the last statement with some keyword; empty if there is none
  std::size_t last_line = 0;   ///< where the last statement of any kind starts
};

std::size_t offset_in(std::string_view text, std::string_view part) {
  return static_cast<std::size_t>(part.data() - text.data());
}

Statement find_statement(const std::string& text, std::string_view keyword) {
  Statement statement;
  for (Scanner scanner{text, {}}; scanner.next_line();) {
    const std::string_view word = scanner.word();
    statement.last_line = offset_in(text, word);
    if (equal_ignoring_case(word, keyword) && scanner.has_word()) statement.arguments = scanner.words();
  }
  return statement;
}

/// Replaces the statement's arguments, or adds it after the material's last one, laid out alike.
void set_statement(std::string& text, std::string_view keyword, const std::string& arguments) {
  const Statement old = find_statement(text, keyword);
  if (!old.arguments.empty()) {
    text.replace(offset_in(text, old.arguments), old.arguments.size(), arguments);
    return;
  }
  Scanner scanner{text, {}};
  scanner.rewind(old.last_line);
  scanner.words();  // past any continued line
  const std::size_t end = std::min(text.find_first_of("\r\n", scanner.offset()), text.size());
  const std::size_t indent = text.find_last_not_of(" \t", old.last_line - 1) + 1;
  const std::string blanks = old.last_line == 0 ? "" : text.substr(indent, old.last_line - indent);
  const std::string_view line_break = text.find("\r\n") != std::string::npos ? "\r\n" : "\n";
  text.insert(end, fmt::format("{}{}{} {}", line_break, blanks, keyword, arguments));
}

/// The reader drops some exact values as exporters' habits, so these are written a hair off.
std::string coefficient_text(const Material& material, Coefficient coefficient) {
  constexpr double hair = 1e-6;
  Color value = value_of(material, coefficient);
  if (coefficient == ns) return fmt::format("{:.6g}", std::max(value.x, hair));
  if (coefficient == ka && value == Color{1}) value -= hair;
  if ((coefficient == ka || (coefficient == kd && material.maps[kd].image)) && value == Color{0}) value += hair;
  return fmt::format("{:.6g} {:.6g} {:.6g}", value.x, value.y, value.z);
}

std::string map_text(const Texture& map, const Path& folder) {
  const Sampler& sampler = map.sampler;
  std::string text;
  if (sampler.scale != Vec2{1}) text += fmt::format("-s {} {} 1 ", sampler.scale.x, sampler.scale.y);
  if (sampler.offset != Vec2{0}) text += fmt::format("-o {} {} 0 ", sampler.offset.x, sampler.offset.y);
  if (sampler.wrap_u == Wrap::clamp) text += "-clamp on ";
  if (sampler.strength != 1) text += fmt::format("-bm {} ", sampler.strength);
  return text + printable(seen_from(folder, map.file).generic_string());
}

/// Only the models from 2 up have a highlight, 3 to 7 mirror with Ks as the weight, and 6 and 7 refract.
void set_illumination(std::string& text, const Material& material, bool for_effects) {
  const Color& specular = material.colors[ks];
  const double old = parse_number<double>(find_statement(text, "illum").arguments).value_or(2);
  if (!for_effects) {
    if (old < 2 && specular != Color{0}) set_statement(text, "illum", "2");
  } else if (material.ior != 1 && material.mirror == specular) {
    set_statement(text, "illum", "7");
  } else if (material.mirror == Color{0} || material.mirror == specular) {
    set_statement(text, "illum", material.mirror == Color{0} ? "2" : "3");
  }
}

}  // namespace

MtlPieces::MtlPieces(const std::string& text, const Path& file)
    : line_break_{text.find("\r\n") != std::string::npos ? "\r\n" : "\n"} {
  std::size_t start = 0;
  for (Scanner scanner{text, file}; scanner.next_line();) {
    const std::string_view word = scanner.word();
    if (!equal_ignoring_case(word, "newmtl")) continue;
    pieces_.push_back(text.substr(start, offset_in(text, word) - start));
    start = offset_in(text, word);
    indices_.emplace(scanner.name(), pieces_.size());
  }
  pieces_.push_back(text.substr(start));
}

std::string& MtlPieces::operator[](const std::string& name) {
  const auto [entry, is_new] = indices_.emplace(name, pieces_.size());
  if (is_new) {
    std::string& last = pieces_.back();
    if (!last.empty()) last += is_line_break(last.back()) ? line_break_ : line_break_ + line_break_;
    pieces_.push_back(fmt::format("newmtl {0}{1}illum 2{1}", name, line_break_));
  }
  return pieces_[entry->second];
}

std::string MtlPieces::text() const { return fmt::format("{}", fmt::join(pieces_, "")); }

std::string with_mtl_value(std::string text, const Path& file, const Material& material, std::string_view key) {
  for (const auto& [kind, keyword, map_keyword, pbr] : mtl_keywords) {
    const bool makes_it_ggx = key == "specular_model" && is_ggx(material) && kind == of_roughness;
    if (!keyword.empty() && (key == coefficient_keys[kind].value || makes_it_ggx))
      set_statement(text, keyword,
                    pbr != nullptr ? fmt::format("{:.6g}", material.pbr.*pbr) : coefficient_text(material, kind));
    if (key == coefficient_keys[kind].map && !material.maps[kind].file.empty())
      set_statement(text, map_keyword, map_text(material.maps[kind], std::filesystem::absolute(file).parent_path()));
  }
  if (key == "opacity") set_statement(text, "d", fmt::format("{:.6g}", material.opacity));
  if (key == "ior") set_statement(text, "Ni", fmt::format("{:.6g}", material.ior));
  set_illumination(text, material, (key == "mirror" || key == "ior") && !is_ggx(material));
  return text;
}

std::string without_stale_maps(const std::string& text, const Path& file, const Material& material) {
  std::string kept;
  std::size_t copied = 0;
  for (Scanner scanner{text, file}; scanner.next_line();) {
    const std::string_view word = scanner.word();
    const std::string keyword = lower_case(word);
    if (!is_map_keyword(keyword)) continue;
    scanner.words();  // past any continued line
    const std::size_t start = text.find_last_not_of(" \t\r\n", offset_in(text, word) - 1) + 1;
    const std::size_t end = std::min(text.find_first_of("\r\n", scanner.offset()), text.size());
    const MtlMaterial alone =
        parse_mtl("newmtl m\n" + text.substr(start, end - start), file, file.parent_path()).at("m");
    bool is_stale = keyword.ends_with("bump") && !alone.draft.maps[of_bump];  // the reader drops a missing one
    for (std::size_t i = 0; i < map_count; ++i) {
      if (const auto& map = alone.draft.maps[i]) is_stale = is_stale || map->missing || !material.maps[i].image;
    }
    if (!is_stale) continue;
    kept += text.substr(copied, start - copied);
    copied = end;
  }
  return kept + text.substr(copied);
}

std::string rebased_mtl(const std::string& text, const Path& file, const Path& model_folder, const Path& new_folder) {
  std::string rebased;
  std::size_t copied = 0;
  for (const std::string_view name : mtl_image_names(text, file)) {
    const std::optional<Path> found = find_companion(name, std::array{file.parent_path(), model_folder}).found;
    if (std::error_code ignored; !found || equivalent(*found, path_from(new_folder, name), ignored)) continue;
    rebased += text.substr(copied, offset_in(text, name) - copied) + seen_from(new_folder, *found).generic_string();
    copied = offset_in(text, name) + name.size();
  }
  return rebased + text.substr(copied);
}

}  // namespace lambent
