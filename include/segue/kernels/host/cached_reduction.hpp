#pragma once

#include <segue/kernels/host/grouped.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Tiles are faster for wide rows, but a graph's reductions have compiled the loop for packs anyway.
enum class Entries { elements, rows_in_tiles, rows_in_packs };

/// A reduction of the rows that a pass produces, which are at most one strip wide.
template <class R, Entries Kind>
class CachedReduction final : public GroupedReduction<R> {
  using Monoid = reducers::monoid_t<R>;

 public:
  CachedReduction(const R& reducer, const Grouping& grouping, index_t width, typename R::Result* result)
      : GroupedReduction<R>(reducer, grouping, width, *this, {result, {}}) {}
  CachedReduction(const CachedReduction&) = delete;

  void operator()(const Runs& runs, typename R::Partial* to) const {
    const auto* const rows = static_cast<const typename R::Input*>(runs.rows);
    if constexpr (Kind == Entries::elements) {
      ElementRuns<Monoid>{this->reducer_, {rows, {}}, nullptr}(runs, to);
    } else if constexpr (Kind == Entries::rows_in_packs) {
      BufferedRuns<Monoid>{this->reducer_, {rows, {}}, nullptr, runs.columns}(runs, to);
    } else {
      const index_t entries = this->grouping_.entries;
      RowRuns<Monoid, Strided<typename R::Input, 2>>{
          this->reducer_, {{}, rows, {runs.columns, 1}}, {entries, runs.columns}, {0, entries}}(runs, to);
    }
  }
};

/// Produces the rows of a pass from a source that gives them by position.
template <class T>
auto rows_from(const Source<T>& source, index_t width) {
  return [source, width](const Range& positions, void* const* buffers) -> const void* {
    return source.read(positions.first * width, positions.count * width, static_cast<T*>(buffers[0]));
  };
}

}  // namespace segue::detail::inline SEGUE_TARGET
