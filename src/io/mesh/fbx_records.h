#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "io/mesh/model.h"

namespace lambent {

struct FbxRecord {
  std::string_view name;
  std::vector<std::string_view> words;  ///< its texts, and its first few other values, as they are written
  std::vector<double> numbers;          ///< all, also those in arrays
  std::vector<FbxRecord> children;

  /// The first child of that name, or an empty record.
  const FbxRecord& operator[](std::string_view child) const {
    static const FbxRecord absent;
    const auto found = std::ranges::find(children, child, &FbxRecord::name);
    return found == children.end() ? absent : *found;
  }
  [[nodiscard]] std::string_view word(std::size_t i = 0) const { return i < words.size() ? words[i] : ""; }
};

/// Throws InputError for a file that is not sound.
void require_fbx(bool is_sound, const Path& file);

/// The tree of records in a text or binary file. It points into `content`.
FbxRecord parse_fbx_records(std::string_view content, PackedFile& file);

}  // namespace lambent
