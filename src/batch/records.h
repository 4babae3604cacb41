#pragma once

#include <map>

#include "batch/task.h"

namespace lambent {

/// Where a batch notes what its images were made from. Each task has a file of its own, written whole, so shards need
/// no lock.
struct Records {
  Path folder;
  Path jobs_folder;  ///< absolute; a record is named after its output as seen from here
  Path current_folder;
  std::string renderer;  ///< a digest of the program
};

/// Without a `folder`, they lie in `home`, the folder of the jobs file. `program` is the lambent that renders.
Records records_for(const Path& home, const std::optional<Path>& folder, const Path& program);

/// A digest for each part of what an image is made from, by a name that fits "... changed". No path of a folder is in
/// it, and nothing that a picture cannot show: comments, layout, and materials that are not in use.
using Content = std::map<std::string, std::string>;

struct FileState {
  Stamp stamp;
  std::string digest;
};

struct Record {
  std::string task;              ///< as `task_digest` gives it
  std::map<Path, Stamp> inputs;  ///< absolute; also the places where a file was looked for in vain
  Content content;
  std::vector<std::pair<Path, FileState>> outputs;  ///< absolute
  std::vector<std::string> warnings;
  std::optional<Calibration> camera;  ///< early records lack it
  Annotations annotations;
};

Path record_file(const Records& records, const Path& image);

/// Of all that the task says, where it runs, and the renderer.
std::string task_digest(const Records& records, const Task& task);

/// Empty if there is none, or it is damaged or of another version.
std::optional<Record> read_record(const Records& records, const Path& image);

void write_record(const Records& records, const Path& image, const Record& record);

/// The files that the record of an image lists, with their digests. They lie beside the image as they did then, even if
/// the folder has been moved or copied.
std::map<Path, std::string> recorded_files(const Record& record, const Path& image);

/// Has the guard vouch for those.
void vouch_for_recorded(Guard& guard, const std::optional<Record>& record, const Path& image);

/// Removes those that are still as they were written, but for the guard's inputs and the ones to `keep`.
void remove_recorded(const Guard& guard, const Record& record, const Path& image, std::span<const Path> keep = {});

/// Whether no file has been touched since this very task was recorded. That proves it up to date without reading one.
bool is_untouched(const Records& records, const Task& task, const Record& record);

/// Why `files` are not what `content` would give, or empty if they are.
std::string why_outdated(const Record& record, const Content& content, std::span<const Path> files);

}  // namespace lambent
