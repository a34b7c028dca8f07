#pragma once

#include <segue/kernels/host/map.hpp>
#include <segue/kernels/host/sink.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class T>
Sink<T> sink_to(HostCall& /*call*/, T* data) {
  return {data, {}};
}

/// Calls `run(sink)` with a sink that feeds a stage's results, of type `T`, to the assignment that waits for them.
template <class T, class E, class Run>
void with_epilogue(HostCall& /*call*/, const Assignment<E>& epilogue, const Run& run) {
  const auto finish = [&](index_t first, index_t count, const T* values) {
    Assignment<E> work = epilogue;
    point_at(work.source, simd::displaced(values, -first));
    map_range(work, first, count);
  };
  run(Sink<T>{nullptr, finish});
}

}  // namespace segue::detail::inline SEGUE_TARGET
