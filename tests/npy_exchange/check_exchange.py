"""Has the program built from exchange.cpp load what NumPy wrote and save it again, and reads that with NumPy."""

import io
import itertools
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
TYPES = ["bool", *INTEGERS, "float16", "float32", "float64", "complex64", "complex128"]
FOREIGN_ORDER = ">" if sys.byteorder == "little" else "<"
FLOAT32_SHAPES: list[tuple[int, ...]] = [(), (0,), (7,), (0, 3), (2, 0, 4), (31, 29, 23), (2, 3, 1, 4, 2, 3)]


def arrays() -> Iterator[NDArray[Any]]:
    """Every type and several shapes. The bytes are random, so NaNs and subnormals are among the values."""
    random = np.random.default_rng(1)
    for name, shape in [*((name, (5, 3)) for name in TYPES), *(("float32", shape) for shape in FLOAT32_SHAPES)]:
        size = int(np.prod(shape)) * np.dtype(name).itemsize
        yield random.integers(0, 2 if name == "bool" else 256, size, dtype=np.uint8).view(name).reshape(shape)


def as_numpy_saves(array: NDArray[Any]) -> bytes:
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def write_spellings(array: NDArray[Any], folder: Path, stem: str) -> Iterator[str]:
    """Writes the array in each format version, element order and byte order, and gives the files' names."""
    swapped = array.byteswap().view(array.dtype.newbyteorder())
    layouts = [array, swapped, array.copy(order="F"), swapped.copy(order="F")]
    for version, (index, layout) in itertools.product((1, 2, 3), enumerate(layouts)):
        name = f"{stem}.v{version}.{index}.npy"
        with (folder / name).open("wb") as file:
            np.lib.format.write_array(file, layout, version=(version, 0))
        yield name


def descrs(dtype: np.dtype[Any]) -> Iterator[str]:
    """Every name and code, in any byte order, that this NumPy takes for the type."""
    names = {name for name in np.sctypeDict if isinstance(name, str)} | {*np.typecodes["All"], dtype.str[1:]}
    for order, name in itertools.product(("", "<", ">", "=", "|"), sorted(names)):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)
                found = np.dtype(order + name)
        except TypeError:
            continue
        if found.name == dtype.name:
            yield order + name


def write_descrs(array: NDArray[Any], folder: Path, stem: str) -> Iterator[str]:
    """Writes the array with each spelling of its type, and gives the files' names."""
    for index, descr in enumerate(descrs(array.dtype)):
        name = f"{stem}.descr{index}.npy"
        with (folder / name).open("wb") as file:
            np.lib.format.write_array_header_1_0(file, {"descr": descr, "fortran_order": False, "shape": array.shape})
            file.write((array.byteswap() if descr[0] == FOREIGN_ORDER else array).tobytes())
        yield name


def main(program: str) -> None:
    with tempfile.TemporaryDirectory() as inputs, tempfile.TemporaryDirectory() as outputs:
        expected: dict[str, NDArray[Any]] = {"expression.npy": np.array([[0, 1, 2], [10, 11, 12]], dtype=np.int32)}
        for index, array in enumerate(arrays()):
            for write in (write_spellings, write_descrs):
                expected |= dict.fromkeys(write(array, Path(inputs), f"{array.dtype}.{array.ndim}.{index}"), array)
        subprocess.run([program, inputs, outputs], check=True)
        for name, array in expected.items():
            result = np.load(Path(outputs, name))
            if as_numpy_saves(result) != as_numpy_saves(array):
                sys.exit(f"{name}: NumPy read\n{result!r}\nand not\n{array!r}")
        print(f"{len(expected)} files agree with NumPy {np.__version__}")


if __name__ == "__main__":
    main(sys.argv[1])
