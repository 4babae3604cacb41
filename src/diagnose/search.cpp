#include "diagnose/search.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/parallel.h"

namespace lambent {
namespace {

// How many candidates go on to the next step. More of them find a few more mixtures, in proportionally more time.
constexpr std::size_t common_singles_extended = 48;
constexpr std::size_t best_singles_extended = 5;  // by every mistake, where the others get the common ones
constexpr std::size_t cheapest_pairs_extended = 20;
constexpr std::size_t most_helped_pairs_extended = 12;
constexpr std::size_t candidates_polished = 12;

/// A mistake that changes the cost by less than this has only met rounding noise.
constexpr double least_gain = 1e-3;

// Added to the cost, so that the likelier of two equal guesses comes first. Fitted values can imitate a mistake that
// has none.
constexpr double rare_penalty = 0.002;
constexpr double fitted_penalty = 0.005;
constexpr double penalty_per_number = 0.002;
constexpr double penalty_per_row = 1e-7;  // of the table, whose earlier rows are the more specific

/// Two candidates are rivals if their shares of wrong sample pixels differ by no more than about one pixel's.
constexpr double rival_margin = 0.002;

/// A candidate that is wrong on more of the sample than this is no near miss, so another sample will not save it.
constexpr double near_miss_share = 0.05;

bool is_common(const Choice& choice) { return choice.mistake->kind == MistakeKind::common; }

double penalty_of(const Choices& choices) {
  double penalty = 0;
  for (const Choice& choice : choices) {
    const auto numbers = static_cast<double>(fitted_count(choice));
    penalty += penalty_per_row * static_cast<double>(choice.number) + (numbers > 0 ? fitted_penalty : 0);
    penalty += is_common(choice) ? 0 : rare_penalty + numbers * penalty_per_number;
  }
  return penalty;
}

void sort_candidates(Candidates& candidates) {
  std::ranges::stable_sort(candidates, {}, [](const Candidate& one) { return one.cost + penalty_of(one.choices); });
}

bool may_join(const Choices& choices, const Choice& added) {
  return std::ranges::none_of(choices, [&](const Choice& other) {
    return other.number == added.number || (other.mistake->id == added.mistake->id && !added.mistake->repeats);
  });
}

/// The first `count` of the candidates, with at most `alike` that have the same ids.
Candidates varied(const Candidates& candidates, std::size_t count, int alike) {
  std::map<Words, int> taken;
  Candidates kept;
  for (const Candidate& candidate : candidates) {
    if (kept.size() == count) break;
    const Words ids = list_of(candidate.choices, [](const Choice& choice) { return choice.mistake->id; });
    if (++taken[ids] <= alike) kept.push_back(candidate);
  }
  return kept;
}

Candidates only_common(Candidates candidates) {
  std::erase_if(candidates, [](const Candidate& one) { return !std::ranges::all_of(one.choices, is_common); });
  return candidates;
}

class MistakeSearch {
 public:
  MistakeSearch(const Evidence& evidence, std::span<const Mistake> mistakes)
      : evidence_{evidence}, scorer_{evidence}, result_{.closest_over = evidence.comparison.over.size()} {
    for (const Mistake& mistake : mistakes) {
      for (const Form& form : mistake.forms) {
        const Choice choice{&mistake, moves_shapes_.size(), &form, {}};
        moves_shapes_.push_back(!guess_of(evidence.faithful, {choice}).shape_changes.empty());
        (is_common(choice) ? common_ : mistake.kind == MistakeKind::rare ? rare_ : values_).push_back(choice);
      }
    }
  }

  SearchResult run(const Progress& progress, const std::function<bool(const Choices&)>& goes_on) {
    progress(0.05);
    if (try_singles()) return result_;
    const Candidates best = best_singles();
    if (!goes_on(best.empty() || is_slight(best[0]) ? Choices{} : best[0].choices)) return result_;
    progress(0.15);
    if (try_values({})) return result_;
    progress(0.35);
    if (try_pairs()) return result_;
    progress(0.65);
    if (try_values_with_best_single()) return result_;
    progress(0.8);
    conclude(extended({{promising_pairs(), common_}}));
    return result_;
  }

 private:
  // Each try tells whether the image is now reproduced.
  bool try_singles() {
    const double faithful_cost = scorer_.score({}).cost;
    singles_ = extended({{{Candidate{}}, common_}, {{Candidate{}}, rare_}});
    // Many rare mistakes make no difference in a given scene, or only make it worse.
    std::erase_if(singles_, [&](const Candidate& one) {
      const Choice& choice = one.choices[0];
      if (std::abs(one.cost - faithful_cost) < least_gain / 10)
        std::erase_if(rare_, [&](const Choice& other) { return other.number == choice.number; });
      return !is_common(choice) && one.cost > faithful_cost - least_gain;
    });
    return conclude(singles_);
  }

