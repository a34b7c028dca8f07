#pragma once

// Where a call runs, and where its memory comes from.

#include <algorithm>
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

/// An address that stands for a type at run time.
template <class T>
inline constexpr char type_tag = 0;

inline namespace SEGUE_TARGET {

template <Executor On>
Runner<typename On::execution_space> runner_of(const On& on) {
  if constexpr (!ExecutionSpace<On>) {
    return on.runner();
  } else if constexpr (is_device<On>) {
    require_initialized("eval");
    [[maybe_unused]] static const bool is_hooked = (Kokkos::push_finalize_hook([] { default_cache().close(); }), true);
    return {on, &default_cache()};
  } else {
    return {on};
  }
}

/// Memory for a temporary, which must be held until the work on it is complete or is ahead in the instance's queue.
template <class Space>
Buffer<void> new_bytes(const Runner<Space>& runner, const std::string& label, index_t bytes) {
  const auto make = [&](index_t size) -> MemoryCache::Block {
    if constexpr (can_access<Space, Kokkos::HostSpace>) {
      Buffer<char> memory = host_array<char>("allocate", label, size);
      return {{memory.data, std::move(memory.owner)}};
    } else {
      const auto view = allocate<Kokkos::View<char*, typename Space::memory_space>>("allocate", label, Index<1>{size},
                                                                                    runner.instance);
      return {{view.data(), Owner::of(view)}};
    }
  };
  if (runner.cache == nullptr) return make(bytes);
  // Most temporaries are soon given back.
  constexpr index_t max_excess = 16;
  return runner.cache->take({&type_tag<typename Space::memory_space>, device_of(runner.instance), 1, max_excess}, bytes,
                            make);
}

template <class View, int... Axes>
View leading_rows(const View& view, index_t rows, std::integer_sequence<int, Axes...> /*other_axes*/) {
  return Kokkos::subview(view, Kokkos::pair<index_t, index_t>(0, rows), (void(Axes), Kokkos::ALL)...);
}

/// A row-major View for the user. One from a cache is the first rows of a larger View, whose count of users it shares.
template <class View, class Space, int Rank>
View new_view(const Runner<Space>& runner, const char* operation, const std::string& label, Index<Rank> extents) {
  using T = typename View::value_type;
  constexpr bool is_own = std::is_same_v<typename View::memory_space, typename Space::memory_space>;
  const bool is_by_default = runner.cache == &default_cache();
  const auto fresh = [&] {
    if constexpr (is_own) {
      return allocate<View>(operation, label, extents, runner.instance);
    } else {
      return allocate<View>(operation, label, extents);
    }
  };
  if (runner.cache == nullptr || Text<T> || (is_by_default && !is_own)) return fresh();

  checked_bytes(operation, extents, sizeof(T));
  const index_t rows = Rank > 0 ? extents[0] : 1;
  MemoryCache::Kind kind{&type_tag<View>, device_of(runner.instance),
                         static_cast<std::size_t>(product(extents, 1)) * sizeof(T)};
  for (int axis = 1; axis < Rank; ++axis) kind.row_extents.at(static_cast<std::size_t>(axis)) = extents[axis];
  const MemoryCache::Block block = runner.cache->take(kind, rows, [&](index_t room) -> MemoryCache::Block {
    extents[0] = room;
    const View view = fresh();
    return {{view.data(), Owner::of(view)},
            [](const Owner& kept) { return static_cast<const View*>(kept.get())->use_count() > 1; }};
  });
  // A program that knows of no cache may drop a tensor while its own kernel reads it on any instance, since freeing
  // waits.
  if (block.is_reused && is_by_default) Kokkos::fence();

  const View& whole = *static_cast<const View*>(block.owner.get());
  if constexpr (Rank == 0) {
    return whole;
  } else {
    return leading_rows(whole, rows, std::make_integer_sequence<int, Rank - 1>{});
  }
}

template <class AnyTensor, Executor On>
AnyTensor new_tensor(const On& on, const char* operation, const std::string& label,
                     const typename AnyTensor::shape_type& shape) {
  return AnyTensor(new_view<typename AnyTensor::view_type>(runner_of(on), operation, label, shape.extents()));
}

}  // namespace SEGUE_TARGET
}  // namespace segue::detail
