#pragma once

#include <segue/grad/paths.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

template <class N>
using IsUsersCode = std::bool_constant<is_users<op_t<N>> || is_entry_function<op_t<N>>>;

/// Whether evaluating these operands calls a function of the user's, which may throw anything.
template <class... X>
inline constexpr bool has_users_code = (any_node<IsUsersCode, node_t<const X&>> || ...);

}  // namespace segue::detail::inline SEGUE_TARGET
