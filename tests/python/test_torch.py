"""segue.torch, by PyTorch's own checks and beside its own operators."""

import formulas
import pytest
import segue.torch
import torch
from torch.autograd import gradcheck, gradgradcheck

edge_max = segue.torch.operator(formulas.edge_max)
gated = segue.torch.operator(formulas.gated)
several = segue.torch.operator(formulas.several)


@pytest.fixture(autouse=True)
def fresh_start():
    torch.manual_seed(1)
    torch.compiler.reset()


def variable(*shape):
    return torch.randn(shape, dtype=torch.float64, requires_grad=True)


def graph(nodes=6, edges=15, width=3):
    return variable(nodes, width), variable(nodes, width), *torch.randint(nodes, (2, edges))


def plain_gated(x, y, src, dst):
    return torch.zeros_like(y).index_add(0, dst, torch.sigmoid(x[src] + y[dst]) * x[src])


def cases():
    x, y, src, dst = graph()
    return {
        "edge_max": (edge_max, (x, src, dst, 6)),
        "gated": (gated, (x, y, src, dst)),
        "transposed": (gated, (variable(3, 6).T.detach().requires_grad_(), y.detach(), src, dst)),
        "several": (several, (variable(4), 1.5, variable(2), variable(4))),
    }


@pytest.mark.parametrize("name", cases())
def test_opcheck_and_gradcheck(name):
    op, arguments = cases()[name]
    torch.library.opcheck(op, arguments)
    real_results = (lambda *given: op(*given)[::2]) if name == "several" else op
    assert gradcheck(real_results, arguments)
    if name != "edge_max":
        assert gradgradcheck(real_results, arguments)


def test_derivatives_that_were_not_compiled_raise():
    x, y, src, dst = graph()
    (first,) = torch.autograd.grad(edge_max(x, src, dst, 6).square().sum(), x, create_graph=True)
    with pytest.raises(NotImplementedError, match="second_derivatives"):
        first.sum().backward()
    (first,) = torch.autograd.grad(gated(x, y, src, dst).sum(), x, create_graph=True)
    (second,) = torch.autograd.grad(first.square().sum(), x, create_graph=True)
    with pytest.raises(NotImplementedError, match="no third derivatives"):
        second.sum().backward()
    z = torch.ones(2, dtype=torch.complex64, requires_grad=True)
    with pytest.raises(NotImplementedError, match="complex"):
        segue.torch.operator(formulas.copy_complex64)(z).abs().sum().backward()


def test_one_compiled_graph_serves_every_size():
    compiled = torch.compile(lambda *arguments: gated(*arguments).sin(), fullgraph=True, dynamic=True)
    for number, sizes in enumerate([(6, 15, 3), (11, 40, 5), (30, 7, 2)]):
        x, y, src, dst = graph(*sizes)
        with torch.compiler.set_stance("fail_on_recompile" if number else "default"):
            found = compiled(x, y, src.clone(), dst.clone())
        expected = plain_gated(x, y, src, dst).sin()
        torch.testing.assert_close(found, expected)
        torch.testing.assert_close(*(torch.autograd.grad(out.sum(), (x, y)) for out in (found, expected)))


@pytest.mark.parametrize(("name", "count"), [("joined", 2), ("first_ten", 1), ("cells", 2)])
def test_traced_shapes_are_the_real_ones(name, count):
    op = segue.torch.operator(getattr(formulas, name))
    traced = torch.compile(lambda *ids: torch.ones_like(op(*ids)), fullgraph=True, dynamic=True, backend="aot_eager")
    for lengths in [(4, 4), (4, 7), (5, 3), (30, 2), (12, 12), (1, 0)]:
        ids = [torch.arange(length) for length in lengths[:count]]
        assert traced(*ids).shape == op(*ids).shape


def test_a_size_that_is_an_argument_may_change():
    compiled = torch.compile(lambda *arguments: edge_max(*arguments) + 1, fullgraph=True, backend="aot_eager")
    x, _, src, dst = graph()
    for n in (6, 9, 20):
        torch.testing.assert_close(compiled(x, src, dst, n), edge_max(x, src, dst, n) + 1)


def test_a_function_that_reads_data_for_a_size_says_so_when_traced():
    op = segue.torch.operator(formulas.size_left_out)
    x, ids = variable(3), torch.tensor([0, 0, 2])
    assert gradcheck(op, (x, ids))
    with pytest.raises(RuntimeError, match="must read its arguments' data"):
        torch.compile(lambda: op(x, ids), fullgraph=True, backend="aot_eager")()


def test_only_the_gradients_that_are_asked_for_are_computed():
    counted = segue.torch.operator(formulas.counted)
    a, b = variable(3), variable(3)
    before = formulas.rule_calls()
    counted(a, b.detach()).sum().backward()
    assert formulas.rule_calls() == before
    counted(a.detach(), b).sum().backward()
    assert formulas.rule_calls() == before + 1
    assert a.grad.tolist() == b.grad.tolist() == [1, 1, 1]


@pytest.mark.parametrize("changed", [0, 2])
def test_an_input_that_changes_before_the_backward_pass_is_an_error(changed):
    arguments = graph()
    out = gated(*arguments)
    arguments[changed].detach().zero_()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        out.sum().backward()


@pytest.mark.parametrize("sizes", [(4, 0, 3), (4, 5, 0)])
def test_empty_tensors(sizes):
    x, y, src, dst = graph(*sizes)
    found, expected = gated(x, y, src, dst), plain_gated(x, y, src, dst)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(out.sum(), (x, y)) for out in (found, expected)))


def test_bfloat16():
    x = torch.tensor([1.5, -2], dtype=torch.bfloat16)
    torch.testing.assert_close(segue.torch.operator(formulas.copy_bfloat16)(x), x)
    torch.testing.assert_close(torch.from_dlpack(formulas.copy_bfloat16(x)), x)


def test_errors_keep_their_types():
    x, _, src, dst = graph()
    with pytest.raises(IndexError):
        edge_max(x, src + 6, dst, 6)
    with pytest.raises(TypeError, match="argument 2"):
        edge_max(x, src.int(), dst, 6)
    with pytest.raises(TypeError, match="python::def"):
        segue.torch.operator(print)
    assert segue.torch.operator(formulas.edge_max) is edge_max
