// What a device does round its BLAS, with a plain loop in the library's place.

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <segue/matmul.hpp>
#include <vector>

#include "plain/products.hpp"
#include "support/compare.hpp"
#include "support/random.hpp"
#include "support/tensors.hpp"

#ifndef KOKKOS_ENABLE_CUDA

namespace matmul_slabs_test {
namespace {

namespace sg = segue;
using namespace support;
using sg::detail::ProductForm;

void gemm_by_loop(const sg::detail::GemmBatch<float>& batch) {
  // The conditions under which BLAS refuses a call.
  REQUIRE(batch.a.leading >= (batch.a.is_transposed ? batch.k : batch.m));
  REQUIRE(batch.b.leading >= (batch.b.is_transposed ? batch.n : batch.k));
  const auto at = [](const auto& input, index_t matrix, index_t row, index_t column) {
    return input.data[matrix * input.stride +
                      (input.is_transposed ? column + row * input.leading : row + column * input.leading)];
  };
  for (index_t cell = 0; cell < batch.count * batch.m * batch.n; ++cell) {
    const index_t matrix = cell / (batch.m * batch.n);
    batch.c[cell] = 0;
    for (index_t i = 0; i < batch.k; ++i)
      batch.c[cell] += at(batch.a, matrix, cell % batch.m, i) * at(batch.b, matrix, i, cell / batch.m % batch.n);
  }
}

template <ProductForm Form, class S, class... Operands>
std::vector<float> by_library(const S& shape, const Operands&... operands) {
  const auto node = sg::detail::product_node<Form>({"matmul", ""}, shape, sg::detail::to_node(operands)...);
  std::vector<float> result(static_cast<std::size_t>(node.size()), 77);
  const sg::detail::Runner<Kokkos::DefaultHostExecutionSpace> runner{};
  sg::detail::DeviceCall call(runner);
  constexpr index_t small_slabs = 4000;
  sg::detail::multiply_with_library<Form>(call, node, &gemm_by_loop, small_slabs, sink_to(call, result.data()));
  call.finish();
  return result;
}

}  // namespace

TEST_CASE("A device's library gets valid arguments, and its pieces add up to the product") {
  Random random(211);
  for (const auto& [n, k, m] : std::vector<std::array<index_t, 3>>{
           {0, 3, 2}, {3, 0, 2}, {1, 1, 1}, {1, 9, 5}, {7, 1, 5}, {7, 9, 1}, {1700, 5, 7}, {20, 600, 3}}) {
    const auto a = random.whole_numbers<float>(n * k);
    const auto u = random.whole_numbers<float>(n * m);
    const auto w = random.whole_numbers<float>(5 * k * m);
    const auto ids = random.sorted_skewed_ids(n, 5);
    const auto plan = sg::segments(vector_of(ids), 5);
    for (const Layout layout : layouts) {
      CAPTURE(n, k, m, layout);
      const auto rows = tensor_of(a, sg::shape(n, k), layout);
      const auto others = tensor_of(u, sg::shape(n, m), layout);
      const auto stack = tensor_of(w, sg::shape(5, k, m), layout);
      CHECK(is_close(by_library<ProductForm::by_rows>(sg::shape(n, m), rows, sg::select(stack, 0)),
                     plain::rows_times_matrices(a, plain::one_segment(n), w, k, m), 0));
      CHECK(is_close(by_library<ProductForm::by_rows>(sg::shape(n, m), rows + 0, stack, plan.ids()),
                     plain::rows_times_matrices(a, ids, w, k, m), 0));
      CHECK(is_close(by_library<ProductForm::over_rows>(sg::shape(5, k, m), rows, others, plan.ids()),
                     plain::sums_of_outer_products(a, ids, u, 5, k, m), 0));
    }
  }
}

}  // namespace matmul_slabs_test

#endif
