#include "diagnose/mistakes/mistake_list.h"

namespace lambent {
namespace {

void add_mixed_up_materials(MistakeList& list) {
  list.rare("materials", "Set all of a material's uniforms before each draw call.");
  list.add({"The diffuse and specular colours are swapped."}, [](Material& material) {
    if (material.colors[ka] == material.colors[kd]) material.colors[ka] = material.colors[ks];
    std::swap(material.colors[kd], material.colors[ks]);
  });
  constexpr std::size_t most = 8;
  const std::vector<Material>& all = list.scene.materials;
  for (std::size_t i = 0; i < std::min(all.size(), most) && all.size() > 1; ++i) {
    const Cause cause{fmt::format("Every object has the coefficients of the material {}.", label_of(all[i]))};
    list.add(cause, [one = all[i]](Material& material) {
      material.colors = one.colors;
      material.shininess = one.shininess;
    });
  }
  list.add({"Every shininess is 0, as a uniform that is not set."}, [](Material& material) { material.shininess = 0; });
  list.fit({{{0}, {3}, {5}, {7}}, {1}}, [](Guess& guess, const FormValues& value) {
    const double shininess = to_digits(std::exp2(value[0]), 3);
    for (Material& material : guess.scene.materials) material.shininess = shininess;
    return Cause{.message = fmt::format("Every material has the shininess {}.", shininess), .value = {shininess}};
  });
}

void add_color_encoding(MistakeList& list) {
  list.rare("color-encoding", "Coefficients are linear light. Only textures and the output have an encoding.");
  const auto add = [&](std::string_view what, double (*wrong)(double)) {
    list.add({fmt::format("The materials' diffuse colours are {}.", what)}, [wrong](Material& material) {
      for (Color* color : {&material.colors[kd], &material.colors[ka]})
        *color = {wrong(color->x), wrong(color->y), wrong(color->z)};
    });
  };
  add("decoded as sRGB, though they are linear", [](double c) { return decode(c, Encoding::srgb); });
  add("decoded by pow(c, 2.2), though they are linear", [](double c) { return decode(c, {.gamma = 2.2}); });
  add("sRGB values that are not decoded", [](double c) { return encode(c, Encoding::srgb); });
}

/// Fits some of a material's coefficients: at most two colours, and the shininess.
void fit_material(MistakeList& list, std::size_t index, const std::vector<Coefficient>& coefficients) {
  const bool has_shininess = coefficients.back() == ns;
  Fitting fitting;
  std::fill_n(fitting.step.begin(), 3 * (coefficients.size() - (has_shininess ? 1 : 0)), 0.01);
  fitting.step[6] = has_shininess ? 0.05 : 0;
  list.fit(fitting, [=](Guess& guess, const FormValues& value) {
    Material& material = guess.scene.materials[index];
    const Material right = material;
    Cause cause{.subject = label_of(material)};
    std::vector<std::string> phrases;
    for (const Coefficient which : coefficients) {
      const std::string_view key = coefficient_keys[which].value;
      if (which == ns) {
        material.shininess *= std::exp(std::clamp(value[6], -12.0, 12.0));
        cause.value.push_back(material.shininess);
        cause.sets.push_back(fmt::format("{}.shininess={:.6g}", material.path, material.shininess));
        phrases.push_back(fmt::format("shininess {:.3g}, not {:.4g}", material.shininess, right.shininess));
        continue;
      }
      const Color color = glm::max(right.colors[which] + triple_at(value, cause.value.size()), 0.0);
      material.colors[which] = color;
      if (which == kd && right.colors[ka] == right.colors[kd]) material.colors[ka] = color;
      std::ranges::copy(numbers_in(color), std::back_inserter(cause.value));
      cause.sets.push_back(fmt::format("{}.{}={}", material.path, key, vector_text(color, 6)));
      phrases.push_back(fmt::format("{} {}, not {}", key, fitted_text(color, 1), vector_text(right.colors[which], 3)));
    }
    cause.message = fmt::format("The material {} has {}.", cause.subject, fmt::join(phrases, ", and "));
    return cause;
  });
}

void add_material_values(MistakeList& list) {
  list.values("material-value", "Hold the material's uniforms against the scene's values.");
  const std::span suspects{list.evidence.suspect_materials};  // one wrong material is among the worst two
  for (const std::size_t index : suspects.first(std::min<std::size_t>(suspects.size(), 2))) {
    for (const auto& coefficients : {std::vector{ns}, {kd}, {ks}, {ka}, {ke}, {ks, ns}, {kd, ks, ns}})
      fit_material(list, index, coefficients);
  }
}

}  // namespace

void list_material_mistakes(MistakeList& list) {
  list.stage = PipelineStage::lighting;
  for (const auto add : {add_mixed_up_materials, add_color_encoding, add_material_values}) add(list);
}

}  // namespace lambent
