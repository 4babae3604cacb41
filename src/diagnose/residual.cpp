#include <map>

#include "diagnose/clues.h"
#include "render/aovs.h"

namespace lambent {
namespace {

/// The normal equations for a difference as a sum of t, its root and its square, where t is a term.
struct Regression {
  Mat3 products{0};
  Vec3 moments{0};
};

double explained_by_factor(const Regression& sums) {
  return sums.products[0][0] > 0 ? sums.moments.x * sums.moments.x / sums.products[0][0] : 0;
}

double explained_by_curve(const Regression& sums) {
  const double ridge = 1e-7 * (sums.products[0][0] + sums.products[1][1]);
  return ridge > 0 ? glm::dot(sums.moments, glm::inverse(sums.products + Mat3{ridge}) * sums.moments) : 0;
}

/// A difference in one channel of one pixel.
struct ChannelDifference {
  std::size_t pixel;
  int channel;
  double amount;
  double right;  ///< the reference's value
};

/// Those inside objects that differ somewhere, in linear light, where neither picture is clipped.
std::vector<ChannelDifference> interior_differences(const Evidence& evidence) {
  const ZoneMap& map = evidence.map;
  const ComparedImage& reference = evidence.reference;
  const ComparedImage& image = evidence.image;
  const Encoding encoding = image.is_float ? Encoding::linear : evidence.faithful.scene.image.encoding;
  std::map<std::int32_t, int> wrong_pixels;
  for (const std::size_t pixel : evidence.comparison.over)
    wrong_pixels[map.objects[pixel]] += map.zones[pixel] == Zone::interior ? 1 : 0;
  std::vector<ChannelDifference> differences;
  const std::size_t stride = image.pixels.size() / 200'000 * 2 + 1;
  for (std::size_t i = 0; i < image.pixels.size(); i += stride) {
    if (map.zones[i] != Zone::interior || !counts(evidence.criteria.mask, i) || wrong_pixels[map.objects[i]] <= 3)
      continue;
    for (int c = 0; c < 3; ++c) {
      if (!image.is_float && std::max(image.pixels[i][c], reference.pixels[i][c]) >= 1) continue;
      const double right = decode(reference.pixels[i][c], encoding);
      differences.push_back({i, c, decode(image.pixels[i][c], encoding) - right, right});
    }
  }
  return differences;
}

/// How well one part of the picture, such as a term or what a light adds, accounts for the differences.
struct PartAccount {
  std::size_t part;
  double share;
  std::optional<Color> factor;
};

std::optional<PartAccount> best_account(const Evidence& evidence, std::span<const ChannelDifference> differences,
                                        std::span<const std::string> aov_names) {
  double total = 0;
  for (const ChannelDifference& difference : differences) total += difference.amount * difference.amount;
  if (total == 0 || aov_names.empty()) return std::nullopt;
  const Stage& stage = evidence.predictor.stage;
  const std::vector<Aov> parts = render_aovs(stage, aov_names, whole_image(stage.scene->image));
  std::optional<PartAccount> best;
  double best_merit = 0.5;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    std::map<std::pair<std::int32_t, int>, Regression> by_object;
    std::array<Regression, 3> overall;
    for (const ChannelDifference& difference : differences) {
      const double t = std::max(aov_value(parts[part], difference.pixel)[difference.channel], 0.0);
      const Vec3 basis{t, std::sqrt(t), t * t};
      for (Regression* sums : {&by_object[{evidence.map.objects[difference.pixel], difference.channel}],
                               &overall.at(static_cast<std::size_t>(difference.channel))}) {
        sums->products += glm::outerProduct(basis, basis);
        sums->moments += basis * difference.amount;
      }
    }
    double by_factor = 0;
    double by_curve = 0;
    for (const auto& [key, sums] : by_object) {
      by_factor += explained_by_factor(sums) / total;
      by_curve += explained_by_curve(sums) / total;
    }
    const double merit = by_factor + 0.8 * (by_curve - by_factor);  // the simpler account is the likelier
    if (merit <= best_merit + 1e-3) continue;
    best_merit = merit;
    best = {part, std::min(std::max(by_factor, by_curve), 1.0)};
    Color factor{1};
    double by_one_factor = 0;
    for (int c = 0; c < 3; ++c) {
      const Regression& sums = overall.at(static_cast<std::size_t>(c));
      if (sums.products[0][0] > 0) factor[c] += sums.moments.x / sums.products[0][0];
      by_one_factor += explained_by_factor(sums) / total;
    }
    if (by_one_factor > 0.95) best->factor = factor;
  }
  return best;
}

/// Of pairs of a quantity and an error: the share of the error's variance that a curve over the quantity accounts for.
double share_along(std::vector<std::pair<double, double>> pairs) {
  constexpr std::size_t bin_count = 32;
  std::ranges::sort(pairs, {}, &std::pair<double, double>::first);
  if (pairs.size() < 10 * bin_count) return 0;
  std::array<Vec2, bin_count> bins{};  // sums and counts
  double sum = 0;
  double squares = 0;
  std::size_t bin = 0;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (i > 0 && pairs[i].first > pairs[i - 1].first + 1e-6) bin = i * bin_count / pairs.size();
    bins.at(bin) += Vec2{pairs[i].second, 1};
    sum += pairs[i].second;
    squares += pairs[i].second * pairs[i].second;
  }
  const double of_mean = sum * sum / static_cast<double>(pairs.size());
  double of_bins = 0;
  for (const Vec2& one : bins) of_bins += one.y > 0 ? one.x * one.x / one.y : 0;
  return squares > of_mean ? (of_bins - of_mean) / (squares - of_mean) : 0;
}

