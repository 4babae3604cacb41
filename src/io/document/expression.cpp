#include <fmt/core.h>
#include <muParser.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <vector>

#include "core/text.h"
#include "io/document/scope.h"

namespace lambent {
namespace {

/// That of the expression being evaluated: muparser 2.3.3 cannot hand data to a function.
thread_local const Scope* current_scope = nullptr;

double arc_tangent(const double* x, int count) {
  if (count > 2) throw InputError{"atan takes one argument, or y and x"};
  return count == 1 ? std::atan(x[0]) : std::atan2(x[0], x[1]);
}

void define_functions(mu::Parser& parser) {
  using Math = mu::MathImpl<double>;
  const auto define = [&](const char* name, auto function) { parser.DefineFun(name, +function); };
  const std::map<std::string, double (*)(double)> standard{
      {"sin", std::sin},   {"cos", std::cos}, {"tan", std::tan}, {"asin", std::asin},   {"acos", std::acos},
      {"sqrt", std::sqrt}, {"exp", std::exp}, {"log", std::log}, {"floor", std::floor}, {"abs", std::fabs}};
  for (const auto& [name, function] : standard) parser.DefineFun(name, function);
  define("radians", [](double x) { return x / 180 * pi; });
  define("degrees", [](double x) { return x / pi * 180; });
  define("atan", arc_tangent);
  define("atan2", Math::ATan2);
  define("min", Math::Min);
  define("max", Math::Max);
  define("mod", [](double x, double y) { return x - y * std::floor(x / y); });
  define("clamp", [](double x, double low, double high) { return std::min(std::max(x, low), high); });
  define("mix", [](double a, double b, double share) { return std::lerp(a, b, share); });
  define("random", [](double key) { return current_scope->random(key); });
}

/// Setting a parser up costs far more than an evaluation, so each thread keeps one.
mu::Parser& shared_parser() {
  thread_local mu::Parser parser = [] {
    mu::Parser made;
    made.ClearFun();
    made.ClearConst();
    define_functions(made);
    return made;
  }();
  parser.EnableOptimizer(false);  // it would truncate the operands of && and ||, and reorder arithmetic
  parser.ClearVar();
  return parser;
}

void refuse_assignment(std::string_view expression) {
  for (std::size_t i = 0; i < expression.size(); ++i) {
    if (expression[i] == '=' && !expression.substr(i).starts_with("==")) {
      throw InputError{"an expression cannot assign", "to compare, write =="};
    }
    if (std::string_view{"=<>!"}.find(expression[i]) != std::string_view::npos &&
        expression.substr(i + 1).starts_with('='))
      ++i;
  }
}

void refuse_unknown_functions(std::string_view expression, const mu::Parser& parser) {
  for (std::size_t open = expression.find('('); open != std::string_view::npos; open = expression.find('(', open + 1)) {
    const std::string_view before = expression.substr(0, open);
    const std::string_view name = before.substr(before.find_last_not_of(parser.ValidNameChars()) + 1);
    if (is_variable_name(name) && name != "random")
      throw InputError{fmt::format("unknown function {}", name), suggest(name, names_of(parser.GetFunDef()))};
  }
}

/// muparser takes a function's name only if the bracket follows at once.
std::string without_space_before_brackets(std::string_view expression) {
  std::string tight;
  for (const char c : expression) {
    if (c == '(') tight.erase(tight.find_last_not_of(" \t") + 1);
    tight += c;
  }
  return tight;
}

}  // namespace

double random_share(double key, double frame, int seed) {
  // Each number goes through the finalizer of SplitMix64. Adding 0 makes -0 into 0.
  std::uint64_t state = 0;
  for (const double number : {1.0 * seed, frame, key}) {
    state += 0x9E3779B97F4A7C15U + std::bit_cast<std::uint64_t>(number + 0.0);
    state = (state ^ state >> 30U) * 0xBF58476D1CE4E5B9U;
    state = (state ^ state >> 27U) * 0x94D049BB133111EBU;
    state ^= state >> 31U;
  }
  return std::ldexp(static_cast<double>(state >> 11U), -53);
}

double Scope::evaluate(const std::string& expression) {
  try {
    refuse_assignment(expression);
    const std::string tight = without_space_before_brackets(expression);
    refuse_unknown_functions(tight, shared_parser());
    // A variable may be an expression itself, so all are looked up before the parser is given this one for good.
    std::map<std::string, double> values;
    mu::Parser& parser = shared_parser();
    parser.SetExpr(tight);
    for (const auto& used : parser.GetUsedVar()) values[used.first] = 0;
    for (auto& [name, value] : values) value = variable(name);
    parser.ClearVar();
    for (auto& [name, value] : values) parser.DefineVar(name, &value);
    parser.SetExpr(tight);
    current_scope = this;
    const double result = parser.Eval();
    if (parser.GetNumResults() != 1)
      throw InputError{"a comma outside a call", "write decimals with a point, as in 0.5"};
    return result;
  } catch (const mu::Parser::exception_type& error) {
    throw InputError{"faulty expression: " + error.GetMsg()};
  }
}

bool is_variable_name(std::string_view name) {
  const mu::Parser& parser = shared_parser();
  return !name.empty() && (name[0] < '0' || name[0] > '9') &&
         name.find_first_not_of(parser.ValidNameChars()) == std::string_view::npos &&
         (name == "random" || !parser.GetFunDef().contains(std::string{name}));  // files of version 1 may use that
}

}  // namespace lambent
