#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <segue/core/bits.hpp>
#include <segue/core/error.hpp>
#include <segue/core/index_rule.hpp>
#include <string>
#include <utility>
#include <vector>

namespace segue::detail {
namespace {

using Kind = IndexRule::Kind;

/// Sees an argument's elements in order, and throws at the first bad one.
class Inspector {
 public:
  explicit Inspector(const IndexRule& rule) : rule_(rule) {}

  void see(index_t position, index_t value) {
    const Element element{position, value};
    switch (rule_.kind) {
      case Kind::indices: return require_in_range(element);
      case Kind::ids: return see_id(element);
      case Kind::kept_ids: return is_in_range(element) ? require_order(element) : void();
      case Kind::plan_ids: return value >= 0 ? require_in_range(element) : void();
      case Kind::counts: return see_count(element);
      case Kind::offsets: return see_offset(element);
      case Kind::lengths: return see_length(element);
      case Kind::samples: return see_sample(element);
    }
  }

  [[noreturn]] void finish() const {
    if (beyond_inferred_limit_) require_in_range(*beyond_inferred_limit_);
    throw_error(rule_.operation, std::string(rule_.argument) + " changed while it was being read");
  }

 private:
  struct Element {
    index_t position;
    index_t value;
  };

  index_t axis(Element element) const { return element.position % rule_.coordinates; }
  index_t limit(Element element) const { return rule_.limits.at(static_cast<std::size_t>(axis(element))); }
  bool is_in_range(Element element) const { return in_range(element.value, limit(element)); }

  std::string describe(Element element) const {
    const std::string value =
        rule_.is_unsigned ? std::to_string(static_cast<std::uint64_t>(element.value)) : std::to_string(element.value);
    return std::string(rule_.argument) + " has the value " + value + " at position " +
           std::to_string(element.position / rule_.coordinates);
  }

  std::string valid_range(Element element) const {
    return "the valid range [0, " + std::to_string(limit(element)) + ")" +
           (rule_.coordinates > 1 ? " of axis " + std::to_string(axis(element)) : "");
  }

  void require_in_range(Element element) const {
    if (is_in_range(element)) return;
    throw IndexError(error_text(rule_.operation, describe(element) + ", outside " + valid_range(element)),
                     element.position / rule_.coordinates);
  }

  void require_order(Element element) {
    if (element.value < previous_) {
      throw IndexError(error_text(rule_.operation, describe(element) + ", after " + std::to_string(previous_) +
                                                       "; ids must never decrease within " + valid_range(element) +
                                                       ". For unsorted ids use " + unsorted_form()),
                       element.position);
    }
    previous_ = element.value;
  }

  std::string unsorted_form() const {
    const std::string operation = rule_.operation;
    for (const char* reducer : {"sum", "mean", "sqrt_n", "prod", "max", "min"}) {
      if (operation == std::string("segment_") + reducer) return "unsorted_" + operation + " or unsorted_segments";
    }
    return "a plan from unsorted_segments";
  }

  void see_id(Element element) {
    if (rule_.limit_is_inferred && element.value >= limit(element)) {
      if (!beyond_inferred_limit_) beyond_inferred_limit_ = element;
    } else {
      require_in_range(element);
    }
    require_order(element);
  }

  void see_count(Element element) const {
    if (element.value <= 1) return;
    throw_error(rule_.operation, std::string(rule_.argument) + " names " + describe_cell(element.position) + " " +
                                     std::to_string(element.value) + " times, which on_duplicate::error refuses");
  }

  std::string describe_cell(index_t cell) const {
    std::vector<index_t> at(rule_.cells.begin(), std::ranges::find(rule_.cells, 0));
    index_t rest = cell;
    for (index_t& coordinate : std::views::reverse(at)) {
      const index_t extent = std::exchange(coordinate, rest % coordinate);
      rest /= extent;
    }
    return at.size() > 1 ? to_text(at) + ", the row-major cell " + std::to_string(cell) + ","
                         : "the cell " + std::to_string(cell);
  }

  void see_sample(Element element) const {
    const auto sample = std::bit_cast<double>(element.value);
    const auto low = std::bit_cast<double>(rule_.limits[0]);
    const auto high = std::bit_cast<double>(rule_.limits[1]);
    if (is_finite(sample) && low <= sample && sample <= high) return;
    throw IndexError(
        error_text(rule_.operation, std::string(rule_.argument) + " has the value " + to_text(sample) +
                                        " at position " + std::to_string(element.position) +
                                        ", outside the valid range [" + to_text(low) + ", " + to_text(high) + "]"),
        element.position);
  }

  void see_offset(Element element) {
    if (element.position == 0 && element.value != 0) {
      throw_error(rule_.operation, describe(element) + ", but must start at 0");
    }
    if (element.value < previous_) {
      throw_error(rule_.operation, describe(element) + ", after " + std::to_string(previous_) +
                                       ", but must never decrease and must fit index_t");
    }
    previous_ = element.value;
  }

  void see_length(Element element) {
    if (element.value < 0 && !rule_.is_unsigned) {
      throw_error(rule_.operation, describe(element) + ", but a length must not be negative");
    }
    if (element.value < 0 || __builtin_add_overflow(total_, element.value, &total_)) {
      throw_error(rule_.operation, describe(element) + ", where their sum overflows index_t");
    }
  }

  IndexRule rule_;
  index_t previous_ = 0;
  index_t total_ = 0;
  std::optional<Element> beyond_inferred_limit_;
};

}  // namespace

void refuse(const IndexRule& rule, index_t count, ReadIndices read) {
  constexpr index_t block = index_t{1} << 16U;
  std::vector<index_t> values;
  Inspector inspector(rule);
  for (index_t position = 0; position < count;) {
    values.resize(static_cast<std::size_t>(smaller(block, count - position)));
    read(position, static_cast<index_t>(values.size()), values.data());
    for (const index_t value : values) inspector.see(position++, value);
  }
  inspector.finish();
}

}  // namespace segue::detail
