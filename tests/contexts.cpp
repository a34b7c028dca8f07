// Contexts use memory again, and deferred ones never wait.

#include <catch2/catch_test_macros.hpp>
#include <cstddef>
#include <iostream>
#include <optional>
#include <segue/segue.hpp>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "support/errors.hpp"
#include "support/explained.hpp"
#include "support/matrix.hpp"
#include "support/random.hpp"
#include "support/recorder.hpp"
#include "support/row_loops.hpp"
#include "support/tensors.hpp"

namespace sg = segue;
using namespace support;

namespace {

/// A step with a plan, a nested reduction, results that it drops, and every way to write in place.
struct MessageStep {
  MessageStep(Random& random, index_t edges, index_t nodes)
      : x(matrix_of(nodes, 16, random.whole_numbers<float>(nodes * 16))),
        out(matrix_of(nodes, 16, std::vector<float>(static_cast<std::size_t>(nodes * 16)))),
        src(vector_of(random.ids(edges, nodes))),
        dst(vector_of(random.ids(edges, nodes))) {}

  template <class On>
  void operator()(const On& on) const {
    const auto plan = sg::unsorted_segments(on, dst, x.extent(0));
    const auto sums = sg::eval(on, sg::segment_sum(sg::gather(x, src), plan));
    sg::assign(on, out, sums - sg::max(sums));
    sg::accumulate(on, out, sg::unsorted_segment_sum(sg::gather(out, dst), src, x.extent(0)));
    sg::scatter_add(on, out, src, sg::gather(x, dst));
    sg::scatter_assign(on, out, sg::slice(dst, 0, 5), sg::slice(x, 0, 5));
  }

  sg::Tensor<float, sg::Shape<sg::dyn, sg::dyn>> x, out;
  sg::Tensor<int, sg::Shape<sg::dyn>> src, dst;
};

template <class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const sg::Error& error) {
    return error.what();
  }
  return "";
}

template <class Action>
std::string standard_error_of(const Action& action) {
  std::ostringstream text;
  std::streambuf* const usual = std::cerr.rdbuf(text.rdbuf());
  action();
  std::cerr.rdbuf(usual);
  return text.str();
}

/// Whether a deferred call throws nothing, and `finish` then throws what the call would have, or the destructor prints
/// that.
template <class Call>
Verdict defers_its_error(const Call& call) {
  const std::string usual = message_of([&] { call(Space{}); });
  if (usual.empty()) return {"the call does not fail"};
  const std::string printed = standard_error_of([&] { call(sg::Context(Space{}, sg::deferred)); });
  if (!printed.ends_with(usual + "\n")) return {"the destructor printed \"" + printed + "\""};
  const sg::Context context(Space{}, sg::deferred);
  call(context);
  const std::string late = message_of([&] { context.finish(); });
  context.finish();
  return {late == usual ? "" : "\"" + late + "\", expected \"" + usual + "\""};
}

}  // namespace

TEST_CASE("A repeated step on a context soon allocates nothing, even if its sizes vary by a tenth") {
  Random random(181);
  std::vector<MessageStep> steps;
  for (const index_t percent : {90, 110, 100, 93, 107}) steps.emplace_back(random, 60 * percent, 4 * percent);
  const sg::Context context(Space{});
  CHECK(record([&] { steps[0](context); }).bytes("segue::") > 0);
  steps[1](context);
  const std::size_t held = context.bytes_held();
  for (const MessageStep& step : steps) {
    CHECK(record([&] { step(context); }).bytes("segue::") == 0);
    const auto found = sg::to_vector(step.out);
    step(Space{});
    CHECK(equals(step.out, found));
  }
  CHECK(context.bytes_held() == held);
  context.release();
  CHECK(context.bytes_held() == 0);
}

TEST_CASE("A result's memory serves any shape of about its size") {
  const sg::Context context(Space{});
  sg::eval(context, sg::ones<int>(sg::shape(3, 1000)));
  const std::size_t held = context.bytes_held();
  for (const index_t width : {900, 1100, 1037}) {
    const auto rows = sg::eval(context, sg::reshape(sg::arange<int>(3 * width), sg::shape(3, 1, width)));
    CHECK(rows.view().span() == static_cast<std::size_t>(3 * width));
    CHECK(equals(sg::slice<2>(rows, 0, 1), {0, static_cast<int>(width), static_cast<int>(2 * width)}));
  }
  CHECK(context.bytes_held() == held);
  sg::eval(context, sg::ones<int>(sg::shape(0, 100'000'000)));
  CHECK(context.bytes_held() < 2 * held);
}

