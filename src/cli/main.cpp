#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "batch/worker.h"
#include "cli/commands.h"
#include "core/parallel.h"
#include "core/text.h"

namespace lambent {
namespace {

/// Values reach the option as text, since CLI11's own conversion would take 010 for eight.
CLI::Option* add_option(CLI::App& parser, const Option& option) {
  const std::string flag = option.name == "output" ? "-o,--output" : flag_for(option.name);
  const std::string help{option.help};
  if (option.member.kind == ParameterKind::flag && option.words.empty())
    return parser.add_flag_function(
        flag, [&option](std::int64_t count) { option.member.put("", count > 0 ? 1 : 0); }, help);
  const auto take = [&option](const std::string& text) { take_text(option, text); };
  if (!option.member.is_list) return parser.add_option_function<std::string>(flag, take, help);
  const auto take_each = [take](const Strings& texts) { std::ranges::for_each(texts, take); };
  // A list of plain names takes all the words that follow; for any other, the flag is repeated.
  return parser.add_option_function<Strings>(flag, take_each, help)
      ->allow_extra_args(option.form.empty() || option.form == "NAME");
}

void add_command(CLI::App& app, const Command& command) {
  CLI::App& parser = *app.add_subcommand(command.name, command.summary)->footer(command.footer);
  std::map<std::string_view, CLI::Option*> added;
  for (const Option& option : command.options)
    added[option.name] = add_option(parser, option)->type_name(std::string{option.form})->required(option.required);
  for (const Option& option : command.options) {
    if (!option.needs.empty()) added[option.name]->needs(added.at(option.needs));
    for (const std::string_view other : option.excludes) {
      if (added.contains(other)) added[option.name]->excludes(added[other]);
    }
  }
}

/// Names the first argument that nothing took, and what it may have been meant for.
void refuse_leftovers(const CLI::App& app) {
  const std::vector<std::string> left = app.remaining(true);
  const auto stray = std::ranges::find_if(left, [](const std::string& word) { return word != "--"; });
  if (stray == left.end()) return;
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
  std::vector<std::string> names;
  for (const CLI::App* subcommand : command.get_subcommands({})) names.push_back(subcommand->get_name());
  for (const CLI::Option* option : command.get_options()) {
    if (option->nonpositional()) names.push_back(option->get_name());
  }
  const std::vector<std::string_view> known{names.begin(), names.end()};
  const std::string word = stray->substr(0, stray->find('='));
  throw InputError{"unexpected argument " + *stray,
                   likely_meant(word, known) ? suggest(word, known) : "see lambent --help"};
}

ExitCode run_command_line(int argc, const char* const* argv) {
  CLI::App app{"Lambent: the exact answer to the classic lighting equation, with shadow rays.", "lambent"};
  app.set_version_flag("--version", "lambent " LAMBENT_VERSION);
  app.require_subcommand(0, 1)->allow_extras();
  app.footer(R"(Examples:
  lambent render model.obj                       a framed, lit picture of a model
  lambent init && lambent render scene.json      a scene to start from
  lambent render --help                          the options of a command

Exit codes: 0 done, 1 the answer is no, 2 bad usage or input, 3 the system failed, 130 or 143 interrupted.)");
  Arguments given;
  const std::vector<Command> commands = commands_for(given);
  for (const Command& command : commands) add_command(app, command);
  std::vector<CLI::App*> parsers = app.get_subcommands({});
  parsers.push_back(&app);
  for (CLI::App* parser : parsers)
    parser->add_flag_callback(
        "-q,--quiet", [&] { given.quiet = true; }, "Print only warnings and errors");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return done;
  } catch (const CLI::ParseError& error) {
    throw InputError{error.what(), "see lambent --help"};
  }
  refuse_leftovers(app);
  if (app.get_subcommands().empty()) {
    print_status(app.help());
    return bad_input;
  }
  const Command& command = *std::ranges::find(commands, app.get_subcommands()[0]->get_name(), &Command::name);
  Console console{given.quiet, given.json};
  ExitCode code = done;
  with_process_threads(given.threads, [&] { code = command.run(given, console); });
  return code;
}

/// For an exception on a library's own thread, such as one that cannot start another.
[[noreturn]] void end_after_failure() {
  try {
    if (std::current_exception()) throw;
  } catch (const std::exception& error) {
    print_diagnostic({.message = error.what(), .fix = "memory may have run out"});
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
    print_diagnostic(error.diagnostic());
    return bad_input;
  } catch (const std::bad_alloc&) {
    print_diagnostic({.message = "out of memory"});
  } catch (const std::exception& error) {
    print_diagnostic({.message = error.what()});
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
