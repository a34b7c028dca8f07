#pragma once

// The only code that calls cuBLAS.

#include <segue/matmul/slabs.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cublas_v2.h>

#include <memory>
#include <segue/matmul/recently_used.hpp>
#include <type_traits>
#include <utility>
#endif

namespace segue::detail::inline SEGUE_TARGET {

/// Takes a `GemmBatch`, on the spaces that have a BLAS.
template <class Space>
struct Blas {};

#ifdef KOKKOS_ENABLE_CUDA

template <>
struct Blas<Kokkos::Cuda> {
  Kokkos::Cuda instance;

  template <class T>
  void operator()(const GemmBatch<T>& batch) const {
    if constexpr (std::is_same_v<T, float>) {
      run(cublasSgemmStridedBatched_64, batch);
    } else {
      run(cublasDgemmStridedBatched_64, batch);
    }
  }

 private:
  static void require_success(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) throw_error("matmul", cublasGetStatusString(status));
  }

  using Handle = std::shared_ptr<std::remove_pointer_t<cublasHandle_t>>;

  /// cuBLAS repeats its bits only if each stream has a handle of its own. A handle holds megabytes, and Kokkos does not
  /// tell when a stream ends, so only a few are kept. Destroying one waits for the device.
  Handle handle() const {
    static RecentlyUsed<std::pair<int, cudaStream_t>, Handle, 16> handles;
    [[maybe_unused]] static const bool is_hooked = (Kokkos::push_finalize_hook([] { handles.clear(); }), true);
    return handles.get({instance.cuda_device(), instance.cuda_stream()}, [&] {
      cublasHandle_t made = nullptr;
      require_success(cublasCreate(&made));
      const Handle own(made, cublasDestroy);
      require_success(cublasSetStream(made, instance.cuda_stream()));
      return own;
    });
  }

  template <class Routine, class T>
  void run(Routine routine, const GemmBatch<T>& batch) const {
    if (const cudaError_t status = cudaSetDevice(instance.cuda_device()); status != cudaSuccess)
      throw_error("matmul", cudaGetErrorString(status));
    const auto form = [](const auto& input) { return input.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
    const T one = 1;
    const T zero = 0;
    require_success(routine(handle().get(), form(batch.a), form(batch.b), batch.m, batch.n, batch.k, &one, batch.a.data,
                            batch.a.leading, batch.a.stride, batch.b.data, batch.b.leading, batch.b.stride, &zero,
                            batch.c, batch.m, batch.m * batch.n, batch.count));
  }
};

#endif

}  // namespace segue::detail::inline SEGUE_TARGET
