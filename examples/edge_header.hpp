// Which columns the header of an edge list names as the source and the target.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "edge_fields.hpp"

namespace examples::edge_list_detail {

inline const Words source_words = {"from", "source", "src", "origin"};
inline const Words target_words = {"to", "target", "dst", "dest", "destination", "tgt"};

/// In lower case. `ToNodeId`, `to_node_id` and `TO NODE ID` have the same three.
inline std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  unsigned char previous = 0;
  for (const char byte : name) {
    const auto c = static_cast<unsigned char>(byte);
    const bool letter = c >= 0x80 || std::isalpha(c) != 0;
    if (!letter || (std::isupper(c) != 0 && std::islower(previous) != 0)) words.emplace_back();
    if (letter) words.back().push_back(static_cast<char>(std::tolower(c)));
    previous = c;
  }
  return words;
}

struct Header {
  explicit Header(const Fields& fields) : names(fields) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      // The first such word decides, as in `source of link to page`.
      for (const std::string& word : words_of(names[column])) {
        const bool source = is_form_of(word, source_words, target_words);
        if (!source && !is_form_of(word, target_words, source_words)) continue;
        (source ? sources : targets).push_back(column);
        break;
      }
    }
  }

  bool names_both_ends() const { return !sources.empty() && !targets.empty(); }

  bool names_weights() const {
    return std::ranges::any_of(names, [](auto name) { return lower_case(name).find("weight") != std::string::npos; });
  }

  /// A column of row numbers often has no name. A lone `target` is half a header, but any other lone name is a title.
  bool is_valid() const {
    if (names.size() == 1 && !(sources.empty() && targets.empty())) return false;
    return std::ranges::all_of(names,
                               [&](auto name) { return name.empty() ? names_both_ends() : is_column_name(name); });
  }

  Fields names;
  std::vector<std::size_t> sources, targets;

 private:
  // Words run together in `tonode`, and in `touser` beside `fromuser`, but not in `topic`.
  bool is_form_of(std::string_view word, Words stems, Words opposites) const {
    return std::ranges::any_of(stems, [&](std::string_view stem) {
      if (!word.starts_with(stem)) return false;
      const std::string ending(word.substr(stem.size()));
      return is_one_of(ending, {"", "s", "id", "node", "nodeid", "vertex"}) ||
             std::ranges::any_of(opposites, [&](auto opposite) { return has_word(std::string(opposite) + ending); });
    });
  }

  bool has_word(const std::string& word) const {
    return std::ranges::any_of(names, [&](auto name) { return std::ranges::count(words_of(name), word) > 0; });
  }
};

}  // namespace examples::edge_list_detail
