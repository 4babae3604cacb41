#pragma once

#include "io/document/json_out.h"

namespace lambent {

// JSON Schemas for editors, made from the table of keys.

Json scene_schema();
Json material_schema();

/// That of an object with these keys and no others.
Json object_schema(const Keys& keys);

/// A whole schema, whose root is `object`.
Json schema_file(std::string_view title, const Json& object, const Json& definitions = Json::object());

}  // namespace lambent
