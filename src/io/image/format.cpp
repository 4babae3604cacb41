#include "io/image/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "core/text.h"

namespace lambent {
namespace {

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
      {".ppm", FileType::ppm, {8}, false}};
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

}  // namespace lambent
