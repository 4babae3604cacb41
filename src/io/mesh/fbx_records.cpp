#include "io/mesh/fbx_records.h"

#include <zlib.h>

#include <cctype>
#include <map>
#include <utility>

#include "core/text.h"
#include "io/bytes.h"
#include "io/mesh/binary.h"

namespace lambent {
namespace {

FbxRecord parse_fbx_text(std::string_view text, const Path& file) {
  FbxRecord root;
  FbxRecord* last = &root;
  std::vector<FbxRecord*> open{last};
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n,", at)) != std::string_view::npos;) {
    const char first = text[at];
    const char* enders = first == ';' ? "\r\n" : first == '"' ? "\"" : " \t\r\n,{}:";
    const std::size_t end = first == '{' || first == '}' ? at + 1 : text.find_first_of(enders, at + 1);
    const std::string_view word = text.substr(at, end - at);
    at += word.size() + (first == '"' ? 1 : 0);
    if (first == '{') {
      open.push_back(last);
    } else if (first == '}') {
      last = open.back();
      open.pop_back();
    } else if (first == '"') {
      last->words.push_back(word.substr(1));
    } else if (text.substr(at).starts_with(':')) {
      if (++at; word != "a") last = &open.back()->children.emplace_back(FbxRecord{word});  // an array is *N { a: ... }
    } else if (first != ';' && first != '*') {
      if (last->words.size() < 3) last->words.push_back(word);
      last->numbers.push_back(parse_number<double>(word).value_or(NAN));
    }
    require_fbx(!open.empty() && open.size() <= limits::nesting, file);
  }
  require_fbx(open.size() == 1, file);
  return root;
}

struct FbxBytes {
  std::string_view all;
  PackedFile& file;
  std::size_t at = 0;

  std::string_view take(std::size_t count) {
    require_fbx(count <= all.size() - at, file.path);
    return all.substr(std::exchange(at, at + count), count);
  }

  template <typename Number>
  Number number(std::size_t size = sizeof(Number)) {
    Number value{};
    take(size).copy(reinterpret_cast<char*>(&value), size);
    return value;
  }
};

/// A text, a number, or an array of numbers, whose letter is in lower case.
void read_fbx_value(FbxBytes& bytes, FbxRecord& record) {
  using Head = std::array<std::uint32_t, 3>;
  using enum NumberType;
  static const std::map<int, NumberType> types{
      {'Y', int16}, {'I', int32}, {'L', int64}, {'F', float32}, {'D', float64}};
  const auto letter = bytes.number<unsigned char>();
  if (letter == 'S' || letter == 'R') return record.words.push_back(bytes.take(bytes.number<std::uint32_t>()));
  const NumberType type = types.contains(std::toupper(letter)) ? types.at(std::toupper(letter)) : uint8;
  const auto [count, is_deflated, size] =
      letter > 'Z' ? bytes.number<Head>() : Head{1, 0, static_cast<std::uint32_t>(size_of(type))};
  const std::string_view stored = bytes.take(size);
  if (record.words.size() < 3) record.words.push_back(stored);
  spend(bytes.file, count, size_of(type) + sizeof(double));
  uLongf room = count * size_of(type);
  std::string inflated(is_deflated != 0 ? room : 0, '\0');
  require_fbx(is_deflated == 0 ? room <= size
                               : uncompress(reinterpret_cast<Bytef*>(inflated.data()), &room,
                                            reinterpret_cast<const Bytef*>(stored.data()), size) == Z_OK,
              bytes.file.path);
  const char* values = is_deflated != 0 ? inflated.data() : stored.data();
  for (std::size_t i = 0; i < count; ++i) record.numbers.push_back(number_at(values + i * size_of(type), type));
}

/// Those up to `end` or an empty one. Each starts with three numbers of `width` bytes: its end, and the count and the
/// size of its values.
std::vector<FbxRecord> read_fbx_records(FbxBytes& bytes, std::size_t width, std::size_t end, std::size_t depth = 0) {
  std::vector<FbxRecord> records;
  while (bytes.at < end) {
    const auto own_end = bytes.number<std::size_t>(width);
    const auto count = bytes.number<std::size_t>(width);
    bytes.take(width);
    FbxRecord record{bytes.take(bytes.number<std::uint8_t>())};
    if (own_end == 0) break;
    for (std::size_t i = 0; i < count; ++i) read_fbx_value(bytes, record);
    require_fbx(depth < limits::nesting && own_end <= end, bytes.file.path);
    record.children = read_fbx_records(bytes, width, own_end, depth + 1);
    bytes.take(own_end - bytes.at);
    records.push_back(std::move(record));
  }
  return records;
}

}  // namespace

void require_fbx(bool is_sound, const Path& file) {
  if (!is_sound) fail_in(file, "it is damaged or cut off, or no FBX file");
}

FbxRecord parse_fbx_records(std::string_view content, PackedFile& file) {
  if (!content.starts_with("Kaydara")) return parse_fbx_text(content, file.path);
  FbxBytes bytes{content, file};
  bytes.take(23);
  return {.children = read_fbx_records(bytes, bytes.number<std::uint32_t>() >= 7500 ? 8 : 4, content.size())};
}

}  // namespace lambent
