#pragma once

#include "io/scene/kinds.h"
#include "io/scene/material_table.h"
#include "scene/object.h"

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

const Kinds& shape_kinds();

}  // namespace lambent
