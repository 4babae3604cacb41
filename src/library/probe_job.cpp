#include "library/probe_job.h"

#include <fmt/core.h>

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

const char* second_vector(const ProbedPoint& point) { return uses_halfway(point.specular_model) ? "H" : "R"; }

Json point_json(const Scene& scene, const ProbedPoint& point) {
  Json lights = Json::array();
  for (const ProbedLight& light : point.lights) {
    lights.push_back({{"name", label_of(scene.lights[lights.size()], lights.size())},
                      {"L", json_of(light.to_light)},
                      {second_vector(point), json_of(light.halfway_or_reflected)},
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

std::string line(int indent, std::string_view label, std::string_view text) {
  return fmt::format("{:{}}{:<{}}{}\n", "", indent, label, 20 - indent, printable(text));
}

std::string line(int indent, std::string_view label, const Vec3& vector) {
  return line(indent, label, vector_text(vector, 6));
}

std::string terms_text(int indent, const TermColors& terms) {
  std::string text;
  for (const Coefficient term : all_terms) text += line(indent, coefficient_keys[term].value, terms[term]);
  return text + line(indent, "sum", sum_of(terms));
}

std::string light_text(const Scene& scene, const ProbedPoint& point, std::size_t index) {
  const ProbedLight& light = point.lights[index];
  if (scene.lights[index].type == LightType::hemisphere) {
    return fmt::format("    light {}: a hemisphere\n", printable(label_of(scene.lights[index], index))) +
           line(6, "N.up", fmt::format("{:.6g}", light.n_dot_l)) + line(6, "ambient", light.terms[ka]);
  }
  if (scene.lights[index].type == LightType::environment) {
    return fmt::format("    light {}: an environment, {:.4g} of it in sight\n",
                       printable(label_of(scene.lights[index], index)), light.visibility) +
           line(6, "diffuse", light.terms[kd]) + line(6, "specular", light.terms[ks]);
  }
  std::string state = light.visibility > 0 ? "in sight" : "dark or out of reach";
  if (light.visibility == 0 && light.n_dot_l <= 0) state = "behind the surface";
  if (light.visibility > 0 && light.visibility < 1) state = fmt::format("{:.4g} of it in sight", light.visibility);
  if (light.blocker)
    state = (light.visibility > 0 ? state + ", behind " : "blocked by ") + scene.objects[*light.blocker].name;
  std::string text = fmt::format("    light {}\n", printable(label_of(scene.lights[index], index) + ": " + state));
  text += line(6, "L", light.to_light) + line(6, second_vector(point), light.halfway_or_reflected);
  text += line(6, "N.L", fmt::format("{:.6g}", light.n_dot_l)) +
          line(6, "highlight", fmt::format("{:.6g}", light.highlight));
  if (has_fresnel(point.specular_model)) text += line(6, "fresnel", fmt::format("{:.6g}", light.fresnel));
  text += line(6, "attenuation", fmt::format("{:.6g}", light.attenuation));
  if (scene.lights[index].type == LightType::spot) text += line(6, "spot", fmt::format("{:.6g}", light.spot));
  if (light.terms[ka] != Color{0}) text += line(6, "ambient", light.terms[ka]);
  return text + line(6, "diffuse", light.terms[kd]) + line(6, "specular", light.terms[ks]);
}

std::string point_text(const Scene& scene, const ProbedPoint& point) {
  std::string heading = point.corner ? fmt::format("corner {}", *point.corner) : "shaded at the hit";
  if (!point.object) heading = "the background";
  if (point.object && point.depth > 0) heading = scene.objects[*point.object].name + ", " + heading;
  if (point.depth > 0)
    heading += fmt::format(", {} at depth {}", point.in_mirror ? "reflected" : "seen through", point.depth);
  if (point.corner || point.weight != Color{1}) heading += ", weight " + color_text(point.weight);
  std::string text = "  " + printable(heading) + '\n';
  if (!point.object) return text + line(4, "emissive", point.terms[ke]);
  if (scene.shading.ambient_occlusion) text += line(4, "openness", fmt::format("{:.6g}", point.openness));
  text += line(4, "P", point.position) + line(4, "N", point.normal) + line(4, "V", point.to_eye);
  const bool ggx = is_ggx(point.specular_model);
  for (const Coefficient term : all_terms) {
    if (!ggx || term != ks)
      text += line(4, fmt::format("k{}", coefficient_keys[term].value[0]), point.coefficients[term]);
  }
  if (ggx) text += line(4, "metallic", fmt::format("{:.6g}", point.metallic));
  text += line(4, ggx ? "roughness" : "shininess",
               fmt::format("{:.6g}, {}", ggx ? point.roughness : point.shininess, word_for(point.specular_model)));
  for (std::size_t i = 0; i < point.lights.size(); ++i) text += light_text(scene, point, i);
  text += terms_text(4, point.terms);
  if (point.fog_depth) text += line(4, "depth in fog", fmt::format("{:.6g}", *point.fog_depth));
  const bool is_finished = scene.fog || scene.image.exposure != 1 || scene.image.tone_map != ToneMap::none;
  return is_finished ? text + line(4, "final colour", point.color) : text;
}

std::string sample_text(const Scene& scene, const ProbedSample& sample) {
  std::string text =
      line(2, "ray", fmt::format("from {} along {}", vector_text(sample.origin, 6), vector_text(sample.direction, 6)));
  if (!sample.hit) return text;
  const HitFacts& hit = *sample.hit;
  const Material& material = scene.materials[hit.material];
  text += line(2, "material", material.path.empty() ? "the default one" : material.path);
  const Json values = is_ggx(material) ? effects_json(material) : Json::object();
  for (const auto& [key, value] : values.items()) text += line(4, key + ' ', value_text(value));
  if (hit.triangle >= 0) text += line(2, "barycentric", hit.barycentric);
  text += line(2, "uv", fmt::format("[{:.6g}, {:.6g}]", hit.uv.x, hit.uv.y));
  text += line(2, "depth", fmt::format("{:.7g}, at a distance of {:.7g}", hit.depth, hit.distance));
  for (const ProbedPoint& point : sample.points) text += point_text(scene, point);
  return text;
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

std::string probe_text(const Scene& scene, const Pixel& pixel, const Probe& probe, std::size_t detailed) {
  std::string text;
  for (std::size_t i = 0; i < probe.samples.size(); ++i) {
    const ProbedSample& sample = probe.samples[i];
    std::string met = sample.hit ? printable(scene.objects[sample.hit->object].name) : "nothing is hit";
    if (sample.hit && sample.hit->triangle >= 0) met += fmt::format(", triangle {}", sample.hit->triangle);
    text += fmt::format("sample {} at ({:.8g}, {:.8g}): {}\n", i, sample.at.x, sample.at.y, met);
    if (i == detailed) text += sample_text(scene, sample);
  }
  const glm::ivec4& bytes = probe.bytes;
  return text + fmt::format("pixel ({}, {})\n", pixel.x, pixel.y) + terms_text(2, probe.terms) +
         line(2, "stored bytes",
              fmt::format("{} {} {}{}", bytes.x, bytes.y, bytes.z,
                          scene.image.transparent ? fmt::format(" {}", bytes.w) : ""));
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
  return {probe_json(loaded.scene, pixel, probed), probe_text(loaded.scene, pixel, probed, detailed),
          hit ? std::optional{hit->material} : std::nullopt};
}

}  // namespace lambent
