"""How many of Cosmic Ray's mutants of the reference answers lose points in the hidden tests?

    python benchmarks/mutation.py [STEM...]

Each survivor needs a verdict in survivors/<stem>.toml, under the id that this prints:
"same: why" if it gives the same results, "correct: why" if its results differ but still do all that the exercise
states (another tie, other random draws), or "missed: why" if it is wrong. One without a verdict counts as missed.
"""

import ast
import os
import resource
import signal
import sys
import tomllib
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

os.environ.update(MPLBACKEND="Agg", OPENBLAS_NUM_THREADS="1")

from classes import key
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

from treebook.checking.calls import local
from treebook.exercises import Exercise
from treebook_grader.judging.scoring import run_hidden
from treebook_solutions import STEMS

VERDICTS = Path(__file__).parent / "survivors"
CPU_SECONDS = 3


def without_annotations(source: str) -> str:
    """Annotations never run, so mutants of them would only pad the count."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    return ast.unparse(tree) + "\n"


def mutants(source: str) -> Iterator[str]:
    for name in sorted(operator_names()):
        operator = get_operator(name)
        if operator.arguments():
            continue
        occurrence = 0
        while (mutant := mutate_code(source, operator(), occurrence)) is not None:
            occurrence += 1
            if mutant != source:
                yield mutant


def loses_points(exercise: Exercise, source: str) -> bool:
    """Runs in a child process, where an endless loop or a huge array ends as it would in the grader."""
    if (child := os.fork()) == 0:
        survived = False
        try:
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
            resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
            function = local(key(exercise.lesson).define(exercise.name, source), exercise.kind == "plot")
            survived = all(
                outcome.passed for outcome in run_hidden(key(exercise.lesson), exercise, function, seed=0)
            )
        finally:
            os._exit(0 if survived else 1)
    return os.waitpid(child, 0)[1] != 0


def measure(stem: str) -> Counter[str]:
    staff, counts = key(stem), Counter[str]()
    path = VERDICTS / f"{stem}.toml"
    verdicts = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    for exercise in staff.lesson.exercises.values():
        if not exercise.is_code:
            continue
        source = without_annotations(staff.sources[exercise.name])
        # Also loads the tests and matplotlib once, before the forks.
        right = local(staff.define(exercise.name, source), exercise.kind == "plot")
        assert all(outcome.passed for outcome in run_hidden(key(exercise.lesson), exercise, right, seed=0))
        assert not loses_points(exercise, source)
        for mutant in dict.fromkeys(mutants(source)):
            if loses_points(exercise, mutant):
                counts["caught"] += 1
                continue
            changed = " / ".join(
                line.strip() for line in mutant.splitlines() if line not in source.splitlines()
            )
            name = f"{exercise.name}-{zlib.crc32(changed.encode()):08x}"
            verdict = verdicts.get(name)
            counts[verdict.partition(":")[0] if verdict else "missed"] += 1
            if not verdict:
                print(f'# {changed}\n{name} = "missed: no verdict yet"', flush=True)
    return counts


def report(title: str, counts: Counter[str]) -> None:
    wrong = counts["caught"] + counts["missed"]
    cells = [counts.total(), counts["caught"], counts["same"], counts["correct"], counts["missed"]]
    print(f"| {title} | {' | '.join(map(str, cells))} | {counts['caught'] / wrong:.1%} |", flush=True)


if __name__ == "__main__":
    results = {stem: measure(stem) for stem in sys.argv[1:] or STEMS}
    print("| Lesson | Mutants | Lose points | Same | Still correct | Missed | Wrong ones caught |")
    print("|---|---|---|---|---|---|---|")
    for stem, counts in results.items():
        report(stem, counts)
    report("all", sum(results.values(), Counter()))
