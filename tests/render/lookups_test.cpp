#include "image/lookups.h"

#include "render/random_scenes.h"
#include "support/models.h"

namespace lambent {
namespace {

Texture random_texture(Random& random, int number, Encoding encoding) {
  const auto image = std::make_shared<const Image>(painted_image(
      number % 2 == 0 ? 16 : 11, 1 + number % 13,
      {static_cast<ChannelType>(number % 3), number % 5 == 0 ? Alpha::straight : Alpha::none}, [&](const Pixel&) {
        return Vec4{random.vector(0, 1), 1};
      }));
  const Sampler sampler{.filter = number / 3 % 2 == 0 ? Filter::trilinear : Filter::bilinear,
                        .wrap_u = static_cast<Wrap>(number / 6 % 3),
                        .wrap_v = static_cast<Wrap>(number / 18 % 3),
                        .scale = Vec2{random.vector(0.5, 2)},
                        .offset = Vec2{random.vector(-1, 1)},
                        .flip_v = number % 7 < 3,
                        .rotation = random.between(0, 90)};
  return {image, sampler, std::make_shared<const Mipmaps>(make_mipmaps(*image, encoding))};
}

TEST(Lookups, ABlockReadsWhatItsPointsWouldAloneAndKeepsTheOthers) {
  Random random{3};
  for (int number = 0; number < 108; ++number) {
    const Encoding encoding = number < 54 ? Encoding::srgb : Encoding::linear;
    const Texture texture = random_texture(random, number, encoding);
    UvBlock uvs;
    Floats wanted;
    Floats3 colors{};
    for (std::size_t i = 0; i < block_size; ++i) {
      const double size = std::exp2(random.between(-8, 2));
      for (Floats* place : {&uvs.u, &uvs.v}) (*place)[i] = static_cast<float>(random.between(-2, 3));
      for (Floats* slope : {&uvs.u_per_x, &uvs.v_per_x, &uvs.u_per_y, &uvs.v_per_y})
        (*slope)[i] = static_cast<float>(random.between(-size, size));
      wanted[i] = i % 5 == 0 ? 0 : 1;
    }
    look_up_block(texture, uvs, encoding, wanted, colors);
    for (std::size_t i = 0; i < block_size; ++i) {
      const UvSlopes slopes{{uvs.u_per_x[i], uvs.v_per_x[i]}, {uvs.u_per_y[i], uvs.v_per_y[i]}};
      const Vec3f alone = look_up(texture, {uvs.u[i], uvs.v[i]}, encoding, slopes) * wanted[i];
      ASSERT_TRUE(near(get(colors, i), alone, 1e-4)) << number << ", " << i;
    }
  }
}

TEST(Lookups, AUvThatIsNoNumberStaysInsideTheImage) {
  const auto image = std::make_shared<const Image>(painted_image(4, 4, {}, [](const Pixel&) {
    return Vec4{0.2, 0.4, 1, 1};
  }));
  const auto levels = std::make_shared<const Mipmaps>(make_mipmaps(*image, Encoding::linear));
  const std::array odd{std::nanf(""), std::numeric_limits<float>::infinity(), -3e38F, -0.0F};
  UvBlock uvs;
  for (std::size_t i = 0; i < block_size; ++i) {
    uvs.u[i] = odd.at(i % 4);
    uvs.v[i] = odd.at(i / 4 % 4);
    uvs.u_per_x[i] = uvs.v_per_x[i] = odd.at(i / 16 % 4);
    uvs.u_per_y[i] = uvs.v_per_y[i] = odd.at(i / 64);
  }
  Floats wanted;
  wanted.fill(1);
  for (const Wrap wrap : {Wrap::repeat, Wrap::clamp, Wrap::mirror}) {
    Floats3 colors{};
    look_up_block({image, {Filter::trilinear, wrap, wrap}, levels}, uvs, Encoding::linear, wanted, colors);
    for (std::size_t i = 0; i < block_size; ++i) ASSERT_TRUE(near(get(colors, i), {0.2, 0.4, 1})) << i;
  }
}

}  // namespace
}  // namespace lambent
