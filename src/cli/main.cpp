#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <thread>

#include "batch/child.h"
#include "batch/worker.h"
#include "cli/arguments.h"
#include "io/files.h"

namespace lambent {
namespace {

/// Ends the program on Ctrl-C or SIGTERM, at once but never in the middle of writing a file. Threads started later
/// inherit the blocked signals, so this must come first.
void end_cleanly_on_signals() {
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // a file past its size limit is a failed write like any other
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread{[signals] {
    int signal = 0;
    sigwait(&signals, &signal);
    const auto no_children = end_children();
    const auto no_writes = hold_writes();
    std::_Exit(128 + signal);
  }}.detach();
}

ExitCode run(int argc, const char* const* argv) {
  try {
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
  const int code = lambent::run(argc, argv);
  static_cast<void>(std::fflush(stdout));
  std::_Exit(code);  // every file is closed, and the image module's hundreds of libraries are slow to wind up
}
