#pragma once

// Cuts a matrix product into blocks, and runs them as tasks. The blocks follow from the sizes alone, so the bits
// repeat. This knows neither the operands' expressions nor the library that multiplies a block.

#include <segue/core/array.hpp>
#include <segue/kernels/host/sink.hpp>
#include <segue/kernels/host/source.hpp>
#include <segue/kernels/host/tasks.hpp>
#include <segue/kernels/product.hpp>

namespace segue::detail {

/// An operand, as a stack of matrices.
template <class T>
struct Factor {
  /// Null if it must be evaluated.
  const T* data = nullptr;
  Index<3> strides{};
  Source<T> source;
};

/// `c += a * b`, for `c` of `[rows, columns]`.
template <class T>
struct BlockProduct {
  index_t rows;
  index_t inner;
  index_t columns;
  Lines<T> a;
  Lines<T> b;
  T* c;
  index_t c_step;
  /// Room for the library's own copies of `a` and `b`, aligned to 64 bytes.
  T* packed_a;
  T* packed_b;
};

/// For `float` and `double`.
template <class T>
void multiply_in_blocks(HostCall& call, const char* name, const ProductSizes& product, const Factor<T>& a,
                        const Factor<T>& b, void (*add_product)(const BlockProduct<T>&), const Sink<T>& sink);

}  // namespace segue::detail
