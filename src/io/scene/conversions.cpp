#include <fmt/core.h>

#include <utility>

#include "core/parallel.h"
#include "core/text.h"
#include "io/scene/read_materials.h"

namespace lambent {
namespace {

constexpr double mirror_like_shininess = 1000;

/// The exponent whose Blinn highlight is about as wide as that of a microfacet surface.
double shininess_for(double roughness) {
  return std::clamp(2 / std::pow(roughness, 4) - 2, 1.0, mirror_like_shininess);
}

/// Of the base colour. A polished metal keeps a quarter, since there is no surrounding for it to mirror.
double diffuse_share(double metallic, double roughness) { return 1 - 0.75 * metallic * (1 - roughness); }

Color specular_for(const Color& base_color, double metallic, double roughness) {
  return glm::mix(Color{0.5}, base_color, metallic) * (1 - roughness);
}

/// Whether two maps lie alike on the surface.
bool lie_alike(const Sampler& a, const Sampler& b) {
  return uv_matrix(a) == uv_matrix(b) && a.offset == b.offset && a.uv_set == b.uv_set && a.wrap_u == b.wrap_u &&
         a.wrap_v == b.wrap_v;
}

/// Makes maps that lie as one of a material's does.
class Baker {
 public:
  /// The colour of each of the material's maps at one place.
  using Texels = std::function<Color(Coefficient)>;

  /// `factors` says all else that the recipes depend on.
  Baker(const Material& material, Coefficient anchor, std::string factors, const Reading& reading)
      : material_{material}, sampler_{material.maps[anchor].sampler}, factors_{std::move(factors)}, reading_{reading} {
    sampler_.encoding.reset();
  }

  /// The map of that kind whose texels `recipe` makes from those of `sources`. One that lies otherwise than the anchor
  /// counts with its mean.
  [[nodiscard]] Texture bake(Coefficient kind, std::initializer_list<Coefficient> sources,
                             const std::function<Color(const Texels&)>& recipe) const {
    const Encoding encoding = map_encoding(sampler_, kind, reading_.encoding);
    std::string purpose = fmt::format("{} {} {} {}", static_cast<int>(kind), factors_, reading_.encoding.is_srgb,
                                      reading_.encoding.gamma);
    Images images;
    for (const Coefficient source : sources) {
      images.push_back(material_.maps[source].image);
      purpose += lie_alike(material_.maps[source].sampler, sampler_) ? '=' : '~';
      purpose += fmt::format("{} {}", encoding_of(source).is_srgb, encoding_of(source).gamma);
    }
    const auto image = reading_.assets.derived_image(purpose, images, [&] { return paint(sources, recipe, encoding); });
    return {.image = image,
            .sampler = sampler_,
            .mipmaps = sampler_.filter == Filter::trilinear ? reading_.assets.mipmaps(image, encoding) : nullptr,
            .from_pixels = true};
  }

  [[nodiscard]] Color mean_of(Coefficient kind) const {
    const Image& image = *material_.maps[kind].image;
    const Encoding encoding = encoding_of(kind);
    const auto levels = reading_.assets.mipmaps(material_.maps[kind].image, encoding);
    return levels->empty() || pixel_count(image) == 1 ? Color{look_up({material_.maps[kind].image}, {}, encoding)}
                                                      : Color{stored_values(levels->back(), {0, 0})};
  }

 private:
  [[nodiscard]] Encoding encoding_of(Coefficient kind) const {
    return map_encoding(material_.maps[kind].sampler, kind, reading_.encoding);
  }

  [[nodiscard]] Image paint(std::initializer_list<Coefficient> sources,
                            const std::function<Color(const Texels&)>& recipe, Encoding encoding) const {
    std::array<Texture, map_count> plain;
    std::array<Color, map_count> means;
    means.fill(Color{1});
    Pixel size{1};
    for (const Coefficient source : sources) {
      const Texture& map = material_.maps[source];
      if (map.image && !lie_alike(map.sampler, sampler_)) means[source] = mean_of(source);
      if (!map.image || !lie_alike(map.sampler, sampler_)) continue;
      plain[source] = {
          map.image,
          {is_nearest(map.sampler, false) ? Filter::nearest : Filter::bilinear, sampler_.wrap_u, sampler_.wrap_v}};
      size = glm::max(size, Pixel{map.image->width, map.image->height});
    }
    Image image = make_image(size.x, size.y, {ChannelType::uint16});
    parallel_for(static_cast<std::size_t>(size.y), [&](std::size_t row) {
      Vec2f uv{0, 1 - (static_cast<float>(row) + 0.5F) / static_cast<float>(size.y)};
      const Texels texels = [&](Coefficient kind) {
        return plain[kind].image ? Color{look_up(plain[kind], uv, encoding_of(kind))} : means[kind];
      };
      for (int x = 0; x < size.x; ++x) {
        uv.x = (static_cast<float>(x) + 0.5F) / static_cast<float>(size.x);
        store_values(image, {x, row}, {encode(glm::clamp(recipe(texels), 0.0, 1.0), encoding), 1});
      }
    });
    return image;
  }

