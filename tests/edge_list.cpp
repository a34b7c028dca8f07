#include "../examples/edge_list.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "../examples/mpi/edge_share.hpp"
#include "support/scratch_folder.hpp"

namespace {

examples::EdgeList edges_from_text(std::string_view text) {
  const support::ScratchFolder folder;
  return examples::read_edge_list(folder.write("graph.txt", text));
}

examples::EdgeList edges_from_shares(std::string_view text, int ranks) {
  const support::ScratchFolder folder;
  const auto path = folder.write("graph.txt", text);
  examples::EdgeList edges;
  for (int rank = 0; rank < ranks; ++rank) {
    const auto share = examples::read_edge_share(path, rank, ranks);
    edges.from.insert(edges.from.end(), share.from.begin(), share.from.end());
    edges.to.insert(edges.to.end(), share.to.begin(), share.to.end());
  }
  return edges;
}

void check_two_edges(const std::string& text) {
  CAPTURE(text);
  // With as many ranks as bytes, a share begins at every place in a line.
  const int bytes = static_cast<int>(text.size());
  for (const auto& edges : {edges_from_text(text), edges_from_shares(text, 3), edges_from_shares(text, bytes + 1)}) {
    CHECK(edges.from == std::vector<std::int64_t>{10, 30});
    CHECK(edges.to == std::vector<std::int64_t>{2, 4});
  }
}

}  // namespace

TEST_CASE("an edge list is read as people save it") {
  const std::string text = GENERATE(as<std::string>{},                                        //
                                    "10\t2\n30\t4\n",                                         //
                                    "  10   2 \n30 \t4",                                      //
                                    "10,2\r\n30, 4\r\n",                                      //
                                    "10;2;;\n;;;\n30;4;;\n",                                  //
                                    "\"from\",\"to\"\n\"10\",\"2\"\n\"30\",\"4\"\n",          //
                                    "\357\273\27710 2\n30 4\n",                               //
                                    "\357\273\277node1;node2\r\n10;2\r\n30;4\r\n",            //
                                    "# a; b, c\n\nFrom Node\tTo Node\n10 2 # 5,6\n\n30 4\n",  //
                                    "起点,终点\n10,2\n30,4\n",                                //
                                    "Target,Source\n2,10\n4,30\n");
  check_two_edges(text);
}

TEST_CASE("the lines of an edge list may end in CR") {
  check_two_edges("10 2 # note\r30 4\r");
  check_two_edges("to,from\r2,10\r\n\r4,30\n");
}

TEST_CASE("a header is split like its rows") {
  check_two_edges("target node\tsource node\n2\t10\n4\t30\n");
  check_two_edges("target; id\tsource, id\n2\t10\n4\t30\n");
  check_two_edges("\"node, to\",\"node; from\"\n2,10\n4,30\n");
  check_two_edges("\"node to\" \"node from\"\n2 10\n4 30\n");
  check_two_edges("To Node From Node\n2 10\n4 30\n");
  check_two_edges("Node 1\tNode 2\n10\t2\n30\t4\n");
  check_two_edges("节点1,节点2\n10,2\n30,4\n");
  check_two_edges("target,source\n2 10\n4\t30\n");
}

TEST_CASE("only whole words in a header swap the columns") {
  for (const std::string header : {"topic,source", "total,from", "destiny,src", "to,fromage", "tö,from", "target,x"}) {
    check_two_edges(header + "\n10,2\n30,4\n");
  }
  for (const std::string header : {"ToNodeId,FromNodeId", "node_to,node_from", "DSTID,SRC", "touser,fromuser",
                                   "targets,sources", "destination,origin", "to1,from1"}) {
    check_two_edges(header + "\n2,10\n4,30\n");
  }
}

TEST_CASE("titles may stand above an edge list") {
  check_two_edges("Citations\ntarget,source\n2,10\n4,30\n");
  check_two_edges("Citation graph\nto from\n2 10\n4 30\n");
  check_two_edges("2024 survey of 3 nodes\nNode 1\tNode 2\n10\t2\n30\t4\n");
  check_two_edges("Author,Ann\nRows,2\n,\nu,v\n10,2\n30,4\n");
  check_two_edges("sep=;\nu;v\n10;2\n30;4\n");
  check_two_edges("Links to papers from authors\n10,2\n30,4\n");
}

TEST_CASE("a header may pick the source and the target among other columns") {
  check_two_edges(",source,target\n0,10,2\n1,30,4\n");
  check_two_edges("kind\tto\tfrom\na, b\t2\t10\nc\t4\t30\n");
  check_two_edges("source,target,note\n10,2,new\n30,4,\n");
  check_two_edges("source,target,note\n10,2,\n30,4,new\n");
}

