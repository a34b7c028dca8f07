"""Recipes for seeded inputs, and the folder of raw files that every side reads them from."""

import hashlib
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from driver import citations, fluid, melt, meshes, molecules

Array = NDArray[Any]
Distribution = Literal[
    "normal", "untied", "glorot", "unit", "ones", "uniform", "sorted", "even", "uneven", "zipf", "equal"
]
Keys = Literal["keys", "spaced_keys"]
FluidPart = Literal["positions", "i", "j", "potential"]
MeshPart = Literal["cube.x", "cube.corners", "cube.rest", "cube.volume", "cube.material", "chain.x", "chain.atoms"]
MeltPart = Literal["crystal.x", "crystal.v", "crystal.settings", "cloud.cutoff"]
BatchPart = Literal["batch.x", "batch.i", "batch.j", "batch.cutoff"]
MatrixPart = Literal[
    "adjacency.rows", "adjacency.columns", "adjacency.values", "words.rows", "words.columns", "words.values"
]
Layout = Literal["right", "left", "every_second_element", "every_second_row"]
ZIPF_EXPONENT = 1.7
# A prime, by which std::unordered_map puts each key in a bucket of its own.
KEY_SPACING = 1_000_000_007


def _untied_normal(random: np.random.Generator, count: int) -> Array:
    """Single-precision normal values, with equal magnitudes moved apart by the least steps."""
    bits = np.sort(np.abs(random.standard_normal(count, dtype=np.float32))).view(np.int32)
    steps = np.arange(count, dtype=np.int32)
    magnitudes = (np.maximum.accumulate(bits - steps) + steps).view(np.float32)
    values: Array = random.permutation(magnitudes) * random.choice([-1, 1], count)
    return values


@dataclass(frozen=True)
class Recipe:
    """`limit` bounds the integer distributions from above. It counts keys, atoms, cells, molecules and so on."""

    distribution: Distribution | Keys | FluidPart | MeshPart | MeltPart | BatchPart | MatrixPart
    shape: tuple[int, ...]
    dtype: str
    limit: int = 0
    # How a worker holds the values. It stays out of the repr, which gives the seed, so every layout has the same ones.
    layout: Layout = field(default="right", repr=False)

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * np.dtype(self.dtype).itemsize

    def make(self, random: np.random.Generator) -> Array:
        values: Array
        real: Any = np.dtype(self.dtype)
        count = self.shape[0]
        match self.distribution:
            case "normal":
                values = random.standard_normal(self.shape, dtype=real)
            case "untied":
                values = _untied_normal(random, count)
            case "glorot":
                values = random.uniform(-1, 1, self.shape) * math.sqrt(6 / sum(self.shape[-2:]))
            case "unit":
                values = random.random(self.shape, dtype=real)
            case "ones":
                values = np.ones(self.shape, self.dtype)
            case "uniform":
                values = random.integers(self.limit, size=self.shape, dtype=np.int32)
            case "keys":
                values = random.choice(random.integers(-(2**62), 2**62, self.limit), count)
            case "spaced_keys":
                values = random.integers(self.limit, size=count) * KEY_SPACING
            case "sorted":
                lengths = random.multinomial(count, np.full(self.limit, 1 / self.limit))
                values = np.repeat(np.arange(self.limit, dtype=self.dtype), lengths)
            case "even":
                values = np.arange(count) * self.limit // count
            case "uneven":
                lengths = random.multinomial(count, random.dirichlet(np.ones(self.limit)))
                values = np.repeat(np.arange(self.limit, dtype=self.dtype), lengths)
            case "zipf":
                values = np.sort((random.zipf(ZIPF_EXPONENT, count) - 1) % self.limit)
            case "equal":
                values = np.full(self.shape, self.limit // 2, self.dtype)
            case "positions" | "i" | "j" | "potential":
                values = getattr(fluid.make(self.limit), self.distribution)
            case name if name in get_args(MeshPart):
                mesh, part = name.split(".")
                values = getattr(getattr(meshes, mesh)(self.limit), part)
            case name if name in get_args(MeltPart):
                points, part = name.split(".")
                values = getattr(getattr(melt, points)(self.limit), part)
            case name if name in get_args(BatchPart):
                values = getattr(molecules.batch(self.limit), name.removeprefix("batch."))
            case _:
                matrix, part = self.distribution.split(".")
                values = getattr(getattr(citations, matrix)(self.limit, count), part)
        return values.astype(self.dtype, copy=False)


Inputs = dict[str, Recipe]


def _digest(name: str, recipe: Recipe) -> str:
    return hashlib.sha256(f"{name} {recipe}".encode()).hexdigest()[:16]


class InputFolder:
    """An input's name and recipe give both its seed and its file, so workloads that share it make it once."""

    def __init__(self, path: Path, *, keep: bool) -> None:
        path.mkdir(parents=True, exist_ok=True)
        self.path = path
        self._keep = keep
        self._made: set[Path] = set()

    def _file(self, name: str, recipe: Recipe) -> Path:
        file = self.path / _digest(name, recipe)
        if not file.exists() or file.stat().st_size != recipe.nbytes:
            recipe.make(np.random.default_rng(int(file.name, 16))).tofile(file)
            self._made.add(file)
        return file

    def read(self, name: str, recipe: Recipe) -> Array:
        return np.memmap(self._file(name, recipe), recipe.dtype, "r", shape=recipe.shape)

    def describe(self, inputs: Inputs) -> list[str]:
        return [
            f"{name}:{recipe.dtype}:{'x'.join(map(str, recipe.shape))}:{self._file(name, recipe).name}"
            + ("" if recipe.layout == "right" else f":{recipe.layout}")
            for name, recipe in inputs.items()
        ]

    def discard_all_but(self, *needed: Inputs) -> None:
        """Files that linger fill the disk, and writing them back takes a core from the side being timed."""
        if self._keep:
            return
        wanted = {self.path / _digest(name, recipe) for inputs in needed for name, recipe in inputs.items()}
        for file in self._made - wanted:
            file.unlink()
        self._made &= wanted
