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

using Kind = IndexRule::Kind;

std::string sample_text(index_t bits) { return to_text(std::bit_cast<double>(bits)); }

std::string describe_element(const IndexRule& rule, const Fault& fault) {
  const std::string value = rule.kind == Kind::samples ? sample_text(fault.value)
                            : rule.is_unsigned         ? std::to_string(static_cast<std::uint64_t>(fault.value))
                                                       : std::to_string(fault.value);
  return std::string(rule.argument) + " has the value " + value + " at position " +
         std::to_string(fault.position / rule.coordinates);
}

std::string describe_range(const IndexRule& rule, const Fault& fault) {
  if (rule.kind == Kind::samples)
    return "the valid range [" + sample_text(rule.limits[0]) + ", " + sample_text(rule.limits[1]) + "]";
  const index_t axis = fault.position % rule.coordinates;
  return "the valid range [0, " + std::to_string(rule.limits.at(static_cast<std::size_t>(axis))) + ")" +
         (rule.coordinates > 1 ? " of axis " + std::to_string(axis) : "");
}

std::string describe_cell(const IndexRule& rule, index_t cell) {
  std::vector<index_t> at(rule.cells.begin(), std::ranges::find(rule.cells, 0));
  if (at.size() < 2) return "the cell " + std::to_string(cell);
  index_t rest = cell;
  for (index_t& coordinate : std::views::reverse(at)) {
    const index_t extent = std::exchange(coordinate, rest % coordinate);
    rest /= extent;
  }
  return to_text(at) + ", the row-major cell " + std::to_string(cell) + ",";
}

std::string unsorted_form(const std::string& operation) {
  for (const char* reducer : {"sum", "mean", "sqrt_n", "prod", "max", "min"}) {
    if (operation == std::string("segment_") + reducer) return "unsorted_" + operation + " or unsorted_segments";
  }
  return "a plan from unsorted_segments";
}

std::string describe(const IndexRule& rule, const Fault& fault) {
  const bool is_alone = fault.cause == Fault::Cause::value;
  const std::string element = describe_element(rule, fault);
  const std::string after = ", after " + std::to_string(fault.previous);
  switch (rule.kind) {
    case Kind::counts:
      return std::string(rule.argument) + " names " + describe_cell(rule, fault.position) + " " +
             std::to_string(fault.value) + " times, which on_duplicate::error refuses";
    case Kind::offsets:
      return element + (is_alone ? ", but must start at 0" : after + ", but must never decrease and must fit index_t");
    case Kind::lengths:
      return element + (is_alone && !rule.is_unsigned ? ", but a length must not be negative"
                                                      : ", where their sum overflows index_t");
    case Kind::kept:
      return std::string(rule.argument) + " now keeps " + std::to_string(fault.value) + " entries, but kept " +
             std::to_string(rule.limits[0]) + " when the expression was built; build it again";
    default:
      if (is_alone && rule.limit_is_inferred && fault.value >= 0) {
        return element + ", outside " + describe_range(rule, fault) +
               ", which was read from it when the expression was built; give the size, or build it again";
      }
      if (is_alone) return element + ", outside " + describe_range(rule, fault);
      return element + after + "; ids must never decrease within " + describe_range(rule, fault) +
             ". For unsorted ids use " + unsorted_form(rule.operation);
  }
}

}  // namespace

void throw_fault(const IndexRule& rule, const Fault& fault) {
  if (fault.cause == Fault::Cause::none)
    throw FailedCheck(error_text(rule.operation, std::string(rule.argument) + " changed while it was being read"));
  const std::string message = error_text(rule.operation, describe(rule, fault));
  if (rule.kind == Kind::counts || rule.kind == Kind::offsets || rule.kind == Kind::lengths) throw FailedCheck(message);
  throw IndexError(message, fault.position / rule.coordinates);
}

void refuse(const IndexRule& rule, index_t count, ReadIndices read) {
  constexpr index_t block = index_t{1} << 16U;
  std::vector<index_t> values(static_cast<std::size_t>(smaller(block, count)));
  throw_fault(rule, find_fault(rule, 0, count, [&](index_t position) {
                if (position % block == 0) read(position, smaller(block, count - position), values.data());
                return values[static_cast<std::size_t>(position % block)];
              }));
}

}  // namespace segue::detail
