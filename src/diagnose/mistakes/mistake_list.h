#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "diagnose/mistakes.h"

namespace lambent {

/// The mistakes that can be made in one scene. Each is written down as its id and its fix, and then its forms. Of two
/// that fit an image equally well the earlier is named, so the more specific comes first.
struct MistakeList {
  const Evidence& evidence;
  const Scene& scene = evidence.faithful.scene;
  PipelineStage stage{};  ///< of the mistakes that follow
  std::vector<Mistake> mistakes;

  // Each begins a mistake of that `MistakeKind`.
  Mistake& common(std::string_view id, std::string_view fix) { return open(MistakeKind::common, id, fix); }
  Mistake& rare(std::string_view id, std::string_view fix) { return open(MistakeKind::rare, id, fix); }
  Mistake& values(std::string_view id, std::string_view fix) { return open(MistakeKind::value, id, fix); }
  Mistake& open(MistakeKind kind, std::string_view id, std::string_view fix) {
    return mistakes.emplace_back(Mistake{id, stage, kind, fix});
  }

  // Each adds a form to the last mistake. `change` is given its part of a guess, or each material, light or map.
  Form& add(Cause cause, std::function<void(Guess&)> change);
  Form& add(Cause cause, const std::function<void(ShaderSteps&)>& change);
  Form& add(Cause cause, const std::function<void(Varyings&)>& change);
  Form& add(Cause cause, const std::function<void(Material&)>& change);
  Form& add(Cause cause, const std::function<void(Light&)>& change);  ///< each with one direction, in world space
  Form& add(Cause cause, const MapKinds& kinds, const std::function<void(Texture&)>& change);

  /// A function that adds a form with a message, in which that member of a part of the guess has a value.
  template <typename Part, typename Value>
  auto setter(Value Part::*member) {
    return [this, member](const std::string& message, const Value& value) {
      add({message}, std::function<void(Part&)>{[=](Part& part) { part.*member = value; }});
    };
  }

  /// A form whose words depend on the guess that it changes.
  Form& add(std::function<Cause(Guess&)> make);

  /// A form with numbers to find.
  Form& fit(Fitting fitting, std::function<Cause(Guess&, const FormValues&)> make);
};

// One for each file of this folder.
void list_image_mistakes(MistakeList& list);
void list_camera_mistakes(MistakeList& list);
void list_coverage_mistakes(MistakeList& list);
void list_common_shading_mistakes(MistakeList& list);
void list_texture_mistakes(MistakeList& list);
void list_light_mistakes(MistakeList& list);
void list_material_mistakes(MistakeList& list);
void list_vector_mistakes(MistakeList& list);
void list_factor_mistakes(MistakeList& list);

/// Three of the values.
inline Vec3 triple_at(const FormValues& values, std::size_t first) {
  return {values.at(first), values.at(first + 1), values.at(first + 2)};
}

inline std::vector<double> numbers_in(const Vec3& vector) { return {vector.x, vector.y, vector.z}; }

/// A fitted vector, without the digits that are only noise beside `size`.
inline std::string fitted_text(const Vec3& vector, double size) {
  const double unit = std::pow(10, std::floor(std::log10(std::max(size, 1e-30))) - 2);
  return vector_text(glm::round(vector / unit) * unit + 0.0, 6);
}

/// A fitted factor that is nearer to 1 than this is no mistake that somebody made.
inline bool is_about_one(double factor) { return std::abs(factor - 1) < 0.04; }

inline double degrees_of_cosine(double cosine) { return glm::degrees(std::acos(std::clamp(cosine, -1.0, 1.0))); }

/// A turn about `angles` by its length in radians.
inline Mat4 turn_by(const Vec3& angles) {
  return angles == Vec3{0} ? Mat4{1} : rotation(unit_or_zero(angles), glm::degrees(glm::length(angles)));
}

inline bool is_textured(const Scene& scene) { return std::ranges::any_of(scene.materials, has_maps); }

inline constexpr std::array<std::string_view, 5> wrong_channel_orders{"BGR", "GRB", "RBG", "GBR", "BRG"};

/// Which of red, green and blue each letter names; -1 for none.
inline glm::ivec3 channels_named(std::string_view letters) {
  const auto index = [&](std::size_t c) { return static_cast<int>(std::string_view{"RGB"}.find(letters[c])); };
  return {index(0), index(1), index(2)};
}

/// The lights that get forms of their own, and in which `factor` is ever other than 1.
std::vector<std::size_t> lights_to_try(const Scene& scene, Factor factor = Factor::light_color);

inline bool has_normal_maps(const Scene& scene) {
  return std::ranges::any_of(scene.materials, [](const Material& one) { return one.maps[of_normal].image != nullptr; });
}

/// A form that fits these keys of `owner`, which is "light", "material" or the like. A number takes one of the values,
/// and any other kind three.
void fit_keys(MistakeList& list, std::string_view owner, const std::string& subject,
              const std::function<Keys(Scene&)>& keys_in, const Words& names, const Fitting& fitting);

/// A form in which some kinds of map have the texels that `texel_at` reads from the right image.
void add_other_texels(MistakeList& list, const Cause& cause, const MapKinds& kinds,
                      const std::function<Vec4(const Image&, const Pixel&)>& texel_at);

/// For that: the texel with the channels that the letters name, or 0 for a "0".
Vec4 swizzled_texel(std::string_view letters, const Image& image, const Pixel& pixel);

/// Forms with and without normalizing at the vertices, which matters where the matrix stretches, and with tangents.
void add_normal_rule(MistakeList& list, std::string_view how, const MatrixRule& rule);

}  // namespace lambent
