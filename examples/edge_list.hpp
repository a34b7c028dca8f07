// Reads a graph from a text file with one `from to` pair of integer ids a line.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "edge_fields.hpp"
#include "edge_header.hpp"
#include "text_lines.hpp"

namespace examples {

/// Edge `i` goes from `from[i]` to `to[i]`. The ids are the file's own, so they need not be dense.
struct EdgeList {
  std::vector<std::int64_t> from, to;
};

namespace edge_list_detail {

/// The first row fixes the separator. The line above it is the header, and any lines above that are titles.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : path_(path), lines_(path) {}

  EdgeList edges_between(std::int64_t begin, std::int64_t end) {
    EdgeList edges;
    const auto add = [&](const Line& row) {
      const auto [from, to] = parse_edge(row);
      if (row.offset < begin || row.offset >= end) return;
      edges.from.push_back(from);
      edges.to.push_back(to);
    };
    Line line;
    if (!read_first_row(line)) return edges;
    add(line);
    lines_.skip_to(begin);
    while (read_filled(line) && line.offset < end) add(line);
    return edges;
  }

 private:
  [[noreturn]] void fail(const Line& line, const std::string& cause) const {
    throw std::runtime_error(path_.string() + ": line " + std::to_string(lines_.number_of(line)) + ": " + cause);
  }

  bool read_filled(Line& line) {
    while (lines_.read(line)) {
      if (contains(line.text, '\0')) return true;
      line.text = without_comment(line.text);
      if (line.text.find_first_not_of(" \t,;\"") != std::string::npos) return true;
    }
    return false;
  }

  bool read_first_row(Line& line) {
    // A file with names for ids has no first row, and should not be held in memory to learn that.
    constexpr std::size_t most_lines_above = 100;
    std::vector<Line> above;
    while (above.size() <= most_lines_above && read_filled(line)) {
      require_text(line);
      if (begins_rows(line, above)) {
        if (!above.empty()) read_header(above, line);
        return true;
      }
      above.push_back(line);
    }
    if (above.empty() || Header(split(above.back().text, separator_)).names_both_ends()) return false;
    const bool headed = header_on(above.front()).is_valid();
    if (!headed || above.size() > 1) parse_edge(above[headed ? 1 : 0]);
    return false;
  }

  bool begins_rows(const Line& line, const std::vector<Line>& above) {
    if (!above.empty()) {
      const Header header(split(above.back().text, separator_));
      if (header.names_both_ends() && split(line.text, separator_).size() == header.names.size()) return true;
    }
    separator_ = separator_of(line.text);
    const Fields fields = split(line.text, separator_);
    const auto is_value = [](std::string_view field) { return is_integer(field) || is_missing_value(field); };
    // A title may begin with a year.
    return !fields.empty() && is_value(fields[0]) && (fields.size() <= 2 || is_value(fields[1]));
  }

  // A header that was typed above exported rows may lack their separator.
  Header header_on(const Line& line) const {
    const Fields names = split(line.text, separator_);
    return Header(names.size() > 1 ? names : split(line.text, separator_of(line.text)));
  }

  void read_header(const std::vector<Line>& above, const Line& first_row) {
    const Line& line = above.back();
    const Header header = header_on(line);
    if (!header.is_valid()) parse_edge(line);  // It is a bad row, and this names the fault.
    if (header.names_both_ends()) return choose_columns(header, line, split(first_row.text, separator_).size());
    if (header.names.size() == 2 && std::max(header.sources.size(), header.targets.size()) == 2) fail_on_ends(line);
    // If a title could be the header, the line that was taken for the header could be a bad row.
    for (const Line& title : std::span(above).first(above.size() - 1)) {
      const Header rival(split(title.text, separator_));
      if (rival.names.size() == 2 && (title.number + 1 == line.number || rival.names_both_ends())) {
        fail(line, excerpt(line.text) + " is not a pair of ids; if it is the header, put a # before line " +
                       std::to_string(title.number));
      }
    }
  }

