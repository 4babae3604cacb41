#include <cstdio>
#include <cstdlib>
#include <new>

#include "batch/worker.h"
#include "cli/arguments.h"
#include "cli/interrupts.h"

namespace lambent {
namespace {

/// For an exception on a library's own thread, such as one that cannot start another.
[[noreturn]] void end_after_failure() {
  try {
    if (std::current_exception()) throw;
  } catch (const std::exception& error) {
    print_diagnostic({.message = error.what(), .fix = "memory may have run out"}, Severity::error);
    std::_Exit(system_failure);
  }
  std::abort();
}

ExitCode run(int argc, const char* const* argv) {
  try {
    std::set_terminate(end_after_failure);
    end_cleanly_on_signals();
    if (argc == 2 && argv[1] == worker_argument) work_for_batch();
    const ExitCode code = run_command_line(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw SystemError{"cannot write to standard output"};
    return code;
  } catch (const InputError& error) {
    print_diagnostic(error.diagnostic(), Severity::error);
    return bad_input;
  } catch (const std::bad_alloc&) {
    print_diagnostic({.message = "out of memory"}, Severity::error);
  } catch (const std::exception& error) {
    print_diagnostic({.message = error.what()}, Severity::error);
  }
  return system_failure;
}

}  // namespace
}  // namespace lambent

int main(int argc, char** argv) {
  int code = lambent::run(argc, argv);
  if (lambent::interrupt_code() != 0) code = lambent::interrupt_code();
  static_cast<void>(std::fflush(stdout));
  std::_Exit(code);  // every file is closed, and the image module's hundreds of libraries are slow to wind up
}
