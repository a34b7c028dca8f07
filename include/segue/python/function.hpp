#pragma once

// What Python sees of a formula. Nothing here knows the formula's type.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <segue/python/arrays.hpp>
#include <string>
#include <utility>
#include <vector>

namespace segue::detail {

/// One call. A scalar among the arguments is an array of rank 0 on the host.
struct Request {
  std::vector<Elements> arguments;
  /// Those that come with memory are written there.
  std::vector<Elements> results;
  /// A bit for each result that is to be computed. The others get only their extents.
  std::uint64_t wanted = 0;
  /// The caller's CUDA stream, or 0 for the default one.
  std::uintptr_t stream = 0;
};

class Function {
 public:
  struct Parameter {
    Kind kind;
    /// Null for a tensor.
    Elements (*read_scalar)(const ArgumentReader& reader, nb::handle given);
  };

  std::string name;
  std::vector<Parameter> parameters;
  std::vector<Kind> results;
  bool returns_tuple = false;
  std::function<void(Request&)> serve;
  /// Takes the same arguments and an upstream for each real result, and gives a gradient for each real tensor.
  std::shared_ptr<Function> gradient;

  nb::object call(const nb::args& given) const {
    Request request = request_for(given, /*is_traced=*/false);
    request.wanted = ~std::uint64_t{0};
    complete(request);
    nb::list arrays;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const bool suits_numpy = results[i].device.is_host() && results[i].dtype != dtype_of<bfloat16>();
      arrays.append((suits_numpy ? to_python<nb::numpy> : to_python<nb::array_api>)(results[i], request.results[i]));
    }
    return returns_tuple ? nb::object(nb::tuple(arrays)) : nb::object(arrays[0]);
  }

  /// The results with these positions, as new arrays unless there is one `out` for each.
  nb::list run(const nb::tuple& given, const std::vector<std::size_t>& positions,
               const std::optional<nb::sequence>& out, std::uintptr_t stream) const {
    Request request = request_for(given, /*is_traced=*/false);
    request.stream = stream;
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const ArgumentReader reader(name, parameters.size() + i, results.at(positions[i]));
      if (out) request.results[positions[i]] = reader.array<nb::ndarray<nb::c_contig>>((*out)[i]);
      request.wanted |= std::uint64_t{1} << positions[i];
    }
    complete(request);
    nb::list arrays;
    if (out) return arrays;
    for (const std::size_t i : positions) arrays.append(to_python<nb::array_api>(results[i], request.results[i]));
    return arrays;
  }

  /// Each tensor is given as the name of its element type and its shape.
  std::vector<std::vector<index_t>> shapes(const nb::tuple& given) const {
    Request request = request_for(given, /*is_traced=*/true);
    try {
      complete(request);
    } catch (const MissingMemory&) {
      throw Error(name +
                  " must read its arguments' data to build its expression, as for a size that is left out, a plan or "
                  "eval, and a traced call has no data; take the size as an argument, and use the ids themselves");
    }
    std::vector<std::vector<index_t>> found;
    found.reserve(results.size());
    for (std::size_t i = 0; i < results.size(); ++i)
      found.emplace_back(request.results[i].extents.items, request.results[i].extents.items + results[i].rank);
    return found;
  }

 private:
  Request request_for(nb::handle given, bool is_traced) const {
    if (nb::len(given) != parameters.size()) {
      throw nb::type_error((name + " takes " + std::to_string(parameters.size()) + " arguments, but got " +
                            std::to_string(nb::len(given)))
                               .c_str());
    }
    Request request{{}, std::vector<Elements>(results.size())};
    request.arguments.reserve(parameters.size());
    for (const nb::handle argument : given) {
      const Parameter& parameter = parameters[request.arguments.size()];
      const ArgumentReader reader(name, request.arguments.size(), parameter.kind);
      if (parameter.read_scalar != nullptr) {
        request.arguments.push_back(parameter.read_scalar(reader, argument));
      } else if (is_traced) {
        const auto [dtype, extents] = nb::cast<std::pair<std::string, std::vector<index_t>>>(argument);
        request.arguments.push_back(reader.traced(dtype, extents));
      } else {
        request.arguments.push_back(reader.array<nb::ndarray<nb::ro>>(argument));
      }
    }
    return request;
  }

  void complete(Request& request) const {
    const ComputingScope scope;
    serve(request);
  }
};

inline void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const IndexError& error) {
    PyErr_SetString(PyExc_IndexError, error.what());
  } catch (const Error& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  }
}

/// The members that begin with an underscore are for the package `segue`, whose `Function` describes them.
inline void bind_function_type(nb::module_& scope) {
  if (nb::type<Function>().is_valid()) return;
  // PyTorch never lets go of an operator, and so of its function.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error);
  const auto described = [](const Kind& kind) {
    return nb::make_tuple(name_of(kind.dtype), kind.rank == Kind::scalar ? nb::none() : nb::cast(kind.rank));
  };
  nb::class_<Function>(scope, "Function", "A formula of segue's.", nb::is_weak_referenceable())
      .def("__call__", &Function::call)
      .def("__repr__", [](const Function& function) { return "<segue function " + function.name + ">"; })
      .def("_run", &Function::run, nb::arg("arguments"), nb::arg("positions"), nb::arg("out").none(), nb::arg("stream"))
      .def("_shapes", &Function::shapes)
      .def_ro("_name", &Function::name)
      .def_ro("_returns_tuple", &Function::returns_tuple)
      .def_ro("_gradient", &Function::gradient)
      .def_prop_ro("_parameters",
                   [described](const Function& function) {
                     nb::list kinds;
                     for (const auto& parameter : function.parameters) kinds.append(described(parameter.kind));
                     return kinds;
                   })
      .def_prop_ro("_results", [described](const Function& function) {
        nb::list kinds;
        for (const Kind& kind : function.results) kinds.append(described(kind));
        return kinds;
      });
}

}  // namespace segue::detail
