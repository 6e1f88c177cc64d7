"""The ways to start a climb. Each takes a case, and stays at its sizes."""

from contextlib import suppress

import numpy as np

from lemmalab.evidence.case import Inputs
from lemmalab.evidence.search import moves
from lemmalab.evidence.search.climb import MAX_FENCED, adapt, admitted, evolve, step_along_axes
from lemmalab.evidence.search.climber import MAX_GROUPS, Climber

TIED_GRADIENTS, AXIS_ROUNDS = 50, 25  # the most that those kinds of climb take
MAX_EVOLVED = 30  # coordinates


def from_there(climber: Climber, values: Inputs) -> None:
    coordinates = climber.coordinates(values, zoom=True)
    climber.climb(coordinates, coordinates.origin)


def from_a_corner(climber: Climber, values: Inputs) -> None:
    coordinates = climber.coordinates(values)
    climber.climb(coordinates, climber.best_of(coordinates, moves.corners(coordinates)))


def glance(climber: Climber, values: Inputs, *, patterns: int = 8) -> None:
    """At the corners and at some points with structure, without a climb."""
    coordinates = climber.coordinates(values)
    points = [moves.structured(coordinates, climber.rng) for _ in range(patterns)]
    climber.best_of(coordinates, np.vstack([moves.corners(coordinates), *points]))


def from_anywhere(climber: Climber, values: Inputs) -> None:
    coordinates = climber.coordinates(values)
    climber.climb(coordinates, climber.rng.random(len(coordinates)))


def from_a_pattern(climber: Climber, values: Inputs) -> None:
    """The best of some points with structure, or just one."""
    coordinates = climber.coordinates(values)
    count = int(min(climber.rng.choice([1, 30]), climber.meter.left / climber.price(values) / 8 + 1))
    climber.meter.charge(count * len(coordinates.parts) / 2)
    point = climber.best_of(coordinates, np.array([moves.structured(coordinates, climber.rng) for _ in range(count)]))
    climber.climb(coordinates, moves.jittered(point, climber.rng.choice([0, 1e-3, 0.02]), climber.rng))


def within_a_pattern(climber: Climber, values: Inputs) -> None:
    """First with entries tied together, which is cheap, and then freely from just beside where that ends."""
    coordinates = climber.coordinates(values)
    most = min(MAX_GROUPS, climber.most_coordinates(climber.price(values)))
    lands = []
    for _ in range(3):
        labels = moves.grouping(coordinates, climber.rng, most=most)
        fewer = coordinates.grouped(moves.tied(coordinates, labels, climber.rng), labels)
        lands.append(land := climber.landscape(fewer))
        with climber.meter.spending(min(climber.meter.left / 4, TIED_GRADIENTS * (len(fewer) + 6) * land.price)):
            climber.ascend(land, fewer.origin)
    land = max((lands[i] for i in climber.rng.permutation(len(lands))), key=lambda land: round(land.reach, 6))
    if land.best is not None and land.reach <= 1 + 1e-6 and len(land.coordinates) < len(coordinates):
        coordinates = climber.coordinates(land.coordinates(land.best))
        climber.climb(coordinates, moves.jittered(coordinates.origin, 10 ** -climber.rng.uniform(1.3, 3), climber.rng))


def from_a_step_away(climber: Climber, values: Inputs) -> None:
    coordinates = climber.coordinates(values, zoom=climber.rng.integers(4) == 0)
    climber.climb(coordinates, moves.kicked(coordinates, coordinates.origin, climber.rng))


def off_the_plateau(climber: Climber, values: Inputs) -> None:
    """Find a second point of a plateau of equality, follow the plateau as far as it goes, and step off it there."""
    coordinates = climber.coordinates(values)
    if len(coordinates) > climber.most_coordinates(climber.price(values)):
        from_a_step_away(climber, values)
        return
    first, land = coordinates.origin, climber.landscape(coordinates)
    with climber.meter.spending(climber.meter.left / 2):
        climber.ascend(land, moves.jittered(first, 0.2, climber.rng))
    if (second := land.best) is None or land.reach > 1 + 1e-6:
        return
    height, further = land.height, moves.outwards(coordinates, first, second)
    level = further[land.heights(further) >= height - 1e-4]
    end = max([second, *level], key=lambda point: float(point.std()))
    climber.climb(coordinates, moves.jittered(end, 10 ** -climber.rng.uniform(1.3, 3), climber.rng))


def from_beside(climber: Climber, values: Inputs) -> None:
    """Entries that are equal or 0 often sit on a saddle or a kink."""
    coordinates = climber.coordinates(values)
    climber.climb(coordinates, moves.jittered(coordinates.origin, 0.02, climber.rng))


def along_the_axes(climber: Climber, values: Inputs) -> None:
    coordinates = climber.coordinates(values, zoom=bool(climber.climbs % 2))
    if len(coordinates) > (most := climber.most_coordinates(climber.price(values))):
        labels = moves.grouping_by_value(coordinates, coordinates.origin, most=min(most, MAX_GROUPS))
        coordinates = coordinates.grouped(coordinates.origin, labels)
    land = climber.landscape(coordinates)
    land.heights(coordinates.origin[None])
    with climber.meter.spending(AXIS_ROUNDS * (2 * len(coordinates) + 10) * land.price):
        step_along_axes(land)


def by_evolution(climber: Climber, values: Inputs) -> None:
    coordinates = climber.coordinates(values)
    size = 10 + 4 * len(coordinates)
    is_affordable = climber.meter.left >= 20 * size * climber.price(values)
    if len(coordinates) > MAX_EVOLVED or coordinates.grains.all() or not is_affordable:
        within_a_pattern(climber, values)
        return
    land = climber.landscape(coordinates)
    with climber.meter.spending(min(climber.meter.left * 0.7, 15 * size * land.price * (2 + len(coordinates)))):
        evolve(land, climber.rng.random((size, len(coordinates))), climber.rng)
    climber.climb(coordinates, coordinates.origin if land.best is None else land.best)


def by_adaptation(climber: Climber, values: Inputs, *, doublings: int) -> None:
    """With a population of the usual size, doubled this many times."""
    coordinates = climber.coordinates(values)
    land = climber.landscape(coordinates)
    with climber.meter.spending(0.9 * climber.meter.left):
        adapt(land, climber.rng, population=(4 + int(3 * np.log(len(coordinates)))) << doublings)
    if land.best is not None:
        climber.climb(coordinates, land.best)


def into_the_hypotheses(climber: Climber, values: Inputs) -> None:
    """Only as far as the first point that meets them."""
    coordinates = climber.coordinates(values)
    if len(coordinates) > MAX_FENCED:
        labels = moves.grouping(coordinates, climber.rng, most=MAX_GROUPS)
        coordinates = coordinates.grouped(moves.levelled(coordinates.origin, labels), labels)
    land = climber.landscape(coordinates)
    with suppress(ValueError):
        if (point := admitted(land, coordinates.origin)) is not None:
            land.heights(point[None])
