"""The operations that depend on the order within segments, in plain NumPy."""

from collections.abc import Callable
from functools import partial

import numpy as np

from driver.inputs import Array


def _split(n: int, ids: Array, grouped: Array) -> list[Array]:
    return np.split(grouped, np.cumsum(np.bincount(ids, minlength=n))[:-1])


def _cumsum(n: int, data: Array, ids: Array) -> list[Array]:
    return [np.concatenate([np.cumsum(part) for part in _split(n, ids, data)])]


def _median(n: int, data: Array, ids: Array) -> list[Array]:
    return [np.array([np.median(part) if len(part) else 0.0 for part in _split(n, ids, data)])]


def _top(k: int, n: int, data: Array, ids: Array) -> list[Array]:
    out = np.full((n, k), -1)
    for row, descending in zip(out, _split(n, ids, np.lexsort((-data, ids))), strict=True):
        row[: len(descending)] = descending[:k]
    return [out]


OPERATIONS: dict[str, Callable[..., list[Array]]] = {
    "segment_cumsum": _cumsum,
    "segment_top_3": partial(_top, 3),
    "segment_top_10": partial(_top, 10),
    "segment_median": _median,
    "segment_argsort": lambda _, data, ids: [np.lexsort((data, ids))],
    "top_10": partial(_top, 10),
    "sort_by_cell": lambda _, positions, cells: [positions[np.argsort(cells, kind="stable")]],
}
