#pragma once

#include <type_traits>

namespace segue::detail {

template <class Signature>
class FunctionRef;

/// A callable that it does not own. Kernels meet through it, so that each side is compiled once, not once per pair.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  FunctionRef() = default;

  template <class F>
    requires(!std::is_same_v<F, FunctionRef>)
  FunctionRef(const F& f)
      : callable_(&f), call_([](const void* callable, Arguments... arguments) -> Result {
          return (*static_cast<const F*>(callable))(arguments...);
        }) {}

  Result operator()(Arguments... arguments) const { return call_(callable_, arguments...); }
  explicit operator bool() const { return call_ != nullptr; }

 private:
  const void* callable_ = nullptr;
  Result (*call_)(const void*, Arguments...) = nullptr;
};

}  // namespace segue::detail
