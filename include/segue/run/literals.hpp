#pragma once

#include <concepts>
#include <cstddef>
#include <segue/ops/require.hpp>
#include <segue/run/transfer.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

#ifdef __CUDACC__
// nvcc prefers to read `{1}` as a scalar, which would make `{{1}, {2}}` a vector. These put both readings on a level,
// and the column wins as the more specialised.
template <class T>
struct Item {
  T value;

  template <std::convertible_to<T> U>
  Item(const U& given) : value(static_cast<T>(given)) {}
  operator const T&() const { return value; }
};

template <class T>
struct Braced;

template <class T>
struct Item<Braced<T>> {
  T value;

  operator const T&() const { return value; }
};

inline constexpr std::size_t min_matrix_columns = 2;
#else
template <class T>
using Item = T;

inline constexpr std::size_t min_matrix_columns = 1;
#endif

template <class T>
T* copy_nested(const T& value, T* to) {
  *to = value;
  return to + 1;
}

template <class T, class Inner, std::size_t N>
T* copy_nested(const Inner (&values)[N], T* to) {
  for (const Inner& value : values) to = copy_nested<T>(value, to);
  return to;
}

template <class T, class Space, std::size_t... N, class Values>
auto literal(const Values& values) {
  using S = Shape<static_cast<index_t>(N)...>;
  using MemorySpace = typename std::conditional_t<std::is_void_v<Space>, DefaultMemoryFor<T>, Space>::memory_space;
  Tensor<T, S, Kokkos::HostSpace> host(Uninitialized{}, "tensor", "segue::tensor", S{});
  copy_nested<T>(values, host.data());
  if constexpr (std::is_same_v<MemorySpace, Kokkos::HostSpace>) {
    return host;
  } else {
    return copy_to<MemorySpace>(typename MemorySpace::execution_space{}, host);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// An owning tensor of static shape, in the memory of `Space`. Each level of braces is an axis.
template <class T, class Space = void, std::size_t A>
auto tensor(const detail::Item<T> (&values)[A]) {
  return detail::literal<T, Space, A>(values);
}

#ifdef __CUDACC__
template <class T, class Space = void, std::size_t A>
auto tensor(const detail::Item<detail::Braced<T>> (&values)[A]) {
  return detail::literal<T, Space, A, 1>(values);
}
#endif

template <class T, class Space = void, std::size_t A, std::size_t B>
  requires(B >= detail::min_matrix_columns)
auto tensor(const T (&values)[A][B]) {
  return detail::literal<T, Space, A, B>(values);
}

template <class T, class Space = void, std::size_t A, std::size_t B, std::size_t C>
auto tensor(const T (&values)[A][B][C]) {
  return detail::literal<T, Space, A, B, C>(values);
}

template <class T, class Space = void, std::size_t A, std::size_t B, std::size_t C, std::size_t D>
auto tensor(const T (&values)[A][B][C][D]) {
  return detail::literal<T, Space, A, B, C, D>(values);
}

template <class T, class Space = void, std::size_t A, std::size_t B, std::size_t C, std::size_t D, std::size_t E>
auto tensor(const T (&values)[A][B][C][D][E]) {
  return detail::literal<T, Space, A, B, C, D, E>(values);
}

template <class T, class Space = void, std::size_t A, std::size_t B, std::size_t C, std::size_t D, std::size_t E,
          std::size_t F>
auto tensor(const T (&values)[A][B][C][D][E][F]) {
  return detail::literal<T, Space, A, B, C, D, E, F>(values);
}

/// An owning tensor of rank 0. The element type is `T`, or else the value's.
template <class T = void, class Space = void, class S>
auto scalar(const S& value) {
  using Element = std::conditional_t<std::is_void_v<T>, detail::scalar_t<S>, T>;
  SEGUE_REQUIRE("scalar", "value must be a C++ scalar that the element type can hold", detail::Adoptable<S, Element>)
  {
    return detail::literal<Element, Space>(detail::adopt<Element>("scalar", value));
  }
}

}  // namespace segue::inline SEGUE_TARGET
