#pragma once

#include <cstddef>
#include <segue/core/function_ref.hpp>
#include <segue/core/index.hpp>

namespace segue::detail {

/// Where a stage's results go: straight to memory, or through the element-wise work that is fused onto them.
template <class T>
struct Sink {
  static constexpr index_t capacity = 2048;

  T* in_memory = nullptr;
  FunctionRef<void(index_t first, index_t count, const T* values)> epilogue;

  /// Has `produce(to)` write up to `capacity` results, which begin at the row-major position `first`.
  template <class Produce>
  void write(index_t first, index_t count, const Produce& produce) const {
    alignas(64) T buffer[static_cast<std::size_t>(capacity)];
    produce(in_memory != nullptr ? in_memory + first : buffer);
    if (in_memory == nullptr) epilogue(first, count, buffer);
  }
};

}  // namespace segue::detail
