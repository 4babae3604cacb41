#pragma once

#include "cli/options.h"

namespace lambent {

/// Runs a subcommand once its options are filled in. It throws InputError or SystemError where it cannot go on.
using Run = std::function<ExitCode()>;

// Each declares the options of a subcommand, in a file of its name.
Run describe_render(CLI::App& command, CommonOptions& common);
Run describe_check(CLI::App& command, CommonOptions& common);
Run describe_init(CLI::App& command, CommonOptions& common);
Run describe_probe(CLI::App& command, CommonOptions& common);
Run describe_compare(CLI::App& command, CommonOptions& common);
Run describe_diagnose(CLI::App& command, CommonOptions& common);
Run describe_sweep(CLI::App& command, CommonOptions& common);
Run describe_fit(CLI::App& command, CommonOptions& common);
Run describe_tune(CLI::App& command, CommonOptions& common);
Run describe_batch(CLI::App& command, CommonOptions& common);
Run describe_dataset(CLI::App& command, CommonOptions& common);
Run describe_materials(CLI::App& command, CommonOptions& common);
Run describe_schema(CLI::App& command, CommonOptions& common);

}  // namespace lambent
