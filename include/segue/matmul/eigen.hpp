#pragma once

// The only code that calls Eigen. It uses the routine beneath Eigen's own BLAS, since a product of `Map`s would start
// threads, take its memory from the stack or the heap, and choose its blocks by the processor's caches.

#include <segue/core/target.hpp>
#include <segue/kernels/host/product.hpp>

// g++ 12 takes the deliberately undefined registers in its own AVX-512 intrinsics for a mistake.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
#ifdef __NVCC__
// Eigen 3.4 marks its defaulted functions for the device, of which nvcc warns even in a system header.
#pragma nv_diag_suppress 20012
#endif
#include <Eigen/Core>
#pragma GCC diagnostic pop

static_assert(EIGEN_VERSION_AT_LEAST(3, 4, 0), "segue::matmul needs Eigen 3.4 or later");

namespace segue::detail::inline SEGUE_TARGET {

/// Tells Eigen to take a block whole. It turns a row-major product into that of the transposes, so `b` comes first.
template <class T>
struct WholeBlock : Eigen::internal::level3_blocking<T, T> {
  explicit WholeBlock(const BlockProduct<T>& block) {
    this->m_blockA = block.packed_b;
    this->m_blockB = block.packed_a;
    this->m_mc = block.columns;
    this->m_nc = block.rows;
    this->m_kc = block.inner;
  }
};

template <int OrderOfA, int OrderOfB, class T>
void add_product_in_orders(const BlockProduct<T>& block) {
  WholeBlock<T> blocking(block);
  Eigen::internal::general_matrix_matrix_product<Eigen::Index, T, OrderOfA, false, T, OrderOfB, false, Eigen::RowMajor,
                                                 1>::run(block.rows, block.columns, block.inner, block.a.data,
                                                         block.a.step, block.b.data, block.b.step, block.c, 1,
                                                         block.c_step, T{1}, blocking);
}

template <class T>
void add_product_with_eigen(const BlockProduct<T>& block) {
  constexpr int by_rows = Eigen::RowMajor;
  constexpr int by_columns = Eigen::ColMajor;
  if (block.a.are_rows) {
    block.b.are_rows ? add_product_in_orders<by_rows, by_rows>(block)
                     : add_product_in_orders<by_rows, by_columns>(block);
  } else {
    block.b.are_rows ? add_product_in_orders<by_columns, by_rows>(block)
                     : add_product_in_orders<by_columns, by_columns>(block);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
