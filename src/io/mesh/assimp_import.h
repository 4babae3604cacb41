#pragma once

#include "io/document/json_out.h"
#include "io/mesh/model.h"

namespace lambent {

/// Runs Assimp on `bytes`, the content of `file`, in a process of its own. Throws InputError, also if that crashes.
/// The process asks for each file with {"open": NAME}, and those besides `file` go to `model`. It ends with
/// {"error": TEXT}, or with the scene that is returned:
///  - "nodes", depth first. Each has "instances" of a "mesh" with "joints".
///  - "meshes", with a "material", binary `VertexAttributes`, and "faces" that are each a count and so many indices.
///  - "materials", with Assimp's properties under "KEY TYPE INDEX", and the "embedded" images that they name.
Json run_assimp(std::string_view bytes, const Path& file, Model& model);

// The parts of a Collada file that Assimp misreads or passes over in silence.

/// The cameras and lights of a file, each in its own space, by the name of the node that marks its place.
struct ColladaFixtures {
  std::map<std::string, LookAtCamera> cameras;
  std::map<std::string, Light> lights;
};

/// Refuses a file in which a node refers to something that is not there. Then rewrites `text` for Assimp, with an
/// empty node in place of each instance of a camera or a light, and returns those.
ColladaFixtures prepare_collada(std::string& text, const Path& file);

/// If `node` marks a camera or a light, adds that to the model under the name of the node's parent.
void place_fixture(const ColladaFixtures& fixtures, const std::string& node, const std::string& parent,
                   const Mat4& transform, Model& model);

/// An imported scene, and the model that is being made of it.
struct Import {
  const Json& scene;
  std::string_view bytes;
  const Path& file;
  Model& model;
};

/// One of the scene's materials as Phong values. Notes on it, and what it has that is not drawn, go to the model.
MaterialDraft convert_material(const Import& import, std::size_t index);

template <typename Item>
std::vector<Item> items_in(const Json& binary) {
  std::vector<Item> items(binary.get_binary().size() / sizeof(Item));
  std::copy_n(binary.get_binary().data(), items.size() * sizeof(Item), reinterpret_cast<std::uint8_t*>(items.data()));
  return items;
}

}  // namespace lambent
