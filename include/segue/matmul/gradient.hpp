#pragma once

// The gradient of a matrix product is another. A library multiplies every term and loses the sign of a zero, so a pass
// over its result then mends the elements in which an absent upstream matters: those that are NaN, and those that are
// 0.

#include <algorithm>
#include <atomic>
#include <segue/grad/chain.hpp>
#include <segue/matmul/device.hpp>
#include <segue/matmul/host.hpp>
#include <segue/matmul/node.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {
namespace op {

/// A `MatrixProduct` whose terms are those of `chain`.
template <ProductForm Form>
struct ChainedProduct {
  static constexpr Properties properties = multiplying(OpKind::stage, Form);
  Zeros of_a;
  Zeros of_b;
  bool marks;
};

}  // namespace op

/// `of_u` and `of_other` are what the zeros mean, of the upstream and of the factor that is not operand `I`.
template <int I, ProductForm Form, bool Marks, class U, class A, class B, class... Ids>
auto pull_back_product(Name name, Zeros of_u, Zeros of_other, const U& u, const A& a, const B& b, const Ids&... ids) {
  using T = element_t<U>;
  using ByRows = op::ChainedProduct<ProductForm::by_rows>;
  if constexpr (Form == ProductForm::by_rows && I == 0) {
    return make_node<T>(name, ByRows{of_u, of_other, Marks}, a.shape(), u, swap_axes<B::rank - 2, 1, 1>(b), ids...);
  } else if constexpr (Form == ProductForm::by_rows) {
    return make_node<T>(name, op::ChainedProduct<ProductForm::over_rows>{of_other, of_u, Marks}, b.shape(), a, u,
                        ids...);
  } else if constexpr (I == 0) {
    return make_node<T>(name, ByRows{of_other, of_u, Marks}, a.shape(), b, swap_axes<U::rank - 2, 1, 1>(u), ids...);
  } else {
    return make_node<T>(name, ByRows{of_other, of_u, Marks}, b.shape(), a, u, ids...);
  }
}

template <int I, ProductForm Form, class W, class U, class Y>
auto pull_back_product(const W& way, Zeros given, const U& u, const Y& y) {
  const Zeros of_other = given == Zeros::marked || W::transposes ? given
                         : way.others                            ? Zeros::computed
                                                                 : Zeros::constant;
  return hana::unpack(y.operands(), [&](const auto&... below) {
    // Unmarked, a user's upstream can be read where it lies.
    if constexpr (std::is_same_v<op_t<U>, op::Apply<fn::MarkZeros>>) {
      return pull_back_product<I, Form, W::marks>(y.name(), Zeros::constant, of_other, operand<0>(u), below...);
    } else {
      return pull_back_product<I, Form, W::marks>(y.name(), Zeros::marked, of_other, u, below...);
    }
  });
}

template <int I, ProductForm Form, class W, class U, class Y>
auto pull_back(op::MatrixProduct<Form> /*op*/, const W& way, const U& u, const Y& y) {
  return pull_back_product<I, Form>(way, Zeros::constant, u, y);
}

template <int I, ProductForm Form, class W, class U, class Y>
auto pull_back(op::ChainedProduct<Form> product, const W& way, const U& u, const Y& y) {
  return pull_back_product<I, Form>(way, I == 0 ? product.of_b : product.of_a, u, y);
}

template <class T>
SEGUE_INLINE bool needs_mending(bool marks, T element) {
  return marks ? !(simd::fabs(element) > 0) : simd::is_nan(element);
}

template <class T>
SEGUE_INLINE bool any_needs_mending(bool marks, const T* elements, index_t count) {
  int found = 0;
  for (index_t i = 0; i < count; ++i) found |= int{needs_mending(marks, elements[i])};
  return found != 0;
}

/// Stores a product, and tells whether it may need mending. A host looks at each block while that is in the cache.
template <class AnyCall, class N, class T>
bool store_product(AnyCall& call, const N& product, [[maybe_unused]] bool marks, T* result) {
  if constexpr (AnyCall::on_device) {
    store_stage(call, product, result);
    return true;
  } else {
    std::atomic<bool> found = false;
    const auto store = [&](index_t first, index_t count, const T* block) {
      if (!found && any_needs_mending(marks, block, count)) found = true;
      std::copy_n(block, count, result + first);
    };
    run_stage(call, product.op(), product, Sink<T>{nullptr, store});
    return found;
  }
}

