#pragma once

#include "io/document/json_out.h"
#include "io/scene/scene_options.h"

namespace lambent {

/// The value in effect at a path of --set, at the options' moment: expressions are worked out, and defaults and a
/// material's files are filled in. An array that a program handed over comes back as it is. Throws InputError.
std::variant<Json, SharedArray> look_up_value(const SceneDocument& document, const SceneOptions& options,
                                              AssetCache& assets, const std::string& path);

}  // namespace lambent
