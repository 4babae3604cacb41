#pragma once

#include "io/scene/reading.h"

namespace lambent {

/// Fills in the colours' defaults and loads the maps.
Material complete_material(MaterialDraft draft, const Reading& reading);

/// The name of the scene's entry that reaches only one of the materials of a name: that from the model `file`.
inline std::string entry_from(const std::string& name, const std::string& file) { return name + '@' + file; }

/// Collects the materials that a scene's objects use, and numbers them in the order of their first use.
class MaterialTable {
 public:
  /// `named` is the scene's `materials`.
  MaterialTable(const Value& named, Reading& reading);

  /// For an object's `material`: a name, one written in place, or the default if it was left out.
  /// `object_path` leads to the object.
  std::int32_t add(const Value& material, const std::string& object_path);

  /// For each material of the object's model, with the scene's entries for it and then the object's laid over it.
  /// One that none of the `parts` has is left out, and gets -1.
  std::vector<std::int32_t> add_model(const Model& model, std::span<const ModelPart> parts, const Value& object,
                                      const std::string& object_path);

  /// What has been laid together so far for a material that was added.
  [[nodiscard]] const MaterialDraft& draft(std::int32_t index) const {
    return drafts_[static_cast<std::size_t>(index)];
  }

  /// Checks the entries that nothing used, loads the maps side by side and fills in the defaults.
  std::vector<Material> finish();

 private:
  struct Named {
    Entry entry;
    std::optional<std::int32_t> index;
    bool used = false;
  };

  MaterialDraft with_every(MaterialDraft draft);
  std::int32_t push(MaterialDraft draft);
  std::int32_t add_named(const Value& name);
  MaterialDraft with_entry(const std::string& name, MaterialDraft draft);
  std::int32_t add_model_material(const ModelMaterial& material, MaterialDraft draft, const std::string& own_name,
                                  const Value& object, const std::string& object_path);
  void tell_namesakes_apart();
  void check_unused(const Entry& entry, const Words& used);

  Reading& reading_;
  std::optional<Value> every_;  ///< the entry "*", which lies above a model's values and beneath the scene's others
  std::map<std::string_view, Named> named_;
  std::map<std::pair<const ModelMaterial*, std::string>, std::int32_t> from_models_;  ///< by its `entry_from` too
  std::map<std::string, std::set<std::string>> namesakes_;  ///< for each name, the `entry_from` of all that have it
  std::map<std::int32_t, std::string> sole_entries_;        ///< the `entry_from` of those that no object changes
  std::optional<std::int32_t> default_;
  std::vector<MaterialDraft> drafts_;
};

}  // namespace lambent
