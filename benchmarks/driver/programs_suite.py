"""Whole programs and matrix products beside a plain loop or PyTorch, on one thread and on all."""

import functools
import itertools
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass

from driver import contest, fluid, problems, sides, workloads
from driver.contest import Method, Outcome
from driver.options import Options
from driver.problems import Problem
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
    verdict,
)
from driver.selection import select
from driver.worker import Side, Workers

ROUNDS = 7
TURN_SECONDS = 0.25
LOOPS = "kokkos_loops"
# At least 0.7 times as fast as torch.mm.
MATMUL_TARGET = 1 / 0.7


@dataclass(frozen=True)
class Program:
    """`target` is the most that segue's time may be over the baseline's. That is a peer, or else a plain loop.

    `also_beside` have no target. `memory_target` is for the ratio of their peaks.
    """

    problem: Problem
    target: float | None
    against: sides.Peer | None = None
    also_beside: tuple[sides.Peer, ...] = ()
    memory_target: float | None = None


def _programs(shrink: int) -> dict[str, Program]:
    side_shrink = int(math.cbrt(shrink))
    many_atoms, few_atoms = (max(atoms // side_shrink**3, fluid.TILE_ATOMS) for atoms in (32_768, 4096))
    particles, side = workloads.MILLION // shrink, 64 // side_shrink
    cells = 37 // side_shrink
    programs = [
        Program(problems.pair_force("pair_force", many_atoms), 1.5),
        Program(problems.pair_force("pair_force_vjp", many_atoms), 3),
        Program(problems.pair_force("pair_force_textbook", many_atoms), 12),
        Program(problems.force_loss(few_atoms), 0.5, against=sides.PYTORCH),
        Program(problems.element_gradient("element_gradient", cells), 1.3, also_beside=sides.ELEMENT_PEERS),
        Program(problems.element_hessian("element_hessian", cells), 2.5),
        Program(problems.element_gradient("element_gradient_operators", cells), 10),
        Program(problems.element_hessian("element_hessian_operators", cells), 20),
        Program(problems.dihedral_force(200_000 // shrink), 1.5),
        Program(problems.cell_deposit(particles, side), 1.5),
        Program(problems.cell_gather(particles, side), 1.5),
    ]
    nodes = 200_000 // shrink
    cora = problems.gcn_step_sparse(nodes=2708, links=5278, word_pairs=49_216, hidden=16, classes=7, training=140)
    large = problems.gcn_step_dense(nodes, links=10 * nodes, widths=(128, 64, 16), training=nodes // 2)
    entries, groups = 4 * workloads.MILLION // shrink, 40_000 // shrink
    recommender = problems.recommender_step((500_000 // shrink, 32), batch=4096 // shrink, mean_bag=16)
    schnet = functools.partial(problems.schnet, count=max(32 // shrink, 2), gaussians=32, width=64, blocks=3)
    crystal = functools.partial(problems.crystal, cells=20 // side_shrink)
    stacked = functools.partial(problems.stacked_layers, rows=32, width=32)
    return {program.problem.program: program for program in programs} | {
        "melt": Program(crystal("melt"), 1, against=sides.LAMMPS, memory_target=3),
        "radius_pairs_crystal": Program(crystal("periodic_pairs"), 1, against=sides.LAMMPS),
        "radius_pairs_cloud": Program(problems.cloud_pairs(particles), 0.5, against=sides.SCIPY),
        **{name: Program(schnet(name), 0.7, against=sides.PYTORCH) for name in ("schnet_forces", "schnet_step")},
        **{
            f"stacked_{layers}": Program(stacked(max(layers // shrink, 2)), None, against=sides.PYTORCH)
            for layers in (1000, 10_000)
        },
        "gcn_step_cora": Program(cora, 0.7, against=sides.PYTORCH),
        "gcn_step_large": Program(large, 0.7, against=sides.PYTORCH),
        "five_aggregates": Program(problems.group_summary("five_aggregates", entries, groups), 1.5),
        "top_10": Program(problems.group_summary("top_10", entries, groups), 1),
        "sort_by_cell": Program(problems.sort_by_cell(particles, side**3), 1),
        "unique": Program(problems.unique(entries, groups), 1),
        "unique_spaced": Program(problems.unique(entries, groups // 2, "spaced_keys"), 1),
        "recommender_step": Program(recommender, 0.26, against=sides.PYTORCH),
    }


def _products(shrink: int) -> dict[str, Program]:
    rows, side = 200_000 // shrink, 1024 // int(math.cbrt(shrink))
    products: dict[str, tuple[Problem, float | None]] = {
        **{f"matmul_{inner}": (problems.matmul(rows, inner, 64), MATMUL_TARGET) for inner in (64, 128, 256)},
        "matmul_1433": (problems.matmul(rows // 10, 1433, 64), MATMUL_TARGET),
        "matmul_square": (problems.matmul(side, side, side), MATMUL_TARGET),
        "matmul_transposed": (problems.transposed_matmul(128, rows, 64), MATMUL_TARGET),
        "matmul_small": (problems.matmul(2708, 16, 7), None),
        "matmul_gathered": (problems.gathered_matmul(rows, 64, 64), None),
        **{f"segment_matmul_{n}": (problems.segment_matmul(rows, 64, n), 1) for n in (8, 1000)},
    }
    return {name: Program(problem, target, against=sides.PYTORCH) for name, (problem, target) in products.items()}


SUITES = {"programs": ("Whole programs", _programs), "products": ("Matrix products", _products)}


def _segue_sides(program: Program, options: Options) -> list[Side]:
    segue = [] if options.peers_only else [options.build().side(program.problem.program)]
    if options.beside:
        other = sides.Build(options.beside)
        # An older checkout lacks the newer programs.
        if other.path_of(program.problem.program).exists():
            segue.append(other.side(program.problem.program, contest.OTHER_BUILD))
    return segue


def _contests(name: str, program: Program, options: Options) -> Iterator[tuple[str, list[Side], float | None]]:
    """Each one's name, opponents and target. A further peer has its own, where a faster one cannot rule it out."""
    target = None if options.small else program.target
    if program.against is None:
        yield name, [options.build().side(LOOPS, "Kokkos")], target
    else:
        yield name, [] if options.no_peers else [sides.install(program.against, options.peers)], target
    for peer in () if options.no_peers else program.also_beside:
        yield f"{name}/{peer.name}", [sides.install(peer, options.peers)], None


def _row(name: str, threads: int, outcome: Outcome, target: float | None) -> dict[str, str]:
    segue, baseline = outcome.segue("plan", "ids"), outcome.fastest_peer()
    slowdown = ratio(segue, baseline)
    return {
        "Program": f"`{name}`",
        "Threads": str(threads),
        "segue, ms": milliseconds(segue),
        "Baseline": baseline.label if baseline else MISSING,
        "Its ms": milliseconds(baseline),
        "segue / baseline": factor(slowdown),
        "Target": factor(target),
        "Met": MISSING if target is None or slowdown is None else verdict(slowdown <= target),
    }


def _memory_row(name: str, threads: int, outcome: Outcome, target: float) -> dict[str, str]:
    own, other = (timing.peak_bytes if timing else None for timing in (outcome.segue("ids"), outcome.fastest_peer()))
    share = own / other if own and other else None
    return {
        "Program": f"`{name}`",
        "Threads": str(threads),
        "segue, MB": megabytes(own),
        "Baseline, MB": megabytes(other),
        "segue / baseline": factor(share),
        "Target": factor(target),
        "Met": MISSING if share is None else verdict(share <= target),
    }


def run(options: Options, workers: Workers) -> Report:
    title, programs = SUITES[options.suite]
    chosen = select(programs(options.shrink), options.workloads)
    executables = set() if options.peers_only else {program.problem.program for program in chosen.values()}
    if not all(program.against for program in chosen.values()):
        executables.add(LOOPS)
    options.build().make(executables, options.jobs)

    thread_counts = sorted({1, len(os.sched_getaffinity(0))})
    table, memory, outcomes = Table(title), Table("Peak memory"), []
    for number, (name, program) in enumerate(chosen.items(), 1):
        with_memory = program.memory_target is not None
        method = Method(options.rounds or ROUNDS, TURN_SECONDS / options.shrink, options.check, with_memory)
        workers.folder.discard_all_but(program.problem.inputs)
        for (label, opponents, target), threads in itertools.product(_contests(name, program, options), thread_counts):
            entrants = [side.on_threads(threads) for side in _segue_sides(program, options) + opponents]
            outcome = contest.hold(f"{label}/threads={threads}", program.problem, entrants, workers, method)
            table.rows.append(_row(name, threads, outcome, target))
            if program.memory_target:
                memory.rows.append(_memory_row(name, threads, outcome, program.memory_target))
            outcomes.append(outcome)
            times = ", ".join(f"{timing.label} {milliseconds(timing)} ms" for timing in outcome.timings)
            say(f"[{number}/{len(chosen)}] {outcome.name}: {times}")
    has_other = any(timing.side == contest.OTHER_BUILD for outcome in outcomes for timing in outcome.timings)
    tables = [table, *([memory] if memory.rows else []), *([beside_other_build(outcomes)] if has_other else [])]
    return Report(tables, [every_call(outcomes)], outcomes)
