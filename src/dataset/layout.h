#pragma once

#include <fmt/format.h>

#include "batch/annotations.h"
#include "dataset/viewpoints.h"
#include "io/scene/write_camera.h"

namespace lambent {

/// What holds for all of a data set.
struct DatasetFacts {
  Strings models;  ///< their names
  Strings labels;  ///< "model", and then objects of the template
  ViewCounts views{};
  bool has_view_variable = false;  ///< the scene changes with the view's number
  double depth_scale = 0;
  LoadedScene surroundings;  ///< the template without a model
  double reach = 0;          ///< how far from the origin its objects go
};

/// One view of one model. Its camera and annotations are blank until it has been rendered.
struct Shot {
  std::size_t model;  ///< an index into the facts'
  int view;
  Split split;
  Path folder;  ///< within the data set
  Calibration camera;
  Annotations annotations;
};

struct TextFile {
  Path name;  ///< within the data set
  std::string text;
};

/// The files that describe these shots, which are in order. The one that readers look for first comes last. Blank shots
/// give the same names.
using Describe = std::vector<TextFile> (*)(const DatasetFacts&, std::span<const Shot>);

/// Where the files of a data set lie, and what they say. Each is in a source of its own, with what its readers assume.
struct Layout {
  std::string_view word;
  std::string_view folder;  ///< a pattern of a model's {name} or its {number}, from 1, and the view's {split}
  std::string_view image;   ///< in that folder, of the {view}; each AOV has the same name in a folder of its own
  std::string_view mask;    ///< likewise, and of the label's {index}
  std::optional<double> depth_scale;  ///< if its readers assume one
  bool takes_labels = false;
  AnnotationRequest (*request)(const DatasetFacts&,
                               const Shot&) = nullptr;  ///< but for the labels; its files are within the data set
  Describe describe_model = nullptr;                    ///< takes all views of one
  Describe describe_all = nullptr;                      ///< takes those of all models that have no view missing
};

extern const Layout nerf_layout;
extern const Layout bop_layout;
extern const Layout colmap_layout;
extern const Layout coco_layout;

/// Then its folders hold for one call alone.
inline bool numbers_models(const Layout& layout) { return layout.folder.find("{number") != std::string_view::npos; }

inline Path view_image(const Layout& layout, int view) {
  return fmt::format(fmt::runtime(layout.image), fmt::arg("view", view));
}

inline Path view_aov(const Layout& layout, int view, const std::string& aov) {
  return aov / view_image(layout, view).filename().replace_extension(aov == "position" ? ".exr" : ".png");
}

inline Path view_mask(const Layout& layout, int view, std::size_t label) {
  return fmt::format(fmt::runtime(layout.mask), fmt::arg("view", view), fmt::arg("index", label));
}

/// To a millionth of a pixel. A template's expressions can give each view another.
inline bool has_same_lens(const Calibration& a, const Calibration& b) {
  return a.size == b.size && glm::length(a.focal - b.focal) + glm::length(a.center - b.center) < 1e-6;
}

/// Long lists are made as text, an entry a line, which takes a fraction of the memory.
inline std::string json_lines(std::string_view brackets, const Strings& entries) {
  return fmt::format("{}\n{}\n{}\n", brackets[0], fmt::join(entries, ",\n"), brackets[1]);
}

}  // namespace lambent
