"""`python benchmarks/mutants.py [SEED]`: the share of the learners' mutants that the quick profile catches.

It needs `pip install '.[mutate]'`. cosmic-ray makes the mutants. Its operators that turn arithmetic into bit operations
are left out, since those mutants crash at once and would flatter the score.
"""

import difflib
import random
import re
import sys
import tomllib
from collections import Counter
from pathlib import Path

from harness import edited, failing_rows, in_parallel

SAMPLE = 160
OPERATORS = re.compile(
    r"core/(AddNot|NumberReplacer|ZeroIterationForLoop|Replace(AndWithOr|OrWithAnd|TrueWithFalse|FalseWithTrue)"
    r"|ReplaceBinaryOperator_(Add_Sub|Sub_Add|Mul_Div|Div_Mul|Mul_Add|Pow_Mul)|ReplaceUnaryOperator_Delete_(USub|Not)"
    r"|ReplaceComparisonOperator_(Lt_LtE|LtE_Lt|Gt_GtE|GtE_Gt|Lt_Gt|Gt_Lt|LtE_GtE|GtE_LtE|Eq_NotEq|NotEq_Eq|Is_IsNot|IsNot_Is))"
)


def mutants():
    """Each as its file, its source and its changed line."""
    from cosmic_ray import plugins
    from cosmic_ray.ast import ast_nodes, get_ast
    from cosmic_ray.mutating import mutate_code

    for file, source in edited([]).items():
        nodes = list(ast_nodes(get_ast(source)))
        for name in sorted(filter(OPERATORS.fullmatch, plugins.operator_names())):
            operator = plugins.get_operator(name)()
            for i in range(sum(len(list(operator.mutation_positions(node))) for node in nodes)):
                yield file, lambda source=source, operator=operator, i=i: mutate_code(source, operator, i)


def changed_line(file, source):
    lines = difflib.unified_diff(edited([])[file].splitlines(), source.splitlines(), n=0)
    return " ".join(next(line[1:] for line in list(lines)[2:] if line.startswith("+")).split("  # ")[0].split())


def first_failure(job):
    file, source = job
    return failing_rows("lsvi-ucb" if file == "lsvi_ucb" else "ucrl2-vtr", edited([]) | {file: source}, first_only=True)


if __name__ == "__main__":
    excused = tomllib.loads(Path(__file__).with_name("equivalent_mutants.toml").read_text(encoding="utf-8"))
    equivalent = {line for group in excused.values() for line in group["lines"]}
    everything = list(mutants())
    sample = random.Random(int(sys.argv[1]) if sys.argv[1:] else 0).sample(everything, SAMPLE)
    jobs, tally = [(file, make()) for file, make in sample], Counter()
    for job, failing in zip(jobs, in_parallel(first_failure, jobs), strict=True):
        line = changed_line(*job)
        fate = "caught" if failing else "equivalent" if line in equivalent else "SURVIVED"
        tally[fate] += 1
        print(f"{fate:10} {''.join(failing):20} {job[0]}: {line}", flush=True)
    share = tally["caught"] / (tally["caught"] + tally["SURVIVED"])
    print(f"{SAMPLE} of {len(everything)} mutants: {dict(tally)}; {share:.1%} of the non-equivalent ones were caught")
