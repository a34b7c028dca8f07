"""Shapes in PyTorch's symbolic sizes, from a function that takes only numbers.

A graph network sees other sizes in each batch, so one compiled graph should serve them all. Each size is moved, near
and far, to see how the results follow. One that they do not follow linearly is fixed, and PyTorch then compiles again
when it changes.
"""

from collections.abc import Callable, Mapping
from typing import TypeAlias

import torch
from torch.fx.experimental.symbolic_shapes import hint_int

Size: TypeAlias = int | torch.SymInt
Resolve = Callable[[Size], int]

# PyTorch compiles anew for a size of 0 or 1, where broadcasting changes what a shape means.
SMALLEST = 2
FAR = 100_003


def extents_in(sizes: list[Size], extents_for: Callable[[Resolve], list[int]]) -> list[Size]:
    """`extents_for(resolve)` gives the results' extents when each of `sizes` is `resolve(size)`."""
    # Sizes that are equal now may have to be, so they move together. Each comparison tells PyTorch to check it.
    free: dict[int, Size] = {}
    for size in sizes:
        if isinstance(size, torch.SymInt) and not (size >= SMALLEST and free.setdefault(hint_int(size), size) == size):
            int(size)

    def moved(steps: Mapping[int, int]) -> list[int]:
        return extents_for(
            lambda size: size if isinstance(size, int) else hint_int(size) + steps.get(hint_int(size), 0)
        )

    base = moved({})
    slopes: dict[int, list[int]] = {}

    def predicted(steps: Mapping[int, Size]) -> list[Size]:
        extents: list[Size] = list(base)
        for now, step in steps.items():
            extents = [
                extent + slope * step if slope else extent for extent, slope in zip(extents, slopes[now], strict=True)
            ]
        return extents

    def is_linear(steps: Mapping[int, int], *, may_fail: bool = False) -> bool:
        try:
            return moved(steps) == predicted(steps)
        except ValueError:
            return may_fail

    for now in free:
        try:
            slopes[now] = [after - before for after, before in zip(moved({now: 1}), base, strict=True)]
        except ValueError:
            continue
        if not (is_linear({now: FAR}) and is_linear({now: SMALLEST - now}, may_fail=True)):
            del slopes[now]
    if not is_linear({now: FAR + number for number, now in enumerate(slopes)}):
        slopes.clear()
    for now in free.keys() - slopes.keys():
        int(free[now])
    return predicted({now: free[now] - now for now in slopes})
