#include "io/image/frame_files.h"

#include "io/image/image_file.h"

namespace lambent {
namespace {

Path aov_file(Path image, const std::string& name) { return image.replace_extension("." + name + ".exr"); }

/// How a plane is called among the image's own channels.
std::string channel_name(const Aov& aov, const Plane& plane) {
  if (aov.name == "depth") return plane.name;
  return aov.planes.size() == 1 ? aov.name : aov.name + "." + plane.name;
}

}  // namespace

std::vector<Path> frame_files(const Path& image, std::span<const std::string> aovs) {
  std::vector files{image};
  for (const std::string& name : extension_of(image) == ".exr" ? aovs.first(0) : aovs)
    files.push_back(aov_file(image, name));
  return files;
}

void write_frame(const Path& file, const Image& image, const FileFormat& format, Encoding encoding,
                 std::vector<Aov> aovs) {
  std::vector<Plane> planes;
  for (Aov& aov : aovs) {
    if (format.type != FileType::exr) {
      write_image(aov_file(file, aov.name), {image.width, image.height}, {FileType::exr}, Encoding::linear, aov.planes);
      continue;
    }
    for (Plane& plane : aov.planes) planes.push_back({channel_name(aov, plane), plane.exact, std::move(plane.values)});
  }
  write_image(file, image, format, encoding, planes);
}

}  // namespace lambent
