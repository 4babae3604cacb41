#include "io/scene/kinds.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace lambent {

std::size_t read_kind_index(const Value& object, const Kinds& family) {
  const Words words = list_of(family.kinds, &Kind::word);
  Words known{family.key};
  const auto add_keys = [&](const Kind& kind) {
    std::ranges::transform(kind.keys, std::back_inserter(known), &Key::name);
  };
  const bool by_default = !object[family.key] && family.first_is_default;
  if (!object[family.key] && !by_default) {  // it may be the misspelled one
    std::ranges::for_each(family.kinds, add_keys);
    object.expect_keys(known);
  }
  const std::size_t index = by_default ? 0 : read_word_index(object[family.key], words);
  object[family.key].record(words[index]);
  add_keys(family.kinds[index]);
  for (const Entry& entry : object.entries()) {
    if (std::ranges::count(known, entry.name) > 0) continue;
    Words owners;
    for (const Kind& kind : family.kinds) {
      if (std::ranges::count(kind.keys, entry.name, &Key::name) > 0) owners.push_back(kind.word);
    }
    if (owners.empty()) break;
    entry.value.fail(fmt::format("unknown key for the {} {}", family.key, words[index]),
                     fmt::format("it belongs to the {} {}", family.key, list_words(owners, "or")));
  }
  object.expect_keys(known);
  return index;
}

}  // namespace lambent
