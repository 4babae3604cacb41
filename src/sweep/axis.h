#pragma once

#include <string>
#include <vector>

namespace lambent {

/// A path into a scene, and the values that it takes as --set would read them.
struct Axis {
  std::string path;
  std::vector<std::string> values;
};

/// PATH=V1,V2,... or PATH=FROM:TO:COUNT[:log]. Throws InputError.
Axis parse_axis(const std::string& text);

}  // namespace lambent
