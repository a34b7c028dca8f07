#include <catch2/catch_test_macros.hpp>
#include <segue/segue.hpp>
#include <vector>

#include "mixed_part.hpp"

TEST_CASE("Files for different processors share tensors and plans") {
  std::vector<float> numbers{2, 6, 3, 5};
  const std::vector<int> ids{0, 0, 1, 1};
  const auto plan = segue::segments<Kokkos::DefaultHostExecutionSpace>(segue::wrap(ids));
  const std::vector<float> expected{2, 6, 9, 15, 2, 2};
  CHECK(for_any::results(segue::wrap(numbers), plan) == expected);
  if (__builtin_cpu_supports("avx")) CHECK(for_avx::results(segue::wrap(numbers), plan) == expected);
  if (__builtin_cpu_supports("avx2")) CHECK(for_avx2::results(segue::wrap(numbers), plan) == expected);
}
