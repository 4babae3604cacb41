#include <sys/stat.h>
#include <cstdio>
#include <ctime>
#include <thread>
#include "cli/console.h"
#include "io/asset_cache.h"

namespace lambent {
namespace {

/// The present, by the clock that dates files.
timespec file_clock() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return now;
}

bool is_changed_since(const Path& file, const timespec& time) {
  struct stat status {};
  return stat(file.c_str(), &status) == 0 &&
         std::pair{status.st_ctim.tv_sec, status.st_ctim.tv_nsec} >= std::pair{time.tv_sec, time.tv_nsec};
}

}  // namespace

void watch(const std::function<void(std::set<Path>& files)>& work, bool quiet) {
  for (std::set<Path> files;;) {
    std::map<Path, Stamp> before = stamps_of(files);
    const timespec start = file_clock();
    std::set<Path> used;
    try {
      work(used);
      files.clear();
    } catch (const InputError& error) {
      print_diagnostic(error.diagnostic());
      used.insert(error.diagnostic().place.file);
    } catch (const SystemError& error) {
      print_diagnostic({.message = error.what()});
    }
    files.merge(used);  // after an error the earlier files count too, since the reading stopped short
    std::erase_if(before, [&](const auto& file) { return !files.contains(file.first); });
    for (const auto& [file, stamp] : stamps_of(files))  // one that is new to us may have been saved since it was read
      before.emplace(file, is_changed_since(file, start) ? "unknown" : stamp);
    if (!quiet) print_status("watching for changes; Ctrl-C ends it");
    static_cast<void>(std::fflush(stdout));
    while (!any_changed(before)) std::this_thread::sleep_for(between_looks_at_files);
    settled_stamps(files);
  }
}

}  // namespace lambent
