"""PyTorch's calls for a training step of a graph convolutional network. Autograd derives every backward pass."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor

from peers.protocol import Calls
from peers.pytorch_layers import as_variables
from peers.pytorch_primitives import bag_sum, compiled, offsets_of, rows_matrix

Product = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Sparse:
    """The entries are sorted by row."""

    shape: tuple[int, int]
    rows: Tensor
    columns: Tensor
    values: Tensor

    def transposed(self) -> "Sparse":
        order = self.columns.argsort(stable=True)
        return Sparse(self.shape[::-1], self.columns[order], self.rows[order], self.values[order])

    def products(self, index_type: torch.dtype = torch.int32) -> dict[str, Product]:
        columns, offsets = self.columns.to(index_type), offsets_of(self.rows, self.shape[0]).to(index_type)
        matrix = rows_matrix(self.values, columns, offsets, self.shape[1])
        return {
            "csr": lambda dense: torch.sparse.mm(matrix, dense),
            # Naming the reduction selects another kernel.
            "csr_reduce": lambda dense: torch.sparse.mm(matrix, dense, "sum"),
            "embedding_bag": lambda dense: bag_sum(dense, columns, offsets, self.values),
        }


class WithTranspose(torch.autograd.Function):  # type: ignore[misc]
    """The built-in backward passes regroup the entries in every step, which segue's plans spare it."""

    @staticmethod
    def forward(context: Any, product: Product, transposed: Product, dense: Tensor) -> Tensor:  # noqa: ANN401
        context.transposed = transposed
        return product(dense)

    @staticmethod
    def backward(context: Any, upstream: Tensor) -> tuple[None, None, Tensor]:  # noqa: ANN401
        return None, None, context.transposed(upstream.contiguous())


def spellings(matrix: Sparse) -> dict[str, Product]:
    plain, transposed = matrix.products(), matrix.transposed().products()
    by_hand = {f"{name}+transpose": partial(WithTranspose.apply, plain[name], transposed[name]) for name in plain}
    # With 32-bit indices, this kernel's own backward pass is wrong for a large matrix in PyTorch 2.10.
    return plain | by_hand | {"csr_reduce": matrix.products(torch.int64)["csr_reduce"]}


def steps(
    first_layer: Callable[[str], Product], graph: Sparse, w1: Tensor, w2: Tensor, training: Tensor, labels: Tensor
) -> Calls:
    """`first_layer` gives the features' product with w1 that goes with the name of a spelling."""
    variables, wide_training, wide_labels = as_variables(w1, w2), training.long(), labels.long()

    def loss(features: Product, propagate: Product) -> Tensor:
        logits = propagate(propagate(features(w1)).relu() @ w2)
        return torch.nn.functional.cross_entropy(logits.index_select(0, wide_training), wide_labels)

    def step(forward: Callable[[], Tensor]) -> tuple[Tensor, ...]:
        return tuple(torch.autograd.grad(forward(), variables))

    losses: Calls = {name: partial(loss, first_layer(name), each) for name, each in spellings(graph).items()}
    # The compiler does not take sparse tensors.
    losses["compile+embedding_bag+transpose"] = compiled(losses["embedding_bag+transpose"])
    calls: Calls = {name: partial(step, forward) for name, forward in losses.items()}
    # The backward graph is compiled on its first use.
    calls["compile+embedding_bag+transpose"]()
    return calls


def gcn_step_sparse(
    n: int, papers: Tensor, words: Tensor, shares: Tensor, dst: Tensor, src: Tensor, w: Tensor, **model: Tensor
) -> Calls:
    features = spellings(Sparse((n, len(model["w1"])), papers, words, shares))
    return steps(lambda name: features[name], Sparse((n, n), dst, src, w), **model)


def gcn_step_dense(n: int, x: Tensor, dst: Tensor, src: Tensor, w: Tensor, **model: Tensor) -> Calls:
    return steps(lambda _: lambda w1: x @ w1, Sparse((n, n), dst, src, w), **model)
