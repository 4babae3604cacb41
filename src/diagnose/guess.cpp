#include "diagnose/guess.h"

#include "compare/leeway.h"

#include "core/parallel.h"

namespace lambent {
namespace {

/// The stage as the guess's camera sees it. Render space stays where it is, so nothing is built.
Stage seen_by_guess(const Stage& true_stage, const Scene& scene, const Guess& guess) {
  Stage stage = restage(true_stage, scene);
  const RenderSpace& space = stage.space;
  const View world = view_of(scene.camera, aspect_of(scene.image));
  View& view = stage.view;
  view.origin.middle = (world.origin.middle + world.direction.middle * stage.start - space.origin) * space.scale;
  stage.eye = (world.origin.middle - space.origin) * space.scale;
  if (guess.lens.near) view.near = std::max(*guess.lens.near - stage.start, 0.0) * space.scale;
  if (guess.lens.far) view.far = (*guess.lens.far - stage.start) * space.scale;
  const Vec2 size{scene.image.width, scene.image.height};
  const Viewport viewport = guess.viewport.value_or(Viewport{Vec2{0}, size});
  const Vec2 center = ((viewport.corner * 2.0 + viewport.size) / size - 1.0) * Vec2{1, -1};
  for (ScreenField* field : {&view.origin, &view.direction}) {  // the whole screen goes into the viewport
    field->per_x /= guess.lens.zoom.x * viewport.size.x / size.x;
    field->per_y /= guess.lens.zoom.y * viewport.size.y / size.y;
    field->middle -= field->per_x * center.x + field->per_y * center.y;
  }
  return stage;
}

/// A guess made ready for the trace loop.
class GuessRenderer {
 public:
  GuessRenderer(const Predictor& predictor, const Guess& guess)
      : guess_{guess},
        format_{ChannelType::float32, guess.scene.image.transparent ? Alpha::straight : Alpha::none},
        reshaped_{reshaped(*predictor.stage.scene, guess)},
        stage_{reshaped_
                   ? seen_by_guess(build_stage(*reshaped_, predictor.bvhs, predictor.stage.stop), *reshaped_, guess)
                   : seen_by_guess(predictor.stage, guess.scene, guess)},
        plan_{plan_for(stage_, {.format = format_, .lighting_changes = guess.lighting_changes})} {
    Stage of_values = stage_;
    if (guess.varyings.from_true_meshes) of_values.scene = &guess.scene;
    plan_.point_changes = {
        [&guess, of_values](const Stage&, const TracedRays& traced, int layer, SurfacePoints& points) {
          reinterpolate(guess.varyings, of_values, traced, layer, points);
        }};
    if (guess.fragment_tests != FragmentTests{})
      plan_.hit_change = std::bind_front(choose_fragments, guess.fragment_tests);
  }

  /// Linear floats, with straight alpha if there is any.
  [[nodiscard]] Image make_canvas(int width, int height) const { return make_image(width, height, format_); }

  void draw(const Pixel& corner, std::span<const SampleBlock> blocks, TileRenderer& renderer, Image& canvas) const {
    Shader shader = shading_by({&plan_.lighting, 1});
    if (const std::optional<ShaderSteps>& steps = guess_.steps) {
      shader.readers[0] = [&, &steps = *steps](const ShadingPoints&, Floats3& colors) {
        shade_by_steps(steps, plan_, renderer.work.points, colors);
      };
    }
    render_samples(plan_, corner, blocks, renderer, shader);
    write_pixels(renderer.pictures[0], guess_.scene.image, plan_.lighting, corner, canvas);
  }

 private:
  static std::optional<Scene> reshaped(const Scene& true_scene, const Guess& guess) {
    if (guess.shape_changes.empty()) return std::nullopt;
    Scene scene = guess.scene;
    for (std::size_t i = 0; i < scene.objects.size(); ++i) {
      scene.objects[i].placements = true_scene.objects[i].placements;
      for (const auto& change : guess.shape_changes) change(scene.objects[i], i);
    }
    return scene;
  }

