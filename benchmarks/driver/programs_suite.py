"""Whole programs beside the loop that each replaces, or beside PyTorch, on one thread and on all."""

import math
import os
from dataclasses import dataclass

from driver import contest, fluid, problems, sides, workloads
from driver.contest import Method, Outcome
from driver.options import Options
from driver.problems import Problem
from driver.progress import say
from driver.report import MISSING, Report, Table, every_call, factor, milliseconds, ratio, verdict
from driver.selection import select
from driver.worker import Side, Workers

ROUNDS = 7
TURN_SECONDS = 0.25
LOOPS = "kokkos_loops"


@dataclass(frozen=True)
class Program:
    """`target` is the most that segue's time may be over the baseline's."""

    problem: Problem
    target: float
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
    return {program.problem.program: program for program in programs}


def _sides(program: Program, options: Options) -> list[Side]:
    build = options.build()
    segue = [] if options.peers_only else [build.side(program.problem.program)]
    if not program.against_pytorch:
        return [*segue, build.side(LOOPS, "Kokkos")]
    return segue if options.no_peers else [*segue, sides.install(sides.PYTORCH, options.peers)]


def _row(program: Program, threads: int, outcome: Outcome, options: Options) -> dict[str, str]:
    segue, baseline = outcome.segue("plan", "ids"), outcome.fastest_peer()
    slowdown = ratio(segue, baseline)
    return {
        "Program": f"`{program.problem.program}`",
        "Threads": str(threads),
        "segue, ms": milliseconds(segue),
        "Baseline": baseline.label if baseline else MISSING,
        "Its ms": milliseconds(baseline),
        "segue / baseline": factor(slowdown),
        "Target": MISSING if options.small else factor(program.target),
        "Met": MISSING if options.small or slowdown is None else verdict(slowdown <= program.target),
    }


def run(options: Options, workers: Workers) -> Report:
    chosen = select(_programs(options.shrink), options.workloads)
    executables = set() if options.peers_only else set(chosen)
    if not all(program.against_pytorch for program in chosen.values()):
        executables.add(LOOPS)
    options.build().make(executables, options.jobs)

    method = Method(options.rounds or ROUNDS, TURN_SECONDS / options.shrink, options.check)
    table, outcomes = Table("Whole programs"), []
    for number, (name, program) in enumerate(chosen.items(), 1):
        workers.folder.discard_all_but(program.problem.inputs)
        for threads in sorted({1, len(os.sched_getaffinity(0))}):
            entrants = [side.on_threads(threads) for side in _sides(program, options)]
            outcome = contest.hold(f"{name}/threads={threads}", program.problem, entrants, workers, method)
            table.rows.append(_row(program, threads, outcome, options))
            outcomes.append(outcome)
            times = ", ".join(f"{timing.label} {milliseconds(timing)} ms" for timing in outcome.timings)
            say(f"[{number}/{len(chosen)}] {outcome.name}: {times}")
    return Report([table], [every_call(outcomes)], outcomes)
