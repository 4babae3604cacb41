#include "support/program.h"

namespace lambent {
namespace {

using Install = ProgramTest;

TEST_F(Install, WorksFromAnyPrefixThatIsThenMoved) {
  const Path build = Path{LAMBENT_PROGRAM}.parent_path();
  const Outcome installed = Process{folder, {"cmake", "--install", build, "--prefix", folder / "first"}}.wait();
  ASSERT_EQ(installed.code, 0) << installed.err;
  rename(folder / "first", folder / "my apps");
  create_symlink(folder / "my apps/bin/lambent", folder / "link");
  const auto shell = [&](const std::string& line) { return Process{folder, {"bash", "-c", line}}.wait().out; };
  EXPECT_EQ(shell("./link render library:jade --size 8x8 && ./link init"), "jade.png\nscene.json\n");
  EXPECT_TRUE(contains(folder.read("scene.json"), "my%20apps/share/lambent/schemas/scene.schema.json"));
  folder.write("a.dae", "<COLLADA></COLLADA>");
  EXPECT_TRUE(contains(shell("./link check a.dae 2>&1"), "File came out empty")) << "Assimp is reached";
  rename(folder / "my apps/lib/lambent/lambent-image.so", folder / "lambent-image.so");
  EXPECT_TRUE(contains(shell("./link render library:jade --size 8x8 -o a.exr 2>&1"), "cannot load the image module"))
      << "neither the build's module nor one in the current folder may stand in";

  const std::string manual = shell("zcat 'my apps/share/man/man1/lambent.1.gz'");
  for (const char* part : {".SS batch", R"(\-\-task\-timeout SECONDS\fR)", "Exit codes"})
    EXPECT_TRUE(contains(manual, part));
  const auto completed = [&](const std::string& words, const std::string& last) {
    return shell(". 'my apps/share/bash-completion/completions/lambent'; COMP_WORDS=(./link " + words + " " + last +
                 "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _lambent ./link " + last + "; echo ${COMPREPLY[*]}");
  };
  EXPECT_EQ(completed("", "c"), "check compare\n");
  EXPECT_EQ(completed("batch jobs.json", "--sh"), "--shard --shards\n");
  EXPECT_EQ(completed("materials", "ja"), "jade\n");
}

TEST_F(Install, ServesTheCppExampleOfTheDocs) {
  const std::string page = read_file(source_dir / "docs/cpp.md", 1U << 20U);
  const auto block = [&](const std::string& language) {
    const std::size_t start = page.find('\n', page.find("```" + language));
    return page.substr(start, page.find("```", start) - start);
  };
  folder.write("CMakeLists.txt", block("cmake"));
  folder.write("wall_test.cpp", block("cpp"));
  const char* steps =
      R"(cmake --install "$0" --prefix first && mv first moved && cmake -G Ninja -B build -DCMAKE_PREFIX_PATH="$PWD/moved" -DCMAKE_CXX_FLAGS="$1" && ninja -C build && build/wall_test)";
  const Outcome outcome =
      Process{folder, {"bash", "-c", steps, Path{LAMBENT_PROGRAM}.parent_path(), LAMBENT_CLIENT_FLAGS}}.wait();
  ASSERT_EQ(outcome.code, 0) << outcome.out << outcome.err;
  EXPECT_TRUE(contains(outcome.out, "[  PASSED  ] 1 test"));
  EXPECT_EQ(middle_color(read_image(folder / "expected.png")), Vec3{153});
}

}  // namespace
}  // namespace lambent
