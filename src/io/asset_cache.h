#pragma once

#include <chrono>
#include <climits>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include "image/image.h"
#include "io/document/node.h"
#include "io/file_patterns.h"
#include "io/material_draft.h"
#include "io/mesh/model.h"

namespace lambent {

using Images = std::vector<std::shared_ptr<const Image>>;

/// Loads or makes each asset once, so that objects, frames and overrides share it. Any thread may call it.
class AssetCache {
 public:
  std::shared_ptr<const Node> document(const Path& file);
  std::shared_ptr<const Model> model(const Path& file);

  /// The parts, cameras and lights of a model at a moment of one of its animations. Only the pose at time 0 and the
  /// latest other one are kept.
  std::shared_ptr<const Model> pose(const std::shared_ptr<const Model>& model, std::size_t animation, double seconds);

  std::shared_ptr<const Image> image(const MapDraft& map);
  std::shared_ptr<const Image> image(const SharedArray& pixels);
  std::shared_ptr<const Image> picture(const Path& file);  ///< upright, unlike a map's image
  std::shared_ptr<const Matches> picture_files(const Path& pattern);
  std::shared_ptr<const Environment> environment(const Images& images, Encoding encoding);
  std::shared_ptr<const Mipmaps> mipmaps(const std::shared_ptr<const Image>& source, Encoding encoding);

  /// An image that is made from `sources`, once for each purpose, which says all else that `make` depends on.
  std::shared_ptr<const Image> derived_image(std::string_view purpose, const Images& sources,
                                             const std::function<Image()>& make);

  /// A mesh that is not a file's. `key` says all that `make` depends on. If it holds addresses, `source`
  /// keeps what lies there alive.
  std::shared_ptr<const Mesh> mesh(const std::string& key, const std::function<Mesh()>& make,
                                   const std::shared_ptr<const void>& source = nullptr);

  /// A mesh that is made from `source`, once for each purpose. `make` may return the source itself.
  std::shared_ptr<const Mesh> derived_mesh(const std::shared_ptr<const Mesh>& source, std::string_view purpose,
                                           const std::function<std::shared_ptr<const Mesh>()>& make);

  /// Whether the image in that file is loaded and will not be read again before the next `refresh`.
  bool has_image(const Path& file);

  /// What `document` and `model` give in place of some files' content, by `file_key`.
  struct StandIns {
    std::map<Path, std::shared_ptr<const Node>> documents;
    std::map<Path, std::shared_ptr<const Model>> models;
  };

  /// Replaces the stand-ins. No other call may be under way.
  void use(StandIns stand_ins) { stand_ins_ = std::move(stand_ins); }

  /// Files are taken not to change between calls of this. After it, an asset whose files have changed is loaded again.
  void refresh();

  /// Drops the assets that were used longest ago, until the rest need at most about that much memory with their BVHs.
  /// Those used since the last `trim` stay.
  void trim(std::size_t most_bytes);

 private:
  struct Entry {
    std::shared_ptr<const void> asset;
    std::shared_ptr<const void> source;  ///< kept alive, since its address is in the key
    std::map<Path, Stamp> files;
    std::size_t bytes = 0;
    std::size_t last_used = 0;     ///< the number of trims by then
    std::size_t last_checked = 0;  ///< the number of refreshes when its files were last looked at
  };

  /// `make` returns the asset, and adds the files that it reads to its argument.
  template <typename Make>
  auto find_or_make(const std::string& key, std::shared_ptr<const void> source, const Make& make);

  using Entries = std::map<std::string, Entry, std::less<>>;

  /// `mutex_` must be held.
  void drop(Entries::iterator entry);

  StandIns stand_ins_;
  std::mutex mutex_;
  Entries entries_;
  std::set<std::pair<std::size_t, std::string_view>> by_use_;  ///< the `last_used` and the key of each entry
  std::size_t bytes_ = 0;                                      ///< of all entries
  std::size_t refreshes_ = 0;
  std::size_t trims_ = 0;
};

std::map<Path, Stamp> stamps_of(const std::set<Path>& files);

/// Whether any of the files has another stamp by now, or one has turned up where a search missed it.
bool any_changed(const std::map<Path, Stamp>& files);

/// Asking for stamps, unlike being notified, also works on a network disk and for a file that does not exist yet.
inline constexpr std::chrono::milliseconds between_looks_at_files{50};

/// The stamps once no editor seems to be writing any of the files, or after so many looks.
std::map<Path, Stamp> settled_stamps(const std::set<Path>& files, int most_looks = INT_MAX);

}  // namespace lambent
