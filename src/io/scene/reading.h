#pragma once

#include <map>
#include <set>

#include "io/asset_cache.h"
#include "io/document/value.h"

namespace lambent {

/// What reading a scene came upon, besides its values.
struct Findings {
  /// All that the scene names, directly or through a model. A pick adds its pattern and the folders that it searched.
  std::set<Path> files;
  std::map<Path, std::shared_ptr<const Model>> models;
  std::map<std::string, Mat4> placements;  ///< of each model, by its object's name
  std::vector<Path> environments;  ///< those of the files that are environment maps or backdrops, in the order of use
  std::vector<Diagnostic> warnings;
  std::vector<Diagnostic> notes;
  std::vector<std::vector<MaterialLayer>> layers;  ///< of each material
};

/// What the readers of a scene's parts share.
struct Reading {
  AssetCache& assets;
  Findings& findings;
  Encoding encoding;
  bool allow_missing;
  Encoding byte_colors;  ///< of a model's vertex colours that are integers, unless its object says
  std::optional<SpecularModel> specular_model;  ///< if the scene insists on one, also for GGX materials of models
  Vec3 up{0, 1, 0};                             ///< for `stand_on`
};

/// A material library or texture is missing: an error, or a warning if that is allowed.
inline void report_missing(Reading& reading, Diagnostic missing) {
  if (reading.allow_missing) return reading.findings.warnings.push_back(std::move(missing));
  missing.fix += missing.fix.empty() ? "" : " ";
  missing.fix += "--allow-missing renders without it";
  throw InputError{std::move(missing)};
}

/// Fails unless `version` is left out or is one that this program reads.
inline void check_version(const Value& version) {
  if (!version) return;
  const double number = version.get<double>("the number 1");
  if (number > 1) version.fail("this file is in a newer format than version 1", "update Lambent");
  if (number != 1) version.fail_expecting("the number 1");
}

}  // namespace lambent
