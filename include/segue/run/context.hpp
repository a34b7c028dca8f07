#pragma once

#include <cstddef>
#include <exception>
#include <iostream>
#include <memory>
#include <segue/algorithms/backend.hpp>

namespace segue {

/// The type of `deferred`.
struct Deferred {
  explicit Deferred() = default;
};

/// Makes a `Context` whose calls never wait.
inline constexpr Deferred deferred{};

/// Goes wherever an execution space instance goes, and keeps the memory of temporaries and of dropped results and plans
/// for later calls. One thread uses it at a time.
///
/// Memory is used again once no tensor, View or plan refers to it, by work on this context's instance. So keep a tensor
/// for as long as a kernel of your own on another instance may use it.
template <class Space = Kokkos::DefaultExecutionSpace>
class Context {
 public:
  static_assert(detail::ExecutionSpace<Space>, "segue::Context: Space must be a Kokkos execution space");
  using execution_space = Space;
  using memory_space = typename Space::memory_space;

  Context() : Context(detail::default_instance<Space>("Context")) {}
  explicit Context(const Space& instance) : state_(new State{instance}) {}

  /// Calls queue their work and return. `finish` throws what their checks have found, or else the destructor prints it.
  Context(const Space& instance, Deferred /*tag*/) : state_(new State{instance, true}) {}

  const Space& instance() const { return state_->instance; }

  /// Waits for the calls so far, and throws the first error that a check has found since the last `finish`.
  void finish() const {
    const detail::ProfilingRegion region("Context::finish");
    detail::settled(*this);
  }

  /// Of all the memory that it keeps, idle or not.
  std::size_t bytes_held() const { return state_->cache.bytes_held(); }

  /// Frees the memory that nothing refers to.
  void release() const {
    if (state_->is_deferred && detail::is_device<Space>) detail::fence(instance());
    state_->cache.release();
  }

  /// For segue's own use.
  detail::Runner<Space> runner() const { return state_->runner(); }

 private:
  struct State {
    Space instance;
    bool is_deferred = false;
    detail::MemoryCache cache{};
    detail::Backlog backlog{};

    detail::Runner<Space> runner() { return {instance, &cache, is_deferred ? &backlog : nullptr}; }

    ~State() {
      try {
        detail::settled(runner());
      } catch (const std::exception& error) {
        std::cerr << "segue::Context: destroyed before finish() could throw this error: " << error.what() << '\n';
      }
    }
  };

  std::unique_ptr<State> state_;
};

/// Frees the idle memory that calls keep when they are given no context.
inline void release_cached_memory() {
  for (detail::MemoryCache* cache : detail::default_caches()) cache->release();
}

/// How much memory those calls keep, idle or not. It is at most 2 GiB for devices, and 1 GiB for the host.
inline std::size_t cached_memory_bytes() {
  std::size_t bytes = 0;
  for (const detail::MemoryCache* cache : detail::default_caches()) bytes += cache->bytes_held();
  return bytes;
}

}  // namespace segue
