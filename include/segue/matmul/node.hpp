#pragma once

// The node of a matrix product, and its gradient.

#include <segue/grad/chain.hpp>
#include <segue/kernels/product.hpp>
#include <segue/ops/build.hpp>

namespace segue::detail::inline SEGUE_TARGET {
namespace op {

/// The operands are `a`, `b` and, if there is a plan, its ids. Without one, no operand or result has an axis of
/// segments.
template <ProductForm Form>
struct MatrixProduct : FusableStage {};

}  // namespace op

template <ProductForm Form, class S, class A, class... Others>
auto product_node(Name name, const S& shape, const A& a, const Others&... others) {
  return make_node<element_t<A>>(name, op::MatrixProduct<Form>{}, shape, a, others...);
}

template <ProductForm Form, class N>
ProductSizes sizes_of(op::MatrixProduct<Form> /*op*/, const N& node) {
  const auto& a = operand<0>(node);
  ProductSizes product{Form, {1, a.extent(0), nullptr, nullptr, a.extent(0)}, a.extent(1), node.extent(N::rank - 1)};
  if constexpr (N::operand_count == 3) product.grouping = operand<2>(node).op().plan().grouping;
  return product;
}

/// Transposes a matrix, or each of a stack.
template <class N>
auto transposed_matrices(const N& node) {
  constexpr int last = N::rank - 1;
  const auto swapped =
      replace_axes<last - 1, 2>(node.shape(), shape(extent_at<last>(node.shape()), extent_at<last - 1>(node.shape())));
  if constexpr (last == 1) {
    return arrange_node<1, 0>({"transpose", "Transpose"}, node, swapped);
  } else {
    return arrange_node<0, 2, 1>({"transpose", "Transpose"}, node, swapped);
  }
}

template <int I, ProductForm Form, class U, class A, class B, class... Ids>
auto pull_back_product(Name name, const U& u, const A& a, const B& b, const Ids&... ids) {
  using enum ProductForm;
  if constexpr (Form == by_rows && I == 0) {
    return product_node<by_rows>(name, a.shape(), u, transposed_matrices(b), ids...);
  } else if constexpr (Form == by_rows) {
    return product_node<over_rows>(name, b.shape(), a, u, ids...);
  } else if constexpr (I == 0) {
    return product_node<by_rows>(name, a.shape(), b, transposed_matrices(u), ids...);
  } else {
    return product_node<by_rows>(name, b.shape(), a, u, ids...);
  }
}

template <int I, ProductForm Form, class U, class Y>
auto pull_back(op::MatrixProduct<Form> /*op*/, const U& u, const Y& y) {
  return hana::unpack(y.operands(),
                      [&](const auto&... below) { return pull_back_product<I, Form>(y.name(), u, below...); });
}

}  // namespace segue::detail::inline SEGUE_TARGET
