#pragma once

// In a graph on a host, rows times a small matrix are a step of a block program, like the element-wise work around
// them. So a block of rows goes through several layers of a network while it is in the cache.

#include <optional>
#include <segue/graph/row_kernels.hpp>
#include <segue/matmul/gradient.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class T>
struct SmallMatrix {
  Buffer<T> plain;
  Buffer<T> room;
  PackedMatrix<T> packed;
  index_t inner;
  /// For the gradient of a product.
  std::optional<op::ChainedProduct<ProductForm::by_rows>> chained;
};

template <class T>
SEGUE_COLD Owner small_matrix(Call& call, const Factor<T>& b, index_t inner, index_t columns,
                              const decltype(SmallMatrix<T>::chained)& chained) {
  const Buffer<T> plain = call.scratch<T>("matrix", inner, columns);
  const Buffer<T> room = call.scratch<T>("packed_matrix", inner, columns);
  if (!call.will_run({"matmul", "packs a small matrix"})) return {};
  if (b.data == nullptr) b.source.evaluate(0, inner * columns, plain.data);
  for (index_t k = 0; b.data != nullptr && k < inner; ++k) {
    for (index_t j = 0; j < columns; ++j) plain.data[k * columns + j] = b.data[k * b.strides[1] + j * b.strides[2]];
  }
  return Owner::of(SmallMatrix<T>{plain, room, {plain.data, inner, columns, room.data}, inner, chained});
}

template <class N>
SEGUE_COLD Owner lower_small_matrix(Call& call, const void* erased) {
  const N& node = *static_cast<const N*>(erased);
  const auto& b = operand<1>(node);
  decltype(SmallMatrix<element_t<N>>::chained) chained;
  if constexpr (!IsFusableStage<op_t<N>>) chained = node.op();
  Owner matrix;
  with_factor(static_cast<HostCall&>(call), b, [&](const Factor<element_t<N>>& factor) {
    matrix = small_matrix(call, factor, b.extent(0), b.extent(1), chained);
  });
  return matrix;
}

template <class T>
void multiply_rows(const void* erased, const Index<max_rank>& extents, const RowBlock& block, const Place& to,
                   const BlockInputs& places) {
  const auto& matrix = *static_cast<const SmallMatrix<T>*>(erased);
  const auto rows = elements_at<T, 2>(*places.inputs->place);
  T* const result = static_cast<T*>(to.data);
  matrix.packed.multiply(rows.data, rows.strides, block.count, result);
  if (!matrix.chained || !any_needs_mending(matrix.chained->marks, result, block.count * extents[1])) return;
  const ProductSizes sizes{
      ProductForm::by_rows, {1, block.count, nullptr, nullptr, block.count}, matrix.inner, extents[1]};
  const MendRow<ProductForm::by_rows, Strided<T, 2>, Strided<T, 3>> mend{
      *matrix.chained, sizes, rows, row_major<T>(matrix.plain.data, Index<3>{1, matrix.inner, extents[1]}), result};
  for (index_t row = 0; row < block.count; ++row) mend(row);
}

namespace op {

/// The kernels of such a step, if the matrix stays in the cache and its rows fill a pack.
template <template <ProductForm> class Product, class T, class S, class A, class B>
std::optional<Step::Kernels> kernels_for_rows(const Node<Product<ProductForm::by_rows>, T, S, A, B>& node) {
  constexpr index_t max_elements = 16384;
  const auto& b = operand<1>(node);
  if (!is_read_in_blocks<op_t<A>> || node.size() == 0 || b.size() == 0 || b.size() > max_elements ||
      larger(b.extent(0), b.extent(1)) > PackedMatrix<T>::max_side || b.extent(1) <= max_narrow_axis)
    return std::nullopt;
  return Step::Kernels{.run_block = &multiply_rows<T>,
                       .lower = &lower_small_matrix<std::remove_cvref_t<decltype(node)>>};
}

}  // namespace op
}  // namespace segue::detail::inline SEGUE_TARGET
