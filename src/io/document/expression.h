#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace lambent {

/// The value of `expression`, written without its leading =. `variable` gives the value of any name in it that is
/// not a function, or throws. Throws InputError, without a place, for a faulty expression.
double evaluate(const std::string& expression, const std::function<double(const std::string&)>& variable);

/// Whether an expression could use `name` for a variable.
bool is_variable_name(std::string_view name);

}  // namespace lambent
