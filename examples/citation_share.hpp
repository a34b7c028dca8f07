// One process's part of a graph of papers: a block of the papers, with their words and the links that lead to them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>

#include "citations.hpp"

namespace examples {

/// The places of a sparse matrix's entries. Rows count from the share's first paper.
struct Entries {
  Numbers rows;
  Numbers columns;
};

/// The share's papers of a set, and the size of the whole set.
struct Split {
  Numbers papers;
  sg::index_t total = 0;
};

struct CitationShare {
  CitationShare(const Citations& data, int part, int parts)
      : all_papers(std::ssize(data.labels)),
        all_words(std::ssize(data.words) / 2),
        classes(std::ranges::max(data.labels) + 1),
        first(static_cast<std::int32_t>(all_papers * part / parts)),
        end(static_cast<std::int32_t>(all_papers * (part + 1) / parts)),
        labels(data.labels.begin() + first, data.labels.begin() + end),
        train(split_of(data.train)),
        validation(split_of(data.validation)),
        test(split_of(data.test)) {
    for (const std::size_t side : {0U, 1U}) {
      for (std::size_t i = 0; i < data.edges.size(); i += 2) add(links, data.edges[i + side], data.edges[i + 1 - side]);
    }
    for (std::int32_t paper = first; paper < end; ++paper) add(links, paper, paper);
    for (sg::index_t pair = 0; pair < all_words; ++pair) {
      const std::int32_t word = at(data.words, 2 * pair + 1);
      vocabulary = std::max<sg::index_t>(vocabulary, word + 1);
      if (add(words, at(data.words, 2 * pair), word)) word_positions.push_back(pair);
    }
  }

  sg::index_t papers() const { return end - first; }

  sg::index_t all_papers;
  /// The pairs of a paper and a word.
  sg::index_t all_words;
  sg::index_t classes;
  sg::index_t vocabulary = 0;
  std::int32_t first;
  std::int32_t end;
  Numbers labels;
  Split train;
  Split validation;
  Split test;
  /// Each link in both directions, and one from each paper to itself.
  Entries links;
  Entries words;
  /// Where each of `words` stands among all the pairs.
  std::vector<sg::index_t> word_positions;

 private:
  bool holds(std::int32_t paper) const { return first <= paper && paper < end; }

  bool add(Entries& entries, std::int32_t paper, std::int32_t column) const {
    if (!holds(paper)) return false;
    entries.rows.push_back(paper - first);
    entries.columns.push_back(column);
    return true;
  }

  Split split_of(const Numbers& all) const {
    Split split{{}, std::ssize(all)};
    for (const std::int32_t paper : all) {
      if (holds(paper)) split.papers.push_back(paper - first);
    }
    return split;
  }
};

}  // namespace examples
