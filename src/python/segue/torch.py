"""A module's function as an operator of PyTorch's, with autograd and under `torch.compile`."""

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from segue._function import Function, Kind, gradient_of, real_positions, require_function
from segue._symbolic import Resolve, Size, extents_in

__all__ = ["operator"]


@functools.cache
def operator(function: Function) -> torch.library.CustomOpDef:
    """Takes `function`'s arguments, with a tensor for each array. Call it outside any compiled code."""
    require_function(function)
    every = range(len(function._results))

    def returned(results: list[Tensor]) -> Tensor | tuple[Tensor, ...]:
        return tuple(results) if len(results) > 1 else results[0]

    def run(*arguments: Any) -> Tensor | tuple[Tensor, ...]:
        return returned(_run(function, arguments, every))

    def fake(*arguments: Any) -> Tensor | tuple[Tensor, ...]:
        return returned(_fake_results(function, arguments))

    results = ", ".join("Tensor" for _ in every)
    schema = f"({_signature(function)}) -> {f'({results})' if len(every) > 1 else results}"
    op = torch.library.custom_op(_qualified_name(function), run, mutates_args=(), schema=schema)
    op.register_fake(fake)
    op.register_autograd(lambda ctx, *upstreams: _backward(function, ctx, every, upstreams), setup_context=_save)
    if function._gradient is not None:
        _gradient_operator(function)
    return op


@functools.cache
def _gradient_operator(function: Function) -> torch.library.CustomOpDef:
    """Takes one more argument than the gradient does, with a bit for each result that is wanted."""
    gradient = gradient_of(function)
    variables = real_positions(function._parameters)

    def chosen(bits: int) -> list[int]:
        return [number for number in range(len(variables)) if bits >> number & 1]

    def run(*arguments: Any) -> list[Tensor]:
        return _run(gradient, arguments[:-1], chosen(arguments[-1]))

    def fake(*arguments: Any) -> list[Tensor]:
        like = [arguments[variables[number]] for number in chosen(arguments[-1])]
        return [variable.new_empty(variable.shape) for variable in like]

    def backward(ctx: Any, given: list[Tensor]) -> tuple[Tensor | None, ...]:
        return *_backward(gradient, ctx, chosen(ctx.scalars[-1]), given), None

    schema = f"({_signature(gradient)}, int wanted) -> Tensor[]"
    op = torch.library.custom_op(_qualified_name(gradient), run, mutates_args=(), schema=schema)
    op.register_fake(fake)
    op.register_autograd(backward, setup_context=_save)
    if gradient._gradient is not None:
        _gradient_operator(gradient)
    return op


def _qualified_name(function: Function) -> str:
    return "segue::" + function._name.replace(".", "__")


def _signature(function: Function) -> str:
    def schema_type(kind: Kind) -> str:
        dtype, rank = kind
        return "Tensor" if rank is not None else "SymInt" if "int" in dtype else "bool" if dtype == "bool" else "float"

    return ", ".join(f"{schema_type(kind)} argument{i}" for i, kind in enumerate(function._parameters, 1))


def _run(function: Function, arguments: Sequence[Any], positions: Sequence[int]) -> list[Tensor]:
    plain = tuple(argument.detach() if isinstance(argument, Tensor) else argument for argument in arguments)
    gpu = next((argument.device for argument in plain if isinstance(argument, Tensor) and argument.is_cuda), None)
    stream = 0 if gpu is None else torch.cuda.current_stream(gpu).cuda_stream
    return [torch.from_dlpack(result) for result in function._run(plain, positions, None, stream)]


def _fake_results(function: Function, arguments: Sequence[Any]) -> list[Tensor]:
    def extents_for(resolve: Resolve) -> list[int]:
        def described(argument: Any) -> object:
            if isinstance(argument, Tensor):
                return str(argument.dtype).removeprefix("torch."), [resolve(size) for size in argument.shape]
            return resolve(argument) if isinstance(argument, torch.SymInt) else argument

        return [extent for shape in function._shapes(tuple(map(described, arguments))) for extent in shape]

    tensors = [argument for argument in arguments if isinstance(argument, Tensor)]
    sizes: list[Size] = [size for tensor in tensors for size in tensor.shape]
    sizes += [argument for argument in arguments if isinstance(argument, torch.SymInt)]
    extents = iter(extents_in(sizes, extents_for))
    device = tensors[0].device if tensors else None
    return [
        torch.empty([next(extents) for _ in range(rank or 0)], dtype=getattr(torch, dtype), device=device)
        for dtype, rank in function._results
    ]


def _save(ctx: Any, inputs: Sequence[Any], output: object) -> None:
    """PyTorch refuses to give a saved tensor back once it has been changed in place."""
    ctx.save_for_backward(*(argument if isinstance(argument, Tensor) else None for argument in inputs))
    ctx.scalars = [None if isinstance(argument, Tensor) else argument for argument in inputs]


def _backward(
    function: Function, ctx: Any, computed: Sequence[int], given: Sequence[Tensor]
) -> tuple[Tensor | None, ...]:
    """`given` has an upstream for each of the results that were `computed`."""
    gradient = _gradient_operator(function)
    count = len(function._parameters)
    saved = zip(ctx.saved_tensors[:count], ctx.scalars, strict=False)
    arguments = [scalar if tensor is None else tensor for tensor, scalar in saved]
    variables = real_positions(function._parameters)
    by_result = dict(zip(computed, given, strict=True))

    def upstream(result: int) -> Tensor:
        if result in by_result:
            return by_result[result]
        # Only a gradient has results that were not asked for, and each is like its variable.
        like: Tensor = arguments[variables[result]]
        return like.new_zeros(()).expand(like.shape)

    wanted = [number for number, position in enumerate(variables) if ctx.needs_input_grad[position]]
    found = gradient(*arguments, *map(upstream, real_positions(function._results)), sum(1 << n for n in wanted))
    by_argument = {variables[number]: result for number, result in zip(wanted, found, strict=True)}
    return tuple(map(by_argument.get, range(count)))
