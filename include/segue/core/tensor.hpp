#pragma once

#include <segue/core/allocate.hpp>
#include <segue/core/kokkos.hpp>
#include <segue/core/shape.hpp>
#include <string>
#include <type_traits>

namespace segue {
namespace detail {

/// Strings live on the host whatever the default space is.
template <class T>
using DefaultMemoryFor = std::conditional_t<Text<std::remove_const_t<T>>, Kokkos::HostSpace, DefaultMemory>;

struct Uninitialized {};

}  // namespace detail

/// A reference-counted handle on a `Kokkos::View`, with its static extents in `S`. Copies share their data.
template <class T, class S, class MemorySpace = detail::DefaultMemoryFor<T>, class Layout = Kokkos::LayoutRight>
class Tensor {
 public:
  using value_type = std::remove_const_t<T>;
  using shape_type = S;
  using memory_space = typename MemorySpace::memory_space;
  using view_type = detail::DynamicView<T, S::rank, Layout, memory_space>;
  static constexpr int rank = S::rank;

  static_assert(detail::Element<value_type>, "segue::Tensor: the element type must be a number, bool or std::string");

  /// A handle on nothing, to be assigned later.
  Tensor() = default;

  /// Allocates zeros.
  explicit Tensor(const S& shape) : Tensor("segue::tensor", shape) {}
  Tensor(const std::string& label, const S& shape) : Tensor(detail::Uninitialized{}, "Tensor", label, shape) {
    if constexpr (!detail::Text<value_type>) detail::fill_zeros<memory_space>(data(), view_.size() * sizeof(T));
  }

  Tensor(detail::Uninitialized /*tag*/, const char* operation, const std::string& label, const S& shape)
      : view_(detail::allocate<view_type>(operation, label, shape.extents())), shape_(shape) {}

  /// Shares a View's data. Throws `ShapeError` if it disagrees with a static extent.
  explicit Tensor(const view_type& view) : view_(view), shape_(extents_of(view)) {}

  /// Shares the data of a tensor whose type differs in constness, layout or static extents.
  template <class U, class OtherShape, class OtherLayout>
    requires(std::is_convertible_v<U (*)[], T (*)[]> && std::is_convertible_v<OtherShape, S> &&
             detail::OneOf<Layout, OtherLayout, Kokkos::LayoutStride>)
  Tensor(const Tensor<U, OtherShape, MemorySpace, OtherLayout>& other) : view_(other.view()), shape_(other.shape()) {}

  template <class E>
    requires requires { typename E::operation_type; }
  Tensor& operator=(const E& /*expression*/) {
    static_assert(
        detail::never<E>,
        "segue::operator=: a tensor is a handle, so write assign(t, e) to fill its memory, or t = eval(e) for "
        "new memory");
    return *this;
  }

  KOKKOS_FUNCTION const view_type& view() const { return view_; }
  KOKKOS_FUNCTION T* data() const { return view_.data(); }
  KOKKOS_FUNCTION const S& shape() const { return shape_; }
  KOKKOS_FUNCTION index_t extent(int axis) const { return shape_[axis]; }
  KOKKOS_FUNCTION index_t size() const { return detail::product(shape_.extents()); }

  /// One element, unchecked as in a View, from code that can reach the memory.
  template <class... Coordinates>
  KOKKOS_FUNCTION T& operator()(Coordinates... at) const {
    static_assert(sizeof...(Coordinates) == rank, "segue::Tensor: operator() takes one coordinate for each axis");
    return view_(at...);
  }

 private:
  static detail::Index<rank> extents_of(const view_type& view) {
    detail::Index<rank> extents{};
    for (int axis = 0; axis < rank; ++axis)
      extents[axis] = static_cast<index_t>(view.extent(static_cast<unsigned>(axis)));
    return extents;
  }

  view_type view_;
  S shape_;
};

namespace detail {

template <class T>
inline constexpr bool is_tensor = false;
template <class T, class S, class MemorySpace, class Layout>
inline constexpr bool is_tensor<Tensor<T, S, MemorySpace, Layout>> = true;

/// Axes of extent 1 get stride 0, which is how they broadcast.
template <class AnyTensor>
Index<AnyTensor::rank> strides_of(const AnyTensor& tensor) {
  Index<AnyTensor::rank> strides{};
  if constexpr (AnyTensor::rank > 0) {
    for (int axis = 0; axis < AnyTensor::rank; ++axis) {
      strides[axis] = tensor.extent(axis) == 1 ? 0 : static_cast<index_t>(tensor.view().stride(axis));
    }
  }
  return strides;
}

}  // namespace detail
}  // namespace segue
