#pragma once

// Reverse mode inside `rowwise`.
//
// A number has one slope, by one place of a tape. A function of one such number only changes the slope. Where two meet,
// the tape gets a new place, which notes their places and slopes. Walking it backwards gives the gradients.
//
// The user's function cannot branch on a value. So once it is inlined every place is a constant, and the compiler keeps
// the tape in registers.

#include <memory>
#include <segue/grad/dual.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

/// A number with no flags, which would pad it by a whole pack.
template <class Number>
struct Bare {
  Number number;
  SEGUE_INLINE void set(const Number& given) { number = given; }
  SEGUE_INLINE Number get() const { return number; }
};

template <class Value>
struct Bare<Dual<Value, Fixed<1>>> {
  Bare<Value> value;
  Bare<Value> slope;

  SEGUE_INLINE void set(const Dual<Value, Fixed<1>>& given) {
    value.set(given.value);
    slope.set(given.slopes[0]);
  }

  SEGUE_INLINE auto get() const {
    auto number = Dual<Value, Fixed<1>>::of(value.get());
    number.slopes[0] = slope.get();
    number.varies = true;
    return number;
  }
};

/// Where two numbers have met: the slopes by each, and the upstream of their result.
template <class Number>
struct Junction {
  Bare<Number> slopes[2];
  Bare<Number> upstream;
};

/// What a tape may take of a thread's stack, if the compiler leaves it there.
inline constexpr index_t max_tape_bytes = 48 << 10;
/// A compiler takes minutes to unroll a longer one.
inline constexpr index_t max_tape_length = 512;

/// Room for `Capacity` items on the stack, or if that is 0 for any number on the heap.
template <class T, int Capacity>
struct Storage {
  T items[static_cast<std::size_t>(Capacity)];
  SEGUE_INLINE explicit Storage(int /*capacity*/) {}
};

template <class T>
struct Storage<T, 0> {
  std::unique_ptr<T[]> items;
  explicit Storage(int capacity) : items(std::make_unique_for_overwrite<T[]>(static_cast<std::size_t>(capacity))) {}
};

/// The first places are those of the inputs.
template <class Number>
struct EntryTape {
  Junction<Number>* junctions;
  /// For each junction, the places of its two numbers.
  Array<int, 2>* sources;
  int capacity;
  /// It counts on past the capacity.
  int length;

  SEGUE_INLINE void clear(int place) { junctions[place].upstream.set(Number::constant(absent())); }

  template <class Factor>
  SEGUE_INLINE int join(int first, const Factor& by_first, int second, const Factor& by_second) {
    if (length < capacity) {
      junctions[length].slopes[0].set(cast_upstream<element_t<Number>>(by_first));
      junctions[length].slopes[1].set(cast_upstream<element_t<Number>>(by_second));
      sources[length][0] = first;
      sources[length][1] = second;
      clear(length);
    }
    if constexpr (sizeof(element_t<Factor>) > sizeof(element_t<Number>)) capacity = 0;
    return length++;
  }

  /// A place for a function of one number.
  template <class Factor>
  SEGUE_INLINE int extend(int source, const Factor& slope) {
    return join(source, cast_upstream<element_t<Number>>(slope), source, Number::constant(absent()));
  }

  SEGUE_INLINE void pass(int place, const Number& upstream, const Number& slope) {
    Bare<Number>& total = junctions[place].upstream;
    total.set(total.get() + chain<Zeros::marked>(upstream, slope));
  }

  SEGUE_INLINE void pass_through(int place) {
    const Junction<Number>& junction = junctions[place];
    Number upstream = junction.upstream.get();
    pass(sources[place][0], upstream, junction.slopes[0].get());
    pass(sources[place][1], upstream, junction.slopes[1].get());
  }

  template <int Capacity>
  SEGUE_INLINE void sweep(int inputs) {
    const int end = length;
#ifdef __CUDA_ARCH__
    // nvcc learns the length too late to unroll a loop of it.
    unrolled<Capacity>([&](int back) SEGUE_INLINE_LAMBDA {
      const int place = Capacity - 1 - back;
      if (place < end && place >= inputs) pass_through(place);
    });
#else
    if (Capacity > 0 && __builtin_constant_p(end)) {
      SEGUE_UNROLL_FULLY
      for (int place = end - 1; place >= inputs; --place) pass_through(place);
    } else {
      for (int place = end - 1; place >= inputs; --place) pass_through(place);
    }
#endif
  }
};

template <class Value, class Tape>
struct Taped : Carrier<Taped<Value, Tape>, Value, 1> {
  SEGUE_INLINE_COPIES(Taped);
  using Taped::Carrier::operator=;

  Tape* tape;
  int place;

  SEGUE_INLINE static Taped of(const Value& given) {
    Taped result = Taped::Carrier::of(given);
    result.tape = nullptr;
    result.place = 0;
    return result;
  }

  template <class Argument>
  SEGUE_INLINE void add(const typename Taped::Slopes& more, const Argument& argument) {
    if constexpr (sizeof(element_t<Argument>) > sizeof(float) && sizeof(element_t<Value>) <= sizeof(float)) {
      // The slope of a float by a double may lie outside the range of floats, so the tape takes it.
      tape = argument.tape;
      place = tape->extend(argument.place, argument.slopes[0]);
      this->slopes[0] = 1;
    } else if (!this->varies) {
      this->slopes = more;
      tape = argument.tape;
      place = argument.place;
    } else if (place == argument.place) {
      this->slopes += more;
    } else {
      place = tape->join(place, this->slopes[0], argument.place, more[0]);
      this->slopes[0] = 1;
    }
  }
};

template <class Value, class Tape>
struct EntryTraits<Taped<Value, Tape>> : CarrierTraits<Taped, Value, Tape> {};

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE
