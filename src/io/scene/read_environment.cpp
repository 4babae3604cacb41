#include "io/scene/read_environment.h"

#include <fmt/core.h>

#include <cmath>

#include "core/text.h"
#include "image/built_in_environments.h"
#include "io/bytes.h"
#include "io/document/numbers.h"
#include "io/image/image_file.h"
#include "io/material_library.h"
#include "io/mesh/gltf/gltf_file.h"

namespace lambent {
namespace {

Path picked_file(const Value& path, const Value& pick, Reading& reading) {
  const double number = read_number(pick, not_negative);
  if (number >= 1 && number != std::floor(number)) pick.fail_expecting("a share below 1, or a whole number");
  const Path named = read_path(path);
  std::error_code ignored;
  const Path pattern = is_directory(named, ignored) ? named / "**" : named;
  const std::shared_ptr<const Matches> found = path.blame([&] { return reading.assets.picture_files(pattern); });
  reading.findings.files.insert(pattern);
  for (const auto& [folder, stamp] : found->folders) reading.findings.files.insert(folder);
  if (found->files.empty()) {
    if (!is_pattern(named) && pattern == named) path.blame([&] { require_file(named); });
    path.fail(fmt::format("there is no image to pick in {}", named.string()),
              "images are known by their extensions, such as .jpg, .png, .exr and .hdr");
  }
  const auto count = static_cast<double>(found->files.size());
  return found->root /
         found->files.at(static_cast<std::size_t>(number < 1 ? number * count : std::fmod(number, count)));
}

std::shared_ptr<const Image> read_environment_image(const Value& written, Reading& reading) {
  const Value value = path_of_image(written);
  if (auto image = read_embedded_image(value, reading)) return image;
  if (is_library_name(read_text(value))) {
    const std::string name = scene_stem(read_text(value));
    const auto& names = built_in_environment_names;
    const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    if (index == names.size()) value.fail("the library has no environment of this name", suggest(name, names));
    return reading.assets.derived_image(name, {}, [&] { return built_in_environment(index); });
  }
  const Path file = read_image_file(written, reading);
  if (std::ranges::count(built_in_environment_names, read_text(value)) > 0 && stamp_of(file).empty())
    value.fail("there is no such file", "did you mean library:" + read_text(value) + '?');
  if (std::error_code ignored; is_directory(file, ignored))
    value.fail(file.string() + " is a folder", R"(to take one of its images, write {"file": ..., "pick": 0})");
  reading.findings.environments.push_back(file);
  return value.blame([&] { return reading.assets.picture(file); });
}

Images read_faces(const Value& list, Reading& reading) {
  Images faces;
  for (const Value& face : list.elements()) {
    read_text(face);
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

Path read_image_file(const Value& image, Reading& reading) {
  const bool picks = image.get_if<Members>() != nullptr && image["pick"];
  const Path file = picks ? picked_file(image["file"], image["pick"], reading) : read_path(path_of_image(image));
  return *reading.findings.files.insert(file).first;
}

Keys backdrop_keys() { return {required(other_key("file", "text", "An image, relative to this file.")), pick_key()}; }

Keys environment_map_keys() {
  return {other_key("file", "text", "An equirectangular image, or library:NAME."), pick_key(),
          instead_of("file", other_key("faces", "text[]", "The images +x, -x, +y, -y, +z, -z of a cube map.")),
          instead_of("file", other_key("pixels", "array", "Rows from the top, of greys or lists of channels."))};
}

std::shared_ptr<const Environment> read_environment(const Value& value, const Keys& more, Reading& reading) {
  if (value.get_if<List>() != nullptr)
    value.fail("a map is a path or an object, not a list",
               R"(write {"faces": [...]} for a cube map, or {"pixels": [...]})");
  const bool is_object = value.get_if<Members>() != nullptr;
  if (is_object) read_object(value, environment_map_keys() + more);
  if (is_object && value["pick"] && !value["file"]) value["file"].fail_expecting("the folder to pick from");
  if (is_object && value["faces"])
    return reading.assets.environment(read_faces(value["faces"], reading), reading.encoding);
  const auto image = is_object && value["pixels"]
                         ? value["pixels"].blame([&] { return reading.assets.image(read_array(value["pixels"])); })
                         : read_environment_image(value, reading);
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
  if (value.get_if<Members>() != nullptr) read_object(value, backdrop_keys());
  Texture map{read_environment_image(value, reading), {.wrap_u = Wrap::clamp, .wrap_v = Wrap::clamp}};
  if (map.image->width > image.width && map.image->height > image.height) {
    map.sampler.filter = Filter::trilinear;
    map.mipmaps = reading.assets.mipmaps(map.image, reading.encoding);
  }
  return {map, image.background};
}

}  // namespace lambent
