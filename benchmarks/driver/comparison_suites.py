"""The suites that set segue beside other code: main, sweep, gradient, order, loops and python."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass

from driver import bandwidth, contest, sides, workloads
from driver.contest import Method, Outcome, Timing
from driver.options import Options
from driver.progress import say
from driver.report import (
    MISSING,
    Report,
    Table,
    beside_other_build,
    every_call,
    factor,
    megabytes,
    milliseconds,
    ratio,
    read_fastest_peers,
)
from driver.selection import select
from driver.worker import Side, Workers


@dataclass(frozen=True)
class Suite:
    """segue's figure is that of the first of `segue_calls` that the workload has."""

    workloads: Callable[[int], workloads.Workloads]
    peers: tuple[sides.Peer, ...]
    rounds: int
    turn_seconds: float
    segue_calls: tuple[str, ...] = ("plan", "ids")
    with_memory: bool = False
    with_bandwidth: bool = False
    with_loops: bool = False
    with_context: bool = False
    from_python: bool = False


SUITES = {
    "main": Suite(
        workloads.main, sides.HOST_PEERS, rounds=5, turn_seconds=0.15, with_bandwidth=True, with_context=True
    ),
    "sweep": Suite(workloads.sweep, sides.HOST_PEERS, rounds=3, turn_seconds=0.04),
    "gradient": Suite(
        workloads.gradient, sides.GRADIENT_PEERS, rounds=5, turn_seconds=0.15, with_memory=True, with_context=True
    ),
    "order": Suite(workloads.order, sides.ORDER_PEERS, rounds=5, turn_seconds=0.15),
    "loops": Suite(workloads.loops, (), rounds=7, turn_seconds=0.15, segue_calls=("ids",), with_loops=True),
    "python": Suite(
        workloads.python, (sides.PYTORCH,), rounds=5, turn_seconds=0.15, with_memory=True, from_python=True
    ),
}


@dataclass
class Row:
    outcome: Outcome
    segue: Timing | None
    peer: Timing | None
    compulsory_bytes: int | None = None

    @property
    def speedup(self) -> float | None:
        return ratio(self.peer, self.segue)

    @property
    def with_context(self) -> Timing | None:
        return self.outcome.segue(contest.CONTEXT)

    @property
    def speedup_with_context(self) -> float | None:
        return ratio(self.peer, self.with_context)

    @property
    def has_peaks(self) -> bool:
        return self.outcome.timings[0].peak_bytes is not None

    def cells(self, peer_title: str, limit: bandwidth.Limit | None) -> dict[str, str]:
        rate = self.compulsory_bytes / self.segue.seconds if self.compulsory_bytes and self.segue else None
        return {
            "Workload": f"`{self.outcome.name}`",
            "segue, ms": milliseconds(self.segue),
            peer_title: self.peer.label if self.peer else MISSING,
            "Its ms": milliseconds(self.peer),
            "Speed-up": factor(self.speedup),
            "With a context, ms": milliseconds(self.with_context),
            "Speed-up with one": factor(self.speedup_with_context),
            "Raw ids / plan": factor(ratio(self.outcome.segue("ids"), self.outcome.segue("plan"))),
            "GB/s": f"{rate / 1e9:.1f}" if rate else MISSING,
            "Share of the limit": f"{rate / limit.bytes_per_second():.0%}" if rate and limit else MISSING,
            "Outputs, MB": megabytes(self.outcome.output_bytes if self.has_peaks else None),
            "segue's peak, MB": megabytes(self.segue.peak_bytes if self.segue else None),
            "Peer's peak, MB": megabytes(self.peer.peak_bytes if self.peer else None),
        }

    def summary(self) -> str:
        parts = [f"{t.label} {milliseconds(t)} ms" for t in self.outcome.timings if not t.is_peer]
        if self.peer:
            earlier = "" if self.peer in self.outcome.timings else " in the earlier run"
            parts.append(f"{self.peer.label} {milliseconds(self.peer)} ms{earlier}")
        if self.speedup:
            parts.append(factor(self.speedup))
        return f"{self.outcome.name}: {', '.join(parts)}"