/// The quantity that the relative error goes with most. Those of a light are tried only if there is one to blame.
std::optional<std::string> what_error_follows(const Evidence& evidence, std::span<const ChannelDifference> differences,
                                              const Light* blamed) {
  constexpr std::array<std::string_view, 6> names{"N.V", "the depth", "the height",
                                                  "N.L", "N.H",       "the distance to the light"};
  const Stage& stage = evidence.predictor.stage;
  const std::vector<Aov> aovs =
      render_aovs(stage, std::array<std::string, 2>{"position", "normal"}, whole_image(stage.scene->image));
  const Light light = in_world(blamed != nullptr ? *blamed : Light{}, stage.scene->camera);
  std::array<std::vector<std::pair<double, double>>, names.size()> pairs;
  for (const ChannelDifference& difference : differences) {
    const Vec3 p = aov_value(aovs[0], difference.pixel);
    const Vec3 n = aov_value(aovs[1], difference.pixel);
    const Vec3 v = unit_or_zero(to_world(stage, stage.eye) - p);
    const Vec3 to_light = has_position(light) ? light.position - p : -light.direction;
    const Vec3 l = unit_or_zero(to_light);
    const std::array<double, names.size()> quantities{
        glm::dot(n, v), evidence.facts[difference.pixel].depth, p.y,
        glm::dot(n, l), glm::dot(n, unit_or_zero(l + v)),       glm::length(to_light)};
    for (std::size_t k = 0; k < (blamed != nullptr ? names.size() : 3); ++k)
      pairs.at(k).emplace_back(quantities.at(k), difference.amount / (difference.right + 0.05));
  }
  std::array<double, names.size()> shares{};
  std::ranges::transform(pairs, shares.begin(), share_along);
  const auto best = static_cast<std::size_t>(std::ranges::max_element(shares) - shares.begin());
  return shares.at(best) > 0.5 ? std::optional<std::string>{names.at(best)} : std::nullopt;
}

}  // namespace

LightingClues find_lighting_clues(const Evidence& evidence) {
  constexpr std::size_t most_lights = 8;  // each takes a picture's worth of memory
  const std::vector<ChannelDifference> differences = interior_differences(evidence);
  const Scene& scene = *evidence.predictor.stage.scene;
  LightingClues clues;
  constexpr std::array terms{ka, ke, kd, ks};
  std::vector<std::string> names(terms.size());
  std::ranges::transform(terms, names.begin(), [](Coefficient term) { return coefficient_keys[term].value; });
  if (const std::optional<PartAccount> account = best_account(evidence, differences, names))
    clues.term = {terms.at(account->part), account->share, account->factor};

  const Light* blamed = nullptr;
  if (!clues.term || clues.term->term == kd || clues.term->term == ks) {
    names = resolve_aovs(scene, std::array<std::string, 1>{"lights"});
    names.resize(std::min(names.size(), most_lights));
    const std::optional<PartAccount> account = best_account(evidence, differences, names);
    if (const std::size_t index = account ? account->part : 0; account || scene.lights.size() == 1) {
      blamed = &scene.lights[index];
      clues.light = label_of(*blamed, index);
    }
  }
  clues.varies_with = what_error_follows(evidence, differences, blamed);
  return clues;
}

}  // namespace lambent
