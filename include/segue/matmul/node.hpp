#pragma once

// The node of a matrix product.

#include <segue/kernels/product.hpp>
#include <segue/ops/build.hpp>

namespace segue::detail::inline SEGUE_TARGET {

consteval Properties multiplying(OpKind kind, ProductForm form) {
  return {.kind = kind, .is_heavy = true, .operands_in_blocks = form == ProductForm::by_rows ? 1 : 2};
}

namespace op {

/// The operands are `a`, `b` and, if there is a plan, its ids. Without one, no operand or result has an axis of
/// segments.
template <ProductForm Form>
struct MatrixProduct {
  static constexpr Properties properties = multiplying(OpKind::fusable_stage, Form);
};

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

}  // namespace segue::detail::inline SEGUE_TARGET
