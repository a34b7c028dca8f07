#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <segue/core/find_fault.hpp>
#include <string>
#include <utility>
#include <vector>

namespace segue::detail {
namespace {

using Kind = IndexSpec::Kind;

std::string sample_text(index_t bits) { return to_text(std::bit_cast<double>(bits)); }

std::string describe_element(const IndexSpec& spec, const Fault& fault) {
  const std::string value = spec.kind == Kind::samples ? sample_text(fault.value)
                            : spec.is_unsigned         ? std::to_string(static_cast<std::uint64_t>(fault.value))
                                                       : std::to_string(fault.value);
  return std::string(spec.argument) + " has the value " + value + " at position " +
         std::to_string(fault.position / spec.coordinates);
}

std::string describe_range(const IndexSpec& spec, const Fault& fault) {
  if (spec.kind == Kind::samples)
    return "the valid range [" + sample_text(spec.limits[0]) + ", " + sample_text(spec.limits[1]) + "]";
  const index_t axis = fault.position % spec.coordinates;
  return "the valid range [0, " + std::to_string(spec.limits.at(static_cast<std::size_t>(axis))) + ")" +
         (spec.coordinates > 1 ? " of axis " + std::to_string(axis) : "");
}

std::string describe_cell(const IndexSpec& spec, index_t cell) {
  std::vector<index_t> at(spec.cells.begin(), std::ranges::find(spec.cells, 0));
  if (at.size() < 2) return "the cell " + std::to_string(cell);
  index_t rest = cell;
  for (index_t& coordinate : std::views::reverse(at)) {
    const index_t extent = std::exchange(coordinate, rest % coordinate);
    rest /= extent;
  }
  return to_text(at) + ", the row-major cell " + std::to_string(cell) + ",";
}

std::string describe(const IndexSpec& spec, const Fault& fault) {
  const bool is_alone = fault.cause == Fault::Cause::value;
  const std::string element = describe_element(spec, fault);
  const std::string after = ", after " + std::to_string(fault.previous);
  switch (spec.kind) {
    case Kind::counts:
      return std::string(spec.argument) + " names " + describe_cell(spec, fault.position) + " " +
             std::to_string(fault.value) + " times, which on_duplicate::error refuses";
    case Kind::offsets:
      return element + (is_alone ? ", but must start at 0" : after + ", but must never decrease and must fit index_t");
    case Kind::lengths:
      return element + (is_alone && !spec.is_unsigned ? ", but a length must not be negative"
                                                      : ", where their sum overflows index_t");
    case Kind::keys:
      return std::string(spec.argument) + " must be sorted, with any NaN last, but falls at position " +
             std::to_string(fault.position);
    case Kind::kept:
      return std::string(spec.argument) + " now keeps " + std::to_string(fault.value) + " entries, but kept " +
             std::to_string(spec.limits[0]) + " when the expression was built; build it again";
    default:
      if (is_alone && spec.limit_is_inferred && fault.value >= 0) {
        return element + ", outside " + describe_range(spec, fault) +
               ", which was read from it when the expression was built; give the size, or build it again";
      }
      if (is_alone) return element + ", outside " + describe_range(spec, fault);
      return element + after + "; ids must never decrease within " + describe_range(spec, fault) +
             ". For unsorted ids use " +
             (spec.has_unsorted_form ? std::string("unsorted_") + spec.operation + " or " : "a plan from ") +
             "unsorted_segments";
  }
}

}  // namespace

void throw_fault(const IndexSpec& spec, const Fault& fault) {
  if (fault.cause == Fault::Cause::none)
    throw FailedCheck(error_text(spec.operation, std::string(spec.argument) + " changed while it was being read"));
  const std::string message = error_text(spec.operation, describe(spec, fault));
  if (spec.kind == Kind::counts || spec.kind == Kind::offsets || spec.kind == Kind::lengths) throw FailedCheck(message);
  throw IndexError(message, fault.position / spec.coordinates);
}

void refuse(const IndexSpec& spec, index_t count, FunctionRef<index_t(index_t)> element) {
  Reading reading = Reading::of_nothing(spec);
  reading.read(spec, 0, count, element);
  throw_fault(spec, reading.first_fault());
}

}  // namespace segue::detail
