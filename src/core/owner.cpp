#include <segue/core/owner.hpp>

namespace segue::detail {

Owner::Count::Count(void (*destroy_box)(const Count*)) noexcept : destroy(destroy_box) {}

Owner::Owner() noexcept = default;

Owner::Owner(const Count* count, const void* object) noexcept : count_(count), object_(object) {}

Owner::Owner(const Owner& other) noexcept : count_(other.count_), object_(other.object_) {
  if (count_ != nullptr) count_->owners.fetch_add(1, std::memory_order_relaxed);
}

Owner::Owner(Owner&& other) noexcept
    : count_(std::exchange(other.count_, nullptr)), object_(std::exchange(other.object_, nullptr)) {}

Owner& Owner::operator=(Owner other) noexcept {
  std::swap(count_, other.count_);
  std::swap(object_, other.object_);
  return *this;
}

Owner::~Owner() {
  if (count_ != nullptr && count_->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) count_->destroy(count_);
}

}  // namespace segue::detail
