#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <variant>

// Lambent's C++ interface. Every name is also in the namespace lambent. Bad input throws InputError, and a failure of
// the machine another std::runtime_error.
#pragma GCC visibility push(default)
namespace lambent::api {

/// Its message is the one that the command line prints.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `Control::stop` has ended a call.
class Cancelled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// How a call runs. The functions are called from any thread, but one at a time.
struct Control {
  int threads = 0;                                 ///< 0 for one on each core
  std::function<void(double)> progress{};          ///< told the share that is done, from 0 to 1
  std::function<void(const std::string&)> warn{};  ///< without it, warnings are dropped
  std::stop_token stop{};
};

/// The first channel of an image, from a pointer or a container. Integers span [0, 1] and are encoded as the scene
/// says. Floats are linear, and multiplied by their alpha.
struct PixelData {
  PixelData() = default;

  template <typename Pointer>
  requires std::is_pointer_v<Pointer> PixelData(const Pointer& channels) : first{channels} {}

  template <std::ranges::contiguous_range Container>
  PixelData(const Container& channels) : first{std::ranges::data(channels)}, bytes{std::span{channels}.size_bytes()} {}

  std::variant<const std::uint8_t*, const std::uint16_t*, const float*> first;
  std::size_t bytes = SIZE_MAX;  ///< how many there are, if that is known
};

/// Pixels that someone else owns.
struct ImageView {
  PixelData data;
  int width = 0;
  int height = 0;
  int channels = 3;            ///< 1 to 4: grey, grey and alpha, RGB or RGBA
  std::size_t row_stride = 0;  ///< in bytes; 0 if rows have no padding
  bool bottom_up = false;      ///< the first row is the lowest, as glReadPixels gives it
  bool bgr = false;            ///< 3 or 4 channels are BGR or BGRA, as OpenCV and Direct3D give them
};

/// A rendered picture. It outlives its scene, and copies share its pixels.
class Frame {
 public:
  /// What a PNG of it holds, in 8 bits. The view lasts as long as the frame.
  [[nodiscard]] ImageView pixels() const;

  /// What an EXR of it holds, in floats.
  [[nodiscard]] ImageView linear() const;

  /// Writes a .png, .exr, .tif, .jpg or .ppm file.
  void save(const std::filesystem::path& file) const;

 private:
  friend class Scene;
  struct State;
  explicit Frame(std::shared_ptr<const State> state) : state_{std::move(state)} {}
  std::shared_ptr<const State> state_;
};

/// Those of `lambent compare`. `diagnose` refuses the last four.
struct MatchOptions {
  std::optional<double> tolerance{};        ///< the most that a channel may differ, below 1; 1/255 if empty
  std::optional<std::size_t> max_pixels{};  ///< how many pixels may be wrong
  std::filesystem::path report{};           ///< a .html or .json file to write
  std::optional<double> shift{};            ///< as --shift, from 0 to 1 pixel; 1/16 if empty
  std::optional<double> shadow_slack{};     ///< the width of a band that is excused on each side of shadows' edges
  std::optional<ImageView> mask{};          ///< only the pixels that are white in it count
  std::filesystem::path diff{};             ///< a heat map of the errors to write
  std::string encoding{};                   ///< of an integer image that faces floats: "linear", "srgb" or a gamma
  std::string aov{};                        ///< what the image holds, if not colours
  std::optional<double> depth_scale{};      ///< the distance of one level in an integer image of depths
};

struct Comparison {
  bool match = false;
  std::string message;  ///< what the command prints
  std::string json;     ///< what it prints with --json
};

/// A scene that stays loaded. Any thread may call it; calls on one scene take turns.
class Scene {
 public:
  /// Takes what the command line takes as SCENE: a scene, model or material file.
  static Scene open(const std::filesystem::path& file);

  /// Takes the text of a scene file. The files that it names are relative to the current folder.
  static Scene parse(std::string_view json);

  Scene(Scene&& other) noexcept;
  Scene& operator=(Scene&& other) noexcept;
  ~Scene();

  /// Changes the value at a path, as --set does. If it throws, the scene stays as it was.
  void set(std::string_view path, std::string_view json);

  // As above, for a number, a vector, or one of a mesh's flat arrays. The numbers are copied.
  void set(std::string_view path, std::span<const double> numbers);
  void set(std::string_view path, std::span<const float> numbers);
  void set(std::string_view path, std::span<const std::int32_t> numbers);
  void set(std::string_view path, std::span<const std::uint32_t> numbers);
  void set(std::string_view path, std::span<const std::uint16_t> numbers);

  [[nodiscard]] Frame render(const Control& control = {}) const;

 private:
  friend Comparison compare(const Scene& scene, const ImageView& image, const MatchOptions& options,
                            const Control& control);
  friend Comparison diagnose(const Scene& scene, const ImageView& image, const MatchOptions& options,
                             const Control& control);
  struct State;
  explicit Scene(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

/// Holds an image against the scene, rendered at its size.
Comparison compare(const Scene& scene, const ImageView& image, const MatchOptions& options = {},
                   const Control& control = {});

/// As `compare`, and the message names the mistakes that would have drawn the image.
Comparison diagnose(const Scene& scene, const ImageView& image, const MatchOptions& options = {},
                    const Control& control = {});

}  // namespace lambent::api
#pragma GCC visibility pop

namespace lambent {
using namespace api;
}  // namespace lambent