TEST_CASE("A steady deferred step neither allocates, fences nor copies") {
  Random random(182);
  const MessageStep step(random, 6000, 400);
  step(Space{});
  const auto expected = sg::to_vector(step.out);
  sg::assign(step.out, 0);

  const sg::Context context(Space{}, sg::deferred);
  step(context);
  step(context);
  const Recording steady = record([&] {
    for (int i = 0; i < 3; ++i) step(context);
  });
  CHECK(steady.bytes("segue::") == 0);
  CHECK(steady.fences == 0);
  CHECK(steady.copies == 0);
  const Recording finish = record([&] { context.finish(); });
  CHECK(finish.fences == (on_device ? 1 : 0));
  CHECK(finish.copies == (on_device ? 1 : 0));
  CHECK(equals(step.out, expected));
  context.release();
  CHECK(context.bytes_held() == 0);
}

TEST_CASE("Memory is not used again while a tensor, a View or a plan refers to it") {
  std::optional<sg::Context<Space>> context(std::in_place);
  const auto counting_from = [&](int first) { return sg::eval(*context, sg::arange<int>(3) + first); };
  const auto tensor = counting_from(10);
  const auto view = counting_from(20).view();
  const auto plan = sg::unsorted_segments(*context, vector_of<int>({2, 0, 2}), 3);
  const int* const dropped = counting_from(30).data();
  CHECK(counting_from(40).data() == dropped);
  sg::unsorted_segments(*context, vector_of<int>({1, 1, 0}), 3);

  const std::size_t before = context->bytes_held();
  context->release();
  CHECK(context->bytes_held() < before);
  CHECK(context->bytes_held() > 0);
  context.reset();
  CHECK(equals(tensor, {10, 11, 12}));
  CHECK(equals(sg::wrap(view), {20, 21, 22}));
  CHECK(equals(sg::segment_sum(tensor, plan), {11, 0, 22}));
}

TEST_CASE("A context frees its idle memory before it lets an allocation fail") {
  const sg::Context context(Space{});
  sg::eval(context, sg::arange(1000));
  CHECK(context.bytes_held() >= 8000);
  CHECK(throws<std::exception>([&] { sg::eval(context, sg::arange(index_t{1} << 56U)); }));
  CHECK(context.bytes_held() == 0);
}

TEST_CASE("Calls whose results go to the host take a context, and finish it first") {
  const sg::Context context(Space{}, sg::deferred);
  const auto x = vector_of<float>({1, 2, 4});
  const auto keys = vector_of<int>({2, 0, 2});
  const auto loss = sg::gather(sg::variable<"x">(x), keys);
  const auto finishes = [&](const auto& call) {
    sg::eval(context, sg::gather(x, keys + 1));
    return throws<sg::IndexError>(call, {"gather", "value 3"});
  };
  CHECK(finishes([&] { sg::item(context, sg::sum(x)); }));
  CHECK(finishes([&] { sg::to_vector(context, x); }));
  CHECK(finishes([&] { sg::unique(context, keys); }));
  CHECK(finishes([&] { sg::sparse_vjp<"x">(context, loss, x); }));
  CHECK(finishes([&] { sg::segments_from_lengths(context, keys); }));
  CHECK(finishes([&] { sg::segments(context, sg::arange(2)); }));
  CHECK(throws<sg::IndexError>([&] { sg::segments(context, keys); }, {"never decrease"}));

  CHECK(sg::item(context, sg::sum(x)) == 7);
  CHECK(equals(sg::unique(context, keys).values, {0, 2}));
  CHECK(equals(sg::sparse_vjp<"x">(context, loss, x).values, {2, 5}));
  CHECK(equals(sg::to_space<Kokkos::HostSpace>(context, sg::segments_from_lengths(context, keys).offsets()),
               {0, 2, 2, 4}));
  CHECK(sg::explain(context, loss).find("gather") != std::string::npos);
}

