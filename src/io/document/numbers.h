#pragma once

#include <optional>

#include "core/color.h"
#include "io/document/value.h"
#include "scene/scene_keys.h"

namespace lambent {

// Each reader takes expressions and keyed values if the value has a scope. One that was left out gives the
// fallback, or fails if there is none.

double read_number(const Value& value, const Range& range = {}, std::optional<double> fallback = std::nullopt);
int read_integer(const Value& value, int low, int high, std::optional<int> fallback = std::nullopt);

/// A list of `count` numbers, 2 or 3. With 2, the third component is 0.
Vec3 read_vector(const Value& value, int count = 3, const Range& range = {},
                 std::optional<Vec3> fallback = std::nullopt);

/// A vector of any length but zero, at unit length.
Vec3 read_direction(const Value& value, std::optional<Vec3> fallback = std::nullopt);

/// [r, g, b], one number for grey, or "#rrggbb", which is decoded by `encoding`.
Color read_color(const Value& value, Encoding encoding, std::optional<Color> fallback = std::nullopt);

/// Those of a value that changes with time.
Keys keyframe_keys();

/// The numbers of a key, as its `Field` takes them.
Vec3 read_key(const Value& value, const Key& key, Encoding encoding, std::optional<Vec3> fallback = std::nullopt);

/// Sets the field of each key that has one. A key that is left out keeps its value, or takes that which it follows.
void read_keys(const Value& object, std::span<const Key> keys, Encoding encoding = {});

/// As `read_keys`, for an object that may have no other key.
void read_object(const Value& object, const Keys& keys, Encoding encoding = {});

/// The numbers of an array, or of nested lists of plain numbers that have equal lengths.
SharedArray read_array(const Value& value);

/// Rows of `width` finite numbers, 2 or 3, from an array or a list that is flat or holds a list for each row. None if
/// it was left out.
std::vector<Vec3> read_rows(const Value& value, std::size_t width);

/// Fails at that row: at its own place if it is a list of its own.
[[noreturn]] void fail_at_row(const Value& value, std::size_t row, const std::string& message, std::string fix = {});

}  // namespace lambent
