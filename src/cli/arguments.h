#pragma once

#include "cli/console.h"

namespace lambent {

/// Parses the command line and runs the command that it names. Throws InputError for bad usage.
ExitCode run_command_line(int argc, const char* const* argv);

}  // namespace lambent
