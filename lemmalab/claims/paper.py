"""A paper: what its claims have in common, and what the commands need to know of it."""

import re
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from lemmalab.claims.cases import Cases, Input
from lemmalab.claims.claim import Claim, Hypothesis, Sides, listed
from lemmalab.claims.curves import Curve, Line
from lemmalab.claims.errata import Erratum, Passage
from lemmalab.claims.learners import Role
from lemmalab.claims.pictures import Picture
from lemmalab.claims.result import Reading
from lemmalab.errors import InputError


@dataclass(frozen=True)
class Theorem:
    """A main result, by its claim's id. The report draws what it rests on.

    exponents are those of a regret bound, by size and without logarithms, with the horizon's first. A sweep shows them
    beside its fits, for the runs whose options include those in `when`. provided says in words for which sizes
    the exponents apply, if not for all.
    links gives, for a named constant of its claim, the id of the step that has a constant of that name. The report
    then says what the bound would gain if each step were at its best.
    """

    id: str
    title: str
    _: KW_ONLY
    exponents: Mapping[str, float] = field(default_factory=dict)
    when: Mapping[str, Any] = field(default_factory=dict)
    provided: str = ""
    links: Mapping[str, str] = field(default_factory=dict)


@dataclass(eq=False)
class Paper:
    """Write one in a file called paper.py, where the commands find it. Its id begins the id of each of its claims.

    name is a short one for headings, such as that of its algorithm.
    titles gives the name under which a report shows a claim, by its id. The default is made from its source.
    note is shown beside its errata, to say which text was read.
    key_lemmas are the ids that readers come for, each with a title in words. The report shows their slack first.
    lines gives, for a run function, the lines that serve every claim about such runs that has none of its own.
    contents lists its statements and displays in their order, each with the claims that check it.
    families are functions that make a model, by the name that `run` and `sweep` know them by.
    baselines are further learners for those two commands, each with the theorem that bounds its regret.
    """

    id: str
    _: KW_ONLY
    title: str
    name: str = ""
    authors: str = ""
    note: str = ""
    theorems: Sequence[Theorem] = ()
    titles: Mapping[str, str] = field(default_factory=dict)
    key_lemmas: Mapping[str, str] = field(default_factory=dict)
    lines: Mapping[Callable[..., Any], Sequence[Line]] = field(default_factory=dict)
    contents: Sequence[Passage] = ()
    learner: Role | None = None
    families: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    baselines: Mapping[Role, Theorem] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w-]{0,39}", str(self.id)):
            raise InputError(f"the paper's id {self.id!r} must be 1 to 40 letters, digits, '-' or '_', as in 'oful'")
        for name, titles in {"titles": self.titles, "key_lemmas": self.key_lemmas}.items():
            if not (isinstance(titles, Mapping) and all(isinstance(title, str) for title in titles.values())):
                raise InputError(f"{name} must give titles by id, as in {{'{self.id}.lemma1': 'Optimism'}}")
        if not (isinstance(self.lines, Mapping) and all(isinstance(own, Sequence) for own in self.lines.values())):
            raise InputError("lines must give a list for each run function, as in {run: [Line(...)]}")
        modules = (frame for frame, _ in traceback.walk_stack(None) if frame.f_code.co_name == "<module>")
        self.file = Path(next((frame.f_code.co_filename for frame in modules), "")).resolve()

    @property
    def roles(self) -> list[Role]:
        return [*filter(None, [self.learner]), *self.baselines]

    def claim(
        self,
        id: str,
        source: str,
        *,
        cases: Cases | Sequence[Cases],
        statement: str = "",
        hypotheses: Mapping[str, Hypothesis] | None = None,
        without: Mapping[str, Mapping[str, Input]] | None = None,
        uses: Sequence[str] = (),
        run: Callable[..., Any] | None = None,
        waived_with: Sequence[str] = (),
        erratum: Erratum | None = None,
        reading: Reading = "printed",
        prove: bool = False,
        ours: bool = False,
        constants: Mapping[str, float] | None = None,
        curves: Sequence[Curve] = (),
        lines: Sequence[Line] = (),
        picture: Callable[..., Picture] | None = None,
        steps: Mapping[str, str] | None = None,
    ) -> Callable[[Sides], Claim]:
        """As `lemmalab.claim`, for a claim of this paper. source says where it stands, as in "Lemma 3".

        cases gives one source of cases, or several.
        run takes the inputs in the function's place, and the function takes its result. Claims share their runs.
        waived_with names the lines of the pseudocode without which the claim does not apply.
        erratum says what is wrong with it as printed. Unless that only "does not follow", the row must be refuted.
        ours says that the claim is not in the paper.
        """
        if not str(id).startswith(f"{self.id}."):
            raise InputError(f"id={id!r} must begin with its paper's id, as in '{self.id}.{id}'")
        details: dict[str, Any] = {"statement": statement, "hypotheses": hypotheses or {}, "without": without or {}}
        details |= {"uses": uses, "run": run, "waived_with": waived_with, "erratum": erratum, "reading": reading}
        details |= {"source": source, "prove": prove, "ours": ours, "paper": self}
        details |= {"constants": constants or {}, "curves": curves, "lines": lines}
        details |= {"picture": picture, "steps": steps or {}}
        return lambda function: listed(Claim(id, function, cases, **details))  # type: ignore[arg-type]
