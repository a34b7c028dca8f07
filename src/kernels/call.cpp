#include <algorithm>
#include <segue/kernels/call.hpp>

namespace segue::detail {
namespace {

std::string section(const char* title, const std::vector<std::string>& lines) {
  std::string text = std::string(title) + (lines.empty() ? ": none\n" : ":\n");
  for (const std::string& line : lines) text.append("  ").append(line).append("\n");
  return text;
}

}  // namespace

void Trace::add_schedule(std::string_view operation, Schedule schedule) {
  schedules_.push_back(std::string(operation).append(": ").append(to_text(schedule)));
}

void Trace::add_kernel(std::string_view label, std::string_view method) {
  kernels_.push_back(std::string(label).append(": ").append(method));
}

void Trace::add_temporary(std::string_view label, std::size_t bytes) {
  temporaries_.push_back(std::string(label) + ": " + std::to_string(bytes) + " bytes");
}

std::string Trace::text() const {
  return section("schedules", schedules_) + section("kernels", kernels_) + section("temporaries", temporaries_);
}

Call::~Call() = default;

Schedule Call::schedule_for(const char* operation, const ReductionSizes& sizes) {
  const Schedule schedule = choose_schedule(sizes);
  if (trace_ != nullptr) trace_->add_schedule(operation, schedule);
  return schedule;
}

bool Call::will_run(const Label& label) {
  if (trace_ != nullptr) trace_->add_kernel(label.text(), label.method);
  return trace_ == nullptr;
}

Buffer<void> Call::scratch_bytes(const char* label, index_t rows, index_t width, std::size_t element_bytes) {
  const std::size_t bytes = checked_bytes(label, std::array{rows, width}, element_bytes);
  if (bytes == 0) return {};
  const std::string text = std::string("segue::") + label;
  if (trace_ == nullptr) return allocate(text, static_cast<index_t>(bytes));
  trace_->add_temporary(text, bytes);
  return {};
}

void Call::forget() {
  for (auto& [key, value] : memory_) key = {};
}

const void* Call::find(const Key& key) const {
  const auto found = std::ranges::find(memory_, key, &std::pair<Key, Owner>::first);
  return key.address == nullptr || found == memory_.end() ? nullptr : found->second.get();
}

const void* Call::keep(const Key& key, Owner value) { return memory_.emplace_back(key, std::move(value)).second.get(); }

}  // namespace segue::detail
