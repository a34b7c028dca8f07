"""Whether two sides computed the same thing."""

import numpy as np

from driver.inputs import Array

# Most peers add up in single precision, one entry after another, which loses this much over a million entries.
TOLERANCE = 1e-3
# These are in double precision on every side, and a force that lacked its farthest pairs would pass the usual test.
TIGHTER_TOLERANCE = dict.fromkeys(("pair_force", "force_loss", "cell_deposit", "cell_gather", "melt"), 1e-9)
TIGHTER_TOLERANCE |= dict.fromkeys(("element_gradient", "element_hessian", "dihedral_force"), 1e-9)
# Sorting only moves values, and a step moves a table's row by much less than the row's magnitude.
TIGHTER_TOLERANCE |= {"sort_by_cell": 0, "recommender_step": 1e-5}
# Rounding decides on which side of relu's kink a sum near 0 falls, and the few gradients that it feeds then jump.
SHARE_EXCUSED = {"graph_conv_gradient": 1e-4}
# About one hidden value flips in that way at full size, and moves a whole column of w1's gradient by up to this much.
LOOSER_TOLERANCE = {"gcn_step_dense": 2e-2}
# Their inputs and results are rounded to 11 bits, and those of the other side are not.
LOOSER_TOLERANCE |= dict.fromkeys(("add_float16", "sum_1_float16"), 1e-2)
# Comparing a block at a time keeps the temporaries in the cache.
BLOCK_ELEMENTS = 1 << 16


def _count_differences(actual: Array, expected: Array, tolerance: float) -> int:
    if expected.dtype.kind != "f":
        return int(np.count_nonzero(actual != expected))
    differences = 0
    actual_rows, expected_rows = actual.reshape(len(expected), -1), expected.reshape(len(expected), -1)
    step = max(BLOCK_ELEMENTS // expected_rows.shape[1], 1)
    for start in range(0, len(expected), step):
        found, wanted = actual_rows[start : start + step], expected_rows[start : start + step]
        if np.array_equal(found, wanted):
            continue
        # A sum can cancel to nothing, so its error is judged by its row's and its neighbours' magnitudes.
        magnitude = np.abs(wanted)
        allowed = tolerance * (magnitude.mean(axis=1, keepdims=True) + magnitude.mean())
        differences += found.size - int(np.count_nonzero(np.abs(found - wanted) <= allowed))
    return differences


def disagreement(operation: str, actual: list[Array], expected: list[Array]) -> str | None:
    if len(actual) != len(expected):
        return f"{len(actual)} outputs instead of {len(expected)}"
    tolerance = (TIGHTER_TOLERANCE | LOOSER_TOLERANCE).get(operation, TOLERANCE)
    for position, (found, wanted) in enumerate(zip(actual, expected, strict=True)):
        if found.squeeze().shape != wanted.squeeze().shape:
            return f"output {position} has shape {found.shape} instead of {wanted.shape}"
        differences = _count_differences(found.reshape(wanted.shape), wanted, tolerance)
        if differences > SHARE_EXCUSED.get(operation, 0) * wanted.size:
            return f"{differences} of the {wanted.size} elements of output {position} differ"
    return None
