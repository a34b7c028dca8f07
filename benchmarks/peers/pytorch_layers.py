"""PyTorch's calls for the graph layers and their gradients, eager and compiled."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from peers.protocol import Calls
from peers.pytorch_primitives import bag_sum, compiled, index_add, offsets_of, rows_matrix, scatter_add, spread

Layer = Callable[[], Tensor]


def gated_layer(n: int, x: Tensor, y: Tensor, src: Tensor, dst: Tensor) -> Layer:
    wide_src, wide_dst = src.long(), dst.long()

    def layer() -> Tensor:
        source = x.index_select(0, wide_src)
        return scatter_add(n, wide_dst, (source + y.index_select(0, wide_dst)).sigmoid_() * source)

    return layer


def fusible_gated_layer(n: int, x: Tensor, y: Tensor, src: Tensor, dst: Tensor) -> Layer:
    """The compiler fuses index_add with what it reads, which it does not do for scatter_add."""

    def layer() -> Tensor:
        source = x.index_select(0, src)
        return index_add(n, dst, torch.sigmoid(source + y.index_select(0, dst)) * source)

    return layer


def attention_weights(n: int, left: Tensor, right: Tensor, src: Tensor, dst: Tensor) -> Layer:
    wide_dst = dst.long()

    def weights() -> Tensor:
        score = torch.nn.functional.leaky_relu(left.index_select(0, src) + right.index_select(0, dst), 0.2)
        peak = score.new_full((n,), -torch.inf).scatter_reduce_(0, wide_dst, score.detach(), "amax")
        shifted = torch.exp(score - peak.index_select(0, dst))
        return shifted / index_add(n, wide_dst, shifted).index_select(0, dst)

    return weights


def attention(n: int, x: Tensor, left: Tensor, right: Tensor, src: Tensor, dst: Tensor) -> Calls:
    offsets = offsets_of(dst, n)
    weights = attention_weights(n, left, right, src, dst)
    compiled_weights = compiled(weights)
    return {
        "embedding_bag": lambda: bag_sum(x, src, offsets, weights()),
        "compile+embedding_bag": lambda: bag_sum(x, src, offsets, compiled_weights()),
        "compile": compiled(lambda: index_add(n, dst, x.index_select(0, src) * weights()[:, None])),
    }


def graph_conv_layers(n: int, x: Tensor, w: Tensor, src: Tensor, dst: Tensor) -> Calls:
    offsets = offsets_of(dst, n)
    return {
        "embedding_bag": lambda: bag_sum(x, src, offsets, w).relu_(),
        "compile": compiled(lambda: index_add(n, dst, x.index_select(0, src) * w[:, None]).relu()),
    }


def graph_conv(n: int, x: Tensor, w: Tensor, src: Tensor, dst: Tensor) -> Calls:
    matrix = rows_matrix(w, src, offsets_of(dst, n), len(x))
    return graph_conv_layers(n, x, w, src, dst) | {"csr": lambda: (matrix @ x).relu_()}


def edge_max(n: int, x: Tensor, src: Tensor, dst: Tensor) -> Calls:
    wide_dst = dst.long()

    def layer() -> Tensor:
        distance = x.index_select(0, src).sub_(x.index_select(0, dst)).abs_()
        return x.new_zeros(n, x.shape[1]).scatter_reduce_(0, spread(wide_dst, distance), distance, "amax")

    return {"eager": layer, "compile": compiled(layer)}


def gated(n: int, x: Tensor, y: Tensor, src: Tensor, dst: Tensor) -> Calls:
    return {"eager": gated_layer(n, x, y, src, dst), "compile": compiled(fusible_gated_layer(n, x, y, src, dst))}


def with_gradients(layers: Calls, variables: list[Tensor], upstream: Tensor) -> Calls:
    def step(layer: Layer) -> tuple[Tensor, ...]:
        out = layer()
        return out.detach(), *torch.autograd.grad(out, variables, upstream)

    steps: Calls = {name: partial(step, layer) for name, layer in layers.items()}
    # The backward graph is compiled on its first use.
    for name, call in steps.items():
        if "compile" in name:
            call()
    return steps


def as_variables(*tensors: Tensor) -> list[Tensor]:
    return [tensor.requires_grad_() for tensor in tensors]


def sparse_segment_sum_gradient(n: int, table: Tensor, indices: Tensor, ids: Tensor, upstream: Tensor) -> Calls:
    variables, offsets = as_variables(table), offsets_of(ids, n)
    layers: Calls = {
        "embedding_bag": lambda: bag_sum(table, indices, offsets),
        "compile": compiled(lambda: index_add(n, ids, table.index_select(0, indices))),
    }
    return with_gradients(layers, variables, upstream)


def graph_conv_gradient(n: int, x: Tensor, w: Tensor, src: Tensor, dst: Tensor, upstream: Tensor) -> Calls:
    variables = as_variables(x, w)
    return with_gradients(graph_conv_layers(n, x, w, src, dst), variables, upstream)


def edge_max_gradient(n: int, x: Tensor, src: Tensor, dst: Tensor, upstream: Tensor) -> Calls:
    variables = as_variables(x)
    return with_gradients(edge_max(n, x, src, dst), variables, upstream)


def gated_gradient(n: int, x: Tensor, y: Tensor, src: Tensor, dst: Tensor, upstream: Tensor) -> Calls:
    variables = as_variables(x, y)
    return with_gradients(gated(n, x, y, src, dst), variables, upstream)


def attention_gradient(
    n: int, x: Tensor, left: Tensor, right: Tensor, src: Tensor, dst: Tensor, upstream: Tensor
) -> Calls:
    variables = as_variables(x, left, right)
    return with_gradients(attention(n, x, left, right, src, dst), variables, upstream)
