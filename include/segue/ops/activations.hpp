#pragma once

// These mean what PyTorch's functions of the same names mean. None overflows, in its value or its derivatives.

#include <segue/functions/activations.hpp>
#include <segue/ops/elementwise.hpp>
#include <segue/ops/require.hpp>
#include <segue/ops/require_elementwise.hpp>
#include <type_traits>

namespace segue::inline SEGUE_TARGET {

// NOLINTBEGIN(performance-unnecessary-value-param): see GivesWay.
// clang-format off
/// `log(1 + exp(e))`.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto softplus(A e, detail::GivesWay auto...) { SEGUE_UNARY("softplus", Softplus, Real, same_t) }
/// `e * sigmoid(e)`.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto silu(A e, detail::GivesWay auto...) { SEGUE_UNARY("silu", Silu, Real, same_t) }
/// `e` where it is positive, and `expm1(e)` elsewhere.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto elu(A e, detail::GivesWay auto...) { SEGUE_UNARY("elu", Elu, Real, same_t) }
/// `e` times the chance that a standard normal number is below it, with no approximation by `tanh`.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto gelu(A e, detail::GivesWay auto...) { SEGUE_UNARY("gelu", Gelu, Real, same_t) }
// clang-format on
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace segue::inline SEGUE_TARGET
