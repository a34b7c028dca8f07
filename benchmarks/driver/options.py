"""The command line."""

import argparse
import os
from pathlib import Path

from driver.sides import PROJECT, PYTORCH, Build, python_of

COMPARISON_SUITES = ("main", "sweep", "gradient", "order", "loops", "python")
BESIDE_SUITES = (*COMPARISON_SUITES, "programs", "products")
SUITES = (*BESIDE_SUITES, "scaling", "spellings", "compile")
SMALL_SHRINK = 100


class Options(argparse.Namespace):
    workloads: list[str]
    suite: str
    no_peers: bool
    peers_only: bool
    peers: Path | None
    peer_times: Path | None
    portable: bool
    gpu: bool
    built: Path | None
    beside: Path | None
    small: bool
    check: bool
    rounds: int | None
    jobs: int
    inputs: Path | None
    out: Path

    @property
    def shrink(self) -> int:
        return SMALL_SHRINK if self.small else 1

    def build(self) -> Build:
        if self.built:
            return Build(self.built)
        if self.portable:
            return Build(PROJECT / "build" / "benchmark-portable", "benchmark", ("-DSEGUE_NATIVE=OFF",))
        if self.suite == "python":
            python = f"-DPython_EXECUTABLE={python_of(PYTORCH, self.peers)}"
            return Build(PROJECT / "build" / "benchmark-python", "benchmark", ("-DSEGUE_ENABLE_PYTHON=ON", python))
        preset = "cuda" if self.gpu else "benchmark"
        return Build(PROJECT / "build" / preset, preset)

    def report_stem(self) -> Path:
        """Names what is unusual about the run, so that it does not overwrite a whole one's files."""
        traits = {
            "gpu": self.gpu,
            "portable": self.portable,
            "small": self.small,
            "no-peers": self.no_peers,
            "peers-only": self.peers_only,
            "beside": self.beside,
            "part": self.workloads,
        }
        return self.out / "-".join([self.suite, *(name for name, holds in traits.items() if holds)])


def _path(text: str) -> Path:
    return Path(text).resolve()


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse() -> Options:
    parser = argparse.ArgumentParser(description="Times segue beside other libraries, on the same inputs.")
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help="names or patterns, such as 'bag_*' (default: all)")
    add("--suite", choices=SUITES, default="main")
    sides = parser.add_mutually_exclusive_group()
    sides.add_argument("--no-peers", action="store_true", help="neither install nor run the other libraries")
    sides.add_argument("--peers-only", action="store_true", help="neither build nor run segue")
    peers = parser.add_mutually_exclusive_group()
    environments = PROJECT / "build" / "peers"
    peers.add_argument("--peers", type=_path, default=environments, metavar="DIR", help="the peers' environments")
    peers.add_argument(
        "--own-peers", action="store_const", const=None, dest="peers", help="run the peers in this Python; install none"
    )
    add("--peer-times", type=_path, metavar="FILE", help="with --no-peers: an earlier run's JSON file, for ratios")
    builds = parser.add_mutually_exclusive_group()
    builds.add_argument("--portable", action="store_true", help="build segue with no -march flag")
    builds.add_argument("--gpu", action="store_true", help="build with the cuda preset, and run on the GPU")
    add("--built", type=_path, metavar="DIR", help="use the programs of this build tree as they are")
    add("--beside", type=_path, metavar="DIR", help="also time the programs of this build tree, from another checkout")
    add("--small", action="store_true", help=f"divide the sizes by {SMALL_SHRINK}")
    add("--check", action="store_true", help="compare every result with plain NumPy instead of the first side")
    add("--rounds", type=_positive, metavar="N", help="turns for each call")
    add("--jobs", type=_positive, default=len(os.sched_getaffinity(0)), metavar="N", help="compilers run at once")
    add("--inputs", type=_path, metavar="DIR", help="keep the inputs here for the next run")
    add("--out", type=_path, default=PROJECT / "build" / "results", metavar="DIR", help="where the reports go")
    options = parser.parse_args(namespace=Options())
    if options.peer_times and not options.no_peers:
        parser.error("--peer-times needs --no-peers")
    if options.beside and (options.peers_only or options.suite not in BESIDE_SUITES):
        parser.error(f"--beside needs segue's side of one of the suites {', '.join(BESIDE_SUITES)}")
    if options.portable and options.suite == "python":
        parser.error("--portable does not run the suite python")
    if options.gpu and options.suite not in ("main", "gradient"):
        parser.error("--gpu runs the suites main and gradient")
    return options
