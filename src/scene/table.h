#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/limits.h"
#include "core/lists.h"
#include "core/math.h"

namespace lambent {

// What the table of keys is made of. Each object of a scene file has a list of rows, one for each key. Reading,
// writing, the schemas, fitting and the tuner all go by them.

struct Range {
  double low = -limits::magnitude;
  double high = limits::magnitude;
  bool open = false;  ///< the ends themselves are outside
};

inline constexpr Range any_number{};
inline constexpr Range not_negative{0};
inline constexpr Range positive{0, limits::magnitude, true};
inline constexpr Range zero_to_one{0, 1};

/// A colour, a size, a vector and a direction have three components, and a pair two. A file may write one number for
/// all those of a colour, a size or a pair. The length of a direction does not matter. What is `other` has a reader of
/// its own.
enum class ParameterKind : std::uint8_t { number, color, size, vector, direction, pair, integer, flag, word, other };

/// The earliest step of rendering that must be done again when a value changes.
enum class Stale : std::uint8_t {
  shading,     ///< the lighting equation, at the same points
  visibility,  ///< the shadow rays
  hits,        ///< the camera rays, and those through mirrors and glass
  bvh          ///< where the shapes lie in render space, which has its origin at the eye
};

/// A member of any type, seen as numbers: a flag is 0 or 1, a word is its index, and one number fills all components.
class Field {
 public:
  Field() = default;
  template <typename T>
  requires(!std::is_same_v<std::remove_const_t<T>, Field>) Field(T& member)
      : member_{&member},
        get_{[](const void* place) { return numbers_in(*static_cast<const T*>(place)); }},
        set_{[](void* place, const Vec3& numbers) { assign(*static_cast<T*>(place), numbers); }} {}

  explicit operator bool() const { return member_ != nullptr; }
  /// Empty for an optional member that has no value.
  [[nodiscard]] std::optional<Vec3> get() const { return get_(member_); }
  void set(const Vec3& numbers) const { set_(member_, numbers); }

 private:
  template <typename T>
  static std::optional<Vec3> numbers_in(const T& member) {
    if constexpr (requires { member.has_value(); })
      return member ? numbers_in(*member) : std::nullopt;
    else if constexpr (std::is_same_v<T, Vec2>)
      return Vec3{member, 0};
    else if constexpr (std::is_enum_v<T>)
      return Vec3(static_cast<int>(member));
    else if constexpr (std::is_integral_v<T>)
      return Vec3{static_cast<double>(member)};
    else
      return Vec3(member);
  }

  template <typename T>
  static void assign(T& member, const Vec3& numbers) {
    if constexpr (requires { member.has_value(); })
      assign(member.emplace(), numbers);
    else if constexpr (std::is_enum_v<T>)
      member = static_cast<T>(static_cast<int>(numbers.x));
    else if constexpr (std::is_arithmetic_v<T>)
      member = static_cast<T>(numbers.x);
    else
      member = T{numbers};
  }

  void* member_ = nullptr;
  std::optional<Vec3> (*get_)(const void*) = nullptr;
  void (*set_)(void*, const Vec3&) = nullptr;
};

/// One row of the table.
struct Key {
  std::string_view name;
  ParameterKind kind;
  Field field;  ///< holds its default until it is read; if there is none, the object's reader deals with the key
  std::string_view help;
  Range range;
  std::optional<Stale> stale;  ///< if set, it is a parameter, which can be tuned and fitted
  Words words;
  /// For `other`: "text", or the name of a definition in io/scene/schema.cpp. X[] is a list, X{} an object of names,
  /// and X|Y either.
  std::string_view form;
  Field follows;              ///< that of an earlier row, if that is its default
  bool required = false;      ///< unless the key that it excludes is there
  std::string_view excludes;  ///< a key that stands in its place
};

using Keys = std::vector<Key>;

/// The words are in the order of the field's enum.
inline Key word_key(std::string_view name, Field field, Words words, std::string_view help) {
  return {.name = name, .kind = ParameterKind::word, .field = field, .help = help, .words = std::move(words)};
}

template <std::size_t count>
Key word_key(std::string_view name, Field field, const std::array<std::string_view, count>& words,
             std::string_view help) {
  return word_key(name, field, Words{words.begin(), words.end()}, help);
}

inline Key other_key(std::string_view name, std::string_view form, std::string_view help) {
  return {.name = name, .kind = ParameterKind::other, .help = help, .form = form};
}

/// For a key that has a value.
inline Vec3 value_of(const Key& key) { return key.field.get().value_or(Vec3{0}); }

inline Key required(Key key) {
  key.required = true;
  return key;
}

inline Key following(Field leader, Key key) {
  key.follows = leader;
  return key;
}

inline Key instead_of(std::string_view other, Key key) {
  key.excludes = other;
  return key;
}

inline Keys operator+(Keys keys, const Keys& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

}  // namespace lambent
