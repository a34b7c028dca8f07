#pragma once

// The host and the device offer the same functions, overloaded on the type of the call, so lowering is written once.

#include <exception>
#include <segue/kernels/device/atomics.hpp>
#include <segue/kernels/device/check.hpp>
#include <segue/kernels/device/group.hpp>
#include <segue/kernels/device/grouped.hpp>
#include <segue/kernels/device/map.hpp>
#include <segue/kernels/host/backend.hpp>
#include <type_traits>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

template <class Space>
using CallOn = std::conditional_t<is_device<Space>, DeviceCall<Space>, HostCallOn<Space>>;

/// Runs `work(call)` on an instance or a context. Unless that is deferred, it returns once the work is complete and its
/// checks have passed.
template <Executor On, class Work>
void run_call(const On& on, const Work& work, Trace* trace = nullptr) {
  using Space = typename On::execution_space;
  require_initialized("eval");
  Runner<Space> runner = runner_of(on);
  if (trace != nullptr) runner.backlog = nullptr;
  if (runner.backlog != nullptr && runner.backlog->error) return;
  const auto defer = [&] {
    if (runner.backlog == nullptr) throw;
    runner.backlog->error = std::current_exception();
  };
  try {
    CallOn<Space> call(runner, trace);
    work(static_cast<typename CallOn<Space>::Backend&>(call));
    call.finish();
  } catch (const IndexError&) {
    defer();
  } catch (const FailedCheck&) {
    defer();
  }
}

/// Waits for the work that has been deferred, and throws its first error. Calls on the result are not deferred.
template <Executor On>
auto settled(const On& on) {
  auto runner = runner_of(on);
  if (Backlog* const backlog = std::exchange(runner.backlog, nullptr)) {
    const auto operands = std::exchange(backlog->operands, {});
    const std::exception_ptr error = std::exchange(backlog->error, nullptr);
    if constexpr (is_device<On>) hear_from(runner.instance, backlog->checks);
    if (error) std::rethrow_exception(error);
  }
  return runner;
}

/// Does `f(i)` for each of `count` positions, but only if some deferred work has failed.
template <Executor On, class F>
void for_each_if_failed(const On& on, const Label& label, index_t count, const F& f) {
  const auto runner = runner_of(on);
  if (runner.backlog == nullptr) return;
  if constexpr (is_device<On>) {
    const CheckLog& checks = runner.backlog->checks;
    if (checks.count > 0) launch(runner.instance, label, count, IfFailed<F>{checks.findings.data, f});
  } else if (runner.backlog->error) {
    for (index_t i = 0; i < count; ++i) f(i);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
