#pragma once

#include <functional>

#include "io/scene/kinds.h"
#include "io/scene/material_table.h"
#include "io/scene/read_settings.h"

// The readers of a scene's objects, and of its lights and its camera, which may come from the models among those.
namespace lambent {

/// The objects that came from one entry of a list, from `first` up to `end`.
struct NamedObjects {
  std::string name;
  std::size_t first;
  std::size_t end;
};

/// A model in the world, for the sake of its cameras and lights. Of several copies it is the first.
struct PlacedModel {
  std::string object_name;
  std::shared_ptr<const Model> model;
  Mat4 placement{1};
};

struct Contents {
  std::vector<Object> objects;
  std::vector<NamedObjects> names;
  std::vector<PlacedModel> models;
};

/// A scene's `objects`, with groups multiplied out. `frequency` is that of an object which sets none.
Contents read_objects(const Value& list, Frequency frequency, MaterialTable& materials, Reading& reading);

/// Those of `models` whose object has that name, or all if it was left out.
std::vector<PlacedModel> select_models(const Value& object_name, std::span<const PlacedModel> models);

/// A scene's `lights`. An entry of type "model" stands for the lights of `models`. Of `scene`, only the settings are
/// read.
std::vector<Light> read_lights(const Value& list, const Light& defaults, const Scene& scene,
                               std::span<const PlacedModel> models, Reading& reading);

/// A scene's `camera`. One from a model is taken from `now`; an orbit frames what `at_time_zero` returns.
Camera read_camera(const Value& value, const Convention& convention, const ImageSettings& image, const Contents& now,
                   const std::function<const Contents&()>& at_time_zero, const std::optional<Ground>& ground);

const Kinds& shape_kinds();
const Kinds& light_kinds();  ///< those of LightType, then "model"
const Kinds& camera_kinds();

}  // namespace lambent
