#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "../examples/edge_list.hpp"
#include "../examples/link_split.hpp"
#include "../examples/mpi/edge_share.hpp"
#include "support/scratch_folder.hpp"

namespace {

using IdPairs = std::vector<std::pair<std::int64_t, std::int64_t>>;

const std::string general_banner = "%%MatrixMarket matrix coordinate pattern general\n";
const std::string symmetric_banner = "%%MatrixMarket matrix coordinate pattern symmetric\n";

/// With no ranks, the file is read whole.
IdPairs id_pairs_in(const std::string& text, int ranks) {
  const support::ScratchFolder folder;
  const auto path = folder.write("graph.txt", text);
  IdPairs pairs;
  const auto append = [&](const examples::EdgeList& edges) {
    for (std::size_t i = 0; i < edges.from.size(); ++i) pairs.emplace_back(edges.from[i], edges.to[i]);
  };
  if (ranks == 0) append(examples::read_edge_list(path));
  for (int rank = 0; rank < ranks; ++rank) append(examples::read_edge_share(path, rank, ranks));
  return pairs;
}

void check_id_pairs(const std::string& text, const IdPairs& expected) {
  for (const int ranks : {0, 1, 3, static_cast<int>(text.size()) + 1}) {
    CAPTURE(text, ranks);
    CHECK(id_pairs_in(text, ranks) == expected);
  }
}

examples::Graph graph_in_text(const std::string& text) {
  const support::ScratchFolder folder;
  return examples::read_graph(folder.write("graph.txt", text));
}

}  // namespace

TEST_CASE("a directed KONECT or Matrix Market file gives each edge once") {
  const std::string text = GENERATE(as<std::string>{},                                         //
                                    "% asym unweighted\n2 1\n3 3\n",                           //
                                    "% asym unweighted\n% 2 3 3\n2\t1 \n3 3\t\n",              //
                                    "% asym positive\n2 1\t1\t1082040961\n3  3 1 1.5e9\n",     //
                                    "% asym unweighted\n% sym is not meant\n2,1\n% x\n3,3\n",  //
                                    "% A plain list\n%\n2 1\n% 3 3 3\n3 3\n",                  //
                                    general_banner + "3 3 2\n2 1\n3 3",                        //
                                    general_banner + "% sym\n% 7 7 7\n\n 3\t3  2 \n2 1\n3 3\n\n");
  check_id_pairs(text, {{2, 1}, {3, 3}});
}

TEST_CASE("a symmetric file gives each edge both ways, and a loop once") {
  const std::string top = GENERATE(as<std::string>{},                                                     //
                                   "% sym unweighted\n",                                                  //
                                   "%sym\n",                                                              //
                                   "% symmetric unweighted\n",                                            //
                                   "%\302\240sym\302\240unweighted\n",                                    //
                                   "\357\273\277% sym positive\r\n% 3 3 3\r\n",                           //
                                   "# From KONECT\n% Karate\n%\tSYM\tunweighted \n",                      //
                                   "% sym unweighted\nfrom to\n",                                         //
                                   symmetric_banner + "3 3 3\n",                                          //
                                   "%MatrixMarket matrix coordinate pattern symmetric \n3 3 3\n",         //
                                   "%%matrixmarket MATRIX Coordinate Pattern Hermitian\r\n%\r\n3 3 3\r",  //
                                   "%%MatrixMarket matrix coordinate pattern skew-symmetric\n3 3 3\n");
  check_id_pairs(top + "2 1\n3 3\n2 3\n", {{2, 1}, {1, 2}, {3, 3}, {2, 3}, {3, 2}});
}

