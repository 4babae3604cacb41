#include "diagnose/mistakes/mistake_list.h"

#include <map>

namespace lambent {
namespace {

/// Moves the key's value by `change`, and with it those that follow it. A shininess moves by a factor.
Vec3 move_key(const Keys& keys, const Key& key, const Vec3& change) {
  const Vec3 right = value_of(key);
  Vec3 fitted = key.name == "shininess" ? right * glm::exp(glm::clamp(change, -12.0, 12.0)) : right + change;
  fitted =
      key.kind == ParameterKind::direction ? unit_or_zero(fitted) : glm::clamp(fitted, key.range.low, key.range.high);
  key.field.set(fitted);
  for (const Key& other : std::span{keys}.first(key.kind == ParameterKind::color ? keys.size() : 0)) {
    if (other.follows && other.follows.get() == fitted && other.field.get() == right) other.field.set(fitted);
  }
  return fitted;
}

}  // namespace

std::vector<Mistake> mistakes_for(const Evidence& evidence) {
  MistakeList list{evidence};
  for (const auto list_some :
       {list_image_mistakes, list_camera_mistakes, list_coverage_mistakes, list_common_shading_mistakes,
        list_texture_mistakes, list_light_mistakes, list_material_mistakes, list_vector_mistakes, list_factor_mistakes})
    list_some(list);
  return std::move(list.mistakes);
}

Form& MistakeList::fit(Fitting fitting, std::function<Cause(Guess&, const FormValues&)> make) {
  return mistakes.back().forms.emplace_back(Form{std::move(make), std::move(fitting)});
}

Form& MistakeList::add(std::function<Cause(Guess&)> make) {
  return fit({}, [make = std::move(make)](Guess& guess, const FormValues&) { return make(guess); });
}

Form& MistakeList::add(Cause cause, std::function<void(Guess&)> change) {
  return add([cause = std::move(cause), change = std::move(change)](Guess& guess) {
    change(guess);
    return cause;
  });
}

Form& MistakeList::add(Cause cause, const std::function<void(ShaderSteps&)>& change) {
  return add(std::move(cause), [=](Guess& guess) { change(steps_of(guess)); });
}

Form& MistakeList::add(Cause cause, const std::function<void(Varyings&)>& change) {
  return add(std::move(cause), [=](Guess& guess) { change(guess.varyings); });
}

Form& MistakeList::add(Cause cause, const std::function<void(Material&)>& change) {
  return add(std::move(cause), [=](Guess& guess) { std::ranges::for_each(guess.scene.materials, change); });
}

Form& MistakeList::add(Cause cause, const std::function<void(Light&)>& change) {
  return add(std::move(cause), [=](Guess& guess) {
    for (Light& light : guess.scene.lights) {
      if (has_one_direction(light)) change(light = in_world(light, guess.scene.camera));
    }
  });
}

Form& MistakeList::add(Cause cause, const MapKinds& kinds, const std::function<void(Texture&)>& change) {
  return add(std::move(cause), [=](Guess& guess) { change_maps(guess, kinds, change); });
}

std::vector<std::size_t> lights_to_try(const Scene& scene, Factor factor) {
  constexpr std::size_t most = 8;  // as in a fixed pipeline; more would only slow the search
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < scene.lights.size() && indices.size() < most; ++i) {
    const Light& light = scene.lights[i];
    const bool fades = light.attenuation != Vec3{1, 0, 0} || light.decay != 0 || light.range != infinity;
    if (factor == Factor::attenuation && !(has_position(light) && fades)) continue;
    if (factor == Factor::spot && light.type != LightType::spot) continue;
    if (factor == Factor::shadow && !(scene.shading.shadows && light.shadows)) continue;
    if (has_one_direction(light)) indices.push_back(i);
  }
  return indices;
}

void fit_keys(MistakeList& list, std::string_view owner, const std::string& subject,
              const std::function<Keys(Scene&)>& keys_in, const Words& names, const Fitting& fitting) {
  list.fit(fitting, [=](Guess& guess, const FormValues& value) {
    const Keys keys = keys_in(guess.scene);
    Cause cause{.subject = subject, .is_slight = true};
    std::vector<std::string> phrases;
    for (const std::string_view name : names) {
      if (std::ranges::count(keys, name, &Key::name) == 0) continue;  // another mistake has changed a light's type
      const Key& key = *std::ranges::find(keys, name, &Key::name);
      const bool is_number = key.kind == ParameterKind::number;
      const Vec3 right = value_of(key);
      const Vec3 fitted =
          move_key(keys, key, is_number ? Vec3{value.at(cause.value.size())} : triple_at(value, cause.value.size()));
      const double change = glm::distance(fitted, right);
      std::copy_n(&fitted.x, is_number ? 1 : 3, std::back_inserter(cause.value));
      cause.is_slight = cause.is_slight && key.kind == ParameterKind::color && change < glm::length(right) / 100;
      phrases.push_back(
          is_number ? fmt::format("{} {:.3g}, not {:.4g}", name, fitted.x, right.x)
                    : fmt::format("{} {}, not {}", name, fitted_text(fitted, 3 * change), vector_text(right, 3)));
    }
    cause.message =
        fmt::format("The {}{}{} has {}.", owner, subject.empty() ? "" : " ", subject, fmt::join(phrases, ", and "));
    return cause;
  });
}

void add_other_texels(MistakeList& list, const Cause& cause, const MapKinds& kinds,
                      const std::function<Vec4(const Image&, const Pixel&)>& texel_at) {
  std::map<const Image*, std::shared_ptr<const Image>> copies;
  std::size_t texels = 0;
  Guess right = list.evidence.faithful;
  change_maps(right, kinds, [&](const Texture& map) {
    if (copies.emplace(map.image.get(), nullptr).second) texels += pixel_count(*map.image);
  });
  if (texels == 0 || texels > most_copied_texels) return;
  for (auto& [image, copy] : copies)
    copy = std::make_shared<const Image>(
        painted_image(image->width, image->height, image->format, std::bind_front(texel_at, std::cref(*image))));
  list.add(cause, kinds, [copies](Texture& map) {
    if (copies.contains(map.image.get())) map.image = copies.at(map.image.get());
  });
}

Vec4 swizzled_texel(std::string_view letters, const Image& image, const Pixel& pixel) {
  const Vec4 texel = stored_values(image, pixel);
  const glm::ivec3 from = channels_named(letters);
  const auto channel = [&](int c) { return c < 0 ? 0 : texel[c]; };
  return {channel(from.x), channel(from.y), channel(from.z), texel.w};
}

void add_normal_rule(MistakeList& list, std::string_view how, const MatrixRule& rule) {
  for (const bool at_vertices : {false, true}) {
    list.add({fmt::format("Normals {}.", how)}, [=](Varyings& varyings) {
      varyings.normal_matrix = rule;
      varyings.normals_unit_at_vertices = at_vertices;
    });
  }
  if (!has_normal_maps(list.scene)) return;
  list.add({fmt::format("Normals and tangents {}.", how)}, [=](Varyings& varyings) {
    varyings.normal_matrix = varyings.tangent_matrix = rule;
    varyings.normals_unit_at_vertices = true;
    varyings.bend = right_bend;
  });
}

}  // namespace lambent
