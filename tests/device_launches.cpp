// What a device launches, keeps and waits for. On a host only the values are checked.

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstddef>
#include <cstdint>
#include <segue/matmul/recently_used.hpp>
#include <segue/segue.hpp>
#include <string>
#include <tuple>
#include <vector>

#include "support/errors.hpp"
#include "support/matrix.hpp"
#include "support/random.hpp"
#include "support/recorder.hpp"
#include "support/tensors.hpp"

namespace device_launches_test {

namespace sg = segue;
using namespace support;

struct CountVisits {
  int* visits;

  KOKKOS_FUNCTION void operator()(index_t position) const { ++visits[position]; }
};

/// More bytes than any back end takes as a kernel's argument.
struct LargeTable {
  sg::detail::Array<int, 1500> entries;

  KOKKOS_FUNCTION int operator()(int key) const { return entries.items[key]; }
};

template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const sg::Error& error) {
    return error.what();
  }
  return "";
}

TEST_CASE("A graph's element-wise steps and scalars need no kernels of their own") {
  const auto plan = sg::segments(vector_of<int>({0, 0, 1, 1}));
  const auto src = sg::unsorted_segments(vector_of<int>({1, 0, 0, 0}), 2);
  const auto x = sg::variable<"x">(matrix_of<float>(2, 2, {1, 2, 3, 4}));
  const auto w = sg::variable<"w">(vector_of<float>({1, 2, 3, 4}));
  const auto table = sg::where(x < 4, x / 2, 0);
  const auto loss =
      3 * sg::sum(sg::gather(table, src) * sg::expand_dims<1>(sg::gather(sg::segment_sum(w, plan), plan)));
  const auto gradients = sg::vjp<"x", "w">(loss, 2.0F);
  const Recording recording = record([&] { sg::eval(gradients); });
  CHECK(equals(std::get<0>(gradients), {51, 51, 9, 0}));
  CHECK(equals(std::get<1>(gradients), {18, 18, 18, 18}));
  if constexpr (on_device) {
    CAPTURE(recording.launches);
    for (const char* name : {"scalar", "less", "divide", "expand_dims", "check"})
      CHECK(recording.launches_of(std::string("segue::") + name) == 0);
  }
}

TEST_CASE("A step that reads a stage out of place does not overwrite it") {
  const auto rows = matrix_of<float>(3, 2, {1, 2, 3, 4, 5, 6});
  const auto turned = sg::transpose(sg::segment_sum(rows, vector_of<int>({0, 0, 1}), 2)) * 2;
  const auto picked = sg::gather(turned, sg::arange(2)) * sg::variable<"a">(sg::scalar(1.0F));
  const auto [value, by_a, by_b] = sg::eval(
      picked, sg::vjp<"a", "b">(sg::variable<"a">(sg::scalar(2.0F)) * sg::variable<"b">(sg::scalar(3.0F)), 1.0F));
  CHECK(equals(value, {8, 10, 12, 12}));
  CHECK(equals(by_a, {3}));
  CHECK(equals(by_b, {2}));
}

TEST_CASE("Outputs of one shape that are read only in place are written by one kernel") {
  for (const Layout layout : layouts) {
    const auto a = tensor_of<int>({1, 2, 3, 4}, sg::shape(2, 2), layout);
    const auto b = matrix_of<int>(2, 2, {10, 20, 30, 40});
    const Recording recording = record([&] { sg::assign(std::tuple(a, b), std::tuple(b - a, a * 2)); });
    CHECK(equals(a, {9, 18, 27, 36}));
    CHECK(equals(b, {2, 4, 6, 8}));
    if constexpr (on_device) {
      CHECK(recording.launches.size() == 1);
      CHECK(recording.bytes("segue::") == 0);
    }
    sg::assign(std::tuple(a, b), std::tuple(b, sg::transpose(a)));
    CHECK(equals(a, {2, 4, 6, 8}));
    CHECK(equals(b, {9, 27, 18, 36}));
  }
}

TEST_CASE("A plan with no long segment launches nothing for them, and gives the bits of its ids") {
  Random random(251);
  for (const index_t longest : {200, 256, 257, 3000}) {
    std::vector<int> ids = random.sorted_ids<int>(4000, 500);
    ids.insert(ids.end(), static_cast<std::size_t>(longest), 500);
    const auto data = matrix_of(std::ssize(ids), 20, random.reals<float>(std::ssize(ids) * 20));
    const auto sums = sg::segment_sum(data, sg::segments(vector_of(ids), 501));
    CAPTURE(longest);
    CHECK(equals(sums, sg::to_vector(sg::segment_sum(data, vector_of(ids), 501))));
    if constexpr (on_device) CHECK(record([&] { sg::eval(sums); }).launches.size() == (longest > 256 ? 2U : 1U));
  }
}

