"""The linear algebra that claims are written in. The learners share none of it."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.int64]

MAX_DIMENSION = 2000  # of a feature; its Gram matrix is d × d


def solve(Lambda: Array, x: Array) -> Array:
    """Λ⁻¹x. Lambda is (..., d, d) and x is (..., d); leading axes broadcast."""
    return np.asarray(np.linalg.solve(Lambda, x[..., None])[..., 0], dtype=float)


def inverse_norm(x: Array, Lambda: Array) -> Array:
    """‖x‖ in the norm of Λ⁻¹, for shapes as in `solve`."""
    return np.asarray(np.linalg.norm(solve(_root(Lambda), x), axis=-1))


def logdet(Lambda: Array) -> float:
    """ln det Λ, for a positive definite Λ."""
    return 2 * float(np.log(_root(Lambda).diagonal()).sum())


def largest_norm(vectors: Array) -> float:
    """The largest Euclidean norm along the last axis."""
    return float(np.linalg.norm(vectors, axis=-1).max())


def _root(Lambda: Array) -> Array:
    """The Cholesky factor. A pivot that is all cancellation would give a true claim a false counterexample."""
    root = np.asarray(np.linalg.cholesky(Lambda), dtype=float)
    if (root.diagonal(0, -2, -1) ** 2 < 1e-10 * Lambda.diagonal(0, -2, -1)).any():
        raise ArithmeticError("the matrix is too ill-conditioned for 64-bit floats")
    return root
