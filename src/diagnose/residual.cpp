#include <map>

#include "diagnose/clues.h"
#include "render/aovs.h"

namespace lambent {
namespace {

/// A difference in one channel of one pixel.
struct ChannelDifference {
  std::size_t pixel;
  int channel;
  double amount;
  double right;  ///< the reference's value
};

using ChannelDifferences = std::vector<ChannelDifference>;

/// Those inside objects, in linear light, where neither picture is clipped.
ChannelDifferences interior_differences(const Evidence& evidence) {
  const ComparedImage& image = evidence.image;
  const Encoding encoding = image.is_float ? Encoding::linear : evidence.faithful.scene.image.encoding;
  ChannelDifferences differences;
  for (std::size_t i = 0; i < image.pixels.size(); i += image.pixels.size() / 200'000 * 2 + 1) {
    for (int c = 0; c < 3 && evidence.map.zones[i] == Zone::interior && counts(evidence.criteria.mask, i); ++c) {
      if (!image.is_float && std::max(image.pixels[i][c], evidence.reference.pixels[i][c]) >= 1) continue;
      const double right = decode(evidence.reference.pixels[i][c], encoding);
      differences.push_back({i, c, decode(image.pixels[i][c], encoding) - right, right});
    }
  }
  return differences;
}

/// The differences as multiples of some quantity, with one factor for each group of them.
struct Regression {
  double share = 0;  ///< of their sum of squares that this accounts for
  std::map<int, double> factors;
};

using OfDifference = std::function<double(const ChannelDifference&)>;

Regression regress(const ChannelDifferences& differences, const OfDifference& quantity, const OfDifference& group) {
  std::map<int, Vec2> sums;
  double total = 1e-30;
  for (const ChannelDifference& one : differences) {
    sums[static_cast<int>(group(one))] += quantity(one) * Vec2{one.amount, quantity(one)};
    total += one.amount * one.amount;
  }
  Regression found;
  for (const auto& [key, sum] : sums) found.share += (found.factors[key] = sum.x / (sum.y + 1e-30)) * sum.x / total;
  return found;
}

/// The index of the largest share, if that is over a half.
std::optional<std::size_t> chief_of(std::span<const double> shares) {
  const auto best = std::ranges::max_element(shares);
  if (best == shares.end() || !(*best > 0.5)) return std::nullopt;
  return best - shares.begin();
}

OfDifference channel_of(const Aov& part) {
  return [&part](const ChannelDifference& one) { return aov_value(part, one.pixel)[one.channel]; };
}

/// The quantity that the relative error goes with most. Those of a light are tried only if there is one to blame.
std::optional<std::string> what_error_follows(const Evidence& evidence, const ChannelDifferences& differences,
                                              const Light* blamed) {
  constexpr std::array names{"N.V", "the depth", "N.L", "N.H", "the distance to the light"};
  const Stage& stage = evidence.predictor.stage;
  const std::vector<Aov> aovs =
      render_aovs(stage, std::array<std::string, 2>{"position", "normal"}, whole_image(stage.scene->image));
  const Light light = in_world(blamed != nullptr ? *blamed : Light{}, stage.scene->camera);
  const auto right = [](const ChannelDifference& one) { return one.right + 0.05; };
  const double by_constant = regress(differences, right, [](const ChannelDifference&) { return 0; }).share;
  std::vector<double> shares;
  for (std::size_t k = 0; k < (blamed != nullptr ? names.size() : 2); ++k) {
    const auto bin = [&](const ChannelDifference& one) {
      const Vec3 p = aov_value(aovs[0], one.pixel);
      const Vec3 n = aov_value(aovs[1], one.pixel);
      const Vec3 v = unit_or_zero(to_world(stage, stage.eye) - p);
      const Vec3 to_light = has_position(light) ? light.position - p : -light.direction;
      const Vec3 l = unit_or_zero(to_light);
      const std::array quantities{glm::dot(n, v), std::log(std::abs(evidence.facts[one.pixel].depth) + 1e-30),
                                  glm::dot(n, l), std::acos(std::clamp(glm::dot(n, unit_or_zero(l + v)), -1.0, 1.0)),
                                  std::log(glm::length(to_light) + 1e-30)};
      return std::floor(20 * quantities.at(k));
    };
    shares.push_back((regress(differences, right, bin).share - by_constant) / (1 - by_constant));
  }
  const std::optional<std::size_t> best = chief_of(shares);
  return best ? std::optional<std::string>{names.at(*best)} : std::nullopt;
}

}  // namespace

LightingClues find_lighting_clues(const Evidence& evidence) {
  constexpr std::size_t most_lights = 8;  // each takes a picture's worth of memory
  const ChannelDifferences differences = interior_differences(evidence);
  const Stage& stage = evidence.predictor.stage;
  const Scene& scene = *stage.scene;
  std::vector<std::string> names =
      resolve_aovs(scene, std::array<std::string, 5>{"diffuse", "ambient", "specular", "emissive", "lights"});
  names.resize(std::min(names.size(), color_count + most_lights));
  const std::vector<Aov> parts = render_aovs(stage, names, whole_image(scene.image));
  // What each term and each light accounts for, if each object has its own factor on it.
  const auto group = [&](const ChannelDifference& one) { return 3 * evidence.map.objects[one.pixel] + one.channel; };
  const auto shares =
      list_of(parts, [&](const Aov& part) { return regress(differences, channel_of(part), group).share; });
  LightingClues clues;
  if (const std::optional<std::size_t> term = chief_of(std::span{shares}.first(color_count))) {
    Regression overall = regress(differences, channel_of(parts[*term]), &ChannelDifference::channel);
    clues.term = {static_cast<Coefficient>(*term), shares[*term]};
    if (overall.share > 0.95)
      clues.term->factor = 1.0 + Color{overall.factors[0], overall.factors[1], overall.factors[2]};
  }
  const std::optional<std::size_t> light = chief_of(std::span{shares}.subspan(color_count));
  const bool blames_light = light && (!clues.term || clues.term->term == kd || clues.term->term == ks);
  if (blames_light) clues.light = label_of(scene.lights[*light], *light);
  clues.varies_with = what_error_follows(evidence, differences, blames_light ? &scene.lights[*light] : nullptr);
  return clues;
}

}  // namespace lambent
