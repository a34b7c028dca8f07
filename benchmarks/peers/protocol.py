"""The worker's end of the line protocol that driver/worker.py describes."""

import ctypes
import inspect
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Call = Callable[[], Any]
Calls = dict[str, Call]
Operation = Callable[..., Calls]
"""Takes the size and the named inputs, does whatever is not to be timed, and returns the calls to time."""

CACHE_LINE = 64


@dataclass(frozen=True)
class Measured:
    """What a call gives if it runs another program, which has measured itself."""

    seconds: float
    result: Any
    peak_bytes: int


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """NumPy's memory has huge pages, and on a cache line's border every peer adopts it without a copy."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    block = np.empty(size + CACHE_LINE, np.uint8)
    start = -block.ctypes.data % CACHE_LINE
    return block[start : start + size].view(dtype).reshape(shape)


def read_input(description: str) -> tuple[str, Array]:
    name, dtype, extents, file = description.split(":")
    shape = tuple(int(extent) for extent in extents.split("x"))
    # Rows of width 1 are scalars, for which the peers have faster calls.
    array = aligned_empty(shape[:1] if shape[1:] == (1,) else shape, dtype)
    with Path(file).open("rb") as stream:
        stream.readinto(array.data)
    return name, array


def timed(call: Call) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call()
    seconds = time.perf_counter() - start
    return (result.seconds, result.result) if isinstance(result, Measured) else (seconds, result)


def median_seconds(call: Call, budget: float) -> float:
    deadline = time.perf_counter() + budget
    samples = [timed(call)[0]]
    while time.perf_counter() < deadline:
        samples.append(timed(call)[0])
    return statistics.median(samples)


def describe_result(call: Call, to_numpy: Callable[[Any], Array], *, save: bool) -> str:
    seconds, result = timed(call)
    words = [repr(seconds)]
    for position, output in enumerate(result if isinstance(result, tuple) else (result,)):
        array = to_numpy(output)
        words.append(f"{array.dtype}:{'x'.join(map(str, array.shape))}")
        if save:
            np.ascontiguousarray(array).tofile(f"result{position}")
    return " ".join(words)


def operations_in(namespace: Mapping[str, Any]) -> list[Operation]:
    """A module's own functions that return `Calls`. One that it imports could be another peer's."""
    return [
        value
        for value in namespace.values()
        if inspect.isfunction(value)
        and value.__module__ == namespace["__name__"]
        and inspect.signature(value, eval_str=True).return_annotation == Calls
    ]


def serve(
    version: str,
    operations: Iterable[Operation],
    from_numpy: Callable[[Array], Any] = np.asarray,
    to_numpy: Callable[[Any], Array] = np.asarray,
    release_memory: Callable[[], None] = lambda: None,
) -> None:
    """Answers commands until the input ends. An operation goes by its function's name."""
    by_name = {operation.__name__: operation for operation in operations}
    calls: Calls = {}

    def load(operation: str, size: int, inputs: list[str]) -> Calls:
        if operation not in by_name:
            return {}
        return by_name[operation](size, **{name: from_numpy(array) for name, array in map(read_input, inputs)})

    for line in sys.stdin:
        reply = ""
        match line.split():
            case ["version"]:
                reply = version
            case ["load", operation, size, *inputs]:
                calls = load(operation, int(size), inputs)
                reply = " ".join(calls)
            case ["result", name, action]:
                reply = describe_result(calls[name], to_numpy, save=action == "save")
            case ["time", name, budget]:
                reply = repr(median_seconds(calls[name], float(budget)))
            case ["peak", name]:
                reply = str(calls[name]().peak_bytes)
            case ["trim"]:
                release_memory()
                ctypes.CDLL(None).malloc_trim(0)
            case ["unload"]:
                calls = {}
            case _:
                raise ValueError(f"unknown command: {line}")
        print("=", reply, flush=True)