  /// Each group of values on top of `base`.
  bool try_values(const Choices& base) {
    if (!solver_) solver_.emplace(evidence_);
    std::vector<Choices> sets;
    std::vector<std::size_t> places;
    for (const Choice& choice : values_) {
      if (may_join(base, choice)) places.push_back(insert_choice(sets.emplace_back(base), choice));
    }
    Candidates fitted = evaluated(
        sets, [&, &solver = *solver_](std::size_t i) { return scorer_.score(solver.solve(sets[i], places[i])); });
    if (conclude(fitted)) return true;
    if (base.empty()) std::ranges::move(varied(fitted, 2, 1), std::back_inserter(singles_));
    return false;
  }

  bool try_values_with_best_single() {
    const Candidates best = best_singles();
    const auto found = std::ranges::find_if(
        best, [](const Candidate& one) { return one.choices[0].mistake->kind != MistakeKind::value; });
    return found != best.end() && try_values(found->choices);
  }

  bool try_pairs() {
    const Candidates best = best_singles();
    pairs_ = extended(
        {{varied(only_common(singles_), common_singles_extended, 3), common_}, {best, common_}, {best, rare_}});
    return conclude(pairs_);
  }

  /// Each of some candidates is to be tried with each of some further choices.
  struct Extension {
    Candidates bases;
    const Choices& further;
  };

  /// `evaluate` for each index of `sets`, the best first. Those that move shapes must take their turns.
  [[nodiscard]] Candidates evaluated(const std::vector<Choices>& sets,
                                     const std::function<Candidate(std::size_t)>& evaluate) const {
    const auto takes_turns = [&](std::size_t i) {
      return std::ranges::any_of(sets[i], [&](const Choice& choice) { return moves_shapes_[choice.number]; });
    };
    Candidates candidates(sets.size());
    parallel_for(sets.size(), [&](std::size_t i) {
      if (!takes_turns(i)) candidates[i] = evaluate(i);
    });
    for (std::size_t i = 0; i < sets.size(); ++i) {
      if (takes_turns(i)) candidates[i] = evaluate(i);
    }
    sort_candidates(candidates);
    return candidates;
  }

  [[nodiscard]] Candidates extended(const std::vector<Extension>& extensions) const {
    std::vector<Choices> sets;  // each ends with the choice that is added
    std::set<std::multiset<std::size_t>> tried;
    for (const auto& [bases, further] : extensions) {
      for (const Candidate& base : bases) {
        for (const Choice& added : further) {
          if (!may_join(base.choices, added)) continue;
          std::multiset numbers{added.number};
          for (const Choice& choice : base.choices) numbers.insert(choice.number);
          if (tried.insert(numbers).second || fitted_count(added) > 0) sets.emplace_back(base.choices).push_back(added);
        }
      }
    }
    return evaluated(sets, [&](std::size_t i) {
      return scorer_.with_choice({sets[i].begin(), sets[i].end() - 1}, sets[i].back());
    });
  }

  [[nodiscard]] Candidates rescored(const Candidates& candidates, bool polish) const {
    const std::vector<Choices> sets = list_of(candidates, &Candidate::choices);
    return evaluated(sets, [&](std::size_t i) {
      return polish ? scorer_.polished(scorer_.score(sets[i])) : scorer_.score(sets[i]);
    });
  }

  /// Those that take a twentieth off the cost, or more.
  [[nodiscard]] Candidates best_singles() const {
    const double faithful_cost = scorer_.score({}).cost;
    Candidates best = rescored(singles_, false);
    std::erase_if(best, [&](const Candidate& one) { return one.cost > 0.95 * faithful_cost; });
    return varied(best, best_singles_extended, 2);
  }

  /// The pairs worth a third mistake: those in which both help, ranked once by their cost and once by how much the
  /// second helps, since one grave mistake that is still unknown hides what the others explain.
  [[nodiscard]] Candidates promising_pairs() const {
    std::map<std::size_t, double> alone;
    const auto gain = [&](const Candidate& pair) {
      double cost = infinity;
      for (const Choice& choice : pair.choices) {
        const bool is_solved = choice.mistake->kind == MistakeKind::value;
        if (!alone.contains(choice.number))
          alone[choice.number] = (is_solved ? scorer_.score({choice}) : scorer_.with_choice({}, choice)).cost;
        cost = std::min(cost, alone[choice.number]);
      }
      return cost - pair.cost;
    };
    Candidates pairs = only_common(pairs_);
    std::erase_if(pairs, [&](const Candidate& pair) { return gain(pair) < least_gain; });
    Candidates kept = varied(pairs, cheapest_pairs_extended, 2);
    std::ranges::stable_sort(pairs, std::greater{}, gain);
    std::ranges::move(varied(pairs, most_helped_pairs_extended, 1), std::back_inserter(kept));
    std::ranges::move(varied(pairs_, 2, 1), std::back_inserter(kept));
    return kept;
  }

  [[nodiscard]] bool is_slight(const Candidate& candidate) const {
    return std::ranges::any_of(causes_of(evidence_.faithful, candidate.choices), &Cause::is_slight);
  }

