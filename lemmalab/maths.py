"""The linear algebra that claims are written in. The learners share none of it."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.int64]


def solve(Lambda: Array, x: Array) -> Array:
    """Λ⁻¹x. Lambda is (..., d, d) and x is (..., d); leading axes broadcast."""
    return np.asarray(np.linalg.solve(Lambda, x[..., None])[..., 0], dtype=float)


def inverse_norm(x: Array, Lambda: Array) -> Array:
    """‖x‖ in the norm of Λ⁻¹, for shapes as in `solve`."""
    whitened = solve(np.asarray(np.linalg.cholesky(Lambda)), x)
    return np.asarray(np.linalg.norm(whitened, axis=-1))


def logdet(Lambda: Array) -> float:
    """ln det Λ, for a positive definite Λ."""
    return 2 * float(np.log(np.linalg.cholesky(Lambda).diagonal()).sum())


def largest_norm(vectors: Array) -> float:
    """The largest Euclidean norm along the last axis."""
    return float(np.linalg.norm(vectors, axis=-1).max())
