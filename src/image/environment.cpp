#include "image/environment.h"

#include <algorithm>
#include <numeric>

#include "core/parallel.h"

namespace lambent {
namespace {

constexpr float half_turn = std::numbers::pi_v<float>;

/// v is 1 at the top.
Vec2f uv_towards(const Vec3f& direction) {
  const float across = std::sqrt(direction.x * direction.x + direction.z * direction.z);
  return {0.5F + std::atan2(direction.z, direction.x) / (2 * half_turn),
          0.5F + std::atan2(direction.y, across) / half_turn};
}

Vec3f direction_at(float u, float height) {
  const float across = std::sqrt(std::max(1 - height * height, 0.0F));
  const float longitude = (u - 0.5F) * 2 * half_turn;
  return {across * std::cos(longitude), height, across * std::sin(longitude)};
}

/// Of the border below a row, counted from the top.
float height_of_row(float row, int rows) { return std::cos(half_turn * row / static_cast<float>(rows)); }

float solid_angle_in_row(int row, const Image& grid) {
  const auto top = static_cast<float>(row);
  return (height_of_row(top, grid.height) - height_of_row(top + 1, grid.height)) * 2 * half_turn /
         static_cast<float>(grid.width);
}

double brightness_at(const Image& grid, const Pixel& cell) { return max_component(Vec3{stored_values(grid, cell)}); }

/// Filtering spreads a texel over its neighbours' cells.
double spread_brightness(const Image& grid, const Pixel& cell) {
  double sum = 0;
  for (int k = 0; k < 9; ++k) {
    const Pixel step{k % 3 - 1, k / 3 - 1};
    const Pixel other{(cell.x + step.x + grid.width) % grid.width, std::clamp(cell.y + step.y, 0, grid.height - 1)};
    sum += brightness_at(grid, other) * (step.x == 0 ? 0.75 : 0.125) * (step.y == 0 ? 0.75 : 0.125);
  }
  return sum;
}

Texture sphere_texture(Image image) {
  return {std::make_shared<const Image>(std::move(image)), {.wrap_v = Wrap::clamp}};
}

/// The interval of running sums in which `share` of their total lies, and how far along it.
std::pair<std::size_t, float> find_share(std::span<const float> sums, float share) {
  const float sum = std::min(share * sums.back(), std::nextafter(sums.back(), 0.0F));
  const auto index = static_cast<std::size_t>(std::ranges::upper_bound(sums, sum) - sums.begin()) - 1;
  return {index, (sum - sums[index]) / (sums[index + 1] - sums[index])};
}

/// The mean of an equirectangular image about a direction. `weight` is a function of the cosine to that. The image's
/// width is a multiple of `width`, so all texels of a row have the same weights, but for a shift.
template <typename Weight>
Texture convolved(const Image& source, int width, const Weight& weight) {
  const auto direction_of = [](const Image& grid, const Pixel& cell) {
    const Vec2f at = Vec2f{cell} + 0.5F;
    return direction_at(at.x / static_cast<float>(grid.width), height_of_row(at.y, grid.height));
  };
  std::vector<Vec3f> directions;
  std::vector<Vec4f> lights;  // each row twice
  for (int i = 0; i < 2 * source.width * source.height; ++i) {
    const Pixel texel{i % source.width, i / (2 * source.width)};
    directions.push_back(direction_of(source, texel));
    lights.push_back(Vec4f{stored_values(source, texel)} * solid_angle_in_row(texel.y, source));
  }
  Image image = make_image(width, width / 2, {ChannelType::float32});
  parallel_for(static_cast<std::size_t>(image.height),
               [&, shift = static_cast<std::size_t>(source.width / width)](std::size_t row) {
                 const Vec3f axis = direction_of(image, {0, row});
                 std::vector<Vec4f> sums(static_cast<std::size_t>(width), Vec4f{0});
                 for (int k = 0; k < source.width * source.height; ++k) {
                   const std::size_t i = pixel_index(2 * source.width, {k % source.width, k / source.width});
                   const float share = weight(std::max(glm::dot(axis, directions[i]), 0.0F));
                   for (std::size_t x = 0; x < sums.size() && share > 0; ++x) sums[x] += lights[i + x * shift] * share;
                 }
                 for (std::size_t x = 0; x < sums.size(); ++x) store_values(image, {x, row}, sums[x] / sums[x].w);
               });
  return sphere_texture(std::move(image));
}

/// GGX's D, without its pi.
float ggx_distribution(float a2, float n_dot_h_squared) {
  const float root = n_dot_h_squared * (a2 - 1) + 1;
  return a2 / (root * root);
}

/// As `convolved` with a narrow GGX lobe, from a few samples of it. Each reads the mipmap whose texels are as large as
/// its share of the lobe: Krivanek and Colbert, "Real-time Shading with Filtered Importance Sampling", 2008. A row
/// must fit a block.
Texture sampled(const Texture& source, int width, int samples, float a2) {
  Image image = make_image(width, width / 2, {ChannelType::float32});
  parallel_for(static_cast<std::size_t>(image.height), [&](std::size_t row) {
    // All texels of a row have the same samples, but for a shift in u.
    const Vec3f axis = direction_at(0.5, height_of_row(static_cast<float>(row) + 0.5F, image.height));
    const Vec3f east = glm::normalize(glm::cross(Vec3f{0, 1, 0}, axis));
    Floats wanted{};
    std::fill_n(wanted.begin(), width, 1);
    UvBlock uvs{};
    Floats3 light{};
    Floats3 sums{};
    float weights = 0;
    for (int k = 0; k < samples; ++k) {
      const float share = (static_cast<float>(k) + 0.5F) / static_cast<float>(samples);
      const float n_dot_h_squared = (1 - share) / (1 + (a2 - 1) * share);
      const float cosine = 2 * n_dot_h_squared - 1;
      if (cosine <= 0) break;
      const float turn = 2 * half_turn * std::numbers::phi_v<float> * static_cast<float>(k);
      const Vec3f outward = east * std::cos(turn) + glm::cross(axis, east) * std::sin(turn);
      const Vec2f uv = uv_towards(axis * cosine + outward * std::sqrt(1 - cosine * cosine));
      for (std::size_t x = 0; x < block_size; ++x)
        uvs.u[x] = uv.x - 0.5F + (static_cast<float>(x) + 0.5F) / static_cast<float>(width);
      uvs.v.fill(uv.y);
      uvs.v_per_y.fill(
          std::sqrt(4 * half_turn / (ggx_distribution(a2, n_dot_h_squared) * static_cast<float>(samples))) / half_turn);
      look_up_block(source, uvs, Encoding::linear, wanted, light);
      for (std::size_t x = 0; x < block_size; ++x) put(sums, x, get(sums, x) + get(light, x) * cosine);
      weights += cosine;
    }
    for (int x = 0; x < width; ++x)
      store_values(image, {x, row}, {get(sums, static_cast<std::size_t>(x)) / weights, 1});
  });
  return sphere_texture(std::move(image));
}

}  // namespace

Image equirectangular(int width, const std::function<Vec3f(const Vec3f&)>& radiance, int steps) {
  Image image = make_image(width, width / 2, {ChannelType::float32});
  parallel_for(static_cast<std::size_t>(image.height), [&](std::size_t row) {
    for (int x = 0; x < width; ++x) {
      Vec3 sum{0};
      for (int k = 0; k < steps * steps; ++k) {
        const Vec2f at = Vec2f{x, row} + (Vec2f{Pixel{k % steps, k / steps}} + 0.5F) / static_cast<float>(steps);
        sum += radiance(direction_at(at.x / static_cast<float>(width), height_of_row(at.y, image.height)));
      }
      store_values(image, {x, row}, {sum / (1.0 * steps * steps), 1});
    }
  });
  return image;
}

Environment::Environment(std::span<const std::shared_ptr<const Image>> images, Encoding encoding)
    : encoding_{encoding} {
  for (const auto& image : images)
    faces_.push_back({image, {.wrap_u = images.size() == 1 ? Wrap::repeat : Wrap::clamp, .wrap_v = Wrap::clamp}});
}

Vec3f Environment::radiance(const Vec3f& direction) const {
  if (faces_.size() == 1) return glm::max(look_up(faces_[0], uv_towards(direction), encoding_), 0.0F);
  // The table of section 8.13 of OpenGL 4.6, for faces that are uploaded with their top row first.
  const auto& [x, y, z] = std::array{direction.x, direction.y, direction.z};
  const Vec3f size = glm::abs(direction);
  const int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
  const std::size_t face = 2 * static_cast<std::size_t>(axis) + (direction[axis] < 0 ? 1 : 0);
  const std::array<Vec2f, 6> right_and_up{{{-z, y}, {z, y}, {x, -z}, {x, z}, {x, y}, {-x, y}}};
  return glm::max(look_up(faces_[face], (right_and_up[face] / size[axis] + 1.0F) / 2.0F, encoding_), 0.0F);
}

void Environment::find_radiance(const Floats3& directions, const UvBlock& uvs, const Floats& wanted,
                                Floats3& light) const {
  if (faces_.size() == 1) return look_up_block(faces_[0], uvs, encoding_, wanted, light);
  for (std::size_t i = 0; i < block_size; ++i) {
    if (wanted[i] > 0) put(light, i, radiance(get(directions, i)));
  }
}

Texture Environment::cells() const {
  const Image& first = *faces_[0].image;
  const int across = faces_.size() == 1 ? std::max(first.width, 2 * first.height) : 4 * first.width;
  const int width = across <= 128 ? 128 : across <= 256 ? 256 : 512;
  if (faces_.size() == 1 && is_hdr() && first.width == width && 2 * first.height == width) {
    const std::span values{pixel_at<float>(first, 0, 0), pixel_count(first) * channel_count(first.format)};
    if (std::ranges::min(values) >= 0) return faces_[0];
  }
  // Each cell takes as many samples as it has texels, so that no small sun is missed.
  return sphere_texture(equirectangular(
      width, [&](const Vec3f& direction) { return radiance(direction); }, std::min((across + width - 1) / width, 32)));
}

const Environment::Distribution& Environment::distribution() const {
  call_once_isolated(distribution_made_, [&] {
    distribution_.cells = cells();
    const Image& grid = *distribution_.cells.image;
    double mean = 0;
    for (int i = 0; i < grid.width * grid.height; ++i)
      mean +=
          brightness_at(grid, {i % grid.width, i / grid.width}) * solid_angle_in_row(i / grid.width, grid) / (4 * pi);
    distribution_.rows = {0};
    for (int y = 0; y < grid.height; ++y) {
      distribution_.in_rows.push_back(0);
      for (int x = 0; x < grid.width; ++x) {
        const double excess = mean > 0 ? std::max(spread_brightness(grid, {x, y}) / mean - 1.001, 0.0) : 0;
        distribution_.in_rows.push_back(distribution_.in_rows.back() + static_cast<float>(excess));
      }
      distribution_.rows.push_back(distribution_.rows.back() +
                                   distribution_.in_rows.back() * solid_angle_in_row(y, grid));
    }
  });
  return distribution_;
}

Vec3f Environment::sample(const Vec2f& point) const {
  const Distribution& sums = distribution();
  const Image& grid = *sums.cells.image;
  const auto stride = static_cast<std::size_t>(grid.width) + 1;
  const auto [row, down] = find_share(sums.rows, point.y);
  const auto [column, along] = find_share(std::span{sums.in_rows}.subspan(row * stride, stride), point.x);
  const auto top = static_cast<float>(row);
  return direction_at((static_cast<float>(column) + along) / static_cast<float>(grid.width),
                      std::lerp(height_of_row(top, grid.height), height_of_row(top + 1, grid.height), down));
}

float Environment::density(const Vec2f& uv) const {
  const Distribution& sums = distribution();
  const Pixel size{sums.cells.image->width, sums.cells.image->height};
  const std::size_t index =
      pixel_index(size.x + 1, glm::clamp(Pixel{Vec2f{uv.x, 1 - uv.y} * Vec2f{size}}, Pixel{0}, size - 1));
  return (sums.in_rows[index + 1] - sums.in_rows[index]) / sums.rows.back();
}

const Environment::Prefiltered& Environment::prefiltered() const {
  call_once_isolated(prefiltered_made_, [&] {
    constexpr int steps = 8;
    Texture source = cells();
    source.sampler.filter = Filter::trilinear;
    source.mipmaps = std::make_shared<const Mipmaps>(make_mipmaps(*source.image, Encoding::linear));
    const Image& small = *std::ranges::find_if(*source.mipmaps, [](const Image& level) { return level.width == 64; });
    prefiltered_.diffuse = convolved(small, 32, [](float cosine) { return cosine; });
    for (int step = 1; step <= steps; ++step) {
      const auto a2 = static_cast<float>(std::pow(1.0 * step / steps, 4));
      const auto lobe = [&](float cosine) { return cosine * ggx_distribution(a2, (1 + cosine) / 2); };
      prefiltered_.levels.push_back(step <= 2 ? sampled(source, int{block_size} / step, 32 * step, a2)
                                              : convolved(small, step <= 4 ? 64 : 32, lobe));
    }
  });
  return prefiltered_;
}

}  // namespace lambent
