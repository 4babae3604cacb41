#include "io/document/numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "io/document/scope.h"

namespace lambent {
namespace {

/// The ways in which one, two or three numbers may be written.
struct Form {
  int count;
  Range range;
  bool one_for_all = false;
  std::optional<Encoding> hex;
};

std::string_view describe(const Form& form) {
  if (form.hex) return "a colour: [r, g, b], one number or \"#rrggbb\"";
  if (form.count == 1) return "a number";
  if (form.count == 2) return form.one_for_all ? "one number or a list of 2" : "a list of 2 numbers";
  return form.one_for_all ? "one number or a list of 3" : "a list of 3 numbers";
}

double checked(const Value& value, double number, const Range& range) {
  if (!std::isfinite(number)) {
    if (value.get_if<std::string>() == nullptr) value.fail(fmt::format("must be finite, not {}", number));
    value.fail(
        fmt::format("this expression is not finite: it gives {} at t = {}", number, value.scope()->moment().seconds),
        "look for a division by zero, or the root or logarithm of a negative number");
  }
  if (std::abs(number) > limits::magnitude)
    value.fail(fmt::format("{} is past the limit of {}", number, limits::magnitude));
  if (range.open ? number > range.low && number < range.high : number >= range.low && number <= range.high)
    return number;
  const std::string_view above = range.open ? "above" : "at least";
  const std::string_view below = range.open ? "below" : "at most";
  value.fail(range.high == limits::magnitude
                 ? fmt::format("must be {} {}, not {}", above, range.low, number)
                 : fmt::format("must be {} {} and {} {}, not {}", above, range.low, below, range.high, number));
}

Scope& scope_of(const Value& value) {
  if (value.scope() == nullptr) value.fail("expressions and keys are not allowed here", "write a plain number");
  return *value.scope();
}

Color read_hex(const Value& value, std::string_view text, Encoding encoding) {
  if (text.size() != 7 || text.find_first_not_of("0123456789abcdefABCDEF", 1) != std::string_view::npos) {
    value.fail_expecting("# and six hexadecimal digits");
  }
  const auto channel = [&](std::size_t at) {
    return decode(std::stoi(std::string{text.substr(at, 2)}, nullptr, 16) / 255.0, encoding);
  };
  return {channel(1), channel(3), channel(5)};
}

Vec3 read_from_text(const Value& value, const std::string& text, const Form& form) {
  if (form.hex && text.starts_with('#')) return read_hex(value, text, *form.hex);
  if (text.starts_with('='))
    return Vec3{checked(value, value.blame([&] { return scope_of(value).evaluate(text.substr(1)); }), form.range)};
  std::string_view fix = "an expression starts with =, as in \"= 2 * t\"";
  if (text.find_first_not_of("0123456789.,- ") == std::string::npos) {
    fix = text.find(',') == std::string::npos ? "write the number without quotes"
                                              : "write a decimal comma as a point (0.5), and a list in [ ]";
  }
  value.fail(fmt::format("expected {}, found the text \"{:.60}\"", describe(form), text), std::string{fix});
}

enum class Interpolation : std::uint8_t { linear, step, smooth };

struct Keyframe {
  double seconds;
  Vec3 value;
};

/// The slope at a key of a monotone cubic: the weighted harmonic mean of the chords on both sides, or 0 at a peak.
Vec3 slope_at(std::span<const Keyframe> keys, std::size_t i) {
  Vec3 slope{0};
  if (i == 0 || i + 1 == keys.size()) return slope;
  const double before = keys[i].seconds - keys[i - 1].seconds;
  const double after = keys[i + 1].seconds - keys[i].seconds;
  const Vec3 in = (keys[i].value - keys[i - 1].value) / before;
  const Vec3 out = (keys[i + 1].value - keys[i].value) / after;
  for (int c = 0; c < 3; ++c) {
    if (in[c] * out[c] <= 0) continue;
    slope[c] = 3 * (before + after) / ((before + 2 * after) / in[c] + (2 * before + after) / out[c]);
  }
  return slope;
}

/// The value at a time, from one or more keys in rising order. Outside them the nearest holds. The smooth curve
/// starts and ends at rest and never overshoots, so a value stays within whatever range its keys keep to.
Vec3 value_at(std::span<const Keyframe> keys, Interpolation interpolation, double seconds) {
  const auto next =
      static_cast<std::size_t>(std::ranges::upper_bound(keys, seconds, {}, &Keyframe::seconds) - keys.begin());
  if (next == 0) return keys.front().value;
  const Keyframe& from = keys[next - 1];
  if (next == keys.size() || interpolation == Interpolation::step) return from.value;
  const Keyframe& to = keys[next];
  const double span = to.seconds - from.seconds;
  const double s = (seconds - from.seconds) / span;
  const Vec3 change = interpolation == Interpolation::linear
                          ? (to.value - from.value) * s
                          : (to.value - from.value) * (s * s * (3 - 2 * s)) +
                                (slope_at(keys, next - 1) * (1 - s) - slope_at(keys, next) * s) * (s * (1 - s) * span);
  return glm::clamp(from.value + change, glm::min(from.value, to.value), glm::max(from.value, to.value));
}

Vec3 read_components(const Value& value, const Form& form, const std::optional<Vec3>& fallback);

Vec3 read_keyed(const Value& value, const Form& form) {
  const double now = scope_of(value).moment().seconds;
  const Keys rows = keyframe_keys();
  value.expect_keys(names_of(rows));
  std::vector<Keyframe> keys;
  for (const Value& key : value["keys"].elements()) {
    const std::vector<Value> pair = key.elements();
    if (pair.size() != 2) key.fail_expecting("a pair of seconds and value");
    const double seconds = read_number(pair[0]);
    if (!keys.empty() && seconds <= keys.back().seconds) pair[0].fail("the times of keys must rise");
    keys.push_back({seconds, read_components(pair[1], form, std::nullopt)});
  }
  if (keys.empty()) value["keys"].fail_expecting("a list of one or more [seconds, value]");
  return value_at(keys, read_word<Interpolation>(value["interpolation"], rows[1].words, Interpolation::linear), now);
}

Vec3 read_edited(const Value& value, const ComponentEdit& edit, const Form& form, const std::optional<Vec3>& fallback) {
  if (form.count == 1 || edit.index >= static_cast<std::size_t>(form.count)) {
    value.fail(fmt::format("{} has no component {}", describe(form), edit.index), "indices count from 0");
  }
  if (edit.values.size() == 1 && !fallback) value.fail("this has no value yet", "set all of its components");
  Vec3 components = edit.values.size() == 1 ? *fallback : read_components(value.at(edit.values[1]), form, fallback);
  components[static_cast<int>(edit.index)] = read_number(value.at(edit.values[0]), form.range);
  return components;
}

Vec3 read_list(const Value& value, const List& list, const Form& form) {
  const auto count = static_cast<std::size_t>(form.count);
  if (list.size() != count) {
    value.fail(fmt::format("expected {}, found a list of {}", describe(form), list.size()),
               list.size() > count ? "if one of the commas is a decimal comma, write a point, as in 0.5" : "");
  }
  Vec3 components{0};
  for (std::size_t i = 0; i < count; ++i) components[static_cast<int>(i)] = read_number(value.at(list[i]), form.range);
  return components;
}

Vec3 read_components(const Value& value, const Form& form, const std::optional<Vec3>& fallback) {
  if (!value && fallback) return *fallback;
  if (const auto* list = value.get_if<List>(); list != nullptr && form.count > 1) return read_list(value, *list, form);
  if (form.one_for_all) {
    if (const auto* number = value.get_if<double>()) return Vec3{checked(value, *number, form.range)};
    if (const auto* text = value.get_if<std::string>()) return read_from_text(value, *text, form);
  }
  if (value.get_if<Members>() != nullptr) return read_keyed(value, form);
  if (const auto* edit = value.get_if<ComponentEdit>()) return read_edited(value, *edit, form, fallback);
  value.fail_expecting(describe(form));
}

Vec3 read_and_record(const Value& value, const Form& form, const std::optional<Vec3>& fallback) {
  const Vec3 numbers = read_components(value, form, fallback);
  value.record(form.count == 2 ? Recorded{Vec2{numbers}} : Recorded{numbers});
  return numbers;
}

}  // namespace

double read_number(const Value& value, const Range& range, std::optional<double> fallback) {
  const double number = !value && fallback ? *fallback : read_components(value, {1, range, true}, std::nullopt).x;
  value.record(number);
  return number;
}

int read_integer(const Value& value, int low, int high, std::optional<int> fallback) {
  const double number = read_number(value, {static_cast<double>(low), static_cast<double>(high)}, fallback);
  if (number != std::floor(number)) value.fail(fmt::format("must be a whole number, not {}", number));
  value.record(static_cast<int>(number));
  return static_cast<int>(number);
}

Vec3 read_vector(const Value& value, int count, const Range& range, std::optional<Vec3> fallback) {
  return read_and_record(value, {count, range}, fallback);
}

Vec3 read_direction(const Value& value, std::optional<Vec3> fallback) {
  const Vec3 direction = unit_or_zero(read_vector(value, 3, any_number, fallback));
  if (direction == Vec3{0}) value.fail("a direction cannot be zero");
  return direction;
}

Color read_color(const Value& value, Encoding encoding, std::optional<Color> fallback) {
  return read_and_record(value, {3, not_negative, true, encoding}, fallback);
}

Keys keyframe_keys() {
  return {required(other_key("keys", "keyframe[]", "Pairs of seconds and value.")),
          word_key("interpolation", {}, {"linear", "step", "smooth"}, "Between them; linear by default.")};
}

Vec3 read_key(const Value& value, const Key& key, Encoding encoding, std::optional<Vec3> fallback) {
  const auto one = [&]<typename T>(T) { return fallback ? std::optional{static_cast<T>(fallback->x)} : std::nullopt; };
  const glm::ivec2 whole{glm::clamp(Vec2{key.range.low, key.range.high}, double{INT_MIN}, double{INT_MAX})};
  switch (key.kind) {
    case ParameterKind::color: return read_color(value, encoding, fallback);
    case ParameterKind::size: return read_and_record(value, {3, key.range, true}, fallback);
    case ParameterKind::pair: return read_and_record(value, {2, key.range, true}, fallback);
    case ParameterKind::vector: return read_vector(value, 3, key.range, fallback);
    case ParameterKind::direction: return read_direction(value, fallback);
    case ParameterKind::integer: return Vec3(read_integer(value, whole.x, whole.y, one(0)));
    case ParameterKind::flag: return Vec3{read_flag(value, one(false).value_or(false)) ? 1.0 : 0.0};
    case ParameterKind::word: return Vec3(read_word(value, key.words, one(0)));
    default: return Vec3{read_number(value, key.range, one(0.0))};
  }
}

void read_keys(const Value& object, std::span<const Key> keys, Encoding encoding) {
  for (const Key& key : keys) {
    const Value value = object[key.name];
    if (!key.excludes.empty() && object[key.excludes]) {
      if (!value) continue;
      const Value other = object[key.excludes];
      const bool is_other_set = other.node().spot.source != object.node().spot.source;  // as by --set
      (is_other_set ? other : value)
          .fail(fmt::format("give {} or {}, not both", key.name, key.excludes), "null in --set removes a key");
    }
    if (!key.field) continue;
    const std::optional<Vec3> fallback = key.required ? std::nullopt : (key.follows ? key.follows : key.field).get();
    if (value || fallback || key.required) key.field.set(read_key(value, key, encoding, fallback));
  }
}

void read_object(const Value& object, const Keys& keys, Encoding encoding) {
  object.expect_keys(names_of(keys));
  read_keys(object, keys, encoding);
}

}  // namespace lambent