TEST_CASE("finish throws the usual message of each kind of check") {
  const auto x = vector_of<float>({1, 2, 4, 8});
  const auto ids = [](const std::vector<int>& values) { return vector_of(values); };
  const auto evaluating = [](const auto& e) { return [e](const auto& on) { sg::eval(on, e); }; };
  CHECK(defers_its_error(evaluating(sg::gather(x, ids({0, 3, -1, 9})))));
  CHECK(defers_its_error(evaluating(sg::segment_sum(x, ids({0, 2, 1, 7}), 3))));
  CHECK(defers_its_error(evaluating(sg::segment_sum(x, ids({0, 5, 6, 1})))));
  CHECK(defers_its_error(evaluating(sg::segment_sum(x, ids({2, -1, -1, 1}), 3, sg::on_bad_index::drop))));
  CHECK(defers_its_error(evaluating(sg::histogram(x, 0, 5, 2, sg::on_bad_index::error))));
  CHECK(defers_its_error(evaluating(sg::sparse_to_dense(ids({0, 2, 1, 2}), x, sg::shape(3), sg::on_duplicate::error))));
  CHECK(defers_its_error([&](const auto& on) { sg::scatter_add(on, x, ids({0, 1, 4, 5}), x); }));
}

TEST_CASE("After a failure a deferred context writes no output until finish") {
  const sg::Context context(Space{}, sg::deferred);
  const auto x = vector_of<float>({1, 2, 4});
  const auto out = vector_of<float>({0, 0, 0});
  const auto indices = vector_of<int>({2, 1, 3});
  sg::assign(context, out, x);
  sg::accumulate(context, out, sg::gather(x, indices));
  sg::assign(context, indices, 0);
  sg::assign(context, out, sg::gather(x, indices - 7));
  sg::scatter_assign(context, out, sg::arange(3), 9);
  const auto plan = sg::segments(context, sg::arange(3), 3);
  sg::accumulate(context, out, sg::segment_sum(x, plan));
  CHECK(throws<sg::ShapeError>([&] { sg::assign(context, out, sg::slice(x, 0, 2)); }));

  CHECK(throws<sg::IndexError>([&] { context.finish(); }, {"gather", "value 3", "position 2"}));
  CHECK(equals(out, {1, 2, 4}));
  CHECK(equals(indices, {2, 1, 3}));
  // A plan from then is safe to use.
  CHECK(equals(sg::gather(sg::segment_sum(x, plan), plan), {0, 0, 0}));
  CHECK(bad_position(sg::segment_sum(sg::gather(x, indices), plan)) == 2);

  sg::accumulate(context, out, sg::gather(x, indices - 1));
  context.finish();
  CHECK(equals(out, {3, 3, 8}));
}

TEST_CASE("A deferred context keeps its operands until their work is done, and its destructor throws nothing") {
  const auto x = vector_of<float>({1, 2, 4});
  const auto out = vector_of<float>({0, 0, 0});
  const auto users = [&] { return x.view().use_count() + out.view().use_count(); };
  const int alone = users();
  standard_error_of([&] {
    const sg::Context context(Space{}, sg::deferred);
    for (int i = 0; i < 5; ++i) sg::assign(context, out, x * 2);
    CHECK(users() == alone + (on_device ? 2 : 0));
    context.finish();
    CHECK(users() == alone);
    sg::assign(context, out, sg::gather(x, sg::arange(3) + 1));
  });
  CHECK(users() == alone);
  CHECK(equals(out, {2, 4, 8}));
}

TEST_CASE("A deferred context prints an error once, and only if finish has not thrown it") {
  const auto bad = sg::gather(vector_of<float>({1, 2, 4}), sg::arange(3) + 1);
  const auto fresh = [] { return sg::Context(Space{}, sg::deferred); };
  auto context = fresh();
  sg::eval(context, bad);
  auto moved = fresh();
  CHECK(standard_error_of([&] { moved = std::move(context); }).empty());
  const std::string printed = standard_error_of([&] { moved = fresh(); });
  CHECK(occurrences(printed, "value 3") == 1);

  sg::eval(moved, bad);
  CHECK(throws<sg::IndexError>([&] { moved.finish(); }));
  sg::eval(moved, sg::gather(sg::arange(3), sg::arange(3)));
  CHECK(standard_error_of([&] { moved = fresh(); }).empty());
}

