"""`--lab-model`: every claim about a learner is judged on the user's model."""

import inspect
from pathlib import Path
from typing import Any

from lemmalab.claims.claim import Claim
from lemmalab.claims.other_models import on_model
from lemmalab.claims.paper import Paper
from lemmalab.claims.papers import built_in_papers, papers_with_role
from lemmalab.claims.result import Regime
from lemmalab.errors import CannotJudge, InputError, Unreadable
from lemmalab.evidence.case import unmet_hypotheses
from lemmalab.mdp.by_name import kind_of, model_named
from lemmalab.mdp.fields import model_defined_in, read_model
from lemmalab.words import as_name, suggestion


class OwnModel:
    """A model file, FILE.py:NAME, or a family with its sizes. Two papers may each have a family of one name."""

    def __init__(self, given: str, folders: list[Path]) -> None:
        self.name, family, path = given, as_name(given.partition(":")[0]), folders[0] / Path(given).expanduser()
        file, _, attribute = given.rpartition(":")
        self._by_paper: dict[str, Any] = {}
        if file.endswith(".py"):
            self._model = model_defined_in(folders[0] / Path(file).expanduser(), attribute)
            return
        is_ours = path.is_file() or any(family in paper.families for paper in built_in_papers())
        papers = built_in_papers() if is_ours else papers_with_role("", folders)
        if owners := [paper for paper in papers if family in paper.families and not path.is_file()]:
            self._model = self._built(owners[0])
            return
        try:
            self._model = read_model(path)
        except Unreadable as error:
            families = list(dict.fromkeys(name for paper in papers for name in paper.families))
            hint = f"Give a model file, FILE.py:NAME, or a family: {', '.join(families)}.{suggestion(family, families)}"
            raise InputError(f"{error}. {hint}") from None

    def _built(self, paper: Paper) -> Any:
        if paper.id not in self._by_paper:
            self._by_paper[paper.id] = model_named(self.name, paper.families)
        return self._by_paper[paper.id]

    def _for(self, paper: Paper) -> Any:
        if not (self._by_paper and as_name(self.name.partition(":")[0]) in paper.families):
            return self._model
        try:
            return self._built(paper)
        except InputError as error:  # it was good for another paper
            raise CannotJudge(str(error)) from None

    def in_place(self, claim: Claim, regime: Regime | None) -> Claim:
        """Raises CannotJudge if the row says nothing on this model. A statement that is false keeps its own cases."""
        if claim.is_false or not (claim.is_about_the_learner and claim.learner and claim.paper):
            return claim
        model, role = self._for(claim.paper), claim.learner.role
        if role.engines and not isinstance(model, role.engines.model):
            raise CannotJudge(f"{role.name} needs a {kind_of(role.engines.model)} model, and yours is not one")
        if (moved := on_model(claim, model, self.name)) is None or regime not in moved.regimes:
            raise CannotJudge("its cases are made for models of their own, and not for yours")
        own = [name for name, hypothesis in claim.hypotheses.items() if _parameters(hypothesis) == ["model"]]
        try:
            unmet = unmet_hypotheses(claim, {"model": model}, only=own)
        except ValueError as error:
            raise CannotJudge(f"your model could not be shown to meet its assumptions: {error}") from None
        if unmet:
            raise CannotJudge(f"your model fails {' and '.join(map(repr, unmet))}, which the claim assumes")
        return moved


def _parameters(function: Any) -> list[str]:
    return list(inspect.signature(function).parameters)
