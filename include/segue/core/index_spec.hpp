#pragma once

#include <array>
#include <segue/core/error.hpp>
#include <segue/core/function_ref.hpp>
#include <segue/core/index.hpp>

namespace segue::detail {

/// What an index argument must satisfy. Kernels only notice that it does not; `refuse` finds out where and why.
struct IndexSpec {
  enum class Kind {
    indices,   ///< Each within its limit.
    ids,       ///< Within the limit, and never decreasing.
    kept_ids,  ///< Those within the limit never decrease.
    plan_ids,  ///< Below the limit. Negative ones mark dropped entries.
    counts,    ///< How often each cell of `cells` is named: at most once.
    offsets,   ///< From 0, and never decreasing.
    lengths,   ///< Not negative, with a sum that fits `index_t`.
    kept,      ///< How many ids are not dropped: as many as the limit, for which the result was given room.
    samples,   ///< The bits of a `double` that lies between the first two limits, which are such bits too.
    keys,      ///< They are ordered as some numbers are, and never decrease.
  };

  const char* operation;
  const char* argument;
  Kind kind;
  /// One limit for each coordinate. Element `i` is held to `limits[i % coordinates]`.
  std::array<index_t, max_rank> limits;
  int coordinates = 1;
  /// The limit was read from the ids. If they must rise, a larger id before the last is a fault of order, not of range.
  bool limit_is_inferred = false;
  /// Values that read as negative are huge.
  bool is_unsigned = false;
  /// The extents that a row-major cell stands within, and then zeros.
  std::array<index_t, max_rank> cells{};
  /// The operation has a form for ids in any order, which an error can recommend.
  bool has_unsorted_form = false;
};

/// The first element that does not meet a spec.
struct Fault {
  enum class Cause {
    none,
    value,    ///< It is wrong by itself.
    sequence  ///< It is wrong after those before it.
  };

  Cause cause = Cause::none;
  index_t position = 0;
  index_t value = 0;
  index_t previous = 0;
};

/// What a check throws for a value that is not an index.
class FailedCheck : public Error {
 public:
  using Error::Error;
};

/// Throws an `IndexError` or a `FailedCheck`.
[[noreturn]] void throw_fault(const IndexSpec& spec, const Fault& fault);

/// Throws for the first of `count` elements that does not meet the spec. It asks for them in order, from 0.
[[noreturn]] void refuse(const IndexSpec& spec, index_t count, FunctionRef<index_t(index_t position)> element);

}  // namespace segue::detail
