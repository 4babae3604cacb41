#include "io/mesh/gltf/accessors.h"

namespace lambent {
namespace {

/// Empty for a channel that moves something else than a node.
std::optional<Track> read_track(GltfFile& file, const Rig& rig, const Value& animation, const Value& channel) {
  constexpr std::array<AccessorUse, 4> uses{
      {{"translation", 3, 3}, {"rotation", 4, 4}, {"scale", 3, 3}, {"weights", 1, 1}}};  // by AnimatedProperty
  const Value target = channel["target"];
  const auto* use = std::ranges::find(uses, read_text(target["path"], ""), &AccessorUse::name);
  if (!target["node"] || use == uses.end()) return std::nullopt;
  const Value sampler = element_of(animation["samplers"], channel["sampler"], "animation sampler");
  const Accessor input = find_accessor(file, sampler["input"]);
  const Accessor output = find_accessor(file, sampler["output"]);
  Track track{.node = index_into(file.root["nodes"], target["node"], "node"),
              .property = static_cast<AnimatedProperty>(use - uses.begin()),
              .interpolation = read_word<TrackInterpolation>(
                  sampler["interpolation"], {"LINEAR", "STEP", "CUBICSPLINE"}, TrackInterpolation::linear),
              .values = read_vectors(file, output, *use)};
  for (const Vec4f& time : read_vectors(file, input, {"the times of keys", 1, 1})) track.times.push_back(time.x);
  if (track.times.empty() || !std::ranges::is_sorted(track.times))
    sampler.fail(fmt::format("the times of keys in accessor {} do not rise", input.index));
  const std::size_t per_value = track.times.size() * (track.interpolation == TrackInterpolation::cubic_spline ? 3 : 1);
  if (track.property == AnimatedProperty::weights ? track.values.size() % per_value != 0
                                                  : track.values.size() != per_value) {
    sampler.fail(fmt::format("the {} values in accessor {} do not go with the {} keys in accessor {}",
                             track.values.size(), output.index, track.times.size(), input.index));
  }
  if (track.property != AnimatedProperty::weights && rig.nodes[track.node].rest.matrix)
    target.fail(fmt::format("node {} has a matrix, so its {} cannot be animated", track.node, use->name));
  return track;
}

}  // namespace

void add_gltf_animations(GltfFile& file, Rig& rig) {
  Model& model = file.model;
  for (const Value& source : file.root["animations"].elements()) {
    ModelAnimation animation{name_or(source, fmt::format("animation_{}", model.animations.size())), 0};
    std::vector<Track>& tracks = rig.animations.emplace_back();
    for (const Value& channel : source["channels"].elements()) {
      std::optional<Track> track = read_track(file, rig, source, channel);
      if (!track) continue;
      animation.seconds = std::max<double>(animation.seconds, track->times.back());
      tracks.push_back(std::move(*track));
    }
    model.notes.push_back(
        {{file.path.string()}, animation.name, fmt::format("an animation of {:.4g} seconds", animation.seconds)});
    model.animations.push_back(std::move(animation));
  }
}

}  // namespace lambent
