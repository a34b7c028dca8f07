#pragma once

// Reads what `explain` says.

#include <cstddef>
#include <segue/segue.hpp>
#include <string>
#include <string_view>

namespace support {

inline int occurrences(const std::string& text, std::string_view part) {
  int count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// The schedule of the first reduction by ids that evaluating `e` runs. It leaves out the kind of `tables`, which
/// may depend on the number of threads.
template <class E>
std::string schedule_of(const E& e) {
  const std::string text = segue::explain(e);
  const std::size_t begin = text.find(": ", text.find("schedules:\n")) + 2;
  return text.substr(begin, text.find_first_of(",\n", begin) - begin);
}

template <class E>
bool stores_nothing(const E& e) {
  return occurrences(segue::explain(e), "temporaries: none") == 1;
}

}  // namespace support
