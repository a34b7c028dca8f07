#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <exception>
#include <memory>
#include <segue/core/element.hpp>
#include <segue/core/host_launch.hpp>
#include <segue/core/host_memory.hpp>
#include <segue/core/kokkos.hpp>
#include <segue/core/memory_cache.hpp>
#include <segue/core/owner.hpp>
#include <segue/core/owning_view.hpp>
#include <string>
#include <type_traits>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

/// Throws unless a View can describe these extents.
template <int Rank>
void require_view_extents(const char* operation, const Index<Rank>& extents, std::size_t element_bytes) {
  checked_bytes(operation, extents, element_bytes);
  for (int axis = 0; axis < Rank; ++axis) {
    if (extents[axis] > max_view_extent<Rank>) {
      throw_shape_error(operation, "each extent of a tensor of rank 3 or more must be below 2^32", extents);
    }
  }
}

/// Builds a View from a label or a pointer.
template <class View, class Source, int Rank>
View make_view(const char* operation, const Source& source, const Index<Rank>& extents) {
  require_view_extents(operation, extents, sizeof(typename View::value_type));
  return [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
    return View(source, static_cast<std::size_t>(extents[Axes])...);
  }(std::make_integer_sequence<int, Rank>{});
}

/// Calls `make`, and if that fails, once more after the default caches have freed what is idle.
template <class Make>
auto with_room(const Make& make) {
  try {
    return make();
  } catch (const std::exception&) {
    const auto caches = default_caches();
    if (std::ranges::none_of(caches, &MemoryCache::bytes_held)) throw;
    for (MemoryCache* cache : caches) cache->release();
    return make();
  }
}

/// The user's own work may use a tensor, but never a temporary.
enum class MemoryUse { temporary, tensor };

/// Uninitialised bytes, or empty strings, in host memory.
template <class Unit>
class HostBlock {
 public:
  HostBlock(const std::string& label, std::size_t bytes, MemoryUse use)
      : data_(allocate_host(label, bytes), &free_host), bytes_(bytes), use_(use) {
    is_reported_ = (use == MemoryUse::tensor || bytes > max_unreported_bytes) && Kokkos::Tools::profileLibraryLoaded();
    if (is_reported_) {
      label_ = label;
      Kokkos::Tools::allocateData(space(), label_, data(), bytes);
    }
    if constexpr (Text<Unit>) std::uninitialized_default_construct_n(static_cast<Unit*>(data()), bytes / sizeof(Unit));
  }
  HostBlock(const HostBlock&) = delete;
  HostBlock& operator=(const HostBlock&) = delete;
  ~HostBlock() {
    // As with any View, the user may drop a tensor while a device is still copying it.
    if (use_ == MemoryUse::tensor && Kokkos::is_initialized()) fence_queues();
    if constexpr (Text<Unit>) std::destroy_n(static_cast<Unit*>(data()), bytes_ / sizeof(Unit));
    if (is_reported_) Kokkos::Tools::deallocateData(space(), label_, data(), bytes_);
  }

  void* data() const { return data_.get(); }

 private:
  /// Telling a tool of a temporary costs more than all the work on a small input.
  static constexpr std::size_t max_unreported_bytes = 1024;

  static Kokkos::Tools::SpaceHandle space() { return Kokkos::Tools::make_space_handle(Kokkos::HostSpace::name()); }

  std::unique_ptr<void, void (*)(void*)> data_;
  std::size_t bytes_;
  MemoryUse use_;
  bool is_reported_ = false;
  std::string label_;
};

/// Uninitialised numbers, or empty strings, in host memory. The thread that writes a page of numbers touches it first.
template <class T>
Buffer<T> host_array(const char* operation, const std::string& label, index_t count,
                     MemoryUse use = MemoryUse::temporary) {
  using Block = HostBlock<std::conditional_t<Text<T>, T, char>>;
  const std::size_t bytes = checked_bytes(operation, Index<1>{count}, sizeof(T));
  using Box = Owner::Box<Block>;
  const Box* const box = with_room([&] { return new Box{{&Box::destroy_box}, Block(label, bytes, use)}; });
  return {static_cast<T*>(box->value.data()), Owner(box)};
}

/// The one place that allocates a View: on the device of an instance, if one is given. Numbers are left uninitialised.
template <class View, int Rank, class... Instance>
View allocate(const char* operation, const std::string& label, const Index<Rank>& extents,
              [[maybe_unused]] const Instance&... instance) {
  using T = typename View::non_const_value_type;
  require_initialized(operation);
  if constexpr (std::is_same_v<typename View::memory_space, Kokkos::HostSpace>) {
    require_view_extents(operation, extents, sizeof(T));
    Buffer<T> memory = host_array<T>(operation, label, product(extents), MemoryUse::tensor);
    return owning_view(make_view<View>(operation, memory.data, extents), label, std::move(memory.owner));
  } else if constexpr (Text<T>) {
    return make_view<View>(operation, label, extents);
  } else {
    const auto properties = Kokkos::view_alloc(Kokkos::WithoutInitializing, label, instance...);
    return with_room([&] { return make_view<View>(operation, properties, extents); });
  }
}

/// Sets new memory to zero, and waits. `Kokkos::deep_copy` with no instance would fence them all.
template <class MemorySpace>
void fill_zeros(void* data, std::size_t bytes) {
  using Space = typename MemorySpace::execution_space;
  char* const first = static_cast<char*>(data);
  const Space instance;
  if constexpr (can_access<Space, Kokkos::HostSpace>) {
    constexpr std::size_t bytes_worth_a_worker = std::size_t{256} << 10U;
    const std::size_t worthwhile = bytes / bytes_worth_a_worker;
    // The caller named no instance, so it must not wait its turn on this one.
    if (worthwhile < 2 || !is_host_idle()) return void(std::memset(first, 0, bytes));
    const std::size_t workers = std::min(worthwhile, static_cast<std::size_t>(available_workers(instance)));
    launch_workers(instance, "segue::zeros", static_cast<int>(workers), [&](int worker) {
      const auto start = [&](int part) {
        return std::min(bytes, (bytes / workers + 1) * static_cast<std::size_t>(part));
      };
      std::memset(first + start(worker), 0, start(worker + 1) - start(worker));
    });
  } else {
    Kokkos::deep_copy(instance, Kokkos::View<char*, MemorySpace, Kokkos::MemoryUnmanaged>(first, bytes), char{});
    fence(instance);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
