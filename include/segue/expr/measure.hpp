#pragma once

// How large an expression is, as its type shows it. A type cannot tell `g * g` from `g * h`, so an operation counts
// once for each path to it.

#include <segue/core/index.hpp>

namespace segue::detail {

/// The longest chain of operations that can be compiled.
inline constexpr index_t max_depth = 200;

struct TreeSize {
  /// The longest chain of operations.
  index_t depth = 0;
  /// The operations on all paths.
  index_t operations = 0;

  /// Only shared values make a tree so much larger than it is deep.
  constexpr bool outgrows_depth(index_t least, index_t per_level) const {
    return operations > least && operations > per_level * depth;
  }
};

/// The size of one operation on these operands.
template <class... Sizes>
constexpr TreeSize size_above(const Sizes&... operands) {
  constexpr index_t saturated = 1'000'000;
  TreeSize size;
  ((size = {larger(size.depth, operands.depth), size.operations + operands.operations}), ...);
  return {size.depth + 1, smaller(size.operations + 1, saturated)};
}

struct Measure {
  TreeSize whole;
  /// What one kernel would compute: all that lies above the nearest stages.
  TreeSize region;
  /// Whether fusing it would repeat too much work, so that it must run as a graph.
  bool is_tangled = false;
};

template <class... Measures>
constexpr Measure measure_above(bool is_stage, bool needs_graph, const Measures&... operands) {
  // Lowering a tree nests several templates for each level, and a graph fewer.
  constexpr index_t max_fused_depth = 150;
  const TreeSize whole = size_above(operands.whole...);
  const TreeSize region = is_stage ? TreeSize{} : size_above(operands.region...);
  return {whole, region,
          needs_graph || (operands.is_tangled || ...) || region.outgrows_depth(48, 6) || whole.outgrows_depth(128, 8) ||
              whole.depth > max_fused_depth};
}

}  // namespace segue::detail
