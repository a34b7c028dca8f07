// The samples of the README and of the guides in docs/, with the results that their comments give.
#include <catch2/catch_test_macros.hpp>
#include <segue/npy.hpp>
#include <segue/segue.hpp>
#include <string>
#include <vector>

#include "support/compare.hpp"
#include "support/scratch_folder.hpp"

namespace sg = segue;
using support::equals;

namespace {

auto segment_center(const auto& data, const sg::Segments<>& plan) {
  return data - sg::gather(sg::segment_mean(data, plan), plan);
}

}  // namespace

TEST_CASE("docs: the tutorial's graph layer") {
  auto x = sg::tensor<float>({{1, -2}, {3, 4}, {-5, 6}});  // a row of features for each node
  auto src = sg::tensor<int>({1, 2, 0, 1});                // edge i goes from src[i]
  auto dst = sg::tensor<int>({0, 0, 1, 2});                // to dst[i], which is sorted
  auto w = sg::tensor<float>({1, 0.5, 2, 1});              // with the weight w[i]
  auto n = x.extent(0);

  auto messages = sg::gather(x, src) * sg::expand_dims<1>(w);  // [edges, width], never stored
  auto layer = sg::relu(sg::segment_sum(messages, dst, n));    // [n, width], still nothing has run
  auto y = sg::eval(layer);                                    // one fused kernel

  std::vector<float> values = sg::to_vector(y);  // {0.5, 7, 2, 0, 3, 4}
  std::string account = sg::explain(layer);      // the tree, its kernels and its temporaries
  CHECK(equals(values, {0.5, 7, 2, 0, 3, 4}));
  CHECK(account.find("segue::segment_sum") != std::string::npos);

  sg::assign(w, 1);      // the expression shares w
  sg::assign(y, layer);  // {{0, 10}, {1, 0}, {3, 4}}
  CHECK(equals(y, {0, 10, 1, 0, 3, 4}));

  auto by_source = sg::unsorted_segments(src, n);  // checks and groups, once
  auto sent = sg::segment_sum(w, by_source);       // {1, 2, 1}
  CHECK(equals(sent, {1, 2, 1}));

  const support::ScratchFolder scratch;
  const auto& folder = scratch.path();
  sg::save_npy(folder / "y.npy", y);
  auto loaded = sg::load_npy<float, 2>(folder / "y.npy");  // a host tensor
  CHECK(equals(loaded, {0, 10, 1, 0, 3, 4}));
}

TEST_CASE("docs: the tutorial's own data") {
  std::vector<float> prices{1, 2, 4};
  auto on_host = sg::wrap(prices);                                       // no copy; prices must outlive it
  auto readable = sg::to_space<Kokkos::DefaultExecutionSpace>(on_host);  // a copy only if that is a GPU

  Kokkos::View<float*> doubled("doubled", 3);
  sg::assign(doubled, readable * 2);  // {2, 4, 8}
  CHECK(on_host.data() == prices.data());
  CHECK(equals(doubled, {2, 4, 8}));
}

TEST_CASE("docs: shapes and spaces") {
  sg::Tensor<float, sg::Shape<sg::dyn, 2>> t(sg::shape(3, sg::fixed<2>));  // zeros
  auto same_memory = sg::wrap(t.view());
  sg::assign(same_memory, 7);  // t is all 7 too
  CHECK(equals(t, {7, 7, 7, 7, 7, 7}));

  const auto x = sg::tensor<float>({1, 2, 4});
  Kokkos::DefaultExecutionSpace instance;
  auto [twice, thrice] = sg::eval(instance, x * 2, x * 3);  // x is {1, 2, 4}
  sg::accumulate(instance, twice, thrice);                  // {5, 10, 20}
  CHECK(equals(twice, {5, 10, 20}));
}

TEST_CASE("docs: an index error") {
  const auto data = sg::tensor<float>({1, 2, 4});
  sg::index_t position = -1;
  std::string message;
  auto sums = sg::segment_sum(data, sg::tensor<int>({0, 0, 5}), 2);  // the ids have not been read yet
  try {
    sg::eval(sums);
  } catch (const sg::IndexError& error) {
    position = error.position();  // 2
    message = error.what();
  }
  CHECK(position == 2);
  CHECK(message == "segue::segment_sum: ids has the value 5 at position 2, outside the valid range [0, 2)");
}

TEST_CASE("docs: an operation made of others") {
  const auto plan = sg::unsorted_segments(sg::tensor<int>({0, 1, 0}), 2);
  CHECK(equals(segment_center(sg::tensor<float>({1, 5, 3}), plan), {-1, 0, 1}));
}

TEST_CASE("docs: contexts") {
  const Kokkos::DefaultExecutionSpace instance;
  const int steps = 3;
  const auto x = sg::tensor<float>({0, 0});
  const auto drift = sg::unsorted_segment_sum(sg::tensor<float>({1, 2, 4}), sg::tensor<int>({1, 0, 1}), 2);
  sg::Context context(instance);
  for (int step = 0; step < steps; ++step) sg::accumulate(context, x, drift);  // allocates only the first time
  CHECK(equals(x, {6, 15}));

  sg::Context queue(instance, sg::deferred);
  for (int step = 0; step < steps; ++step) sg::accumulate(queue, x, drift);  // no call waits
  queue.finish();                                                            // throws if an index was bad
  CHECK(equals(x, {12, 30}));
}
