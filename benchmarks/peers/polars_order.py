"""Polars's calls for the order within segments."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from peers.protocol import Array, Calls, operations_in, serve
from peers.segment_layouts import FEW, TOP, offsets_of

X, ID, ROW, START = map(pl.col, ("x", "id", "row", "start"))


@dataclass(frozen=True)
class Answer:
    """A frame is Polars's own form of a result, so `layout` makes the other sides' array of it after the timing."""

    frame: pl.DataFrame
    layout: Callable[[pl.DataFrame], Array]


class Frames:
    """The data with a row for each entry, with a list for each segment that has entries, and in slices if few."""

    def __init__(self, n: int, data: Array, ids: Array) -> None:
        offsets = offsets_of(ids, n)
        entries = pl.DataFrame({"id": ids, "x": data, "start": offsets[ids]}).with_row_index("row").set_sorted("id")
        self.entries = entries.lazy()
        self.groups = self.entries.group_by("id", maintain_order=True)
        self.lists = self.groups.agg(X, START.first()).collect().rechunk().lazy()
        self.slices = [part.lazy() for part in entries.partition_by("id")] if n <= FEW else []

    def calls(self, layout: Callable[[pl.DataFrame], Array], each: list[pl.Expr], **queries: pl.LazyFrame) -> Calls:
        """`each` is what a loop selects from every slice. Polars runs the slices' queries side by side."""
        if self.slices:
            queries["loop"] = pl.concat([part.select(each) for part in self.slices])

        def call(query: pl.LazyFrame) -> Callable[[], Answer]:
            return lambda: Answer(query.collect(), layout)

        return {name: call(query) for name, query in queries.items()}


def column(frame: pl.DataFrame) -> Array:
    return np.asarray(frame.to_series())


def segment_cumsum(n: int, data: Array, ids: Array) -> Calls:
    frames = Frames(n, data, ids)
    return frames.calls(
        column,
        [X.cum_sum()],
        over=frames.entries.select(X.cum_sum().over("id", mapping_strategy="explode")),
        lists=frames.lists.select(X.list.eval(pl.element().cum_sum()).explode()),
    )


def segment_top_10(n: int, data: Array, ids: Array) -> Calls:
    def matrix(frame: pl.DataFrame) -> Array:
        lengths = frame["row"].list.len().to_numpy()
        out = np.full((n, TOP), -1)
        is_filled = np.zeros((n, TOP), bool)
        is_filled[frame["id"].to_numpy()] = np.arange(TOP) < lengths[:, None]
        out[is_filled] = frame["row"].explode().to_numpy()
        return out

    frames = Frames(n, data, ids)
    # top_k_by does not promise an order.
    selected = ROW.top_k_by(X, TOP).sort_by(X.top_k_by(X, TOP), descending=True)
    in_lists = X.list.eval(pl.element().arg_sort(descending=True).head(TOP)) + START
    calls = frames.calls(
        matrix,
        [ID.first(), selected.implode()],
        group_by_top_k=frames.groups.agg(selected),
        group_by_sort=frames.groups.agg(ROW.sort_by(X, descending=True).head(TOP)),
        lists=frames.lists.select(ID, row=in_lists),
    )
    # On segments this short it has little to discard, and takes many seconds.
    if len(data) < TOP * n:
        del calls["group_by_top_k"]
    return calls


def segment_median(n: int, data: Array, ids: Array) -> Calls:
    def dense(frame: pl.DataFrame) -> Array:
        out = np.zeros(n, data.dtype)
        out[frame["id"].to_numpy()] = frame["x"].to_numpy()
        return out

    frames = Frames(n, data, ids)
    return frames.calls(
        dense,
        [ID.first(), X.median()],
        group_by=frames.groups.agg(X.median()),
        lists=frames.lists.select(ID, X.list.median()),
    )


def segment_argsort(n: int, data: Array, ids: Array) -> Calls:
    frames = Frames(n, data, ids)
    return frames.calls(
        column,
        [X.arg_sort() + START],
        arg_sort_by=frames.entries.select(pl.arg_sort_by(ID, X)),
        over=frames.entries.select(ROW.sort_by(X).over("id", mapping_strategy="explode")),
        lists=frames.lists.select((X.list.eval(pl.element().arg_sort()) + START).explode()),
    )


if __name__ == "__main__":
    serve(f"Polars {pl.__version__}", operations_in(globals()), to_numpy=lambda answer: answer.layout(answer.frame))