  void choose_columns(const Header& header, const Line& line, std::size_t row_size) {
    const std::size_t source = header.sources.front(), target = header.targets.front();
    if (row_size > 2 && row_size <= header.names.size()) {
      if (header.names_weights()) fail(line, "edges cannot have weights; remove that column");
      if (header.sources.size() > 1 || header.targets.size() > 1) fail_on_ends(line);
      from_ = source;
      to_ = target;
      width_ = header.names.size();
      return;
    }
    // The first row may leave its last cells empty.
    const bool ends_come_first = std::max(source, target) == 1;
    if (separator_ != ' ' && ends_come_first && !header.names_weights()) width_ = header.names.size();
    if (target < source) {
      // Spaces do not show where a name ends, so `links to a page from another` may be a header or a title.
      const bool split_like_rows = split(line.text, separator_).size() > 1;
      if (target > 0 && split_like_rows) fail_on_ends(line);
      if (target == 0) std::swap(from_, to_);
    }
  }

  [[noreturn]] void fail_on_ends(const Line& header) const {
    fail(header, excerpt(header.text) + " leaves the direction unclear; name one column source and one target");
  }

  void require_text(const Line& line) const {
    if (contains(line.text, '\0')) fail(line, "this is not text; save it as UTF-8");
  }

  std::pair<std::int64_t, std::int64_t> parse_edge(const Line& row) const {
    require_text(row);
    const Fields fields = split(row.text, separator_);
    // Among blanks an empty cell leaves no trace, and would shift the cells after it.
    const std::size_t fewest = separator_ == ' ' ? width_ : std::max(from_, to_) + 1;
    if (fields.size() < fewest || fields.size() > width_) {
      const bool other_separator = fields.size() == 1 && split(row.text, separator_of(row.text)).size() > 1;
      if (other_separator) fail(row, excerpt(row.text) + " has another separator than the first edge");
      fail(row, "expected " + (width_ == 2 ? "2 ids" : std::to_string(width_) + " fields") + ", but " +
                    excerpt(row.text) + " has " + std::to_string(fields.size()) +
                    (fields.size() == 1 ? " field" : " fields"));
    }
    return {parse_id(row, fields[from_]), parse_id(row, fields[to_])};
  }

  std::int64_t parse_id(const Line& row, std::string_view field) const {
    std::int64_t id = 0;
    const char* const last = std::to_address(field.end());
    const auto [end, error] = std::from_chars(std::to_address(field.begin()), last, id);
    if (error == std::errc::result_out_of_range) fail(row, excerpt(field) + " does not fit in 64 bits");
    if (field.empty()) fail(row, "an id is missing");
    if (end != last) fail(row, excerpt(field) + " is not an integer id");
    return id;
  }

  std::filesystem::path path_;
  TextLines lines_;
  char separator_ = ' ';
  std::size_t from_ = 0, to_ = 1, width_ = 2;
};

inline std::runtime_error unreadable(const std::filesystem::path& path, const std::error_code& cause) {
  return std::runtime_error(path.string() + ": cannot read it: " + cause.message());
}

/// The edges on the lines that begin in the bytes from `begin` up to `end`.
inline EdgeList read_edges(const std::filesystem::path& path, std::int64_t begin, std::int64_t end) try {
  return Reader(path).edges_between(begin, end);
} catch (const std::system_error& error) {
  throw unreadable(path, error.code());
}

}  // namespace edge_list_detail

/// Reads the format that docs/examples.md describes. Anything else, and a file without edges, throws
/// std::runtime_error with the file, the line and the cause.
inline EdgeList read_edge_list(const std::filesystem::path& path) {
  EdgeList edges = edge_list_detail::read_edges(path, 0, std::numeric_limits<std::int64_t>::max());
  if (edges.from.empty()) throw std::runtime_error(path.string() + ": it has no edges");
  return edges;
}

}  // namespace examples
