// Statistics of a column, grouped by keys that are far apart and in no order.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <numeric>
#include <segue/segue.hpp>
#include <vector>

#include "program.hpp"
#include "random.hpp"

namespace {

constexpr sg::index_t top = 3;

struct Summary {
  std::vector<std::int64_t> key, count;
  std::vector<double> mean, variance, median;
  /// `top` for each key, largest first.
  std::vector<double> largest;
};

Summary summarise(const std::vector<std::int64_t>& keys, const std::vector<double>& column) {
  const auto amount = examples::upload(column);
  const auto distinct = sg::unique(examples::upload(keys));
  // The plan groups the rows once, for all the statistics.
  const auto groups = sg::unsorted_segments(distinct.inverse, distinct.values.size());
  const auto largest = sg::gather(amount, sg::segment_argtopk(amount, groups, top), sg::on_bad_index::fill(0));
  return {sg::to_vector(distinct.values),
          sg::to_vector(groups.counts()),
          sg::to_vector(sg::segment_mean(amount, groups)),
          sg::to_vector(sg::segment_variance(amount, groups)),
          sg::to_vector(sg::segment_quantile(amount, groups, 0.5)),
          sg::to_vector(largest)};
}

Summary summarise_by_loops(const std::vector<std::int64_t>& keys, const std::vector<double>& column) {
  std::map<std::int64_t, std::vector<double>> groups;
  for (std::size_t row = 0; row < keys.size(); ++row) groups[keys[row]].push_back(column[row]);
  Summary summary;
  for (auto& [key, amounts] : groups) {
    const auto count = static_cast<double>(amounts.size());
    const double mean = std::accumulate(amounts.begin(), amounts.end(), 0.0) / count;
    double squares = 0;
    for (const double amount : amounts) squares += (amount - mean) * (amount - mean);
    summary.key.push_back(key);
    summary.count.push_back(std::ssize(amounts));
    summary.mean.push_back(mean);
    summary.variance.push_back(squares / count);
    std::ranges::sort(amounts, std::greater{});
    summary.median.push_back(std::midpoint(amounts[(amounts.size() - 1) / 2], amounts[amounts.size() / 2]));
    amounts.resize(top);
    summary.largest.insert(summary.largest.end(), amounts.begin(), amounts.end());
  }
  return summary;
}

void print_row(const auto&... cells) { ((std::cout << std::setw(14) << cells), ...) << '\n'; }

void group_by(const examples::Arguments& arguments) {
  examples::require(arguments.empty(), "usage: group_by");
  constexpr sg::index_t rows = 100'000;
  examples::Random random(1);
  const auto accounts = random.values<std::int64_t>(8, -1e12, 1e12);
  const auto amounts = random.values<double>(rows, 0, 100);
  std::vector<std::int64_t> keys(rows);
  for (std::int64_t& key : keys) key = examples::at(accounts, random.below(std::ssize(accounts)));

  const Summary found = summarise(keys, amounts);
  const Summary expected = summarise_by_loops(keys, amounts);
  examples::require(found.key == expected.key && found.count == expected.count && found.largest == expected.largest &&
                        examples::are_close(found.mean, expected.mean, 1e-10) &&
                        examples::are_close(found.variance, expected.variance, 1e-10) &&
                        examples::are_close(found.median, expected.median, 1e-10),
                    "the statistics disagree with plain loops");

  print_row("key", "count", "mean", "variance", "median", "largest", "second", "third");
  for (std::size_t i = 0; i < found.key.size(); ++i) {
    const double* const largest = found.largest.data() + top * static_cast<sg::index_t>(i);
    print_row(found.key[i], found.count[i], found.mean[i], found.variance[i], found.median[i], largest[0], largest[1],
              largest[2]);
  }
}

}  // namespace

int main(int argc, char** argv) { return examples::run(argc, argv, group_by); }
