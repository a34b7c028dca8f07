"""A module's function as an operator of JAX's, under `jax.grad`, `jax.jit` and `jax.vmap`."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.custom_derivatives import CustomVJPPrimal, SymbolicZero
from jax.experimental.buffer_callback import buffer_callback

from segue._function import Function, gradient_of, real_positions, require_function

__all__ = ["operator"]

Arrays = Sequence[jax.Array]
Scalars = tuple[object, ...]


def operator(function: Function) -> Callable[..., Any]:
    """Takes `function`'s arguments. Under `jax.jit` each C++ scalar must be static."""
    require_function(function)
    every = tuple(range(len(function._results)))

    def call(*arguments: Any) -> Any:
        if len(arguments) != len(function._parameters):
            raise TypeError(f"{function._name} takes {len(function._parameters)} arguments, but got {len(arguments)}")
        for dtype, rank in function._parameters + function._results:
            if rank is not None and jax.dtypes.canonicalize_dtype(dtype) != jnp.dtype(dtype):
                raise TypeError(f"{function._name} has arrays of {dtype}, which JAX has only with jax_enable_x64")
        arrays, scalars = [], []
        for number, (argument, (_, rank)) in enumerate(zip(arguments, function._parameters, strict=True), 1):
            if rank is not None:
                arrays.append(argument)
            elif isinstance(argument, jax.core.Tracer):
                raise TypeError(f"{function._name}: argument {number} is a C++ scalar, so name it in static_argnums")
            else:
                scalars.append(argument)
        results = _apply(function, tuple(scalars), every, arrays)
        return tuple(results) if function._returns_tuple else results[0]

    return call


def _merged(function: Function, arrays: Sequence[object], scalars: Scalars) -> tuple[Any, ...]:
    next_array, next_scalar = iter(arrays), iter(scalars)
    return tuple(next(next_scalar if rank is None else next_array) for _, rank in function._parameters)


def _compute(function: Function, scalars: Scalars, positions: tuple[int, ...], arrays: Arrays) -> list[jax.Array]:
    # Within a callback an error would lose its type.
    if not any(isinstance(array, jax.core.Tracer) for array in arrays):
        return [jnp.from_dlpack(out) for out in function._run(_merged(function, arrays, scalars), positions, None, 0)]

    def run(context: Any, out: list[object], *buffers: object) -> None:
        is_on_host = out[0].__dlpack_device__()[0] == 1  # type: ignore[attr-defined]
        function._run(_merged(function, buffers, scalars), positions, out, 0 if is_on_host else context.stream)

    shapes = function._shapes(_merged(function, [(str(array.dtype), array.shape) for array in arrays], scalars))
    types = [jax.ShapeDtypeStruct(shapes[i], function._results[i][0]) for i in positions]
    return list(buffer_callback(run, types, vmap_method="sequential")(*arrays))


def _forward(
    function: Function, scalars: Scalars, positions: tuple[int, ...], primals: Sequence[CustomVJPPrimal]
) -> tuple[list[jax.Array], Any]:
    arrays = [primal.value for primal in primals]
    # Of what is kept for the backward pass, only the structure is sure to stay untraced.
    is_wanted = [() if primal.perturbed else None for primal in primals]
    return _apply(function, scalars, positions, arrays), (arrays, is_wanted)


def _backward(
    function: Function, scalars: Scalars, positions: tuple[int, ...], kept: Any, given: Sequence[Any]
) -> tuple[list[jax.Array | None]]:
    gradient = gradient_of(function)
    arrays, is_wanted = kept
    variables = real_positions([kind for kind in function._parameters if kind[1] is not None])
    by_result = dict(zip(positions, given, strict=True))

    def upstream(result: int) -> Any:
        # Only a gradient has results that were not asked for, and each is like its variable.
        known = by_result[result] if result in by_result else jnp.zeros_like(arrays[variables[result]])
        return jnp.zeros(known.shape, known.dtype) if isinstance(known, SymbolicZero) else known

    wanted = tuple(number for number, position in enumerate(variables) if is_wanted[position] is not None)
    found = _apply(gradient, scalars, wanted, [*arrays, *map(upstream, real_positions(function._results))])
    by_array = {variables[number]: result for number, result in zip(wanted, found, strict=True)}
    return ([by_array.get(position) for position in range(len(arrays))],)


_apply: Any = jax.custom_vjp(_compute, nondiff_argnums=(0, 1, 2))
_apply.defvjp(_forward, _backward, symbolic_zeros=True)
