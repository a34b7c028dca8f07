"""TensorFlow's calls: raw operations, and XLA where there is something to fuse."""

from collections.abc import Callable

import tensorflow as tf
from tensorflow import Tensor, raw_ops

from peers.protocol import Call, Calls, operations_in, serve


def xla(function: Callable[..., Tensor], *arguments: Tensor) -> Call:
    executable = tf.function(function, jit_compile=True, autograph=False).get_concrete_function(*arguments)
    executable(*arguments)
    return lambda: executable(*arguments)


def segment_sum(n: int, data: Tensor, ids: Tensor) -> Calls:
    """The CPU kernel takes no size, and ends at the last id."""
    missing = n - 1 - int(ids[-1])
    padding = tf.constant([[0, missing]] + [[0, 0]] * (data.ndim - 1))

    def call() -> Tensor:
        out = raw_ops.SegmentSum(data=data, segment_ids=ids)
        return tf.pad(out, padding) if missing else out

    return {"SegmentSum": call}


def sparse_segment_sum(n: int, table: Tensor, indices: Tensor, ids: Tensor) -> Calls:
    size = tf.constant(n)
    return {
        "SparseSegmentSum": lambda: raw_ops.SparseSegmentSumWithNumSegments(
            data=table, indices=indices, segment_ids=ids, num_segments=size
        )
    }


def unsorted_segment_sum(n: int, data: Tensor, ids: Tensor) -> Calls:
    if data.ndim == 1:
        return weighted_bincount(n, ids, data)
    size = tf.constant(n)
    return {"UnsortedSegmentSum": lambda: raw_ops.UnsortedSegmentSum(data=data, segment_ids=ids, num_segments=size)}


def bincount(n: int, ids: Tensor) -> Calls:
    return weighted_bincount(n, ids, tf.zeros([0], tf.int32))


def weighted_bincount(n: int, ids: Tensor, weights: Tensor) -> Calls:
    size, narrow = tf.constant(n), tf.cast(ids, tf.int32)
    return {"Bincount": lambda: raw_ops.Bincount(arr=narrow, size=size, weights=weights)}


def deposit(n: int, position: Tensor, velocity: Tensor) -> Calls:
    return {
        "Bincount": lambda: raw_ops.Bincount(arr=tf.cast(position * n, tf.int32), size=n, weights=velocity * velocity),
        "xla": xla(lambda p, v: tf.math.unsorted_segment_sum(v * v, tf.cast(p * n, tf.int32), n), position, velocity),
    }


def gather(_: int, table: Tensor, indices: Tensor) -> Calls:
    axis = tf.constant(0)
    return {"GatherV2": lambda: raw_ops.GatherV2(params=table, indices=indices, axis=axis)}


def gather_nd(_: int, table: Tensor, points: Tensor) -> Calls:
    return {"GatherNd": lambda: raw_ops.GatherNd(params=table, indices=points)}


def sparse_to_dense(n: int, points: Tensor, values: Tensor) -> Calls:
    """SparseToDense does not add repeated points up, so ScatterNd stands in."""
    shape = tf.constant([n, n])
    return {"ScatterNd": lambda: raw_ops.ScatterNd(indices=points, updates=values, shape=shape)}


def edge_max(n: int, x: Tensor, src: Tensor, dst: Tensor) -> Calls:
    def layer(x: Tensor, src: Tensor, dst: Tensor) -> Tensor:
        distance = tf.abs(tf.gather(x, src) - tf.gather(x, dst))
        return tf.tensor_scatter_nd_max(tf.zeros((n, x.shape[1])), dst[:, None], distance)

    return {"xla": xla(layer, x, src, dst)}


def gated(n: int, x: Tensor, y: Tensor, src: Tensor, dst: Tensor) -> Calls:
    def layer(x: Tensor, y: Tensor, src: Tensor, dst: Tensor) -> Tensor:
        source = tf.gather(x, src)
        return tf.math.unsorted_segment_sum(tf.sigmoid(source + tf.gather(y, dst)) * source, dst, n)

    return {"xla": xla(layer, x, y, src, dst)}


if __name__ == "__main__":
    serve(
        f"TensorFlow {tf.__version__}",
        operations_in(globals()),
        from_numpy=lambda array: tf.experimental.dlpack.from_dlpack(array.__dlpack__()),
    )
