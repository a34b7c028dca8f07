#pragma once

#include <segue/core/shape_algebra.hpp>
#include <segue/core/tensor.hpp>
#include <segue/expr/operations.hpp>
#include <segue/ops/refused.hpp>
#include <segue/ops/wrap.hpp>
#include <segue/rows/values.hpp>
#include <type_traits>
#include <utility>

namespace segue {
inline namespace SEGUE_TARGET {

/// A tensor or a lazy expression.
template <class X>
concept Expression = detail::is_node<std::remove_cvref_t<X>> || detail::is_tensor<std::remove_cvref_t<X>>;

}  // namespace SEGUE_TARGET

namespace detail::inline SEGUE_TARGET {

/// What an operation takes where it takes a tensor.
template <class X>
concept Operand = Expression<X> || AnyView<std::remove_cvref_t<X>>;

/// The plain tensor of a tensor or a View.
template <class X>
auto to_tensor(const X& x) {
  if constexpr (AnyView<X>) {
    return wrap(x);
  } else if constexpr (requires { x.plain(); }) {
    return x.plain();
  } else {
    return x;
  }
}

/// The same for one that is about to be written. It may have a history, which is then no longer true.
template <class X>
auto to_output(const X& x) {
  if constexpr (requires { x.note_overwritten(); }) x.note_overwritten();
  return to_tensor(x);
}

template <class MemorySpace, class T, class S>
auto stored_node(const T* data, const S& shape, const Index<S::rank>& strides, Owner owner) {
  return make_node<T>("tensor", op::Stored<T, S::rank, MemorySpace>{data, strides, std::move(owner)}, shape);
}

template <class AnyTensor>
SEGUE_NOINLINE auto tensor_node(const AnyTensor& tensor) {
  return stored_node<typename AnyTensor::memory_space>(
      tensor.data(), tensor.shape(), strides_of(tensor),
      tensor.view().use_count() > 0 ? Owner::of(tensor.view()) : Owner());
}

/// Passes a node on, and makes one of a tensor or a View.
template <class X>
decltype(auto) to_node(const X& x) {
  if constexpr (is_tensor<X>) {
    return tensor_node(x);
  } else if constexpr (AnyView<X>) {
    return tensor_node(wrap(x));
  } else if constexpr (is_node<X>) {
    return static_cast<const typename X::node_type&>(x);
  } else {
    return x;
  }
}

template <class X>
using node_t = std::remove_cvref_t<decltype(to_node(std::declval<X>()))>;

/// Answers for any type, so that a requirement can ask before it knows what it was given. A scalar has rank 0.
template <class X>
struct Traits {
  using element = std::conditional_t<Scalar<X>, scalar_t<X>, void>;
  using shape = Shape<>;
};
template <Operand X>
struct Traits<X> {
  using element = typename node_t<X>::value_type;
  using shape = typename node_t<X>::shape_type;
};

template <EntryValue X>
struct Traits<X> {
  using element = typename EntryTraits<X>::element;
  using shape = typename EntryTraits<X>::shape;
};

template <class X>
using element_t = typename Traits<std::remove_cvref_t<X>>::element;
template <class X>
using shape_t = typename Traits<std::remove_cvref_t<X>>::shape;
template <class X>
inline constexpr int rank_of = shape_t<X>::rank;

template <class T, class S>
auto fill_node(Name name, const S& shape, const T& value) {
  return make_node<T>(name, op::Fill<T>{value}, shape);
}

/// A node of element type `T` for an operand or a C++ scalar.
template <class T, class X>
decltype(auto) to_node_of(const char* operation, const X& x) {
  if constexpr (Operand<X>) {
    return to_node(x);
  } else {
    return fill_node("scalar", Shape<>{}, adopt<T>(operation, x));
  }
}

}  // namespace detail::inline SEGUE_TARGET
}  // namespace segue
