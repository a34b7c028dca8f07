#include <segue/core/owner.hpp>

namespace segue::detail {

Owner::Owner() noexcept = default;
Owner::Owner(const Owner&) noexcept = default;
Owner::Owner(Owner&&) noexcept = default;
Owner& Owner::operator=(const Owner&) noexcept = default;
Owner& Owner::operator=(Owner&&) noexcept = default;
Owner::~Owner() = default;

Owner::Owner(const void* object, void (*deleter)(const void*)) : object_(object, deleter) {}

}  // namespace segue::detail
