#pragma once

#include "diagnose/mistakes.h"

namespace lambent {

/// A form of a mistake, at a value.
struct Choice {
  const Mistake* mistake;
  std::size_t number;  ///< among the forms of all mistakes, in the order in which they are applied
  const Form* form;
  FormValues value;
};

/// Some mistakes, in order.
using Choices = std::vector<Choice>;

inline Guess guess_of(Guess faithful, const Choices& choices) {
  for (const Choice& choice : choices) choice.form->make(faithful, choice.value);
  return faithful;
}

/// What the choices say as they are made in turn.
inline Causes causes_of(Guess faithful, const Choices& choices) {
  Causes causes;
  for (const Choice& choice : choices) {
    Cause& cause = causes.emplace_back(choice.form->make(faithful, choice.value));
    cause.id = choice.mistake->id;
    cause.stage = choice.form->stage.value_or(choice.mistake->stage);
    if (cause.fix.empty()) cause.fix = choice.mistake->fix;
  }
  return causes;
}

/// Puts a choice in its place among the others, and returns that place.
inline std::size_t insert_choice(Choices& choices, const Choice& added) {
  const auto place = choices.insert(std::ranges::upper_bound(choices, added.number, {}, &Choice::number), added);
  return static_cast<std::size_t>(place - choices.begin());
}

/// How many numbers of its form are fitted.
inline std::size_t fitted_count(const Choice& choice) {
  return static_cast<std::size_t>(std::ranges::count_if(choice.form->fitting.step, [](double s) { return s != 0; }));
}

}  // namespace lambent
