#pragma once

#include <algorithm>

#include "scene/scene_keys.h"

namespace lambent {

/// A key whose value is continuous, so that it can be tuned and fitted.
struct Parameter {
  std::string_view key;
  ParameterKind kind;
  double* field;  ///< the number, or the first of the three
  Range range;
  Stale stale;
  bool required = false;  ///< it has no default
};

using Parameters = std::vector<Parameter>;

inline Parameters parameters_among(const Keys& keys) {
  Parameters parameters;
  for (const Key& key : keys) {
    if (key.stale) parameters.push_back({key.name, key.kind, key.field.doubles(), key.range, *key.stale, key.required});
  }
  return parameters;
}

/// For anything that `keys_of` takes.
template <typename Owner>
Parameters parameters_of(Owner& owner) {
  return parameters_among(keys_of(owner));
}

/// A single number fills all three components.
inline Vec3 numbers_at(const double* field, ParameterKind kind) {
  return kind == ParameterKind::number ? Vec3{*field} : Vec3{field[0], field[1], field[2]};
}

inline Vec3 value_of(const Parameter& parameter) { return numbers_at(parameter.field, parameter.kind); }

inline void set_value(const Parameter& parameter, const Vec3& value) {
  std::copy_n(&value.x, parameter.kind == ParameterKind::number ? 1 : 3, parameter.field);
}

}  // namespace lambent
