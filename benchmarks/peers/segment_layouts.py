"""What the peers may know of sorted segments ahead of the timing. None of it depends on the data."""

from collections.abc import Callable
from typing import Any

import numpy as np

from peers.protocol import Array

TOP = 10
# Up to this many segments, a loop over them beats the spellings that take them all at once.
FEW = 100
# One matrix as wide as the longest segment would be nine tenths padding, so lengths within this factor share one.
WIDTH_STEP = 1.25
VALUE_BITS = 32

Convert = Callable[[Array], Any]
"""Makes one of the peer's own arrays."""


def offsets_of(ids: Array, n: int) -> Array:
    return np.searchsorted(ids, np.arange(n + 1))


class Segments:
    def __init__(self, ids: Array, n: int, convert: Convert = np.asarray, top: int = TOP) -> None:
        offsets = offsets_of(ids, n)
        starts, lengths = offsets[:-1], np.diff(offsets)
        self.starts, self.lengths = convert(starts), convert(lengths)
        self.is_empty = convert(lengths == 0)
        self.own_starts = convert(starts[ids])
        self.bounds = list(zip(starts.tolist(), offsets[1:].tolist(), strict=True)) if n <= FEW else []

        # Once the segments are sorted, these places hold their middle entries and their largest ones.
        self.middles = [convert((starts + rank).clip(0, len(ids) - 1)) for rank in ((lengths - 1) // 2, lengths // 2)]
        self.tops = convert((offsets[1:, None] - 1 - np.arange(top)).clip(0))
        self.is_past_end = convert(np.arange(top) >= lengths[:, None])

        # A key holds the segment, then the value, then the place within the segment. Only the value is missing here.
        self.place_bits = int(lengths.max()).bit_length()
        assert n.bit_length() + VALUE_BITS + self.place_bits < 64
        places = np.arange(len(ids)) - starts[ids]
        self.blank_keys = convert(ids.astype(np.int64) << (VALUE_BITS + self.place_bits) | places)


class Padding:
    """Lays the segments out as the rows of a few matrices, which follow one another in one flat array.

    `sources` gives each cell's entry, and `holes` lists the cells that have none. `cells` gives each entry's cell, and
    `rows` each segment's row, counted through all the matrices.
    """

    def __init__(self, ids: Array, n: int, convert: Convert = np.asarray, least_width: int = 1) -> None:
        offsets = offsets_of(ids, n)
        lengths = np.diff(offsets)
        needed = np.maximum(lengths, least_width)
        classes = np.ceil(np.log(needed) / np.log(WIDTH_STEP))
        members = [np.flatnonzero(classes == each) for each in np.unique(classes)]
        self.shapes = [(len(segments), int(needed[segments].max())) for segments in members]

        segments = np.concatenate(members)
        rows = np.argsort(segments)
        widths = np.concatenate([np.full(height, width) for height, width in self.shapes])
        first_cells = (np.cumsum(widths) - widths)[rows]
        cells = first_cells[ids] + np.arange(len(ids)) - offsets[ids]
        sources = np.full(widths.sum(), -1)
        sources[cells] = np.arange(len(ids))

        self.rows, self.cells = convert(rows), convert(cells)
        self.sources, self.holes = convert(sources.clip(0)), convert(np.flatnonzero(sources < 0))
        self.middles = [convert(first_cells + rank.clip(0)) for rank in ((lengths - 1) // 2, lengths // 2)]

    def matrices(self, flat: Any) -> list[Any]:  # noqa: ANN401
        ends = np.cumsum([height * width for height, width in self.shapes]).tolist()
        return [flat[end - h * w : end].reshape(h, w) for end, (h, w) in zip(ends, self.shapes, strict=True)]
