#pragma once

// Where a call runs, and where its memory comes from.

#include <segue/core/allocate.hpp>
#include <segue/core/memory_cache.hpp>
#include <segue/kernels/backlog.hpp>
#include <string>
#include <type_traits>
#include <utility>

namespace segue::detail {

/// What a call needs to know of an instance or a context.
template <class Space>
struct Runner {
  using execution_space = Space;
  using memory_space = typename Space::memory_space;

  Space instance;
  /// Null if each call allocates for itself.
  MemoryCache* cache = nullptr;
  /// Null if each call waits for its work.
  Backlog* backlog = nullptr;

  const Runner& runner() const { return *this; }
};

/// An execution space instance or a context.
template <class On>
concept Executor = ExecutionSpace<On> || requires(const On& on) { on.runner().backlog; };

inline namespace SEGUE_TARGET {

inline void close_caches_at_finalize() {
  const auto close = [] {
    for (MemoryCache* cache : default_caches()) cache->close();
  };
  [[maybe_unused]] static const bool is_hooked = (Kokkos::push_finalize_hook(close), true);
}

/// The cache for a block: the runner's, or for a large one on a host the given default one.
template <class Space>
MemoryCache* cache_for(const Runner<Space>& runner, bool is_large, MemoryCache& (*of_host)()) {
  if (runner.cache != nullptr || !is_large || !Kokkos::is_initialized()) return runner.cache;
  close_caches_at_finalize();
  return &of_host();
}

template <Executor On>
Runner<typename On::execution_space> runner_of(const On& on) {
  if constexpr (!ExecutionSpace<On>) {
    return on.runner();
  } else if constexpr (is_device<On>) {
    require_initialized("eval");
    close_caches_at_finalize();
    return {on, &default_cache()};
  } else {
    return {on};
  }
}

/// Memory for a temporary, which must be held until the work on it is complete or is ahead in the instance's queue.
template <class Space>
Buffer<void> new_bytes(const Runner<Space>& runner, const std::string& label, index_t bytes) {
  const auto make = [&](index_t size) -> Buffer<void> {
    if constexpr (can_access<Space, Kokkos::HostSpace>) {
      Buffer<char> memory = host_array<char>("allocate", label, size);
      return {memory.data, std::move(memory.owner)};
    } else {
      const auto view = allocate<Kokkos::View<char*, typename Space::memory_space>>("allocate", label, Index<1>{size},
                                                                                    runner.instance);
      return {view.data(), Owner::of(view)};
    }
  };
  MemoryCache* const cache = cache_for(runner, bytes >= min_cached_scratch_bytes, &host_scratch_cache);
  if (cache == nullptr) return make(bytes);
  // Most temporaries are soon given back.
  const index_t max_excess = cache == runner.cache ? 16 : 2;
  return cache->take({&type_tag<typename Space::memory_space>, device_of(runner.instance), 1, max_excess}, bytes, make);
}

/// A row-major View for the user. One from a cache lies in a longer, flat View, which goes back with its last user.
template <class View, class Space, int Rank>
View new_view(const Runner<Space>& runner, const char* operation, const std::string& label,
              const Index<Rank>& extents) {
  using T = typename View::value_type;
  constexpr bool is_own = std::is_same_v<typename View::memory_space, typename Space::memory_space>;
  const bool is_large = checked_size(operation, extents) >= min_cached_result_bytes / index_t{sizeof(T)};
  MemoryCache* const cache = cache_for(runner, is_large, &host_result_cache);
  const bool is_by_default = cache == &default_cache() || cache == &host_result_cache();
  const auto fresh = [&]<class Wanted, int N>(std::type_identity<Wanted> /*type*/, const Index<N>& wanted) {
    if constexpr (is_own) {
      return allocate<Wanted>(operation, label, wanted, runner.instance);
    } else {
      return allocate<Wanted>(operation, label, wanted);
    }
  };
  if (cache == nullptr || Text<T> || !can_have_owner<typename View::memory_space> || (is_by_default && !is_own))
    return fresh(std::type_identity<View>{}, extents);

  using Flat = DynamicView<T, 1, Kokkos::LayoutRight, typename View::memory_space>;
  require_view_extents(operation, extents, sizeof(T));
  const auto make = [&](index_t length) -> Buffer<void> {
    const Flat flat = fresh(std::type_identity<Flat>{}, Index<1>{length});
    return {flat.data(), Owner::of(flat)};
  };
  MemoryCache::Block block =
      cache->take({&type_tag<Flat>, device_of(runner.instance), sizeof(T)}, product(extents), make);
  // A program that knows of no cache may drop a tensor while its own work on it is in any queue, since freeing waits.
  if (block.is_reused && is_by_default) fence_queues();
  return owning_view(make_view<View>(operation, static_cast<T*>(block.data), extents), label, std::move(block.owner));
}

template <class AnyTensor, Executor On>
AnyTensor new_tensor(const On& on, const char* operation, const std::string& label,
                     const typename AnyTensor::shape_type& shape) {
  return AnyTensor(new_view<typename AnyTensor::view_type>(runner_of(on), operation, label, shape.extents()));
}

}  // namespace SEGUE_TARGET
}  // namespace segue::detail
