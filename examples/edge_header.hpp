// Which columns the header of an edge list names as the source and the target.
#pragma once

#include "edge_fields.hpp"

namespace examples::edge_list_detail {

// What could be a mistyped or missing number is no name, or a bad first edge would pass for the header.
inline bool is_column_name(std::string_view field) {
  if (field.empty() || is_one_of(lower_case(field), missing_values) || (field >= "０" && field < "：")) return false;
  // In UTF-8, these bytes begin the typographic signs and spaces.
  if (contains(field.substr(0, 1), "\xC2\xE2\xEF")) return !contains(field, digits);
  return is_letter(field.front()) || field.front() == '_';
}

struct Header {
  Header(std::string_view line, char separator) : names(split(line, separator)), words(words_of(line)) {
    const Words from = {"from", "source", "src", "origin"}, to = {"to", "target", "dst", "dest", "destination", "tgt"};
    for (std::size_t column = 0; column < names.size(); ++column) {
      // The first such word decides, as in `source of link to page`.
      for (const std::string& word : words_of(names[column])) {
        if (!is_form_of(word, from, to) && !is_form_of(word, to, from)) continue;
        (is_form_of(word, from, to) ? sources : targets).push_back(column);
        break;
      }
    }
  }

  bool names_both_ends() const { return !sources.empty() && !targets.empty(); }

  /// A column of row numbers often has no name. A lone `target` is half a header, but any other lone name is a title.
  bool is_valid() const {
    const auto fits = [&](std::string_view name) { return name.empty() ? names_both_ends() : is_column_name(name); };
    return (names.size() != 1 || (sources.empty() && targets.empty())) && std::ranges::all_of(names, fits);
  }

  // Words run together in `tonode`, and in `touser` beside `fromuser`, but not in `topic`.
  bool is_form_of(const std::string& word, Words stems, Words opposites) const {
    return std::ranges::any_of(stems, [&](std::string_view stem) {
      if (!word.starts_with(stem)) return false;
      const std::string ending = word.substr(stem.size());
      const auto has_twin = [&](auto opposite) {
        return std::ranges::count(words, std::string(opposite) + ending) > 0;
      };
      return is_one_of(ending, {"", "s", "id", "node", "nodeid", "vertex"}) || std::ranges::any_of(opposites, has_twin);
    });
  }

  Fields names;
  std::vector<std::string> words;
  std::vector<std::size_t> sources, targets;
};

}  // namespace examples::edge_list_detail
