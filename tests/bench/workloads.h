#pragma once

#include <string>

#include "io/files.h"

namespace lambent {

/// Writes a bumpy ball of about that many triangles, with normals, as binary PLY or OBJ by the extension.
void write_ball(const Path& file, int triangles);

struct Workload {
  std::string model;  ///< a file beside the scene; if empty, a few boxes and a coarse ball
  int instances = 1;
  int lights = 3;
};

/// The text of a 1920 x 1080 scene: the model on a floor, under point lights that cast shadows.
std::string scene_text(const Workload& workload);

}  // namespace lambent
