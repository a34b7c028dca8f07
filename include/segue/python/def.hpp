#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <segue/ops/require.hpp>
#include <segue/python/formula.hpp>
#include <segue/python/function.hpp>
#include <string>
#include <tuple>
#include <utility>

namespace segue {
namespace python {

/// The type of `second_derivatives`.
struct SecondDerivatives {
  explicit SecondDerivatives() = default;
};

/// Makes `def` compile the gradient of the gradient too.
inline constexpr SecondDerivatives second_derivatives{};

}  // namespace python

namespace detail::inline SEGUE_TARGET {

template <class X>
concept PythonParameter = (is_tensor<X> && NumberOrBoolean<element_t<X>>) || Integral<X> || OneOf<X, float, double>;

template <class X>
Function::Parameter parameter_for() {
  if constexpr (is_tensor<X>) {
    return {Kind::of<X>(), nullptr};
  } else {
    return {Kind::of<X>(), [](const ArgumentReader& reader, nb::handle given) {
              return Elements{nullptr, {}, {}, Owner::of(reader.scalar<X>(given))};
            }};
  }
}

/// A `Tensor` could not have negative strides, and a node can.
template <class X>
auto argument_from(const Elements& elements) {
  if constexpr (is_tensor<X>) {
    return stored_node<typename X::memory_space>(static_cast<const element_t<X>*>(elements.data),
                                                 shape_t<X>(leading<X::rank>(elements.extents)),
                                                 leading<X::rank>(elements.strides), Owner());
  } else {
    return *static_cast<const X*>(elements.owner.get());
  }
}

template <class X>
using argument_t = decltype(argument_from<X>({}));

/// An instance on the caller's stream, whose earlier work is complete: a formula may read its arguments on another.
template <class Space>
Space instance_on([[maybe_unused]] std::uintptr_t stream) {
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (std::is_same_v<Space, Kokkos::Cuda>) {
    if (stream != 0) {
      // An instance allocates when it is made, so each stream keeps one.
      static std::mutex mutex;
      static std::map<std::uintptr_t, Space> known;
      const Space instance = [&] {
        const std::lock_guard lock(mutex);
        if (known.empty()) Kokkos::push_finalize_hook([] { known.clear(); });
        return known.try_emplace(stream, reinterpret_cast<cudaStream_t>(stream)).first->second;
      }();
      fence(instance);
      return instance;
    }
  }
#endif
  return default_instance<Space>("python");
}

template <class Space, class N>
Job<N> job_in(const Space& instance, const N& node, Elements& result, bool is_wanted) {
  if (result.owner.get() != nullptr) {
    require_same_shape("python", "out must have the result's shape", leading<N::rank>(result.extents), node.extents());
  } else if (is_wanted) {
    const auto tensor = result_for(instance, node);
    result.data = tensor.data();
    result.owner = Owner::of(tensor.view());
  }
  std::ranges::copy(Extents(node.extents()), result.extents.items);
  return {&node, static_cast<element_t<N>*>(result.data), is_wanted};
}

/// A formula with the types of its arguments.
template <class Formula, class... X>
struct Typed {
  using Results = std::invoke_result_t<const Formula&, const std::tuple<argument_t<X>...>&>;
  using Space = SpaceFor<void, X...>;
  template <std::size_t I>
  using Result = decltype(result_for(Space{}, std::get<I>(std::declval<Results>())));
  using ResultPositions = std::make_index_sequence<std::tuple_size_v<Results>>;

  Formula formula;

  void operator()(Request& request) const { serve(request, std::index_sequence_for<X...>{}, ResultPositions{}); }

  template <std::size_t... A, std::size_t... R>
  void serve(Request& request, std::index_sequence<A...> /*arguments*/, std::index_sequence<R...> /*results*/) const {
    const auto instance = instance_on<Space>(request.stream);
    const Results results = formula(std::tuple<argument_t<X>...>(argument_from<X>(request.arguments[A])...));
    const std::tuple jobs{
        job_in(instance, std::get<R>(results), request.results[R], (request.wanted >> R & 1U) != 0)...};
    if (request.wanted != 0) run_jobs(instance, nullptr, std::get<R>(jobs)...);
  }

