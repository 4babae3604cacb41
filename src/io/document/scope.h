#pragma once

#include <map>
#include <optional>

#include "io/document/value.h"

namespace lambent {

struct Moment {
  double seconds = 0;
  double frame = 0;
  bool is_still = true;  ///< no frame or time was asked for
};

/// A value that was read from a node, or the default of a key that the node left out.
struct ReadValue {
  std::string missing_key;  ///< empty if the value is the node's own
  std::string inner_key;    ///< if the missing key is that of an object
  Recorded content;
};

using ReadValues = std::multimap<const Node*, ReadValue>;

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

  /// The value of a name in an expression. Throws InputError for one that is unknown or defined by itself.
  double variable(const std::string& name);

  /// The value of random(key).
  [[nodiscard]] double random(double key) const;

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
  ReadValues* records_;
  int seed_ = 0;
  std::map<std::string, Variable, std::less<>> variables_;
  std::size_t depth_ = 0;
};

}  // namespace lambent
