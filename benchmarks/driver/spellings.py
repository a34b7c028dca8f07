"""The pairs of the suite `spellings`. workloads/spellings.cpp has the expressions, and takes inputs by position."""

import dataclasses
import math
from dataclasses import dataclass

from driver import problems, workloads
from driver.inputs import Layout, Recipe
from driver.problems import USUAL, Problem

# The side of a square matrix, whose elements are also the count for other shapes. A power of two would alias.
SIDES = {"cached": 150, "large": 3000}
ROW_WIDTH = 16
MEAN_SEGMENT = 20
# Every index type can name this many.
BINS = 256
STRIDED: tuple[Layout, ...] = ("every_second_element", "every_second_row")


@dataclass(frozen=True)
class Case:
    """`same_values` covers the outputs that `best` has. `bytes_factor` is how many times its bytes `tested` moves."""

    tested: Problem
    best: Problem
    same_values: bool = True
    bytes_factor: int = 1


Cases = dict[str, Case]


def _spell(operation: str, *inputs: Recipe, n: int = 0) -> Problem:
    return Problem("spellings", operation, n, {str(position): recipe for position, recipe in enumerate(inputs)})


def _held(problem: Problem, layout: Layout, *positions: int) -> Problem:
    moved = {str(at): dataclasses.replace(problem.inputs[str(at)], layout=layout) for at in positions}
    return dataclasses.replace(problem, inputs=problem.inputs | moved)


def _layouts(problem: Problem, *layouts: Layout, position: int = 0, operand: str = "") -> Cases:
    """One input in each layout, against the same problem row-major."""
    prefix = f"{problem.operation}/{operand}_" if operand else f"{problem.operation}/"
    return {prefix + layout: Case(_held(problem, layout, position), problem) for layout in layouts}


def _instead(operation: str, best: Problem, *, same_values: bool = True, bytes_factor: int = 1) -> Case:
    """Another expression on the same inputs."""
    return Case(dataclasses.replace(best, operation=operation), best, same_values, bytes_factor)


def _cliffs(shrink: int) -> Cases:
    count, groups = 4 * workloads.MILLION // shrink, 40_000 // shrink
    values, square = USUAL.normal(count), USUAL.normal(math.isqrt(count), math.isqrt(count))
    side = 3000 // math.isqrt(shrink)
    total = _spell("sum", USUAL.normal(side, side))
    cells = _spell("accumulate_unsorted_sum", values, USUAL.uniform(1000, count), USUAL.normal(1000))
    unique = problems.unique(count, groups)
    return {
        "scatter_add": _instead("scatter_add", cells),
        "pow_2": _instead("pow_2", _spell("square", square)),
        "sum_left": Case(_held(total, "left", 0), total),
        "sum_of_transpose": _instead("sum_1_of_transpose", _spell("sum_0", square)),
        "five_aggregates": _instead(
            "five_aggregates", _spell("planned_sum", values, USUAL.uniform(groups, count), n=groups)
        ),
        "unique": Case(
            dataclasses.replace(unique, program="spellings"), dataclasses.replace(unique, program="kokkos_loops")
        ),
    }


