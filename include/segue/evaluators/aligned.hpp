#pragma once

// A device moves 16 bytes in one instruction, if they are aligned. And it keeps several loads in flight only if no
// branch lies between them. So the host looks at the strides once, and gives the kernel an evaluator that need not.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <segue/evaluators/arranged.hpp>
#include <segue/evaluators/either.hpp>
#include <segue/evaluators/gathered.hpp>
#include <segue/evaluators/mapped.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class T, int N>
struct alignas(smaller(16, N* index_t{sizeof(T)})) AlignedTile {
  Array<T, N> tile;
};

template <int N, class T>
SEGUE_INLINE Array<T, N> load_aligned(const T* from) {
#ifdef SEGUE_DEVICE_PASS
  const AlignedTile<T, N> whole = *reinterpret_cast<const AlignedTile<T, N>*>(from);
#else
  AlignedTile<T, N> whole;
  std::copy_n(std::assume_aligned<alignof(decltype(whole))>(from), N, whole.tile.items);
#endif
  return whole.tile;
}

template <int N, class T>
SEGUE_INLINE void store_aligned(T* to, const Array<T, N>& tile) {
#ifdef SEGUE_DEVICE_PASS
  *reinterpret_cast<AlignedTile<T, N>*>(to) = AlignedTile<T, N>{tile};
#else
  std::copy_n(tile.items, N, std::assume_aligned<alignof(AlignedTile<T, N>)>(to));
#endif
}

/// Whether every tile of `N` that begins at a multiple of `N` along the last axis is contiguous and aligned.
template <int N, class T, int Rank>
bool has_aligned_tiles(const T* data, const Index<Rank>& strides) {
  constexpr std::size_t alignment = alignof(AlignedTile<T, N>);
  bool is_aligned = strides[Rank - 1] == 1 && reinterpret_cast<std::uintptr_t>(data) % alignment == 0;
  for (int axis = 0; axis < Rank - 1; ++axis)
    is_aligned &= strides[axis] * index_t{sizeof(T)} % index_t{alignment} == 0;
  return is_aligned;
}

template <class T, int Rank>
struct AlignedLines : Strided<T, Rank> {
  template <int Axis, int N>
  SEGUE_INLINE Array<T, N> load(const Index<Rank>& at, Lanes<1, N> /*lanes*/) const {
    static_assert(Axis == Rank - 1);
    return load_aligned<N>(&this->get(at));
  }
};

/// The evaluator for a kernel that loads tiles of `N` along the last axis. It clears `can` if that would be wrong.
template <int N, class E>
E aligned(const E& evaluator, bool& /*can*/) {
  return evaluator;
}

template <int N, NumberOrBoolean T, int Rank>
AlignedLines<T, Rank> aligned(const Strided<T, Rank>& strided, bool& can) {
  can &= has_aligned_tiles<N>(strided.data, strided.strides);
  return {strided};
}

template <int N, class F, class T, int... I, class... Operands>
auto aligned(const MappedBy<F, T, std::integer_sequence<int, I...>, Operands...>& map, bool& can) {
  return mapped<T>(map.function, aligned<N>(static_cast<const Slot<I, Operands>&>(map).operand, can)...);
}

template <int N, int First, int Count, bool AreTuples, bool IsGuarded, class Table, class Indices>
  requires(Table::rank > First + Count)
auto aligned(const Gathered<First, Count, AreTuples, IsGuarded, Table, Indices>& rows, bool& can) {
  using Result = Gathered<First, Count, AreTuples, IsGuarded, decltype(aligned<N>(rows.table, can)), Indices>;
  return Result{{}, aligned<N>(rows.table, can), rows.indices, rows.limits, rows.fill, rows.is_cached};
}

template <int N, int Rank, class Inner, int... Axes>
  requires(Inner::rank > 0 && Arranged<Rank, Inner, Axes...>::inner_axis(Rank - 1) == Inner::rank - 1)
auto aligned(const Arranged<Rank, Inner, Axes...>& outer, bool& can) {
  return Arranged<Rank, decltype(aligned<N>(outer.inner, can)), Axes...>{{}, aligned<N>(outer.inner, can)};
}

template <int N, class First, class Second>
auto aligned(const Either<First, Second>& both, bool& can) {
  bool can_first = true;
  const auto result = either(both.is_first, aligned<N>(both.first, can_first), both.second);
  can &= can_first || !both.is_first;
  return result;
}

}  // namespace segue::detail::inline SEGUE_TARGET
