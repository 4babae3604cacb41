#include "compare/buffers.h"

#include <fmt/core.h>

#include <map>

#include "core/text.h"
#include "render/aovs.h"

namespace lambent {
namespace {

/// How the values of an AOV are stored as integers.
enum class Packing : std::uint8_t {
  unit,       ///< clamped to [0, 1]
  uv,         ///< as `unit`, or the fractional part
  color,      ///< as `unit`, in the scene's encoding
  direction,  ///< (v + 1) / 2
  length,     ///< in steps of the depth scale
  level,      ///< the id plus 1
  none
};

struct BufferKind {
  Packing packing;
  double tolerance;  ///< for floats; integers get one level more
  double relative_tolerance = 0;
};

BufferKind buffer_kind(const std::string& aov) {
  constexpr double half_float = 1e-3;  // twice the rounding of one
  if (aov.starts_with("light.")) return {Packing::color, half_float, half_float};
  if (aov.starts_with("mask") || aov == "barycentric" || aov == "alpha" || aov == "shadow")
    return {Packing::unit, half_float / 2, half_float / 2};
  if (aov == "uv") return {Packing::uv, half_float / 2, half_float / 2};
  if (aov == "depth" || aov == "distance") return {Packing::length, 0, half_float};
  if (aov == "window_depth") return {Packing::unit, 2e-6};
  if (aov == "position") return {Packing::none, 1e-5, half_float};
  if (aov.ends_with("normal")) return {Packing::direction, 2 * half_float};
  if (aov.ends_with("_id")) return {Packing::level, 0};
  return {Packing::color, half_float, half_float};
}

/// The AOV's value is `scale * stored + offset`.
struct Unpacking {
  double scale = 1;
  double offset = 0;
};

constexpr Unpacking from_halved_direction{2, -1};

Unpacking integer_unpacking(Packing packing, ChannelType type, double depth_scale) {
  if (packing == Packing::direction) return from_halved_direction;
  if (packing == Packing::length) return {top_level(type) * depth_scale};
  return packing == Packing::level ? Unpacking{top_level(type), -1} : Unpacking{};
}

/// One plane is shown as grey.
Vec4f as_pixel(const Vec3& value, std::size_t planes) {
  return {planes == 1 ? Vec3{value.x} : Vec3{value.x, value.y, planes == 2 ? 0 : value.z}, 1};
}

ComparedImage unpacked(const Image& buffer, std::size_t planes, const Unpacking& unpacking) {
  // An image of two channels may have been read as grey and alpha.
  const auto is_grey = [](const Vec4& stored) {
    return !(std::abs(stored.x - stored.y) > 0 || std::abs(stored.x - stored.z) > 0);
  };
  const bool second_is_alpha = planes == 2 && buffer.format.alpha != Alpha::none && all_pixels(buffer, is_grey);
  ComparedImage picture{buffer.width, buffer.height, true};
  for (std::size_t i = 0; i < pixel_count(buffer); ++i) {
    Vec4 stored = stored_values(buffer, pixel_number(buffer.width, i));
    if (second_is_alpha) stored.y = stored.w;
    const Vec3 value = Vec3{stored} * unpacking.scale + unpacking.offset;
    picture.pixels.push_back(as_pixel(value, planes));
  }
  return picture;
}

/// The value that the buffer has most often where the scene has nothing, if it is one that buffers are cleared to:
/// 0, a half or 1 in each channel as stored, infinity, the far plane or the background.
std::optional<Vec4f> find_clear_value(const Scene& scene, const Image& buffer, const ComparedImage& test,
                                      const Aov& objects) {
  std::map<std::array<float, 3>, std::vector<std::size_t>> misses;
  for (std::size_t i = 0; i < test.pixels.size(); ++i) {
    const Vec4f& value = test.pixels[i];
    if (aov_value(objects, i).x < 0 && !glm::any(glm::isnan(value))) misses[{value.x, value.y, value.z}].push_back(i);
  }
  if (misses.empty()) return std::nullopt;
  const std::size_t pixel =
      std::ranges::max_element(misses, {}, [](const auto& entry) { return entry.second.size(); })->second[0];
  const Vec4 stored = stored_values(buffer, pixel_number(buffer.width, pixel));
  const double far = view_of(scene.camera, aspect_of(scene.image)).far;
  for (int c = 0; c < 3; ++c) {
    const double background = scene.image.background[c];
    const std::array usual{0.0, 0.5, 1.0, -1.0, background, encode(background, scene.image.encoding)};
    const auto is_stored = [&](double value) { return std::abs(stored[c] - value) < one_level; };
    const bool is_far = std::isinf(stored[c]) || std::abs(test.pixels[pixel][c] / far - 1) < 1e-3;
    if (!is_far && std::ranges::none_of(usual, is_stored)) return std::nullopt;
  }
  return test.pixels[pixel];
}

/// Renders the AOV as a buffer would hold it.
struct BufferRenderer {
  std::string aov;
  Packing packing;
  bool is_integer;
  std::optional<Vec4f> clear_value;
  bool wraps = false;  ///< a value that is more than rounding outside [0, 1] leaves its fractional part