def _maps(side: int) -> Cases:
    x = USUAL.normal(side, side)
    rows = USUAL.normal(side**2 // 3, 3)
    add, assign, tanh = _spell("add", x, x), _spell("assign_add", x, x, x), _spell("tanh", x)
    # A negative base would make the power NaN.
    tanh_of_positive = _spell("tanh", Recipe("unit", x.shape, x.dtype))
    return {
        "add/left": Case(_held(add, "left", 0, 1), add),
        **_layouts(add, "left", *STRIDED, operand="one"),
        "add/broadcast_row": Case(_spell("add", x, USUAL.normal(1, side)), add, same_values=False),
        "add/broadcast_column": Case(_spell("add", x, USUAL.normal(side, 1)), add, same_values=False),
        "add/broadcast_short_row": Case(_spell("add", rows, USUAL.normal(1, 3)), add, same_values=False),
        "add/double": _instead("add_double", add, bytes_factor=2),
        "add/float16": _instead("add_float16", add),
        "assign_add/left": Case(_held(assign, "left", 0, 1, 2), assign),
        **_layouts(assign, "left", "every_second_element", position=2, operand="out"),
        "pow_2/square": _instead("pow_2", _spell("square", x)),
        "pow_2.5/tanh": _instead("pow_2.5", tanh_of_positive, same_values=False),
        "sin/tanh": _instead("sin", tanh, same_values=False),
        "cos/tanh": _instead("cos", tanh, same_values=False),
        **_layouts(_spell("reshape", x), "left", "every_second_row"),
        **_layouts(_spell("concat_1", x, x), "left"),
    }


def _dense_reductions(side: int) -> Cases:
    x = USUAL.normal(side, side)
    edge = round(math.cbrt(side**2))
    down, across = _spell("sum_0", x), _spell("sum_1", x)
    middle = _spell("sum_1_of_rank_3", USUAL.normal(edge, edge, edge))
    return {
        **_layouts(_spell("sum", x), "left", *STRIDED),
        **_layouts(down, "left", "every_second_element"),
        **_layouts(across, "left", "every_second_element"),
        **_layouts(middle, "left"),
        "sum_1/sum_0": _instead("sum_1", down, same_values=False),
        "sum_1/double": _instead("sum_1_double", across, bytes_factor=2),
        "sum_1/float16": _instead("sum_1_float16", across),
        "sum_1_of_rank_3/rank_2": Case(middle, down, same_values=False),
        "sum_1_of_transpose/sum_0": _instead("sum_1_of_transpose", down),
        "max_1/sum_1": _instead("max_1", across, same_values=False),
        "argmax_0/sum_0": _instead("argmax_0", down, same_values=False),
        "argmax_1/max_1": _instead("argmax_1", _spell("max_1", x), same_values=False),
        **_layouts(_spell("argmax_1", x), "left"),
        **_layouts(_spell("cumsum_0", x), "left"),
        "cumsum_1/cumsum_0": _instead("cumsum_1", _spell("cumsum_0", x), same_values=False),
        **_layouts(_spell("softmax_1", x), "left"),
        "softmax_0/softmax_1": _instead("softmax_0", _spell("softmax_1", x), same_values=False),
    }


def _products(side: int) -> Cases:
    product = _spell("matmul", USUAL.normal(side**2 // 64, 64), USUAL.normal(64, 64))
    return _layouts(product, "left", "every_second_element")


def _segments(side: int) -> Cases:
    count, entries = side**2, side**2 // ROW_WIDTH
    n = max(entries // MEAN_SEGMENT, 1)
    rows = USUAL.normal(entries, ROW_WIDTH)
    ascending, shuffled = USUAL.ascending(n, entries, "sorted"), USUAL.uniform(n, entries)
    planned = _spell("planned_sum_of_rows", rows, ascending, n=n)
    unsorted = _spell("unsorted_sum_of_rows", rows, shuffled, n=n)
    scalars = _spell("unsorted_sum", USUAL.normal(count), USUAL.uniform(BINS, count), n=BINS)
    bags = _spell("sparse_segment_sum", rows, USUAL.uniform(entries, entries), ascending, n=n)
    shares = _spell("segment_softmax", USUAL.normal(count), USUAL.ascending(entries, count, "even"), n=entries)
    return {
        "segment_sum_of_rows/plan": _instead("segment_sum_of_rows", planned),
        **_layouts(planned, "left", *STRIDED),
        "planned_sum_of_rows/shuffled": _instead("planned_sum_of_rows", unsorted),
        "planned_sum/shuffled": _instead("planned_sum", scalars),
        "unsorted_sum_of_rows/sorted": _instead("unsorted_sum_of_rows", planned),
        **_layouts(unsorted, "left"),
        **_layouts(scalars, "every_second_element"),
        "unsorted_sum/int64": _instead("unsorted_sum_int64", scalars),
        "segment_softmax/softmax_1": Case(shares, _spell("softmax_1", rows), same_values=False),
        **_layouts(bags, "left", "every_second_row"),
    }


def _gathers(side: int) -> Cases:
    count, entries = side**2, side**2 // ROW_WIDTH
    x, lines = USUAL.normal(side, side), USUAL.uniform(side, side)
    lookup = _spell("gather", USUAL.normal(BINS), USUAL.uniform(BINS, count))
    rows = _spell("gather_0", USUAL.normal(entries, ROW_WIDTH), USUAL.uniform(entries, entries))
    points = _spell("gather_nd", x, USUAL.uniform(side, count // 8, 2))
    flat = _spell("gather", USUAL.normal(count), USUAL.uniform(count, count // 8))
    return {
        "gather/int64": _instead("gather_int64", lookup),
        "gather/uint8": _instead("gather_uint8", lookup),
        **_layouts(rows, "left", "every_second_row"),
        "gather_1/gather_0": _instead("gather_1", _spell("gather_0", x, lines), same_values=False),
        **_layouts(_spell("gather_1", x, lines), "left"),
        "gather_nd/gather": Case(points, flat, same_values=False),
        **_layouts(points, "left", position=1, operand="indices"),
    }


def _scatters(side: int) -> Cases:
    count = side**2
    values, ids = USUAL.normal(count), USUAL.uniform(BINS, count)
    sums = _spell("accumulate_unsorted_sum", values, ids, USUAL.normal(BINS))
    sparse = _spell("unsorted_sum", USUAL.normal(count // 8), USUAL.uniform(count, count // 8), n=count)
    counts = _spell("bincount", ids, n=BINS)
    return {
        "scatter_add/accumulate": _instead("scatter_add", sums),
        **_layouts(dataclasses.replace(sums, operation="scatter_add"), "every_second_element"),
        "scatter_assign/accumulate": _instead("scatter_assign", sums, same_values=False),
        "sparse_to_dense/unsorted_sum": _instead("sparse_to_dense", sparse),
        "bincount/int64": _instead("bincount_int64", counts, bytes_factor=2),
        "bincount/uint8": _instead("bincount_uint8", counts),
        **_layouts(counts, "every_second_element"),
        "histogram/bincount": _instead("histogram", counts),
    }


def cases(shrink: int) -> Cases:
    result = {f"cliffs/{name}": case for name, case in _cliffs(shrink).items()}
    for family in (_maps, _dense_reductions, _products, _segments, _gathers, _scatters):
        for size, side in SIDES.items():
            result |= {f"{name}/{size}": case for name, case in family(side // math.isqrt(shrink)).items()}
    return result
