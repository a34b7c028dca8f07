"""segue.jax, by JAX's own checks and beside its own operators."""

import formulas
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import segue.jax
from jax.test_util import check_grads

jax.config.update("jax_enable_x64", True)

edge_max = segue.jax.operator(formulas.edge_max)
gated = segue.jax.operator(formulas.gated)
several = segue.jax.operator(formulas.several)

RANDOM = np.random.default_rng(1)
X, Y = jnp.asarray(RANDOM.normal(size=(2, 6, 3)))
SRC, DST = jnp.asarray(RANDOM.integers(6, size=(2, 15)))

with_and_without_jit = pytest.mark.parametrize("staged", [jax.jit, lambda f: f], ids=["jit", "eager"])


def plain_gated(x, y, src, dst):
    return jax.ops.segment_sum(jax.nn.sigmoid(x[src] + y[dst]) * x[src], dst, len(y))


@with_and_without_jit
def test_values_and_gradients(staged):
    np.testing.assert_allclose(staged(gated)(X, Y, SRC, DST), plain_gated(X, Y, SRC, DST))
    check_grads(staged(lambda x: edge_max(x, SRC, DST, 6)), (X,), order=1, modes=["rev"])
    check_grads(staged(lambda x, y: gated(x, y, SRC, DST)), (X, Y), order=2, modes=["rev"])
    check_grads(staged(lambda y: gated(X, y, SRC, DST)), (Y,), order=2, modes=["rev"])
    check_grads(staged(lambda a, c, b: several(a, 1.5, c, b)[::2]), (X[0], X[1], X[2]), order=2, modes=["rev"])
    check_grads(staged(lambda a: several(a, 1.5, X[1], X[2])[2]), (X[0],), order=2, modes=["rev"])


def test_vmap():
    batched = [jax.vmap(lambda x, f=f: f(x, Y, SRC, DST))(jnp.stack([X, Y])) for f in (gated, plain_gated)]
    np.testing.assert_allclose(*batched)


@with_and_without_jit
def test_no_edges(staged):
    gradient = staged(jax.grad(lambda x: gated(x, Y, SRC[:0], DST[:0]).sum()))(X)
    np.testing.assert_array_equal(gradient, np.zeros(X.shape))


@with_and_without_jit
def test_only_the_gradients_that_are_asked_for_are_computed(staged):
    counted = segue.jax.operator(formulas.counted)
    for variable in (0, 1):
        before = formulas.rule_calls()
        assert staged(jax.grad(lambda a, b: counted(a, b).sum(), variable))(X[0], X[1]).tolist() == [1, 1, 1]
        assert formulas.rule_calls() == before + variable


def test_errors():
    with pytest.raises(IndexError):
        edge_max(X, SRC + 6, DST, 6)
    with pytest.raises(Exception, match="outside the valid range"):
        jax.jit(edge_max, static_argnums=3)(X, SRC + 6, DST, 6).block_until_ready()
    with pytest.raises(TypeError, match=r"argument 2 .* int32"):
        jax.jit(edge_max, static_argnums=3)(X, SRC.astype("int32"), DST, 6)
    with pytest.raises(TypeError, match=r"argument 4 .* static_argnums"):
        jax.jit(edge_max)(X, SRC, DST, 6)
    with pytest.raises(ValueError, match="must read its arguments' data"):
        jax.jit(segue.jax.operator(formulas.size_left_out))(X[0], SRC[:3])
    with pytest.raises(NotImplementedError, match="second_derivatives"):
        jax.grad(lambda x: jax.grad(lambda x: (edge_max(x, SRC, DST, 6) ** 2).sum())(x).sum())(X)
    with jax.enable_x64(False), pytest.raises(TypeError, match="jax_enable_x64"):
        edge_max(X, SRC, DST, 6)
    with jax.enable_x64(False), pytest.raises(TypeError, match="int64, which JAX has only with jax_enable_x64"):
        segue.jax.operator(formulas.is_zero)(np.arange(3))
