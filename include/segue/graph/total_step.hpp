#pragma once

#include <segue/evaluators/strided.hpp>
#include <segue/functions/chain.hpp>
#include <segue/graph/step.hpp>
#include <utility>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

template <class N>
inline constexpr bool is_total_of_blocks = false;
template <class R, Real T, class Data>
inline constexpr bool is_total_of_blocks<Node<op::Reduce<R, op::OverEverything>, T, Shape<>, Data>> =
    OneOf<R, reducers::Sum<T>, reducers::SumOfUpstreams<T>> && is_read_in_blocks<op_t<Data>>;

/// A sum of all the elements of a value that comes in blocks. The gradients of a formula's parameters are such sums,
/// and as steps of one kernel they take one pass together.
template <Real T>
class TotalStep final : public Step {
 public:
  /// The parts start from -0, which changes nothing, so `start` alone decides the sign of a sum of nothing.
  TotalStep(Graph& graph, const char* operation, Step* input, double start)
      : Step(graph, {operation, {}, sizeof(T)}), start_(start) {
    inputs.push_back({input, true});
  }

  bool is_total() const override { return true; }
  void write_total(double sum) const override { *static_cast<T*>(place.data) = simd::convert<T>(start_ + sum); }

  void run_block(const RowBlock& block, const Place& to, const BlockInputs& places) const override {
    constexpr int lanes = simd::lanes_for<8>;
    const Step& input = *inputs.front().step;
    const Place& from = place_of(places, input);
    const int axis = input.is_by_columns() ? 0 : input.rank - 1;
    Index<max_rank> lines = input.extents;
    lines[0] = block.count;
    const index_t length = std::exchange(lines[axis], 1);

    auto sums = simd::splat<lanes>(-0.0);
    for (index_t number = 0; number < product(lines); ++number) {
      const Strided<T, 1> line{
          {}, static_cast<const T*>(from.data) + dot(unravel(number, lines), from.strides), {from.strides[axis]}};
      for (index_t i = 0; i < length; i += lanes) {
        const Lanes<lanes, 1> some{smaller(lanes, length - i)};
        const auto terms = simd::convert<double>(load_pack<0>(line, {i}, some));
        sums = sums + simd::select(simd::first_lanes<lanes>(some.count()), terms, simd::splat<lanes>(-0.0));
      }
    }
    double sum = -0.0;
    for (int i = 0; i < lanes; ++i) sum += simd::lane(sums, i);
    *static_cast<double*>(to.data) = sum;
  }

 private:
  double start_;
};

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE
