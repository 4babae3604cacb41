#pragma once

#include <string>
#include <string_view>
#include "io/files.h"

namespace lambent {

/// SHA-256, in hexadecimal.
std::string digest_of(std::string_view bytes);

/// That of a file's bytes, or empty if it cannot be read.
std::string digest_of_file(const Path& file);

/// 32 hexadecimal digits that nobody can guess.
std::string random_token();

}  // namespace lambent
