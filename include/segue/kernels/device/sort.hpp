#pragma once

#include <cstdint>
#include <limits>
#include <segue/kernels/device/cub_sort.hpp>
#include <segue/kernels/device/portable_sort.hpp>
#include <segue/kernels/meets_spec.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

template <class E, class Word>
struct ClampKeys {
  FlatIndices<E> keys;
  std::uint64_t limit;
  Word* keys_to;
  Word* order_to;

  SEGUE_INLINE void operator()(index_t i) const {
    const auto key = static_cast<std::uint64_t>(keys(i));
    keys_to[i] = static_cast<Word>(key < limit ? key : limit);
    order_to[i] = static_cast<Word>(i);
  }
};

template <class Space, class E>
SortedKeys sort_keys(DeviceCall<Space>& call, const E& keys, index_t count, std::uint64_t limit) {
  SortedKeys sorted = SortedKeys::room(call, count);
  const auto store = [&]<class Word>(Word* keys_to, Word* order_to) {
    for_each(call, {"sort", "stores the ids"}, count, ClampKeys<E, Word>{{keys, {count}}, limit, keys_to, order_to});
  };
  if constexpr (has_cub<Space>) {
    if (count > std::numeric_limits<int>::max() || limit > std::numeric_limits<std::uint32_t>::max()) {
      sort_with_cub<std::uint64_t>(call, sorted, count, limit, store);
    } else {
      sort_with_cub<std::uint32_t>(call, sorted, count, limit, store);
    }
    return sorted;
  } else {
    store(sorted.keys.data, sorted.order.data);
    return sort_stored_keys(call, std::move(sorted), count, limit);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
