#include "batch/batch_report.h"

#include <fstream>
#include <glm/ext/vector_common.hpp>

#include "compare/compared_image.h"
#include "core/limits.h"
#include "core/parallel.h"
#include "io/bytes.h"
#include "io/image/image_file.h"

namespace lambent {
namespace {

/// Over grey, as a viewer would show the file.
Image thumbnail_of(const Image& image) {
  constexpr int side = 160;
  const int step = (std::max(image.width, image.height) + side - 1) / side;
  const Encoding shown = image.format.type == ChannelType::float32 ? Encoding::srgb : Encoding::linear;
  return painted_image((image.width + step - 1) / step, (image.height + step - 1) / step, {}, [&](const Pixel& pixel) {
    Vec3 sum{0};
    for (int k = 0; k < step * step; ++k) {
      const Pixel source = glm::min(pixel * step + Pixel{k % step, k / step}, Pixel{image.width, image.height} - 1);
      const Vec4 value = glm::fclamp(stored_values(image, source), 0.0, 1.0);  // NaN becomes 0
      sum += glm::mix(Vec3{0.2}, Vec3{value}, value.w);
    }
    const Vec3 mean = sum / (1.0 * step * step);
    return Vec4{encode(mean.x, shown), encode(mean.y, shown), encode(mean.z, shown), 1};
  });
}

std::string thumbnail_of_file(const Path& file) {
  try {
    return thumbnail_text(read_image(file));
  } catch (const InputError&) {
    return {};  // it has gone since
  }
}

/// Lets groups of tasks take turns to put one forward, in the order of `candidates`. Lowers each task's entry in
/// `turns` to the turn in which it comes up.
void take_turns(const Tasks& tasks, std::span<const std::size_t> candidates, std::span<std::size_t> turns,
                const std::function<std::string(const Task&)>& group_of) {
  std::map<std::string, std::vector<std::size_t>> groups;
  for (const std::size_t i : candidates) groups[group_of(tasks[i])].push_back(i);
  for (const auto& [name, members] : groups) {
    for (std::size_t round = 0; round < members.size(); ++round)
      turns[members[round]] = std::min(turns[members[round]], (round + 1) * groups.size());
  }
}

}  // namespace

std::string thumbnail_text(const Image& image) {
  return to_base64(encode_image(thumbnail_of(image), {FileType::jpeg}, Encoding::srgb));
}

Json batch_json(const FinishedBatch& batch) {
  const auto& [title, tasks, result, seconds] = batch;
  Json list = Json::array();
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const Task& task = tasks[i];
    list.push_back({{"scene", task.scene.string()},
                    {"output", task.output.string()},
                    {"frame", task.scene_options.frame.value_or(0)},
                    {"set", json_list(task.scene_options.sets, [](const Override& set) { return set.assignment; })}});
    list.back().update(result_json(result.tasks[i]));
  }
  return {{"rendered", count_of(result, Status::rendered)},
          {"skipped", count_of(result, Status::skipped)},
          {"failed", count_of(result, Status::failed)},
          {"pending", count_of(result, Status::pending)},
          {"disk_full", result.disk_full},
          {"seconds", seconds},
          {"tasks", std::move(list)}};
}

bool is_batch_report(const Path& file) {
  constexpr std::string_view opening = "{\n  \"rendered\": ";
  std::string start(opening.size(), ' ');
  return extension_of(file) == ".json" && is_regular_file(file) &&
         std::ifstream{file}.read(start.data(), std::ssize(start)) && start == opening;
}

BatchResult read_batch_report(const Path& file) {
  try {
    const Json json = Json::parse(std::ifstream{file});
    BatchResult result{.disk_full = json.at("disk_full")};
    for (const Json& task : json.at("tasks")) result.tasks.push_back(result_from(task));
    return result;
  } catch (const Json::exception&) {
    return {};
  }
}

std::vector<std::size_t> sample_of_tasks(const Tasks& tasks, const BatchResult& result, std::size_t most) {
  std::vector<std::size_t> sample;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    if (left_an_image(result.tasks[i])) sample.push_back(i);
  }
  if (sample.size() <= most) return sample;
  // Steps of the golden ratio spread evenly, and fall in step with no pattern of the jobs file.
  std::ranges::sort(sample, {}, [](std::size_t i) { return static_cast<std::uint32_t>(i) * 0x9E3779B9U; });
  std::vector<std::size_t> turns(tasks.size(), SIZE_MAX);
  take_turns(tasks, sample, turns, [](const Task& task) { return task.scene.string(); });
  take_turns(tasks, sample, turns, [](const Task& task) {
    std::string variant;
    for (const Override& set : task.scene_options.sets) variant += set.assignment + '\n';
    return variant;
  });
  std::ranges::stable_sort(sample, {}, [&](std::size_t i) { return turns[i]; });
  sample.resize(most);
  return sample;
}

std::string batch_page(const FinishedBatch& batch, const Path& file) {
  const Tasks& tasks = batch.tasks;
  const std::vector<std::size_t> sample = sample_of_tasks(tasks, batch.result, limits::thumbnails);
  std::vector<std::string> thumbnails(tasks.size());
  parallel_for(sample.size(),
               [&](std::size_t k) { thumbnails[sample[k]] = thumbnail_of_file(tasks[sample[k]].output); });
  return index_page(batch.title, batch_json(batch), thumbnails, file);
}

std::string index_page(const std::string& title, const Json& report, const Json& thumbnails, const Path& file) {
  const Path here = std::filesystem::current_path();
  const Path base = here.lexically_relative((here / file).lexically_normal().parent_path());
  const char* const page =
#include "batch.html.inc"
      ;
  return fill_page(page, to_text({{"title", title}, {"report", report}, {"thumbnails", thumbnails}, {"base", base}}));
}

}  // namespace lambent
