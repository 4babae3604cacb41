#include "saving/material_files.h"

#include <fmt/core.h>

#include "core/text.h"
#include "io/bytes.h"
#include "io/document/json.h"
#include "io/image/image_file.h"
#include "io/mesh/mtl.h"
#include "io/scene/material_table.h"
#include "io/scene/read_materials.h"
#include "io/scene/write_material.h"

namespace lambent {
namespace {

using KeyNames = std::vector<std::string>;

/// The name that the material has, or gets, in an MTL file.
std::string mtl_name(const Material& material) {
  if (!material.mtl.empty()) return material.name;
  std::string name{trimmed(printable(label_of(material)))};
  std::ranges::replace_if(
      name, [](char c) { return c == '#' || c == '\\' || c == '"'; }, '_');
  return name.empty() ? "default" : name;
}

/// The key in `texts` of a file that the scene uses, under whatever name or link; or else of a new file.
Path text_key(const Guard& guard, const Path& file) { return file_key(guard.input_at(file).value_or(file)); }

/// The folder of the model whose MTL file defines the material. Its maps are looked for there too.
Path model_folder(const SceneFiles& files, const Material& material) {
  for (const auto& [file, model] : files.loaded.findings.models) {
    if (std::ranges::count(model->files, Path{material.mtl}) > 0) return file.parent_path();
  }
  return Path{material.mtl}.parent_path();
}

std::string image_digest(const Texture& map) {
  return digest_of(fmt::format("{} ", map.image->width).append(pixel_data(*map.image)));
}

/// Its values, with one name for all of its maps.
Json values_json(const Material& material) {
  return material_json(material, [](const Texture&) { return "map"; });
}

/// The keys whose values differ. Two maps are the same if their pixels are.
KeyNames differing_keys(const Material& a, const Material& b) {
  Json first = values_json(a);
  Json second = values_json(b);
  for (std::size_t i = 0; i < map_count; ++i) {
    const Texture& map = a.maps[i];
    if (map.image && b.maps[i].image && map.image != b.maps[i].image && image_digest(map) != image_digest(b.maps[i]))
      first[std::string{coefficient_keys[i].map}] = "another image";
  }
  Json both = first;
  both.update(second);
  KeyNames keys;
  for (const auto& item : both.items()) {
    if (!is_same_value(first[item.key()], second[item.key()])) keys.push_back(item.key());
  }
  return keys;
}

/// Plans a file beside `file` for a map that has none. Its name holds its digest, so that it replaces no other picture.
Path extract_map(const Texture& map, const Path& file, Encoding encoding, SavePlan& plan) {
  const bool is_float = map.image->format.type == ChannelType::float32;
  Path name = file.parent_path() /
              fmt::format("{}-{:.10}.{}", file.stem().string(), image_digest(map), is_float ? "tif" : "png");
  if (!plan.maps.contains(name))
    plan.maps[name] =
        encode_image(*map.image, {is_float ? FileType::tiff : FileType::png, map.image->format}, encoding);
  return name;
}

/// One material in the text of a material file, or in its piece of an MTL file.
class MaterialText {
 public:
  MaterialText(const SceneFiles& files, const MaterialFile& wanted, Path file, std::string& text, SavePlan& plan)
      : files_{files}, file_{std::move(file)}, text_{text}, plan_{plan}, wanted_{wanted.material} {
    wanted_.name = mtl_name(wanted_);
  }

  /// What the file will hold by itself.
  [[nodiscard]] Material read() const {
    Findings findings;
    Reading reading{files_.caches->assets, findings, files_.loaded.scene.image.encoding, true};
    MaterialDraft draft;
    if (is_mtl_file(file_)) {
      const Path folder = files_.texts.contains(file_) ? model_folder(files_, wanted_) : file_.parent_path();
      draft = parse_mtl(text_, file_, folder).at(wanted_.name).draft;
    } else {
      const Node root = parse_json_text(file_, text_);
      Scope scope{files_.document.root, moment_of(files_)};
      draft = read_material_file(Value{root, &scope}, reading);
    }
    supply_maps(draft);
    return complete_material(draft, reading);
  }

  /// Writes the wanted value of a key, as far as the format allows.
  void write(const std::string& key) {
    for (std::size_t i = 0; i < map_count; ++i) {
      Texture& map = wanted_.maps[i];
      if (coefficient_keys[i].map == key && map.image && map.file.empty())
        map.file =
            extract_map(map, file_, map_encoding(map.sampler, i, files_.loaded.scene.image.encoding), plan_).string();
    }
    if (is_mtl_file(file_)) {
      text_ = with_mtl_value(text_, file_, wanted_, key);
    } else if (const Json value = json_value(key); !value.is_null()) {
      JsonEditor editor{file_, text_};
      editor.set({}, key, value, material_json(read(), [](const Texture&) { return ""; })[key], true);
      text_ = editor.text();
    }
  }

 private:
  [[nodiscard]] std::string name_of_map(const Texture& map) const {
    return map.file.empty() ? "" : seen_from(file_.parent_path(), map.file).generic_string();
  }

