#pragma once

#include "batch/runner.h"

namespace lambent {

inline std::size_t count_of(const BatchResult& result, Status status) {
  return static_cast<std::size_t>(std::ranges::count(result.tasks, status, &TaskResult::status));
}

/// docs/batches.md lists the fields.
Json batch_json(const FinishedBatch& batch);

bool is_batch_report(const Path& file);

/// The results in a JSON report; none if it is missing or damaged.
BatchResult read_batch_report(const Path& file);

/// Up to `most` of the tasks that have an image, with a fair share for each scene and for each set of overrides.
std::vector<std::size_t> sample_of_tasks(const Tasks& tasks, const BatchResult& result, std::size_t most);

/// A small JPEG, in base 64.
std::string thumbnail_text(const Image& image);

/// The page of a batch's or a suite's JSON report, with the thumbnails of each of its tasks or pairs.
std::string index_page(const std::string& title, const Json& report, const Json& thumbnails, const Path& file);

/// One page that lists the tasks, with thumbnails. It links to the images as seen from `file`, its own name.
std::string batch_page(const FinishedBatch& batch, const Path& file);

}  // namespace lambent
