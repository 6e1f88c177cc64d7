"""Quantities that both papers' proofs use. All but the last can be rechecked rigorously."""

import numpy as np

from lemmalab.maths import Array, Value, inverse_norm, largest, solve


def smallest(u: Array) -> Value:
    """Along the last axis."""
    return -largest(-u, axis=-1)


def span(u: Array) -> Value:
    """Along the last axis."""
    return largest(u, axis=-1) + largest(-u, axis=-1)


def widths(features: Array, gram0: Array | None = None) -> Array:
    """‖φ_t‖ in the norm of Λ_{t-1}⁻¹, for each t. Λ_0 is the identity if left out."""
    Lambda_0 = np.eye(features.shape[1]) if gram0 is None else gram0
    outer = features[:, :, None] * features[:, None, :]
    before = np.concatenate([0 * outer[:1], outer[:-1]]).cumsum(axis=0)
    return np.asarray(inverse_norm(features, Lambda_0 + before))


def inverse_norm_in_floats(x: Array, Lambda: Array) -> Array:
    """`inverse_norm` refuses a condition number beyond 1e10, and that of a long run may reach its length."""
    return np.asarray(np.linalg.norm(solve(np.linalg.cholesky(Lambda), x), axis=-1))
