#pragma once

// Kokkos, the GIL and the threads of a process that Python runs.

#include <nanobind/nanobind.h>

#include <array>
#include <chrono>
#include <segue/core/host_launch.hpp>
#include <string>
#include <thread>
#include <utility>

namespace segue::detail {

namespace nb = nanobind;

/// While it lives, other Python threads run, and kernels take no more threads than OpenMP now offers this one.
class ComputingScope {
 public:
  ComputingScope() : earlier_limit_(worker_limit) {
#ifdef KOKKOS_ENABLE_OPENMP
    worker_limit = is_forked ? 1 : omp_get_max_threads();
#endif
    if (is_exiting) return;
    ++running;
    thread_ = PyEval_SaveThread();
  }

  ComputingScope(const ComputingScope&) = delete;
  ComputingScope& operator=(const ComputingScope&) = delete;

  ~ComputingScope() {
    worker_limit = earlier_limit_;
    if (thread_ == nullptr) return;
    PyEval_RestoreThread(thread_);
    --running;
  }

  /// An exiting interpreter kills a daemon thread that asks for the GIL, and Kokkos must not end under a kernel. So the
  /// calls in progress finish first, and later ones keep the GIL.
  static void wait_at_exit() {
    nb::module_::import_("atexit").attr("register")(nb::cpp_function([] {
      for (is_exiting = true; running > 0;) {
        const nb::gil_scoped_release released;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    }));
  }

  /// The child of a fork has none of its parent's threads, and GNU OpenMP would wait for them for ever.
  static void watch_forks() {
    const auto in_child = [] {
      running = 0;
      is_forked = true;
    };
    nb::module_::import_("os").attr("register_at_fork")(nb::arg("after_in_child") = nb::cpp_function(in_child));
  }

 private:
  // The GIL guards these.
  static inline int running = 0;
  static inline bool is_exiting = false;
  static inline bool is_forked = false;

  int earlier_limit_;
  PyThreadState* thread_ = nullptr;
};

/// Starts Kokkos unless something else has. It then ends after the interpreter, which has dropped its arrays by then.
inline void join_process() {
  [[maybe_unused]] static const bool is_hooked = (ComputingScope::wait_at_exit(), ComputingScope::watch_forks(), true);
  if (Kokkos::is_initialized()) return;
  std::array<std::string, 2> words{"python", "--kokkos-disable-warnings"};
  std::array<char*, 3> arguments{words[0].data(), words[1].data(), nullptr};
  int count = 2;
  Kokkos::initialize(count, arguments.data());
  Py_AtExit([] {
    if (Kokkos::is_initialized()) Kokkos::finalize();
  });
}

}  // namespace segue::detail
