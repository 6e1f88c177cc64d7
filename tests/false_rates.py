"""High-probability bounds with a usual mistake, each of which fails too often only in a small part of its range."""

import numpy as np

from lemmalab import AtMost, spaces

R, I = spaces.reals, spaces.integers  # noqa: E741
COIN = {"p": R(0, 1), "n": I(1, 1000), "delta": R(0.01, 0.2)}


def bernstein(p, n, delta, seed, *, mended):
    """The mistake drops the term of lower order."""
    mean, log = np.random.default_rng(seed).binomial(n, p) / n, np.log(1 / delta)
    return AtMost(mean - p, np.sqrt(2 * p * (1 - p) * log / n) + mended * 2 * log / (3 * n))


def poisson(rate, n, delta, seed, *, mended):
    """The mistake takes a Poisson variable to be sub-Gaussian."""
    mean, log = np.random.default_rng(seed).poisson(n * rate) / n, np.log(1 / delta)
    return AtMost(mean, rate + np.sqrt(2 * rate * log / n) + mended * log / (3 * n))


def chernoff(p, n, delta, seed, *, mended):
    """The mistake uses the multiplicative bound for a relative deviation above 1."""
    count, log = np.random.default_rng(seed).binomial(n, p), np.log(1 / delta)
    return AtMost(count, n * p + max(np.sqrt(3 * n * p * log), mended * 3 * log))


def empirical_variance(p, n, delta, seed, *, mended):
    """The mistake puts the sample's variance in Bernstein's inequality, and keeps too little of the other term."""
    mean, log = np.random.default_rng(seed).binomial(n, p) / n, np.log(3 / delta)
    return AtMost(p - mean, np.sqrt(2 * mean * (1 - mean) * log / n) + (3 if mended else 0.4) * log / n)


def importance_weights(p, n, delta, seed, *, mended):
    """The mistake takes the range of a weighted sample to be its standard deviation."""
    mean = np.random.default_rng(seed).binomial(n, p) / (n * p)
    return AtMost(mean - 1, np.sqrt(2 * np.log(1 / delta) / n) / (p if mended else np.sqrt(p)))


def chi_squared(d, n, delta, seed, *, mended):
    """The mistake keeps only the Gaussian part of the tail, and that too small."""
    total, log = np.random.default_rng(seed).chisquare(d * n), np.log(1 / delta)
    return AtMost(total, d * n + 2 * np.sqrt(d * n * log) + 2 * log if mended else d * n + 1.5 * np.sqrt(d * n * log))


def union(arms, n, delta, seed, *, mended):
    """The mistake pays for only 3 of the arms."""
    means = np.random.default_rng(seed).normal(0, 1 / np.sqrt(n), arms)
    return AtMost(means.max(), np.sqrt(2 * np.log((arms if mended else 3) / delta) / n))


FALSE_RATES = {
    bernstein: COIN,
    poisson: {"rate": R(0, 10), "n": I(1, 1000), "delta": R(0.01, 0.2)},
    chernoff: COIN,
    empirical_variance: COIN,
    importance_weights: COIN | {"p": R(0.01, 1)},
    chi_squared: {"d": I(1, 50), "n": I(1, 200), "delta": R(0.005, 0.1)},
    union: {"arms": I(1, 100), "n": I(1, 1000), "delta": R(0.01, 0.2)},
}
