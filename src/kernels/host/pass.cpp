#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <numeric>
#include <segue/kernels/host/cuts.hpp>
#include <segue/kernels/host/pass.hpp>
#include <vector>

namespace segue::detail {
namespace {

/// All the buffers of a block fit the first-level cache.
constexpr index_t block_bytes = 24576;

struct alignas(64) Line {
  std::array<std::byte, 64> bytes;
};

constexpr index_t lines_for(index_t bytes) { return ceil_div(bytes, index_t{sizeof(Line)}); }

/// One worker's buffers. They grow, since a segment that is not cut must fit in whole.
class Buffers {
 public:
  void* const* with_room(index_t rows, std::span<const index_t> row_bytes) {
    if (rows <= rows_) return starts_.data();
    index_t lines = 0;
    for (const index_t bytes : row_bytes) lines += lines_for(rows * bytes) + 1;
    memory_ = std::make_unique_for_overwrite<Line[]>(static_cast<std::size_t>(lines));
    starts_.resize(row_bytes.size());
    for (std::size_t i = 0, used = 0; i < row_bytes.size(); ++i) {
      starts_[i] = &memory_[used];
      used += static_cast<std::size_t>(lines_for(rows * row_bytes[i]) + 1);
    }
    rows_ = rows;
    return starts_.data();
  }

 private:
  index_t rows_ = 0;
  std::unique_ptr<Line[]> memory_;
  std::vector<void*> starts_;
};

class RunningPass : Pass {
 public:
  RunningPass(HostCall& call, const Pass& pass)
      : Pass(pass),
        cuts_(cut_evenly(grouping, smaller(tasks_for(size(), work), larger(max_tasks / strips, 1)), granule)),
        slots_(2 * std::ranges::count_if(cuts_, &Cut::is_inside)),
        buffers_(static_cast<std::size_t>(produce ? smaller(call.workers(), tasks()) : 0)) {
    for (const Ending* ending : endings) slot_bytes_ = larger(slot_bytes_, ending->bytes_of_totals);
    // Totals of different types must each be aligned.
    if (endings.size() > 1) slot_bytes_ = lines_for(slot_bytes_) * index_t{sizeof(Line)};
    if (slots_ > 0) totals_ = call.scratch<char>("pieces", slots_ * std::ssize(endings), slot_bytes_);
    if (const index_t bytes = std::reduce(row_bytes.begin(), row_bytes.end()); bytes > 0)
      block_rows_ = std::clamp<index_t>(block_bytes / bytes, 1, block_rows_);
  }

  index_t tasks() const { return (std::ssize(cuts_) - 1) * strips; }
  index_t folds() const { return totals_.data != nullptr ? strips : 0; }

  void run_task(index_t task, int worker) {
    const Cut* const cut = cuts_.data() + task / strips;
    const index_t strip = task % strips;
    index_t segment = cut[0].segment;
    if (cut[0].is_inside())
      run_piece(worker, strip, cut[0].position, smaller(grouping.begin(++segment), cut[1].position), cut[0].slot + 1);
    while (segment < cut[1].segment) {
      const index_t first = grouping.begin(segment);
      const index_t end =
          grouping.segment_at(first + block_rows_, segment + 1, smaller(cut[1].segment, segment + block_rows_));
      run_block(worker, {{segment, end - segment}, {first, grouping.begin(end) - first}, strip}, Cut::between_segments);
      segment = end;
    }
    if (cut[1].is_inside() && segment == cut[1].segment)
      run_piece(worker, strip, grouping.begin(segment), cut[1].position, cut[1].slot);
  }

  /// Combines the pieces of each long segment, in order.
  void fold(index_t strip) const {
    index_t first = 0;
    for (const Cut* cut = cuts_.data(); cut != &cuts_.back(); ++cut) {
      if (!cut->is_inside()) continue;
      if (!cut[-1].is_inside() || cut[-1].segment != cut->segment) first = cut->slot;
      for (std::size_t i = 0; i < endings.size(); ++i) {
        endings[i]->merge(strip, totals_at(first, i), totals_at(cut->slot + 1, i));
        if (cut[1].segment != cut->segment) endings[i]->finish(strip, totals_at(first, i), cut->segment);
      }
    }
  }

 private:
  index_t size() const { return grouping.entries + grouping.segments; }
  char* totals_at(index_t slot, std::size_t ending) const {
    return totals_.data + (slot + static_cast<index_t>(ending) * slots_) * slot_bytes_;
  }

  void run_piece(int worker, index_t strip, index_t begin, index_t end, index_t slot) {
    for_each_part({begin, end - begin}, ceil_div(block_rows_, granule) * granule, [&](const Range& positions) {
      run_block(worker, {.segments = {}, .positions = positions, .strip = strip, .is_first = positions.first == begin},
                slot);
    });
  }

  void run_block(int worker, Block block, index_t slot) {
    const Range positions = block.positions;
    if (produce)
      block.buffers =
          buffers_[static_cast<std::size_t>(worker)].with_room(larger(positions.count, block_rows_), row_bytes);
    const void* const produced = produce && positions.count > 0 ? produce(positions, block.buffers) : nullptr;
    for (std::size_t i = 0; const Ending* ending : endings) {
      if (produce) {
        // Through an integer, since position 0 may lie outside the buffer.
        const auto rows =
            reinterpret_cast<std::uintptr_t>(ending->buffer == 0 ? produced : block.buffers[ending->buffer]);
        block.rows = reinterpret_cast<const void*>(  // NOLINT(performance-no-int-to-ptr)
            rows - static_cast<std::uintptr_t>(positions.first * row_bytes[ending->buffer]));
      }
      block.positions = {positions.first * ending->entries_per_position,
                         positions.count * ending->entries_per_position};
      if (slot != Cut::between_segments) block.totals = totals_at(slot, i++);
      ending->take(block);
    }
  }

  std::vector<Cut> cuts_;
  index_t slots_;
  std::vector<Buffers> buffers_;
  index_t slot_bytes_ = 0;
  Buffer<char> totals_;
  index_t block_rows_ = larger(size(), 1);
};

}  // namespace

void Pass::run(HostCall& call, const Label& label) const {
  if (!call.will_run(label)) return;
  RunningPass pass(call, *this);
  call.run_tasks(label, pass.tasks(), [&](index_t task, int worker) { pass.run_task(task, worker); });
  call.run_tasks({"fold", "pieces of long segments"}, pass.folds(), [&](index_t strip, int) { pass.fold(strip); });
}

}  // namespace segue::detail
