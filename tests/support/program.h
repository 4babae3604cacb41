#pragma once

#include "io/document/json_out.h"
#include "io/image/image_file.h"
#include "support/support.h"

namespace lambent {

/// White at N.L = 0.6 all over.
inline const std::string lit_wall = R"({"image": {"width": 8, "height": 6}, "camera": {"position": [0, 0, 5]},
  "lights": [{"type": "directional", "to_light": [0, 0.8, 0.6]}],
  "objects": [{"shape": "quad", "size": 100, "material": {"diffuse": 1}}]})";

/// Runs the program in a folder that holds wall.json.
class ProgramTest : public testing::Test {
 protected:
  ProgramTest() { folder.write("wall.json", lit_wall); }

  [[nodiscard]] Outcome run(const Strings& arguments) const { return run_lambent(folder, arguments); }

  /// What it prints with --json.
  [[nodiscard]] Json run_json(Strings arguments, int code = 0) const {
    arguments.emplace_back("--json");
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.code, code) << outcome.err;
    return Json::parse(outcome.out);
  }

  /// Renders the wall to `output` and reads that back.
  [[nodiscard]] Image rendered(const std::string& output, const Strings& more = {}) const {
    Strings arguments{"render", "wall.json", "-o", output};
    arguments.insert(arguments.end(), more.begin(), more.end());
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    return read_image(folder / output);
  }

  void expect_refusal(const Strings& arguments, std::string_view message, int code = 2) const {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.code, code) << message;
    EXPECT_TRUE(contains(outcome.err, message));
  }

  Scratch folder;
};

}  // namespace lambent
