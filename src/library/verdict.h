#pragma once

#include "compare/report_page.h"
#include "compare/zones.h"
#include "io/document/json_out.h"
#include "library/open_scene.h"

// What the jobs share that hold an image against a reference.
namespace lambent {

struct MatchOptions {
  std::optional<double> tolerance;
  std::optional<std::size_t> max_pixels;
  std::optional<ImageInput> mask;
  std::optional<std::string> report;   ///< a .json or .html file to write
  std::optional<double> shift;         ///< in pixels; by default 1/16, or 0 with `max_pixels`
  std::optional<double> shadow_slack;  ///< in pixels
};

struct Verdict {
  Json json;  ///< docs/rasterizers.md lists the fields
  Report report;
};

/// Reads the mask, if there is one, which the guard then protects.
PixelMask load_mask(const std::optional<ImageInput>& mask, const Image& masked, Guard& guard);

Criteria criteria_for(const MatchOptions& options, const Image& image, Guard& guard, const Monitor& monitor);

/// Refuses a report that is neither .json nor .html, or that would replace an input.
std::optional<Destination> plan_report(const std::optional<std::string>& report, Guard& guard);

/// The mask and the changes to the scene, as a report states them beside its verdict.
std::vector<std::string> conditions_of(const MatchOptions& options, const SceneOptions& scene);

/// Adds the comparison's figures, as fields and as a table, and says what was excused.
void add_comparison(const Pairing& pictures, const Comparison& comparison, const Criteria& criteria, Verdict& verdict);

/// Adds the fields "zones" and "objects", and their table.
void add_breakdown(const Breakdown& breakdown, Verdict& verdict);

void write_report(const std::optional<Destination>& file, const Verdict& verdict, const Pairing& pictures,
                  const Comparison& comparison, const StoredImages& stored = {});

}  // namespace lambent
