#include "io/image/image_file.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "core/limits.h"
#include "core/parallel.h"
#include "core/text.h"
#include "image/array.h"
#include "io/image/codec.h"

namespace lambent {
namespace {

/// Loaded together, each of OpenImageIO's hundreds of libraries has its symbols looked up in all the others. One at a
/// time, each searches only those that it needs, which halves the wait. Any that fails here is loaded with the module.
void load_libraries_singly() {
  const std::initializer_list<const char*> libraries{
#include "image_libraries.inc"
  };
  for (const char* library : libraries) dlopen(library, RTLD_LAZY);
}

const Codec& codec() {
  static const Codec* const loaded = [] {
    load_libraries_singly();
    void* module = dlopen(LAMBENT_IMAGE_MODULE, RTLD_LAZY);  // found through the program's run path
    const void* symbol = module != nullptr ? dlsym(module, "lambent_codec") : nullptr;
    if (symbol == nullptr) throw SystemError{fmt::format("cannot load the image module: {}", dlerror())};
    return static_cast<const Codec*>(symbol);
  }();
  return *loaded;
}

DecodedImage decode_any_image(std::string_view bytes, const std::string& name, std::string_view aov, bool is_texture) {
  const bool may_be_turned =
      !is_texture && (bytes.find("Exif") != std::string_view::npos || bytes.find("eXIf") != std::string_view::npos);
  if (std::optional<Image> image = may_be_turned ? std::nullopt : decode_common_format(bytes))
    return {std::move(*image)};
  const Codec& module = codec();
  try {
    if (bytes.empty()) throw std::runtime_error{"it is empty"};
    return module.decode(bytes, aov, is_texture);
  } catch (const std::runtime_error& error) {
    throw InputError{fmt::format("cannot read the image {}: {}", name, error.what())};
  }
}

void write_encoded(const Destination& file, const std::function<std::string(const Codec&)>& encode_with) {
  const Codec& module = codec();
  std::string bytes;
  try {
    bytes = encode_with(module);
  } catch (const std::system_error& error) {
    fail_to_write(file.path(), error.code());
  } catch (const std::runtime_error& error) {
    throw SystemError{fmt::format("cannot write {}: {}", file.path().string(), error.what())};
  }
  write_file(file, bytes);
}

struct Extension {
  std::string_view text;
  FileType type;
  std::vector<int> bits;  ///< the usual number first
  bool holds_alpha;
};

}  // namespace

FileFormat format_for(const Path& file, std::optional<int> bits, bool wants_alpha) {
  static const std::vector<Extension> extensions{
      {".png", FileType::png, {8, 16}, true},      {".exr", FileType::exr, {32, 16}, true},
      {".tif", FileType::tiff, {8, 16, 32}, true}, {".tiff", FileType::tiff, {8, 16, 32}, true},
      {".jpg", FileType::jpeg, {8}, false},        {".jpeg", FileType::jpeg, {8}, false},
      {".ppm", FileType::ppm, {8}, false},         {".gif", FileType::gif, {8}, true},
      {".webp", FileType::webp, {8}, true}};
  const std::string text = extension_of(file);
  const auto known = std::ranges::find(extensions, text, &Extension::text);
  if (known == extensions.end()) {
    std::vector<std::string_view> texts;
    for (const Extension& extension : extensions) texts.push_back(extension.text);
    throw InputError{fmt::format("cannot tell an image format from the name {}", file.string()),
                     "end it in " + list_words(texts, "or")};
  }
  const int depth = bits.value_or(known->bits.front());
  if (std::ranges::count(known->bits, depth) == 0) {
    throw InputError{fmt::format("a {} file cannot have {} bits a channel", text, depth),
                     fmt::format("it can have {}", fmt::join(known->bits, " or "))};
  }
  const bool floating = known->type == FileType::exr || depth == 32;
  const ChannelType integer = depth == 8 ? ChannelType::uint8 : ChannelType::uint16;
  const Alpha alpha = floating ? Alpha::premultiplied : Alpha::straight;
  return {
      .type = known->type,
      .pixels = {floating ? ChannelType::float32 : integer, wants_alpha && known->holds_alpha ? alpha : Alpha::none},
      .half = floating && depth == 16};
}

std::future<void> load_image_module_in_background() {
  start_threads();
  return std::async(std::launch::async, [] {
    constexpr int niceness = 5;  // on Linux it is the thread's own
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
    codec();
  });
}

Image decode_image(std::string_view bytes, const std::string& name) {
  Image image = decode_any_image(bytes, name, {}, true).image;
  image.is_from_jpeg = bytes.starts_with("\xFF\xD8");
  require_finite(image, name);
  return image;
}

DecodedImage read_any_image(const Path& file, std::string_view aov) {
  return decode_any_image(read_file(file, limits::asset_bytes), file.string(), aov, false);
}

Image read_image(const Path& file) {
  Image image = read_any_image(file).image;
  require_finite(image, file.string());
  return image;
}

void write_image(const Destination& file, const Image& image, const FileFormat& format, Encoding encoding,
                 std::span<const Plane> planes) {
  if (format.type == FileType::png) return write_file(file, encode_png(image, encoding));
  if (can_animate(format.type)) return write_animation(file, {&image, 1}, format.type, 1);
  write_encoded(file, [&](const Codec& module) { return module.encode(image, format, encoding, planes); });
}

void write_animation(const Destination& file, std::span<const Image> frames, FileType type, double fps) {
  write_encoded(file, [&](const Codec& module) { return module.encode_frames(frames, type, fps); });
}

std::string encode_image(const Image& image, const FileFormat& format, Encoding encoding) {
  return format.type == FileType::png ? encode_png(image, encoding) : codec().encode(image, format, encoding, {});
}

Image draw_text(const std::string& text, int height) { return codec().draw_text(text, height); }

void write_picture(const Destination& file, const Image& picture, Encoding encoding) {
  const FileFormat format = format_for(file.path(), {}, false);
  if (format.pixels.type == picture.format.type) return write_image(file, picture, format, encoding);
  Image linear = make_image(picture.width, picture.height, format.pixels);
  std::transform(pixel_at<std::uint8_t>(picture, 0, 0),
                 pixel_at<std::uint8_t>(picture, 0, 0) + 3 * pixel_count(picture), pixel_at<float>(linear, 0, 0),
                 [&](std::uint8_t level) { return decode(level / 255.0, encoding); });
  write_image(file, linear, format, encoding);
}

}  // namespace lambent
