#include <regex>

#include "support/program.h"

namespace lambent {
namespace {

/// Stands in for the program, to cut short what would not end or needs a cluster. The reader's picture,
/// mine.png, must be found to differ, and every other command must succeed. The installed examples are there already.
const std::string stand_in = R"(cp() { [ "$2" = /usr/share/lambent/scenes ] || command cp "$@"; }
lambent() {
  case " $* " in
    *' tune '* | *' --watch '*) timeout 3 "$program" "$@" && return 9; [ $? = 124 ] ;;
    *' --slurm '*) "$program" "$1" --print-script "${@:2}" ;;
    ' compare '*' mine.png '* | ' diagnose '*' mine.png '*) "$program" "$@" && return 9; [ $? = 1 ] ;;
    *) "$program" "$@" ;;
  esac
}
)";

/// Empty in a build without the Python module.
const Path python_program = LAMBENT_PYTHON;

/// Runs a page in a folder with the files that its reader is taken to have. A `json` block whose first line is a
/// comment with a file's name is saved under it, and `sh` and `python` blocks are run.
class Docs : public ProgramTest, public testing::WithParamInterface<std::string> {
 protected:
  Docs() {
    copy(source_dir / "scenes", folder / "scenes");
    for (const std::string model : {"teapot", "models/cup", "models/old/plate"}) {
      folder.write(model + ".obj", "mtllib " + Path{model}.stem().string() +
                                       ".mtl\nusemtl glaze\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
      folder.write(model + ".mtl", "newmtl glaze\nKd 0.5\n");
    }
    copy(source_dir / "tests/conformance/faults/15.png", folder / "mine.png");
    copy(source_dir / "tests/conformance/cases/pixel-blinn.json", folder / "test.json");
  }

  void run_block(const std::string& language, const std::string& text) const {
    if (language == "json" && text.starts_with("// ")) {
      const std::string name = text.substr(3, text.find('\n') - 3);
      folder.write(name, text);
      EXPECT_EQ(run(contains(text, "\"jobs\"") ? Strings{"batch", name, "--dry-run"} : Strings{"check", name}).code, 0)
          << text;
    } else if (language == "json") {
      EXPECT_TRUE(Json::accept(text, true)) << text;
    } else if (language == "python" && !python_program.empty()) {
      const Path package = Path{LAMBENT_PROGRAM}.parent_path() / "python";
      const Outcome outcome =
          Process{folder, {"env", "PYTHONPATH=" + package.string(), python_program, "-c", text}}.wait();
      EXPECT_EQ(outcome.code, 0) << text << outcome.err;
    } else if (language == "sh") {
      const Outcome outcome =
          Process{folder, {"bash", "-eo", "pipefail", "-c", "program=$0; " + stand_in + text, LAMBENT_PROGRAM}}.wait();
      EXPECT_EQ(outcome.code, 0) << text << outcome.err;
    }
  }
};

TEST_P(Docs, ExamplesRunAndLinksLead) {
  const Path page = source_dir / GetParam();
  const std::string text = read_file(page, 1U << 20U);
  for (std::size_t open = text.find("```"); open != std::string::npos;) {
    const std::size_t body = text.find('\n', open) + 1;
    const std::size_t close = text.find("```", body);
    run_block(text.substr(open + 3, body - open - 4), text.substr(body, close - body));
    open = text.find("```", close + 3);
  }
  const std::regex link{R"(\]\(([^)#]+))"};
  for (std::sregex_iterator match{text.begin(), text.end(), link}; match != std::sregex_iterator{}; ++match)
    EXPECT_TRUE(exists(page.parent_path() / (*match)[1].str())) << (*match)[1];
}

Strings manual_pages() {
  Strings pages{"README.md"};
  for (const Path& page : std::filesystem::directory_iterator{source_dir / "docs"})
    pages.push_back("docs/" + page.filename().string());
  std::ranges::sort(pages);
  return pages;
}

INSTANTIATE_TEST_SUITE_P(Pages, Docs, testing::ValuesIn(manual_pages()), [](const auto& page) {
  std::string name = Path{page.param}.stem();
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace
}  // namespace lambent