def _report(rows: list[Row], suite: Suite, options: Options, limit: bandwidth.Limit | None) -> Report:
    peer_title = "Baseline" if suite.with_loops else "Fastest peer"
    if options.peer_times:
        peer_title += " of an earlier run"
    speedups = {row.outcome.name: row.speedup for row in rows if row.speedup}
    notes = []
    if in_the_mean := [value for name, value in speedups.items() if name not in workloads.OUTSIDE_THE_MEAN]:
        mean, lowest = statistics.geometric_mean(in_the_mean), min(speedups, key=speedups.__getitem__)
        notes.append(f"Geometric mean of {len(in_the_mean)} workloads: **{factor(mean)}**.")
        notes.append(f"Lowest: `{lowest}`, {factor(speedups[lowest])}.")
        speedups["geometric mean"] = mean
    counted = [row for row in rows if row.outcome.name not in workloads.OUTSIDE_THE_MEAN]
    if with_context := [row.speedup_with_context for row in counted if row.speedup_with_context]:
        notes.append(f"With a context, the geometric mean is {factor(statistics.geometric_mean(with_context))}.")
    if options.peer_times:
        notes.append(f"**The peers were not run**: their times come from `{options.peer_times.name}`.")
    if limit:
        notes.append(f"The limit is a {limit.name}, at {limit.bytes_per_second() / 1e9:.1f} GB/s in this run.")
    if any(row.has_peaks for row in rows):
        notes.append("A peak is what one call adds to its inputs, outputs included.")
    table = Table("Times", [row.cells(peer_title, limit) for row in rows], " ".join(notes))
    outcomes = [row.outcome for row in rows]
    tables = [table, beside_other_build(outcomes)] if options.beside else [table]
    return Report(tables, [every_call(outcomes)], outcomes, speedups, f"{peer_title}: its time over segue's")


def run(options: Options, workers: Workers) -> Report:
    suite, build = SUITES[options.suite], options.build()
    problems = select(suite.workloads(options.shrink), options.workloads)
    earlier = read_fastest_peers(options.peer_times) if options.peer_times else {}
    method = Method(
        rounds=options.rounds or suite.rounds,
        turn_seconds=suite.turn_seconds / options.shrink,
        against_reference=options.check,
        with_memory=suite.with_memory and not options.gpu,
        with_context=suite.with_context,
    )

    baseline = "cub" if options.gpu else "loops"
    with_limit = suite.with_bandwidth and not (options.no_peers or options.peers_only)
    peers: list[Side] = []
    if not options.no_peers:
        peers += [sides.install(peer, options.peers) for peer in (sides.GPU_PEERS if options.gpu else suite.peers)]
    with_baseline = suite.with_loops or (options.gpu and not options.no_peers)
    if with_baseline:
        peers.append(build.side(baseline, "CUB" if options.gpu else "hand-written"))
    programs = set() if options.peers_only else {problem.program for problem in problems.values()}
    build.make(programs | ({baseline} if with_limit or with_baseline else set()), options.jobs)
    limit = None
    if with_limit:
        limit_side = build.side(baseline, "device copy" if options.gpu else "plain read")
        limit = bandwidth.Limit(workers.of(limit_side), options.shrink)

    def side_of(tree: sides.Build, name: str, program: str) -> Side:
        return tree.python_side(name, options.peers) if suite.from_python else tree.side(program, name)

    rows = []
    for number, (name, problem) in enumerate(problems.items(), 1):
        workers.folder.discard_all_but(problem.inputs)
        segue = [] if options.peers_only else [side_of(build, contest.SEGUE, problem.program)]
        if options.beside:
            segue.append(side_of(sides.Build(options.beside), contest.OTHER_BUILD, problem.program))
        outcome = contest.hold(name, problem, segue + peers, workers, method)
        row = Row(outcome, outcome.segue(*suite.segue_calls), outcome.fastest_peer() or earlier.get(name))
        if limit:
            limit.sample()
            planned = outcome.segue("plan") is not None
            moved = bandwidth.compulsory_bytes(problem, workers.folder, outcome.output_bytes, with_plan=planned)
            row.compulsory_bytes = moved
        say(f"[{number}/{len(problems)}] {row.summary()}")
        rows.append(row)
    return _report(rows, suite, options, limit)
