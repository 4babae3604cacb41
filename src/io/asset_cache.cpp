#include "io/asset_cache.h"

#include <fmt/core.h>

#include "io/document/json.h"
#include "io/image/image_file.h"

namespace lambent {

template <typename Asset, typename Make>
std::shared_ptr<const Asset> AssetCache::find_or_make(const std::string& key, const Make& make) {
  auto& shelf = std::get<Shelf<Asset>>(shelves_);
  std::unique_lock lock{mutex_};
  if (const auto found = shelf.find(key); found != shelf.end()) return found->second;
  lock.unlock();  // other assets load meanwhile; if two threads make this one, both get the first
  std::shared_ptr<const Asset> made;
  if constexpr (std::is_same_v<decltype(make()), Asset>) {
    made = std::make_shared<const Asset>(make());
  } else {
    made = make();
  }
  lock.lock();
  return shelf.emplace(key, std::move(made)).first->second;
}

std::shared_ptr<const Node> AssetCache::document(const Path& file) {
  return find_or_make<Node>(file_key(file), [&] { return read_json_file(file); });
}

std::shared_ptr<const Model> AssetCache::model(const Path& file) {
  return find_or_make<Model>(file_key(file), [&] { return read_model(file); });
}

std::shared_ptr<const Image> AssetCache::image(const MapDraft& map) {
  return find_or_make<Image>(file_key(map.file), [&] {
    return map.embedded ? decode_image(*map.embedded, map.file.string()) : read_image(map.file);
  });
}

std::shared_ptr<const Mipmaps> AssetCache::mipmaps(const MapDraft& map, Encoding encoding) {
  return find_or_make<Mipmaps>(fmt::format("{} {} {}", file_key(map.file), encoding.is_srgb, encoding.gamma),
                               [&] { return make_mipmaps(*image(map), encoding); });
}

std::shared_ptr<const Mesh> AssetCache::mesh(const std::string& key, const std::function<Mesh()>& make) {
  return find_or_make<Mesh>(key, make);
}

std::shared_ptr<const Mesh> AssetCache::shared_mesh(const std::string& key,
                                                    const std::function<std::shared_ptr<const Mesh>()>& make) {
  return find_or_make<Mesh>(key, make);
}

std::string file_key(const Path& file) {
  // The name itself is not resolved: two links to one model may have different materials beside them.
  std::error_code error;
  const Path folder = std::filesystem::weakly_canonical(std::filesystem::absolute(file).parent_path(), error);
  return error ? file : folder / file.filename();
}

}  // namespace lambent
