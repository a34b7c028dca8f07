"""Who takes part: installs the peers, builds the C++ programs, and says how to start each."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from driver.contest import SEGUE
from driver.progress import say
from driver.worker import Side

BENCHMARKS = Path(__file__).resolve().parents[1]
PROJECT = BENCHMARKS.parent

# TensorFlow and torch_scatter pin other versions of what the rest depend on.
PACKAGES = {
    "main": ["pytorch-cpu", "numpy", "scipy", "jax", "jaxlib=*=cpu*", "polars", "nanobind"],
    "tf": ["tensorflow-cpu"],
    "scatter": ["pytorch_scatter=*=cpu*", "numpy"],
    "warp": ["warp-lang=*=cpu*", "numpy"],
    "lammps": ["lammps=*=cpu*openmpi*", "numpy"],
    "gpu": ["pytorch-gpu", "numpy", "jax", "jaxlib=*=cuda*"],
}


@dataclass(frozen=True)
class Peer:
    name: str
    environment: str
    arguments: tuple[str, ...]
    variables: tuple[tuple[str, str], ...] = ()
    runs_another_program: bool = False


PYTORCH = Peer("PyTorch", "main", ("peers.pytorch", "cpu"))
JAX = Peer("JAX", "main", ("peers.jax_jit",), (("JAX_PLATFORMS", "cpu"),))
SCIPY = Peer("NumPy/SciPy", "main", ("peers.numpy_scipy",))
LAMMPS = Peer("LAMMPS", "lammps", ("peers.lammps_melt",), runs_another_program=True)
HOST_PEERS = (
    PYTORCH,
    JAX,
    Peer("TensorFlow", "tf", ("peers.tensorflow_ops",)),
    SCIPY,
    Peer("torch_scatter", "scatter", ("peers.pytorch_scatter",)),
)
GRADIENT_PEERS = (PYTORCH, JAX)
ORDER_PEERS = (
    PYTORCH,
    Peer("JAX", "main", ("peers.jax_order",), JAX.variables),
    Peer("NumPy", "main", ("peers.numpy_order",)),
    Peer("Polars", "main", ("peers.polars_order",)),
)
ELEMENT_PEERS = (
    Peer("Warp", "warp", ("peers.warp_programs",)),
    Peer("JAX", "main", ("peers.jax_programs",), JAX.variables),
)
GPU_PEERS = (
    Peer("PyTorch", "gpu", ("peers.pytorch", "cuda")),
    # Left to itself, JAX takes most of the memory that the sides have to share.
    Peer("JAX", "gpu", ("peers.jax_jit",), (("JAX_PLATFORMS", "cuda"), ("XLA_PYTHON_CLIENT_PREALLOCATE", "false"))),
)


def _installed_python(environment: str, peers_folder: Path) -> Path:
    prefix = peers_folder / environment
    python = prefix / "bin" / "python"
    # An environment that an older checkout made may lack a package. One that conda did not make is used as it is.
    present = {record.name.rsplit("-", 2)[0] for record in prefix.glob("conda-meta/*.json")}
    missing = [package for package in PACKAGES[environment] if package.partition("=")[0] not in present]
    if not python.exists() or (present and missing):
        say(f"Installing {' '.join(missing)} into {prefix}")
        action = "install" if python.exists() else "create"
        command = ["micromamba", action, "--yes", "--prefix", str(prefix), "--channel", "conda-forge"]
        subprocess.run([*command, *missing], check=True)
    return python


def python_of(peer: Peer, peers_folder: Path | None) -> Path:
    """Without a folder nothing is installed, and the peer runs in the driver's own Python."""
    return _installed_python(peer.environment, peers_folder) if peers_folder else Path(sys.executable)


def install(peer: Peer, peers_folder: Path | None, *modules: Path) -> Side:
    python = python_of(peer, peers_folder)
    search_path = os.pathsep.join(filter(None, [*map(str, (BENCHMARKS, *modules)), os.environ.get("PYTHONPATH")]))
    variables = {"PYTHONPATH": search_path, **dict(peer.variables)}
    return Side(peer.name, (str(python), "-m", *peer.arguments), variables, peer.runs_another_program)


@dataclass(frozen=True)
class Build:
    """A CMake build tree. Without a preset it is used as it is, and nothing is built."""

    folder: Path
    preset: str | None = None
    options: tuple[str, ...] = ()

    def configure(self) -> None:
        if self.preset and not (self.folder / "compile_commands.json").exists():
            command = ["cmake", "--preset", self.preset, "-B", str(self.folder), *self.options]
            subprocess.run(command, cwd=PROJECT, check=True)

    def make(self, programs: set[str], jobs: int) -> None:
        targets = sorted(f"benchmark_{program}" for program in programs)
        if self.preset and targets:
            self.configure()
            command = ["cmake", "--build", str(self.folder), "--parallel", str(jobs), "--target", *targets]
            subprocess.run(command, check=True)

    def path_of(self, program: str) -> Path:
        return self.folder / "benchmarks" / f"benchmark_{program}"

    def python_side(self, name: str, peers_folder: Path | None) -> Side:
        caller = Peer(name, PYTORCH.environment, ("peers.segue_operators",))
        return install(caller, peers_folder, self.folder / "benchmarks" / "python")

    def side(self, program: str, name: str = SEGUE, threads: int | None = None) -> Side:
        variables = {"OMP_PROC_BIND": os.environ.get("OMP_PROC_BIND", "spread")}
        side = Side(name, (str(self.path_of(program)),), variables)
        return side.on_threads(threads) if threads else side
