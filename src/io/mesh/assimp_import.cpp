#include "io/mesh/assimp_import.h"

#include <assimp/MemoryIOWrapper.h>
#include <fmt/core.h>

#include <assimp/DefaultIOSystem.h>
#include <assimp/config.h>

#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>
#include <charconv>

#include "io/mesh/companions.h"

namespace lambent {
namespace {

/// Assimp has one log for the whole program; this one sorts its lines by the thread that imports.
class ThreadLog : public Assimp::Logger {
 public:
  struct Lines {
    std::vector<std::string> warnings;
    std::vector<std::string> errors;
  };

  /// The lines of this thread.
  static Lines& lines() {
    [[maybe_unused]] static const bool installed = (Assimp::DefaultLogger::set(new ThreadLog), true);
    thread_local Lines lines;
    return lines;
  }

  bool attachStream(Assimp::LogStream* /*stream*/, unsigned /*severity*/) override { return false; }
  bool detachStream(Assimp::LogStream* /*stream*/, unsigned /*severity*/) override { return false; }

 private:
  void OnDebug(const char* /*line*/) override {}
  void OnVerboseDebug(const char* /*line*/) override {}
  void OnInfo(const char* /*line*/) override {}
  void OnWarn(const char* line) override { lines().warnings.emplace_back(line); }
  void OnError(const char* line) override { lines().errors.emplace_back(line); }
};

/// Serves the model from memory, and finds the files that it names as those of any other model are found.
class ModelFiles : public Assimp::DefaultIOSystem {
 public:
  ModelFiles(std::string_view bytes, const Path& file, Model& model) : bytes_{bytes}, file_{file}, model_{model} {}

  /// What Assimp is to call the model.
  [[nodiscard]] std::string name() const { return "the model" + extension_of(file_); }
  [[nodiscard]] const std::optional<Diagnostic>& first_missing() const { return first_missing_; }

  bool Exists(const char* path) const override { return path == name(); }

  Assimp::IOStream* Open(const char* path, const char* mode) override {
    if (path == name())
      return new Assimp::MemoryIOStream{reinterpret_cast<const std::uint8_t*>(bytes_.data()), bytes_.size()};
    const std::array folders{file_.parent_path()};
    Search search = find_companion(path, folders);
    if (!search.found) search = find_companion(percent_decoded(path), folders);
    if (search.found) return DefaultIOSystem::Open(model_.files.emplace_back(*search.found).c_str(), mode);
    if (!first_missing_) first_missing_ = not_found({file_.string()}, "file", path, search);
    return nullptr;
  }

 private:
  std::string_view bytes_;
  const Path& file_;
  Model& model_;
  std::optional<Diagnostic> first_missing_;
};

/// Assimp only warns of these, and leaves out or makes up what they concern.
void refuse_partial_import(const ThreadLog::Lines& lines, const Path& file) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> faults{{
      {"out-of-range indices", "a face has an index past the end of its vertices"},
      {"not compatible with the TRIANGLES mode",
       "a list of triangles has a number of corners that is no multiple of 3"},
      {"unexpected EOF", "the file is cut off: it has no endsolid"},
      {"A new facet begins but the old is not yet complete", "a facet has fewer than 3 vertices"},
      {"a facet with more than 3 vertices", "a facet has more than 3 vertices"},
      {"Unable to resolve reference to instanced node", "a node refers to one that the file lacks"},
      {"Unable to find geometry for ID", "a node refers to geometry that the file lacks"},
  }};
  for (const auto* list : {&lines.warnings, &lines.errors}) {
    for (const std::string& line : *list) {
      for (const auto& [sign, message] : faults) {
        if (line.find(sign) != std::string::npos) fail_in(file, std::string{message});
      }
    }
  }
}

}  // namespace

std::unique_ptr<const aiScene> run_assimp(std::string_view bytes, const Path& file, Model& model) {
  ThreadLog::Lines& lines = ThreadLog::lines() = {};
  Assimp::Importer importer;
  auto* files = new ModelFiles{bytes, file, model};
  importer.SetIOHandler(files);  // takes it over
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  const bool imported = importer.ReadFile(files->name(), 0) != nullptr;
  if (!imported && files->first_missing()) throw InputError{*files->first_missing()};
  refuse_partial_import(lines, file);
  if (!imported)
    fail_in(file,
            fmt::format("it is damaged, cut off or of a kind that cannot be read ({})", importer.GetErrorString()));
  return std::unique_ptr<const aiScene>{importer.GetOrphanedScene()};
}

std::string percent_decoded(std::string_view uri) {
  std::string text;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    const std::string_view digits = uri.substr(i + 1, 2);
    unsigned char byte = 0;
    const bool escape = uri[i] == '%' && digits.size() == 2 &&
                        std::from_chars(digits.data(), digits.data() + 2, byte, 16).ptr == digits.data() + 2;
    text += escape ? static_cast<char>(byte) : uri[i];
    if (escape) i += 2;
  }
  return text;
}

}  // namespace lambent
