"""Faults of the kinds seen in public implementations, planted in our learners, and sound rewrites of them.

Each is a list of (file in algorithms/, old text, new text).
"""

import sys
import types
from pathlib import Path

from lemmalab import algorithms
from lemmalab.claims.papers import built_in_papers, judged_roles

LSVI, VTR, EVI, SET = "lsvi_ucb", "ucrl2_vtr", "extended_value_iteration", "confidence_set"

BONUS = "self.beta * width(features, self._Lambda_inverse[h])"
INVERSE = "self._Lambda_inverse = np.linalg.inv(self.Lambda)\n        for"
GRAM = "self._gram[h] += weighted[:, None].dot(phi[None])"
ADD = "self._past[h].add(weighted, reward, np.asarray(next_features, dtype=float))"
TIES = "best[0] if self.rng is None else best[self.rng.integers(len(best))]"
FIRST = "vars(self).setdefault('start', features)"
FACES = "self.faces: Array = rows[varies]"


def maintained_inverse(dtype):
    start = f"self._running = np.linalg.inv(self._gram).astype(np.{dtype})\n        self.k = 0"
    update = "v = self._running[h] @ phi\n        self._running[h] -= weight * np.outer(v, v) / (1 + weighted @ v)"
    return [
        (LSVI, "self.k = 0", start),
        (LSVI, GRAM, f"{GRAM}\n        {update}"),
        (LSVI, INVERSE, "self._Lambda_inverse = self._running.astype(float)\n        for"),
    ]


