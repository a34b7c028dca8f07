#pragma once

// The gradient of a gather is a sum on the same route, and the reverse.

#include <memory>
#include <segue/mpi/across.hpp>
#include <segue/mpi/slots.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class MemorySpace, class Counting>
struct OnRoute {
  std::shared_ptr<const RouteState<MemorySpace>> route;
  Counting counting;

  const Channel& channel() const { return route->channel(); }

  template <class T>
  Collective call(Name name, Extents rows) const {
    return {name, route->number, describe_rows<T>(rows)};
  }
};

template <class MemorySpace, class Counting>
struct FromOwners;

/// From a row for each slot to this rank's rows, which are the sums over all ranks.
template <class MemorySpace, class Counting = AllCount>
struct ToOwners : OnRoute<MemorySpace, Counting> {
  template <class W, class U>
  auto of(const U& slots) const {
    return exchanged<W>(*this, with_rows(slots, this->route->rows.count()), slots);
  }

  template <class W, class U, class X>
  auto transposed(const W& /*way*/, const U& u, const X& /*x*/) const {
    return FromOwners<MemorySpace, Counting>{{*this}}.template of<W>(u);
  }

  /// As the rule of a gather, whose value is the slots.
  template <class W, class U, class X>
  auto gradient(const W& /*way*/, const U& u, const X& /*x*/) const {
    return of<W>(u);
  }

  template <class Space, class T>
  void run(const Space& instance, FunctionRef<void(T*)> write_slots, Extents extents, T* result) const {
    using Slots = Matrix<T, typename Space::memory_space>;
    const RouteState<MemorySpace>& state = *this->route;
    const Slots own = matrix_at<typename Space::memory_space>(result, state.rows.count(), extents);
    const auto make_slots = [&] {
      auto slots = new_tensor<Slots>(instance, crossing_name, "segue::mpi::slots", with_rows(own, state.slot_count()));
      write_slots(slots.data());
      clear_others(instance, slots, this->counting, 0);
      return slots;
    };
    const auto add_up = [&](const Slots& slots, const Slots& delivered) {
      clear_others(instance, delivered, this->counting, state.slot_count());
      merge_delivered<Routed::sum>(instance, state, slots, delivered);
      segue::assign(instance, own, rows_in(slots, state.own()));
    };
    deliver_remote_slots(instance, state, this->template call<T>("mpi::vjp, to owners", extents), make_slots, add_up);
  }
};

/// From this rank's rows to a row for each slot.
template <class MemorySpace, class Counting = AllCount>
struct FromOwners : OnRoute<MemorySpace, Counting> {
  template <class W, class U>
  auto of(const U& own) const {
    return exchanged<W>(*this, with_rows(own, this->route->slot_count()), own);
  }

  template <class W, class U, class X>
  auto transposed(const W& /*way*/, const U& u, const X& /*x*/) const {
    return ToOwners<MemorySpace, Counting>{{*this}}.template of<W>(u);
  }

  template <class Space, class T>
  void run(const Space& instance, FunctionRef<void(T*)> write_own, Extents extents, T* result) const {
    const RouteState<MemorySpace>& state = *this->route;
    auto slots = matrix_at<typename Space::memory_space>(result, state.slot_count(), extents);
    const auto make_slots = [&] {
      write_own(result + state.below * slots.extent(1));
      return slots;
    };
    fill_remote_slots(instance, state, this->template call<T>("mpi::vjp, from owners", extents), make_slots,
                      this->counting);
    clear_others(instance, rows_in(slots, state.own()), this->counting, state.below);
  }
};

/// The rule of a reduction, from this rank's rows to its entries.
template <Routed Kind, class MemorySpace, class Counting>
struct ReducedOnRoute : OnRoute<MemorySpace, Counting> {
  template <class W, class U, class A>
  auto gradient(const W& /*way*/, const U& u, [[maybe_unused]] const A& a) const {
    using T = element_t<U>;
    const auto& plan = this->route->by_slot;
    const auto spread = [&](const auto& own) {
      return segue::gather(FromOwners<MemorySpace, Counting>{{*this}}.template of<W>(own), plan);
    };
    if constexpr (Kind == Routed::sum) {
      return spread(u);
    } else if constexpr (Kind == Routed::mean) {
      return spread(u / along_rows<U::rank>(segue::cast<T>(this->route->own_counts)));
    } else {
      // An entry wins if it leads its rank's, and that rank's partial result counts.
      const auto data = stop_gradient(a);
      const auto leaders = segue::gather(reduce_as<Kind, T>(data, plan, 0), plan);
      const auto leads = apply_node<bool>("wins", fn::EqualOrNan{}, data, leaders);
      const auto ties = ToOwners<MemorySpace, Counting>{{*this}}.template of<Way<Marks::none>>(
          segue::segment_sum(cast<T>(leads), plan));
      return where(leads, spread(u / maximum(ties, 1)), W::nothing());
    }
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET
