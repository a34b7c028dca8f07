// The inputs of the element programs, as segue's tensors, and the calls that differentiate an energy of them.
#pragma once

#include <cstdint>

#include "programs/material.hpp"
#include "worker/segue_side.hpp"

namespace bench {

// `rest` is the inverse of the matrix whose rows are an element's edges from its first corner, at rest.
struct Solid {
  Material material;
  sg::Tensor<double, sg::Shape<sg::dyn, 3>> x;
  sg::Tensor<std::int32_t, sg::Shape<sg::dyn, 4>> corners;
  sg::Tensor<double, sg::Shape<sg::dyn, 3, 3>> rest;
  sg::Tensor<double, sg::Shape<sg::dyn>> volume;
};

inline Solid load_solid(const Problem& problem) {
  return {load_material(problem), load<double, 2>(problem, "x"), load<std::int32_t, 2>(problem, "corners"),
          load<double, 3>(problem, "rest"), load<double, 1>(problem, "volume")};
}

template <class Energy>
Calls gradient_of(const Problem& problem, const Energy& energy) {
  return on_ids([=, solid = load_solid(problem)] {
    return sg::eval(sg::vjp<"x">(energy(solid, sg::variable<"x">(solid.x)), 1.0));
  });
}

template <class Energy>
Calls hessian_product_of(const Problem& problem, const Energy& energy) {
  const decltype(Solid::x) direction = load<double, 2>(problem, "direction");
  return on_ids([=, solid = load_solid(problem)] {
    const auto gradient = sg::vjp<"x">(energy(solid, sg::variable<"x">(solid.x)), 1.0);
    return sg::eval(sg::jvp<"x">(gradient, direction));
  });
}

}  // namespace bench
