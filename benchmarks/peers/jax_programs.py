"""JAX's calls for the whole programs."""

import os

import jax
import jax.numpy as jnp
from jax import Array

from peers.jax_jit import jit, take
from peers.protocol import Calls, operations_in, serve


def element_gradient(n: int, x: Array, corners: Array, rest: Array, volume: Array, material: Array) -> Calls:
    def density(squares: Array, determinant: Array) -> Array:
        log = jnp.log(determinant)
        return material[0] / 2 * (squares - 3) - material[0] * log + material[1] / 2 * log * log

    def by_matrices(x: Array, corners: Array, rest: Array, volume: Array) -> Array:
        q = take(x, corners)
        f = (rest[..., None] * (q[:, None, 1:] - q[:, None, :1])).sum(axis=2)
        return (volume * density((f * f).sum(axis=(1, 2)), jnp.linalg.det(f))).sum()

    def by_columns(x: Array, corners: Array, rest: Array, volume: Array) -> Array:
        """The elements are the last axis of `corners` and `rest`, so that the compiler can vectorise across them."""
        first, *others = (take(x, corner).T for corner in corners)
        a, b, c = (sum(rest[i, k] * (others[k] - first) for k in range(3)) for i in range(3))
        determinant = (a * jnp.cross(b, c, axis=0)).sum(axis=0)
        return (volume * density(jnp.sum(a * a + b * b + c * c, axis=0), determinant)).sum()

    return {
        "matrices": jit(jax.grad(by_matrices), x, corners, rest, volume)["jit"],
        "columns": jit(jax.grad(by_columns), x, corners.T, rest.transpose(1, 2, 0), volume)["jit"],
    }


if __name__ == "__main__":
    # JAX starts a thread for each core that it may use, and does not read OMP_NUM_THREADS.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(os.environ["OMP_NUM_THREADS"])])
    jax.config.update("jax_enable_x64", True)
    serve(f"JAX {jax.__version__}", operations_in(globals()), from_numpy=jax.device_put)
