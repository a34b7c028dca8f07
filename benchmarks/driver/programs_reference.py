"""The whole programs in plain NumPy, with the gradients derived by hand."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from driver.inputs import Array

LEARNING_RATE = 0.05
INITIAL_SQUARES = 0.1


def _force_terms(n: int, x: Array, i: Array, j: Array, potential: Array) -> tuple[Array, Array]:
    """The repulsion, which goes with sigma^12, and the attraction, which goes with sigma^6."""
    box, cutoff2, eps, sigma = potential
    d = x[i] - x[j]
    d -= box * np.rint(d / box)
    r2 = (d * d).sum(axis=1)
    s6 = np.where(r2 < cutoff2, (sigma**2 / r2) ** 3, 0)

    def total(scale: Array) -> Array:
        return np.stack([np.bincount(i, scale * along / r2, n) for along in d.T], axis=1)

    return total(48 * eps * s6 * s6), total(-24 * eps * s6)


def _pair_force(n: int, x: Array, i: Array, j: Array, potential: Array) -> list[Array]:
    repulsion, attraction = _force_terms(n, x, i, j, potential)
    return [repulsion + attraction]


def _force_loss(n: int, x: Array, i: Array, j: Array, potential: Array, target: Array) -> list[Array]:
    eps, sigma = potential[2:]
    repulsion, attraction = _force_terms(n, x, i, j, potential)
    force = repulsion + attraction
    slopes = force / eps, (12 * repulsion + 6 * attraction) / sigma
    return [np.atleast_1d(np.mean(2 * (force - target) * slope)) for slope in slopes]


def _sum_at_points(n: int, points: Array, terms: Array) -> Array:
    return np.stack([np.bincount(points.ravel(), along, n) for along in terms.reshape(-1, 3).T], axis=1)


def _slopes(field: Array, corners: Array, rest: Array) -> Array:
    return np.asarray(rest @ (field[corners[:, 1:]] - field[corners[:, :1]]))


def _spread(n: int, stress: Array, corners: Array, rest: Array, volume: Array) -> Array:
    terms = volume[:, None, None] * (rest.swapaxes(1, 2) @ stress)
    return _sum_at_points(n, corners, np.concatenate([-terms.sum(axis=1, keepdims=True), terms], axis=1))


def _element_gradient(n: int, x: Array, corners: Array, rest: Array, volume: Array, material: Array) -> list[Array]:
    mu, lam = material
    f = _slopes(x, corners, rest)
    pressure = lam * np.log(np.linalg.det(f))[:, None, None] - mu
    return [_spread(n, mu * f + pressure * np.linalg.inv(f).swapaxes(1, 2), corners, rest, volume)]


def _element_hessian(
    n: int, x: Array, corners: Array, rest: Array, volume: Array, material: Array, direction: Array
) -> list[Array]:
    mu, lam = material
    f, df = _slopes(x, corners, rest), _slopes(direction, corners, rest)
    pressure = lam * np.log(np.linalg.det(f))[:, None, None] - mu
    g = np.linalg.inv(f).swapaxes(1, 2)
    change = mu * df + lam * (g * df).sum(axis=(1, 2), keepdims=True) * g - pressure * (g @ df.swapaxes(1, 2) @ g)
    return [_spread(n, change, corners, rest, volume)]


def _dihedral_force(n: int, x: Array, atoms: Array, stiffness: Array, rest: Array) -> list[Array]:
    """A tiny imaginary step gives the slopes of the angle's two arguments to the last bits."""

    def sine_and_cosine(q: Array) -> tuple[Array, Array]:
        first, axis, last = np.diff(q, axis=1).swapaxes(0, 1)
        normal = np.cross(axis, last)
        length = np.sqrt((axis * axis).sum(axis=1))
        return length * (first * normal).sum(axis=1), (np.cross(first, axis) * normal).sum(axis=1)

    tiny = 1e-30
    sine, cosine = sine_and_cosine(x[atoms])
    scale = -stiffness * (np.arctan2(sine, cosine) - rest) / (sine**2 + cosine**2) / tiny
    stepped = (sine_and_cosine(x[atoms] + 1j * tiny * step) for step in np.eye(12).reshape(12, 4, 3))
    terms = [scale * (cosine * new_sine.imag - sine * new_cosine.imag) for new_sine, new_cosine in stepped]
    return [_sum_at_points(n, atoms, np.stack(terms, axis=1))]


def _corners(side: int, positions: Array) -> Iterator[tuple[Array, Array]]:
    scaled = positions * side
    for step in itertools.product((0, 1), repeat=3):
        node = np.floor(scaled) + step
        yield (node.astype(np.intp) % side) @ [side * side, side, 1], (1 - np.abs(scaled - node)).prod(axis=1)


def _cell_deposit(side: int, positions: Array) -> list[Array]:
    return [np.sum([np.bincount(cells, weights, side**3) for cells, weights in _corners(side, positions)], axis=0)]


def _cell_gather(side: int, positions: Array, grid: Array) -> list[Array]:
    return [np.sum([grid[cells] * weights for cells, weights in _corners(side, positions)], axis=0)]


def _sparse_product(n: int, rows: Array, columns: Array, values: Array, dense: Array) -> Array:
    return np.stack([np.bincount(rows, values * column[columns], n) for column in dense.T], axis=1)


def _gcn_gradients(
    n: int, projected: Array, dst: Array, src: Array, w: Array, w2: Array, training: Array, labels: Array
) -> tuple[Array, Array]:
    """By `projected`, which is the features times w1, and by w2."""
    hidden = np.maximum(_sparse_product(n, dst, src, w, projected), 0)
    odds = np.exp(_sparse_product(n, dst, src, w, hidden @ w2)[training])
    to_logits = np.zeros((n, w2.shape[1]))
    to_logits[training] = (odds / odds.sum(axis=1, keepdims=True) - np.eye(w2.shape[1])[labels]) / len(training)
    to_product = _sparse_product(n, src, dst, w, to_logits)
    return _sparse_product(n, src, dst, w, (to_product @ w2.T) * (hidden > 0)), hidden.T @ to_product


def _gcn_step_sparse(n: int, papers: Array, words: Array, shares: Array, w1: Array, **rest: Array) -> list[Array]:
    to_projected, to_w2 = _gcn_gradients(n, _sparse_product(n, papers, words, shares, w1), **rest)
    return [_sparse_product(len(w1), words, papers, shares, to_projected), to_w2]


def _gcn_step_dense(n: int, x: Array, w1: Array, **rest: Array) -> list[Array]:
    to_projected, to_w2 = _gcn_gradients(n, x @ w1, **rest)
    return [x.T @ to_projected, to_w2]


def _five_aggregates(n: int, data: Array, ids: Array) -> list[Array]:
    groups = np.split(data[np.argsort(ids)], np.cumsum(np.bincount(ids, minlength=n))[:-1])
    return [np.array([getattr(group, name)() for group in groups]) for name in ("sum", "mean", "min", "max", "std")]


def _recommender_step(n: int, ratings: Array, **inputs: Array) -> list[Array]:
    """The tables after the first step."""
    features = [[inputs[f"{name}_{part}"] for part in ("table", "indices", "ids")] for name in ("user", "item", "tag")]
    user, item, tag = (_sparse_product(n, ids, indices, np.ones(len(ids)), table) for table, indices, ids in features)
    to_product = ((user * (item + tag)).mean(axis=1) - ratings)[:, None] / user.shape[1]
    tables = []
    for (table, indices, ids), partner in zip(features, (item + tag, user, user), strict=True):
        gradient = _sparse_product(len(table), indices, ids, np.ones(len(ids)), to_product * partner)
        tables.append(table - LEARNING_RATE * gradient / np.sqrt(INITIAL_SQUARES + gradient**2))
    return tables


def _stacked_layers(_: int, x: Array, weights: Array) -> list[Array]:
    states, upstream, gradient = [x], x, np.empty_like(weights)
    for matrix in weights:
        states.append(states[-1] + np.tanh(states[-1] @ matrix) / len(weights))
    for k in reversed(range(len(weights))):
        inner = upstream * (1 - np.tanh(states[k] @ weights[k]) ** 2) / len(weights)
        gradient[k], upstream = states[k].T @ inner, upstream + inner @ weights[k].T
    return [gradient]


OPERATIONS: dict[str, Callable[..., list[Array]]] = {
    "pair_force": _pair_force,
    "force_loss": _force_loss,
    "element_gradient": _element_gradient,
    "element_hessian": _element_hessian,
    "dihedral_force": _dihedral_force,
    "cell_deposit": _cell_deposit,
    "cell_gather": _cell_gather,
    "gcn_step_sparse": _gcn_step_sparse,
    "gcn_step_dense": _gcn_step_dense,
    "stacked_layers": _stacked_layers,
    "five_aggregates": _five_aggregates,
    "unique": lambda _, keys: list(np.unique(keys, return_inverse=True)),
    "recommender_step": _recommender_step,
}