TEST_CASE("A plan keeps 32 bits for each entry's id, and as many for its place") {
  constexpr index_t entries = 100'000;
  const sg::Context context(Space{});
  const auto plan = sg::unsorted_segments(context, sg::arange(entries) % 7, 7);
  context.release();
  CHECK(context.bytes_held() >= 8 * entries);
  CHECK(context.bytes_held() < 11 * entries);
  CHECK(equals(sg::slice(plan.order(), 14'285, 14'288), {99'995, 1, 8}));
  CHECK(equals(sg::slice(plan.ids(), -3, entries), {2, 3, 4}));
}

TEST_CASE("A launch past the limit of threads is made in parts") {
  const auto visits = vector_of(std::vector<int>(11));
  const Recording recording =
      record([&] { sg::detail::launch(Space{}, {"visit", ""}, 10, CountVisits{visits.data()}, /*limit=*/4); });
  Space{}.fence();
  CHECK(recording.launches_of("segue::visit") == 3);
  CHECK(equals(visits, {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0}));
}

TEST_CASE("A kernel that is too large for an argument is sent ahead, with no wait") {
  LargeTable squares{};
  for (int key = 0; key < 1500; ++key) squares.entries[key] = key * key;
  const auto values = sg::elementwise(squares, vector_of<int>({1499, 0, 700}));
  const sg::Context context(Space{}, sg::deferred);
  const auto out = vector_of<int>({0, 0, 0});
  sg::assign(context, out, values);
  const Recording recording = record([&] { sg::assign(context, out, values); }, false);
  context.finish();
  CHECK(equals(out, {1499 * 1499, 0, 490'000}));
  CHECK((recording.launches_of("segue::kernel") > 1) == on_device);
  CHECK(recording.copies == 0);
  CHECK(equals(sg::sum(sg::elementwise(squares, sg::arange<int>(1000))), {332'833'500}));
}

TEST_CASE("Threads that share the search for the first fault find the one that a single loop does") {
  Random random(252);
  for (int turn = 0; turn < 40; ++turn) {
    const index_t count = 1 + random.below(400);
    const auto somewhere = [&](auto& list) -> auto& { return list[static_cast<std::size_t>(random.below(count))]; };
    std::vector<index_t> ids = random.sorted_ids<index_t>(count, 50);
    const index_t dropped_from = random.below(count);
    std::fill_n(ids.begin() + dropped_from, random.below(count - dropped_from), -1);
    std::vector<index_t> lengths = random.ids<index_t>(count, 9);
    for (index_t faults = random.below(4); faults > 0; --faults) {
      somewhere(ids) = random.below(60);
      somewhere(lengths) = random.below(4) == 0 ? -1 : sg::detail::max_index / 2;
    }
    const auto by_ids = [](const auto& on, const auto& given) { sg::segments(on, given, 50, sg::on_bad_index::drop); };
    CAPTURE(ids, lengths);
    CHECK(error_of([&] { by_ids(Space{}, vector_of(ids)); }) ==
          error_of([&] { by_ids(Kokkos::Serial{}, sg::wrap(ids)); }));
    const std::string expected = error_of([&] { sg::segments_from_lengths(Kokkos::Serial{}, sg::wrap(lengths)); });
    CHECK(error_of([&] { sg::segments_from_lengths(vector_of(lengths)); }) == expected);
  }
}

TEST_CASE("to_space finishes a deferred context before the host may read, even where it makes no copy") {
  const sg::Context context(Space{}, sg::deferred);
  const auto x = vector_of<float>({1, 2, 4});
  sg::assign(context, x, sg::gather(x, sg::arange(3) + 1));
  CHECK(sg::to_space(context, x).data() == x.data());
  CHECK(throws<sg::IndexError>([&] { sg::to_space<Kokkos::HostSpace>(context, x); }, {"value 3"}));
}

#if defined(KOKKOS_ENABLE_SYCL) || defined(KOKKOS_HAS_SHARED_SPACE)
TEST_CASE("to_space waits for memory that both sides can read, and copies pinned memory to a device") {
#ifdef KOKKOS_HAS_SHARED_SPACE
  using Shared = Kokkos::SharedSpace;
#else
  using Shared = Kokkos::Experimental::SYCLSharedUSMSpace;
#endif
  const sg::Context context(Space{}, sg::deferred);
  const sg::Tensor<int, sg::Shape<sg::dyn>, Shared> shared(sg::shape(1'000'000));
  sg::assign(context, shared, sg::arange<int>(shared.size()));
  const auto on_host = sg::to_space<Kokkos::HostSpace>(context, shared);
  CHECK(on_host.data() == shared.data());
  CHECK(on_host(999'999) == 999'999);
#ifdef KOKKOS_HAS_SHARED_HOST_PINNED_SPACE
  const sg::Tensor<int, sg::Shape<sg::dyn>, Kokkos::SharedHostPinnedSpace> pinned(sg::shape(2));
  pinned(1) = 7;
  const auto uploaded = sg::to_space<Space::memory_space>(pinned);
  CHECK((uploaded.data() == pinned.data()) == (sg::detail::can_access<Space, Kokkos::HostSpace>));
  CHECK(equals(uploaded, {0, 7}));
#endif
}
#endif

TEST_CASE("Only the handles that were used last are kept") {
  sg::detail::RecentlyUsed<char, int, 2> handles;
  int made = 0;
  std::vector<int> given;
  for (const char key : std::string("abacab")) given.push_back(handles.get(key, [&] { return ++made; }));
  CHECK(given == std::vector{1, 2, 1, 3, 1, 4});
}

}  // namespace device_launches_test
