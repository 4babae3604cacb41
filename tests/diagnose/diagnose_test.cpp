#include "diagnose/diagnose.h"

#include <random>
#include <set>

#include "diagnose/search.h"
#include "io/document/json.h"
#include "io/image/image_file.h"
#include "support/support.h"

namespace lambent {
namespace {

const Path fault_folder = source_dir / "tests/conformance/faults";

Diagnosis diagnosis_of(const Path& scene, const Image& image, const Strings& sets = {}) {
  const Reload reload = [&](const Pixel& size, std::span<const std::string> more) {
    Strings all = sets;
    all.insert(all.end(), {"image.width=" + std::to_string(size.x), "image.height=" + std::to_string(size.y)});
    all.insert(all.end(), more.begin(), more.end());
    return load_file(scene, all).scene;
  };
  return diagnose(image, {{.shift = default_shift}, reload});
}

std::multiset<std::string> ids_of(const Causes& causes) {
  std::multiset<std::string> ids;
  for (const Cause& cause : causes) ids.emplace(cause.id);
  return ids;
}

// Mesa drew each of these with mistakes put in.
TEST(Diagnose, NamesExactlyTheCausesOfEachFault) {
  const Node index = read_json_file(fault_folder / "index.json");
  for (const Entry& entry : Value{index}.entries()) {
    const Path scene = fault_folder / read_text(entry.value["scene"]);
    const Image image = read_image(fault_folder / entry.name);
    std::multiset<std::string> expected;
    for (const Value& id : entry.value["causes"].elements()) expected.insert(read_text(id));
    const Diagnosis diagnosis = diagnosis_of(scene, image);
    EXPECT_TRUE(diagnosis.explained) << entry.name;
    EXPECT_EQ(ids_of(diagnosis.causes), expected) << entry.name;
    if (expected.size() != 1 || diagnosis.causes.at(0).sets.empty()) continue;
    EXPECT_TRUE(diagnosis_of(scene, image, diagnosis.causes[0].sets).comparison.match) << entry.name;
  }
}

TEST(Diagnose, FitsValues) {
  const Path scene = fault_folder / "../cases/pixel-blinn.json";
  const Strings sets{"materials.red.shininess=9", "materials.green.shininess=2.25", "image.pixel_center=[0.75,0.25]",
                     "image.encoding=1.8"};
  const Causes causes = diagnosis_of(scene, draw(load_file(scene, sets).scene, bytes_format).image).causes;
  ASSERT_EQ(ids_of(causes), (std::multiset<std::string>{"gamma", "pixel-offset", "shininess"}));
  EXPECT_NEAR(causes[0].value.at(0), 1.8, 0.011);
  EXPECT_EQ(causes[1].value, (std::vector{0.25, -0.25}));
  EXPECT_NEAR(causes[2].value.at(0), 0.375, 0.005);
}

TEST(Diagnose, FindsAWrongValueAndTheSetThatDrawsIt) {
  const Path scene = fault_folder / "../cases/pixel-blinn.json";
  for (const auto& [set, id, value] : {std::tuple{"materials.red.specular=0.4", "material-value", 0.4},
                                       {"ambient=0.3", "ambient-value", 0.3},
                                       {"materials.red.shininess=60", "material-value", 60.0},
                                       {"camera.fov_y=52", "fov", 52.0}}) {
    const Image image = draw(load_file(scene, {set}).scene, bytes_format).image;
    const Causes causes = diagnosis_of(scene, image).causes;
    ASSERT_EQ(ids_of(causes), std::multiset<std::string>{id}) << set;
    EXPECT_NEAR(causes[0].value.at(0), value, value / 50) << set;
    EXPECT_TRUE(diagnosis_of(scene, image, causes[0].sets).comparison.match) << set;
  }
}

TEST(Diagnose, GivesNoCauseForWhatItCannotReproduceButTellsTheStageAndTheTerm) {
  const Path scene = fault_folder / "../cases/pixel-blinn.json";
  const Strings sets{"materials.red.specular=[0.1,0.9,0.3]", "materials.green.specular=[1,0,0.7]"};
  const Diagnosis diagnosis = diagnosis_of(scene, draw(load_file(scene, sets).scene, bytes_format).image);
  EXPECT_FALSE(diagnosis.explained);
  EXPECT_TRUE(diagnosis.causes.empty());
  EXPECT_EQ(diagnosis.stage, PipelineStage::lighting);
  EXPECT_EQ(diagnosis.clues.lighting.term.value_or(TermBlame{ke}).term, ks);
}

TEST(Diagnose, WorksUnderTheThreeJsConvention) {
  const Path scene = fault_folder / "../cases/pixel-blinn.json";
  const Strings three{"convention=three.js", "image.samples=4", "shading.specular_model=blinn_schlick"};
  for (const auto& [set, id] :
       {std::pair{"shading.specular_model=phong", "specular-model"}, {"image.samples=1", "multisampling"}}) {
    Strings sets = three;
    sets.emplace_back(set);
    EXPECT_EQ(ids_of(diagnosis_of(scene, draw(load_file(scene, sets).scene, bytes_format).image, three).causes),
              std::multiset<std::string>{id});
  }
}

// The steps stand in for the equation in many guesses, so without a slip they must give what it gives.
TEST(Diagnose, TheRightShaderStepsAreTheEquation) {
  std::vector<std::pair<std::string, std::string>> cases{
      {"shadows-blinn", "version=1"}, {"texture-srgb", "image.tone_map=aces"}, {"vertex-blinn", "version=1"}};
  for (const std::string_view model : specular_model_words)
    cases.emplace_back("pixel-blinn", "shading.specular_model=" + std::string{model});
  cases.emplace_back("pixel-phong", "version=1");
  for (const auto& [name, set] : cases) {
    const Scene scene = load_file(fault_folder / "../cases" / (name + ".json"), {set}).scene;
    BvhCache bvhs;
    Guess guess = faithful_guess(scene, bytes_format);
    steps_of(guess);
    const ComparedImage drawn = predict_picture({build_stage(scene, bvhs), bvhs, ChannelType::uint8}, guess);
    EXPECT_TRUE(compare(as_compared(draw(scene, bytes_format).image, false), drawn, {.max_pixels = 0}).match)
        << name << set;
  }
}

Image to_bytes(const ComparedImage& picture) {
  return painted_image(picture.width, picture.height, bytes_format,
                       [&](const Pixel& pixel) { return picture.pixels[pixel_index(picture.width, pixel)]; });
}

std::size_t pixels_apart(const ComparedImage& a, const ComparedImage& b) {
  return compare(a, b, {.tolerance = 4 * one_level}).over.size();
}

// This tries the search: the faults above show that each guess draws its mistake rightly. Only mixtures count in which
// each of the three shows.
TEST(Diagnose, FindsRandomMixturesOfThree) {
  std::mt19937 random;
  for (const std::string name : {"pixel-blinn", "texture-bilinear", "shadows-blinn", "pixel-stretched-mirrored",
                                 "texture-srgb", "vertex-blinn"}) {
    const Path file = fault_folder / "../cases" / (name + ".json");
    const Scene scene = load_file(file).scene;
    BvhCache bvhs;
    const Predictor predictor{build_stage(scene, bvhs), bvhs, ChannelType::uint8};
    const Guess faithful = faithful_guess(scene, bytes_format);
    const auto drawn = [&](const Choices& choices) { return predict_picture(predictor, guess_of(faithful, choices)); };
    const ComparedImage right = drawn({});
    std::vector<Mistake> mistakes = mistakes_for({predictor, faithful, right, right, {}, {}});
    std::erase_if(mistakes, [](const Mistake& one) { return one.kind != MistakeKind::common || one.forms.empty(); });
    const auto each_shows = [&](const Choices& three) {
      const ComparedImage all = drawn(three);
      return std::ranges::all_of(
          std::array{drawn({three[0], three[1]}), drawn({three[0], three[2]}), drawn({three[1], three[2]})},
          [&](const ComparedImage& two) { return pixels_apart(two, all) > 50; });
    };
    for (int found = 0; found < 3;) {
      std::set<std::size_t> picked;
      while (picked.size() < 3) picked.insert(random() % mistakes.size());
      Choices choices;
      for (const std::size_t i : picked) {
        const Form& form = mistakes[i].forms[random() % mistakes[i].forms.size()];
        choices.push_back({&mistakes[i], i, &form, form.fitting.starts[random() % form.fitting.starts.size()]});
      }
      if (!each_shows(choices)) continue;
      ++found;
      const Diagnosis diagnosis = diagnosis_of(file, to_bytes(drawn(choices)));
      std::vector named{ids_of(diagnosis.causes)};
      for (const Causes& other : diagnosis.alternatives) named.push_back(ids_of(other));
      const std::multiset<std::string> made = ids_of(causes_of(faithful, choices));
      EXPECT_TRUE(std::ranges::count(named, made) > 0)
          << name << testing::PrintToString(made) << testing::PrintToString(named);
    }
  }
}

}  // namespace
}  // namespace lambent
