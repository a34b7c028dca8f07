#pragma once

#include <cstdint>
#include <segue/evaluators/generated.hpp>
#include <segue/functions/random.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Random numbers, whose counter is the row-major position.
template <class Distribution, class T, int Rank>
struct Drawn : Generator<T, Rank, 0, 8> {
  std::uint64_t seed;
  Index<Rank> strides;

  SEGUE_INLINE T get(const Index<Rank>& at) const { return draw<1>(dot(at, strides), 0); }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<T, W, N> load(const Index<Rank>& at, Lanes<W, N> lanes) const {
    return load_by_pack<T, Axis>(at, lanes, [&](const Index<Rank>& there, Lanes<W, 1> /*some*/) SEGUE_INLINE_LAMBDA {
      return draw<W>(dot(there, strides), strides[Axis]);
    });
  }

  int join(const Index<Rank>& extents) { return join_strides(strides, extents); }

 private:
  template <int W>
  SEGUE_INLINE simd::Pack<T, W> draw(index_t first, index_t step) const {
    using Word = std::uint32_t;
    using V = simd::Pack<Word, W>;
    const auto position = [&](int lane) SEGUE_INLINE_LAMBDA {
      return static_cast<std::uint64_t>(first) + static_cast<std::uint64_t>(lane) * static_cast<std::uint64_t>(step);
    };
    random::Words<V> counter{V(static_cast<Word>(first)) + simd::count_from<W>(Word{0}) * V(static_cast<Word>(step)),
                             V(static_cast<Word>(position(0) >> 32U))};
    if constexpr (W > 1) {
      if (__builtin_expect((position(0) ^ position(W - 1)) >> 32U != 0, 0)) {
        counter.high = simd::tabulate<Word>(
            Lanes<W, 1>{}, [&](int lane) SEGUE_INLINE_LAMBDA { return static_cast<Word>(position(lane) >> 32U); })[0];
      }
    }
    return Distribution::at(seed, counter);
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET
