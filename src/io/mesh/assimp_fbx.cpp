#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <map>

#include "core/text.h"
#include "core/transform.h"
#include "io/mesh/assimp_import.h"

namespace lambent {
namespace {

/// An element of the file, with its first values as text. Their order tells enough of how they nest.
struct FbxRecord {
  std::string_view name;
  std::vector<std::string> values;
};

constexpr std::size_t most_fbx_values = 16;

std::vector<FbxRecord> fbx_text_records(std::string_view text) {
  std::vector<FbxRecord> records(1);
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n,{}", at)) != std::string_view::npos;) {
    const char first = text[at];
    const char* enders = first == ';' ? "\r\n" : first == '"' ? "\"" : " \t\r\n,{}:";
    const std::size_t end = std::min(text.find_first_of(enders, at + 1), text.size());
    const std::string_view word = text.substr(at, end - at);
    at = end + 1;
    if (first == ';' || first == '*' || word == "a") continue;  // a comment, or the head of an array: *COUNT { a:
    if (text.substr(end).starts_with(':')) {
      records.push_back({word});
    } else if (records.back().values.size() < most_fbx_values) {
      records.back().values.emplace_back(word.substr(first == '"' ? 1 : 0));
    }
  }
  return records;
}

std::string_view take_bytes(std::string_view& bytes, std::size_t count) {
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(taken.size());
  return taken;
}

template <typename Number>
Number take_number(std::string_view& bytes, std::size_t size = sizeof(Number)) {
  Number number{};
  take_bytes(bytes, size).copy(reinterpret_cast<char*>(&number), sizeof(number));
  return number;
}

/// It stops at a type that is not needed here.
std::vector<std::string> fbx_binary_values(std::string_view bytes) {
  std::vector<std::string> values;
  while (values.size() < most_fbx_values) {
    switch (take_number<char>(bytes)) {
      case 'I': values.push_back(std::to_string(take_number<std::int32_t>(bytes))); break;
      case 'L': values.push_back(std::to_string(take_number<std::int64_t>(bytes))); break;
      case 'D': values.push_back(fmt::format("{}", take_number<double>(bytes))); break;
      case 'S': values.emplace_back(take_bytes(bytes, take_number<std::uint32_t>(bytes))); break;
      case 'd':
        if (take_number<std::array<std::uint32_t, 3>>(bytes) != std::array{16U, 0U, 128U}) return values;  // a matrix
        for (int i = 0; i < 16; ++i) values.push_back(fmt::format("{}", take_number<double>(bytes)));
        break;
      default: return values;
    }
  }
  return values;
}

/// Of the three numbers before a record's name: where it ends, how many values it has, and their size. 0 for text.
std::size_t fbx_number_width(std::string_view bytes) {
  if (!take_bytes(bytes, 23).starts_with("Kaydara")) return 0;
  return take_number<std::uint32_t>(bytes) >= 7500 ? 8 : 4;
}

std::vector<FbxRecord> fbx_records(std::string_view bytes) {
  const std::size_t width = fbx_number_width(bytes);
  if (width == 0) return fbx_text_records(bytes);
  take_bytes(bytes, 27);
  std::vector<FbxRecord> records;
  while (!bytes.empty()) {
    take_bytes(bytes, 2 * width);
    const auto size = take_number<std::size_t>(bytes, width);
    const std::string_view name = take_bytes(bytes, take_number<std::uint8_t>(bytes));
    records.push_back({name, fbx_binary_values(take_bytes(bytes, size))});
  }
  return records;
}

struct FbxObject {
  std::string_view kind;
  std::string name;
  std::map<std::string, std::string> properties;
  Json transform;                                               ///< of a cluster: from its mesh's model to its bone
  std::map<std::string_view, std::vector<FbxObject*>> sources;  ///< what is connected to it, by kind
  std::optional<std::size_t> node;                              ///< of a model, in Assimp's scene
};

/// By their ids. "0" is the root, and has the global settings.
std::map<std::string, FbxObject> fbx_objects(std::string_view bytes) {
  std::map<std::string, FbxObject> objects;
  FbxObject* open = &objects["0"];
  for (const auto& [name, values] : fbx_records(bytes)) {
    if (name == "C" && values.size() == 3) {
      FbxObject& source = objects[values[1]];
      objects[values[2]].sources[source.kind].push_back(&source);
    } else if (name == "P" && values.size() == 5) {
      open->properties[values[0]] = values[4];
    } else if (name == "Transform" && values.size() == 16) {
      open->transform = json_list(values, [](const std::string& one) { return parse_number<double>(one).value_or(0); });
    } else if (values.size() == 3 && !parse_number<double>(values[1])) {
      // Text has KIND::NAME, and a binary file NAME, a zero byte and more.
      const std::size_t start = values[1].starts_with(fmt::format("{}::", name)) ? name.size() + 2 : 0;
      open = &(objects[values[0]] = {name, values[1].substr(start, values[1].find('\0'))});
    }
  }
  return objects;
}

Json columns_of(const Mat4& matrix) { return std::bit_cast<std::array<double, 16>>(matrix); }

bool is_switched_off(FbxObject& object, const std::string& property) {
  return parse_number<double>(object.properties[property]) == 0.0;
}

/// Assimp gives every instance the materials of the `first` model that has its geometry.
void mend_fbx_material(FbxObject& model, FbxObject& first, const Json& materials, Json& index) {
  const std::vector<FbxObject*>& own = model.sources["Material"];
  const std::vector<FbxObject*>& given = first.sources["Material"];
  const auto found =
      std::ranges::find(given, materials.at(index.get<std::size_t>()).value("name", ""), &FbxObject::name);
  const auto slot = static_cast<std::size_t>(found - given.begin());
  if (slot >= own.size() || (found != given.end() && own[slot] == *found)) return;
  const auto named = std::ranges::find_if(materials, [&](const Json& one) { return one["name"] == own[slot]->name; });
  if (named != materials.end()) index = named - materials.begin();
}

/// Assimp knows bones only by their names, and 5.4 binds them as if the mesh had no transform.
void mend_fbx_joints(FbxObject& model, const Json& nodes, Json& joints) {
  Mat4 geometric{1};  // Assimp makes nodes of this, just above the model's
  for (const Json* node = &nodes.at(*model.node); !node->at("parent").is_null();) {
    node = &nodes.at(node->at("parent").get<std::size_t>());
    const std::string name = node->at("name");
    if (name.find("$AssimpFbx$_Geometric") == std::string::npos || name.ends_with("Inverse")) break;
    geometric = matrix_in(node->at("matrix")) * geometric;
  }
  for (FbxObject* geometry : model.sources["Geometry"]) {
    for (FbxObject* skin : geometry->sources["Deformer"]) {
      const std::vector<FbxObject*>& clusters = skin->sources["Deformer"];
      for (std::size_t i = 0; clusters.size() == joints.size() && i < clusters.size(); ++i) {
        const std::vector<FbxObject*>& bones = clusters[i]->sources["Model"];
        if (bones.empty() || !bones[0]->node || clusters[i]->transform.is_null()) continue;
        joints[i] = {{"node", *bones[0]->node},
                     {"inverse_bind", columns_of(matrix_in(clusters[i]->transform) * geometric)}};
      }
    }
  }
}

}  // namespace

