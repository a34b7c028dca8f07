// The code of docs/mpi.md.

#include <vector>

#include "world.hpp"

namespace world {

TEST_CASE("the manual's graph layer and its gradients agree with one process") {
  const index_t width = 17;
  const Share own(40, Shares::growing);
  const Share edges(300, Shares::none_on_first);
  support::Random random(5);
  const Ids all_src = random.ids(300, 40);
  const Ids all_dst = random.ids(300, 40);
  const auto all_x = random.whole_numbers<float>(40 * width);
  const auto all_w = random.whole_numbers<float>(300);
  const auto all_dy = random.whole_numbers<float>(40 * width);
  std::vector<float> expected(all_x.size());
  std::vector<float> expected_dx(all_x.size());
  std::vector<float> expected_dw(all_w.size());
  for (std::size_t edge = 0; edge < all_w.size(); ++edge) {
    for (index_t j = 0; j < width; ++j) {
      const auto source = static_cast<std::size_t>(all_src[edge] * width + j);
      const auto target = static_cast<std::size_t>(all_dst[edge] * width + j);
      expected[target] += all_x[source] * all_w[edge];
      expected_dx[source] += all_dy[target] * all_w[edge];
      expected_dw[edge] += all_dy[target] * all_x[source];
    }
  }
  const index_t local_count = own.count;
  const auto x = own.rows_of(all_x, width);
  const auto src = vector_of(edges.of(all_src));
  const auto dst = vector_of(edges.of(all_dst));
  auto w = vector_of(edges.of(all_w));

  sg::mpi::Communicator comm(MPI_COMM_WORLD, {.device_pointers = false});
  sg::mpi::Rows nodes(comm, local_count);
  auto from = sg::mpi::route(nodes, src);
  auto to = sg::mpi::route(nodes, dst);
  auto y = sg::mpi::segment_sum(sg::mpi::gather(x, from) * sg::expand_dims<1>(w), to);
  CHECK(equals(y, own.of(expected, width)));

  const auto dy = own.rows_of(all_dy, width);
  // A gradient may also be taken by hand, a call at a time.
  auto messages = sg::variable<"rows">(sg::mpi::gather(x, from)) * sg::expand_dims<1>(sg::variable<"w">(w));
  auto upstream = sg::mpi::gather(dy, to);
  auto dx = sg::mpi::segment_sum(sg::vjp<"rows">(messages, upstream), from);
  auto dw = sg::eval(sg::vjp<"w">(messages, upstream));
  CHECK(equals(dx, own.of(expected_dx, width)));
  CHECK(equals(dw, edges.of(expected_dw)));

  const float rate = 0.25F;
  const auto weights = sg::eval(sg::ones<float>(sg::shape(width)));
  const auto& wanted = dy;
  {
    // clang-format off
    auto scale = sg::variable<"scale">(weights);
    auto sent = sg::mpi::gather(x * sg::mpi::replicated(comm, scale), from) * sg::expand_dims<1>(w);
    auto loss = sg::mpi::sum(comm, sg::sum(sg::square(sg::mpi::segment_sum(sent, to) - wanted)));
    sg::accumulate(weights, -rate * sg::vjp<"scale">(loss, 1.0f));
    // clang-format on
  }
  std::vector<float> expected_weights(static_cast<std::size_t>(width), 1);
  for (std::size_t i = 0; i < expected.size(); ++i)
    expected_weights[i % expected_weights.size()] -= rate * 2 * (expected[i] - all_dy[i]) * expected[i];
  CHECK(equals(weights, expected_weights));

  const auto guarded_layer = [&] {
    y = comm.together([&] { return sg::mpi::segment_sum(sg::mpi::gather(x, from) * sg::expand_dims<1>(w), to); });
  };
  guarded_layer();
  CHECK(equals(y, own.of(expected, width)));
  if (is_last()) w = vector_of<float>({1, 2});
  CHECK(throws<sg::ShapeError>(guarded_layer, {on_last_rank(), "broadcast"}));
}

}  // namespace world