  /// A map that the text names cannot be found while its own file, or the text's folder, is only planned.
  void supply_maps(MaterialDraft& draft) const {
    for (std::size_t i = 0; i < map_count; ++i) {
      const Texture& wanted = wanted_.maps[i];
      std::optional<MapDraft>& map = draft.maps[i];
      if (wanted.file.empty() || text_.find(name_of_map(wanted)) == std::string::npos) continue;
      if (!map && i == of_bump && is_mtl_file(file_)) {  // its reader drops a missing one
        map = MapDraft{.sampler = wanted.sampler};
      } else if (!map || !map->missing) {
        continue;
      }
      map->pixels = wanted.image;
      map->missing.reset();
    }
  }

  /// Numbers have six digits, and a map has only the keys that are not at their defaults.
  [[nodiscard]] Json json_value(const std::string& key) const {
    const auto name = [&](const Texture& map) { return name_of_map(map); };
    Json value = material_json(wanted_, name)[key];
    for (Json& number : value) number = number.is_number_float() ? Json(to_digits(number, 6)) : number;
    if (!value.is_object()) return value;
    Material plain = wanted_;
    for (Texture& map : plain.maps) map.sampler = {};
    const Json defaults = material_json(plain, name)[key];
    for (const auto& [setting, usual] : defaults.items()) {
      if (setting != "file" && value[setting] == usual) value.erase(setting);
    }
    return value.size() == 1 ? value["file"] : value;
  }

  const SceneFiles& files_;
  Path file_;
  std::string& text_;
  SavePlan& plan_;
  Material wanted_;
};

/// Empty if there is no such file.
std::string text_on_disk(const Path& file) {
  std::error_code ignored;
  return is_regular_file(file, ignored) ? read_file(file, limits::document_bytes) : "";
}

/// The text in which a file's materials are edited. A new MTL file starts as a copy of the material's own.
std::string starting_text(const SceneFiles& files, const Material& material, const Path& file, const SavePlan& plan) {
  if (plan.texts.contains(file)) return plan.texts.at(file);
  if (files.texts.contains(file)) return files.texts.at(file);
  if (!is_mtl_file(file)) return "{\n  \"version\": 1\n}\n";
  std::string text = text_on_disk(file);
  if (!text.empty() || material.mtl.empty()) return text;
  return rebased_mtl(files.texts.at(file_key(material.mtl)), material.mtl, model_folder(files, material),
                     file.parent_path());
}

/// Refuses a file that is there and holds something else than materials.
void require_materials_in(const Path& file) {
  const std::string text = text_on_disk(file);
  if (text.empty()) return;
  try {
    const Words keys = names_of(material_file_keys());
    if (is_mtl_file(file)) parse_mtl(text, file, file.parent_path());
    if (!is_mtl_file(file)) Value{parse_json_text(file, text)}.expect_keys(keys);
  } catch (const InputError&) {
    throw InputError{fmt::format("-o {} would overwrite a file that is not a material file", file.string()),
                     "choose another name"};
  }
}

/// Whether the material takes values from its file. Refuses one that would change another material instead or as well.
bool is_own_file(const SceneFiles& files, const ValueEditor& editor, const MaterialFile& wanted, const Path& file) {
  const std::span users = editor.users_of({file, is_mtl_file(file) ? KeyNames{wanted.material.name} : KeyNames{}});
  const bool is_own = std::ranges::binary_search(users, wanted.index);
  for (const std::size_t other : users) {
    if (is_mtl_file(file) && is_own) break;
    if (other == wanted.index) continue;
    throw InputError{fmt::format("-o {} would change the material {}, which takes its values from that file",
                                 wanted.file.string(), label_of(files.loaded.scene.materials[other])),
                     "choose another name"};
  }
  return is_own;
}

/// By key, why a file that the scene takes the material from does not get some values. `held` is what it has.
Losses kept_out(const SceneFiles& files, const ValueEditor& editor, const MaterialFile& wanted, const Path& file,
                const Material& held, const Losses& lost_so_far) {
  const Material& old = files.loaded.scene.materials[wanted.index];
  Losses reasons;
  for (const std::string& key : differing_keys(held, old))
    reasons[key] = fmt::format("it is set outside {}, and stays there", wanted.file.string());
  for (const std::string& key : differing_keys(old, wanted.material)) {
    reasons.erase(key);
    const Holder* holder = editor.holder_of(wanted.index, key);
    if (holder != nullptr && holder->file != file)
      reasons[key] = fmt::format("{} sets it too, and would hide it", holder->file.filename().string());
    if (const auto lost = lost_so_far.find(old.path + '.' + key); lost != lost_so_far.end())
      reasons[key] = lost->second;
  }
  return reasons;
}

/// The first setting of a map that is not as wanted, or else the map's own key.
std::string lost_part_of_map(const Material& held, const Material& wanted, const std::string& key) {
  Json got = values_json(held)[key];
  const Json meant = values_json(wanted)[key];
  for (const auto& [setting, value] : meant.items()) {
    if (got.is_object() && !is_same_value(got[setting], value)) return fmt::format("{}.{}", key, setting);
  }
  return key;
}

void note_losses(const Material& written, const MaterialFile& wanted, const Losses& reasons, Losses& lost) {
  const std::string prefix = wanted.material.path.empty() ? "" : wanted.material.path + '.';
  for (const std::string& key : differing_keys(written, wanted.material)) {
    if (reasons.contains(key)) {
      lost.try_emplace(prefix + key, reasons.at(key));
    } else {
      lost.try_emplace(prefix + lost_part_of_map(written, wanted.material, key),
                       fmt::format("{} cannot be given it", wanted.file.string()));
    }
  }
}

/// `text` is that of `file`, or the material's piece of it.
void put_material(const SceneFiles& files, const ValueEditor& editor, const MaterialFile& wanted, const Path& file,
                  std::string& text, bool is_blank, SavePlan& plan) {
  MaterialText material{files, wanted, file, text, plan};
  Losses reasons =
      files.texts.contains(file) ? kept_out(files, editor, wanted, file, material.read(), plan.lost) : Losses{};
  for (const Coefficient coefficient : all_coefficients) {
    if (is_blank) material.write(std::string{coefficient_keys[coefficient].value});  // others have other defaults
  }
  const std::string start = text;
  const auto left = [&] { return differing_keys(material.read(), wanted.material); };
  for (bool is_settled = false; !is_settled;) {
    text = start;
    // The second pass is for values that followed one of the first, as an ambient follows its diffuse.
    for (int pass = 0; pass < 2; ++pass) {
      for (const std::string& key : left()) {
        if (!reasons.contains(key)) material.write(key);
      }
    }
    // What did not arrive is left out altogether. A map is of use even without some of its settings.
    is_settled = true;
    for (const std::string& key : left()) {
      if (key.ends_with("_map") || reasons.contains(key)) continue;
      reasons[key] = fmt::format("{} cannot hold this {}", is_mtl_file(file) ? "an MTL file" : "a material file", key);
      is_settled = false;
    }
  }
  note_losses(material.read(), wanted, reasons, plan.lost);
}

}  // namespace

bool is_same_value(const Json& a, const Json& b) {
  if (a.is_number() && b.is_number())
    return a == b || std::abs(a.get<double>() - b.get<double>()) <= 1e-5 * std::max(std::abs(a.get<double>()), 1.0);
  if (!a.is_structured() || a.type() != b.type()) return a == b;
  return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin(), is_same_value);
}

