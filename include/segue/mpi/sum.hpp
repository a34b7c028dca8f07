#pragma once

// `mpi::sum` and `mpi::replicated`, each of which is the other's gradient.
//
// Each rank adds up one part of the elements, in rank order, and sends it to all. `MPI_Allreduce` promises neither an
// order nor the same bits on every rank.

#include <memory>
#include <segue/mpi/tracked.hpp>
#include <segue/mpi/transfer.hpp>
#include <segue/ops/dense.hpp>
#include <segue/ops/shaping.hpp>
#include <segue/run/require.hpp>
#include <string>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

template <class T, class Space, class AnyTensor>
auto stored_as([[maybe_unused]] const Space& instance, const AnyTensor& tensor) {
  if constexpr (std::is_same_v<element_t<AnyTensor>, T>) {
    return tensor;
  } else {
    return segue::eval(instance, segue::cast<T>(tensor));
  }
}

template <class T>
std::string describe_whole(Extents extents) {
  return std::string(element_name<T>()) + " values of shape " + to_text(extents);
}

/// Replaces the `size` elements at `write_here()` with their sums over the ranks.
template <class T, class Space>
void add_up_ranks(const Space& instance, const Channel& channel, const Collective& call, index_t size,
                  FunctionRef<T*()> write_here) {
  using Part = Tensor<T, Shape<dyn>, typename Space::memory_space>;
  const bool is_staged = needs_staging<Space>(channel);
  Part whole;
  Part parts;
  Part total;
  Pattern pattern;
  index_t length = 0;
  const auto scatter = [&] {
    whole = Part(make_view<typename Part::view_type>(call.operation, write_here(), Index<1>{size}));
    pattern = scatter_parts(channel, size);
    length = pattern.received.front().count;
    parts = new_tensor<Part>(instance, call.operation, "segue::mpi::delivered", shape(channel.size() * length));
    return Transfer<Space>(instance, whole, parts, is_staged);
  };
  const auto add_up = [&] {
    const auto by_rank = segue::reshape(parts, shape(channel.size(), length));
    total = segue::eval(instance, cast_unless_same<T>(segue::sum<0>(cast_unless_same<wide_t<T>>(by_rank))));
    pattern = gather_parts(channel, size);
    return Transfer<Space>(instance, total, whole, is_staged);
  };
  channel.agreed(call, scatter).run(instance, channel, pattern);
  channel.agreed(call, add_up).run(instance, channel, pattern);
}

struct OnChannel {
  std::shared_ptr<const Channel> shared_channel;

  const Channel& channel() const { return *shared_channel; }
};

/// The rule of a value that every rank has, and the exchange that it asks for.
struct Replicated : OnChannel {
  template <class W, class U, class X>
  auto gradient(const W& /*way*/, const U& u, const X& /*x*/) const {
    return exchanged<W>(*this, u.shape(), u);
  }

  template <class X>
  auto of(const X& x) const {
    return across("mpi::replicated", *this, stop_gradient(x), x);
  }

  template <class W, class U, class X>
  auto transposed(const W& /*way*/, const U& u, const X& /*x*/) const {
    return of(u);
  }

  template <class Space, class T>
  void run(const Space& instance, FunctionRef<void(T*)> write_part, Extents extents, T* result) const {
    const Collective call{"mpi::vjp, of replicated", 0, describe_whole<T>(extents)};
    add_up_ranks<T>(instance, channel(), call, checked_size(call.operation, extents),
                    [&] { return write_part(result), result; });
  }
};

/// The rule of a sum over the ranks, whose upstream is a value that every rank has.
struct SummedOverRanks : OnChannel {
  template <class W, class U, class X>
  auto gradient(const W& /*way*/, const U& u, const X& /*x*/) const {
    return Replicated{{*this}}.of(u);
  }
};

/// `make_here()` gives the node of this rank's part, and `Result` is the element type of the sum.
template <class Result, class Space, class Make>
auto sum_over_ranks(const Space& instance, const mpi::Communicator& comm, const char* operation,
                    const Make& make_here) {
  const ProfilingRegion region(operation);
  const Channel& channel = comm.channel();
  const auto here = channel.prepared(operation, make_here);
  using N = std::remove_const_t<decltype(here)>;
  const Collective call{operation, 0, describe_whole<Result>(here.extents()), has_users_code<N>};
  decltype(segue::eval(instance, here)) total;
  add_up_ranks<element_t<N>>(instance, channel, call, here.size(), [&] {
    total = segue::eval(instance, here);
    return total.data();
  });
  const auto finish = [&] {
    return tracked(operation, SummedOverRanks{{comm.shared_channel()}}, stored_as<Result>(instance, total), here);
  };
  if constexpr (std::is_same_v<element_t<N>, Result>) {
    return finish();
  } else {
    return channel.agreed(call, finish);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::mpi::inline SEGUE_TARGET {

/// A tensor of the sum of every rank's `e`, element by element, with the same bits on every rank. In a gradient each
/// rank's `e` gets the upstream, which must be the same on all: where the sum meets one rank's own data, pass it
/// through `replicated`.
template <detail::Executor Space, class E>
auto sum(const Space& instance, const Communicator& comm, const E& e) {
  SEGUE_REQUIRE_OPERAND("mpi::sum", "e", E)
  SEGUE_REQUIRE_ELEMENT("mpi::sum", "e", NumberOrBoolean, detail::element_t<E>)
  SEGUE_REQUIRE_SPACE("mpi::sum", Space, detail::node_t<const E&>)
  {
    using Result = detail::reducers::sum_t<detail::element_t<E>>;
    // Partial sums of 16-bit floats would lose digits, or overflow, so they travel as `float`.
    return detail::sum_over_ranks<Result>(
        detail::checked_runner(comm.channel(), "mpi::sum", instance), comm, "mpi::sum",
        [&] { return detail::cast_unless_same<detail::gradient_t<Result>>(detail::to_node(e)); });
  }
}

/// The same, on the default instance.
template <class Space = void, class E>
auto sum(const Communicator& comm, const E& e) {
  using Chosen = detail::SpaceFor<Space, const E&>;
  return mpi::sum(detail::checked_instance<Chosen>(comm.channel(), "mpi::sum"), comm, e);
}

/// `w`, of which every rank has a copy. Its gradient is the sum of all ranks' parts, with the same bits on each.
template <class W>
auto replicated(const Communicator& comm, const W& w) {
  SEGUE_REQUIRE_OPERAND("mpi::replicated", "w", W)
  SEGUE_REQUIRE_ELEMENT("mpi::replicated", "w", Real, detail::element_t<W>)
  {
    return detail::Replicated{{comm.shared_channel()}}.of(detail::checked_node(comm.channel(), "mpi::replicated", w));
  }
}

}  // namespace segue::mpi::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// A variable of a replicated value is replicated. A gradient ends at its variable, so the name goes inside.
template <detail::Tag Name, class T, class S, class... Below>
auto variable(const detail::Node<detail::op::Across<detail::Replicated>, T, S, Below...>& replicated) {
  return replicated.op().rule.of(segue::variable<Name>(detail::operand<1>(replicated)));
}

}  // namespace segue::inline SEGUE_TARGET
