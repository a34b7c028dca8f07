#pragma once

// A shape is taken apart into a Hana tuple of `index_t` and `Fixed<N>`, so one algorithm gives both the type and the
// value of a result's shape.

#include <boost/hana/concat.hpp>
#include <boost/hana/drop_front.hpp>
#include <boost/hana/integral_constant.hpp>
#include <boost/hana/take_front.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/unpack.hpp>
#include <boost/hana/zip_with.hpp>
#include <cstddef>
#include <segue/core/shape.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

namespace hana = boost::hana;

template <int Axis, class S>
constexpr auto extent_at(const S& shape) {
  if constexpr (S::static_extent(Axis) == dyn) {
    return shape[Axis];
  } else {
    return fixed<S::static_extent(Axis)>;
  }
}

template <class S, int... Axes>
constexpr auto to_tuple(const S& shape, std::integer_sequence<int, Axes...> /*axes*/) {
  return hana::make_tuple(extent_at<Axes>(shape)...);
}

template <class S>
constexpr auto to_tuple(const S& shape) {
  return to_tuple(shape, std::make_integer_sequence<int, S::rank>{});
}

template <class Tuple>
constexpr auto to_shape(const Tuple& extents) {
  return hana::unpack(extents, [](auto... extent) { return shape(extent...); });
}

template <int N, class S>
constexpr auto take_axes(const S& shape) {
  return to_shape(hana::take_front(to_tuple(shape), hana::size_c<static_cast<std::size_t>(N)>));
}

template <int N, class S>
constexpr auto drop_axes(const S& shape) {
  return to_shape(hana::drop_front(to_tuple(shape), hana::size_c<static_cast<std::size_t>(N)>));
}

constexpr auto join_axes(const auto& a, const auto& b) { return to_shape(hana::concat(to_tuple(a), to_tuple(b))); }

/// `shape` with `Count` axes from `Axis` on replaced by those of `middle`.
template <int Axis, int Count, class S, class Middle>
constexpr auto replace_axes(const S& shape, const Middle& middle) {
  return join_axes(join_axes(take_axes<Axis>(shape), middle), drop_axes<Axis + Count>(shape));
}

struct BroadcastExtent {
  template <class A, class B>
  constexpr auto operator()(A a, B b) const {
    if constexpr (static_size<B> == 1 || (static_size<A> != dyn && static_size<A> != 1)) {
      return a;
    } else if constexpr (static_size<A> == 1 || static_size<B> != dyn) {
      return b;
    } else {
      return a == 1 ? b : a;
    }
  }
};

/// NumPy's broadcast of shapes that are known to agree.
template <class A, class B>
constexpr auto broadcast_agreeing(const A& a, const B& b) {
  if constexpr (A::rank < B::rank) {
    return broadcast_agreeing(b, a);
  } else {
    constexpr int extra = A::rank - B::rank;
    const auto shared = hana::zip_with(BroadcastExtent{}, to_tuple(drop_axes<extra>(a)), to_tuple(b));
    return join_axes(take_axes<extra>(a), to_shape(shared));
  }
}

template <class A>
constexpr A broadcast_shapes(const char* /*operation*/, const A& a) {
  return a;
}

template <class A, class B, class... Rest>
auto broadcast_shapes(const char* operation, const A& a, const B& b, const Rest&... rest) {
  require_broadcastable(operation, a.extents(), b.extents());
  return broadcast_shapes(operation, broadcast_agreeing(a, b), rest...);
}

/// Whether the static extents allow these shapes to broadcast.
template <class... Shapes>
consteval bool may_broadcast() {
  Index<max_rank> from_end{1, 1, 1, 1, 1, 1};
  bool agree = true;
  const auto add = [&](int rank, auto static_extent) {
    for (int back = 0; back < rank; ++back) {
      const index_t extent = static_extent(rank - 1 - back);
      if (extent == dyn || extent == 1) continue;
      agree = agree && (from_end[back] == 1 || from_end[back] == extent);
      from_end[back] = extent;
    }
  };
  (add(Shapes::rank, &Shapes::static_extent), ...);
  return agree;
}

/// Whether the static extents allow `Prefix` to be the first axes of `Whole`, apart from the axis `except`.
template <class Prefix, class Whole>
consteval bool may_be_prefix(int except = -1) {
  bool agree = Prefix::rank <= Whole::rank;
  for (int axis = 0; agree && axis < Prefix::rank; ++axis) {
    agree = axis == except || may_equal(Prefix::static_extent(axis), Whole::static_extent(axis));
  }
  return agree;
}

template <class A, class B>
consteval bool may_be_same(int except = -1) {
  return A::rank == B::rank && may_be_prefix<A, B>(except);
}

/// The number of elements, or `dyn`.
template <class S>
consteval index_t static_count() {
  index_t count = 1;
  for (int axis = 0; axis < S::rank; ++axis) {
    if (S::static_extent(axis) == dyn) return dyn;
    count *= S::static_extent(axis);
  }
  return count;
}

constexpr bool is_axis(int axis, int rank) { return -rank <= axis && axis < rank; }

/// A negative axis counts from the end.
constexpr int absolute_axis(int axis, int rank) { return axis < 0 ? axis + rank : axis; }

}  // namespace segue::detail::inline SEGUE_TARGET
