#include "diagnose/mistakes/mistake_list.h"

namespace lambent {
namespace {

void add_reorderings(MistakeList& list) {
  list.common("flipped-y",
              "glReadPixels gives the bottom row first: reverse the rows when you save. In Vulkan, negate the "
              "projection's y.");
  list.add({"The image is upside down."}, [](Guess& guess) { guess.flipped.y = true; });

  list.common("flipped-x", "Check the cross product for the camera's right vector, and the projection's handedness.");
  Sets sets;
  if (const auto* camera = std::get_if<LookAtCamera>(&list.scene.camera))
    sets = {camera->handedness == Handedness::right ? "camera.handedness=left" : "camera.handedness=right"};
  list.add({.message = "The image is mirrored left to right.", .sets = sets},
           [](Guess& guess) { guess.flipped.x = true; });

  list.common("channel-order",
              "Swizzle when you save, or read back as RGBA. Swap chains, BMP, TGA and OpenCV are BGR.");
  const auto add = [&](const std::string& message, std::string_view order) {
    list.add({message, std::string{order}}, [=](Guess& guess) { guess.channels = channels_named(order); });
  };
  for (const std::string_view order : wrong_channel_orders)
    add(fmt::format("The channels are in the order {}.", order), order);
  add("All three channels hold the red one.", "RRR");
}

/// Gives the guess the background that it would store as `shown`.
void clear_to(Guess& guess, const Vec4f& shown) {
  for (int c = 0; c < 3; ++c) {
    double& value = guess.scene.image.background[guess.channels[c]] = shown[c];
    for (std::size_t left = guess.encodings.size(); left > 0; --left) value = decode(value, guess.encodings[left - 1]);
  }
}

bool has_right_background(const Evidence& evidence) {
  Vec3 right = evidence.faithful.scene.image.background;
  if (!evidence.faithful.encodings.empty()) right = encode(glm::min(right, 1.0), evidence.faithful.encodings[0]);
  return error_between({right, evidence.clear_color.w}, evidence.clear_color) < one_level;
}

/// A form that changes the output's encodings. If the image's background is right, that was done in a shader, which
/// glClear does not run.
void fit_encodings(MistakeList& list, const Fitting& fitting, const std::function<Cause(Guess&, double)>& make) {
  const bool stays = has_right_background(list.evidence);
  list.fit(fitting, [=, shown = list.evidence.clear_color](Guess& guess, const FormValues& value) {
    Cause cause = make(guess, value[0]);
    if (stays) clear_to(guess, shown);
    return cause;
  });
}

/// The output goes through a power curve, in place of the scene's or on top of it.
void add_power_curve(MistakeList& list, bool on_top, bool rounded_first) {
  fit_encodings(list, {{{0}, {-2 * std::log2(2.2)}}, {0.25}}, [=](Guess& guess, double value) {
    const double gamma = to_digits(2.2 * std::exp2(value), 3);
    if (!on_top) guess.encodings.clear();
    guess.encodings.push_back({.gamma = gamma});
    guess.rounded_before_encoding = rounded_first;
    const std::string message =
        fmt::format("A gamma of {} is applied to the {}{}.", gamma, rounded_first ? "finished 8-bit image" : "output",
                    on_top ? ", which is encoded already" : "");
    return Cause{message, "added", {gamma}, is_about_one(gamma)};
  });
}

void add_gamma(MistakeList& list) {
  list.common("gamma",
              "Encode once or not at all, as image.encoding says: look for an sRGB framebuffer or texture format and "
              "for pow(c, 1.0 / 2.2).");
  const std::vector<Encoding>& right = list.evidence.faithful.encodings;
  const bool encoded = !right.empty() && right[0] != Encoding::linear;
  const Encoding other = encoded ? Encoding::linear : Encoding::srgb;
  const auto decoding_by = [](Encoding encoding) { return [=](Texture& map) { map.sampler.encoding = encoding; }; };
  const auto add = [&](const Cause& cause, const std::vector<Encoding>& encodings, bool textures_too) {
    fit_encodings(list, {}, [=](Guess& guess, double) {
      guess.encodings = encodings;
      if (textures_too) change_maps(guess, color_maps, decoding_by(encodings[0]));
      return cause;
    });
  };
  const std::string output = !encoded           ? "The output is encoded as sRGB, where the scene's is linear"
                             : right[0].is_srgb ? "The output is not encoded as sRGB"
                                                : "The output is not gamma-encoded";
  const std::string subject = encoded ? "missing" : "added";
  add({output + ".", subject}, {other}, false);
  add_power_curve(list, false, false);
  add_power_curve(list, false, true);
  if (encoded) add_power_curve(list, true, false);
  if (encoded) add({"The output is encoded twice.", "added"}, {right[0], Encoding::srgb}, false);
  if (!is_textured(list.scene)) return;
  add({output + (encoded ? ", and textures are not decoded." : ", and textures are decoded from sRGB."), subject},
      {other}, true);
  add({"The output and the textures have a gamma of 2.2.", "added", {2.2}}, {{.gamma = 2.2}}, true);
  for (const auto& [how, by] : {std::pair{"not decoded", Encoding::linear}, {"decoded from sRGB", Encoding::srgb}}) {
    const Cause cause{fmt::format("The output is right, but textures are {}.", how), by.is_srgb ? "added" : "missing"};
    list.add(cause, color_maps, decoding_by(by)).stage = PipelineStage::texture;
  }
}

void add_byte_overflow(MistakeList& list) {
  list.rare("byte-overflow", "byte = uint8_t(clamp(c, 0.0, 1.0) * 255.0 + 0.5)");
  if (list.evidence.predictor.type != ChannelType::uint8) return;
  for (const Rounding rounding : {Rounding::nearest, Rounding::truncate}) {
    list.add({"Colours above 1 are not clamped, so their bytes wrap around to 0."}, [=](Guess& guess) {
      guess.scene.shading.clamp = false;
      guess.scene.image.rounding = rounding;
      guess.bytes_wrap = true;
    });
  }
}

void add_clear_color(MistakeList& list) {
  list.rare("clear-color", "Give glClearColor the scene's image.background, and call it before glClear.");
  if (list.scene.image.transparent || has_right_background(list.evidence)) return;
  list.add([shown = list.evidence.clear_color, right = list.scene.image.background](Guess& guess) {
    clear_to(guess, shown);
    const Color& linear = guess.scene.image.background;
    Cause cause{
        fmt::format("The clear colour is {} in linear light, not {}.", vector_text(linear, 2), vector_text(right, 2)),
        "", numbers_in(linear)};
    if (!guess.encodings.empty() && glm::distance(Vec3{shown}, right) < 1.5 * one_level) {
      cause.message = "The clear colour is stored as it is, without the output's encoding.";
      cause.fix = "glClear does not run your shader: encode the colour that you give to glClearColor.";
    }
    return cause;
  });
}

void add_multisampling(MistakeList& list) {
  list.rare("multisampling",
            "Give the framebuffer the scene's number of samples, or set image.samples and image.multisample to yours.");
  const auto add = [&](int samples, bool multisample, bool y_up, Mixing blending) {
    const std::string kind = multisample ? "multisampling" : "supersampling";
    const std::string message = samples == 1 ? "Multisampling is off: the image has one sample a pixel."
                                             : fmt::format("The image has {}x {}.", samples, kind);
    list.add({message, kind, {static_cast<double>(samples)}}, [=](Guess& guess) {
      ImageSettings& image = guess.scene.image;
      std::tie(image.samples, image.multisample, image.sample_y_up, image.blending) =
          std::tuple{samples, multisample, y_up, blending};
    });
  };
  const ImageSettings& image = list.scene.image;
  if (image.samples > 1) add(1, false, image.sample_y_up, image.blending);
  for (const Mixing blending : {Mixing::linear, Mixing::encoded}) {
    if (blending == Mixing::encoded && image.encoding == Encoding::linear) continue;
    for (const int samples : {2, 4, 8}) add(samples, true, image.sample_y_up, blending);
    add(4, true, !image.sample_y_up, blending);
    add(4, false, image.sample_y_up, blending);
  }
}

void add_tone_map(MistakeList& list) {
  list.rare("tone-map", "Keep the light in floats. Multiply by image.exposure, apply image.tone_map, and encode last.");
  for (const bool is_exposed : {true, false}) {
    for (std::size_t i = 0; i < tone_map_words.size() && (is_exposed || list.scene.image.exposure != 1); ++i) {
      const std::string word{tone_map_words.at(i)};
      const std::string applied = i == 0 ? "No tone map is applied" : "The tone map \"" + word + "\" is applied";
      list.add({applied + (is_exposed ? "." : ", without the exposure."), word}, [=](Guess& guess) {
        guess.scene.image.tone_map = static_cast<ToneMap>(i);
        if (!is_exposed) guess.scene.image.exposure = 1;
      });
    }
  }
  if (list.scene.image.tone_map == ToneMap::none) return;
  list.add({"Colours are clamped to 1 before the tone map, as in a framebuffer of bytes."},
           [](ShaderSteps& steps) { steps.before_tone_map = [](double value) { return std::min(value, 1.0); }; });
  fit_encodings(list, {}, [encoding = list.scene.image.encoding](Guess& guess, double) {
    guess.encodings.clear();
    steps_of(guess).before_tone_map = [=](double value) { return encode(value, encoding); };
    return Cause{"The tone map is applied after the output is encoded, not before."};
  });

  list.rare("exposure", "Hold the exposure's uniform against the scene's image.exposure.");
  list.fit({{{-2}, {-1}, {0}, {1}, {2}}, {0.5}}, [](Guess& guess, const FormValues& value) {
    double& exposure = guess.scene.image.exposure;
    const double right = std::exchange(exposure, to_digits(exposure * std::exp2(value[0]), 3));
    return Cause{
        fmt::format("The exposure is {}, not {:.4g}.", exposure, right), "", {exposure}, std::abs(value[0]) < 0.02};
  });
}

void add_viewport(MistakeList& list) {
  const Pixel image{list.scene.image.width, list.scene.image.height};
  // It lies in the bottom left corner, as OpenGL has it, or in the top left.
  const auto set_viewport = [image](Guess& guess, const Vec2& size, bool from_top, bool black_outside) {
    guess.viewport = {{0, from_top ? 0 : image.y - size.y}, size, black_outside};
    return Cause{.message = fmt::format("The viewport is {:.0f} x {:.0f}, from the {} left of an image of {} x {}.",
                                        size.x, size.y, from_top ? "top" : "bottom", image.x, image.y),
                 .value = {size.x, size.y},
                 .is_slight = glm::distance(size, Vec2{image}) < 0.5};
  };
  constexpr std::string_view fix =
      "Call glViewport(0, 0, width, height) with the framebuffer's size in pixels, which on a dense display is not the "
      "window's.";
  list.rare("viewport", fix);
  for (const Pixel& size : {image / 2, image * 2, Pixel{image.y, image.x}, Pixel{image.x}, Pixel{image.y}}) {
    for (int variant = 0; variant < 4 && size != image && size.x * size.y > 0; ++variant)
      list.add([=](Guess& guess) { return set_viewport(guess, size, variant % 2 == 1, variant / 2 == 1); });
  }

  list.values("viewport", fix);
  Fitting fitting{{}, {1.5 / image.x, 1.5 / image.y}, true};
  for (int eighths = -8; eighths <= 8; ++eighths) fitting.starts.push_back({eighths / 8.0, eighths / 8.0});
  for (const bool from_top : {false, true}) {
    list.fit(fitting, [=](Guess& guess, const FormValues& value) {
      const Vec2 scale = glm::exp(glm::clamp(Vec2{value[0], value[1]}, -4.0, 4.0));
      return set_viewport(guess, Vec2{image} * scale, from_top, false);
    });
  }
}

}  // namespace

void list_image_mistakes(MistakeList& list) {
  list.stage = PipelineStage::image;
  for (const auto add :
       {add_reorderings, add_gamma, add_byte_overflow, add_clear_color, add_multisampling, add_tone_map, add_viewport})
    add(list);
}

}  // namespace lambent
