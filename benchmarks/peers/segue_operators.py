"""segue's side of the suite `python`: the layers of python/operators.cpp, called from PyTorch."""

from functools import partial

import benchmark_operators as layers
import numpy as np
import segue.torch
import torch
from torch import Tensor

from peers.protocol import Calls, operations_in, serve
from peers.pytorch_layers import as_variables, with_gradients


def _step(layer: segue.Function, variables: list[Tensor], graph: list[object], upstream: Tensor) -> Calls:
    forward = partial(segue.torch.operator(layer), *variables, *graph)
    return with_gradients({"ids": forward}, as_variables(*variables), upstream)


def edge_max(n: int, x: Tensor, src: Tensor, dst: Tensor) -> Calls:
    return {
        "ids": partial(layers.edge_max, x.numpy(), src.numpy(), dst.numpy(), n),
        "operator": partial(segue.torch.operator(layers.edge_max), x, src, dst, n),
    }


def edge_max_gradient(n: int, x: Tensor, src: Tensor, dst: Tensor, upstream: Tensor) -> Calls:
    return _step(layers.edge_max, [x], [src, dst, n], upstream)


def gated_gradient(n: int, x: Tensor, y: Tensor, src: Tensor, dst: Tensor, upstream: Tensor) -> Calls:
    return _step(layers.gated, [x, y], [src, dst, n], upstream)


def attention_gradient(
    n: int, x: Tensor, left: Tensor, right: Tensor, src: Tensor, dst: Tensor, upstream: Tensor
) -> Calls:
    return _step(layers.attention, [x, left, right], [src, dst, n], upstream)


if __name__ == "__main__":
    version = f"segue from PyTorch {torch.__version__}"
    serve(version, operations_in(globals()), torch.from_numpy, np.asarray, layers.release_cached_memory)
