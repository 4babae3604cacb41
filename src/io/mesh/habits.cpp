#include <fmt/core.h>

#include <utility>

#include "io/mesh/model.h"

namespace lambent {

void correct_habits(MaterialDraft& draft, const Path& file, std::vector<Diagnostic>& notes) {
  const auto note = [&](std::string message) {
    notes.push_back({.place = {file.string()}, .key = draft.material.name, .message = std::move(message)});
  };
  if (draft.maps[ka] && draft.maps[kd] && draft.maps[ka]->file == draft.maps[kd]->file) draft.maps[ka].reset();
  if (draft.colors[ka] == Color{0} || draft.colors[ka] == Color{1}) {
    note(fmt::format("Ka {0} {0} {0} is taken as an exporter's habit and left out, so ambient has its default",
                     color_of(draft, ka).x));
    draft.colors[ka].reset();
  }
  if (draft.maps[kd] && draft.colors[kd] == Color{0}) {
    note("Kd 0 0 0 beside a diffuse map is taken as an exporter's habit and left out, so the map shows");
    draft.colors[kd].reset();
  }
  for (const Coefficient coefficient : {ks, ke}) {
    if (draft.maps[coefficient] && draft.colors[coefficient] == Color{0}) {
      note(fmt::format("its {} does not show, since {} is 0", coefficient_keys[coefficient].map,
                       coefficient_keys[coefficient].value));
    }
  }
  if (draft.maps[kd]) draft.maps[kd]->may_be_cut_out = true;
  const double written = draft.material.shininess;
  if (written > 0 && written <= limits::magnitude) return;
  draft.material.shininess = 0;
  if (color_of(draft, ks) != Color{0}) {
    note(fmt::format(
        "Ns {} beside a Ks is taken as an exporter's habit, so there is no highlight until a shininess is set",
        written));
    draft.specular_if_shiny = color_of(draft, ks);
    draft.colors[ks].reset();
  }
}

void settle_imported_material(MaterialDraft& draft, const Path& file, Model& model, double specular_strength) {
  for (const Coefficient i : {kd, ks, ke}) {
    if (draft.maps[i] && !draft.maps[i]->missing) draft.colors[i] = Color{1};  // a texture takes its colour's place
  }
  if (draft.colors[ks]) *draft.colors[ks] *= specular_strength;
  if (draft.material.shininess <= 2) draft.material.shininess = 0;  // no exponent, or the least that Maya allows
  const double opacity = std::exchange(draft.material.opacity, 1);
  if (std::optional<MapDraft>& map = draft.maps[of_opacity]; map && map->missing) {
    model.not_drawn.insert("transparency maps whose files are missing");
    map.reset();
  } else if (map) {
    if (draft.maps[kd] && draft.maps[kd]->file == map->file) map->alpha_only = true;
  } else if (opacity == 0) {
    model.not_drawn.insert("full transparency, by which many exporters mean none");
  } else if (opacity < 1) {
    draft.material.opacity = std::max(opacity, 0.0);
  }
  correct_habits(draft, file, model.notes);
  check_material_values(draft, file);
}

bool scale_byte_colors(std::span<Vec3f> colors) {
  float brightest = 0;
  for (const Vec3f& color : colors) {
    if (!is_sound(color)) continue;
    if (color != glm::floor(color)) return false;
    brightest = std::max({brightest, color.x, color.y, color.z});
  }
  if (brightest <= 1 || brightest > 255) return false;
  for (Vec3f& color : colors) color /= 255;
  return true;
}

}  // namespace lambent
