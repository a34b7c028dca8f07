"""JAX's calls for the order within segments."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from peers.jax_jit import UNCHECKED, jit, take
from peers.protocol import Calls, operations_in, serve
from peers.segment_layouts import TOP, Padding, Segments


def spellings(data: Array, **functions: Callable[[Array], Array]) -> Calls:
    """The arrays that a function captures become arguments, or XLA would spend seconds on folding them."""

    def compile_one(function: Callable[[Array], Array]) -> Callable[[], Array]:
        traced = jax.make_jaxpr(function)(data)
        captured = [jax.device_put(np.asarray(array)) for array in traced.consts]
        return jit(lambda data, *rest: jax.core.eval_jaxpr(traced.jaxpr, rest, data)[0], data, *captured)["jit"]

    return {name: compile_one(function) for name, function in functions.items()}


def padded_matrices(data: Array, padding: Padding, fill: float) -> list[Array]:
    flat = take(data, padding.sources).at[padding.holes].set(fill, mode=UNCHECKED, wrap_negative_indices=False)
    return padding.matrices(flat)


def flatten(matrices: list[Array]) -> Array:
    return jnp.concatenate([matrix.ravel() for matrix in matrices])


def packed_order(data: Array, segments: Segments) -> Array:
    """XLA sorts one array of integers much faster than floats, or than keys with their positions."""
    bits = data.view(jnp.int32)
    keys = segments.blank_keys + ((bits ^ (bits >> 31 & 0x7FFFFFFF)).astype(jnp.int64) << segments.place_bits)
    return (jnp.sort(keys, stable=False) & (1 << segments.place_bits) - 1) + segments.own_starts


def segment_cumsum(n: int, data: Array, ids: Array) -> Calls:
    segments = Segments(np.asarray(ids), n, jnp.asarray)
    is_first = segments.own_starts == jnp.arange(len(data))

    def step(total: Array, entry: tuple[Array, Array]) -> tuple[Array, Array]:
        value, restarts = entry
        total = jnp.where(restarts, value, total + value)
        return total, total

    def scan(data: Array) -> Array:
        return jax.lax.scan(step, jnp.float32(0), (data, is_first))[1]

    def loop(data: Array) -> Array:
        return jnp.concatenate([data[start:end].cumsum() for start, end in segments.bounds])

    def difference(data: Array) -> Array:
        totals = jnp.cumulative_sum(data, include_initial=True)
        return totals[1:] - take(totals, segments.own_starts)

    if segments.bounds:
        return spellings(data, scan=scan, loop=loop)
    return spellings(data, scan=scan, difference=difference)


def segment_top_10(n: int, data: Array, ids: Array) -> Calls:
    segments = Segments(np.asarray(ids), n, jnp.asarray)

    def loop(data: Array) -> Array:
        return jnp.stack([jax.lax.top_k(data[start:end], TOP)[1] + start for start, end in segments.bounds])

    if segments.bounds:
        return spellings(data, loop=loop)
    padding = Padding(np.asarray(ids), n, jnp.asarray, least_width=TOP)

    def padded(data: Array) -> Array:
        columns = [jax.lax.top_k(matrix, TOP)[1] for matrix in padded_matrices(data, padding, -jnp.inf)]
        positions = take(jnp.concatenate(columns), padding.rows) + segments.starts[:, None]
        return jnp.where(segments.is_past_end, -1, positions)

    return spellings(data, padded=padded)


def segment_median(n: int, data: Array, ids: Array) -> Calls:
    segments = Segments(np.asarray(ids), n, jnp.asarray)

    def packed(data: Array) -> Array:
        order = packed_order(data, segments)
        low, high = (take(data, take(order, places)) for places in segments.middles)
        return jnp.where(segments.is_empty, 0, (low + high) / 2)

    if segments.bounds:
        return spellings(data, packed=packed)
    padding = Padding(np.asarray(ids), n, jnp.asarray)

    def padded(data: Array) -> Array:
        flat = flatten([jnp.sort(matrix, stable=False) for matrix in padded_matrices(data, padding, jnp.inf)])
        low, high = (take(flat, cells) for cells in padding.middles)
        return jnp.where(segments.is_empty, 0, (low + high) / 2)

    return spellings(data, packed=packed, padded=padded)


def segment_argsort(n: int, data: Array, ids: Array) -> Calls:
    segments = Segments(np.asarray(ids), n, jnp.asarray)
    calls = spellings(data, packed=lambda data: packed_order(data, segments))
    if segments.bounds:
        return calls
    padding = Padding(np.asarray(ids), n, jnp.asarray)

    def padded(data: Array) -> Array:
        columns = [jnp.argsort(matrix, stable=False) for matrix in padded_matrices(data, padding, jnp.inf)]
        return take(flatten(columns), padding.cells) + segments.own_starts

    return calls | spellings(data, padded=padded)


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)
    serve(f"JAX {jax.__version__}", operations_in(globals()), from_numpy=jax.device_put)
