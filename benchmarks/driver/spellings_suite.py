"""Each spelling beside the best one of the same work, on one thread."""

from driver import compare, contest, spellings
from driver.contest import Outcome, Timing
from driver.options import Options
from driver.progress import say
from driver.report import MISSING, Report, Table, factor, milliseconds, verdict
from driver.selection import select
from driver.spellings import Case
from driver.worker import Workers

# The cases are many, and a cliff shows without a precise time.
ROUNDS = 3
TURN_SECONDS = 0.008
TARGET = 2


def _time_case(name: str, case: Case, options: Options, workers: Workers) -> Outcome:
    outcome, entrants, outputs = Outcome(name), [], []
    for role, problem in (("tested", case.tested), ("best", case.best)):
        worker = workers.of(options.build().side(problem.program, role, threads=1))
        (call,) = worker.load(problem)
        result = worker.result(call, with_outputs=case.same_values)
        outcome.timings.append(Timing(role, call, result.seconds))
        entrants.append((worker, outcome.timings[-1]))
        outputs.append(result.outputs)
    tested, best = outputs
    if difference := compare.disagreement(case.tested.operation, tested[: len(best)], best):
        outcome.disagreements.append(f"{name}: {difference}")
    contest.take_turns(name, entrants, range(options.rounds or ROUNDS), TURN_SECONDS / options.shrink)
    for worker, _ in entrants:
        worker.unload()
    return outcome


def _slowdown(case: Case, outcome: Outcome) -> float:
    tested, best = outcome.timings
    return tested.seconds / best.seconds / case.bytes_factor


def _row(case: Case, outcome: Outcome, options: Options) -> dict[str, str]:
    tested, best = outcome.timings
    return {
        "Case": f"`{outcome.name}`",
        "ms": milliseconds(tested),
        "Best equivalent": f"`{case.best.operation}`" if case.best.program == case.tested.program else "A plain loop",
        "Its ms": milliseconds(best),
        "Ratio": factor(tested.seconds / best.seconds),
        "By bytes": factor(_slowdown(case, outcome)) if case.bytes_factor != 1 else MISSING,
        f"Within {TARGET}x": MISSING if options.small else verdict(_slowdown(case, outcome) <= TARGET),
        "Agree": verdict(not outcome.disagreements) if case.same_values else MISSING,
    }


def run(options: Options, workers: Workers) -> Report:
    chosen = select(spellings.cases(options.shrink), options.workloads)
    options.build().make({side.program for case in chosen.values() for side in (case.tested, case.best)}, options.jobs)

    table, outcomes, misses = Table("Spellings"), [], 0
    for number, (name, case) in enumerate(chosen.items(), 1):
        # Making an input takes longer than timing a case, so it stays until no later case needs it.
        remaining = list(chosen.values())[number - 1 :]
        workers.folder.discard_all_but(*(side.inputs for each in remaining for side in (each.tested, each.best)))
        outcome = _time_case(name, case, options, workers)
        outcomes.append(outcome)
        table.rows.append(_row(case, outcome, options))
        misses += _slowdown(case, outcome) > TARGET
        say(f"[{number}/{len(chosen)}] {name}: {factor(_slowdown(case, outcome))}")
    if not options.small:
        table.note = f"Cases over {TARGET}x: {misses} of {len(chosen)}."
    return Report([table], outcomes=outcomes)
