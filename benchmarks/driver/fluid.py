"""A periodic Lennard-Jones liquid with its neighbour list: one small box, melted and then repeated along each axis."""

import functools
import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

DENSITY = 0.8442
TEMPERATURE = 1.44
CUTOFF = 2.5
# At this density the list then reaches about 0.3 past the cutoff, which is a usual skin.
MEAN_NEIGHBOURS = 80
# Neither is 1, so that a wrong power of one shows in the results.
EPSILON = 0.9
SIGMA = 1.02

TILE_SIDE = 8
TILE_ATOMS = TILE_SIDE**3
TILE_LENGTH: float = (TILE_ATOMS / DENSITY) ** (1 / 3)
MELTING_STEPS = 200
STEPS_PER_LIST = 10
TIME_STEP = 0.005
SORTING_BINS_PER_TILE = 6


@dataclass(frozen=True)
class Fluid:
    """The list has each pair in both directions, sorted by `i`. `potential` is as programs/potential.hpp reads it."""

    positions: Array
    i: Array
    j: Array
    potential: Array


def _lattice(side: int) -> Array:
    return np.array(list(itertools.product(range(side), repeat=3)))


def _separations(tile: Array, first: Array, second: Array) -> Array:
    raw = tile.take(first, axis=0) - tile.take(second, axis=0)
    to_nearest_image: Array = raw - TILE_LENGTH * np.rint(raw / TILE_LENGTH)
    return to_nearest_image


def _closest_pairs(tile: Array) -> tuple[Array, Array]:
    """Fixes the list's length instead of its radius, because an input's shape is known before it is made."""
    first, second = np.triu_indices(TILE_ATOMS, 1)
    d = _separations(tile, first, second)
    count = TILE_ATOMS * MEAN_NEIGHBOURS // 2
    closest = np.argpartition(np.einsum("pa,pa->p", d, d), count)[:count]
    return np.concatenate([first[closest], second[closest]]), np.concatenate([second[closest], first[closest]])


def _forces(tile: Array, first: Array, second: Array) -> Array:
    d = _separations(tile, first, second)
    r2 = np.einsum("pa,pa->p", d, d)
    s6 = (r2 < CUTOFF**2) / (r2 * r2 * r2)
    scale = 48 * s6 * (s6 - 0.5) / r2
    return np.stack([np.bincount(first, scale * along, TILE_ATOMS) for along in d.T], axis=1)


@functools.cache
def _melted_tile() -> Array:
    """On a lattice the same neighbours of every atom would pass the cutoff, which flatters a loop that branches."""
    tile: Array = _lattice(TILE_SIDE) * (TILE_LENGTH / TILE_SIDE)
    velocities = np.random.default_rng(0).standard_normal(tile.shape)
    for _ in range(MELTING_STEPS // STEPS_PER_LIST):
        pairs = _closest_pairs(tile)
        for _ in range(STEPS_PER_LIST):
            velocities *= np.sqrt(TEMPERATURE / np.mean(velocities**2))
            velocities += TIME_STEP * _forces(tile, *pairs)
            tile = (tile + TIME_STEP * velocities) % TILE_LENGTH
    return tile


@functools.cache
def make(atoms: int) -> Fluid:
    """`atoms` is a cube times TILE_ATOMS."""
    tiles_per_side = round((atoms / TILE_ATOMS) ** (1 / 3))
    tile, tiles = _melted_tile(), _lattice(tiles_per_side)
    positions = (tiles[:, None] * TILE_LENGTH + tile).reshape(atoms, 3)

    first, second = _closest_pairs(tile)
    tiles_crossed = np.rint((tile[first] - tile[second]) / TILE_LENGTH).astype(np.intp)
    neighbours_tile = ((tiles[:, None] + tiles_crossed) % tiles_per_side) @ [tiles_per_side**2, tiles_per_side, 1]
    i = (np.arange(len(tiles))[:, None] * TILE_ATOMS + first).ravel()
    j = (neighbours_tile * TILE_ATOMS + second).ravel()

    # Simulations number their atoms by place, so that neighbours lie close in memory.
    by_place = np.lexsort(np.floor(positions * (SORTING_BINS_PER_TILE / TILE_LENGTH)).T)
    renumbered = np.argsort(by_place)
    i, j = np.divmod(np.sort(renumbered[i] * atoms + renumbered[j]), atoms)
    return Fluid(positions[by_place], i, j, np.array([tiles_per_side * TILE_LENGTH, CUTOFF**2, EPSILON, SIGMA]))
