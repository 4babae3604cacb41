#include "library/verdict.h"

#include <fmt/core.h>

#include "io/image/image_file.h"
#include "io/writing.h"

namespace lambent {

PixelMask load_mask(const std::optional<ImageInput>& mask, const Image& masked, Guard& guard) {
  return mask ? mask_of(*load_image(*mask, guard), masked) : PixelMask{};
}

JudgedImage load_judged(const ImageInput& input, Guard& guard, std::string_view aov) {
  JudgedImage judged;
  if (const auto* file = std::get_if<Path>(&input)) {
    guard.protect(*file);
    auto [image, half, further] = read_any_image(*file, aov);
    judged = {std::make_shared<const Image>(std::move(image)), half ? half_rounding : 0, further};
  } else {
    judged.pixels = std::get<std::shared_ptr<const Image>>(input);
  }
  if (judged.pixels->format.type == ChannelType::float32) judged.rounding += float_rounding;
  return judged;
}

Criteria criteria_for(const MatchOptions& options, const JudgedImage& image, Guard& guard, double other_rounding) {
  return {.tolerance = options.tolerance.value_or(one_level),
          .max_pixels = options.max_pixels,
          .mask = load_mask(options.mask, *image.pixels, guard),
          .shift = options.shift.value_or(default_shift),
          .shadow_slack = options.shadow_slack.value_or(0),
          .rounding = options.tolerance == 0.0 ? 0 : image.rounding + other_rounding};
}

void check_tolerance(const MatchOptions& options, const Pairing& pictures) {
  const double tolerance = options.tolerance.value_or(0);
  if (tolerance < 1) return;
  std::size_t drawn = 0;
  std::size_t larger = 0;
  for (const ComparedImage* picture : {&pictures.reference, &pictures.test}) {
    for (const Vec4f& pixel : picture->pixels) {
      const double size = max_component(glm::abs(Vec3{pixel}));
      drawn += size > 0 && std::isfinite(size) ? 1U : 0U;
      larger += is_over(size, tolerance) && std::isfinite(size) ? 1U : 0U;
    }
  }
  constexpr std::size_t drawn_for_each = 20;  // so that a highlight is not enough
  if (larger > drawn / drawn_for_each) return;
  throw InputError{fmt::format("a tolerance of {} would let any image pass, since white is 1", tolerance),
                   fmt::format("for {0} levels of 255 write {0}/255", tolerance)};
}

std::optional<Destination> plan_report(const std::optional<std::string>& report, Guard& guard) {
  if (!report) return std::nullopt;
  if (extension_of(*report) != ".json" && extension_of(*report) != ".html") {
    throw InputError{fmt::format("cannot tell a report's form from the name {}", *report), "end it in .json or .html"};
  }
  return guard.given(*report, "--report");
}

std::vector<std::string> conditions_of(const MatchOptions& options, const SceneOptions& scene) {
  std::vector<std::string> conditions;
  const auto add = [&](std::string_view flag, const auto& value) {
    if (value) conditions.push_back(fmt::format("{} {}", flag, *value));
  };
  if (options.mask) conditions.push_back("mask: " + name_of(*options.mask));
  add("--max-pixels", options.max_pixels);
  add("--samples", scene.samples);
  add("--frame", scene.frame);
  add("--time", scene.time);
  for (const Override& set : scene.sets) conditions.push_back("--set " + set.assignment);
  return conditions;
}

void write_report(const std::optional<Destination>& file, const Verdict& verdict, const Pairing& pictures,
                  const Comparison& comparison, const StoredImages& stored) {
  if (!file) return;
  write_file(*file, extension_of(file->path()) == ".html" ? report_page(verdict.report, pictures, comparison, stored)
                                                          : to_text(verdict.json));
}

}  // namespace lambent
