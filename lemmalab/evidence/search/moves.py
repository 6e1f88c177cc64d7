"""Where a climb starts: at a random point with some structure, or a step away from a point that was good."""

import itertools

import numpy as np

from lemmalab.evidence.search.coordinates import Coordinates
from lemmalab.maths import Array, Indices
from lemmalab.spaces.patterns import groups, levels, patterned

MAX_CORNERS = 32


def corners(coordinates: Coordinates) -> Array:
    """The points at which each part is all at one end. Many a bound fails only at the ends of its ranges."""
    ends = itertools.product((1.0, 0.0), repeat=len(coordinates.parts))
    chosen = [*itertools.islice(ends, MAX_CORNERS - 1), (0.0,) * len(coordinates.parts)]
    return np.repeat(list(dict.fromkeys(chosen)), [part.size for part in coordinates.parts], axis=1)


def structured(coordinates: Coordinates, rng: np.random.Generator) -> Array:
    """Now and then two inputs of one space are equal but for one entry. Bounds on a perturbation are tight there."""
    point = np.concatenate([patterned(part, rng) for part in coordinates.parts])
    if rng.integers(4) == 0:
        for (first, one), (second, other) in itertools.combinations(coordinates.places.items(), 2):
            if coordinates.spaces[first] == coordinates.spaces[second] and len(point[one]) == len(point[other]) > 0:
                point[other] = point[one]
                i = rng.integers(other.start, other.stop)
                point[i] += (0.5 - point[i]) / 100
    return point


def grouping(coordinates: Coordinates, rng: np.random.Generator, *, most: int) -> Indices:
    """Labels that tie the entries of each part by a pattern. Parts of one shape often share it."""
    parts, labels, made = coordinates.parts, [], dict[tuple[int, ...], Indices]()
    each = max(1, most // max(1, sum(part.size > 1 for part in parts)))
    for i, part in enumerate(parts):
        if part.shape not in made or rng.integers(3) == 0:
            made[part.shape] = groups(part.shape, rng, most=each)
        labels.append(made[part.shape] + i * each)
    return np.concatenate(labels)


def grouping_by_value(coordinates: Coordinates, point: Array, *, most: int) -> Indices:
    """Labels that tie the entries of each part that are equal, or else those with the smallest gaps between them."""
    parts, labels, first = coordinates.parts, [], 0
    each = max(2, most // max(1, sum(part.size > 1 for part in parts)))
    for i, part in enumerate(parts):
        own, first = point[first : first + part.size], first + part.size
        ordered = np.sort(own)
        gaps = np.diff(ordered)
        widest = np.argsort(-gaps, kind="stable")[: each - 1]
        cuts = np.sort(ordered[widest[gaps[widest] > 1e-9]])
        labels.append(np.searchsorted(cuts, own) + i * each)
    return np.concatenate(labels)


def levelled(point: Array, labels: Indices) -> Array:
    """With each group at its mean."""
    return np.asarray((np.bincount(labels, point) / np.maximum(np.bincount(labels), 1))[labels])


def tied(coordinates: Coordinates, labels: Indices, rng: np.random.Generator) -> Array:
    return rng.random(labels.max() + 1)[labels] if rng.integers(3) else levelled(structured(coordinates, rng), labels)


def jittered(point: Array, size: float, rng: np.random.Generator) -> Array:
    """Reflected at the faces, so that entries at an end leave it."""
    near = np.abs(point + size * rng.normal(size=len(point)))
    return np.asarray(np.minimum(near, 2 - near).clip(0, 1))


def _centre(coordinates: Coordinates, point: Array) -> Array:
    """With each part at its mean."""
    parts = coordinates.parts
    return levelled(point, np.repeat(np.arange(len(parts)), [part.size for part in parts]))


def outwards(coordinates: Coordinates, first: Array, second: Array) -> Array:
    """Points ever further along the line through the two, and along that from the centre through the second."""
    directions = (second - first, first - second, second - _centre(coordinates, second))
    lengths = np.array([[0.1], [0.3], [1], [10]])
    return np.vstack([second + lengths * own / (abs(own).max() or 1) for own in directions]).clip(0, 1)


def kicked(coordinates: Coordinates, point: Array, rng: np.random.Generator) -> Array:
    """Far enough from a peak to reach another."""
    n, zero, near = len(point), coordinates.zero, point.copy()
    few = rng.choice(n, size=min(n, int(n ** (0.7 * rng.random()) + rng.integers(2))), replace=False)
    match rng.integers(8):
        case 0 | 1:
            return jittered(point, 10 ** -rng.uniform(0.3, 2), rng)
        case 2:  # the differences between entries grow
            centre = _centre(coordinates, point)
            near = centre + (point - centre) * rng.choice([1.5, 4, 1e3])
        case 3:  # the smaller entries vanish
            sizes = np.abs(point - zero)
            near = np.where(sizes <= np.quantile(sizes, rng.uniform(0.1, 0.9)), zero, point)
        case 4:  # entries that are close become equal
            near = levelled(point, grouping_by_value(coordinates, point, most=int(rng.integers(2, 7))))
        case 5:
            near[few] = zero[few] if rng.integers(2) else levels(len(few), 0.5, rng)
        case 6:  # entries change places, or become copies of others
            near[few] = point[np.roll(few, 1) if rng.integers(2) else rng.integers(n, size=len(few))]
        case _:
            near[few] = rng.random(len(few))
    return jittered(near.clip(0, 1), 10 ** -rng.uniform(1.3, 4), rng)
