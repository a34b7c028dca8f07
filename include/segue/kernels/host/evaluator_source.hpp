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

}  // namespace segue::detail::inline SEGUE_TARGET
