#pragma once

#include <memory>
#include <segue/mpi/across.hpp>
#include <type_traits>
#include <utility>

namespace segue::detail {
inline namespace SEGUE_TARGET {

/// A tensor that a collective call has made of a variable. It stands for the node `N` in an expression, so a gradient
/// passes through it.
template <class Plain, class N>
class Tracked : public Plain {
 public:
  template <class Rule, class Source>
  Tracked(Name name, const Rule& rule, const Plain& value, const Source& source)
      : Plain(value), node_(across(name, rule, value, source, is_overwritten_)) {}

  /// Another tensor has another history, which this type cannot hold.
  template <class Other>
    requires(std::is_convertible_v<const Other&, Plain> && !std::is_same_v<Other, Tracked>)
  Tracked& operator=(const Other& other) {
    *this = Tracked(node_.name(), node_.op().rule, other, operand<1>(node_));
    note_overwritten();
    return *this;
  }

  void note_overwritten() const { *is_overwritten_ = true; }
  const Plain& plain() const { return *this; }

  /// All uses share one node, so their gradients are added up before they cross.
  friend N tensor_node(const Tracked& tracked) { return tracked.node_; }

 private:
  std::shared_ptr<bool> is_overwritten_ = std::make_shared<bool>(false);
  N node_;
};

/// `value`, which stays a plain tensor unless a gradient could want to pass through it.
template <class Rule, class Plain, class Source>
auto tracked([[maybe_unused]] Name name, [[maybe_unused]] const Rule& rule, const Plain& value,
             [[maybe_unused]] const Source& source) {
  if constexpr (has_variable<Source>) {
    return Tracked<Plain, decltype(across(name, rule, value, source))>(name, rule, value, source);
  } else {
    return value;
  }
}

}  // namespace SEGUE_TARGET

template <class Plain, class N>
inline constexpr bool is_tensor<Tracked<Plain, N>> = true;

}  // namespace segue::detail
