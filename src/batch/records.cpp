#include "batch/records.h"

#include <fstream>

#include "io/bytes.h"
#include "io/scene/write_camera.h"
#include "io/writing.h"

namespace lambent {

constexpr int record_version = 1;

Records records_for(const Path& home, const std::optional<Path>& folder, const Path& program) {
  return {folder.value_or(home / ".lambent-records"),
          std::filesystem::absolute(home / ".").lexically_normal().parent_path(), std::filesystem::current_path(),
          digest_of_file(program)};
}

Path record_file(const Records& records, const Path& image) {
  const Path output = (records.current_folder / image).lexically_normal().lexically_relative(records.jobs_folder);
  return records.folder / (digest_of(output.string()).substr(0, 32) + ".json");
}

std::string task_digest(const Records& records, const Task& task) {
  std::string bytes = records.renderer + records.current_folder.string();
  Json::to_cbor(task_json(task), bytes);
  return digest_of(bytes);
}

std::optional<Record> read_record(const Records& records, const Path& image) {
  try {
    const Json json = Json::parse(std::ifstream{record_file(records, image)});
    if (json.at("version") != record_version) return std::nullopt;
    Record record{.task = json.at("task"), .content = json.at("content"), .warnings = json.at("warnings")};
    for (const Json& input : json.at("inputs")) record.inputs[input.at(0).get<std::string>()] = input.at(1);
    for (const Json& output : json.at("outputs"))
      record.outputs.emplace_back(output.at(0).get<std::string>(), FileState{output.at(1), output.at(2)});
    if (json.contains("camera") && !json["camera"].is_null()) record.camera = calibration_from(json["camera"]);
    if (json.contains("annotations"))
      record.annotations = nlohmann::json::from_cbor(from_base64(json["annotations"].get<std::string>()));
    return record;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

void write_record(const Records& records, const Path& image, const Record& record) {
  const auto input_json = [](const auto& input) { return Json::array({input.first.string(), input.second}); };
  const auto output_json = [](const auto& output) {
    return Json::array({output.first.string(), output.second.stamp, output.second.digest});
  };
  std::string annotations;  // as text, their many numbers would take ten times the room
  nlohmann::json::to_cbor(record.annotations, annotations);
  write_file(Guard{}.given(record_file(records, image), "the record"),
             to_text({{"version", record_version},
                      {"task", record.task},
                      {"inputs", json_list(record.inputs, input_json)},
                      {"content", record.content},
                      {"outputs", json_list(record.outputs, output_json)},
                      {"warnings", record.warnings},
                      {"camera", record.camera ? camera_json(*record.camera) : Json{}},
                      {"annotations", to_base64(annotations)}}));
}

std::map<Path, std::string> recorded_files(const Record& record, const Path& image) {
  std::map<Path, std::string> files;
  for (const auto& [file, state] : record.outputs) {
    const Path beside = file.lexically_relative(record.outputs[0].first.parent_path());
    files[(image.parent_path() / beside).lexically_normal()] = state.digest;
  }
  return files;
}

void vouch_for_recorded(Guard& guard, const std::optional<Record>& record, const Path& image) {
  for (auto& [file, digest] : recorded_files(record.value_or(Record{}), image))
    guard.vouch_for(file, std::move(digest));
}

void remove_recorded(const Guard& guard, const Record& record, const Path& image, std::span<const Path> keep) {
  for (const auto& [file, digest] : recorded_files(record, image)) {
    if (std::ranges::count(keep, file, &Path::lexically_normal) == 0) remove_file(guard.removable(file, digest));
  }
}

bool is_untouched(const Records& records, const Task& task, const Record& record) {
  const auto is_as_written = [](const auto& output) { return stamp_of(output.first) == output.second.stamp; };
  return !record.inputs.empty() && !record.outputs.empty() && record.task == task_digest(records, task) &&
         !any_changed(record.inputs) && std::ranges::all_of(record.outputs, is_as_written);
}

std::string why_outdated(const Record& record, const Content& content, std::span<const Path> files) {
  for (const auto& [part, digest] : content) {
    const auto recorded = record.content.find(part);
    if (recorded == record.content.end() || recorded->second != digest) return part + " changed";
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (i >= record.outputs.size() || digest_of_file(files[i]) != record.outputs[i].second.digest)
      return files[i].filename().string() + " is not the file that was written";
  }
  return {};
}

}  // namespace lambent
