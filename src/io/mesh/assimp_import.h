#pragma once

#include <variant>

#include "io/document/json_out.h"
#include "io/mesh/model.h"

namespace lambent {

/// Runs Assimp on `bytes`, the content of `file`, in a process of its own. Throws InputError, also if that crashes.
/// The process asks for each file with {"open": NAME}, and those besides `file` go to `model`. It ends with
/// {"error": TEXT}, or with the scene that is returned:
///  - "nodes", depth first, with a "name", that of their "parent", and a binary "transform" to the model's space.
///  - "meshes", null unless "nodes" show them, with a "material", binary `VertexAttributes`, the "blends" of a skin,
///  and
///    "faces" that are each a count and so many indices.
///  - "materials", with Assimp's properties under "KEY TYPE INDEX", the "images" that they name, and those "embedded".
Json run_assimp(std::string_view bytes, const Path& file, Model& model);

// The parts of a Collada file that Assimp misreads or passes over in silence.

/// The cameras and lights of a file, each in its own space, by the name of the node that marks its place.
using ColladaFixtures = std::map<std::string, std::variant<LookAtCamera, Light>>;

/// Refuses a file in which a node refers to something that is not there. Then rewrites `text` for Assimp, with an
/// empty node in place of each instance of a camera or a light, and returns those.
ColladaFixtures prepare_collada(std::string& text, const Path& file);

}  // namespace lambent