  const Material material_;
  Sampler sampler_;
  std::string factors_;
  const Reading& reading_;
};

void bake_metallic_roughness(const MapDraft& map, const Reading& reading, Material& material) {
  constexpr Coefficient both = of_metallic_roughness;
  const Baker baker{material, both,
                    fmt::format("{} {} {}", vector_text(map.base_color, 17), map.metallic, map.roughness), reading};
  const auto values = [&](const Color& texel) {
    return Vec2{map.metallic, map.roughness} * glm::clamp(Vec2{texel.z, texel.y}, 0.0, 1.0);
  };
  const auto share = [&](const Color& texel) { return diffuse_share(values(texel).x, values(texel).y); };
  auto& maps = material.maps;
  maps[ks] = baker.bake(ks, {both, kd, ks}, [&](const Baker::Texels& texel) {
    const Vec2 own = values(texel(both));
    return texel(ks) * specular_for(map.base_color * texel(kd), own.x, own.y);
  });
  maps[ns] = baker.bake(ns, {both, ns}, [&](const Baker::Texels& texel) {
    return texel(ns) * (shininess_for(values(texel(both)).y) / mirror_like_shininess);
  });
  for (const Coefficient kind : {ka, kd}) {
    if (kind == ka && !maps[ka].image) continue;  // it goes with the diffuse map
    if (!maps[kind].image || lie_alike(maps[kind].sampler, maps[both].sampler)) {
      maps[kind] =
          baker.bake(kind, {both, kind}, [&](const Baker::Texels& texel) { return texel(kind) * share(texel(both)); });
      continue;
    }
    material.colors[kind] *= share(baker.mean_of(both));
    if (kind == kd && !maps[ka].image) material.colors[ka] *= share(baker.mean_of(both));
  }
  maps[both] = {};
}

void bake_glossiness(double glossiness, const Reading& reading, Material& material) {
  const auto roughness = [&](const Baker::Texels& texel) {
    return 1 - glossiness * std::clamp(texel(of_glossiness).x, 0.0, 1.0);
  };
  if (!material.maps[of_glossiness].image) {
    if (is_ggx(material)) material.pbr.roughness *= 1 - glossiness;
    return;
  }
  const Coefficient kind = is_ggx(material) ? of_roughness : ns;
  material.maps[kind] = Baker{material, of_glossiness, fmt::format("gloss {}", glossiness), reading}.bake(
      kind, {of_glossiness, kind}, [&](const Baker::Texels& texel) {
        return texel(kind) *
               (kind == ns ? shininess_for(roughness(texel)) / shininess_for(1 - glossiness) : roughness(texel));
      });
  material.maps[of_glossiness] = {};
}

}  // namespace

MaterialDraft as_phong(MaterialDraft draft) {
  Material& material = draft.material;
  const Pbr pbr = std::exchange(material.pbr, {});
  const Color base = color_of(draft, kd);
  std::optional<MapDraft>& both = draft.maps[of_metallic_roughness];
  if (!material.mtl.empty()) {
    // An MTL file has Phong values of its own.
  } else if (draft.is_specular_glossiness) {
    draft.colors[ks] = reflectance_of({.pbr = pbr, .ior = usual_ggx_ior});
    draft.maps[ks] = draft.maps[of_specular_color];
    material.shininess =
        shininess_for(draft.maps[of_glossiness] ? 1 - draft.maps[of_glossiness]->glossiness : pbr.roughness);
  } else if (both && !both->missing) {
    both->base_color = base;
    both->metallic = pbr.metallic;
    both->roughness = pbr.roughness;
    draft.colors[ks] = Color{1};
    material.shininess = mirror_like_shininess;
  } else {
    draft.colors[kd] = base * diffuse_share(pbr.metallic, pbr.roughness);
    draft.colors[ks] = specular_for(base, pbr.metallic, pbr.roughness);
    material.shininess = shininess_for(pbr.roughness);
    if (pbr.metallic > 0.5 && pbr.roughness < 1) draft.maps[ks] = draft.maps[kd];
  }
  std::fill(draft.maps.begin() + of_metallic, draft.maps.end(), std::nullopt);
  std::tie(material.mirror, material.ior) = draft.phong_mirror_and_ior;
  material.specular_model.reset();
  return draft;
}

void bake_maps(const MaterialDraft& draft, const Reading& reading, Material& material) {
  if (const auto& map = draft.maps[of_metallic_roughness]; map && !map->missing) {
    if (!is_ggx(material)) bake_metallic_roughness(*map, reading, material);
    if (is_ggx(material)) material.pbr.metallic *= map->metallic;
    if (is_ggx(material)) material.pbr.roughness *= map->roughness;
  }
  if (const auto& map = draft.maps[of_glossiness]) bake_glossiness(map->glossiness, reading, material);
}

}  // namespace lambent
