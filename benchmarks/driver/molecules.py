"""A batch of molecules for SchNet, each a cloud of atoms."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

ATOMS = 21
SPECIES = 4
CUTOFF = 5.0


@dataclass(frozen=True)
class Batch:
    """The pairs within the cutoff are listed in both directions, and sorted by `i`."""

    x: Array
    i: Array
    j: Array
    cutoff: Array


def pair_count(molecules: int) -> int:
    """About three quarters of all the pairs, as in aspirin."""
    return molecules * 4900 // 32 * 2


@functools.cache
def batch(molecules: int) -> Batch:
    x = np.random.default_rng(0).standard_normal((molecules, ATOMS, 3))
    distances = np.linalg.norm(x[:, :, None] - x[:, None], axis=-1)
    distances[:, range(ATOMS), range(ATOMS)] = np.inf
    reach = np.sort(distances, axis=None)[pair_count(molecules)]
    molecule, i, j = np.nonzero(distances < reach)
    return Batch(x.reshape(-1, 3) * CUTOFF / reach, molecule * ATOMS + i, molecule * ATOMS + j, np.array([CUTOFF]))
