#pragma once

// Kernels that take one entry at a time do not see evaluators. They read, and write, blocks that stay in the L1 cache.
// The expression is still evaluated inside the kernel and never stored, but each side is compiled only once.

#include <cstddef>

#include <segue/core/function_ref.hpp>
#include <segue/core/index.hpp>

namespace segue::detail {

/// Short enough that the prefetches for the next block are all in flight while this one is used.
inline constexpr index_t source_block = 256;

/// As many as `wanted` elements, if a buffer of them may lie on the stack. A kernel nests a few such buffers, and must
/// run in the 128 kB that musl gives a thread.
template <class T>
constexpr index_t fitting_stack(index_t wanted) {
  return smaller(wanted, 16384 / index_t{sizeof(T)});
}

/// An expression's elements in row-major order.
template <class T>
struct Source {
  const T* in_memory = nullptr;
  FunctionRef<void(index_t first, index_t count, T* to)> evaluate;
  bool is_constant = false;
  /// The memory from which they are made in order, if that is known, and how many bytes of it each takes.
  const void* origin = in_memory;
  index_t origin_bytes = in_memory != nullptr ? index_t{sizeof(T)} : 0;

  /// Tells where some elements lie, after putting them in `buffer` if it must.
  const T* read(index_t first, index_t count, T* buffer) const {
    if (in_memory != nullptr) return in_memory + first;
    evaluate(first, count, buffer);
    return buffer;
  }
};

/// One task's view of a source.
template <class T, index_t Capacity = source_block>
class BlockReader {
 public:
  explicit BlockReader(const Source<T>& source) : source_(source) {}

  const T* read(index_t first, index_t count) {
    if (source_.in_memory != nullptr) return source_.in_memory + first;
    if (!source_.is_constant || count > filled_) {
      source_.evaluate(first, count, buffer_);
      filled_ = count;
    }
    return buffer_;
  }

 private:
  alignas(64) T buffer_[static_cast<std::size_t>(Capacity)];
  Source<T> source_;
  index_t filled_ = 0;
};

template <class F>
void for_each_block(index_t begin, index_t end, index_t block, const F& f) {
  for (index_t first = begin; first < end; first += block) f(first, smaller(block, end - first));
}

}  // namespace segue::detail
