#include "diagnose/guess.h"

#include <map>

#include "core/parallel.h"

namespace lambent {

struct MipmapCache {
  std::mutex turn;
  std::map<std::tuple<std::shared_ptr<const Image>, bool, double>, std::pair<std::once_flag, Mipmaps>> chains;
};

namespace {

std::shared_ptr<const Mipmaps> cached_mipmaps(const Guess& guess, const Texture& map, Encoding encoding) {
  std::unique_lock lock{guess.mipmaps->turn};
  auto& chain = guess.mipmaps->chains[{map.image, encoding.is_srgb, encoding.gamma}];
  lock.unlock();
  call_once_isolated(chain.first, [&] { chain.second = make_mipmaps(*map.image, encoding); });
  return {guess.mipmaps, &chain.second};
}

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

/// With the guess's shapes, and without the normal maps that it applies itself.
Scene drawn_scene(const Scene& true_scene, const Guess& guess) {
  Scene scene = guess.scene;
  for (Material& material : scene.materials) {
    if (guess.varyings.bend != nullptr) material.maps[of_normal] = {};
  }
  for (std::size_t i = 0; i < scene.objects.size() && !guess.shape_changes.empty(); ++i) {
    scene.objects[i].placements = true_scene.objects[i].placements;
    for (const auto& change : guess.shape_changes) change(scene.objects[i], i);
  }
  return scene;
}

/// Shades the points in `work` as the guess does.
Shader guess_shader(const Guess& guess, const Plan& plan, Workspace& work) {
  ShadingPoints& points = work.points.shading;
  if (guess.steps && guess.steps->ggx_change != nullptr) {  // it works on their tints
    points.tinted = true;
    points.pbr_tints.resize(1);
  }
  const auto add_colors = [&](const ShadingPoints&, Floats3& colors) {
    if (guess.steps && !points.is_background) return shade_by_steps(*guess.steps, plan, work.points, colors);
    for (std::size_t i = 0; i < block_size && guess.mirror_turn && points.is_background && points.in_mirror; ++i) {
      if (points.material[i] == no_material) continue;
      const Vec3f direction = *guess.mirror_turn * glm::normalize(get(work.traced.rays.direction, i));
      put(points.emissive_tint, i, guess.scene.image.skybox.map->radiance(plan.lighting.to_skybox * direction));
    }
    shade(plan.lighting, points, colors);
  };
  return {{add_colors}, {&plan.lighting, 1}};
}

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

/// Draws some pixels on this thread. `top` is the highest level if they are to be rounded, and else 0.
void draw_run(const Guess& guess, const Plan& plan, std::span<const Pixel> pixels, double top,
              std::span<Vec4f> values) {
  const FlushDenormals flush;
  const ImageSettings& image = guess.scene.image;
  const auto renderer = std::make_unique<TileRenderer>(guess.scene, 1);
  const Shader shader = guess_shader(guess, plan, renderer->work);
  Image tile =
      make_image(tile_side, tile_side, {ChannelType::float32, image.transparent ? Alpha::straight : Alpha::none});
  for (std::size_t first = 0; first < pixels.size(); first += block_size) {
    TilePixels some;
    for (std::size_t i = 0; i < block_size; ++i)
      some[i] = source_of(guess, pixels[std::min(first + i, pixels.size() - 1)]);
    render_samples(plan, Pixel{0}, sample_blocks(image, some), *renderer, shader);
    write_pixels(renderer->pictures[0], image, plan.lighting, Pixel{0}, tile);
    for (std::size_t i = 0; i < std::min(block_size, pixels.size() - first); ++i) {
      Vec4 stored = stored_by(guess, some[i], stored_values(tile, pixel_in_tile(i)));
      if (top > 0) stored = glm::floor(stored * top + (rounding_bias(guess) + 1e-4)) / top;
      values[first + i] = {Vec3{stored} * stored.w, stored.w};
    }
  }
}

}  // namespace

Guess faithful_guess(Scene scene, const PixelFormat& format) {
  const bool integer = format.type != ChannelType::float32;
  for (Object& object : scene.objects) object.placements = std::vector<Mat4>{};
  scene.shading.clamp = scene.shading.clamp.value_or(integer);
  scene.image.transparent = scene.image.transparent && format.alpha != Alpha::none;
  Guess guess{.encodings = integer ? std::vector{scene.image.encoding} : std::vector<Encoding>{}};
  guess.scene = std::move(scene);
  guess.mipmaps = std::make_shared<MipmapCache>();
  return guess;
}

ShaderSteps& steps_of(Guess& guess) {
  if (!guess.steps) guess.steps = ShaderSteps{std::vector(guess.scene.lights.size(), right_factor_uses())};
  return *guess.steps;
}

void change_maps(Guess& guess, const MapKinds& kinds, const std::function<void(Texture&)>& change) {
  for (Material& material : guess.scene.materials) {
    for (std::size_t kind = 0; kind < map_count; ++kind) {
      Texture& map = material.maps[kind];
      if (!map.image || !kinds[kind]) continue;
      const auto encoding = [&] { return map_encoding(map.sampler, kind, guess.scene.image.texture_encoding); };
      const std::pair before{map.image.get(), encoding()};
      change(map);
      const bool is_stale =
          before != std::pair{map.image.get(), encoding()} && pixel_count(*map.image) <= most_copied_texels;
      if (is_stale || map.sampler.filter != Filter::trilinear) map.mipmaps = nullptr;
      if (!map.mipmaps && map.sampler.filter == Filter::trilinear) map.mipmaps = cached_mipmaps(guess, map, encoding());
    }
  }
}

std::vector<Vec4f> predict_pixels(const Predictor& predictor, const Guess& guess, std::span<const Pixel> pixels,
                                  bool rounded) {
  constexpr std::size_t run = 16 * block_size;
  const Stage& right = predictor.stage;
  const Scene scene = drawn_scene(*right.scene, guess);
  const Stage stage =
      seen_by_guess(guess.shape_changes.empty() ? right : build_stage(scene, predictor.bvhs, right.stop), scene, guess);
  Plan plan = plan_for(stage, {.lighting_changes = guess.lighting_changes});
  Stage of_values = stage;
  of_values.scene = &guess.scene;
  plan.point_changes = {[&](const Stage&, const TracedRays& traced, int layer, SurfacePoints& points) {
    reinterpolate(guess.varyings, of_values, traced, layer, points);
  }};
  if (guess.fragment_tests != FragmentTests{})
    plan.hit_change = std::bind_front(choose_fragments, guess.fragment_tests);
  const double top = rounded && predictor.type != ChannelType::float32 ? top_level(predictor.type) : 0;
  std::vector<Vec4f> values(pixels.size());
  parallel_for((pixels.size() + run - 1) / run, [&](std::size_t k) {
    draw_run(guess, plan, pixels.subspan(k * run, std::min(run, pixels.size() - k * run)), top,
             std::span{values}.subspan(k * run));
  });
  return values;
}

ComparedImage predict_picture(const Predictor& predictor, const Guess& guess) {
  const ImageSettings& image = guess.scene.image;
  const auto all = tabulated(pixel_count(whole_image(image)), std::bind_front(pixel_number, image.width));
  return {image.width, image.height, predictor.type == ChannelType::float32,
          predict_pixels(predictor, guess, all, true)};
}

}  // namespace lambent
