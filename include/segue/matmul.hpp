// Matrix products. They need the target segue::matmul, which brings Eigen, and cuBLAS if Kokkos has CUDA.
#pragma once

#include <segue/matmul/row_steps.hpp>
#include <segue/segue.hpp>

#include <segue/ops/require.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define SEGUE_REQUIRE_FACTOR(operation, b, A, B)                                    \
  SEGUE_REQUIRE_OPERAND(operation, "a", A)                                          \
  SEGUE_REQUIRE_OPERAND(operation, b, B)                                            \
  SEGUE_REQUIRE_ELEMENT(operation, "a", Real, detail::element_t<A>)                 \
  SEGUE_REQUIRE(operation, "a and " b " must have one element type; use cast<T>()", \
                detail::have_one_element_type<A, B>)                                \
  SEGUE_REQUIRE(operation, "a must have rank 2", detail::rank_of<A> == 2)
// NOLINTEND(bugprone-macro-parentheses)

namespace segue::detail::inline SEGUE_TARGET {

template <class A, class B>
inline constexpr bool may_multiply = may_equal(shape_t<A>::static_extent(1), shape_t<B>::static_extent(rank_of<B> - 2));

/// Libraries multiply `float` and `double`, so a 16-bit product is that of the casts, rounded once.
template <class A, class B, class... Ids>
auto multiplied(Name name, const A& a, const B& b, const Ids&... ids) {
  using T = compute_t<element_t<A>>;
  const auto result_shape = shape(extent_at<0>(a.shape()), extent_at<B::rank - 1>(b.shape()));
  const auto product = [&] {
    // This keeps the lanes along the rows of what is transposed.
    if constexpr (std::is_same_v<op_t<A>, op::Arrange<1, 0>> && sizeof...(Ids) == 0) {
      return product_node<ProductForm::over_rows>(name, result_shape, cast_unless_same<T>(operand<0>(a)),
                                                  cast_unless_same<T>(b));
    } else {
      return product_node<ProductForm::by_rows>(name, result_shape, cast_unless_same<T>(a), cast_unless_same<T>(b),
                                                ids...);
    }
  }();
  return renamed(name, cast_unless_same<element_t<A>>(product));
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// `[n, k]` times `[k, m]`. Either may be any expression, in any layout.
template <class A, class B>
  requires(!detail::AnyEntryValue<A, B>)
auto matmul(const A& a, const B& b) {
  SEGUE_REQUIRE_FACTOR("matmul", "b", A, B)
  SEGUE_REQUIRE("matmul", "b must have rank 2; expand_dims<1>() makes a column of a vector", detail::rank_of<B> == 2)
  SEGUE_REQUIRE("matmul", "b must have a row for each column of a", detail::may_multiply<A, B>)
  {
    const auto& left = detail::to_node(a);
    const auto& right = detail::to_node(b);
    if (left.extent(1) != right.extent(0))
      detail::throw_shape_error("matmul", "b must have a row for each column of a", left.extents(), right.extents());
    return detail::multiplied("matmul", left, right);
  }
}

/// Row `i` of `a`, `[entries, k]`, times `weights[segment of i]`, from `[segments, k, m]`. Dropped entries give 0.
template <class A, class Plan, class Weights>
auto segment_matmul(const A& a, const Plan& plan, const Weights& weights) {
  SEGUE_REQUIRE_FACTOR("segment_matmul", "weights", A, Weights)
  SEGUE_UNLESS_REFUSED(Plan)
  SEGUE_REQUIRE("segment_matmul", "plan must be a plan; segments() or unsorted_segments() makes one from ids",
                detail::AnyPlan<Plan>)
  SEGUE_REQUIRE("segment_matmul", "weights must have rank 3", detail::rank_of<Weights> == 3)
  SEGUE_REQUIRE("segment_matmul", "each matrix of weights must have a row for each column of a",
                detail::may_multiply<A, Weights>)
  {
    constexpr detail::Name name = "segment_matmul";
    const auto& rows = detail::to_node(a);
    const auto& matrices = detail::to_node(weights);
    detail::require_prefix(name, "the plan must have an entry for each row of a", plan.ids().extents(), rows.extents());
    detail::require_prefix(name, "weights must have a matrix for each segment of the plan",
                           detail::Index<1>{plan.segment_count()}, matrices.extents());
    if (rows.extent(1) != matrices.extent(1)) {
      detail::throw_shape_error(name, "each matrix of weights must have a row for each column of a", rows.extents(),
                                matrices.extents());
    }
    return detail::multiplied(name, rows, matrices, plan.ids());
  }
}

}  // namespace segue::inline SEGUE_TARGET
#include <segue/ops/end_require.hpp>
