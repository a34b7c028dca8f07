"""Points that act in fours: a cube of tetrahedra that has been shaken, and a chain of atoms."""

import functools
import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

ELEMENTS_PER_CELL = 6
# In cell widths. It is too little to turn an element inside out.
SHAKE = 0.1
# Neither is 1, so that a missing one shows in the results.
MU = 0.9
LAMBDA = 2.1


@dataclass(frozen=True)
class Cube:
    """`rest` is as programs/solid.hpp describes it, and `material` as programs/material.hpp reads it."""

    x: Array
    corners: Array
    rest: Array
    volume: Array
    material: Array


@dataclass(frozen=True)
class Chain:
    x: Array
    atoms: Array


@functools.cache
def cube(cells: int) -> Cube:
    """Each of the `cells`^3 cells has a tetrahedron for each path along its edges from one corner to the opposite."""
    side = cells + 1
    nodes = np.indices((side,) * 3).reshape(3, -1).T
    paths = np.cumsum([(0, *steps) for steps in itertools.permutations((side * side, side, 1))], axis=1)
    origins = np.flatnonzero((nodes < cells).all(axis=1))
    corners = (origins[:, None, None] + paths).reshape(-1, 4)
    # The shape at rest is shaken too, so that no two elements have the same matrix.
    at_rest, x = nodes + np.random.default_rng(0).uniform(-SHAKE, SHAKE, (2, *nodes.shape))
    edges = at_rest[corners[:, 1:]] - at_rest[corners[:, :1]]
    return Cube(x, corners, np.linalg.inv(edges), np.abs(np.linalg.det(edges)) / 6, np.array([MU, LAMBDA]))


@functools.cache
def chain(angles: int) -> Chain:
    """A random walk with bonds of length 1."""
    bonds = np.random.default_rng(0).standard_normal((angles + 3, 3))
    x = np.cumsum(bonds / np.linalg.norm(bonds, axis=1, keepdims=True), axis=0)
    return Chain(x, np.arange(angles)[:, None] + np.arange(4))