void check_material_files(const SceneFiles& files, std::span<const MaterialFile> wanted, Guard guard) {
  protect_scene(guard, files.loaded.findings);
  const ValueEditor editor{files};
  std::set<Path> checked;
  std::map<std::pair<Path, std::string>, const Material*> first_in;
  for (const MaterialFile& one : wanted) {
    const bool is_mtl = is_mtl_file(one.file);
    if (!is_mtl && extension_of(one.file) != ".json")
      throw InputError{fmt::format("cannot tell a material's format from the name {}", one.file.string()),
                       "end it in .json or .mtl"};
    const Material& first =
        *first_in.try_emplace({one.file, is_mtl ? mtl_name(one.material) : ""}, &one.material).first->second;
    if (&first != &one.material) {
      throw InputError{
          fmt::format("{} and {} would both be written to {}", first.path, one.material.path, one.file.string()),
          first.name == one.material.name ? "name one of them by its path" : "put {material} in the name"};
    }
    if (is_own_file(files, editor, one, text_key(guard, one.file)) || !checked.insert(one.file).second) continue;
    guard.given(one.file, "-o");
    require_materials_in(one.file);
  }
}

void plan_material_files(const SceneFiles& files, std::span<const MaterialFile> wanted, const Guard& guard,
                         SavePlan& plan) {
  if (wanted.empty()) return;
  const ValueEditor editor{files};
  std::map<Path, MtlPieces> libraries;
  for (const MaterialFile& one : wanted) {
    const Path file = text_key(guard, one.file);
    if (is_mtl_file(file)) {
      if (!libraries.contains(file)) libraries.try_emplace(file, starting_text(files, one.material, file, plan), file);
      MtlPieces& pieces = libraries.at(file);
      const bool is_blank = !pieces.contains(mtl_name(one.material));
      std::string& piece = pieces[mtl_name(one.material)];
      if (!files.texts.contains(file) && exists(file)) piece = without_stale_maps(piece, file, one.material);
      put_material(files, editor, one, file, piece, is_blank, plan);
    } else {
      std::string text = starting_text(files, one.material, file, plan);
      put_material(files, editor, one, file, text, !files.texts.contains(file), plan);
      plan.texts[file] = std::move(text);
    }
  }
  for (const auto& [file, pieces] : libraries) plan.texts[file] = pieces.text();
}

}  // namespace lambent