  const Guess& guess_;
  PixelFormat format_;
  std::optional<Scene> reshaped_;
  Stage stage_;
  Plan plan_;
};

/// The pixel of the rendered image that ends up at `pixel`.
Pixel source_of(const Guess& guess, const Pixel& pixel) {
  return glm::mix(pixel, Pixel{guess.scene.image.width, guess.scene.image.height} - 1 - pixel, guess.flipped);
}

double rounding_bias(const Guess& guess) { return guess.scene.image.rounding == Rounding::nearest ? 0.5 : 0; }

/// From the linear colour, with straight alpha, that was rendered at `source` to the stored one.
Vec4 stored_by(const Guess& guess, const Pixel& source, Vec4 linear) {
  if (const std::optional<Viewport>& viewport = guess.viewport) {
    const Vec2 within = (Vec2{source} + 0.5 - viewport->corner) / viewport->size;
    if (within != glm::clamp(within, 0.0, 1.0))
      linear = {viewport->black_outside ? Color{0} : guess.scene.image.background,
                guess.scene.image.transparent ? 0 : 1};
  }
  Vec4 stored = linear;
  for (int c = 0; c < 3; ++c) {
    double value = linear[guess.channels[c]];
    if (guess.rounded_before_encoding) value = std::round(value * 255) / 255;
    for (const Encoding& encoding : guess.encodings)
      value = encode(glm::clamp(value, 0.0, guess.bytes_wrap ? 1e6 : 1.0), encoding);
    if (guess.bytes_wrap) value -= std::floor((value * 255 + rounding_bias(guess)) / 256) * 256 / 255;
    stored[c] = value;
  }
  return stored;
}

Vec4f premultiplied(const Vec4& straight) { return {Vec3{straight} * straight.w, straight.w}; }

}  // namespace

Guess faithful_guess(Scene scene, const PixelFormat& format) {
  const bool integer = format.type != ChannelType::float32;
  for (Object& object : scene.objects) object.placements = std::vector<Mat4>{};
  scene.shading.clamp = scene.shading.clamp.value_or(integer);
  scene.image.transparent = scene.image.transparent && format.alpha != Alpha::none;
  Guess guess{.encodings = integer ? std::vector{scene.image.encoding} : std::vector<Encoding>{}};
  guess.scene = std::move(scene);
  return guess;
}

ShaderSteps& steps_of(Guess& guess) {
  if (!guess.steps) guess.steps = ShaderSteps{std::vector(guess.scene.lights.size(), right_factor_uses())};
  return *guess.steps;
}

std::vector<Vec4f> predict_pixels(const Predictor& predictor, const Guess& guess, std::span<const Pixel> pixels) {
  const FlushDenormals flush;
  const GuessRenderer drawing{predictor, guess};
  const auto renderer = std::make_unique<TileRenderer>(guess.scene, 1);
  Image tile = drawing.make_canvas(tile_side, tile_side);
  std::vector<Vec4f> values;
  values.reserve(pixels.size());
  for (std::size_t first = 0; first < pixels.size(); first += block_size) {
    TilePixels some;
    for (std::size_t i = 0; i < block_size; ++i)
      some[i] = source_of(guess, pixels[std::min(first + i, pixels.size() - 1)]);
    drawing.draw(Pixel{0}, sample_blocks(guess.scene.image, some), *renderer, tile);
    for (std::size_t i = 0; i < std::min(block_size, pixels.size() - first); ++i)
      values.push_back(premultiplied(stored_by(guess, some[i], stored_values(tile, pixel_in_tile(i)))));
  }
  return values;
}

ComparedImage predict_picture(const Predictor& predictor, const Guess& guess) {
  const ImageSettings& settings = guess.scene.image;
  const GuessRenderer drawing{predictor, guess};
  const std::vector<SampleBlock> blocks = tile_samples(settings);
  Image image = drawing.make_canvas(settings.width, settings.height);
  for_each_tile(guess.scene, whole_image(settings), 1, {},
                [&](const Pixel& corner, TileRenderer& renderer) { drawing.draw(corner, blocks, renderer, image); });
  ComparedImage picture{image.width, image.height, predictor.type == ChannelType::float32,
                        std::vector<Vec4f>(pixel_count(image))};
  const double top = top_level(predictor.type);
  parallel_for(static_cast<std::size_t>(image.height), [&](std::size_t y) {
    for (Pixel pixel{0, y}; pixel.x < image.width; ++pixel.x) {
      const Pixel source = source_of(guess, pixel);
      const Vec4 stored = stored_by(guess, source, stored_values(image, source));
      picture.pixels[pixel_index(image.width, pixel)] =
          premultiplied(picture.is_float ? stored : glm::floor(stored * top + (rounding_bias(guess) + 1e-4)) / top);
    }
  });
  return picture;
}

Comparison compare_guess(const Predictor& predictor, const Guess& guess, const ComparedImage& image,
                         const Criteria& criteria) {
  const ComparedImage guessed = predict_picture(predictor, guess);
  Comparison unshifted = compare(guessed, image, criteria);
  // The excuses take many more renders of each wrong pixel, and cannot save a guess that is wrong all over.
  const std::size_t most = predictor.stage.has_mipmaps ? image.pixels.size() : image.pixels.size() / 8;
  if (unshifted.over.empty() || unshifted.over.size() > most) return unshifted;
  const auto draw = [&](const Scene& scene, std::span<const Pixel> pixels) {
    Guess moved = guess;
    moved.scene = scene;
    std::vector<Vec4f> values = predict_pixels(predictor, moved, pixels);
    const auto top = static_cast<float>(top_level(predictor.type));
    for (Vec4f& value : values) value = image.is_float ? value : glm::round(value * top) / top;
    return values;
  };
  return compare(guessed, image, criteria, leeway_of(guess.scene, draw));
}

}  // namespace lambent
