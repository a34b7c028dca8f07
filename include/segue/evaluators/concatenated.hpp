#pragma once

#include <algorithm>
#include <segue/evaluators/evaluator.hpp>
#include <segue/evaluators/strided.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// The parts of a concatenation, chosen by a branch.
template <int Cut, class First, class Second>
struct AnyParts : Evaluator<value_t<First>, First::rank, simd::widest(First::lane_bytes, Second::lane_bytes),
                            First::weight + Second::weight + 2> {
  First first;
  Second second;

  /// Calls `read(part, there)` with the part that holds `at`, and the coordinates to ask it for.
  template <class Read>
  SEGUE_INLINE auto visit(const Index<First::rank>& at, index_t split, const Read& read) const {
    if (at[Cut] < split) return read(first, at);
    return read(second, moved<Cut>(at, -split));
  }

  int join(const Index<First::rank>& extents) { return fewer(first.join(extents), second.join(extents)); }
  const First& front() const { return first; }
};

/// Two tensors, which are looked up: a gather jumps between them, and would mispredict a branch.
template <int Cut, class T, int Rank>
struct StoredParts : Evaluator<T, Rank, 0, 2> {
  /// Both take the coordinates of the whole.
  Array<Strided<T, Rank>, 2> parts;
  /// If they do, only the address is looked up.
  bool have_same_strides = false;

  template <class Read>
  SEGUE_INLINE auto visit(const Index<Rank>& at, index_t split, const Read& read) const {
    // -1 before the split and 0 from it on. Given a condition, g++ would choose again for each member of the part.
    const index_t step_back = (at[Cut] - split) >> 63;
    const Strided<T, Rank>& chosen = *simd::displaced(&parts[1], step_back);
    Strided<T, Rank> part{{}, chosen.data, parts[0].strides};
    if (!have_same_strides) part.strides = chosen.strides;
    return read(part, at);
  }

  int join(const Index<Rank>& extents) { return fewer(parts[0].join(extents), parts[1].join(extents)); }
  const Strided<T, Rank>& front() const { return parts[0]; }
};

/// One part and then another along the axis `Cut`.
template <int Cut, class Parts>
struct Concatenated : Evaluator<value_t<Parts>, Parts::rank, Parts::lane_bytes, Parts::weight> {
  using At = Index<Parts::rank>;
  Parts parts;
  /// Where the second part begins, or `max_index` if it is empty: a whole of extent 1 must ignore its coordinate.
  index_t split;

  SEGUE_INLINE value_t<Parts> get(const At& at) const {
    return parts.visit(at, split,
                       [](const auto& part, const At& there) SEGUE_INLINE_LAMBDA { return part.get(there); });
  }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<value_t<Parts>, W, N> load(const At& at, Lanes<W, N> lanes) const {
    if constexpr (Axis == Cut) {
      if (straddles(at, lanes.count())) return load_by_element<Axis>(*this, at, lanes);
    }
    return parts.visit(at, split, [&](const auto& part, const At& there) SEGUE_INLINE_LAMBDA {
      return part.template load<Axis>(there, lanes);
    });
  }

  template <int Axis, Cache Into, int W, int N>
  SEGUE_INLINE void prefetch(const At& at, Lanes<W, N> lanes) const {
    if (Axis == Cut && straddles(at, lanes.count())) return;
    parts.visit(at, split, [&](const auto& part, const At& there) SEGUE_INLINE_LAMBDA {
      part.template prefetch<Axis, Into>(there, lanes);
    });
  }

  int join(const At& extents) { return Cut + 2 < Parts::rank ? fewer(Parts::rank - 1 - Cut, parts.join(extents)) : 1; }

 private:
  SEGUE_INLINE bool straddles(const At& at, index_t count) const { return at[Cut] < split && count > split - at[Cut]; }
};

template <int Cut, class Parts>
const value_t<Parts>* contiguous_data(const Concatenated<Cut, Parts>& both, const Index<Parts::rank>& extents) {
  return both.split == max_index ? contiguous_data(both.parts.front(), extents) : nullptr;
}

template <int Cut, class T, int Rank>
SEGUE_HOST_INLINE bool has_unit_steps(const Concatenated<Cut, StoredParts<Cut, T, Rank>>& both) {
  return both.parts.have_same_strides && has_unit_steps(both.parts.parts[0]);
}

/// A device always branches, since it would have to keep a table of parts in memory.
template <int Cut, bool OnDevice, class First, class Second>
auto concatenated(const First& first, Second second, index_t split) {
  using T = value_t<First>;
  if constexpr (!OnDevice && std::is_same_v<First, Strided<T, First::rank>> && std::is_same_v<First, Second>) {
    if (split != max_index) second.data = simd::displaced(second.data, -split * second.strides[Cut]);
    const bool have_same_strides = std::ranges::equal(first.strides.items, second.strides.items);
    return Concatenated<Cut, StoredParts<Cut, T, First::rank>>{{}, {{}, {{first, second}}, have_same_strides}, split};
  } else {
    return Concatenated<Cut, AnyParts<Cut, First, Second>>{{}, {{}, first, second}, split};
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
