#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>

#include "image/image.h"
#include "io/document/node.h"
#include "io/material_draft.h"
#include "io/mesh/model.h"

namespace lambent {

/// Loads or makes each asset once, so that objects, frames and overrides share it. Files are taken not to change
/// while it lives. Any thread may call it.
class AssetCache {
 public:
  std::shared_ptr<const Node> document(const Path& file);
  std::shared_ptr<const Model> model(const Path& file);
  std::shared_ptr<const Image> image(const MapDraft& map);
  std::shared_ptr<const Mipmaps> mipmaps(const MapDraft& map, Encoding encoding);

  /// A mesh that is not a file's. `key` says all that `make` depends on.
  std::shared_ptr<const Mesh> mesh(const std::string& key, const std::function<Mesh()>& make);

  /// As above, for a `make` that may return a mesh which exists already.
  std::shared_ptr<const Mesh> shared_mesh(const std::string& key,
                                          const std::function<std::shared_ptr<const Mesh>()>& make);

 private:
  template <typename Asset>
  using Shelf = std::map<std::string, std::shared_ptr<const Asset>>;

  template <typename Asset, typename Make>
  std::shared_ptr<const Asset> find_or_make(const std::string& key, const Make& make);

  std::mutex mutex_;
  std::tuple<Shelf<Node>, Shelf<Model>, Shelf<Image>, Shelf<Mipmaps>, Shelf<Mesh>> shelves_;
};

/// The same for all spellings of one path.
std::string file_key(const Path& file);

}  // namespace lambent
