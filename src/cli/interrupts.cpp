#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "cli/console.h"
#include "io/child.h"
#include "io/writing.h"

namespace lambent {
namespace {

std::atomic<bool> is_deferring{false};
std::atomic<int> deferred_code{0};
std::stop_source interrupt_source;

}  // namespace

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
    if (is_deferring) {
      deferred_code = 128 + signal;
      interrupt_source.request_stop();
      sigwait(&signals, &signal);
    }
    const auto no_children = end_children();
    const auto no_writes = hold_writes();
    std::_Exit(128 + signal);
  }}.detach();
}

std::stop_token defer_interrupt() {
  is_deferring = true;
  return interrupt_source.get_token();
}

int interrupt_code() { return deferred_code; }

}  // namespace lambent
