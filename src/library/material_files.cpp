#include "library/material_files.h"

#include <fmt/core.h>

#include "core/text.h"
#include "io/bytes.h"
#include "io/document/json.h"
#include "io/image/image_file.h"
#include "io/mesh/mtl.h"
#include "io/mesh/mtl_editing.h"
#include "io/outputs.h"
#include "io/scene/material_table.h"
#include "io/scene/read_materials.h"
#include "io/scene/write_material.h"

namespace lambent {
namespace {

using Keys = std::vector<std::string>;

bool is_mtl_file(const Path& file) { return extension_of(file) == ".mtl"; }

/// The name that the material has, or gets, in an MTL file.
std::string mtl_name(const Material& material) {
  if (!material.mtl.empty()) return material.name;
  std::string name{trimmed(printable(label_of(material)))};
  std::ranges::replace_if(
      name, [](char c) { return c == '#' || c == '\\' || c == '"'; }, '_');
  return name.empty() ? "default" : name;
}

/// The key in `texts` of a file that the scene uses, under whatever name or link; or else of a new file.
Path text_key(const SceneFiles& files, const Path& file) { return file_key(input_of(files, file).value_or(file)); }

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

/// The keys whose values differ. Two maps are the same if their pixels are.
Keys differing_keys(const Material& a, const Material& b) {
  const auto same_name = [](const Texture&) { return "map"; };
  Json first = material_json(a, same_name);
  Json second = material_json(b, same_name);
  for (std::size_t i = 0; i < map_count; ++i) {
    const Texture& map = a.maps[i];
    if (map.image && b.maps[i].image && map.image != b.maps[i].image && image_digest(map) != image_digest(b.maps[i]))
      first[std::string{coefficient_keys[i].map}] = "another image";
  }
  Json both = first;
  both.update(second);
  Keys keys;
  for (const auto& item : both.items()) {
    if (!is_same_value(first[item.key()], second[item.key()])) keys.push_back(item.key());
  }
  return keys;
}

/// Writes a map that has no file beside `file`. Its name holds its digest, so that it replaces no other picture.
Path extract_map(const Texture& map, const Path& file, Encoding encoding) {
  const bool is_float = map.image->format.type == ChannelType::float32;
  Path name = file.parent_path() /
              fmt::format("{}-{:.10}.{}", file.stem().string(), image_digest(map), is_float ? "tif" : "png");
  write_image(Guard{}.given(name, "the map"), *map.image,
              {is_float ? FileType::tiff : FileType::png, map.image->format}, encoding);
  return name;
}

/// One material in the text of one file.
class MaterialText {
 public:
  MaterialText(const SceneFiles& files, const MaterialFile& wanted, Path file, std::string& text)
      : files_{files}, file_{std::move(file)}, text_{text}, wanted_{wanted.material} {
    wanted_.name = mtl_name(wanted_);
  }

  /// What the file holds by itself.
  [[nodiscard]] Material read() const {
    Findings findings;
    Reading reading{files_.scene.caches->assets, findings, files_.loaded.scene.image.encoding, true};
    if (is_mtl_file(file_)) {
      const Path folder = files_.texts.contains(file_) ? model_folder(files_, wanted_) : file_.parent_path();
      return complete_material(parse_mtl(text_, file_, folder).at(wanted_.name).draft, reading);
    }
    const Node root = parse_json_text(file_, text_);
    Scope scope{files_.scene.document.root, moment_of(files_.scene)};
    return complete_material(read_material_file(Value{root, &scope}, reading), reading);
  }

  /// Writes the wanted value of a key, as far as the format allows.
  void write(const std::string& key) {
    for (std::size_t i = 0; i < map_count; ++i) {
      Texture& map = wanted_.maps[i];
      if (coefficient_keys[i].map == key && map.image && map.file.empty())
        map.file = extract_map(map, file_, map_encoding(i, files_.loaded.scene.image.encoding)).string();
    }
    if (is_mtl_file(file_)) {
      text_ = with_mtl_value(text_, file_, wanted_, key);
    } else if (const Json value = json_value(key); !value.is_null()) {
      text_ =
          with_json_value(text_, {}, key, value, material_json(read(), [](const Texture&) { return ""; })[key], true);
    }
  }

