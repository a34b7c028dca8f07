#include <segue/npy.hpp>

#include <catch2/catch_test_macros.hpp>

#include <sstream>
#include <string>
#include <vector>

#include "support/recorder.hpp"
#include "support/scratch_folder.hpp"
#include "support/tensors.hpp"

namespace profiling_regions {
namespace {

namespace sg = segue;
using namespace support;

/// The outermost regions of `action()`, which must close all that it opens.
template <class Action>
std::string regions_of(const Action& action) {
  const Recording recording = record(action);
  CHECK(recording.open_regions == 0);
  std::string names;
  for (const std::string& name : recording.regions) names += name;
  return names;
}

TEST_CASE("Each call that runs is one profiling region") {
  const auto x = vector_of(std::vector<float>{1, 2, 3});
  const auto ids = vector_of(std::vector<int>{0, 1, 2});
  const auto out = sg::eval(x);
  const ScratchFolder folder;
  const sg::Context<> context;
  std::ostringstream text;
  CHECK(regions_of([&] { sg::eval(x); }) == "segue::eval");
  CHECK(regions_of([&] { sg::assign(out, x); }) == "segue::assign");
  CHECK(regions_of([&] { sg::accumulate(out, x); }) == "segue::accumulate");
  CHECK(regions_of([&] { sg::scatter_add(out, ids, x); }) == "segue::scatter_add");
  CHECK(regions_of([&] { sg::segments(ids); }) == "segue::segments");
  CHECK(regions_of([&] { sg::unsorted_segments(ids, 3); }) == "segue::unsorted_segments");
  CHECK(regions_of([&] { sg::segments_from_offsets(ids); }) == "segue::segments_from_offsets");
  CHECK(regions_of([&] { sg::segments_from_lengths(ids); }) == "segue::segments_from_lengths");
  CHECK(regions_of([&] { sg::unique(ids); }) == "segue::unique");
  CHECK(regions_of([&] { sg::nonzero(ids); }) == "segue::nonzero");
  CHECK(regions_of([&] { sg::sparse_vjp<"x">(sg::gather(sg::variable<"x">(x), ids), x); }) == "segue::sparse_vjp");
  CHECK(regions_of([&] { sg::to_space<Kokkos::HostSpace>(x); }) == "segue::to_space");
  CHECK(regions_of([&] { sg::to_vector(x); }) == "segue::to_vector");
  CHECK(regions_of([&] { sg::item(sg::max(x)); }) == "segue::item");
  CHECK(regions_of([&] { text << sg::max(x); }) == "segue::operator<<");
  CHECK(regions_of([&] { context.finish(); }) == "segue::Context::finish");
  CHECK(regions_of([&] { sg::save_npy(folder.path() / "x.npy", x); }) == "segue::save_npy");
  CHECK(regions_of([&] { sg::load_npy<float, 1>(folder.path() / "x.npy"); }) == "segue::load_npy");

  // These run only to read a size that was left out.
  CHECK(regions_of([&] { static_cast<void>(sg::segment_sum(x, ids)); }) == "segue::segment_sum");
  CHECK(regions_of([&] { static_cast<void>(sg::segment_sum(x, ids, 3)); }).empty());
  CHECK(regions_of([&] { sg::explain(x); }).empty());
}

TEST_CASE("A call that throws closes its profiling region") {
  const auto ids = vector_of(std::vector<int>{1, 0});
  CHECK(regions_of([&] { CHECK_THROWS_AS(sg::segments(ids), sg::IndexError); }) == "segue::segments");
}

}  // namespace
}  // namespace profiling_regions
