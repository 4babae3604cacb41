#pragma once

#include <map>
#include <optional>

#include "io/document/value.h"

namespace lambent {

struct Moment {
  double seconds = 0;
  double frame = 0;
};

/// What expressions and keyed values see: the moment, and the `variables` of a document.
class Scope {
 public:
  /// Evaluates every variable, so that a fault in one is reported at its own place.
  Scope(const Node& root, const Moment& moment);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  [[nodiscard]] const Moment& moment() const { return moment_; }

  /// The value of a name in an expression. Throws InputError for one that is unknown or defined by itself.
  double variable(const std::string& name);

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

  double value_of(Variable& variable);

  Moment moment_;
  std::map<std::string, Variable, std::less<>> variables_;
  std::size_t depth_ = 0;
};

}  // namespace lambent
