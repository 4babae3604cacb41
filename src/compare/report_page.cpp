#include <deque>

#include "compare/page_pixels.h"
#include "compare/report.h"
#include "core/text.h"
#include "io/bytes.h"
#include "io/document/json_out.h"

namespace lambent {
namespace {

// Each pixel has one byte for the page. It is 0 for a right one, then a reason why it does not count, and from
// `first_error` on its error, in steps of a fourth of an octave.
constexpr std::array pixel_reasons{"",
                                   "masked",
                                   "excused as rounding",
                                   "excused by a shift",
                                   "excused as a driver's texture filter",
                                   "excused at a shadow's edge"};
constexpr int first_error = pixel_reasons.size();
constexpr int error_of_one = 160;

std::vector<std::uint8_t> pixel_marks(const Comparison& comparison, const PixelMask& mask) {
  std::vector<std::uint8_t> marks =
      tabulated(comparison.errors.size(), [&](std::size_t i) -> std::uint8_t { return counts(mask, i) ? 0 : 1; });
  std::uint8_t reason = 2;
  for (const auto* excused : {&comparison.excused_by_rounding, &comparison.excused_by_shift,
                              &comparison.excused_by_mipmaps, &comparison.excused_by_shadow_slack}) {
    for (const std::size_t i : *excused) marks[i] = reason;
    ++reason;
  }
  for (const std::size_t i : comparison.over)
    marks[i] = static_cast<std::uint8_t>(
        std::clamp(std::round(error_of_one + 4 * std::log2(double{comparison.errors[i]})), double{first_error}, 255.0));
  return marks;
}

Json color_of_mark(std::size_t mark) {
  if (mark < first_error) return mark == 1 ? Json{0, 51, 102} : Json{51, 153, 102};
  return json_of(glm::round(heat_color(std::exp2((static_cast<double>(mark) - error_of_one) / 4))));
}

/// The squares whose values are never rounded: those with the worst errors.
struct ExactSquares {
  static constexpr int side = 16;
  std::vector<std::size_t> numbers;
  PixelMask pixels;
};

ExactSquares worst_squares(std::span<const std::uint8_t> marks, const Pixel& size) {
  constexpr std::size_t most = 100;
  const Pixel squares = (size + ExactSquares::side - 1) / ExactSquares::side;
  const auto square_of = [&](std::size_t i) {
    return pixel_index(squares.x, pixel_number(size.x, i) / ExactSquares::side);
  };
  std::vector<std::uint8_t> worst(pixel_index(squares.x, {0, squares.y}));
  for (std::size_t i = 0; i < marks.size(); ++i) worst[square_of(i)] = std::max(worst[square_of(i)], marks[i]);
  std::vector<std::size_t> numbers = tabulated(worst.size(), [](std::size_t k) { return k; });
  std::ranges::stable_sort(numbers, std::greater{}, [&](std::size_t k) { return worst[k]; });
  numbers.resize(std::min(numbers.size(), most));
  PixelMask chosen(worst.size());
  for (const std::size_t k : numbers) chosen[k] = true;
  return {numbers, tabulated(marks.size(), [&](std::size_t i) -> bool { return chosen[square_of(i)]; })};
}

/// The pictures that a page holds. A file's own values go along only if they are not those that were compared.
struct PagePictures {
  std::vector<const std::vector<Vec4f>*> layers;
  std::deque<std::vector<Vec4f>> stored;

  Json side_json(const std::string& name, std::size_t layer, const Image* file) {
    Json json{{"name", name}, {"layer", layer}};
    if (file == nullptr) return json;
    const std::vector<Vec4f>& values = stored.emplace_back(tabulated(
        pixel_count(*file), [&](std::size_t i) { return Vec4f{stored_values(*file, pixel_number(file->width, i))}; }));
    const bool is_same = values == *layers[layer];
    if (is_same && file->format.type != ChannelType::uint16) return json;
    json["stored"] = {{"layer", is_same ? layer : layers.size()}};
    if (file->format.type != ChannelType::float32) json["stored"]["white"] = top_level(file->format.type);
    if (!is_same) layers.push_back(&values);
    return json;
  }
};

}  // namespace

std::string report_text(const Report& report) {
  std::string text = printable(report.verdict) + '\n';
  for (const ReportTable& table : report.tables) {
    const bool is_list = table.rows[0].size() == 2;  // of names and values, which needs no heading row
    text += '\n' + printable(table.heading) + '\n' + table_text(std::span{table.rows}.subspan(is_list ? 1 : 0));
  }
  return text;
}

std::string report_page(const Report& report, const Pairing& pictures, const Comparison& comparison,
                        const StoredImages& stored) {
  const Pixel size{pictures.test.width, pictures.test.height};
  const std::vector<std::uint8_t> marks = pixel_marks(comparison, report.mask);
  const std::string packed_marks = pack_for_page(std::as_bytes(std::span{marks}));
  const ExactSquares exact = worst_squares(marks, size);
  PagePictures held{{&pictures.reference.pixels, &pictures.test.pixels}};
  const Json reference = held.side_json(report.reference_name, 0, stored.reference);
  const Json test = held.side_json(report.test_name, 1, stored.test);
  const std::size_t most_bytes = std::max<std::size_t>(9'500'000, marks.size() * 9 / 2);  // that is 1080p
  const auto table_json = [](const ReportTable& table) { return Json::array({table.heading, table.rows}); };
  const Json data{{"match", report.match},
                  {"verdict", report.verdict},
                  {"tolerance", report.tolerance},
                  {"tolerance_text", report.tolerance_text},
                  {"conditions", report.conditions},
                  {"notes", pictures.notes},
                  {"tables", json_list(report.tables, table_json)},
                  {"width", size.x},
                  {"height", size.y},
                  {"is_float", pictures.test.is_float},
                  {"is_grey", is_grey(pictures.reference) && is_grey(pictures.test)},
                  {"reference", reference},
                  {"test", test},
                  {"pixels", pack_pictures(held.layers, exact.pixels, most_bytes - packed_marks.size())},
                  {"exact", {{"side", ExactSquares::side}, {"squares", exact.numbers}}},
                  {"marks", packed_marks},
                  {"reasons", pixel_reasons},
                  {"colors", tabulated(256, color_of_mark)}};
  const char* const page =
#include "report.html.inc"
      ;
  const char* const script =
#include "report.js.inc"
      ;
  return fill_page(page, to_text(data)) + "<script type=\"module\">" + script + "</script>\n";
}

}  // namespace lambent
