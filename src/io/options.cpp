#include "io/options.h"

#include <fmt/ranges.h>

#include <climits>

#include "core/text.h"
#include "io/document/numbers.h"

namespace lambent {
namespace {

bool is_made_of_numbers(const Option& option) { return option.form == "WxH" || option.form == "X,Y,W,H"; }

/// A number may be a fraction, such as 2/255.
double number_for(const Option& option, const std::string& text) {
  const bool is_whole = option.member.kind == ParameterKind::integer;
  const std::size_t slash = text.find('/');
  const std::optional<double> number = parse_number<double>(text.substr(0, slash));
  const std::optional<double> divisor = slash == std::string::npos ? 1 : parse_number<double>(text.substr(slash + 1));
  const std::string given = flag_for(option.name) + ' ' + text;
  if (is_whole && (!number || text.find_first_not_of("+-0123456789") != std::string::npos))
    throw InputError{given + ": expected a whole number"};
  if (!number || !divisor) throw InputError{given + ": expected a number", "for example 0.01 or 2/255"};
  const double quotient = *number / *divisor;
  if (quotient >= option.range.low && quotient <= option.range.high) return quotient;
  if (quotient < 0 && option.range.low == 0 && option.range.high == limits::magnitude)
    throw InputError{given + ": expected a number that is not negative"};
  throw InputError{fmt::format("{}: must be from {} to {}", given, option.range.low, option.range.high)};
}

void read_option(const Value& value, const Option& option) {
  const Setting& member = option.member;
  const Key key = key_of(option);
  if (key.kind != ParameterKind::other) return member.put("", read_key(value, key, {}).x);
  if (value.get_if<List>() != nullptr && is_made_of_numbers(option)) {
    const auto numbers =
        list_of(value.elements(), [](const Value& number) { return read_integer(number, 0, INT_MAX); });
    return take_text(option, fmt::to_string(fmt::join(numbers, option.form.substr(1, 1))));
  }
  if (value.get_if<List>() != nullptr && member.is_list) {
    for (const Value& element : value.elements()) take_text(option, read_text(element));
    return;
  }
  const auto* number = value.get_if<double>();
  take_text(option, number != nullptr && !member.is_list ? fmt::to_string(*number) : read_text(value));
}

}  // namespace

Options without(Options options, const Words& names) {
  std::erase_if(options, [&](const Option& option) { return std::ranges::count(names, option.name) > 0; });
  return options;
}

std::string flag_for(std::string_view name) {
  if (lower_case(name) != name) return std::string{name};
  std::string flag = fmt::format("--{}", name);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

void take_text(const Option& option, const std::string& text) {
  if (!option.words.empty()) {
    const auto word = std::ranges::find(option.words, lower_case(text));
    if (word != option.words.end()) return option.member.put(text, static_cast<double>(word - option.words.begin()));
    throw InputError{fmt::format("{} {}: expected {}", flag_for(option.name), text, list_words(option.words, "or")),
                     likely_meant(text, option.words) ? suggest(text, option.words) : ""};
  }
  if (option.member.kind != ParameterKind::other) return option.member.put(text, number_for(option, text));
  if (!option.form.ends_with(",...")) return option.member.put(text, 0);
  for (const std::string& part : split_outside_brackets(text, ',')) {
    if (!part.empty()) option.member.put(part, 0);
  }
}

void read_options(const Value& object, const Options& options) {
  for (const Option& option : options) {
    const std::string name = lower_case(option.name);
    const Value value = object[name];
    if (!value) continue;
    for (const std::string_view other : option.excludes) {
      if (object[other]) value.fail(fmt::format("give {} or {}, not both", name, other));
    }
    read_option(value, option);
  }
}

Key key_of(const Option& option) {
  if (!option.words.empty()) return word_key(option.name, {}, option.words, option.help);
  const std::string_view one = option.form == "NAME|N" ? "text|number" : "text";
  const std::string_view texts = option.member.is_list ? "text|text[]" : one;
  return {.name = option.name,
          .kind = option.member.kind,
          .help = option.help,
          .range = option.range,
          .form = is_made_of_numbers(option) ? option.form : texts};
}

Strings arguments_for(const Options& options) {
  Strings words;
  for (const Option& option : options) {
    const std::string flag = flag_for(option.name);
    for (const std::string& text : option.member.get()) {
      const bool looks_like_flag = text.starts_with('-');
      if (!option.words.empty()) {
        if (text != "0") words.insert(words.end(), {flag, std::string{option.words.at(std::stoul(text))}});
      } else if (option.member.kind == ParameterKind::flag) {
        if (text != "0") words.push_back(flag);
      } else if (flag == option.name) {
        words.push_back(looks_like_flag ? "./" + text : text);  // it names a file
      } else if (looks_like_flag) {
        words.push_back(fmt::format("{}={}", flag, text));
      } else {
        words.insert(words.end(), {flag, text});
      }
    }
  }
  return words;
}

Json options_json(const Options& options) {
  return json_list(options, [](const Option& option) { return option.member.get(); });
}

void take_json(const Json& json, const Options& options) {
  for (std::size_t i = 0; i < options.size(); ++i) {
    for (const std::string& text : json.at(i).get<Strings>())
      options[i].member.put(text, parse_number<double>(text).value_or(0));
  }
}

Strings split_outside_brackets(std::string_view text, char separator) {
  Strings parts(1);
  int depth = 0;
  bool quoted = false;
  bool escaped = false;
  for (const char c : text) {
    if (c == '"' && !escaped) quoted = !quoted;
    escaped = quoted && c == '\\' && !escaped;
    if (!quoted && (c == '[' || c == '{' || c == '(')) ++depth;
    if (!quoted && (c == ']' || c == '}' || c == ')')) --depth;
    if (c == separator && depth == 0 && !quoted) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  for (std::string& part : parts) part = std::string{trimmed(part)};
  return parts;
}

}  // namespace lambent
