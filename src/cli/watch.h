#pragma once

#include <functional>
#include <set>
#include "io/files.h"

namespace lambent {

/// Calls `work`, and again whenever one of the files changes that it has added to its argument. Its errors are printed.
[[noreturn]] void watch(const std::function<void(std::set<Path>& files)>& work, bool quiet);

}  // namespace lambent
