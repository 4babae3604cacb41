#pragma once

#include <functional>
#include <span>
#include <stop_token>

#include "core/error.h"

namespace lambent {

/// How the caller of a job follows it and stops it. The functions are called from any thread, but one at a time.
struct Monitor {
  /// The share that is done, from 0 to 1, and a few words on what of.
  std::function<void(double share, std::string_view label)> progress = [](double, std::string_view) {};
  std::function<void(const Diagnostic&)> warn = [](const Diagnostic&) {};
  std::stop_token stop;  ///< makes the job throw Cancelled
};

inline void warn_of(std::span<const Diagnostic> warnings, const Monitor& monitor) {
  for (const Diagnostic& warning : warnings) monitor.warn(warning);
}

/// For the layers below, which report a share alone. The monitor must outlive it.
inline std::function<void(double)> labelled(const Monitor& monitor, std::string_view label) {
  return [&monitor, label](double share) { monitor.progress(share, label); };
}

}  // namespace lambent
