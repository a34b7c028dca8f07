"""The named workloads of the suites that run beside peers. `shrink` divides their sizes, for a quick check."""

import math
from dataclasses import replace

from driver import problems
from driver.problems import Problem, Types

Workloads = dict[str, Problem]

MILLION = 1_000_000
LAYERS = ("graph_conv", "edge_max", "gated", "attention")
OUTSIDE_THE_MEAN = ("tiny",)


def main(shrink: int) -> Workloads:
    million = MILLION // shrink
    side_shrink = math.isqrt(shrink)
    return {
        "bag_large": problems.bags((million, 64), million, million // 32),
        "bag_cached": problems.bags((4096, 64), million, million // 32),
        "segment_rows": problems.sorted_sum((2 * million, 32), million // 10),
        "segment_skewed": problems.sorted_sum((2 * million, 32), million // 10, "zipf"),
        "segment_scalars": problems.sorted_sum((32 * million,), 4 * million),
        "unsorted_rows": problems.unsorted_sum((2 * million, 32), million // 10),
        "unsorted_scalars": problems.unsorted_sum((32 * million,), million),
        "bincount_256": problems.counts(32 * million, 256),
        "bincount_same": problems.counts(32 * million, 256, "equal"),
        "bincount_weighted": problems.weighted_counts(32 * million, 65_536),
        "deposit": problems.deposit(32 * million, 4096),
        "gather_elements": problems.gather_points(2048 // side_shrink, (), 8 * million),
        "gather_rows": problems.gather_points(512 // side_shrink, (64,), million),
        "sparse_to_dense": problems.scatter_points(4096 // side_shrink, 2 * million),
        **{layer: problems.graph_layer(layer, million // 5, 4 * million, 64) for layer in LAYERS},
        "tiny": problems.sorted_sum((64, 8), 8),
    }


def loops(shrink: int) -> Workloads:
    forward = main(shrink)
    return {name: forward[name] for name in ("bag_large", "segment_rows", "bincount_256", "graph_conv")}


def gradient(shrink: int) -> Workloads:
    forward = main(shrink)
    return {name: problems.with_gradients(forward[name]) for name in ("bag_large", "graph_conv", "gated", "attention")}


def python(shrink: int) -> Workloads:
    million, types = MILLION // shrink, Types(index="int64")
    steps = {
        layer: problems.with_gradients(problems.graph_layer(layer, million // 5, 4 * million, 64, types=types))
        for layer in ("edge_max", "gated", "attention")
    }
    tiny = problems.graph_layer("edge_max", 8, 64, 8, types=types)
    return {name: replace(problem, program="operators") for name, problem in (steps | {"tiny": tiny}).items()}


def order(shrink: int) -> Workloads:
    entries = 4 * MILLION // shrink
    operations = {
        "cumsum": "segment_cumsum",
        "top_10": "segment_top_10",
        "median": "segment_median",
        "sort": "segment_argsort",
    }
    # Shrinking keeps the short lengths, and the number of the long segments.
    counts = {length: entries // length for length in (8, 30, 100, 300, 1000, 4000)} | {100_000: 40, MILLION: 4}
    return {
        f"{name}/length={length}": problems.within_segments(operation, entries, n)
        for name, operation in operations.items()
        for length, n in counts.items()
    } | {
        # These are the rows of a matrix, which torch.topk takes as it is.
        f"top_{k}_of_rows/length={length}": problems.within_segments(
            f"segment_top_{k}", entries, entries // length, "even"
        )
        for k, length in ((3, 200), (3, 4000), (10, 200), (10, 1000), (10, 4000))
    }


def _row_operations(point: str, entries: int, width: int, types: Types = problems.USUAL) -> Workloads:
    table, n = (max(entries // 4, 1), width), max(entries // 20, 1)
    return {
        f"sorted/{point}": problems.sorted_sum((entries, width), n, types=types),
        f"sparse/{point}": problems.bags(table, entries, n, "sorted", types),
        f"unsorted/{point}": problems.unsorted_sum((entries, width), n, types),
        f"gather/{point}": problems.gather(table, entries, types),
    }


def sweep(shrink: int) -> Workloads:
    million = MILLION // shrink
    scalars, rows = 4 * million, million
    workloads: Workloads = {}
    for width in (1, 2, 3, 7, 16, 17, 20, 40, 100, 128, 512):
        workloads |= _row_operations(f"width={width}", min(scalars, 16 * million // width), width)
    for length in (1, 3, 10, 30, 100, 300, 10**4, 10**6):
        n = max(rows // length, 1)
        workloads[f"sorted_scalars/length={length}"] = problems.sorted_sum((scalars,), max(scalars // length, 1))
        workloads[f"sorted/length={length}"] = problems.sorted_sum((rows, 16), n)
        workloads[f"sparse/length={length}"] = problems.bags((rows // 4, 16), rows, n, "sorted")
    for bins in (10**power for power in range(8)):
        n = min(bins, 10 * million)
        workloads[f"bincount/bins={bins}"] = problems.counts(2 * scalars, n)
        workloads[f"weighted/bins={bins}"] = problems.weighted_counts(2 * scalars, n)
        if bins <= MILLION:
            workloads[f"unsorted/bins={bins}"] = problems.unsorted_sum((rows, 16), n)
    for point, types in (("int64", Types(index="int64")), ("double", Types(real="float64"))):
        workloads |= _row_operations(point, rows // 2, 32, types)
        workloads[f"sorted_scalars/{point}"] = problems.sorted_sum((scalars,), scalars // 8, types=types)
        workloads[f"weighted/{point}"] = problems.weighted_counts(2 * scalars, 65_536, types)
    workloads["bincount/int64"] = problems.counts(2 * scalars, 256, types=Types(index="int64"))
    return workloads
