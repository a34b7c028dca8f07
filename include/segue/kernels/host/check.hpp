#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <segue/core/index_spec.hpp>
#include <segue/kernels/host/evaluator_source.hpp>
#include <segue/kernels/meets_spec.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class Id>
[[noreturn]] void refuse_source(const IndexSpec& spec, index_t count, const Source<Id>& indices) {
  BlockReader<Id> reader(indices);
  const Id* block = nullptr;
  refuse(spec, count, [&](index_t position) -> index_t {
    if (position % source_block == 0) block = reader.read(position, smaller(source_block, count - position));
    return block[position % source_block];
  });
}

/// Whether `fails(first, count)` holds for some part of `[0, count)`.
inline bool any_part_fails(HostCall& call, const Label& label, index_t count,
                           FunctionRef<bool(index_t, index_t)> fails) {
  std::atomic<bool> failed = false;
  call.run_parts(label, Split::by_work(count), [&](index_t begin, index_t end) {
    if (!failed.load(std::memory_order_relaxed) && fails(begin, end)) failed = true;
  });
  return failed;
}

/// Throws unless `holds(i)` for each of `count` positions. The error is the first fault that `indices` have.
template <class Holds, class E>
void require_all(HostCall& call, index_t count, const Holds& holds, const FlatIndices<E>& indices,
                 const IndexSpec& spec) {
  const auto fails = [&](index_t begin, index_t end) {
    while (begin < end && holds(begin)) ++begin;
    return begin < end;
  };
  if (any_part_fails(call, check_label, count, fails)) refuse(spec, product(indices.extents), indices);
}

/// Whether `is_bad(a, b)` for the elements at some position of two arrays.
template <class T, class IsBad>
SEGUE_HOST_INLINE bool any_pair(const T* a, const T* b, index_t count, const IsBad& is_bad) {
  constexpr int lanes = simd::lanes_for<simd::lane_bytes<T>>;
  auto found = simd::splat<lanes>(false);
  index_t i = 0;
  for (; i + lanes <= count; i += lanes) found = found || is_bad(simd::load<lanes>(a + i), simd::load<lanes>(b + i));
  bool in_tail = false;
  for (; i < count; ++i) in_tail = in_tail || is_bad(a[i], b[i]);
  return in_tail || simd::any(found);
}

/// A coordinate's limit, as an unsigned `Id` that every negative index reaches.
template <class Id>
std::make_unsigned_t<Id> unsigned_limit(const IndexSpec& spec, index_t coordinate) {
  constexpr auto past_every_index = static_cast<std::uint64_t>(std::numeric_limits<Id>::max()) + 1;
  const auto limit = static_cast<std::uint64_t>(spec.limits[static_cast<std::size_t>(coordinate)]);
  return static_cast<std::make_unsigned_t<Id>>(std::min(limit, past_every_index));
}

template <class Id>
void check_source(HostCall& call, const Source<Id>& indices, index_t count, const IndexSpec& spec) {
  // A whole number of tuples of any length, and of packs.
  constexpr index_t block = 480;
  using Unsigned = std::make_unsigned_t<Id>;
  alignas(64) Id limits[block];
  for (index_t i = 0, k = 0; i < smaller(block, count); ++i, k = k + 1 == spec.coordinates ? 0 : k + 1)
    limits[i] = static_cast<Id>(unsigned_limit<Id>(spec, k));
  const auto fails = [&](index_t begin, index_t end) {
    BlockReader<Id, block> reader(indices);
    bool failed = false;
    for_each_block(begin - begin % spec.coordinates, end, block, [&](index_t first, index_t length) {
      failed |= any_pair(reader.read(first, length), limits, length, [](auto index, auto limit) SEGUE_INLINE_LAMBDA {
        return simd::convert<Unsigned>(index) >= simd::convert<Unsigned>(limit);
      });
    });
    return failed;
  };
  if (any_part_fails(call, check_label, count, fails)) refuse_source(spec, count, indices);
}

/// Whether a column-major matrix of indices has one past its limit.
template <class Id>
bool has_bad_column(HostCall& call, const Strided<Id, 2>& indices, const Index<2>& extents, const IndexSpec& spec) {
  return any_part_fails(call, check_label, product(extents), [&](index_t begin, index_t end) {
    const index_t first = begin / extents[1];
    for (index_t k = 0; k < extents[1]; ++k) {
      const Id* const column = simd::displaced(indices.data, first + k * indices.strides[1]);
      const auto limit = unsigned_limit<Id>(spec, k % spec.coordinates);
      const auto is_bad = [limit](auto index, auto) SEGUE_INLINE_LAMBDA {
        const auto found = simd::convert<std::make_unsigned_t<Id>>(index);
        return found >= decltype(found)(limit);
      };
      if (any_pair(column, column, end / extents[1] - first, is_bad)) return true;
    }
    return false;
  });
}

/// `check_spec` for the spec that hot paths have: each index within its limit.
template <class E>
void check_range(HostCall& call, const E& indices, const Index<E::rank>& extents, const IndexSpec& spec) {
  if constexpr (std::is_same_v<E, Strided<packed_id_t<E>, 2>>) {
    const bool has_long_columns = indices.strides[0] == 1 && extents[0] > extents[1];
    if (has_long_columns && !has_bad_column(call, indices, extents, spec)) return;
  }
  check_source(call, index_source<packed_id_t<E>>(indices, extents).source(), product(extents), spec);
}

/// Computed rows are checked as they come, by columns, and not put in order first.
template <int K, class E>
void check_range(HostCall& call, const ShortRows<K, true, E>& indices, const Index<2>& extents, const IndexSpec& spec) {
  if (spec.coordinates > 1) return check_spec(call, indices.rows(), extents, spec);
  const auto fails = [&](index_t begin, index_t end) {
    constexpr int width = simd::lanes_for<row_lane_bytes, E::lane_bytes>;
    const auto limit = simd::splat<width>(static_cast<std::uint64_t>(spec.limits[0]));
    auto has_bad = simd::splat<width>(false);
    for (index_t entry = begin / K; entry < end / K; entry += width) {
      const Lanes<width, 1> lanes{smaller(width, end / K - entry)};
      const auto columns = load_columns<0, K>(indices.rows(), {entry, 0}, lanes);
      auto is_bad = simd::splat<width>(false);
      SEGUE_UNROLL
      for (int k = 0; k < K; ++k)
        is_bad = is_bad || simd::convert<std::uint64_t>(simd::convert<index_t>(columns[k])) >= limit;
      has_bad = has_bad || (is_bad && simd::first_lanes<width>(lanes.count()));
    }
    return simd::any(has_bad);
  };
  if (any_part_fails(call, check_label, product(extents), fails)) check_spec(call, indices.rows(), extents, spec);
}

}  // namespace segue::detail::inline SEGUE_TARGET
