// The worker's end of the line protocol that driver/worker.py describes.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace bench {

using Extents = std::vector<std::int64_t>;

template <class T>
std::string type_name() {
  return (std::is_floating_point_v<T> ? "float" : "int") + std::to_string(8 * sizeof(T));
}

struct Input {
  std::string type;
  Extents extents;
  std::shared_ptr<const void> mapping;
  std::size_t bytes = 0;
  // How a worker is to hold the values. The file is always row-major.
  std::string layout = "right";

  template <class T>
  std::span<const T> values() const {
    if (type != type_name<T>()) throw std::invalid_argument("an input of " + type + " was read as " + type_name<T>());
    return {static_cast<const T*>(mapping.get()), bytes / sizeof(T)};
  }
};

struct Problem {
  std::int64_t size = 0;
  std::map<std::string, Input> inputs;
};

struct Output {
  std::string type;
  Extents extents;
  std::function<void(const std::string& path)> save;
};

struct Result {
  double seconds = 0;
  std::vector<Output> outputs;
};

using Call = std::function<Result()>;
using Calls = std::map<std::string, Call>;
// Does whatever is not to be timed, and returns the calls to time.
using Operation = std::function<Calls(const Problem&)>;

// Times `compute`. Describing its value and freeing it come after the timing.
template <class Compute, class Describe>
Call timed(const Compute& compute, const Describe& describe) {
  return [=] {
    const auto start = std::chrono::steady_clock::now();
    const auto value = compute();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    return Result{elapsed.count(), describe(value)};
  };
}

void write_file(const std::string& path, std::span<const std::byte> bytes);

// Answers commands until the input ends, and returns the process's exit status. `release` frees the memory that
// the side keeps for reuse, which would hide a call's peak.
int serve(const std::string& version, const std::map<std::string, Operation>& operations, void (*release)() = nullptr);

}  // namespace bench
