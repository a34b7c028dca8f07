// What a device does round its BLAS, with a plain loop in the library's place.

#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <segue/matmul.hpp>
#include <tuple>
#include <type_traits>
#include <vector>

#include "plain/products.hpp"
#include "support/compare.hpp"
#include "support/random.hpp"
#include "support/recorder.hpp"
#include "support/tensors.hpp"

#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_SYCL)

namespace matmul_slabs_test {
namespace {

namespace sg = segue;
using namespace support;
using sg::detail::ProductForm;
using OnHost = sg::detail::Runner<Kokkos::DefaultHostExecutionSpace>;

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

template <ProductForm Form, index_t SlabElements = 4000, class S, class... Operands>
std::vector<float> by_library(const S& shape, const Operands&... operands) {
  const auto node = sg::detail::product_node<Form>("matmul", shape, sg::detail::to_node(operands)...);
  std::vector<float> result(static_cast<std::size_t>(node.size()), 77);
  const OnHost runner{};
  sg::detail::DeviceCall call(runner);
  sg::detail::multiply_with_library<Form>(call, node, &gemm_by_loop, SlabElements, sink_to(call, result.data()));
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

TEST_CASE("A product of one piece needs no temporary, unless the user's output is at stake") {
  using namespace sg::detail;
  const std::vector<float> ones(std::size_t{100} * 300, 1);
  const auto run = [&](index_t terms, bool protects_output, const auto& finish) {
    const auto a = to_node(sg::wrap(ones.data(), sg::shape(100, terms)));
    const auto product = product_node<ProductForm::by_rows>("matmul", sg::shape(100, 3), a,
                                                            to_node(sg::wrap(ones.data(), sg::shape(terms, 3))));
    std::vector<float> out(300, 77);
    const Recording recording = record([&] {
      const OnHost runner{};
      DeviceCall call(runner);
      if (protects_output) call.protect_output();
      using Product = std::remove_const_t<decltype(product)>;
      const auto whole = finish(product, sg::wrap(out.data(), sg::shape(100, 3)));
      const auto work = assignment(lower(call, whole, Pending<Product>{product.identity()}), whole.extents(),
                                   row_major_target(out.data(), whole.extents()));
      with_epilogue<float>(call, work, [&](const auto& store) {
        multiply_with_library<ProductForm::by_rows>(call, product, &gemm_by_loop, 40'000, store);
      });
      call.finish();
    });
    CHECK(std::ranges::count(out, out[0]) == 300);
    return std::tuple(out[0], recording.bytes("segue::product") > 0, recording.launches.size());
  };
  const auto bare = [](const auto& product, const auto& /*out*/) { return product; };
  CHECK(run(256, true, bare) == std::tuple(256.F, false, 0U));
  CHECK(run(257, false, bare) == std::tuple(257.F, true, 1U));
  CHECK(run(9, false, [](const auto& product, const auto& /*out*/) { return product * 2; }) ==
        std::tuple(18.F, false, 1U));
  CHECK(run(9, true, [](const auto& product, const auto& out) { return product + out; }) == std::tuple(86.F, true, 1U));
}

TEST_CASE("Teams share the many pieces of a small product") {
  constexpr index_t rows = 256 * 70;
  Random random(212);
  const auto a = random.whole_numbers<float>(rows * 3);
  const auto u = random.whole_numbers<float>(rows * 2);
  CHECK(is_close(
      by_library<ProductForm::over_rows, 1 << 20>(sg::shape(3, 2), matrix_of(rows, 3, a), matrix_of(rows, 2, u)),
      plain::sums_of_outer_products(a, plain::one_segment(rows), u, 1, 3, 2), 0));
}

}  // namespace matmul_slabs_test

#endif
