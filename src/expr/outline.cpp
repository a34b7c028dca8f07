#include <algorithm>
#include <segue/core/error.hpp>
#include <segue/expr/outline.hpp>

namespace segue::detail {

bool Outline::open(const Item& item) {
  const std::size_t number = lines_.size();
  const bool is_leaf = item.identity == nullptr;
  lines_.push_back({item, depth_, is_leaf ? number : first_lines_.try_emplace(item.identity, number).first->second});
  if (is_leaf || lines_.back().first_use != number) return false;
  ++depth_;
  return true;
}

bool Outline::reads_overwritten(const Footprint& out, const void* fused_stage, bool takes_whole_rows) const {
  // Ordered, so that a node is as bad as its worst operand.
  enum class Reads { nothing, own_element, own_row, other_rows };
  if (std::ranges::none_of(lines_, [&](const Line& line) { return may_overlap(line.footprint, out); })) return false;

  const auto through = [&](const Line& user, const Line& operand, Reads reads) {
    if (reads == Reads::nothing || (user.role == Role::stage && user.identity != fused_stage)) return Reads::nothing;
    // Broadcasting adds axes at the front, which turns rows into columns.
    if (user.role == Role::elementwise && operand.footprint.extents.size() == user.footprint.extents.size())
      return reads;
    return user.role == Role::keeps_rows ? std::max(reads, Reads::own_row) : Reads::other_rows;
  };
  std::vector<Reads> known(lines_.size());
  std::size_t next = 0;
  const auto of_next_line = [&](const auto& self) -> Reads {
    const std::size_t number = next++;
    const Line& line = lines_[number];
    Reads worst = known[line.first_use];
    if (may_overlap(line.footprint, out))
      worst = coincide(line.footprint, out) ? Reads::own_element : Reads::other_rows;
    while (next < lines_.size() && lines_[next].depth > line.depth) {
      const Line& operand = lines_[next];
      worst = std::max(worst, through(line, operand, self(self)));
    }
    return known[number] = worst;
  };
  return of_next_line(of_next_line) > (takes_whole_rows ? Reads::own_row : Reads::own_element);
}

std::string Outline::text() const {
  // Indenting a long chain all the way would make its text grow as the square of its length.
  constexpr int max_indent = 12;
  std::string text;
  for (std::size_t number = 0; const Line& line : lines_) {
    text.append(2 * static_cast<std::size_t>(std::min(line.depth, max_indent) + 1), ' ');
    if (line.depth > max_indent) text.append("(").append(std::to_string(line.depth)).append(") ");
    text.append(line.operation).append(" ").append(line.element).append(to_text(line.footprint.extents));
    text.append(line.first_use == number++ ? "\n" : " (as above)\n");
  }
  return text;
}

}  // namespace segue::detail
