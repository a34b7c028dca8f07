// Reads a graph from a text file with one `from to` pair of integer ids a line.
#pragma once

#include <filesystem>
#include <system_error>
#include <tuple>

#include "edge_banner.hpp"
#include "edge_header.hpp"

namespace examples {

/// Edge `i` goes from `from[i]` to `to[i]`. The ids are the file's own, so they need not be dense.
struct EdgeList {
  std::vector<std::int64_t> from, to;
  /// The ids from 1 to this are nodes even if they have no edge.
  std::int64_t declared_nodes = 0;
};

namespace edge_list_detail {

/// The first row fixes the separator. The line above it is the header, and any lines above that are titles.
class Reader {
 public:
  /// The edges on the lines that begin in the bytes from `begin` up to `end`. A `jump` there spoils the line numbers.
  EdgeList read(const std::filesystem::path& path, std::int64_t begin, std::int64_t end, bool jump) try {
    if (!file_.open(path, std::ios::in | std::ios::binary)) throw std::system_error(errno, std::generic_category());
    bool has_row = find_first_row();
    EdgeList edges{{}, {}, banner_.nodes};
    // Whoever reads from the top counts the rows to the last, so that a file that was cut short shows.
    const bool counts = begin == 0 && banner_.has_sizes();
    for (; has_row && (line_.begin < end || counts); has_row = find_filled_line()) {
      ++rows_;
      if (line_.begin >= begin && line_.begin < end) add_edge(edges);
      if (jump && line_.end < begin) line_.jump(file_, begin);
    }
    if (!counts || rows_ == banner_.edges) return edges;
    banner_.sizes_line.fail("expected " + count_of(banner_.edges, "edge") + ", but found " + std::to_string(rows_));
  } catch (const std::system_error& error) {
    throw std::runtime_error(path.string() + ": cannot read it: " + error.code().message());
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path.string() + ": " + error.what());
  }

 private:
  bool find_filled_line() {
    while (line_.advance(file_)) {
      line_.text = without_comment(line_.text);
      if (line_.text.find_first_not_of(" \t,;\"") == std::string::npos) continue;
      if (banner_.present) std::ranges::replace(line_.text, '\t', ' ');
      // Below a header, a % may begin a cell that is skipped.
      const bool comment = line_.text[0] == '%' && (rows_ == 0 ? above_.empty() : std::min(from_, to_) == 0);
      if (!comment && (!banner_.matrix_market || banner_.has_sizes())) return true;
      comment ? banner_.read_comment(line_, rows_ == 0) : banner_.read_sizes(line_);
    }
    return false;
  }

  bool find_first_row() {
    // A file with names for ids has no first row, and should not be held in memory to learn that.
    for (; above_.size() <= 100 && find_filled_line(); above_.push_back(line_)) {
      if (!begins_rows()) continue;
      if (!above_.empty()) read_header(above_.back());
      return true;
    }
    if (above_.empty() || Header(above_.back().text, separator_).names_both_ends()) return false;
    const std::size_t bad_row = header_on(above_.front()).is_valid() ? 1 : 0;
    if (bad_row < above_.size()) parse_edge(above_[bad_row]);
    return false;
  }

  bool begins_rows() {
    const Header header(above_.empty() ? std::string_view() : above_.back().text, separator_);
    if (header.names_both_ends() && split(line_.text, separator_).size() == header.names.size()) return true;
    separator_ = separator_of(line_.text);
    const Fields fields = split(line_.text, separator_);
    const auto is_value = [](auto field) { return is_integer(field) || is_one_of(lower_case(field), missing_values); };
    // A title may begin with a year.
    return !fields.empty() && is_value(fields[0]) && (fields.size() <= 2 || is_value(fields[1]));
  }

  // A header that was typed above exported rows may lack their separator.
  Header header_on(const Line& line) const {
    return {line.text, split(line.text, separator_).size() > 1 ? separator_ : separator_of(line.text)};
  }

