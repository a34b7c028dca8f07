#pragma once

// The map kernel, for rows that only MPI will read. An indexed MPI datatype could send them without a copy, but is no
// faster, and is slower for rows of 16 bytes or 1 kB.

#include <segue/graph/untangle.hpp>
#include <segue/mpi/fill_uncached.hpp>

namespace segue::detail::inline SEGUE_TARGET {

inline constexpr Label packing{"mpi::pack", "fused map"};

template <class E>
void run_pack(HostCall& call, const E& rows, const Index<E::rank>& extents, value_t<E>* to) {
  using T = value_t<E>;
  if constexpr (is_stored_rows<E>) {
    if (extents[1] == 1) return run_pack(call, only_column(rows), {extents[0]}, to);
  }
  const EvaluatorSource source(rows, extents);
  fill_uncached(call, packing, to, product(extents), sizeof(T),
                [&](index_t first, index_t count, void* block) { source(first, count, static_cast<T*>(block)); });
}

template <class Space, class E>
void run_pack(DeviceCall<Space>& call, const E& rows, const Index<E::rank>& extents, value_t<E>* to) {
  run_map(call, packing, assignment(rows, extents, row_major_target(to, extents)));
}

/// Writes `node` to row-major memory that it does not read.
template <class Space, class N>
void pack_rows(const Space& instance, const N& node, typename N::value_type* to) {
  run_call(instance, [&](auto& call) { run_pack(call, lower(call, untangled(call, node)), node.extents(), to); });
}

}  // namespace segue::detail::inline SEGUE_TARGET
