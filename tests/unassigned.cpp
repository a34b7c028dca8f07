// Tensors and Views that have elements, by their static extents, but no memory.

#include <catch2/catch_test_macros.hpp>
#include <segue/npy.hpp>
#include <segue/segue.hpp>
#include <sstream>

#include "support/errors.hpp"
#include "support/tensors.hpp"

namespace sg = segue;
using namespace support;

TEST_CASE("A tensor that was never assigned is an error wherever it is read or written") {
  const sg::Tensor<float, sg::Shape<2>> none;
  const auto data = vector_of<float>({1, 2, 3});
  const auto ids = vector_of<int>({0, 1, 1});
  const auto out = vector_of<float>({7, 8});
  const auto is_refused = [](const auto& action) { return throws<sg::Error>(action, {"[2]", "has no memory"}); };

  CHECK(is_refused([&] { sg::eval(sg::segment_sum(data, ids, 2) + none); }));
  CHECK(is_refused([&] { sg::assign(out, sg::segment_sum(data, ids, 2) + none); }));
  CHECK(equals(out, {7, 8}));
  CHECK(is_refused([&] { sg::assign(none, out); }));
  CHECK(is_refused([&] { sg::scatter_add(none, ids, data); }));
  CHECK(is_refused([&] { sg::to_vector(none); }));
  CHECK(is_refused([&] { sg::save_npy("never written.npy", none); }));
  CHECK(is_refused([&] { sg::to_space<Kokkos::HostSpace>(none); }));
  CHECK(is_refused([&] { std::ostringstream() << none; }));
  CHECK(is_refused([&] { sg::segments(Kokkos::View<int[2]>(), 3); }));
  CHECK(is_refused([&] { sg::eval(sg::vjp<"a", "b">(sg::variable<"a">(none) * sg::variable<"b">(out), out)); }));
  CHECK(throws<sg::Error>([&] { sg::item(sg::Tensor<float, sg::Shape<>>()); }, {"has no memory"}));
}

TEST_CASE("A tensor with no elements needs no memory, and explain reads none") {
  const sg::Tensor<float, sg::Shape<sg::dyn, 2>> empty;
  CHECK(equals(sg::sum(empty), {0}));
  CHECK(!sg::explain(sg::Tensor<float, sg::Shape<2>>() + 1).empty());
}
