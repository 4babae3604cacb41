#include "support/support.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <thread>
#include <utility>

#include "core/limits.h"
#include "io/image/image_file.h"

namespace lambent {
namespace {

LoadedScene read_at(const SceneDocument& document, double seconds) {
  AssetCache assets;
  return read_scene(document, seconds == 0 ? Moment{} : moment_at(document.animation, seconds), assets);
}

std::vector<Override> overrides_of(const Strings& sets) {
  std::vector<Override> overrides;
  for (const std::string& set : sets) overrides.emplace_back(set);
  return overrides;
}

template <typename Channel>
Vec4 channels_of(const Image& image, int x, int y) {
  const auto* pixel = pixel_at<Channel>(image, x, y);
  return {pixel[0], pixel[1], pixel[2], image.format.alpha == Alpha::none ? Channel{0} : pixel[3]};
}

}  // namespace

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "lambent-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw SystemError{"cannot make a temporary folder"};
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Path Scratch::write(const Path& name, std::string_view bytes) const {
  write_file(path_ / name, bytes);
  return path_ / name;
}

std::string Scratch::read(const Path& name) const { return read_file(path_ / name, limits::asset_bytes); }

Strings Scratch::list() const {
  Strings names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{path_}) {
    if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(path_));
  }
  std::ranges::sort(names);
  return names;
}

LoadedScene load(const std::string& text, const Strings& sets, double seconds, const Path& folder) {
  return read_at(parse_scene(folder / "scene.json", text, overrides_of(sets)), seconds);
}

LoadedScene load_file(const Path& file, const Strings& sets, double seconds) {
  return read_at(open_scene(file, overrides_of(sets)), seconds);
}

Frame draw(const Scene& scene, const PixelFormat& format) {
  BvhCache cache;
  return render(build_stage(scene, cache), {format});
}

Vec4 channels_at(const Image& image, int x, int y) {
  if (image.format.type == ChannelType::float32) return channels_of<float>(image, x, y);
  return image.format.type == ChannelType::uint8 ? channels_of<std::uint8_t>(image, x, y)
                                                 : channels_of<std::uint16_t>(image, x, y);
}

int count_pixels(const Image& image, const std::function<bool(const Vec3&)>& matches) {
  int count = 0;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) count += matches(color_at(image, x, y)) ? 1 : 0;
  }
  return count;
}

int count_differing(const Image& a, const Image& b, double tolerance) {
  if (a.width != b.width || a.height != b.height) throw std::logic_error{"the images differ in size"};
  int count = 0;
  for (int y = 0; y < a.height; ++y) {
    for (int x = 0; x < a.width; ++x) {
      count += glm::all(glm::lessThanEqual(glm::abs(color_at(a, x, y) - color_at(b, x, y)), Vec3{tolerance})) ? 0 : 1;
    }
  }
  return count;
}

testing::AssertionResult near(const Vec3& actual, const Vec3& expected, double tolerance) {
  if (glm::all(glm::lessThanEqual(glm::abs(actual - expected), Vec3{tolerance}))) return testing::AssertionSuccess();
  return testing::AssertionFailure() << fmt::format("({}, {}, {}) is not within {} of ({}, {}, {})", actual.x, actual.y,
                                                    actual.z, tolerance, expected.x, expected.y, expected.z);
}

testing::AssertionResult contains(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "\"" << part << "\" is not in:\n" << text;
}

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(no error)";
}

std::string text_of(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += describe(diagnostic, "warning");
  return text;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  if (text.find(from) == std::string::npos) throw std::logic_error{fmt::format("no {} to replace", from)};
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string ppm(int width, int height, const std::vector<glm::ivec3>& pixels) {
  std::string bytes = fmt::format("P6\n{} {}\n255\n", width, height);
  for (const glm::ivec3& pixel : pixels) {
    for (int channel = 0; channel < 3; ++channel) bytes += static_cast<char>(pixel[channel]);
  }
  return bytes;
}

void write_png(const Path& file, const std::vector<Vec4>& pixels) {
  Image image = make_image(static_cast<int>(pixels.size()), 1, {ChannelType::uint16, Alpha::straight});
  for (int x = 0; x < image.width; ++x) store_values(image, {x, 0}, pixels[static_cast<std::size_t>(x)]);
  write_image(anywhere(file), image, {FileType::png, image.format}, Encoding::linear);
}

Process::Process(const Scratch& folder, Strings words) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.path().c_str());
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (streams_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (streams_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  const int failure = posix_spawnp(&id_, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw SystemError{"cannot start " + words[0]};
}

Process::~Process() {
  if (id_ != 0 && kill(id_, SIGTERM) == 0) waitpid(id_, nullptr, 0);
}

Outcome Process::wait() {
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), out(), err()};
}

std::vector<int> children_of(int id) {
  std::vector<int> children;
  for (const Path& entry : std::filesystem::directory_iterator{"/proc"}) {
    std::string status;
    std::getline(std::ifstream{entry / "status"}, status, '\0');
    const std::optional<int> child = parse_number<int>(entry.filename().string());
    if (child && status.find("\nPPid:\t" + std::to_string(id) + '\n') != std::string::npos) children.push_back(*child);
  }
  return children;
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{30};
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  return true;
}

Outcome run_lambent(const Scratch& folder, const Strings& arguments, const std::function<void(int)>& meanwhile) {
  Strings words{LAMBENT_PROGRAM};
  words.insert(words.end(), arguments.begin(), arguments.end());
  Process process{folder, words};
  if (meanwhile) meanwhile(process.id());
  return process.wait();
}

}  // namespace lambent
