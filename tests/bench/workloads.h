#pragma once

#include <string>

#include "io/files.h"

namespace lambent {

/// Writes a bumpy ball of about that many triangles, with normals, as binary PLY or OBJ by the extension.
void write_ball(const Path& file, int triangles);

/// Writes a trunk under a crown of so many leaves, each a single open triangle, as OBJ. It fits where the ball does.
void write_tree(const Path& file, int leaves);

struct Workload {
  std::string model;  ///< a file beside the scene; if empty, a few boxes and a coarse ball
  int instances = 1;
  int lights = 3;
  bool indoors = false;  ///< walls, a roof and rows of pillars stand around the models, the camera and the lights
};

/// The text of a 1920 x 1080 scene: the model on a floor, under point lights that cast shadows.
std::string scene_text(const Workload& workload);

}  // namespace lambent
