"""Seeded stand-ins for a citation network and its papers' words, as the sparse matrices that a GCN multiplies by."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SEED = 1
VOCABULARY = 1433


@dataclass(frozen=True)
class Matrix:
    """The entries are distinct, and sorted by row and then by column, as PyTorch's CSR format requires."""

    rows: Array
    columns: Array
    values: Array


@functools.cache
def adjacency(papers: int, entries: int) -> Matrix:
    """`entries` counts every paper's self-loop and both directions of every link."""
    links = np.random.default_rng(SEED).choice(papers * (papers - 1) // 2, (entries - papers) // 2, replace=False)
    # Drawing from the numbered cells under the diagonal gives no link twice.
    loops = np.arange(papers)
    row_starts = loops * (loops - 1) // 2
    later = np.searchsorted(row_starts, links, side="right") - 1
    earlier = links - row_starts[later]
    cells = np.concatenate([later * papers + earlier, earlier * papers + later, loops * papers + loops])
    rows, columns = np.divmod(np.sort(cells), papers)
    degrees = np.bincount(rows)
    return Matrix(rows, columns, 1 / np.sqrt(degrees[rows] * degrees[columns]))


@functools.cache
def words(papers: int, entries: int) -> Matrix:
    """A row for each paper, which sums to 1."""
    cells = np.random.default_rng(SEED).choice(papers * VOCABULARY, entries, replace=False)
    rows, columns = np.divmod(np.sort(cells), VOCABULARY)
    return Matrix(rows, columns, 1 / np.bincount(rows)[rows])
