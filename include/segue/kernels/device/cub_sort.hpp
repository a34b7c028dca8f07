#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <segue/kernels/device/call.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_radix_sort.cuh>
#endif

namespace segue::detail::inline SEGUE_TARGET {

template <class Space>
inline constexpr bool has_cub = false;

#ifdef KOKKOS_ENABLE_CUDA

template <>
inline constexpr bool has_cub<Kokkos::Cuda> = true;

template <class Word>
struct WidenPairs {
  const Word* keys;
  const Word* order;
  index_t* keys_to;
  index_t* order_to;

  SEGUE_INLINE void operator()(index_t i) const {
    keys_to[i] = static_cast<index_t>(keys[i]);
    order_to[i] = static_cast<index_t>(order[i]);
  }
};

inline void require_cuda_success(cudaError_t status) {
  if (status != cudaSuccess) throw_error("sort", cudaGetErrorString(status));
}

/// CUB's stable sort of the pairs that `store(keys, order)` writes, on only the bits that a key up to `limit` can have.
template <class Word, class Space, class Store>
void sort_with_cub(DeviceCall<Space>& call, const SortedKeys& to, index_t count, std::uint64_t limit,
                   const Store& store) {
  if (count == 0) return;
  const auto words = [&](const char* label) { return call.template scratch<Word>(label, count).data; };
  cub::DoubleBuffer<Word> keys(words("sort_keys"), words("sort_keys"));
  cub::DoubleBuffer<Word> order(words("sort_order"), words("sort_order"));
  store(keys.Current(), order.Current());

  std::size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    require_cuda_success(cudaSetDevice(call.instance().cuda_device()));
    require_cuda_success(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, order, static_cast<Word>(count), 0,
                                                         static_cast<int>(std::bit_width(limit | 1U)),
                                                         call.instance().cuda_stream()));
  };
  // With no scratch memory it only says how much it needs.
  sort(nullptr);
  char* const scratch = call.template scratch<char>("sort_scratch", larger(static_cast<index_t>(bytes), 1)).data;
  if (call.will_run({"sort", "CUB's radix sort"})) sort(scratch);
  for_each(call, {"sort", "widens the sorted pairs"}, count,
           WidenPairs<Word>{keys.Current(), order.Current(), to.keys.data, to.order.data});
}

#else

template <class Word, class... Arguments>
void sort_with_cub(const Arguments&...) = delete;

#endif

}  // namespace segue::detail::inline SEGUE_TARGET
