#pragma once

#include <segue/evaluators/evaluator.hpp>
#include <segue/evaluators/strided.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// Part of `Inner` along the axis `Cut`.
template <int Cut, class Inner>
struct Sliced : Evaluator<value_t<Inner>, Inner::rank, Inner::lane_bytes, Inner::weight + 1> {
  using At = Index<Inner::rank>;
  Inner inner;
  index_t begin;
  index_t step;

  SEGUE_INLINE value_t<Inner> get(const At& at) const { return inner.get(locate(at)); }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<value_t<Inner>, W, N> load(const At& at, Lanes<W, N> lanes) const {
    if constexpr (Axis == Cut) {
      if (step == 0) return simd::splat_tile(get(at), lanes);
    }
    return inner.template load<Axis>(locate(at), lanes);
  }

  template <int Axis, Cache Into, int W, int N>
  SEGUE_INLINE void prefetch(const At& at, Lanes<W, N> lanes) const {
    if (Axis != Cut || step != 0) inner.template prefetch<Axis, Into>(locate(at), lanes);
  }

  int join(const At& extents) { return Cut + 2 < Inner::rank ? fewer(Inner::rank - 1 - Cut, inner.join(extents)) : 1; }

 private:
  SEGUE_INLINE At locate(At at) const {
    at[Cut] = begin + at[Cut] * step;
    return at;
  }
};

/// `First` and then `Second` along the axis `Cut`.
template <int Cut, class First, class Second>
struct Concatenated : Evaluator<value_t<First>, First::rank, simd::widest(First::lane_bytes, Second::lane_bytes),
                                First::weight + Second::weight + 2> {
  using At = Index<First::rank>;
  First first;
  Second second;
  /// Where `Second` begins, or `max_index` if it is empty: a whole of extent 1 must ignore its coordinate.
  index_t split;

  SEGUE_INLINE value_t<First> get(const At& at) const {
    if (at[Cut] < split) return first.get(at);
    return second.get(moved<Cut>(at, -split));
  }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<value_t<First>, W, N> load(const At& at, Lanes<W, N> lanes) const {
    if (at[Cut] >= split) return second.template load<Axis>(moved<Cut>(at, -split), lanes);
    if constexpr (Axis == Cut) {
      if (lanes.count() > split - at[Cut]) return load_by_element<Axis>(*this, at, lanes);
    }
    return first.template load<Axis>(at, lanes);
  }

  template <int Axis, Cache Into, int W, int N>
  SEGUE_INLINE void prefetch(const At& at, Lanes<W, N> lanes) const {
    if (at[Cut] >= split) {
      second.template prefetch<Axis, Into>(moved<Cut>(at, -split), lanes);
    } else if (Axis != Cut || lanes.count() <= split - at[Cut]) {
      first.template prefetch<Axis, Into>(at, lanes);
    }
  }

  int join(const At& extents) {
    return Cut + 2 < First::rank ? fewer(First::rank - 1 - Cut, fewer(first.join(extents), second.join(extents))) : 1;
  }
};

template <int Cut, class First, class Second>
const value_t<First>* contiguous_data(const Concatenated<Cut, First, Second>& both, const Index<First::rank>& extents) {
  return both.split == max_index ? contiguous_data(both.first, extents) : nullptr;
}

/// `Concatenated` for two tensors. A gather jumps between them and would mispredict a branch, so they are looked up.
template <int Cut, class T, int Rank>
struct ConcatenatedTensors : Evaluator<T, Rank, 0, 2> {
  /// Both take the coordinates of the whole.
  Array<Strided<T, Rank>, 2> parts;
  index_t split;

  SEGUE_INLINE const T& get(const Index<Rank>& at) const { return part_at(at).get(at); }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<T, W, N> load(const Index<Rank>& at, Lanes<W, N> lanes) const {
    if constexpr (Axis == Cut) {
      if (at[Cut] < split && lanes.count() > split - at[Cut]) return load_by_element<Axis>(*this, at, lanes);
    }
    return part_at(at).template load<Axis>(at, lanes);
  }

  template <int Axis, Cache Into, int W, int N>
  SEGUE_INLINE void prefetch(const Index<Rank>& at, Lanes<W, N> lanes) const {
    part_at(at).template prefetch<Axis, Into>(at, lanes);
  }

  int join(const Index<Rank>& extents) {
    return Cut + 2 < Rank ? fewer(Rank - 1 - Cut, fewer(parts[0].join(extents), parts[1].join(extents))) : 1;
  }

 private:
  SEGUE_INLINE const Strided<T, Rank>& part_at(const Index<Rank>& at) const { return parts[at[Cut] >= split ? 1 : 0]; }
};

template <int Cut, class T, int Rank>
const T* contiguous_data(const ConcatenatedTensors<Cut, T, Rank>& both, const Index<Rank>& extents) {
  return both.split == max_index ? contiguous_data(both.parts[0], extents) : nullptr;
}

/// The evaluator that a host takes for a concatenation. A device would have to keep a table of parts in memory.
template <int Cut, class First, class Second>
auto for_host(const Concatenated<Cut, First, Second>& both) {
  if constexpr (std::is_same_v<First, Strided<value_t<First>, First::rank>> && std::is_same_v<First, Second>) {
    Second second = both.second;
    if (both.split != max_index) second.data = simd::displaced(second.data, -both.split * second.strides[Cut]);
    return ConcatenatedTensors<Cut, value_t<First>, First::rank>{{}, {{both.first, second}}, both.split};
  } else {
    return both;
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
