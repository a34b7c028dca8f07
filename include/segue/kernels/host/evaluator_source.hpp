#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <segue/evaluators/generated.hpp>
#include <segue/expr/grouping.hpp>
#include <segue/functions/logic.hpp>
#include <segue/kernels/host/map.hpp>
#include <segue/kernels/host/source.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

/// Makes an evaluator a `Source`, which refers to this object.
template <class E>
class EvaluatorSource {
  using T = value_t<E>;
  using Work = decltype(assignment(std::declval<E>(), Index<E::rank>{}, Target<T, E::rank>{}));

 public:
  EvaluatorSource(const E& evaluator, const Index<E::rank>& extents)
      : work_(assignment(evaluator, extents, row_major_target<T>(nullptr, extents))),
        in_memory_(contiguous_data(evaluator, extents)) {}

  void operator()(index_t first, index_t count, T* to) const {
    Work work = work_;
    work.target.data = simd::displaced(to, -first);
    map_range(work, first, count);
  }

  Source<T> source() const { return {in_memory_, *this, is_constant<E>}; }

 private:
  Work work_;
  const T* in_memory_;
};

/// A reshape keeps the row-major order, so short rows are read as they were before it.
template <int Rank, int Kept, class Inner>
  requires is_short_rows<Inner>
class EvaluatorSource<Reshaped<Rank, Kept, Inner>> : public EvaluatorSource<Inner> {
 public:
  EvaluatorSource(const Reshaped<Rank, Kept, Inner>& outer, const Index<Rank>& /*extents*/)
      : EvaluatorSource<Inner>(outer.inner, outer.inner_extents) {}
};

/// Indices as a source of `Id`. An unsigned one that does not fit `index_t` reads as negative.
template <class Id, class E>
auto index_source(const E& indices, const Index<E::rank>& extents) {
  if constexpr (std::is_same_v<value_t<E>, Id>) {
    return EvaluatorSource(indices, extents);
  } else {
    return EvaluatorSource(mapped_within<Id>(fn::Cast{}, indices), extents);
  }
}

/// The kernels that look at every index a pack at a time take two types, so that 32-bit ones fill twice the lanes.
template <class E>
using packed_id_t = std::conditional_t<(std::numeric_limits<value_t<E>>::digits < 32), std::int32_t, index_t>;

/// Stands in for an evaluator where a reduction reads a value of a graph, which is computed a block at a time.
template <class T, int Rank>
struct InBlocks : Evaluator<T, Rank> {
  ReadInOrder read;
};

template <class T, int Rank>
class EvaluatorSource<InBlocks<T, Rank>> {
 public:
  EvaluatorSource(const InBlocks<T, Rank>& value, const Index<Rank>& /*extents*/) : read_(value.read) {}

  void operator()(index_t first, index_t count, T* to) const { read_(nullptr, first, count, to); }
  Source<T> source() const { return {nullptr, *this}; }

 private:
  ReadInOrder read_;
};

/// Whether reductions read an evaluator only through a buffer, as a `Source`.
template <class E>
inline constexpr bool is_buffered = false;
template <class T, int Rank>
inline constexpr bool is_buffered<InBlocks<T, Rank>> = true;
template <int K, class E>
inline constexpr bool is_buffered<ShortRows<K, true, E>> = true;

/// Rows that are made whole, under other extents. They can be read only in their own order.
template <class E>
inline constexpr bool is_reshaped_rows = false;
template <int Rank, int K, class E>
inline constexpr bool is_reshaped_rows<Reshaped<Rank, 0, ShortRows<K, true, E>>> = true;
template <class E>
  requires is_reshaped_rows<E>
inline constexpr bool is_buffered<E> = true;

/// Makes an evaluator a `Source` whose rows stand at their positions in a grouping. The source refers to this object.
template <class E>
class OrderedSource {
  using T = value_t<E>;

 public:
  OrderedSource(const E& data, const Index<E::rank>& extents, const Grouping& grouping)
      : data_(data),
        as_given_(data, extents),
        order_(grouping.order),
        entries_(extents[0]),
        width_(product(extents, 1)) {}

  void operator()(index_t first, index_t count, T* to) const {
    if constexpr (std::is_same_v<E, InBlocks<T, E::rank>>) {
      data_.read(order_, first, count, to);
    } else if constexpr (E::rank == 1) {
      // Copies, so that the compiler need not fear that a store has changed them.
      const E data = data_;  // NOLINT(performance-unnecessary-copy-initialization)
      const IndexPointer order = order_;
      for (index_t position = first, last = entries_ - 1; position < first + count; ++position) {
        data.template prefetch<no_axis, Cache::second>({order[smaller(position + source_block, last)]}, Lanes<1, 1>{});
        *to++ = data.get({order[position]});
      }
    } else if constexpr (is_buffered<E>) {
      map_rows_in_order<E::length>(data_.rows(), order_, first, count, to);
    } else {
      const T* const in_memory = as_given_.source().in_memory;
      // Either whole rows are asked for, or a part of one.
      const index_t length = smaller(count, width_);
      const index_t column = first % width_;
      index_t position = first / width_;
      for (const T* const end = to + count; to != end; to += length, ++position) {
        const index_t place = order_[position] * width_ + column;
        if (in_memory == nullptr) {
          as_given_(place, length, to);
        } else {
          std::copy_n(in_memory + place, length, to);
        }
      }
    }
  }

  Source<T> source() const { return order_ == nullptr ? as_given_.source() : Source<T>{nullptr, *this}; }

 private:
  E data_;
  EvaluatorSource<E> as_given_;
  IndexPointer order_;
  index_t entries_;
  index_t width_;
};

}  // namespace segue::detail::inline SEGUE_TARGET
