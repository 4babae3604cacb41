#pragma once

#include "batch/scene_names.h"
#include "dataset/ledger.h"
#include "dataset/viewpoints.h"

namespace lambent {

/// docs/datasets.md describes them.
struct DatasetOptions {
  std::vector<std::string> models;
  std::string output;
  Layout layout = Layout::nerf;
  int views = 24;
  bool upper_half = false;
  double fov = 40;
  std::optional<double> distance;
  std::optional<double> depth_scale;
  std::optional<int> seed;
  std::optional<std::string> scene;
  std::optional<std::string> size;
  std::optional<int> samples;
  std::optional<std::string> up;
  std::vector<std::string> sets;
  std::vector<std::string> aovs;
  bool allow_missing = false;
};

/// Views of many models, as the tasks of a batch and the files that describe them. It never changes.
class Dataset {
 public:
  /// Finds the models and reads the template, but loads no model. Throws InputError.
  explicit Dataset(DatasetOptions options);

  [[nodiscard]] std::size_t model_count() const { return models_.size(); }

  [[nodiscard]] Task task(std::size_t model, int view) const;

  /// Removes what earlier runs wrote for models and views that are no more, writes the files that describe the whole,
  /// and returns warnings. First it throws InputError if a file is in the way that it did not write.
  [[nodiscard]] std::vector<Diagnostic> prepare(const Records& records) const;

  /// For a model whose views are about to change: removes its poses.
  void open_model(std::size_t model, const Records& records) const;

  /// Writes a model's poses if the records show all its views to be up to date, whichever process rendered them.
  void write_poses(std::size_t model, const Records& records) const;

 private:
  /// Within the data set.
  [[nodiscard]] Path folder_of(std::size_t model) const;
  [[nodiscard]] std::optional<int> seed_of(std::size_t model) const;
  [[nodiscard]] Calibration planned_camera(int view, std::optional<int> seed) const;
  [[nodiscard]] std::string source_of(std::size_t model) const;
  /// As they will be, unless the template changes the image from view to view.
  [[nodiscard]] std::vector<TextFile> planned_poses(std::size_t model) const;
  [[nodiscard]] std::vector<TextFile> summary_files() const;
  /// For this run, with the digests of the earlier ones.
  [[nodiscard]] Ledger ledger_of(std::size_t model, const Records& records) const;
  void require_free_folder(std::size_t model, const Records& records) const;

  DatasetOptions options_;
  std::vector<SceneName> models_;
  std::vector<Override> sets_;  ///< those of every task
  bool takes_view_ = false;     ///< the template has the variable `view`
  ImageSettings image_;
  Viewpoints viewpoints_{};
  std::vector<std::string> aovs_;
  double depth_scale_ = 0;
};

}  // namespace lambent
