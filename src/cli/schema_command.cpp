#include "cli/commands.h"
#include "io/scene/schema.h"

namespace lambent {

Run describe_schema(CLI::App& command, CommonOptions& /*common*/) {
  const auto kind = std::make_shared<std::string>();
  command.add_option("KIND", *kind, "The kind of file")->required()->check(CLI::IsMember({"scene", "material"}));
  command.footer("Example:\n  lambent schema scene > scene.schema.json");
  return [kind] {
    fmt::print("{}", to_text(*kind == "scene" ? scene_schema() : material_schema()));
    return done;
  };
}

}  // namespace lambent
