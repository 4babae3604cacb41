#include "diagnose/mistakes/mistake_list.h"

// The mistakes in what multiplies a term are generated: each factor, on each set of terms, with each wrong use.
namespace lambent {
namespace {

/// Factors that a programmer has in one variable.
struct NamedFactor {
  std::string_view name;
  std::vector<Factor> factors;
  bool may_invert = false;
};

std::vector<NamedFactor> named_factors() {
  using enum Factor;
  return {{"N.L", {cosine}},
          {"the attenuation", {attenuation}, true},
          {"the spot's factor", {spot}, true},
          {"the shadow", {shadow}, true},
          {"the light's colour", {light_color}},
          {"the material's colour", {own_color}},
          {"the texture", {own_map}},
          {"the material's colour and texture", {own_color, own_map}},
          {"the diffuse colour", {diffuse_color}},
          {"the diffuse texture", {diffuse_map}},
          {"the albedo (the diffuse colour and texture)", {diffuse_color, diffuse_map}}};
}

/// One factor's use in some terms: for one light, or else for all.
struct FactorSlip {
  NamedFactor factor;
  std::vector<Coefficient> terms;
  FactorUse use;
  std::optional<std::size_t> light;
};

std::string slip_text(const Scene& scene, const FactorSlip& slip) {
  const Words words = list_of(slip.terms, [](Coefficient term) { return coefficient_keys[term].value; });
  const std::string terms =
      fmt::format("The {} {}", list_words(words, "and"), words.size() > 1 ? "terms are" : "term is");
  const std::string factor =
      std::string{slip.factor.name} +
      (slip.light ? " of light " + label_of(scene.lights[*slip.light], *slip.light) : std::string{});
  switch (slip.use) {
    case FactorUse::left_out: return fmt::format("{} not multiplied by {}.", terms, factor);
    case FactorUse::once: return fmt::format("{} multiplied by {}.", terms, factor);
    case FactorUse::twice: return fmt::format("{} multiplied by {} twice.", terms, factor);
    case FactorUse::inverted: break;
  }
  if (slip.factor.factors[0] == Factor::attenuation) return fmt::format("{} divided by {}.", terms, factor);
  return fmt::format("The test for {} is inverted: what should be lit is dark, and the other way round.", factor);
}

void add_slip(MistakeList& list, const FactorSlip& slip) {
  const std::vector<Factor>& factors = slip.factor.factors;
  Form& form = list.add({slip_text(list.scene, slip), std::string{slip.factor.name}}, [slip](ShaderSteps& steps) {
    const auto change = [&](FactorUses& uses) {
      for (const Coefficient term : slip.terms) {
        for (const Factor factor : slip.factor.factors) use_of(uses, term, factor) = slip.use;
      }
    };
    if (!is_of_light(slip.factor.factors[0])) return change(steps.material_uses);
    if (slip.light) return change(steps.light_uses[*slip.light]);
    std::ranges::for_each(steps.light_uses, change);
  });
  if (factors[0] == Factor::shadow) form.stage = PipelineStage::shadows;
  if (factors == std::vector{Factor::own_map} && std::ranges::count(slip.terms, kd) > 0)
    form.stage = PipelineStage::texture;
}

/// Whether the slip differs from the right way in each of its terms, and is not another slip in other words.
bool is_distinct_slip(const FactorSlip& slip) {
  FactorUses right = right_factor_uses();
  const Factor first = slip.factor.factors[0];
  if (slip.use == FactorUse::inverted) return slip.factor.may_invert && slip.terms == std::vector{kd, ks};
  const FactorUse before = slip.use == FactorUse::once ? FactorUse::left_out : FactorUse::once;
  return std::ranges::all_of(slip.terms, [&](Coefficient term) {
    const bool is_own = first >= Factor::diffuse_color && (term == kd || term == ka);
    return use_of(right, term, first) == before && !is_own;
  });
}

/// For all lights, and for each of those that have the factor. A slip in one term of one light among several is too
/// unlikely, unless that term is the ambient one.
void add_slip_for_lights(MistakeList& list, const FactorSlip& slip) {
  const std::vector<std::size_t> lights = lights_to_try(list.scene, slip.factor.factors[0]);
  if (lights.size() > 1) add_slip(list, slip);
  if (lights.size() > 1 && slip.terms.size() == 1 && slip.terms[0] != ka) return;
  for (const std::size_t light : lights) add_slip(list, {slip.factor, slip.terms, slip.use, light});
}

void add_slips(MistakeList& list, std::string_view id, FactorUse use, std::string_view fix) {
  list.rare(id, fix).repeats = use == FactorUse::left_out || use == FactorUse::once;
  for (const NamedFactor& factor : named_factors()) {
    const bool reads_map = factor.factors == std::vector{Factor::own_map} || factor.factors[0] == Factor::diffuse_map;
    for (const auto& terms : {std::vector{kd, ks}, {ka, kd}, {kd}, {ks}, {ka}, {ke}}) {
      const FactorSlip slip{factor, terms, use};
      if (!is_distinct_slip(slip) || (reads_map && !is_textured(list.scene))) continue;
      if (!is_of_light(factor.factors[0])) {
        add_slip(list, slip);
      } else if (terms[0] != ke) {
        add_slip_for_lights(list, slip);
      }
    }
  }
}

void add_factor_of_other_light(MistakeList& list) {
  list.rare(
      "factor-of-other-light",
      "Each light has its own factors: check the index, and what is carried from one turn of the loop to the next.");
  for (const NamedFactor& named : named_factors()) {
    const Factor factor = named.factors[0];
    if (!is_of_light(factor)) continue;
    for (const std::size_t light : lights_to_try(list.scene, factor)) {
      const std::string label = label_of(list.scene.lights[light], light);
      Form& form = list.add({fmt::format("Every light is multiplied by {} of light {}.", named.name, label), label},
                            [=](ShaderSteps& steps) { steps.taken_from[static_cast<std::size_t>(factor)] = light; });
      if (factor == Factor::shadow) form.stage = PipelineStage::shadows;
    }
  }
}

void add_ambient_per_light(MistakeList& list) {
  list.rare("ambient-per-light", "Add the ambient term once, before the loop over lights.");
  const auto add = [&](std::string_view how, const std::vector<Factor>& factors) {
    list.add({fmt::format("The ambient term is added once for each light{}.", how)}, [=](ShaderSteps& steps) {
      steps.ambient_per_light = true;
      for (FactorUses& uses : steps.light_uses) {
        for (const Factor factor : factors) use_of(uses, ka, factor) = FactorUse::once;
      }
    });
  };
  add("", {});
  add(", and attenuated with it", {Factor::attenuation, Factor::spot});
  add(", times its colour", {Factor::light_color});
  add(", times its colour and attenuation", {Factor::light_color, Factor::attenuation, Factor::spot});
}

}  // namespace

void list_factor_mistakes(MistakeList& list) {
  list.stage = PipelineStage::lighting;
  constexpr std::string_view equation =
      "Each light adds colour * attenuation * spot * shadow * (albedo * max(dot(N, L), 0.0) + ks * highlight). Ambient "
      "is ambient * albedo.";
  add_slips(list, "factor-left-out", FactorUse::left_out, equation);
  add_slips(list, "factor-misapplied", FactorUse::once, equation);
  add_slips(list, "factor-twice", FactorUse::twice, equation);
  add_slips(list, "factor-inverted", FactorUse::inverted,
            "A point is lit if its depth is no more than the shadow map holds, and if its cosine is above the cone's. "
            "Attenuation is 1 / (...).");
  if (list.scene.lights.size() < 2) return;
  add_factor_of_other_light(list);
  add_ambient_per_light(list);
}

}  // namespace lambent
