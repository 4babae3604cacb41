#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/stopwatch.h"

namespace lambent {

enum ExitCode : std::uint8_t { done = 0, answered_no = 1, bad_input = 2, system_failure = 3 };

enum class Severity : std::uint8_t { note, warning, error };

/// Prints to standard error, in colour if that is a terminal and NO_COLOR is not set.
void print_diagnostic(const Diagnostic& diagnostic, Severity severity);

/// Prints a line to standard error.
void print_status(const std::string& line);

/// Prints rows to standard output, indented and with their columns aligned.
void print_table(std::span<const std::vector<std::string>> rows);

/// Prints each distinct warning once, however many frames raise it.
class WarningLog {
 public:
  void print(std::span<const Diagnostic> warnings);

 private:
  std::set<std::string> printed_;
};

/// Shows on standard error how far a long job is: a bar on a terminal, and a plain line now and then elsewhere.
class ProgressMeter {
 public:
  explicit ProgressMeter(bool quiet) : quiet_{quiet} {}
  ~ProgressMeter() { clear(); }
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;

  void show(double share, std::string_view label);

  /// Takes the bar off the screen, to make way for other text.
  void clear();

 private:
  bool quiet_;
  bool bar_is_up_ = false;
  double last_shown_ = 0;
  Stopwatch running_;
};

}  // namespace lambent
