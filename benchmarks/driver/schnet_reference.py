"""SchNet in plain NumPy, with its first derivatives derived by hand."""

from collections.abc import Callable

import numpy as np

from driver.inputs import Array

WEIGHTS = ("embeddings", "filters", "matrices", "biases", "readout")


def _softplus(a: Array) -> Array:
    result: Array = np.log((1 + np.exp(a)) / 2)
    return result


def _sigmoid(a: Array) -> Array:
    result: Array = 1 / (1 + np.exp(-a))
    return result


def _scatter(rows: Array, ids: Array, count: int) -> Array:
    totals = np.zeros((count, rows.shape[1]), rows.dtype)
    np.add.at(totals, ids, rows)
    return totals


def _energy_gradients(x: Array, i: Array, j: Array, cutoff: Array, species: Array, **model: Array) -> dict[str, Array]:
    """By the positions and by each weight. Every function here is analytic, so `x` may be complex."""
    embeddings, filters, w, b, readout = (model[name].astype(x.dtype) for name in WEIGHTS)
    to_filters, to_w, to_b = (np.zeros_like(each) for each in (filters, w, b))

    def back_through(layer: int, given: Array, upstream: Array) -> Array:
        to_w[layer], to_b[layer] = given.T @ upstream, upstream.sum(axis=0)
        result: Array = upstream @ w[layer].T
        return result

    d = x[j] - x[i]
    r = np.sqrt((d * d).sum(axis=1, keepdims=True))
    spacing = cutoff[0] / (filters.shape[1] - 1)
    offsets = r / spacing - np.arange(filters.shape[1])
    gaussians, angle = np.exp(-0.5 * offsets**2), np.pi / cutoff[0] * r
    fade = (np.cos(angle) + 1) / 2

    h, saved = embeddings[species], []
    for block, k in enumerate(range(0, 4 * len(filters), 4)):
        inner = gaussians @ filters[block] + b[k]
        unfaded, sent = _softplus(inner) @ w[k + 1] + b[k + 1], (h @ w[k])[j]
        received = _scatter(sent * unfaded * fade, i, len(x))
        mixed = received @ w[k + 2] + b[k + 2]
        saved.append((block, k, h, inner, unfaded, sent, received, mixed))
        h = h + _softplus(mixed) @ w[k + 3] + b[k + 3]
    last = h @ w[-1] + b[-1]

    to_h, to_r = back_through(-1, h, _sigmoid(last) * readout), np.zeros_like(r)
    for block, k, h, inner, unfaded, sent, received, mixed in reversed(saved):
        to_mixed = back_through(k + 3, _softplus(mixed), to_h) * _sigmoid(mixed)
        to_messages = back_through(k + 2, received, to_mixed)[i]
        to_h = to_h + back_through(k, h, _scatter(to_messages * unfaded * fade, j, len(x)))
        to_inner = back_through(k + 1, _softplus(inner), to_messages * sent * fade) * _sigmoid(inner)
        to_filters[block], to_b[k] = gaussians.T @ to_inner, to_inner.sum(axis=0)
        to_r -= (to_inner @ filters[block].T * gaussians * offsets).sum(axis=1, keepdims=True) / spacing
        to_r -= (to_messages * sent * unfaded).sum(axis=1, keepdims=True) * np.sin(angle) * np.pi / cutoff[0] / 2
    to_x = _scatter(to_r * d / r, j, len(x)) - _scatter(to_r * d / r, i, len(x))
    to_weights = (_scatter(to_h, species, len(embeddings)), to_filters, to_w, to_b, _softplus(last).sum(axis=0))
    return {"x": to_x} | dict(zip(WEIGHTS, to_weights, strict=True))


def _forces(_: int, x: Array, **rest: Array) -> list[Array]:
    return [-_energy_gradients(x.astype(np.float64), **rest)["x"]]


def _step(n: int, x: Array, target: Array, **rest: Array) -> list[Array]:
    """Mixed derivatives commute, so these are the slopes of the energy's gradients along the error of the forces."""
    tiny, direction = 1e-30, -2 * (_forces(n, x, **rest)[0] - target) / target.size
    gradients = _energy_gradients(x + 1j * tiny * direction, **rest)
    return [gradients[name].imag / tiny for name in WEIGHTS]


OPERATIONS: dict[str, Callable[..., list[Array]]] = {"schnet_forces": _forces, "schnet_step": _step}
