"""torch_scatter's calls. Its kernels take 64-bit indices only."""

import torch
import torch_scatter
from torch import Tensor
from torch_scatter import gather_csr, scatter_sum, segment_csr

from peers.protocol import Calls, operations_in, serve
from peers.pytorch_primitives import offsets_of


def segment_sum(n: int, data: Tensor, ids: Tensor) -> Calls:
    offsets, wide = offsets_of(ids, n).long(), ids.long()
    return {
        "segment_csr": lambda: segment_csr(data, offsets),
        "segment_coo": lambda: torch_scatter.segment_coo(data, wide, dim_size=n),
    }


def sparse_segment_sum(n: int, table: Tensor, indices: Tensor, ids: Tensor) -> Calls:
    offsets = offsets_of(ids, n).long()
    return {"segment_csr": lambda: segment_csr(table.index_select(0, indices), offsets)}


def unsorted_segment_sum(n: int, data: Tensor, ids: Tensor) -> Calls:
    wide = ids.long()
    return {"scatter_sum": lambda: scatter_sum(data, wide, dim=0, dim_size=n)}


def edge_max(n: int, x: Tensor, src: Tensor, dst: Tensor) -> Calls:
    offsets = offsets_of(dst, n).long()
    return {
        "segment_csr": lambda: segment_csr(
            x.index_select(0, src).sub_(gather_csr(x, offsets)).abs_(), offsets, reduce="max"
        )
    }


if __name__ == "__main__":
    serve(
        f"torch_scatter {torch_scatter.__version__} on PyTorch {torch.__version__}",
        operations_in(globals()),
        from_numpy=torch.from_numpy,
    )
