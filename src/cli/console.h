#pragma once

#include <set>
#include <string>

#include "core/monitor.h"
#include "core/stopwatch.h"
#include "io/document/json_out.h"
#include "io/files.h"

namespace lambent {

enum ExitCode : std::uint8_t { done = 0, answered_no = 1, bad_input = 2, system_failure = 3 };

/// Prints to standard error, in colour if that is a terminal and NO_COLOR is not set.
void print_diagnostic(const Diagnostic& diagnostic, std::string_view severity = "error");

/// Prints a line to standard error.
void print_status(const std::string& line);

/// The terminal while one job runs. Its monitor shows the progress, and each distinct warning once.
class Console {
 public:
  Console(bool quiet, bool json);
  ~Console() { clear_bar(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  [[nodiscard]] const Monitor& monitor() const { return monitor_; }

  /// Prints to standard output, at once.
  void print(std::string_view text);

  /// Prints the JSON if that is asked for, and else the text, unless all is to be quiet and it only reports on the
  /// work.
  void print_result(const Json& json, std::string_view text, bool is_product = false);

  /// Prints a line to standard error.
  void status(const std::string& line);

 private:
  /// On standard error: a bar on a terminal, and a plain line now and then elsewhere.
  void show_progress(double share, std::string_view label);
  void clear_bar();

  bool quiet_;
  bool json_;
  bool bar_is_up_ = false;
  double last_shown_ = 0;
  Stopwatch running_;
  std::set<std::string> warned_;
  Monitor monitor_;
};

/// Makes Ctrl-C and SIGTERM end the program at once, but never in the middle of writing a file. Threads started later
/// inherit the blocked signals, so this must come first.
void end_cleanly_on_signals();

/// From now on the first such signal only sets the token, so that a command can wind up. A second one ends the program.
std::stop_token defer_interrupt();

/// 128 plus the number of a signal that was deferred, or else 0.
int interrupt_code();

/// Calls `work`, and again whenever one of the files changes that it has added to its argument. Its errors are printed.
[[noreturn]] void watch(const std::function<void(std::set<Path>& files)>& work, bool quiet);

}  // namespace lambent
