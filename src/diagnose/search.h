#pragma once

#include <random>

#include "diagnose/mistakes.h"

// The search for the mistakes that draw an image, and the two ways in which it finds their numbers.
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

struct Candidate {
  Choices choices;
  double cost = infinity;
  double share_over = 1;  ///< of the sample of pixels
};

using Candidates = std::vector<Candidate>;

/// Scores guesses on a sample of a few hundred pixels of the image, half of them where it is wrong.
class CandidateScorer {
 public:
  explicit CandidateScorer(const Evidence& evidence);

  /// Draws the other half anew from these pixels.
  void resample(const std::vector<std::size_t>& wrong);

  /// The cost grows with the logarithm of the error, so getting some pixels right counts for more than getting all
  /// nearer.
  [[nodiscard]] Candidate score(Choices choices) const;

  /// Adds a choice at the best of its starting values, roughly fitted.
  [[nodiscard]] Candidate with_choice(Choices choices, const Choice& added) const;

  /// Fits the values closely, but for those that the solver has found.
  [[nodiscard]] Candidate polished(Candidate candidate) const;

 private:
  [[nodiscard]] std::ptrdiff_t half_size() const { return evidence_.faithful.scene.image.samples > 4 ? 100 : 200; }

  /// Moves the value of one choice while that lowers the cost, in steps that halve `halvings` times. This is a compass
  /// search, since these forms round their values or move whole samples, and so have no derivative.
  [[nodiscard]] Candidate descend(Candidate best, std::size_t which, int halvings) const;

  /// Rounds the value of one choice to a simple share of its step, if that fits as well.
  [[nodiscard]] Candidate simplified(Candidate candidate, std::size_t which) const;

  const Evidence& evidence_;
  std::mt19937 random_;
  std::vector<std::size_t> anywhere_;
  std::vector<std::size_t> wrong_so_far_;
  std::vector<Pixel> sample_;
};

/// Finds wrong values by Levenberg-Marquardt, on a few thousand pixels of the image.
class ValueSolver {
 public:
  explicit ValueSolver(const Evidence& evidence);

  /// The choices with the value of number `which` fitted. It uses this thread alone.
  [[nodiscard]] Choices solve(Choices choices, std::size_t which) const;

 private:
  const Evidence& evidence_;
  std::vector<Pixel> for_colors_;
  std::vector<Pixel> on_edges_;
  std::vector<Pixel> grid_;  ///< evenly over the part of the image that is wrong, row by row
  int grid_columns_ = 0;
  int grid_spacing_ = 1;
};

struct SearchResult {
  std::vector<Choices> matching;  ///< the smallest sets that reproduce the image, the best first
  Choices closest;                ///< if there is none: the set that leaves the fewest wrong pixels
  std::size_t closest_over = 0;
};

/// Tries mistakes on a sample of the pixels, and the best of them on all: each alone, then wrong values, and then
/// mixtures. If none is enough alone, `goes_on` is given the one that comes nearest, if any, and may end the search.
SearchResult search_mistakes(const Evidence& evidence, std::span<const Mistake> mistakes, const Progress& progress,
                             const std::function<bool(const Choices& nearest)>& goes_on);

}  // namespace lambent