TEST_CASE("a cell that looks like a comment does not hide its row") {
  check_two_edges("share,source,target\n%5,10,2\n%7,30,4\n");
  check_two_edges("note,source,target\n#N/A,10,2\n#DIV/0!,30,4\n");
  check_two_edges("note source target\n#REF! 10 2 # lost\n#N/A 30 4\n");
  check_two_edges("source\ttarget\tnote\n10\t2\t#REF!\n30\t4\t#NAME?\n");
  check_two_edges("#2024/01/02\n#NODES 4\n#WARNING!\n#DO NOT EDIT 2!\n10 2 #TODO! check\n#5 6\n# WHY?\n30 4\n");
}

TEST_CASE("an edge list keeps ids of 64 bits") {
  const auto edges = edges_from_text("9223372036854775807 -9223372036854775808\n");
  CHECK(edges.from == std::vector<std::int64_t>{INT64_MAX});
  CHECK(edges.to == std::vector<std::int64_t>{INT64_MIN});
}

TEST_CASE("a bad edge list gets the file, the line and the cause") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"12x 5\n1 2\n", "line 1: '12x' is not an integer id"},
      {"x12 5\n1 2\n", "line 1: 'x12' is not an integer id"},
      {"1.5 2.5\n1 2\n", "line 1: '1.5' is not an integer id"},
      {"−1 −2\n1 2\n", "line 1: '???1' is not an integer id"},
      {"from to\nfrom to\n", "line 2: 'from' is not an integer id"},
      {"1 2\nfrom to\n", "line 2: 'from' is not an integer id"},
      {"# note\n\n1 2\r\n3\r\n", "line 4: expected 2 ids, but '3' has 1 field"},
      {"1 2 0.5\n", "line 1: expected 2 ids, but '1 2 0.5' has 3 fields"},
      {"1,,2\n", "line 1: expected 2 ids, but '1,,2' has 3 fields"},
      {"1;2\n1,234;\n", "line 2: expected 2 ids, but '1,234;' has 1 field"},
      {",2\n", "line 1: an id is missing"},
      {"1,2\n#N/A,4\n", "line 2: '#N/A' is not an integer id"},
      {"1 2#3\n", "line 1: '2#3' is not an integer id"},
      {"1 9223372036854775808\n", "line 1: '9223372036854775808' does not fit in 64 bits"},
      {"1 2\r3 4\r\n\r5 x\r", "line 4: 'x' is not an integer id"},
      {"NA,NA\n1,2\n", "line 1: 'NA' is not an integer id"},
      {"null\tNaN\nfrom\tto\n1\t2\n", "line 1: 'null' is not an integer id"},
      {"x,None\n1,2\n", "line 1: 'x' is not an integer id"},
      {"１,２\n1,2\n", R"(line 1: '???' is not an integer id)"},
      {"ann,bob\nbob,eve\neve,ann\n", "line 2: 'bob' is not an integer id"},
      {"to,from\nid,id\n1,2\n", "line 2: 'id' is not an integer id"},
      {"u,v\nann,bob\n1,2\n", "line 2: 'ann,bob' is not a pair of ids; if it is the header, put a # before line 1"},
      {"to,from\nx\ny\n1,2\n", "line 3: 'y' is not a pair of ids; if it is the header, put a # before line 1"},
      {"1\t2\n1,234\n", "line 2: '1,234' has another separator than the first edge"},
      {"to,target\n1,2\n", "line 1: 'to,target' leaves the direction unclear; name one column source and one target"},
      {"id to id from\n1 2\n",
       "line 1: 'id to id from' leaves the direction unclear; name one column source and one target"},
      {"from,to,weight\n1,2,3\n", "line 1: edges cannot have weights; remove that column"},
      {"from\tto\tyear\n1\t2\t2000\n3\t\t2001\n", "line 3: expected 3 fields, but '3\t\t2001' has 2 fields"},
      {{'\xFF', '\xFE', '1', '\0', ' ', '\0', '2', '\0'}, "line 1: this is not text; save it as UTF-8"},
      {"", "it has no edges"},
      {"from,to\n", "it has no edges"},
  }));
  CHECK_THROWS_WITH(edges_from_text(text), Catch::Matchers::EndsWith("graph.txt: " + message));
  if (message.starts_with("line")) {
    CHECK_THROWS_WITH(edges_from_shares(text, 5), Catch::Matchers::EndsWith("graph.txt: " + message));
  }
}

TEST_CASE("an edge list that cannot be read is named") {
  using Catch::Matchers::EndsWith;
  const support::ScratchFolder folder;
  CHECK_THROWS_WITH(examples::read_edge_list(folder.path() / "absent.tsv"),
                    EndsWith("absent.tsv: cannot read it: No such file or directory"));
  CHECK_THROWS_WITH(examples::read_edge_list(folder.path()), EndsWith("cannot read it: Is a directory"));
}
