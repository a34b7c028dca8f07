#pragma once

// Along which of two axes the tensors under an evaluator lie closer together. A device's neighbouring threads should
// step along that one.

#include <segue/evaluators/arranged.hpp>
#include <segue/evaluators/either.hpp>
#include <segue/evaluators/gathered.hpp>
#include <segue/evaluators/mapped.hpp>
#include <segue/evaluators/sliced.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// 1 if the first stride is the shorter, -1 if the second is, and 0 if one of them is a broadcast.
constexpr int vote_of_strides(index_t first, index_t second) {
  return first == 0 || second == 0 ? 0 : (first < second ? 1 : -1);
}

/// How many more tensors lie closer along the axis `A` than along `B`. Evaluators without an overload have no say.
template <int A, int B, class E>
int votes_for(const E& /*evaluator*/) {
  return 0;
}

template <int A, int B, class T, int Rank>
int votes_for(const Strided<T, Rank>& strided) {
  return vote_of_strides(strided.strides[A], strided.strides[B]);
}

template <int A, int B, class F, class T, int... I, class... Operands>
int votes_for(const MappedBy<F, T, std::integer_sequence<int, I...>, Operands...>& map) {
  return (votes_for<A, B>(static_cast<const Slot<I, Operands>&>(map).operand) + ...);
}

template <int A, int B, int Rank, class Inner, int... Axes>
int votes_for([[maybe_unused]] const Arranged<Rank, Inner, Axes...>& outer) {
  constexpr int a = Arranged<Rank, Inner, Axes...>::inner_axis(A);
  constexpr int b = Arranged<Rank, Inner, Axes...>::inner_axis(B);
  if constexpr (a != no_axis && b != no_axis) return votes_for<a, b>(outer.inner);
  return 0;
}

/// Picked rows lie anywhere, so only the axis within them can be near.
template <int A, int B, int First, int Count, bool AreTuples, bool IsGuarded, class Table, class Indices>
int votes_for([[maybe_unused]] const Gathered<First, Count, AreTuples, IsGuarded, Table, Indices>& rows) {
  constexpr int a = Gathered<First, Count, AreTuples, IsGuarded, Table, Indices>::table_axis(A);
  constexpr int b = Gathered<First, Count, AreTuples, IsGuarded, Table, Indices>::table_axis(B);
  if constexpr (a != no_axis && b != no_axis) return votes_for<a, b>(rows.table);
  if constexpr (a == no_axis && b != no_axis && Count > 0) return fewer(0, votes_for<First, b>(rows.table));
  return 0;
}

template <int A, int B, int Cut, class Inner>
int votes_for(const Sliced<Cut, Inner>& part) {
  return votes_for<A, B>(part.inner);
}

template <int A, int B, class First, class Second>
int votes_for(const Either<First, Second>& both) {
  return both.is_first ? votes_for<A, B>(both.first) : votes_for<A, B>(both.second);
}

template <class E>
int votes_for_first_axis([[maybe_unused]] const E& evaluator) {
  if constexpr (E::rank > 1) return votes_for<0, E::rank - 1>(evaluator);
  return 0;
}

}  // namespace segue::detail::inline SEGUE_TARGET
