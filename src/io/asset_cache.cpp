#include "io/asset_cache.h"

#include <fmt/core.h>
#include <algorithm>
#include <thread>
#include <utility>

#include "io/document/json.h"
#include "io/image/image_file.h"
#include "io/material_library.h"
#include "io/mesh/companions.h"
#include "io/mesh/rig.h"

namespace lambent {
namespace {

std::size_t bytes_of(const Node& root) { return 20 * root.spot.source->text.size(); }
std::size_t bytes_of(const Image& image) { return pixel_count(image) * pixel_bytes(image.format); }
std::size_t bytes_of(const Matches& matches) { return 100 * matches.files.size(); }
std::size_t bytes_of(const Mipmaps& levels) { return levels.empty() ? 0 : 2 * bytes_of(levels[0]); }

std::size_t bytes_of(const Environment& /*environment*/) { return std::size_t{4} << 20U; }  // its tables, at most

std::size_t bytes_of(const Mesh& mesh) {
  constexpr std::size_t per_triangle = 120;  // mostly its share of the BVH
  return per_triangle * mesh.triangles.size() + sizeof(Vec3f) * (mesh.positions.size() + mesh.normals.values.size() +
                                                                 mesh.uvs.values.size() + mesh.colors.values.size());
}

std::size_t bytes_of(const Model& model) {
  std::size_t bytes = 0;
  std::set<const std::string*> images;
  for (const ModelPart& part : model.parts) bytes += bytes_of(*part.mesh);
  for (const ModelMaterial& material : model.materials) {
    for (const std::optional<MapDraft>& map : material.draft.maps) {
      if (map && map->embedded && images.insert(map->embedded.get()).second) bytes += map->embedded->size();
    }
  }
  return bytes;
}

std::string address_of(const std::shared_ptr<const void>& asset) { return fmt::format("{}", asset.get()); }

std::string addresses_of(const Images& images) {
  std::string addresses;
  for (const auto& image : images) addresses += ' ' + address_of(image);
  return addresses;
}

template <typename Asset>
std::shared_ptr<const Asset> as_shared(Asset asset) {
  return std::make_shared<const Asset>(std::move(asset));
}

}  // namespace

template <typename Make>
auto AssetCache::find_or_make(const std::string& key, std::shared_ptr<const void> source, const Make& make) {
  using Asset = std::remove_reference_t<decltype(*make(std::declval<std::map<Path, Stamp>&>()))>;
  // However small, an asset pins the heap between the large blocks that renders have freed: from 90 to 225 KB of it.
  constexpr std::size_t overhead = std::size_t{256} << 10U;
  std::unique_lock lock{mutex_};
  if (const auto found = entries_.find(key); found != entries_.end()) {
    Entry& entry = found->second;
    by_use_.erase({std::exchange(entry.last_used, trims_), key});
    by_use_.emplace(trims_, found->first);
    if (std::exchange(entry.last_checked, refreshes_) == refreshes_ || !any_changed(entry.files))
      return std::static_pointer_cast<const Asset>(entry.asset);
    drop(found);
  }
  Entry entry{.source = std::move(source), .last_used = trims_, .last_checked = refreshes_};
  lock.unlock();  // other assets load meanwhile; if two threads make this one, both get the first
  const std::shared_ptr<const Asset> made = make(entry.files);
  entry.asset = made;
  entry.bytes = overhead + key.size() + bytes_of(*made);
  lock.lock();
  const auto [place, is_new] = entries_.emplace(key, std::move(entry));
  if (is_new) {
    by_use_.emplace(place->second.last_used, place->first);
    bytes_ += place->second.bytes;
  }
  return std::static_pointer_cast<const Asset>(place->second.asset);
}

void AssetCache::drop(Entries::iterator entry) {
  by_use_.erase({entry->second.last_used, entry->first});
  bytes_ -= entry->second.bytes;
  entries_.erase(entry);
}

std::shared_ptr<const Node> AssetCache::document(const Path& file) {
  const std::string key = file_key(file);
  if (stand_ins_.documents.contains(key)) return stand_ins_.documents.at(key);
  return find_or_make("document " + key, nullptr, [&](auto& files) {
    files[file] = stamp_of(file);
    return as_shared(is_library_name(file.string()) ? parse_json_text(file, std::string{library_text(file.string())})
                                                    : read_json_file(file));
  });
}

std::shared_ptr<const Model> AssetCache::model(const Path& file) {
  const std::string key = file_key(file);
  if (stand_ins_.models.contains(key)) return stand_ins_.models.at(key);
  return find_or_make("model " + key, nullptr, [&](auto& files) {
    files[file] = stamp_of(file);
    auto model = as_shared(read_model(file));
    for (const Path& companion : model->files) files[companion] = stamp_of(companion);
    files.insert(model->missed.begin(), model->missed.end());
    return model;
  });
}

std::shared_ptr<const Model> AssetCache::pose(const std::shared_ptr<const Model>& model, std::size_t animation,
                                              double seconds) {
  const double time = std::clamp(seconds, 0.0, model->animations.at(animation).seconds);
  const std::string family = fmt::format("pose {} {} {} ", address_of(model), animation, time == 0);
  const std::string key = fmt::format("{}{}", family, time);
  {
    const std::scoped_lock lock{mutex_};
    const auto earlier = entries_.lower_bound(family);
    if (earlier != entries_.end() && earlier->first.starts_with(family) && earlier->first != key) drop(earlier);
  }
  const Rig& rig = *model->rig;
  return find_or_make(key, model, [&](auto&) {
    Model pose = posed(rig, rig.animations[animation], time);
    mend_damage(pose);
    return as_shared(std::move(pose));
  });
}

std::shared_ptr<const Image> AssetCache::image(const MapDraft& map) {
  if (map.pixels) return map.pixels;
  const std::string key = "image " + (map.embedded ? address_of(map.embedded) : file_key(map.file));
  return find_or_make(key, map.embedded, [&](auto& files) {
    if (!map.embedded) files[map.file] = stamp_of(map.file);
    return as_shared(map.embedded ? decode_image(*map.embedded, map.file)
                                  : decode_image(read_file(map.file, limits::asset_bytes), map.file));
  });
}

std::shared_ptr<const Image> AssetCache::picture(const Path& file) {
  return find_or_make("picture " + file_key(file), nullptr, [&](auto& files) {
    files[file] = stamp_of(file);
    return as_shared(read_image(file));
  });
}

std::shared_ptr<const Matches> AssetCache::picture_files(const Path& pattern) {
  return find_or_make(fmt::format("files {} as {}", file_key(pattern), pattern.string()), nullptr, [&](auto& files) {
    Matches matches = match_files(pattern);
    std::erase_if(matches.files, std::not_fn(is_picture_file));
    files = matches.folders;
    return as_shared(std::move(matches));
  });
}

std::shared_ptr<const Image> AssetCache::image(const SharedArray& pixels) {
  return find_or_make("image " + address_of(pixels), pixels, [&](auto&) { return as_shared(image_of(*pixels)); });
}

bool AssetCache::has_image(const Path& file) {
  const std::string key = "image " + file_key(file);
  const std::scoped_lock lock{mutex_};
  const auto found = entries_.find(key);
  return found != entries_.end() && found->second.last_checked == refreshes_;
}

std::shared_ptr<const Image> AssetCache::derived_image(std::string_view purpose, const Images& sources,
                                                       const std::function<Image()>& make) {
  const std::string key = fmt::format("derived image {}{}", purpose, addresses_of(sources));
  return find_or_make(key, as_shared(sources), [&](auto&) { return as_shared(make()); });
}

std::shared_ptr<const Environment> AssetCache::environment(const Images& images, Encoding encoding) {
  const std::string key = fmt::format("environment {} {}{}", encoding.is_srgb, encoding.gamma, addresses_of(images));
  return find_or_make(key, nullptr, [&](auto&) { return std::make_shared<const Environment>(images, encoding); });
}

std::shared_ptr<const Mipmaps> AssetCache::mipmaps(const std::shared_ptr<const Image>& source, Encoding encoding) {
  const std::string key = fmt::format("mipmaps {} {} {}", address_of(source), encoding.is_srgb, encoding.gamma);
  return find_or_make(key, source, [&](auto&) { return as_shared(make_mipmaps(*source, encoding)); });
}

std::shared_ptr<const Mesh> AssetCache::mesh(const std::string& key, const std::function<Mesh()>& make,
                                             const std::shared_ptr<const void>& source) {
  return find_or_make("mesh " + key, source, [&](auto&) { return as_shared(make()); });
}

std::shared_ptr<const Mesh> AssetCache::derived_mesh(const std::shared_ptr<const Mesh>& source,
                                                     std::string_view purpose,
                                                     const std::function<std::shared_ptr<const Mesh>()>& make) {
  return find_or_make(fmt::format("derived {} {}", address_of(source), purpose), source, [&](auto&) { return make(); });
}

void AssetCache::refresh() {
  const std::scoped_lock lock{mutex_};
  ++refreshes_;
}

void AssetCache::trim(std::size_t most_bytes) {
  const std::scoped_lock lock{mutex_};
  while (bytes_ > most_bytes && by_use_.begin()->first < trims_) drop(entries_.find(by_use_.begin()->second));
  ++trims_;
}

std::map<Path, Stamp> stamps_of(const std::set<Path>& files) {
  std::map<Path, Stamp> stamps;
  for (const Path& file : files) stamps[file] = stamp_of(file);
  return stamps;
}

bool any_changed(const std::map<Path, Stamp>& files) {
  return std::ranges::any_of(files, [](const auto& file) { return has_changed(file.first, file.second); });
}

std::map<Path, Stamp> settled_stamps(const std::set<Path>& files, int most_looks) {
  for (int look = 1;; ++look) {
    std::map<Path, Stamp> stamps = stamps_of(files);
    std::this_thread::sleep_for(between_looks_at_files);
    if (look == most_looks || !any_changed(stamps)) return stamps;
  }
}

}  // namespace lambent
