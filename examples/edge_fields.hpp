// The fields of one line of an edge list, and whether each is an id or the name of a column.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace examples::edge_list_detail {

using Fields = std::vector<std::string_view>;
using Words = std::initializer_list<std::string_view>;

inline constexpr std::string_view blanks = " \t", digits = "0123456789";

inline bool contains(std::string_view text, char c) { return text.find(c) != std::string_view::npos; }

inline std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

inline bool is_one_of(std::string_view word, Words words) { return std::ranges::count(words, word) > 0; }

// A # that touches an id, as in `1 2#3`, or that begins a spreadsheet's error value, starts no comment.
inline std::string_view without_comment(std::string_view line) {
  const Words error_values = {"#n/a", "#ref!", "#value!", "#div/0!", "#name?", "#num!", "#null!"};
  for (std::size_t i = line.find('#'); i != std::string_view::npos; i = line.find('#', i + 1)) {
    if (i > 0 && !contains(blanks, line[i - 1])) continue;
    const auto begins_here = [&](std::string_view value) { return lower_case(line.substr(i, value.size())) == value; };
    if (std::ranges::none_of(error_values, begins_here)) return trim(line.substr(0, i));
  }
  return trim(line);
}

/// A space stands for any run of spaces and tabs.
inline char separator_of(std::string_view line) { return contains(line, ';') ? ';' : contains(line, ',') ? ',' : ' '; }

/// Leaves out the empty cells with which spreadsheets pad a row.
inline Fields split(std::string_view line, char separator) {
  // Between tabs, a space is part of a name.
  if (separator == ' ' && contains(line, '\t')) separator = '\t';
  Fields fields;
  while (!line.empty()) {
    const std::size_t closing_quote = line.front() == '"' ? line.find('"', 1) : 0;
    const std::size_t end = std::min(line.find(separator, closing_quote), line.size());
    std::string_view field = trim(line.substr(0, end));
    if (field.size() >= 2 && field.front() == '"' && field.back() == '"') field = field.substr(1, field.size() - 2);
    fields.push_back(field);
    line = trim(line.substr(std::min(end + 1, line.size())));
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

inline bool is_integer(std::string_view field) {
  if (field.starts_with('-')) field.remove_prefix(1);
  return !field.empty() && field.find_first_not_of(digits) == std::string_view::npos;
}

inline bool is_missing_value(std::string_view field) {
  return is_one_of(lower_case(field), {"na", "n/a", "n.a.", "nan", "null", "none", "nil", "inf", "infinity"});
}

// Anything that could be a mistyped or missing number is not a name.
inline bool is_column_name(std::string_view field) {
  if (field.empty() || is_missing_value(field)) return false;
  if (field >= "\xEF\xBC\x90" && field < "\xEF\xBC\x9A") return false;  // full-width digits
  // In UTF-8, these bytes begin the typographic signs and spaces.
  if (contains("\xC2\xE2\xEF", field.front())) return field.find_first_of(digits) == std::string_view::npos;
  const auto first = static_cast<unsigned char>(field.front());
  return first >= 0x80 || std::isalpha(first) != 0 || first == '_';
}

// Short and printable, whatever the file holds.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t limit = 40;
  std::string shown(text.substr(0, limit));
  std::ranges::replace_if(shown, [](unsigned char c) { return c != '\t' && std::isprint(c) == 0; }, '?');
  return "'" + shown + (text.size() > limit ? "...'" : "'");
}

}  // namespace examples::edge_list_detail
