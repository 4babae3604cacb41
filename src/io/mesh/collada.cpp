#include "io/mesh/collada.h"

#include <fmt/core.h>

#include "core/limits.h"
#include "core/text.h"
#include "io/mesh/xml_tags.h"

namespace lambent {
namespace {

/// An element of a file's text.
struct ColladaElement {
  std::string_view text;
  const Path& file;
  std::span<const XmlTag> tags;
};

[[noreturn]] void fail_at_tag(const ColladaElement& element, const XmlTag& tag, std::string message) {
  const auto offset = static_cast<std::size_t>(tag.whole.data() - element.text.data());
  throw InputError{Diagnostic{.place = place_in(element.file, element.text, offset), .message = std::move(message)}};
}

bool has_tag(const ColladaElement& element, std::string_view name) {
  return std::ranges::count(element.tags, name, &XmlTag::name) > 0;
}

/// The first `count` numbers in the first tag of that name, if there is one.
std::optional<Vec3> numbers_in_tag(const ColladaElement& element, std::string_view name, int count) {
  const auto tag = std::ranges::find(element.tags, name, &XmlTag::name);
  if (tag == element.tags.end()) return std::nullopt;
  Vec3 numbers{0};
  std::string_view rest = tag->content;
  for (int i = 0; i < count; ++i) {
    rest = trimmed(rest);
    std::string word{rest.substr(0, rest.find_first_of(" \t\r\n"))};
    rest.remove_prefix(word.size());
    std::ranges::replace(word, ',', '.');  // some exporters write in their user's locale
    numbers[i] = parse_number<double>(word).value_or(infinity);
    if (!(std::abs(numbers[i]) <= limits::magnitude))
      fail_at_tag(element, *tag,
                  fmt::format("expected {} in {}", counted(static_cast<std::size_t>(count), "finite number"), name));
  }
  return numbers;
}

std::optional<double> number_in_tag(const ColladaElement& element, std::string_view name) {
  const std::optional<Vec3> numbers = numbers_in_tag(element, name, 1);
  return numbers ? std::optional{numbers->x} : std::nullopt;
}

LookAtCamera collada_camera(const ColladaElement& element) {
  const auto number = [&](std::string_view name) { return number_in_tag(element, name); };
  LookAtCamera camera{.position = Vec3{0}, .look_at = {0, 0, -1}};
  camera.near = number("znear").value_or(camera.near);
  camera.far = number("zfar").value_or(camera.far);
  if (has_tag(element, "orthographic")) {
    const double aspect = number("aspect_ratio").value_or(1);
    camera.lens =
        Orthographic{2 * std::abs(number("ymag").value_or(number("xmag").value_or(1) / (aspect > 0 ? aspect : 1)))};
  } else if (const std::optional<double> across = number("xfov")) {
    camera.lens = Perspective{*across, ScreenAxis::x};
  } else if (const std::optional<double> up = number("yfov")) {
    camera.lens = Perspective{*up, ScreenAxis::y};
  }
  return camera;
}

/// Collada's angles span the whole cone. 3ds Max and Maya add where the light's edge fades.
void add_collada_cone(const ColladaElement& element, Light& light) {
  const auto number = [&](std::string_view name) { return number_in_tag(element, name); };
  const double plain = number("falloff_angle").value_or(180);
  const double inner = number("hotspot_beam").value_or(plain);
  const double outer =
      number("outer_cone").value_or(number("falloff").value_or(plain + number("penumbra_angle").value_or(0)));
  light.outer_angle = std::clamp(std::max(inner, outer) / 2, 0.0, 180.0);
  light.inner_angle = std::clamp(std::min(inner, outer) / 2, 0.0, light.outer_angle);
  light.exponent = std::max(number("falloff_exponent").value_or(0), 0.0);
}

Light collada_light(const ColladaElement& element) {
  const auto number = [&](std::string_view name, double fallback) {
    return std::max(number_in_tag(element, name).value_or(fallback), 0.0);
  };
  const Color color = glm::max(numbers_in_tag(element, "color", 3).value_or(Color{1}), 0.0) * number("intensity", 1);
  if (has_tag(element, "ambient"))
    return {.type = LightType::directional, .color = Color{0}, .specular = Color{0}, .ambient = color};
  Light light{.type = LightType::directional, .color = color, .specular = color};
  if (has_tag(element, "directional")) return light;
  light.type = has_tag(element, "spot") ? LightType::spot : LightType::point;
  light.attenuation = {number("constant_attenuation", 1), number("linear_attenuation", 0),
                       number("quadratic_attenuation", 0)};
  if (light.type == LightType::spot) add_collada_cone(element, light);
  return light;
}

/// The kind of element that a tag such as instance_geometry refers to; empty for any other tag.
std::string_view instanced_kind(const XmlTag& tag) {
  constexpr std::string_view prefix = "instance_";
  constexpr std::array<std::string_view, 5> kinds{"geometry", "controller", "node", "camera", "light"};
  if (!tag.name.starts_with(prefix)) return {};
  const auto* kind = std::ranges::find(kinds, tag.name.substr(prefix.size()));
  return kind == kinds.end() ? std::string_view{} : *kind;
}

/// The index of each start tag that can be referred to, by its kind and its id. Exporters refer to nodes by name too.
using ColladaIds = std::map<std::pair<std::string_view, std::string_view>, std::size_t>;

ColladaIds collada_ids(std::span<const XmlTag> tags) {
  ColladaIds ids;
  for (std::size_t i = 0; i < tags.size(); ++i) {
    std::string_view kind = tags[i].name;
    if (kind == "visual_scene") kind = "node";
    if (kind == "controller") kind = "geometry";
    if (kind != "node" && kind != "geometry" && kind != "camera" && kind != "light") continue;
    ids.try_emplace({kind, xml_attribute(tags[i], "id")}, i);
    if (kind == "node") ids.try_emplace({kind, xml_attribute(tags[i], "name")}, i);
  }
  return ids;
}

/// What is to stand in place of an instance of a camera or a light, which is added to the fixtures.
std::string add_fixture(const ColladaElement& definition, ColladaFixtures& fixtures) {
  const std::string name = fmt::format("lambent-fixture-{}", fixtures.cameras.size() + fixtures.lights.size());
  if (definition.tags[0].name == "camera") {
    fixtures.cameras[name] = collada_camera(definition);
  } else {
    fixtures.lights[name] = collada_light(definition);
  }
  return fmt::format(R"(<node id="{0}" name="{0}"/>)", name);
}

/// Whether the tags start with an image or an init_from that names nothing, on which Assimp aborts.
bool is_empty_source(std::span<const XmlTag> tags) {
  if (tags[0].name != "image" && tags[0].name != "init_from") return false;
  const auto is_blank = [](const XmlTag& tag) { return trimmed(tag.content).empty(); };
  const std::span element = xml_element(tags);
  return std::ranges::all_of(element.first(element.size() - 1), is_blank);
}

}  // namespace

ColladaFixtures prepare_collada(std::string& text, const Path& file) {
  if (const std::size_t zero = text.find('\0'); zero != std::string::npos)
    throw InputError{not_utf8(place_in(file, text, zero))};
  const std::vector<XmlTag> all_tags = xml_tags(text);
  const std::span tags{all_tags};
  if (std::ranges::count(tags, "/COLLADA", &XmlTag::name) == 0)
    fail_in(file, "it is cut off, or no Collada file: it does not end in </COLLADA>");
  const ColladaIds ids = collada_ids(tags);
  ColladaFixtures fixtures;
  std::string rewritten;
  std::size_t copied = 0;
  const auto offset_of = [&](const XmlTag& tag) { return static_cast<std::size_t>(tag.whole.data() - text.data()); };
  for (std::size_t i = 0; i < tags.size(); ++i) {
    const std::string_view kind = instanced_kind(tags[i]);
    const std::string_view url = kind.empty() ? "" : xml_attribute(tags[i], "url");
    const auto target =
        url.starts_with('#') ? ids.find({kind == "controller" ? "geometry" : kind, url.substr(1)}) : ids.end();
    rewritten.append(text, copied, offset_of(tags[i]) - copied);
    if (kind == "camera" || kind == "light") {
      if (target != ids.end())
        rewritten += add_fixture({text, file, xml_element(tags.subspan(target->second))}, fixtures);
      i += xml_element(tags.subspan(i)).size() - 1;
    } else if (is_empty_source(tags.subspan(i))) {
      i += xml_element(tags.subspan(i)).size() - 1;
    } else if (!kind.empty() && target == ids.end()) {
      fail_at_tag({text, file}, tags[i], fmt::format("this refers to the {} {}, which the file lacks", kind, url));
    } else {
      rewritten.append(tags[i].whole).append(trimmed(tags[i].content));  // Assimp refuses a blank before a number
    }
    copied = offset_of(tags[i]) + tags[i].whole.size() + tags[i].content.size();
  }
  text = std::move(rewritten);
  return fixtures;
}

void place_fixture(const ColladaFixtures& fixtures, const std::string& node, const std::string& parent,
                   const Mat4& transform, Model& model) {
  if (const auto camera = fixtures.cameras.find(node); camera != fixtures.cameras.end())
    model.cameras.push_back({parent, transformed(camera->second, transform)});
  if (const auto light = fixtures.lights.find(node); light != fixtures.lights.end()) {
    model.lights.push_back(transformed(light->second, transform));
    model.lights.back().name = parent;
  }
}

}  // namespace lambent
