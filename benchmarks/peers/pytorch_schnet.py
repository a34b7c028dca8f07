"""SchNet in PyTorch. The step is eager, because torch.compile has no double backward."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import softplus

from peers.protocol import Calls
from peers.pytorch_primitives import compiled

Energy = Callable[[], Tensor]


def _network(
    x: Tensor, i: Tensor, j: Tensor, cutoff: Tensor, species: Tensor, model: dict[str, Tensor]
) -> tuple[Energy, list[list[Tensor]]]:
    """The total energy, and the weights in their stacks. Each layer's are tensors of their own, as in a module."""
    stacks = [[model["embeddings"]], *(list(model[name]) for name in ("filters", "matrices", "biases"))]
    weights = [[each.clone() for each in stack] for stack in (*stacks, [model["readout"]])]
    (embeddings,), filters, w, b, (readout,) = weights
    wide_i, wide_j, wide_species, reach = i.long(), j.long(), species.long(), cutoff.item()
    centres = torch.arange(len(filters[0]), dtype=x.dtype)

    def activated(h: Tensor, matrix: Tensor, bias: Tensor) -> Tensor:
        result: Tensor = softplus(torch.addmm(bias, h, matrix)) - math.log(2)
        return result

    def energy() -> Tensor:
        r = (x.index_select(0, wide_j) - x.index_select(0, wide_i)).norm(dim=1, keepdim=True)
        gaussians = torch.exp(-0.5 * (r * ((len(centres) - 1) / reach) - centres).square())
        fade = 0.5 * (torch.cos(math.pi / reach * r) + 1)
        h = embeddings.index_select(0, wide_species)
        for block, k in enumerate(range(0, 4 * len(filters), 4)):
            faded = torch.addmm(b[k + 1], activated(gaussians, filters[block], b[k]), w[k + 1]) * fade
            received = torch.zeros_like(h).index_add_(0, wide_i, (h @ w[k]).index_select(0, wide_j) * faded)
            h = h + torch.addmm(b[k + 3], activated(received, w[k + 2], b[k + 2]), w[k + 3])
        return (activated(h, w[-1], b[-1]) @ readout).sum()

    return energy, weights


def schnet_forces(_: int, x: Tensor, i: Tensor, j: Tensor, cutoff: Tensor, species: Tensor, **model: Tensor) -> Calls:
    positions = x.clone().requires_grad_()
    energy, _weights = _network(positions, i, j, cutoff, species, model)
    fused = compiled(energy)
    # The backward graph is compiled on its first use.
    torch.autograd.grad(fused(), positions)
    return {
        "eager": lambda: torch.autograd.grad(-energy(), positions),
        "compile": lambda: torch.autograd.grad(-fused(), positions),
    }


def schnet_step(
    _: int, x: Tensor, i: Tensor, j: Tensor, cutoff: Tensor, species: Tensor, target: Tensor, **model: Tensor
) -> Calls:
    positions = x.clone().requires_grad_()
    energy, weights = _network(positions, i, j, cutoff, species, model)
    variables = [each.requires_grad_() for stack in weights for each in stack]

    def step() -> tuple[Tensor, ...]:
        (forces,) = torch.autograd.grad(-energy(), positions, create_graph=True)
        gradients = iter(torch.autograd.grad((forces - target).square().mean(), variables, materialize_grads=True))
        return tuple(torch.stack([next(gradients) for _each in stack]).squeeze(0) for stack in weights)

    return {"eager": step}
