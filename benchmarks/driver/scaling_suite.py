"""segue against itself: more entries, more threads, fewer bins, more layers, and its peak memory."""

from dataclasses import dataclass

from driver import contest, problems, workloads
from driver.contest import Method, Outcome, Timing
from driver.options import Options
from driver.problems import Problem
from driver.progress import say
from driver.report import MISSING, Report, Table, factor, megabytes, milliseconds, ratio, verdict
from driver.selection import select
from driver.worker import Workers

ROUNDS = 5
TURN_SECONDS = 0.15


@dataclass(frozen=True)
class Pair:
    """Two problems that take turns, each in a process of its own."""

    first: Problem
    second: Problem
    threads: tuple[int | None, int | None] = (None, None)


def _more_entries(million: int) -> dict[str, Pair]:
    """The smaller inputs are out of the cache already. Segments keep their mean length, tables and bins their size."""

    def at(scale: int) -> workloads.Workloads:
        entries = scale * million
        return {
            "bag_large": problems.bags((million, 64), entries, entries // 32),
            "segment_rows": problems.sorted_sum((entries, 32), entries // 20),
            "segment_scalars": problems.sorted_sum((16 * entries,), 2 * entries),
            "unsorted_rows": problems.unsorted_sum((entries, 32), million // 10),
            "unsorted_scalars": problems.unsorted_sum((16 * entries,), million),
            "bincount_256": problems.counts(32 * entries, 256),
            "gather": problems.gather((million, 64), entries // 2),
        }

    return {f"entries/{name}": Pair(problem, at(10)[name]) for name, problem in at(1).items()}


def _more_threads(million: int) -> dict[str, Pair]:
    uniform = problems.graph_layer("gated", million // 5, 4 * million, 64)
    skewed = problems.graph_layer("gated", million // 5, 4 * million, 64, "zipf")
    return {"threads/gated": Pair(uniform, uniform, (2, 1)), "threads/gated_zipf": Pair(skewed, skewed, (2, 1))}


def _fewer_bins(count: int) -> dict[str, Pair]:
    return {
        f"bins/{name}_into_{bins}": Pair(problem(count, 4096), problem(count, bins))
        for name, problem in (("unsorted_sum", problems.unsorted_ones), ("bincount", problems.counts))
        for bins in (2, 1)
    }


def _more_layers(million: int) -> dict[str, Pair]:
    shallow, deep = (problems.residual_gradient(layers, million // 50, million * 2 // 5, 32) for layers in (12, 24))
    return {"layers/residual_gradient": Pair(shallow, deep)}


HEADINGS = {
    "entries": ("Ten times the entries", "Once, ms", "Ten times, ms"),
    "threads": ("One thread against two", "Two threads, ms", "One thread, ms"),
    "bins": ("Few or equal ids", "4096 even bins, ms", "Few bins, ms"),
    "layers": ("Twice the layers", "12 layers, ms", "24 layers, ms"),
}
TARGETS = {"layers": 2.5}


def _time_pair(name: str, pair: Pair, options: Options, workers: Workers, method: Method) -> list[Outcome]:
    workers.folder.discard_all_but(pair.first.inputs, pair.second.inputs)
    outcomes, entrants = [], []
    for place, problem, threads in zip(("first", "second"), (pair.first, pair.second), pair.threads, strict=True):
        outcomes.append(Outcome(f"{name}, {place}"))
        side = options.build().side(problem.program, f"segue, {place}", threads)
        entrants += contest.enter(outcomes[-1], problem, [side], workers, method)
    contest.take_turns(name, entrants, range(method.rounds), method.turn_seconds)
    for worker, _ in entrants:
        worker.unload()
    return outcomes


def _pair_row(name: str, options: Options, first: Timing, second: Timing) -> dict[str, str]:
    group, _, workload = name.partition("/")
    _, first_title, second_title = HEADINGS[group]
    target = None if options.small else TARGETS.get(group)
    return {
        "Workload": f"`{workload}`",
        "Call": first.call,
        first_title: milliseconds(first),
        second_title: milliseconds(second),
        "Ratio": factor(ratio(second, first)),
        "Target": factor(target),
        "Met": verdict(second.seconds <= target * first.seconds) if target else MISSING,
    }


def _memory_row(problem: Problem, outcome: Outcome, timing: Timing) -> dict[str, str]:
    assert timing.peak_bytes is not None
    inputs = sum(recipe.nbytes for recipe in problem.inputs.values())
    return {
        "Workload": f"`{problem.operation}`",
        "Call": timing.call,
        "Inputs plus output, MB": megabytes(inputs + outcome.output_bytes),
        "Peak, MB": megabytes(inputs + timing.peak_bytes),
        "Excess": f"{(inputs + timing.peak_bytes) / (inputs + outcome.output_bytes) - 1:+.1%}",
    }


def run(options: Options, workers: Workers) -> Report:
    million, build = workloads.MILLION // options.shrink, options.build()
    layers = {f"memory/{name}": workloads.main(options.shrink)[name] for name in ("edge_max", "gated")}
    pairs = _more_entries(million) | _more_threads(million) | _fewer_bins(2**24 // options.shrink)
    pairs |= _more_layers(million)
    everything: dict[str, Pair | Problem] = {**pairs, **layers}
    chosen = select(everything, options.workloads)
    groups = [(each.first, each.second) if isinstance(each, Pair) else (each,) for each in chosen.values()]
    build.make({problem.program for group in groups for problem in group}, options.jobs)

    timing = Method(options.rounds or ROUNDS, TURN_SECONDS / options.shrink, options.check)
    memory = Method(1, 0, options.check, with_memory=True)
    tables = {group: Table(heading[0]) for group, heading in HEADINGS.items()} | {"memory": Table("Peak memory")}
    outcomes: list[Outcome] = []
    for number, (name, each) in enumerate(chosen.items(), 1):
        if isinstance(each, Pair):
            first, second = _time_pair(name, each, options, workers, timing)
            rows = [_pair_row(name, options, *timings) for timings in zip(first.timings, second.timings, strict=True)]
            outcomes += [first, second]
        else:
            outcome = contest.hold(name, each, [build.side(each.program)], workers, memory)
            rows = [_memory_row(each, outcome, call) for call in outcome.timings]
            outcomes.append(outcome)
        tables[name.partition("/")[0]].rows += rows
        say(f"[{number}/{len(chosen)}] {name}")
    return Report([table for table in tables.values() if table.rows], outcomes=outcomes)
