"""PyTorch's calls for the single operations."""

from collections.abc import Callable

import torch
from torch import Tensor

from peers.protocol import Call, Calls


def compiled(function: Callable[[], Tensor]) -> Call:
    call: Call = torch.compile(function, dynamic=False)
    call()
    return call


def offsets_of(ids: Tensor, n: int) -> Tensor:
    return torch.searchsorted(ids, torch.arange(n + 1, dtype=ids.dtype, device=ids.device), out_int32=True)


def bag_sum(table: Tensor, indices: Tensor, offsets: Tensor, weights: Tensor | None = None) -> Tensor:
    return torch.nn.functional.embedding_bag(
        indices, table, offsets, mode="sum", per_sample_weights=weights, include_last_offset=True
    )


def rows_matrix(values: Tensor, columns: Tensor, offsets: Tensor, column_count: int) -> Tensor:
    return torch.sparse_csr_tensor(offsets, columns, values, (len(offsets) - 1, column_count), check_invariants=False)


def index_add(n: int, ids: Tensor, data: Tensor) -> Tensor:
    return data.new_zeros((n, *data.shape[1:])).index_add_(0, ids, data)


def spread(ids: Tensor, data: Tensor) -> Tensor:
    """A zero stride across the row selects the grouped, threaded kernel of the scatters."""
    return ids.view(-1, *[1] * (data.dim() - 1)).expand_as(data)


def scatter_add(n: int, ids: Tensor, data: Tensor) -> Tensor:
    return data.new_zeros((n, *data.shape[1:])).scatter_add_(0, spread(ids, data), data)


def sparse_segment_sum(n: int, table: Tensor, indices: Tensor, ids: Tensor) -> Calls:
    narrow, offsets = indices.int(), offsets_of(ids, n)
    rows = table.view(len(table), -1)
    matrix = rows_matrix(table.new_ones(len(ids)), narrow, offsets, len(table))
    return {"embedding_bag": lambda: bag_sum(rows, narrow, offsets), "csr": lambda: matrix @ table}


def segment_sum(n: int, data: Tensor, ids: Tensor) -> Calls:
    offsets = offsets_of(ids, n)
    return sparse_segment_sum(n, data, torch.arange(len(ids), device=ids.device), ids) | {
        "segment_reduce": lambda: torch.segment_reduce(data, "sum", offsets=offsets, unsafe=True)
    }


def unsorted_segment_sum(n: int, data: Tensor, ids: Tensor) -> Calls:
    wide = ids.long()

    def deterministic() -> Tensor:
        torch.use_deterministic_algorithms(True)
        out = index_add(n, wide, data)
        torch.use_deterministic_algorithms(False)
        return out

    calls: Calls = {"index_add": lambda: index_add(n, wide, data), "scatter_add": lambda: scatter_add(n, wide, data)}
    if data.dim() == 1:
        calls["bincount"] = lambda: torch.bincount(ids, data, minlength=n)
    if data.is_cuda:
        calls["deterministic_index_add"] = deterministic
    return calls


def bincount(n: int, ids: Tensor) -> Calls:
    return {"bincount": lambda: torch.bincount(ids, minlength=n)}


def weighted_bincount(n: int, ids: Tensor, weights: Tensor) -> Calls:
    return unsorted_segment_sum(n, weights, ids)


def deposit(n: int, position: Tensor, velocity: Tensor) -> Calls:
    return {
        "bincount": lambda: torch.bincount((position * n).int(), velocity * velocity, minlength=n),
        "compile": compiled(lambda: index_add(n, (position * n).int(), velocity * velocity)),
    }


def gather(_: int, table: Tensor, indices: Tensor) -> Calls:
    wide = indices.long()
    return {"index_select": lambda: table.index_select(0, indices), "index": lambda: table[wide]}


def gather_nd(_: int, table: Tensor, points: Tensor) -> Calls:
    rows, columns = points.T.contiguous()
    wide_rows, wide_columns = rows.long(), columns.long()
    cells = table.flatten(0, 1)
    return {
        "index": lambda: table[wide_rows, wide_columns],
        "index_select": lambda: cells.index_select(0, columns.add(rows, alpha=table.shape[1])),
        "compile": compiled(lambda: table[rows, columns]),
    }


def sparse_to_dense(n: int, points: Tensor, values: Tensor) -> Calls:
    rows, columns = points.T.contiguous().long()
    return {
        "index_put": lambda: values.new_zeros(n, n).index_put_((rows, columns), values, accumulate=True),
        "index_add": lambda: index_add(n * n, columns.add(rows, alpha=n), values).view(n, n),
    }
