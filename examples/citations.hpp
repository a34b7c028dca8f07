// A graph of papers with their words and classes: from a folder of .npy files, or made up.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <segue/npy.hpp>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "program.hpp"
#include "random.hpp"

namespace examples {

using Numbers = std::vector<std::int32_t>;

struct Citations {
  /// Pairs of papers, one pair after another. Each link stands once, in either direction.
  Numbers edges;
  /// Pairs of a paper and a word in it.
  Numbers words;
  /// The class of each paper.
  Numbers labels;
  Numbers train;
  Numbers validation;
  Numbers test;
};

/// A column of a file, whose values must be below `limit`.
struct Column {
  const char* meaning;
  sg::index_t limit;
};

template <int Rank>
Numbers read_numbers(const std::filesystem::path& file, const std::vector<Column>& columns) {
  const auto array = sg::load_npy<std::int32_t, Rank>(file);
  const auto width = std::ssize(columns);
  require(Rank == 1 || array.extent(Rank - 1) == width, file.string() + ": it must have " + std::to_string(width) +
                                                            " columns, but has " +
                                                            std::to_string(array.extent(Rank - 1)));
  for (sg::index_t i = 0; i < array.size(); ++i) {
    const auto [meaning, limit] = at(columns, i % width);
    const std::int32_t value = array.data()[i];
    if (value >= 0 && value < limit) continue;
    throw std::runtime_error(file.string() + ": row " + std::to_string(i / width) + " has the " + meaning + " " +
                             std::to_string(value) + ", which must be from 0 to " + std::to_string(limit - 1));
  }
  return {array.data(), array.data() + array.size()};
}

template <int Rank>
Numbers read_some(const std::filesystem::path& file, const std::vector<Column>& columns) {
  Numbers numbers = read_numbers<Rank>(file, columns);
  require(!numbers.empty(), file.string() + ": it is empty");
  return numbers;
}

inline void require_distinct_links(const std::filesystem::path& file, const Numbers& edges) {
  std::set<std::pair<std::int32_t, std::int32_t>> seen;
  for (std::size_t i = 0; i < edges.size(); i += 2) {
    if (edges[i] != edges[i + 1] && seen.insert(std::minmax(edges[i], edges[i + 1])).second) continue;
    throw std::runtime_error(file.string() + ": row " + std::to_string(i / 2) +
                             " is a loop or a repeat; each link must stand once, in one direction");
  }
}

inline Citations read_citations(const std::filesystem::path& folder) {
  // Each word and each class has weights, so a wild number would ask for all the memory.
  const Column word{"word", 1 << 24};
  const Column paper{"paper (a row of labels.npy)", sg::load_npy<std::int32_t, 1>(folder / "labels.npy").size()};

  Citations data;
  data.labels = read_some<1>(folder / "labels.npy", {{"class", paper.limit}});
  data.edges = read_numbers<2>(folder / "edges.npy", {paper, paper});
  require_distinct_links(folder / "edges.npy", data.edges);
  data.words = read_some<2>(folder / "words.npy", {paper, word});
  std::set<std::int32_t> used;
  const auto read_split = [&](const std::filesystem::path& file) {
    Numbers papers = read_some<1>(file, {paper});
    for (const std::int32_t number : papers) {
      require(used.insert(number).second, file.string() + ": the paper " + std::to_string(number) +
                                              " stands twice in train.npy, validation.npy and test.npy");
    }
    return papers;
  };
  data.train = read_split(folder / "train.npy");
  data.validation = read_split(folder / "validation.npy");
  data.test = read_split(folder / "test.npy");
  return data;
}

/// Papers mostly cite their own class, and some of their words are that class's own.
inline Citations made_up_citations() {
  constexpr std::int32_t papers = 240;
  constexpr std::int32_t classes = 4;
  constexpr std::int32_t words = 80;
  Random random(1);
  const auto pick = [&](std::int32_t count, std::int32_t label, double loyalty) {
    const auto any = static_cast<std::int32_t>(random.below(count));
    return random.between(0, 1) < loyalty ? any - any % classes + label : any;
  };
  Citations data;
  std::set<std::pair<std::int32_t, std::int32_t>> links;
  for (std::int32_t paper = 0; paper < papers; ++paper) {
    const std::int32_t label = paper % classes;
    data.labels.push_back(label);
    for (int i = 0; i < 3; ++i) links.insert(std::minmax(paper, pick(papers, label, 0.8)));
    for (int i = 0; i < 8; ++i) data.words.insert(data.words.end(), {paper, pick(words, label, 0.3)});
    (paper < 40 ? data.train : paper < 100 ? data.validation : data.test).push_back(paper);
  }
  for (const auto& [a, b] : links) {
    if (a != b) data.edges.insert(data.edges.end(), {a, b});
  }
  return data;
}

}  // namespace examples
