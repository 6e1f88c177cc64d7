"""Which failures lead, and which follow from them."""

from collections.abc import Sequence

from lemmalab.claims.result import Result


def by_root_cause(results: Sequence[Result]) -> list[tuple[Result, list[Result]]]:
    """Each failing row that rests on no other, with those that rest on it or met the same fault of a learner.

    A row that rests on several is listed under the first. Rows keep the order of the papers.
    """
    uses: dict[str, set[str]] = {}
    for result in results:
        uses.setdefault(result.id, set()).update(result.uses)

    def beneath(result: Result) -> set[str]:
        found, unseen = set[str](), set(result.uses)
        while unseen:
            found.add(id := unseen.pop())
            unseen |= uses.get(id, set()) - found
        return found

    failing = [result for result in results if not result.expected]
    below = [beneath(result) for result in failing]
    groups: list[tuple[Result, list[Result]]] = []
    for i in sorted(range(len(failing)), key=lambda i: len(below[i] & {result.id for result in failing})):
        result = failing[i]
        alike = result.reason if result.verdict == "undecided" and result.learners else None
        for root, followers in groups:
            if root.id in below[i] or root.reason == alike:
                followers.append(result)
                break
        else:
            groups.append((result, []))
    return groups
