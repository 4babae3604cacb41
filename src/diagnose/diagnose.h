#pragma once

#include "compare/report.h"
#include "diagnose/clues.h"

namespace lambent {

/// Two pictures and how they differ.
struct Confrontation {
  Pairing pictures;
  Comparison comparison;
  PixelMask mask;
};

struct Diagnosis {
  Pairing pictures;
  Comparison comparison;
  bool explained = false;                 ///< it matches, or `causes` account for it
  std::optional<PipelineStage> stage;     ///< the first that goes wrong; empty if it matches
  Causes causes;                          ///< if it is not explained, at most how the picture got into its file
  std::vector<Causes> alternatives;       ///< as few other mistakes that reproduce it as well
  Clues clues;                            ///< if it is not explained
  std::optional<Confrontation> reframed;  ///< with a border, a crop or padding undone
};

/// The scene at a size, with further --set assignments. It throws InputError for bad ones.
using Reload = std::function<Scene(const Pixel& size, std::span<const std::string> sets)>;

struct DiagnosisSettings {
  Criteria criteria;
  Reload reload;
  std::optional<Pixel> own_size;    ///< of the scene's picture, which is then searched for in the image
  bool must_find_own_size = false;  ///< or else InputError is thrown
  Progress progress;
  std::stop_token stop;
};

/// Finds the first stage that goes wrong in an image of the scene, and the fewest mistakes that draw it.
Diagnosis diagnose(const Image& image, const DiagnosisSettings& settings);

/// The diagnosis in words and as JSON, on top of the names in `report`. `probe` is the command that looks at the clues'
/// pixel.
Verdict verdict_of(const Diagnosis& diagnosis, const Criteria& criteria, Report report, const std::string& probe);

}  // namespace lambent