void prepare_fbx(std::string& bytes) {
  const std::vector<FbxRecord> records = fbx_records(bytes);
  const auto objects = std::ranges::find(records, "Objects", &FbxRecord::name);
  if (objects == records.end()) return;
  const std::size_t width = fbx_number_width(bytes);
  const auto offset_of = [&](const FbxRecord& record) {
    return static_cast<std::size_t>(record.name.data() - bytes.data());
  };
  const auto add_to_head = [&](const FbxRecord& record, std::size_t field, std::size_t step) {
    char* place = &bytes[offset_of(record) - 1 - (3 - field) * width];
    std::string_view old{place, width};
    const auto sum = take_number<std::uint64_t>(old) + step;
    std::memcpy(place, &sum, width);
  };
  const std::string_view values = width == 0 ? R"(: "", "", "")" : std::string_view{"S\0\0\0\0S\0\0\0\0S\0\0\0\0", 15};
  if (width > 0) {
    for (const FbxRecord& record : std::span{objects, records.end()}) {
      if (!record.name.empty()) add_to_head(record, 0, values.size());
    }
    add_to_head(*objects, 1, 3);
    add_to_head(*objects, 2, values.size());
  }
  bytes.replace(offset_of(*objects) + objects->name.size(), width == 0 ? 1 : 0, values);
}

bool mend_fbx(std::string_view bytes, Json& scene) {
  std::map<std::string, FbxObject> objects = fbx_objects(bytes);
  Json& nodes = scene["nodes"];
  if (objects["0"].properties["UpAxis"] == "2" && matrix_in(nodes.at(0)["matrix"]) == Mat4{1})
    nodes[0]["matrix"] = columns_of(rotation({1, 0, 0}, -90));  // as Assimp does from 5.4 on

  // The nodes that have properties are the models, depth first.
  std::vector<FbxObject*> models;
  std::vector<FbxObject*> waiting{objects["0"].sources["Model"].rbegin(), objects["0"].sources["Model"].rend()};
  for (std::size_t i = 0; i < nodes.size() && !waiting.empty(); ++i) {
    if (nodes[i]["has_properties"] == false) continue;
    FbxObject& model = *models.emplace_back(waiting.back());
    waiting.pop_back();
    model.node = i;
    const std::vector<FbxObject*>& children = model.sources["Model"];
    waiting.insert(waiting.end(), children.rbegin(), children.rend());
    for (FbxObject* child : children) {
      if (is_switched_off(model, "Visibility") && !is_switched_off(*child, "Visibility Inheritance"))
        child->properties["Visibility"] = "0";
    }
  }
  bool hides = false;
  std::map<std::size_t, FbxObject*> first_with_mesh;
  for (FbxObject* model : models) {
    Json& instances = nodes[*model->node]["instances"];
    for (Json& instance : instances) {
      FbxObject& first = *first_with_mesh.try_emplace(instance["mesh"], model).first->second;
      mend_fbx_material(*model, first, scene["materials"], instance["material"]);
      mend_fbx_joints(*model, nodes, instance["joints"]);
    }
    if (instances.empty() || !is_switched_off(*model, "Visibility")) continue;
    instances.clear();
    hides = true;
  }
  return hides;
}

}  // namespace lambent
