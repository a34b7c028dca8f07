"""Whole programs and matrix products beside a plain loop or PyTorch, on one thread and on all."""

import math
import os
from dataclasses import dataclass

from driver import contest, fluid, problems, sides, workloads
from driver.contest import Method, Outcome
from driver.options import Options
from driver.problems import Problem
from driver.progress import say
from driver.report import MISSING, Report, Table, beside_other_build, every_call, factor, milliseconds, ratio, verdict
from driver.selection import select
from driver.worker import Side, Workers

ROUNDS = 7
TURN_SECONDS = 0.25
LOOPS = "kokkos_loops"
# At least 0.7 times as fast as torch.mm.
MATMUL_TARGET = 1 / 0.7


@dataclass(frozen=True)
class Program:
    """`target` is the most that segue's time may be over the baseline's."""

    problem: Problem
    target: float | None
    against_pytorch: bool = False


def _programs(shrink: int) -> dict[str, Program]:
    side_shrink = int(math.cbrt(shrink))
    many_atoms, few_atoms = (max(atoms // side_shrink**3, fluid.TILE_ATOMS) for atoms in (32_768, 4096))
    particles, side = workloads.MILLION // shrink, 64 // side_shrink
    programs = [
        Program(problems.pair_force("pair_force", many_atoms), 1.5),
        Program(problems.pair_force("pair_force_vjp", many_atoms), 3.5),
        Program(problems.pair_force("pair_force_textbook", many_atoms), 12),
        Program(problems.force_loss(few_atoms), 0.5, against_pytorch=True),
        Program(problems.cell_deposit(particles, side), 1.5),
        Program(problems.cell_gather(particles, side), 1.5),
    ]
    nodes = 200_000 // shrink
    cora = problems.gcn_step_sparse(nodes=2708, links=5278, word_pairs=49_216, hidden=16, classes=7, training=140)
    large = problems.gcn_step_dense(nodes, links=10 * nodes, widths=(128, 64, 16), training=nodes // 2)
    entries, groups = 4 * workloads.MILLION // shrink, 40_000 // shrink
    recommender = problems.recommender_step((500_000 // shrink, 32), batch=4096 // shrink, mean_bag=16)
    return {program.problem.program: program for program in programs} | {
        "gcn_step_cora": Program(cora, 0.5, against_pytorch=True),
        "gcn_step_large": Program(large, 0.7, against_pytorch=True),
        "five_aggregates": Program(problems.group_summary("five_aggregates", entries, groups), 1.5),
        "top_10": Program(problems.group_summary("top_10", entries, groups), 1),
        "sort_by_cell": Program(problems.sort_by_cell(particles, side**3), 1),
        "unique": Program(problems.unique(entries, groups), 1),
        "recommender_step": Program(recommender, 0.26, against_pytorch=True),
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
    return {name: Program(problem, target, against_pytorch=True) for name, (problem, target) in products.items()}


SUITES = {"programs": ("Whole programs", _programs), "products": ("Matrix products", _products)}


def _sides(program: Program, options: Options) -> list[Side]:
    build = options.build()
    segue = [] if options.peers_only else [build.side(program.problem.program)]
    if options.beside:
        segue.append(sides.Build(options.beside).side(program.problem.program, contest.OTHER_BUILD))
    if not program.against_pytorch:
        return [*segue, build.side(LOOPS, "Kokkos")]
    return segue if options.no_peers else [*segue, sides.install(sides.PYTORCH, options.peers)]


def _row(name: str, program: Program, threads: int, outcome: Outcome, options: Options) -> dict[str, str]:
    segue, baseline = outcome.segue("plan", "ids"), outcome.fastest_peer()
    slowdown = ratio(segue, baseline)
    target = None if options.small else program.target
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


def run(options: Options, workers: Workers) -> Report:
    title, programs = SUITES[options.suite]
    chosen = select(programs(options.shrink), options.workloads)
    executables = set() if options.peers_only else {program.problem.program for program in chosen.values()}
    if not all(program.against_pytorch for program in chosen.values()):
        executables.add(LOOPS)
    options.build().make(executables, options.jobs)

    method = Method(options.rounds or ROUNDS, TURN_SECONDS / options.shrink, options.check)
    table, outcomes = Table(title), []
    for number, (name, program) in enumerate(chosen.items(), 1):
        workers.folder.discard_all_but(program.problem.inputs)
        for threads in sorted({1, len(os.sched_getaffinity(0))}):
            entrants = [side.on_threads(threads) for side in _sides(program, options)]
            outcome = contest.hold(f"{name}/threads={threads}", program.problem, entrants, workers, method)
            table.rows.append(_row(name, program, threads, outcome, options))
            outcomes.append(outcome)
            times = ", ".join(f"{timing.label} {milliseconds(timing)} ms" for timing in outcome.timings)
            say(f"[{number}/{len(chosen)}] {outcome.name}: {times}")
    tables = [table, beside_other_build(outcomes)] if options.beside else [table]
    return Report(tables, [every_call(outcomes)], outcomes)
