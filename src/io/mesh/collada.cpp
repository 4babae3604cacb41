#include <fmt/core.h>

#include <cstring>
#include <pugixml.hpp>
#include <sstream>

#include "core/text.h"
#include "io/mesh/assimp_import.h"

namespace lambent {
namespace {

/// An element of a file's text.
struct ColladaElement {
  std::string_view text;
  const Path& file;
  pugi::xml_node node;
};

[[noreturn]] void fail_at_tag(const ColladaElement& element, pugi::xml_node tag, std::string message) {
  const auto offset = static_cast<std::size_t>(tag.offset_debug() - 1);  // that of its name, less the <
  throw InputError{Diagnostic{.place = place_in(element.file, element.text, offset), .message = std::move(message)}};
}

/// The first of that name at any depth, or an empty one.
pugi::xml_node find_tag(const ColladaElement& element, std::string_view name) {
  return element.node.find_node([&](pugi::xml_node tag) { return tag.name() == name; });
}

bool has_tag(const ColladaElement& element, std::string_view name) { return !find_tag(element, name).empty(); }

/// The first `count` numbers in the first tag of that name, if there is one.
std::optional<Vec3> numbers_in_tag(const ColladaElement& element, std::string_view name, int count) {
  const pugi::xml_node tag = find_tag(element, name);
  if (tag.empty()) return std::nullopt;
  Vec3 numbers{0};
  std::istringstream words{tag.text().get()};
  for (int i = 0; i < count; ++i) {
    std::string word;
    words >> word;
    std::ranges::replace(word, ',', '.');  // some exporters write in their user's locale
    numbers[i] = parse_number<double>(word).value_or(infinity);
    if (!is_sound(numbers))
      fail_at_tag(element, tag,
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

/// Each element that can be referred to, by its kind and its URL. Exporters refer to nodes by name too.
using ColladaIds = std::map<std::pair<std::string_view, std::string>, pugi::xml_node>;

ColladaIds collada_ids(const pugi::xml_document& document) {
  ColladaIds ids;
  for (const pugi::xpath_node& found : document.select_nodes("//*")) {
    const pugi::xml_node tag = found.node();
    std::string_view kind = tag.name();
    if (kind == "visual_scene") kind = "node";
    if (kind == "controller") kind = "geometry";
    if (kind != "node" && kind != "geometry" && kind != "camera" && kind != "light") continue;
    ids.try_emplace({kind, fmt::format("#{}", tag.attribute("id").value())}, tag);
    if (kind == "node") ids.try_emplace({kind, fmt::format("#{}", tag.attribute("name").value())}, tag);
  }
  return ids;
}

/// Adds a camera or a light to the fixtures, and marks the place of its instance with a node.
void add_fixture(const ColladaElement& definition, pugi::xml_node instance, ColladaFixtures& fixtures) {
  const std::string name = fmt::format("lambent-fixture-{}", fixtures.size());
  if (std::string_view{definition.node.name()} == "camera") {
    fixtures[name] = collada_camera(definition);
  } else {
    fixtures[name] = collada_light(definition);
  }
  pugi::xml_node mark = instance.parent().insert_child_before("node", instance);
  for (const char* key : {"id", "name"}) mark.append_attribute(key).set_value(name.c_str());
}

/// Assimp mixes up the materials and faces of a geometry that is bound to materials in several ways. So each way
/// gets a copy, and symbols get names that Assimp cannot take for those of materials.
void separate_bindings(const pugi::xml_document& document, const ColladaIds& ids) {
  std::map<std::string, std::map<std::string, std::vector<pugi::xml_node>>> instances;  // by URL and binding
  for (const pugi::xpath_node& found : document.select_nodes("//instance_geometry[bind_material]")) {
    std::ostringstream binding;
    found.node().child("bind_material").print(binding);
    instances[found.node().attribute("url").value()][binding.str()].push_back(found.node());
  }
  const auto rename = [](pugi::xml_node tag, const char* attributes, const std::string& suffix) {
    for (const pugi::xpath_node& one : tag.select_nodes(attributes))
      one.attribute().set_value((one.attribute().value() + suffix).c_str());
  };
  for (const auto& [url, ways] : instances) {
    const pugi::xml_node geometry = ids.at({"geometry", url});
    for (auto way = ways.begin(); ways.size() > 1 && way != ways.end(); ++way) {
      const std::string suffix = fmt::format("-lambent-{}", std::distance(ways.begin(), way));
      rename(geometry.parent().append_copy(geometry), "@id | mesh/*/@material", suffix);
      for (const pugi::xml_node instance : way->second) rename(instance, "@url | .//instance_material/@symbol", suffix);
    }
  }
}

}  // namespace

ColladaFixtures prepare_collada(std::string& text, const Path& file) {
  require_text(file, text);
  if (text.rfind("</COLLADA") == std::string::npos)
    fail_in(file, "it is cut off, or no Collada file: it does not end in </COLLADA>");
  pugi::xml_document document;
  // Assimp refuses a blank before a number, so text is trimmed. Comments stay, since they may part two numbers.
  const pugi::xml_parse_result parsed = document.load_string(text.c_str(), pugi::parse_full | pugi::parse_trim_pcdata);
  if (!parsed) {
    throw InputError{Diagnostic{.place = place_in(file, text, static_cast<std::size_t>(parsed.offset)),
                                .message = fmt::format("it is damaged or cut off ({})", parsed.description())}};
  }
  const ColladaIds ids = collada_ids(document);
  ColladaFixtures fixtures;
  for (const pugi::xpath_node& found : document.select_nodes("//*[starts-with(name(), 'instance_')]")) {
    const pugi::xml_node tag = found.node();
    const std::string_view kind = tag.name() + std::strlen("instance_");
    const std::string url = tag.attribute("url").value();
    const auto target = ids.find({kind == "controller" ? "geometry" : kind, url});
    if (target != ids.end() && (kind == "camera" || kind == "light"))
      add_fixture({text, file, target->second}, tag, fixtures);
    if (target == ids.end() && (kind == "geometry" || kind == "controller" || kind == "node"))
      fail_at_tag({text, file}, tag, fmt::format("this refers to the {} {}, which the file lacks", kind, url));
  }
  separate_bindings(document, ids);
  // Assimp draws what Maya and 3ds Max mark as hidden, and aborts on an image or an init_from that names nothing.
  pugi::xpath_node_set needless = document.select_nodes(
      "//instance_camera | //instance_light | "
      "//node[extra/technique/visibility[. = 0 or . = 'false']]"
      "//*[self::instance_geometry or self::instance_controller or self::instance_node] | "
      "//*[self::image or self::init_from][normalize-space() = '' or normalize-space() = 'file://']");
  needless.sort(true);  // each goes before the one that holds it
  for (const pugi::xpath_node& found : needless) found.parent().remove_child(found.node());
  std::ostringstream rewritten;
  document.save(rewritten, "", pugi::format_raw);
  text = std::move(rewritten).str();
  return fixtures;
}

}  // namespace lambent
