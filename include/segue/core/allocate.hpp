#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <memory>
#include <segue/core/element.hpp>
#include <segue/core/host_memory.hpp>
#include <segue/core/kokkos.hpp>
#include <segue/core/memory_cache.hpp>
#include <segue/core/owner.hpp>
#include <string>
#include <utility>
#include <vector>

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
    if (std::ranges::none_of(caches, &MemoryCache::bytes_held) || is_inside_kernel()) throw;
    for (MemoryCache* cache : caches) cache->release();
    return make();
  }
}

/// The one place that allocates a View: on the device of an instance, if one is given. Numbers are left uninitialised,
/// so the thread that writes a page touches it first.
template <class View, int Rank, class... Instance>
View allocate(const char* operation, const std::string& label, const Index<Rank>& extents,
              const Instance&... instance) {
  using T = typename View::value_type;
  require_initialized(operation);
  if (is_inside_kernel()) {
    throw_error(operation,
                "a new tensor or plan cannot be made inside a Kokkos kernel, where freeing it would wait for ever; "
                "make it outside, and fill it with assign()");
  }
  if constexpr (Text<T>) {
    return make_view<View>(operation, label, extents);
  } else {
    const auto properties = Kokkos::view_alloc(Kokkos::WithoutInitializing, label, instance...);
    View view = with_room([&] { return make_view<View>(operation, properties, extents); });
    if constexpr (std::is_same_v<typename View::memory_space, Kokkos::HostSpace>) {
      advise_huge_pages(view.data(), view.size() * sizeof(T));
    }
    return view;
  }
}

/// Host memory for the length of a call. It is no View, since freeing one waits for the kernels of every instance.
class HostBlock {
 public:
  HostBlock(const std::string& label, std::size_t bytes) : data_(allocate_host(label, bytes), &free_host) {
    if (bytes <= max_unreported_bytes || !Kokkos::Tools::profileLibraryLoaded()) return;
    label_ = label;
    reported_bytes_ = bytes;
    Kokkos::Tools::allocateData(space(), label_, data(), bytes);
  }
  HostBlock(const HostBlock&) = delete;
  HostBlock& operator=(const HostBlock&) = delete;
  ~HostBlock() {
    if (reported_bytes_ > 0) Kokkos::Tools::deallocateData(space(), label_, data(), reported_bytes_);
  }

  void* data() const { return data_.get(); }

 private:
  /// Telling a tool costs more than all the work on a small input.
  static constexpr std::size_t max_unreported_bytes = 1024;

  static Kokkos::Tools::SpaceHandle space() { return Kokkos::Tools::make_space_handle(Kokkos::HostSpace::name()); }

  std::unique_ptr<void, void (*)(void*)> data_;
  std::string label_;
  std::size_t reported_bytes_ = 0;
};

/// Uninitialised numbers, or empty strings, in host memory.
template <class T>
Buffer<T> host_array(const char* operation, const std::string& label, index_t count) {
  const std::size_t bytes = checked_bytes(operation, Index<1>{count}, sizeof(T));
  if constexpr (Text<T>) {
    auto* const strings = new std::vector<T>(static_cast<std::size_t>(count));
    return {strings->data(), Owner::adopting(strings)};
  } else {
    const auto* const block = with_room([&] { return new HostBlock(label, bytes); });
    return {static_cast<T*>(block->data()), Owner::adopting(block)};
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
