"""Each operation in plain NumPy and double precision, with the gradients derived by hand."""

from collections.abc import Callable
from functools import partial

import numpy as np

from driver import melt, order_reference, programs_reference, schnet_reference
from driver.inputs import Array, InputFolder
from driver.problems import Problem

LEAKY_SLOPE = 0.2


def _sum_by(n: int, ids: Array, data: Array) -> Array:
    out = np.zeros((n, *data.shape[1:]), data.dtype)
    np.add.at(out, ids, data)
    return out


def _max_by(n: int, ids: Array, data: Array, start: float) -> Array:
    out = np.full((n, *data.shape[1:]), start)
    np.maximum.at(out, ids, data)
    return out


def _sparse_to_dense(n: int, points: Array, values: Array) -> list[Array]:
    out = np.zeros((n, n))
    np.add.at(out, tuple(points.T), values)
    return [out]


def _bags(n: int, table: Array, indices: Array, ids: Array, upstream: Array | None = None) -> list[Array]:
    out = _sum_by(n, ids, table[indices])
    return [out] if upstream is None else [out, _sum_by(len(table), indices, upstream[ids])]


def _graph_conv(n: int, x: Array, w: Array, src: Array, dst: Array, upstream: Array | None = None) -> list[Array]:
    out = np.maximum(_sum_by(n, dst, x[src] * w[:, None]), 0)
    if upstream is None:
        return [out]
    to_edge = (upstream * (out > 0))[dst]
    return [out, _sum_by(n, src, to_edge * w[:, None]), (to_edge * x[src]).sum(axis=1)]


def _edge_max(n: int, x: Array, src: Array, dst: Array, upstream: Array | None = None) -> list[Array]:
    # Which distances tie depends on their rounding.
    difference = (x[src] - x[dst]).astype(np.float32)
    out = _max_by(n, dst, np.abs(difference), 0.0)
    if upstream is None:
        return [out]
    wins = np.abs(difference) == out[dst]
    to_edge = wins * np.sign(difference) * upstream[dst] / _sum_by(n, dst, wins.astype(float))[dst]
    return [out, _sum_by(n, src, to_edge) - _sum_by(n, dst, to_edge)]


def _gated(n: int, x: Array, y: Array, src: Array, dst: Array, upstream: Array | None = None) -> list[Array]:
    gate = 1 / (1 + np.exp(-x[src] - y[dst]))
    out = _sum_by(n, dst, gate * x[src])
    if upstream is None:
        return [out]
    to_logit = upstream[dst] * x[src] * gate * (1 - gate)
    return [out, _sum_by(n, src, upstream[dst] * gate + to_logit), _sum_by(n, dst, to_logit)]


def _attention(
    n: int, x: Array, left: Array, right: Array, src: Array, dst: Array, upstream: Array | None = None
) -> list[Array]:
    logit = left[src] + right[dst]
    slope = np.where(logit > 0, 1, LEAKY_SLOPE)
    score = logit * slope
    shifted = np.exp(score - _max_by(n, dst, score, -np.inf)[dst])
    weight = shifted / _sum_by(n, dst, shifted)[dst]
    out = _sum_by(n, dst, x[src] * weight[:, None])
    if upstream is None:
        return [out]
    to_weight = (upstream[dst] * x[src]).sum(axis=1)
    to_logit = slope * weight * (to_weight - _sum_by(n, dst, weight * to_weight)[dst])
    to_x = _sum_by(n, src, upstream[dst] * weight[:, None])
    return [out, to_x, _sum_by(n, src, to_logit), _sum_by(n, dst, to_logit)]


def _residual_gradient(layers: int, n: int, x: Array, w: Array, src: Array, dst: Array, upstream: Array) -> list[Array]:
    passed = []
    for _ in range(layers):
        messages = _sum_by(n, dst, x[src] * w[:, None])
        passed.append(messages > 0)
        x = x + np.maximum(messages, 0)
    for mask in reversed(passed):
        upstream = upstream + _sum_by(n, src, (upstream * mask)[dst] * w[:, None])
    return [upstream]


def _deposit(n: int, position: Array, velocity: Array) -> list[Array]:
    # The product is rounded to single precision before it picks a bin.
    bins = (position * n).astype(np.float32).astype(np.intp)
    return [np.bincount(bins, velocity * velocity, n)]


def _segment_matmul(n: int, a: Array, ids: Array, weights: Array) -> list[Array]:
    return [np.concatenate([a[ids == segment] @ weights[segment] for segment in range(n)])]


_OPERATIONS: dict[str, Callable[..., list[Array]]] = {
    "segment_sum": lambda n, data, ids: [_sum_by(n, ids, data)],
    "unsorted_segment_sum": lambda n, data, ids: [_sum_by(n, ids, data)],
    "sparse_segment_sum": _bags,
    "bincount": lambda n, ids: [np.bincount(ids, minlength=n)],
    "weighted_bincount": lambda n, ids, weights: [np.bincount(ids, weights, n)],
    "deposit": _deposit,
    "gather": lambda _, table, indices: [table[indices]],
    "gather_nd": lambda _, table, points: [table[tuple(points.T)]],
    "sparse_to_dense": _sparse_to_dense,
    "graph_conv": _graph_conv,
    "edge_max": _edge_max,
    "gated": _gated,
    "attention": _attention,
    "residual_12": partial(_residual_gradient, 12),
    "residual_24": partial(_residual_gradient, 24),
    "matmul": lambda _, a, b: [a @ b],
    "transposed_matmul": lambda _, a, b: [a.T @ b],
    "gathered_matmul": lambda _, a, indices, b: [a[indices] @ b],
    "segment_matmul": _segment_matmul,
    **melt.OPERATIONS,
    **order_reference.OPERATIONS,
    **programs_reference.OPERATIONS,
    **schnet_reference.OPERATIONS,
}


def outputs(problem: Problem, folder: InputFolder) -> list[Array]:
    arrays = {name: folder.read(name, recipe) for name, recipe in problem.inputs.items()}
    wide = {name: np.array(array, np.float64 if array.dtype.kind == "f" else np.intp) for name, array in arrays.items()}
    operation = _OPERATIONS.get(problem.operation) or _OPERATIONS[problem.operation.removesuffix("_gradient")]
    return operation(problem.size, **wide)
