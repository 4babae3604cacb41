#include "io/mesh/assimp_import.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <csignal>
#include <cstring>

#include "core/limits.h"
#include "io/child.h"
#include "io/mesh/companions.h"

namespace lambent {
namespace {

constexpr const char* import_program = "lambent-import";

/// It lies with the image module: on the run path of the program or library that holds this code.
Path find_import_program() {
  Dl_info ignored{};
  void* self = nullptr;
  dladdr1(reinterpret_cast<void*>(&find_import_program), &ignored, &self, RTLD_DL_LINKMAP);
  Dl_serinfo size{};
  dlinfo(self, RTLD_DI_SERINFOSIZE, &size);
  std::vector<Dl_serinfo> room(size.dls_size / sizeof(size) + 1, size);
  dlinfo(self, RTLD_DI_SERINFO, room.data());
  for (const Dl_serpath& folder : std::span{&room[0].dls_serpath[0], size.dls_cnt}) {
    std::error_code error;
    if (Path program = Path{folder.dls_name} / import_program; exists(program, error)) return program;
  }
  throw SystemError{fmt::format("cannot find the program {}, which is a part of Lambent", import_program)};
}

}  // namespace

Json run_assimp(std::string_view bytes, const Path& file, Model& model) {
  const std::string name = "the model" + extension_of(file);
  const auto binary = [](std::string_view content) { return Json::binary({content.begin(), content.end()}); };
  Child child{{find_import_program(), name}};
  std::optional<Diagnostic> first_missing;
  std::optional<Json> message;
  while ((message = receive_message(child.socket())) && message->contains("open")) {
    const std::string wanted = message->at("open");
    if (wanted == name) {
      send_message(child.socket(), binary(bytes));
    } else if (const Search search = find_uri(wanted, file, model.missed); search.found) {
      send_message(child.socket(), binary(read_file(model.files.emplace_back(*search.found), limits::asset_bytes)));
    } else {
      if (!first_missing) first_missing = not_found({file.string()}, "file", wanted, search);
      send_message(child.socket(), {});
    }
  }
  if (message && !message->contains("error")) return std::move(*message);
  if (first_missing) throw InputError{*first_missing};
  const int code = message ? 0 : child.wait();
  if (code > 0) throw SystemError{fmt::format("cannot read {}: {} does not run", file.string(), import_program)};
  const std::string reason = message            ? message->at("error").get<std::string>()
                             : code == -SIGXCPU ? "Assimp did not come to an end"
                                                : fmt::format("Assimp crashed: {}", strsignal(-code));
  fail_in(file, fmt::format("it is damaged, cut off or of a kind that cannot be read ({})", reason));
}

}  // namespace lambent
