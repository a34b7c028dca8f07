"""Direct calls, with NumPy's arrays."""

import formulas
import numpy as np
import pytest


def plain_edge_max(x, src, dst, n):
    out = np.zeros((n, x.shape[1]))
    for i, j in zip(src, dst, strict=True):
        out[j] = np.maximum(out[j], np.abs(x[i] - x[j]))
    return out


def read_only(array):
    array.flags.writeable = False
    return array


LAYOUTS = {
    "row-major": lambda a: a,
    "read-only": read_only,
    "transposed": np.asfortranarray,
    "sliced": lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "rows reversed": lambda a: a[::-1].copy()[::-1],
    "broadcast": lambda a: np.broadcast_to(a[:1], a.shape),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize(
    ("nodes", "edges", "width"), [(7, 20, 3), (300, 5000, 37), (900, 40_000, 1), (5, 0, 4), (4, 9, 0)]
)
def test_a_layer_agrees_with_a_plain_loop(layout, nodes, edges, width):
    random = np.random.default_rng(edges)
    x = layout(random.normal(size=(nodes, width)))
    src, dst = (layout(random.integers(nodes, size=edges)) for _ in range(2))
    found = formulas.edge_max(x, src, dst, nodes)
    assert isinstance(found, np.ndarray)
    np.testing.assert_array_equal(found, plain_edge_max(x, src, dst, nodes), strict=True)
    np.testing.assert_array_equal(formulas.copy(x), x, strict=True)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_no_array_is_copied(layout):
    x = layout(np.ones((4, 6)))
    assert formulas.address(x) == x.ctypes.data
    result = formulas.copy(x)
    assert result.flags.writeable
    assert not result.flags.owndata
    assert not np.shares_memory(result, x)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "float16", "complex64"])
def test_element_types(dtype):
    x = np.array([0, 1, 3]).astype(dtype)
    np.testing.assert_array_equal(getattr(formulas, f"copy_{dtype}")(x), x, strict=True)


def test_several_results_and_scalars():
    a, b = np.array([1.0, 2.0]), np.array([3.0, 1.0])
    squares, is_larger, product, zeros = formulas.several(a, 3, np.ones(1), b)
    assert (squares.tolist(), is_larger.tolist(), product.shape, zeros.dtype) == ([3, 12], [False, True], (), np.int32)
    assert product == 5
    assert formulas.copy_number(np.array(2.5)) == 2.5
    assert formulas.scalars(np.int64(-5), True) == 995


X, IDS = np.ones((3, 2)), np.array([0, 1, 2])


class OnAGpu:
    """Says that its memory is a CUDA device's."""

    def __dlpack__(self, **_):
        import ctypes

        capsule = X.__dlpack__()
        pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        address = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        ctypes.c_int32.from_address(address + ctypes.sizeof(ctypes.c_void_p)).value = 2
        return capsule


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X, IDS, IDS), "takes 4 arguments, but got 3"),
        ((X.astype("f4"), IDS, IDS, 3), "argument 1 must be an array of float64 with rank 2, but is one of float32"),
        ((X, IDS, IDS[None], 3), r"argument 3 must be an array of int64 with rank 1, but is one of shape \[1, 3\]"),
        ((X, [0, 1, 2], IDS, 3), "argument 2 .* but is a list"),
        ((X.astype(">f8"), IDS, IDS, 3), "argument 1 .* DLPack cannot share"),
        ((np.frombuffer(bytearray(49), offset=1).reshape(3, 2), IDS, IDS, 3), "argument 1 .* not aligned"),
        ((OnAGpu(), IDS, IDS, 3), "argument 1 must be on the CPU, but is on GPU 0"),
        ((X, IDS, IDS, 3.0), "argument 4 must be a number that int64 holds, but is 3.0"),
        ((X, IDS, IDS, "3"), "argument 4"),
        ((X, IDS, IDS, np.float32(3)), "argument 4"),
        ((X, IDS, IDS, IDS), "argument 4"),
        ((X, IDS, IDS, 2**63), "argument 4"),
    ],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises(TypeError, match=f"formulas.edge_max:? {message}"):
        formulas.edge_max(*arguments)


def test_segues_errors_become_pythons():
    with pytest.raises(IndexError, match="value 3 at position 2"):
        formulas.edge_max(X, IDS + 1, IDS, 3)
    with pytest.raises(ValueError, match="broadcast"):
        formulas.edge_max(X, IDS[:2], IDS, 3)
    with pytest.raises(ValueError, match="negative"):
        formulas.edge_max(X, IDS, IDS, -1)
    with pytest.raises(ValueError, match=r"argument 1 must have the shape \[-1, 3\]"):
        formulas.copy_points(X.astype("f4"))


def test_a_direct_call_may_read_data_for_a_size():
    assert formulas.size_left_out(np.ones(3), np.array([0, 0, 2])).tolist() == [2, 0, 1]
