#pragma once

#include <fmt/format.h>

#include <functional>

#include "io/document/json_out.h"
#include "io/document/value.h"

// Each option is one row in its job's table, which `options_of` gives for the job's struct. The flag, the Python
// keyword, the key of a jobs file, its schema, and the commands that Lambent spells out all come from that row.
namespace lambent {

using Strings = std::vector<std::string>;

/// A member of any type, seen as texts: one, or as many as an optional or a vector holds. A flag is 0 or 1, and an
/// enum its index.
struct Setting {
  ParameterKind kind = ParameterKind::other;  ///< or flag, integer or number
  bool is_list = false;
  std::function<Strings()> get;
  std::function<void(const std::string& text, double number)> put;  ///< whichever of the two suits; a list grows

  template <typename T>
  requires(!std::is_same_v<std::remove_const_t<T>, Setting>) Setting(T& member)
      : kind{kind_of<T>}, get{[&member] { return Strings{text_of(member)}; }}, put{putter<T>(member)} {}

  template <typename T>
  Setting(std::optional<T>& member)
      : kind{kind_of<T>},
        get{[&member] { return member ? Strings{text_of(*member)} : Strings{}; }},
        put{putter<T>(member)} {}

  template <typename T>
  Setting(std::vector<T>& list)
      : is_list{true},
        get{[&list] { return list_of(list, text_of<T>); }},
        put{[&list](const std::string& text, double) { list.emplace_back(text); }} {}

 private:
  template <typename T>
  static constexpr ParameterKind kind_of = std::is_same_v<T, bool>       ? ParameterKind::flag
                                           : std::is_floating_point_v<T> ? ParameterKind::number
                                           : std::is_scalar_v<T>         ? ParameterKind::integer
                                                                         : ParameterKind::other;

  template <typename T>
  static std::string text_of(const T& value) {
    if constexpr (std::is_enum_v<T> || std::is_same_v<T, bool>)
      return std::to_string(static_cast<int>(value));
    else if constexpr (std::is_scalar_v<T>)
      return fmt::to_string(value);
    else if constexpr (std::is_convertible_v<T, std::string>)
      return value;
    else if constexpr (requires { value.assignment; })
      return value.assignment;
    else
      return {};  // an image
  }

  template <typename T>
  static auto putter(auto& member) {
    return [&member]([[maybe_unused]] const std::string& text, [[maybe_unused]] double number) {
      if constexpr (std::is_floating_point_v<T>)
        member = number;
      else if constexpr (std::is_scalar_v<T>)
        member = static_cast<T>(static_cast<std::int64_t>(std::min(number, 9e18)));
      else
        member = text;
    };
  }
};

struct Option {
  std::string_view name;  ///< with _ for the flag's -; in capitals if the command line takes it by its position
  Setting member;         ///< holds its default until it is given
  /// How --help shows the value. Commas part one that ends in ",...". Programs may give WxH and X,Y,W,H as lists.
  std::string_view form;
  std::string_view help;
  Range range;
  Words words;  ///< if there are any, it is one of them, and the member holds the index
  Words excludes;
  std::string_view needs;
  bool required = false;
};

using Options = std::vector<Option>;

inline Option required(Option option) {
  option.required = true;
  return option;
}

inline Option excluding(Words others, Option option) {
  option.excludes = std::move(others);
  return option;
}

inline Option needing(std::string_view other, Option option) {
  option.needs = other;
  return option;
}

inline Options operator+(Options options, const Options& more) {
  options.insert(options.end(), more.begin(), more.end());
  return options;
}

Options without(Options options, const Words& names);

/// "--depth-scale" for "depth_scale". A name in capitals stays as it is.
std::string flag_for(std::string_view name);

/// Takes a value as the command line writes it. Throws InputError.
void take_text(const Option& option, const std::string& text);

/// Takes each option that `object` has, by its name in lower case. Throws InputError.
void read_options(const Value& object, const Options& options);

/// The option as a row for `object_schema`. A form may name the definitions "WxH" and "X,Y,W,H".
Key key_of(const Option& option);

/// The words of a command line that gives the options their present values.
Strings arguments_for(const Options& options);

// The present values for another process, and back.
Json options_json(const Options& options);
void take_json(const Json& json, const Options& options);

/// Splits at each `separator` outside brackets and quotes, and trims the parts.
Strings split_outside_brackets(std::string_view text, char separator);

}  // namespace lambent
