#include "diagnose/search.h"

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "core/parallel.h"

namespace lambent {
namespace {

constexpr std::size_t most_mistakes = 3;

struct Candidate {
  Choices choices;
  double cost = infinity;
  double share_over = 1;  ///< of the witnesses
};

using Candidates = std::vector<Candidate>;

template <typename Key>
std::vector<Key> keys_of(const Choices& choices, Key Choice::*key) {
  std::vector<Key> keys;
  for (const Choice& choice : choices) keys.push_back(choice.*key);
  return keys;
}

bool is_fitted(const Choice& choice) { return choice.form->fitting.step != Vec2{0}; }

/// Holds guesses against the witnesses: a few hundred pixels of the image, half of them where it is wrong.
class Jury {
 public:
  Jury(const Stage& stage, const Guess& faithful, const Picture& image, const Criteria& criteria)
      : stage_{stage}, faithful_{faithful}, image_{image}, tolerance_{criteria.tolerance} {
    std::vector<std::size_t> all;
    for (std::size_t i = 0; i < image.pixels.size(); ++i) {
      if (counts(criteria.mask, i)) all.push_back(i);
    }
    std::ranges::sample(all, std::back_inserter(anywhere_), half_size(), random_);
  }

  /// Draws the other half anew from these pixels.
  void call_witnesses(const std::vector<std::size_t>& wrong) {
    std::vector<std::size_t> chosen = anywhere_;
    std::ranges::sample(wrong, std::back_inserter(chosen), half_size(), random_);
    // The earlier ones stay in part, or a mistake that has been found would seem to explain nothing.
    std::ranges::sample(wrong_so_far_, std::back_inserter(chosen), half_size() / 2, random_);
    std::ranges::sample(wrong, std::back_inserter(wrong_so_far_), half_size(), random_);
    witnesses_.clear();
    for (const std::size_t index : chosen) witnesses_.push_back(pixel_number(image_.width, index));
    const auto tile_order = [](const Pixel& pixel) { return std::tuple{pixel.y / 32, pixel.x, pixel.y}; };
    std::ranges::sort(witnesses_, {}, tile_order);
  }

  /// The cost grows with the logarithm of the error, so getting some pixels right counts for more than getting all
  /// nearer.
  [[nodiscard]] Candidate judge(Choices choices) const {
    const std::vector<Vec4f> predicted = predict_pixels(stage_, guess_of(faithful_, choices), witnesses_);
    Candidate candidate{std::move(choices), 0, 0};
    const double share = 1 / static_cast<double>(predicted.size());
    for (std::size_t i = 0; i < predicted.size(); ++i) {
      const float error = error_between(predicted[i], image_.pixels[pixel_index(image_.width, witnesses_[i])]);
      candidate.cost += std::log(1 + error * error * (255 * 255)) * share;
      if (error > tolerance_ + one_level / 2) candidate.share_over += share;
    }
    return candidate;
  }

 private:
  [[nodiscard]] std::ptrdiff_t half_size() const { return faithful_.scene.image.samples > 4 ? 100 : 200; }

