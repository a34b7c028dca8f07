// Exchanges tensors with NumPy through .npy files.
#pragma once

#include <algorithm>
#include <concepts>
#include <filesystem>
#include <segue/io/npy_file.hpp>
#include <segue/segue.hpp>
#include <type_traits>

namespace segue {
namespace detail {

template <class T>
concept NpyElement = NumberOrBoolean<T> && !std::same_as<T, bfloat16>;

template <NpyElement T>
constexpr NpyType npy_type() {
  if constexpr (Boolean<T>) return {'b', sizeof(T)};
  if constexpr (Integer<T>) return {std::is_signed_v<T> ? 'i' : 'u', sizeof(T)};
  return {Complex<T> ? 'c' : 'f', sizeof(T)};
}

template <int Rank, index_t... Axes>
constexpr auto shape_of_rank() {
  if constexpr (Rank == 0) {
    return Shape<Axes...>{};
  } else {
    return shape_of_rank<Rank - 1, dyn, Axes...>();
  }
}

template <class E>
inline constexpr bool is_row_major_on_host = false;
template <class T, class S>
inline constexpr bool is_row_major_on_host<Tensor<T, S, Kokkos::HostSpace, Kokkos::LayoutRight>> = true;

template <class HostTensor>
void save_row_major(const std::filesystem::path& path, const HostTensor& tensor) {
  using T = typename HostTensor::value_type;
  static_assert(NpyElement<T>, "segue::save_npy: the elements must be bool or numbers other than bfloat16");
  require_memory(tensor.data(), tensor.shape().extents());
  if constexpr (NpyElement<T>) write_npy(path, npy_type<T>(), tensor.shape().extents(), tensor.data());
}

}  // namespace detail

/// Reads a file that `numpy.save` wrote, in either order and byte order, into a new row-major host tensor. Nothing is
/// converted: a file of another type or rank throws an `Error` that names what it holds, and a cut or damaged one
/// throws before the tensor is allocated.
template <class T, int Rank>
auto load_npy(const std::filesystem::path& path) {
  constexpr bool rank_exists = 0 <= Rank && Rank <= detail::max_rank;
  static_assert(detail::NpyElement<T>, "segue::load_npy: the type must be bool or a number other than bfloat16");
  static_assert(rank_exists, "segue::load_npy: the rank must be from 0 to 6");
  if constexpr (detail::NpyElement<T> && rank_exists) {
    using S = decltype(detail::shape_of_rank<Rank>());
    const detail::ProfilingRegion region("load_npy");
    Tensor<T, S, Kokkos::HostSpace> tensor;
    detail::read_npy(path, detail::npy_type<T>(), Rank, [&](detail::Extents found) -> void* {
      detail::Index<Rank> extents{};
      std::ranges::copy(found, extents.items);
      tensor = {detail::Uninitialized{}, "load_npy", "segue::load_npy", S(extents)};
      return tensor.data();
    });
    return tensor;
  }
}

inline namespace SEGUE_TARGET {

/// Evaluates a tensor, View or expression and writes it for `numpy.load`, under exactly the name `path`. If that
/// fails, it throws an `Error` and any old file stays whole.
template <class E>
void save_npy(const std::filesystem::path& path, const E& e) {
  const detail::ProfilingRegion region("save_npy");
  if constexpr (detail::is_row_major_on_host<E>) {
    // A View's rows may be padded.
    if (e.view().span_is_contiguous()) return detail::save_row_major(path, e);
  }
  detail::save_row_major(path, to_space<Kokkos::HostSpace>(eval(e)));
}

}  // namespace SEGUE_TARGET
}  // namespace segue