  [[nodiscard]] std::vector<Aov> render(const Stage& stage, const Region& region) const {
    return render_aovs(stage, std::array<std::string, 2>{aov, "object_id"}, region);
  }

  [[nodiscard]] Vec4f value_at(const Scene& scene, std::span<const Aov> aovs, std::size_t pixel) const {
    if (clear_value && aov_value(aovs[1], pixel).x < 0) return *clear_value;
    Vec3 value = aov_value(aovs[0], pixel);
    if (wraps) value = glm::mix(value, glm::fract(value), glm::greaterThan(glm::abs(value - 0.5), Vec3{0.50001}));
    if (is_integer && (packing == Packing::unit || packing == Packing::uv || packing == Packing::color))
      value = glm::clamp(value, 0.0, 1.0);
    if (is_integer && packing == Packing::color) value = encode(value, scene.image.encoding);
    return as_pixel(value, aovs[0].planes.size());
  }

  [[nodiscard]] ComparedImage picture(const Scene& scene, std::span<const Aov> aovs) const {
    const auto value = [&](std::size_t pixel) { return value_at(scene, aovs, pixel); };
    return {scene.image.width, scene.image.height, true, tabulated(aovs[1].planes[0].values.size(), value)};
  }
};

}  // namespace

BufferPairing pair_with_aov(const Stage& stage, const std::string& aov, const Image& buffer, double depth_scale) {
  const Scene& scene = *stage.scene;
  const BufferKind kind = buffer_kind(aov);
  const ChannelType type = buffer.format.type;
  const bool is_integer = type != ChannelType::float32;
  if (is_integer && kind.packing == Packing::none)
    throw InputError{fmt::format("an image of integers cannot hold the AOV {}", aov), "save the buffer as floats"};
  BufferRenderer renderer{aov, kind.packing, is_integer};
  const std::vector<Aov> aovs = renderer.render(stage, whole_image(scene.image));
  const std::size_t planes = aovs[0].planes.size();
  const Unpacking unpacking = is_integer ? integer_unpacking(kind.packing, type, depth_scale) : Unpacking{};
  Pairing pictures{renderer.picture(scene, aovs), unpacked(buffer, planes, unpacking)};
  if (!is_integer && kind.packing == Packing::direction) {
    Pairing halved{pictures.reference,
                   unpacked(buffer, planes, from_halved_direction),
                   {"the image is read as (N + 1) / 2, which gives its vectors unit length"}};
    const auto is_negative = [](const Vec4f& value) { return glm::any(glm::lessThan(value, Vec4f{0})); };
    const auto is_unit = [](const Vec4f& value) { return std::abs(glm::length(Vec3{value}) - 1) < 0.01; };
    if (std::ranges::none_of(pictures.test.pixels, is_negative) &&
        std::ranges::count_if(halved.test.pixels, is_unit) > std::ranges::count_if(pictures.test.pixels, is_unit)) {
      pictures = std::move(halved);
    }
  }
  if (is_integer && kind.packing == Packing::uv) {
    renderer.wraps = true;
    Pairing wrapped{renderer.picture(scene, aovs),
                    pictures.test,
                    {"uvs outside 0 to 1 are expected as their fractional part, which is closer than clamping them"}};
    renderer.wraps = total_difference(wrapped) < total_difference(pictures);
    if (renderer.wraps) pictures = std::move(wrapped);
  }
  if (is_integer && kind.packing == Packing::length)
    pictures.notes.push_back(
        fmt::format("one level is read as a distance of {}; --depth-scale decides it", depth_scale));

  const bool is_averaged =
      kind.packing == Packing::color || aov == "alpha" || aov == "shadow" || aov.starts_with("mask");
  if (!is_averaged) renderer.clear_value = find_clear_value(scene, buffer, pictures.test, aovs[1]);
  if (ComparedImage cleared = renderer.picture(scene, aovs);
      renderer.clear_value && cleared.pixels != pictures.reference.pixels) {
    pictures.reference = std::move(cleared);
    pictures.notes.push_back("where nothing is hit, the image's own clear value is expected: " +
                             vector_text(Vec3{*renderer.clear_value}));
  }

  const auto render_some = [renderer, &stage](const Scene& moved, std::span<const Pixel> pixels) {
    const Region region = region_around(pixels);
    const std::vector<Aov> rendered = renderer.render(restage(stage, moved), region);
    return list_of(pixels, [&](const Pixel& pixel) {
      return renderer.value_at(moved, rendered, pixel_index(region.size.x, pixel - region.corner));
    });
  };
  const double level = !is_integer ? 0 : kind.packing == Packing::level ? 0.5 : unpacking.scale / top_level(type);
  return {std::move(pictures), render_some, kind.tolerance + level, kind.relative_tolerance};
}

}  // namespace lambent
