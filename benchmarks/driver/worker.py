"""A long-lived process that runs one side's calls.

It runs in the input folder and reads one command a line. Its reply is the next output line that starts with "=".

    version                                      the libraries that it runs
    load OPERATION SIZE NAME:TYPE:SHAPE:FILE...  prepares and warms up; the names of its calls, if it has any
    result CALL save|discard                     seconds for one call, then TYPE:SHAPE of the files result0, result1...
    time CALL SECONDS                            median seconds a call, over that long and at least one call
    trim                                         hands free memory back to the system
    peak CALL                                    its peak of memory, only from a side that runs another program
    unload                                       forgets the inputs

An input that is not to be held row-major ends in :LAYOUT, which only the program `spellings` takes.
A call's time includes allocating its outputs, but not freeing them.
"""

import math
import os
import signal
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from driver.inputs import Array, InputFolder
from driver.problems import Problem

LOG_LINES_SHOWN = 30


class WorkerError(RuntimeError):
    pass


@dataclass(frozen=True)
class Side:
    name: str
    command: tuple[str, ...]
    environment: dict[str, str] = field(default_factory=dict, hash=False)
    runs_another_program: bool = False

    def on_threads(self, threads: int) -> "Side":
        return replace(self, environment=self.environment | {"OMP_NUM_THREADS": str(threads)})


@dataclass(frozen=True)
class Result:
    seconds: float
    output_bytes: int
    outputs: list[Array]


class Worker:
    """Is stopped between commands: a thread pool that spins while idle would take a core from the next side."""

    def __init__(self, side: Side, folder: InputFolder, log_file: Path) -> None:
        self.side = side
        self._folder = folder
        self._log = log_file
        with log_file.open("w") as log:
            self._process = subprocess.Popen(
                side.command,
                cwd=folder.path,
                env=os.environ | side.environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                process_group=0,
            )
        self.version = " ".join(self._ask("version"))

    def close(self) -> None:
        """The end of its input ends a worker, once the call that it may be in returns."""
        self._process.send_signal(signal.SIGCONT)
        self._process.communicate()

    def _ask(self, *words: object) -> list[str]:
        assert self._process.stdin and self._process.stdout
        self._process.send_signal(signal.SIGCONT)
        print(*words, file=self._process.stdin, flush=True)
        for line in self._process.stdout:
            if line.startswith("="):
                self._process.send_signal(signal.SIGSTOP)
                return str(line).split()[1:]
        status = self._process.wait()
        log = "\n".join(self._log.read_text().splitlines()[-LOG_LINES_SHOWN:])
        raise WorkerError(f"{self.side.name} ended with status {status} on `{' '.join(map(str, words[:2]))}`:\n{log}")

    def load(self, problem: Problem) -> list[str]:
        return self._ask("load", problem.operation, problem.size, *self._folder.describe(problem.inputs))

    def unload(self) -> None:
        self._ask("unload")

    def result(self, call: str, *, with_outputs: bool) -> Result:
        seconds, *descriptions = self._ask("result", call, "save" if with_outputs else "discard")
        output_bytes = 0
        outputs: list[Array] = []
        for position, description in enumerate(descriptions):
            dtype, extents = description.split(":")
            shape = tuple(int(extent) for extent in extents.split("x"))
            output_bytes += math.prod(shape) * np.dtype(dtype).itemsize
            if with_outputs:
                file = self._folder.path / f"result{position}"
                outputs.append(np.asarray(np.memmap(file, dtype, "r", shape=shape)))
                file.unlink()
        return Result(float(seconds), output_bytes, outputs)

    def time(self, call: str, budget: float) -> float:
        return float(self._ask("time", call, budget)[0])

    def peak_bytes(self, call: str) -> int:
        """How far one call raises the resident memory above the loaded inputs: its outputs and temporaries."""
        if self.side.runs_another_program:
            return int(self._ask("peak", call)[0])
        self._ask("trim")
        reset_the_peak = "5"
        Path(f"/proc/{self._process.pid}/clear_refs").write_text(reset_the_peak)
        before = self._status_bytes("VmRSS")
        self.time(call, 0)
        return self._status_bytes("VmHWM") - before

    def _status_bytes(self, key: str) -> int:
        words = Path(f"/proc/{self._process.pid}/status").read_text().split()
        return int(words[words.index(f"{key}:") + 1]) * 1024


class Workers:
    """Starts each side's worker on its first use, and ends them all on leaving the `with` block."""

    def __init__(self, folder: InputFolder) -> None:
        self.folder = folder
        self._running: dict[Side, Worker] = {}

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._running.values():
            worker.close()

    def of(self, side: Side) -> Worker:
        if side not in self._running:
            self._running[side] = Worker(side, self.folder, self.folder.path / f"worker{len(self._running)}.log")
        return self._running[side]

    def versions(self) -> list[str]:
        return list(dict.fromkeys(worker.version for worker in self._running.values()))
