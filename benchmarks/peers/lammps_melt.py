"""LAMMPS's calls. Each runs its program, with a rank for each thread, and gives the time that LAMMPS itself reports."""

import functools
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

from peers.protocol import Array, Calls, Measured, operations_in, serve

PROGRAMS = Path(sys.executable).parent
RANKS = int(os.environ.get("OMP_NUM_THREADS", "1"))
SETUP = "units lj\natom_style atomic\nread_data lammps.data\nmass 1 1.0\n"
LISTS_TIMED = 10


def _run(script: str, *options: str) -> tuple[str, int]:
    """Gives the output, and the largest peak of resident memory times the ranks."""
    Path("lammps.in").write_text(script)
    command: list[str | Path] = [PROGRAMS / "mpirun", "--allow-run-as-root", "-n", str(RANKS), PROGRAMS / "lmp"]
    arguments = ["-in", "lammps.in", "-log", "none", "-nocite", *options]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    process = subprocess.Popen(
        [*command, *arguments], env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    )
    assert process.stdout
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(output)
    return output, RANKS * usage.ru_maxrss * 1024


@functools.cache
def _idle_bytes() -> int:
    return _run("")[1]


def _number(pattern: str, output: str) -> float:
    return float(re.findall(pattern, output)[0])


def _write_atoms(x: Array, v: Array, box: float) -> None:
    def table(rows: Array, kind: str) -> str:
        return "".join(f"{number} {kind} {a!r} {b!r} {c!r}\n" for number, (a, b, c) in enumerate(rows.tolist(), 1))

    bounds = "".join(f"0 {box!r} {axis}lo {axis}hi\n" for axis in "xyz")
    header = f"melt\n\n{len(x)} atoms\n1 atom types\n{bounds}"
    Path("lammps.data").write_text(f"{header}\nAtoms # atomic\n\n{table(x, '1')}\nVelocities\n\n{table(v, '')}")


def _script(settings: list[float], steps: int, steps_per_list: int) -> str:
    _, cutoff, skin, time_step, *_ = settings
    return f"""{SETUP}
pair_style lj/cut {cutoff}
pair_coeff 1 1 1.0 1.0 {cutoff}
neighbor {skin} bin
neigh_modify delay 0 every {steps_per_list} check no
timestep {time_step}
fix 1 all nve
thermo_style custom step pe
thermo_modify format float energy=%.15g
run {steps}
"""


def melt(_: int, x: Array, v: Array, settings: Array) -> Calls:
    _write_atoms(x, v, float(settings[0]))
    script = _script(settings.tolist(), int(settings[4]), int(settings[5]))

    def run(*options: str) -> Measured:
        output, peak = _run(script, *options)
        energies = tuple(np.array([float(energy)]) for energy in re.findall(r"energy=(-[\d.]+)", output))
        return Measured(_number(r"Loop time of (\S+)", output), energies, peak - _idle_bytes())

    return {"lj/cut": run, "lj/cut/opt": functools.partial(run, "-suffix", "opt")}


def periodic_pairs(_: int, x: Array, settings: Array) -> Calls:
    """The atoms stay on their sites, where the forces cancel. Making the ghost atoms does not count."""
    _write_atoms(x, np.zeros_like(x), float(settings[0]))

    def run() -> Measured:
        output, peak = _run(_script(settings.tolist(), LISTS_TIMED, 1))
        seconds = _number(r"Neigh +\|[^|]+\| (\S+)", output) / LISTS_TIMED
        return Measured(
            seconds, np.array([int(_number(r"Total # of neighbors = (\S+)", output))]), peak - _idle_bytes()
        )

    return {"neighbor": run}


if __name__ == "__main__":
    serve(_run("")[0].splitlines()[0], operations_in(globals()))
