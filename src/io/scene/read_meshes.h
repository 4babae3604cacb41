#pragma once

#include "io/scene/reading.h"

namespace lambent {

inline constexpr std::array<std::string_view, 5> mesh_array_keys{"positions", "triangles", "normals", "colors", "uvs"};

/// The mesh in those keys of an object.
std::shared_ptr<const Mesh> read_inline_mesh(const Value& object, Reading& reading);

/// The model in an object's `file`. Its files and warnings go to the findings, once.
std::shared_ptr<const Model> read_model_of(const Value& object, Reading& reading);

/// The model's parts, cameras and lights at this moment of the animation that the object chooses.
std::shared_ptr<const Model> read_pose(const std::shared_ptr<const Model>& model, const Value& object,
                                       Reading& reading);

/// The index of the animation that an object's `animation` chooses; empty for the rest pose.
std::optional<std::size_t> read_animation_choice(const Value& value, std::span<const ModelAnimation> animations);

/// The parts of the model or of a pose of it, with the materials of an object's `variant`.
std::vector<ModelPart> read_variant(const Model& model, std::vector<ModelPart> parts, const Value& variant);

/// A model's points as a mesh, at the object's `point_size`.
std::shared_ptr<const Mesh> read_point_mesh(const ModelPart& cloud, const Value& object, AssetCache& assets);

/// `mesh` with its vertex colours decoded.
std::shared_ptr<const Mesh> with_decoded_colors(const std::shared_ptr<const Mesh>& mesh, Encoding encoding,
                                                AssetCache& assets);

/// `mesh` with the object's `fix_winding` applied. Without that key, it warns of a mesh that needs it.
std::shared_ptr<const Mesh> adjust_winding(const std::shared_ptr<const Mesh>& mesh, const Value& object,
                                           Reading& reading);

/// `mesh` with the object's `smooth` applied.
std::shared_ptr<const Mesh> adjust_normals(const std::shared_ptr<const Mesh>& mesh, const Value& object,
                                           AssetCache& assets);

/// Loads the models that a list of objects names, side by side. Faults are left for `read_model_of` to report.
void preload_models(const Value& objects, AssetCache& assets);

}  // namespace lambent
