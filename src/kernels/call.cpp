#include <algorithm>
#include <segue/kernels/call.hpp>

namespace segue::detail {
namespace {

constexpr std::size_t bytes_worth_forgetting = 1 << 18;
/// Each value lengthens every search, so even a small one counts.
constexpr std::size_t bytes_for_a_value = bytes_worth_forgetting / 64;

std::string section(const char* title, const std::vector<std::string>& lines) {
  std::string text = std::string(title) + (lines.empty() ? ": none\n" : ":\n");
  for (const std::string& line : lines) text.append("  ").append(line).append("\n");
  return text;
}

}  // namespace

std::string Trace::text() const {
  return section("schedules", schedules) + section("kernels", kernels) + section("temporaries", temporaries);
}

Call::~Call() = default;

Schedule Call::schedule_for(const char* operation, const ReductionSizes& sizes, FitStretches fit_stretches) {
  const Schedule schedule = choose_schedule(sizes, is_dry_run() ? FitStretches{} : fit_stretches);
  note_schedule(operation, schedule);
  return schedule;
}

void Call::note_schedule(const char* operation, Schedule schedule) {
  if (is_dry_run()) trace_->schedules.push_back(std::string(operation) + ": " + to_text(schedule));
}

bool Call::will_run(const Label& label) {
  if (is_dry_run()) trace_->kernels.push_back(label.text() + ": " + label.method);
  return !is_dry_run();
}

Buffer<void> Call::scratch_bytes(const char* label, index_t rows, index_t width, std::size_t element_bytes) {
  const std::size_t bytes = checked_bytes(label, std::array{rows, width}, element_bytes);
  if (bytes == 0) return {};
  recent_bytes_ += bytes;
  const std::string text = std::string("segue::") + label;
  if (!is_dry_run()) return allocate(text, static_cast<index_t>(bytes));
  trace_->temporaries.push_back(text + ": " + std::to_string(bytes) + " bytes");
  return {};
}

void Call::forget() {
  for (Remembered& entry : memory_) entry.key = {};
}

bool Call::forget_unused(std::size_t first) {
  if (recent_bytes_ < bytes_worth_forgetting) return false;
  catch_up();
  recent_bytes_ = 0;
  const auto begin = memory_.begin() + static_cast<std::ptrdiff_t>(first);
  memory_.erase(std::remove_if(begin, memory_.end(), [](const Remembered& entry) { return !entry.is_recent; }),
                memory_.end());
  for (Remembered& entry : memory_) entry.is_recent = false;
  return true;
}

const void* Call::find(const Key& key, const char* type) const {
  for (const Remembered& entry : memory_) {
    if (key.address == nullptr || entry.key != key || entry.type != type) continue;
    entry.is_recent = true;
    return entry.value.get();
  }
  return nullptr;
}

const void* Call::keep(const Key& key, const char* type, Owner value) {
  recent_bytes_ += bytes_for_a_value;
  memory_.push_back({key, type, std::move(value)});
  return memory_.back().value.get();
}

}  // namespace segue::detail
