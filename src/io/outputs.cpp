#include "io/outputs.h"

#include <fmt/core.h>

#include "core/limits.h"
#include "core/text.h"
#include "io/material_library.h"

namespace lambent {

std::string fill_placeholders(std::string_view pattern, const Placeholders& values, bool keep_others) {
  constexpr std::size_t widest = 20;
  const Words known = names_of(values);
  std::string name;
  for (std::size_t open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
    const std::size_t close = pattern.find('}', open);
    if (close == std::string_view::npos && keep_others) break;
    if (close == std::string_view::npos) throw InputError{"a { in the output's name is never closed"};
    const std::string_view field = pattern.substr(open + 1, close - open - 1);
    const std::size_t colon = values.contains(field) ? std::string_view::npos : field.rfind(':');
    const std::string_view word = field.substr(0, colon);
    const auto width = colon == std::string_view::npos ? 0 : parse_number<std::size_t>(field.substr(colon + 1));
    name += pattern.substr(0, open);
    if (field == "{") {
      name += '{';
    } else if (const auto found = values.find(word); found != values.end() && width && *width <= widest) {
      name += fmt::format("{:0>{}}", found->second, *width);
    } else if (keep_others && !likely_meant(word, known)) {
      name += pattern.substr(open, close + 1 - open);
    } else {
      throw InputError{fmt::format("unknown placeholder {{{}}} in the output's name", field),
                       found != values.end() || keep_others
                           ? fmt::format("write {{{0}}} or {{{0}:04}}", *likely_meant(word, known))
                           : suggest(word, known)};
    }
    pattern.remove_prefix(close + 1);
  }
  return name += pattern;
}

FrameRange parse_frame_range(std::string_view text, const Animation& animation) {
  const std::string_view range = text == "all" ? ":" : text;
  const std::size_t colon = range.find(':');
  const std::string_view from = range.substr(0, colon);
  const std::string_view to = range.substr(colon + 1);  // without a colon, all of it
  const std::optional<int> first = from.empty() ? 0 : parse_number<int>(from);
  const std::optional<int> last = to.empty() ? animation.frames - 1 : parse_number<int>(to);
  if (text.empty() || !first || !last || *first < 0 || *last < *first || *last > limits::frames) {
    throw InputError{
        fmt::format("--frames {}: expected FIRST:LAST with 0 <= FIRST <= LAST <= {}", text, limits::frames),
        fmt::format("this scene's whole length is --frames 0:{}", animation.frames - 1)};
  }
  return {*first, *last};
}

std::string pattern_for(std::string_view name) {
  std::string pattern;
  for (const char c : name) pattern += c == '{' ? std::string_view{"{{}"} : std::string_view{&c, 1};
  return pattern;
}

std::string fill_frame(std::string_view pattern, int frame) {
  return fill_placeholders(pattern, {{"frame", std::to_string(frame)}}, true);
}

std::string fill_shard(std::string_view pattern, int shard) {
  return fill_placeholders(pattern, {{"shard", std::to_string(shard)}}, true);
}

std::string for_file_name(std::string_view value) {
  if (value.starts_with('"') && value.size() > 1) value = value.substr(1, value.size() - 2);
  const bool is_number_or_list = parse_number<double>(value) || value.starts_with('[') || value.starts_with('{');
  std::string name;
  for (const char c : is_number_or_list ? std::string{value} : scene_stem(value)) {
    const bool separates = std::string_view{"[]{},:\"/\\# "}.find(c) != std::string_view::npos;
    if (!separates || (!name.empty() && name.back() != '_')) name += separates ? '_' : c;
  }
  if (name.ends_with('_') && is_number_or_list) name.pop_back();
  return name;
}

Path first_free_name(const std::string& stem, std::string_view extension,
                     const std::function<bool(const Path&)>& is_free) {
  Path name = fmt::format("{}{}", stem, extension);
  for (int number = 2; !is_free(name); ++number) name = fmt::format("{}-{}{}", stem, number, extension);
  return name;
}

Region parse_region(std::string_view text, const ImageSettings& image) {
  std::array<int, 4> numbers{};
  std::string_view rest = text;
  for (int& number : numbers) {
    const std::size_t comma = &number == &numbers.back() ? rest.size() : rest.find(',');
    number = comma == std::string_view::npos ? -1 : parse_number<int>(rest.substr(0, comma)).value_or(-1);
    if (number < 0)
      throw InputError{fmt::format("--region {}: expected X,Y,WIDTH,HEIGHT in pixels", text),
                       "for example --region 0,0,640,360"};
    rest.remove_prefix(std::min(comma + 1, rest.size()));
  }
  const auto [x, y, width, height] = numbers;
  if (width == 0 || height == 0 || width > image.width - x || height > image.height - y) {
    throw InputError{fmt::format("--region {}: must hold a pixel, and lie inside the image of {} x {}", text,
                                 image.width, image.height)};
  }
  return {{x, y}, {width, height}};
}

}  // namespace lambent
