"""PyTorch's calls for the recommender's step. Each trains its own copy of the tables."""

import torch
from torch import Tensor

from peers.protocol import Call, Calls
from peers.pytorch_primitives import bag_sum, offsets_of

FEATURES = ("user", "item", "tag")
LEARNING_RATE = 0.05
INITIAL_SQUARES = 0.1


class Feature:
    def __init__(self, n: int, table: Tensor, indices: Tensor, ids: Tensor) -> None:
        self.table, self.indices, self.ids, self.offsets = table, indices, ids, offsets_of(ids, n)


def loss(pooled: list[Tensor], ratings: Tensor) -> Tensor:
    user, item, tag = pooled
    return ((user * (item + tag)).mean(1) - ratings).square().sum() / 2


def with_optimiser(features: list[Feature], ratings: Tensor) -> Call:
    bags = [
        torch.nn.EmbeddingBag.from_pretrained(
            feature.table.clone(), freeze=False, mode="sum", sparse=True, include_last_offset=True
        )
        for feature in features
    ]
    tables = [bag.weight for bag in bags]
    optimiser = torch.optim.Adagrad(tables, LEARNING_RATE, initial_accumulator_value=INITIAL_SQUARES)

    def step() -> tuple[Tensor, ...]:
        optimiser.zero_grad()
        loss([bag(each.indices, each.offsets) for bag, each in zip(bags, features, strict=True)], ratings).backward()
        optimiser.step()
        return tuple(table.detach() for table in tables)

    return step


def by_hand(features: list[Feature], ratings: Tensor) -> Call:
    """Has no sparse tensors. Sorting the lookups by row makes each touched row's gradient a bag of upstream rows."""
    tables = [feature.table.clone() for feature in features]
    all_squares = [torch.full_like(table, INITIAL_SQUARES) for table in tables]

    def learn(feature: Feature, table: Tensor, squares: Tensor, upstream: Tensor) -> Tensor:
        lookups, order = feature.indices.sort()
        narrow_rows, counts = lookups.unique_consecutive(return_counts=True)
        rows, offsets = narrow_rows.long(), torch.nn.functional.pad(counts.cumsum(0, dtype=torch.int32), (1, 0))
        gradient = bag_sum(upstream, feature.ids.index_select(0, order), offsets)
        touched = squares.index_select(0, rows).addcmul_(gradient, gradient)
        squares.index_copy_(0, rows, touched)
        moved = table.index_select(0, rows).addcdiv_(gradient, touched.sqrt_(), value=-LEARNING_RATE)
        return table.index_copy_(0, rows, moved)

    def step() -> tuple[Tensor, ...]:
        pairs = zip(tables, features, strict=True)
        pooled = [bag_sum(table, feature.indices, feature.offsets).requires_grad_() for table, feature in pairs]
        return tuple(map(learn, features, tables, all_squares, torch.autograd.grad(loss(pooled, ratings), pooled)))

    return step


def recommender_step(n: int, ratings: Tensor, **inputs: Tensor) -> Calls:
    features = [Feature(n, *(inputs[f"{name}_{part}"] for part in ("table", "indices", "ids"))) for name in FEATURES]
    return {"optim.Adagrad": with_optimiser(features, ratings), "by_hand": by_hand(features, ratings)}
