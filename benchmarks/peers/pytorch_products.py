"""PyTorch's calls for the matrix products."""

import torch
from torch import Tensor

from peers.protocol import Calls
from peers.pytorch_primitives import offsets_of


def matmul(_: int, a: Tensor, b: Tensor) -> Calls:
    return {"mm": lambda: torch.mm(a, b)}


def transposed_matmul(_: int, a: Tensor, b: Tensor) -> Calls:
    return {"mm": lambda: torch.mm(a.T, b)}


def gathered_matmul(_: int, a: Tensor, indices: Tensor, b: Tensor) -> Calls:
    return {"index_select+mm": lambda: torch.mm(a.index_select(0, indices), b)}


def segment_matmul(n: int, a: Tensor, ids: Tensor, weights: Tensor) -> Calls:
    offsets = offsets_of(ids, n)
    lengths = offsets.diff().tolist()
    pieces, matrices = a.split(lengths), weights.unbind()

    def loop() -> Tensor:
        out = a.new_empty(len(a), weights.shape[2])
        for piece, matrix, part in zip(pieces, matrices, out.split(lengths), strict=True):
            torch.mm(piece, matrix, out=part)
        return out

    longest, rows = max(lengths), torch.arange(len(a))
    places = ids.long() * longest + rows - offsets[ids]
    # The padding's products are thrown away, so it may repeat any row, and one gather fills it.
    padded_rows = rows.new_zeros(n * longest).index_copy_(0, places, rows)

    def padded() -> Tensor:
        batches = a.index_select(0, padded_rows).view(n, longest, -1)
        return torch.bmm(batches, weights).flatten(0, 1).index_select(0, places)

    nested_a, nested_weights = (torch.nested.nested_tensor(list(parts)) for parts in (pieces, matrices))
    ends = offsets[1:]
    calls: Calls = {
        "mm_loop": loop,
        "padded_bmm": padded,
        "nested_bmm": lambda: torch.bmm(nested_a, nested_weights).values().view(len(a), -1),
    }
    if hasattr(torch.nn.functional, "grouped_mm"):
        calls["grouped_mm"] = lambda: torch.nn.functional.grouped_mm(a, weights, offs=ends)
    return calls
