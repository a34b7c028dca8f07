#pragma once

// Everything that differs between Kokkos 3.4, 4 and 5, and between its back ends, is in this header, in
// host_launch.hpp or in owning_view.hpp.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <segue/core/array.hpp>
#include <segue/core/error.hpp>
#include <type_traits>

namespace segue::detail {

#if KOKKOS_VERSION >= 30700
namespace math = ::Kokkos;
#else
namespace math = ::Kokkos::Experimental;
#endif

template <class Space>
void fence(const Space& instance) {
#if KOKKOS_VERSION >= 30500
  instance.fence("segue::fence");
#else
  // Before 3.5 a tool would not hear of it.
  std::uint64_t number = 0;
  Kokkos::Tools::beginFence("segue::fence", 0, &number);
  instance.fence();
  Kokkos::Tools::endFence(number);
#endif
}

/// Whether a launch on a host space may return before its kernel has ended.
template <class Space>
inline constexpr bool is_asynchronous = false;
#ifdef KOKKOS_ENABLE_HPX
template <>
inline constexpr bool is_asynchronous<Kokkos::Experimental::HPX> = true;
#endif

/// Kokkos itself would abort.
inline void require_initialized(const char* operation) {
  if (Kokkos::is_initialized()) return;
  throw_error(operation,
              "Kokkos is not initialized; make this call after Kokkos::initialize and before Kokkos::finalize");
}

template <class Space>
Space default_instance(const char* operation) {
  require_initialized(operation);
  return Space{};
}

template <class Space>
int concurrency(const Space& instance) {
  // Static before Kokkos 4 and a member since. This spelling suits both.
  return static_cast<int>(instance.concurrency());
}

/// Which of a machine's devices an instance runs on.
template <class Space>
int device_of([[maybe_unused]] const Space& instance) {
  if constexpr (requires { instance.cuda_device(); }) {
    return instance.cuda_device();
  } else if constexpr (requires { instance.hip_device(); }) {
    return instance.hip_device();
  } else {
    return 0;
  }
}

template <class T>
concept ExecutionSpace = Kokkos::is_execution_space<T>::value;

template <class T>
concept AnyView = Kokkos::is_view<T>::value;

template <class Space, class MemorySpace>
inline constexpr bool can_access = Kokkos::SpaceAccessibility<typename Space::execution_space, MemorySpace>::accessible;

using DefaultMemory = Kokkos::DefaultExecutionSpace::memory_space;

/// Whether a space gets the device kernels. The tests define the macro to run those kernels without a GPU.
#ifdef SEGUE_DETAIL_DEVICE_SCHEDULES_ON_HOST
template <class Space>
inline constexpr bool is_device = std::is_same_v<typename Space::execution_space, Kokkos::OpenMP>;
#else
template <class Space>
inline constexpr bool is_device = !can_access<Space, Kokkos::HostSpace>;
#endif

template <class Space>
void fence_instances_if_queued() {
  if constexpr (is_asynchronous<Space> || !can_access<Space, Kokkos::HostSpace>) {
    if constexpr (requires { Space::impl_static_fence("segue::fence"); }) {
      Space::impl_static_fence("segue::fence");
    } else {
      Space::impl_static_fence();
    }
  }
}

/// Waits for every instance whose work can outlast the call that launched it. `Kokkos::fence()` would also wait for the
/// other host kernels, and the caller may be inside one.
inline void fence_queues() {
  fence_instances_if_queued<Kokkos::DefaultExecutionSpace>();
  if constexpr (!std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>)
    fence_instances_if_queued<Kokkos::DefaultHostExecutionSpace>();
}

template <class T, int Rank>
struct DynamicData : DynamicData<T*, Rank - 1> {};
template <class T>
struct DynamicData<T, 0> {
  using type = T;
};

template <class T, int Rank, class Layout, class MemorySpace>
using DynamicView = Kokkos::View<typename DynamicData<T, Rank>::type, Layout, MemorySpace>;

/// Before Kokkos 5, a View of rank 3 or more keeps each extent in 32 bits and cuts a larger one in silence.
template <int Rank>
inline constexpr index_t max_view_extent = Rank < 3 ? max_index : index_t{0xffff'ffff};

}  // namespace segue::detail
