#pragma once

#include "diagnose/guess.h"

namespace lambent {

/// What a form of a mistake does to a scene, for the user.
struct Finding {
  std::string message;
  std::vector<std::string> sets;  ///< assignments that should make Lambent draw it
  std::string subject;            ///< the term, light or setting concerned, if there is a choice
  std::vector<double> value;      ///< what was fitted
};

/// How the value of a form is searched for: from the best of `starts`, in steps that halve. It has up to two
/// components; one whose step is 0 is not used.
struct Fitting {
  std::vector<Vec2> starts{Vec2{0}};
  Vec2 step{0};
};

/// One way to make a mistake, such as leaving out one particular light.
struct Form {
  std::function<Finding(Guess&, const Vec2& value)> make;
  Fitting fitting;
};

struct Mistake {
  std::string_view id;
  std::vector<Form> (*forms)(const Guess& faithful);  ///< none if it cannot be made in this scene
  std::string_view fix;
  bool repeats = false;  ///< several of its forms may be made at once
};

/// In the order in which they are applied to a guess.
std::span<const Mistake> mistakes();

}  // namespace lambent
