"""Finding claims outside a pytest run."""

import importlib
import pkgutil
import reprlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import ModuleType

from lemmalab.claims.definition import Claim, claims_under
from lemmalab.claims.fields import folded
from lemmalab.errors import InputError, suggestion
from lemmalab.loading import import_file


def claims_in(modules: Iterable[ModuleType]) -> list[Claim]:
    """The claims that these modules define or import, each once."""
    found = (claim for module in modules for item in vars(module).items() for claim in claims_under(*item))
    return list({id(claim): claim for claim in found}.values())


def built_in_claims() -> list[Claim]:
    """The installed suite, in the order of the papers."""
    suite = importlib.import_module("lemmalab.verify")
    names = [module.name for module in pkgutil.walk_packages(suite.__path__, "lemmalab.verify.")]
    return claims_in(importlib.import_module(name) for name in sorted(names) if ".test_" in name)


def known_claims(files: Iterable[Path]) -> list[Claim]:
    """The claims in the user's files, then the built-in ones whose ids they do not take."""
    own = claims_in(map(import_file, files))
    taken = {claim.id for claim in own}
    return own + [claim for claim in built_in_claims() if claim.id not in taken]


def readings_of(id: str, claims: Sequence[Claim]) -> list[Claim]:
    """Every reading of one claim. The id may be typed in any letter case."""
    found = [claim for claim in claims if folded(claim.id) == folded(id)]
    if not found:
        hint = suggestion(id, (claim.id for claim in claims))
        raise InputError(
            f"no claim has the id {reprlib.repr(id)}.{hint} `lemmalab list` shows them all, "
            "and --claims FILE adds your own"
        )
    return found


def find(id: str, reading: str, claims: Sequence[Claim]) -> Claim:
    readings = {str(claim.reading): claim for claim in readings_of(id, claims)}
    if folded(reading) not in readings:
        offered = " or ".join(f'"{name}"' for name in readings)
        raise InputError(f'{id} has no reading {reprlib.repr(reading)}; set "reading" to {offered}')
    return readings[folded(reading)]
