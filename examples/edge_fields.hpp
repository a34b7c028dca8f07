// The fields of one line of an edge list, and the integers and words in them.
#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string_view>
#include <vector>

#include "text_lines.hpp"

namespace examples::edge_list_detail {

using Fields = std::vector<std::string_view>;
using Words = std::initializer_list<std::string_view>;

inline constexpr std::string_view blanks = " \t", digits = "0123456789";
inline const Words missing_values = {"na", "n/a", "n.a.", "nan", "null", "none", "nil", "inf", "infinity"};

inline bool is_small(char c) { return c >= 'a' && c <= 'z'; }
inline bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
inline bool is_letter(char c) { return is_small(c) || is_capital(c) || static_cast<unsigned char>(c) >= 0x80; }
inline bool contains(std::string_view text, std::string_view any) { return text.find_first_of(any) < text.size(); }
inline bool is_one_of(std::string_view word, Words words) { return std::ranges::count(words, word) > 0; }

inline std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

/// In lower case. `ToNodeId`, `to_node_id` and `TO NODE ID` have the same three.
inline std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!is_letter(text[i])) continue;
    if (i == 0 || !is_letter(text[i - 1]) || (is_small(text[i - 1]) && is_capital(text[i]))) words.emplace_back();
    words.back() += lower_case(text.substr(i, 1));
  }
  return words;
}

// Short and printable, whatever the file holds.
inline std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 40));
  std::ranges::replace_if(shown, [](unsigned char c) { return c != '\t' && std::isprint(c) == 0; }, '?');
  return "'" + shown + (text.size() > shown.size() ? "...'" : "'");
}

std::string count_of(auto n, const char* noun) { return std::to_string(n) + " " + noun + (n == 1 ? "" : "s"); }

// A # starts no comment in `1 2#3`. Nor does it in a spreadsheet's error value, or the row `#N/A,2` would be lost.
inline std::string_view without_comment(std::string_view line) {
  const Words errors = {"#n/a", "#ref!", "#value!", "#div/0!", "#name?", "#num!", "#null!"};
  for (std::size_t i = line.find('#'); i != std::string_view::npos; i = line.find('#', i + 1)) {
    const auto begins_here = [&](std::string_view error) { return lower_case(line.substr(i, error.size())) == error; };
    if ((i == 0 || contains(line.substr(i - 1, 1), blanks)) && std::ranges::none_of(errors, begins_here))
      return trim(line.substr(0, i));
  }
  return trim(line);
}

/// A space stands for any run of spaces and tabs.
inline char separator_of(std::string_view line) { return contains(line, ";") ? ';' : contains(line, ",") ? ',' : ' '; }

/// Leaves out the empty cells with which spreadsheets pad a row.
inline Fields split(std::string_view line, char separator) {
  // Between tabs, a space is part of a name.
  if (separator == ' ' && line.find('\t') != std::string_view::npos) separator = '\t';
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

inline std::int64_t parse_integer(const Line& line, std::string_view field) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  if (error == std::errc{} && end == field.data() + field.size()) return value;
  if (field.empty()) line.fail("an id is missing");
  line.fail(excerpt(field) + (is_integer(field) ? " does not fit in 64 bits" : " is not an integer id"));
}

}  // namespace examples::edge_list_detail
