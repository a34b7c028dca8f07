#pragma once

// Everything that differs between Kokkos 3.4, 4 and 5, and between its back ends, is in this header.

#include <Kokkos_Core.hpp>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <segue/core/array.hpp>
#include <segue/core/error.hpp>
#include <thread>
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

// Since Kokkos 4.4 a host kernel holds a lock on its instance. A launch or a fence on that instance waits for the lock,
// and freeing any View waits for those of all instances. From inside the kernel, each would wait for ever.

/// Whether this thread can hand a kernel to an instance, or must do the work itself.
template <class Space>
bool can_launch(const Space& /*instance*/) {
  return true;
}

#if KOKKOS_VERSION >= 40400 && defined(KOKKOS_ENABLE_OPENMP)
inline bool can_launch(const Kokkos::OpenMP& instance) {
  // Nested regions are how one runs the parts of `partition_space` side by side.
  return omp_get_level() == 0 || (omp_get_level() < omp_get_max_active_levels() && instance != Kokkos::OpenMP{});
}

/// Only the lock tells a kernel from the user's own parallel region, where other threads hold it for a moment at most.
inline bool is_inside_kernel() {
  if (omp_get_level() == 0) return false;
  const Kokkos::OpenMP instance;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(50);
  while (!std::unique_lock(instance.impl_internal_space_instance()->m_instance_mutex, std::try_to_lock)) {
    if (std::chrono::steady_clock::now() > deadline) return true;
    std::this_thread::yield();
  }
  return false;
}
#else
inline bool is_inside_kernel() { return false; }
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

template <class T, int Rank>
struct DynamicData : DynamicData<T*, Rank - 1> {};
template <class T>
struct DynamicData<T, 0> {
  using type = T;
};

template <class T, int Rank, class Layout, class MemorySpace>
using DynamicView = Kokkos::View<typename DynamicData<T, Rank>::type, Layout, MemorySpace>;

/// `view`, which lies in the memory of `owner`, as one more user of that memory. A subview could not change the rank.
template <class View, class Owning>
View owning_with(const Owning& owner, const View& view) {
  if constexpr (requires { owner.data_handle(); }) {
    return View(owner.data_handle(), view.mapping());
  } else {
    return View(owner.impl_track(), view.impl_map());
  }
}

/// Before Kokkos 5, a View of rank 3 or more keeps each extent in 32 bits and cuts a larger one in silence.
template <int Rank>
inline constexpr index_t max_view_extent = Rank < 3 ? max_index : index_t{0xffff'ffff};

}  // namespace segue::detail
