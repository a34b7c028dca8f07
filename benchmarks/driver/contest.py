"""Times one problem on several sides: results first, then turns, so that a drifting machine cancels out."""

import statistics
from dataclasses import dataclass, field

from driver import compare, reference
from driver.inputs import Array
from driver.problems import Problem
from driver.progress import show_progress
from driver.worker import Side, Worker, Workers

SEGUE = "segue"
OTHER_BUILD = "other build"
# The call that is a workload's "plan", or else its "ids", given a segue::Context.
CONTEXT = "context"
# A peer's call that takes this many times the fastest peer's time gets no further turns.
SLOWER_AFTER_A_ROUND = 1.5
# A first call has one-off costs, so it must be both long and far behind to rule a peer's call out.
SLOWER_AT_FIRST_CALL = 3.0
LONG_FIRST_CALL_SECONDS = 0.25


@dataclass(frozen=True)
class Method:
    rounds: int
    turn_seconds: float
    against_reference: bool
    with_memory: bool = False
    with_context: bool = False


@dataclass
class Timing:
    side: str
    call: str
    first_seconds: float
    turns: list[float] = field(default_factory=list)
    dropped: bool = False
    peak_bytes: int | None = None

    @property
    def label(self) -> str:
        return f"{self.side} `{self.call}`"

    @property
    def is_peer(self) -> bool:
        return self.side not in (SEGUE, OTHER_BUILD)

    @property
    def seconds(self) -> float:
        return statistics.median(self.turns or [self.first_seconds])


@dataclass
class Outcome:
    name: str
    timings: list[Timing] = field(default_factory=list)
    disagreements: list[str] = field(default_factory=list)
    output_bytes: int = 0

    def segue(self, *calls: str, build: str = SEGUE) -> Timing | None:
        """The first of these calls that this build of segue ran."""
        return next((t for call in calls for t in self.timings if (t.side, t.call) == (build, call)), None)

    def fastest_peer(self) -> Timing | None:
        return min((t for t in self.timings if t.is_peer), key=_seconds, default=None)


Entrant = tuple[Worker, Timing]


def _seconds(timing: Timing) -> float:
    return timing.seconds


def _drop_slow_peers(timings: list[Timing], factor: float, at_least_seconds: float) -> None:
    """Judges a call by its best time so far, so that one disturbed turn does not rule out a fast peer."""
    peers = [timing for timing in timings if timing.is_peer and not timing.dropped]
    fastest = min(map(_seconds, peers), default=0)
    for timing in peers:
        timing.dropped = min([timing.first_seconds, *timing.turns]) > max(factor * fastest, at_least_seconds)


def take_turns(name: str, entrants: list[Entrant], rounds: range, turn_seconds: float) -> None:
    for number in rounds:
        # Turning the order round spreads the cost of following any one side.
        for worker, timing in entrants[:: -1 if number % 2 else 1]:
            if not timing.dropped:
                show_progress(f"{name}: round {number + 1}, {timing.label}")
                timing.turns.append(worker.time(timing.call, turn_seconds))


def enter(outcome: Outcome, problem: Problem, sides: list[Side], workers: Workers, method: Method) -> list[Entrant]:
    """Loads the problem on each side and compares every call's result with the reference, or with the first."""
    calls: list[tuple[Worker, str]] = []
    for side in sides:
        show_progress(f"{outcome.name}: preparing {side.name}")
        worker = workers.of(side)
        calls += [(worker, call) for call in worker.load(problem) if call != CONTEXT or method.with_context]

    expected: tuple[str, list[Array]] | None = None
    if method.against_reference:
        expected = "the reference", reference.outputs(problem, workers.folder)
    entrants: list[Entrant] = []
    for worker, call in calls:
        show_progress(f"{outcome.name}: result of {worker.side.name} `{call}`")
        result = worker.result(call, with_outputs=method.against_reference or len(calls) > 1)
        timing = Timing(worker.side.name, call, result.seconds)
        if expected is None:
            expected = timing.label, result.outputs
        elif difference := compare.disagreement(problem.operation, result.outputs, expected[1]):
            outcome.disagreements.append(f"{outcome.name}: {timing.label} against {expected[0]}: {difference}")
        if method.with_memory:
            timing.peak_bytes = worker.peak_bytes(call)
        outcome.output_bytes = outcome.output_bytes or result.output_bytes
        outcome.timings.append(timing)
        entrants.append((worker, timing))
    return entrants


def hold(name: str, problem: Problem, sides: list[Side], workers: Workers, method: Method) -> Outcome:
    outcome = Outcome(name)
    entrants = enter(outcome, problem, sides, workers, method)
    _drop_slow_peers(outcome.timings, SLOWER_AT_FIRST_CALL, LONG_FIRST_CALL_SECONDS)
    take_turns(name, entrants, range(1), method.turn_seconds)
    _drop_slow_peers(outcome.timings, SLOWER_AFTER_A_ROUND, 0)
    take_turns(name, entrants, range(1, method.rounds), method.turn_seconds)
    for side in sides:
        workers.of(side).unload()
    return outcome
