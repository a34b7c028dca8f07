// A stack of residual graph layers. Each uses its input twice, so the paths through the stack double with every layer.
#pragma once

#include <segue/segue.hpp>

namespace bench {

namespace sg = segue;

template <int Layers>
auto residual_layers(const auto& h, const auto& w, const auto& src, const auto& plan) {
  if constexpr (Layers == 0) {
    return h;
  } else {
    return residual_layers<Layers - 1>(h + sg::relu(sg::segment_sum(sg::gather(h, src) * w, plan)), w, src, plan);
  }
}

template <int Layers>
auto residual_gradient(const auto& x, const auto& w, const auto& src, const auto& plan, const auto& upstream) {
  const auto out = residual_layers<Layers>(sg::variable<"x">(x), sg::expand_dims<1>(w), src, plan);
  return sg::eval(sg::vjp<"x">(out, upstream));
}

}  // namespace bench
