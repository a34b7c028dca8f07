#pragma once

// When a thread may hand a kernel to a host space. From inside a kernel, a launch or a fence may wait for that very
// kernel. Kokkos has no public way to ask whether one is running, so this reads the state of its back ends.

#include <algorithm>
#include <limits>
#include <mutex>
#include <segue/core/function_ref.hpp>
#include <segue/core/kokkos.hpp>
#include <string>

namespace segue::detail {

/// Whether a space's own rules let this thread launch.
template <class Space>
bool accepts_launch(const Space& /*instance*/) {
  return true;
}

#ifdef KOKKOS_ENABLE_THREADS
/// Only the thread that started Kokkos may launch or fence, and that thread is also the last worker of each kernel.
inline bool accepts_launch(const Kokkos::Threads& /*instance*/) {
#if KOKKOS_VERSION >= 40300
  using Worker = Kokkos::Impl::ThreadsInternal;
  using State = Kokkos::Impl::ThreadState;
#else
  using Worker = Kokkos::Impl::ThreadsExec;
  using State = Worker;
#endif
  return Worker::is_process() &&
         Worker::get_thread(Kokkos::Threads::impl_thread_pool_size() - 1)->state() == State::Inactive;
}
#endif

#if KOKKOS_VERSION >= 40400
/// A kernel on `Serial` or `OpenMP` holds a lock on its instance. If that is free, this thread is in no such kernel.
template <class Internal>
bool is_idle(Internal* instance) {
  return std::unique_lock(instance->m_instance_mutex, std::try_to_lock).owns_lock();
}

template <class Internal>
bool are_all_idle() {
  // A fence holds this lock while it waits for a kernel.
  const std::unique_lock list(Internal::all_instances_mutex, std::try_to_lock);
  return list.owns_lock() && std::ranges::all_of(Internal::all_instances, is_idle<Internal>);
}

#ifdef KOKKOS_ENABLE_OPENMP
inline bool accepts_launch(const Kokkos::OpenMP& instance) {
  if (omp_get_level() == 0) return true;
  // One outer region is how the parts of `partition_space` run side by side. Kokkos allows no deeper one.
  return omp_get_level() == 1 && omp_get_max_active_levels() > 1 && instance != Kokkos::OpenMP{} &&
         is_idle(instance.impl_internal_space_instance());
}
#endif
#endif

/// Whether this thread could fence every host instance now without waiting. If so, it is in no kernel that matters.
inline bool is_host_idle() {
#if KOKKOS_VERSION >= 40400 && defined(KOKKOS_ENABLE_SERIAL)
  if (!are_all_idle<Kokkos::Impl::SerialInternal>()) return false;
#endif
#if KOKKOS_VERSION >= 40400 && defined(KOKKOS_ENABLE_OPENMP)
  return are_all_idle<Kokkos::Impl::OpenMPInternal>();
#else
  return accepts_launch(Kokkos::DefaultHostExecutionSpace{});
#endif
}

/// Whether this thread can hand a kernel to an instance, or must do the work itself.
template <class Space>
bool can_launch(const Space& instance) {
  // For a tool's sake Kokkos may fence around each launch.
  return accepts_launch(instance) && (!Kokkos::Tools::profileLibraryLoaded() || is_host_idle());
}

/// The most workers that this thread's calls may use, if that is fewer than Kokkos has.
inline thread_local int worker_limit = std::numeric_limits<int>::max();

template <class Space>
int available_workers(const Space& instance) {
  return can_launch(instance) ? std::min(concurrency(instance), worker_limit) : 1;
}

/// Runs `worker(number)` for each of no more than the available workers, and waits for them.
template <class Space>
void launch_workers(const Space& instance, const std::string& label, int workers, FunctionRef<void(int)> worker) {
  // A launch of one worker does nothing but tell a tool.
  if (workers == 1 && !(Kokkos::Tools::profileLibraryLoaded() && can_launch(instance))) return worker(0);
  const auto policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<int>>(instance, 0, workers).set_chunk_size(1);
  Kokkos::parallel_for(label, policy, worker);
  if (is_asynchronous<Space>) fence(instance);
}

/// While it lives, Kokkos Tools are in the region "segue::" + `operation`. A tool keeps one stack of regions, so the
/// workers of a running kernel must leave it alone.
class ProfilingRegion {
 public:
  explicit ProfilingRegion(const char* operation)
      : is_open_(Kokkos::Tools::profileLibraryLoaded() && Kokkos::is_initialized() && is_host_idle()) {
    if (is_open_) Kokkos::Profiling::pushRegion(std::string("segue::") + operation);
  }
  ProfilingRegion(const ProfilingRegion&) = delete;
  ProfilingRegion& operator=(const ProfilingRegion&) = delete;
  ~ProfilingRegion() {
    if (is_open_) Kokkos::Profiling::popRegion();
  }

 private:
  bool is_open_;
};

}  // namespace segue::detail
