"""The layout of a proof graph: the theorem on top, and each claim below all that use it."""

import math
from dataclasses import dataclass
from statistics import fmean

from lemmalab.report import overview
from lemmalab.report.overview import Claims

WIDTH, HEIGHT = 148, 54  # of a node
ACROSS, DOWN = 160, 84
MOST_IN_A_ROW = 7


@dataclass(frozen=True)
class Layout:
    places: dict[str, tuple[float, float]]  # of each node's upper left corner
    edges: list[tuple[str, str]]  # from a claim to one that it uses
    width: float
    height: float


def _without_cycles(root: str, claims: Claims) -> dict[str, list[str]]:
    """Each claim's uses, with the users first. An induction's edge back to its own start is dropped."""
    finished, path = dict[str, list[str]](), {root: iter(overview.uses(root, claims))}
    while path:
        id = next(reversed(path))
        if (used := next(path[id], None)) is None:
            del path[id]
            finished[id] = [used for used in overview.uses(id, claims) if used in finished]
        elif used not in path and used not in finished:
            path[used] = iter(overview.uses(used, claims))
    return dict(reversed(finished.items()))


def layout(root: str, claims: Claims) -> Layout:
    uses, below = _without_cycles(root, claims), dict[str, set[str]]()
    for id in reversed(uses):
        below[id] = set(uses[id]).union(*(below[used] for used in uses[id]))
    edges = [(id, used) for id in uses for used in uses[id] if not any(used in below[other] for other in uses[id])]

    rows, depth = list[list[str]](), dict[str, int]()
    users = {id: [user for user, used in edges if used == id] for id in uses}
    for id in uses:
        row = max((depth[user] + 1 for user in users[id]), default=0)
        while row < len(rows) and len(rows[row]) == MOST_IN_A_ROW:
            row += 1
        if row == len(rows):
            rows.append([])
        rows[row].append(id)
        depth[id] = row

    columns, places = max(map(len, rows)), dict[str, tuple[float, float]]()
    for y, ids in enumerate(rows):
        wanted = {id: fmean([places[user][0] / ACROSS for user in users[id]] or [(columns - 1) / 2]) for id in ids}
        x = -1.0
        for i, id in enumerate(sorted(ids, key=wanted.__getitem__)):  # as near below its users as the row allows
            alike = sum(math.isclose(wanted[other], wanted[id]) for other in ids)
            x = min(max(x + 1, wanted[id] - (alike - 1) / 2, 0), columns - len(ids) + i)
            places[id] = round(x * ACROSS) + 1, y * DOWN + 1
    return Layout(places, edges, (columns - 1) * ACROSS + WIDTH + 2, (len(rows) - 1) * DOWN + HEIGHT + 2)
