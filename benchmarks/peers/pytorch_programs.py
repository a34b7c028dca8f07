"""PyTorch's calls for the whole programs. They are eager, because torch.compile has no double backward."""

import torch
from torch import Tensor

from peers.protocol import Calls


def force_loss(n: int, x: Tensor, i: Tensor, j: Tensor, potential: Tensor, target: Tensor) -> Calls:
    box, cutoff2 = potential[:2].tolist()
    eps, sigma = (value.clone().requires_grad_() for value in potential[2:].split(1))
    wide_i, wide_j = i.long(), j.long()

    def separation(positions: Tensor, axis: int) -> Tensor:
        raw = positions.index_select(axis, wide_i) - positions.index_select(axis, wide_j)
        # round's gradient is 0, which autograd would otherwise compute and add.
        return raw.sub((raw.detach() / box).round_(), alpha=box)

    def energy(r2: Tensor) -> Tensor:
        s6 = (sigma * sigma / r2) ** 3
        return 2 * eps * torch.where(r2 < cutoff2, s6 * (s6 - 1), 0).sum()

    def gradients(r2: Tensor, positions: list[Tensor], targets: list[Tensor]) -> tuple[Tensor, ...]:
        forces = torch.autograd.grad(-energy(r2), positions, create_graph=True)
        errors = [(force - wanted).square().sum() for force, wanted in zip(forces, targets, strict=True)]
        return tuple(torch.autograd.grad(torch.stack(errors).sum() / (3 * n), (eps, sigma)))

    rows = x.clone().requires_grad_()
    transposed, transposed_target = x.T.contiguous().requires_grad_(), target.T.contiguous()
    columns, target_columns = [column.contiguous().requires_grad_() for column in x.T], list(transposed_target)

    def by_columns() -> tuple[Tensor, ...]:
        dx, dy, dz = (separation(column, 0) for column in columns)
        return gradients(dx.square() + dy.square() + dz.square(), columns, target_columns)

    return {
        "rows": lambda: gradients(separation(rows, 0).square().sum(1), [rows], [target]),
        "transposed": lambda: gradients(separation(transposed, 1).square().sum(0), [transposed], [transposed_target]),
        "columns": by_columns,
    }


def stacked_layers(_: int, x: Tensor, weights: Tensor) -> Calls:
    stack = weights.clone().requires_grad_()

    def gradient() -> tuple[Tensor, ...]:
        h = x
        # Indexing the stack would give each layer a gradient as large as all of it.
        for matrix in stack.unbind():
            h = h.add(torch.tanh(h @ matrix), alpha=1 / len(stack))
        return tuple(torch.autograd.grad(h, stack, x))

    return {"eager": gradient}