# By name: the claim that must catch it, and the edits.
FAULTS = {
    "lsvi-ucb": {
        "no bonus": ("lsvi.alg1.q", [(LSVI, BONUS, "0")]),
        "no square root": ("lsvi.alg1.q", [(LSVI, "np.sqrt(squared)", "squared")]),
        "radius a hundred times too small": ("lsvi.alg1.q", [(LSVI, BONUS, f"0.01 * {BONUS}")]),
        "Gram matrix for its inverse": ("lsvi.alg1.q", [(LSVI, BONUS, BONUS.replace("_Lambda_inverse", "Lambda"))]),
        "targets never refreshed": (
            "lsvi.alg1.weights",
            [
                (LSVI, ADD, "self._past[h].phi_r += weighted * (reward + self._V(h + 1, next_features))"),
                (
                    LSVI,
                    "    def act(",
                    "    def _V(self, h, x):\n        return self.q_values(h, x).max() if h < self.H else 0\n\n"
                    "    def act(",
                ),
            ],
        ),
        "targets without the bonus": (
            "lsvi.alg1.weights",
            [
                (
                    LSVI,
                    "self.q_values(h, features).max",
                    "np.minimum(features @ self.w[h], self.H).max",
                )
            ],
        ),
        "one Gram matrix for all steps": ("lsvi.alg1.gram", [(LSVI, "self._gram[h] +=", "self._gram +=")]),
        "a forward pass": ("lsvi.alg1.weights", [(LSVI, "reversed(range(self.H))", "range(self.H)")]),
        "the newest episode left out": (
            "lsvi.alg1.gram",
            [
                (LSVI, "self.k = 0", "self.k, self._held = 0, {}"),
                (
                    LSVI,
                    GRAM,
                    "held, self._held[h] = self._held.get(h), (phi, weighted, reward, next_features)\n"
                    f"        if held is None:\n            return\n"
                    f"        phi, weighted, reward, next_features = held\n        {GRAM}",
                ),
            ],
        ),
        "the current state used as the next": (
            "lsvi.alg1.weights",
            [
                (LSVI, "Q = self.q_values(h, features)", "Q, self._here = self.q_values(h, features), features"),
                (LSVI, "np.asarray(next_features, dtype=float)", "self._here"),
            ],
        ),
        "no cap": ("lsvi.alg1.q", [(LSVI, "bonus, self.H)", "bonus, np.inf)")]),
        "argmin": ("lsvi.alg1.greedy", [(LSVI, "Q = self.q_values(h, features)", "Q = -self.q_values(h, features)")]),
        "a hidden discount": ("lsvi.alg1.weights", [(LSVI, "(V_next.dot", "(0.99 * V_next.dot")]),
        "a loop over d where actions were meant": (
            "lsvi.alg1.greedy",
            [(LSVI, "Q = self.q_values(h, features)", "Q = self.q_values(h, features[: features.shape[1]])")],
        ),
        "an inverse maintained in float32": ("lsvi.alg1.q", maintained_inverse("float32")),
        "an inverse that stops being definite": (
            "lsvi.alg1.q",
            [*maintained_inverse("float64"), (LSVI, " / (1 + weighted @ v)", "")],
        ),
        "a radius that is NaN at first": (
            "lsvi.alg1.q",
            [(LSVI, BONUS, f"{BONUS} * np.sqrt(np.log(self.k - 0.5) / abs(np.log(self.k - 0.5)))")],
        ),
        "a default ridge of 1e6": ("lsvi.alg1.defaults", [(LSVI, "lam: float = 1.0", "lam: float = 1e6")]),
        "`times` left out of the Gram matrix": ("lsvi.leap", [(LSVI, "weighted[:, None].dot", "phi[:, None].dot")]),
        "a radius that decays": ("lsvi.alg1.radius", [(LSVI, "self._radius(k)", "self._radius(k) * k**-0.1")]),
        "a fit in every other episode, which it says": (
            "lsvi.alg1.switch",
            [(LSVI, "self.refit()", "if self.k % 2:\n            self.episodes_fitted = self.k - 1; self.refit()")],
        ),
        "the first start state taken for all": (
            "lsvi.alg1.greedy",
            [(LSVI, "Q = self.q_values(h, features)", f"Q = self.q_values(h, features if h else {FIRST})")],
        ),
        "the first reward of a feature kept": (
            "lsvi.alg1.weights",
            [(LSVI, "add(weighted, reward", "add(weighted, vars(self).setdefault((h, phi.tobytes()), reward)")],
        ),
        "noise to break ties": (
            "lsvi.alg1.greedy",
            [
                (
                    LSVI,
                    "Q = self.q_values(h, features)",
                    "Q = self.q_values(h, features) + 0.01 * self.rng.random(len(features))",
                )
            ],
        ),
    },
    "ucrl2-vtr": {
        "θ held to the simplex": (
            "vtr.A1",
            [(SET, FACES, "self.faces = np.eye(d)[np.linalg.norm(self.basis, axis=1) > NEGLIGIBLE]")],
        ),
        "the valid kernels ignored": ("vtr.A1", [(SET, FACES, "self.faces = rows[:0]")]),
        # Our value iteration keeps min u at 0, where the two centrings agree, so that goes too.
        "centring by (max − min)/2": (
            "vtr.alg1.centre",
            [(VTR, "u.max() + u.min()", "u.max() - u.min()"), (EVI, "u -= u.min()", "pass")],
        ),
        "a count that multiplies option 2's variance": ("vtr.leap", [(VTR, "weight / times", "weight * times")]),
        "a discount in value iteration": ("vtr.A1", [(EVI, "u @ features", "0.99 * u @ features")]),
        "an iteration cap passed over in silence": (
            "vtr.A1",
            [(EVI, "for _ in range", "for sweep in range"), (EVI, "< epsilon:", "< epsilon or sweep == 1000:")],
        ),
        "a solver failure passed over in silence": (
            "vtr.A1",
            [
                (SET, "settings.verbose = False", "settings.verbose, settings.max_iter = False, 3"),
                (SET, "if solution.status not in", "if False and solution.status not in"),
            ],
        ),
        "a maximiser kept after the ellipsoid has left it": (
            "vtr.A1",
            [(SET, " or self._share_of_radius(theta) > 1", "")],
        ),
        "a maximiser kept although the ellipsoid bound it": (
            "vtr.A1",
            [(SET, "0.99 * self._reach", "2 * self._reach")],
        ),
        "the ellipsoid of the inverse Gram matrix": (
            "vtr.A1",
            [
                (
                    VTR,
                    "ConfidenceSet(self.valid, center, gram,",
                    "ConfidenceSet(self.valid, center, np.linalg.inv(gram),",
                )
            ],
        ),
        "actions from the plain estimate": (
            "vtr.alg1.greedy",
            [(VTR, "for Q in values.Q]", "for Q in self.rewards + u @ self.features @ center]")],
        ),
        "a raw determinant, which overflows": (
            "vtr.alg1.switch",
            [
                (
                    VTR,
                    "growth > math.log(self.switching_factor) + ROUNDING",
                    "np.linalg.det(self.hat.Sigma) > 2 * np.linalg.det(self.episode.gram)",
                )
            ],
        ),
        "a radius that is NaN at first": (
            "vtr.alg1.regression",
            [
                (
                    VTR,
                    "return self.radius_factor * noise",
                    "return self.radius_factor * noise * np.sqrt(np.sign(self.t - 1.5))",
                )
            ],
        ),
        "noise to break ties": (
            "vtr.alg1.greedy",
            [(VTR, "for Q in values.Q]", "for Q in values.Q + 2 * self.epsilon * self.rng.random(values.Q.shape)]")],
        ),
    },
}

