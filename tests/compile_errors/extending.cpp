// What a contributor is told of a reducer or a stage that lacks a member.

#include <segue/segue.hpp>

namespace sg = segue;

namespace segue::detail::inline SEGUE_TARGET {

struct NoIdentity : reducers::Accumulator<NoIdentity, float> {};

struct NoCombine : reducers::Accumulator<NoCombine, float> {
  static float identity() { return 0; }
};

struct ChangingFinish : reducers::Sum<float> {
  float finish(double sum) { return last = static_cast<float>(sum); }
  float last = 0;
};

struct Doubled : reducers::Sum<float> {
  static float finish(double sum) { return 2 * static_cast<float>(sum); }
};

struct Undeclared {};

struct WithoutKernel {
  static constexpr Properties properties{.kind = OpKind::stage};
};

}  // namespace segue::detail::inline SEGUE_TARGET

void misuse(const sg::Tensor<float, sg::Shape<sg::dyn>>& values, const sg::Segments<>& plan) {
  const auto x = sg::variable<"x">(values);
  [[maybe_unused]] const auto reduce = [&](const auto& reducer) { return segment_node("new", reducer, x, plan); };
  [[maybe_unused]] const auto node_of = [&](auto op) { return make_node<float>("new", op, x.shape(), x); };
#if CASE == 1  // expect: segue: a reducer needs identity() const
  reduce(sg::detail::NoIdentity{});
#elif CASE == 2  // expect: segue: a reducer needs combine(a, b) const
  reduce(sg::detail::NoCombine{});
#elif CASE == 3  // expect: segue: a reducer's finish is const
  reduce(sg::detail::ChangingFinish{});
#elif CASE == 4  // expect: segue::vjp: a reducer needs a pull_back(reducer, segments, u, y, a) of its own
  sg::vjp<"x">(reduce(sg::detail::Doubled{}), values);
#elif CASE == 5  // expect: segue: an operation needs static constexpr Properties properties
  node_of(sg::detail::Undeclared{});
#elif CASE == 6  // expect: segue: a stage needs run_stage(call, op, node, result)
  sg::eval(node_of(sg::detail::WithoutKernel{}));
#elif CASE == 7  // expect: segue::vjp: a stage needs pull_back<I>(op, way, u, y)
  sg::vjp<"x">(node_of(sg::detail::WithoutKernel{}), values);
#endif
}
