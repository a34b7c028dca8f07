"""How long compile/ and two examples take to compile, with the build's own commands and no compiler cache."""

import json
import os
import shlex
import statistics
import subprocess
from pathlib import Path

from driver.options import Options
from driver.progress import say, show_progress
from driver.report import MISSING, Report, Table, factor, megabytes, verdict
from driver.selection import select
from driver.worker import Workers

ROUNDS = 3
COMPARED_WITH = {
    "attention": "empty",
    "attention_gradient": "attention",
    "gathers_64": "gathers_32",
    "residual_24": "residual_12",
}
MOST_SECONDS_AND_BYTES = {
    "force_loss": (90, 3_000_000_000),
    "residual_12": (90, 3_000_000_000),
    "elasticity": (45, 3_000_000_000),
    "train_potential": (90, 1_500_000_000),
}
MOST_RATIO = {"residual_24": 2.5}


def _compile(entry: dict[str, str], output: Path) -> tuple[float, int]:
    """Gives processor seconds, which other load disturbs less than it does the clock, and peak bytes."""
    command = [*shlex.split(entry["command"]), "-O3"]
    command[command.index("-o") + 1] = str(output)
    with subprocess.Popen(command, cwd=entry["directory"], env=os.environ | {"CCACHE_DISABLE": "1"}) as compiler:
        _, status, usage = os.wait4(compiler.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def run(options: Options, workers: Workers) -> Report:
    build = options.build()
    build.configure()
    database = json.loads((build.folder / "compile_commands.json").read_text())
    ours = {Path(entry["file"]).stem: entry for entry in database if "benchmark_compile_time.dir" in entry["command"]}
    entries = select(ours, options.workloads)

    samples: dict[str, list[float]] = {name: [] for name in entries}
    peak_bytes: dict[str, int] = {}
    for number in range(1, (options.rounds or ROUNDS) + 1):
        for name, entry in entries.items():
            show_progress(f"{name}: round {number}")
            elapsed, peak_bytes[name] = _compile(entry, workers.folder.path / "compiled.o")
            samples[name].append(elapsed)
            say(f"[round {number}] {name}: {elapsed:.1f} s")

    seconds = {name: statistics.median(times) for name, times in samples.items()}

    def against_base(name: str) -> str:
        base = COMPARED_WITH.get(name)
        return f"{factor(seconds[name] / seconds[base])} `{base}.cpp`" if base in seconds else MISSING

    def against_target(name: str) -> dict[str, str]:
        target = met = MISSING
        if name in MOST_SECONDS_AND_BYTES:
            most_seconds, most_bytes = MOST_SECONDS_AND_BYTES[name]
            target = f"{most_seconds} s, {megabytes(most_bytes)} MB"
            met = verdict(seconds[name] <= most_seconds and peak_bytes[name] <= most_bytes)
        elif name in MOST_RATIO and (base := COMPARED_WITH[name]) in seconds:
            target = factor(MOST_RATIO[name])
            met = verdict(seconds[name] <= MOST_RATIO[name] * seconds[base])
        return {"Target": target, "Met": met}

    rows = [
        {
            "File": f"`{name}.cpp`",
            "Seconds": f"{seconds[name]:.1f}",
            "Ratio": against_base(name),
            "Compiler's peak, MB": megabytes(peak_bytes[name]),
        }
        | against_target(name)
        for name in entries
    ]
    return Report([Table("Compile time at -O3", rows)])
