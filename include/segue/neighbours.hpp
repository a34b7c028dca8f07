// The pairs of points that are close to each other, in open space or in a periodic cell.
#pragma once

#include <limits>
#include <segue/segue.hpp>

#include <segue/neighbours/find_pairs.hpp>
#include <segue/run/require.hpp>

namespace segue {

/// For `radius_pairs`: of a pair and its reverse, only one is listed.
inline constexpr detail::Option<detail::option::each_pair_once> each_pair_once{};

namespace detail::inline SEGUE_TARGET {

template <class O, index_t D>
inline constexpr bool suits_dimensions = true;
template <class Cell, index_t D>
inline constexpr bool suits_dimensions<Option<option::periodic, Cell>, D> = may_be_cell<shape_t<Cell>, D>;

template <class Space, class O>
inline constexpr bool can_read_option = true;
template <class Space, class MemorySpace>
inline constexpr bool can_read_option<Space, Option<option::within, Segments<MemorySpace>>> =
    can_access<Space, MemorySpace>;

/// The cell is small, so it may lie anywhere.
template <class Space, class Cell>
void add_option(PairRequest& request, const Runner<Space>& runner, Extents positions,
                const Option<option::periodic, Cell>& cell) {
  using T = element_t<Cell>;
  require_cell(pairs_name, cell.value, positions[1]);
  const auto numbers = [&] {
    if constexpr (can_read<Space, Cell>) {
      return segue::to_vector(runner, cell.value);
    } else {
      return segue::to_vector(cell.value);
    }
  }();
  const double epsilon =
      std::is_same_v<T, float> ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  request.lattice = reduced_lattice(pairs_name, std::vector<double>(numbers.begin(), numbers.end()),
                                    static_cast<int>(positions[1]), Cell::rank == 2, epsilon);
}

template <class Space, class MemorySpace>
void add_option(PairRequest& request, const Runner<Space>& /*runner*/, Extents positions,
                const Option<option::within, Segments<MemorySpace>>& batch) {
  const auto ids = batch.value.ids();
  require_prefix(pairs_name, "the plan of within() must have an entry for each point", ids.extents(), positions);
  request.batch = &ids.op().plan();
  request.kept = kept_entries<MemorySpace>(*request.batch);
}

template <class Space>
void add_option(PairRequest& request, const Runner<Space>& /*runner*/, Extents /*positions*/,
                const Option<option::each_pair_once>& /*once*/) {
  request.lists_each_once = true;
}

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

/// For `radius_pairs`: space repeats. `cell` has `D` side lengths, or a lattice vector in each of `D` rows.
template <class Cell>
auto periodic(const Cell& cell) {
  SEGUE_REQUIRE_OPERAND("periodic", "cell", Cell)
  SEGUE_REQUIRE("periodic", "cell must have float, double or integer elements",
                detail::OneOf<detail::element_t<Cell>, float, double> || detail::Integer<detail::element_t<Cell>>)
  {
    return detail::Option<detail::option::periodic, detail::node_t<Cell>>{detail::to_node(cell)};
  }
}

/// For `radius_pairs`: only points of one segment pair up.
template <class Plan>
auto within(const Plan& plan) {
  SEGUE_UNLESS_REFUSED(Plan)
  SEGUE_REQUIRE("within", "plan must be a plan; segments() or unsorted_segments() makes one from ids",
                detail::AnyPlan<Plan>)
  {
    return detail::Option<detail::option::within, Plan>{plan};
  }
}

/// The pairs of points that are closer than `cutoff`, as a `RadiusPairs`. `positions` is `[n, D]`. Eager.
///
///     auto pairs = radius_pairs(positions, 2.5, periodic(cell));
///     auto forces = vjp<"x">(sum(rowwise(energy, pairs.separations(variable<"x">(positions)))), -1.0);
template <detail::Executor Space, class Positions, class Cutoff, class... Options>
auto radius_pairs(const Space& instance, const Positions& positions, const Cutoff& cutoff, const Options&... options) {
  using T = detail::element_t<Positions>;
  constexpr index_t dimensions = detail::rank_of<Positions> == 2 ? detail::short_axis<detail::shape_t<Positions>> : 0;
  SEGUE_REQUIRE_OPERAND("radius_pairs", "positions", Positions)
  SEGUE_UNLESS_REFUSED(Options...)
  SEGUE_REQUIRE("radius_pairs", "positions must have float or double elements; use cast<T>()",
                detail::OneOf<T, float, double>)
  SEGUE_REQUIRE("radius_pairs",
                "positions must have the shape [n, D] with a static D from 1 to 3; reshape(e, shape(n, fixed<D>)) "
                "makes it static",
                dimensions >= 1 && dimensions <= 3)
  SEGUE_REQUIRE("radius_pairs", "cutoff must be a C++ number", detail::Adoptable<Cutoff, T>)
  SEGUE_REQUIRE("radius_pairs", "its options are periodic(cell), within(plan) and each_pair_once, each at most once",
                detail::takes_options<detail::option::for_pairs, Options...>)
  SEGUE_REQUIRE("radius_pairs", "cell must have the shape [D], of side lengths, or [D, D], with a vector in each row",
                (detail::suits_dimensions<Options, dimensions> && ...))
  SEGUE_REQUIRE_SPACE("radius_pairs", Space, detail::node_t<Positions>)
  SEGUE_REQUIRE("radius_pairs", "the execution space must be able to reach the memory of the plan",
                (detail::can_read_option<Space, Options> && ...))
  {
    const detail::ProfilingRegion region(detail::pairs_name);
    const auto& node = detail::to_node(positions);
    detail::PairRequest request{detail::adopt<T>(detail::pairs_name, cutoff), {}, nullptr, node.extent(0), false};
    if (!detail::is_finite(request.cutoff) || request.cutoff <= 0)
      detail::throw_error(detail::pairs_name,
                          "cutoff must be positive and finite, but is " + detail::to_text(request.cutoff));
    const auto runner = detail::settled(instance);
    (detail::add_option(request, runner, node.extents(), options), ...);
    return detail::find_pairs(runner, node, request);
  }
}

/// The same, on the default instance.
template <class Space = void, detail::NoInstance Positions, class... Rest>
auto radius_pairs(const Positions& positions, const Rest&... rest) {
  return segue::radius_pairs(detail::instance_for<Space, Positions>(detail::pairs_name), positions, rest...);
}

}  // namespace SEGUE_TARGET
}  // namespace segue
#include <segue/ops/end_require.hpp>