  const Stage& stage_;
  const Guess& faithful_;
  const Picture& image_;
  double tolerance_;
  std::mt19937 random_;
  std::vector<std::size_t> anywhere_;
  std::vector<std::size_t> wrong_so_far_;
  std::vector<Pixel> witnesses_;
};

/// Moves the value of one choice while that lowers the cost, in steps that halve `halvings` times.
Candidate descend(const Jury& jury, Candidate best, std::size_t which, int halvings) {
  constexpr double noise = 2e-4;
  Vec2 step = best.choices[which].form->fitting.step;
  for (int moves = 0; halvings >= 0; ++moves) {
    const Candidate start = best;
    for (const Vec2& move : {Vec2{step.x, 0}, Vec2{-step.x, 0}, Vec2{0, step.y}, Vec2{0, -step.y}}) {
      if (move == Vec2{0}) continue;
      Choices moved = start.choices;
      moved[which].value += move;
      if (Candidate tried = jury.judge(moved); tried.cost < best.cost - noise) best = std::move(tried);
    }
    if (best.cost < start.cost && moves < 8) continue;
    step /= 2;
    --halvings;
  }
  return best;
}

/// Adds a choice at the best of its starting values, roughly fitted.
Candidate with_choice(const Jury& jury, Choices choices, const Choice& added) {
  const auto place = choices.insert(std::ranges::upper_bound(choices, added.number, {}, &Choice::number), added);
  Candidate best{choices};
  for (const Vec2& start : added.form->fitting.starts) {
    place->value = start;
    if (Candidate tried = jury.judge(choices); tried.cost < best.cost) best = std::move(tried);
  }
  return is_fitted(added) ? descend(jury, best, static_cast<std::size_t>(place - choices.begin()), 1) : best;
}

Candidate polished(const Jury& jury, Candidate candidate) {
  const auto fitted = std::ranges::count_if(candidate.choices, is_fitted);
  for (int round = 0; round < fitted; ++round) {
    for (std::size_t i = 0; i < candidate.choices.size(); ++i) {
      if (is_fitted(candidate.choices[i])) candidate = descend(jury, candidate, i, 7);
    }
  }
  return candidate;
}

bool may_join(const Choices& choices, const Choice& added) {
  return std::ranges::none_of(choices, [&](const Choice& other) {
    return other.number == added.number || (other.mistake == added.mistake && !added.mistake->repeats);
  });
}

/// Each base with each further choice, the cheapest first.
Candidates extended(const Jury& jury, const Candidates& bases, const Choices& all) {
  std::vector<std::pair<const Candidate*, const Choice*>> pairs;
  std::set<std::multiset<std::size_t>> tried;
  for (const Candidate& base : bases) {
    for (const Choice& added : all) {
      if (!may_join(base.choices, added)) continue;
      std::multiset numbers{added.number};
      for (const Choice& choice : base.choices) numbers.insert(choice.number);
      if (tried.insert(numbers).second || is_fitted(added)) pairs.emplace_back(&base, &added);
    }
  }
  Candidates candidates(pairs.size());
  parallel_for(pairs.size(),
               [&](std::size_t i) { candidates[i] = with_choice(jury, pairs[i].first->choices, *pairs[i].second); });
  std::ranges::stable_sort(candidates, {}, &Candidate::cost);
  return candidates;
}

/// The first `count` of the candidates, with at most `alike` that have the same ids.
Candidates varied(const Candidates& candidates, std::size_t count, int alike) {
  std::map<std::vector<const Mistake*>, int> taken;
  Candidates kept;
  for (const Candidate& candidate : candidates) {
    if (kept.size() < count && ++taken[keys_of(candidate.choices, &Choice::mistake)] <= alike)
      kept.push_back(candidate);
  }
  return kept;
}

/// The pairs worth a third mistake: those in which both help, ranked once by their cost and once by how much the
/// second helps, since one grave mistake that is still unknown hides what the others explain.
Candidates promising_pairs(const Jury& jury, Candidates pairs) {
  std::map<std::size_t, double> alone;
  const auto gain = [&](const Candidate& pair) {
    double cost = infinity;
    for (const Choice& choice : pair.choices) {
      if (!alone.contains(choice.number)) alone[choice.number] = with_choice(jury, {}, choice).cost;
      cost = std::min(cost, alone[choice.number]);
    }
    return cost - pair.cost;
  };
  std::erase_if(pairs, [&](const Candidate& pair) { return gain(pair) < 1e-3; });
  Candidates kept = varied(pairs, 20, 2);
  std::ranges::stable_sort(pairs, std::greater{}, gain);
  std::ranges::move(varied(pairs, 12, 1), std::back_inserter(kept));
  return kept;
}

Choices all_choices(const Guess& faithful) {
  Choices all;
  for (const Mistake& mistake : mistakes()) {
    for (Form& form : mistake.forms(faithful))
      all.push_back({&mistake, all.size(), std::make_shared<const Form>(std::move(form)), Vec2{0}});
  }
  return all;
}

/// The best few candidates, judged by the present witnesses and fitted closely. Of two that are as good, one with
/// nothing fitted comes first.
Candidates finalists(const Jury& jury, const Candidates& candidates) {
  Candidates few = varied(candidates, 12, 3);
  parallel_for(few.size(), [&](std::size_t i) { few[i] = polished(jury, jury.judge(few[i].choices)); });
  std::ranges::stable_sort(few, {}, [](const Candidate& candidate) {
    return candidate.cost + 0.005 * static_cast<double>(std::ranges::count_if(candidate.choices, is_fitted));
  });
  return few;
}

}  // namespace

Guess guess_of(Guess faithful, const Choices& choices) {
  for (const Choice& choice : choices) choice.form->make(faithful, choice.value);
  return faithful;
}

SearchResult search_mistakes(const Stage& stage, const Guess& faithful, const Picture& image, ChannelType type,
                             const Criteria& criteria, const Comparison& plain) {
  SearchResult result{.closest_over = plain.over.size()};
  const auto verify = [&](const Candidate& candidate) {
    Comparison comparison =
        compare(predict_picture(stage, guess_of(faithful, candidate.choices), type), image, criteria);
    if (comparison.match) result.matching.push_back(candidate.choices);
    // A further mistake has to earn its place.
    if (10 * comparison.over.size() < 7 * result.closest_over) {
      result.closest = candidate.choices;
      result.closest_over = comparison.over.size();
    }
    return comparison;
  };
  // The first of `few` matches, and those that did as well before the jury may too.
  const auto with_rivals = [&](const Candidates& few) {
    for (const Candidate& other : std::span{few}.subspan(1)) {
      if (other.share_over <= few[0].share_over + 0.002) verify(other);
    }
    // A fitted value can imitate another mistake, so it is the less likely cause.
    std::ranges::stable_sort(result.matching, {},
                             [](const Choices& one) { return std::ranges::count_if(one, is_fitted); });
    return result;
  };

  Jury jury{stage, faithful, image, criteria};
  jury.call_witnesses(plain.over);
  const Choices all = all_choices(faithful);
  Candidates bases{{}};
  for (std::size_t size = 1; size <= most_mistakes; ++size) {
    const Candidates candidates = extended(jury, bases, all);
    if (candidates.empty()) break;
    if (size < most_mistakes) bases = size == 1 ? varied(candidates, 48, 3) : promising_pairs(jury, candidates);
    // If the best fails on pixels that no witness stood for, some of those are called and it is chosen again.
    for (int attempt = 0; attempt < 3; ++attempt) {
      const Candidates few = varied(finalists(jury, candidates), 3, 1);
      const Comparison comparison = verify(few[0]);
      if (comparison.match) return with_rivals(few);
      jury.call_witnesses(comparison.over);
      if (few[0].share_over > 0.05) break;
    }
  }
  return result;
}

}  // namespace lambent
