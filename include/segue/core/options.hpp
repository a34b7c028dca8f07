#pragma once

#include <boost/hana/find_if.hpp>
#include <boost/hana/integral_constant.hpp>
#include <boost/hana/optional.hpp>
#include <boost/hana/tuple.hpp>
#include <segue/core/element.hpp>

namespace segue {
namespace detail {

namespace hana = boost::hana;

/// Each option is a bit, so that an operation names those it takes in one mask.
namespace option {
inline constexpr unsigned error = 1, drop = 2, fill = 4, unchecked = 8;
inline constexpr unsigned sum_repeats = 16, last_repeat = 32, refuse_repeats = 64;
inline constexpr unsigned empty_value = 128, any_order = 256, exclusive = 512;
inline constexpr unsigned periodic = 1024, within = 2048, each_pair_once = 4096;

inline constexpr unsigned on_bad_index = error | drop | fill | unchecked;
inline constexpr unsigned on_duplicate = sum_repeats | last_repeat | refuse_repeats;
inline constexpr unsigned for_gathers = error | fill | unchecked;
inline constexpr unsigned for_ids = error | drop | unchecked;
inline constexpr unsigned for_pairs = periodic | within | each_pair_once;
}  // namespace option

template <unsigned Bit, class Value = bool>
struct Option {
  Value value{};
};

template <class T>
inline constexpr unsigned option_bit = 0;
template <unsigned Bit, class Value>
inline constexpr unsigned option_bit<Option<Bit, Value>> = Bit;

template <class T>
concept AnyOption = option_bit<T> != 0;

template <unsigned Mask, class... Arguments>
inline constexpr bool has_option = (((option_bit<Arguments> & Mask) != 0) || ...);

template <unsigned Mask, class... Arguments>
inline constexpr int count_options = (0 + ... + ((option_bit<Arguments> & Mask) != 0 ? 1 : 0));

/// Whether these are all options of `Mask`, and none says what another has said.
template <unsigned Mask, class... Options>
inline constexpr bool takes_options =
    count_options<Mask, Options...> == sizeof...(Options) && count_options<option::on_bad_index, Options...> <= 1 &&
    count_options<option::on_duplicate, Options...> <= 1 && count_options<option::empty_value, Options...> <= 1 &&
    count_options<option::periodic, Options...> <= 1 && count_options<option::within, Options...> <= 1;

template <class O, class T>
inline constexpr bool option_suits = true;
template <unsigned Bit, class Value, class T>
  requires(Bit == option::fill || Bit == option::empty_value)
inline constexpr bool option_suits<Option<Bit, Value>, T> = Adoptable<Value, T>;

inline namespace SEGUE_TARGET {

/// The value of the option `Bit` as a `T`, or `otherwise`.
template <unsigned Bit, class T, class... Options>
T option_value(const char* operation, const T& otherwise, const Options&... options) {
  if constexpr (has_option<Bit, Options...>) {
    const auto is_wanted = []<class O>(const O&) { return hana::bool_c < option_bit<O> == Bit > ; };
    return adopt<T>(operation, hana::find_if(hana::make_tuple(options...), is_wanted)->value);
  } else {
    return otherwise;
  }
}

}  // namespace SEGUE_TARGET

/// What a node does about an index out of range.
enum class BadIndex {
  error,
  skip,       ///< A reduction drops the entry, and a gather reads its fill value.
  unchecked,  ///< There are none.
  by_space,   ///< `error` on the host and `skip` on a device.
  planned,    ///< The indices are a plan's, so only those of dropped entries are bad.
};

template <BadIndex Default, class... Options>
inline constexpr BadIndex bad_index_policy = has_option<option::error, Options...>                 ? BadIndex::error
                                             : has_option<option::drop | option::fill, Options...> ? BadIndex::skip
                                             : has_option<option::unchecked, Options...>           ? BadIndex::unchecked
                                                                                                   : Default;

}  // namespace detail

namespace on_bad_index {

/// Throw `IndexError`.
inline constexpr detail::Option<detail::option::error> error{};
/// Reductions, scatters and plans: skip the entry, as if it were not there.
inline constexpr detail::Option<detail::option::drop> drop{};
/// The caller vouches for the indices.
inline constexpr detail::Option<detail::option::unchecked> unchecked{};

/// Gathers: read `value`.
template <detail::Scalar S>
SEGUE_HOST_UNSHARED auto fill(const S& value) {
  return detail::Option<detail::option::fill, detail::scalar_t<S>>{detail::scalar_t<S>(value)};
}

}  // namespace on_bad_index

namespace on_duplicate {

inline constexpr detail::Option<detail::option::sum_repeats> sum{};
inline constexpr detail::Option<detail::option::last_repeat> last{};
inline constexpr detail::Option<detail::option::refuse_repeats> error{};

}  // namespace on_duplicate

/// What an empty segment gives. It takes no part in a segment that has entries.
template <detail::Scalar S>
SEGUE_HOST_UNSHARED auto empty_value(const S& value) {
  return detail::Option<detail::option::empty_value, detail::scalar_t<S>>{detail::scalar_t<S>(value)};
}

/// Gives up repeatable bits and accuracy at any length, for speed.
inline constexpr detail::Option<detail::option::any_order> any_order{};

/// A scan leaves each entry out of its own result.
inline constexpr detail::Option<detail::option::exclusive> exclusive{};

}  // namespace segue
