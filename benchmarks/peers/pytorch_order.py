"""PyTorch's calls for the order within segments."""

import torch
from torch import Tensor

from peers.protocol import Calls
from peers.segment_layouts import TOP, Padding, Segments


def padded_matrices(data: Tensor, padding: Padding, fill: float) -> list[Tensor]:
    return padding.matrices(data.gather(0, padding.sources).index_fill_(0, padding.holes, fill))


def packed_order(data: Tensor, segments: Segments) -> Tensor:
    """One long row of integers is what PyTorch sorts by radix, on all threads."""
    bits = data.view(torch.int32)
    return segments.blank_keys.add(bits ^ (bits >> 31 & 0x7FFFFFFF), alpha=1 << segments.place_bits).argsort()


def segment_cumsum(n: int, data: Tensor, ids: Tensor) -> Calls:
    segments = Segments(ids.numpy(), n, torch.from_numpy)

    def loop() -> Tensor:
        out = torch.empty_like(data)
        for start, end in segments.bounds:
            torch.cumsum(data[start:end], 0, out=out[start:end])
        return out

    if segments.bounds:
        return {"loop": loop}
    padding = Padding(ids.numpy(), n, torch.from_numpy)

    def difference() -> Tensor:
        totals = data.new_empty(len(data) + 1)
        totals[0] = 0
        torch.cumsum(data, 0, out=totals[1:])
        return totals[1:].sub_(totals.gather(0, segments.own_starts))

    def padded() -> Tensor:
        flat = data.gather(0, padding.sources)
        for matrix in padding.matrices(flat):
            matrix.cumsum_(1)
        return flat.gather(0, padding.cells)

    return {"difference": difference, "padded": padded}


def largest(k: int, n: int, data: Tensor, ids: Tensor) -> Calls:
    segments = Segments(ids.numpy(), n, torch.from_numpy, k)
    if segments.bounds:
        return {"loop": lambda: torch.stack([data[a:b].topk(k).indices + a for a, b in segments.bounds])}
    if segments.lengths.min() == segments.lengths.max():
        return {"topk": lambda: data.view(n, -1).topk(k).indices.add_(segments.starts[:, None])}
    padding = Padding(ids.numpy(), n, torch.from_numpy, least_width=k)

    def padded() -> Tensor:
        columns = torch.cat([matrix.topk(k).indices for matrix in padded_matrices(data, padding, -torch.inf)])
        positions = columns.index_select(0, padding.rows).add_(segments.starts[:, None])
        return positions.masked_fill_(segments.is_past_end, -1)

    return {
        "padded": padded,
        "packed": lambda: packed_order(data, segments).take(segments.tops).masked_fill_(segments.is_past_end, -1),
    }


def segment_top_3(n: int, data: Tensor, ids: Tensor) -> Calls:
    return largest(3, n, data, ids)


def segment_top_10(n: int, data: Tensor, ids: Tensor) -> Calls:
    return largest(TOP, n, data, ids)


def segment_median(n: int, data: Tensor, ids: Tensor) -> Calls:
    segments = Segments(ids.numpy(), n, torch.from_numpy)

    # PyTorch's median is the lower of the two middle values, and its quantile sorts.
    def median(part: Tensor) -> Tensor:
        return part.median() if len(part) % 2 else (part.median() - part.neg().median()) / 2

    if segments.bounds:
        return {"loop": lambda: torch.stack([median(data[start:end]) for start, end in segments.bounds])}
    padding = Padding(ids.numpy(), n, torch.from_numpy)

    def padded_nanmedian() -> Tensor:
        matrices = padded_matrices(data, padding, torch.nan)
        twice = torch.cat([matrix.nanmedian(1).values - matrix.neg().nanmedian(1).values for matrix in matrices])
        return twice.take(padding.rows).div_(2).masked_fill_(segments.is_empty, 0)

    def padded_sort() -> Tensor:
        flat = torch.cat([matrix.sort().values.view(-1) for matrix in padded_matrices(data, padding, torch.inf)])
        low, high = (flat.take(cells) for cells in padding.middles)
        return ((low + high) / 2).masked_fill_(segments.is_empty, 0)

    def packed() -> Tensor:
        order = packed_order(data, segments)
        low, high = (data.take(order.take(places)) for places in segments.middles)
        return ((low + high) / 2).masked_fill_(segments.is_empty, 0)

    return {"padded_nanmedian": padded_nanmedian, "padded_sort": padded_sort, "packed": packed}


def segment_argsort(n: int, data: Tensor, ids: Tensor) -> Calls:
    segments = Segments(ids.numpy(), n, torch.from_numpy)
    calls: Calls = {"packed": lambda: packed_order(data, segments)}

    def loop() -> Tensor:
        bits = data.view(torch.int32)
        keys = bits ^ (bits >> 31 & 0x7FFFFFFF)
        return torch.cat([keys[start:end].argsort().add_(start) for start, end in segments.bounds])

    if segments.bounds:
        return calls | {"loop": loop}
    padding = Padding(ids.numpy(), n, torch.from_numpy)

    def padded() -> Tensor:
        columns = torch.cat([matrix.argsort().view(-1) for matrix in padded_matrices(data, padding, torch.inf)])
        return columns.gather(0, padding.cells).add_(segments.own_starts)

    return calls | {"padded": padded}
