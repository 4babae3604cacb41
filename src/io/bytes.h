#pragma once

#include <span>
#include <string>

#include "io/files.h"

namespace lambent {

/// SHA-256, in hexadecimal.
std::string digest_of(std::string_view bytes);

/// That of a file's bytes, or empty if it cannot be read.
std::string digest_of_file(const Path& file);

/// 32 hexadecimal digits that nobody can guess.
std::string random_token();

std::string to_base64(std::string_view bytes);

/// Reads up to the first character that is no digit of base 64, so the padding may be left out.
std::string from_base64(std::string_view text);

/// Deflated and then in base 64, for a page's DecompressionStream.
std::string pack_for_page(std::span<const std::byte> bytes);

/// An HTML page with `json` in place of its mark @DATA@, which stands in a script element. No text in the JSON can
/// end that element.
std::string fill_page(std::string_view page, std::string_view json);

}  // namespace lambent
