#include <segue/segue.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <string>
#include <vector>

#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/row_loops.hpp"
#include "support/tensors.hpp"

namespace sg = segue;
using namespace support;

namespace {

/// Too long to fit inside a std::string, so that a copy of its bytes would show under a sanitizer.
std::vector<std::string> long_strings(index_t count) {
  std::vector<std::string> strings;
  strings.reserve(static_cast<std::size_t>(count));
  for (index_t i = 0; i < count; ++i) strings.push_back("a string on the heap, number " + std::to_string(i));
  return strings;
}

}  // namespace

TEST_CASE("gather and gather_nd read strings") {
  const auto words = sg::tensor<std::string>({{"a", "b"}, {"c", "d"}});
  const auto rows = sg::tensor<int, Kokkos::HostSpace>({1, 1, 0});
  CHECK(equals(sg::gather(words, rows), {"c", "d", "c", "d", "a", "b"}));
  CHECK(equals(sg::gather_nd(words, sg::tensor<int, Kokkos::HostSpace>({{1, 0}, {0, 1}})), {"c", "b"}));
  CHECK(bad_position(sg::gather(words, sg::tensor<int, Kokkos::HostSpace>({1, 2, 0}))) == 1);
}

TEST_CASE("gather of strings matches plain loops, also into its own table") {
  const index_t count = 70'000;
  const auto strings = long_strings(count);
  const auto indices = Random(101).ids(count, count);
  const auto table = vector_of(strings, Layout::strided);
  const auto e = sg::gather(table, sg::wrap(indices));
  CHECK(equals(e, take_rows(strings, indices)));
  sg::assign(table, e);
  CHECK(equals(table, take_rows(strings, indices)));
}

TEST_CASE("In sparse_to_dense the last string wins") {
  for (const index_t count : {5, 70'000}) {
    CAPTURE(count);
    const auto strings = long_strings(count);
    const auto indices = Random(102).skewed_ids(count, 300);
    std::vector<std::string> with_default(300, "none");
    std::vector<std::string> without_default(300);
    for (std::size_t i = 0; i < strings.size(); ++i) {
      const auto cell = static_cast<std::size_t>(indices[i]);
      with_default[cell] = without_default[cell] = strings[i];
    }
    CHECK(equals(sg::sparse_to_dense(sg::wrap(indices), sg::wrap(strings), sg::shape(300), "none"), with_default));
    CHECK(equals(sg::sparse_to_dense(sg::wrap(indices), sg::wrap(strings), sg::shape(300)), without_default));
  }
}

TEST_CASE("sparse_to_dense takes a string literal as its value") {
  CHECK(
      equals(sg::sparse_to_dense(sg::tensor<int, Kokkos::HostSpace>({2, 0}), "x", sg::shape(3), "-"), {"x", "-", "x"}));
}

TEST_CASE("Scatters take strings, and the last repeat wins") {
  const auto words = sg::tensor<std::string>({"a", "b", "c"});
  const auto at = sg::tensor<int, Kokkos::HostSpace>({1, 0, 1});
  CHECK(equals(sg::scatter_nd(sg::expand_dims<1>(at), words, sg::shape(3)), {"b", "c", ""}));
  sg::scatter_assign(words, at, words);
  CHECK(equals(words, {"b", "c", "c"}));
}
