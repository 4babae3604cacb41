#include "diagnose/diagnose.h"

#include <random>

#include "diagnose/search.h"
#include "io/document/json.h"
#include "io/image/image_file.h"
#include "support/support.h"

namespace lambent {
namespace {

const Path fault_folder = source_dir / "tests/conformance/faults";

Diagnosis diagnosis_of(const Path& scene, const Image& image, const Strings& sets = {}) {
  const Reload reload = [&](std::span<const std::string> more) {
    Strings all = sets;
    all.insert(all.end(), more.begin(), more.end());
    return load_file(scene, all).scene;
  };
  return diagnose(reload({}), image, {}, reload);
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
    if (expected.size() != 1 || diagnosis.causes.at(0).finding.sets.empty()) continue;
    EXPECT_TRUE(diagnosis_of(scene, image, diagnosis.causes[0].finding.sets).comparison.match) << entry.name;
  }
}

TEST(Diagnose, FitsValues) {
  const Path scene = fault_folder / "../cases/pixel-blinn.json";
  const Strings sets{"materials.red.shininess=9", "materials.green.shininess=2.25", "image.pixel_center=[0.75,0.25]",
                     "image.encoding=1.8"};
  const Causes causes = diagnosis_of(scene, draw(load_file(scene, sets).scene, bytes_format).image).causes;
  ASSERT_EQ(ids_of(causes), (std::multiset<std::string>{"gamma", "pixel-offset", "shininess"}));
  EXPECT_NEAR(causes[0].finding.value.at(0), 1.8, 0.011);
  EXPECT_EQ(causes[1].finding.value, (std::vector{0.25, -0.25}));
  EXPECT_NEAR(causes[2].finding.value.at(0), 0.375, 0.005);
}

TEST(Diagnose, GivesNoCauseForWhatItCannotReproduceButTellsTheTerm) {
  const Path scene = fault_folder / "../cases/pixel-blinn.json";
  for (const auto& [set, term] : {std::pair{"materials.red.specular=0.4", ks},
                                  {"materials.red.diffuse.1=0.4", kd},
                                  {"ambient=0.3", ka},
                                  {"materials.red.shininess=60", ks}}) {
    const Diagnosis diagnosis = diagnosis_of(scene, draw(load_file(scene, {set}).scene, bytes_format).image);
    EXPECT_FALSE(diagnosis.explained) << set;
    EXPECT_TRUE(diagnosis.causes.empty()) << set;
    ASSERT_TRUE(diagnosis.term) << set;
    EXPECT_EQ(diagnosis.term->term, term) << set;
  }
}

Image to_bytes(const Picture& picture) {
  Image image = make_image(picture.width, picture.height, bytes_format);
  for (std::size_t i = 0; i < 3 * picture.pixels.size(); ++i) {
    pixel_at<std::uint8_t>(image, 0, 0)[i] =
        static_cast<std::uint8_t>(std::lround(255 * picture.pixels[i / 3][static_cast<int>(i % 3)]));
  }
  return image;
}

// This tries the search: the faults above show that each guess draws its mistake rightly. LAMBENT_MIXTURES sets the
// count.
TEST(Diagnose, FindsRandomMixturesOfThree) {
  const std::array names{"pixel-blinn",  "texture-bilinear", "shadows-blinn", "pixel-stretched-mirrored",
                         "texture-srgb", "vertex-blinn"};
  const char* count = std::getenv("LAMBENT_MIXTURES");
  for (std::size_t seed = 0; seed < (count != nullptr ? std::stoul(count) : names.size()); ++seed) {
    const Path file = fault_folder / "../cases" / (std::string{names.at(seed % names.size())} + ".json");
    const Scene scene = load_file(file).scene;
    Guess guess = faithful_guess(scene, bytes_format);
    std::mt19937 random{seed};
    std::map<std::size_t, Form> forms;
    while (forms.size() < 3) {
      const std::size_t mistake = random() % mistakes().size();
      const std::vector<Form> all = mistakes()[mistake].forms(guess);
      if (!all.empty()) forms.emplace(mistake, all[random() % all.size()]);
    }
    std::string made;
    for (const auto& [mistake, form] : forms)
      made += form.make(guess, form.fitting.starts[random() % form.fitting.starts.size()]).message;
    BvhCache bvhs;
    const Image image = to_bytes(predict_picture(build_stage(scene, bvhs), guess, ChannelType::uint8));
    EXPECT_TRUE(diagnosis_of(file, image).explained) << seed << file.stem() << made;
  }
}

}  // namespace
}  // namespace lambent
