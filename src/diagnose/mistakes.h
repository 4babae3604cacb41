#pragma once

#include <algorithm>

#include "diagnose/evidence.h"
#include "scene/scene_keys.h"

namespace lambent {

/// The stages of a rasterizer, in the order in which a person rules them out.
enum class PipelineStage : std::uint8_t { image, camera, coverage, texture, shadows, lighting };

inline std::string_view word_for(PipelineStage stage) {
  constexpr std::array words{"image", "camera", "coverage", "texture", "shadows", "lighting"};
  return words.at(static_cast<std::size_t>(stage));
}

/// Assignments for --set.
using Sets = std::vector<std::string>;

/// What went wrong in an image, for the user. A form leaves the id, the stage and the usual fix to its mistake.
struct Cause {
  std::string message;
  std::string subject;        ///< the term, light or setting concerned, if there is a choice
  std::vector<double> value;  ///< what was fitted
  bool is_slight = false;     ///< the fitted value is so near the right one that nobody would write it
  Sets sets;                  ///< that draw it; a form gives only those that its change of the scene does not
  std::string_view id;
  PipelineStage stage{};
  std::string_view fix;
};

/// One that is known by how the image looks, and not by drawing it.
inline Cause cause_of(std::string_view id, PipelineStage stage, std::string message, std::string_view fix) {
  return {.message = std::move(message), .id = id, .stage = stage, .fix = fix};
}

using Causes = std::vector<Cause>;

inline PipelineStage first_stage_of(const Causes& causes) { return std::ranges::min(causes, {}, &Cause::stage).stage; }

/// The unknown numbers of a form.
using FormValues = std::array<double, 8>;

/// How they are searched for: from the best of `starts`. A component whose step is 0 is not used.
struct Fitting {
  std::vector<FormValues> starts{FormValues{}};
  FormValues step{};
  bool moves_edges = false;  ///< then a step moves them by about a pixel
};

/// One way to make a mistake, such as leaving out one particular light.
struct Form {
  std::function<Cause(Guess&, const FormValues& value)> make;
  Fitting fitting;
  std::optional<PipelineStage> stage;  ///< if it is not the mistake's
};

/// How the search treats a mistake.
enum class MistakeKind : std::uint8_t {
  common,  ///< tried in every mixture
  rare,    ///< tried alone, and on top of the best guesses
  value    ///< a group of wrong values, which the solver finds
};

struct Mistake {
  std::string_view id;
  PipelineStage stage;
  MistakeKind kind;
  std::string_view fix;
  bool repeats = false;     ///< several of its forms may be made at once
  std::vector<Form> forms;  ///< none if it cannot be made in this scene
};

/// A material's keys, among which the ambient colour follows the diffuse one.
inline Keys linked_keys_of(Material& material) {
  Keys keys = keys_of(material);
  keys[ka].follows = keys[kd].field;
  return keys;
}

/// All that the files in mistakes/ know, in the order in which they are applied to a guess.
std::vector<Mistake> mistakes_for(const Evidence& evidence);

}  // namespace lambent
