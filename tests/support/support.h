#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "core/text.h"
#include "io/scene/read_scene.h"
#include "io/writing.h"
#include "render/render.h"

namespace lambent {

using Strings = std::vector<std::string>;

inline const Path source_dir = LAMBENT_SOURCE_DIR;

inline Destination anywhere(const Path& file) { return Guard{}.given(file, "a test's file"); }
inline void write_file(const Path& file, std::string_view bytes) { write_file(anywhere(file), bytes); }

/// A folder that lasts as long as a test.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }
  Path write(const Path& name, std::string_view bytes) const;  // NOLINT(modernize-use-nodiscard)
  [[nodiscard]] std::string read(const Path& name) const;
  [[nodiscard]] Strings list() const;

 private:
  Path path_;
};

/// Reads the text of a scene that lies in `folder`, with --set assignments.
LoadedScene load(const std::string& text, const Strings& sets = {}, double seconds = 0, const Path& folder = {});
LoadedScene load_file(const Path& file, const Strings& sets = {}, double seconds = 0);

inline constexpr PixelFormat bytes_format{ChannelType::uint8};
inline constexpr PixelFormat float_format{ChannelType::float32};

Frame draw(const Scene& scene, const PixelFormat& format = float_format);
inline Image picture(const std::string& text, const Strings& sets = {}, const PixelFormat& format = float_format) {
  return draw(load(text, sets).scene, format).image;
}

/// The stored channels: 0 to 255 for 8 bits. Without alpha, the fourth is 0.
Vec4 channels_at(const Image& image, int x, int y);
inline Vec3 color_at(const Image& image, int x, int y) { return channels_at(image, x, y); }
inline Vec3 middle_color(const Image& image) { return color_at(image, image.width / 2, image.height / 2); }

int count_pixels(const Image& image, const std::function<bool(const Vec3&)>& matches);

/// The pixels in which a stored colour channel differs by more than `tolerance`.
int count_differing(const Image& a, const Image& b, double tolerance = 0);

testing::AssertionResult near(const Vec3& actual, const Vec3& expected, double tolerance = 1e-5);
testing::AssertionResult contains(const std::string& text, std::string_view part);

/// The message of the InputError that `work` throws.
std::string error_of(const std::function<void()>& work);

/// All of them as a user reads them.
std::string text_of(const std::vector<Diagnostic>& diagnostics);

/// `text` with each `from` replaced; it must have one.
std::string replaced(std::string text, std::string_view from, std::string_view to);

/// A binary PPM file of 8-bit pixels, row by row from the top.
std::string ppm(int width, int height, const std::vector<glm::ivec3>& pixels);

/// Writes one row of 16-bit pixels with straight alpha.
void write_png(const Path& file, const std::vector<Vec4>& pixels);

struct Outcome {
  int code;
  std::string out;
  std::string err;
};

/// A program that runs in `folder` while a test goes on. If it is still there at the end, it is sent SIGTERM.
class Process {
 public:
  Process(const Scratch& folder, Strings words);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  [[nodiscard]] int id() const { return id_; }

  /// What it has printed so far.
  [[nodiscard]] std::string out() const { return streams_.read("out"); }
  [[nodiscard]] std::string err() const { return streams_.read("err"); }

  /// The code is minus the number of a signal that ended it.
  Outcome wait();

 private:
  Scratch streams_;
  int id_ = 0;
};

/// The ids of a process's children.
std::vector<int> children_of(int id);

/// Whether the condition comes true within half a minute.
bool eventually(const std::function<bool()>& condition);

/// Runs the program in `folder`. `meanwhile` is given its process id.
Outcome run_lambent(const Scratch& folder, const Strings& arguments, const std::function<void(int)>& meanwhile = {});

}  // namespace lambent
