"""Warp's calls for the whole programs. On a CPU it runs a kernel on one thread."""

import warp as wp

from peers.protocol import Array, Calls, operations_in, serve


def _energies(
    x: wp.array[wp.vec3d],
    corners: wp.array[wp.vec4i],
    rest: wp.array[wp.mat33d],
    volume: wp.array[wp.float64],
    mu: wp.float64,
    lam: wp.float64,
    out: wp.array[wp.float64],
) -> None:
    e = wp.tid()
    c = corners[e]
    first = x[c[0]]
    f = rest[e] @ wp.matrix_from_rows(x[c[1]] - first, x[c[2]] - first, x[c[3]] - first)
    log = wp.log(wp.determinant(f))
    half = wp.float64(0.5)
    out[e] = volume[e] * (half * mu * (wp.ddot(f, f) - wp.float64(3.0)) - mu * log + half * lam * log * log)


ENERGIES = wp.kernel(_energies)


def element_gradient(n: int, x: Array, corners: Array, rest: Array, volume: Array, material: Array) -> Calls:
    """Launches only the adjoint kernel, where a `Tape` would first compute the energies."""
    arrays = (x, wp.vec3d), (corners, wp.vec4i), (rest, wp.mat33d), (volume, wp.float64)
    inputs = [*(wp.array(values, dtype) for values, dtype in arrays), *material.tolist()]
    energies, upstream = wp.empty(len(volume), wp.float64), wp.empty(len(volume), wp.float64)

    def adjoint() -> object:
        gradient = wp.zeros(n, wp.vec3d)
        # The adjoint of a store clears its upstream.
        upstream.fill_(1.0)
        to_inputs = [gradient, None, None, None, 0.0, 0.0]
        wp.launch(ENERGIES, len(volume), inputs, [energies], to_inputs, [upstream], adjoint=True)
        return gradient

    # The first launch compiles the kernel.
    adjoint()
    return {"adjoint": adjoint}


if __name__ == "__main__":
    wp.set_device("cpu")
    serve(f"Warp {wp.__version__}", operations_in(globals()), to_numpy=wp.array.numpy)
