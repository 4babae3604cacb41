#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/math.h"

namespace lambent {

enum Split : std::uint8_t { train, val, test };

inline constexpr std::array all_splits{train, val, test};
inline constexpr std::array<std::string_view, 3> split_words{"train", "val", "test"};

/// How many of a model's views each split has.
using ViewCounts = std::array<int, 3>;

inline int total_of(const ViewCounts& views) { return views[train] + views[val] + views[test]; }
inline bool is_split(const ViewCounts& views) { return views[train] < total_of(views); }

/// nerfstudio evaluates on val or on test, and needs views in both. So each stands in for the other.
inline Split or_stand_in(Split split, const ViewCounts& views) {
  if (split == train || views.at(split) > 0) return split;
  return split == val ? test : val;
}

/// By shares such as 8:1:1. Throws InputError.
ViewCounts share_views(int views, const std::string& shares);

/// The split of each view, such that each is spread all round. Each angle `turn` gives another choice.
std::vector<Split> assign_splits(const ViewCounts& views, double turn);

/// The least and the greatest distance from the origin, from a number or A:B. It is empty for "fit". Throws InputError.
std::optional<Vec2> parse_distances(const std::string& text);

/// The least distance from which a cube of side 1 at the origin is in view, however it is turned.
double distance_for_unit_cube(double fov, double aspect);

/// Cameras that look at the model from all round, with y up.
struct Viewpoints {
  int count;
  bool upper_half;
  std::optional<Vec2> distances;  ///< without them, each comes as near as the model's outline allows
  double fov;                     ///< the full vertical angle, in degrees
};

/// The directions to the cameras lie on a spiral from the top down, and each has an equal area of the sphere to itself.
/// A seed shifts and turns the spiral.
Vec3 view_direction(const Viewpoints& viewpoints, int index, std::optional<int> seed);

/// As a scene writes it.
std::string view_camera(const Viewpoints& viewpoints, int index, std::optional<int> seed);

}  // namespace lambent
