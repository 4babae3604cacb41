#pragma once

#include "io/files.h"
#include "render/aovs.h"

namespace lambent {

/// Whether a PNG of this AOV counts in steps of the depth scale.
inline bool is_length(std::string_view aov) { return aov == "depth" || aov == "distance"; }

/// The length of one step in a PNG of depths.
struct DepthScale {
  double step;
  bool is_given;  ///< by the user, who has thus chosen where the range ends
};

/// The bytes of a PNG with an AOV in whole numbers, as docs/aovs.md describes. Colours take the `encoding`. Throws
/// InputError for values that do not fit; only lengths past a given scale are clamped, with a warning.
std::string encode_aov_png(const Aov& aov, const Pixel& size, const DepthScale& scale, Encoding encoding,
                           std::vector<Diagnostic>& warnings);

}  // namespace lambent
