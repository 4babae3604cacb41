#include "diagnose/mistakes/mistake_list.h"

namespace lambent {
namespace {

void add_wrong_coefficients(MistakeList& list) {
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

  list.rare("color-encoding", "Coefficients are linear light. Only textures and the output have an encoding.");
  const auto add = [&](std::string_view what, Color (*convert)(const Color&, Encoding), Encoding encoding) {
    list.add({fmt::format("The materials' diffuse colours are {}.", what)}, [=](Material& material) {
      for (const Coefficient term : {kd, ka}) material.colors[term] = convert(material.colors[term], encoding);
    });
  };
  add("decoded as sRGB, though they are linear", decode, Encoding::srgb);
  add("decoded by pow(c, 2.2), though they are linear", decode, {.gamma = 2.2});
  add("sRGB values that are not decoded", encode, Encoding::srgb);
}

void add_material_values(MistakeList& list) {
  list.values("material-value", "Hold the material's uniforms against the scene's values.");
  const std::span suspects{list.evidence.suspect_materials};  // one wrong material is among the worst two
  for (const std::size_t index : suspects.first(std::min<std::size_t>(suspects.size(), 2))) {
    const auto add = [&](const Words& names, std::size_t numbers) {
      Fitting fitting;
      std::fill_n(fitting.step.begin(), numbers, 0.01);
      if (names.back() == "shininess") fitting.step.at(numbers - 1) = 0.05;
      const auto keys_in = [index](Scene& scene) { return linked_keys_of(scene.materials[index]); };
      fit_keys(list, "material", label_of(list.scene.materials[index]), keys_in, names, fitting);
    };
    const bool is_pbr = is_ggx(list.scene.materials[index]);
    add({is_pbr ? "roughness" : "shininess"}, 1);
    for (const char* color : {"diffuse", "specular", "ambient", "emissive"}) add({color}, 3);
    if (is_pbr) add({"metallic"}, 1);
    if (!is_pbr) add({"specular", "shininess"}, 4);
    if (!is_pbr) add({"diffuse", "specular", "shininess"}, 7);
  }
}

void add_roughness(MistakeList& list) {
  list.rare("roughness", "a = roughness * roughness, and D takes a * a.");
  const auto add = list.setter(&ShaderSteps::ggx_change);
  add("The roughness is not squared: a = roughness.",
      [](GgxPoint& p, Coefficient) { p.roughness = std::sqrt(p.roughness); });
  add("The roughness is squared once too often.", [](GgxPoint& p, Coefficient) { p.roughness *= p.roughness; });
  add("The roughness is read as a glossiness, 1 - roughness.",
      [](GgxPoint& p, Coefficient) { p.k = karis_k(p.roughness = 1 - p.roughness); });

  list.rare("masking", "Under lamps, ggx_schlick has k = (roughness + 1)^2 / 8, and ggx has Smith's correlated G.");
  add("G has k = roughness^2 / 2, which is for environments.",
      [](GgxPoint& p, Coefficient) { p.k = p.roughness * p.roughness / 2; });
  add("G has k = (roughness^2 + 1)^2 / 8.", [](GgxPoint& p, Coefficient) { p.k = karis_k(p.roughness * p.roughness); });
  add("G has k = roughness / 2.", [](GgxPoint& p, Coefficient) { p.k = p.roughness / 2; });
  add("G has k = roughness.", [](GgxPoint& p, Coefficient) { p.k = p.roughness; });
  add("G is left out.", [](GgxPoint& p, Coefficient) { p.k = 0; });
}

/// Makes the point a non-metal with this F0, and this share of its base colour.
void set_layers(GgxPoint& point, const Vec3f& f0, float diffuse_share) {
  point.reflectance = f0;
  point.base *= diffuse_share;
  point.metallic = 0;
}

void add_ggx_layers(MistakeList& list) {
  list.rare("metallic", "F0 = mix(vec3(0.04), albedo, metallic); kd = (1.0 - F) * (1.0 - metallic).");
  const auto add = list.setter(&ShaderSteps::ggx_change);
  add("F0 is not mixed with the albedo: metals reflect as little as non-metals.",
      [](GgxPoint& p, Coefficient) { set_layers(p, p.reflectance, 1 - p.metallic); });
  add("F0 is the albedo, even for non-metals.", [](GgxPoint& p, Coefficient) { p.reflectance = p.base; });
  add("The diffuse term is not scaled by 1 - metallic.",
      [](GgxPoint& p, Coefficient) { set_layers(p, glm::mix(p.reflectance, p.base, p.metallic), 1); });
  add("The diffuse term is not scaled by 1 - F.", [](GgxPoint& p, Coefficient term) {
    if (term != kd) return;
    set_layers(p, Vec3f{0}, 1 - p.metallic);
    p.specular_strength = 0;
  });

  list.rare("pbr-channels", "In one map, roughness is green and metallic is blue.");
  const auto add_order = [&](const char* message, const char* order) {
    add_other_texels(list, {message}, maps_of(of_metallic_roughness), std::bind_front(swizzled_texel, order));
  };
  add_order("The channels of metallic and roughness are swapped.", "RBG");
  add_order("Metallic is read from the red channel.", "RGR");
  add_order("Roughness is read from the red channel, and metallic from the green.", "RRG");
  list.add({"Metallic and roughness are swapped."}, [](Material& material) {
    std::swap(material.pbr.metallic, material.pbr.roughness);
    std::swap(material.maps[of_metallic], material.maps[of_roughness]);
  });

  list.rare("missing-pi", "The diffuse term is albedo / pi, and D is divided by pi too.").repeats = true;
  for (const auto& [name, color] : {std::pair{"The diffuse term", &Light::color}, {"D", &Light::specular}}) {
    list.add({fmt::format("{} is not divided by pi.", name)}, [color = color](Guess& guess) {
      for (Light& light : guess.scene.lights) light.*color *= pi;
    });
  }
}

}  // namespace

void list_material_mistakes(MistakeList& list) {
  list.stage = PipelineStage::lighting;
  for (const auto add : {add_wrong_coefficients, add_material_values}) add(list);
  if (!has_ggx(list.scene)) return;
  for (const auto add : {add_roughness, add_ggx_layers}) add(list);
}

}  // namespace lambent
