#include "cli/console.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

namespace lambent {
namespace {

bool is_terminal() {
  const char* term = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (term == nullptr || std::string_view{term} != "dumb");
}

bool wants_color() {
  const char* no_color = std::getenv("NO_COLOR");
  return is_terminal() && (no_color == nullptr || *no_color == '\0');
}

/// A closed or full standard error is no reason to stop a render.
void print_error_text(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

std::string clock_text(double seconds) {
  const long whole = std::lround(std::ceil(seconds));
  if (whole >= 3600) return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
  return fmt::format("{}:{:02}", whole / 60, whole % 60);
}

}  // namespace

void print_diagnostic(const Diagnostic& diagnostic, std::string_view severity) {
  std::string text = describe(diagnostic, severity);
  const int color = severity == "error" ? 31 : 33;
  if (wants_color()) text = fmt::format("\x1B[1;{}m{}", color, text.insert(text.find('\n'), "\x1B[0m"));
  print_error_text(text);
}

void print_status(const std::string& line) { print_error_text(line + '\n'); }

Console::Console(bool quiet, bool json) : quiet_{quiet}, json_{json} {
  monitor_.progress = [this](double share, std::string_view label) { show_progress(share, label); };
  monitor_.warn = [this](const Diagnostic& warning) {
    // The part before a colon is the kind of warning; figures that change from frame to frame come after it.
    const std::string kind =
        warning.place.file.empty() ? warning.message.substr(0, warning.message.find(':')) : describe(warning, "");
    if (!warned_.insert(warning.key + kind).second) return;
    clear_bar();
    print_diagnostic(warning, "warning");
  };
}

void Console::print(std::string_view text) {
  clear_bar();
  fmt::print("{}", text);
  static_cast<void>(std::fflush(stdout));
}

void Console::print_result(const Json& json, std::string_view text, bool is_product) {
  if (json_) return print(to_text(json));
  if (!quiet_ || is_product) print(text);
}

void Console::status(const std::string& line) {
  clear_bar();
  print_status(line);
}

void Console::show_progress(double share, std::string_view label) {
  static const bool terminal = is_terminal();
  const double now = running_.seconds();
  const double pause = terminal ? 0.1 : std::clamp(now / 10, 1.0, 60.0);
  if (quiet_ || share <= 0 || now - last_shown_ < pause) return;
  last_shown_ = now;
  const std::string figures =
      fmt::format("{:3.0f}% {}, {} left", std::floor(100 * share), label, clock_text(now * (1 - share) / share));
  if (!terminal) return print_status(figures);
  constexpr std::size_t width = 28;
  const std::string filled(static_cast<std::size_t>(share * width), '#');
  print_error_text(fmt::format("\r[{:-<{}}] {:<44}", filled, width, figures));
  bar_is_up_ = true;
}

void Console::clear_bar() {
  if (std::exchange(bar_is_up_, false)) print_error_text(fmt::format("\r{:78}\r", ""));
}

}  // namespace lambent
