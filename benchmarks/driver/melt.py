"""LAMMPS's Lennard-Jones benchmark and a normal cloud of points: inputs, and results by trying all pairs."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from driver.fluid import CUTOFF, DENSITY, TEMPERATURE, TIME_STEP

Array = NDArray[Any]

SKIN = 0.3
STEPS = 100
STEPS_PER_LIST = 20
FCC_SITES = ((0, 0, 0), (0.5, 0.5, 0), (0.5, 0, 0.5), (0, 0.5, 0.5))
CLOUD_NEIGHBOURS = 30


@dataclass(frozen=True)
class Crystal:
    """`settings` is as programs/melt.cpp reads it."""

    x: Array
    v: Array
    settings: Array


@dataclass(frozen=True)
class Cloud:
    cutoff: Array


def crystal(cells: int) -> Crystal:
    spacing = (len(FCC_SITES) / DENSITY) ** (1 / 3)
    corners = np.array(list(itertools.product(range(cells), repeat=3)))
    x = spacing * (corners[:, None] + np.array(FCC_SITES)).reshape(-1, 3)
    v = np.random.default_rng(cells).uniform(-1, 1, x.shape)
    v -= v.mean(axis=0)
    v *= math.sqrt(TEMPERATURE * (v.size - 3) / np.square(v).sum())
    return Crystal(x, v, np.array([spacing * cells, CUTOFF, SKIN, TIME_STEP, STEPS, STEPS_PER_LIST]))


def cloud(points: int) -> Cloud:
    mean_density = points / (8 * math.pi**1.5)
    return Cloud(np.array([(CLOUD_NEIGHBOURS / mean_density / (4 * math.pi / 3)) ** (1 / 3)]))


def _separations(x: Array, i: Array, j: Array, box: float) -> Array:
    raw = x[j] - x[i]
    return np.asarray(raw - box * np.rint(raw / box))


def _close_pairs(x: Array, box: float, reach: float) -> tuple[Array, Array]:
    i, j = np.triu_indices(len(x), 1)
    close = np.square(_separations(x, i, j, box)).sum(axis=1) < reach**2
    return i[close], j[close]


def _melt(n: int, x: Array, v: Array, settings: Array) -> list[Array]:
    box, cutoff, skin, time_step, steps, steps_per_list = settings

    def energy_and_forces(i: Array, j: Array) -> tuple[Array, Array]:
        d = _separations(x, i, j, box)
        r2 = np.square(d).sum(axis=1)
        s6 = np.where(r2 < cutoff**2, r2**-3, 0)
        on_j = d.T * (48 * s6 * (s6 - 0.5) / r2)
        forces = np.stack([np.bincount(j, along, n) - np.bincount(i, along, n) for along in on_j], axis=1)
        return np.atleast_1d((4 * s6 * (s6 - 1)).sum() / n), forces

    pairs = _close_pairs(x, box, cutoff + skin)
    first, forces = energy_and_forces(*pairs)
    last = first
    for step in range(1, int(steps) + 1):
        v += time_step / 2 * forces
        x += time_step * v
        if step % steps_per_list == 0:
            pairs = _close_pairs(x, box, cutoff + skin)
        last, forces = energy_and_forces(*pairs)
        v += time_step / 2 * forces
    return [first, last]


def _periodic_pairs(_: int, x: Array, settings: Array) -> list[Array]:
    return [np.array([len(_close_pairs(x, settings[0], settings[1] + settings[2])[0])])]


def _open_pairs(n: int, x: Array, cutoff: Array) -> list[Array]:
    counts = (np.count_nonzero(np.square(x[:point] - x[point]).sum(axis=1) < cutoff**2) for point in range(n))
    return [np.array([sum(counts)])]


OPERATIONS: dict[str, Callable[..., list[Array]]] = {
    "melt": _melt,
    "periodic_pairs": _periodic_pairs,
    "open_pairs": _open_pairs,
}
