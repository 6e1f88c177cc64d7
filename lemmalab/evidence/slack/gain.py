"""What a theorem's bound would gain if each step of its proof were taken at its best constant."""

from collections.abc import Mapping

from lemmalab.claims.claim import Claim
from lemmalab.claims.discovery import known_claims, readings_of
from lemmalab.claims.result import Gain, Link
from lemmalab.errors import InputError
from lemmalab.evidence.case import Inputs, measured
from lemmalab.evidence.slack.constants import Sharpened, sharpen


def links_of(claim: Claim) -> dict[str, str]:
    """By constant, the id of the step that supplies it."""
    theorems = claim.paper.theorems if claim.paper else ()
    links = next((theorem.links for theorem in theorems if theorem.id == claim.id), {})
    return {name: id for name, id in links.items() if name in claim.constants}


def gain(claim: Claim, inputs: Inputs, *, profile: str, seed: int, earlier: Sharpened) -> Gain | None:
    """On one case of the theorem. A step whose best value is not known, or is weaker, keeps the stated one."""
    if not (claim.paper and (ids := links_of(claim))):
        return None
    known, links = known_claims([claim.paper.file.parent]), {}
    for name, id in ids.items():
        step = readings_of(id, known)[-1]
        step = step.with_learner({claim.learner.role.name: claim.learner} if claim.learner else {})
        if step.constants.get(name) != (stated := claim.constants[name]):
            raise InputError(
                f"{claim.id} takes {name} = {stated:g} from {id}, which must have that among its constants"
            )
        found = sharpen(step, step.regimes[0], profile=profile, seed=seed, only=[name], earlier=earlier).get(name)
        is_usable = found and found.best is not None and found.best * stated > 0 and not found.edges
        best = found.best if found and found.best is not None and is_usable else stated
        links[name] = Link(claim=step.id, stated=stated, best=best, proved=bool(is_usable and found and found.proved))

    def factor(constants: Mapping[str, float]) -> float:
        before, after = (measured(own.sides, inputs).ratios.max() for own in (claim, claim.at(constants)))
        return float(after / before)

    proved = {name: link.best for name, link in links.items() if link.proved}
    return Gain(
        factor=factor({name: link.best for name, link in links.items()}), proved_factor=factor(proved), links=links
    )
