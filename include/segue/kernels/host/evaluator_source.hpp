#pragma once

#include <segue/evaluators/generated.hpp>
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

template <class T, int Rank>
void read_in_order(const InBlocks<T, Rank>& value, const index_t* order, index_t first, index_t count, T* to) {
  value.read(order, first, count, to);
}

template <int K, bool IsRowwise, class E>
void read_in_order(const ShortRows<K, IsRowwise, E>& matrix, const index_t* order, index_t first, index_t count,
                   value_t<E>* to) {
  map_rows_in_order<K>(matrix.rows(), order, first, count, to);
}

}  // namespace segue::detail::inline SEGUE_TARGET
