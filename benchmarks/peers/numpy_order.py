"""NumPy's calls for the order within segments."""

import numpy as np

from peers.protocol import Array, Calls, operations_in, serve
from peers.segment_layouts import TOP, Padding, Segments


def pad(data: Array, padding: Padding, fill: float) -> Array:
    flat: Array = data.take(padding.sources)
    flat[padding.holes] = fill
    return flat


def packed_keys(data: Array, segments: Segments) -> Array:
    """Integers in the order of (segment, value, place). Sorting them is faster than any argsort."""
    bits = data.view(np.int32)
    keys: Array = (bits ^ (bits >> 31 & 0x7FFFFFFF)).astype(np.int64)
    keys <<= segments.place_bits
    keys += segments.blank_keys
    return keys


def positions_of(keys: Array, starts: Array, segments: Segments) -> Array:
    keys &= (1 << segments.place_bits) - 1
    keys += starts
    return keys


def sorted_keys(data: Array, segments: Segments) -> Array:
    keys = packed_keys(data, segments)
    for start, end in segments.bounds or [(0, len(keys))]:
        keys[start:end].sort()
    return keys


def segment_cumsum(n: int, data: Array, ids: Array) -> Calls:
    segments = Segments(ids, n)

    def loop() -> Array:
        out = np.empty_like(data)
        for start, end in segments.bounds:
            np.cumsum(data[start:end], out=out[start:end])
        return out

    if segments.bounds:
        return {"loop": loop}
    padding = Padding(ids, n)

    def difference() -> Array:
        totals = np.zeros(len(data) + 1, data.dtype)
        np.cumsum(data, out=totals[1:])
        totals[1:] -= totals.take(segments.own_starts)
        return totals[1:]

    def padded() -> Array:
        flat: Array = data.take(padding.sources)
        for matrix in padding.matrices(flat):
            np.cumsum(matrix, axis=1, out=matrix)
        return flat[padding.cells]

    return {"difference": difference, "padded": padded}


def segment_top_10(n: int, data: Array, ids: Array) -> Calls:
    segments = Segments(ids, n)

    def largest(matrix: Array) -> Array:
        columns = np.argpartition(matrix, -TOP)[:, -TOP:]
        return np.take_along_axis(columns, np.argsort(-np.take_along_axis(matrix, columns, 1)), 1)

    def loop() -> Array:
        return np.concatenate([largest(data[None, start:end]) + start for start, end in segments.bounds])

    def loop_threshold() -> Array:
        rows = []
        for start, end in segments.bounds:
            part = data[start:end]
            chosen = np.flatnonzero(part >= np.partition(part, -TOP)[-TOP])
            rows.append(chosen[np.argsort(-part[chosen])][:TOP] + start)
        return np.stack(rows)

    if segments.bounds:
        return {"loop": loop, "loop_threshold": loop_threshold}
    padding = Padding(ids, n, least_width=TOP)

    def finish(positions: Array) -> Array:
        np.putmask(positions, segments.is_past_end, -1)
        return positions

    def from_columns(parts: list[Array]) -> Array:
        return finish(np.concatenate(parts).take(padding.rows, axis=0) + segments.starts[:, None])

    def matrices() -> list[Array]:
        return padding.matrices(pad(data, padding, -np.inf))

    def packed() -> Array:
        return finish(positions_of(sorted_keys(data, segments).take(segments.tops), segments.starts[:, None], segments))

    return {
        "packed": packed,
        "padded_argpartition": lambda: from_columns([largest(matrix) for matrix in matrices()]),
        "padded_argsort": lambda: from_columns([matrix.argsort()[:, : -TOP - 1 : -1] for matrix in matrices()]),
    }


def segment_median(n: int, data: Array, ids: Array) -> Calls:
    segments = Segments(ids, n)

    def median(part: Array) -> float:
        # np.median selects two ranks at once, which misses the vectorised kernel for one.
        middle = len(part) // 2
        parted = np.partition(part, middle)
        return float(parted[middle] if len(part) % 2 else (parted[:middle].max() + parted[middle]) / 2)

    if segments.bounds:
        return {"loop": lambda: np.array([median(data[start:end]) for start, end in segments.bounds], data.dtype)}
    padding = Padding(ids, n)

    def padded() -> Array:
        flat = pad(data, padding, np.inf)
        for matrix in padding.matrices(flat):
            matrix.sort()
        low, high = (flat.take(cells) for cells in padding.middles)
        return np.where(segments.is_empty, 0, (low + high) / 2)

    return {"padded": padded}


def segment_argsort(n: int, data: Array, ids: Array) -> Calls:
    segments = Segments(ids, n)
    calls: Calls = {"packed": lambda: positions_of(sorted_keys(data, segments), segments.own_starts, segments)}
    if segments.bounds:
        return calls | {"loop": lambda: np.concatenate([data[a:b].argsort() + a for a, b in segments.bounds])}
    padding = Padding(ids, n)

    def padded() -> Array:
        columns = np.concatenate([matrix.argsort().ravel() for matrix in padding.matrices(pad(data, padding, np.inf))])
        positions: Array = columns.take(padding.cells)
        positions += segments.own_starts
        return positions

    def padded_packed() -> Array:
        flat = pad(packed_keys(data, segments), padding, np.iinfo(np.int64).max)
        for matrix in padding.matrices(flat):
            matrix.sort()
        return positions_of(flat.take(padding.cells), segments.own_starts, segments)

    return calls | {"padded": padded, "padded_packed": padded_packed}


if __name__ == "__main__":
    serve(f"NumPy {np.__version__}", operations_in(globals()))
