#pragma once

// Moves values between memory spaces, and into plain C++.

#include <cstddef>
#include <iomanip>
#include <ostream>
#include <segue/core/print.hpp>
#include <segue/run/eval.hpp>
#include <segue/run/require.hpp>
#include <type_traits>
#include <vector>

namespace segue::detail::inline SEGUE_TARGET {

bool is_contiguous_tensor(const auto& tensor) { return is_row_major(strides_of(tensor), tensor.shape().extents()); }

/// Copies a row-major tensor. A deferred context waits only for a copy that the host can read.
template <class MemorySpace, class Space, class From>
auto copy_to(const Space& instance, const From& from) {
  using T = typename From::value_type;
  constexpr bool leaves_device = !std::is_same_v<MemorySpace, typename Space::memory_space>;
  const auto runner = leaves_device ? settled(instance) : runner_of(instance);
  auto to = new_tensor<Tensor<T, typename From::shape_type, MemorySpace>>(runner, "to_space", "segue::to_space",
                                                                          from.shape());
  const auto size = static_cast<std::size_t>(from.size());
  run_call(runner, [&](auto& call) {
    keep_tensor(call, from);
    Kokkos::deep_copy(runner.instance, Kokkos::View<T*, MemorySpace, Kokkos::MemoryUnmanaged>(to.data(), size),
                      Kokkos::View<const T*, typename From::memory_space, Kokkos::MemoryUnmanaged>(from.data(), size));
    if constexpr (is_asynchronous<typename Space::execution_space>) fence(runner.instance);
  });
  return to;
}

/// Whether memory needs no copy for `Destination`. Pinned host memory does for a device, which could read it only
/// slowly.
template <class Destination, class MemorySpace>
inline constexpr bool is_at_home =
    can_access<Destination, MemorySpace> &&
    (can_access<Destination, Kokkos::HostSpace> || !can_access<MemorySpace, Kokkos::HostSpace>);

template <class Destination, class Space, class X>
auto move_to(const Space& instance, const X& x) {
  using Evaluator = std::conditional_t<can_read<Space, node_t<X>>, Space, DefaultSpaceFor<node_t<X>>>;
  const auto evaluated = [&] {
    if constexpr (std::is_same_v<Evaluator, Space>) {
      return segue::eval(instance, x);
    } else {
      fence(settled(instance).instance);
      return segue::eval(Evaluator{}, x);
    }
  };
  if constexpr (is_node<X>) {
    return move_to<Destination>(instance, evaluated());
  } else if constexpr (AnyView<X>) {
    return move_to<Destination>(instance, wrap(x));
  } else if constexpr (is_at_home<Destination, typename X::memory_space>) {
    require_memory(x.data(), x.shape().extents());
    // The host may read it next, while the instance still has kernels that write it.
    if constexpr (!std::is_same_v<Destination, Space> &&
                  can_access<Kokkos::HostSpace, typename Destination::memory_space>) {
      const bool is_deferred = runner_of(instance).backlog != nullptr;
      const auto runner = settled(instance);
      if (!is_deferred && !can_access<Space, Kokkos::HostSpace>) fence(runner.instance);
    }
    return x;
  } else {
    using MemorySpace = typename Destination::memory_space;
    require_memory(x.data(), x.shape().extents());
    return is_contiguous_tensor(x) ? copy_to<MemorySpace>(instance, x) : copy_to<MemorySpace>(instance, evaluated());
  }
}

/// The elements in row-major order, in host memory, which may be `x`'s own.
template <class Space, class X>
Buffer<const element_t<X>> on_host(const Space& given, const X& x) {
  const auto instance = settled(given);
  if constexpr (can_access<Space, Kokkos::HostSpace> && !is_collective<X>) {
    const auto node = to_node(to_tensor(x));
    if constexpr (!is_node<X> && !is_asynchronous<typename Space::execution_space>) {
      if (node.op().data != nullptr && is_row_major(node.op().strides, node.extents())) return {node.op().data, {}};
    }
    Buffer<element_t<X>> elements = host_array<element_t<X>>(node.name(), "segue::result", node.size());
    run_jobs(instance, nullptr, job_for(node, elements.data));
    return {elements.data, std::move(elements.owner)};
  } else {
    const auto copy = move_to<Kokkos::HostSpace>(instance, segue::eval(instance, x));
    return {copy.data(), Owner::of(copy)};
  }
}

template <class T>
void print_element(std::ostream& out, const T& value) {
  if constexpr (Text<T>) {
    out << std::quoted(value);
  } else if constexpr (Boolean<T>) {
    out << (value ? "true" : "false");
  } else if constexpr (Integer<T>) {
    out << +value;
  } else {
    out << value;
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// A tensor that `Destination`, an execution or memory space, can read: `x` itself if it already can.
template <class Destination = void, detail::Executor Space, class X>
auto to_space(const Space& instance, const X& x) {
  using To = std::conditional_t<std::is_void_v<Destination>, Space, Destination>;
  SEGUE_REQUIRE_OPERAND("to_space", "t", X)
  SEGUE_REQUIRE(
      "to_space", "strings must stay on the host",
      !detail::Text<detail::element_t<X>> || detail::can_access<typename To::execution_space, Kokkos::HostSpace>)
  {
    const detail::ProfilingRegion region("to_space");
    return detail::move_to<To>(instance, x);
  }
}

/// The same, on the default instance.
template <class Destination, class X>
auto to_space(const X& x) {
  // Of the two spaces, it is the device that can copy between them.
  using Source = detail::SpaceFor<void, X>;
  using Space =
      std::conditional_t<detail::can_access<Source, Kokkos::HostSpace>, typename Destination::execution_space, Source>;
  return segue::to_space<Destination>(detail::default_instance<Space>("to_space"), x);
}

/// The elements in row-major order.
template <detail::Executor Space, class E>
auto to_vector(const Space& instance, const E& e) {
  SEGUE_REQUIRE_OPERAND("to_vector", "e", E)
  SEGUE_REQUIRE_SPACE("to_vector", Space, detail::node_t<E>)
  {
    const detail::ProfilingRegion region("to_vector");
    const auto host = detail::on_host(instance, e);
    return std::vector<detail::element_t<E>>(host.data, host.data + detail::to_node(e).size());
  }
}

/// The only element.
template <detail::Executor Space, class E>
auto item(const Space& instance, const E& e) {
  SEGUE_REQUIRE_OPERAND("item", "e", E)
  SEGUE_REQUIRE("item", "e must have exactly one element",
                detail::may_equal(detail::static_count<detail::shape_t<E>>(), 1))
  SEGUE_REQUIRE_SPACE("item", Space, detail::node_t<E>)
  {
    const auto& node = detail::to_node(e);
    if (node.size() != 1) detail::throw_shape_error("item", "e must have exactly one element", node.extents());
    const detail::ProfilingRegion region("item");
    return detail::element_t<E>(*detail::on_host(instance, e).data);
  }
}

/// The same, on the default instance.
template <class E>
auto to_vector(const E& e) {
  return segue::to_vector(detail::instance_for<void, E>("to_vector"), e);
}

/// The same, on the default instance.
template <class E>
auto item(const E& e) {
  return segue::item(detail::instance_for<void, E>("item"), e);
}

/// Evaluates and prints, shortened past 1,000 elements.
template <Expression E>
std::ostream& operator<<(std::ostream& out, const E& e) {
  const detail::ProfilingRegion region("operator<<");
  const auto host = detail::on_host(detail::instance_for<void, E>("operator<<"), e);
  detail::print_tensor(out, e.shape().extents(), [&](index_t i) { detail::print_element(out, host.data[i]); });
  return out;
}

}  // namespace segue::inline SEGUE_TARGET
