#include "sweep/axis.h"

#include <fmt/core.h>
#include <cmath>
#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "io/options.h"

namespace lambent {
namespace {

/// Empty if the text does not start like a range. The values have six digits, so that a label gives one exactly.
std::vector<std::string> range_values(const std::string& text) {
  const std::vector<std::string> parts = split_outside_brackets(text, ':');
  const std::optional<double> from = parse_number<double>(parts[0]);
  if (parts.size() == 1 || !from) return {};
  const std::optional<double> to = parse_number<double>(parts[1]);
  const std::size_t count = parts.size() > 2 ? parse_number<std::size_t>(parts[2]).value_or(0) : 0;
  const bool logarithmic = parts.size() == 4 && equal_ignoring_case(parts[3], "log");
  if (!to || !std::isfinite(*from + *to) || count < 2 || count > limits::sweep_cells ||
      (parts.size() > 3 && !logarithmic)) {
    throw InputError{
        fmt::format("--vary: {} is no range", text),
        fmt::format("write FROM:TO:COUNT or FROM:TO:COUNT:log, with a COUNT from 2 to {}", limits::sweep_cells)};
  }
  if (logarithmic && !(*from > 0 && *to > 0))
    throw InputError{fmt::format("--vary: the ends of {} must be above 0", text)};
  return tabulated(count, [&](std::size_t i) {
    const double share = static_cast<double>(i) / static_cast<double>(count - 1);
    const double value = logarithmic ? *from * std::pow(*to / *from, share) : std::lerp(*from, *to, share);
    const bool narrow = std::abs(*to - *from) < 1e-2 * std::abs(*from);
    return fmt::format("{:.{}g}", value, narrow ? 15 : 6);
  });
}

}  // namespace

Axis parse_axis(const std::string& text) {
  Axis axis{split_outside_brackets(text, '=')[0]};
  const std::size_t equals = text.find('=', text.find(axis.path) + axis.path.size());
  const auto refuse = [&](std::string_view fault) {
    throw InputError{fmt::format("--vary {}: {}", text, fault),
                     "write PATH=V1,V2,... or PATH=FROM:TO:COUNT, as in materials.gold.shininess=4:256:7:log"};
  };
  if (equals == std::string::npos) refuse("it has no values");
  for (const std::string& item : split_outside_brackets(std::string_view{text}.substr(equals + 1), ',')) {
    if (item.empty()) refuse("a value is empty");
    const std::vector<std::string> range = range_values(item);
    if (range.empty()) axis.values.push_back(item);
    axis.values.insert(axis.values.end(), range.begin(), range.end());
    if (axis.values.size() > limits::sweep_cells)
      refuse(fmt::format("it has more than the limit of {} values", limits::sweep_cells));
  }
  return axis;
}

}  // namespace lambent