/// Mends one row of the result. `b` has an axis of segments in the form `by_rows`.
template <ProductForm Form, class A, class B>
struct MendRow {
  using T = value_t<A>;
  static constexpr bool is_by_rows = Form == ProductForm::by_rows;

  op::ChainedProduct<Form> product;
  ProductSizes sizes;
  A a;
  B b;
  T* result;

  /// In the form `by_rows`, `row` is a position of the grouping.
  SEGUE_INLINE void operator()(index_t row) const {
    const Grouping& grouping = sizes.grouping;
    T* const elements = result + (is_by_rows ? grouping.entry(row) : row) * sizes.b_width;
    if (any_needs_mending(product.marks, elements, sizes.b_width)) mend(row, elements);
  }

 private:
  SEGUE_INLINE T nothing() const { return simd::select(product.marks, static_cast<T>(absent()), T{0}); }

  SEGUE_FUNCTION SEGUE_NOINLINE void mend(index_t row, T* elements) const {
    const Grouping& grouping = sizes.grouping;
    const Range terms =
        is_by_rows ? Range{0, row < grouping.kept() ? sizes.a_width : 0} : grouping.positions(row / sizes.a_width);
    index_t first = terms.first;
    while (first < terms.end() && cuts_term(product.of_a, left(row, first))) ++first;
    // Most rows that come here take no part at all.
    if (first == terms.end()) {
      const T zero = nothing();
      for (index_t column = 0; column < sizes.b_width; ++column) elements[column] = zero;
      return;
    }
    const index_t segment = is_by_rows ? grouping.segment_at(row, 0, grouping.segments - 1) : 0;
    for (index_t column = 0; column < sizes.b_width; ++column) {
      if (needs_mending(product.marks, elements[column]))
        elements[column] = term_by_term(row, column, segment, {first, terms.end() - first}, elements[column] == 0);
    }
  }

  /// An element that `is_zero` needs only one term that is present.
  SEGUE_INLINE T term_by_term(index_t row, index_t column, index_t segment, const Range& terms, bool is_zero) const {
    double total = 0;
    bool is_present = false;
    for (index_t term = terms.first; term < terms.end() && !simd::is_nan(total); ++term) {
      const T from_a = left(row, term);
      const T from_b = right(segment, term, column);
      if (cuts_term(product.of_a, from_a) || cuts_term(product.of_b, from_b)) continue;
      if (is_zero) return 0;
      is_present = true;
      total += static_cast<double>(simd::multiply(from_a, from_b));
    }
    return simd::select(is_present, as_computed(static_cast<T>(total)), nothing());
  }

  SEGUE_INLINE T left(index_t row, index_t term) const {
    return is_by_rows ? a.get({sizes.grouping.entry(row), term})
                      : a.get({sizes.grouping.entry(term), row % sizes.a_width});
  }

  SEGUE_INLINE T right([[maybe_unused]] index_t segment, index_t term, index_t column) const {
    if constexpr (is_by_rows) {
      return b.get({segment, term, column});
    } else {
      return b.get({sizes.grouping.entry(term), column});
    }
  }
};

template <class AnyCall, ProductForm Form, class N>
void run_stage(AnyCall& call, op::ChainedProduct<Form> product, const N& node, element_t<N>* result) {
  // The call knows nodes by their addresses, which must not be given to others.
  const auto& plain = call.remember({}, hana::unpack(node.operands(), [&](const auto&... below) {
                                      return product_node<Form>(node.name(), node.shape(), below...);
                                    }));
  if (!store_product(call, plain, product.marks, result) || node.size() == 0) return;
  const ProductSizes sizes = sizes_of(plain.op(), plain);
  auto a = simplest(lower(call, operand<0>(node)));
  auto b = simplest(with_rank<(Form == ProductForm::by_rows ? 3 : 2)>(lower(call, operand<1>(node))));
  for_each(call, {"mend", "finds the terms of a product's gradient that take no part"}, node.size() / sizes.b_width,
           MendRow<Form, decltype(a), decltype(b)>{product, sizes, a, b, result}, sizes.a_width + sizes.b_width);
}

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE
