#include "diagnose/search.h"

namespace lambent {

CandidateScorer::CandidateScorer(const Evidence& evidence) : evidence_{evidence} {
  const auto all =
      indices_where(evidence.facts.size(), [&](std::size_t i) { return counts(evidence.criteria.mask, i); });
  std::ranges::sample(all, std::back_inserter(anywhere_), half_size(), random_);
  resample(evidence.comparison.over);
}

void CandidateScorer::resample(const std::vector<std::size_t>& wrong) {
  std::vector<std::size_t> chosen = anywhere_;
  std::ranges::sample(wrong, std::back_inserter(chosen), half_size(), random_);
  // The earlier ones stay in part, or a mistake that has been found would seem to explain nothing.
  std::ranges::sample(wrong_so_far_, std::back_inserter(chosen), half_size() / 2, random_);
  std::ranges::sample(wrong, std::back_inserter(wrong_so_far_), half_size(), random_);
  sample_ = in_tile_order(chosen, evidence_.image.width);
}

Candidate CandidateScorer::score(Choices choices) const {
  const ComparedImage& image = evidence_.image;
  const std::vector<Vec4f> predicted =
      predict_pixels(evidence_.predictor, guess_of(evidence_.faithful, choices), sample_);
  Candidate candidate{std::move(choices), 0, 0};
  const double share = 1 / static_cast<double>(predicted.size());
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    const std::size_t pixel = pixel_index(image.width, sample_[i]);
    const double error = std::min(error_between(predicted[i], image.pixels[pixel]), 1e6F);
    candidate.cost += std::log(1 + std::pow(255 * error * weight_at(evidence_, pixel), 2)) * share;
    if (error > evidence_.criteria.tolerance + one_level / 2 + evidence_.noise[pixel]) candidate.share_over += share;
  }
  return candidate;
}

Candidate CandidateScorer::descend(Candidate best, std::size_t which, int halvings) const {
  constexpr double noise = 2e-4;
  FormValues step = best.choices[which].form->fitting.step;
  for (int moves = 0; halvings >= 0; ++moves) {
    const Candidate start = best;
    for (std::size_t k = 0; k < 2 * step.size(); ++k) {
      if (step[k / 2] == 0) continue;
      Choices moved = start.choices;
      moved[which].value[k / 2] += k % 2 == 0 ? step[k / 2] : -step[k / 2];
      if (Candidate tried = score(moved); tried.cost < best.cost - noise) best = std::move(tried);
    }
    if (best.cost < start.cost && moves < 8) continue;
    for (double& length : step) length /= 2;
    --halvings;
  }
  return best;
}

Candidate CandidateScorer::simplified(Candidate candidate, std::size_t which) const {
  constexpr double as_well = 1.02;  // of the cost, which is then mostly that of rounding to bytes
  const FormValues& step = candidate.choices[which].form->fitting.step;
  Choices rounded = candidate.choices;
  for (std::size_t k = 0; k < step.size(); ++k) {
    double& value = rounded[which].value[k];
    if (step[k] != 0) value = std::round(value * 4 / step[k]) * step[k] / 4 + 0.0;
  }
  Candidate tried = score(rounded);
  return tried.cost <= as_well * candidate.cost ? std::move(tried) : std::move(candidate);
}

Candidate CandidateScorer::with_choice(Choices choices, const Choice& added) const {
  const std::size_t place = insert_choice(choices, added);
  Candidate best{choices};
  for (const FormValues& start : added.form->fitting.starts) {
    choices[place].value = start;
    if (Candidate tried = score(choices); tried.cost < best.cost) best = std::move(tried);
  }
  return fitted_count(added) > 0 ? descend(best, place, 1) : best;
}

Candidate CandidateScorer::polished(Candidate candidate) const {
  const auto is_rough = [](const Choice& choice) {
    return fitted_count(choice) > 0 && choice.mistake->kind != MistakeKind::value;
  };
  const auto rounds = std::ranges::count_if(candidate.choices, is_rough);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < candidate.choices.size(); ++i) {
      if (is_rough(candidate.choices[i])) candidate = simplified(descend(candidate, i, 7), i);
    }
  }
  return candidate;
}

}  // namespace lambent
