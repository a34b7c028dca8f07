"""PyTorch's worker. Its argument names the device."""

import functools
import sys

import torch

from peers import (
    pytorch_gcn,
    pytorch_layers,
    pytorch_order,
    pytorch_primitives,
    pytorch_products,
    pytorch_programs,
    pytorch_recommender,
    pytorch_schnet,
)
from peers.protocol import Call, Calls, Operation, operations_in, serve


def synchronised(operation: Operation) -> Operation:
    def finish(call: Call) -> object:
        result = call()
        torch.cuda.synchronize()
        return result

    @functools.wraps(operation)
    def load(n: int, **inputs: torch.Tensor) -> Calls:
        return {name: functools.partial(finish, call) for name, call in operation(n, **inputs).items()}

    return load


if __name__ == "__main__":
    device = torch.device(sys.argv[1])
    modules = (
        pytorch_primitives,
        pytorch_layers,
        pytorch_programs,
        pytorch_gcn,
        pytorch_recommender,
        pytorch_schnet,
        pytorch_products,
        pytorch_order,
    )
    operations = [operation for module in modules for operation in operations_in(vars(module))]
    serve(
        f"PyTorch {torch.__version__}",
        map(synchronised, operations) if device.type == "cuda" else operations,
        from_numpy=lambda array: torch.from_numpy(array).to(device),
        to_numpy=lambda tensor: tensor.cpu().numpy(),
    )