TEST_CASE("A call on a context looks at few blocks and allocates none, however many results are or were alive") {
  constexpr std::size_t count = 2000;
  constexpr std::size_t calls = 200;
  // A few searches of a balanced tree, where one scan would look at `count`.
  constexpr std::size_t max_looks = 100;
  for (const std::size_t sizes : {1U, 1500U}) {
    CAPTURE(sizes);
    const sg::Context context(Space{}, sg::deferred);
    const sg::detail::MemoryCache& cache = *context.runner().cache;
    const auto make = [&](std::size_t i) { return sg::eval(context, sg::arange(1 + i % sizes)); };
    std::vector<decltype(make(0))> kept(count);
    for (std::size_t i = 0; i < count; ++i) kept[i] = make(i);
    CHECK(cache.looks() < count * max_looks);

    const auto is_steady = [&](const auto& step) {
      step(0);
      const std::size_t before = cache.looks();
      const Recording recording = record([&] {
        for (std::size_t i = 0; i < calls; ++i) step(i * 997 % count);
      });
      return recording.bytes("segue::") == 0 && cache.looks() - before < calls * max_looks;
    };
    CHECK(is_steady([&](std::size_t) { make(0); }));
    CHECK(is_steady([&](std::size_t i) { sg::assign(context, kept[i], 1); }));
    CHECK(is_steady([&](std::size_t i) {
      kept[i] = {};
      kept[i] = make(i);
    }));
    kept.clear();
    CHECK(is_steady(make));
  }
}

TEST_CASE("A context holds a bounded number of blocks, and the others stay with their tensors") {
  const sg::Context context(Space{});
  std::vector kept{sg::eval(context, sg::arange(2))};
  const std::size_t one = context.bytes_held();
  for (int i = 1; i < 3000; ++i) kept.push_back(sg::eval(context, sg::arange(2) + i));
  CHECK(equals(kept.front(), {0, 1}));
  CHECK(kept.back().view().label() == "segue::result");
  kept.clear();
  CHECK(context.bytes_held() == 2048 * one);
  context.release();
  CHECK(context.bytes_held() == 0);
}

TEST_CASE("A deferred context keeps all of a plan whose offsets it has read too") {
  const sg::Context maker(Space{});
  const sg::Context queue(Space{}, sg::deferred);
  std::optional plan = sg::unsorted_segments(maker, sg::arange(3000) % 2, 2);
  sg::eval(queue, plan->offsets());
  sg::eval(queue, plan->ids());
  plan.reset();
  maker.release();
  CHECK((maker.bytes_held() > 3000 * sizeof(index_t)) == on_device);
}

TEST_CASE("Without a context a device uses its memory again, and waits once for a call") {
  Random random(183);
  const MessageStep step(random, 6000, 400);
  step(Space{});
  step(Space{});
  CHECK((record([&] { step(Space{}); }, false).bytes("segue::") == 0) == on_device);
  CHECK(record([&] { sg::assign(step.out, sg::gather(step.x, sg::slice(step.src, 0, 400))); }, false).fences ==
        (on_device ? 1 : 0));

  const std::size_t held = sg::cached_memory_bytes();
  sg::release_cached_memory();
  CHECK((sg::cached_memory_bytes() < held) == on_device);
}

TEST_CASE("Without a context a host uses a large result's memory again, and keeps no more than was once in use") {
  if (on_device) return;
  constexpr std::size_t bytes = std::size_t{4} << 20U;
  const auto zeros = [](auto element, std::size_t size) {
    return sg::eval(sg::zeros<decltype(element)>(sg::shape(size / sizeof element)));
  };
  sg::release_cached_memory();
  zeros(0.0, bytes / 2);
  CHECK(sg::cached_memory_bytes() == 0);
  {
    const auto kept = zeros(0.0, bytes).view();
    CHECK(zeros(0.0, bytes).data() != kept.data());
  }
  zeros(0.0, bytes);
  CHECK(sg::cached_memory_bytes() == 2 * bytes);
  zeros(std::int64_t{0}, bytes);
  CHECK(sg::cached_memory_bytes() == 2 * bytes);
  sg::release_cached_memory();
  CHECK(sg::cached_memory_bytes() == 0);
}

TEST_CASE("A cache lets go of its oldest blocks past its bound") {
  sg::detail::MemoryCache cache(10'000);
  const auto take = [&](index_t bytes) {
    return cache.take({nullptr, 0, 1}, bytes, [](index_t size) {
      const auto memory = sg::detail::host_array<char>("test", "test", size);
      return sg::detail::Buffer<void>{memory.data, memory.owner};
    });
  };
  const auto oldest = take(3000);
  const auto newer = take(3000);
  CHECK(cache.contains(oldest.data));
  take(20'000);
  take(3000);
  CHECK(cache.bytes_held() <= 10'000);
  CHECK(!cache.contains(oldest.data));
  CHECK(cache.contains(newer.data));
}
