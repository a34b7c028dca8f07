#pragma once

// The only code that calls Eigen. It uses the routine beneath Eigen's own BLAS, since a product of `Map`s would start
// threads, take its memory from the stack or the heap, and choose its blocks by the processor's caches.

#include <algorithm>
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

/// The same routine's inner kernel, for a small matrix that multiplies many rows. The matrix is packed only once. Rows
/// are always taken a whole group at a time, so the bits of one do not depend on which others come with it.
template <class T>
class PackedMatrix {
  using Traits = Eigen::internal::gebp_traits<T, T>;
  using Given = Eigen::internal::const_blas_data_mapper<T, Eigen::Index, Eigen::ColMajor>;
  using Result = Eigen::internal::blas_data_mapper<T, Eigen::Index, Eigen::ColMajor, Eigen::Unaligned, 1>;

 public:
  static constexpr index_t max_side = block_entries;

  /// `packed` has room for a copy of the row-major `matrix`, and is aligned to 64 bytes.
  PackedMatrix(const T* matrix, index_t inner, index_t columns, T* packed)
      : packed_(packed), inner_(inner), columns_(columns) {
    Eigen::internal::gemm_pack_lhs<T, Eigen::Index, Given, Traits::mr, Traits::LhsProgress,
                                   typename Traits::LhsPacket4Packing, Eigen::ColMajor>()(
        packed, Given(matrix, columns), inner, columns);
  }

  /// Writes the products of `count` rows, which have these strides, to row-major memory.
  SEGUE_NOINLINE void multiply(const T* rows, const Index<2>& strides, index_t count, T* to) const {
    for_each_block(0, count, group, [&](index_t first, index_t taken) {
      const T* const from = rows + first * strides[0];
      if (taken == group && strides[1] == 1) return multiply_group(from, strides[0], to + first * columns_);
      Group padded;
      std::fill_n(padded.items, group * inner_, T{});
      for (index_t row = 0; row < taken; ++row) {
        for (index_t k = 0; k < inner_; ++k) padded.items[row * inner_ + k] = from[row * strides[0] + k * strides[1]];
      }
      multiply_group(padded.items, inner_, padded.items);
      std::copy_n(padded.items, taken * columns_, to + first * columns_);
    });
  }

 private:
  static constexpr index_t group = Traits::nr;
  using Group = Array<T, group * max_side>;

  /// `to` may be `rows`.
  void multiply_group(const T* rows, index_t step, T* to) const {
    alignas(64) Group packed_rows;
    Eigen::internal::gemm_pack_rhs<T, Eigen::Index, Given, Traits::nr, Eigen::ColMajor>()(
        packed_rows.items, Given(rows, step), inner_, group);
    std::fill_n(to, group * columns_, T{});
    Eigen::internal::gebp_kernel<T, T, Eigen::Index, Result, Traits::mr, Traits::nr, false, false>()(
        Result(to, columns_), packed_, packed_rows.items, columns_, inner_, group, T{1});
  }

  const T* packed_;
  index_t inner_;
  index_t columns_;
};

}  // namespace segue::detail::inline SEGUE_TARGET
