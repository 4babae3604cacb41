#include "library/probe_job.h"

#include <fmt/ranges.h>

#include "core/text.h"
#include "io/scene/write_material.h"
#include "render/probe.h"

namespace lambent {
namespace {

Json terms_json(const TermColors& terms) {
  Json json;
  for (const Coefficient term : all_terms) json[std::string{coefficient_keys[term].value}] = json_of(terms[term]);
  return json;
}

Json point_json(const Scene& scene, const ProbedPoint& point) {
  Json lights = Json::array();
  for (const ProbedLight& light : point.lights) {
    lights.push_back({{"name", label_of(scene.lights[lights.size()], lights.size())},
                      {"L", json_of(light.to_light)},
                      {uses_halfway(point.specular_model) ? "H" : "R", json_of(light.halfway_or_reflected)},
                      {"n_dot_l", light.n_dot_l},
                      {"attenuation", light.attenuation},
                      {"spot", light.spot},
                      {"highlight", light.highlight},
                      {"visible", light.visibility},
                      {"blocked_by", light.blocker ? Json(scene.objects[*light.blocker].name) : Json{}},
                      {"terms", terms_json(light.terms)}});
    if (has_fresnel(point.specular_model)) lights.back()["fresnel"] = light.fresnel;
  }
  Json json{{"object", point.object ? Json(scene.objects[*point.object].name) : Json{}},
            {"depth", point.depth},
            {"in_mirror", point.in_mirror},
            {"corner", point.corner ? Json(*point.corner) : Json{}},
            {"weight", json_of(point.weight)},
            {"P", json_of(point.position)},
            {"N", json_of(point.normal)},
            {"V", json_of(point.to_eye)},
            {"coefficients", terms_json(point.coefficients)},
            {"openness", point.openness},
            {"shininess", point.shininess},
            {"specular_model", word_for(point.specular_model)},
            {"lights", lights},
            {"terms", terms_json(point.terms)},
            {"sum", json_of(sum_of(point.terms))},
            {"color", json_of(point.color)}};
  if (point.fog_depth) json["fog_depth"] = *point.fog_depth;
  if (is_ggx(point.specular_model)) json.update({{"metallic", point.metallic}, {"roughness", point.roughness}});
  return json;
}

Json hit_json(const Scene& scene, const HitFacts& hit) {
  return {{"object", scene.objects[hit.object].name},
          {"object_id", hit.object},
          {"material", scene.materials[hit.material].name},
          {"material_id", hit.material},
          {"effects", effects_json(scene.materials[hit.material])},
          {"triangle", hit.triangle < 0 ? Json{} : Json(hit.triangle)},
          {"barycentric", hit.triangle < 0 ? Json{} : json_of(hit.barycentric)},
          {"position", json_of(hit.position)},
          {"normal", json_of(hit.normal)},
          {"geometric_normal", json_of(hit.geometric_normal)},
          {"uv", json_of(hit.uv)},
          {"depth", hit.depth},
          {"distance", hit.distance}};
}

Json probe_json(const Scene& scene, const Pixel& pixel, const Probe& probe) {
  const auto sample_json = [&](const ProbedSample& sample) {
    return Json{{"at", json_of(sample.at)},
                {"ray", {{"origin", json_of(sample.origin)}, {"direction", json_of(sample.direction)}}},
                {"hit", sample.hit ? hit_json(scene, *sample.hit) : Json{}},
                {"coverage", sample.coverage},
                {"points", json_list(sample.points, std::bind_front(point_json, std::cref(scene)))}};
  };
  return {{"pixel", json_of(pixel)},
          {"samples", json_list(probe.samples, sample_json)},
          {"terms", terms_json(probe.terms)},
          {"sum", json_of(sum_of(probe.terms))},
          {"bytes", scene.image.transparent ? json_of(probe.bytes) : json_of(glm::ivec3{probe.bytes})}};
}

// The text is made from that JSON. The scene only tells which of its values matter.

/// A word as it is, and a number or a vector to six digits.
std::string probed_text(const Json& value) {
  if (value.is_string()) return printable(value.get<std::string>());
  if (value.size() == 3) return vector_text(numbers_of(value), 6);
  if (value.is_array()) return fmt::format("[{:.6g}]", fmt::join(value.get<std::vector<double>>(), ", "));
  return fmt::format("{:.6g}", value.get<double>());
}

std::string line(int indent, std::string_view label, const Json& value) {
  return fmt::format("{:{}}{:<{}}{}\n", "", indent, label, 20 - indent, probed_text(value));
}

/// A line for each of the keys that the object has.
std::string lines_of(int indent, const Json& object, const Strings& keys) {
  std::string text;
  for (const std::string& key : keys) text += object.contains(key) ? line(indent, key, object[key]) : "";
  return text;
}

std::string terms_text(int indent, const Json& owner) {
  std::string text;
  for (const auto& term : owner["terms"].items()) text += line(indent, term.key(), term.value());
  return text + line(indent, "sum", owner["sum"]);
}

std::string light_text(const Json& light, LightType type) {
  const std::string heading = "    light " + probed_text(light["name"]) + ": ";
  const Json& terms = light["terms"];
  const double visible = light["visible"];
  std::string state = fmt::format("{:.4g} of it in sight", visible);
  if (type == LightType::hemisphere)
    return heading + "a hemisphere\n" + line(6, "N.up", light["n_dot_l"]) + lines_of(6, terms, {"ambient"});
  if (type == LightType::environment)
    return heading + "an environment, " + state + '\n' + lines_of(6, terms, {"diffuse", "specular"});
  if (visible >= 1) state = "in sight";
  if (visible <= 0) state = light["n_dot_l"] <= 0 ? "behind the surface" : "dark or out of reach";
  if (const Json& blocker = light["blocked_by"]; !blocker.is_null())
    state = (visible > 0 ? state + ", behind " : "blocked by ") + probed_text(blocker);
  std::string text = heading + state + '\n' + lines_of(6, light, {"L", "H", "R"}) + line(6, "N.L", light["n_dot_l"]);
  text += lines_of(6, light, {"highlight", "fresnel", "attenuation", type == LightType::spot ? "spot" : ""});
  return text + lines_of(6, terms, {numbers_of(terms["ambient"]) != Color{0} ? "ambient" : "", "diffuse", "specular"});
}

std::string point_heading(const Json& point) {
  const bool is_corner = !point["corner"].is_null();
  std::string heading = is_corner ? "corner " + point["corner"].dump() : "shaded at the hit";
  if (point["depth"] > 0 && !point["object"].is_null()) heading = probed_text(point["object"]) + ", " + heading;
  if (point["object"].is_null()) heading = "the background";
  if (point["depth"] > 0)
    heading += (point["in_mirror"] ? ", reflected at depth " : ", seen through at depth ") + point["depth"].dump();
  const Color weight = numbers_of(point["weight"]);
  return is_corner || weight != Color{1} ? heading + ", weight " + color_text(weight) : heading;
}

std::string point_text(const Scene& scene, const Json& point) {
  std::string text = "  " + point_heading(point) + '\n';
  if (point["object"].is_null()) return text + lines_of(4, point["terms"], {"emissive"});
  text += lines_of(4, point, {scene.shading.ambient_occlusion ? "openness" : "", "P", "N", "V"});
  const char* const gloss = point.contains("roughness") ? "roughness" : "shininess";
  for (const auto& term : point["coefficients"].items()) {
    if (term.key() != "specular" || !point.contains("metallic"))
      text += line(4, 'k' + term.key().substr(0, 1), term.value());
  }
  text += lines_of(4, point, {"metallic"});
  text += line(4, gloss, probed_text(point[gloss]) + ", " + probed_text(point["specular_model"]));
  for (std::size_t i = 0; i < point["lights"].size(); ++i) text += light_text(point["lights"][i], scene.lights[i].type);
  text += terms_text(4, point);
  if (point.contains("fog_depth")) text += line(4, "depth in fog", point["fog_depth"]);
  const bool is_finished = scene.fog || scene.image.exposure != 1 || scene.image.tone_map != ToneMap::none;
  return is_finished ? text + line(4, "final colour", point["color"]) : text;
}

std::string sample_text(const Scene& scene, const Json& sample) {
  const Json& ray = sample["ray"];
  std::string text = line(2, "ray", "from " + probed_text(ray["origin"]) + " along " + probed_text(ray["direction"]));
  const Json& hit = sample["hit"];
  if (hit.is_null()) return text;
  const Material& material = scene.materials[hit["material_id"]];
  text += line(2, "material", material.path.empty() ? "the default one" : material.path);
  for (const auto& [key, value] : hit["effects"].items())
    text += is_ggx(material) ? line(4, key + ' ', value_text(value)) : "";
  text += lines_of(2, hit, {hit["triangle"].is_null() ? "" : "barycentric", "uv"});
  text +=
      line(2, "depth",
           fmt::format("{:.7g}, at a distance of {:.7g}", hit["depth"].get<double>(), hit["distance"].get<double>()));
  for (const Json& point : sample["points"]) text += point_text(scene, point);
  return text;
}

std::string probe_text(const Scene& scene, const Json& probe, std::size_t detailed) {
  std::string text;
  for (std::size_t i = 0; i < probe["samples"].size(); ++i) {
    const Json& sample = probe["samples"][i];
    const Json& hit = sample["hit"];
    std::string met = hit.is_null() ? "nothing is hit" : probed_text(hit["object"]);
    if (!hit.is_null() && !hit["triangle"].is_null()) met += ", triangle " + hit["triangle"].dump();
    text +=
        fmt::format("sample {} at ({:.8g}): {}\n", i, fmt::join(sample["at"].get<std::vector<double>>(), ", "), met);
    if (i == detailed) text += sample_text(scene, sample);
  }
  text += fmt::format("pixel ({})\n", fmt::join(probe["pixel"].get<std::vector<int>>(), ", ")) + terms_text(2, probe);
  return text + line(2, "stored bytes", fmt::to_string(fmt::join(probe["bytes"].get<std::vector<int>>(), " ")));
}

}  // namespace

ProbeResult probe_pixel(const OpenScene& scene, const Pixel& pixel, std::optional<int> sample, const Monitor& monitor) {
  const LoadedScene loaded = load_scene(scene, monitor);
  const int samples = loaded.scene.image.samples;
  if (sample >= samples)
    throw InputError{fmt::format("--sample {}: a pixel has the samples 0 to {}", *sample, samples - 1)};
  const Probe probed = probe(build_stage(loaded.scene, scene, monitor), pixel);
  const auto first_hit =
      std::ranges::find_if(probed.samples, [](const ProbedSample& one) { return one.hit.has_value(); });
  const auto detailed = static_cast<std::size_t>(sample.value_or((first_hit - probed.samples.begin()) % samples));
  const std::optional<HitFacts>& hit = probed.samples[detailed].hit;
  const Json json = probe_json(loaded.scene, pixel, probed);
  return {json, probe_text(loaded.scene, json, detailed), hit ? std::optional{hit->material} : std::nullopt};
}

}  // namespace lambent
