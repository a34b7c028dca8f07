#pragma once

#include <segue/evaluators/assignment.hpp>
#include <segue/evaluators/short_rows.hpp>
#include <segue/kernels/device/call.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// How many neighbouring elements make one 16-byte load. Heavy expressions are not bound by their loads, and keep to
/// one.
template <class E>
inline constexpr int device_tile =
    E::weight <= 6 && (sizeof(value_t<E>) == 4 || sizeof(value_t<E>) == 8) ? static_cast<int>(16 / sizeof(value_t<E>))
                                                                           : 1;

/// One thread takes a whole row that is computed at once.
template <int K, class E>
inline constexpr int device_tile<ShortRows<K, true, E>> = K;

/// Neighbouring threads take neighbouring tiles of a line, so their loads and stores coalesce.
template <class E, int N>
struct MapKernel {
  Assignment<E> work;

  SEGUE_INLINE void operator()(index_t tile) const {
    const Index<E::rank> at = unravel(tile * N, work.extents);
    if constexpr (N == 1) {
      *work.target.address(at) = work.source.get(at);
    } else {
      work.target.store(at, work.source.template load<E::rank - 1>(at, Lanes<1, N>{}), Lanes<1, N>{});
    }
  }
};

template <class Space, class E>
void run_map(DeviceCall<Space>& call, const Label& label, const Assignment<E>& work) {
  constexpr int tile = device_tile<E>;
  const index_t size = product(work.extents);
  if (work.extents[E::rank - 1] % tile == 0) return for_each(call, label, size / tile, MapKernel<E, tile>{work});
  for_each(call, label, size, MapKernel<E, 1>{work});
}

template <class T>
struct StoreResult {
  static constexpr bool is_output = false;
  T* data;

  SEGUE_INLINE void operator()(index_t position, const T& value) const { data[position] = value; }
};

/// Runs the element-wise work that is fused onto a stage, on a result that is still in a register.
template <class T, class E>
struct FinishResult {
  static constexpr bool is_output = true;
  Assignment<E> epilogue;

  SEGUE_INLINE void operator()(index_t position, const T& value) const {
    E source = epilogue.source;
    point_at(source, simd::displaced(&value, -position));
    const Index<E::rank> at = unravel(position, epilogue.extents);
    *epilogue.target.address(at) = source.get(at);
  }
};

template <class Space, class T>
StoreResult<T> sink_to(DeviceCall<Space>& /*call*/, T* data) {
  return {data};
}

template <class T, class Space, class E, class Run>
void with_epilogue(DeviceCall<Space>& /*call*/, const Assignment<E>& epilogue, const Run& run) {
  run(FinishResult<T, E>{epilogue});
}

}  // namespace segue::detail::inline SEGUE_TARGET
