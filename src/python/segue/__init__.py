"""Makes operators of the functions that `segue::python::def` has put in a module.

`segue.torch` and `segue.jax` each import their framework when they are first used.
"""

import importlib
from types import ModuleType

from segue._function import Function

__all__ = ["Function"]


def __getattr__(name: str) -> ModuleType:
    if name not in ("jax", "torch"):
        raise AttributeError(f"module 'segue' has no attribute '{name}'")
    return importlib.import_module(f"segue.{name}")
