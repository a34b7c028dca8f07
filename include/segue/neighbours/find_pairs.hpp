#pragma once

// The steps of `radius_pairs`, and its result.

#include <segue/neighbours/radius_pairs.hpp>
#include <segue/neighbours/search.hpp>
#include <segue/run/plans.hpp>
#include <vector>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

/// What is asked for, apart from the positions.
struct PairRequest {
  double cutoff;
  Lattice lattice;
  /// Null unless the points are a batch.
  const Plan* batch;
  /// How many points are in some segment.
  index_t kept;
  bool lists_each_once;
};

struct CountsByPoint {
  const index_t* order;
  const index_t* by_position;
  index_t* to;

  SEGUE_INLINE void operator()(index_t position) const { to[order[position]] = by_position[position]; }
};

struct StartLists {
  BinnedPoints points;
  const index_t* offsets;
  ShiftNumbers shifts;
  bool numbers_shifts;
  index_t* cursors;
  PointNumber* numbers;
  PointNumber* wraps;

  SEGUE_INLINE void operator()(index_t position) const {
    const index_t number = points.order[position];
    cursors[position] = offsets[number];
    numbers[position] = static_cast<PointNumber>(number);
    wraps[position] = numbers_shifts ? -shifts.number_of(points.placed[number].wraps) : 0;
  }
};

struct ListOwnEnds {
  const index_t* offsets;
  PointNumber* to;

  SEGUE_INLINE void operator()(index_t point) const {
    for (index_t pair = offsets[point], end = offsets[point + 1]; pair < end; ++pair)
      to[pair] = static_cast<PointNumber>(point);
  }
};

/// Writes each shift as a vector, and as multiples of the user's lattice vectors.
template <class T>
struct WriteShifts {
  Lattice lattice;
  int dimensions;
  ShiftNumbers numbers;
  const Triple* own_shifts;
  T* vectors;
  T* multiples;

  SEGUE_INLINE void operator()(index_t row) const {
    const Triple shift = own_shifts != nullptr ? own_shifts[row] : numbers.shift_at(row);
    const Triple vector = combination(shift, lattice.vectors);
    const Triple in_given = combination(shift, lattice.in_given);
    for (int k = 0, axis = 3 - dimensions; k < dimensions; ++k, ++axis) {
      vectors[row * dimensions + k] = static_cast<T>(vector[axis] == 0 ? absent() : vector[axis]);
      multiples[row * dimensions + k] = static_cast<T>(in_given[axis]);
    }
  }
};

[[noreturn]] inline void refuse_pairs(const char* what, index_t limit) {
  throw_error(pairs_name,
              std::string("the result is too large: it would have more than ") + std::to_string(limit) + what);
}

/// One search, whose kernels depend on neither the element type nor the dimensions.
template <class AnyCall>
class PairFinder {
  static constexpr int lanes = AnyCall::on_device ? 1 : simd::lanes_for<sizeof(double)>;

 public:
  /// Finds where each point's pairs begin.
  PairFinder(AnyCall& call, const double* positions, index_t points, int dimensions, const PairRequest& request,
             index_t* offsets)
      : call_(&call), offsets_(offsets), cursors_(call.template scratch<index_t>("pair_counts", points + 1)) {
    const index_t limit = max_pairs(!AnyCall::on_device);
    const double extent = extent_of(call, positions, points, dimensions);
    const double own_images = static_cast<double>(request.kept) * fewest_images(request.lattice, request.cutoff);
    if (own_images / (request.lists_each_once ? 2 : 1) > static_cast<double>(limit)) refuse_pairs(" pairs", limit);
    const Grid grid = grid_for(pairs_name, request.lattice, dimensions, request.cutoff, extent);
    search_ = {grid, bin_points(call, positions, points, dimensions, grid, request.batch), request.lists_each_once};

    for_each(call, label, points + 1, FillIndices{cursors_.data, 0});
    auto* const total = reinterpret_cast<Findings::Word*>(cursors_.data + points);
    for_each_stretch(call, "counts each point's pairs", points, CountPairs<lanes>{search_, cursors_.data, limit, total},
                     1, grid.cost());
    for_each(call, label, points, CountsByPoint{search_.points.order, cursors_.data, offsets});
    exclusive_scan(call, offsets, points);
    pairs_ = read_back(call, offsets + points);
    if (pairs_ > limit) refuse_pairs(" pairs", limit);
  }

  index_t pairs() const { return pairs_; }