 private:
  /// Numbers have six digits, and a map has only the keys that are not at their defaults.
  [[nodiscard]] Json json_value(const std::string& key) const {
    const auto name = [&](const Texture& map) {
      return map.file.empty() ? "" : seen_from(file_.parent_path(), map.file).generic_string();
    };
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
  Material wanted_;
};

/// Gives a file that the scene does not use a text in which the material can be edited. Returns whether that is blank
/// rather than a copy of the material's own MTL file.
bool start_text(const SceneFiles& files, const Material& material, const Path& file, Texts& texts) {
  if (!is_mtl_file(file)) {
    texts[file] = "{\n  \"version\": 1\n}\n";
    return true;
  }
  if (!texts.contains(file) && !material.mtl.empty())
    texts[file] = rebased_mtl(files.texts.at(file_key(material.mtl)), material.mtl, model_folder(files, material),
                              file.parent_path());
  std::string& text = texts[file];
  if (parse_mtl(text, file, file.parent_path()).contains(mtl_name(material))) return false;
  text += fmt::format("{}newmtl {}\nillum 2\n", text.empty() ? "" : "\n", mtl_name(material));
  return true;
}

void refuse_other_use(const SceneFiles& files, const MaterialFile& wanted) {
  const std::vector<Material>& materials = files.loaded.scene.materials;
  const Material& material = materials[wanted.index];
  const Path file = text_key(files, wanted.file);
  Texts texts = files.texts;
  ValueEditor editor{files, texts};
  const Holder holder{file, is_mtl_file(file) ? std::vector{material.name} : Keys{}};
  const auto takes_from_it = [&](const Material& one) {
    return std::ranges::count(editor.holders_of(one), holder) > 0;
  };
  for (const Material& other : materials) {
    if (&other == &material || !takes_from_it(other) || (is_mtl_file(file) && takes_from_it(material))) continue;
    throw InputError{fmt::format("-o {} would change the material {}, which takes its values from that file",
                                 wanted.file.string(), label_of(other)),
                     "choose another name"};
  }
  Guard guard;
  if (!takes_from_it(material)) protect_scene(guard, files.loaded.findings);
  guard.given(wanted.file, "-o");
}

}  // namespace

bool is_same_value(const Json& a, const Json& b) {
  if (a.is_number() && b.is_number())
    return a == b || std::abs(a.get<double>() - b.get<double>()) <= 1e-5 * std::max(std::abs(a.get<double>()), 1.0);
  if (!a.is_structured() || a.type() != b.type()) return a == b;
  return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin(), is_same_value);
}

void check_material_files(const SceneFiles& files, std::span<const MaterialFile> wanted) {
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
    refuse_other_use(files, one);
  }
}

std::map<std::string, std::string> put_material(const SceneFiles& files, const MaterialFile& wanted, Texts& texts) {
  const Material& old = files.loaded.scene.materials[wanted.index];
  const Path file = text_key(files, wanted.file);
  const bool in_place = files.texts.contains(file);
  std::error_code left_to_the_write;
  create_directories(file.parent_path(), left_to_the_write);  // or no map could be found from there
  const bool is_blank = !in_place && start_text(files, old, file, texts);
  MaterialText text{files, wanted, file, texts.at(file)};
  const Keys changed = differing_keys(old, wanted.material);
  Keys set_outside = in_place ? differing_keys(text.read(), old) : Keys{};
  std::erase_if(set_outside, [&](const std::string& key) { return std::ranges::count(changed, key) > 0; });

  for (const Coefficient coefficient : all_coefficients) {
    if (is_blank) text.write(std::string{coefficient_keys[coefficient].value});  // other programs have other defaults
  }
  // The second pass is for values that followed one of the first, as an ambient follows its diffuse.
  for (int pass = 0; pass < 2; ++pass) {
    for (const std::string& key : differing_keys(text.read(), wanted.material)) {
      if (std::ranges::count(set_outside, key) == 0) text.write(key);
    }
  }

  std::map<std::string, std::string> lost;
  const std::string prefix = old.path.empty() ? "" : old.path + '.';
  for (const std::string& key : differing_keys(text.read(), wanted.material)) {
    lost[prefix + key] =
        std::ranges::count(set_outside, key) > 0
            ? fmt::format("it is set outside {}, and stays there", wanted.file.string())
            : fmt::format("{} cannot hold this {}", is_mtl_file(file) ? "an MTL file" : "a material file", key);
  }
  ValueEditor editor{files, texts};
  for (const std::string& key : in_place ? changed : Keys{}) {
    const Holder* holder = editor.holder_of(old, key);
    if (holder != nullptr && holder->file != file)
      lost.try_emplace(prefix + key, fmt::format("{} sets it too, and hides what {} now holds",
                                                 holder->file.filename().string(), wanted.file.string()));
  }
  return lost;
}

}  // namespace lambent
