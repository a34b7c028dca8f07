#pragma once

// What `radius_pairs` keeps, and the operations on it.

#include <cstdint>
#include <segue/expr/operations.hpp>

namespace segue::detail::inline SEGUE_TARGET {

using PointNumber = IndexPointer::Narrow;
using ShiftNumber = std::int16_t;

/// A row for each pair. Few of them differ, so they mostly stand in a small table.
template <class T>
struct PairRows {
  /// Null if all are 0.
  const T* table = nullptr;
  /// Each pair's row, counted from that of no shift. Null if the table has a row for each pair.
  const ShiftNumber* numbers = nullptr;
};

template <class T>
struct PairList {
  /// The pairs by their first ends.
  Grouping by_i;
  const PointNumber* i = nullptr;
  const PointNumber* j = nullptr;
  /// The same by their other ends, which only a device needs.
  Grouping by_j;
  /// The shift to the image that was found, as a vector and as multiples of the cell's.
  PairRows<T> shifts;
  PairRows<T> multiples;
  Owner memory;
};

namespace op {

template <class T, class MemorySpace>
struct OnPairs {
  using memory_space = MemorySpace;
  Owner owner;

  const PairList<T>& list() const { return *static_cast<const PairList<T>*>(owner.get()); }
};

/// For each pair, the first operand's row `j` less its row `i`. The second is the plan of `i`, which tells lists apart.
template <class T, class MemorySpace>
struct Separate : OnPairs<T, MemorySpace> {
  static constexpr Properties properties{
      .kind = OpKind::gather, .slope = Slope::bounded, .index_operand = 1, .works_on_rows = true};
  bool adds_shifts;
};

/// For each point, the sum of the rows of the pairs that end there, less those of the pairs that begin there. It and
/// `Separate` are each other's gradient. `Sum` says from which zero the sums start.
template <class Sum, class T, class MemorySpace>
struct Balance : OnPairs<T, MemorySpace> {
  static constexpr Properties properties{.kind = OpKind::stage, .slope = Slope::bounded, .index_operand = 1};
};

/// The `multiples` of each pair.
template <class T, class MemorySpace>
struct CellMultiples : OnPairs<T, MemorySpace> {
  static constexpr Properties properties{};
};

}  // namespace op
}  // namespace segue::detail::inline SEGUE_TARGET
