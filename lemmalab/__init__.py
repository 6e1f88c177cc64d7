"""Property-based checks of lemmas, with their slack.

The names below load on first use: pytest imports this package in every project that has it installed.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lemmalab import maths
    from lemmalab.checking import check
    from lemmalab.claims import spaces
    from lemmalab.claims.comparison import AtMost, Equal
    from lemmalab.claims.definition import claim

__all__ = ["AtMost", "Equal", "check", "claim", "maths", "spaces"]


def __getattr__(name: str) -> object:
    if name == "maths":
        return import_module("lemmalab.maths")
    if name == "spaces":
        return import_module("lemmalab.claims.spaces")
    if name == "check":
        return import_module("lemmalab.checking").check
    if name == "claim":
        return import_module("lemmalab.claims.definition").claim
    if name in ("AtMost", "Equal"):
        return getattr(import_module("lemmalab.claims.comparison"), name)
    raise AttributeError(f"module 'lemmalab' has no attribute {name!r}")
