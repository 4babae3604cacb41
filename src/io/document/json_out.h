#pragma once

#include <nlohmann/json.hpp>

#include "core/error.h"
#include "scene/scene_keys.h"

namespace lambent {

/// For writing. Files are read as `Node`s, which know their lines.
using Json = nlohmann::ordered_json;

/// Indented. A byte that is not UTF-8 becomes the replacement character, and infinity becomes null.
inline std::string to_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

/// A number, a list of numbers, a word or an object on one line, as a file writes it.
std::string value_text(const Json& value);

template <glm::length_t size, typename Number>
Json json_of(const glm::vec<size, Number>& vector) {
  return std::vector<Number>(&vector.x, &vector.x + size);
}

/// The value in the key's field, as a file writes it; null if it has none.
inline Json json_of(const Key& key) {
  const std::optional<Vec3> numbers = key.field ? key.field.get() : std::nullopt;
  if (!numbers) return {};
  switch (key.kind) {
    case ParameterKind::number: return numbers->x;
    case ParameterKind::pair: return json_of(Vec2{*numbers});
    case ParameterKind::integer: return static_cast<int>(numbers->x);
    case ParameterKind::flag: return numbers->x != 0;
    case ParameterKind::word: return key.words.at(static_cast<std::size_t>(numbers->x));
    default: return json_of(*numbers);
  }
}

/// An object with each key that has a value.
inline Json json_of(const Keys& keys) {
  Json json = Json::object();
  for (const Key& key : keys) {
    if (Json value = json_of(key); !value.is_null()) json[std::string{key.name}] = std::move(value);
  }
  return json;
}

/// The inverse of `json_of` for three numbers. A single number fills all three components.
inline Vec3 numbers_of(const Json& json) {
  return json.is_array() ? Vec3{json[0].get<double>(), json[1].get<double>(), json[2].get<double>()}
                         : Vec3{json.get<double>()};
}

inline Json json_of(const Diagnostic& diagnostic) {
  return {{"file", diagnostic.place.file}, {"line", diagnostic.place.line}, {"column", diagnostic.place.column},
          {"key", diagnostic.key},         {"message", diagnostic.message}, {"fix", diagnostic.fix}};
}

/// A list with what `convert` makes of each item.
Json json_list(const auto& items, const auto& convert) { return list_of(items, convert); }

}  // namespace lambent