  /// Tells sets apart as a user would. The forms of a rare mistake are different bugs; those of the others are one bug
  /// with different details.
  [[nodiscard]] std::string story_of(const Choices& choices) const {
    std::string story;
    const Causes causes = causes_of(evidence_.faithful, choices);
    for (std::size_t i = 0; i < choices.size(); ++i)
      story += choices[i].mistake->kind == MistakeKind::rare ? causes[i].message : causes[i].id;
    return story;
  }

  /// Verifies those that did as well on the sample as the first, which matches.
  void add_rivals(const Candidates& finalists) {
    constexpr std::size_t most_stories = 3;
    const Candidate& best = finalists[0];
    std::set stories{story_of(best.choices)};
    for (const Candidate& other : finalists) {
      // A common mistake needs no rarer one of its own stage beside it.
      const bool is_needless = std::ranges::all_of(best.choices, is_common) &&
                               !std::ranges::all_of(other.choices, is_common) &&
                               other.choices[0].mistake->stage == best.choices[0].mistake->stage;
      if (stories.size() == most_stories || is_needless || other.share_over > best.share_over + rival_margin) continue;
      if (stories.insert(story_of(other.choices)).second) verify(other);
    }
    std::ranges::stable_sort(result_.matching, {}, penalty_of);
  }

  /// Whether the guess is right but for where a shadow map cannot be, and the scene itself is not.
  [[nodiscard]] bool matches_off_fringes(const Guess& guess, const Comparison& comparison) const {
    const auto count_outside = [](const PixelMask& fringes, const Comparison& of) {
      return std::ranges::count_if(of.over, [&](std::size_t i) { return fringes.empty() || !fringes[i]; });
    };
    constexpr std::ptrdiff_t strays = 10;
    if (!guess.scene.shading.shadows || comparison.over.size() >= evidence_.comparison.over.size()) return false;
    const PixelMask fringes = shadow_fringes(evidence_.predictor, guess);
    const std::ptrdiff_t before = count_outside(evidence_.fringes, evidence_.comparison);
    const std::ptrdiff_t after = count_outside(fringes, comparison);
    if (fringes.empty() || before < 2 * strays || 10 * after > before) return false;
    Criteria criteria = evidence_.criteria;
    criteria.mask.resize(fringes.size(), true);
    for (std::size_t i = 0; i < fringes.size(); ++i) criteria.mask[i] = criteria.mask[i] && !fringes[i];
    return compare_guess(evidence_, guess, criteria).match;
  }

  /// Where little is drawn, a guess that draws nothing would have the fewest wrong pixels.
  [[nodiscard]] bool draws_most_of_image(const Comparison& comparison) const {
    const auto is_drawn = [&](const Vec4f& color) { return !looks_alike(evidence_, color, evidence_.clear_color); };
    const std::vector<Vec4f>& pixels = evidence_.image.pixels;
    return 2 * std::ranges::count_if(comparison.over, [&](std::size_t i) { return is_drawn(pixels[i]); }) <
           std::ranges::count_if(pixels, is_drawn);
  }

  /// Holds a candidate against all pixels, and notes what it finds in the result.
  Comparison verify(const Candidate& candidate) {
    const Guess guess = guess_of(evidence_.faithful, candidate.choices);
    Comparison comparison = compare_guess(evidence_, guess, evidence_.criteria);
    comparison.match = comparison.match || matches_off_fringes(guess, comparison);
    if (comparison.match) result_.matching.push_back(candidate.choices);
    // A further mistake counts only if it puts right three in ten of the pixels that were still wrong.
    if (10 * comparison.over.size() < 7 * result_.closest_over && draws_most_of_image(comparison)) {
      result_.closest = candidate.choices;
      result_.closest_over = comparison.over.size();
    }
    return comparison;
  }

  /// Verifies the best of the candidates. If it fails on pixels outside the sample, some of those join the sample and
  /// the choice is made again.
  bool conclude(const Candidates& candidates) {
    for (int attempt = 0; attempt < 3; ++attempt) {
      Candidates finalists = rescored(varied(candidates, candidates_polished, 3), true);
      std::erase_if(finalists, [&](const Candidate& one) { return is_slight(one); });
      if (finalists.empty()) return false;
      const Comparison comparison = verify(finalists[0]);
      if (comparison.match) {
        add_rivals(finalists);
        return true;
      }
      scorer_.resample(comparison.over);
      if (finalists[0].share_over > near_miss_share) break;
    }
    return false;
  }

  const Evidence& evidence_;
  CandidateScorer scorer_;
  std::optional<ValueSolver> solver_;
  Choices common_, rare_, values_;
  std::vector<bool> moves_shapes_;  ///< by a choice's number
  Candidates singles_, pairs_;
  SearchResult result_;
};

}  // namespace

SearchResult search_mistakes(const Evidence& evidence, std::span<const Mistake> mistakes, const Progress& progress,
                             const std::function<bool(const Choices& nearest)>& goes_on) {
  return MistakeSearch{evidence, mistakes}.run(progress ? progress : Progress{[](double) {}}, goes_on);
}

}  // namespace lambent
