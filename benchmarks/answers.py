"""Grade 50 right and 50 wrong answers, each written from scratch, with the confined grader.

    python benchmarks/answers.py [--only WORD] [--all]

The answers in answers.toml are model-written and model-labelled. Each takes the reference's place in an otherwise
right notebook. Each that ends otherwise than it should is printed, or with `--all` every one, and then the tables.
"""

import argparse
import tomllib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from slips import COURSE, Answer, in_grader, measure

from treebook_grader.running.runner import Runner


def read(path: Path) -> Iterator[Answer]:
    entries = tomllib.loads(path.read_text())
    for entry in entries["right"]:
        yield Answer(entry["lesson"], entry["exercise"], entry["style"], entry["code"])
    for entry in entries["wrong"]:
        faulty = frozenset(entry["faulty_lines"])
        if not faulty or not faulty <= {line.strip() for line in entry["code"].splitlines()}:
            raise SystemExit(f"{entry['exercise']}: faulty_lines must name one or more lines of its code.")
        yield Answer(entry["lesson"], entry["exercise"], entry["fault"], entry["code"], faulty)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a part of a lesson's or an exercise's name")
    parser.add_argument("--all", action="store_true")
    options = parser.parse_args()
    path = Path(__file__).with_suffix(".toml")
    answers = [each for each in read(path) if options.only in each.lesson + each.exercise]
    with Runner(COURSE.settings.limits) as runner:
        right, wrong, _ = measure(partial(in_grader, runner), answers, options.all)
    print("\n| Answers | Full marks | Lost points |\n|---|---|---|")
    for label, endings in (("right", right), ("wrong", wrong)):
        print(f"| {endings.total()} {label} | {endings['Passes']} | {endings.total() - endings['Passes']} |")
    print("\n| Wrong answers that lost points | Shown a faulty line | Shown a sound line | Shown no line |")
    counts = [wrong[each] for each in ("Right line", "Wrong line", "No line")]
    print(f"|---|---|---|---|\n| {sum(counts)} | {' | '.join(map(str, counts))} |")


if __name__ == "__main__":
    main()
