#pragma once

#include <map>

#include "support/program.h"

namespace lambent {

inline const std::string spinning_box = R"({"image": {"width": 40, "height": 30}, "animation": {"frames": 3},
  "camera": {"position": [0, 2, 5]}, "lights": [{"type": "point", "position": [3, 4, 3]}],
  "materials": {"paint": "paint.json", "spare": "spare.json"},
  "objects": [{"shape": "box", "material": "paint", "transform": [{"rotate_y": "= 7 * frame"}]}]})";

inline const std::string one_triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

/// The bytes of each file below a folder, hidden ones too.
inline std::map<std::string, std::string> files_in(const Path& folder) {
  std::map<std::string, std::string> files;
  for (const Path& file : std::filesystem::recursive_directory_iterator{folder}) {
    if (is_regular_file(file)) files[file.lexically_relative(folder).string()] = read_file(file, 1U << 24U);
  }
  return files;
}

/// A batch of 48 tasks, in a folder and with names that a shell would trip over.
class AwkwardBatch : public ProgramTest {
 protected:
  AwkwardBatch() {
    folder.write(home / "it's a \"$box\".json", spinning_box);
    folder.write(home / "paint.json", R"({"diffuse": [0.8, 0.3, 0.1]})");
    folder.write(home / "spare.json", "{}");
    folder.write(home / "m/\xC3\xBC `x`/a.obj", one_triangle);
    folder.write(home / "m/-b;.obj", one_triangle);
    folder.write(home / "t $1.ppm", ppm(1, 2, {{255, 0, 0}, {0, 0, 255}}));
    folder.write(jobs, R"({"jobs": [
      {"scene": "it*.json", "frames": "0:10", "vary": {"materials.paint.specular": [0, [1, 0.5, 0]]},
       "variants": {"plain": {}, "é's": {"materials.paint.diffuse_map": "t $1.ppm"}},
       "output": "out/{scene}-{variant}-{materials.paint.specular}-{frame:02}.png", "samples": 64},
      {"scene": "m/**/*.obj", "size": "32x32", "region": [4, 4, 20, 16], "aov": "depth",
       "variants": {"a": {"camera.orbit.azimuth": 0}, "b": {}}, "output": "out/{path} {variant}.png"}]})");
  }

  /// Also removes them.
  [[nodiscard]] std::map<std::string, std::string> take_outputs() const {
    auto files = files_in(folder / home / "out");
    remove_all(folder / home / "out");
    return files;
  }

  [[nodiscard]] std::map<std::string, std::string> outputs_of_an_unbroken_run() const {
    EXPECT_EQ(run_json({"batch", jobs})["rendered"], 48);
    return take_outputs();
  }

  Path home = "my \"d\xC3\xADr\" $HOME's";
  Path jobs = home / "jobs.json";
};

}  // namespace lambent
