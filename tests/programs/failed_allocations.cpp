// Fails each allocation of a call in turn. Whichever it is, the caller gets the exception and `out` is unchanged.

#include <segue/segue.hpp>

#include <cstddef>
#include <cstdlib>
#include <iostream>
#include <new>
#include <string>
#include <tuple>
#include <vector>

#include "support/failing_new.hpp"

namespace {

template <class T, class Call>
bool is_all_or_nothing(const char* what, std::vector<T>& out, const Call& call, long step = 1) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): `call` changes out.
  const std::vector<T> before = out;
  for (long allocations = 1;; allocations += step) {
    support::allocations_to_go = allocations;
    try {
      call();
      support::allocations_to_go = 0;
      return allocations > 1 && out != before;
    } catch (const std::bad_alloc&) {
      if (out == before) continue;
      std::cerr << what << ": out was written before allocation " << allocations << " failed\n";
      return false;
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  namespace sg = segue;
  using Host = Kokkos::DefaultHostExecutionSpace;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  // A device's kernels allocate nothing, and no exception can leave those that stand in for them.
  if (sg::detail::is_device<Host>) return EXIT_SUCCESS;

  const std::vector<std::string> words{std::string(40, 'a'), std::string(50, 'b')};
  const auto picks = [&](sg::index_t count) { return sg::gather(sg::wrap(words), sg::arange(count) % 2); };
  std::vector<std::string> many(70'000, "old");
  std::vector<std::string> few(9, "old");
  bool is_right = is_all_or_nothing("assign", many, [&] { sg::assign<Host>(sg::wrap(many), picks(70'000)); }, 19'999);
  is_right &=
      is_all_or_nothing("scatter", few, [&] { sg::scatter_assign<Host>(sg::wrap(few), sg::arange(5), picks(5)); });

  // Wide rows and a long last segment make two kernels write, one after the other.
  const auto rows = sg::ones<float>(sg::shape(900, 1100));
  const auto ids = sg::minimum(sg::arange(900), 3);
  std::vector<float> sums(std::size_t{4} * 1100);
  const auto out = sg::wrap(sums.data(), sg::shape(4, 1100));
  is_right &= is_all_or_nothing("segment_sum", sums, [&] { sg::accumulate<Host>(out, sg::segment_sum(rows, ids, 4)); });

  // The second output needs more threads than the first.
  std::vector<float> both(200'000);
  const auto halves = std::tuple(sg::wrap(both.data(), sg::shape(8)), sg::wrap(both.data() + 8, sg::shape(199'992)));
  is_right &= is_all_or_nothing("several outputs", both, [&] { sg::accumulate<Host>(halves, std::tuple(1, 2)); });
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