  /// Fills in a list, but for its grouping by `j`. `keep(count, type)` gives memory that lasts as long as the list.
  template <class T, class Keep>
  void write(PairList<T>& list, PointNumber* i, PointNumber* j, int dimensions, const Keep& keep) const {
    const Grid& grid = search_.grid;
    const index_t points = search_.points.count;
    const bool has_shifts = grid.shift_count() > 1 && pairs_ > 0;
    const bool are_numbered =
        has_shifts && grid.shift_count() <= static_cast<double>(smaller(pairs_, max_numbered_shifts));
    const auto own_shifts =
        has_shifts && !are_numbered ? call_->template scratch<Triple>("shifts", pairs_) : Buffer<Triple>{};
    const PairLists to{j, are_numbered ? keep(pairs_, ShiftNumber{}) : nullptr, own_shifts.data};
    const ShiftNumbers shifts(grid);
    const Buffer<PointNumber> numbers = call_->template scratch<PointNumber>("point_numbers", 2, points);
    PointNumber* const wraps = numbers.data + points;
    for_each(*call_, label, points,
             StartLists{search_.points, offsets_, shifts, are_numbered, cursors_.data, numbers.data, wraps});
    for_each_stretch(*call_, "lists each point's pairs", points,
                     ListPairs<lanes>{search_, cursors_.data, numbers.data, wraps, shifts, to}, 1, grid.cost());
    for_each(*call_, {pairs_name, "lists the first ends"}, points, ListOwnEnds{offsets_, i},
             1 + pairs_ / larger(points, 1));
    list.by_i = {points, pairs_, offsets_};
    list.i = i;
    list.j = j;
    if (!has_shifts) return;

    const index_t rows = are_numbered ? product(shifts.extents) : pairs_;
    T* const vectors = keep(2 * rows * dimensions, T{});
    T* const multiples = vectors + rows * dimensions;
    for_each(*call_, {pairs_name, "keeps the shifts"}, rows,
             WriteShifts<T>{grid.lattice, dimensions, shifts, own_shifts.data, vectors, multiples});
    const index_t of_no_shift = are_numbered ? rows / 2 * dimensions : 0;
    list.shifts = {vectors + of_no_shift, to.shift_numbers};
    list.multiples = {multiples + of_no_shift, to.shift_numbers};
  }

 private:
  static constexpr index_t max_numbered_shifts = 2 * std::numeric_limits<ShiftNumber>::max() + 1;
  static constexpr Label label{pairs_name, "finds where each point's pairs begin"};

  AnyCall* call_;
  const index_t* offsets_;
  Buffer<index_t> cursors_;
  Search<lanes> search_{};
  index_t pairs_ = 0;
};

template <class Space, class N>
auto find_pairs(const Runner<Space>& runner, const N& positions, const PairRequest& request) {
  using T = element_t<N>;
  using Memory = typename Space::memory_space;
  using Numbers = Tensor<PointNumber, Shape<dyn>, Memory>;
  constexpr index_t dimensions = N::shape_type::static_extent(1);
  const index_t points = positions.extent(0);
  if (!IndexPointer::fits_narrow(points)) refuse_pairs(" points", max_pairs(false));

  std::vector<Owner> memory;
  const auto new_list = [&]<class U>(index_t count, U /*type*/) {
    auto list = new_tensor<Tensor<U, Shape<dyn>, Memory>>(runner, pairs_name, "segue::pairs", shape(count));
    memory.push_back(Owner::of(list));
    return list;
  };
  PairList<T> list;
  Numbers j;
  const auto i = make_segments(runner, pairs_name, points, {}, [&](auto& call, index_t* offsets) {
    const Buffer<double> given = call.template scratch<double>("positions", points, dimensions);
    write_new(call, untangled(call, cast_unless_same<double>(positions)), given.data, {});
    const PairFinder finder(call, given.data, points, dimensions, request, offsets);
    const Numbers own_ends = new_list(finder.pairs(), PointNumber{});
    j = new_list(finder.pairs(), PointNumber{});
    finder.write(list, own_ends.data(), j.data(), dimensions,
                 [&](index_t count, auto type) { return new_list(count, type).data(); });
    return Plan{{list.by_i, {}, {}}, own_ends.data(), Owner::of(own_ends), {}};
  });
  list.by_i = i.ids().op().plan().grouping;
  memory.push_back(Owner::of(i));
  if constexpr (is_device<Space>) {
    const op::ByUnsortedIds<BadIndex::error> by{points, "j"};
    const auto by_j = segments_in(runner, pairs_name, by, to_node(j), {j.data(), Owner::of(j)});
    list.by_j = by_j.ids().op().plan().grouping;
    memory.push_back(Owner::of(by_j));
  }
  list.memory = Owner::of(std::move(memory));
  return RadiusPairs<T, dimensions, Memory>(i, j, Owner::of(std::move(list)));
}

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE
