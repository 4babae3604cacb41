#include "io/scene/schema.h"

#include <fmt/core.h>

#include "io/document/numbers.h"
#include "io/scene/contents.h"
#include "io/scene/document.h"
#include "io/scene/read_environment.h"
#include "io/scene/read_materials.h"

namespace lambent {
namespace {

Json any_of(Json schemas) { return {{"anyOf", std::move(schemas)}}; }

Json tuple_of(const Json& item, int count) {
  return {{"type", "array"}, {"items", item}, {"minItems", count}, {"maxItems", count}};
}

/// See `Key::form`.
Json form_schema(std::string_view form) {
  if (const std::size_t bar = form.find('|'); bar != std::string_view::npos)
    return any_of({form_schema(form.substr(0, bar)), form_schema(form.substr(bar + 1))});
  if (form.ends_with("[]")) return {{"type", "array"}, {"items", form_schema(form.substr(0, form.size() - 2))}};
  if (form.ends_with("{}")) {
    return {{"type", "object"},
            {"properties", {{"description", Json::object()}}},
            {"additionalProperties", form_schema(form.substr(0, form.size() - 2))}};
  }
  if (form == "text" || form == "flag" || form == "array")
    return {{"type", form == "text" ? "string" : form == "flag" ? "boolean" : "array"}};
  return {{"$ref", fmt::format("#/definitions/{}", form)}};
}

/// The list is for completion, and the pattern takes any letter case.
Json words_schema(const Words& words) {
  std::string pattern;
  for (const std::string_view word : words) {
    for (const char c : word)
      pattern += fmt::format("[{}{}]", c, c >= 'a' && c <= 'z' ? std::string(1, static_cast<char>(c - 'a' + 'A')) : "");
    pattern += '|';
  }
  pattern.pop_back();
  return {{"type", "string"}, {"anyOf", {{{"enum", words}}, {{"pattern", "^(" + pattern + ")$"}}}}};
}

Json number_schema(const Range& range, bool is_whole = false) {
  Json number{{"type", is_whole ? "integer" : "number"}};
  if (range.low > -limits::magnitude) number[range.open ? "exclusiveMinimum" : "minimum"] = range.low;
  if (range.high < limits::magnitude) number[range.open ? "exclusiveMaximum" : "maximum"] = range.high;
  return any_of({number, form_schema("expression"), form_schema("keyed")});
}

Json value_schema(const Key& key) {
  Json number = number_schema(key.range, key.kind == ParameterKind::integer);
  switch (key.kind) {
    case ParameterKind::color:
      return any_of({number, tuple_of(number, 3), {{"type", "string"}, {"pattern", "^#[0-9a-fA-F]{6}$"}}});
    case ParameterKind::size: return any_of({number, tuple_of(number, 3)});
    case ParameterKind::pair: return any_of({number, tuple_of(number, 2)});
    case ParameterKind::vector:
    case ParameterKind::direction: return any_of({tuple_of(number, 3), form_schema("keyed")});
    case ParameterKind::flag: return form_schema("flag");
    case ParameterKind::word: return words_schema(key.words);
    case ParameterKind::other: return {{"allOf", {form_schema(key.form)}}};
    default: return number;
  }
}

Json requiring(const Words& names) { return {{"required", names}}; }

Json kinds_schema(const Kinds& family) {
  Json kinds = Json::array();
  for (const Kind& kind : family.kinds) {
    Key key = word_key(family.key, {}, {kind.word}, "Says which other keys there are.");
    key.required = !family.first_is_default || !kinds.empty();
    kinds.push_back(object_schema(Keys{key} + kind.keys));
  }
  return any_of(kinds);
}

template <typename Owner>
Json schema_of(Owner defaults) {
  return object_schema(keys_of(defaults));
}

Json material_definitions() {
  Json definitions{{"version", {{"const", 1}}},
                   {"number", number_schema(any_number)},
                   {"expression", {{"description", "Such as = 2 * sin(t)."}, {"type", "string"}, {"pattern", "^="}}},
                   {"keyed", object_schema(keyframe_keys())},
                   {"keyframe", tuple_of(Json::object(), 2)},
                   {"wrap", words_schema({wrap_words.begin(), wrap_words.end()})},
                   {"wraps", tuple_of(form_schema("wrap"), 2)}};
  for (std::size_t i = 0; i < map_count; ++i) {
    MapDraft map;
    definitions[std::string{coefficient_keys[i].map}] = any_of({form_schema("text"), object_schema(keys_of(map, i))});
  }
  return definitions;
}

}  // namespace

Json object_schema(const Keys& keys) {
  Json schema{{"type", "object"},
              {"additionalProperties", false},
              {"properties", {{"$schema", Json::object()}, {"description", Json::object()}}}};
  for (const Key& key : keys) {
    Json& property = schema["properties"][std::string{key.name}] = {{"description", key.help}};
    const bool help_has_default = key.help.find("by default") != std::string_view::npos;
    const Json usual = key.required || key.follows || help_has_default ? Json{} : json_of(key);
    if (!usual.is_null() && usual != infinity) property["default"] = usual;
    property.update(value_schema(key));
    if (!key.excludes.empty()) schema["allOf"].push_back({{"not", requiring({key.name, key.excludes})}});
    if (key.required && key.excludes.empty()) schema["required"].push_back(key.name);
    if (key.required && !key.excludes.empty())
      schema["allOf"].push_back(any_of({requiring({key.name}), requiring({key.excludes})}));
  }
  return schema;
}

Json schema_file(std::string_view title, const Json& object, const Json& definitions) {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", title}};
  schema.update(object);
  schema["definitions"] = definitions;
  return schema;
}

Json material_schema() {
  return schema_file("Lambent material", object_schema(material_file_keys()), material_definitions());
}

Json scene_schema() {
  Vec3 numbers{0};
  Skybox skybox;
  Json step = object_schema(transform_step_keys(numbers));
  for (Json& property : step["properties"]) property.erase("default");
  step["oneOf"] = json_list(transform_step_keys(numbers), [](const Key& key) { return requiring({key.name}); });
  const Json row = tuple_of(form_schema("number"), 4);
  Json definitions = material_definitions();
  definitions.update({{"animation", schema_of(Animation{})},
                      {"image", schema_of(ImageSettings{})},
                      {"encoding", any_of({words_schema({"linear", "srgb"}), number_schema(gamma_range)})},
                      {"shading", schema_of(ShadingSettings{})},
                      {"ambient_occlusion", schema_of(AmbientOcclusion{})},
                      {"fog", any_of({schema_of(Fog{}), schema_of(Fog{FogForm::exp})})},
                      {"camera", kinds_schema(camera_kinds())},
                      {"environment", object_schema(environment_map_keys())},
                      {"skybox", object_schema(environment_map_keys() + keys_of(skybox))},
                      {"backdrop", object_schema(backdrop_keys())},
                      {"ground", schema_of(Ground{})},
                      {"orbit", schema_of(Orbit{})},
                      {"light", kinds_schema(light_kinds())},
                      {"material", object_schema(material_keys())},
                      {"material_or_file", form_schema("text|material")},
                      {"materials", form_schema("material_or_file{}")},
                      {"object", kinds_schema(shape_kinds())},
                      {"step", step},
                      {"rotation", object_schema(rotation_keys(numbers, numbers.x))},
                      {"matrix", any_of({tuple_of(row, 4), tuple_of(form_schema("number"), 16)})},
                      {"pose", tuple_of(row, 3)}});
  return schema_file("Lambent scene", schema_of(Scene{}), definitions);
}

}  // namespace lambent
