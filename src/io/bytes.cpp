#include "io/bytes.h"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <climits>

#include "core/error.h"
#include "core/limits.h"

namespace lambent {

std::string digest_of(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string digest_of_file(const Path& file) {
  try {
    return digest_of(read_file(file, limits::asset_bytes));
  } catch (const InputError&) {
    return {};
  }
}

std::string random_token() {
  std::array<unsigned char, 16> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) throw SystemError{"the system gives no random numbers"};
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string to_base64(std::string_view bytes) {
  if (bytes.size() > INT_MAX / 2) throw InputError{"the images are too large for an HTML page"};
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::string from_base64(std::string_view text) {
  constexpr std::size_t block = 1U << 16U;  // OpenSSL counts in an int
  const auto is_digit = [](unsigned char c) { return c < 128 && (std::isalnum(c) != 0 || c == '+' || c == '/'); };
  text = {text.begin(), std::ranges::find_if_not(text, is_digit)};
  std::string bytes((text.size() + 3) / 4 * 3, '\0');
  for (std::size_t at = 0; at < text.size(); at += block) {
    std::string digits{text.substr(at, block)};
    digits.resize((digits.size() + 3) / 4 * 4, 'A');
    EVP_DecodeBlock(reinterpret_cast<unsigned char*>(&bytes[at / 4 * 3]),
                    reinterpret_cast<const unsigned char*>(digits.data()), static_cast<int>(digits.size()));
  }
  bytes.resize(text.size() * 3 / 4);
  return bytes;
}

std::string pack_for_page(std::span<const std::byte> bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
                bytes.size(), 3) != Z_OK) {
    throw std::bad_alloc{};
  }
  return to_base64(std::string_view{packed}.substr(0, size));
}

std::string fill_page(std::string_view page, std::string_view json) {
  constexpr std::string_view mark = "@DATA@";
  std::string filled{page.substr(0, page.find(mark))};
  for (const char c : json) filled += c == '<' ? std::string_view{"\\u003c"} : std::string_view{&c, 1};
  return filled += page.substr(page.find(mark) + mark.size());
}

}  // namespace lambent
