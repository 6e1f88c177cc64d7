"""Comparing the words that users type, in which letter case and the spaces about them do not count."""

from collections.abc import Iterable
from difflib import get_close_matches


def folded(word: object) -> str:
    return str(word).strip().casefold()


def as_name(word: object) -> str:
    """Of a learner, a family or a profile, in which _ and - are alike too."""
    return folded(word).replace("_", "-")


def matching(word: object, known: Iterable[str]) -> str | None:
    """The known word that this is, spelt exactly if there is such a one."""
    alike = [name for name in known if folded(name) == folded(word)]
    return str(word) if word in alike else next(iter(alike), None)


def suggestion(word: str, known: Iterable[str]) -> str:
    """The nearest known words as a question, or nothing."""
    by_fold, word = {folded(name): name for name in known}, folded(word[:200])
    near = [name for name in by_fold if name.endswith(f".{word}") or name.startswith(f"{word}.")][
        :3
    ] or get_close_matches(word, by_fold, n=3)
    return f" Did you mean {' or '.join(by_fold[name] for name in near)}?" if near else ""
