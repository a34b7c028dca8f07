#pragma once

#include <ranges>
#include <segue/core/tensor.hpp>
#include <segue/ops/refused.hpp>
#include <segue/ops/require.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// Reads the extents out of a View's data type, such as `float*[3]`.
template <class Data, index_t... Outer>
struct ShapeOfData {
  using type = Shape<Outer...>;
};
template <class Data, index_t... Outer>
struct ShapeOfData<Data*, Outer...> : ShapeOfData<Data, dyn, Outer...> {};
template <class Data, std::size_t N, index_t... Outer>
struct ShapeOfData<Data[N], Outer...> : ShapeOfData<Data, Outer..., static_cast<index_t>(N)> {};

template <class View>
using TensorOfView = Tensor<typename View::value_type, typename ShapeOfData<typename View::data_type>::type,
                            typename View::memory_space, typename View::array_layout>;

template <class T, class S>
auto wrap_host_memory(T* data, const S& shape) {
  using Result = Tensor<T, S, Kokkos::HostSpace>;
  if (data == nullptr && shape.size() > 0) throw_shape_error("wrap", "the pointer is null", shape.extents());
  return Result(make_view<typename Result::view_type>("wrap", data, shape.extents()));
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// A tensor on a View's memory, with its static extents. It owns the memory as far as the View does.
template <detail::AnyView View>
auto wrap(const View& view) {
  SEGUE_REQUIRE(
      "wrap", "view must have a left, right or strided layout",
      detail::OneOf<typename View::array_layout, Kokkos::LayoutLeft, Kokkos::LayoutRight, Kokkos::LayoutStride>)
  {
    using Result = detail::TensorOfView<View>;
    return Result(typename Result::view_type(view));
  }
}

/// A row-major tensor on host memory, which the caller keeps alive.
template <class T, index_t... StaticExtents>
auto wrap(T* pointer, const Shape<StaticExtents...>& shape) {
  return detail::wrap_host_memory(pointer, shape);
}

/// A tensor of rank 1 on a contiguous host range, which the caller keeps alive.
template <class Range>
  requires(!detail::AnyView<std::remove_cvref_t<Range>>)
auto wrap(Range&& range) {
  SEGUE_REQUIRE("wrap", "range must be contiguous, as a std::vector of anything but bool is",
                std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range>)
  SEGUE_REQUIRE("wrap", "range must not be a temporary container, which the tensor would outlive",
                std::ranges::borrowed_range<Range>)
  {
    return detail::wrap_host_memory(std::ranges::data(range), shape(std::ranges::size(range)));
  }
}

}  // namespace segue::inline SEGUE_TARGET
