#pragma once

#include "io/document/json_out.h"

namespace lambent {

/// The results of a suite, with the fields that docs/rasterizers.md lists, as the JUnit XML that CI servers read.
std::string junit_text(const std::string& name, const Json& suite);

}  // namespace lambent
