#pragma once

#include <map>
#include <optional>

#include "io/document/json_out.h"
#include "io/document/value.h"

namespace lambent {

enum class MomentGiven : std::uint8_t { not_at_all, as_time, as_frame };

struct Moment {
  double seconds = 0;
  double frame = 0;
  MomentGiven given = MomentGiven::not_at_all;
};

/// A value in effect at a node of the document, or at keys below it that are not written.
struct ReadValue {
  std::vector<std::string> keys;
  Json value;
};

using ReadValues = std::multimap<const Node*, ReadValue>;

/// A number from 0 up to 1 that depends on nothing but the arguments.
double random_share(double key, double frame, int seed);

/// Whether an expression could use `name` for a variable.
bool is_variable_name(std::string_view name);

/// What expressions and keyed values see: the moment, and the `seed` and `variables` of a document.
class Scope {
 public:
  /// Evaluates every variable, so that a fault in one is reported at its own place.
  /// If there are `records`, each value that is read in this scope is added to them.
  Scope(const Node& root, const Moment& moment, ReadValues* records = nullptr);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  [[nodiscard]] const Moment& moment() const { return moment_; }

  [[nodiscard]] ReadValues* records() const { return records_; }

  /// The value of `expression`, written without its leading =. Throws InputError, without a place, for a faulty one.
  double evaluate(const std::string& expression);

  /// The value of random(key).
  [[nodiscard]] double random(double key) const { return random_share(key, std::round(moment_.frame), seed_); }

  /// Fails for a variable that an override made and nothing has used: its name is misspelled.
  void refuse_unused_overrides() const;

 private:
  struct Variable {
    Value definition;
    bool added_by_override;
    std::optional<double> value;
    bool evaluating = false;
    bool used = false;
  };

  /// Throws InputError for a name that is unknown or defined by itself.
  double variable(const std::string& name);
  double value_of(Variable& variable);

  Moment moment_;
  ReadValues* records_;
  int seed_ = 0;
  std::map<std::string, Variable, std::less<>> variables_;
  std::size_t depth_ = 0;
};

}  // namespace lambent
