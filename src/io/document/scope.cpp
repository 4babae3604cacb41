#include "io/document/scope.h"

#include <fmt/core.h>

#include "core/limits.h"
#include "core/text.h"
#include "io/document/numbers.h"

namespace lambent {

Scope::Scope(const Node& root, const Moment& moment, ReadValues* records) : moment_{moment}, records_{records} {
  seed_ = read_integer(Value{root, this}["seed"], 0, std::numeric_limits<int>::max(), 0);
  const auto entries = Value{root, this}["variables"].entries();
  for (const auto& [name, definition, added_by_override] : entries) {
    if (!is_variable_name(name) || name == "t" || name == "frame" || name == "pi") {
      definition.fail("this cannot be the name of a variable",
                      "use letters, digits and _, and neither t, frame, pi nor the name of a function");
    }
    variables_.emplace(name, Variable{definition, added_by_override});
  }
  for (const auto& entry : entries) value_of(variables_.find(entry.name)->second);
}

double Scope::variable(const std::string& name) {
  if (name == "t") return moment_.seconds;
  if (name == "frame") return moment_.frame;
  if (name == "pi") return pi;
  const auto found = variables_.find(name);
  if (found == variables_.end()) {
    Words known{"t", "frame", "pi"};
    for (const auto& entry : variables_) known.emplace_back(entry.first);
    throw InputError{fmt::format("unknown variable {}", name), suggest(name, known)};
  }
  found->second.used = true;
  return value_of(found->second);
}

double Scope::value_of(Variable& variable) {
  if (variable.value) return *variable.value;
  if (variable.evaluating) variable.definition.fail("this variable is defined by itself");
  if (++depth_ > limits::nesting) {
    variable.definition.fail(fmt::format("variables are nested deeper than the limit of {}", limits::nesting));
  }
  variable.evaluating = true;
  variable.value = read_number(variable.definition);
  --depth_;
  return *variable.value;
}

void Scope::refuse_unused_overrides() const {
  Words used;
  for (const auto& [name, variable] : variables_) {
    if (variable.used) used.emplace_back(name);
  }
  for (const auto& [name, variable] : variables_) {
    if (!variable.used && variable.added_by_override)
      variable.definition.fail("no expression uses this variable", suggest(name, used));
  }
}

}  // namespace lambent
