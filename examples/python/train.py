"""Finds the communities of a made-up graph, with a PyTorch network whose graph layers are those of layers.cpp."""

import argparse
import sys

import layers
import segue.torch
import torch
from torch import Tensor, nn

NODES, CLASSES, DEGREE, WIDTH, KNOWN = 2000, 4, 12, 32, 200

gated = segue.torch.operator(layers.gated)
attention = segue.torch.operator(layers.attention)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.message = nn.Linear(CLASSES, WIDTH)
        self.gate = nn.Linear(CLASSES, WIDTH)
        self.scores = nn.Linear(WIDTH, 2)
        self.readout = nn.Linear(WIDTH, CLASSES)

    def forward(self, x: Tensor, src: Tensor, dst: Tensor) -> Tensor:
        hidden = torch.relu(gated(self.message(x), self.gate(x), src, dst) / DEGREE)
        left, right = self.scores(hidden).unbind(1)
        return self.readout(attention(hidden, left, right, src, dst))


def made_up_graph() -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Most edges stay within a class, and a node's own features say little of it."""
    labels = torch.arange(NODES) % CLASSES
    dst = torch.randint(NODES, (NODES * DEGREE,))
    anyone = torch.randint(NODES, dst.shape)
    src = torch.where(torch.rand(dst.shape) < 0.8, anyone - anyone % CLASSES + labels[dst], anyone)
    return nn.functional.one_hot(labels) + 1.5 * torch.randn(NODES, CLASSES), src, dst, labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compile", action="store_true", help="run the network under torch.compile")
    options = parser.parse_args()

    torch.manual_seed(1)
    x, src, dst, labels = made_up_graph()
    network = Network()
    logits_of = torch.compile(network, fullgraph=True) if options.compile else network
    optimizer = torch.optim.Adam(network.parameters(), lr=0.02)
    for step in range(101):
        logits = logits_of(x, src, dst)
        loss = nn.functional.cross_entropy(logits[:KNOWN], labels[:KNOWN])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        accuracy = (logits.argmax(1) == labels)[KNOWN:].float().mean().item()
        if step % 20 == 0:
            print(f"step {step:3}  loss {loss.item():.4f}  accuracy on the other nodes {accuracy:.3f}")
    if accuracy < 0.9:
        sys.exit("the network has not found the communities")


if __name__ == "__main__":
    main()
