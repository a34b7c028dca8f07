#pragma once

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <utility>
#include <vector>

namespace segue::detail {

/// The values of the last `Capacity` keys that any thread has asked for.
template <class Key, class Value, std::size_t Capacity>
class RecentlyUsed {
 public:
  template <class Make>
  Value get(const Key& key, const Make& make) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(oldest_first_, key, &std::pair<Key, Value>::first);
    if (found != oldest_first_.end()) {
      std::rotate(found, found + 1, oldest_first_.end());
    } else {
      if (oldest_first_.size() == Capacity) oldest_first_.erase(oldest_first_.begin());
      oldest_first_.emplace_back(key, make());
    }
    return oldest_first_.back().second;
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    oldest_first_.clear();
  }

 private:
  std::mutex mutex_;
  std::vector<std::pair<Key, Value>> oldest_first_;
};

}  // namespace segue::detail