TEST_CASE("a KONECT or Matrix Market file that is no plain graph is refused with the cause") {
  const std::string matrix = "%%MatrixMarket matrix ";
  const auto [text, message] = GENERATE_COPY(table<std::string, std::string>({
      {"% sym posweighted\n1 2 1\n", "line 1: edges cannot have weights, but the banner says 'posweighted'"},
      {"% asym signed\n1 2 -1\n", "line 1: edges cannot have weights, but the banner says 'signed'"},
      {"% asym dynamic\n1 2 +1 7\n", "line 1: edges cannot have weights, but the banner says 'dynamic'"},
      {"% sym positive\n1 2 1\n1 3 54\n", "line 3: edges cannot have weights, but this one has '54'"},
      {"% sym unweighted\n1 2 1 7 8\n", "line 2: expected 2 ids, but '1 2 1 7 8' has 5 fields"},
      {"% bip unweighted\n1 1\n", "line 1: the graph is bipartite, so one id would stand for two nodes"},
      {"% sym unweighted\n% 3 3 3\n1 2\n2 3\n", "line 2: expected 3 edges, but found 2"},
      {"% sym unweighted\n% 1 3 3\n1 4\n", "line 3: '1 4' has an id outside 1 to 3"},
      {"% asym unweighted\n1 2\n% sym unweighted\n2 3\n", "line 3: a banner must stand above the edges"},
      {matrix + "coordinate real general\n2 2 1\n1 2 0.5\n",
       "line 1: edges cannot have weights, but the banner says 'real'"},
      {matrix + "coordinate integer symmetric\n2 2 1\n2 1 1\n",
       "line 1: edges cannot have weights, but the banner says 'integer'"},
      {matrix + "coordinate complex hermitian\n2 2 1\n2 1 0 1\n",
       "line 1: edges cannot have weights, but the banner says 'complex'"},
      {matrix + "array real general\n2 2\n0\n1\n1\n0\n",
       "line 1: edges cannot have weights, but the banner says 'real'"},
      {matrix + "coordinate pattern\n2 2 1\n1 2\n", "line 1: expected 'matrix coordinate pattern' and a symmetry"},
      {"%%MatrixMarket vector coordinate pattern general\n2 1\n1\n",
       "line 1: expected 'matrix coordinate pattern' and a symmetry"},
      {general_banner + "2 2 1\n1 2 0.5\n", "line 3: edges cannot have weights, but this one has '0.5'"},
      {general_banner + "1 2\n2 1\n", "line 2: expected the numbers of rows, columns and entries, but found '1 2'"},
      {general_banner + "2 3 1\n1 2\n", "line 2: the matrix is not square, so one id would stand for two nodes"},
      {general_banner + "3 3 3\n1 2\n2 3\n", "line 2: expected 3 edges, but found 2"},
      {general_banner + "3 3 2\n", "line 2: expected 2 edges, but found 0"},
      {symmetric_banner + "3 3 1\n2 1\n3 2\n", "line 2: expected 1 edge, but found 2"},
      {general_banner + "2 2 2\n1 2\n0 1\n", "line 4: '0 1' has an id outside 1 to 2"},
      {general_banner + "0 0 1\n1 2\n", "line 3: '1 2' has an id outside 1 to 0"},
      {general_banner + "9000000000 9000000000 1\n1 2\n", "line 2: it declares more than 2147483647 nodes"},
  }));
  for (const int ranks : {0, 1, 5, static_cast<int>(text.size()) + 1}) {
    CAPTURE(text, ranks);
    CHECK_THROWS_WITH(id_pairs_in(text, ranks), Catch::Matchers::EndsWith("graph.txt: " + message));
  }
}

TEST_CASE("a graph has the nodes that its file declares, with or without edges") {
  const auto graph = graph_in_text(GENERATE(symmetric_banner + "4 4 1\n3 1\n", "% sym unweighted\n% 1 4 4\n3 1\n"));
  CHECK(graph.ids == std::vector<std::int64_t>{1, 2, 3, 4});
  CHECK(graph.src == std::vector<segue::index_t>{2, 0});
  CHECK(graph.dst == std::vector<segue::index_t>{0, 2});
}

TEST_CASE("a held-out link of a symmetric file is in training in neither direction") {
  std::string text = "% sym unweighted\n";
  for (int node = 1; node <= 30; ++node) text += std::to_string(node) + " " + std::to_string(node + 1) + "\n";
  examples::Random random(1);
  const examples::LinkSplit split = examples::split_links(graph_in_text(text), random);
  CHECK(split.held_out.size() == 3);
  CHECK(split.training.size() == 27);
  for (const auto& [a, b] : split.held_out) {
    CHECK(std::ranges::count(split.training, examples::Pair{a, b}) == 0);
    CHECK(std::ranges::count(split.training, examples::Pair{b, a}) == 0);
  }
}
