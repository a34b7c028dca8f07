#pragma once

// The host and the device offer the same functions, overloaded on the type of the call, so lowering is written once.

#include <segue/kernels/device/atomics.hpp>
#include <segue/kernels/device/check.hpp>
#include <segue/kernels/device/group.hpp>
#include <segue/kernels/device/grouped.hpp>
#include <segue/kernels/device/map.hpp>
#include <segue/kernels/host/backend.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

template <class Space>
using CallOn = std::conditional_t<is_device<Space>, DeviceCall<Space>, HostCallOn<Space>>;

/// Runs `work(call)` on an instance, and returns once it is complete and its checks have passed.
template <class Space, class Work>
void run_call(const Space& instance, const Work& work, Trace* trace = nullptr) {
  require_initialized("eval");
  CallOn<Space> call(instance, trace);
  work(static_cast<typename CallOn<Space>::Backend&>(call));
  call.finish();
}

}  // namespace segue::detail::inline SEGUE_TARGET
