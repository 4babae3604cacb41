#include <regex>

#include "support/support.h"

namespace lambent {
namespace {

/// The folders in the table of docs/architecture.md, from the top.
Strings documented_folders() {
  const std::string page = read_file(source_dir / "docs/architecture.md", 1U << 20U);
  const std::regex row{R"(\n\| `(\w+)/` \|)"};
  Strings folders;
  for (std::sregex_iterator match{page.begin(), page.end(), row}; match != std::sregex_iterator{}; ++match)
    folders.push_back((*match)[1]);
  return folders;
}

/// Calls `visit` with each source's path below src/, and the text after each #include in it.
void for_each_include(const std::function<void(const Path& file, const std::string& included)>& visit) {
  for (const Path& file : std::filesystem::recursive_directory_iterator{source_dir / "src"}) {
    if (file.extension() != ".h" && file.extension() != ".cpp") continue;
    std::istringstream lines{read_file(file, 1U << 20U)};
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("#include ")) visit(file.lexically_relative(source_dir / "src"), line.substr(9));
    }
  }
}

TEST(Layers, AFolderIncludesOnlyThoseAboveIt) {
  const Strings folders = documented_folders();
  const auto place = [&](const Path& file) { return std::ranges::find(folders, file.begin()->string()); };
  int count = 0;
  for_each_include([&](const Path& file, const std::string& included) {
    ASSERT_NE(place(file), folders.end()) << file;
    if (!included.starts_with('"') || included.find(".inc\"") != std::string::npos) return;
    EXPECT_LE(place(included.substr(1)), place(file)) << file << " includes " << included;
    ++count;
  });
  EXPECT_GT(count, 300);
}

TEST(Layers, NoTwoSourcesShareAName) {
  std::set<Path> names;
  for (const Path& file : std::filesystem::recursive_directory_iterator{source_dir / "src"}) {
    const bool is_source = file.extension() == ".h" || file.extension() == ".cpp";
    EXPECT_TRUE(!is_source || names.insert(file.filename()).second) << file;
  }
  EXPECT_GT(names.size(), 200);
}

TEST(Layers, EachLibraryIsSeenInOnePlace) {
  const std::map<std::string, std::string> homes{{"<CLI/", "cli/main."},
                                                 {"<Eigen/", "fit/least_squares."},
                                                 {"<OpenImageIO/", "io/image/oiio_codec."},
                                                 {"<assimp/", "io/mesh/assimp_"},
                                                 {"<draco/", "io/mesh/gltf/"},
                                                 {"<meshoptimizer", "io/mesh/gltf/"},
                                                 {"<spng", "io/image/common_formats."},
                                                 {"<turbojpeg", "io/image/common_formats."},
                                                 {"<pugixml", "io/"},
                                                 {"<minizip/", "io/mesh/three_mf."},
                                                 {"<embree", "trace/embree."},
                                                 {"<gif_lib", "io/image/animation_codec."},
                                                 {"<webp/", "io/image/"},
                                                 {"<httplib", "tuner/server."},
                                                 {"<muParser", "io/document/expression."},
                                                 {"<nlohmann/", "io/document/json"},
                                                 {"<pybind11/", "bindings/conversion."},
                                                 {"<tbb/", "core/parallel."},
                                                 {"<openssl/", "io/bytes."},
                                                 {"<zlib", "io/"}};
  std::set<std::string> seen;
  for_each_include([&](const Path& file, const std::string& included) {
    for (const auto& [library, home] : homes) {
      if (!included.starts_with(library)) continue;
      EXPECT_TRUE(file.string().starts_with(home)) << file << " includes " << included;
      seen.insert(library);
    }
  });
  EXPECT_EQ(seen.size(), homes.size());
}

}  // namespace
}  // namespace lambent
