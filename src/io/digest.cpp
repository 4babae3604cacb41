#include "io/digest.h"

#include <fmt/format.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <array>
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

}  // namespace lambent
