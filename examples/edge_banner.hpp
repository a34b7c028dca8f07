// What the first lines of a KONECT or a Matrix Market file declare about its graph.
#pragma once

#include "edge_fields.hpp"

namespace examples::edge_list_detail {

struct Banner {
  void read_comment(const Line& line, bool above_edges) {
    std::string text = lower_case(line.text);
    std::ranges::replace_if(text, [](char c) { return !is_small(c); }, ' ');
    auto words = words_of(text);
    words.resize(5);
    const bool is_banner = is_one_of(words[0], {"sym", "symmetric", "asym", "bip", "matrixmarket"});
    if (is_banner && !above_edges) line.fail("a banner must stand above the edges");
    if (present && !matrix_market && above_edges && !has_sizes()) read_sizes(line);
    if (present || !is_banner) return;

    present = true;
    matrix_market = words[0] == "matrixmarket";
    symmetric = is_one_of(words[matrix_market ? 4 : 0], {"sym", "symmetric", "skew", "hermitian"});
    if (words[0] == "bip") line.fail("the graph is bipartite, so one id would stand for two nodes");
    const std::string& values = words[matrix_market ? 3 : 1];
    // By `positive`, KONECT means only that edges may repeat.
    const bool weighted = !is_one_of(values, {"", "unweighted", "positive", "pattern"});
    if (weighted) line.fail("edges cannot have weights, but the banner says " + excerpt(values));
    const bool known = words[1] == "matrix" && words[2] == "coordinate" && (symmetric || words[4] == "general");
    if (matrix_market && !known) line.fail("expected 'matrix coordinate pattern' and a symmetry");
  }

  /// Matrix Market has `nodes nodes edges`. KONECT may have `% edges nodes nodes`.
  void read_sizes(const Line& line) {
    const Fields sizes =
        split(trim(std::string_view(line.text).substr(matrix_market ? 0 : 1)), separator_of(line.text));
    const bool valid = sizes.size() == 3 && std::ranges::all_of(sizes, is_integer);
    if (!valid && !matrix_market) return;
    if (!valid) line.fail("expected the numbers of rows, columns and entries, but found " + excerpt(line.text));
    const auto size = [&](std::size_t i) { return parse_integer(line, sizes[i]); };
    if (matrix_market && size(0) != size(1)) line.fail("the matrix is not square, so one id would stand for two nodes");
    edges = size(matrix_market ? 2 : 0);
    nodes = std::max(size(1), size(matrix_market ? 0 : 2));
    if (nodes > INT32_MAX) line.fail("it declares more than " + std::to_string(INT32_MAX) + " nodes");
    sizes_line = line;
  }

  bool has_sizes() const { return sizes_line.number > 0; }

  bool present = false, matrix_market = false, symmetric = false;
  std::int64_t nodes = 0, edges = 0;
  Line sizes_line;
};

}  // namespace examples::edge_list_detail
