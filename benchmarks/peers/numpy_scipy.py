"""NumPy's and SciPy's calls. They have no way to fuse `edge_max` or `gated`, and sit those out."""

import numpy as np
import scipy
from scipy import sparse, spatial

from peers.protocol import Array, Calls, operations_in, serve


def offsets_of(ids: Array, n: int) -> Array:
    return np.concatenate([[0], np.cumsum(np.bincount(ids, minlength=n))]).astype(np.int32)


def rows_matrix(values: Array, columns: Array, ids: Array, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((values, columns.astype(np.int32), offsets_of(ids, shape[0])), shape)


def add_at(n: int, positions: Array, values: Array) -> Array:
    out = np.zeros(n, values.dtype)
    np.add.at(out, positions, values)
    return out


def sparse_segment_sum(n: int, table: Array, indices: Array, ids: Array) -> Calls:
    matrix = rows_matrix(np.ones(len(ids), table.dtype), indices, ids, (n, len(table)))
    return {"csr": lambda: matrix @ table}


def segment_sum(n: int, data: Array, ids: Array) -> Calls:
    calls = sparse_segment_sum(n, data, np.arange(len(ids)), ids)
    offsets = offsets_of(ids, n).astype(np.intp)
    starts, is_empty = offsets[:-1], np.diff(offsets) == 0
    empty = np.flatnonzero(is_empty)

    def reduceat() -> Array:
        out: Array = np.add.reduceat(data, starts)
        out[empty] = 0
        return out

    # reduceat cannot start a segment at the end of the data.
    if data.ndim == 1 and not is_empty[-1]:
        calls["reduceat"] = reduceat
    return calls


def unsorted_segment_sum(n: int, data: Array, ids: Array) -> Calls:
    if data.ndim == 1:
        return weighted_bincount(n, ids, data)
    # One entry a column leaves the ids in their given order, so nothing is sorted outside the timing.
    starts = np.arange(len(ids) + 1, dtype=np.int32)
    matrix = sparse.csc_array((np.ones(len(ids), data.dtype), ids.astype(np.int32), starts), (n, len(ids)))
    return {"csc": lambda: matrix @ data}


def bincount(n: int, ids: Array) -> Calls:
    positions = ids.astype(np.intp)
    return {"bincount": lambda: np.bincount(positions, minlength=n)}


def weighted_bincount(n: int, ids: Array, weights: Array) -> Calls:
    positions = ids.astype(np.intp)
    return {
        "bincount": lambda: np.bincount(positions, weights, minlength=n),
        "add.at": lambda: add_at(n, positions, weights),
    }


def deposit(n: int, position: Array, velocity: Array) -> Calls:
    return {"add.at": lambda: add_at(n, (position * n).astype(np.intp), velocity * velocity)}


def gather(_: int, table: Array, indices: Array) -> Calls:
    positions = indices.astype(np.intp)
    return {"take": lambda: table.take(positions, axis=0)}


def gather_nd(_: int, table: Array, points: Array) -> Calls:
    rows, columns = np.ascontiguousarray(points.T, np.intp)
    cells = table.reshape(-1, *table.shape[2:])
    return {
        "index": lambda: table[rows, columns],
        "take": lambda: cells.take(rows * table.shape[1] + columns, axis=0),
    }


def sparse_to_dense(n: int, points: Array, values: Array) -> Calls:
    matrix = sparse.coo_array((values, tuple(np.ascontiguousarray(points.T))), (n, n))
    rows, columns = np.ascontiguousarray(points.T, np.intp)
    return {
        "coo.toarray": matrix.toarray,
        "add.at": lambda: add_at(n * n, rows * n + columns, values).reshape(n, n),
    }


def graph_conv(n: int, x: Array, w: Array, src: Array, dst: Array) -> Calls:
    matrix = rows_matrix(w, src, dst, (n, len(x)))

    def layer() -> Array:
        out: Array = matrix @ x
        np.maximum(out, 0, out=out)
        return out

    return {"csr": layer}


def open_pairs(_: int, x: Array, cutoff: Array) -> Calls:
    def count(*, balanced: bool) -> Array:
        tree = spatial.cKDTree(x, balanced_tree=balanced)
        return np.array([len(tree.query_pairs(cutoff[0], output_type="ndarray"))])

    return {"query_pairs": lambda: count(balanced=True), "query_pairs.unbalanced": lambda: count(balanced=False)}


if __name__ == "__main__":
    serve(f"NumPy {np.__version__}, SciPy {scipy.__version__}", operations_in(globals()))
