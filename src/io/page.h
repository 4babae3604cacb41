#pragma once

#include <span>
#include <string>
#include <string_view>

namespace lambent {

std::string to_base64(std::string_view bytes);

/// Deflated and then in base 64, for a page's DecompressionStream.
std::string pack_for_page(std::span<const std::byte> bytes);

/// An HTML page with `json` in place of its mark @DATA@, which stands in a script element. No text in the JSON can
/// end that element.
std::string fill_page(std::string_view page, std::string_view json);

}  // namespace lambent
