"""JAX's calls, compiled ahead of the timing and with the bounds checks promised away."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import Array

from peers.protocol import Calls, operations_in, serve

UNCHECKED = "promise_in_bounds"


def jit(function: Callable[..., object], *arguments: Array) -> Calls:
    executable = jax.jit(function).lower(*arguments).compile()
    return {"jit": lambda: jax.block_until_ready(executable(*arguments))}


def take(table: Array, *indices: Array) -> Array:
    return table.at[indices].get(mode=UNCHECKED, wrap_negative_indices=False)


def sorted_sum(n: int, data: Array, ids: Array) -> Array:
    return jax.ops.segment_sum(data, ids, n, indices_are_sorted=True, mode=UNCHECKED)


def unsorted_sum(n: int, data: Array, ids: Array) -> Array:
    return jax.ops.segment_sum(data, ids, n, mode=UNCHECKED)


def bag_layer(n: int) -> Callable[..., Array]:
    return lambda table, indices, ids: sorted_sum(n, take(table, indices), ids)


def graph_conv_layer(n: int) -> Callable[..., Array]:
    return lambda x, w, src, dst: jax.nn.relu(sorted_sum(n, take(x, src) * w[:, None], dst))


def gated_layer(n: int) -> Callable[..., Array]:
    return lambda x, y, src, dst: sorted_sum(n, jax.nn.sigmoid(take(x, src) + take(y, dst)) * take(x, src), dst)


def attention_layer(n: int) -> Callable[..., Array]:
    def layer(x: Array, left: Array, right: Array, src: Array, dst: Array) -> Array:
        score = jax.nn.leaky_relu(take(left, src) + take(right, dst), 0.2)
        peak = jax.ops.segment_max(jax.lax.stop_gradient(score), dst, n, indices_are_sorted=True, mode=UNCHECKED)
        shifted = jnp.exp(score - take(peak, dst))
        weights = shifted / take(sorted_sum(n, shifted, dst), dst)
        return sorted_sum(n, take(x, src) * weights[:, None], dst)

    return layer


def segment_sum(n: int, data: Array, ids: Array) -> Calls:
    return jit(lambda data, ids: sorted_sum(n, data, ids), data, ids.astype(jnp.int32))


def sparse_segment_sum(n: int, table: Array, indices: Array, ids: Array) -> Calls:
    return jit(bag_layer(n), table, indices.astype(jnp.int32), ids.astype(jnp.int32))


def unsorted_segment_sum(n: int, data: Array, ids: Array) -> Calls:
    return jit(lambda data, ids: unsorted_sum(n, data, ids), data, ids.astype(jnp.int32))


def bincount(n: int, ids: Array) -> Calls:
    return jit(lambda ids: unsorted_sum(n, jnp.ones_like(ids), ids), ids.astype(jnp.int32))


def weighted_bincount(n: int, ids: Array, weights: Array) -> Calls:
    return unsorted_segment_sum(n, weights, ids)


def deposit(n: int, position: Array, velocity: Array) -> Calls:
    return jit(lambda p, v: unsorted_sum(n, v * v, (p * n).astype(jnp.int32)), position, velocity)


def gather(_: int, table: Array, indices: Array) -> Calls:
    return jit(take, table, indices.astype(jnp.int32))


def gather_nd(_: int, table: Array, points: Array) -> Calls:
    return jit(lambda table, points: take(table, points[:, 0], points[:, 1]), table, points)


def sparse_to_dense(n: int, points: Array, values: Array) -> Calls:
    def scatter(points: Array, values: Array) -> Array:
        cells = jnp.zeros((n, n), values.dtype).at[points[:, 0], points[:, 1]]
        return cells.add(values, mode=UNCHECKED, wrap_negative_indices=False)

    return jit(scatter, points, values)


def graph_conv(n: int, x: Array, w: Array, src: Array, dst: Array) -> Calls:
    return jit(graph_conv_layer(n), x, w, src, dst)


def edge_max(n: int, x: Array, src: Array, dst: Array) -> Calls:
    def layer(x: Array, src: Array, dst: Array) -> Array:
        rows = jnp.zeros((n, x.shape[1]), x.dtype).at[dst]
        distance = jnp.abs(take(x, src) - take(x, dst))
        return rows.max(distance, indices_are_sorted=True, mode=UNCHECKED, wrap_negative_indices=False)

    return jit(layer, x, src, dst)


def gated(n: int, x: Array, y: Array, src: Array, dst: Array) -> Calls:
    return jit(gated_layer(n), x, y, src, dst)


def attention(n: int, x: Array, left: Array, right: Array, src: Array, dst: Array) -> Calls:
    return jit(attention_layer(n), x, left, right, src, dst)


def with_gradients(layer: Callable[..., Array], upstream: Array, src: Array, dst: Array, *variables: Array) -> Calls:
    """jax.vjp is jax.grad for a given upstream, and returns the layer's output too."""

    def step(upstream: Array, src: Array, dst: Array, *variables: Array) -> tuple[Array, ...]:
        out, pull_back = jax.vjp(lambda *values: layer(*values, src, dst), *variables)
        return out, *pull_back(upstream)

    return jit(step, upstream, src, dst, *variables)


def sparse_segment_sum_gradient(n: int, table: Array, indices: Array, ids: Array, upstream: Array) -> Calls:
    return with_gradients(bag_layer(n), upstream, indices, ids, table)


def graph_conv_gradient(n: int, x: Array, w: Array, src: Array, dst: Array, upstream: Array) -> Calls:
    return with_gradients(graph_conv_layer(n), upstream, src, dst, x, w)


def gated_gradient(n: int, x: Array, y: Array, src: Array, dst: Array, upstream: Array) -> Calls:
    return with_gradients(gated_layer(n), upstream, src, dst, x, y)


def attention_gradient(n: int, x: Array, left: Array, right: Array, src: Array, dst: Array, upstream: Array) -> Calls:
    return with_gradients(attention_layer(n), upstream, src, dst, x, left, right)


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)
    serve(f"JAX {jax.__version__}", operations_in(globals()), from_numpy=jax.device_put)
