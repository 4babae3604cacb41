#include "library/probe_job.h"

#include <fmt/ranges.h>

#include "core/text.h"
#include "io/scene/write_material.h"

namespace lambent {
namespace {

// The text is made from the probe's JSON. The scene only tells which of its values matter.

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
  const Json json = probe(build_stage(loaded.scene, scene, monitor), pixel);
  const Json& all = json["samples"];
  const auto first_hit = std::find_if(all.begin(), all.end(), [](const Json& one) { return !one["hit"].is_null(); });
  const auto detailed = static_cast<std::size_t>(sample.value_or((first_hit - all.begin()) % samples));
  const Json& hit = all[detailed]["hit"];
  return {json, probe_text(loaded.scene, json, detailed), hit.is_null() ? Json{} : hit["material_id"]};
}

}  // namespace lambent