  void read_header(const Line& line) {
    const Header header = header_on(line);
    if (!header.is_valid()) parse_edge(line);  // It is a bad row, and this names the fault.
    if (header.names_both_ends()) return choose_columns(header, line);
    if (header.names.size() == 2 && std::max(header.sources.size(), header.targets.size()) == 2) fail_on_ends(line);
    // If a title could be the header, the line that was taken for the header could be a bad row.
    for (const Line& title : above_) {
      const Header rival(title.text, separator_);
      if (rival.names.size() != 2 || !(title.number + 1 == line.number || rival.names_both_ends())) continue;
      line.fail(excerpt(line.text) + " is not a pair of ids; if it is the header, put a # before line " +
                std::to_string(title.number));
    }
  }

  void choose_columns(const Header& header, const Line& line) {
    const std::size_t source = header.sources[0], target = header.targets[0];
    const bool weighted = lower_case(line.text).find("weight") != std::string::npos;
    if (const std::size_t cells = split(line_.text, separator_).size(); cells > 2 && cells <= header.names.size()) {
      if (weighted) line.fail("edges cannot have weights; remove that column");
      if (header.sources.size() > 1 || header.targets.size() > 1) fail_on_ends(line);
      std::tie(from_, to_, width_) = std::tuple(source, target, header.names.size());
      return;
    }
    // The first row may leave its last cells empty.
    if (separator_ != ' ' && std::max(source, target) == 1 && !weighted) width_ = header.names.size();
    if (target == 0) std::swap(from_, to_);
    // Spaces do not show where a name ends, so `links to a page from another` may be a header or a title.
    if (target > 0 && target < source && split(line.text, separator_).size() > 1) fail_on_ends(line);
  }

  [[noreturn]] static void fail_on_ends(const Line& header) {
    header.fail(excerpt(header.text) + " leaves the direction unclear; name one column source and one target");
  }

  std::pair<std::int64_t, std::int64_t> parse_edge(const Line& row) const {
    Fields fields = split(row.text, separator_);
    // KONECT puts a 1 in the place of the weight when a time follows.
    if (banner_.present && width_ == 2 && (fields.size() == 3 || fields.size() == 4)) {
      if (fields[2] != "1") row.fail("edges cannot have weights, but this one has " + excerpt(fields[2]));
      fields.resize(2);
    }
    // Among blanks an empty cell leaves no trace, and would shift the cells after it.
    if (fields.size() < (separator_ == ' ' ? width_ : std::max(from_, to_) + 1) || fields.size() > width_) {
      const bool other_separator = fields.size() == 1 && split(row.text, separator_of(row.text)).size() > 1;
      if (other_separator) row.fail(excerpt(row.text) + " has another separator than the first edge");
      row.fail("expected " + count_of(width_, width_ == 2 ? "id" : "field") + ", but " + excerpt(row.text) + " has " +
               count_of(fields.size(), "field"));
    }
    return {parse_integer(row, fields[from_]), parse_integer(row, fields[to_])};
  }

  void add_edge(EdgeList& edges) const {
    const auto [from, to] = parse_edge(line_);
    const bool outside = banner_.has_sizes() && (std::min(from, to) < 1 || std::max(from, to) > banner_.nodes);
    if (outside) line_.fail(excerpt(line_.text) + " has an id outside 1 to " + std::to_string(banner_.nodes));
    edges.from.push_back(from);
    edges.to.push_back(to);
    if (!banner_.symmetric || from == to) return;
    edges.from.push_back(to);
    edges.to.push_back(from);
  }

  std::filebuf file_;
  Line line_;
  std::vector<Line> above_;
  Banner banner_;
  char separator_ = ' ';
  std::size_t from_ = 0, to_ = 1, width_ = 2;
  std::int64_t rows_ = 0;
};

}  // namespace edge_list_detail

/// Reads the formats that docs/examples.md describes. Anything else, and a file without edges, throws
/// std::runtime_error with the file, the line and the cause.
inline EdgeList read_edge_list(const std::filesystem::path& path) {
  EdgeList edges = edge_list_detail::Reader().read(path, 0, INT64_MAX, /*jump=*/false);
  if (edges.from.empty()) throw std::runtime_error(path.string() + ": it has no edges");
  return edges;
}

}  // namespace examples
