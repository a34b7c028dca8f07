"""What both frameworks need to know of a module's function."""

from collections.abc import Sequence
from typing import Any, Protocol

Kind = tuple[str, int | None]
"""An element type and a rank, which is None for a C++ scalar."""


class Function(Protocol):
    """What `segue::python::def` makes. Only calling it is public."""

    _name: str
    _parameters: list[Kind]
    _results: list[Kind]
    _returns_tuple: bool
    _gradient: "Function | None"
    """Takes the arguments and an upstream for each real result, and gives a gradient for each real tensor."""

    def __call__(self, *arguments: object) -> Any: ...

    def __hash__(self) -> int: ...

    def _run(
        self, arguments: tuple[object, ...], positions: Sequence[int], out: Sequence[object] | None, stream: int
    ) -> list[Any]:
        """Computes only the results at `positions`, into `out` or else into new DLPack arrays."""

    def _shapes(self, arguments: tuple[object, ...]) -> list[list[int]]:
        """Takes each tensor as its element type and its shape, and reads no data."""


def real_positions(kinds: list[Kind]) -> list[int]:
    return [position for position, (dtype, rank) in enumerate(kinds) if rank is not None and "float" in dtype]


def gradient_of(function: Function) -> Function:
    if function._gradient is not None:
        return function._gradient
    name = function._name.removesuffix(".gradient")
    if name == function._name:
        raise NotImplementedError(f"{name} has no gradient, since it takes or gives complex values")
    if name.endswith(".gradient"):
        raise NotImplementedError(f"{name.removesuffix('.gradient')} has no third derivatives")
    raise NotImplementedError(f"{name} has no second derivatives: give def the option python::second_derivatives")


def require_function(function: object) -> None:
    if not hasattr(function, "_run"):
        raise TypeError(f"segue's operator() takes a function that python::def has made, but got {function!r}")
