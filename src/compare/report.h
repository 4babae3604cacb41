#pragma once

#include "compare/zones.h"
#include "io/document/json_out.h"

namespace lambent {

/// A table of plain text under a heading. Its first row names the columns.
struct ReportTable {
  std::string heading;
  std::vector<std::vector<std::string>> rows;
};

struct Report {
  std::string reference_name;
  std::string test_name;
  std::vector<std::string> conditions;  ///< what the verdict rests on, such as a mask; the page shows them beside it
  std::string verdict;
  bool match = false;
  double tolerance = 0;
  std::vector<ReportTable> tables;
  PixelMask mask;
  std::string tolerance_text;
};

struct Verdict {
  Json json;  ///< docs/rasterizers.md lists the fields
  Report report;
};

/// Adds the comparison's figures, as fields and as a table, and states each allowance that it used.
void add_comparison(const Pairing& pictures, const Comparison& comparison, const Criteria& criteria, Verdict& verdict);

/// Adds the fields "zones" and "objects", and their table.
void add_breakdown(const Breakdown& breakdown, Verdict& verdict);

/// The images as they were read, before `pair_up` brought them to one scale. Either may be null.
struct StoredImages {
  const Image* reference = nullptr;
  const Image* test = nullptr;
};

/// The verdict and the tables, as lines for a terminal.
std::string report_text(const Report& report);

/// One HTML page that needs no other file: the tables, and both pictures with a wipe, a flicker, a heat map and a zoom.
std::string report_page(const Report& report, const Pairing& pictures, const Comparison& comparison,
                        const StoredImages& stored = {});

}  // namespace lambent