SOUND = {
    "lsvi-ucb": {
        "Cholesky": [
            (
                LSVI,
                INVERSE,
                "root = np.linalg.inv(np.linalg.cholesky(self.Lambda))\n"
                "        self._Lambda_inverse = root.mT @ root\n        for",
            )
        ],
        "Sherman-Morrison": maintained_inverse("float64"),
        "the last of the ties": [(LSVI, TIES, "best[-1]")],
    },
    "ucrl2-vtr": {
        "Cholesky": [
            (VTR, "import numpy as np", "import numpy as np\nfrom scipy import linalg"),
            (VTR, "np.linalg.solve(self.Sigma, self.b)", "linalg.cho_solve(linalg.cho_factor(self.Sigma), self.b)"),
            (
                VTR,
                "float(np.linalg.slogdet(Sigma).logabsdet)",
                "2 * np.log(np.linalg.cholesky(Sigma).diagonal()).sum()",
            ),
        ],
        "Sherman-Morrison": [
            (
                VTR,
                "lam * np.eye(d), np.zeros(d)",
                "lam * np.eye(d), np.zeros(d)\n        self.inverse = np.eye(d) / lam",
            ),
            (
                VTR,
                "self.b += x * y / variance",
                "self.b += x * y / variance\n        v = self.inverse @ x\n"
                "        self.inverse -= np.outer(v, v) / (variance + x @ v)",
            ),
            (VTR, "np.linalg.solve(self.Sigma, self.b)", "self.inverse @ self.b"),
            (VTR, "np.linalg.solve(self.Sigma, x)", "self.inverse @ x"),
        ],
        "the last of the ties": [
            (VTR, "self.rng.choice(np.flatnonzero(Q.max() - Q <= tie))", "np.flatnonzero(Q.max() - Q <= tie)[-1]")
        ],
    },
}


def edited(edits):
    """The source of each file of the learners, by module."""
    folder = Path(algorithms.__file__).parent
    sources = {name: (folder / f"{name}.py").read_text(encoding="utf-8") for name in (LSVI, SET, EVI, VTR)}
    for name, old, new in edits:
        assert sources[name].count(old) == 1, f"{old!r} must occur once in {name}.py"
        sources[name] = sources[name].replace(old, new)
    return sources


def learner_from(role, sources):
    """The role's class, in a package of its own."""
    package = f"edited_{len(sys.modules)}"
    sys.modules[package] = types.ModuleType(package)
    for name, source in sources.items():
        module = sys.modules[f"{package}.{name}"] = types.ModuleType(f"{package}.{name}")
        module.__package__ = package
        exec(compile(source, f"{name}.py", "exec"), vars(module))
    path, cls = judged_roles(built_in_papers())[role].default.split(":")
    return getattr(sys.modules[f"{package}.{path.rpartition('.')[2]}"], cls)
