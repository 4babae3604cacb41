#include "compare/report.h"
#include "core/text.h"
#include "io/bytes.h"
#include "io/document/json_out.h"

namespace lambent {
namespace {

constexpr Vec4 excused_color{0.2, 0.6, 0.4, 1};
constexpr Vec4 masked_color{0, 0.2, 0.4, 1};

/// The file's own values go along only if they are not those that were compared.
Json side_json(const std::string& name, const ComparedImage& picture, const Image* stored) {
  Json json{{"name", name}, {"floats", pack_for_page(std::as_bytes(std::span{picture.pixels}))}};
  if (stored == nullptr) return json;
  std::vector<Vec4f> values(picture.pixels.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = stored_values(*stored, pixel_number(picture.width, i));
  const ChannelType type = stored->format.type;
  if (values == picture.pixels && type != ChannelType::uint16) return json;
  json["stored"] = {{"floats", pack_for_page(std::as_bytes(std::span{values}))}};
  if (type != ChannelType::float32) json["stored"]["white"] = top_level(type);
  return json;
}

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
  Image heat = heat_map(pictures.reference, comparison);
  std::vector<float> errors_over(comparison.errors.size());
  for (const std::size_t i : comparison.over) errors_over[i] = comparison.errors[i];
  for (const std::size_t i : all_over(comparison)) {
    if (errors_over[i] == 0) store_values(heat, pixel_number(heat.width, i), excused_color);
  }
  for (std::size_t i = 0; i < report.mask.size(); ++i) {
    if (!report.mask[i]) store_values(heat, pixel_number(heat.width, i), masked_color);
  }
  const auto table_json = [](const ReportTable& table) { return Json::array({table.heading, table.rows}); };
  const Json data{{"match", report.match},
                  {"verdict", report.verdict},
                  {"tolerance", report.tolerance},
                  {"conditions", report.conditions},
                  {"notes", pictures.notes},
                  {"tables", json_list(report.tables, table_json)},
                  {"width", heat.width},
                  {"height", heat.height},
                  {"is_float", pictures.test.is_float},
                  {"reference", side_json(report.reference_name, pictures.reference, stored.reference)},
                  {"test", side_json(report.test_name, pictures.test, stored.test)},
                  {"errors_over", pack_for_page(std::as_bytes(std::span{errors_over}))},
                  {"heat", pack_for_page({heat.bytes.get(), pixel_count(heat) * pixel_bytes(heat.format)})}};
  const char* const page =
#include "report.html.inc"
      ;
  const char* const script =
#include "report.js.inc"
      ;
  return fill_page(page, to_text(data)) + "<script type=\"module\">" + script + "</script>\n";
}

}  // namespace lambent