  /// With its gradients, up to the order `Highest`. Complex values have none.
  template <int Highest, std::size_t... R>
  std::shared_ptr<Function> bound(const std::string& name, std::index_sequence<R...> /*results*/) const {
    static_assert(sizeof...(R) <= 64, "segue::python::def: a function may have at most 64 results or gradients");
    auto function = std::make_shared<Function>();
    function->name = name;
    function->parameters = {parameter_for<X>()...};
    function->results = {Kind::of<Result<R>>()...};
    function->serve = *this;
    constexpr bool is_complex = (Complex<element_t<X>> || ...) || (Complex<element_t<Result<R>>> || ...);
    if constexpr (Formula::order < Highest && (RealOperand<X> || ...) && RealPositions<Results>::count > 0 &&
                  !is_complex)
      function->gradient = bound_gradient<Highest>(name + ".gradient", typename RealPositions<Results>::type{});
    return function;
  }

  template <int Highest, std::size_t... R>
  std::shared_ptr<Function> bound_gradient(const std::string& name, std::index_sequence<R...> /*real_results*/) const {
    using Gradient = Typed<GradientOf<Formula, sizeof...(X)>, X..., Result<R>...>;
    return Gradient{{formula}}.template bound<Highest>(name, typename Gradient::ResultPositions{});
  }
};

template <class X>
inline constexpr bool is_python_result = Operand<X> && NumberOrBoolean<element_t<X>>;
template <class... X>
inline constexpr bool is_python_result<std::tuple<X...>> = sizeof...(X) > 0 &&
                                                           ((Operand<X> && is_python_result<X>) && ...);

template <class F, class... X>
using written_result_t = std::remove_cvref_t<std::invoke_result_t<const F&, const argument_t<X>&...>>;

}  // namespace detail::inline SEGUE_TARGET

namespace python::inline SEGUE_TARGET {

/// Adds the function `name` to a module. `Parameters` are the types of its arguments: `Tensor`s and C++ scalars.
/// `formula` gets an expression for each tensor, and returns an expression or a `std::tuple` of them.
template <class... Parameters, class F, class... Options>
auto def(nanobind::module_& scope, const char* name, F formula, const Options&... /*options*/) {
  SEGUE_REQUIRE("python::def", "its template arguments must be Tensors of numbers or bool, and C++ scalars",
                (detail::PythonParameter<Parameters> && ...))
  SEGUE_REQUIRE("python::def", "its only option is python::second_derivatives",
                sizeof...(Options) <= 1 && (std::is_same_v<Options, SecondDerivatives> && ...))
  SEGUE_REQUIRE("python::def", "the formula must take one argument for each type, and each tensor as auto",
                std::is_invocable_v<const F&, const detail::argument_t<Parameters>&...>)
  SEGUE_UNLESS_REFUSED(detail::written_result_t<F, Parameters...>)
  SEGUE_REQUIRE("python::def", "the formula must return an expression of numbers or bool, or a std::tuple of them",
                detail::is_python_result<detail::written_result_t<F, Parameters...>>)
  {
    detail::join_process();
    detail::bind_function_type(scope);
    using Typed = detail::Typed<detail::AsWritten<F>, Parameters...>;
    const std::string full_name = nanobind::cast<std::string>(scope.attr("__name__")) + "." + name;
    const auto function = Typed{{std::move(formula)}}.template bound<1 + int{sizeof...(Options)}>(
        full_name, typename Typed::ResultPositions{});
    function->returns_tuple = detail::tuple_size<detail::written_result_t<F, Parameters...>> >= 0;
    scope.attr(name) = function;
  }
}

}  // namespace python::inline SEGUE_TARGET
}  // namespace segue
