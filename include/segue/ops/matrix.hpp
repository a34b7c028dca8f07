#pragma once

// The algebra of rows and matrices inside `rowwise`.

#include <segue/functions/special.hpp>
#include <segue/ops/require_elementwise.hpp>
#include <segue/ops/row.hpp>
#include <tuple>

namespace segue::detail::inline SEGUE_TARGET {

template <class X>
inline constexpr bool is_row = EntryValue<X> && rank_of<X> == 1;

template <class X>
inline constexpr bool is_matrix = EntryValue<X> && rank_of<X> == 2;

template <class M>
inline constexpr bool is_square = is_matrix<M> && count_of<M> == EntryTraits<M>::length * EntryTraits<M>::length;

template <class M>
inline constexpr bool has_inverse = is_square<M> && count_of<M> <= 9;

template <class... X>
concept InRowwise = AnyEntryValue<X...> || any_refused<X...>;

/// Row `i` of the matrix of cofactors.
template <class M>
SEGUE_INLINE auto cofactors(const M& m, int i) {
  return make_row<M::size()>([&](int j) SEGUE_INLINE_LAMBDA {
    if constexpr (M::size() == 3) {
      const auto &next = m[(i + 1) % 3], &last = m[(i + 2) % 3];
      return next[(j + 1) % 3] * last[(j + 2) % 3] - next[(j + 2) % 3] * last[(j + 1) % 3];
    } else if constexpr (M::size() == 2) {
      return i == j ? m[1 - i][1 - j] : -m[1 - i][1 - j];
    } else {
      return std::remove_cvref_t<decltype(m[0][0])>::constant(1);
    }
  });
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

// NOLINTBEGIN(performance-unnecessary-value-param): see GivesWay.

/// Inside `rowwise`: the matrix with these rows.
template <class... Rows>
  requires detail::FunctionArguments<Rows...>
SEGUE_ANYWHERE auto matrix(Rows... rows) {
  using First = std::tuple_element_t<0, std::tuple<Rows...>>;
  SEGUE_UNLESS_REFUSED(Rows...)
  SEGUE_REQUIRE("matrix", "it takes rows of rowwise, of one length and one element type; stack() joins tensors",
                detail::is_row<First> && (std::is_same_v<First, Rows> && ...))
  SEGUE_REQUIRE("matrix", "a matrix has at most 64 numbers",
                (detail::count_of<Rows> + ...) <= detail::max_matrix_numbers)
  {
    detail::EntryRow<First, static_cast<int>(sizeof...(Rows))> result;
    int i = 0;
    ((result[i++] = rows), ...);
    return result;
  }
}

/// Inside `rowwise`: the sum of the products of two rows.
template <class A, detail::InRowwise<A> B>
SEGUE_ANYWHERE auto dot(A a, B b, detail::GivesWay auto...) {
  SEGUE_UNLESS_REFUSED(A, B)
  SEGUE_REQUIRE("dot", "it takes two rows of one length",
                detail::is_row<A> && detail::is_row<B> && detail::count_of<A> == detail::count_of<B>)
  SEGUE_REQUIRE_ONE_TYPE("dot", A, B)
  {
    return segue::sum(a * b);
  }
}

/// Inside `rowwise`: the Euclidean length of a row. Its gradient at 0 is 0.
template <detail::EntryValue A>
SEGUE_ANYWHERE auto norm(A a, detail::GivesWay auto...) {
  using T = detail::element_t<A>;
  SEGUE_REQUIRE("norm", "inside rowwise it takes a row", detail::is_row<A>)
  SEGUE_REQUIRE_ELEMENT("norm", "a", Real, T)
  {
    const auto squares = segue::square(cast<detail::compute_t<T>>(a));
    return detail::on_entries<T, detail::fn::Cast>(
        detail::on_entries<detail::compute_t<T>, detail::fn::NormRoot>(segue::sum(squares)));
  }
}

/// Inside `rowwise`: the cross product of two rows of 3.
template <class A, detail::InRowwise<A> B>
SEGUE_ANYWHERE auto cross(A a, B b, detail::GivesWay auto...) {
  SEGUE_UNLESS_REFUSED(A, B)
  SEGUE_REQUIRE("cross", "it takes two rows of 3 numbers",
                detail::is_row<A> && detail::is_row<B> && detail::count_of<A> == 3 && detail::count_of<B> == 3)
  SEGUE_REQUIRE_ONE_TYPE("cross", A, B)
  {
    return segue::row(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]);
  }
}

/// Inside `rowwise`: the matrix whose row `i` is `a[i] * b`.
template <class A, detail::InRowwise<A> B>
SEGUE_ANYWHERE auto outer(A a, B b, detail::GivesWay auto...) {
  SEGUE_UNLESS_REFUSED(A, B)
  SEGUE_REQUIRE("outer", "it takes two rows", detail::is_row<A> && detail::is_row<B>)
  SEGUE_REQUIRE_ONE_TYPE("outer", A, B)
  SEGUE_REQUIRE("outer", "a matrix has at most 64 numbers",
                detail::count_of<A> * detail::count_of<B> <= detail::max_matrix_numbers)
  {
    return detail::make_row<A::size()>([&](int i) SEGUE_INLINE_LAMBDA { return a[i] * b; });
  }
}

/// Inside `rowwise`: the matrix whose rows are the columns of `m`.
template <detail::EntryValue M>
SEGUE_ANYWHERE auto transpose(M m, detail::GivesWay auto...) {
  SEGUE_REQUIRE("transpose", "inside rowwise it takes a matrix", detail::is_matrix<M>)
  {
    return detail::make_row<detail::count_of<M> / M::size()>([&](int j) SEGUE_INLINE_LAMBDA {
      return detail::make_row<M::size()>([&](int i) SEGUE_INLINE_LAMBDA { return m[i][j]; });
    });
  }
}

/// Inside `rowwise`: the sum of the diagonal of a square matrix.
template <detail::InRowwise M>
SEGUE_ANYWHERE auto trace(M m, detail::GivesWay auto...) {
  SEGUE_UNLESS_REFUSED(M)
  SEGUE_REQUIRE("trace", "it takes a square matrix", detail::is_square<M>)
  {
    return segue::sum(detail::make_row<M::size()>([&](int i) SEGUE_INLINE_LAMBDA { return m[i][i]; }));
  }
}

/// Inside `rowwise`: the product of two matrices, or of a matrix and a row in either order.
template <class A, detail::AnyEntryValue<A> B>
SEGUE_ANYWHERE auto matmul(A a, B b, detail::GivesWay auto...) {
  SEGUE_UNLESS_REFUSED(A, B)
  SEGUE_REQUIRE("matmul", "inside rowwise it takes two matrices, or a matrix and a row; dot() takes two rows",
                detail::EntryValue<A> && detail::EntryValue<B> && detail::rank_of<A> + detail::rank_of<B> >= 3)
  SEGUE_REQUIRE_ONE_TYPE("matmul", A, B)
  SEGUE_REQUIRE("matmul", "b must have a row, or a number, for each column of a",
                detail::shape_t<A>::static_extent(detail::rank_of<A> - 1) == B::size())
  SEGUE_REQUIRE("matmul", "a matrix has at most 64 numbers",
                detail::count_of<A> / B::size() * (detail::count_of<B> / B::size()) <= detail::max_matrix_numbers)
  if constexpr (detail::is_matrix<A>) {
    return detail::make_row<A::size()>([&](int i) SEGUE_INLINE_LAMBDA {
      if constexpr (detail::is_row<B>) {
        return segue::dot(a[i], b);
      } else {
        return segue::matmul(a[i], b);
      }
    });
  } else {
    return segue::matmul(segue::transpose(b), a);
  }
}

/// Inside `rowwise`: the determinant of a square matrix of up to 3 by 3.
template <detail::InRowwise M>
SEGUE_ANYWHERE auto det(M m, detail::GivesWay auto...) {
  SEGUE_UNLESS_REFUSED(M)
  SEGUE_REQUIRE("det", "it takes a square matrix of up to 3 by 3", detail::has_inverse<M>)
  SEGUE_REQUIRE_ELEMENT("det", "m", Number, detail::element_t<M>)
  {
    // A product of three 16-bit floats soon leaves their range.
    const auto wide = cast<detail::compute_t<detail::element_t<M>>>(m);
    return cast<detail::element_t<M>>(segue::dot(wide[0], detail::cofactors(wide, 0)));
  }
}

/// Inside `rowwise`: the inverse of a square matrix of up to 3 by 3. A singular one gives infinities or NaN.
template <detail::InRowwise M>
SEGUE_ANYWHERE auto inverse(M m, detail::GivesWay auto...) {
  SEGUE_UNLESS_REFUSED(M)
  SEGUE_REQUIRE("inverse", "it takes a square matrix of up to 3 by 3", detail::has_inverse<M>)
  SEGUE_REQUIRE_ELEMENT("inverse", "m", Inexact, detail::element_t<M>)
  {
    const auto wide = cast<detail::compute_t<detail::element_t<M>>>(m);
    const auto all = detail::make_row<M::size()>([&](int i) SEGUE_INLINE_LAMBDA { return detail::cofactors(wide, i); });
    return cast<detail::element_t<M>>(segue::transpose(all) * (1 / segue::dot(wide[0], all[0])));
  }
}

// NOLINTEND(performance-unnecessary-value-param)

}  // namespace segue::inline SEGUE_TARGET
