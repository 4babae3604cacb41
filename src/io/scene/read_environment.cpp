#include "io/scene/read_environment.h"

#include <fmt/core.h>

#include "core/text.h"
#include "image/built_in_environments.h"
#include "io/bytes.h"
#include "io/document/numbers.h"
#include "io/image/image_file.h"
#include "io/material_library.h"
#include "io/mesh/gltf/gltf_file.h"

namespace lambent {
namespace {

std::shared_ptr<const Image> read_environment_image(const Value& value, Reading& reading) {
  if (auto image = read_embedded_image(value, reading)) return image;
  if (is_library_name(read_text(value))) {
    const std::string name = scene_stem(read_text(value));
    const auto& names = built_in_environment_names;
    const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    if (index == names.size()) value.fail("the library has no environment of this name", suggest(name, names));
    return reading.assets.derived_image(name, {}, [&] { return built_in_environment(index); });
  }
  const Path file = read_path(value);
  if (std::ranges::count(built_in_environment_names, read_text(value)) > 0 && stamp_of(file).empty())
    value.fail("there is no such file", "did you mean library:" + read_text(value) + '?');
  reading.findings.files.insert(file);
  reading.findings.environments.insert(file);
  return value.blame([&] { return reading.assets.picture(file); });
}

Images read_faces(const Value& list, Reading& reading) {
  Images faces;
  for (const Value& face : list.elements()) {
    const Image& image = *faces.emplace_back(read_environment_image(face, reading));
    if (image.width != image.height)
      face.fail(fmt::format("a cube's face is square, and this is {} x {}", image.width, image.height));
  }
  if (faces.size() != 6) list.fail_expecting("six images: +x, -x, +y, -y, +z, -z");
  return faces;
}

}  // namespace

std::shared_ptr<const Image> read_embedded_image(const Value& path, Reading& reading) {
  if (!path || !read_text(path).starts_with("data:")) return nullptr;
  const std::string bytes = data_uri_bytes(path);
  const auto decode = [&] { return decode_image(bytes, "the data URI"); };
  return path.blame([&] { return reading.assets.derived_image(digest_of(bytes), {}, decode); });
}

Keys environment_map_keys() {
  return {other_key("file", "text", "An equirectangular image, or library:NAME."),
          instead_of("file", other_key("faces", "text[]", "The images +x, -x, +y, -y, +z, -z of a cube map.")),
          instead_of("file", other_key("pixels", "array", "Rows from the top, of greys or lists of channels."))};
}

std::shared_ptr<const Environment> read_environment(const Value& value, const Keys& more, Reading& reading) {
  if (value.get_if<List>() != nullptr)
    value.fail("a map is a path or an object, not a list",
               R"(write {"faces": [...]} for a cube map, or {"pixels": [...]})");
  const bool is_object = value.get_if<Members>() != nullptr;
  if (is_object) read_object(value, environment_map_keys() + more);
  if (is_object && value["faces"])
    return reading.assets.environment(read_faces(value["faces"], reading), reading.encoding);
  const auto image = is_object && value["pixels"]
                         ? value["pixels"].blame([&] { return reading.assets.image(read_array(value["pixels"])); })
                         : read_environment_image(is_object ? value["file"] : value, reading);
  if (image->height >= 16 && std::abs(image->width - 2 * image->height) > image->height / 8) {
    reading.findings.warnings.push_back(value.diagnostic(
        fmt::format("this map is {} x {}, and is read as an equirectangular one, which is twice as wide as high",
                    image->width, image->height),
        R"(for a cube map, give its six "faces")"));
  }
  return reading.assets.environment({image}, reading.encoding);
}

Skybox read_skybox(const Value& value, Reading& reading) {
  Skybox skybox;
  if (value) skybox.map = read_environment(value, keys_of(skybox), reading);
  return skybox;
}

Backdrop read_backdrop(const Value& value, const ImageSettings& image, Reading& reading) {
  if (!value) return {};
  Texture map{read_environment_image(value, reading), {.wrap_u = Wrap::clamp, .wrap_v = Wrap::clamp}};
  if (map.image->width > image.width && map.image->height > image.height) {
    map.sampler.filter = Filter::trilinear;
    map.mipmaps = reading.assets.mipmaps(map.image, reading.encoding);
  }
  return {map, image.background};
}

}  // namespace lambent
